#!/usr/bin/env bash
# Looks for memory errors and undefined behaviour in the C code (Linux, gcc).
#   tools/sanitize.sh [asan] [valgrind] [gctorture]     all three by default
# asan runs the tests under AddressSanitizer and UBSan; the other two run
# tools/exercise.R.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/library"
export R_LIBS="$work/library${R_LIBS:+:$R_LIBS}"

# Builds a copy with the compiler flags $1, so the tree keeps its own objects.
install_with() {
  rm -rf "$work/package"
  mkdir "$work/package"
  cp -R "$root"/{DESCRIPTION,NAMESPACE,R,src,inst} "$work/package"
  printf 'CFLAGS = -g %s\nLDFLAGS += %s\n' "$1" "$1" >"$work/Makevars"
  R_MAKEVARS_USER="$work/Makevars" \
    R CMD INSTALL --preclean --no-test-load -l "$work/library" "$work/package"
}

check_asan() {
  install_with "-O1 -fno-omit-frame-pointer -fno-sanitize-recover=all \
-fsanitize=address,undefined,float-cast-overflow"
  # R is not built with the sanitizer, and does not free its heap at exit.
  LD_PRELOAD=$(gcc -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0 \
    UBSAN_OPTIONS=print_stacktrace=1 NOT_CRAN=true \
    Rscript -e 'testthat::test_dir(commandArgs(TRUE), package = "seriesbayes",
      load_package = "installed", reporter = "summary")' "$root/tests/testthat"
}

check_valgrind() {
  install_with -O1
  R --no-echo --no-restore -f "$root/tools/exercise.R" -d "valgrind \
--error-exitcode=1 --leak-check=full --show-leak-kinds=definite \
--errors-for-leak-kinds=definite"
}

check_gctorture() {
  install_with -O2
  R_ENABLE_JIT=0 Rscript "$root/tools/torture.R" "$root"
}

[ $# -gt 0 ] || set -- asan valgrind gctorture
for mode; do
  if ! declare -F "check_$mode" >/dev/null; then
    echo "Usage: tools/sanitize.sh [asan] [valgrind] [gctorture]" >&2
    exit 2
  fi
done
cd "$work"
for mode; do
  "check_$mode"
  echo "$mode: clean"
done

/* Finds header lines in a text file, and copies the rows between them, without
 * bringing the file into R. Positions count bytes from 1; ranges include both
 * ends. Nothing that can raise an R error runs while a file is open. */
#define _FILE_OFFSET_BITS 64

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "r_glue.h"
#include "r_routines.h"

enum { BUFFER_BYTES = 1 << 18, MARK_FIELDS = 3 };

typedef enum { SCAN_DONE, SCAN_LONG_LINE, SCAN_FAILED } scan_status;

typedef struct {
  const char *text;
  size_t length;
  bool anywhere; /* whether it counts in the middle of a line too */
} line_lead;

typedef struct {
  const line_lead *leads;
  R_xlen_t lead_count;
  char *buffer;
  size_t buffer_size;
  double *marks;
  size_t capacity, count; /* marks beyond the capacity are only counted */
} line_scan;

static const char *path_of(SEXP file) {
  return Rf_translateChar(STRING_ELT(file, 0));
}

static size_t smaller(int64_t left, size_t size) {
  return left < (int64_t)size ? (size_t)left : size;
}

static bool read_at(FILE *input, int64_t position, char *buffer, size_t size) {
#ifdef _WIN32
  const int failed = _fseeki64(input, position - 1, SEEK_SET);
#else
  const int failed = fseeko(input, (off_t)(position - 1), SEEK_SET);
#endif
  return !failed && fread(buffer, 1, size, input) == size;
}

/* The buffer holds `size` bytes of whole lines, from `position` on. */
static void mark_lines(line_scan *scan, const line_lead *lead, size_t size,
                       int64_t position) {
  const char *const first = scan->buffer, *const end = first + size;
  const char *at = first;
  while ((at = memchr(at, lead->text[0], (size_t)(end - at))) != NULL) {
    const size_t left = (size_t)(end - at);
    const bool placed = lead->anywhere || at == first || at[-1] == '\n';
    if (!placed || left < lead->length ||
        memcmp(at, lead->text, lead->length) != 0) {
      at++;
      continue;
    }
    const char *start = at;
    while (start > first && start[-1] != '\n')
      start--;
    const char *const feed = memchr(at, '\n', left);
    const char *const last = feed ? feed : end - 1;
    if (scan->count < scan->capacity) {
      double *const mark = scan->marks + MARK_FIELDS * scan->count;
      mark[0] = (double)(position + (start - first));
      mark[1] = (double)(position + (at - first));
      mark[2] = (double)(position + (last - first));
    }
    scan->count++;
    at = last + 1;
  }
}

static scan_status scan_lines(line_scan *scan, FILE *input, int64_t from,
                              int64_t to) {
  while (from <= to) {
    size_t size = smaller(to - from + 1, scan->buffer_size);
    if (!read_at(input, from, scan->buffer, size))
      return SCAN_FAILED;
    if (from + (int64_t)size <= to)
      while (size > 0 && scan->buffer[size - 1] != '\n')
        size--;
    if (size == 0)
      return SCAN_LONG_LINE;
    for (R_xlen_t i = 0; i < scan->lead_count; i++)
      mark_lines(scan, scan->leads + i, size, from);
    from += (int64_t)size;
  }
  return SCAN_DONE;
}

/* The lines in `range` that start with one of `leads` (raw vectors, not empty)
 * or hold one that may stand `anywhere`. Three positions for each line and
 * lead, in no order: the line's start, the lead's start and the line's end. */
SEXP r_find_lines(SEXP file, SEXP range, SEXP leads, SEXP anywhere) {
  const R_xlen_t count = XLENGTH(leads);
  line_lead *const wanted =
      (line_lead *)R_alloc((size_t)count, sizeof(line_lead));
  for (R_xlen_t i = 0; i < count; i++) {
    SEXP lead = VECTOR_ELT(leads, i);
    wanted[i] = (line_lead){(const char *)RAW_RO(lead), (size_t)XLENGTH(lead),
                            LOGICAL_RO(anywhere)[i] != 0};
  }
  const int64_t from = (int64_t)REAL_RO(range)[0];
  const int64_t to = (int64_t)REAL_RO(range)[1];
  line_scan scan = {wanted, count, NULL, BUFFER_BYTES, NULL, 1 << 14, 0};
  for (;;) {
    scan.buffer = R_alloc(scan.buffer_size, 1);
    scan.marks = (double *)R_alloc(MARK_FIELDS * scan.capacity, sizeof(double));
    scan.count = 0;
    FILE *const input = fopen(path_of(file), "rb");
    if (!input)
      Rf_error("it cannot be opened");
    const scan_status status = scan_lines(&scan, input, from, to);
    fclose(input);
    if (status == SCAN_FAILED)
      Rf_error("it ended early");
    if (status == SCAN_LONG_LINE)
      scan.buffer_size *= 4;
    else if (scan.count > scan.capacity)
      scan.capacity = scan.count;
    else
      break;
  }
  SEXP out = Rf_allocVector(REALSXP, (R_xlen_t)(MARK_FIELDS * scan.count));
  if (scan.count > 0)
    memcpy(REAL(out), scan.marks, MARK_FIELDS * scan.count * sizeof(double));
  return out;
}

/* Short ranges are gathered, as a few large writes cost far less than many. */
static bool copy_ranges(FILE *input, FILE *output, const double *from,
                        const double *to, R_xlen_t count, char *buffer) {
  size_t held = 0;
  for (R_xlen_t i = 0; i < count; i++) {
    const int64_t last = (int64_t)to[i];
    for (int64_t at = (int64_t)from[i]; at <= last;) {
      const size_t size = smaller(last - at + 1, BUFFER_BYTES - held);
      if (!read_at(input, at, buffer + held, size))
        return false;
      at += (int64_t)size;
      held = (held + size) % BUFFER_BYTES;
      if (held == 0 && fwrite(buffer, 1, BUFFER_BYTES, output) != BUFFER_BYTES)
        return false;
    }
  }
  return fwrite(buffer, 1, held, output) == held;
}

/* Appends the ranges from[i] to to[i] of `file` to the file `target`. */
SEXP r_copy_ranges(SEXP file, SEXP from, SEXP to, SEXP target) {
  const char *const source = path_of(file), *const sink = path_of(target);
  const double *const starts = REAL_RO(from), *const ends = REAL_RO(to);
  const R_xlen_t count = XLENGTH(from);
  char *const buffer = R_alloc(BUFFER_BYTES, 1);
  FILE *const input = fopen(source, "rb");
  if (!input)
    Rf_error("it cannot be opened");
  FILE *const output = fopen(sink, "ab");
  bool copied = false;
  if (output) {
    setvbuf(input, NULL, _IONBF, 0);
    setvbuf(output, NULL, _IONBF, 0);
    copied = copy_ranges(input, output, starts, ends, count, buffer);
    copied = fclose(output) == 0 && copied;
  }
  fclose(input);
  if (!copied)
    Rf_error("its rows cannot be copied to tempdir(), which may be full");
  return R_NilValue;
}

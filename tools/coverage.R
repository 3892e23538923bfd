# The share of the lines of R and C that the tests run, and the lines that they
# miss. Needs gcc and the covr package.
#   Rscript tools/coverage.R

# Unoptimised, or with threads contending for its counters, the C is too slow.
options(covr.flags = c(CFLAGS = "-O1 --coverage", LDFLAGS = "--coverage"))
Sys.setenv(NOT_CRAN = "true", OMP_THREAD_LIMIT = "1")
coverage <- covr::package_coverage(".", type = "tests")
lines <- covr::tally_coverage(coverage)

missed <- lines[lines$value == 0, ]
missed <- tapply(missed$line, missed$filename, toString)
writeLines(paste0(names(missed), ": ", missed))
shares <- tapply(lines$value > 0, dirname(lines$filename), mean)
print(round(100 * shares, 1))
if (min(shares) < 0.95) stop("Coverage is below 95%.", call. = FALSE)

# Times read_trajectory() beside bare fread() on files that it writes itself.
# Usage: Rscript bench/read.R [rows]
#
# fread() stops at a repeated header, so for such files it is given the same
# rows as one plain table. It reads gzip by unpacking to a temporary file with
# R.utils; here base R does that part.
library(seriesbayes)

rows <- as.numeric(c(grep("^[0-9]", commandArgs(TRUE), value = TRUE), 2e6)[1])
data.table::setDTthreads(1)
set.seed(1)
noise <- function(size = pi) round(runif(rows, -size, size), 5)
time <- seq_len(rows) / 5

write_table <- function(header, columns, sep = " ", every = rows, ...) {
  file <- tempfile()
  table <- data.table::as.data.table(columns)
  for (first in seq(1, rows, by = every)) {
    cat(header, file = file, sep = "\n", append = TRUE)
    data.table::fwrite(
      table[first:min(first + every - 1, rows), ], file,
      sep = sep, append = TRUE, scipen = 10, ...
    )
  }
  file
}

unpack <- function(file, size) {
  input <- gzfile(file, "rb")
  on.exit(close(input))
  plain <- file.path(tempdir(), "unpacked")
  writeBin(readBin(input, "raw", size), plain)
  plain
}

# Unlike elapsed time, this leaves out the wait for a busy processor.
processor_time <- function(code) {
  sum(system.time(code)[c("user.self", "sys.self")])
}

compare <- function(label, file, column, plain = file, ...) {
  bare <- function() {
    path <- if (endsWith(file, ".gz")) unpack(file, file.size(plain)) else plain
    data.table::fread(path, ...)
  }
  seconds <- replicate(9, c(
    processor_time(bare()),
    processor_time(suppressMessages(read_trajectory(file, column)))
  ))
  best <- apply(seconds, 1, min)
  cat(sprintf(
    "%-26s %5.0f MB  fread %.3f s  read_trajectory %.3f s  ratio %.2f\n",
    label, file.size(plain) / 1e6, best[1], best[2], best[2] / best[1]
  ))
}

cat(rows, "rows,", "one thread, processor time, best of 9\n")
fields <- c("#! FIELDS time phi psi a b c", "#! SET min_psi -pi")
fields <- c(fields, "#! SET max_psi pi")
wide <- c(list(time), replicate(5, noise(), simplify = FALSE))
colvar <- write_table(fields, wide)
compare("PLUMED", colvar, "psi", skip = 3)
compare(
  "PLUMED, 3 restarts", write_table(fields, wide, every = ceiling(rows / 4)),
  "psi", colvar,
  skip = 3
)
biased <- write_table("#! FIELDS time psi a.bias b.bias", wide[1:4])
compare("PLUMED, 2 biases", biased, "psi", skip = 1)

axes <- c("@ xaxis label \"Time (ps)\"", "@ yaxis label \"Angle (degrees)\"")
compare("gmx angle", write_table(axes, list(time, noise(180))), NULL, skip = 2)
single <- readBin(writeBin(time, raw(), size = 4), "double", rows, size = 4)
rounded <- write_table(axes, list(sprintf("%.5f", single), noise(180)))
compare("gmx angle, rounded times", rounded, NULL, skip = 2)
rama <- list(noise(180), noise(180), rep("ALA-2", rows))
compare(
  "gmx rama", write_table("@ title \"Ramachandran Plot\"", rama), "psi",
  skip = 1
)

counted <- list(seq_len(rows), noise(180))
cpptraj <- write_table("#Frame psi", counted)
compare("cpptraj", cpptraj, NULL)
compare(
  "Colvars, repeated header", write_table("# step psi", counted, every = 1000),
  NULL, cpptraj
)
energy <- c(counted, list(noise()))
compare(
  "Colvars, a bias", write_table("# step psi E_a", energy, every = 1000),
  "psi", write_table("step psi E_a", energy)
)

csv <- write_table("time,x,y", list(time, noise(), noise()), ",")
compare("CSV", csv, "x")
compare(
  "CSV, decimal commas",
  write_table("time;x", list(time, noise()), ";", dec = ","), NULL,
  sep = ";", dec = ","
)
stamps <- .POSIXct(1e9 + seq_len(rows), "UTC")
compare("CSV, timestamps", write_table("date,x", list(stamps, noise()), ","), 2)
row <- seq_len(rows) - 1L
tracks <- list(row %/% 1000L, noise(), noise(), row %% 1000L)
spots <- write_table("frame,x,y,particle", tracks, ",")
compare("CSV, tracks", spots, "x")
compare("CSV, tracks, x and y", spots, c("x", "y"))
features <- "frame,x,y,particle,mass,size,ecc,signal,raw_mass,ep"
trackpy <- write_table(features, c(tracks, wide), ",")
compare("trackpy, x and y", trackpy, c("x", "y"))
missed <- rbinom(rows, 1, 0.02)
tracks[[1]] <- ave(missed + 1L, tracks[[4]], FUN = cumsum)
gapped <- write_table("frame,x,y,particle", tracks, ",")
compare("CSV, tracks with gaps", gapped, "x")

zipped <- tempfile(fileext = ".gz")
data.table::fwrite(data.table::fread(csv), zipped)
compare("CSV, gzipped", zipped, "x", csv)

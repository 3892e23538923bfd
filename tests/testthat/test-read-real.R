test_that("real PLUMED files are read", {
  psi <- read_trajectory(real_file("ala2_unbiased_bsd.COLVAR"), "psi")
  expect_equal(psi$time, 0:5000 / 5)
  expect_equal(attr(psi, "period"), 2 * pi)
  restart <- read_trajectory(real_file("plumed_restart_timeback.COLVAR"), "psi")
  expect_equal(restart$time, c(0:20, 5:20))
  expect_equal(restart$path, rep(1:2, c(21, 16)))
})

test_that("real GROMACS and cpptraj files are read", {
  file <- real_file("ala2_water_rama.xvg")
  expect_message(phi <- read_trajectory(file, "phi"), "cut short")
  expect_equal(dim(phi), c(124881, 1))
  expect_equal(suppressMessages(chunked_rows(file, "phi", rows = 3e4))$x, phi$x)
  chi <- read_trajectory(real_file("valine_chi_gangle.xvg"))
  expect_equal(c(nrow(chi), attr(chi, "period")), c(501, 360))
  file <- real_file("ala2_water_cpptraj_psi.dat")
  expect_rows(read_trajectory(file), utils::read.table(file)[[2]], 1:50000)
})

test_that("real delimited files agree with read.csv()", {
  file <- real_file("NGRIP_10yr.csv")
  core <- utils::read.csv(file, comment.char = "#")
  expect_refusal(read_trajectory(file, "Ca"), "`backwards = TRUE`")
  expect_rows(
    read_trajectory(file, "ca", backwards = TRUE),
    rev(core$Ca), -rev(core$Age_BP)
  )
  file <- real_file("DGS10.csv")
  yield <- utils::read.csv(file, na.strings = ".")
  expect_rows(read_trajectory(file), yield$DGS10, as.Date(yield$DATE))
  file <- real_file("fish_etroplus.csv")
  fish <- utils::read.csv(file, header = FALSE, na.strings = "NaN")
  for (i in 1:2) expect_rows(read_trajectory(file, i), fish[[i]])
})

test_that("two columns of real files are those read one by one", {
  pairs <- list(
    ala2_water_rama.xvg = list(c("phi", "psi"), c(360, 360)),
    ala2_unbiased_bsd.COLVAR = list(c("phi", "d_2_5"), c(2 * pi, NA)),
    fish_etroplus.csv = list(1:2, c(NA_real_, NA))
  )
  for (name in names(pairs)) {
    read <- function(x) suppressMessages(read_trajectory(real_file(name), x))
    both <- read(pairs[[name]][[1]])
    apart <- sapply(pairs[[name]][[1]], function(column) read(column)$x)
    expect_equal(unname(both$x), unname(apart))
    expect_equal(attr(both, "period"), pairs[[name]][[2]])
  }
})

test_that("PLUMED gives time, and a period only where it states one", {
  lines <- c(
    "#! FIELDS time phi d", "#! SET min_phi -pi", "#! SET max_phi pi",
    " 0.0 1.5 7", " 0.2 -3.0 nan", " 0.4 2.5 9"
  )
  phi <- read_lines(lines, "PHI")
  expect_rows(phi, c(1.5, -3, 2.5), c(0, 0.2, 0.4))
  expect_equal(attr(phi, "period"), 2 * pi)
  expect_false(attr(phi, "frames"))
  expect_identical(read_lines(lines, 3)$x, c(7, NA, 9))
  expect_null(attr(read_lines(lines, "d"), "period"))
  expect_equal(attr(read_lines(lines, "phi", period = 7), "period"), 7)
  expect_refusal(read_lines(lines), "\"time\", \"phi\", \"d\"")
  expect_refusal(read_lines(lines, "psi"), "\"time\", \"phi\", \"d\"")
  expect_refusal(read_lines(lines, 1), "the time column")
})

test_that("PLUMED's bounds are parsed, not evaluated", {
  expect_equal(
    plumed_number(c("-pi", "2pi", "+0.5", "2*pi", "-pi/2", "stop()", NA)),
    c(-pi, 2 * pi, 0.5, 2 * pi, -pi / 2, NA, NA)
  )
})

test_that("blocks are read by name when the columns change", {
  lines <- c(
    "#! FIELDS time a b", "0 1 10", "1 2 20", "#! FIELDS time c a", "2 30 3",
    "3 40 4", "#! FIELDS time b", "4 50", "5 60"
  )
  expect_message(a <- read_lines(lines, 2), "Left out")
  expect_rows(a, 1:4, 0:3)
  expect_message(b <- read_lines(lines, "b"), "Left out")
  expect_rows(b, c(10, 20, 50, 60), c(0, 1, 4, 5), c(1, 1, 2, 2))
  expect_message(expect_rows(read_lines(lines, "c"), c(30, 40), 2:3))
})

test_that("blocks that disagree on time or period are refused", {
  block <- function(max) {
    c("#! FIELDS time a", "#! SET min_a 0", paste("#! SET max_a", max), "0 1")
  }
  expect_refusal(read_lines(c(block(2), block(3))), "period changes")
  expect_refusal(read_lines(c(block(2), "#! FIELDS a", "1")), "to none")
})

angle_file <- function(command, rows = c("0 170", "2 185")) {
  c(
    command, "@    title \"Average Angle: g\"", "@ xaxis  label \"Time (ns)\"",
    "@ yaxis  label \"Angle (degrees)\"", rows
  )
}

test_that("a dihedral wraps and a bond angle does not", {
  dihedral <- read_lines(angle_file("#  gmx angle -ov a -type dihedral"))
  expect_rows(dihedral, c(170, 185), c(0, 2))
  expect_equal(attr(dihedral, "period"), 360)
  expect_equal(
    attr(dihedral, "labels"),
    list(name = "Angle", unit = "degrees", time_unit = "ns")
  )
  expect_equal(attr(read_lines(angle_file("# gmx angle -ov a")), "period"), Inf)
  expect_equal(attr(read_lines(angle_file(NULL)), "period"), 360)
})

test_that("xvg columns are named by legends or by the tool's order", {
  all <- angle_file(NULL, c("0 2 1 3", "1 5 4 6"))
  expect_equal(read_lines(all, "average")$x, c(2, 5))
  expect_equal(read_lines(all, "angle2")$x, c(3, 6))
  lines <- c(
    "@ xaxis label \"Time (ps)\"", "@ yaxis label \"(nm)\"",
    "@ s0 legend \"end to end\"", "@ legend string 1 \"Rg\"", "0\t1 2", "1\t3 4"
  )
  expect_rows(read_lines(lines, "end to end"), c(1, 3), 0:1)
  expect_null(attr(read_lines(lines, "rg"), "period"))
})

test_that("each xvg set is a path", {
  sets <- read_lines(angle_file(NULL, c("0 1", "1 2", "&", "2 3", "3 4", "&")))
  expect_rows(sets, 1:4, 0:3, c(1, 1, 2, 2))
})

test_that("gmx rama is split by residue", {
  lines <- c(
    "@    title \"Ramachandran Plot\"",
    "-60 140 ALA-2", "70 10 GLY-3", "-65 150 ALA-2", "75 20 GLY-3"
  )
  psi <- read_lines(lines, "psi", residue = "gly-3")
  expect_rows(psi, c(10, 20))
  expect_equal(attr(psi, "period"), 360)
  expect_refusal(read_lines(lines, "phi"), "\"ALA-2\", \"GLY-3\"")
  expect_refusal(read_lines(lines, "phi", residue = "X"), "\"ALA-2\"")
  file <- text_file(lines)
  writeBin(c(readBin(file, "raw", 1e3), charToRaw("1 2 \xe9\n")), file)
  expect_refusal(read_trajectory(file, "phi"), "\"GLY-3\", \"?\"")
  expect_refusal(read_lines(c("x", "1"), residue = "X"), "gmx rama")
})

test_that("cpptraj counts frames and states no period", {
  psi <- read_lines(c("#Frame   psi", "  1  142.35", "  2  -127.10"))
  expect_rows(psi, c(142.35, -127.1), 1:2)
  expect_true(attr(psi, "frames"))
  expect_null(attr(psi, "period"))
})

test_that("Colvars headers and repeated steps leave one path", {
  lines <- c(
    "# step v a", "0 ( 1 , 2 ) 5", "10 ( 3 , 4 ) 6",
    "# step v a", "10 ( 3 , 4 ) 6", "20 ( 5 , 6 ) 7", "# step a", "30 8"
  )
  a <- read_lines(lines, "a")
  expect_rows(a, 5:8, c(0, 10, 20, 30))
  expect_true(attr(a, "frames"))
  expect_equal(read_lines(lines[1:6], "v.2")$x, c(2, 4, 6))
  expect_equal(read_lines(lines[1:6], 4)$x, 5:7)
})

test_that("a period follows from any product that PLUMED takes as a bound", {
  period <- function(low, high) {
    attr(read_lines(c(
      "#! FIELDS time a", paste("#! SET", c("min_a", "max_a"), c(low, high)),
      "0 0.5"
    )), "period")
  }
  expect_equal(period("0", "pi*4"), 4 * pi)
  expect_equal(period("-PI/3", "2*pi/3"), pi)
  expect_equal(period("-.5pi", "1/pi"), pi / 2 + 1 / pi)
  expect_null(period("0", "sqrt(2)"))
})

test_that("options in a GROMACS command do not hide the angle's type", {
  period <- function(command) attr(read_lines(angle_file(command)), "period")
  expect_equal(period("# gmx_mpi angle --type improper -ov a"), 360)
  expect_equal(period("# gmx -nobackup gangle --g1 dihedral -oav a"), 360)
  expect_equal(period("# gmx -nice 0 -quiet angle -ov a"), Inf)
})

test_that("an xvg column has a unit only if the label says which", {
  unit <- function(up, column, rows = c("0 1 2", "1 3 4")) {
    x <- read_trajectory(xvg_file(rows, up = up), column)
    c(attr(x, "labels")$unit, attr(x, "period"))
  }
  expect_equal(unit("(bar), (nm^3)", 2), "bar")
  expect_equal(unit("(bar), (nm^3)", 3), "nm^3")
  expect_equal(unit("(bar)", 3), "bar")
  expect_null(unit("(bar), (K)", 3, c("0 1 2 3", "1 4 5 6")))
  expect_null(unit("Position (nm, deg)", 2))
  expect_null(unit("Force (kJ/mol/nm, kJ/mol/rad)", 2, c("0\t1", "1\t2")))
})

test_that("sets with their own legends are columns", {
  set <- function(i, name, x) {
    c(
      sprintf("@  s%d legend \"%s\"", i, name), paste0("@target G0.S", i),
      "@type xy", sprintf("%8.3f %s", seq_along(x), x)
    )
  }
  file <- xvg_file(c(set(0, "r", 4:6), set(1, "rg", 7:9)), "Frame", "")
  expect_message(r <- read_trajectory(file), "\"r\", \"rg\"")
  expect_rows(r, 4:6, 1:3)
  expect_true(attr(r, "frames"))
  expect_rows(suppressMessages(read_trajectory(file, "rg")), 7:9, 1:3)
  expect_refusal(read_trajectory(file, c("r", "rg")), "no table")
  legends <- c("@ s0 legend \"a\"", "@ s1 legend \"b\"")
  file <- xvg_file(c(legends, "0 1", "1 2", "&", "0 3", "1 4", "&"))
  expect_rows(suppressMessages(read_trajectory(file, "b")), 3:4, 0:1)
  expect_rows(read_trajectory(file), 1:4, c(0, 1, 0, 1), c(1, 1, 2, 2))
})

test_that("gmx rama is known by its rows when it has no header", {
  lines <- c("-70  150  SER-4", "60  30  HIS-5", "-72  155  SER-4")
  expect_refusal(read_lines(lines, 1), "\"SER-4\", \"HIS-5\"")
  for (column in list(2, "psi", "V2")) {
    expect_rows(read_lines(lines, column, residue = "SER-4"), c(150, 155))
  }
  all <- read_lines(lines, "phi", track = "residue")
  expect_rows(all, c(60, -70, -72), NULL, c(1, 2, 2))
  expect_null(attr(all, "period"))
})

test_that("times under cpptraj's label of frames are not scaled again", {
  for (step in c(0.05, 2)) {
    rows <- sprintf("%8.3f %12.4f", 1:4 * step, 5:8)
    grace <- read_trajectory(xvg_file(rows, "Frame"))
    for (x in list(read_lines(c("#Frame d", rows)), grace)) {
      expect_rows(x, 5:8, 1:4 * step)
      expect_false(attr(x, "frames"))
    }
  }
})

test_that("a time goes before a count of steps", {
  x <- read_lines(c("# step time r", "50 0.1 7", "100 0.2 8"))
  expect_rows(x, 7:8, c(0.1, 0.2))
  expect_false(attr(x, "frames"))
})

test_that("a name that Colvars cut short is found by its full form", {
  lines <- c("# step radius_of_gyration_of short", "0 1 5", "10 2 6")
  expect_equal(read_lines(lines, "radius_of_gyration_of_loop")$x, 1:2)
  expect_refusal(read_lines(lines, "shorter"), "\"short\"")
})

test_that("LAMMPS indices are not units, nor its row counts data", {
  title <- "# Time-averaged data for fix a"
  lines <- c(title, "# TimeStep c_x[1] c_x[2]", "10 1 3", "20 2 4")
  x <- read_lines(lines, "c_x[2]")
  expect_rows(x, 3:4, c(10, 20))
  expect_equal(unlist(attr(x, "labels")), c(name = "c_x[2]"))
  rows <- c("10 1", "1 0.5", "20 1", "1 0.6")
  headers <- c("# TimeStep Number-of-rows", "# Timestep Number-of-chunks")
  for (header in headers) {
    expect_refusal(read_lines(c(title, header, "# Row v", rows), 2), "scalar")
  }
})

test_that("OpenMM's countdown is not the time", {
  lines <- c(
    "#\"Step\",\"Temperature (K)\",\"Time Remaining\"", "50,299,--",
    "100,301,1:02:10", "150,300,59:58"
  )
  x <- read_lines(lines, "temperature")
  expect_rows(x, c(299, 301, 300), c(50, 100, 150))
  expect_true(attr(x, "frames"))
})

test_that("a bound may be a sum", {
  expect_equal(
    plumed_number(c("pi+1", "-pi/2-0.5", "1e-2+2PI")),
    c(pi + 1, -pi / 2 - 0.5, 0.01 + 2 * pi)
  )
})

test_that("each of PLUMED's biases counts once, whichever way it is printed", {
  bias <- function(...) {
    fields <- paste("#! FIELDS time x", ...)
    read_lines(c(fields, "0 5 1 10 100"), "x")$bias
  }
  expect_equal(bias("@4.bias a.x_bias m.rbias"), 111)
  expect_equal(bias("a.bias a.x_bias a.force2"), 1)
  expect_equal(bias("m.rbias m.bias m.rct"), 10)
  expect_equal(bias("a.x_bias a.y_bias unbias"), 11)
})

test_that("a header may be longer than a thousand lines", {
  lines <- c("#! FIELDS time x", paste0("#! SET min_", 1:1500, " 0"), "0 1")
  expect_rows(read_lines(lines), 1, 0)
})

test_that("a residue's label that is cut short is no other residue", {
  file <- text_file(rep("-70 150 SER-4 ", 3), "60 30 SE", end = "")
  expect_message(expect_rows(read_trajectory(file, "psi"), rep(150, 3)), "cut")
})

failures <- function(diagnosis) {
  diagnosis$checks$name[diagnosis$checks$pass %in% FALSE]
}

verdict_text <- function(diagnosis) {
  gsub(" +", " ", paste(utils::capture.output(diagnosis), collapse = " "))
}

diagnose_line <- function(x, ...) {
  diagnose(fit_drift(x, 1, period = Inf, ...), FALSE)
}

test_that("true diffusions pass at about the nominal rate", {
  passes <- vapply(1:16, function(seed) {
    withr::local_seed(seed)
    step <- if (seed %% 4 < 2) 0.03 else 0.0005
    path <- if (seed %% 2 == 0) {
      simulate_diffusion(two_modes, 1500 * step, step)
    } else {
      simulate_diffusion(function(x) -20 * x, 1500 * step, step, Inf)
    }
    diagnose(fit_drift(path, sigma = "constant"), FALSE)$pass
  }, NA)
  # At 5%, four or more alarms in 16 have a probability of 0.007.
  expect_lt(sum(!passes), 4)
  expect_equal(sum(false_alarms), 0.05)
})

test_that("jumps are flagged", {
  withr::local_seed(1)
  shocks <- stats::rnorm(4000) + 7 * stats::rbinom(4000, 1, 0.005)
  found <- diagnose_line(as.vector(stats::filter(shocks, 0.95, "recursive")))
  expect_true("jumps" %in% failures(found))
  expect_false(found$pass)
  expect_match(verdict_text(found), "FAIL jumps Some moves are too large")

  spiked <- replace(sample_ou(1000, 0.5), 500, 1000)
  expect_true("jumps" %in% failures(diagnose_line(spiked)))
})

test_that("inertia is flagged, whether or not the fit avoids it", {
  withr::local_seed(2)
  x <- as.vector(stats::filter(sample_ou(10000, 0.7), 0.98, "recursive"))
  found <- diagnose_line(x)
  expect_gt(found$lag, 1)
  expect_false(found$pass)
  expect_match(verdict_text(found), "not a diffusion at their own step")

  for (likelihood in c("continuous", "transition")) {
    found <- diagnose_line(x[1:4000], lag = 1, likelihood = likelihood)
    expect_true(all(c("step", "memory", "relaxation") %in% failures(found)))
  }
})

test_that("the verdict reports measurement noise", {
  withr::local_seed(3)
  found <- diagnose_line(sample_ou(8000, 0.02) + stats::rnorm(8000, sd = 0.12))
  expect_match(verdict_text(found), "own step.*measurement noise of sd 0.1")
})

test_that("a change of drift or of sigma is flagged", {
  withr::local_seed(4)
  shifted <- c(sample_ou(2000, 0.2), 1 + sample_ou(2000, 0.2))
  found <- diagnose_line(shifted)
  expect_true("halves" %in% failures(found))
  expect_true(found$changed[["drift"]])

  found <- diagnose_line(c(sample_ou(2000, 0.1), sample_ou(2000, 0.2)))
  expect_true(all(c("halves", "volatility") %in% failures(found)))
  expect_true(found$changed[["sigma"]])
})

test_that("a wrong sigma and a biased density are flagged", {
  withr::local_seed(5)
  x <- sample_ou(5000, 0.5)
  found <- diagnose_line(x, sigma = 2, likelihood = "continuous")
  expect_true(all(c("spread", "density") %in% failures(found)))
})

test_that("a long path is sampled in stretches of disjoint pairs", {
  fit <- fit_drift(
    list(sin(1:3001), cos(1:2001)), 1, period = Inf, likelihood = "continuous"
  )
  pairs <- disjoint_pairs(fitted_process(fit), fit$data$paths, 4, 500)
  expect_equal(range(pairs$order), c(0, 1249))
  expect_length(pairs$u, 500)
  expect_equal(
    from_standard(fit$domain, pairs$u),
    c(sin(1 + 4 * 0:749), cos(1 + 4 * 0:499))[pairs$order + 1]
  )
  expect_equal(run_checks(ou_fit(), 2500)$spread$statistic, 1, tolerance = 0.06)
})

test_that("checks that separate pairs cannot support are left open", {
  withr::local_seed(6)
  found <- diagnose_line(replicate(100, sample_ou(2, 0.5), simplify = FALSE))
  open <- found$checks$name[is.na(found$checks$pass)]
  expect_true(all(c("step", "memory", "density") %in% open))
  expect_match(verdict_text(found), "memory These data cannot tell")
  withr::local_pdf(NULL)
  expect_silent(plot(found))
})

test_that("a diagnosis is repeatable, and plots without changing par()", {
  fit <- ou_fit()
  expect_repeatable(function() diagnose(fit, FALSE))
  withr::local_pdf(NULL)
  graphics::par(mfrow = c(1, 2), cex = 0.7)
  before <- graphics::par(c("mfrow", "mar", "cex"))
  found <- expect_silent(diagnose(fit, TRUE))
  expect_equal(graphics::par(names(before)), before)
  expect_named(found$checks, c("name", "statistic", "p_value", "pass"))
  expect_equal(found$pictures$relaxation$fitted[1], 4, tolerance = 0.1)
  expect_equal(found$pictures$relaxation$observed[1], 4, tolerance = 0.1)
})

test_that("diagnose() refuses what it cannot judge", {
  withr::local_seed(7)
  expect_refused(diagnose(1), "`fit` must come from")
  expect_refused(diagnose(fit_sequence(1:9, 1)), "residuals\\(fit\\)")
  expect_true(diagnose(fit_signal(Nile), FALSE)$pass)
  expect_refused(diagnose(ou_fit(), "yes"), "`plot` must be TRUE or FALSE")
})

test_that("a fit that no check can judge gets an open verdict", {
  withr::local_seed(8)
  withr::local_pdf(NULL)
  statistics <- drift_statistics(sample_ou(500, 0.5), 1, period = Inf)
  fits <- list(fit_drift(statistics), fit_drift(1:20 + runif(20), 1, NULL, Inf))
  for (found in lapply(fits, diagnose, plot = TRUE)) {
    expect_true(all(is.na(found$checks$pass)))
    expect_match(verdict_text(found), "Nothing was tested")
  }
})

test_that("values that lie on a wall are no misfit", {
  withr::local_seed(31)
  replicate(4, {
    walk <- cumsum(rnorm(5e5, -4e-5, sqrt(1e-5)))
    x <- (walk - pmin(0, cummin(walk)))[1:5000 * 100]
    fit <- fit_drift(x, 0.001, period = Inf)
    expect_lt(max(abs(residuals(fit)[x[-1] == 0])), 4.5)
    expect_equal(sd(residuals(fit)), 1, tolerance = 0.05)
  })
})

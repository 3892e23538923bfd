test_that("a contraction plot draws mean radii and the theoretical slope", {
  withr::local_pdf(NULL)
  truths <- lapply(1:2, sobolev_truth, terms = 50)
  priors <- list(belitser_ghosal_prior(1), belitser_ghosal_prior(c(3, 4)))
  study <- contraction_study(truths, c(10, 1e4), priors, 2, seed = 1)
  before <- par("mfrow", "mar", "oma")
  drawn <- plot(study, xlab = "n")
  expect_identical(par("mfrow", "mar", "oma"), before)
  expect_equal(drawn$radius[1], sqrt(prod(study$radius[c(1, 3)])))
  expect_equal(drawn$guide[2] / drawn$guide[1], 0.1)
  expect_true(all(is.na(drawn$guide[3:4])))
})

test_that("a coverage plot draws Wilson's intervals", {
  withr::local_pdf(NULL)
  study <- coverage_study(
    sobolev_truth(1, terms = 50), c(10, 100), belitser_ghosal_prior(1), 10,
    level = 0.5, seed = 1
  )
  expect_output(print(study), "Coverage study of a sequence")
  drawn <- plot(study)
  expect_equal(levels(drawn$setting), c("n = 10", "n = 100"))
  wilson <- suppressWarnings(
    prop.test(sum(study$covered[1:10]), 10, correct = FALSE)
  )
  expect_equal(c(drawn$lower[1], drawn$upper[1]), c(wilson$conf.int))
})

test_that("a panel has one labelled line for each slope, and the minimax one", {
  priors <- lapply(list(0.5, 1, c(1, 2), c(3, 4)), belitser_ghosal_prior)
  guides <- function(priors, truth = sobolev_truth(1, terms = 50)) {
    study <- contraction_study(truth, c(10, 1e4), priors, 1, seed = 1)
    panel_guides(contraction_picture(study))
  }
  all <- guides(priors)
  expect_equal(vapply(all, `[[`, "", "label"), c("-0.25", "-0.33 minimax"))
  expect_equal(pluck_numbers(all, "prior"), c(1, NA))
  alone <- guides(priors[4])[[1]]
  expect_equal(alone$radius[2] / alone$radius[1], 0.1)
  expect_length(guides(priors, series_truth(c(1, 0.5))), 0)
})

test_that("barriers on the line match the integrals and the free energy", {
  fit <- wells_fit()
  found <- barrier_height(fit, c(-1, 1), c(1, -1), level = 0.999)
  expect_equal(found$direction, rep(c("increasing", "decreasing"), each = 2))
  expect_equal(found$unit, rep(c("kT", "potential"), 2))
  expect_covers(found, c(
    true_barrier(wells_drift, wells_sigma, -1, 1),
    true_barrier(wells_drift, wells_sigma, 1, -1)
  ))
  for (row in 1:2) {
    what <- c("free_energy", "potential")[row]
    curve <- predict(fit, c(-1, found$top[row]), what)
    expect_equal(found$estimate[row], diff(curve), tolerance = 0.002)
  }
})

test_that("on a tilted circle the way round matters", {
  fit <- motor_fit()
  up <- barrier_height(fit, 277, 97, level = 0.999)
  down <- barrier_height(fit, 277, 97, level = 0.999, direction = "decreasing")
  expect_equal(up$direction, rep("increasing", 2))
  expect_covers(up, true_barrier(motor_drift, motor_sigma, 277, 457))
  expect_covers(down, true_barrier(motor_drift, motor_sigma, 277, 97))
  expect_gt(down$lower[2], up$upper[2])
})

test_that("a way downhill has no barrier, and nor has no way", {
  expect_equal(barrier_height(ou_fit(), 56, 53)$estimate, c(0, 0))
  wells <- c(-1, 0, 1)
  found <- barrier_height(wells_fit(), wells, rev(wells))
  limits <- c("estimate", "lower", "upper")
  expect_equal(unlist(found[3:4, limits], use.names = FALSE), numeric(6))
  expect_equal(barrier_height(motor_fit(), 10, 10)$estimate, c(0, 0))
  expect_refused(barrier_height(ou_fit(), 50, 53, direction = "up"), "one of")
})

test_that("the same state a period on is a whole turn away", {
  found <- barrier_height(motor_fit(), 277, 637, level = 0.999)
  expect_covers(found, true_barrier(motor_drift, motor_sigma, 277, 637))
  expect_gt(min(found$lower), 0)
})

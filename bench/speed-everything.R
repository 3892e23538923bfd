# Every export and method, on data of n points.

common_calls <- alist(
  credible_band(fit), credible_band(fit, type = "pointwise"),
  credible_ball(fit), smallest_ball(fit), posterior_draws(fit, 10),
  posterior_draws(fit, 100, at), hyperparameters(fit), summary(fit), coef(fit),
  confint(fit), predict(fit, at), fitted(fit), residuals(fit), logLik(fit),
  simulate(fit), plot(fit), plot(fit, "evidence"), generics::tidy(fit),
  generics::glance(fit), generics::augment(fit), ggplot2::autoplot(fit),
  posterior::as_draws(fit, 10)
)

model_calls <- list(
  drift = alist(
    fit <- fit_drift(path), vcov(fit),
    fit_drift(path, likelihood = "continuous"),
    fit_drift(path$x, time = uneven, period = 1),
    simulate_diffusion(timing_drift, n * 0.002, 0.002), plot(path),
    statistics <- drift_statistics(path), c(statistics, statistics),
    fit_drift(statistics), read_trajectory(file), drift_statistics(file),
    credible_band(fit, what = "sigma"), credible_band(fit, what = "density"),
    diagnose(fit), passage_time(fit, 0.2, 0.7), barrier_height(fit, 0.2, 0.7),
    equilibria(fit), difference_band(fit, fit), committor(fit, 0.2, 0.7),
    free_energy_difference(fit, c(0, 0.5), c(0.5, 1)), bayes_factor(fit, ~0),
    fit_drift(path, bias = harmonic_bias(0.5, 2))
  ),
  signal = alist(
    fit <- fit_signal(y, x), vcov(fit), local_features(fit), diagnose(fit),
    credible_band(fit, what = "derivative"), bayes_factor(fit, ~x),
    predict(fit, interval = "prediction")
  ),
  sequence = alist(
    z + 1, fit <- fit_sequence(z, 1e4),
    fit_sequence(z, 1e4, continuum_prior()),
    fit_sequence(z, 1e4, zhao_prior(1:2)), posterior_mean_risk(z, 1e4, 1),
    pinsker_filter(n, 1), pinsker_risk(n, 1),
    contraction_study(sobolev_truth(1), c(n / 10, n), replicates = 2),
    coverage_study(sobolev_truth(1), n, replicates = 4)
  )
)

timing_data <- function(n) {
  data <- list2env(list(
    n = n, at = 1:200 / 200, x = runif(n), file = tempfile(),
    path = simulate_diffusion(timing_drift, n * 0.002, 0.002),
    uneven = (0:n + runif(n + 1, -0.01, 0.01)) * 0.002,
    z = timing_sequence(n)
  ))
  data$y <- timing_signal(data$x) + rnorm(n, sd = 0.5)
  writeLines(
    c("#! FIELDS time x", "#! SET min_x 0", "#! SET max_x 1"), data$file
  )
  data.table::fwrite(
    list(data$path$time, round(data$path$x %% 1, 6)), data$file,
    sep = " ", append = TRUE
  )
  data
}

time_everything <- function(sizes = c(1e3, 1e6, 1e7)) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  columns <- lapply(sizes, function(n) {
    data <- timing_data(n)
    on.exit(unlink(data$file))
    rows <- lapply(names(model_calls), function(model) {
      calls <- c(model_calls[[model]], common_calls)
      measure_calls(calls, data, prefix = paste0(model, ": "))
    })
    found <- do.call(rbind, rows)
    colnames(found) <- paste(c("s", "MB"), n)
    found
  })
  do.call(cbind, columns)
}

field_calls <- alist(
  path <- simulate_diffusion(timing_field, n * 0.004, 0.004, c(1, 1)),
  fit <- fit_drift(path), credible_band(fit),
  credible_band(fit, what = "current"),
  fitted(fit), residuals(fit), diagnose(fit), plot(fit), ggplot2::autoplot(fit),
  equilibria(fit), entropy_production(fit), passage_time(fit, here, there),
  committor(fit, here, there), free_energy_difference(fit, here, there),
  statistics <- drift_statistics(path), c(statistics, statistics),
  fit_drift(statistics),
  fit <- fit_signal(
    timing_signal(path$x[, 1] %% 1) + rnorm(n + 1), path$x %% 1
  ),
  credible_band(fit), plot(fit)
)

time_field_calls <- function(sizes = c(1e3, 1e5, 1e6)) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  do.call(cbind, lapply(sizes, function(n) {
    data <- list2env(list(
      n = n, here = list(c(0.1, 0.3), c(0, 1)),
      there = list(c(0.6, 0.8), c(0, 1))
    ))
    `colnames<-`(measure_calls(field_calls, data), paste(c("s", "MB"), n))
  }))
}

largest_calls <- alist(
  z + 1, x <- simulate_diffusion(timing_drift, n * 0.002, 0.002)$x,
  fit_drift(x, 0.002, period = 1),
  fit_drift(x, 0.002, period = 1, likelihood = "continuous"),
  drift_statistics(x, 0.002, period = 1), fit_signal(z, x, period = 1),
  fit_sequence(z, 1e4)
)

time_largest <- function() {
  do.call(cbind, lapply(c(1e7, 1e8), function(n) {
    data <- list2env(list(n = n, z = timing_sequence(n + 1)))
    measure_calls(largest_calls, data)
  }))
}

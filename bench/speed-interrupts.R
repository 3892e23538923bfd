# How long Ctrl-C can go unheard in the longest calls (Unix only).

resume <- function(condition) tryInvokeRestart("resume")

# Interrupts this process twenty times a second and resumes each time. Returns
# the call's seconds and the longest between two interrupts.
longest_wait <- function(call, where) {
  running <- tempfile()
  file.create(running)
  now <- function() proc.time()[["elapsed"]]
  times <- now()
  withCallingHandlers(
    {
      system(wait = FALSE, sprintf(
        "(while sleep 0.05; [ -e %s ] && kill -INT %d; do :; done)",
        shQuote(running), Sys.getpid()
      ))
      eval(call, where)
      heard <- c(times, now())
      unlink(running)
      for (pause in 1:6) Sys.sleep(0.05)
    },
    interrupt = function(condition) {
      times <<- c(times, now())
      resume(condition)
    }
  )
  c(seconds = diff(range(heard)), wait = max(diff(heard)))
}

long_calls <- alist(
  path <- simulate_diffusion(timing_drift, 2e4, 0.001),
  fit <- fit_drift(path), residuals(fit), credible_band(fit, path$x),
  predict(fit, what = "density"), diagnose(fit), plot(path),
  posterior_draws(fit, 5e5), posterior_draws(fit, 500, 1:1e5 / 1e5),
  credible_band(fit, level = 0.999, what = "density"),
  fit_drift(path, prior = sobolev_prior(terms = 256)),
  fit <- fit_drift(path, sigma = 1, prior = waaij_prior(0.55, 30),
                   likelihood = "continuous"),
  credible_band(fit, what = "density"),
  fit <- fit_signal(z[1:8000], prior = sobolev_prior(1, 1, terms = 2048)),
  credible_band(fit), credible_ball(fit),
  fit <- fit_sequence(z, 1e4), credible_band(fit, type = "pointwise"),
  smallest_ball(fit), posterior_draws(fit, 10),
  fit_sequence(z, 1e4, continuum_prior()), fit_sequence(z, 1e4, zhao_prior(1)),
  path <- simulate_diffusion(timing_field, 4e4, 0.004, c(1, 1)),
  fit <- fit_drift(path), residuals(fit), drift_statistics(path), plot(fit),
  fit <- fit_drift(path[1:1e5, ], prior = sobolev_prior(terms = 612)),
  credible_band(fit, what = "current")
)

time_interrupts <- function() {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  data <- list2env(list(z = timing_sequence(1e7)))
  # An interrupt can also arrive while the last one is being handled.
  withCallingHandlers(
    measure_calls(long_calls, data, longest_wait),
    interrupt = resume
  )
}

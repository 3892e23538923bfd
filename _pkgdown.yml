destination: site

template:
  bootstrap: 3

# The sidebar's link to CRAN and the release dates would need the network.
home:
  sidebar: false
news:
  cran_dates: false

articles:
  - title: Using the package
    navbar: ~
    contents: [getting-started, signals, workflow, umbrella, two-dimensions, coverage]
  - title: The theory, measured
    navbar: The theory, measured
    contents:
      - ends_with("-rates")
      - starts_with("methods")

reference:
  - title: Fit a model
    contents:
      - starts_with("fit_")
  - title: Priors
    contents:
      - ends_with("_prior")
  - title: Bands, balls and draws
    contents:
      - matches("_band$|_ball$|^posterior_draws$|^hyperparameters$|^local_features$")
  - title: Questions about a diffusion
    contents:
      - matches("^(diagnose|passage_|barrier_|committor|free_energy_|equilibria|entropy_|field-|two-|drift-)")
  - title: Trajectories
    contents:
      - matches("^(read_|simulate_)|_bias$|trajectory|_statistics$")
  - title: Studies and yardsticks
    contents:
      - matches("^[a-z]+_study$|_truth$|_risk$|^study-")
  - title: Methods and other topics
    contents:
      - -matches("^fit_|_prior$|_band$|_ball$|^posterior_draws$|^hyperparameters$|^local_features$|^(diagnose|passage_|barrier_|committor|free_energy_|equilibria|entropy_|field-|two-|drift-|read_|simulate_|study-)|_bias$|trajectory|_statistics$|^[a-z]+_study$|_truth$|_risk$")

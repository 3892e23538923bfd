# A model is the likelihood exp(b'm - b'Gb/2) with the shape of the prior:
#   gram         G on the leading terms, the head
#   information  the diagonal of G on the rest, the tail; one number if constant
#   shift        m
#   log_index    a term's prior sd is scale * index^(-smoothness - 1/2), unless
#   fixed        holds a variance of its own (head only; otherwise NA)
#   kind         what each head term is; the tail is all waves or coordinates
# and optionally
#   variants     models with the same terms that are averaged with this one,
#                each as a list of its own `fixed` and `block`
#   blocks       a list of the gram and shift of some leading terms, of which a
#                variant takes the one numbered `block`
#   features     what the terms of kind "feature" are; see R/features.R
#   likeliest    a signal's likeliest `variant` with features, and the prior's
#                `log_mass` about them over its mass at none
#   coordinates  a sequence's features; see R/sequence-features.R
#   count        the power to which each tail term's evidence is raised

new_model <- function(gram, shift, kind, log_index, fixed, information = 0) {
  list(
    gram = gram, information = information, shift = shift,
    log_index = as.double(log_index), fixed = as.double(fixed), kind = kind
  )
}

head_terms <- function(model) seq_along(model$fixed)

tail_terms <- function(model) {
  head <- length(model$fixed)
  if (length(model$shift) > head) (head + 1):length(model$shift) else integer()
}

is_series <- function(kind) kind %in% c("constant", "line", "wave")

count_waves <- function(model) sum(model$kind == "wave")

subset_head <- function(model, keep) {
  new_model(
    model$gram[keep, keep, drop = FALSE], model$shift[keep], model$kind[keep],
    model$log_index[keep], model$fixed[keep]
  )
}

# For a model with no head.
subset_tail <- function(model, keep) {
  model$shift <- model$shift[keep]
  model$log_index <- model$log_index[keep]
  if (length(model$information) > 1) {
    model$information <- model$information[keep]
  }
  if (!is.null(model$coordinates)) {
    model$coordinates <- take_rows(model$coordinates, keep)
  }
  model
}

# Likewise: twice the log likelihood that fitting each term perfectly gains.
coordinate_squares <- function(model) {
  model$shift^2 / pmax(model$information, .Machine$double.xmin)
}

# Extends the series to `waves` waves. Unless the likelihood's entries for them
# are given, they keep their prior.
add_tail <- function(model, prior, waves, information = 0, shift = 0) {
  log_index <- wave_log_index(prior, waves)[-seq_len(count_waves(model))]
  model$log_index <- c(model$log_index, log_index)
  model$shift <- c(model$shift, rep_len(shift, length(log_index)))
  model$information <- if (length(log_index) > 0) information else 0
  model
}

# Adds independent terms with fixed priors at the end of the head.
append_head <- function(model, other) {
  head <- head_terms(model)
  added <- length(head) + head_terms(other)
  gram <- matrix(0, max(added), max(added))
  gram[head, head] <- model$gram
  gram[added, added] <- other$gram
  new_model(
    gram, append(model$shift, other$shift, length(head)),
    c(model$kind, other$kind),
    append(model$log_index, other$log_index, length(head)),
    c(model$fixed, other$fixed), model$information
  )
}

append_outside <- function(model) {
  append_head(model, new_model(
    matrix(0, 2, 2), c(0, 0), rep("outside", 2), c(0, 0), c(1, 1)
  ))
}

# Every term's prior standard deviation, given a smoothness and a scale.
prior_deviations <- function(model, component) {
  component <- new_components(component$smoothness, component$scale)
  .Call(C_prior_deviations, model, component)
}

# A prior's components: standard deviations scale * index^(-smoothness - 1/2) up
# to index `terms`, in the model itself or in one of its variants. A signal's
# add `log_dispersion`; see src/posterior.h.
new_components <- function(smoothness, scale = 1, weight = 1, terms = Inf,
                           variant = 0) {
  rows <- max(length(smoothness), length(scale))
  as_frame(list(
    smoothness = rep_len(smoothness, rows), scale = rep_len(scale, rows),
    weight = rep_len(weight, rows), terms = rep_len(terms, rows),
    variant = rep_len(variant, rows)
  ))
}

# A variant as a model of its own, for work on its head.
variant_model <- function(model, variant) {
  if (variant == 0) {
    return(model)
  }
  own <- model$variants[[variant]]
  model$fixed <- own$fixed
  for (block in model[["blocks"]][own[["block"]]]) {
    leading <- seq_along(block$shift)
    model$gram[leading, leading] <- block$gram
    model$shift[leading] <- block$shift
  }
  model
}

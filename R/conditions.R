# Messages are pasted, never interpolated, so users' text stays text.

abort <- function(...) {
  stop(errorCondition(paste0(...), class = "seriesbayes_error"))
}

inform <- function(...) {
  condition <- simpleMessage(paste0(..., "\n"))
  class(condition) <- c("seriesbayes_message", class(condition))
  message(condition)
}

# A short account of a value, for the "what was found" part of an error.
describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.character(x) && length(x) == 1) {
    encodeString(x, quote = "\"")
  } else if (is.atomic(x) && !is.object(x) && length(x) == 1) {
    format(x)
  } else {
    paste0("of class ", class(x)[1], " and length ", length(x))
  }
}

format_count <- function(x) {
  format(x, big.mark = ",", scientific = FALSE, trim = TRUE)
}

# A fit says what it allowed for. The tests read that from summary(), and those
# of the message itself call seriesbayes::fit_drift().
fit_drift <- function(...) suppressMessages(seriesbayes::fit_drift(...))

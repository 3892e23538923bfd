# Fails if the given log of R CMD check holds an error, a warning, or a note
# other than those that come of being a new package or of being offline.

excused <- paste(
  "^Maintainer: ", "^New submission$", "^unable to verify current time$", "^$",
  sep = "|"
)
details <- tools::check_packages_in_dir_details(logs = commandArgs(TRUE))
only_excused <- vapply(
  strsplit(details$Output, "\n"),
  function(lines) all(grepl(excused, lines)), NA
)
bad <- details$Status %in% c("ERROR", "FAILURE", "WARNING") |
  details$Status == "NOTE" & !only_excused
if (any(bad)) {
  print(details[bad, ])
  quit(status = 1)
}

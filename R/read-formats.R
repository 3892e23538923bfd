# The headers of simulation programs. A layout describes a block of rows:
#   format   a name in `header_patterns`, or "delimited"
#   names    one for each cell of a row; NA for punctuation
#   units    one for each cell; NA if not stated
#   periods  one for each cell; NA if not stated
#   time     the position of the time column, if there is one
#   residue  the position of the residue labels, if there are any
#   sep      the separator, " " for any white space
#   header   the line that names the columns
#   skip     in a file's first layout, the number of lines before the data
new_layout <- function(format, names, ..., units = NA_character_,
                       periods = NA_real_, sep = " ") {
  list(
    format = format, names = names, units = rep_len(units, length(names)),
    periods = rep_len(periods, length(names)), sep = sep, ...
  )
}

# The line by which each format is known, and which opens a new block.
header_patterns <- c(
  plumed = "^#! +FIELDS\\s",
  xvg = "^(@\\s*(title|[xy]axis|TYPE|s\\d+|legend)\\b|&)",
  cpptraj = "^#Frame\\s", colvars = "^#\\s+step\\s"
)

first_layout <- function(lines, reader) {
  first <- match(FALSE, is_blank(lines) | grepl("^\\s*[#@&]", lines))
  if (is.na(first)) {
    abort("The file has no rows of data.")
  }
  header <- lines[seq_len(first - 1)]
  found <- vapply(header_patterns, function(p) any(grepl(p, header)), NA)
  if (!any(found) || grepl("^[^(]*[,;]", lines[first])) {
    return(delimited_layout(lines, reader))
  }
  layout <- program_layout(names(which(found))[1], header, lines[first])
  c(layout, skip = first - 1)
}

# `header` holds the comment lines above `row`, the block's first row of data.
program_layout <- function(format, header, row) {
  cells <- split_cells(row, " ")[[1]]
  if (format == "xvg") {
    return(xvg_layout(header, cells))
  }
  header <- header[max(grep(header_patterns[[format]], header)):length(header)]
  names <- split_cells(sub("^#(! +FIELDS)?", "", header[1]), " ")[[1]]
  if (format == "colvars") {
    names <- colvars_names(names, cells)
  }
  timed <- format != "plumed" || "time" %in% tolower(names)
  new_layout(
    format, names, periods = plumed_periods(header, names), header = header[1],
    time = if (timed) match("time", tolower(names[format == "plumed"]), 1)
  )
}

plumed_periods <- function(header, names) {
  cells <- split_cells(grep("^#! +SET\\s", header, value = TRUE), " ")
  bound <- function(side) {
    keys <- paste0(side, names)
    plumed_number(cells_at(cells, 4)[match(keys, cells_at(cells, 3))])
  }
  periods <- bound("max_") - bound("min_")
  replace(periods, which(periods <= 0), NA)
}

# PLUMED writes bounds as "+0.5", "-pi", "2pi", "2*pi" or "pi/2".
plumed_number <- function(text) {
  text <- sub("^([+-]?)pi", "\\11pi", tolower(text))
  divisor <- ifelse(grepl("/", text), sub(".*/", "", text), "1")
  factor <- sub("\\*?pi$", "", sub("/.*", "", text))
  number_or_na(factor) * ifelse(grepl("pi", text), pi, 1) /
    number_or_na(divisor)
}

# A vector `v`, written "( a , b )", has the columns v.1 and v.2.
colvars_names <- function(names, cells) {
  depth <- cumsum(cells == "(") - cumsum(cells == ")")
  inside <- depth > 0 | cells == ")"
  owner <- cumsum(!inside | cells == "(")
  if (max(owner) != length(names)) {
    return(names)
  }
  value <- !cells %in% c("(", ",", ")")
  part <- stats::ave(as.integer(value), owner, FUN = cumsum)
  spread <- paste0(names[owner], ifelse(inside, paste0(".", part), ""))
  replace(spread, !value, NA)
}

xvg_layout <- function(header, cells) {
  directive <- function(key) {
    pattern <- paste0("^@\\s*", key, "\\s+\"(.*)\".*")
    c(sub(pattern, "\\1", grep(pattern, header, value = TRUE)), "")[1]
  }
  if (directive("title") == "Ramachandran Plot") {
    return(new_layout(
      "xvg", c("phi", "psi", NA), units = "degrees", periods = 360, residue = 3
    ))
  }
  across <- split_unit(directive("xaxis\\s+label"))
  up <- split_unit(directive("yaxis\\s+label"))
  sets <- seq_along(cells[-1]) - 1
  legends <- vapply(sets, function(set) {
    directive(paste0("(?:s", set, "\\s+legend|legend\\s+string\\s+", set, ")"))
  }, "")
  unnamed <- if (length(sets) == 1) {
    up$name
  } else if (startsWith(directive("title"), "Average Angle")) {
    ifelse(sets == 0, "average", paste0("angle", sets))
  } else {
    ""
  }
  names <- c(across$name, ifelse(nzchar(legends), legends, unnamed))
  new_layout(
    "xvg", fill_names(names),
    units = c(across$unit, rep(up$unit, length(sets))),
    periods = c(NA, rep(xvg_period(header, up$unit), length(sets))),
    time = if (is_time_name(across$name)) 1
  )
}

# An angle between bonds or vectors lies in 0 to 180 and does not wrap. Only
# the recorded command tells it from a dihedral, which has the same labels.
xvg_period <- function(header, unit) {
  if (!grepl("^deg", unit, ignore.case = TRUE)) {
    return(NA_real_)
  }
  command <- grep("^#.*(gmx\\S* g?|g_)angle\\S* +-", header, value = TRUE)
  wraps <- grepl(" -(type|g1) +[dir]", command)
  if (length(command) > 0 && !any(wraps)) Inf else 360
}

# "Time (ps)" and "Time [ps]" are the name "Time" with the unit "ps".
split_unit <- function(label) {
  pattern <- "^(.*\\S)\\s*[(\\[]([^()]+)[)\\]]$"
  stated <- grepl(pattern, label, perl = TRUE)
  list(
    name = sub(pattern, "\\1", label, perl = TRUE),
    unit = ifelse(stated, sub(pattern, "\\2", label, perl = TRUE), NA)
  )
}

fill_names <- function(names) {
  ifelse(is.na(names) | !nzchar(names), paste0("V", seq_along(names)), names)
}

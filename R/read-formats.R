# The headers of simulation programs. A layout describes a block of rows:
#   format   a name in `header_patterns`, or "delimited"
#   names    one for each cell of a row; NA for punctuation
#   units    one for each cell; NA if not stated
#   periods  one for each cell; NA if not stated
#   sep      the separator, " " for any white space
#   header   the line that names the columns
#   sample   the cells of the first rows
#   time, track, residue  the positions of those columns, if there are any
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
  xvg = "^(@\\s*(title|[xy]axis|TYPE|s\\d+|legend|target)\\b|&)",
  cpptraj = "^#Frame\\s", colvars = "^#\\s+step\\s"
)

may_be_row <- function(lines) grepl("^\\s*+[^#@&]", lines, perl = TRUE)

# Enough lines to tell the layout, however long the header is.
top_lines <- function(part) {
  if (!has_lines(part)) return(character())
  for (most in 10^(3:6)) {
    lines <- text_lines(part, most)
    if (sum(may_be_row(lines)) > 200 || length(lines) < most) break
  }
  lines
}

# The layout also has `head`: the lines down to the first row.
first_layout <- function(part, reader) {
  lines <- top_lines(part)
  at <- which(may_be_row(lines))
  if (length(at) == 0) abort("The file has no rows of data.")
  header <- lines[seq_len(at[1] - 1)]
  if (any(grepl("^# Time[Ss]tep Number-of-", header))) {
    abort(
      "This LAMMPS file has a table for each time step, not a row. Write the ",
      "wanted element, such as c_com[1], with `fix ave/time` in scalar mode."
    )
  }
  found <- vapply(header_patterns, function(p) any(grepl(p, header)), NA)
  rows <- lines[utils::head(at, 20)]
  rama <- all(grepl("^( *[-+0-9.e]+\\s){2}\\s*[A-Z]\\w+-\\d+ *$", rows[1:2]))
  if (!any(found, rama) || grepl("^[^(]*[,;]", rows[1])) {
    return(delimited_layout(lines, reader))
  }
  layout <- if (any(found)) {
    program_layout(names(which(found))[1], header, rows, reader)
  } else {
    rama_layout(split_cells(rows, " "), aliases = c("V1", "V2", "V3"))
  }
  c(layout, list(head = lines[1:at[1]]))
}

# `header` holds the comment lines above `rows`, the block's first rows.
program_layout <- function(format, header, rows, reader) {
  sample <- split_cells(rows[!is_blank(rows)], " ")
  if (format == "xvg") return(xvg_layout(header, sample, reader))
  header <- header[max(grep(header_patterns[[format]], header)):length(header)]
  names <- split_cells(sub("^#(! +FIELDS)?", "", header[1]), " ")[[1]]
  if (format == "colvars") names <- colvars_names(names, sample[[1]])
  timed <- which(tolower(split_unit(names)$name) == "time")
  new_layout(
    format, names, periods = plumed_periods(header, names), header = header[1],
    time = Find(is.finite, c(timed, if (format != "plumed") 1)), sample = sample
  )
}

plumed_periods <- function(header, names) {
  cells <- split_cells(grep("^#! +SET\\s", header, value = TRUE), " ")
  bound <- function(side) {
    keys <- paste0(side, names)
    plumed_number(cells_at(cells, 4)[match(keys, cells_at(cells, 3))])
  }
  periods <- bound("max_") - bound("min_")
  replace(periods, !is.finite(periods) | periods <= 0, NA)
}

# PLUMED copies bounds from its input: "+0.5", "-pi", "2pi", "2*pi/3", "pi+1".
# Anything but such a sum of products is NA.
plumed_number <- function(text) {
  text <- gsub("([0-9.])pi", "\\1*pi", tolower(text))
  terms <- strsplit(gsub("([0-9.i])([+-])", "\\1 \\2", text), " ")
  vapply(terms, function(term) {
    factors <- strsplit(gsub("/", "*/", term, fixed = TRUE), "*", fixed = TRUE)
    sum(vapply(factors, function(x) {
      value <- number_or_na(sub("^([+-]?)pi$", "\\11", sub("^/", "", x)))
      prod((value * pi^endsWith(x, "pi"))^(1 - 2 * startsWith(x, "/")))
    }, 0))
  }, 0)
}

# A vector `v`, written "( a , b )", has the columns v.1 and v.2.
colvars_names <- function(names, cells) {
  inside <- cumsum(cells == "(") > cumsum(cells == ")") | cells == ")"
  owner <- cumsum(!inside | cells == "(")
  if (max(owner) != length(names)) return(names)
  value <- !cells %in% c("(", ",", ")")
  part <- stats::ave(as.integer(value), owner, FUN = cumsum)
  spread <- paste0(names[owner], ifelse(inside, paste0(".", part), ""))
  replace(spread, !value, NA)
}

rama_layout <- function(sample, ...) {
  names <- c("phi", "psi", "residue")
  new_layout("xvg", names, residue = 3, sample = sample, ...)
}

# Grace numbers its sets through the file, and directives hold until new axes.
# Unless a column is asked for by name, sets after `&` are runs of the first.
xvg_layout <- function(header, sample, reader) {
  before <- if (!any(grepl("^@\\s*xaxis\\s+label", header))) reader$layout
  header <- unique(c(rev(header), before$directives))
  directive <- function(key, value = "\"(.*)\"") {
    pattern <- paste0("^@\\s*", key, "\\s+", value, ".*")
    c(sub(pattern, "\\1", grep(pattern, header, value = TRUE)), "")[1]
  }
  if (directive("title") == "Ramachandran Plot" || !is.null(before$residue)) {
    return(rama_layout(sample, units = "degrees", periods = 360))
  }
  first <- number_or_na(directive("target", "[Gg]\\d+[.][Ss](\\d+)"))
  sets <- max(first, 0, na.rm = TRUE) + seq_along(sample[[1]][-1]) - 1
  if (is.na(first) && !is.null(before)) {
    sets <- before$sets + reader$by_name * length(before$sets)
  }
  across <- split_unit(directive("xaxis\\s+label"))
  up <- directive("yaxis\\s+label")
  units <- xvg_units(up, length(sets))
  names <- vapply(sets, function(set) {
    directive(paste0("(?:s", set, "\\s+legend|legend\\s+string\\s+", set, ")"))
  }, "")
  unnamed <- if (!is.null(before)) {
    before$names[-1]
  } else if (length(sets) == 1) {
    split_unit(up)$name
  } else if (startsWith(directive("title"), "Average Angle")) {
    ifelse(sets == 0, "average", paste0("angle", sets))
  }
  names <- ifelse(nzchar(names), names, c(unnamed, "")[seq_along(names)])
  new_layout(
    "xvg", fill_names(c(across$name, names)), units = c(across$unit, units),
    periods = c(NA, xvg_periods(header, units)), sample = sample,
    time = if (is_time_name(across$name)) 1, directives = header, sets = sets
  )
}

# `gmx energy` lists each unit once, as "(kJ/mol), (K)", so they can be matched
# to the sets only if there are as many. A pull's "(nm, deg)" cannot be.
xvg_units <- function(label, sets) {
  listed <- strsplit(label, "(?<=[)]), (?=[(])", perl = TRUE)[[1]]
  units <- split_unit(paste("x", listed))$unit
  units[grepl(",", units) | !length(units) %in% c(1, sets)] <- NA
  rep_len(units, sets)
}

# An angle between bonds or vectors lies in 0 to 180 and does not wrap. Only
# the recorded command tells it from a dihedral, which has the same labels.
xvg_periods <- function(header, units) {
  command <- grep("^#.*(gmx.* g?|g_)angle\\S* +-", header, value = TRUE)
  wraps <- length(command) == 0 || any(grepl(" --?(type|g1) +[dir]", command))
  ifelse(grepl("^deg", units, ignore.case = TRUE), if (wraps) 360 else Inf, NA)
}

# "Time (ps)" and "Time [ps]" are the name "Time" with the unit "ps". In
# "c_msd[4]" the number is an index.
split_unit <- function(label) {
  pattern <- "^(?!.*[(\\[]\\d+[)\\]]$)(.*\\S)\\s*[(\\[]([^()]+)[)\\]]$"
  unit <- sub(pattern, "\\2", label, perl = TRUE)
  list(
    name = sub(pattern, "\\1", label, perl = TRUE),
    unit = replace(unit, !grepl(pattern, label, perl = TRUE), NA)
  )
}

fill_names <- function(names) {
  ifelse(is.na(names) | !nzchar(names), paste0("V", seq_along(names)), names)
}

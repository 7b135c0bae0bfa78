# R's vectors as the numeric, logical, factor and text columns that the C layer takes.

most_levels <- 1000

# An identifier's levels can be in any order, so they skip the slow sorting by locale.
levels_of <- function(text) {
  levels <- unique(text)
  levels <- levels[!is.na(levels) & nzchar(levels)]
  if (length(levels) <= most_levels) sort(levels) else levels
}

# As factor(), but it hashes the rows once when the first of them show every level.
factor_of_text <- function(text) {
  levels <- levels_of(text[seq_len(most_levels)])
  codes <- match(text, levels)
  later <- if (anyNA(codes)) levels_of(text[is.na(codes)])
  if (length(later) > 0) {
    levels <- levels_of(c(levels, later))
    codes <- match(text, levels)
  }
  attributes(codes) <- list(levels = levels, class = "factor")
  codes
}

# Text that mixes numbers and words is left for the library, which refuses "<0.5" among
# measurements as it does in a file. Identifiers may be any mixture.
from_text <- function(text, is_group) {
  categories <- factor_of_text(text)
  if (is_group) {
    return(categories)
  }
  numbers <- grepl("^\\s*[-+]?[0-9]*[.]?[0-9]+\\s*$", levels(categories), useBytes = TRUE)
  if (any(numbers) && !all(numbers)) text else categories
}

# A factor if every value has a label, as when the command reads the file that haven read.
from_labelled <- function(column) {
  values <- as.vector(unclass(column))
  values[values %in% attr(column, "na_values")] <- NA
  range <- attr(column, "na_range")
  if (!is.null(range)) {
    values[which(values >= range[1] & values <= range[2])] <- NA
  }
  labels <- sort(attr(column, "labels", exact = TRUE))
  codes <- match(values, labels)
  if (length(labels) == 0 || any(is.na(codes) & !is.na(values))) {
    return(if (is.character(values)) factor_of_text(values) else values)
  }
  numbers <- if (is.numeric(labels)) as.double(labels)
  structure(codes, levels = make.unique(names(labels)), level_values = numbers, class = "factor")
}

from_factor <- function(column, name) {
  if (!is.null(attr(column, "contrasts"))) {
    warn("contrasts", "the contrasts of '", name, "' are not used; its first level is the baseline")
  }
  if ("" %in% levels(column)) factor(column, setdiff(levels(column), "")) else column
}

is_column <- function(value, n_rows) {
  typeof(value) %in% c("logical", "integer", "double", "character") && length(value) == n_rows
}

check_column <- function(column, name, n_rows) {
  if (!is_column(column, length(column))) {
    fail(
      "'", name, "' is of class ", class(column)[1],
      ", but a variable must hold numbers, logicals, text or a factor",
      kind = "input"
    )
  }
  if (length(column) != n_rows) {
    fail("'", name, "' has ", length(column), " values for ", n_rows, " rows", kind = "input")
  }
}

as_column <- function(column, name, n_rows, is_group) {
  check_column(column, name, n_rows)
  if (inherits(column, "haven_labelled")) {
    from_labelled(column)
  } else if (is.factor(column)) {
    from_factor(column, name)
  } else if (is.character(column)) {
    from_text(as.character(column), is_group)
  } else if (inherits(column, "integer64")) {
    bit64::as.double.integer64(column)
  } else {
    column
  }
}

as_columns <- function(variables, n_rows, groups) {
  for (name in names(variables)) {
    variables[[name]] <- as_column(variables[[name]], name, n_rows, name %in% groups)
  }
  variables
}

take_rows <- function(columns, rows) {
  lapply(columns, function(column) {
    structure(column[rows], level_values = attr(column, "level_values"))
  })
}

# Calls to the C library, and its errors and warnings as conditions.

session <- new.env()

# The ENDOFIT_FOR_* bits of endofit.h.
uses <- c(fit = 2L, compare = 4L, sensitivity = 8L, simulate = 16L)

.onLoad <- function(libname, pkgname) {
  session$pid <- Sys.getpid()
  session$options <- lapply(uses, function(bit) .Call(c_options, bit))
  session$all_options <- .Call(c_options, sum(uses))
}

# OpenMP's threads do not survive a fork, and a child that asked for them would wait for ever.
is_forked <- function() {
  Sys.getpid() != session$pid ||
    (isNamespaceLoaded("parallel") && utils::getFromNamespace("isChild", "parallel")())
}

with_threads <- function(options) {
  if (is_forked()) {
    options["threads"] <- "1"
  } else if (!"threads" %in% names(options)) {
    limit <- if (nzchar(Sys.getenv("_R_CHECK_LIMIT_CORES_"))) 2
    options <- c(options, threads = as.character(getOption("endofit.threads", limit)))
  }
  options
}

# `request` holds the `options`, the `columns` and the `n_rows`.
call_library <- function(task, request, subject = NULL, call = request$call) {
  options <- with_threads(request$options)
  answer <- .Call(c_call, task, request$columns, request$n_rows, options, subject)
  if (answer$code != 0) {
    kind <- c("input", "usage", "memory", "cancelled")[answer$code]
    fail(in_r_words(answer$message), kind = kind, call = call)
  }
  answer
}

fail <- function(..., kind = "usage", call = NULL) {
  classes <- c(paste0("endofit_error_", kind), "endofit_error")
  stop(errorCondition(paste0(...), class = classes, call = call))
}

warn <- function(code, ..., call = NULL) {
  classes <- c(paste0("endofit_warning_", code), "endofit_warning")
  warning(warningCondition(paste0(...), class = classes, call = call))
}

raise_warnings <- function(warnings, call) {
  for (i in seq_along(warnings$code)) {
    warn(warnings$code[i], in_r_words(warnings$message[i]), call = call)
  }
}

# The library writes options as the command line does: --errors by-arm is errors = "by-arm" here.
in_r_words <- function(text) {
  if (!grepl("--", text, fixed = TRUE)) {
    return(text)
  }
  known <- session$all_options
  mentioned <- vapply(paste0("--", known$name), grepl, NA, text, fixed = TRUE)
  for (i in which(mentioned)) {
    flag <- paste0("--", known$name[i], "(?![a-z-])")
    name <- chartr("-", "_", known$name[i])
    example <- switch(known$kind[i],
      choice = c(paste0("(", known$value[i], ")"), "\"\\1\""),
      formula = c("'([^']*~[^']*)'", "\\1"),
      list = c("(\\w+)=([-.\\w]*\\w)", "c(\\1 = \\2)"),
      c("([0-9]+|K)\\b", "\\1")
    )
    text <- gsub(paste(flag, example[1]), paste(name, "=", example[2]), text, perl = TRUE)
    text <- gsub(flag, paste0("`", name, "`"), text, perl = TRUE)
  }
  gsub("--([a-z][a-z_-]*)", "`\\1`", text)
}

endofit_options <- function(task = c("fit", "compare", "sensitivity", "simulate")) {
  options <- session$options[[match.arg(task)]]
  options$name <- chartr("-", "_", options$name)
  options$help <- vapply(options$help, in_r_words, "", USE.NAMES = FALSE)
  options
}

#ifndef EF_R_CALL_H
#define EF_R_CALL_H

#include "convert.h"

/* Runs a task on a list of columns, with options as a named character vector. `subject` is a
 * scenario or a saved model. Returns list(code, message, value, report, saved, covariance), of
 * which only a fit has the last two. */
SEXP ef_r_call(SEXP task, SEXP columns, SEXP n_rows, SEXP settings, SEXP subject);

#endif

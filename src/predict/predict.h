/* Prediction for the library's own use. */
#ifndef EF_PREDICT_PREDICT_H
#define EF_PREDICT_PREDICT_H

#include "base/context.h"

/* endofit_predict with default options, for the table that a fit came from. Rows that the fit left
 * out can hold levels and values that it would refuse; here they only get missing predictions. The
 * caller frees the table. */
endofit_table *ef_predict_own_rows(const ef_context *context, const endofit_result *result,
                                   const endofit_table *table);

#endif

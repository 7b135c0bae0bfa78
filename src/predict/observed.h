/* Predictions that use a person's own continuous outcome and treatment. */
#ifndef EF_PREDICT_OBSERVED_H
#define EF_PREDICT_OBSERVED_H

#include "predict/predictors.h"

/* Each fills out[block->n], with NaN where something that it needs is missing. */
void ef_expected_untreated(const ef_predictor_plan *plan, const ef_predictors *block, double *out);
void ef_arm_residuals(const ef_predictor_plan *plan, const ef_predictors *block, double *out);

/* For a model with sigma and rho. */
void ef_quantile_residuals(const ef_predictor_plan *plan, const ef_predictors *block, double *out);

#endif

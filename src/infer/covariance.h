#ifndef EF_INFER_COVARIANCE_H
#define EF_INFER_COVARIANCE_H

#include "estimate/fit.h"

/* The covariance[k * k] of theta, with zeros for held parameters: the sandwich if `robust`, or else
 * the inverse information. It is NULL, with no error, where the information is singular. */
bool ef_covariance(const ef_context *context, const ef_model *model, bool robust,
                   double **covariance);

#endif

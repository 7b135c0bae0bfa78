#include "infer/covariance.h"

#include "estimate/sums.h"
#include "math/linear.h"

/* A parameter is not identified if the others explain all but this share of its information. */
static const double SINGULAR = 1e-13;

/* Inverts the information in place. */
static bool invert(const ef_model *model, double *information, double *diagonal)
{
    size_t k = model->k;
    for (size_t j = 0; j < k; j++) {
        if (model->parameters[j].held)
            ef_isolate(k, information, j);
        diagonal[j] = information[j + j * k];
    }
    if (!ef_cholesky(k, information))
        return false;
    for (size_t j = 0; j < k; j++)
        if (information[j + j * k] * information[j + j * k] < SINGULAR * diagonal[j])
            return false;
    ef_cholesky_invert(k, information);
    for (size_t j = 0; j < k; j++)
        if (model->parameters[j].held)
            information[j + j * k] = 0;
    return true;
}

bool ef_covariance(const ef_context *context, const ef_model *model, bool robust,
                   double **covariance)
{
    size_t k = model->k;
    *covariance = NULL;
    ef_sums sums;
    double *diagonal = EF_NEW(context, double, k);
    if (!ef_sum_once(context, model, robust, &sums))
        return false;
    double *bread = sums.information;
    if (invert(model, bread, diagonal))
        *covariance = robust ? ef_sandwich(context, k, bread, k, sums.outer) : bread;
    return !ef_failed(context);
}

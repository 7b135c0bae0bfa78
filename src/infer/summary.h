/* A fit as the quantities that are reported, on the scales on which they are close to normal. */
#ifndef EF_INFER_SUMMARY_H
#define EF_INFER_SUMMARY_H

#include "estimate/fit.h"

enum {
    EF_MOST_EFFECTS = 6
};

typedef struct {
    const char *name;
    ef_link link;
} ef_effect_name;

/* The coefficients of the original columns, then the average effects. */
typedef struct {
    size_t k, n_effects, count;
    ef_effect_name effects[EF_MOST_EFFECTS];
    double *estimates;  /* [count] */
    double *gradients;  /* [k * count], with respect to theta */
    double *covariance; /* [count * count], or NULL where there is none */
} ef_summary;

/* Fills in all but the covariance, for the parameters theta[k]. */
bool ef_summarise(const ef_context *context, const ef_design *design, const ef_model *model,
                  const double *theta, ef_summary *summary);

/* The index of an average effect among the quantities, or `count` if there is none. */
size_t ef_summary_effect(const ef_summary *summary, const char *name);

#endif

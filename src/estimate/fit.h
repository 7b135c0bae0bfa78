/* What an estimator is given, and what it returns. */
#ifndef EF_ESTIMATE_FIT_H
#define EF_ESTIMATE_FIT_H

#include "estimate/model.h"

typedef struct {
    const ef_design *design;
    const endofit_options *options;
} ef_request;

typedef struct {
    double *theta; /* [k] */
    double objective;
    bool converged;
    bool boundary;
} ef_maximum;

typedef struct {
    ef_model model; /* its theta holds the estimates */
    endofit_status status;
    double loglik;
    ef_maximum *maxima; /* highest first; none where there is no search over rho */
    size_t n_maxima;
    size_t reported;
    /* A column that, with the others, tells every row's treatment; NULL as a rule. */
    const char *decides_treatment;
} ef_fit;

#endif

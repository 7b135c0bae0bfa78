#include "estimate/joint.h"

#include "estimate/equation.h"
#include "estimate/search.h"
#include "math/columns.h"

#include <math.h>

/* A residual standard deviation below this share of the outcome's size is only rounding. */
static const double EXACT_FIT = 1e-13;

static bool add_sigma(const ef_context *context, const ef_design *design, const ef_fit *outcome,
                      ef_model *model)
{
    double residual_square = -2 * outcome->loglik;
    if (!(residual_square >
          pow(EXACT_FIT, 2) * ef_dot(design->n, design->outcome, design->outcome)))
        return ef_fail(context, ENDOFIT_BAD_INPUT,
                       "the covariates and the treatment give %s exactly in all %zu rows, so there "
                       "is no error to model; use fewer terms, or check for a copy of the outcome",
                       design->sample.outcome, design->n);
    ef_parameter sigma = {.equation = "error", .term = "sigma", .link = EF_EXP};
    return ef_model_add_constant(context, model, EF_LOG_SIGMA, EF_BOTH_ARMS, sigma,
                                 log(residual_square / (double)design->n) / 2);
}

bool ef_joint_start(const ef_context *context, const ef_request *request, ef_fit *fit)
{
    const ef_design *design = request->design;
    ef_fit outcome = {0};
    ef_fit treatment = {0};
    if (!ef_outcome_model(context, design, &ef_least_squares, &design->equations[EF_EFFECT],
                          &outcome.model) ||
        !ef_treatment_model(context, design, &ef_probit, &design->equations[EF_TREATMENT],
                            &treatment.model) ||
        !ef_fit_equation(context, &outcome) || !ef_fit_equation(context, &treatment))
        return false;

    fit->model = ef_model_of(design, &ef_continuous);
    fit->decides_treatment = treatment.decides_treatment;
    ef_parameter rho = {.equation = "error",
                        .term = "rho",
                        .link = EF_TANH,
                        .held = fit->decides_treatment,
                        .unbounded = fit->decides_treatment};
    return ef_model_append(context, &fit->model, &outcome.model, EF_MEAN) &&
           ef_model_append(context, &fit->model, &treatment.model, EF_INDEX) &&
           add_sigma(context, design, &outcome, &fit->model) &&
           ef_model_add_constant(context, &fit->model, EF_ATANH_RHO, EF_BOTH_ARMS, rho, 0);
}

static bool choose_maximum(const ef_context *context, const endofit_options *options, ef_fit *fit)
{
    double wanted = ef_option_number(options, EF_OPTION_MAXIMUM);
    if (wanted < 1)
        return ef_fail(context, ENDOFIT_BAD_USAGE, "--maximum counts from 1, the highest");
    if (wanted > (double)fit->n_maxima)
        return ef_fail(context, ENDOFIT_BAD_INPUT,
                       "--maximum %.0f was asked for, but the likelihood has only %zu", wanted,
                       fit->n_maxima);
    fit->reported = (size_t)wanted - 1;
    const ef_maximum *maximum = &fit->maxima[fit->reported];
    fit->model.theta = maximum->theta;
    fit->loglik = maximum->objective;
    if (fit->decides_treatment)
        fit->status = ENDOFIT_NOT_IDENTIFIED;
    else if (maximum->boundary)
        fit->status = ENDOFIT_BOUNDARY;
    else
        fit->status = maximum->converged ? ENDOFIT_CONVERGED : ENDOFIT_NOT_CONVERGED;
    return true;
}

bool ef_estimate_joint(const ef_context *context, const ef_request *request, ef_fit *fit)
{
    return ef_joint_start(context, request, fit) && ef_search(context, fit) &&
           choose_maximum(context, request->options, fit);
}

#include "estimate/equation.h"

#include "estimate/newton.h"
#include "estimate/rank.h"
#include "estimate/separation.h"
#include "estimate/subsample.h"

#include <math.h>
#include <string.h>

bool ef_outcome_model(const ef_context *context, const ef_design *design,
                      const ef_likelihood *likelihood, const ef_matrix *effect, ef_model *model)
{
    *model = ef_model_of(design, likelihood);
    return ef_model_add_equation(context, model, &design->equations[EF_OUTCOME], EF_OUTCOME) &&
           (!effect || ef_model_add_equation(context, model, effect, EF_EFFECT));
}

bool ef_treatment_model(const ef_context *context, const ef_design *design,
                        const ef_likelihood *likelihood, const ef_matrix *covariates,
                        ef_model *model)
{
    *model = ef_model_of(design, likelihood);
    model->outcome = NULL;
    return ef_model_add_equation(context, model, covariates, EF_TREATMENT);
}

/* Moves the starting values to the maximum for a subsample, where the data are large. */
static bool warm_up(const ef_context *context, ef_model *model)
{
    size_t stride = ef_subsample_stride(model);
    if (stride == 1)
        return true;
    /* Going all the way would run far along any direction that only the subsample separates. */
    static const double CLOSE_ENOUGH = 1;
    ef_model sample;
    ef_solver solver;
    if (!ef_subsample(context, model, stride, &sample) ||
        !ef_solver_init(context, &sample, &solver) || !ef_solver_move(&solver, model->theta) ||
        !ef_solver_climb(&solver, CLOSE_ENOUGH))
        return false;
    ef_solver_peak(&solver, model->theta);
    return true;
}

static bool maximise(const ef_context *context, ef_fit *fit, const double *squares)
{
    ef_model *model = &fit->model;
    bool linear = model->likelihood == &ef_least_squares;
    if (!linear) {
        memset(model->theta, 0, model->k * sizeof *model->theta);
        if (!warm_up(context, model))
            return false;
    }
    ef_solver solver;
    if (!ef_solver_init(context, model, &solver))
        return false;
    if (linear) {
        /* One step mends the rounding of the normal equations, whatever the outcome's units. */
        if (!ef_solver_move(&solver, model->theta))
            return false;
        solver.converged = solver.decrement < INFINITY;
        fit->loglik = ef_solver_peak(&solver, model->theta);
    } else if (!ef_solver_maximise(&solver, model->theta, &fit->loglik) ||
               !ef_settle_separation(&solver, squares, fit)) {
        return false;
    }
    fit->status = solver.converged ? ENDOFIT_CONVERGED : ENDOFIT_NOT_CONVERGED;
    return true;
}

bool ef_fit_equation(const ef_context *context, ef_fit *fit)
{
    const double *squares = ef_settle_rank(context, &fit->model);
    if (!squares)
        return false;
    ef_pool mark = *context->pool;
    bool done = maximise(context, fit, squares);
    ef_pool_rewind(context->pool, mark);
    return done;
}

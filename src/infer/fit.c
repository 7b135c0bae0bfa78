/* From a table to a result. */
#include "infer/covariance.h"
#include "infer/report.h"
#include "math/linear.h"

#include <math.h>

static bool check_options(const ef_context *context, const endofit_options *options)
{
    double level = ef_option_number(options, EF_OPTION_LEVEL);
    if (!(level > 0 && level < 1))
        return ef_fail(context, ENDOFIT_BAD_USAGE,
                       "--level must lie between 0 and 1, as in 0.95, not %s",
                       ef_option_text(options, EF_OPTION_LEVEL));
    return ef_options_check_uses(context, options, ENDOFIT_FOR_FIT, "fit");
}

static void report_criteria(const ef_fit *fit, endofit_result *result)
{
    double estimated = 0;
    for (size_t j = 0; j < fit->model.k; j++)
        estimated += !fit->model.parameters[j].aliased;
    result->loglik = fit->loglik;
    result->aic = 2 * estimated - 2 * fit->loglik;
    result->bic = log((double)fit->model.n) * estimated - 2 * fit->loglik;
}

static bool fill_result(const ef_context *context, const ef_context *keep,
                        const ef_request *request, endofit_result *result)
{
    const ef_method *method = ef_method_choose(context, request);
    ef_fit fit = {0};
    ef_summary summary;
    if (!method || !method->estimate(context, request, &fit) ||
        !ef_summarise(context, request->design, &fit.model, fit.model.theta, &summary))
        return false;

    bool robust = !ef_option_is(request->options, EF_OPTION_VCOV, "model");
    if (fit.status == ENDOFIT_CONVERGED) {
        double *covariance = NULL;
        if (!ef_covariance(context, &fit.model, robust, &covariance))
            return false;
        if (covariance)
            summary.covariance =
                ef_sandwich(context, summary.k, summary.gradients, summary.count, covariance);
        else
            fit.status = ENDOFIT_NOT_IDENTIFIED;
    }

    result->method = method->name;
    result->title = method->title;
    result->vcov = robust ? "robust" : "model";
    result->status = fit.status;
    result->level = ef_option_number(request->options, EF_OPTION_LEVEL);
    report_criteria(&fit, result);
    ef_report report = {context, keep, request, &fit, &summary, result};
    return ef_report_sample(&report) && ef_report_estimates(&report) && ef_report_maxima(&report) &&
           ef_report_tests(&report) && ef_report_warnings(&report);
}

endofit_result *endofit_fit(const endofit_table *table, const endofit_options *options,
                            endofit_error *error)
{
    ef_pool pool = {0};
    ef_context context = ef_begin_with(options, &pool, error);
    ef_design design;
    ef_pool *result_pool = NULL;
    endofit_result *result = NULL;
    if (check_options(&context, options) && ef_design_build(&context, table, options, &design))
        result = ef_result_new(&context, &result_pool);
    ef_context keep = ef_with_pool(&context, result_pool);
    if (result && !fill_result(&context, &keep, &(ef_request){&design, options}, result)) {
        endofit_result_free(result);
        result = NULL;
    }
    ef_pool_free(&pool);
    return result;
}

/* Coefficients, average effects and maxima, on the scales on which they are reported. */
#include "base/text.h"
#include "infer/report.h"
#include "math/distribution.h"

#include <math.h>

static bool has_value(const ef_parameter *parameter)
{
    return !parameter->aliased && !parameter->unbounded;
}

static double reported_value(const ef_model *model, const ef_summary *summary, size_t j)
{
    const ef_parameter *parameter = &model->parameters[j];
    return has_value(parameter) ? ef_link_apply(parameter->link, summary->estimates[j]) : NAN;
}

/* Of quantities i and j, on the scales on which they are estimated. */
static double covariance_of(const ef_report *report, size_t i, size_t j)
{
    const ef_summary *summary = report->summary;
    const ef_parameter *parameters = report->fit->model.parameters;
    bool exists = summary->covariance && !isnan(summary->estimates[i] + summary->estimates[j]);
    if (i < summary->k)
        exists &= has_value(&parameters[i]) && !parameters[i].held;
    if (j < summary->k)
        exists &= has_value(&parameters[j]) && !parameters[j].held;
    return exists ? summary->covariance[i + j * summary->count] : NAN;
}

/* The interval is symmetric before the link, so that it stays in range. */
static endofit_coefficient describe(const ef_report *report, size_t j, ef_link link,
                                    double critical)
{
    double estimate = report->summary->estimates[j];
    double error = sqrt(covariance_of(report, j, j));
    double statistic = estimate / error;
    return (endofit_coefficient){.estimate = ef_link_apply(link, estimate),
                                 .std_error = error * ef_link_slope(link, estimate),
                                 .statistic = statistic,
                                 .p_value = ef_wald_p_value(statistic * statistic, 1, INFINITY),
                                 .conf_low = ef_link_apply(link, estimate - critical * error),
                                 .conf_high = ef_link_apply(link, estimate + critical * error)};
}

bool ef_report_estimates(const ef_report *report)
{
    const ef_summary *summary = report->summary;
    const ef_model *model = &report->fit->model;
    size_t k = summary->k;
    endofit_coefficient *coefficients = EF_NEW(report->keep, endofit_coefficient, k);
    double *covariance = EF_NEW(report->keep, double, k *k);
    endofit_effect *effects = EF_NEW(report->keep, endofit_effect, summary->n_effects);
    double *slopes = EF_NEW(report->context, double, k);
    if (ef_failed(report->keep))
        return false;

    double critical = ef_critical_value(report->result->level, INFINITY);
    for (size_t j = 0; j < k; j++) {
        const ef_parameter *parameter = &model->parameters[j];
        endofit_coefficient *row = &coefficients[j];
        *row = describe(report, j, parameter->link, critical);
        row->equation = parameter->equation;
        row->term = ef_string_copy(report->keep, parameter->term);
        row->estimate = reported_value(model, summary, j);
        if (parameter->link == EF_EXP) /* that sigma is 1 is no hypothesis of interest */
            row->statistic = row->p_value = NAN;
        slopes[j] = ef_link_slope(parameter->link, summary->estimates[j]);
    }
    for (size_t j = 0; j < k; j++)
        for (size_t i = 0; i < k; i++)
            covariance[i + j * k] = covariance_of(report, i, j) * (slopes[i] * slopes[j]);
    for (size_t i = 0; i < summary->n_effects; i++) {
        endofit_coefficient row = describe(report, k + i, summary->effects[i].link, critical);
        effects[i] = (endofit_effect){summary->effects[i].name,
                                      row.estimate,
                                      row.std_error,
                                      row.conf_low,
                                      row.conf_high,
                                      NAN,
                                      NAN};
    }
    endofit_result *result = report->result;
    result->coefficients = coefficients;
    result->n_coefficients = k;
    result->covariance = covariance;
    result->effects = effects;
    result->n_effects = summary->n_effects;
    return !ef_failed(report->keep);
}

bool ef_report_maxima(const ef_report *report)
{
    const ef_fit *fit = report->fit;
    const ef_model *model = &fit->model;
    endofit_maximum *maxima = EF_NEW(report->keep, endofit_maximum, fit->n_maxima);
    for (size_t i = 0; maxima && i < fit->n_maxima; i++) {
        ef_summary summary;
        double *estimates = EF_NEW(report->keep, double, model->k);
        if (!ef_summarise(report->context, report->request->design, model, fit->maxima[i].theta,
                          &summary))
            return false;
        for (size_t j = 0; j < model->k; j++)
            estimates[j] = reported_value(model, &summary, j);
        size_t att = ef_summary_effect(&summary, "att");
        maxima[i] = (endofit_maximum){
            .loglik = fit->maxima[i].objective,
            .rho = estimates[ef_model_part(model, EF_ATANH_RHO, EF_BOTH_ARMS)->first],
            .att = att < summary.count ? summary.estimates[att] : NAN,
            .boundary = fit->maxima[i].boundary,
            .reported = i == fit->reported,
            .estimates = estimates};
    }
    report->result->maxima = maxima;
    report->result->n_maxima = fit->n_maxima;
    return maxima != NULL;
}

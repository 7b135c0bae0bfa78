#include "infer/summary.h"

#include <math.h>
#include <string.h>

/* Relative to the terms that it is the sum of, a gradient this small is zero. */
static const double CANCELLED = 1e-7;

double *ef_summary_add(ef_summary *summary, const char *name, ef_link link, double estimate)
{
    summary->effects[summary->n_effects++] = (ef_effect){name, link, NAN, NAN};
    summary->estimates[summary->count] = estimate;
    return summary->gradients + summary->k * summary->count++;
}

/* Skewed errors have a mean, which moves into the intercept so that it is the mean of y(0). */
static void centre_errors(const ef_model *model, const double *theta, ef_summary *summary)
{
    static const double STEP = 1e-5;
    const ef_part *shape = ef_model_part(model, EF_SKEW, EF_BOTH_ARMS);
    const ef_part *outcome = ef_model_equation(model, EF_OUTCOME);
    if (!shape || !outcome || !outcome->matrix->intercept)
        return;
    size_t log_sigma = ef_model_part(model, EF_LOG_SIGMA, EF_BOTH_ARMS)->first;
    size_t skew = shape->first;
    size_t log_tail = ef_model_part(model, EF_LOG_TAIL, EF_BOTH_ARMS)->first;
    double sigma = exp(theta[log_sigma]);
    double *gradient = summary->gradients + outcome->first * summary->k;
    gradient[log_sigma] = sigma * ef_flexible_mean(theta[skew], theta[log_tail]);
    summary->estimates[outcome->first] += gradient[log_sigma];
    for (int side = -1; side <= 1; side += 2) {
        double by = side * sigma / (2 * STEP);
        gradient[skew] += by * ef_flexible_mean(theta[skew] + side * STEP, theta[log_tail]);
        gradient[log_tail] += by * ef_flexible_mean(theta[skew], theta[log_tail] + side * STEP);
    }
}

/* An effect that depends on the arbitrary value of an aliased modifier is undefined. */
static bool is_estimable(const ef_model *model, const double *gradient)
{
    for (const ef_part *part = model->parts; part < model->parts + model->n_parts; part++) {
        for (size_t j = 0; j < part->count; j++) {
            /* Any value of an aliased covariate's coefficient gives the same predictions. */
            if (!model->parameters[part->first + j].aliased || part->arms != EF_TREATED)
                continue;
            double sum = gradient[part->first + j];
            double size = fabs(sum);
            for (size_t i = 0; part->transform && i < j; i++) {
                double term = part->transform[i + j * part->count] * gradient[part->first + i];
                sum += term;
                size += fabs(term);
            }
            if (fabs(sum) > CANCELLED * size)
                return false;
        }
    }
    return true;
}

bool ef_summarise(const ef_context *context, const ef_design *design, const ef_model *model,
                  const double *theta, ef_summary *summary)
{
    size_t k = model->k;
    *summary = (ef_summary){.k = k,
                            .count = k,
                            .df = INFINITY,
                            .estimates = EF_NEW(context, double, k + EF_MOST_EFFECTS),
                            .gradients = EF_NEW(context, double, k *(k + EF_MOST_EFFECTS))};
    if (ef_failed(context))
        return false;
    ef_model_coefficients(model, theta, summary->estimates);
    for (size_t j = 0; j < k; j++) {
        summary->gradients[j + j * k] = 1;
        ef_model_pull_back(model, summary->gradients + j * k);
    }
    centre_errors(model, theta, summary);
    double *chained = EF_NEW(context, double, k);
    if (!chained || !ef_average_effects(context, design, model, summary))
        return false;
    for (size_t effect = k; effect < summary->count; effect++) {
        double *gradient = summary->gradients + effect * k;
        if (!is_estimable(model, gradient))
            summary->estimates[effect] = NAN;
        memset(chained, 0, k * sizeof *chained);
        for (size_t j = 0; j < k; j++)
            for (size_t i = 0; i < k; i++)
                chained[i] += summary->gradients[i + j * k] * gradient[j];
        memcpy(gradient, chained, k * sizeof *chained);
    }
    return true;
}

size_t ef_summary_effect(const ef_summary *summary, const char *name)
{
    size_t index = 0;
    while (index < summary->n_effects && strcmp(summary->effects[index].name, name) != 0)
        index++;
    return summary->k + index;
}

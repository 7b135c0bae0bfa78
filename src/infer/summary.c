#include "infer/summary.h"

#include "math/columns.h"

#include <math.h>
#include <string.h>

/* Relative to the terms that it is the sum of, a gradient this small is zero. */
static const double CANCELLED = 1e-7;

/* Returns the new effect's gradient, to be filled in with respect to the coefficients. */
static double *add_effect(ef_summary *summary, const char *name, ef_link link)
{
    summary->effects[summary->n_effects++] = (ef_effect_name){name, link};
    return summary->gradients + summary->k * summary->count++;
}

/* The mean of v'eta over the first n rows. */
static void add_mean_effect(const ef_part *effect, size_t n, const char *name, ef_summary *summary)
{
    double *gradient = add_effect(summary, name, EF_IDENTITY);
    for (size_t j = 0; j < effect->count; j++)
        gradient[effect->first + j] = ef_total(n, effect->matrix->columns[j]) / (double)n;
    summary->estimates[summary->count - 1] = ef_dot(summary->k, gradient, summary->estimates);
}

/* An effect that depends on the arbitrary value of an aliased parameter is undefined. */
static bool is_estimable(const ef_model *model, const double *gradient)
{
    for (const ef_part *part = model->parts; part < model->parts + model->n_parts; part++) {
        for (size_t j = 0; j < part->count; j++) {
            if (!model->parameters[part->first + j].aliased)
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
                            .estimates = EF_NEW(context, double, k + EF_MOST_EFFECTS),
                            .gradients = EF_NEW(context, double, k *(k + EF_MOST_EFFECTS))};
    if (ef_failed(context))
        return false;
    ef_model_coefficients(model, theta, summary->estimates);
    for (size_t j = 0; j < k; j++)
        summary->gradients[j + j * k] = 1;

    const ef_part *effect = ef_model_equation(model, EF_EFFECT);
    if (effect) {
        add_mean_effect(effect, design->n, "ate", summary);
        if (!design->effect_known_for_all)
            summary->estimates[k] = NAN;
        add_mean_effect(effect, design->n_treated, "att", summary);
    }
    for (size_t j = 0; j < summary->count; j++) {
        double *gradient = summary->gradients + j * k;
        if (j >= k && !is_estimable(model, gradient))
            summary->estimates[j] = NAN;
        ef_model_pull_back(model, gradient);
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

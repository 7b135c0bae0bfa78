#include "estimate/model.h"

#include "math/columns.h"

#include <math.h>
#include <string.h>

static const char *const EQUATION_NAMES[] = {
    [EF_OUTCOME] = "outcome", [EF_EFFECT] = "effect", [EF_TREATMENT] = "treatment"};

ef_model ef_model_of(const ef_design *design, const ef_likelihood *likelihood)
{
    return (ef_model){.likelihood = likelihood,
                      .n = design->n,
                      .n_treated = design->n_treated,
                      .arms = EF_BOTH_ARMS,
                      .outcome = design->outcome};
}

/* Returns the part as stored, whose new parameters are zeroed. */
static ef_part *add_part(const ef_context *context, ef_model *model, ef_part part)
{
    size_t k = model->k + part.count;
    model->parameters = ef_copy(context, model->parameters, model->k, k, sizeof(ef_parameter));
    model->theta = ef_copy(context, model->theta, model->k, k, sizeof(double));
    if (ef_failed(context))
        return NULL;
    part.first = model->k;
    model->k = k;
    model->parts[model->n_parts] = part;
    return &model->parts[model->n_parts++];
}

bool ef_model_add_equation(const ef_context *context, ef_model *model, const ef_matrix *matrix,
                           ef_equation equation)
{
    if (matrix->n_columns == 0)
        return true;
    ef_part wanted = {.predictor = EF_MEAN,
                      .arms = equation == EF_EFFECT ? EF_TREATED : EF_BOTH_ARMS,
                      .count = matrix->n_columns,
                      .columns =
                          EF_COPY(context, const double *, matrix->columns, matrix->n_columns),
                      .matrix = matrix};
    const ef_part *part = add_part(context, model, wanted);
    for (size_t j = 0; part && j < part->count; j++)
        model->parameters[part->first + j] =
            (ef_parameter){.equation = EQUATION_NAMES[equation], .term = matrix->names[j]};
    return part != NULL;
}

bool ef_model_add_constant(const ef_context *context, ef_model *model, ef_predictor predictor,
                           ef_arms arms, ef_parameter parameter, double start)
{
    const ef_part *part =
        add_part(context, model, (ef_part){.predictor = predictor, .arms = arms, .count = 1});
    if (!part)
        return false;
    model->parameters[part->first] = parameter;
    model->theta[part->first] = start;
    return true;
}

bool ef_model_append(const ef_context *context, ef_model *model, const ef_model *other,
                     ef_predictor predictor)
{
    for (const ef_part *from = other->parts; from < other->parts + other->n_parts; from++) {
        ef_part *part = add_part(context, model, *from);
        if (!part)
            return false;
        part->predictor = predictor;
        for (size_t j = 0; j < part->count; j++) {
            model->parameters[part->first + j] = other->parameters[from->first + j];
            model->theta[part->first + j] = other->theta[from->first + j];
        }
    }
    return true;
}

bool ef_model_copy(const ef_context *context, const ef_model *model, ef_model *copy)
{
    *copy = *model;
    copy->parameters = EF_COPY(context, ef_parameter, model->parameters, model->k);
    copy->theta = EF_COPY(context, double, model->theta, model->k);
    return !ef_failed(context);
}

const ef_part *ef_model_part(const ef_model *model, ef_predictor predictor, ef_arms arms)
{
    for (const ef_part *part = model->parts; part < model->parts + model->n_parts; part++)
        if (part->predictor == predictor && (part->arms & arms))
            return part;
    return NULL;
}

const ef_part *ef_model_equation(const ef_model *model, ef_equation equation)
{
    for (const ef_part *part = model->parts; part < model->parts + model->n_parts; part++)
        if (part->matrix && model->parameters[part->first].equation == EQUATION_NAMES[equation])
            return part;
    return NULL;
}

void ef_model_coefficients(const ef_model *model, const double *theta, double *coefficients)
{
    memcpy(coefficients, theta, model->k * sizeof *theta);
    for (const ef_part *part = model->parts; part < model->parts + model->n_parts; part++)
        for (size_t j = 0; part->transform && j < part->count; j++)
            for (size_t i = 0; i < j; i++)
                coefficients[part->first + i] +=
                    part->transform[i + j * part->count] * theta[part->first + j];
}

void ef_model_pull_back(const ef_model *model, double *gradient)
{
    for (const ef_part *part = model->parts; part < model->parts + model->n_parts; part++)
        for (size_t j = part->count; part->transform && j-- > 0;)
            gradient[part->first + j] +=
                ef_dot(j, part->transform + j * part->count, gradient + part->first);
}

double ef_link_apply(ef_link link, double value)
{
    if (link == EF_IDENTITY)
        return value;
    return link == EF_EXP ? exp(value) : tanh(value);
}

double ef_link_slope(ef_link link, double value)
{
    if (link == EF_IDENTITY)
        return 1;
    return link == EF_EXP ? exp(value) : 1 / (cosh(value) * cosh(value));
}

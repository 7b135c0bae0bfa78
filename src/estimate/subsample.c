#include "estimate/subsample.h"

#include <math.h>

enum {
    FEWEST_ROWS = 16384,
    FEWEST_ROWS_AN_ARM = 2048,
    FEWEST_ROWS_A_PARAMETER = 100,
    FEWEST_ROWS_A_COLUMN = 20,
    NARROWEST_STRIDE = 3
};

size_t ef_subsample_stride(const ef_model *model)
{
    double n = (double)model->n;
    double smaller_arm = fmin((double)model->n_treated, n - (double)model->n_treated);
    double stride = fmin(fmin(n / FEWEST_ROWS, smaller_arm / FEWEST_ROWS_AN_ARM),
                         n / FEWEST_ROWS_A_PARAMETER / (double)model->k);
    return stride >= NARROWEST_STRIDE ? (size_t)stride : 1;
}

static const double *gather(const ef_context *context, const double *column, const size_t *rows,
                            size_t n)
{
    double *values = column ? ef_alloc_rows(context, n, sizeof *values) : NULL;
    for (size_t i = 0; values && i < n; i++)
        values[i] = column[rows[i]];
    return values;
}

static bool is_sparse(const double *column, size_t n)
{
    size_t count = 0;
    for (size_t i = 0; i < n && count < FEWEST_ROWS_A_COLUMN; i++)
        count += column[i] != 0;
    return count < FEWEST_ROWS_A_COLUMN;
}

bool ef_subsample(const ef_context *context, const ef_model *model, size_t stride, ef_model *sample)
{
    size_t n = model->n / stride;
    size_t *rows = EF_NEW(context, size_t, n);
    if (!ef_model_copy(context, model, sample))
        return false;
    sample->n = n;
    sample->n_treated = 0;
    for (size_t i = 0; i < n; i++) {
        /* Multiples of the golden ratio fall in step with no period in the data. */
        double fraction = (double)(uint32_t)(i * 0x9E3779B9U) * 0x1p-32;
        rows[i] = i * stride + (size_t)(fraction * (double)stride);
        sample->n_treated += rows[i] < model->n_treated;
    }
    sample->outcome = gather(context, model->outcome, rows, n);
    sample->weights = gather(context, model->weights, rows, n);
    for (size_t j = 0; j < model->k; j++)
        sample->ridge[j] /= (double)stride;

    for (ef_part *part = sample->parts; part < sample->parts + sample->n_parts; part++) {
        if (!part->columns)
            continue;
        const double **columns = EF_NEW(context, const double *, part->count);
        for (size_t j = 0; columns && j < part->count; j++) {
            columns[j] = gather(context, part->columns[j], rows, n);
            if (columns[j] &&
                is_sparse(columns[j], part->arms == EF_TREATED ? sample->n_treated : n))
                sample->parameters[part->first + j].held = true;
        }
        part->columns = columns;
    }
    return !ef_failed(context);
}

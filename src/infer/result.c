/* The public result: who owns its memory, and how to look things up in it. */
#include "base/text.h"
#include "infer/report.h"

#include <math.h>
#include <string.h>

typedef struct {
    endofit_result result;
    ef_pool pool;
} owned_result;

endofit_result *ef_result_new(const ef_context *context, ef_pool **pool)
{
    ef_pool first = {0};
    ef_context keep = ef_with_pool(context, &first);
    owned_result *owned = EF_NEW(&keep, owned_result, 1);
    if (!owned)
        return NULL;
    owned->pool = first;
    *pool = &owned->pool;
    owned->result.df = INFINITY;
    owned->result.loglik = owned->result.aic = owned->result.bic = NAN;
    return &owned->result;
}

void endofit_result_free(endofit_result *result)
{
    if (result)
        ef_pool_free(&((owned_result *)result)->pool);
}

const char *endofit_status_name(endofit_status status)
{
    static const char *const names[] = {"converged", "boundary", "not_identified", "not_converged"};
    return (size_t)status < EF_COUNT(names) ? names[status] : NULL;
}

const endofit_coefficient *endofit_result_find(const endofit_result *result, const char *equation,
                                               const char *term)
{
    for (size_t i = 0; i < result->n_coefficients; i++) {
        const endofit_coefficient *row = &result->coefficients[i];
        if (strcmp(row->equation, equation) == 0 && strcmp(row->term, term) == 0)
            return row;
    }
    return NULL;
}

const endofit_test *ef_result_test(const endofit_result *result, const char *name)
{
    for (size_t i = 0; i < result->n_tests; i++)
        if (!result->tests[i].term && strcmp(result->tests[i].name, name) == 0)
            return &result->tests[i];
    return NULL;
}

bool ef_report_sample(const ef_report *report)
{
    const ef_context *keep = report->keep;
    endofit_sample *sample = &report->result->sample;
    *sample = report->request->design->sample;
    endofit_missing *missing = EF_COPY(keep, endofit_missing, sample->missing, sample->n_missing);
    endofit_reference *references =
        EF_COPY(keep, endofit_reference, sample->references, sample->n_references);
    const char **joined = EF_COPY(keep, const char *, sample->joined, sample->n_joined);
    if (ef_failed(keep))
        return false;
    for (size_t i = 0; i < sample->n_missing; i++)
        missing[i].column = ef_string_copy(keep, missing[i].column);
    for (size_t i = 0; i < sample->n_references; i++)
        references[i] = (endofit_reference){ef_string_copy(keep, references[i].variable),
                                            ef_string_copy(keep, references[i].level)};
    for (size_t i = 0; i < sample->n_joined; i++)
        joined[i] = ef_string_copy(keep, joined[i]);
    sample->missing = missing;
    sample->references = references;
    sample->joined = joined;
    sample->outcome = ef_string_copy(keep, sample->outcome);
    sample->treatment = ef_string_copy(keep, sample->treatment);
    sample->where = ef_string_copy(keep, sample->where);
    return !ef_failed(keep);
}

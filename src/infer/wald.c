/* Wald tests that sets of coefficients are zero. */
#include "base/text.h"
#include "infer/report.h"
#include "math/columns.h"
#include "math/distribution.h"
#include "math/linear.h"

#include <math.h>

typedef struct {
    size_t *members; /* indices of coefficients */
    size_t count;
} hypothesis;

static void include(const ef_report *report, size_t first, size_t count, hypothesis *tested)
{
    for (size_t j = first; j < first + count; j++) {
        const ef_parameter *parameter = &report->fit->model.parameters[j];
        if (!parameter->held && !parameter->unbounded)
            tested->members[tested->count++] = j;
    }
}

static double wald_statistic(const ef_report *report, const hypothesis *tested)
{
    const ef_summary *summary = report->summary;
    size_t count = tested->count;
    double *covariance = EF_NEW(report->context, double, count *count);
    double *estimates = EF_NEW(report->context, double, count);
    double *solved = EF_NEW(report->context, double, count);
    if (ef_failed(report->context))
        return NAN;
    for (size_t j = 0; j < count; j++) {
        solved[j] = estimates[j] = summary->estimates[tested->members[j]];
        for (size_t i = 0; i < count; i++)
            covariance[i + j * count] =
                summary->covariance[tested->members[i] + tested->members[j] * summary->count];
    }
    if (!ef_cholesky(count, covariance))
        return NAN;
    ef_cholesky_solve(count, covariance, solved);
    return ef_dot(count, estimates, solved);
}

/* Reports the test, if there is anything to test, and empties the hypothesis. */
static void finish(const ef_report *report, const char *name, const char *term, hypothesis *tested)
{
    endofit_result *result = report->result;
    if (tested->count == 0)
        return;
    endofit_test test = {.name = name,
                         .term = ef_string_copy(report->keep, term),
                         .statistic = wald_statistic(report, tested),
                         .df = (double)tested->count};
    test.p_value = ef_wald_p_value(test.statistic, test.df, INFINITY);
    tested->count = 0;
    endofit_test *tests =
        ef_grow(report->keep, (void *)result->tests, result->n_tests, sizeof test);
    if (tests) {
        tests[result->n_tests++] = test;
        result->tests = tests;
    }
}

static void test_modification(const ef_report *report, const ef_part *effect, hypothesis *tested)
{
    const ef_matrix *matrix = effect->matrix;
    if (!matrix->intercept) /* then zero coefficients mean no effect, not a uniform one */
        return;
    include(report, effect->first + 1, effect->count - 1, tested);
    finish(report, "effect_modification", NULL, tested);
    for (const ef_term *term = matrix->terms + 1; term < matrix->terms + matrix->n_terms; term++) {
        include(report, effect->first + term->first, term->count, tested);
        finish(report, "effect_modification", term->label, tested);
    }
}

bool ef_report_tests(const ef_report *report)
{
    const ef_model *model = &report->fit->model;
    hypothesis tested = {.members = EF_NEW(report->context, size_t, model->k)};
    if (!tested.members || !report->summary->covariance)
        return !ef_failed(report->context);

    const ef_part *effect = ef_model_equation(model, EF_EFFECT);
    if (effect)
        test_modification(report, effect, &tested);

    for (size_t j = 0; j < model->k; j++)
        if (model->parameters[j].link == EF_TANH)
            include(report, j, 1, &tested);
    finish(report, "rho", NULL, &tested);

    const ef_part *treatment = ef_model_equation(model, EF_TREATMENT);
    for (size_t i = 0; treatment && i < treatment->matrix->n_terms; i++) {
        const ef_term *term = &treatment->matrix->terms[i];
        if (term->treatment_only && (i > 0 || !treatment->matrix->intercept))
            include(report, treatment->first + term->first, term->count, &tested);
    }
    finish(report, "instrument_strength", NULL, &tested);
    return !ef_failed(report->context);
}

#include "report/result.h"

enum {
    FORMAT_VERSION = 1
};

static void add_sample(ef_json object, const endofit_sample *sample)
{
    ef_json_text(object, "outcome", sample->outcome);
    ef_json_text(object, "treatment", sample->treatment);
    ef_json_text(object, "where", sample->where);
    ef_json_count(object, "n_rows", sample->n_rows);
    ef_json_count(object, "n_filtered", sample->n_filtered);
    ef_json missing = ef_json_array(object, "missing");
    for (size_t i = 0; i < sample->n_missing; i++) {
        ef_json row = ef_json_object(missing, NULL);
        ef_json_text(row, "column", sample->missing[i].column);
        ef_json_count(row, "n_rows", sample->missing[i].n_rows);
    }
    ef_json references = ef_json_array(object, "references");
    for (size_t i = 0; i < sample->n_references; i++) {
        ef_json row = ef_json_object(references, NULL);
        ef_json_text(row, "variable", sample->references[i].variable);
        ef_json_text(row, "level", sample->references[i].level);
    }
    ef_json joined = ef_json_array(object, "joined");
    for (size_t i = 0; i < sample->n_joined; i++)
        ef_json_text(joined, NULL, sample->joined[i]);
}

static ef_json add_estimate(ef_json rows, const endofit_coefficient *coefficient, double estimate)
{
    ef_json row = ef_json_object(rows, NULL);
    ef_json_text(row, "equation", coefficient->equation);
    ef_json_text(row, "term", coefficient->term);
    ef_json_number(row, "estimate", estimate);
    return row;
}

static void add_coefficients(ef_json rows, const endofit_result *result)
{
    for (size_t i = 0; i < result->n_coefficients; i++) {
        const endofit_coefficient *coefficient = &result->coefficients[i];
        ef_json row = add_estimate(rows, coefficient, coefficient->estimate);
        ef_json_number(row, "std_error", coefficient->std_error);
        ef_json_number(row, "statistic", coefficient->statistic);
        ef_json_number(row, "p_value", coefficient->p_value);
        ef_json_number(row, "conf_low", coefficient->conf_low);
        ef_json_number(row, "conf_high", coefficient->conf_high);
    }
}

static void add_effects(ef_json rows, const endofit_result *result)
{
    for (size_t i = 0; i < result->n_effects; i++) {
        const endofit_effect *effect = &result->effects[i];
        ef_json row = ef_json_object(rows, NULL);
        ef_json_text(row, "name", effect->name);
        ef_json_number(row, "estimate", effect->estimate);
        ef_json_number(row, "std_error", effect->std_error);
        ef_json_number(row, "conf_low", effect->conf_low);
        ef_json_number(row, "conf_high", effect->conf_high);
    }
}

static void add_tests(ef_json rows, const endofit_result *result)
{
    for (size_t i = 0; i < result->n_tests; i++) {
        const endofit_test *test = &result->tests[i];
        ef_json row = ef_json_object(rows, NULL);
        ef_json_text(row, "name", test->name);
        ef_json_text(row, "term", test->term);
        ef_json_number(row, "statistic", test->statistic);
        ef_json_number(row, "df", test->df);
        ef_json_number(row, "p_value", test->p_value);
    }
}

static void add_maxima(ef_json rows, const endofit_result *result)
{
    for (size_t i = 0; i < result->n_maxima; i++) {
        const endofit_maximum *maximum = &result->maxima[i];
        ef_json row = ef_json_object(rows, NULL);
        ef_json_number(row, "loglik", maximum->loglik);
        ef_json_number(row, "rho", maximum->rho);
        ef_json_number(row, "att", maximum->att);
        ef_json_flag(row, "boundary", maximum->boundary);
        ef_json_flag(row, "reported", maximum->reported);
        ef_json estimates = ef_json_array(row, "estimates");
        for (size_t j = 0; maximum->estimates && j < result->n_coefficients; j++)
            add_estimate(estimates, &result->coefficients[j], maximum->estimates[j]);
    }
}

static void add_warnings(ef_json rows, const endofit_result *result)
{
    for (size_t i = 0; i < result->n_warnings; i++) {
        ef_json row = ef_json_object(rows, NULL);
        ef_json_text(row, "code", result->warnings[i].code);
        ef_json_text(row, "message", result->warnings[i].message);
    }
}

static void add_covariance(ef_json object, const endofit_result *result)
{
    if (!result->covariance) {
        ef_json_text(object, "covariance", NULL);
        return;
    }
    ef_json rows = ef_json_array(object, "covariance");
    size_t size = result->n_coefficients;
    for (size_t i = 0; i < size; i++) {
        ef_json row = ef_json_array(rows, NULL);
        for (size_t j = 0; j < size; j++)
            ef_json_number(row, NULL, result->covariance[i * size + j]);
    }
}

void ef_result_json(ef_json object, const endofit_result *result)
{
    ef_json_count(object, "format_version", FORMAT_VERSION);
    ef_json_text(object, "method", result->method);
    ef_json_text(object, "title", result->title);
    ef_json_text(object, "status", endofit_status_name(result->status));
    ef_json_count(object, "n", result->sample.n);
    ef_json_count(object, "n_treated", result->sample.n_treated);
    ef_json_count(object, "n_dropped", result->sample.n_dropped);
    ef_json_number(object, "loglik", result->loglik);
    ef_json_number(object, "aic", result->aic);
    ef_json_number(object, "bic", result->bic);
    ef_json_text(object, "vcov", result->vcov);
    ef_json_number(object, "level", result->level);
    add_warnings(ef_json_array(object, "warnings"), result);
    add_sample(ef_json_object(object, "sample"), &result->sample);
    add_coefficients(ef_json_array(object, "coefficients"), result);
    add_effects(ef_json_array(object, "effects"), result);
    add_tests(ef_json_array(object, "tests"), result);
    ef_json_array(object, "smooths");
    add_maxima(ef_json_array(object, "maxima"), result);
    add_covariance(object, result);
}

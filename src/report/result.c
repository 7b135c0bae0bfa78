/* The page for one fit: its order, and the tables of estimates. */
#include "report/result.h"

#include "base/text.h"
#include "report/format.h"

#include <math.h>
#include <string.h>

enum {
    INTERVAL_COLUMNS = 5,
    TEST_COLUMNS = 2
};

static const char *const STATUS_ALERTS[] = {
    [ENDOFIT_BOUNDARY] = "rho tends to -1 or 1, where the model breaks down.",
    [ENDOFIT_NOT_IDENTIFIED] = "These data cannot tell the model's parameters apart.",
    [ENDOFIT_NOT_CONVERGED] = "The search stopped before it reached a maximum.",
};

static void describe_status(ef_document *document, const endofit_result *result)
{
    if (result->status != ENDOFIT_CONVERGED)
        ef_document_print(document, EF_BLOCK_ALERT, "DO NOT USE THESE ESTIMATES. Status: %s. %s",
                          endofit_status_name(result->status), STATUS_ALERTS[result->status]);
}

static void describe_fit(ef_document *document, const endofit_result *result)
{
    ef_document_print(document, EF_BLOCK_TITLE, "%s", result->title);
    describe_status(document, result);
    ef_document_print(document, EF_BLOCK_ITEM, "Outcome: %s. Treatment: %s. Standard errors: %s.",
                      result->sample.outcome, result->sample.treatment,
                      strcmp(result->vcov, "model") == 0 ? "model-based" : result->vcov);
    ef_describe_sample(document, &result->sample);
    if (result->n_warnings == 1)
        ef_document_print(document, EF_BLOCK_ITEM, "Read the warning at the end.");
    else if (result->n_warnings > 1)
        ef_document_print(document, EF_BLOCK_ITEM, "Read the %zu warnings at the end.",
                          result->n_warnings);
}

/* ---- Tables of estimates ---- */

static void begin_estimates(ef_document *document, double level, size_t n_more_columns)
{
    const ef_cell header[INTERVAL_COLUMNS] = {
        ef_cell_text(""), ef_cell_text("Estimate"), ef_cell_text("Std. error"),
        ef_cell_text(ef_print(document->context, "Lower %g%%", 100 * level)),
        ef_cell_text(ef_print(document->context, "Upper %g%%", 100 * level))};
    ef_document_table(document, INTERVAL_COLUMNS + n_more_columns);
    ef_document_cells(document, header, INTERVAL_COLUMNS);
}

static void add_estimate(ef_document *document, endofit_effect row)
{
    const ef_cell cells[INTERVAL_COLUMNS] = {ef_cell_text(row.name),
                                             ef_cell_estimate(row.estimate, row.std_error),
                                             ef_cell_estimate(row.std_error, row.std_error),
                                             ef_cell_estimate(row.conf_low, row.std_error),
                                             ef_cell_estimate(row.conf_high, row.std_error)};
    ef_document_cells(document, cells, INTERVAL_COLUMNS);
}

static size_t count_terms(const endofit_result *result, const char *equation)
{
    size_t count = 0;
    for (size_t i = 0; i < result->n_coefficients; i++)
        count += strcmp(result->coefficients[i].equation, equation) == 0;
    return count;
}

static void add_equation(ef_document *document, const endofit_result *result, const char *equation)
{
    /* sigma cannot be 0, and rho's test stands with the other tests. */
    bool tested = strcmp(equation, "error") != 0;
    begin_estimates(document, result->level, tested ? TEST_COLUMNS : 0);
    if (tested) {
        ef_document_cell(document, ef_cell_text("z"));
        ef_document_cell(document, ef_cell_text("p-value"));
    }
    for (size_t i = 0; i < result->n_coefficients; i++) {
        const endofit_coefficient *row = &result->coefficients[i];
        if (strcmp(row->equation, equation) != 0)
            continue;
        add_estimate(document, (endofit_effect){row->term, row->estimate, row->std_error,
                                                row->conf_low, row->conf_high, NAN, NAN});
        if (tested) {
            ef_document_cell(document, ef_cell_fixed(row->statistic, 2));
            ef_document_cell(document, ef_cell_p_value(row->p_value));
        }
    }
}

/* ---- Sections ---- */

static void describe_outcome(ef_document *document, const endofit_result *result)
{
    if (count_terms(result, "outcome") == 0)
        return;
    /* Only a model of who is treated can claim to recover the untreated value. */
    bool joint = count_terms(result, "treatment") > 0;
    ef_document_print(document, EF_BLOCK_HEADING, "Outcome equation: associations with %s%s",
                      joint ? "untreated " : "", result->sample.outcome);
    add_equation(document, result, "outcome");
}

static void describe_effect(ef_document *document, const endofit_result *result)
{
    size_t n_terms = count_terms(result, "effect");
    if (n_terms == 0)
        return;
    ef_document_print(document, EF_BLOCK_HEADING, "Effect of %s on %s: treated minus untreated",
                      result->sample.treatment, result->sample.outcome);
    add_equation(document, result, "effect");
    if (!endofit_result_find(result, "effect", "(Intercept)"))
        return;
    ef_document_print(document, EF_BLOCK_PARAGRAPH, "(Intercept) is the effect%s.",
                      n_terms == 1 ? ", which the model takes to be the same for everyone"
                                   : " with each modifier at 0 or at its reference level; the "
                                     "other rows add to it");
}

static const char *average_in_words(const char *name)
{
    if (strcmp(name, "ate") == 0)
        return "Over everyone (ATE)";
    return strcmp(name, "att") == 0 ? "Over the treated (ATT)" : name;
}

static void describe_averages(ef_document *document, const endofit_result *result)
{
    if (result->n_effects == 0)
        return;
    ef_document_print(document, EF_BLOCK_HEADING, "Average effect of %s", result->sample.treatment);
    begin_estimates(document, result->level, 0);
    bool lacks_ate = false, has_att = false;
    for (size_t i = 0; i < result->n_effects; i++) {
        endofit_effect row = result->effects[i];
        lacks_ate |= strcmp(row.name, "ate") == 0 && isnan(row.estimate);
        has_att |= strcmp(row.name, "att") == 0 && !isnan(row.estimate);
        row.name = average_in_words(row.name);
        add_estimate(document, row);
    }
    if (lacks_ate && has_att)
        ef_document_print(document, EF_BLOCK_PARAGRAPH,
                          "There is no ATE: the modifiers do not give an effect for every "
                          "untreated row.");
}

static void describe_treatment(ef_document *document, const endofit_result *result)
{
    if (count_terms(result, "treatment") == 0)
        return;
    ef_document_print(document, EF_BLOCK_HEADING,
                      "Treatment equation: what predicts %s (probit scale)",
                      result->sample.treatment);
    add_equation(document, result, "treatment");
}

static void describe_errors(ef_document *document, const endofit_result *result)
{
    if (count_terms(result, "error") == 0)
        return;
    const char *outcome = result->sample.outcome;
    ef_document_print(document, EF_BLOCK_HEADING, "Unexplained variation");
    add_equation(document, result, "error");
    if (endofit_result_find(result, "error", "sigma"))
        ef_document_print(document, EF_BLOCK_ITEM,
                          "sigma is the standard deviation of %s about the outcome equation.",
                          outcome);
    if (endofit_result_find(result, "error", "rho"))
        ef_document_print(document, EF_BLOCK_ITEM,
                          "rho is the correlation between what the two equations leave "
                          "unexplained. Above 0, people whose untreated %s is higher than their "
                          "covariates predict are more often treated; below 0, less often.",
                          outcome);
}

static void describe_warnings(ef_document *document, const endofit_result *result)
{
    if (result->n_warnings > 0)
        ef_document_print(document, EF_BLOCK_HEADING, "Warnings");
    for (size_t i = 0; i < result->n_warnings; i++)
        ef_document_print(document, EF_BLOCK_ITEM, "%s", result->warnings[i].message);
}

void ef_describe_result(ef_document *document, const endofit_result *result)
{
    describe_fit(document, result);
    describe_outcome(document, result);
    describe_effect(document, result);
    describe_averages(document, result);
    describe_treatment(document, result);
    describe_errors(document, result);
    ef_describe_tests(document, result);
    ef_describe_likelihood(document, result);
    describe_warnings(document, result);
    /* Again, because a terminal shows only the end of a long page. */
    describe_status(document, result);
}

static void describe(ef_document *document, const void *result)
{
    ef_describe_result(document, result);
}

static void tabulate(ef_document *document, const void *result)
{
    ef_tidy_begin(document);
    ef_tidy_result(document, result);
}

static void json(ef_json object, const void *result)
{
    ef_result_json(object, result);
}

char *endofit_result_format(const endofit_result *result, endofit_format format,
                            endofit_error *error)
{
    return ef_format(&(ef_reporter){describe, tabulate, json}, result, format, error);
}

/* What a user must know before trusting a fit, in words. */
#include "base/text.h"
#include "infer/report.h"

#include <math.h>

/* Staiger and Stock's (1997) rule of thumb for an F statistic. */
static const double WEAK_INSTRUMENTS = 10;

enum {
    MOST_NAMED = 8
};

EF_PRINTF(3, 4) static void warn(const ef_report *report, const char *code, const char *format, ...)
{
    ef_text message = {.context = report->keep};
    va_list arguments;
    va_start(arguments, format);
    ef_text_vprint(&message, format, arguments);
    va_end(arguments);
    endofit_result *result = report->result;
    endofit_warning *warnings =
        ef_grow(report->keep, (void *)result->warnings, result->n_warnings, sizeof *warnings);
    if (!warnings)
        return;
    warnings[result->n_warnings++] = (endofit_warning){code, ef_text_string(&message)};
    result->warnings = warnings;
}

static void warn_of_status(const ef_report *report)
{
    const endofit_result *result = report->result;
    const ef_fit *fit = report->fit;
    if (fit->decides_treatment)
        warn(report, "not_identified",
             "The treatment equation, above all %s, tells exactly who is treated, so nothing is "
             "left from which to estimate rho. The estimates shown assume rho = 0. Remove any term "
             "that records the treatment or follows from it.",
             fit->decides_treatment);
    else if (result->status == ENDOFIT_NOT_IDENTIFIED)
        warn(report, "not_identified",
             "Different values of the parameters fit these data equally well, so there are no "
             "standard errors. Add a term that predicts treatment but not the outcome.");
    else if (result->status == ENDOFIT_BOUNDARY)
        warn(report, "boundary",
             "The likelihood keeps rising as rho tends to %s, as if the untreated value and the "
             "covariates decided treatment exactly. Small samples, skewed outcomes and a strict "
             "threshold for treatment all cause this. The estimates are limits, with no standard "
             "errors.",
             result->maxima[fit->reported].rho > 0 ? "1" : "-1");
    else if (result->status == ENDOFIT_NOT_CONVERGED)
        warn(report, "not_converged",
             "The search did not reach a maximum, so do not use these estimates. Look for extreme "
             "values and for terms that few rows inform.");
}

static void warn_of_maxima(const ef_report *report)
{
    const endofit_result *result = report->result;
    if (result->n_maxima < 2)
        return;
    size_t reported = report->fit->reported;
    size_t other = reported == 0 ? 1 : 0;
    const endofit_maximum *maximum = &result->maxima[other];
    double gap = maximum->loglik - result->maxima[reported].loglik;
    const char *effect = isnan(maximum->att)
                             ? ""
                             : ef_print(report->context, " and an effect of %.3g", maximum->att);
    warn(report, "multiple_maxima",
         "The likelihood has %zu maxima, and this is number %zu. Number %zu is %.2f %s in "
         "log-likelihood, with rho %.2f%s; --maximum %zu reports it. Several maxima mean that the "
         "answer leans on the assumed shape of the errors.",
         result->n_maxima, reported + 1, other + 1, fabs(gap), gap > 0 ? "higher" : "lower",
         maximum->rho, effect ? effect : "", other + 1);
}

/* The part's aliased or unbounded columns as a list, or NULL if there are none. */
static const char *name_columns(const ef_report *report, const ef_part *part, bool aliased)
{
    ef_text names = {.context = report->context};
    size_t count = 0;
    for (size_t j = 0; j < part->count; j++) {
        const ef_parameter *parameter = &report->fit->model.parameters[part->first + j];
        if ((aliased ? parameter->aliased : parameter->unbounded) && count++ < MOST_NAMED)
            ef_text_print(&names, "%s%s", count > 1 ? ", " : "", parameter->term);
    }
    if (count > MOST_NAMED)
        ef_text_print(&names, " and %zu more", count - MOST_NAMED);
    return count > 0 ? ef_text_string(&names) : NULL;
}

static void warn_of_columns(const ef_report *report, const ef_part *part)
{
    const ef_model *model = &report->fit->model;
    const char *equation = model->parameters[part->first].equation;
    const char *aliased = name_columns(report, part, true);
    if (aliased)
        warn(report, "collinear",
             "Left out of the %s equation, as a combination of earlier columns%s: %s.", equation,
             part->arms == EF_TREATED ? " among the treated" : "", aliased);
    const char *unbounded = name_columns(report, part, false);
    if (unbounded && !report->fit->decides_treatment)
        warn(report, "separation",
             "In some rows %s is predicted perfectly, so the %s equation has no finite coefficient "
             "for: %s. Those rows are kept, and the other estimates are their limiting values.",
             report->result->sample.treatment, equation, unbounded);
}

static void warn_of_overlap(const ef_report *report)
{
    const ef_design *design = report->request->design;
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < design->n; i++) {
        size_t arm = i < design->n_treated;
        double value = design->outcome[i];
        low[arm] = value < low[arm] ? value : low[arm];
        high[arm] = value > high[arm] ? value : high[arm];
        if (low[0] < high[1] && low[1] < high[0])
            return;
    }
    warn(report, "no_overlap",
         "The outcomes of the treated (%.4g to %.4g) and the untreated (%.4g to %.4g) do not "
         "overlap, so only the model's assumptions tell the effect of treatment from selection "
         "into it. Check that the treatment was not defined from the outcome.",
         low[1], high[1], low[0], high[0]);
}

static void warn_of_instruments(const ef_report *report)
{
    const endofit_test *strength = ef_result_test(report->result, "instrument_strength");
    if (!strength)
        warn(report, "no_instrument",
             "No term that predicts treatment is left out of the outcome equation, so only the "
             "assumed normal errors identify rho and the effect. Add one to --treatment, such as "
             "access to care.");
    else if (strength->statistic < WEAK_INSTRUMENTS * strength->df)
        warn(
            report, "weak_instruments",
            "The terms found only in the treatment equation predict treatment weakly (F = %.1f; "
            "%.0f or more is wanted), so the assumed normal errors do much to identify rho and the "
            "effect.",
            strength->statistic / strength->df, WEAK_INSTRUMENTS);
}

static void warn_of_direction(const ef_report *report)
{
    const ef_summary *summary = report->summary;
    size_t att = ef_summary_effect(summary, "att");
    if (att == summary->count)
        return;
    double effect = summary->estimates[att];
    bool lowers = ef_option_is(report->request->options, EF_OPTION_DIRECTION, "lowers");
    if (!(lowers ? effect > 0 : effect < 0))
        return;
    const endofit_sample *sample = &report->result->sample;
    warn(
        report, "direction",
        "The fit says that %s %s %s by %.3g, which contradicts --direction %s. If that is not "
        "credible, these data do not identify the effect, and the other estimates are suspect too.",
        sample->treatment, lowers ? "raises" : "lowers", sample->outcome, fabs(effect),
        lowers ? "lowers" : "raises");
}

bool ef_report_warnings(const ef_report *report)
{
    const ef_model *model = &report->fit->model;
    warn_of_status(report);
    warn_of_maxima(report);
    warn_of_direction(report);
    warn_of_overlap(report);
    if (report->result->status == ENDOFIT_CONVERGED)
        warn_of_instruments(report);
    for (const ef_part *part = model->parts; part < model->parts + model->n_parts; part++)
        if (part->columns)
            warn_of_columns(report, part);
    return !ef_failed(report->keep);
}

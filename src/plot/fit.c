/* The plots of one fit. Most need further work on the same data: other methods, the profile of rho,
 * and predictions. */
#include "formula/design.h"
#include "plot/plots.h"
#include "report/result.h"
#include "table/table.h"

#include <string.h>

/* The subject's options, without those that do not serve `use`. */
static endofit_options options_for(const endofit_subject *subject, unsigned use)
{
    endofit_options options = *subject->options;
    for (size_t i = 0; i < EF_OPTION_COUNT; i++)
        if (!(endofit_option_at(i)->uses & use))
            options.values[i] = NULL;
    /* A plot shows neither, and each would multiply the work. */
    options.values[EF_OPTION_POSTERIOR] = options.values[EF_OPTION_REPLICATES] = NULL;
    options.values[EF_OPTION_SEED] = NULL;
    if (ef_option_is(&options, EF_OPTION_VCOV, "bootstrap"))
        options.values[EF_OPTION_VCOV] = NULL;
    return options;
}

/* The fit stands without the plot, so only lack of memory and cancellation are failures. */
static void explain_absence(ef_gallery *gallery, const char *title, const endofit_error *error)
{
    if (error->code == ENDOFIT_NO_MEMORY || error->code == ENDOFIT_CANCELLED)
        ef_fail(gallery->context, error->code, "%s", error->message);
    const char *caption = ef_print(gallery->context, "Not drawn: %.*s",
                                   (int)strcspn(error->message, "\n"), error->message);
    ef_add_figure(gallery, (ef_figure){.title = title, .caption = caption});
}

/* ---- Other methods ---- */

/* The fit itself takes the place of its method among the others, or else comes last. */
static void plot_among(ef_gallery *gallery, const endofit_result *result, endofit_comparison others)
{
    endofit_attempt *fits =
        ef_copy(gallery->context, others.fits, others.n_fits, others.n_fits + 1, sizeof *fits);
    if (!fits)
        return;
    size_t at = 0;
    while (at < others.n_fits && strcmp(fits[at].method, result->method) != 0)
        at++;
    fits[at] = (endofit_attempt){result->method, result, NULL};
    bool mixed = others.n_fits > 0 && strcmp(result->vcov, "bootstrap") == 0;
    ef_plot_forest(
        gallery, &(endofit_comparison){fits, others.n_fits + (at == others.n_fits)},
        mixed ? ef_print(gallery->context, " Only those of %s are bootstrapped.", result->method)
              : "");
}

static void plot_methods(ef_gallery *gallery, const endofit_subject *subject)
{
    endofit_options options = options_for(subject, ENDOFIT_FOR_COMPARE);
    endofit_error error;
    endofit_comparison *others = endofit_compare(subject->table, &options, &error);
    if (others)
        plot_among(gallery, subject->result, *others);
    else
        explain_absence(gallery, "Other methods", &error);
    endofit_comparison_free(others);
}

/* ---- The profile of rho ---- */

static void plot_rho(ef_gallery *gallery, const endofit_subject *subject)
{
    const endofit_result *result = subject->result;
    /* Pooled fits have no likelihood, and endofit_trace holds nothing else fixed. */
    if (!endofit_result_find(result, "error", "rho") || !ef_is_joint(result) ||
        result->sample.imputation || ef_option_given(subject->options, EF_OPTION_FIX) ||
        ef_failed(gallery->context))
        return;
    endofit_options options = options_for(subject, ENDOFIT_FOR_SENSITIVITY);
    if (endofit_result_find(result, "effect", "(Scale)"))
        options.values[EF_OPTION_PROPORTIONAL] = "true";
    if (endofit_result_find(result, "error", "skew"))
        options.values[EF_OPTION_ERRORS] = "flexible";
    options.values[EF_OPTION_FROM] = "-0.96";
    options.values[EF_OPTION_TO] = "0.96";
    options.values[EF_OPTION_POINTS] = "65";
    endofit_error error;
    endofit_sensitivity *profile = endofit_trace(subject->table, &options, &error);
    if (profile)
        ef_plot_profile(gallery, profile, result);
    else
        explain_absence(gallery, "Profile likelihood of rho", &error);
    endofit_sensitivity_free(profile);
}

void ef_plot_fit(ef_gallery *gallery, const endofit_subject *subject)
{
    if (!subject->table || !subject->options) {
        plot_among(gallery, subject->result, (endofit_comparison){0});
        ef_plot_smooths(gallery, subject->result);
        return;
    }
    plot_methods(gallery, subject);
    ef_plot_smooths(gallery, subject->result);
    plot_rho(gallery, subject);
}

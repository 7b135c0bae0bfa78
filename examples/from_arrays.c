/* Simulates a study in which a drug lowers the outcome by 40, and fits it from arrays. */
#include <endofit.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    PEOPLE = 5000
};

/* Close enough to a standard normal for an example. */
static double noise(void)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += drand48();
    return sum;
}

int main(void)
{
    static double ldl[PEOPLE], statin[PEOPLE], exposure[PEOPLE], access[PEOPLE];
    srand48(1);
    for (int i = 0; i < PEOPLE; i++) {
        exposure[i] = noise();
        access[i] = noise();
        double untreated = 125 + 5 * exposure[i] + 30 * noise();
        statin[i] = (untreated - 150) / 40 + access[i] + noise() > 0;
        ldl[i] = untreated - 40 * statin[i];
    }
    const endofit_arrays arrays = {
        .n_rows = PEOPLE,
        .outcome = ldl,
        .treated = statin,
        .outcome_covariates = {exposure, (const char *[]){"exposure"}, 1},
        .treatment_covariates = {access, (const char *[]){"access"}, 1}};

    endofit_error error;
    endofit_options *options = endofit_options_new(&error);
    endofit_result *result = options ? endofit_fit_arrays(&arrays, options, &error) : NULL;
    bool usable = result && result->status == ENDOFIT_CONVERGED;
    if (usable) {
        const endofit_coefficient *slope = endofit_result_find(result, "outcome", "exposure");
        const endofit_coefficient *effect = endofit_result_find(result, "effect", "(Intercept)");
        printf("exposure %.2f (SE %.2f), truly 5\n", slope->estimate, slope->std_error);
        printf("effect %.2f (SE %.2f), truly -40\n", effect->estimate, effect->std_error);
    } else {
        fprintf(stderr, "%s\n", result ? endofit_status_name(result->status) : error.message);
    }
    endofit_result_free(result);
    endofit_options_free(options);
    return usable ? 0 : 1;
}

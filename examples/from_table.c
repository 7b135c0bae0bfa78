/* Fits formulas to a file and prints the report: from_table cohort.csv */
#include <endofit.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: from_table cohort.csv\n", stderr);
        return 2;
    }
    const char *path = argv[1];
    endofit_error error;
    endofit_options *options = endofit_options_new(&error);
    bool ready =
        options &&
        endofit_options_set(options, "outcome", "ldl ~ age + sex + bmi + diabetes", &error) &&
        endofit_options_set(options, "treatment", "statin ~ insured + risk_history", &error);
    endofit_table *table = ready ? endofit_table_read(&path, 1, options, &error) : NULL;
    endofit_result *result = table ? endofit_fit(table, options, &error) : NULL;
    char *report = result ? endofit_result_format(result, ENDOFIT_FORMAT_TEXT, &error) : NULL;

    if (report)
        fputs(report, stdout);
    else
        fprintf(stderr, "%s\n", error.message);
    bool usable = report && result->status == ENDOFIT_CONVERGED;

    endofit_free(report);
    endofit_result_free(result);
    endofit_table_free(table);
    endofit_options_free(options);
    return usable ? 0 : 1;
}

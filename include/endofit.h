/* endofit: regression when the outcome's untreated value decides who is treated.
 *
 *     endofit_error error;
 *     endofit_options *options = endofit_options_new(&error);
 *     endofit_options_set(options, "outcome", "ldl ~ age + diabetes", &error);
 *     endofit_options_set(options, "treatment", "statin ~ insured", &error);
 *     endofit_table *table = endofit_table_read(&path, 1, options, &error);
 *     endofit_result *result = endofit_fit(table, options, &error);
 *
 * Rules that hold everywhere:
 * - A call that can fail takes an endofit_error, which must not be NULL, and returns NULL or
 *   false. A fit that ran but did not converge is no failed call: see endofit_result.status.
 * - Text is UTF-8. A number that is missing or does not exist is NaN.
 * - Each *_free function accepts NULL.
 * - The library never prints or exits and has no global state. Threads may share any object that
 *   they only pass as const.
 */
#ifndef ENDOFIT_H
#define ENDOFIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ENDOFIT_API __attribute__((visibility("default")))
#define ENDOFIT_VERSION "0.1.0"

/* The version of the library in use, which can be newer than ENDOFIT_VERSION. */
ENDOFIT_API const char *endofit_version(void);

/* Frees text that the library returned as char *. */
ENDOFIT_API void endofit_free(char *text);

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef enum {
    ENDOFIT_OK,
    ENDOFIT_BAD_INPUT, /* the data, or a formula set against them */
    ENDOFIT_BAD_USAGE, /* an option's name, value or combination, or a formula's syntax */
    ENDOFIT_NO_MEMORY,
    ENDOFIT_CANCELLED
} endofit_code;

typedef struct {
    endofit_code code;
    char message[1024]; /* names the cause and what to do; may hold several lines */
} endofit_error;

/* Writes `text` under a temporary name and renames it, so that `path` is never left half written.
 */
ENDOFIT_API bool endofit_write_file(const char *path, const char *text, endofit_error *error);

/* The one of candidates[count] that `name` is most likely a misspelling of, or NULL. */
ENDOFIT_API const char *endofit_closest(const char *name, const char *const *candidates,
                                        size_t count);

/* ---- Formats --------------------------------------------------------------------------------- */

/* Each *_format function returns what the command prints. Free that with endofit_free. */
typedef enum {
    ENDOFIT_FORMAT_TEXT,
    ENDOFIT_FORMAT_JSON,
    ENDOFIT_FORMAT_CSV,
    ENDOFIT_FORMAT_MARKDOWN,
    ENDOFIT_FORMAT_LATEX
} endofit_format;

/* ---- Options --------------------------------------------------------------------------------- */

/* Settings by name. Names and values are those of the command line, without the dashes. */
typedef struct endofit_options endofit_options;

/* What an option is for, as bits of endofit_option_info.uses. */
enum {
    ENDOFIT_FOR_READING = 1 << 0,
    ENDOFIT_FOR_FIT = 1 << 1,
    ENDOFIT_FOR_COMPARE = 1 << 2,
    ENDOFIT_FOR_SENSITIVITY = 1 << 3,
    ENDOFIT_FOR_SIMULATE = 1 << 4,
    ENDOFIT_FOR_PREDICT = 1 << 5,
    ENDOFIT_FOR_SCAN = 1 << 6,
    ENDOFIT_FOR_MERGE = 1 << 7
};

typedef enum {
    ENDOFIT_FLAG, /* "true" or "false" */
    ENDOFIT_INTEGER,
    ENDOFIT_NUMBER,
    ENDOFIT_CHOICE, /* one of the words in `argument`, which are separated by | */
    ENDOFIT_TEXT,
    ENDOFIT_FORMULA, /* a formula or an expression over the table's columns */
    ENDOFIT_COLUMN,  /* the name of a column */
    ENDOFIT_LIST     /* comma-separated items; setting it again adds to them */
} endofit_option_kind;

typedef struct {
    const char *name;
    endofit_option_kind kind;
    unsigned uses;
    const char *argument; /* what help shows for the value; NULL for a flag */
    const char *fallback; /* the default, or NULL */
    const char *help;
} endofit_option_info;

/* Describes option number `index`, or returns NULL past the last. Front ends build on this. */
ENDOFIT_API const endofit_option_info *endofit_option_at(size_t index);

ENDOFIT_API endofit_options *endofit_options_new(endofit_error *error);
ENDOFIT_API void endofit_options_free(endofit_options *options);

/* Checks and copies `value`. */
ENDOFIT_API bool endofit_options_set(endofit_options *options, const char *name, const char *value,
                                     endofit_error *error);

/* Called now and then during long work, always on the thread that made the call. `total` is 0 when
 * it is unknown. Return false to stop the call with ENDOFIT_CANCELLED. */
typedef bool (*endofit_progress)(size_t done, size_t total, void *data);
ENDOFIT_API void endofit_options_set_progress(endofit_options *options, endofit_progress progress,
                                              void *data);

/* ---- Tables ---------------------------------------------------------------------------------- */

/* Named columns of equal length. */
typedef struct endofit_table endofit_table;

ENDOFIT_API endofit_table *endofit_table_new(size_t n_rows, endofit_error *error);
ENDOFIT_API void endofit_table_free(endofit_table *table);

/* Adds values[n_rows], which is borrowed and must outlive the table. */
ENDOFIT_API bool endofit_table_add_numbers(endofit_table *table, const char *name,
                                           const double *values, endofit_error *error);

/* Adds a copy of values[n_rows] as numbers. INT32_MIN is missing, as in R. */
ENDOFIT_API bool endofit_table_add_integers(endofit_table *table, const char *name,
                                            const int32_t *values, endofit_error *error);

/* Adds a copy of codes[n_rows], each an index into levels[n_levels] or negative for missing. The
 * levels keep their order, and the first one in use is the reference. */
ENDOFIT_API bool endofit_table_add_factor(endofit_table *table, const char *name,
                                          const int32_t *codes, const char *const *levels,
                                          size_t n_levels, endofit_error *error);

/* The same for numbers with labels: a factor as a term, which stands for values[n_levels] in
 * arithmetic. With no `values` it is a plain factor. */
ENDOFIT_API bool endofit_table_add_labelled(endofit_table *table, const char *name,
                                            const int32_t *codes, const char *const *levels,
                                            const double *values, size_t n_levels,
                                            endofit_error *error);

/* Adds a copy of cells[n_rows], NULL for missing. The cells are typed like those of a CSV file. */
ENDOFIT_API bool endofit_table_add_text(endofit_table *table, const char *name,
                                        const char *const *cells, endofit_error *error);

/* Reads paths[n_paths]; "-" is standard input. Several files are joined on the option "by". When
 * `options` holds formulas, only the columns that the options name are kept. */
ENDOFIT_API endofit_table *endofit_table_read(const char *const *paths, size_t n_paths,
                                              const endofit_options *options, endofit_error *error);

ENDOFIT_API size_t endofit_table_rows(const endofit_table *table);

/* A read-only view of one column: `numbers` for a numeric one, otherwise `codes` and `levels`. */
typedef struct {
    const char *name;
    const double *numbers; /* [n_rows] */
    const int32_t *codes;  /* [n_rows], negative for missing */
    const char *const *levels;
    size_t n_levels;
} endofit_column;

/* Views column number `index`, or returns NULL past the last. */
ENDOFIT_API const endofit_column *endofit_table_column(const endofit_table *table, size_t index);

/* Why no model can use column number `index`, such as stray text among its numbers; or NULL. */
ENDOFIT_API const char *endofit_table_problem(const endofit_table *table, size_t index);

/* Line `index` of what the reader has to say, such as that it skipped a title; NULL past the last.
 */
ENDOFIT_API const char *endofit_table_note(const endofit_table *table, size_t index);

ENDOFIT_API char *endofit_table_format(const endofit_table *table, endofit_format format,
                                       endofit_error *error);

/* A table with a row for each column of `table`: its type, levels or range, and missing count. */
ENDOFIT_API endofit_table *endofit_table_describe(const endofit_table *table, endofit_error *error);

/* A table with one column, whose levels are the names of the columns that the options mention. */
ENDOFIT_API endofit_table *endofit_options_columns(const endofit_options *options,
                                                   endofit_error *error);

/* ---- Results --------------------------------------------------------------------------------- */

typedef enum {
    ENDOFIT_CONVERGED,
    ENDOFIT_BOUNDARY, /* rho tends to -1 or 1 */
    ENDOFIT_NOT_IDENTIFIED,
    ENDOFIT_NOT_CONVERGED
} endofit_status;

/* "converged", "boundary", "not_identified" or "not_converged". */
ENDOFIT_API const char *endofit_status_name(endofit_status status);

typedef struct {
    const char *equation; /* "outcome", "effect", "treatment" or "error" */
    const char *term;     /* as named by R's model.matrix; see docs/models.md for "error" */
    double estimate;      /* NaN for an aliased column, and for one with no finite coefficient */
    double std_error, statistic, p_value, conf_low, conf_high;
} endofit_coefficient;

/* An average effect, treated minus untreated: "ate" over all rows, "att" over the treated. A
 * proportional effect adds "percent_change"; a binary outcome adds "risk_ratio", "odds_ratio" and
 * "conditional_contrast". */
typedef struct {
    const char *name;
    double estimate, std_error, conf_low, conf_high;
    double posterior_low, posterior_high; /* only with the option "posterior" */
} endofit_effect;

/* A Wald test: "effect_modification", "rho" (of rho = 0), "scale" (of no proportional effect) or
 * "instrument_strength" (of the terms in the treatment equation only). Or a score test of what the
 * model leaves out: "skewness", "tails" or "proportional". The statistic is chi-square; where the
 * result has finite degrees of freedom, the p-value treats statistic / df as F. */
typedef struct {
    const char *name;
    const char *term; /* NULL for an overall test */
    double statistic, df, p_value;
} endofit_test;

/* A smooth term, with its centred curve and pointwise Bayesian band. */
typedef struct {
    const char *equation;
    const char *term; /* "s(age)", or "s(age):sexMale" for one level of `by` */
    double edf, statistic, df, p_value;
    size_t n_points;
    const double *x;           /* [n_points]; NULL for a random effect */
    const char *const *levels; /* [n_points] for a random effect; otherwise NULL */
    const double *estimate, *conf_low, *conf_high; /* [n_points] */
} endofit_smooth;

/* A number that only some fits have: "weight_mean", "weight_min" and "weight_max" (iptw),
 * "first_stage_f" (iv), "implied_rho" and "implied_sigma" (two-step), "bootstrap_replicates",
 * "bootstrap_failed", "imputations" and "imputations_failed". */
typedef struct {
    const char *name;
    double value;
} endofit_figure;

/* A local maximum of the likelihood. */
typedef struct {
    double loglik, rho, att;
    bool boundary;
    bool reported;           /* the one that the result describes */
    const double *estimates; /* [n_coefficients] */
} endofit_maximum;

typedef struct {
    const char *code; /* "multiple_maxima", "separation", "collinear", ... */
    const char *message;
} endofit_warning;

typedef struct {
    const char *column;
    size_t n_rows;
} endofit_missing;

typedef struct {
    const char *variable;
    const char *level;
} endofit_reference;

/* Which rows and terms a fit used. */
typedef struct {
    const char *outcome; /* the left-hand sides as written */
    const char *treatment;
    const char *where;              /* NULL without the option */
    size_t n_rows;                  /* in the table */
    size_t n_filtered;              /* left out by "where" */
    size_t n_dropped;               /* left out for a missing value */
    size_t n, n_treated;            /* used */
    const endofit_missing *missing; /* by column; a row can count under several */
    size_t n_missing;
    const endofit_reference *references; /* each factor's reference level */
    size_t n_references;
    const char *const *joined; /* outcome terms that joined the treatment equation */
    size_t n_joined;
    bool binary_outcome;
    const char *weights, *cluster, *strata, *imputation; /* column names, or NULL */
    size_t n_zero_weight;                                /* left out for a weight of 0 */
    size_t n_clusters, n_strata; /* that have rows in use; 0 without the option */
} endofit_sample;

/* Read-only. It owns all that it points to, and outlives the table and the options. */
typedef struct {
    const char *method; /* "tem", "csem", ... */
    const char *title;  /* the method in words */
    const char *vcov;   /* "robust", "model" or "bootstrap" */
    endofit_status status;
    endofit_sample sample;
    double level; /* of the intervals */
    double df;    /* of a survey or cluster design; otherwise INFINITY */
    double loglik, aic, bic;
    const endofit_coefficient *coefficients; /* those of smooths are left out */
    size_t n_coefficients;
    const double *covariance; /* [n_coefficients * n_coefficients], of the estimates as reported */
    const endofit_effect *effects;
    size_t n_effects;
    const endofit_test *tests;
    size_t n_tests;
    const endofit_smooth *smooths;
    size_t n_smooths;
    const endofit_figure *figures;
    size_t n_figures;
    const endofit_maximum *maxima; /* highest first */
    size_t n_maxima;
    const endofit_warning *warnings;
    size_t n_warnings;
} endofit_result;

ENDOFIT_API void endofit_result_free(endofit_result *result);

/* Finds a coefficient by its names, or returns NULL. */
ENDOFIT_API const endofit_coefficient *endofit_result_find(const endofit_result *result,
                                                           const char *equation, const char *term);

ENDOFIT_API char *endofit_result_format(const endofit_result *result, endofit_format format,
                                        endofit_error *error);

/* ---- Fitting --------------------------------------------------------------------------------- */

/* Fits the model that the options "outcome", "treatment" and "effect" describe. Time and memory are
 * linear in the rows; time is quadratic in the columns. */
ENDOFIT_API endofit_result *endofit_fit(const endofit_table *table, const endofit_options *options,
                                        endofit_error *error);

/* Covariates in column-major order, without an intercept: every equation gets one. */
typedef struct {
    const double *values;     /* [n_rows * n_columns] */
    const char *const *names; /* [n_columns]; a name used in two equations means one column */
    size_t n_columns;
} endofit_matrix;

typedef struct {
    size_t n_rows;
    const double *outcome; /* [n_rows] */
    const double *treated; /* [n_rows], 0 or 1 */
    endofit_matrix outcome_covariates;
    endofit_matrix treatment_covariates;
    endofit_matrix effect_modifiers; /* no columns for a uniform effect */
} endofit_arrays;

/* endofit_fit for data in arrays, which take the place of the three formulas. */
ENDOFIT_API endofit_result *endofit_fit_arrays(const endofit_arrays *arrays,
                                               const endofit_options *options,
                                               endofit_error *error);

/* For variances that the caller works out: a table with a column for each coefficient of the fit
 * and a row for each of `table`, missing where a row was not used. A cell is the row's first-order
 * effect on the estimate, so the cross product of the columns is the sandwich. */
ENDOFIT_API endofit_table *endofit_influence(const endofit_table *table,
                                             const endofit_options *options, endofit_error *error);

/* ---- Comparing methods ----------------------------------------------------------------------- */

typedef struct {
    const char *method;
    const endofit_result *result; /* NULL if the method failed */
    const char *failure;          /* then why */
} endofit_attempt;

typedef struct {
    const endofit_attempt *fits;
    size_t n_fits;
} endofit_comparison;

/* Fits the option "methods", or else every method that applies, on the same rows. */
ENDOFIT_API endofit_comparison *
endofit_compare(const endofit_table *table, const endofit_options *options, endofit_error *error);
ENDOFIT_API void endofit_comparison_free(endofit_comparison *comparison);
ENDOFIT_API char *endofit_comparison_format(const endofit_comparison *comparison,
                                            endofit_format format, endofit_error *error);

/* ---- Sensitivity ----------------------------------------------------------------------------- */

typedef struct {
    const char *over;          /* "rho" or "effect" */
    const endofit_result *fit; /* with it free */
    size_t n_points;
    const double *values;                /* [n_points], increasing */
    const endofit_result *const *points; /* [n_points], the fit with it fixed at each value */
    const size_t *traced; /* the chosen coefficients, as indices that hold for every result */
    size_t n_traced;
    double profile_low, profile_high; /* rho's profile interval; NaN where there is none */
} endofit_sensitivity;

/* Traces the estimates and the profile likelihood over rho, or over the assumed effect. */
ENDOFIT_API endofit_sensitivity *
endofit_trace(const endofit_table *table, const endofit_options *options, endofit_error *error);
ENDOFIT_API void endofit_sensitivity_free(endofit_sensitivity *sensitivity);
ENDOFIT_API char *endofit_sensitivity_format(const endofit_sensitivity *sensitivity,
                                             endofit_format format, endofit_error *error);

/* ---- Saved models and prediction ------------------------------------------------------------- */

/* A result of endofit_fit as versioned JSON that holds no rows of data. Free it with endofit_free.
 */
ENDOFIT_API char *endofit_result_save(const endofit_result *result, endofit_error *error);

/* Reads a table as endofit_table_read does, keeping the columns that a saved model needs. */
ENDOFIT_API endofit_table *endofit_table_read_for(const char *saved, const char *const *paths,
                                                  size_t n_paths, const endofit_options *options,
                                                  endofit_error *error);

/* A row of predictions for each row of `table`, in order; docs/prediction.md lists the columns. */
ENDOFIT_API endofit_table *endofit_predict(const char *saved, const endofit_table *table,
                                           const endofit_options *options, endofit_error *error);

/* ---- Simulation ------------------------------------------------------------------------------ */

/* How one method did for one quantity. */
typedef struct {
    double swept; /* the value of the swept setting */
    const char *method, *term;
    double truth, mean, bias, sd, mean_se, coverage, rmse, power;
    double mc_error; /* the Monte Carlo standard error of the mean */
    size_t failed;   /* replicates without a usable fit, which are left out */
} endofit_performance;

/* How often one method's test rejected. */
typedef struct {
    double swept;
    const char *method, *name;
    double rejection, mc_error;
    size_t failed;
} endofit_rejection;

typedef struct {
    const char *title;
    const char *sweep; /* the swept setting's name, or NULL */
    size_t n, replicates;
    uint64_t seed;
    double level;
    const endofit_performance *results; /* for the terms of the outcome equation */
    size_t n_results;
    const endofit_performance *effects; /* for "ate" and "att" */
    size_t n_effects;
    const endofit_performance *smooths; /* only coverage, averaged along each curve */
    size_t n_smooths;
    const endofit_rejection *tests;
    size_t n_tests;
} endofit_simulation;

typedef struct {
    const char *name;
    const char *title;
    const char *text; /* as in a scenario file */
} endofit_scenario;

/* Built-in scenario number `index`, or NULL past the last. */
ENDOFIT_API const endofit_scenario *endofit_scenario_at(size_t index);

/* Runs a Monte Carlo study. `scenario` is a built-in one's name or a file's path. */
ENDOFIT_API endofit_simulation *
endofit_simulate(const char *scenario, const endofit_options *options, endofit_error *error);
ENDOFIT_API void endofit_simulation_free(endofit_simulation *simulation);
ENDOFIT_API char *endofit_simulation_format(const endofit_simulation *simulation,
                                            endofit_format format, endofit_error *error);

/* The data of the study's first replicate. */
ENDOFIT_API endofit_table *
endofit_simulate_data(const char *scenario, const endofit_options *options, endofit_error *error);

/* ---- Genome-wide scans ----------------------------------------------------------------------- */

typedef struct {
    size_t n_samples; /* with phenotypes and genotypes */
    size_t n_variants, n_tested, n_refitted;
    double inflation;         /* genomic control's lambda */
    const char *const *notes; /* what the user should be told, a sentence each */
    size_t n_notes;
} endofit_scan_summary;

/* Tests every variant of the genotype file that the options name, and writes the option "out". */
ENDOFIT_API endofit_scan_summary *
endofit_scan(const endofit_table *phenotypes, const endofit_options *options, endofit_error *error);

/* Joins the shards paths[n_paths] of one scan into the option "out". */
ENDOFIT_API endofit_scan_summary *endofit_merge(const char *const *paths, size_t n_paths,
                                                const endofit_options *options,
                                                endofit_error *error);
ENDOFIT_API void endofit_scan_summary_free(endofit_scan_summary *summary);

/* ---- Pictures -------------------------------------------------------------------------------- */

/* What to show. Set one of the first five, and the table and options that it came from. */
typedef struct {
    const endofit_result *result;
    const endofit_comparison *comparison;
    const endofit_sensitivity *sensitivity;
    const endofit_simulation *simulation;
    const char *scan; /* the path of a scan's output */
    const endofit_table *table;
    const endofit_options *options;
    const char *command; /* for a report to quote; may be NULL */
} endofit_subject;

/* Draws the subject's plots. The name's ending chooses svg, png or pdf. */
ENDOFIT_API bool endofit_write_plot(const endofit_subject *subject, const char *path,
                                    endofit_error *error);

/* Writes one self-contained HTML page. */
ENDOFIT_API bool endofit_write_report(const endofit_subject *subject, const char *path,
                                      endofit_error *error);

#ifdef __cplusplus
}
#endif

#endif

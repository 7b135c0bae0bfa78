#include "read/columns.h"

#include "base/text.h"
#include "formula/design.h"
#include "read/number.h"

#include <stdlib.h>
#include <string.h>

static bool make_rules(const ef_context *context, const endofit_options *options,
                       const char *also_missing, ef_cell_rules *rules)
{
    const char *given = ef_option_text(options, EF_OPTION_NA);
    const char *list =
        ef_print(context, "%s,%s", given ? given : "", also_missing ? also_missing : "");
    size_t count = 0;
    const char **spellings = list ? ef_split(context, list, ',', &count) : NULL;
    double *numbers = EF_NEW(context, double, count);
    if (!spellings || !numbers)
        return false;
    *rules = (ef_cell_rules){.parse = ef_parse_decimal_fast,
                             .missing = spellings,
                             .n_missing = count,
                             .missing_numbers = numbers};
    for (size_t i = 0; i < count; i++)
        if (ef_parse_number(spellings[i], &numbers[rules->n_missing_numbers]))
            rules->n_missing_numbers++;
    return true;
}

static bool has_formulas(const endofit_options *options)
{
    for (size_t i = 0; i < EF_OPTION_COUNT; i++)
        if (options->values[i] && endofit_option_at(i)->kind == ENDOFIT_FORMULA)
            return true;
    return false;
}

static int by_folded(const void *a, const void *b)
{
    return ef_compare_folded(*(const char *const *)a, *(const char *const *)b);
}

/* Keeps each column that a name could mean. ef_table_find decides among them, or objects. */
static bool choose_positions(const ef_context *context, const endofit_table *table,
                             const endofit_options *options, ef_kept_columns *kept)
{
    bool all = !has_formulas(options);
    size_t n_used = 0;
    const char **used = all ? NULL : ef_columns_in_use(context, options, &n_used);
    size_t *positions = EF_NEW(context, size_t, table->n_names);
    if (ef_failed(context))
        return false;
    if (n_used > 0)
        qsort(used, n_used, sizeof *used, by_folded);
    size_t count = 0;
    for (size_t i = 0; i < table->n_names; i++)
        if (all || (n_used > 0 && bsearch(&table->names[i], used, n_used, sizeof *used, by_folded)))
            positions[count++] = i;
    kept->positions = positions;
    kept->typers = EF_NEW(context, ef_typer, count);
    kept->count = kept->typers ? count : 0;
    return kept->typers != NULL;
}

static bool apply_option(const ef_context *context, ef_option option, const char *name,
                         ef_typer *typer)
{
    if (option == EF_OPTION_CATEGORICAL) {
        typer->categorical = true;
        return true;
    }
    ef_letter_case letter_case = option == EF_OPTION_MERGE_CASE ? EF_CASE_MERGE : EF_CASE_KEEP;
    if (typer->letter_case != EF_CASE_UNSTATED && typer->letter_case != letter_case)
        return ef_fail(context, ENDOFIT_BAD_USAGE,
                       "--merge-case and --keep-case both name '%s'; choose one", name);
    typer->letter_case = letter_case;
    return true;
}

static bool apply_to_columns(const ef_context *context, const endofit_table *table,
                             const endofit_options *options, ef_option option,
                             ef_kept_columns *kept)
{
    if (!ef_option_given(options, option))
        return true;
    size_t count = 0;
    const char **names = ef_split(context, ef_option_text(options, option), ',', &count);
    for (size_t i = 0; names && i < count; i++) {
        size_t position = 0;
        if (!ef_table_find_name(context, table, names[i], &position))
            return false;
        for (size_t k = 0; k < kept->count; k++)
            if (kept->positions[k] == position &&
                !apply_option(context, option, names[i], &kept->typers[k]))
                return false;
    }
    return names != NULL;
}

bool ef_columns_choose(const ef_context *context, const endofit_table *table,
                       const endofit_options *options, const char *also_missing,
                       ef_kept_columns *kept)
{
    if (!make_rules(context, options, also_missing, &kept->rules) ||
        !choose_positions(context, table, options, kept))
        return false;
    for (size_t k = 0; k < kept->count; k++)
        kept->typers[k].rules = &kept->rules;
    return apply_to_columns(context, table, options, EF_OPTION_CATEGORICAL, kept) &&
           apply_to_columns(context, table, options, EF_OPTION_MERGE_CASE, kept) &&
           apply_to_columns(context, table, options, EF_OPTION_KEEP_CASE, kept);
}

bool ef_columns_prove(const ef_kept_columns *kept, char mark)
{
    for (size_t k = 0; k < kept->count; k++)
        if (ef_typer_proves(&kept->typers[k], mark))
            return true;
    return false;
}

bool ef_columns_finish(const ef_context *context, ef_kept_columns *kept, char mark,
                       endofit_table *table)
{
    for (size_t k = 0; k < kept->count; k++) {
        ef_column column = {.view.name = table->names[kept->positions[k]]};
        if (!ef_typer_finish(context, &kept->typers[k], mark, table, &column) ||
            !ef_table_add_column(context, table, column))
            return false;
        ef_typer_free(&kept->typers[k]);
    }
    return true;
}

void ef_columns_free(ef_kept_columns *kept)
{
    for (size_t k = 0; k < kept->count; k++)
        ef_typer_free(&kept->typers[k]);
}

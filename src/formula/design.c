#include "formula/design.h"

#include "base/text.h"
#include "formula/factors.h"
#include "formula/fill.h"
#include "formula/response.h"
#include "table/table.h"

typedef struct {
    const ef_context *context, *scratch;
    ef_specification model;
    ef_frame frame;
    ef_design *design;
    ef_levels *levels[EF_EQUATION_COUNT]; /* for each variable that the equation uses */
    ef_recipe *recipes[EF_EQUATION_COUNT];
    bool *effect_unknown; /* for each row in use, or NULL if there is no such row */
} builder;

/* ---- Levels ---------------------------------------------------------------------------------- */

static bool add_reference(const builder *build, const char *variable, const char *level)
{
    endofit_sample *sample = &build->design->sample;
    for (size_t i = 0; i < sample->n_references; i++) {
        if (strcmp(sample->references[i].variable, variable) == 0 &&
            strcmp(sample->references[i].level, level) == 0)
            return true;
    }
    endofit_reference *references = ef_grow(build->context, (void *)sample->references,
                                            sample->n_references, sizeof *references);
    if (!references)
        return false;
    references[sample->n_references++] = (endofit_reference){
        ef_string_copy(build->context, variable), ef_string_copy(build->context, level)};
    sample->references = references;
    return !ef_failed(build->context);
}

static bool find_levels(const builder *build, uint32_t variable, bool among_treated,
                        ef_levels *levels)
{
    const ef_value *factor = &build->frame.values[variable];
    const ef_design *design = build->design;
    const char *label = build->model.variables.labels.items[variable];
    const bool *used = ef_levels_in_use(build->scratch, factor, design->table_rows,
                                        among_treated ? design->n_treated : design->n);
    levels->names = EF_NEW(build->scratch, const char *, factor->n_levels);
    levels->codes = EF_NEW(build->scratch, int32_t, factor->n_levels);
    if (!used || !levels->names || !levels->codes)
        return false;
    for (size_t i = 0; i < factor->n_levels; i++) {
        levels->names[levels->count] = factor->levels[i];
        levels->codes[levels->count] = (int32_t)i;
        levels->count += used[i];
    }
    if (levels->count == 1)
        return ef_fail(build->context, ENDOFIT_BAD_INPUT,
                       "%s has only one level, \"%s\", among the %s in use; remove it from %s",
                       label, levels->names[0], among_treated ? "treated rows" : "rows",
                       among_treated ? "the effect" : "the formulas");
    if (levels->count > EF_MAX_LEVELS)
        return ef_fail(build->context, ENDOFIT_BAD_INPUT,
                       "%s has %zu levels, more than the limit of %d; an identifier cannot be a "
                       "covariate, so remove it or group its values",
                       label, levels->count, EF_MAX_LEVELS);
    return true;
}

static bool find_equation_levels(builder *build, ef_equation equation)
{
    const ef_products *terms = &build->model.equations[equation].terms;
    ef_levels *levels = EF_NEW(build->scratch, ef_levels, build->model.variables.labels.count);
    build->levels[equation] = levels;
    for (size_t t = 0; levels && t < terms->count; t++) {
        for (size_t i = 0; i < terms->items[t].order; i++) {
            uint32_t variable = terms->items[t].variables[i];
            if (!build->frame.values[variable].numbers && levels[variable].count == 0 &&
                !find_levels(build, variable, equation == EF_EFFECT, &levels[variable]))
                return false;
        }
    }
    return levels != NULL;
}

/* A factor has a reference only where some term leaves its first level out. */
static bool list_references(const builder *build, ef_equation equation)
{
    const ef_matrix *matrix = &build->design->equations[equation];
    for (size_t t = 0; t < matrix->n_terms; t++) {
        const ef_recipe *first = &build->recipes[equation][matrix->terms[t].first];
        for (size_t i = 0; i < first->n_parts; i++) {
            ef_ingredient part = first->parts[i];
            const ef_levels *levels = &build->levels[equation][part.variable];
            if (part.code >= 0 && part.code != levels->codes[0] &&
                !add_reference(build, build->model.variables.labels.items[part.variable],
                               levels->names[0]))
                return false;
        }
    }
    return true;
}

static bool lay_out_equations(builder *build)
{
    const ef_specification *model = &build->model;
    size_t room = EF_MAX_COLUMNS;
    for (ef_equation equation = 0; equation < EF_EQUATION_COUNT; equation++) {
        ef_matrix *matrix = &build->design->equations[equation];
        if (!find_equation_levels(build, equation))
            return false;
        build->recipes[equation] =
            ef_lay_out(build->context, build->scratch, &model->variables, build->levels[equation],
                       &model->equations[equation], room, matrix);
        if (!build->recipes[equation] || !list_references(build, equation))
            return false;
        room -= matrix->n_columns;
    }
    const ef_products *terms = &model->equations[EF_TREATMENT].terms;
    const ef_matrix *treatment = &build->design->equations[EF_TREATMENT];
    for (size_t t = 0; t < terms->count; t++)
        treatment->terms[treatment->intercept + t].treatment_only =
            !ef_products_contain(&model->equations[EF_OUTCOME].terms, &terms->items[t]);
    return true;
}

/* ---- Untreated rows whose effect is unknown -------------------------------------------------- */

static bool mark_unknown_effects(builder *build, size_t variable)
{
    const ef_design *design = build->design;
    const ef_value *value = &build->frame.values[variable];
    const ef_levels *levels = &build->levels[EF_EFFECT][variable];
    bool *treated_have = EF_NEW(build->scratch, bool, value->n_levels);
    if (!treated_have)
        return false;
    for (size_t i = 0; i < levels->count; i++)
        treated_have[levels->codes[i]] = true;
    for (size_t i = design->n_treated; i < design->n; i++) {
        size_t row = design->table_rows[i];
        if (ef_known_at(value, row) && (value->numbers || treated_have[value->codes[row]]))
            continue;
        if (!build->effect_unknown)
            build->effect_unknown = EF_NEW(build->scratch, bool, design->n);
        if (!build->effect_unknown)
            return false;
        build->effect_unknown[i] = true;
    }
    return true;
}

static bool find_unknown_effects(builder *build)
{
    for (size_t v = 0; v < build->model.variables.labels.count; v++) {
        size_t n_levels = build->levels[EF_EFFECT][v].count;
        bool may_lack_level = n_levels > 0 && n_levels < build->frame.values[v].n_levels;
        if ((build->frame.needs[v] == EF_FOR_TREATED || may_lack_level) &&
            !mark_unknown_effects(build, v))
            return false;
    }
    build->design->effect_known_for_all = !build->effect_unknown;
    return true;
}

/* ---- Columns --------------------------------------------------------------------------------- */

/* The distinct columns of a design. Those from `first_shared` on may serve again. */
typedef struct {
    ef_recipe *recipes;
    size_t count, first_shared;
} column_set;

static size_t find_or_add(column_set *set, const ef_recipe *recipe)
{
    for (size_t i = set->first_shared; i < set->count; i++) {
        const ef_recipe *other = &set->recipes[i];
        if (other->n_parts == recipe->n_parts &&
            memcmp(other->parts, recipe->parts, recipe->n_parts * sizeof(ef_ingredient)) == 0)
            return i;
    }
    set->recipes[set->count] = *recipe;
    return set->count++;
}

/* Finite values can have a product that is not. */
static bool check_product(const builder *build, const char *name, const double *column)
{
    for (size_t i = 0; i < build->design->n; i++) {
        if (isfinite(column[i]))
            continue;
        const char *place =
            ef_table_locate(build->scratch, build->frame.table, build->design->table_rows[i]);
        return place && ef_fail(build->context, ENDOFIT_BAD_INPUT,
                                "%s: %s is too large to calculate; use larger units", place, name);
    }
    return true;
}

static bool attach_columns(const builder *build, ef_equation equation, double *const *columns,
                           const size_t *places)
{
    const ef_design *design = build->design;
    ef_matrix *matrix = &build->design->equations[equation];
    bool blank = equation == EF_EFFECT && build->effect_unknown;
    matrix->columns = EF_NEW(build->context, const double *, matrix->n_columns);
    for (size_t c = 0; matrix->columns && c < matrix->n_columns; c++) {
        double *column = columns[places[c]];
        matrix->columns[c] = column;
        for (size_t i = design->n_treated; blank && i < design->n; i++)
            column[i] = build->effect_unknown[i] ? 0 : column[i];
        if (build->recipes[equation][c].n_parts > 1 &&
            !check_product(build, matrix->names[c], column))
            return false;
    }
    return matrix->columns != NULL;
}

static bool fill_design(const builder *build)
{
    ef_design *design = build->design;
    size_t total = 1;
    size_t *places[EF_EQUATION_COUNT];
    for (size_t equation = 0; equation < EF_EQUATION_COUNT; equation++) {
        places[equation] = EF_NEW(build->scratch, size_t, design->equations[equation].n_columns);
        total += design->equations[equation].n_columns;
    }
    column_set set = {.recipes = EF_NEW(build->scratch, ef_recipe, total)};
    double **columns = EF_NEW(build->scratch, double *, total);
    if (ef_failed(build->scratch))
        return false;
    find_or_add(&set, &(ef_recipe){.parts = {{build->model.outcome, -1}}, .n_parts = 1});
    for (size_t turn = 0; turn < EF_EQUATION_COUNT; turn++) {
        /* The effect comes first, so that no other equation takes a column that is blanked. */
        size_t equation = (EF_EFFECT + turn) % EF_EQUATION_COUNT;
        for (size_t c = 0; c < design->equations[equation].n_columns; c++)
            places[equation][c] = find_or_add(&set, &build->recipes[equation][c]);
        if (equation == EF_EFFECT && build->effect_unknown)
            set.first_shared = set.count;
    }
    ef_selection selection = {design->table_rows, design->n, design->n_treated};
    if (!ef_fill_columns(build->context, build->frame.values, set.recipes, set.count, selection,
                         columns))
        return false;
    design->outcome = columns[0];
    for (ef_equation equation = 0; equation < EF_EQUATION_COUNT; equation++) {
        if (!attach_columns(build, equation, columns, places[equation]))
            return false;
    }
    return true;
}

/* ---- The whole ------------------------------------------------------------------------------- */

static bool describe_model(const builder *build, const endofit_options *options)
{
    const ef_context *context = build->context;
    const ef_specification *model = &build->model;
    endofit_sample *sample = &build->design->sample;
    sample->outcome = ef_string_copy(context, model->variables.labels.items[model->outcome]);
    sample->treatment = ef_string_copy(context, model->variables.labels.items[model->treatment]);
    sample->where = ef_string_copy(context, ef_option_text(options, EF_OPTION_WHERE));
    const char **joined = EF_NEW(context, const char *, model->joined.count);
    for (size_t i = 0; joined && i < model->joined.count; i++)
        joined[i] = ef_product_label(context, &model->variables, &model->joined.items[i]);
    sample->joined = joined;
    sample->n_joined = model->joined.count;
    return !ef_failed(context);
}

static bool code_outcome(builder *build)
{
    ef_value numbers;
    if (!ef_read_outcome(&build->frame, build->design, &numbers))
        return false;
    build->frame.values[build->model.outcome] = numbers;
    return true;
}

bool ef_design_build(const ef_context *context, const endofit_table *table,
                     const endofit_options *options, ef_design *design)
{
    ef_pool pool = {0};
    ef_context scratch = ef_with_pool(context, &pool);
    builder build = {.context = context, .scratch = &scratch, .design = design};
    *design = (ef_design){0};
    bool built = ef_specification_read(&scratch, table, options, &build.model) &&
                 describe_model(&build, options) &&
                 ef_frame_evaluate(&scratch, table, &build.model, &build.frame) &&
                 ef_frame_select(context, &build.frame, design) &&
                 ef_check_aliases(&build.frame, design) && code_outcome(&build) &&
                 lay_out_equations(&build) && find_unknown_effects(&build) && fill_design(&build);
    ef_pool_free(&pool);
    return built;
}

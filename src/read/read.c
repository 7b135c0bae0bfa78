/* From a path to the reader of its format. */
#include "base/text.h"
#include "read/formats.h"
#include "table/table.h"

static bool read_format(const ef_context *context, ef_source *source,
                        const endofit_options *options, endofit_table *table)
{
    const char *encoding = ef_option_text(options, EF_OPTION_ENCODING);
    if (!encoding)
        return ef_read_delimited(context, source, options, table);
    ef_source *decoded = ef_source_decode(context, source, encoding);
    if (!decoded)
        return false;
    bool done = ef_read_delimited(context, decoded, options, table);
    decoded->close(decoded);
    return done;
}

static bool read_path(const ef_context *context, const char *path, const endofit_options *options,
                      endofit_table *table)
{
    ef_source *source = ef_source_open(context, path);
    if (!source)
        return false;
    ef_context own = ef_with_pool(context, &table->pool);
    table->file = ef_string_copy(&own, source->name);
    bool done = table->file && read_format(context, source, options, table);
    source->close(source);
    return done;
}

endofit_table *endofit_table_read(const char *const *paths, size_t n_paths,
                                  const endofit_options *options, endofit_error *error)
{
    static const endofit_options DEFAULTS;
    if (!options)
        options = &DEFAULTS;
    endofit_table *table = endofit_table_new(0, error);
    if (!table)
        return NULL;
    ef_pool scratch = {0};
    ef_context context = ef_begin_with(options, &scratch, error);
    bool done = n_paths == 1
                    ? read_path(&context, paths[0], options, table)
                    : ef_fail(&context, ENDOFIT_BAD_USAGE, "give one data file, not %zu", n_paths);
    ef_pool_free(&scratch);
    if (done)
        return table;
    endofit_table_free(table);
    return NULL;
}

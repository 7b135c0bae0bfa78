/* Scenarios written in a test, as files. */
#ifndef TESTS_SIMULATE_SCENARIO_FILE_H
#define TESTS_SIMULATE_SCENARIO_FILE_H

#include "base/text.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The caller removes it. */
static inline const char *scenario_file(const ef_context *context, const char *text)
{
    char *path = (char *)ef_print(context, "%s/scenario-XXXXXX", P_tmpdir);
    assert_int_equal(close(mkstemp(path)), 0);
    assert_true(endofit_write_file(path, text, context->error));
    return path;
}

/* Both free `options`. */
static inline endofit_table *data_of(const ef_context *context, const char *text,
                                     endofit_options *options, endofit_error *error)
{
    const char *path = scenario_file(context, text);
    endofit_table *table = endofit_simulate_data(path, options, error);
    endofit_options_free(options);
    unlink(path);
    return table;
}

static inline endofit_simulation *study_of(const ef_context *context, const char *text,
                                           endofit_options *options, endofit_error *error)
{
    const char *path = scenario_file(context, text);
    endofit_simulation *simulation = endofit_simulate(path, options, error);
    endofit_options_free(options);
    unlink(path);
    return simulation;
}

#endif

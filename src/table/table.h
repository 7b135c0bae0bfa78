/* Tables in memory. File readers, which fill them, are in src/read. */
#ifndef EF_TABLE_TABLE_H
#define EF_TABLE_TABLE_H

#include "base/context.h"

typedef struct {
    /* Numbers, or codes and levels. Levels made from text are in byte order. */
    endofit_column view;
    /* The number that each level stands for where a file has value labels, otherwise NULL. A
     * labelled column is a factor as a term, and its numbers in arithmetic. */
    const double *level_values; /* [view.n_levels] */
    /* Why no model may use this column, as a whole message, or NULL. Stray text among numbers is
     * recorded here, so that it is an error only for a column that is used. */
    const char *problem;
} ef_column;

struct endofit_table {
    size_t n_rows;
    ef_column *columns;
    size_t n_columns;
    ef_pool pool;
};

/* The column of that name, matched exactly or else ignoring case when that is unique. Fails with a
 * suggestion if there is none, and with the column's problem if it has one. */
const ef_column *ef_table_find(const ef_context *context, const endofit_table *table,
                               const char *name);

/* Where a row came from, for messages: "cohort.csv, line 18", or "row 17" without a file. */
const char *ef_table_locate(const ef_context *context, const endofit_table *table, size_t row);

#endif

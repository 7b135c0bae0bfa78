/* Splits a table that is too wide for the page into several, which each repeat its first column. */
#include "report/render.h"

static bool row_is_empty(const ef_cell *row, size_t from, size_t to)
{
    for (size_t j = from; j < to; j++)
        if (row[j].kind != EF_CELL_TEXT || *row[j].text)
            return false;
    return true;
}

static void add_part(ef_document *document, const ef_block *table, size_t from, size_t to)
{
    ef_document_table(document, 1 + to - from);
    for (size_t first = 0; first < table->n_cells; first += table->n_columns) {
        const ef_cell *row = table->cells + first;
        if (first > 0 && row_is_empty(row, from, to))
            continue;
        ef_document_cell(document, row[0]);
        ef_document_cells(document, row + from, to - from);
    }
}

static void add_parts(ef_document *document, const ef_block *table)
{
    size_t labels = EF_COLUMN_GAP + ef_column_width(document->context, table, 0);
    size_t from = 1, width = labels;
    for (size_t j = 1; j < table->n_columns; j++) {
        size_t column = EF_COLUMN_GAP + ef_column_width(document->context, table, j);
        /* Beside very long names no split would fit, so each part keeps at least two columns. */
        if (j > from + 1 && width + column > EF_PAGE_WIDTH) {
            add_part(document, table, from, j);
            from = j;
            width = labels;
        }
        width += column;
    }
    add_part(document, table, from, table->n_columns);
}

ef_document ef_wrap_tables(const ef_document *document)
{
    ef_document wrapped = {.context = document->context};
    for (size_t i = 0; i < document->n_blocks && !ef_failed(document->context); i++) {
        if (document->blocks[i].wraps)
            add_parts(&wrapped, &document->blocks[i]);
        else
            ef_document_add(&wrapped, document->blocks[i]);
    }
    return wrapped;
}

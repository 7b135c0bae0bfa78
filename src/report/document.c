#include "report/document.h"

#include "base/text.h"

void ef_document_add(ef_document *document, ef_block block)
{
    if (ef_failed(document->context))
        return;
    ef_block *blocks =
        ef_grow(document->context, document->blocks, document->n_blocks, sizeof block);
    if (!blocks)
        return;
    blocks[document->n_blocks++] = block;
    document->blocks = blocks;
}

void ef_document_print(ef_document *document, ef_block_kind kind, const char *format, ...)
{
    ef_text text = {.context = document->context};
    va_list arguments;
    va_start(arguments, format);
    ef_text_vprint(&text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] == '\n')
            text.bytes[i] = ' ';
    ef_document_add(document, (ef_block){.kind = kind, .text = ef_text_string(&text)});
}

void ef_document_table(ef_document *document, size_t n_columns)
{
    ef_document_add(document, (ef_block){.kind = EF_BLOCK_TABLE, .n_columns = n_columns});
}

void ef_document_wrapping_table(ef_document *document, size_t n_columns)
{
    ef_document_add(document,
                    (ef_block){.kind = EF_BLOCK_TABLE, .n_columns = n_columns, .wraps = true});
}

void ef_document_cell(ef_document *document, ef_cell cell)
{
    if (ef_failed(document->context))
        return;
    ef_block *table = &document->blocks[document->n_blocks - 1];
    ef_cell *cells = ef_grow(document->context, table->cells, table->n_cells, sizeof cell);
    if (!cells)
        return;
    cells[table->n_cells++] = cell;
    table->cells = cells;
}

void ef_document_cells(ef_document *document, const ef_cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ef_document_cell(document, cells[i]);
}

void ef_document_header(ef_document *document, const char *const *names, size_t n_columns)
{
    ef_document_table(document, n_columns);
    for (size_t i = 0; i < n_columns; i++)
        ef_document_cell(document, ef_cell_text(names[i]));
}

bool ef_is_item(const ef_document *document, size_t index)
{
    return index < document->n_blocks && document->blocks[index].kind == EF_BLOCK_ITEM;
}

bool ef_column_is_numeric(const ef_block *table, size_t column)
{
    for (size_t i = column; i < table->n_cells; i += table->n_columns)
        if (table->cells[i].kind != EF_CELL_TEXT)
            return true;
    return false;
}

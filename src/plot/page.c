/* One web page, which loads nothing and runs nothing. */
#include "plot/plots.h"
#include "plot/svg.h"

#include <string.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    "body { max-width: 900px; margin: 2rem auto; padding: 0 1rem; color: #1f2933;\n"
    "  background: #fff; font: 15px/1.5 Helvetica, Arial, sans-serif; overflow-wrap: break-word }\n"
    "h1 { font-size: 1.6rem; line-height: 1.25 }\n"
    "h2 { font-size: 1.15rem; margin: 2.2rem 0 .6rem; border-bottom: 1px solid #d5d9de }\n"
    "ul { padding-left: 1.2rem }\n"
    ".table { overflow-x: auto; margin: .8rem 0 }\n"
    "table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .2rem .6rem; text-align: left; max-width: 22rem }\n"
    "th { border-bottom: 1px solid #52606d }\n"
    "tbody tr:nth-child(even) { background: #f4f6f8 }\n"
    ".number { text-align: right }\n"
    "td.number { white-space: nowrap }\n"
    ".alert, .warnings { padding: .7rem 1rem; border-left: 4px solid #e69f00; background: #fff8e8 "
    "}\n"
    ".warnings { padding-left: 2rem }\n"
    ".alert { border-color: #b42318; background: #fdeceb; font-weight: bold }\n"
    "figure { margin: 0; break-inside: avoid }\n"
    "figure > svg { width: 100%; height: auto }\n"
    "figcaption { color: #52606d; margin-bottom: .6rem }\n"
    "pre { white-space: pre-wrap; padding: .7rem 1rem; background: #f4f6f8 }\n"
    "</style>\n";

static void element(ef_text *page, const char *name, const char *attributes, const char *text)
{
    ef_text_print(page, "<%s%s>", name, attributes);
    ef_put_markup(page, text);
    ef_text_print(page, "</%s>\n", name);
}

static void write_table(ef_text *page, const ef_block *table)
{
    bool *numeric = EF_NEW(page->context, bool, table->n_columns);
    if (!numeric)
        return;
    for (size_t j = 0; j < table->n_columns; j++)
        numeric[j] = ef_column_is_numeric(table, j);
    ef_text_put(page, "<div class=\"table\"><table><thead>\n");
    for (size_t first = 0; first < table->n_cells; first += table->n_columns) {
        ef_text_put(page, "<tr>");
        for (size_t j = 0; j < table->n_columns; j++)
            element(page, first ? "td" : "th", numeric[j] ? " class=\"number\"" : "",
                    ef_cell_string(page->context, table->cells[first + j]));
        ef_text_put(page, first ? "</tr>\n" : "</tr></thead><tbody>\n");
    }
    ef_text_put(page, "</tbody></table></div>\n");
}

static bool follows_warnings_heading(const ef_document *document, size_t index)
{
    return index > 0 && document->blocks[index - 1].kind == EF_BLOCK_HEADING &&
           strcmp(document->blocks[index - 1].text, "Warnings") == 0;
}

static void write_blocks(ef_text *page, const ef_document *document)
{
    static const char *const ELEMENTS[] = {[EF_BLOCK_TITLE] = "h1",
                                           [EF_BLOCK_HEADING] = "h2",
                                           [EF_BLOCK_PARAGRAPH] = "p",
                                           [EF_BLOCK_ITEM] = "li",
                                           [EF_BLOCK_ALERT] = "p"};
    for (size_t i = 0; i < document->n_blocks; i++) {
        const ef_block *block = &document->blocks[i];
        bool item = ef_is_item(document, i);
        if (item && !ef_is_item(document, i - 1))
            ef_text_put(page, follows_warnings_heading(document, i) ? "<ul class=\"warnings\">\n"
                                                                    : "<ul>\n");
        if (block->kind == EF_BLOCK_TABLE)
            write_table(page, block);
        else
            element(page, ELEMENTS[block->kind],
                    block->kind == EF_BLOCK_ALERT ? " class=\"alert\"" : "", block->text);
        if (item && !ef_is_item(document, i + 1))
            ef_text_put(page, "</ul>\n");
    }
}

static void write_figures(ef_text *page, const ef_gallery *gallery)
{
    for (const ef_figure *figure = gallery->figures; figure; figure = figure->next) {
        element(page, "h2", "", figure->title);
        ef_text_put(page, "<figure>\n");
        element(page, "figcaption", "", figure->caption);
        if (figure->charts)
            ef_svg_figure(page, figure);
        ef_text_put(page, "</figure>\n");
    }
}

/* Line by line, since a quoted formula may hold line breaks. */
static void write_command(ef_text *page, const char *command)
{
    ef_text_put(page, "<pre><code>");
    while (*command) {
        size_t length = strcspn(command, "\n\t");
        ef_put_markup(page, ef_print(page->context, "%.*s", (int)length, command));
        command += length;
        if (*command)
            ef_text_add(page, command++, 1);
    }
    ef_text_put(page, "</code></pre>\n");
}

void ef_write_page(ef_text *page, const endofit_subject *subject, const ef_document *document,
                   const ef_gallery *gallery)
{
    ef_text_put(page, HEAD);
    element(page, "title", "", document->n_blocks ? document->blocks[0].text : "endofit");
    ef_text_put(page, "</head>\n<body>\n");
    write_blocks(page, document);
    write_figures(page, gallery);
    element(page, "h2", "", "A paragraph on the methods, to adapt");
    element(page, "p", "", ef_methods_paragraph(page->context, subject));
    element(page, "h2", "", "How this page was made");
    element(page, "p", "",
            ef_print(page->context, "With endofit %s%s", endofit_version(),
                     subject->command ? ", by this command:" : "."));
    if (subject->command)
        write_command(page, subject->command);
    ef_text_put(page, "</body>\n</html>\n");
}

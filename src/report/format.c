#include "report/result.h"

char *endofit_result_format(const endofit_result *result, endofit_format format,
                            endofit_error *error)
{
    ef_pool pool = {0};
    ef_context context = ef_begin(&pool, error);
    char *text = NULL;
    if (format == ENDOFIT_FORMAT_JSON) {
        ef_json root = ef_json_begin(&context);
        ef_result_json(root, result);
        text = ef_json_export(root);
    } else if (format == ENDOFIT_FORMAT_TEXT) {
        ef_document document = {.context = &context};
        ef_describe_result(&document, result);
        text = ef_render_text(&document);
    } else {
        ef_fail(&context, ENDOFIT_BAD_USAGE, "%d is not an endofit_format", (int)format);
    }
    ef_pool_free(&pool);
    return text;
}

#include "base/context.h"

bool endofit_write_plot(const endofit_subject *subject, const char *path, endofit_error *error)
{
    (void)subject;
    ef_context context = ef_begin(NULL, error);
    return ef_fail(&context, ENDOFIT_BAD_USAGE, "this build cannot draw %s", path);
}

bool endofit_write_report(const endofit_subject *subject, const char *path, endofit_error *error)
{
    return endofit_write_plot(subject, path, error);
}

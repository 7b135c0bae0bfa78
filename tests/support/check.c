#include "support/check.h"

#include <math.h>
#include <string.h>

void check_near(double got, double want, double tolerance, const char *what, const char *file,
                int line)
{
    if (fabs(got - want) <= tolerance)
        return;
    print_error("%s is %.17g, not %.17g within %.3g\n", what, got, want, tolerance);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("'%s' is not in: %s\n", part, text ? text : "(null)");
    _fail(file, line);
}

typedef struct {
    ef_context context;
    ef_pool pool;
    endofit_error error;
} fixture;

int open_context(void **state)
{
    fixture *made = test_calloc(1, sizeof *made);
    made->context = ef_begin(&made->pool, &made->error);
    *state = made;
    return 0;
}

int close_context(void **state)
{
    fixture *made = *state;
    ef_pool_free(&made->pool);
    test_free(made);
    return 0;
}

endofit_options *options_of(const char *name, ...)
{
    endofit_error error;
    endofit_options *options = endofit_options_new(&error);
    assert_non_null(options);
    va_list arguments;
    va_start(arguments, name);
    bool set = true;
    for (; name && set; name = va_arg(arguments, const char *))
        set = endofit_options_set(options, name, va_arg(arguments, const char *), &error);
    va_end(arguments);
    if (!set)
        fail_msg("%s", error.message);
    return options;
}

/* Prints the median seconds of a library call, reading excluded.
 *
 *     bench_timer REPEATS DATA [OPTION VALUE]...
 */
#include <endofit.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_REPEATS = 1000
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    long repeats = argc >= 3 ? strtol(argv[1], NULL, 10) : 0;
    if (repeats < 1 || repeats > MOST_REPEATS) {
        (void)fputs("usage: bench_timer REPEATS DATA [OPTION VALUE]...\n", stderr);
        return 2;
    }
    endofit_error error;
    endofit_options *options = endofit_options_new(&error);
    for (int i = 3; i + 1 < argc && !error.code; i += 2)
        endofit_options_set(options, argv[i], argv[i + 1], &error);
    const char *path = argv[2];
    endofit_table *table = error.code ? NULL : endofit_table_read(&path, 1, options, &error);

    double seconds[MOST_REPEATS];
    for (long i = 0; i < repeats && !error.code; i++) {
        double start = now();
        endofit_result_free(endofit_fit(table, options, &error));
        seconds[i] = now() - start;
    }
    endofit_table_free(table);
    endofit_options_free(options);
    if (error.code) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    qsort(seconds, (size_t)repeats, sizeof *seconds, ascending);
    printf("%.6f\n", seconds[repeats / 2]);
    return 0;
}

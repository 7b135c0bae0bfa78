#ifndef EF_BASE_THREADS_H
#define EF_BASE_THREADS_H

#ifdef _OPENMP
#include <omp.h>
#endif
#include <time.h>

/* This thread's number in the innermost parallel region, from 0. */
static inline int ef_thread_number(void)
{
#ifdef _OPENMP
    return omp_get_thread_num();
#else
    return 0;
#endif
}

static inline double ef_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif

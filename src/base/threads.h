#ifndef EF_BASE_THREADS_H
#define EF_BASE_THREADS_H

#ifdef _OPENMP
#include <omp.h>
#endif

/* This thread's number in the innermost parallel region, from 0. */
static inline int ef_thread_number(void)
{
#ifdef _OPENMP
    return omp_get_thread_num();
#else
    return 0;
#endif
}

#endif

/* Random numbers that depend on a seed and a stream's number alone, never on threads. */
#ifndef EF_MATH_RANDOM_H
#define EF_MATH_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t seed, stream, counter;
    uint64_t bits[4];
    size_t unused;
} ef_random;

static inline ef_random ef_random_stream(uint64_t seed, uint64_t stream)
{
    return (ef_random){.seed = seed, .stream = stream};
}

/* Strictly between 0 and 1. */
double ef_random_uniform(ef_random *random);

void ef_random_normals(ef_random *random, size_t n, double *out);

#endif

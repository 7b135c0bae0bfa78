#include "math/random.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

double ef_random_uniform(ef_random *random)
{
    if (random->unused == 0) {
        philox4x64_ctr_t counter = {{random->counter++}};
        philox4x64_key_t key = {{random->seed, random->stream}};
        philox4x64_ctr_t bits = philox4x64(counter, key);
        memcpy(random->bits, bits.v, sizeof random->bits);
        random->unused = 4;
    }
    return ((double)(int64_t)(random->bits[--random->unused] >> 12) + 0.5) * 0x1p-52;
}

/* Marsaglia's polar method. */
void ef_random_normals(ef_random *random, size_t n, double *out)
{
    for (size_t i = 0; i < n;) {
        double u = 2 * ef_random_uniform(random) - 1;
        double v = 2 * ef_random_uniform(random) - 1;
        double square = u * u + v * v;
        if (square >= 1)
            continue;
        double factor = sqrt(-2 * log(square) / square);
        out[i++] = u * factor;
        if (i < n)
            out[i++] = v * factor;
    }
}

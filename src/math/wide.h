/* Products of many columns with many, for processors with AVX-512. */
#ifndef EF_MATH_WIDE_H
#define EF_MATH_WIDE_H

#include "math/columns.h"

/* Does ef_cross's work for the leading rows, and returns how many it took. That is 0 where the
 * columns are few or the processor lacks AVX-512. */
size_t ef_cross_wide(size_t n, ef_columns a, const double *weights, ef_columns b, bool upper,
                     double *out, size_t stride);

#endif

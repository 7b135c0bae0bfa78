/* The wedges from which a bivariate normal probability is put together. */
#ifndef EF_MATH_BIVARIATE_WEDGE_H
#define EF_MATH_BIVARIATE_WEDGE_H

#include "math/bivariate.h"

/* For independent standard normal X and Y and a point (h, u) = (|index|, |conditional|), the wedge
 * is X > h, Y > X u / h. Its probability is Phi(-h) / 2 - T(h, u / h), where T is Owen's function.
 * Every result is divided by a density, so that none underflows. */
typedef struct {
    ef_bivariate_rows index, conditional;             /* given; not both zero */
    ef_bivariate_rows index_mills, conditional_mills; /* Phi(-h) / phi(h) and Phi(-u) / phi(u) */
    ef_bivariate_rows mass;                           /* the probability over phi(h) phi(u) */
} ef_wedges;

void ef_measure_wedges(size_t n, ef_wedges *wedges);

#endif

#include "math/distribution.h"

#include <math.h>

/* Inside R these functions come from R itself. */
#ifndef EF_INSIDE_R
#define MATHLIB_STANDALONE
#endif
#include <Rmath.h>

/* Rmath prints when an argument is out of range, so none gets that far. */

double ef_critical_value(double level, double df)
{
    return df > 0 && level > 0 && level < 1 ? qt((1 - level) / 2, df, 0, 0) : NAN;
}

double ef_wald_p_value(double statistic, double df, double residual_df)
{
    return statistic >= 0 && df > 0 && residual_df > 0 ? pf(statistic / df, df, residual_df, 0, 0)
                                                       : NAN;
}

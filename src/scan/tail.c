#include "scan/tail.h"

#include <math.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

double ef_wald_neg_log_10_p(double statistic, double df, double residual_df)
{
    /* Rmath prints when an argument is out of range. */
    if (!(statistic >= 0 && df > 0 && residual_df > 0))
        return NAN;
    return -pf(statistic / df, df, residual_df, 0, 1) / M_LN10;
}

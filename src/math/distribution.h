/* Tail probabilities and quantiles outside the row loop. Degrees of freedom may be INFINITY. */
#ifndef EF_MATH_DISTRIBUTION_H
#define EF_MATH_DISTRIBUTION_H

/* The half-width, in standard errors, of an interval at `level`. */
double ef_critical_value(double level, double df);

/* The p-value of a Wald statistic on `df` constraints: chi-square, or F where the covariance has
 * finite `residual_df`. */
double ef_wald_p_value(double statistic, double df, double residual_df);

#endif

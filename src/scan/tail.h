#ifndef EF_SCAN_TAIL_H
#define EF_SCAN_TAIL_H

/* -log10 of ef_wald_p_value, with no underflow. */
double ef_wald_neg_log_10_p(double statistic, double df, double residual_df);

#endif

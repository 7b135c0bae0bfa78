#include "math/normal.h"

#include "math/vector.h"

/* Up to here nothing underflows, even when squared. Beyond, the series below is exact. */
static const double FAR_TAIL = 25;

/* Phi(x) |x| / phi(x) for x below -FAR_TAIL: Abramowitz and Stegun 26.2.12. */
static double tail_series(double x)
{
    double sum = 1;
    for (int odd = 17; odd >= 1; odd -= 2)
        sum = 1 - odd * sum / (x * x);
    return sum;
}

EF_VECTORISED static void log_normal_cdf(size_t n, const double *x, double *log_cdf, double *hazard)
{
    /* A call spills every vector register, so each has a loop of its own. */
    double *tail = log_cdf;
    double *density = hazard;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double distance = fabs(x[i]) > FAR_TAIL ? FAR_TAIL : fabs(x[i]);
        tail[i] = 0.5 * erfc(distance * M_SQRT1_2);
        density[i] = -0.5 * distance * distance - EF_LOG_SQRT_2PI;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        density[i] = exp(density[i]);
    long far = 0;
#pragma omp simd reduction(+ : far)
    for (size_t i = 0; i < n; i++) {
        double cdf = x[i] < 0 ? tail[i] : 1 - tail[i];
        double lost_in_rounding = x[i] < 0 ? 0 : (1 - cdf) - tail[i];
        hazard[i] = density[i] / cdf;
        log_cdf[i] = log(cdf) + lost_in_rounding;
        far += fabs(x[i]) > FAR_TAIL;
    }
    for (size_t i = 0; far > 0 && i < n; i++) {
        if (x[i] > FAR_TAIL) {
            log_cdf[i] = hazard[i] = 0;
        } else if (x[i] < -FAR_TAIL) {
            hazard[i] = -x[i] / tail_series(x[i]);
            log_cdf[i] = -0.5 * x[i] * x[i] - EF_LOG_SQRT_2PI - log(hazard[i]);
        }
    }
}

void ef_log_normal_cdf(size_t n, const double *x, double *log_cdf, double *hazard)
{
    log_normal_cdf(n, x, log_cdf, hazard);
}

/* The treatment effects model and its covariate-specific extension:
 *
 *     r = (y - mean) / sigma,  q = 2z - 1
 *     log phi(r) - log sigma + log Phi(q (index + rho r) / sqrt(1 - rho^2))
 *
 * With t = atanh rho, the argument of Phi is q (index cosh t + r sinh t). Derivatives are first
 * taken with respect to r, and stand in the places of EF_MEAN until the last step. */
#include "likelihood/likelihood.h"
#include "math/normal.h"
#include "math/vector.h"

/* log phi(r) + log Phi(q (index cosh t + r sinh t)) */
EF_INLINE void selection(ef_block *block, const double *residual)
{
    const double *index = block->varying[EF_INDEX];
    double q = block->treated ? 1 : -1;
    double cosh_t = cosh(block->constant[EF_ATANH_RHO]);
    double sinh_t = sinh(block->constant[EF_ATANH_RHO]);
    ef_rows margin;
    ef_rows hazard;
#pragma omp simd
    for (size_t i = 0; i < block->n; i++)
        margin[i] = q * (index[i] * cosh_t + residual[i] * sinh_t);
    ef_log_normal_cdf(block->n, margin, block->loglik, hazard);

#pragma omp simd
    for (size_t i = 0; i < block->n; i++) {
        double slope = q * hazard[i];
        double curvature = -hazard[i] * (hazard[i] + margin[i]);
        double turn = index[i] * sinh_t + residual[i] * cosh_t; /* d(q margin) / dt */
        block->loglik[i] -= 0.5 * residual[i] * residual[i] + EF_LOG_SQRT_2PI;
        block->first[EF_MEAN][i] = slope * sinh_t - residual[i];
        block->first[EF_INDEX][i] = slope * cosh_t;
        block->first[EF_ATANH_RHO][i] = slope * turn;
        ef_second(block, EF_MEAN, EF_MEAN)[i] = curvature * sinh_t * sinh_t - 1;
        ef_second(block, EF_MEAN, EF_INDEX)[i] = curvature * sinh_t * cosh_t;
        ef_second(block, EF_INDEX, EF_INDEX)[i] = curvature * cosh_t * cosh_t;
        ef_second(block, EF_MEAN, EF_ATANH_RHO)[i] = curvature * sinh_t * turn + slope * cosh_t;
        ef_second(block, EF_INDEX, EF_ATANH_RHO)[i] = curvature * cosh_t * turn + slope * sinh_t;
        ef_second(block, EF_ATANH_RHO, EF_ATANH_RHO)[i] =
            curvature * turn * turn + hazard[i] * margin[i];
    }
}

/* The chain rule from r to the mean and log sigma, and the density's factor 1 / sigma. */
EF_INLINE void location_and_scale(ef_block *block, const double *residual)
{
    double log_sigma = block->constant[EF_LOG_SIGMA];
    double precision = exp(-log_sigma);
    static const ef_predictor others[] = {EF_INDEX, EF_ATANH_RHO};
    for (size_t other = 0; other < 2; other++) {
        double *with_mean = ef_second(block, EF_MEAN, others[other]);
        double *with_sigma = ef_second(block, EF_LOG_SIGMA, others[other]);
#pragma omp simd
        for (size_t i = 0; i < block->n; i++) {
            with_sigma[i] = -residual[i] * with_mean[i];
            with_mean[i] *= -precision;
        }
    }
#pragma omp simd
    for (size_t i = 0; i < block->n; i++) {
        double slope = block->first[EF_MEAN][i];
        double curvature = ef_second(block, EF_MEAN, EF_MEAN)[i];
        double stretch = residual[i] * curvature + slope;
        block->loglik[i] -= log_sigma;
        block->first[EF_MEAN][i] = -slope * precision;
        block->first[EF_LOG_SIGMA][i] = -slope * residual[i] - 1;
        ef_second(block, EF_MEAN, EF_MEAN)[i] = curvature * precision * precision;
        ef_second(block, EF_MEAN, EF_LOG_SIGMA)[i] = stretch * precision;
        ef_second(block, EF_LOG_SIGMA, EF_LOG_SIGMA)[i] = stretch * residual[i];
    }
}

EF_VECTORISED static void evaluate(ef_block *block)
{
    double precision = exp(-block->constant[EF_LOG_SIGMA]);
    ef_rows residual;
#pragma omp simd
    for (size_t i = 0; i < block->n; i++)
        residual[i] = (block->outcome[i] - block->varying[EF_MEAN][i]) * precision;
    selection(block, residual);
    location_and_scale(block, residual);
}

/* tanh 7 is 0.999998. */
const ef_likelihood ef_continuous = {.evaluate = evaluate, .largest_atanh_rho = 7};

/* A result while it is being filled in. */
#ifndef EF_INFER_REPORT_H
#define EF_INFER_REPORT_H

#include "estimate/methods.h"
#include "infer/summary.h"

typedef struct {
    const ef_context *context; /* for working memory */
    const ef_context *keep;    /* for all that the result points to */
    const ef_request *request;
    const ef_fit *fit;
    const ef_summary *summary;
    endofit_result *result;
} ef_report;

/* An empty result, whose memory comes from `*pool`. */
endofit_result *ef_result_new(const ef_context *context, ef_pool **pool);

/* Each of these fills in some of the result; later ones read what earlier ones wrote. */
bool ef_report_sample(const ef_report *report);
bool ef_report_estimates(const ef_report *report);
bool ef_report_maxima(const ef_report *report);
bool ef_report_tests(const ef_report *report);
bool ef_report_warnings(const ef_report *report);

/* The overall test of that name, or NULL. */
const endofit_test *ef_result_test(const endofit_result *result, const char *name);

#endif

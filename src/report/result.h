/* A fit's report, in pieces that the reports of several fits can share. */
#ifndef EF_REPORT_RESULT_H
#define EF_REPORT_RESULT_H

#include "report/document.h"
#include "report/json.h"

/* Fills an empty JSON object. */
void ef_result_json(ef_json object, const endofit_result *result);

/* The table for CSV: its header, then the rows of each fit or failed method. */
void ef_tidy_begin(ef_document *document);
void ef_tidy_result(ef_document *document, const endofit_result *result);
void ef_tidy_failure(ef_document *document, const char *method);

/* The whole page. A section that the result has nothing for is left out. */
void ef_describe_result(ef_document *document, const endofit_result *result);

/* List items that say which rows and terms were used. */
void ef_describe_sample(ef_document *document, const endofit_sample *sample);

/* The sections on tests, the likelihood and its maxima. */
void ef_describe_tests(ef_document *document, const endofit_result *result);
void ef_describe_likelihood(ef_document *document, const endofit_result *result);

#endif

/* What every public *_format function does. */
#ifndef EF_REPORT_FORMAT_H
#define EF_REPORT_FORMAT_H

#include "report/document.h"
#include "report/json.h"

/* The three shapes of a report on `subject`. */
typedef struct {
    void (*describe)(ef_document *document, const void *subject); /* text, Markdown and LaTeX */
    void (*tabulate)(ef_document *document, const void *subject); /* CSV: one tidy table */
    void (*json)(ef_json object, const void *subject);
} ef_reporter;

/* A whole public call. The user frees the text with endofit_free. */
char *ef_format(const ef_reporter *reporter, const void *subject, endofit_format format,
                endofit_error *error);

#endif

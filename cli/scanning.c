#include "scanning.h"

#include "io.h"

#include <math.h>

cli_status cli_finish_scan(const cli_call *call, endofit_scan_summary *summary,
                           const endofit_error *error)
{
    if (!summary)
        return cli_fail(error);
    const char *out = cli_value(call, "out");
    for (size_t i = 0; i < summary->n_notes; i++)
        cli_note("%s", summary->notes[i]);
    if (out)
        cli_note("Tested %zu of %zu variants, and refitted %zu of them in full.", summary->n_tested,
                 summary->n_variants, summary->n_refitted);
    if (!isnan(summary->inflation))
        cli_note("Genomic inflation factor: %.3f", summary->inflation);
    endofit_scan_summary_free(summary);
    return out ? cli_write_pictures(call, (endofit_subject){.scan = out}) : CLI_OK;
}

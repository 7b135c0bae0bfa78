/* The plots of one fit. */
#include "plot/plots.h"

void ef_plot_fit(ef_gallery *gallery, const endofit_subject *subject)
{
    endofit_attempt fit = {subject->result->method, subject->result, NULL};
    ef_plot_forest(gallery, &(endofit_comparison){&fit, 1}, "");
    ef_plot_smooths(gallery, subject->result);
}

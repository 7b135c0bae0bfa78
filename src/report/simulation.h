#ifndef EF_REPORT_SIMULATION_H
#define EF_REPORT_SIMULATION_H

#include "report/document.h"

/* The whole page. */
void ef_describe_simulation(ef_document *document, const endofit_simulation *simulation);

#endif

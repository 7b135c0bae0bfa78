/* Text to double, correctly rounded and several times faster than strtod. */
#ifndef EF_READ_NUMBER_H
#define EF_READ_NUMBER_H

#ifdef __cplusplus
extern "C" {
#endif

#include "table/cell.h"

/* An ef_number_parser on fast_float. */
bool ef_parse_decimal_fast(ef_cell cell, char mark, double *number);

#ifdef __cplusplus
}
#endif

#endif

#include "read/number.h"

#include <cmath>
#include <fast_float/fast_float.h>

bool ef_parse_decimal_fast(ef_cell cell, char mark, double *number)
{
    const char *end = cell.bytes + cell.length;
    const fast_float::parse_options options(fast_float::chars_format::general, mark);
    const auto result = fast_float::from_chars_advanced(cell.bytes, end, *number, options);
    return result.ec == std::errc() && result.ptr == end && std::isfinite(*number);
}

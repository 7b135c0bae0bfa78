/* One reader for each file format. It fills an empty table that has its `file`. */
#ifndef EF_READ_FORMATS_H
#define EF_READ_FORMATS_H

#include "base/options.h"
#include "read/source.h"

bool ef_read_delimited(const ef_context *context, ef_source *source, const endofit_options *options,
                       endofit_table *table);

#endif

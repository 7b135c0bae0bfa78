/* A BGEN file, and perhaps its .sample file. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_part rest = {(const char *)data, size};
    endofit_options *options = fuzz_options();
    endofit_error error;
    endofit_options_set(options, "bgen", fuzz_write("input.bgen", fuzz_take(&rest)), &error);
    if (rest.bytes)
        endofit_options_set(options, "sample", fuzz_write("input.sample", rest), &error);
    fuzz_check_error(true, &error);
    fuzz_read_genotypes(options);
    endofit_options_free(options);
    return 0;
}

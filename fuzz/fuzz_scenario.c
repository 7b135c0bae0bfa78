/* A scenario file, through to a small data set. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_write("input.scenario", (fuzz_part){(const char *)data, size});
    endofit_options *options = fuzz_options();
    endofit_error error;
    fuzz_require(endofit_options_set(options, "n", "10", &error), error.message);
    fuzz_finish_table(endofit_simulate_data(path, options, &error), &error);
    endofit_options_free(options);
    return 0;
}

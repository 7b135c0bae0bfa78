/* A text file, or two to join on the column id. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_part rest = {(const char *)data, size};
    const char *paths[2] = {fuzz_write("first.csv", fuzz_take(&rest))};
    endofit_options *options = fuzz_options();
    endofit_error error;
    if (rest.bytes) {
        paths[1] = fuzz_write("second.csv", rest);
        fuzz_require(endofit_options_set(options, "by", "id", &error), error.message);
    }
    fuzz_finish_table(endofit_table_read(paths, paths[1] ? 2 : 1, options, &error), &error);
    endofit_options_free(options);
    return 0;
}

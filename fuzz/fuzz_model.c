/* A saved model, through to its predictions. */
#include "harness.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *saved = fuzz_string((fuzz_part){(const char *)data, size});
    endofit_options *options = fuzz_options();
    endofit_error error;
    fuzz_finish_table(endofit_predict(saved, fuzz_table(), options, &error), &error);
    endofit_options_free(options);
    free(saved);
    return 0;
}

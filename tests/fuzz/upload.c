/* An upload as a whole: archives, compression, odd names and layouts, and several ranks. Unlike the
 * other targets it changes paths too. */
#include "support/worker.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worker_run(fuzz_text(data, size), NULL);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return seed % 3 == 0 ? LLVMFuzzerMutate(data, size, max_size)
                         : bundle_mutate(data, size, max_size, seed, "*");
}

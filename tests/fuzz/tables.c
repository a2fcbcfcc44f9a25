/* The vendor's CSV tables and JSON results, and the profiler's own description files, alone or
 * joined to a trace. */
#include "support/worker.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worker_run(fuzz_text(data, size), NULL);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return bundle_mutate(data, size, max_size, seed, "!(*trace_view.json)");
}

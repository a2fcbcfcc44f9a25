/* SuperKernel's logs, beside the graph that they describe or in its place. */
#include "support/worker.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worker_run(fuzz_text(data, size), worker_ask_task_graph);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return bundle_mutate(data, size, max_size, seed, "*.log");
}

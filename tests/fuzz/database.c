/* The unified database, the vendor's results in SQLite, and the sqlite/ folders of msprof. Most
 * seeds are SQL (see bundle.h), so the changes fall on the rows that we read, not on SQLite's
 * pages. */
#include "support/worker.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worker_run(fuzz_text(data, size), NULL);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return bundle_mutate(data, size, max_size, seed, "*.db");
}

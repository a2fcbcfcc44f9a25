/* Pickles: allocator snapshots and flight records, alone and as a job. */
#include "npuscope/artifact/hang.h"
#include "npuscope/artifact/snapshot.h"
#include "support/worker.h"

static void ask(const struct artifact *artifact, struct json_writer *json)
{
    static const struct table *const tables[] = {
        &snapshot_site_table,  &snapshot_stack_table, &snapshot_segment_table, &snapshot_leak_table,
        &snapshot_point_table, &snapshot_step_table,  &flight_entry_table,     NULL};
    worker_write_tables(artifact, tables, json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worker_run(fuzz_text(data, size), ask);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return bundle_mutate(data, size, max_size, seed, "*");
}

/* Kernel objects and their meta, companions, saved launches, operator profiles and simulations. */
#include "npuscope/artifact/kernel.h"
#include "support/worker.h"

static void ask(const struct artifact *artifact, struct json_writer *json)
{
    static const struct table *const tables[] = {&op_block_table, &op_metric_table,
                                                 &simulated_instruction_table,
                                                 &simulated_line_table, NULL};
    worker_write_tables(artifact, tables, json);
    json_write_bool(json, NULL,
                    kernel_artifact_matches(artifact, text_of("aclnnGather"), text_of("Gather")));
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

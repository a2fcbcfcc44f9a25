/* PyPTO's programs, passes, topologies and task times, and the pieces of them that are drawn. */
#include "npuscope/artifact/op_graph.h"
#include "npuscope/artifact/op_run.h"
#include "support/worker.h"

enum {
    DRAWN_NODES = 6
};

static void ask_graph(const struct store *store, struct json_writer *json)
{
    struct op_graph graph = op_graph_of(store);
    for (uint32_t function = 0; function < graph.function_count; function++) {
        uint32_t ops = graph.functions[function].ops;
        struct op_view view = {function, NO_INDEX, .max_nodes = DRAWN_NODES};
        op_view_write(&graph, &view, json);
        view.focus = ops > 0 ? ops / 2 : NO_INDEX;
        view.is_expanded = true;
        op_view_write(&graph, &view, json);
    }
}

static void ask_run(const struct store *store, struct json_writer *json)
{
    struct op_run run = op_run_of(store);
    op_run_write_view(&run, NO_INDEX, DRAWN_NODES, json);
    json_open_object(json, NULL);
    op_run_write_summary(store, json);
    json_close_object(json);
}

static void ask(const struct artifact *artifact, struct json_writer *json)
{
    static const struct table *const tables[] = {&op_function_table,
                                                 &op_operation_table,
                                                 &op_tensor_table,
                                                 &op_colour_table,
                                                 &op_signature_table,
                                                 &op_change_table,
                                                 &op_opcode_change_table,
                                                 &op_task_table,
                                                 &op_core_table,
                                                 &op_leaf_table,
                                                 NULL};
    struct text kind = text_of(artifact->kind->name);
    worker_write_tables(artifact, tables, json);
    if (text_is(kind, "op_graph")) {
        ask_graph(artifact->capture->store, json);
    } else if (text_is(kind, "op_run") || text_is(kind, "op_topology")) {
        ask_run(artifact->capture->store, json);
    }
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

/* From a task to the call that launched it, the leaf function that it ran, and their source line.
 * A dynamic topology names these by hash; in a static run the task id is the call's colour. */
#include "npuscope/model/warning.h"
#include "tasks.h"

struct joiner {
    struct tasks *tasks;
    struct op_graph graph;
    struct map function_by_text; /* By the id, in the run's store, of its hash and of its name. */
    struct map call_by_key;      /* By function, and opmagic (dynamic) or colour (static). */
    uint32_t *located_op;        /* By function: its first operation with a source line. */
    uint32_t static_root;
};

/* NO_INDEX unless there is exactly one. */
static uint32_t only_root(const struct op_graph *graph)
{
    uint32_t root = NO_INDEX;
    for (uint32_t i = 0; i < graph->function_count; i++) {
        if (graph->functions[i].graphtype == OP_GRAPHTYPE_ROOT) {
            if (root != NO_INDEX) {
                return NO_INDEX;
            }
            root = i;
        }
    }
    return root;
}

bool tasks_take_recorded_topology(struct tasks *tasks, const struct store *program,
                                  struct error *error)
{
    struct op_graph graph = op_graph_of(program);
    uint32_t root = only_root(&graph);
    uint32_t row = NO_INDEX;
    size_t count;
    const struct recorded_dependency *recorded =
        store_rows(program, &recorded_dependency_table, &count);
    for (size_t i = 0; i < count; i++) {
        if (recorded[i].function != root) {
            continue;
        }
        if (recorded[i].successor != NO_VALUE) {
            array_add(&tasks->dependencies, (struct dependency){row, recorded[i].successor});
        } else if (!tasks_declare(tasks, 0, recorded[i].task, &row, error)) {
            return false;
        }
    }
    return tasks_resolve(tasks, error);
}

static uint32_t copy(const struct joiner *joiner, uint32_t id)
{
    return copy_string(joiner->tasks->store, joiner->graph.store, id);
}

static void index_function(struct joiner *joiner, uint32_t id)
{
    const struct op_function *function = &joiner->graph.functions[id];
    map_get_or_put(&joiner->function_by_text, copy(joiner, function->hash), id);
    map_get_or_put(&joiner->function_by_text, copy(joiner, function->name), id);
    joiner->located_op[id] = NO_INDEX;
    for (uint32_t row = function->first_op; row < function->first_op + function->ops; row++) {
        const struct op_operation *op = &joiner->graph.operations[row];
        if (text_is(store_text(joiner->graph.store, op->opcode), "CALL")) {
            int64_t key = joiner->tasks->summary.is_dynamic ? op->opmagic : op->colour;
            map_get_or_put(&joiner->call_by_key, map_pair(id, (uint32_t)key), row);
        }
        if (op->file && joiner->located_op[id] == NO_INDEX) {
            joiner->located_op[id] = row;
        }
    }
}

static uint32_t function_of(const struct joiner *joiner, uint32_t text)
{
    /* A hub task's leaf hash is 0, and so is the hash of the program's entry. */
    return text && !text_is(store_text(joiner->tasks->store, text), "0")
               ? map_get(&joiner->function_by_text, text)
               : NO_INDEX;
}

static void take_source(const struct joiner *joiner, uint32_t row, struct op_task *task)
{
    if (row == NO_INDEX) {
        return;
    }
    const struct op_operation *op = &joiner->graph.operations[row];
    task->label = task->label ? task->label : copy(joiner, op->label);
    if (!task->file) {
        task->file = copy(joiner, op->file);
        task->line = op->line;
    }
}

static void join_task(const struct joiner *joiner, struct op_task *task)
{
    bool is_dynamic = joiner->tasks->summary.is_dynamic;
    uint32_t root = is_dynamic ? function_of(joiner, task->root_hash) : joiner->static_root;
    uint32_t key = is_dynamic ? (uint32_t)task->call_opmagic : task->task;
    uint32_t call = map_get(&joiner->call_by_key, map_pair(root, key));
    uint32_t leaf = function_of(joiner, is_dynamic ? task->leaf_hash : task->leaf);
    if (call != NO_INDEX) {
        const struct op_operation *op = &joiner->graph.operations[call];
        task->root_function = root;
        task->call_index = op->index;
        task->call_opmagic = op->opmagic;
        leaf = is_dynamic || op->callee == NO_INDEX ? leaf : op->callee;
        take_source(joiner, call, task);
    }
    if (leaf != NO_INDEX) {
        task->leaf_function = leaf;
        task->leaf = copy(joiner, joiner->graph.functions[leaf].name);
        task->leaf_hash = copy(joiner, joiner->graph.functions[leaf].hash);
        take_source(joiner, joiner->located_op[leaf], task);
    }
}

void tasks_join(struct tasks *tasks, const struct store *program)
{
    struct joiner joiner = {.tasks = tasks, .graph = op_graph_of(program)};
    joiner.static_root = only_root(&joiner.graph);
    joiner.located_op = bulk_new(joiner.graph.function_count, sizeof *joiner.located_op);
    for (uint32_t i = 0; i < joiner.graph.function_count; i++) {
        index_function(&joiner, i);
    }
    for (size_t i = 0; i < tasks->rows.count; i++) {
        struct op_task *task = &tasks->rows.items[i];
        join_task(&joiner, task);
        warning_add(tasks->store, WARNING_UNJOINED_TASK,
                    task->start != NO_VALUE && task->leaf_function == NO_INDEX, tasks->path,
                    NO_VALUE,
                    "Task %u has no leaf function in this program. A dynamic run also needs its "
                    "dyn_topo.txt.",
                    task->task);
    }
    bulk_free(joiner.located_op);
    map_free(&joiner.function_by_text);
    map_free(&joiner.call_by_key);
}

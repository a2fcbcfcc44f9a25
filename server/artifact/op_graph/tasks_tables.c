/* The tables of a run, and its analysis as one document. */
#include <math.h>

#include "tasks.h"

static const struct column task_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct op_task, seq, COLUMN_INDEX, "The sequence that it belongs to."),
    COLUMN(struct op_task, task, COLUMN_INDEX, "Its number there."),
    COLUMN(struct op_task, leaf, COLUMN_STRING | OR_NULL, "The name of its leaf function."),
    COLUMN(struct op_task, leaf_hash, COLUMN_STRING | OR_NULL, "That function's hash."),
    COLUMN(struct op_task, core_type, COLUMN_STRING | OR_NULL, "The kind of core that runs it."),
    COLUMN(struct op_task, block, COLUMN_INDEX | OR_NULL, "The number of its core."),
    COLUMN(struct op_task, start_ns, COLUMN_INSTANT | OR_NULL,
           "Null, like its other times, if it was not timed."),
    COLUMN(struct op_task, duration_ns, COLUMN_INTEGER | OR_NULL, "How long it ran."),
    COLUMN(struct op_task, wait_schedule_ns, COLUMN_INTEGER | OR_NULL,
           "It was ready and its core was free."),
    COLUMN(struct op_task, wait_predecessor_ns, COLUMN_INTEGER | OR_NULL,
           "Its core was free, but its predecessors had not ended."),
    COLUMN(struct op_task, is_critical, COLUMN_FLAG, "It lies on the critical path."),
    COLUMN(struct op_task, slice, COLUMN_INDEX | OR_NULL, "On the artifact's timeline."),
    COLUMN(struct op_task, leaf_function, COLUMN_INDEX | OR_NULL,
           "A function of the program's artifact."),
    COLUMN(struct op_task, root_function, COLUMN_INDEX | OR_NULL,
           "The function there that calls it."),
    COLUMN(struct op_task, call_index, COLUMN_INDEX | OR_NULL, "The `index` of that call."),
    COLUMN(struct op_task, call_opmagic, COLUMN_INTEGER | OR_NULL, "The `opmagic` of that call."),
    COLUMN(struct op_task, label, COLUMN_STRING | OR_NULL, "The label that the source gave it."),
    COLUMN(struct op_task, file, COLUMN_STRING | OR_NULL, "The source file that it comes from."),
    COLUMN(struct op_task, line, COLUMN_INDEX | OR_NULL, "The line in that file."),
};

static const struct column core_columns[] = {
    COLUMN(struct op_core, block, COLUMN_INDEX, "The core's number."),
    COLUMN(struct op_core, core_type, COLUMN_STRING, "The kind of core."),
    COLUMN(struct op_core, tasks, COLUMN_INDEX, "How many it ran."),
    COLUMN(struct op_core, busy_ns, COLUMN_INTEGER, "Their summed time."),
    COLUMN(struct op_core, wait_schedule_ns, COLUMN_INTEGER, "Summed over its tasks."),
    COLUMN(struct op_core, wait_predecessor_ns, COLUMN_INTEGER, "Summed over its tasks."),
    COLUMN(struct op_core, utilisation_percent, COLUMN_REAL | OR_NULL,
           "Busy time over the run's span."),
};

static const struct column leaf_columns[] = {
    COLUMN(struct op_leaf, leaf, COLUMN_STRING, "Its name, or else its hash."),
    COLUMN(struct op_leaf, leaf_function, COLUMN_INDEX | OR_NULL,
           "A function of the program's artifact."),
    COLUMN(struct op_leaf, tasks, COLUMN_INDEX, "How many run it."),
    COLUMN(struct op_leaf, total_ns, COLUMN_INTEGER, "Their summed time."),
    COLUMN(struct op_leaf, max_ns, COLUMN_INTEGER, "The longest."),
    COLUMN(struct op_leaf, critical_tasks, COLUMN_INDEX, "Those on the critical path."),
    COLUMN(struct op_leaf, critical_ns, COLUMN_INTEGER, "Their time."),
    COLUMN(struct op_leaf, longest_task, COLUMN_INDEX, "The `id` of the longest."),
    COLUMN(struct op_leaf, label, COLUMN_STRING | OR_NULL, "The label that the source gave it."),
    COLUMN(struct op_leaf, file, COLUMN_STRING | OR_NULL, "The source file that it comes from."),
    COLUMN(struct op_leaf, line, COLUMN_INDEX | OR_NULL, "The line in that file."),
};

const struct table op_task_table =
    TABLE("op_task", struct op_task, task_columns, "OpTask", "A task of a PyPTO run or topology.");
const struct table op_core_table =
    TABLE("op_core", struct op_core, core_columns, "OpCore", "A core of a PyPTO run.");
const struct table op_leaf_table = TABLE("op_leaf", struct op_leaf, leaf_columns, "OpLeaf",
                                         "The timed tasks that run one leaf function.");
const struct table op_run_summary_table = {.name = "op_run",
                                           .row_size = sizeof(struct op_run_summary)};
const struct table op_successors_table = ADJACENCY_TABLE("op_successors");
const struct table op_predecessors_table = ADJACENCY_TABLE("op_predecessors");

static const char *const tick_rate_source_names[] = {"setting", "soc", "simulator", "trace",
                                                     "assumed"};

struct op_run op_run_of(const struct store *store)
{
    size_t count;
    struct op_run run = {
        .store = store,
        .summary = store_rows(store, &op_run_summary_table, &count),
        .successors = adjacency_of(store, &op_successors_table),
        .predecessors = adjacency_of(store, &op_predecessors_table),
    };
    run.tasks = store_rows(store, &op_task_table, &run.task_count);
    return run;
}

int64_t op_run_ns(const struct op_run_summary *summary, int64_t ticks)
{
    if (ticks == NO_VALUE) {
        return NO_VALUE;
    }
    int64_t rate = summary->ticks_per_us;
    int64_t size = ticks < 0 ? -ticks : ticks;
    int64_t ns =
        number_min(size / rate, MAX_TIME_NS / 1000) * 1000 + (size % rate * 1000 + rate / 2) / rate;
    return ticks < 0 ? -ns : ns;
}

double op_run_utilisation(const struct op_run_summary *summary)
{
    double offered = (double)summary->lanes * (double)summary->span;
    return offered > 0 ? round(1e6 * (double)summary->busy / offered) / 1e4 : NAN;
}

void op_run_write_summary(const struct store *store, struct json_writer *json)
{
    const struct op_run_summary *summary = op_run_of(store).summary;
    json_write_integer(json, "lanes", summary->lanes);
    json_write_integer(json, "lanes_with_tasks", summary->lanes_with_tasks);
    json_write_integer(json, "tasks", summary->tasks);
    json_write_integer(json, "span", summary->span);
    json_write_integer(json, "busy", summary->busy);
    json_write_real(json, "utilisation_percent", op_run_utilisation(summary));
    json_write_integer(json, "topo_tasks", summary->topo_tasks);
    json_write_integer(json, "topo_edges", summary->topo_edges);
    json_write_integer(json, "tasks_not_in_topo", summary->tasks_not_in_topo);
    json_write_integer(json, "order_violations", summary->order_violations);
    json_write_integer(json, "depth", summary->depth);
    json_write_integer(json, "critical_path", summary->critical_path);
    json_write_integer(json, "ticks_per_us", summary->ticks_per_us);
    json_write_string(json, "tick_rate_source", tick_rate_source_names[summary->tick_rate_source]);
    json_write_integer(json, "span_ns", op_run_ns(summary, summary->span));
    json_write_integer(json, "busy_ns", op_run_ns(summary, summary->busy));
    json_write_integer(json, "critical_path_ns", op_run_ns(summary, summary->critical_path));
    json_write_integer(json, "schedule_delay_ns",
                       summary->topo_tasks > 0 ? op_run_ns(summary, summary->schedule_delay)
                                               : NO_VALUE);
    json_write_string(json, "program",
                      summary->program ? store_string(store, summary->program) : NULL);
}

static void write_key(const struct op_task *task, struct json_writer *json)
{
    json_open_array(json, NULL);
    json_write_index(json, NULL, task->seq);
    json_write_index(json, NULL, task->task);
    json_close_array(json);
}

static void write_cores(const struct store *store, struct json_writer *json)
{
    size_t count;
    const struct op_core *cores = store_rows(store, &op_core_table, &count);
    json_open_array(json, "cores");
    for (size_t i = 0; i < count; i++) {
        const struct op_core *core = &cores[i];
        if (core->tasks > 0) {
            json_open_object(json, NULL);
            json_write_index(json, "block", core->block);
            json_write_index(json, "tasks", core->tasks);
            json_write_integer(json, "wait",
                               number_add(core->wait_schedule, core->wait_predecessor));
            json_write_integer(json, "wait_schedule", core->wait_schedule);
            json_write_integer(json, "wait_predecessor", core->wait_predecessor);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

static void write_join(const struct op_run *run, struct json_writer *json)
{
    json_open_array(json, "join");
    for (size_t i = 0; i < run->task_count; i++) {
        const struct op_task *task = &run->tasks[i];
        if (task->leaf_function != NO_INDEX) {
            json_open_object(json, NULL);
            if (run->summary->is_dynamic) {
                json_write_index(json, "seq", task->seq);
            }
            json_write_index(json, "task", task->task);
            json_write_integer(json, "call_opmagic", task->call_opmagic);
            json_write_text(json, "leaf", store_text(run->store, task->leaf));
            json_close_object(json);
        }
    }
    json_close_array(json);
}

void op_run_write(const struct store *store, struct json_writer *json)
{
    struct op_run run = op_run_of(store);
    op_run_write_summary(store, json);
    json_open_array(json, "untimed_tasks");
    for (size_t i = 0; i < run.task_count; i++) {
        if (run.tasks[i].start == NO_VALUE) {
            write_key(&run.tasks[i], json);
        }
    }
    json_close_array(json);
    write_cores(store, json);
    write_join(&run, json);
}

/* The tasks with no entry in `neighbours`. */
static void write_ends(const struct op_run *run, struct adjacency neighbours,
                       struct json_writer *json, const char *key)
{
    json_open_array(json, key);
    for (size_t i = 0; i < run->task_count; i++) {
        if (adjacency_size(neighbours, i) == 0) {
            json_write_index(json, NULL, run->tasks[i].task);
        }
    }
    json_close_array(json);
}

void op_topology_write(const struct store *store, struct json_writer *json)
{
    struct op_run run = op_run_of(store);
    struct table_view tasks = store_view(store, &op_task_table, NULL);
    json_write_integer(json, "topo_tasks", run.summary->topo_tasks);
    json_write_integer(json, "topo_edges", run.summary->topo_edges);
    write_string_counts(&tasks, "core_type", 0, tasks.count, json, "core_types");
    write_string_counts(&tasks, "leaf_hash", 0, tasks.count, json, "tasks_per_leaf_hash");
    write_ends(&run, run.predecessors, json, "sources");
    write_ends(&run, run.successors, json, "sinks");
    json_write_integer(json, "depth", run.summary->depth);
}

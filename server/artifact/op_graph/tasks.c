/* Gathers tasks by their key, whichever file names them. */
#include "tasks.h"

#include <inttypes.h>

#include "npuscope/model/warning.h"

void tasks_free(struct tasks *tasks)
{
    array_free(&tasks->rows);
    array_free(&tasks->cores);
    array_free(&tasks->cpu_tasks);
    array_free(&tasks->dependencies);
    array_free(&tasks->edges.list);
    map_free(&tasks->row_by_key);
}

static bool is_id(int64_t value)
{
    return value >= 0 && value < NO_INDEX;
}

static uint32_t add_row(struct tasks *tasks, uint32_t seq, uint32_t task)
{
    struct op_task row = {.seq = seq, .task = task, .call_opmagic = NO_VALUE};
    row.start = row.end = row.ready = row.start_ns = row.duration_ns = NO_VALUE;
    row.wait_schedule_ns = row.wait_predecessor_ns = NO_VALUE;
    row.core = row.block = row.slice = row.line = NO_INDEX;
    row.leaf_function = row.root_function = row.call_index = NO_INDEX;
    array_add(&tasks->rows, row);
    return (uint32_t)tasks->rows.count - 1;
}

static bool find_or_add(struct tasks *tasks, int64_t seq, int64_t task, uint32_t *row,
                        struct error *error)
{
    if (!is_id(seq) || !is_id(task)) {
        return FAIL(error, "inconsistent_dump", "a task has no usable %s",
                    is_id(seq) ? "taskId" : "seqNo");
    }
    *row = map_get_or_put(&tasks->row_by_key, map_pair((uint32_t)seq, (uint32_t)task),
                          (uint32_t)tasks->rows.count);
    if (*row >= tasks->rows.count) {
        add_row(tasks, (uint32_t)seq, (uint32_t)task);
    }
    return true;
}

bool tasks_declare(struct tasks *tasks, int64_t seq, int64_t task, uint32_t *row,
                   struct error *error)
{
    if (!find_or_add(tasks, seq, task, row, error)) {
        return false;
    }
    warning_add(tasks->store, WARNING_REPEATED_TASK, tasks->rows.items[*row].is_in_topology,
                tasks->path, NO_VALUE,
                "Task %" PRId64 " is listed more than once; its successors were merged.", task);
    tasks->rows.items[*row].is_in_topology = true;
    return true;
}

bool tasks_resolve(struct tasks *tasks, struct error *error)
{
    for (size_t i = 0; i < tasks->dependencies.count; i++) {
        struct dependency dependency = tasks->dependencies.items[i];
        const struct op_task *from = &tasks->rows.items[dependency.from];
        uint32_t to = is_id(dependency.to) ? map_get(&tasks->row_by_key,
                                                     map_pair(from->seq, (uint32_t)dependency.to))
                                           : NO_INDEX;
        if (to == NO_INDEX) {
            return FAIL(error, "inconsistent_dump",
                        "task %u has the successor %" PRId64
                        ", which is not listed; the file may be cut short",
                        from->task, dependency.to);
        }
        arcs_add(&tasks->edges, dependency.from, to);
    }
    return true;
}

uint32_t tasks_add_core(struct tasks *tasks, struct text type, int64_t block)
{
    if (!text_starts_with(type, "AIC") && !text_starts_with(type, "AIV")) {
        return NO_INDEX;
    }
    if (text_starts_with(type, "AICPU")) {
        return NO_INDEX;
    }
    struct op_core core = {
        .block = is_id(block) ? (uint32_t)block : (uint32_t)tasks->cores.count,
        .core_type = store_intern(tasks->store, (struct text){type.data, 3}),
    };
    array_add(&tasks->cores, core);
    return (uint32_t)tasks->cores.count - 1;
}

bool tasks_add_execution(struct tasks *tasks, struct execution execution, struct error *error)
{
    uint32_t row;
    if (!find_or_add(tasks, execution.seq, execution.task, &row, error)) {
        return false;
    }
    if (execution.start < 0 || execution.end < execution.start) {
        return FAIL(error, "inconsistent_dump", "task %" PRId64 " %s", execution.task,
                    execution.start < 0 || execution.end < 0 ? "lacks its start or its end"
                                                             : "ends before it starts");
    }
    if (tasks->rows.items[row].start != NO_VALUE) {
        warning_add(tasks->store, WARNING_REPEATED_TASK, 1, tasks->path, NO_VALUE,
                    "Task %" PRId64 " is timed more than once; only the first has dependencies.",
                    execution.task);
        row = add_row(tasks, (uint32_t)execution.seq, (uint32_t)execution.task);
    }
    struct op_task *task = &tasks->rows.items[row];
    task->start = execution.start;
    task->end = execution.end;
    task->core = execution.core;
    task->block = tasks->cores.items[execution.core].block;
    task->core_type = tasks->cores.items[execution.core].core_type;
    return true;
}

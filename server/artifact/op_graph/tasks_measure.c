/* The figures of a run. Real runs start a few tasks just before a predecessor has ended, so a wait
 * may be negative: it is counted as it is. */
#include <math.h>

#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"
#include "tasks.h"

/* A thousand times this still fits a timeline. */
#define MAX_SPAN_TICKS INT64_C(1000000000000000)

/* What held a task up: the tasks that ended last before it could start, or NO_INDEX. */
struct holders {
    uint32_t predecessor;
    uint32_t on_core;
};

struct measurer {
    struct tasks *tasks;
    struct op_task *rows;
    size_t count;
    struct op_run_summary *summary;
    struct adjacency successors;
    struct holders *holders;
};

static bool is_timed(const struct op_task *task)
{
    return task->start != NO_VALUE;
}

static int order_by_key(uint32_t a, uint32_t b, const void *context)
{
    const struct op_task *rows = context;
    return COMPARE(map_pair(rows[a].seq, rows[a].task), map_pair(rows[b].seq, rows[b].task));
}

/* Orders the tasks by key, and keeps each dependency once. */
static struct adjacency keep_tasks(struct tasks *tasks)
{
    size_t count = tasks->rows.count;
    uint32_t *order = sort_new_indexes(count, order_by_key, tasks->rows.items);
    uint32_t *place = bulk_new(count, sizeof *place);
    struct op_task *rows = bulk_new(count, sizeof *rows);
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = tasks->rows.items[order[i]];
        place[order[i]] = i;
    }
    store_take(tasks->store, &op_task_table, rows, count);

    struct map seen = {0};
    struct arcs edges = {0};
    for (size_t i = 0; i < tasks->edges.list.count; i++) {
        struct arc edge = tasks->edges.list.items[i];
        if (map_get_or_put(&seen, map_pair(edge.from, edge.to), (uint32_t)i) == i) {
            arcs_add(&edges, place[edge.from], place[edge.to]);
        }
    }
    tasks->summary.topo_edges = (int64_t)edges.list.count;
    struct adjacency successors = adjacency_new(&edges, count);
    adjacency_keep(tasks->store, &op_predecessors_table, adjacency_reverse(successors));
    map_free(&seen);
    bulk_free(place);
    bulk_free(order);
    return adjacency_keep(tasks->store, &op_successors_table, successors);
}

static void count_tasks(const struct measurer *measurer)
{
    struct op_run_summary *summary = measurer->summary;
    int64_t first = INT64_MAX;
    int64_t last = 0;
    for (size_t i = 0; i < measurer->count; i++) {
        const struct op_task *task = &measurer->rows[i];
        summary->topo_tasks += task->is_in_topology;
        if (is_timed(task)) {
            summary->tasks++;
            summary->tasks_not_in_topo += !task->is_in_topology;
            summary->busy = number_add(summary->busy, task->end - task->start);
            first = number_min(first, task->start);
            last = number_max(last, task->end);
        }
    }
    summary->first_start = summary->tasks > 0 ? first : 0;
    summary->span = last - summary->first_start;
    summary->lanes = (int64_t)measurer->tasks->cores.count;
}

/* An untimed task, such as a hub, passes on the moment at which it became ready. */
static void pass_on_readiness(const struct measurer *measurer, uint32_t row)
{
    const struct op_task *task = &measurer->rows[row];
    int64_t done = is_timed(task) ? task->end : task->ready;
    ADJACENCY_EACH(next, measurer->successors, row) {
        struct op_task *successor = &measurer->rows[*next];
        measurer->summary->order_violations +=
            is_timed(task) && is_timed(successor) && successor->start < task->end;
        if (done > successor->ready) {
            successor->ready = done;
            measurer->holders[*next].predecessor =
                is_timed(task) ? row : measurer->holders[row].predecessor;
        }
    }
}

static void follow_dependencies(const struct measurer *measurer)
{
    struct op_run_summary *summary = measurer->summary;
    int64_t *durations = bulk_new(measurer->count, sizeof *durations);
    for (size_t i = 0; i < measurer->count; i++) {
        struct op_task *task = &measurer->rows[i];
        durations[i] = is_timed(task) ? task->end - task->start : 0;
        task->ready = summary->first_start;
        measurer->holders[i] = (struct holders){NO_INDEX, NO_INDEX};
    }
    struct paths paths = paths_new(measurer->successors, durations);
    for (size_t i = 0; i < paths.ordered; i++) {
        pass_on_readiness(measurer, paths.order[i]);
    }
    uint32_t end = NO_INDEX;
    for (uint32_t i = 0; i < measurer->count; i++) {
        if (paths.reach[i].depth == 0) {
            pass_on_readiness(measurer, i);
        }
        summary->depth = number_max(summary->depth, paths.reach[i].depth);
        if (paths.reach[i].weight > summary->critical_path) {
            summary->critical_path = paths.reach[i].weight;
            end = i;
        }
    }
    bool has_cycle = paths.ordered < measurer->count;
    warning_add(measurer->tasks->store, WARNING_CYCLIC_TOPOLOGY, has_cycle, NULL, NO_VALUE,
                "The dependencies form a cycle, so there is no depth and no critical path.");
    if (has_cycle || summary->topo_tasks == 0) {
        summary->depth = summary->critical_path = NO_VALUE;
        end = NO_INDEX;
    }
    for (; end != NO_INDEX; end = paths.reach[end].previous) {
        measurer->rows[end].is_critical = true;
    }
    paths_free(&paths);
    bulk_free(durations);
}

static int order_by_core(uint32_t a, uint32_t b, const void *context)
{
    const struct op_task *rows = context;
    return rows[a].core != rows[b].core     ? COMPARE(rows[a].core, rows[b].core)
           : rows[a].start != rows[b].start ? COMPARE(rows[a].start, rows[b].start)
                                            : COMPARE(rows[a].end, rows[b].end);
}

static int64_t free_from(const struct measurer *measurer, uint32_t row)
{
    uint32_t before = measurer->holders[row].on_core;
    return before == NO_INDEX ? measurer->summary->first_start : measurer->rows[before].end;
}

static int64_t schedule_wait(const struct measurer *measurer, uint32_t row)
{
    const struct op_task *task = &measurer->rows[row];
    return task->start - number_max(free_from(measurer, row), task->ready);
}

static void add_to_core(const struct measurer *measurer, uint32_t row)
{
    const struct op_run_summary *summary = measurer->summary;
    struct op_task *task = &measurer->rows[row];
    struct op_core *core = &measurer->tasks->cores.items[task->core];
    int64_t schedule = schedule_wait(measurer, row);
    int64_t predecessor = task->start - free_from(measurer, row) - schedule;
    core->tasks++;
    core->busy = number_add(core->busy, task->end - task->start);
    core->wait_schedule = number_add(core->wait_schedule, schedule);
    core->wait_predecessor = number_add(core->wait_predecessor, predecessor);
    /* Both ends are rounded, so that tasks that touch still do. */
    task->start_ns = op_run_ns(summary, task->start - summary->first_start);
    task->duration_ns = op_run_ns(summary, task->end - summary->first_start) - task->start_ns;
    task->wait_schedule_ns = op_run_ns(summary, schedule);
    task->wait_predecessor_ns = op_run_ns(summary, predecessor);
}

static void measure_cores(const struct measurer *measurer)
{
    struct op_run_summary *summary = measurer->summary;
    uint32_t *order = sort_new_indexes(measurer->count, order_by_core, measurer->rows);
    for (size_t i = 0; i < (size_t)summary->tasks; i++) {
        if (i > 0 && measurer->rows[order[i - 1]].core == measurer->rows[order[i]].core) {
            measurer->holders[order[i]].on_core = order[i - 1];
        }
        add_to_core(measurer, order[i]);
    }
    bulk_free(order);
    for (size_t i = 0; i < measurer->tasks->cores.count; i++) {
        struct op_core *core = &measurer->tasks->cores.items[i];
        summary->lanes_with_tasks += core->tasks > 0;
        core->busy_ns = op_run_ns(summary, core->busy);
        core->wait_schedule_ns = op_run_ns(summary, core->wait_schedule);
        core->wait_predecessor_ns = op_run_ns(summary, core->wait_predecessor);
        core->utilisation_percent =
            summary->span ? 100.0 * (double)core->busy / (double)summary->span : NAN;
    }
}

/* Walks back from the task that ended last, always to what it had to wait for. The schedule waits
 * on this chain lengthened the run; those of other tasks may have cost nothing. */
static void measure_schedule_delay(const struct measurer *measurer)
{
    struct op_run_summary *summary = measurer->summary;
    const struct op_task *rows = measurer->rows;
    uint32_t row = NO_INDEX;
    for (uint32_t i = 0; i < measurer->count; i++) {
        row = is_timed(&rows[i]) && (row == NO_INDEX || rows[i].end > rows[row].end) ? i : row;
    }
    int64_t longest = 0;
    while (row != NO_INDEX) {
        int64_t wait = schedule_wait(measurer, row);
        summary->schedule_delay += number_max(wait, 0);
        if (wait > longest) {
            longest = wait;
            summary->most_delayed_task = row;
        }
        struct holders holders = measurer->holders[row];
        uint32_t next =
            rows[row].ready > free_from(measurer, row) ? holders.predecessor : holders.on_core;
        /* Time must go back, or damaged input could lead round in a circle. */
        row = next != NO_INDEX && rows[next].start < rows[row].start ? next : NO_INDEX;
    }
}

static void total_leaves(const struct measurer *measurer)
{
    ARRAY(struct op_leaf) leaves = {0};
    struct map places = {0};
    for (uint32_t i = 0; i < measurer->count; i++) {
        const struct op_task *task = &measurer->rows[i];
        uint32_t name = task->leaf ? task->leaf : task->leaf_hash;
        if (!is_timed(task) || !name) {
            continue;
        }
        uint32_t place = map_get_or_put(&places, name, (uint32_t)leaves.count);
        if (place >= leaves.count) {
            array_add(&leaves, (struct op_leaf){.leaf = name,
                                                .leaf_function = task->leaf_function,
                                                .longest_task = i,
                                                .label = task->label,
                                                .file = task->file,
                                                .line = task->line});
        }
        struct op_leaf *leaf = &leaves.items[place];
        leaf->tasks++;
        leaf->total_ns = number_add(leaf->total_ns, task->duration_ns);
        leaf->critical_tasks += task->is_critical;
        leaf->critical_ns =
            number_add(leaf->critical_ns, task->is_critical ? task->duration_ns : 0);
        if (task->duration_ns > leaf->max_ns) {
            leaf->max_ns = task->duration_ns;
            leaf->longest_task = i;
        }
    }
    store_take_array(measurer->tasks->store, &op_leaf_table, &leaves);
    map_free(&places);
}

bool tasks_measure(struct tasks *tasks, struct error *error)
{
    struct measurer measurer = {.tasks = tasks, .summary = &tasks->summary};
    measurer.successors = keep_tasks(tasks);
    measurer.rows = store_edit_rows(tasks->store, &op_task_table, &measurer.count);
    count_tasks(&measurer);
    if (tasks->summary.span > MAX_SPAN_TICKS) {
        return FAIL(error, "inconsistent_dump", "its tasks lie too far apart to be of one run");
    }
    tasks->summary.most_delayed_task = NO_INDEX;
    measurer.holders = bulk_new(measurer.count, sizeof *measurer.holders);
    follow_dependencies(&measurer);
    measure_cores(&measurer);
    measure_schedule_delay(&measurer);
    total_leaves(&measurer);
    bulk_free(measurer.holders);
    store_take_array(tasks->store, &op_core_table, &tasks->cores);
    store_append(tasks->store, &op_run_summary_table, &tasks->summary);
    return true;
}

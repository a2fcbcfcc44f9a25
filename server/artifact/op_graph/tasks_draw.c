/* A run's timeline: a track for each core, a slice for each task, a flow for each dependency. It
 * starts at 0, because ticks are on no profile's clock. */
#include <inttypes.h>

#include "npuscope/model/builder.h"
#include "npuscope/model/warning.h"
#include "tasks.h"

static const char *const arg_columns[] = {"seq",
                                          "task",
                                          "leaf",
                                          "label",
                                          "file",
                                          "line",
                                          "call_opmagic",
                                          "wait_schedule_ns",
                                          "wait_predecessor_ns",
                                          "is_critical"};

static void write_args(const struct table_view *view, const struct column *const *columns,
                       size_t row, struct buffer *out)
{
    struct json_writer json = {.out = out};
    out->size = 0;
    json_open_object(&json, NULL);
    for (size_t i = 0; i < COUNT_OF(arg_columns); i++) {
        struct cell cell = table_cell(view, columns[i], row);
        if (cell.is_null) {
            continue;
        }
        if (columns[i]->type == COLUMN_STRING) {
            json_write_text(&json, arg_columns[i], cell.text);
        } else if (columns[i]->type == COLUMN_FLAG) {
            json_write_bool(&json, arg_columns[i], cell.integer != 0);
        } else {
            json_write_integer(&json, arg_columns[i], cell.integer);
        }
    }
    json_close_object(&json);
}

static uint32_t track_of(struct capture *capture, const char *type, uint32_t block)
{
    uint32_t process = builder_named_process(capture, LAYER_HARDWARE, type, NO_INDEX);
    return builder_numbered_track(capture, process, type, block, NO_INDEX);
}

static void draw_tasks(struct tasks *tasks, struct capture *capture)
{
    struct store *store = capture->store;
    struct table_view view = store_view(store, &op_task_table, NULL);
    const struct column *columns[COUNT_OF(arg_columns)];
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        columns[i] = table_find_column(&op_task_table, text_of(arg_columns[i]));
    }
    uint32_t *tracks = bulk_new(tasks->cores.count, sizeof *tracks);
    for (size_t i = 0; i < tasks->cores.count; i++) {
        const struct op_core *core = &tasks->cores.items[i];
        bool is_cube = text_is(store_text(store, core->core_type), "AIC");
        tracks[i] = track_of(capture, is_cube ? "AIC" : "AIV", core->block);
    }
    struct buffer args = {0};
    struct op_task *rows = store_edit_rows(store, &op_task_table, &view.count);
    struct slice slice = {.category = store_intern_string(store, "task")};
    for (size_t i = 0; i < view.count; i++) {
        struct op_task *task = &rows[i];
        if (task->start == NO_VALUE) {
            continue;
        }
        slice.start_ns = task->start_ns;
        slice.duration_ns = task->duration_ns;
        slice.track = tracks[task->core];
        slice.name = task->leaf ? task->leaf : task->leaf_hash;
        slice.name = slice.name ? slice.name : store_intern_format(store, "Task %u", task->task);
        write_args(&view, columns, i, &args);
        task->slice = builder_add_slice(capture, &slice, NO_VALUE, buffer_text(&args));
    }
    buffer_free(&args);
    bulk_free(tracks);
}

static void draw_cpu_tasks(const struct tasks *tasks, struct capture *capture)
{
    const struct op_run_summary *summary = &tasks->summary;
    struct slice slice = {.name = store_intern_string(capture->store, "AI CPU task")};
    for (size_t i = 0; i < tasks->cpu_tasks.count; i++) {
        const struct cpu_task *task = &tasks->cpu_tasks.items[i];
        bool fits = task->start >= 0 && task->end >= task->start;
        if (fits) {
            slice.start_ns = op_run_ns(summary, task->start - summary->first_start);
            slice.duration_ns = op_run_ns(summary, task->end - task->start);
            fits = builder_times_fit(slice.start_ns, slice.duration_ns);
        }
        if (fits) {
            slice.track = track_of(capture, "AI CPU", task->block);
            builder_add_slice(capture, &slice, NO_VALUE, (struct text){0});
        }
        warning_add(capture->store, WARNING_UNTIMED_CPU_TASK, !fits, NULL, NO_VALUE,
                    "AI CPU task %" PRId64 " has no usable times and is not shown.", task->task);
    }
}

/* In the middle of the slice, since its ends may touch its neighbours. */
static void add_flow_end(struct capture *capture, struct flow_event event, uint32_t slice_id)
{
    const struct slice *slice = &capture->slices.items[slice_id];
    event.time_ns = slice->start_ns + slice->duration_ns / 2;
    event.track = slice->track;
    array_add(&capture->flow_events, event);
}

static void draw_dependencies(struct capture *capture)
{
    struct op_run run = op_run_of(capture->store);
    struct flow_event event = {.category = store_intern_string(capture->store, "dependency"),
                               .binds_enclosing = true};
    for (size_t i = 0; i < run.task_count; i++) {
        ADJACENCY_EACH(next, run.successors, i) {
            if (run.tasks[i].slice != NO_INDEX && run.tasks[*next].slice != NO_INDEX) {
                event.id++;
                event.phase = 's';
                add_flow_end(capture, event, run.tasks[i].slice);
                event.phase = 'f';
                add_flow_end(capture, event, run.tasks[*next].slice);
            }
        }
    }
}

void tasks_draw(struct tasks *tasks, struct capture *capture)
{
    draw_tasks(tasks, capture);
    draw_cpu_tasks(tasks, capture);
    draw_dependencies(capture);
}

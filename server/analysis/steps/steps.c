/* steps.c - makes the rows of step_table from the best source: the timeline, else the vendor's
 * rows, else the kernel table.
 *
 * The device runs behind the host, so a step's work is not what runs during its host range but what
 * starts in its device range: from the first to the last task that the host range launched. */
#include "npuscope/analysis/steps.h"
#include "capture_queries.h"
#include "launch_finder.h"
#include "npuscope/analysis/records.h"
#include "npuscope/base/amount.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"
#include "parts.h"

/* One row for each mark on each device. */
struct grid {
    const struct capture *capture;
    struct launch_finder launches;
    const struct step_list *marks;
    struct step_list rows;
    struct map first_rows; /* By device. */
    bool is_from_database;
};

static void add_device(struct grid *grid, uint32_t device)
{
    map_put(&grid->first_rows, device, (uint32_t)grid->rows.count);
    for (size_t i = 0; i < grid->marks->count && grid->rows.count < MAX_STEP_ROWS; i++) {
        struct step row = grid->marks->items[i];
        row.device = device;
        row.exposed_p2p_ns = 0;
        row.preparing_ns = row.host_start_ns == NO_VALUE ? NO_VALUE : 0;
        array_add(&grid->rows, row);
    }
}

/* The row for a task of `device` that the host slice `launcher` launched, or NULL. */
static struct step *row_of_launch(const struct grid *grid, uint32_t launcher, uint32_t device)
{
    const struct slice *call = &grid->capture->slices.items[launcher];
    size_t begun = sort_count_below(grid->marks->items, grid->marks->count, sizeof(struct step),
                                    call->start_ns + 1);
    if (begun == 0 || slice_end_ns(call) > grid->marks->items[begun - 1].host_end_ns) {
        return NULL;
    }
    size_t row = (size_t)map_get(&grid->first_rows, device) + begun - 1;
    return row < grid->rows.count ? &grid->rows.items[row] : NULL;
}

static void widen(struct step *step, int64_t start_ns, int64_t end_ns)
{
    if (step) {
        step->start_ns =
            step->start_ns == NO_VALUE ? start_ns : number_min(step->start_ns, start_ns);
        step->end_ns = number_max(step->end_ns, end_ns);
    }
}

/* A queued operator can be launched after its step has ended on the host. The vendor goes by the
 * launch in a database, and by the framework's operator in a trace; so do we, to equal it. */
static uint32_t launcher_of(struct grid *grid, uint32_t task)
{
    uint32_t source = NO_INDEX;
    if (!grid->is_from_database) {
        source = launch_finder_source(&grid->launches, task, LINK_BIT(LINK_TORCH_NPU));
    }
    return source != NO_INDEX ? source : launch_finder_source(&grid->launches, task, WORK_LINKS);
}

static struct step *row_of_task(struct grid *grid, uint32_t task)
{
    uint32_t launcher = task == NO_INDEX ? NO_INDEX : launcher_of(grid, task);
    return launcher == NO_INDEX
               ? NULL
               : row_of_launch(grid, launcher, capture_device_of(grid->capture, task));
}

/* An operator's tasks share its launch, and those of side planes can reach past it. */
static void widen_by_plane_tasks(struct grid *grid)
{
    const struct capture *capture = grid->capture;
    struct step **rows = bulk_new(capture->collectives.count, sizeof *rows);
    for (size_t i = 0; i < capture->collectives.count; i++) {
        rows[i] = row_of_task(grid, capture->collectives.items[i].slice);
    }
    for (size_t i = 0; i < capture->collective_tasks.count; i++) {
        const struct collective_task *task = &capture->collective_tasks.items[i];
        if (task->collective < capture->collectives.count) {
            widen(rows[task->collective], task->start_ns, collective_task_end_ns(task));
        }
    }
    bulk_free(rows);
}

static void find_device_ranges(struct grid *grid, const struct task_list *tasks)
{
    for (size_t i = 0; i < tasks->count; i++) {
        const struct slice *slice = &grid->capture->slices.items[tasks->items[i]];
        if (!slice->is_unfinished) {
            widen(row_of_task(grid, tasks->items[i]), slice->start_ns, slice_end_ns(slice));
        }
    }
    widen_by_plane_tasks(grid);
    size_t kept = 0;
    for (size_t i = 0; i < grid->rows.count; i++) {
        struct step row = grid->rows.items[i];
        /* Nothing is known of a step that lost all its kernels, so it is left out. */
        if (row.start_ns == NO_VALUE &&
            records_lost_launch(grid->capture, row.host_start_ns, row.host_end_ns)) {
            continue;
        }
        row.start_ns = row.start_ns == NO_VALUE ? row.host_start_ns : row.start_ns;
        row.end_ns = number_max(row.end_ns, row.host_end_ns);
        grid->rows.items[kept++] = row;
    }
    grid->rows.count = kept;
}

static struct step_list rows_of_marks(struct capture *capture, const struct step_list *marks,
                                      const struct task_list *tasks, const struct work_list *work)
{
    struct grid grid = {.capture = capture, .launches = {capture}, .marks = marks};
    grid.is_from_database = capture->summary.source == SOURCE_DB ||
                            text_is(text_of(capture_property(capture, PROPERTY_EXTRACTED_FROM)),
                                    capture_source_names[SOURCE_DB]);
    add_device(&grid, work->count ? work->items[0].device : capture->summary.device);
    for (size_t i = 1; i < work->count; i++) {
        if (work->items[i].device != work->items[i - 1].device) {
            add_device(&grid, work->items[i].device);
        }
    }
    warning_add(capture->store, WARNING_TOO_MANY_STEPS,
                (int64_t)(marks->count * grid.first_rows.count - grid.rows.count), NULL, NO_VALUE,
                "only the first %d steps are analysed; use a narrower step pattern", MAX_STEP_ROWS);
    find_device_ranges(&grid, tasks);
    map_free(&grid.first_rows);
    return grid.rows;
}

static int order_rows(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct step *x = a;
    const struct step *y = b;
    return x->device != y->device ? COMPARE(x->device, y->device) : COMPARE(x->step, y->step);
}

/* One row for each device and stated step, measured. With no step stated, one for each device. */
static struct step_list rows_of_work(struct work_list *work, enum step_origin origin)
{
    struct step_list rows = {0};
    struct map places = {0};
    for (size_t i = 0; i < work->count; i++) {
        struct work *item = &work->items[i];
        item->row = map_get_or_put(&places, map_pair(item->device, item->stated_step),
                                   (uint32_t)rows.count);
        if (item->row == rows.count) {
            struct step row = step_unknown();
            row.device = item->device;
            row.step = item->stated_step;
            row.origin = origin;
            array_add(&rows, row);
        }
        /* The range is half-open, and must hold work of no length too. */
        widen(&rows.items[item->row], item->start_ns, number_max(item->end_ns, item->start_ns + 1));
    }
    map_free(&places);
    work_order_by_step(work);
    overlap_measure_steps(rows.items, work);
    sort_items(rows.items, rows.count, sizeof *rows.items, order_rows, NULL);
    return rows;
}

static void keep_rows(struct capture *capture, struct step_list rows)
{
    store_take_array(capture->store, &step_table, &rows);
    step_finder_build(capture->store);
}

/* The timeline overrules a kernel table, whose numbers a step pattern does not follow. */
void steps_number_kernels(struct capture *capture)
{
    struct step_finder finder = step_finder_of(capture);
    for (size_t i = 0; i < capture->kernels.count; i++) {
        struct kernel *kernel = &capture->kernels.items[i];
        uint32_t device = kernel->slice != NO_INDEX ? capture_device_of(capture, kernel->slice)
                                                    : device_or_default(capture, kernel->device);
        const struct step *step = step_on_device(&finder, device, kernel->start_ns);
        kernel->step = step ? step->step : NO_INDEX;
    }
}

static void warn_of_work_outside(struct capture *capture, const struct work_list *work)
{
    int64_t count = 0;
    int64_t outside_ns = 0;
    for (size_t i = work->count; i > 0 && work->items[i - 1].row == NO_INDEX; i--, count++) {
        outside_ns =
            number_add(outside_ns, work->items[i - 1].end_ns - work->items[i - 1].start_ns);
    }
    struct buffer time = {0};
    amount_add_duration(&time, outside_ns);
    warning_add(capture->store, WARNING_WORK_OUTSIDE_STEPS, count, NULL, NO_VALUE,
                "%s of kernels and collectives lie outside every step. The kernel tables count "
                "that time, and step times do not.",
                buffer_string(&time));
    buffer_free(&time);
}

/* Leaves `work` ordered by step. */
static void analyse_timeline(struct capture *capture, const struct step_list *marks,
                             const struct task_list *tasks, struct work_list *work)
{
    overlap_add_tracks(capture, tasks, work);
    if (marks->count == 0) {
        keep_rows(capture, rows_of_work(work, STEP_FROM_TIMELINE));
        return;
    }
    keep_rows(capture, rows_of_marks(capture, marks, tasks, work));
    work_assign_steps(work, capture);
    work_order_by_step(work);
    warn_of_work_outside(capture, work);
    size_t count;
    overlap_measure_steps(store_edit_rows(capture->store, &step_table, &count), work);
}

/* Adds to a row of the vendor's what only kernels and operators tell. */
static void complete_vendor_row(struct step *row, const struct step *measured, bool has_kernels)
{
    if (has_kernels) {
        row->start_ns = measured->start_ns;
        row->end_ns = measured->end_ns;
        row->work_start_ns = measured->work_start_ns;
        row->work_end_ns = measured->work_end_ns;
    }
    if (has_kernels || row->overlapped_communication_ns == 0) {
        row->exposed_p2p_ns = number_min(measured->exposed_p2p_ns, row->exposed_communication_ns);
    }
}

static void complete_vendor_rows(struct capture *capture)
{
    size_t count;
    struct step *rows = store_edit_rows(capture->store, &step_table, &count);
    struct work_list work = work_of_tables(capture);
    struct step_list measured = rows_of_work(&work, STEP_FROM_KERNEL_TABLE);
    sort_items(rows, count, sizeof *rows, order_rows, NULL);
    for (size_t i = 0, next = 0; i < count; i++) {
        while (next < measured.count && order_rows(&measured.items[next], &rows[i], NULL) < 0) {
            next++;
        }
        if (next < measured.count && order_rows(&measured.items[next], &rows[i], NULL) == 0) {
            complete_vendor_row(&rows[i], &measured.items[next], capture->kernels.count > 0);
        }
    }
    array_free(&measured);
    array_free(&work);
    step_finder_build(capture->store);
}

static void analyse_kernel_table(struct capture *capture)
{
    struct work_list work = work_of_tables(capture);
    keep_rows(capture, rows_of_work(&work, STEP_FROM_KERNEL_TABLE));
    array_free(&work);
}

struct step_gaps steps_analyse(struct capture *capture, const struct analysis_settings *settings)
{
    adopt_rows(capture, &vendor_step_table, &step_table);
    duty_assign(capture);
    struct step_list marks = marks_find(capture, settings->step_pattern);
    struct task_list tasks = work_find_tasks(capture);
    struct work_list work = work_of_tasks(capture, &tasks);
    struct step_gaps gaps = {0};
    bool has_vendor_rows = capture_view(capture, &step_table).count > 0;
    if (work.count > 0 || (!has_vendor_rows && capture->kernels.count == 0)) {
        analyse_timeline(capture, &marks, &tasks, &work);
        steps_number_kernels(capture);
        gaps = gaps_find(capture, &tasks, &work);
    } else if (has_vendor_rows) {
        complete_vendor_rows(capture);
    } else {
        analyse_kernel_table(capture);
    }
    wall_measure_steps(capture, &tasks, &gaps, settings->retransmission_ns);
    array_free(&work);
    array_free(&tasks);
    array_free(&marks);
    return gaps;
}

static void collect(struct run *run, const struct table *from, const struct table *to)
{
    ARRAY(struct run_step) rows = {0};
    for (uint32_t index = 0; index < run->captures.count; index++) {
        const struct capture *capture = run_capture(run, index);
        size_t count = 0;
        const struct step *steps = capture ? store_rows(capture->store, from, &count) : NULL;
        for (size_t i = 0; i < count; i++) {
            array_add(&rows, (struct run_step){steps[i], index, run->captures.items[index].rank});
        }
    }
    store_take_array(run->store, to, &rows);
}

void steps_collect(struct run *run)
{
    collect(run, &step_table, &run_step_table);
    collect(run, &marked_step_table, &run_marked_step_table);
}

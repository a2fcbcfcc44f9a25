/* by_iteration.c - where no step is marked, the iterations become the steps, so that idle time,
 * findings and comparisons work by them. */
#include "parts.h"

/* One iteration that was only inferred says no more than the whole capture does. */
static bool should_follow(const struct capture *capture, const struct iteration *iterations,
                          size_t count)
{
    struct step_finder finder = step_finder_of(capture);
    bool has_several = false;
    for (size_t i = 0; i < count; i++) {
        has_several |= iterations[i].index > 0 || iterations[i].source == FROM_ANNOTATION;
    }
    return has_several && count <= MAX_STEP_ROWS && finder.step_count > 0 &&
           finder.steps[0].step == NO_INDEX;
}

/* Each reaches to the next, on the device and on the host. */
static struct step_list rows_of(const struct iteration *iterations, size_t count,
                                enum step_origin origin)
{
    struct step_list rows = {0};
    for (const struct iteration *own = iterations; own != items_end(iterations, count); own++) {
        bool has_next = own + 1 < iterations + count && own[1].device == own->device;
        struct step row = step_unknown();
        row.start_ns = own->start_ns;
        row.end_ns = has_next ? number_max(own[1].start_ns, own->start_ns)
                              : own->start_ns + number_max(own->duration_ns, 1);
        row.host_start_ns = own->host_start_ns;
        row.host_end_ns =
            has_next && own->host_start_ns != NO_VALUE && own[1].host_start_ns > own->host_start_ns
                ? own[1].host_start_ns
                : own->host_end_ns;
        row.exposed_p2p_ns = 0;
        row.step = own->index;
        row.device = own->device;
        row.origin = origin;
        row.is_iteration = true;
        array_add(&rows, row);
    }
    return rows;
}

static void follow(struct capture *capture, const struct analysis_settings *settings,
                   const struct iteration *iterations, size_t count)
{
    bool has_timeline = step_finder_of(capture).steps->origin == STEP_FROM_TIMELINE;
    struct step_list rows =
        rows_of(iterations, count, has_timeline ? STEP_FROM_TIMELINE : STEP_FROM_KERNEL_TABLE);
    store_take_array(capture->store, &step_table, &rows);
    step_finder_build(capture->store);
    struct task_list tasks = work_find_tasks(capture);
    struct work_list work = has_timeline ? work_of_tasks(capture, &tasks) : work_of_tables(capture);
    work_assign_steps(&work, capture);
    work_order_by_step(&work);
    overlap_measure_steps(rows.items, &work);
    steps_number_kernels(capture);
    struct step_gaps gaps = gaps_find(capture, &tasks, &work);
    wall_measure_steps(capture, &tasks, &gaps, settings->retransmission_ns);
    gaps.count = has_timeline ? gaps.count : 0;
    store_take_array(capture->store, &step_gap_table, &gaps);
    array_free(&work);
    array_free(&tasks);
}

void steps_follow_iterations(struct capture *capture, const struct analysis_settings *settings,
                             struct iteration *iterations, size_t count)
{
    size_t step_count;
    const struct step *marked = store_rows(capture->store, &step_table, &step_count);
    for (size_t i = 0; i < step_count; i++) {
        store_append(capture->store, &marked_step_table, &marked[i]);
    }
    if (should_follow(capture, iterations, count)) {
        follow(capture, settings, iterations, count);
    }
    struct step_finder finder = step_finder_of(capture);
    struct step *steps = store_edit_rows(capture->store, &step_table, &step_count);
    for (size_t i = count; i-- > 0;) {
        const struct step *step =
            step_on_device(&finder, iterations[i].device, iterations[i].start_ns);
        iterations[i].step = step ? step->step : NO_INDEX;
        if (step) {
            steps[step - finder.steps].kind = iterations[i].kind;
        }
    }
}

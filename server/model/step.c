#include "npuscope/model/step.h"

#include "npuscope/model/run.h"

struct step step_unknown(void)
{
    return (struct step){.host_start_ns = NO_VALUE,
                         .host_end_ns = NO_VALUE,
                         .start_ns = NO_VALUE,
                         .end_ns = NO_VALUE,
                         .work_start_ns = NO_VALUE,
                         .work_end_ns = NO_VALUE,
                         .exposed_p2p_ns = NO_VALUE,
                         .preparing_ns = NO_VALUE,
                         .step = NO_INDEX,
                         .device = NO_INDEX,
                         .slice = NO_INDEX};
}

int64_t step_exposed_without_receive_ns(const struct step *step)
{
    return number_max(step->exposed_communication_ns - step->bubble_ns, 0);
}

static struct cell capture_id(const struct table_view *view, const void *row)
{
    const struct run *run = view->owner;
    const struct run_step *step = row;
    return cell_text(store_text(run->store, run->captures.items[step->capture].id));
}

static const char *const origin_names[] = {
    [STEP_FROM_TIMELINE] = "timeline",
    [STEP_FROM_VENDOR] = "vendor",
    [STEP_FROM_KERNEL_TABLE] = "kernel_table",
};

/* A run_step starts with its step, so both tables use these columns: a capture's skips the
 * first two and the last. */
static const struct column columns[] = {
    COLUMN_COMPUTED("capture", COLUMN_STRING, capture_id),
    COLUMN(struct run_step, rank, COLUMN_INDEX),
    COLUMN(struct step, step, COLUMN_INDEX),
    COLUMN(struct step, device, COLUMN_INDEX),
    COLUMN(struct step, duration_ns, COLUMN_INTEGER),
    COLUMN(struct step, computing_ns, COLUMN_INTEGER),
    COLUMN(struct step, exposed_communication_ns, COLUMN_INTEGER),
    COLUMN(struct step, overlapped_communication_ns, COLUMN_INTEGER),
    COLUMN(struct step, communication_ns, COLUMN_INTEGER),
    COLUMN(struct step, free_ns, COLUMN_INTEGER),
    COLUMN(struct step, stage_ns, COLUMN_INTEGER),
    COLUMN(struct step, bubble_ns, COLUMN_INTEGER),
    COLUMN(struct step, exposed_p2p_ns, COLUMN_INTEGER),
    COLUMN(struct step, preparing_ns, COLUMN_INTEGER),
    COLUMN(struct step, start_ns, COLUMN_INSTANT),
    COLUMN(struct step, end_ns, COLUMN_INSTANT),
    COLUMN(struct step, work_start_ns, COLUMN_INSTANT),
    COLUMN(struct step, work_end_ns, COLUMN_INSTANT),
    COLUMN(struct step, host_start_ns, COLUMN_INSTANT),
    COLUMN(struct step, host_end_ns, COLUMN_INSTANT),
    COLUMN(struct step, slice, COLUMN_INDEX),
    COLUMN_NAMED(struct step, origin, origin_names),
    COLUMN(struct run_step, before_step_ns, COLUMN_INTEGER),
};

const struct table run_step_table = TABLE("run_step", struct run_step, columns);
const struct table step_table = {"step", sizeof(struct step), columns + 2, COUNT_OF(columns) - 3};

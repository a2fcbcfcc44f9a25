/* The columns of the tables of steps. */
#include "npuscope/analysis/steps.h"

RUN_CAPTURE_CELL(capture_id, struct run_step)

static const char *const origin_names[] = {
    [STEP_FROM_TIMELINE] = "timeline",
    [STEP_FROM_VENDOR] = "vendor",
    [STEP_FROM_KERNEL_TABLE] = "kernel_table",
};

/* A run_step starts with its step, so both tables use these columns: a capture's skips the
 * first two. */
static const struct column columns[] = {
    COLUMN_COMPUTED("capture", COLUMN_STRING, capture_id, "The id of its capture."),
    COLUMN(struct run_step, rank, COLUMN_INDEX | OR_NULL, "Its rank in the job."),
    COLUMN(struct step, step, COLUMN_INDEX | OR_NULL,
           "Its number. Null for the one step of a capture that is not divided."),
    COLUMN(struct step, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN(struct step, duration_ns, COLUMN_INTEGER,
           "From the first start to the last end of its work."),
    COLUMN(struct step, computing_ns, COLUMN_INTEGER, "A kernel runs."),
    COLUMN(struct step, exposed_communication_ns, COLUMN_INTEGER, "Only communication runs."),
    COLUMN(struct step, overlapped_communication_ns, COLUMN_INTEGER,
           "Communication runs beside a kernel."),
    COLUMN(struct step, communication_ns, COLUMN_INTEGER, "Exposed plus overlapped."),
    COLUMN(struct step, free_ns, COLUMN_INTEGER, "Neither runs. Copies count as free."),
    COLUMN(struct step, stage_ns, COLUMN_INTEGER, "The duration less the bubble."),
    COLUMN(struct step, bubble_ns, COLUMN_INTEGER,
           "The time in hcom_receive operators, as the vendor has it."),
    COLUMN(struct step, exposed_p2p_ns, COLUMN_INTEGER | OR_NULL,
           "The exposed time of all sends and receives, batched ones included."),
    COLUMN(struct step, preparing_ns, COLUMN_INTEGER | OR_NULL,
           "From its start on the host to its first work."),
    COLUMN(struct step, start_ns, COLUMN_INSTANT | OR_NULL,
           "The device range: work that starts in it belongs to the step."),
    COLUMN(struct step, end_ns, COLUMN_INSTANT | OR_NULL, "The end of that range."),
    COLUMN(struct step, work_start_ns, COLUMN_INSTANT | OR_NULL,
           "The first start of its kernels and operators."),
    COLUMN(struct step, work_end_ns, COLUMN_INSTANT | OR_NULL, "Their last end."),
    COLUMN(struct step, host_start_ns, COLUMN_INSTANT | OR_NULL,
           "The start of its mark on the host."),
    COLUMN(struct step, host_end_ns, COLUMN_INSTANT | OR_NULL, "The end of that mark."),
    COLUMN(struct step, slice, COLUMN_INDEX | OR_NULL, "The slice that marks it."),
    COLUMN_NAMED(struct step, origin, origin_names, "What the figures come from."),
    COLUMN(struct step, before_step_ns, COLUMN_INTEGER,
           "The idle gap before its first work: part of `wall_ns`, and not of `duration_ns`."),
    COLUMN(struct step, wall_ns, COLUMN_INTEGER,
           "The step's length. A device's steps add up to its profiled time."),
    COLUMN(struct step, wall_start_ns, COLUMN_INSTANT | OR_NULL,
           "Where `wall_ns` begins: usually where the previous step's work ended."),
    COLUMN(struct step, wall_end_ns, COLUMN_INSTANT | OR_NULL, "Where it ends."),
    /* The marked steps lack these two. */
    COLUMN_NAMED_OR_NULL(struct step, kind, iteration_kind_names, "That of its iteration."),
    COLUMN(struct step, is_iteration, COLUMN_FLAG,
           "The capture marks no steps, so this is an iteration, and `step` its `index`."),
};

const struct table run_step_table =
    TABLE("run_step", struct run_step, columns, "RunStepTime",
          "The same as a capture's, with that capture. Instants are on its own clock.");
const struct table step_table =
    TABLE_OF_SOME("step", struct step, columns + 2, COUNT_OF(columns) - 2, "StepTime",
                  "A step as the other results count them: a marked one, or in a capture with none "
                  "an iteration.");
const struct table run_marked_step_table = TABLE_OF_SOME(
    "run_marked_step", struct run_step, columns, COUNT_OF(columns) - 2, "RunStep",
    "One step on one device, with its capture. Instants are on that capture's own clock.");
const struct table marked_step_table = TABLE_OF_SOME(
    "marked_step", struct step, columns + 2, COUNT_OF(columns) - 4, "Step",
    "One step on one device. Computing, exposed communication and free add up to its duration.");

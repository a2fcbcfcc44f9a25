/* step.h - where the time of each step went, per device. The analysis computes these rows; for a
 * capture with no timeline a reader takes them from the vendor's results. */
#ifndef NPUSCOPE_MODEL_STEP_H
#define NPUSCOPE_MODEL_STEP_H

#include "npuscope/model/table.h"

enum step_origin {
    STEP_FROM_TIMELINE,
    STEP_FROM_VENDOR,
    STEP_FROM_KERNEL_TABLE
};

/* computing + exposed_communication + free = stage + bubble = work_end - work_start.
 * NO_VALUE where unknown: the vendor's results hold no instants.
 *
 * `wall_ns` is the length to show and compare. A device's steps never overlap in it, and their sum
 * is the device's profiled time. It is 0 for a stub before the device's first work or after its
 * last, and a mean leaves such rows out. */
struct step {
    int64_t host_start_ns;
    int64_t host_end_ns;
    int64_t start_ns; /* The device range: work that starts in it belongs to the step. */
    int64_t end_ns;
    int64_t work_start_ns; /* The first start and last end of its kernels and operators. */
    int64_t work_end_ns;
    int64_t wall_start_ns;
    int64_t wall_end_ns;

    int64_t wall_ns;
    int64_t before_step_ns; /* The idle gap before its first work: in the wall, not the duration. */
    int64_t duration_ns;    /* Stage + bubble. */
    int64_t computing_ns;
    int64_t communication_ns;
    int64_t exposed_communication_ns;
    int64_t overlapped_communication_ns;
    int64_t free_ns;
    int64_t stage_ns;
    int64_t bubble_ns;      /* Time in hcom_receive, as the vendor has it. */
    int64_t exposed_p2p_ns; /* Of every send and receive, batched ones included. */
    int64_t preparing_ns;

    /* NO_INDEX where unknown. */
    uint32_t step; /* Its number. A capture with no step marks has one step, with none. */
    uint32_t device;
    uint32_t slice; /* The one that marks it on the host. */

    uint8_t origin;    /* enum step_origin */
    uint8_t kind;      /* enum iteration_kind: that of its first iteration. */
    bool is_iteration; /* It stands for one, in a capture with no step marks. */
};

/* What a reader found in the vendor's results. The analysis takes these rows over. */
extern const struct table vendor_step_table;

/* A row with nothing known: start every step from it. */
struct step step_unknown(void);

/* Exposed communication less the bubble, at least 0. */
int64_t step_exposed_without_receive_ns(const struct step *step);

#endif

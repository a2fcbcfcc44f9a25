/* A profile that starts while the host is far ahead misses the work that was queued by then. Its
 * sign is launched work that waits long, before the devices have been seen to do much at all. */
#include "checks.h"
#include "launch_finder.h"
#include "npuscope/base/amount.h"
#include "npuscope/base/span.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/warning.h"

enum {
    MIN_WAIT_NS = 2000000,
    MIN_WAIT_TO_BUSY_FACTOR = 10
};

void earlier_work_find(struct capture *capture)
{
    const uint32_t *order = builder_order(capture);
    const struct slice *slices = capture->slices.items;
    struct launch_finder launches = {capture};
    struct record_spans waits = {0};
    int64_t waited_ns = 0;
    int64_t busy_ns = 0; /* With copies and waits, which explain a late start too. */
    int64_t reach_ns = -MAX_TIME_NS;
    for (size_t i = 0; i < capture->slices.count; i++) {
        const struct slice *task = &slices[order[i]];
        if (!slice_has_role(task, WORK_ROLES | ROLE_BIT(ROLE_TASK) | ROLE_BIT(ROLE_GPU_MEMCPY) |
                                      ROLE_BIT(ROLE_GPU_MEMSET))) {
            continue;
        }
        int64_t least_ns = number_max(MIN_WAIT_NS / MIN_WAIT_TO_BUSY_FACTOR, busy_ns);
        /* A copy also starts late while the host stages its data. */
        if (slice_has_role(task, WORK_ROLES) &&
            (task->start_ns - reach_ns) / MIN_WAIT_TO_BUSY_FACTOR >= least_ns) {
            uint32_t call = launch_finder_source(&launches, order[i], HOST_TO_DEVICE_LINKS);
            int64_t ready_ns = call == NO_INDEX ? task->start_ns
                                                : number_max(reach_ns, slice_end_ns(&slices[call]));
            if ((task->start_ns - ready_ns) / MIN_WAIT_TO_BUSY_FACTOR >= least_ns) {
                array_add(&waits, (struct record_span){ready_ns, task->start_ns, order[i]});
                waited_ns += task->start_ns - ready_ns;
            }
        }
        busy_ns += span_reach(&reach_ns, (struct span){task->start_ns, slice_end_ns(task)});
    }
    struct buffer time = {0};
    amount_add_duration(&time, waited_ns);
    warning_add(capture->store, WARNING_UNRECORDED_WORK, (int64_t)waits.count, NULL, NO_VALUE,
                "Launched work waited %s for a device on which next to nothing had been recorded. "
                "The device was most likely busy with work from before the profile.",
                buffer_string(&time));
    buffer_free(&time);
    store_take_array(capture->store, &earlier_work_table, &waits);
}

/* inquiry.h - what the two halves of judging a gap share: cause.c finds out who was late, and
 * host_causes.c what the host was doing. */
#ifndef NPUSCOPE_ANALYSIS_IDLE_INQUIRY_H
#define NPUSCOPE_ANALYSIS_IDLE_INQUIRY_H

#include "cause.h"

enum {
    /* Ready work normally starts within a few us, but within some 100 us while the profiler reads
     * L2 cache counters between kernels. */
    MAX_LAUNCH_OVERHEAD_NS = 200000,
    /* What is left of the skew between the clocks, and the time that a signal takes. */
    CLOCK_SLACK_NS = 30000,
};

/* How the work that ended a gap came about. */
struct launch {
    const struct slice *call; /* Either may be NULL. */
    const struct slice *op;
    int64_t issued_ns;   /* The operator had handed it to the task queue. */
    int64_t launched_ns; /* The call had handed it to the device. Both lie within the gap. */
};

struct inquiry {
    struct gap_judge *judge;
    const struct step_gap *gap;
    uint32_t device;
    struct launch launch;
    int64_t at_ns; /* The gap is judged up to here. */
};

/* Gives the gap from `at_ns` up to `end_ns` to one cause. Nothing happens if that is no time. */
static inline void inquiry_charge(struct inquiry *inquiry, int64_t end_ns, struct gap_cause cause)
{
    if (end_ns > inquiry->at_ns) {
        array_add(&inquiry->judge->pieces, (struct gap_piece){end_ns, cause});
        inquiry->at_ns = end_ns;
    }
}

/* `slice` may be NO_INDEX. */
static inline struct gap_cause inquiry_plain(const struct inquiry *inquiry, enum idle_cause cause,
                                             uint32_t slice)
{
    const struct slice *slices = inquiry->judge->capture->slices.items;
    return (struct gap_cause){cause, slice, slice == NO_INDEX ? 0 : slices[slice].name};
}

static inline const struct slice *inquiry_slice(const struct inquiry *inquiry, uint32_t id)
{
    return id == NO_INDEX ? NULL : &inquiry->judge->capture->slices.items[id];
}

static inline int64_t inquiry_within(const struct inquiry *inquiry, int64_t time_ns)
{
    return number_max(inquiry->gap->start_ns, number_min(time_ns, inquiry->gap->end_ns));
}

/* Whether a part is at least half of a whole. */
static inline bool fills(int64_t part_ns, int64_t whole_ns)
{
    return part_ns > 0 && part_ns >= whole_ns - part_ns;
}

/* Judges up to `end_ns` by what the host was doing. With no link to a launch, what no activity
 * explains goes to `otherwise`. */
void host_causes_charge(struct inquiry *inquiry, int64_t end_ns,
                        void (*otherwise)(struct inquiry *inquiry, int64_t end_ns));

#endif

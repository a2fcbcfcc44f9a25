/* clock.h - turns the counter values of msprof's records into epoch nanoseconds. Pure. */
#ifndef NPUSCOPE_READ_PROF_CLOCK_H
#define NPUSCOPE_READ_PROF_CLOCK_H

#include "npuscope/base/number.h"

#define NS_PER_SECOND INT64_C(1000000000)

/* A zeroed clock is unknown. */
struct counter_clock {
    int64_t hz;
    int64_t origin_ns;
    uint64_t origin_count; /* The counter at `origin_ns`. */
    bool rounds_down;      /* As the vendor does on the device; on the host halves go up. */
};

static inline bool counter_clock_is_known(const struct counter_clock *clock)
{
    return clock->hz > 0;
}

/* NO_VALUE if the clock is unknown or the result lies outside [0, MAX_TIME_NS]. */
static inline int64_t counter_clock_ns(const struct counter_clock *clock, uint64_t count)
{
    if (!counter_clock_is_known(clock)) {
        return NO_VALUE;
    }
    __int128 scaled = ((__int128)count - clock->origin_count) * NS_PER_SECOND;
    scaled += clock->rounds_down ? 0 : clock->hz / 2;
    /* Division truncates, which is upward for a count from before the origin. */
    __int128 ns = clock->origin_ns + (scaled < 0 ? scaled - clock->hz + 1 : scaled) / clock->hz;
    return ns >= 0 && ns <= MAX_TIME_NS ? (int64_t)ns : NO_VALUE;
}

#endif

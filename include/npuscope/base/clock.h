/* clock.h - this machine's time. */
#ifndef NPUSCOPE_BASE_CLOCK_H
#define NPUSCOPE_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND INT64_C(1000000000)

static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline int64_t clock_epoch_ns(void)
{
    return clock_read_ns(CLOCK_REALTIME);
}

/* For deadlines: it never jumps. */
static inline int64_t clock_steady_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

#endif

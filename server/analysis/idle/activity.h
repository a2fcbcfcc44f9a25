/* activity.h - the slices that can explain a gap, told by their names and indexed by time: calls
 * that block, compile or copy, data loaders, garbage collection, and device copies and waits.
 * All times are on the host's clock. */
#ifndef NPUSCOPE_ANALYSIS_IDLE_ACTIVITY_H
#define NPUSCOPE_ANALYSIS_IDLE_ACTIVITY_H

#include "npuscope/base/span.h"
#include "skew.h"

enum activity_kind {
    ACTIVITY_NONE,
    /* Their place is a thread: the string id of its tid. */
    ACTIVITY_BLOCKING,
    ACTIVITY_HOST_COPY,
    ACTIVITY_COMPILATION,
    ACTIVITY_DATA_LOADING,
    ACTIVITY_GARBAGE_COLLECTION,
    ACTIVITY_GRAPH_CAPTURE,
    ACTIVITY_PROFILER,
    /* Their place is a device. */
    ACTIVITY_DEVICE_COPY,
    ACTIVITY_DEVICE_RECORD, /* Of an event. */
    ACTIVITY_EARLIER_WORK,  /* From before the profile. Its slice is the one that waited. */
    /* Its place is a track. */
    ACTIVITY_DEVICE_WAIT,
};

enum {
    /* CANN records an opCompile of some 20 us even when it finds the operator in its cache. */
    MIN_COMPILATION_NS = 1000000
};

/* Of a slice that is long enough, in a capture that has calls. */
enum activity_kind activity_of_name(struct text name, enum role role);

#define ANYWHERE NO_INDEX

/* Costs O(slices) time, and 64 bytes for each slice of these kinds. */
struct activities *activities_new(const struct capture *capture, const struct skews *skews);
void activities_free(struct activities *activities);

struct activity {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t slice; /* The longest of those that overlap in it; NO_INDEX if there is no activity. */
};

/* The first stretch of one kind and place that reaches into `span`, cut to it. O(log count). */
struct activity activities_first(const struct activities *activities, enum activity_kind kind,
                                 uint32_t place, struct span span);

/* How much of `span` they cover, at the same cost. */
int64_t activities_covered_ns(const struct activities *activities, enum activity_kind kind,
                              uint32_t place, struct span span);

#endif

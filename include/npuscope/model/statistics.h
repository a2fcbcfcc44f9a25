/* statistics.h - totals as the profiler's own CSV files give them, in a capture's store. They stand
 * in where there is no timeline to compute them from. Unknown numbers are NO_VALUE or NO_INDEX. */
#ifndef NPUSCOPE_MODEL_STATISTICS_H
#define NPUSCOPE_MODEL_STATISTICS_H

#include "npuscope/model/table.h"

/* operator_details.csv, summed by name. Empty when the timeline has the operators. */
struct operator_statistic {
    uint32_t name;
    int64_t count;
    int64_t host_self_ns;
    int64_t host_total_ns;
    int64_t device_self_ns;
    int64_t device_total_ns;
};

/* A row of op_statistic.csv or api_statistic.csv. */
struct time_statistic {
    uint32_t name;  /* The operator type, or the call. */
    uint32_t group; /* The core type, or the call's level. */
    uint32_t device;
    int64_t count;
    int64_t total_ns;
    int64_t min_ns;
    int64_t max_ns;
};

extern const struct table operator_statistic_table;
extern const struct table kernel_statistic_table;
extern const struct table call_statistic_table;

#endif

/* rows.h - the tables of the health report. Strings are ids of the run's store. */
#ifndef NPUSCOPE_HEALTH_ROWS_H
#define NPUSCOPE_HEALTH_ROWS_H

#include "npuscope/health/health.h"
#include "npuscope/model/input_file.h"
#include "npuscope/model/run.h"
#include "npuscope/model/warning.h"

struct health_totals {
    int64_t ranks_found;
    int64_t ranks_expected; /* NO_VALUE if no capture has a rank. */
    int64_t ranks_missing;
    int64_t files[FILE_USE_COUNT];
};

struct health_capture {
    int64_t warnings;
    int64_t links;
    int64_t unpaired_flows;
    int64_t unbound_flows;
    int64_t negative_latencies;
    int64_t min_latency_ns;
    uint32_t capture;
    uint32_t path;
    uint32_t rank;
    uint32_t source;
    uint32_t timeline_file;
    uint32_t profiler_level;
    uint32_t error_code;
};

/* All that has one code. The other members describe the first case. */
struct health_issue {
    int64_t count;
    int64_t captures;
    int64_t offset;
    uint32_t code;
    uint32_t message;
    uint32_t capture;
    uint32_t rank;
    uint32_t file;
    uint8_t severity; /* enum health_level */
};

struct health_analysis {
    int64_t captures_lacking;
    uint32_t analysis;
    uint32_t title[LANGUAGE_COUNT];
    uint32_t reason; /* These three are 0 when no capture lacks it. */
    uint32_t message[LANGUAGE_COUNT];
    uint32_t setting;
    bool available;
};

extern const struct table health_totals_table;
extern const struct table health_missing_rank_table; /* Of uint32_t: the first of them. */
extern const struct table health_unused_file_table;  /* Of input_file: the first of them. */

#endif

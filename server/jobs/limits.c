#include "npuscope/jobs/limits.h"

#include <sched.h>

#include "npuscope/base/json_scan.h"
#include "npuscope/jobs/discover.h"

enum {
    MAX_DEFAULT_WORKERS = 16 /* NPU hosts have hundreds of cores, and other work for them. */
};

static int64_t count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : MAX_DEFAULT_WORKERS;
}

struct limits limits_default(void)
{
    return (struct limits){
        .max_upload_bytes = INT64_C(100000000000),
        .max_unpacked_bytes = UNPACK_DEFAULT_LIMITS.max_bytes,
        .max_files = UNPACK_DEFAULT_LIMITS.max_files,
        .max_event_bytes = DEFAULT_MAX_EVENT_BYTES,
        .max_json_depth = JSON_DEFAULT_MAX_DEPTH,
        .min_free_bytes = 64 << 20,
        .upload_expiry_seconds = 24 * 3600,
        .slurm = {.max_tasks = 1000},
        .workers = number_min(count_cores(), MAX_DEFAULT_WORKERS),
        .worker_memory_bytes = INT64_C(4) << 30,
        .worker_seconds = 3600,
        .sql_seconds = 10,
        .sql_max_rows = 100000,
        .sql_memory_bytes = 512 << 20,
    };
}

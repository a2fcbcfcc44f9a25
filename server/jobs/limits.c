#include "npuscope/jobs/limits.h"

#include "npuscope/base/json_scan.h"
#include "npuscope/base/thread.h"
#include "npuscope/jobs/discover.h"

#define MOST_WORKER_BYTES (INT64_C(4) << 30)

enum {
    MAX_DEFAULT_WORKERS = 16,     /* NPU hosts have hundreds of cores, and other work for them. */
    AMPLE_WORKER_BYTES = 1 << 30, /* Fewer workers are better than less than this for each. */
    LEAST_WORKER_BYTES = 128 << 20
};

/* A quarter is left for the server, SQL queries, and the workers for small runs. */
static int64_t bytes_for_workers(struct allowance allowance)
{
    return allowance.memory_bytes / 4 * 3;
}

static int64_t fit_workers(struct allowance allowance)
{
    int64_t by_memory = number_max(bytes_for_workers(allowance) / AMPLE_WORKER_BYTES, 1);
    return number_min(number_min(allowance.cores, by_memory), MAX_DEFAULT_WORKERS);
}

static int64_t fit_worker_bytes(struct allowance allowance, int64_t workers)
{
    int64_t share = bytes_for_workers(allowance) / workers >> 20 << 20;
    return number_min(number_max(share, LEAST_WORKER_BYTES), MOST_WORKER_BYTES);
}

void limits_fit(struct limits *limits, struct allowance allowance)
{
    if (limits->workers == 0) {
        int64_t fitting = limits->worker_memory_bytes == 0
                              ? INT64_MAX
                              : bytes_for_workers(allowance) / limits->worker_memory_bytes;
        limits->workers = number_min(fit_workers(allowance), number_max(fitting, 1));
    }
    if (limits->worker_memory_bytes == 0) {
        /* Slurm's nodes, which read the captures, are not in this container. */
        limits->worker_memory_bytes = limits->slurm.is_used
                                          ? MOST_WORKER_BYTES
                                          : fit_worker_bytes(allowance, limits->workers);
    }
}

void limits_settle(struct limits *limits)
{
    struct allowance allowance = cgroup_allowance("");
    allowance.cores = number_min(allowance.cores, (int64_t)thread_core_count());
    limits_fit(limits, allowance);
}

struct limits limits_default(void)
{
    return (struct limits){
        .max_upload_bytes = INT64_C(100000000000),
        .max_unpacked_bytes = UNPACK_DEFAULT_LIMITS.max_bytes,
        .max_files = UNPACK_DEFAULT_LIMITS.max_files,
        .max_event_bytes = DEFAULT_MAX_EVENT_BYTES,
        .max_json_depth = DEFAULT_MAX_JSON_DEPTH,
        .min_free_bytes = 64 << 20,
        .upload_expiry_seconds = 24 * 3600,
        .slurm = {.max_tasks = 1000},
        .worker_seconds = 3600,
        .sql_seconds = 10,
        .sql_max_rows = 100000,
        .sql_memory_bytes = 512 << 20,
    };
}

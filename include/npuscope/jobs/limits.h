/* limits.h - what one upload or job may take. Each is a flag of `npuscope serve`,
 * and a refusal names its flag. */
#ifndef NPUSCOPE_JOBS_LIMITS_H
#define NPUSCOPE_JOBS_LIMITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "npuscope/jobs/cgroup.h"

/* Whether and how captures are read on a cluster. The strings are borrowed. */
struct slurm_options {
    bool is_used;
    const char *program; /* This program's path on the nodes; NULL for the same as here. */
    const char *const *sbatch_words;
    size_t sbatch_word_count;
    int64_t max_tasks; /* In one array. */
};

struct limits {
    int64_t max_upload_bytes;
    int64_t max_unpacked_bytes;
    int64_t max_files;
    int64_t max_event_bytes;
    int64_t max_json_depth;
    int64_t min_free_bytes;
    int64_t upload_expiry_seconds;
    int64_t retain_days; /* 0 turns each of these two off. */
    int64_t retain_bytes;
    const char *const *import_roots; /* Borrowed. */
    size_t import_root_count;
    const char *shared_folder; /* For the runs, in place of the data folder. May be NULL. */
    struct slurm_options slurm;
    int64_t workers; /* 0 leaves each of these two to limits_settle(). */
    int64_t worker_memory_bytes;
    int64_t worker_seconds;
    int64_t sql_seconds;
    int64_t sql_max_rows;
    int64_t sql_memory_bytes;
};

struct limits limits_default(void);

/* Fits the workers' number and memory, where none is given, to each other and to `allowance`. */
void limits_fit(struct limits *limits, struct allowance allowance);

/* The same, to what this process's cgroups and CPU affinity allow. */
void limits_settle(struct limits *limits);

#endif

/* job_record.h - the queue. A job's row goes once its outcome is recorded, so whatever is there
 * after a crash is still to be done. A run has jobs of one kind at a time. */
#ifndef NPUSCOPE_CATALOG_JOB_RECORD_H
#define NPUSCOPE_CATALOG_JOB_RECORD_H

#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/catalog/catalog.h"

/* The steps of the pipeline. Stored by name. */
enum job_kind {
    JOB_UNPACKING,
    JOB_READING,
    JOB_CONCLUDING,
    JOB_KIND_COUNT
};

extern const char *const job_kind_names[JOB_KIND_COUNT];

struct job_record {
    int64_t id;
    const char *run;
    enum job_kind kind;
    int64_t first_item; /* The captures to read, by their place in the discovery. */
    int64_t item_count;
    int64_t weight; /* The bytes on disk that it starts from. */
    int64_t starts; /* This one included. */
};

void job_record_add(struct catalog *catalog, const struct job_record *job);

/* Makes the weight of the jobs that the run has now its `total_weight`. */
void job_record_fix_total(struct catalog *catalog, const char *run);

/* Marks the next job as running: of the run with the fewest running, then of the smallest run,
 * then the heaviest. Only runs of at most `max_run_bytes` are considered. */
bool job_record_claim(struct catalog *catalog, int64_t max_run_bytes, struct arena *arena,
                      struct job_record *job);

/* Back to the queue. With `is_forgiven` this start does not count. */
void job_record_release(struct catalog *catalog, int64_t id, bool is_forgiven);

/* After a restart, when nothing runs. */
void job_record_release_all(struct catalog *catalog);

/* Returns whether its run has further jobs. */
bool job_record_remove(struct catalog *catalog, const struct job_record *job);

#endif

/* job_record.h - the queue. A job's row goes once its outcome is recorded, so whatever is there
 * after a crash is still to be done. A run has jobs of one kind at a time. */
#ifndef NPUSCOPE_CATALOG_JOB_RECORD_H
#define NPUSCOPE_CATALOG_JOB_RECORD_H

#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"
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

/* Which jobs a claim may take. */
struct job_choice {
    unsigned kinds; /* A bit for each enum job_kind. */
    int64_t max_run_bytes;
    const char *barred_runs; /* Ids, with a space after each. */
    bool needs_idle_run;     /* Only from a run of which no job is running. */
    int64_t max_count;
};

typedef ARRAY(struct job_record) job_record_list;

/* Marks the next jobs as running, the heaviest first. All are of one run: that with the fewest
 * running, and of those the smallest. Returns whether there were any. */
bool job_record_claim(struct catalog *catalog, const struct job_choice *choice, struct arena *arena,
                      job_record_list *jobs);

/* Back to the queue. With `is_forgiven` this start does not count. */
void job_record_release(struct catalog *catalog, int64_t id, bool is_forgiven);

/* After a restart, when nothing runs. */
void job_record_release_all(struct catalog *catalog);

/* Returns whether its run has further jobs. */
bool job_record_remove(struct catalog *catalog, const struct job_record *job);

#endif

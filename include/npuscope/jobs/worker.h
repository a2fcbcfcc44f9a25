/* worker.h - one job, in a process of its own. It works in a run's folder and never sees the
 * catalogue. It tells the server how it fares in lines of JSON on standard output:
 *
 *     {"progress": 0.4}   {"capture_bytes": 123}   {"summary": {...}}   {"error": {...}} */
#ifndef NPUSCOPE_JOBS_WORKER_H
#define NPUSCOPE_JOBS_WORKER_H

#include <stdbool.h>

#include "npuscope/jobs/limits.h"

struct worker_order {
    const char *kind; /* One of job_kind_names. */
    const char *run_folder;
    const char *body_name; /* May be NULL. */
    const char *settings;  /* A JSON object. */
    int64_t build;
    int64_t first_item;
    int64_t item_count;
    int64_t published_bytes; /* These two are 0 for a run that never had a revision. */
    int64_t published_stores;
    int64_t parent;   /* The process to die with; 0 for none. */
    bool reads_ahead; /* The body is still arriving: see pipeline_read_ahead(). */
    struct limits limits;
};

/* Makes this process die with `parent`, unless that is 0, and limits its heap. */
void worker_confine(int64_t parent, int64_t memory_bytes);

/* Returns the exit status: 0 also after an error that it has reported. */
int worker_run(const struct worker_order *order);

/* On a node of a cluster: runs the worker that the file at `path` orders, and reports in that file.
 * Returns the exit status. */
int worker_run_task(const char *path);

#endif

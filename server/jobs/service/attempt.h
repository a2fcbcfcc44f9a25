/* attempt.h - one start of one job: running its worker, and recording what follows from that. */
#ifndef NPUSCOPE_JOBS_ATTEMPT_H
#define NPUSCOPE_JOBS_ATTEMPT_H

#include <stdatomic.h>

#include "npuscope/catalog/job_record.h"
#include "npuscope/jobs/service.h"

enum attempt_outcome {
    ATTEMPT_DONE,
    ATTEMPT_CANCELLED,
    ATTEMPT_RETRY,
    ATTEMPT_SPLIT,  /* One of several captures ended the worker: read each on its own. */
    ATTEMPT_FAILED, /* The build cannot go on. */
};

struct attempt {
    struct arena arena;
    struct job_record job;
    struct run_record run; /* As it was at the start. */
    /* It reads a body that is still arriving. It has no row in the catalogue, and only saves the
     * real job its work. */
    bool is_ahead;
    atomic_bool is_cancelled;
    _Atomic double progress;

    enum attempt_outcome outcome;
    struct error failure; /* Its code is empty if there was none. */
    ARRAY(int64_t) capture_bytes;
    struct run_summary summary;
};

/* Sets the outcome. Takes as long as the job: hold no lock. */
void attempt_run(struct service *service, struct attempt *attempt);

/* Inside a transaction: moves the queue and the run on. */
void attempt_record(struct catalog *catalog, const struct attempt *attempt);

void attempt_free(struct attempt *attempt);

#endif

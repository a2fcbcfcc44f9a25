/* attempt.h - one start of one job: its worker's command, what the worker reports, and what follows
 * from how it ends. */
#ifndef NPUSCOPE_JOBS_ATTEMPT_H
#define NPUSCOPE_JOBS_ATTEMPT_H

#include "launcher.h"
#include "npuscope/catalog/job_record.h"
#include "npuscope/jobs/service.h"

enum attempt_outcome {
    ATTEMPT_OPEN,
    ATTEMPT_DONE,
    ATTEMPT_CANCELLED,
    ATTEMPT_RETRY,
    ATTEMPT_SPLIT,    /* One of several captures ended the worker: read each on its own. */
    ATTEMPT_FAILED,   /* The build cannot go on. */
    ATTEMPT_RECORDED, /* It had one of the above, which the catalogue has now. */
};

struct attempt {
    struct shift *shift;
    struct job_record job;
    _Atomic double progress;

    enum attempt_outcome outcome;
    struct error failure;         /* Its code is empty if there was none. */
    ARRAY(int64_t) capture_bytes; /* NO_VALUE for one that has its store. */
    struct run_summary summary;
};

/* Sets the outcome if the job is cancelled, has nothing left to do, or was started too often. */
bool attempt_may_start(struct service *service, struct attempt *attempt);

/* Valid for as long as the shift. */
struct launch attempt_launch(struct service *service, struct attempt *attempt);

/* Sets the outcome. */
void attempt_end(struct service *service, struct attempt *attempt, struct launch_end end);

/* Inside a transaction: moves the queue and the run on. */
void attempt_record(struct catalog *catalog, const struct attempt *attempt);

void attempt_free(struct attempt *attempt);

#endif

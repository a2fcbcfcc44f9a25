/* digests.h - the headline figures of many runs at once, at the cost of one small file each. */
#ifndef NPUSCOPE_JOBS_DIGESTS_H
#define NPUSCOPE_JOBS_DIGESTS_H

#include "npuscope/jobs/service.h"

struct run_digest {
    const struct run_record *record; /* The caller sets this alone. */
    const char *folder;              /* Of a revision with a sound digest, or NULL. */
    bool is_awaited;                 /* It will be there once the run has been rebuilt. */
};

/* Runs whose digest is damaged or outdated are rebuilt as workers are idle, the last one first.
 * This waits for them some seconds at most. */
void digests_find(struct service *service, struct run_digest *digests, size_t count,
                  struct arena *arena);

#endif

/* backlog.h - rebuilds that yield to all other work, such as those of a long trend after an
 * upgrade.
 *
 * They are not in the queue, and their runs stay as they are, until a worker has nothing to do. So
 * a run that someone opens, or a new upload, never waits behind more of them than there are
 * workers, and thousands cost the queue nothing. A restart forgets them; the next trend asks again.
 */
#ifndef NPUSCOPE_JOBS_BACKLOG_H
#define NPUSCOPE_JOBS_BACKLOG_H

#include "npuscope/jobs/service.h"

struct rebuild {
    char id[RUN_ID_SIZE];
    int64_t build; /* The one to replace. */
};

/* Guarded by the service's lock. */
struct backlog {
    ARRAY(struct rebuild) waiting; /* The last goes first. */
    ARRAY(struct rebuild) started;
};

struct rebuild rebuild_of(const struct run_record *record);

/* Puts them before all that are waiting, the last one first. Costs O(waiting + count). */
void backlog_add(struct service *service, const struct rebuild *rebuilds, size_t count);

/* With the lock held, for an idle worker. Returns whether it has queued a rebuild. */
bool backlog_advance(struct service *service);

void backlog_free(struct backlog *backlog);

#endif

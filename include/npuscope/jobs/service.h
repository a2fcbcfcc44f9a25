/* service.h - a data folder, and the workers that turn its uploads into revisions. Everything that
 * takes a service is thread-safe, and fails with `not_found` for an id that it does not know. */
#ifndef NPUSCOPE_JOBS_SERVICE_H
#define NPUSCOPE_JOBS_SERVICE_H

#include "npuscope/catalog/run_record.h"
#include "npuscope/jobs/limits.h"
#include "npuscope/jobs/precondition.h"
#include "npuscope/model/run.h"

struct service;

/* Locks the folder, mends what a crash left, and takes up the jobs that were not finished.
 * `limits` have been settled. */
MUST_CHECK bool service_start(const char *folder, const struct limits *limits,
                              struct service **service, struct error *error);

/* Ends the workers, whose jobs stay queued, and wakes whoever waits. Requests may still run. */
void service_stop(struct service *service);
void service_free(struct service *service);

const struct limits *service_limits(const struct service *service);

/* The catalogue, for records that no job and no folder depends on. */
struct catalog *service_reader(struct service *service);
struct catalog *service_writer(struct service *service);

/* The same from another process, whether or not a server is running on the folder. */
MUST_CHECK bool service_open_catalog(const char *folder, bool may_create, struct catalog **catalog,
                                     struct error *error);

/* Strings go in `arena`. */
MUST_CHECK bool runs_find(struct service *service, const char *id, struct arena *arena,
                          struct run_record *record, struct error *error);
MUST_CHECK bool runs_list(struct service *service, struct arena *arena, run_record_list *records,
                          struct error *error);

/* runs_find(), once the run has no jobs, `timeout_ns` has passed, or the service stops (which fails
 * with `shutting_down`). If a full disk stalls the queue meanwhile, the record has the error
 * `disk_full` and no job, though the run goes on later. */
MUST_CHECK bool runs_wait(struct service *service, const char *id, int64_t timeout_ns,
                          struct arena *arena, struct run_record *record, struct error *error);

MUST_CHECK bool runs_list_labels(struct service *service, struct arena *arena, label_use_list *uses,
                                 struct error *error);

/* The preconditions here are tested against a `struct run_record`. */
MUST_CHECK bool runs_edit(struct service *service, const char *id, const struct run_draft *change,
                          struct precondition precondition, struct error *error);

/* Changes the settings, which have been checked, and starts a new build in place of any that runs.
 */
MUST_CHECK bool runs_analyse(struct service *service, const char *id, const char *settings_patch,
                             struct precondition precondition, struct error *error);

/* Ends the build that is under way, if any. The files and an earlier revision stay. */
MUST_CHECK bool runs_cancel(struct service *service, const char *id, struct error *error);

/* Ends its workers and removes all that it has on disk. */
MUST_CHECK bool runs_delete(struct service *service, const char *id,
                            struct precondition precondition, struct error *error);

/* An opened revision, shared by all who read it. */
struct revision;

/* The published one, with all its captures open and checked. One that is damaged or outdated is
 * rebuilt from the originals, which this waits a while for. Fails with `not_ready` or `run_failed`
 * when there is none. */
MUST_CHECK bool revision_acquire(struct service *service, const char *id,
                                 struct revision **revision, struct error *error);
const struct run *revision_run(const struct revision *revision);
void revision_release(struct revision *revision);

#endif

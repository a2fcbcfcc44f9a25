/* service_private.h - what the parts of the service share.
 *
 * `lock` is held across every change that involves both the catalogue and folders or workers, and
 * is taken before a catalogue's own lock. Reading a run takes neither it nor the writer. */
#ifndef NPUSCOPE_JOBS_SERVICE_PRIVATE_H
#define NPUSCOPE_JOBS_SERVICE_PRIVATE_H

#include <pthread.h>

#include "npuscope/jobs/service.h"
#include "queue/backlog.h"
#include "storage/layout.h"

enum {
    REBUILD_WAIT_SECONDS = 20 /* For which a request waits for one. */
};

struct piece;

struct service {
    char *folder;    /* Absolute. */
    char *runs_home; /* Absolute: where runs/ and staging/ are. `folder`, unless they are shared. */
    int lock_file;
    struct limits limits;
    struct slurm *slurm; /* NULL unless captures are read on a cluster. */
    struct catalog *writer;
    struct catalog *reader;

    pthread_mutex_t lock;
    pthread_cond_t changed; /* Anything that `lock` guards, or the queue. */
    bool is_stopping;
    struct queue *queue;
    struct backlog backlog;
    uint64_t stall_count;         /* How often a full disk has kept the queue from the catalogue. */
    ARRAY(struct piece *) pieces; /* Those that are arriving. */
    pthread_t janitor;
    bool has_janitor;

    struct revision_cache *revisions;
};

/* service.c. With `lock` held: waits for a change, or until `deadline_ns` of the steady clock. */
void service_wait(struct service *service, int64_t deadline_ns);

/* folders.c. A run's folder is in staging/ for as long as it is unsure whether the catalogue has
 * the run. After a crash the catalogue decides: the folder moves to runs/, or goes. */
const char *folder_of_run(const struct service *service, const char *id, struct arena *arena);
const char *folder_of_build(const struct service *service, const char *id, int64_t build,
                            struct arena *arena);
const char *folder_in_staging(const struct service *service, const char *id, struct arena *arena);

bool folder_is_run_id(const char *name);

/* Picks the id of a new run, and makes its folder in staging/. */
MUST_CHECK bool folder_stage(const struct service *service, char id[RUN_ID_SIZE],
                             struct error *error);
MUST_CHECK bool folder_move_in(const struct service *service, const char *id, struct error *error);
MUST_CHECK bool folder_move_out(const struct service *service, const char *id, struct error *error);

/* With `lock` held and the staged folder synced: commits the open transaction, which has added the
 * run, and moves the folder in. */
MUST_CHECK bool folder_admit(struct service *service, const char *id, struct error *error);

/* Fails with `disk_full` unless `bytes` more would leave the disk's reserve. */
MUST_CHECK bool folder_check_room(const struct service *service, int64_t bytes,
                                  struct error *error);

/* Removes what the record shows to be obsolete. Safe beside later builds. */
void folder_sweep(const struct service *service, const struct run_record *record);

/* recovery.c, before the queue starts. */
MUST_CHECK bool folder_recover(struct service *service, struct error *error);

/* shared_folder.c. Sets `runs_home`. */
MUST_CHECK bool shared_folder_open(struct service *service, struct error *error);

/* queue.c */
MUST_CHECK bool queue_start(struct service *service, struct error *error);
void queue_stop(struct service *service);
void queue_free(struct queue *queue);

/* With `lock` held, which it lets go of meanwhile: ends the run's workers and leaves their jobs
 * queued. None starts again until the caller unlocks. */
void queue_halt_run(struct service *service, const char *id);

/* Starts on the body in a staged folder while it grows, unless another is being read ahead. */
void queue_read_ahead(struct service *service, const char *id, const char *body_name,
                      const char *settings);

void queue_measure_progress(struct service *service, struct run_record *record);

/* runs.c. The first two with `lock` held, and no worker on the run. */
MUST_CHECK bool runs_start_build(struct service *service, const char *id,
                                 const char *settings_patch, struct error *error);
/* Leaves the folder in staging/, for the caller to discard once it has unlocked. */
MUST_CHECK bool runs_remove(struct service *service, const char *id, struct error *error);
/* With `lock` held. Does nothing unless `build` is still the published one. */
MUST_CHECK bool runs_rebuild(struct service *service, const char *id, int64_t build,
                             struct error *error);
/* If the run's last rebuild failed on a full disk: starts another, or fails with `disk_full`. */
MUST_CHECK bool runs_retry_rebuild(struct service *service, struct arena *arena,
                                   struct run_record *record, struct error *error);

/* revisions.c */
struct revision_cache *revision_cache_new(void);
void revision_cache_free(struct revision_cache *cache);

/* Whether a store that failed so can be made again from the originals. */
bool revision_needs_rebuild(const struct error *error);

/* For a while, a revision is checked whole when it is opened, not as it is read. */
void revision_cache_beware(struct revision_cache *cache);

/* Closes the run's revisions once nobody reads them, so that their files leave the disk. */
void revision_cache_forget(struct revision_cache *cache, const char *id);

/* intake.c. Fails with `too_large` past the limit of an upload. */
MUST_CHECK bool intake_check_size(const struct service *service, int64_t size_bytes,
                                  struct error *error);

/* uploads.c, with `lock` held. */
void uploads_expire(struct service *service);

/* retention.c, with `lock` held, which it lets go of meanwhile. */
void retention_apply(struct service *service);

/* piece.c, with `lock` held. With no `path`: a piece of any file. */
bool piece_is_arriving(const struct service *service, const char *id, const char *path);

#endif

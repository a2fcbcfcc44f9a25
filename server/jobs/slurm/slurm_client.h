/* slurm_client.h - Slurm's commands, run from PATH. Arrays are known by their names, which are
 * chosen before they are submitted, so that one can be found even if sbatch never answered. All
 * of it is thread-safe, and gives up once `is_cancelled`; where that is NULL, after some seconds.
 */
#ifndef NPUSCOPE_JOBS_SLURM_CLIENT_H
#define NPUSCOPE_JOBS_SLURM_CLIENT_H

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"
#include "npuscope/jobs/limits.h"
#include "queue/launcher.h"

struct slurm_submission {
    const char *name;
    size_t task_count;
    int nice;
    struct text script;
    bool is_trial; /* Only asks whether it would be accepted. */
};

/* A task, as squeue shows it. */
struct slurm_status {
    int64_t index;
    bool is_pending;
    bool is_over;
    bool waits_for_ever; /* If it is pending. */
    int exit_status;     /* 0 also if a signal ended it. */
    const char *id;      /* 1234_5 */
    const char *state;
    const char *node;
    const char *reason;
};

typedef ARRAY(struct slurm_status) slurm_status_list;

/* Fails with `slurm_missing` unless all the commands can be run. */
MUST_CHECK bool slurm_client_check(struct error *error);

/* The most tasks that an array may have; INT64_MAX if the controller does not say. */
int64_t slurm_client_max_tasks(const atomic_bool *is_cancelled);

/* Fails with `slurm_missing` or `slurm_refused`. */
MUST_CHECK bool slurm_client_submit(const struct slurm_submission *submission,
                                    const struct limits *limits, const atomic_bool *is_cancelled,
                                    struct error *error);

/* Slurm forgets a task some minutes after its end. */
MUST_CHECK bool slurm_client_list(const char *name, const atomic_bool *is_cancelled,
                                  struct arena *arena, slurm_status_list *tasks,
                                  struct error *error);

/* Cancels the array, and waits some seconds at most for its last tasks to be gone. */
MUST_CHECK bool slurm_client_cancel(const char *name, struct error *error);

#endif

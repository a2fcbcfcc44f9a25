/* slurm.h - launches as the tasks of a Slurm job array.
 *
 * Each task has a file in the shared folder (task_file.h), through which it gets its order and
 * reports. The controller is asked only for what no task can report: that one was lost. That is one
 * squeue for the whole array, every 1 to 15 s. */
#ifndef NPUSCOPE_JOBS_SLURM_H
#define NPUSCOPE_JOBS_SLURM_H

#include "npuscope/jobs/limits.h"
#include "queue/launcher.h"

struct slurm;
struct slurm_array;

/* Ends the arrays that an earlier server left in `runs_home`, whatever the launcher is now. Leaves
 * `slurm` NULL unless `limits`, which is borrowed, asks for Slurm. */
MUST_CHECK bool slurm_start(const char *runs_home, const struct limits *limits,
                            struct slurm **slurm, struct error *error);
void slurm_free(struct slurm *slurm);

/* The launches are borrowed, and share their `is_cancelled`. Those past the cluster's MaxArraySize
 * end at once as cancelled; if Slurm takes none, the first ends as rejected. The larger
 * `run_bytes`, the lower the array's priority. */
struct slurm_array *slurm_array_submit(const struct slurm *slurm, const char *run,
                                       int64_t run_bytes, const struct launch *launches,
                                       size_t count);

/* Passes on the tasks' output until one of them has ended or they are cancelled. */
void slurm_array_wait(struct slurm_array *array);

/* The `context` of a launch that has ended, each once; NULL if there is no more for now. */
void *slurm_array_take_end(struct slurm_array *array, struct launch_end *end);

/* Cancels the tasks that are left, waits until they are gone, and frees the array. */
void slurm_array_close(struct slurm_array *array);

#endif

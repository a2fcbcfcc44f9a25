/* shift.h - the jobs that one thread of the queue has taken, all of one run and one kind: a single
 * job for a local worker, or many for a job array. */
#ifndef NPUSCOPE_JOBS_SHIFT_H
#define NPUSCOPE_JOBS_SHIFT_H

#include "attempt.h"

struct shift {
    struct arena arena;
    struct run_record run; /* As it was at the start. */
    struct attempt *attempts;
    size_t attempt_count;
    /* It reads a body that is still arriving. It has no row in the catalogue, and only saves the
     * real job its work. */
    bool is_ahead;
    bool is_on_slurm;
    atomic_bool is_cancelled;
    struct slurm_array *array; /* From its submission until its last task has ended. */
};

void shift_add_jobs(struct shift *shift, const struct job_record *jobs, size_t count);

/* Works until some attempts have an outcome, and returns whether others go on. None does after a
 * failure or a cancel. Can take as long as a job: hold no lock. */
bool shift_advance(struct service *service, struct shift *shift);

/* The attempt that ends the build, or NULL. */
const struct attempt *shift_find_failure(const struct shift *shift);

/* Inside a transaction: records the new outcomes. Call the second once that is over for good. */
void shift_record(struct catalog *catalog, struct shift *shift);
void shift_mark_recorded(struct shift *shift);

/* The bytes that its workers have got through, of jobs that the catalogue still has. Thread-safe.
 */
double shift_weight_done(const struct shift *shift);

void shift_free(struct shift *shift);

#endif

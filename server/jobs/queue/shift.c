#include "shift.h"

#include "service/service_private.h"
#include "slurm/slurm.h"

void shift_add_jobs(struct shift *shift, const struct job_record *jobs, size_t count)
{
    shift->attempts = arena_new(&shift->arena, count, sizeof *shift->attempts);
    shift->attempt_count = count;
    for (size_t i = 0; i < count; i++) {
        shift->attempts[i].shift = shift;
        shift->attempts[i].job = jobs[i];
    }
}

static void work_locally(struct service *service, struct shift *shift)
{
    struct attempt *attempt = shift->attempts;
    if (attempt_may_start(service, attempt)) {
        struct launch launch = attempt_launch(service, attempt);
        struct launch_end end = launch_locally(&launch);
        if (!shift->is_ahead) { /* Whatever went wrong there, the real job will meet it too. */
            attempt_end(service, attempt, end);
        }
    }
}

static void submit(struct service *service, struct shift *shift)
{
    struct launch *launches = arena_new(&shift->arena, shift->attempt_count, sizeof *launches);
    size_t count = 0;
    for (size_t i = 0; i < shift->attempt_count; i++) {
        if (attempt_may_start(service, &shift->attempts[i])) {
            launches[count++] = attempt_launch(service, &shift->attempts[i]);
        }
    }
    if (count > 0) {
        shift->array = slurm_array_submit(service->slurm, shift->run.id,
                                          shift->run.summary.size_bytes, launches, count);
    }
}

static const struct attempt *find_outcome(const struct shift *shift, enum attempt_outcome outcome)
{
    for (size_t i = 0; i < shift->attempt_count; i++) {
        if (shift->attempts[i].outcome == outcome) {
            return &shift->attempts[i];
        }
    }
    return NULL;
}

static void work_on_slurm(struct service *service, struct shift *shift)
{
    if (!shift->array) {
        submit(service, shift);
    }
    if (!shift->array) {
        return;
    }
    slurm_array_wait(shift->array);
    struct launch_end end;
    for (struct attempt *attempt; (attempt = slurm_array_take_end(shift->array, &end));) {
        attempt_end(service, attempt, end);
        if (attempt->outcome == ATTEMPT_FAILED) {
            break;
        }
    }
    if (shift->is_cancelled || shift_find_failure(shift) || !find_outcome(shift, ATTEMPT_OPEN)) {
        slurm_array_close(shift->array);
        shift->array = NULL;
    }
}

bool shift_advance(struct service *service, struct shift *shift)
{
    (shift->is_on_slurm ? work_on_slurm : work_locally)(service, shift);
    return shift->array != NULL;
}

const struct attempt *shift_find_failure(const struct shift *shift)
{
    return shift->is_cancelled ? NULL : find_outcome(shift, ATTEMPT_FAILED);
}

static bool is_to_record(const struct attempt *attempt)
{
    return attempt->outcome == ATTEMPT_OPEN ? !attempt->shift->array
                                            : attempt->outcome != ATTEMPT_RECORDED;
}

void shift_record(struct catalog *catalog, struct shift *shift)
{
    const struct attempt *failed = shift_find_failure(shift);
    if (failed) {
        attempt_record(catalog, failed); /* That drops the other jobs. */
        return;
    }
    for (size_t i = 0; i < shift->attempt_count; i++) {
        struct attempt *attempt = &shift->attempts[i];
        if (is_to_record(attempt)) {
            attempt->outcome = shift->is_cancelled ? ATTEMPT_CANCELLED : attempt->outcome;
            attempt_record(catalog, attempt);
        }
    }
}

void shift_mark_recorded(struct shift *shift)
{
    for (size_t i = 0; i < shift->attempt_count; i++) {
        if (is_to_record(&shift->attempts[i])) {
            shift->attempts[i].outcome = ATTEMPT_RECORDED;
            shift->attempts[i].progress = 0;
        }
    }
}

double shift_weight_done(const struct shift *shift)
{
    double weight = 0;
    for (size_t i = 0; i < shift->attempt_count; i++) {
        weight += (double)shift->attempts[i].job.weight * shift->attempts[i].progress;
    }
    return weight;
}

void shift_free(struct shift *shift)
{
    for (size_t i = 0; i < shift->attempt_count; i++) {
        attempt_free(&shift->attempts[i]);
    }
    arena_free(&shift->arena);
}

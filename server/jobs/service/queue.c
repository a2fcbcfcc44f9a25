/* The threads that run jobs, one worker each. Beside those of --workers, two let a run pass
 * much larger ones, and one reads a trace while it is being uploaded, so that a slow client holds
 * none of the others. */
#include <errno.h>

#include "attempt.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"
#include "service_private.h"

enum {
    SMALL_RUN_BYTES = 16 << 20, /* On disk. */
    PASSING_RATIO = 4,
    AHEAD_SLOT = 0,
    SMALL_RUN_SLOT = 1,
    PASSING_SLOT = 2,
    SPECIAL_SLOTS = 3
};

struct slot {
    struct service *service;
    pthread_t thread;
    struct attempt *attempt; /* Changes only with both the service's and the queue's lock. */
};

struct queue {
    pthread_mutex_t lock; /* So that reading progress never waits for the disk. */
    struct slot *slots;
    size_t slot_count;
    int halts; /* While there is one, no job starts. */
};

static void set_attempt(struct slot *slot, struct attempt *attempt)
{
    pthread_mutex_lock(&slot->service->queue->lock);
    slot->attempt = attempt;
    pthread_mutex_unlock(&slot->service->queue->lock);
}

static void wait_a_second(struct service *service)
{
    int64_t deadline_ns = clock_steady_ns() + NS_PER_SECOND;
    while (!service->is_stopping && clock_steady_ns() < deadline_ns) {
        service_wait(service, deadline_ns);
    }
}

/* The passing slot opens once every ordinary one is held by a much larger run. */
static int64_t max_run_bytes(const struct slot *slot)
{
    const struct queue *queue = slot->service->queue;
    if (slot != &queue->slots[PASSING_SLOT]) {
        return slot == &queue->slots[SMALL_RUN_SLOT] ? SMALL_RUN_BYTES : INT64_MAX;
    }
    int64_t bytes = INT64_MAX;
    for (size_t i = SPECIAL_SLOTS; i < queue->slot_count; i++) {
        const struct attempt *held = queue->slots[i].attempt;
        bytes = number_min(bytes, held ? held->run.summary.size_bytes / PASSING_RATIO : -1);
    }
    return bytes;
}

/* Returns with a job, or after waiting for something to change. */
static bool claim(struct slot *slot, struct attempt *attempt)
{
    struct service *service = slot->service;
    struct error error;
    catalog_begin(service->writer);
    bool found =
        service->queue->halts == 0 &&
        job_record_claim(service->writer, max_run_bytes(slot), &attempt->arena, &attempt->job) &&
        run_record_find(service->writer, attempt->job.run, &attempt->arena, &attempt->run);
    if (!catalog_commit(service->writer, &error)) {
        log_line("cannot start a job: %s", error.message);
        wait_a_second(service);
        return false;
    }
    if (!found) {
        pthread_cond_wait(&service->changed, &service->lock);
    }
    return found;
}

static bool is_working_on(const struct slot *slot, const char *id)
{
    return slot->attempt && strcmp(slot->attempt->job.run, id) == 0;
}

/* Ends the run's workers, apart from `own`, and waits until their slots are free. */
static void halt_others(struct service *service, const char *id, const struct slot *own)
{
    struct queue *queue = service->queue;
    queue->halts++;
    for (bool is_busy = true; is_busy;) {
        is_busy = false;
        for (struct slot *slot = queue->slots; slot < queue->slots + queue->slot_count; slot++) {
            if (slot != own && is_working_on(slot, id)) {
                slot->attempt->is_cancelled = is_busy = true;
            }
        }
        if (is_busy) {
            pthread_cond_wait(&service->changed, &service->lock);
        }
    }
    queue->halts--;
    pthread_cond_broadcast(&service->changed);
}

void queue_halt_run(struct service *service, const char *id)
{
    halt_others(service, id, NULL);
}

/* Tries until the catalogue takes it, which on a full disk is when someone has made room. A job
 * that is given up here stays marked as running until its run is built anew or the server restarts.
 */
static bool record(struct slot *slot, struct attempt *attempt, struct run_record *after)
{
    struct service *service = slot->service;
    if (attempt->outcome == ATTEMPT_FAILED && !attempt->is_cancelled) {
        halt_others(service, attempt->job.run, slot);
    }
    for (;; wait_a_second(service)) {
        struct error error;
        attempt->outcome = attempt->is_cancelled ? ATTEMPT_CANCELLED : attempt->outcome;
        catalog_begin(service->writer);
        attempt_record(service->writer, attempt);
        bool found = run_record_find(service->writer, attempt->job.run, &attempt->arena, after);
        if (catalog_commit(service->writer, &error)) {
            return found;
        }
        log_line("cannot record a job of run %s: %s", attempt->job.run, error.message);
        if (attempt->is_cancelled) {
            return false;
        }
    }
}

static void perform(struct slot *slot, struct attempt *attempt)
{
    struct service *service = slot->service;
    set_attempt(slot, attempt);
    pthread_cond_broadcast(&service->changed); /* The passing slot may have opened. */
    while (attempt->job.kind == JOB_READING && !attempt->is_cancelled &&
           is_working_on(&service->queue->slots[AHEAD_SLOT], attempt->job.run)) {
        pthread_cond_wait(&service->changed, &service->lock);
    }
    pthread_mutex_unlock(&service->lock);
    attempt_run(service, attempt);
    pthread_mutex_lock(&service->lock);

    struct run_record after;
    if (record(slot, attempt, &after) && after.job_kind == NO_VALUE) {
        pthread_mutex_unlock(&service->lock);
        revision_cache_forget(service->revisions, after.id);
        folder_sweep(service, &after);
        pthread_mutex_lock(&service->lock);
    }
    set_attempt(slot, NULL);
    pthread_cond_broadcast(&service->changed);
}

static void *run_slot(void *context)
{
    struct slot *slot = context;
    pthread_mutex_lock(&slot->service->lock);
    while (!slot->service->is_stopping) {
        struct attempt attempt = {0};
        if (claim(slot, &attempt)) {
            perform(slot, &attempt);
        }
        attempt_free(&attempt);
    }
    pthread_mutex_unlock(&slot->service->lock);
    return NULL;
}

static void *run_ahead_slot(void *context)
{
    struct slot *slot = context;
    struct service *service = slot->service;
    pthread_mutex_lock(&service->lock);
    while (!service->is_stopping || slot->attempt) {
        struct attempt *attempt = slot->attempt;
        if (!attempt) {
            pthread_cond_wait(&service->changed, &service->lock);
            continue;
        }
        pthread_mutex_unlock(&service->lock);
        attempt_run(service, attempt);
        pthread_mutex_lock(&service->lock);
        set_attempt(slot, NULL);
        pthread_cond_broadcast(&service->changed);
        attempt_free(attempt);
        free(attempt);
    }
    pthread_mutex_unlock(&service->lock);
    return NULL;
}

void queue_read_ahead(struct service *service, const char *id, const char *body_name,
                      const char *settings)
{
    struct slot *slot = &service->queue->slots[AHEAD_SLOT];
    pthread_mutex_lock(&service->lock);
    if (!slot->attempt && !service->is_stopping) {
        struct attempt *attempt = memory_new(1, sizeof *attempt);
        struct arena *arena = &attempt->arena;
        attempt->is_ahead = true;
        attempt->job.kind = JOB_READING;
        attempt->job.run = arena_copy(arena, text_of(id));
        attempt->run.build = 1;
        attempt->run.body_name = body_name ? arena_copy(arena, text_of(body_name)) : NULL;
        attempt->run.draft.settings = arena_copy(arena, text_of(settings ? settings : "{}"));
        set_attempt(slot, attempt);
        pthread_cond_broadcast(&service->changed);
    }
    pthread_mutex_unlock(&service->lock);
}

bool queue_start(struct service *service, struct error *error)
{
    size_t count = (size_t)service->limits.workers + SPECIAL_SLOTS;
    struct queue *queue = service->queue = memory_new(1, sizeof *queue);
    pthread_mutex_init(&queue->lock, NULL);
    queue->slots = memory_new(count, sizeof *queue->slots);
    int status = 0;
    pthread_mutex_lock(&service->lock);
    while (status == 0 && queue->slot_count < count) {
        struct slot *slot = &queue->slots[queue->slot_count];
        slot->service = service;
        status = pthread_create(&slot->thread, NULL,
                                queue->slot_count == AHEAD_SLOT ? run_ahead_slot : run_slot, slot);
        queue->slot_count += status == 0;
    }
    pthread_mutex_unlock(&service->lock);
    errno = status;
    return status == 0 || FAIL_ERRNO(error, "cannot start a thread");
}

void queue_stop(struct service *service)
{
    struct queue *queue = service->queue;
    if (!queue) {
        return;
    }
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->slot_count; i++) {
        if (queue->slots[i].attempt) {
            queue->slots[i].attempt->is_cancelled = true;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    for (size_t i = 0; i < queue->slot_count; i++) {
        pthread_join(queue->slots[i].thread, NULL);
    }
}

void queue_free(struct queue *queue)
{
    if (queue) {
        pthread_mutex_destroy(&queue->lock);
        free(queue->slots);
        free(queue);
    }
}

void queue_measure_progress(struct service *service, struct run_record *record)
{
    /* Where each kind of job starts, by its usual share of the time. */
    static const double starts[JOB_KIND_COUNT + 1] = {0, 0.1, 0.95, 1};
    if (record->job_kind == NO_VALUE) {
        record->progress = record->build > 0;
        return;
    }
    struct queue *queue = service->queue;
    double total = (double)number_max(record->total_weight, 1);
    double fraction =
        record->job_kind == JOB_READING ? 1 - (double)record->remaining_weight / total : 0;
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->slot_count; i++) {
        const struct attempt *attempt = queue->slots[i].attempt;
        if (is_working_on(&queue->slots[i], record->id) && attempt->job.kind == record->job_kind) {
            bool is_part = record->job_kind == JOB_READING && !attempt->is_ahead;
            double share = is_part ? (double)attempt->job.weight / total : 1;
            fraction += share * attempt->progress;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    double start = starts[record->job_kind];
    double progress =
        start + (starts[record->job_kind + 1] - start) * (fraction < 1 ? fraction : 1);
    record->progress = (double)(int)(progress * 1000) / 1000;
}

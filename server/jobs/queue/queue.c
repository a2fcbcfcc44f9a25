/* The threads that run jobs. Each is a slot that holds one shift at a time, and belongs to a pool:
 * one pool starts local workers, and with Slurm another follows job arrays. Beside its ordinary
 * slots, a pool has two that let a run pass much larger ones. One more slot works on an upload
 * while it arrives (ahead.h), so that a slow client holds none of the others. */
#include <errno.h>

#include "npuscope/base/buffer.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"
#include "service/service_private.h"
#include "shift.h"

enum {
    SMALL_RUN_BYTES = 16 << 20, /* On disk. */
    PASSING_RATIO = 4,
    MAX_ARRAYS = 8 /* Ordinary slots for Slurm. */
};

enum slot_role {
    SLOT_ORDINARY,
    SLOT_SMALL,   /* Takes only runs of at most SMALL_RUN_BYTES. */
    SLOT_PASSING, /* Takes a run when every ordinary slot has one PASSING_RATIO times its size. */
    SLOT_AHEAD,
};

struct slot {
    struct service *service;
    enum slot_role role;
    bool is_on_slurm;
    pthread_t thread;
    bool has_thread;
    struct shift *shift; /* Changes only with both the service's and the queue's lock. */
};

struct queue {
    pthread_mutex_t lock;      /* So that reading progress never waits for the disk. */
    ARRAY(struct slot) slots;  /* The first reads ahead. */
    ARRAY(const char *) halts; /* Runs of which no job may start. */
};

static struct slot *ahead_slot(const struct service *service)
{
    return service->queue->slots.items;
}

static void set_shift(struct slot *slot, struct shift *shift)
{
    pthread_mutex_lock(&slot->service->queue->lock);
    slot->shift = shift;
    pthread_mutex_unlock(&slot->service->queue->lock);
    pthread_cond_broadcast(&slot->service->changed);
}

static void wait_a_second(struct service *service)
{
    int64_t deadline_ns = clock_steady_ns() + NS_PER_SECOND;
    while (!service->is_stopping && clock_steady_ns() < deadline_ns) {
        service_wait(service, deadline_ns);
    }
}

/* The caller tries again, but those who wait for a run are told of a full disk. */
static bool commit_jobs(struct service *service, struct error *error)
{
    bool committed = catalog_commit(service->writer, error);
    if (!committed && error_is(error, "disk_full")) {
        service->stall_count++;
        pthread_cond_broadcast(&service->changed);
    }
    return committed;
}

/* Negative when the slot is to take nothing. */
static int64_t max_run_bytes(const struct slot *slot)
{
    const struct queue *queue = slot->service->queue;
    int64_t bytes = slot->role == SLOT_SMALL ? SMALL_RUN_BYTES : INT64_MAX;
    for (size_t i = 0; slot->role == SLOT_PASSING && i < queue->slots.count; i++) {
        const struct slot *other = &queue->slots.items[i];
        if (other->role == SLOT_ORDINARY && other->is_on_slurm == slot->is_on_slurm) {
            const struct shift *held = other->shift;
            bytes = number_min(bytes, held ? held->run.summary.size_bytes / PASSING_RATIO : -1);
        }
    }
    return bytes;
}

/* A run has one array at a time, so jobs that are tried again gather for the next. */
static bool claim_jobs(const struct slot *slot, struct shift *shift)
{
    struct service *service = slot->service;
    struct buffer halted = {0};
    for (size_t i = 0; i < service->queue->halts.count; i++) {
        buffer_format(&halted, "%s ", service->queue->halts.items[i]);
    }
    unsigned kinds_on_slurm = service->slurm ? 1U << JOB_READING : 0;
    struct job_choice choice = {
        .kinds = slot->is_on_slurm ? kinds_on_slurm : ~kinds_on_slurm,
        .max_run_bytes = max_run_bytes(slot),
        .barred_runs = buffer_string(&halted),
        .needs_idle_run = slot->is_on_slurm,
        .max_count = slot->is_on_slurm ? service->limits.slurm.max_tasks : 1,
    };
    job_record_list jobs = {0};
    bool found = job_record_claim(service->writer, &choice, &shift->arena, &jobs) &&
                 run_record_find(service->writer, jobs.items[0].run, &shift->arena, &shift->run);
    if (found) {
        shift_add_jobs(shift, jobs.items, jobs.count);
    }
    array_free(&jobs);
    buffer_free(&halted);
    return found;
}

/* Returns with jobs, or once something has changed. */
static bool claim(const struct slot *slot, struct shift *shift)
{
    struct service *service = slot->service;
    struct error error;
    catalog_begin(service->writer);
    bool found = claim_jobs(slot, shift);
    if (!commit_jobs(service, &error)) {
        log_line("cannot start a job: %s", error.message);
        wait_a_second(service);
        return false;
    }
    bool takes_backlog = slot->role == SLOT_ORDINARY && !slot->is_on_slurm;
    if (!found && !(takes_backlog && backlog_advance(service))) {
        pthread_cond_wait(&service->changed, &service->lock);
    }
    return found;
}

static bool is_working_on(const struct slot *slot, const char *id)
{
    return slot->shift && strcmp(slot->shift->run.id, id) == 0;
}

/* Returns whether there were any. */
static bool cancel_others(struct queue *queue, const char *id, const struct slot *own)
{
    bool found = false;
    for (size_t i = 0; i < queue->slots.count; i++) {
        const struct slot *slot = &queue->slots.items[i];
        if (slot != own && is_working_on(slot, id)) {
            slot->shift->is_cancelled = found = true;
        }
    }
    return found;
}

/* Ends the run's workers, apart from `own`, and waits until their slots are free. */
static void halt_others(struct service *service, const char *id, const struct slot *own)
{
    struct queue *queue = service->queue;
    array_add(&queue->halts, id);
    while (cancel_others(queue, id, own)) {
        pthread_cond_wait(&service->changed, &service->lock);
    }
    for (size_t i = 0; i < queue->halts.count; i++) {
        if (queue->halts.items[i] == id) {
            queue->halts.items[i] = queue->halts.items[--queue->halts.count];
            break;
        }
    }
    pthread_cond_broadcast(&service->changed);
}

void queue_halt_run(struct service *service, const char *id)
{
    halt_others(service, id, NULL);
}

/* Tries until the catalogue takes it, which on a full disk is when someone has made room. A job
 * that is given up here stays marked as running until its run is built anew or the server restarts.
 */
static bool record(struct slot *slot, struct shift *shift, struct run_record *after)
{
    struct service *service = slot->service;
    if (shift_find_failure(shift)) {
        halt_others(service, shift->run.id, slot);
    }
    for (;; wait_a_second(service)) {
        struct error error;
        /* Only once a failure is on record do the files of its build go, and a cancelled job has
         * no second try. */
        bool is_urgent = shift->is_cancelled || shift_find_failure(shift);
        (is_urgent ? catalog_begin_urgent : catalog_begin)(service->writer);
        shift_record(service->writer, shift);
        bool found = run_record_find(service->writer, shift->run.id, &shift->arena, after);
        if (commit_jobs(service, &error)) {
            return found;
        }
        log_line("cannot record a job of run %s: %s", shift->run.id, error.message);
        if (is_urgent && shift->is_cancelled) {
            return false;
        }
    }
}

static void perform(struct slot *slot, struct shift *shift)
{
    struct service *service = slot->service;
    set_shift(slot, shift);
    while (shift->run.job_kind == JOB_READING && !shift->is_cancelled &&
           is_working_on(ahead_slot(service), shift->run.id)) {
        pthread_cond_wait(&service->changed, &service->lock);
    }
    struct run_record after;
    bool has_build_ended = false;
    for (bool goes_on = true; goes_on;) {
        pthread_mutex_unlock(&service->lock);
        goes_on = shift_advance(service, shift);
        pthread_mutex_lock(&service->lock);
        has_build_ended = record(slot, shift, &after) && after.job_kind == NO_VALUE;
        shift_mark_recorded(shift);
    }
    if (has_build_ended) {
        pthread_mutex_unlock(&service->lock);
        revision_cache_forget(service->revisions, after.id);
        folder_sweep(service, &after);
        pthread_mutex_lock(&service->lock);
    }
    set_shift(slot, NULL);
}

static void *run_slot(void *context)
{
    struct slot *slot = context;
    pthread_mutex_lock(&slot->service->lock);
    while (!slot->service->is_stopping) {
        struct shift shift = {.is_on_slurm = slot->is_on_slurm};
        if (claim(slot, &shift)) {
            perform(slot, &shift);
        }
        shift_free(&shift);
    }
    pthread_mutex_unlock(&slot->service->lock);
    return NULL;
}

static void *run_ahead_slot(void *context)
{
    struct slot *slot = context;
    struct service *service = slot->service;
    pthread_mutex_lock(&service->lock);
    while (!service->is_stopping || slot->shift) {
        struct shift *shift = slot->shift;
        if (!shift) {
            pthread_cond_wait(&service->changed, &service->lock);
            continue;
        }
        pthread_mutex_unlock(&service->lock);
        shift_advance(service, shift);
        pthread_mutex_lock(&service->lock);
        set_shift(slot, NULL);
        shift_free(shift);
        free(shift);
    }
    pthread_mutex_unlock(&service->lock);
    return NULL;
}

void queue_read_ahead(struct service *service, const char *id, const char *body_name,
                      const char *settings)
{
    struct slot *slot = ahead_slot(service);
    pthread_mutex_lock(&service->lock);
    if (!slot->shift && !service->is_stopping) {
        struct shift *shift = memory_new(1, sizeof *shift);
        struct arena *arena = &shift->arena;
        shift->is_ahead = true;
        shift->run = (struct run_record){
            .id = arena_copy(arena, text_of(id)),
            .build = 1,
            .job_kind = JOB_READING,
            .body_name = body_name ? arena_copy(arena, text_of(body_name)) : NULL,
            .draft.settings = arena_copy(arena, text_of(settings ? settings : "{}")),
        };
        /* With Slurm, the captures of an archive are for its nodes. */
        shift_add_jobs(shift,
                       &(struct job_record){.run = shift->run.id,
                                            .kind = JOB_READING,
                                            .item_count = !service->slurm},
                       1);
        set_shift(slot, shift);
    }
    pthread_mutex_unlock(&service->lock);
}

static void add_pool(struct service *service, int64_t ordinary_count, bool is_on_slurm)
{
    struct queue *queue = service->queue;
    for (int64_t i = 0; i < ordinary_count; i++) {
        array_add(&queue->slots, (struct slot){service, SLOT_ORDINARY, is_on_slurm});
    }
    array_add(&queue->slots, (struct slot){service, SLOT_SMALL, is_on_slurm});
    array_add(&queue->slots, (struct slot){service, SLOT_PASSING, is_on_slurm});
}

bool queue_start(struct service *service, struct error *error)
{
    struct queue *queue = service->queue = memory_new(1, sizeof *queue);
    pthread_mutex_init(&queue->lock, NULL);
    array_add(&queue->slots, (struct slot){service, SLOT_AHEAD});
    add_pool(service, service->limits.workers, false);
    if (service->slurm) {
        add_pool(service, MAX_ARRAYS, true);
    }
    for (size_t i = 0; i < queue->slots.count; i++) {
        struct slot *slot = &queue->slots.items[i];
        errno = pthread_create(&slot->thread, NULL,
                               slot->role == SLOT_AHEAD ? run_ahead_slot : run_slot, slot);
        if (errno) {
            return FAIL_ERRNO(error, "cannot start a thread");
        }
        slot->has_thread = true;
    }
    return true;
}

void queue_stop(struct service *service)
{
    struct queue *queue = service->queue;
    if (!queue) {
        return;
    }
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->slots.count; i++) {
        if (queue->slots.items[i].shift) {
            queue->slots.items[i].shift->is_cancelled = true;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    for (size_t i = 0; i < queue->slots.count && queue->slots.items[i].has_thread; i++) {
        pthread_join(queue->slots.items[i].thread, NULL);
    }
}

void queue_free(struct queue *queue)
{
    if (queue) {
        pthread_mutex_destroy(&queue->lock);
        array_free(&queue->halts);
        array_free(&queue->slots);
        free(queue);
    }
}

/* How much of the stage that it is in a run has behind it. */
static double measure_stage(struct queue *queue, const struct run_record *record)
{
    bool is_reading = record->job_kind == JOB_READING;
    double total = (double)number_max(record->total_weight, 1);
    double fraction = is_reading ? 1 - (double)record->remaining_weight / total : 0;
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->slots.count; i++) {
        const struct shift *shift = queue->slots.items[i].shift;
        if (is_working_on(&queue->slots.items[i], record->id) &&
            shift->run.job_kind == record->job_kind) {
            fraction += is_reading && !shift->is_ahead ? shift_weight_done(shift) / total
                                                       : shift->attempts->progress;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return fraction < 1 ? fraction : 1;
}

void queue_measure_progress(struct service *service, struct run_record *record)
{
    /* Where each kind of job starts, by its usual share of the time. */
    static const double starts[JOB_KIND_COUNT + 1] = {0, 0.1, 0.95, 1};
    if (record->job_kind == NO_VALUE) {
        record->progress = record->build > 0;
        return;
    }
    double start = starts[record->job_kind];
    double progress =
        start + (starts[record->job_kind + 1] - start) * measure_stage(service->queue, record);
    record->progress = (double)(int)(progress * 1000) / 1000;
}

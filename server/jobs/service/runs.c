/* What users do to runs. */
#include "durable.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"
#include "service_private.h"

static bool fail_unknown(const char *id, struct error *error)
{
    return FAIL(error, "not_found", "there is no run \"%.80s\"; GET /api/v1/runs lists them%s", id,
                folder_is_run_id(id) ? ""
                                     : ", and GET /api/v1/baselines the names that stand for runs");
}

bool runs_find(struct service *service, const char *id, struct arena *arena,
               struct run_record *record, struct error *error)
{
    catalog_begin(service->reader);
    bool found = run_record_find(service->reader, id, arena, record);
    if (!catalog_commit(service->reader, error)) {
        return false;
    }
    if (found && service->queue) {
        queue_measure_progress(service, record);
    }
    return found || fail_unknown(id, error);
}

bool runs_list(struct service *service, struct arena *arena, run_record_list *records,
               struct error *error)
{
    catalog_begin(service->reader);
    run_record_list_all(service->reader, arena, records);
    bool listed = catalog_commit(service->reader, error);
    for (size_t i = 0; service->queue && i < records->count; i++) {
        queue_measure_progress(service, &records->items[i]);
    }
    return listed;
}

/* Only in this copy: the catalogue still has the run's jobs. */
static void describe_stall(struct run_record *record)
{
    record->job_kind = NO_VALUE;
    record->error_code = "disk_full";
    record->error_detail = "the server's disk is full; the run is kept, and its analysis goes on "
                           "once there is room, so do not send it again";
}

bool runs_wait(struct service *service, const char *id, int64_t timeout_ns, struct arena *arena,
               struct run_record *record, struct error *error)
{
    int64_t deadline_ns = clock_steady_ns() + timeout_ns;
    bool found;
    pthread_mutex_lock(&service->lock);
    uint64_t earlier_stalls = service->stall_count;
    while ((found = runs_find(service, id, arena, record, error)) && record->job_kind != NO_VALUE) {
        if (service->stall_count != earlier_stalls) {
            describe_stall(record);
            break;
        }
        if (clock_steady_ns() >= deadline_ns) {
            break;
        }
        if (service->is_stopping) {
            found =
                FAIL(error, "shutting_down",
                     "the server is stopping; it will go on with run %s when it starts again", id);
            break;
        }
        service_wait(service, deadline_ns);
    }
    pthread_mutex_unlock(&service->lock);
    return found;
}

bool runs_list_labels(struct service *service, struct arena *arena, label_use_list *uses,
                      struct error *error)
{
    catalog_begin(service->reader);
    run_record_list_labels(service->reader, arena, uses);
    return catalog_commit(service->reader, error);
}

static bool find_expected(struct service *service, const char *id, struct precondition precondition,
                          struct arena *arena, struct run_record *record, struct error *error)
{
    return runs_find(service, id, arena, record, error) &&
           precondition_holds(precondition, record, error);
}

/* Tested twice: a refusal should not end the workers, and ending them lets go of the lock. */
static bool halt_expected(struct service *service, const char *id, struct precondition precondition,
                          struct arena *arena, struct run_record *record, struct error *error)
{
    if (!find_expected(service, id, precondition, arena, record, error)) {
        return false;
    }
    queue_halt_run(service, id);
    return find_expected(service, id, precondition, arena, record, error);
}

bool runs_edit(struct service *service, const char *id, const struct run_draft *change,
               struct precondition precondition, struct error *error)
{
    struct arena arena = {0};
    struct run_record record;
    pthread_mutex_lock(&service->lock); /* Retention is not removing the run meanwhile. */
    bool edited = find_expected(service, id, precondition, &arena, &record, error);
    if (edited) {
        catalog_begin(service->writer);
        run_record_edit(service->writer, id, change);
        edited = catalog_commit(service->writer, error);
    }
    pthread_mutex_unlock(&service->lock);
    arena_free(&arena);
    return edited;
}

bool runs_start_build(struct service *service, const char *id, const char *settings_patch,
                      struct error *error)
{
    catalog_begin(service->writer);
    run_record_edit(service->writer, id, &(struct run_draft){.settings = settings_patch});
    run_record_start_build(service->writer, id);
    pthread_cond_broadcast(&service->changed);
    return catalog_commit(service->writer, error);
}

bool runs_analyse(struct service *service, const char *id, const char *settings_patch,
                  struct precondition precondition, struct error *error)
{
    struct arena arena = {0};
    struct run_record record;
    pthread_mutex_lock(&service->lock);
    bool started = halt_expected(service, id, precondition, &arena, &record, error) &&
                   (record.build > 0 ||
                    FAIL(error, "not_ready", "the upload of run %s has not been completed", id)) &&
                   runs_start_build(service, id, settings_patch, error);
    pthread_mutex_unlock(&service->lock);
    arena_free(&arena);
    return started;
}

bool runs_cancel(struct service *service, const char *id, struct error *error)
{
    struct arena arena = {0};
    struct run_record record;
    struct error reason;
    error_set(&reason, "cancelled", "the analysis was cancelled; analyse again to restart it");
    pthread_mutex_lock(&service->lock);
    queue_halt_run(service, id);
    catalog_begin_urgent(service->writer);
    bool found = run_record_find(service->writer, id, &arena, &record);
    if (found && record.job_kind != NO_VALUE) {
        run_record_end_build(service->writer, id, RUN_CANCELLED, &reason);
        record.job_kind = NO_VALUE;
    }
    bool cancelled = catalog_commit(service->writer, error) && (found || fail_unknown(id, error));
    pthread_mutex_unlock(&service->lock);
    if (cancelled) {
        folder_sweep(service, &record);
    }
    arena_free(&arena);
    return cancelled;
}

bool runs_rebuild(struct service *service, const char *id, int64_t build, struct error *error)
{
    struct arena arena = {0};
    struct run_record record;
    catalog_begin(service->writer);
    if (run_record_find(service->writer, id, &arena, &record) && record.published_build == build) {
        /* Unpublished, it cannot ask for one rebuild after another. */
        run_record_unpublish(service->writer, id);
        if (record.job_kind == NO_VALUE) {
            run_record_start_build(service->writer, id);
        }
    }
    bool started = catalog_commit(service->writer, error);
    pthread_cond_broadcast(&service->changed);
    arena_free(&arena);
    return started;
}

static bool is_starved_rebuild(const struct run_record *record)
{
    return record->revision > 0 && record->published_build == 0 && record->job_kind == NO_VALUE &&
           text_is(text_of(record->error_code), "disk_full");
}

bool runs_retry_rebuild(struct service *service, struct arena *arena, struct run_record *record,
                        struct error *error)
{
    if (!is_starved_rebuild(record)) {
        return true;
    }
    const char *id = record->id;
    pthread_mutex_lock(&service->lock);
    bool retried = folder_check_room(service, record->summary.size_bytes, error) &&
                   runs_find(service, id, arena, record, error) &&
                   (!is_starved_rebuild(record) || runs_start_build(service, id, NULL, error));
    pthread_mutex_unlock(&service->lock);
    return retried;
}

bool runs_remove(struct service *service, const char *id, struct error *error)
{
    catalog_begin_urgent(service->writer); /* First, since even the move can need a block. */
    bool is_out = folder_move_out(service, id, error);
    if (is_out) {
        run_record_remove(service->writer, id);
    }
    bool removed = catalog_commit(service->writer, error) && is_out;
    struct error second;
    if (is_out && !removed && !folder_move_in(service, id, &second)) {
        log_line("%s", second.message);
    }
    revision_cache_forget(service->revisions, id);
    pthread_cond_broadcast(&service->changed);
    return removed;
}

bool runs_delete(struct service *service, const char *id, struct precondition precondition,
                 struct error *error)
{
    struct arena arena = {0};
    struct run_record record;
    pthread_mutex_lock(&service->lock);
    bool removed = halt_expected(service, id, precondition, &arena, &record, error) &&
                   runs_remove(service, id, error);
    pthread_mutex_unlock(&service->lock);
    if (removed) {
        durable_discard(folder_in_staging(service, id, &arena));
    }
    arena_free(&arena);
    return removed;
}

#include "backlog.h"

#include <stdio.h>

#include "npuscope/base/intern.h"
#include "npuscope/base/log.h"
#include "service/service_private.h"

struct rebuild rebuild_of(const struct run_record *record)
{
    struct rebuild rebuild = {.build = record->published_build};
    snprintf(rebuild.id, sizeof rebuild.id, "%s", record->id);
    return rebuild;
}

void backlog_add(struct service *service, const struct rebuild *rebuilds, size_t count)
{
    struct backlog *backlog = &service->backlog;
    struct intern_pool ids = {0};
    for (size_t i = 0; i < count; i++) {
        intern(&ids, text_of(rebuilds[i].id));
    }
    pthread_mutex_lock(&service->lock);
    size_t kept = 0;
    for (size_t i = 0; i < backlog->waiting.count; i++) {
        if (intern_find(&ids, text_of(backlog->waiting.items[i].id)) == NO_INDEX) {
            backlog->waiting.items[kept++] = backlog->waiting.items[i];
        }
    }
    backlog->waiting.count = kept;
    for (size_t i = 0; i < count; i++) {
        array_add(&backlog->waiting, rebuilds[i]);
    }
    pthread_cond_broadcast(&service->changed);
    pthread_mutex_unlock(&service->lock);
    intern_free(&ids);
}

/* Zeroed, but for having no job, if the run is gone. */
static struct run_record look_up(struct service *service, const struct rebuild *rebuild,
                                 struct arena *arena)
{
    struct run_record record;
    struct error ignored;
    return runs_find(service, rebuild->id, arena, &record, &ignored)
               ? record
               : (struct run_record){.job_kind = NO_VALUE};
}

/* A worker is also idle while Slurm has the jobs, which must not let the whole backlog in. */
static bool has_room(struct service *service, struct arena *arena)
{
    struct backlog *backlog = &service->backlog;
    for (size_t i = backlog->started.count; i-- > 0;) {
        if (look_up(service, &backlog->started.items[i], arena).job_kind == NO_VALUE) {
            backlog->started.items[i] = backlog->started.items[--backlog->started.count];
        }
    }
    return (int64_t)backlog->started.count < service->limits.workers;
}

bool backlog_advance(struct service *service)
{
    struct backlog *backlog = &service->backlog;
    struct arena arena = {0};
    bool has_started = false;
    bool may_start = backlog->waiting.count > 0 && has_room(service, &arena);
    while (may_start && !has_started && backlog->waiting.count > 0) {
        struct rebuild next = backlog->waiting.items[--backlog->waiting.count];
        if (next.build == 0 || look_up(service, &next, &arena).published_build != next.build) {
            continue; /* Someone has opened or deleted it. */
        }
        struct error error;
        has_started = runs_rebuild(service, next.id, next.build, &error);
        if (has_started) {
            array_add(&backlog->started, next);
        } else {
            log_line("cannot rebuild run %s: %s", next.id, error.message);
            backlog->waiting.count = 0; /* The catalogue would refuse the others too. */
        }
    }
    arena_free(&arena);
    return has_started;
}

void backlog_free(struct backlog *backlog)
{
    array_free(&backlog->waiting);
    array_free(&backlog->started);
}

#include "npuscope/jobs/digests.h"

#include "npuscope/base/clock.h"
#include "npuscope/compare/digest.h"
#include "queue/backlog.h"
#include "service_private.h"

enum {
    /* More would hardly be done in time, so the caller soon gets what there is. */
    MAX_AWAITED_RUNS = 32,
    BRIEF_WAIT_SECONDS = 2
};

static void find(const struct service *service, const struct run_record *record,
                 struct run_digest *into, struct arena *arena)
{
    if (record->published_build == 0) {
        into->is_awaited = record->job_kind != NO_VALUE;
        return;
    }
    struct error error;
    const char *folder = folder_of_build(service, record->id, record->published_build, arena);
    into->folder = digest_check(folder, &error) ? folder : NULL;
    into->is_awaited = !into->folder && revision_needs_rebuild(&error);
}

/* With `lock` held. Returns whether a build has ended since `before`. */
static bool await_rebuild(struct service *service, const struct run_record *before,
                          int64_t deadline_ns, struct arena *arena, struct run_record *after)
{
    struct error ignored;
    while (runs_find(service, before->id, arena, after, &ignored)) {
        if (after->job_kind == NO_VALUE &&
            (after->published_build == 0 || after->published_build != before->published_build)) {
            return true;
        }
        if (service->is_stopping || clock_steady_ns() >= deadline_ns) {
            break;
        }
        service_wait(service, deadline_ns);
    }
    return false;
}

void digests_find(struct service *service, struct run_digest *digests, size_t count,
                  struct arena *arena)
{
    ARRAY(struct rebuild) rebuilds = {0};
    for (size_t i = 0; i < count; i++) {
        const struct run_record *record = digests[i].record;
        find(service, record, &digests[i], arena);
        if (digests[i].is_awaited) {
            array_add(&rebuilds, rebuild_of(record));
        }
    }
    if (rebuilds.count > 0) {
        backlog_add(service, rebuilds.items, rebuilds.count);
    }
    int64_t seconds =
        rebuilds.count <= MAX_AWAITED_RUNS ? REBUILD_WAIT_SECONDS : BRIEF_WAIT_SECONDS;
    int64_t deadline_ns = clock_steady_ns() + seconds * NS_PER_SECOND;
    for (size_t i = count; i-- > 0;) {
        if (!digests[i].is_awaited) {
            continue;
        }
        struct run_record after;
        pthread_mutex_lock(&service->lock);
        bool has_ended = await_rebuild(service, digests[i].record, deadline_ns, arena, &after);
        pthread_mutex_unlock(&service->lock);
        if (has_ended) {
            find(service, &after, &digests[i], arena);
        }
    }
    array_free(&rebuilds);
}

/* The revisions that are open. They hold maps but no descriptors; the cache is bounded by both the
 * number of revisions and that of their captures, since a process can only have so many maps. */
#include <stdio.h>
#include <unistd.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"
#include "npuscope/compare/digest.h"
#include "service_private.h"
#include "watch.h"

enum {
    MAX_REVISIONS = 16,
    MAX_CAPTURES = 20000,
    MAX_OPENED_AT_ONCE = 128,
    MAX_TRIES = 3,
    WARY_SECONDS = 60
};

struct revision {
    struct revision_cache *cache;
    char id[RUN_ID_SIZE];
    int64_t build;
    size_t users; /* The cache is one. Guarded by its lock, as is `capture_count`. */
    size_t capture_count;
    struct watch watch; /* While it is in the cache. */
    pthread_mutex_t opening;
    struct run *run;
};

struct revision_cache {
    pthread_mutex_t lock;
    struct revision *entries[MAX_REVISIONS]; /* The last to be used comes first. */
    size_t count;
    int watcher;
    uint64_t abandoned_reads; /* When it last looked. */
    _Atomic int64_t
        wary_until_ns; /* Damage has been met, so stores are checked whole, to find it. */
};

struct revision_cache *revision_cache_new(void)
{
    struct revision_cache *cache = memory_new(1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    cache->watcher = watcher_open();
    return cache;
}

static void drop_user(struct revision *revision)
{
    if (--revision->users == 0) {
        run_free(revision->run);
        pthread_mutex_destroy(&revision->opening);
        free(revision);
    }
}

static struct revision *take_out(struct revision_cache *cache, size_t index)
{
    struct revision *revision = cache->entries[index];
    memmove(&cache->entries[index], &cache->entries[index + 1],
            (--cache->count - index) * sizeof *cache->entries);
    return revision;
}

static void evict(struct revision_cache *cache, size_t index)
{
    watch_stop(cache->watcher, &cache->entries[index]->watch);
    drop_user(take_out(cache, index));
}

void revision_cache_beware(struct revision_cache *cache)
{
    cache->wary_until_ns = clock_steady_ns() + WARY_SECONDS * NS_PER_SECOND;
}

/* The next to open such a revision checks it again. A read that was broken off shows a change that
 * the watch may not see, as one by another machine. */
static void evict_changed(struct revision_cache *cache)
{
    struct watch *watches[MAX_REVISIONS];
    for (size_t i = 0; i < cache->count; i++) {
        watches[i] = &cache->entries[i]->watch;
    }
    watcher_poll(cache->watcher, watches, cache->count);
    uint64_t abandoned_reads = store_abandoned_reads();
    bool doubts_all = abandoned_reads != cache->abandoned_reads;
    cache->abandoned_reads = abandoned_reads;
    if (doubts_all) {
        revision_cache_beware(cache);
    }
    for (size_t i = cache->count; i-- > 0;) {
        if (doubts_all || cache->entries[i]->watch.has_changed) {
            evict(cache, i);
        }
    }
}

void revision_cache_free(struct revision_cache *cache)
{
    while (cache->count > 0) {
        evict(cache, 0);
    }
    if (cache->watcher >= 0) {
        close(cache->watcher);
    }
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

void revision_cache_forget(struct revision_cache *cache, const char *id)
{
    pthread_mutex_lock(&cache->lock);
    for (size_t i = cache->count; i-- > 0;) {
        if (strcmp(cache->entries[i]->id, id) == 0) {
            evict(cache, i);
        }
    }
    pthread_mutex_unlock(&cache->lock);
}

static void make_room(struct revision_cache *cache, size_t capture_count)
{
    size_t kept = 0;
    while (kept < cache->count && kept + 1 < MAX_REVISIONS &&
           (capture_count += cache->entries[kept]->capture_count) <= MAX_CAPTURES) {
        kept++;
    }
    while (cache->count > kept) {
        evict(cache, kept);
    }
}

static struct revision *find_or_add(struct revision_cache *cache, const struct run_record *record,
                                    const char *folder)
{
    struct revision *revision = NULL;
    pthread_mutex_lock(&cache->lock);
    evict_changed(cache);
    for (size_t i = 0; !revision && i < cache->count; i++) {
        if (cache->entries[i]->build == record->published_build &&
            strcmp(cache->entries[i]->id, record->id) == 0) {
            revision = take_out(cache, i);
        }
    }
    if (!revision) {
        revision = memory_new(1, sizeof *revision);
        *revision = (struct revision){.cache = cache,
                                      .build = record->published_build,
                                      .users = 1,
                                      .capture_count = (size_t)record->summary.capture_count};
        snprintf(revision->id, sizeof revision->id, "%s", record->id);
        pthread_mutex_init(&revision->opening, NULL);
        revision->watch = watch_start(cache->watcher, folder);
        make_room(cache, revision->capture_count);
    }
    memmove(&cache->entries[1], &cache->entries[0], cache->count++ * sizeof *cache->entries);
    cache->entries[0] = revision;
    revision->users++;
    pthread_mutex_unlock(&cache->lock);
    return revision;
}

struct opening {
    const char *folder;
    enum store_check check;
    struct run *run;
};

/* With its captures open, damage is mended before any reply, and the files can be removed while
 * they are still being read. So that any run opens as quickly, those of a large one wait for their
 * first use. */
static bool open_stores(void *context, struct error *error)
{
    struct opening *opening = context;
    if (!digest_check(opening->folder, error) ||
        !run_open(opening->folder, opening->check, &opening->run, error)) {
        return false;
    }
    struct run *run = opening->run;
    size_t count = run->captures.count + run->artifact_count;
    if (opening->check == STORE_CHECK_AS_READ && count > MAX_OPENED_AT_ONCE) {
        count = MAX_OPENED_AT_ONCE;
    }
    for (size_t i = 0; i < count; i++) {
        const struct capture *capture;
        if (!run->captures.items[i].error_code && !run_open_capture(run, i, &capture, error)) {
            return false;
        }
    }
    run->is_served = true;
    return true;
}

static bool open_published(struct service *service, const struct run_record *record,
                           struct arena *arena, struct revision **opened, struct error *error)
{
    const char *folder = folder_of_build(service, record->id, record->published_build, arena);
    struct revision *revision = find_or_add(service->revisions, record, folder);
    pthread_mutex_lock(&revision->opening);
    bool is_wary = clock_steady_ns() < service->revisions->wary_until_ns;
    struct opening opening = {folder, is_wary ? STORE_CHECK_ALWAYS : STORE_CHECK_AS_READ};
    if (!revision->run && store_guard(open_stores, &opening, error)) {
        revision->run = opening.run;
    }
    bool is_open = revision->run != NULL;
    pthread_mutex_unlock(&revision->opening);
    if (is_open) {
        *opened = revision;
    } else {
        run_free(opening.run);
        revision_release(revision);
    }
    return is_open;
}

static bool explain_absence(const struct run_record *record, struct error *error)
{
    if (record->error_code) {
        bool may_pass = record->revision > 0 && strcmp(record->error_code, "disk_full") == 0;
        return FAIL(error, may_pass ? "disk_full" : "run_failed", "run %s has no results: %s",
                    record->id, record->error_detail);
    }
    return FAIL(error, "not_ready",
                "run %s has no results yet: it is %s; GET /api/v1/runs/%s shows its progress",
                record->id, run_state_names[record->state], record->id);
}

static bool find_published(struct service *service, const char *id, struct arena *arena,
                           struct run_record *record, struct error *error)
{
    if (!runs_find(service, id, arena, record, error) ||
        !runs_retry_rebuild(service, arena, record, error)) {
        return false;
    }
    bool is_being_rebuilt = record->revision > 0 && record->published_build == 0;
    return (!is_being_rebuilt ||
            runs_wait(service, id, REBUILD_WAIT_SECONDS * NS_PER_SECOND, arena, record, error)) &&
           (record->published_build > 0 || explain_absence(record, error));
}

bool revision_needs_rebuild(const struct error *error)
{
    return error_is(error, "store_damaged") || error_is(error, "store_outdated");
}

bool revision_acquire(struct service *service, const char *id, struct revision **revision,
                      struct error *error)
{
    struct arena arena = {0};
    struct run_record record;
    *revision = NULL;
    /* A store also looks damaged when a later revision has just replaced it. */
    for (int tries = 0; tries < MAX_TRIES && find_published(service, id, &arena, &record, error) &&
                        !open_published(service, &record, &arena, revision, error);
         tries++) {
        if (!revision_needs_rebuild(error)) {
            break;
        }
        log_line("run %s: %s", id, error->message);
        pthread_mutex_lock(&service->lock);
        bool is_queued = runs_rebuild(service, id, record.published_build, error);
        pthread_mutex_unlock(&service->lock);
        if (!is_queued) {
            break;
        }
    }
    arena_free(&arena);
    return *revision != NULL;
}

const struct run *revision_run(const struct revision *revision)
{
    return revision->run;
}

void revision_release(struct revision *revision)
{
    struct revision_cache *cache = revision->cache;
    pthread_mutex_lock(&cache->lock);
    drop_user(revision);
    pthread_mutex_unlock(&cache->lock);
}

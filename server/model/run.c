#include "npuscope/model/run.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "npuscope/base/file.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "store_private.h"

struct run_cache {
    pthread_mutex_t lock;
    struct map slots; /* By the string id of a capture's id, which sorting does not change. */
    ARRAY(struct capture *) opened;
};

static const struct table capture_table = {"run.captures", sizeof(struct run_capture)};

void run_id_of_path(const char *kind, const char *path, char id[RUN_ID_SIZE])
{
    uint64_t hash = text_hash(text_of(path)) ^ (kind ? text_hash(text_of(kind)) : 0);
    snprintf(id, RUN_ID_SIZE, "%012" PRIx64, hash >> 16);
}

char *run_capture_store_path(const char *folder, const char *id)
{
    return memory_format("%s/captures/%s.store", folder, id);
}

static struct run *create(const char *folder, struct store *store)
{
    struct run *run = memory_new(1, sizeof *run);
    run->store = store;
    run->folder = memory_copy_string(folder);
    run->cache = memory_new(1, sizeof *run->cache);
    pthread_mutex_init(&run->cache->lock, NULL);
    return run;
}

struct run *run_new(const char *folder)
{
    return create(folder, store_new());
}

void run_add_capture(struct run *run, const char *kind, const char *path,
                     const struct error *failure)
{
    char id[RUN_ID_SIZE];
    run_id_of_path(kind, path, id);
    array_add(&run->captures, (struct run_capture){.id = store_intern_string(run->store, id),
                                                   .path = store_intern_string(run->store, path),
                                                   .kind = store_intern_string(run->store, kind),
                                                   .rank = NO_INDEX});
    struct run_capture *row = array_last(&run->captures);
    const struct capture *capture;
    struct error error;
    if (!failure && run_open_capture(run, run->captures.count - 1, &capture, &error)) {
        row->rank = capture->summary.rank;
    } else {
        failure = failure ? failure : &error;
        row->error_code = store_intern_string(run->store, failure->code);
        row->error_message = store_intern_string(run->store, failure->message);
    }
}

static int order_captures(const void *a, const void *b, const void *store)
{
    const struct run_capture *x = a;
    const struct run_capture *y = b;
    int order = strcmp(store_string(store, x->kind), store_string(store, y->kind));
    order = order || x->kind ? order : COMPARE(x->rank, y->rank);
    return order ? order : strverscmp(store_string(store, x->path), store_string(store, y->path));
}

static void set_artifacts_apart(struct run *run)
{
    while (run->captures.count > 0 && array_last(&run->captures)->kind) {
        run->captures.count--;
        run->artifact_count++;
    }
}

void run_order_captures(struct run *run)
{
    sort_items(run->captures.items, run->captures.count, sizeof *run->captures.items,
               order_captures, run->store);
    set_artifacts_apart(run);
}

bool run_save(struct run *run, struct error *error)
{
    store_take(run->store, &capture_table, run->captures.items,
               run->captures.count + run->artifact_count);
    run->captures.capacity = 0;
    char *path = path_join(run->folder, "run.store");
    bool saved = store_save(run->store, path, error);
    free(path);
    return saved;
}

bool run_open(const char *folder, enum store_check check, struct run **run, struct error *error)
{
    struct store *store;
    char *path = path_join(folder, "run.store");
    bool opened = store_open_checking(path, check, &store, error);
    free(path);
    if (opened) {
        *run = create(folder, store);
        (*run)->check = check;
        (*run)->captures.items = (void *)store_rows(store, &capture_table, &(*run)->captures.count);
        set_artifacts_apart(*run);
    }
    return opened;
}

void run_free(struct run *run)
{
    if (!run) {
        return;
    }
    for (size_t i = 0; i < run->cache->opened.count; i++) {
        capture_free(run->cache->opened.items[i]);
    }
    array_free(&run->cache->opened);
    map_free(&run->cache->slots);
    pthread_mutex_destroy(&run->cache->lock);
    free(run->cache);
    array_free(&run->captures);
    store_free(run->store);
    free(run->folder);
    free(run);
}

uint32_t run_find_capture(const struct run *run, const char *id)
{
    for (uint32_t i = 0; i < run->captures.count + run->artifact_count; i++) {
        if (strcmp(store_string(run->store, run->captures.items[i].id), id) == 0) {
            return i;
        }
    }
    return NO_INDEX;
}

bool run_open_capture(const struct run *run, size_t index, const struct capture **capture,
                      struct error *error)
{
    const struct run_capture *row = &run->captures.items[index];
    if (row->error_code) {
        return FAIL(error, store_string(run->store, row->error_code), "%s",
                    store_string(run->store, row->error_message));
    }
    struct run_cache *cache = run->cache;
    uint32_t id = row->id; /* Before the lock: see store_guard(). */
    pthread_mutex_lock(&cache->lock);
    uint32_t slot = map_get(&cache->slots, id);
    struct capture *opened = slot == NO_INDEX ? NULL : cache->opened.items[slot];
    if (!opened) {
        char *path = run_capture_store_path(run->folder, store_string(run->store, id));
        if (capture_open(path, run->check, &opened, error)) {
            map_put(&cache->slots, id, (uint32_t)cache->opened.count);
            array_add(&cache->opened, opened);
        }
        free(path);
    }
    pthread_mutex_unlock(&cache->lock);
    if (!opened && run->is_served) {
        struct error failure = *error;
        if (error_is(error, "store_damaged") || error_is(error, "store_outdated")) {
            error_set(&failure, "store_damaged", "%s; ask again, which rebuilds it",
                      error->message);
        }
        store_abandon_read(&failure);
    }
    *capture = opened;
    return opened != NULL;
}

const struct capture *run_capture(const struct run *run, size_t index)
{
    const struct capture *capture;
    struct error ignored;
    return run_open_capture(run, index, &capture, &ignored) ? capture : NULL;
}

/* Captures come by rank, so those that share one are neighbours. */
bool run_has_rank_to_itself(const struct run *run, size_t index)
{
    const struct run_capture *own = &run->captures.items[index];
    return own->rank != NO_INDEX && (index == 0 || own[-1].rank != own->rank) &&
           (index + 1 == run->captures.count || own[1].rank != own->rank);
}

struct cell run_capture_cell(const struct table_view *view, uint32_t capture)
{
    const struct run *run = view->owner;
    return cell_text(
        store_text(run->store, capture == NO_INDEX ? 0 : run->captures.items[capture].id));
}

/* run.h - one revision of a run: a folder with a store per capture and per artifact, and the run's
 * own store, which lists them and holds the results across ranks.
 *
 *     run.store   captures/<id>.store */
#ifndef NPUSCOPE_MODEL_RUN_H
#define NPUSCOPE_MODEL_RUN_H

#include "npuscope/model/capture.h"

/* Strings are ids of the run's store. */
struct run_capture {
    uint32_t id;
    uint32_t path;
    uint32_t kind;       /* Of an artifact; 0 for a capture. */
    uint32_t rank;       /* NO_INDEX for none. */
    uint32_t error_code; /* 0 unless it could not be read; then it has no store. */
    uint32_t error_message;
};

struct run {
    struct store *store;
    char *folder;
    /* By rank (none last), then path. Tables of the run refer to a capture by its index here. */
    ARRAY(struct run_capture) captures;
    /* Their rows follow the captures' in `captures.items`, by kind and path, and are opened and
     * found like them. */
    size_t artifact_count;
    enum store_check check; /* Of the captures that are opened from now on. */
    bool is_served; /* A store that cannot be opened then fails store_guard(), so no reply lacks a
                       rank. */
    struct run_cache *cache;
};

enum {
    RUN_ID_SIZE = 13 /* With the NUL. */
};

/* An id comes from the path in the upload, so it survives a rebuild. `kind` is that of an artifact,
 * or NULL for a capture. */
void run_id_of_path(const char *kind, const char *path, char id[RUN_ID_SIZE]);

/* Release with free(). */
char *run_capture_store_path(const char *folder, const char *id);

struct run *run_new(const char *folder);

/* Lists the capture or artifact at `path` of the upload. With a `failure`, or when its store is not
 * in the folder, it is listed as failed. */
void run_add_capture(struct run *run, const char *kind, const char *path,
                     const struct error *failure);

/* Orders the captures and sets the artifacts apart. Call it after the last one is added, and before
 * any analysis. */
void run_order_captures(struct run *run);

MUST_CHECK bool run_save(struct run *run, struct error *error);
MUST_CHECK bool run_open(const char *folder, enum store_check check, struct run **run,
                         struct error *error);
void run_free(struct run *run);

/* NO_INDEX if there is none. */
uint32_t run_find_capture(const struct run *run, const char *id);

/* Opens a capture on first use; the run owns it. Fails with the capture's own error, or that of
 * store_open(). Thread-safe. */
MUST_CHECK bool run_open_capture(const struct run *run, size_t index,
                                 const struct capture **capture, struct error *error);

/* The same, but NULL on failure. */
const struct capture *run_capture(const struct run *run, size_t index);

static inline struct table_view run_view(const struct run *run, const struct table *table)
{
    return store_view(run->store, table, run);
}

/* The id of the capture with that index, in a table whose owner is the run. Null for NO_INDEX. */
struct cell run_capture_cell(const struct table_view *view, uint32_t capture);

/* Defines `function`, that cell for a row with a member `capture`. */
#define RUN_CAPTURE_CELL(function, row_type)                                                       \
    static struct cell function(const struct table_view *view, const void *row)                    \
    {                                                                                              \
        return run_capture_cell(view, ((const row_type *)row)->capture);                           \
    }

/* False if the capture has no rank, or shares it with other windows or jobs. */
bool run_has_rank_to_itself(const struct run *run, size_t index);

#endif

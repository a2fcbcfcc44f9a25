/* store.h - named tables and their strings: on the heap while they are built, then in one
 * immutable file that is mapped into memory. An opened store is safe to read from any thread. */
#ifndef NPUSCOPE_MODEL_STORE_H
#define NPUSCOPE_MODEL_STORE_H

#include "npuscope/base/array.h"
#include "npuscope/model/table.h"

/* A hash that the build makes of every source that can decide what a store holds. A store with
 * another is refused as `store_outdated`, and rebuilt from the uploaded files. */
extern const uint64_t store_fingerprint;

/* A small store is always checked whole as it is opened. These say what is done with a large one.
 */
enum store_check {
    STORE_CHECK_ALWAYS,
    STORE_CHECK_AS_READ, /* Each block when it is first touched. Damage then fails store_guard(). */
    STORE_CHECK_IF_SMALL, /* Nothing: for a worker whose stores were just written. */
};

struct store *store_new(void);

/* Checks the whole file against its checksum, so rows can be trusted afterwards. Fails with
 * `store_damaged` (also when it is missing) or `store_outdated`. Holds no descriptor. */
MUST_CHECK bool store_open(const char *path, struct store **store, struct error *error);

MUST_CHECK bool store_open_checking(const char *path, enum store_check check, struct store **store,
                                    struct error *error);

/* Whether the file matches its checksum, whichever version wrote it. */
bool store_file_is_whole(const char *path);

typedef bool (*store_reader)(void *context, struct error *error);

/* Calls `read`, and breaks it off if it touches a block that is damaged or has been cut off
 * (`store_damaged`), or a table whose rows have another size than its struct (`store_outdated`).
 * Outside a guard, either ends the process. What `read` has allocated by then is lost, so it must
 * hold no lock while it reads a store. Guards nest. */
MUST_CHECK bool store_guard(store_reader read, void *context, struct error *error);

/* How many reads this process has broken off. When it rises, an open store is not to be trusted. */
uint64_t store_abandoned_reads(void);

/* Writes beside `path`, syncs and renames. */
MUST_CHECK bool store_save(const struct store *store, const char *path, struct error *error);

/* The same in two halves, for a large store. The first frees each table once it is written, so that
 * none is held twice; the store can then only be freed, while the disk works. */
MUST_CHECK bool store_move_to_draft(struct store *store, const char *path, struct error *error);
MUST_CHECK bool store_publish_draft(const char *path, struct error *error);

void store_free(struct store *store);

/* Strings are valid UTF-8 with no NUL: anything else is replaced here. Id 0 is the empty string.
 * Interning moves the strings, so hold ids rather than pointers while building. */
uint32_t store_intern(struct store *store, struct text text);
uint32_t store_intern_string(struct store *store, const char *string);
uint32_t store_intern_format(struct store *store, const char *format, ...) PRINTF_LIKE(2, 3);

/* NO_INDEX if the store lacks it. O(strings) in an opened store. */
uint32_t store_find_string(const struct store *store, struct text text);

struct text store_text(const struct store *store, uint32_t id);
const char *store_string(const struct store *store, uint32_t id);
size_t store_string_count(const struct store *store);

/* Copies one row to the end of a table, and returns its index. This moves the table's rows. */
uint32_t store_append(struct store *store, const struct table *table, const void *row);

/* Replaces a table's rows by a bulk block, which the store then owns. */
void store_take(struct store *store, const struct table *table, void *rows, size_t count);

/* The same for an ARRAY, which is left as a borrowed view of the rows. */
#define store_take_array(store, table, array)                                                      \
    (store_take(store, table, (array)->items, (array)->count), (void)((array)->capacity = 0))

/* A table that was never filled has no rows. Its name is unique in a store. Look a table up once,
 * outside loops. */
const void *store_rows(const struct store *store, const struct table *table, size_t *count);

/* Only while building. */
void *store_edit_rows(struct store *store, const struct table *table, size_t *count);

struct table_view store_view(const struct store *store, const struct table *table,
                             const void *owner);

#endif

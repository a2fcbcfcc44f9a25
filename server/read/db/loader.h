/* loader.h - the state that the parts of the unified database reader share.
 *
 * Each table is scanned by itself and joined here through hash maps: the files have no indexes,
 * and a join in SQL would be lost as a whole with one damaged page. Only the tasks are held in
 * memory besides the model. */
#ifndef NPUSCOPE_READ_LOADER_H
#define NPUSCOPE_READ_LOADER_H

#include "npuscope/base/map.h"
#include "npuscope/model/builder.h"
#include "npuscope/read/database.h"

/* A row of TASK. Unknown small numbers are NO_INDEX. */
struct task_row {
    int64_t start_ns;
    int64_t duration_ns;
    int64_t connection;
    int64_t global_id;
    uint32_t device;
    uint32_t stream;
    uint32_t task_id;
    uint32_t context_id;
    uint32_t model_id;
    uint32_t type;
    uint32_t next_run; /* In graph mode one global id runs many times. */
    uint32_t kernel;
};

struct loader {
    struct capture *capture;
    struct database *database;
    const char *file;
    int64_t session_start_ns;
    uint32_t not_applicable; /* The string id of "N/A". */

    struct map strings; /* From the file's ids to the store's. */
    struct map marks;   /* From a mark's connection id to its message. */
    ARRAY(struct task_row) tasks;
    struct map first_runs; /* From a global task id. */

    struct buffer args_text;
    struct json_writer args;
    int64_t invalid_rows;
    int64_t negative_durations;
    int64_t zero_timestamps;
};

/* The store's id for the string id in a cell; 0 for null or an id that the file does not list. */
uint32_t loader_string(const struct loader *loader, const struct database_rows *rows, int column);

/* The same, with 0 for "N/A" and without the quotes around shapes. */
uint32_t loader_attribute(struct loader *loader, const struct database_rows *rows, int column);

/* Reads an (id, name) table. Release `names` with map_free(). */
void loader_read_enum(struct loader *loader, const char *table, struct map *names);

/* The string id of a cell's value in such a table, or 0. */
uint32_t loader_enum(const struct map *names, const struct database_rows *rows, int column);

/* Fills the times of `slice`. False, and counted, if they cannot be shown. */
bool loader_take_times(struct loader *loader, int64_t start_ns, int64_t end_ns,
                       struct slice *slice);

/* NO_VALUE for an instant that is null or out of range. */
int64_t loader_instant(const struct database_rows *rows, int column);

/* Args are written between these two. A value that is not known is left out. */
void loader_start_args(struct loader *loader);
void loader_add_integer(struct loader *loader, const char *key, int64_t value);
void loader_add_string(struct loader *loader, const char *key, uint32_t id);
uint32_t loader_add_slice(struct loader *loader, const struct slice *slice, int64_t key);

/* The parts, in the order in which they depend on each other. */
void unified_read_host(struct loader *loader);
void unified_read_tasks(struct loader *loader);
void unified_read_metrics(struct loader *loader);
void unified_read_collectives(struct loader *loader);
void unified_read_counters(struct loader *loader);
void unified_read_memory(struct loader *loader);

#endif

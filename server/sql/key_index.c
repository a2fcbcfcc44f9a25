#include "key_index.h"

#include <assert.h>

enum {
    /* What a lookup may cost and still be as good as one in the index. */
    FAIR_EFFORT = 8,
    /* Building reads every row once, and takes about as long as this many scans. */
    SCANS_TO_BUILD = 2
};

uint64_t key_hash(int column, sqlite3_value *value)
{
    uint64_t parts[] = {(uint64_t)column, 0};
    int type = sqlite3_value_numeric_type(value);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        double number = sqlite3_value_double(value) + 0.0; /* Which turns -0 into 0. */
        memcpy(&parts[1], &number, sizeof number);
    } else if (type == SQLITE_TEXT) {
        const char *text = (const char *)sqlite3_value_text(value);
        parts[1] = text_hash((struct text){text, (size_t)sqlite3_value_bytes(value)});
    } else {
        parts[1] = UINT64_MAX; /* No number has these bits. */
    }
    return text_hash((struct text){(const char *)parts, sizeof parts});
}

bool key_index_is_due(const struct key_index *index, size_t row_count)
{
    return !index->was_tried &&
           index->effort > FAIR_EFFORT * index->walks + SCANS_TO_BUILD * row_count;
}

struct entry {
    struct place place;
    uint32_t hash;
};

struct entries {
    struct entry *items;
    size_t count;
    size_t capacity;
};

static bool add_entry(struct key_index *index, struct entries *entries, const struct rows *rows,
                      uint64_t hash)
{
    if (entries->count == entries->capacity) {
        size_t capacity = entries->capacity + entries->capacity / 2 + 1024;
        struct entry *items = sqlite3_realloc64(entries->items, capacity * sizeof *items);
        if (!items) {
            return false;
        }
        *entries = (struct entries){items, entries->count, capacity};
    }
    struct source source = {rows->member, rows->stretch.tag};
    if (index->sources.count == 0 || array_last(&index->sources)->member != source.member ||
        array_last(&index->sources)->tag != source.tag) {
        array_add(&index->sources, source);
    }
    entries->items[entries->count++] =
        (struct entry){{(uint32_t)index->sources.count - 1, rows->row}, (uint32_t)hash};
    return true;
}

/* Through SQLite, so that a cell is hashed by the same rules as the value that looks for it. */
static bool read_entries(struct key_index *index, sqlite3 *db, const struct sql_table *table,
                         struct entries *entries)
{
    struct sql_column columns[MAX_SQL_COLUMNS];
    size_t column_count = schema_columns(table, columns);
    int keys[MAX_SQL_COLUMNS];
    int key_count = 0;
    struct buffer query = {0};
    buffer_add_string(&query, "SELECT " WALK_COLUMN);
    for (size_t i = 0; i < column_count; i++) {
        if (index->columns >> i & 1) {
            keys[key_count++] = (int)i;
            buffer_format(&query, ", \"%s\"", columns[i].name);
        }
    }
    buffer_format(&query, " FROM \"%s\"", table->name);
    sqlite3_stmt *scan;
    int status = sqlite3_prepare_v2(db, buffer_string(&query), -1, &scan, NULL);
    while ((status == SQLITE_OK || status == SQLITE_ROW) &&
           (status = sqlite3_step(scan)) == SQLITE_ROW) {
        const struct rows *rows = sqlite3_value_pointer(sqlite3_column_value(scan, 0), WALK_COLUMN);
        assert(rows);
        uint64_t hash = 0;
        for (int i = 0; i < key_count; i++) {
            hash += key_hash(keys[i], sqlite3_column_value(scan, i + 1));
        }
        status = add_entry(index, entries, rows, hash) ? status : SQLITE_NOMEM;
    }
    sqlite3_finalize(scan);
    buffer_free(&query);
    return status == SQLITE_DONE;
}

/* A counting sort, which keeps the table's order within a bucket. */
static void fill_buckets(struct key_index *index, const struct entries *entries)
{
    size_t count = entries->count + 1;
    index->starts = sqlite3_malloc64((count + 1) * sizeof *index->starts);
    index->places = sqlite3_malloc64(count * sizeof *index->places);
    if (!index->starts || !index->places) {
        return;
    }
    memset(index->starts, 0, (count + 1) * sizeof *index->starts);
    for (size_t i = 0; i < entries->count; i++) {
        index->starts[entries->items[i].hash % count]++;
    }
    for (size_t bucket = 1; bucket <= count; bucket++) {
        index->starts[bucket] += index->starts[bucket - 1];
    }
    for (size_t i = entries->count; i-- > 0;) {
        index->places[--index->starts[entries->items[i].hash % count]] = entries->items[i].place;
    }
    index->bucket_count = count;
}

void key_index_build(struct key_index *index, sqlite3 *db, const struct sql_table *table)
{
    assert(!index->was_tried);
    index->was_tried = true;
    struct entries entries = {0};
    if (read_entries(index, db, table, &entries)) {
        fill_buckets(index, &entries);
    }
    sqlite3_free(entries.items);
    if (index->bucket_count == 0) {
        key_index_free(index);
    }
}

struct places key_index_find(const struct key_index *index, uint64_t hash)
{
    assert(index->bucket_count > 0);
    const uint32_t *start = &index->starts[(uint32_t)hash % index->bucket_count];
    return (struct places){index->sources.items, index->places + start[0], start[1] - start[0]};
}

void key_index_free(struct key_index *index)
{
    sqlite3_free(index->starts);
    sqlite3_free(index->places);
    array_free(&index->sources);
    *index = (struct key_index){index->columns, .was_tried = true};
}

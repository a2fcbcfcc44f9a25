/* key_index.h - finds the rows of a table by any set of its columns, so that a join is not a scan
 * for each row. SQLite builds such an index by itself for a real table, but not for a virtual one.
 *
 * It is a hash table, built in O(rows), and only once plain walks have cost about as much. So a
 * query that looks up one value, or only by what the stores are ordered by, never pays for it. It
 * may give rows that do not match: SQLite checks each again. */
#ifndef NPUSCOPE_SQL_KEY_INDEX_H
#define NPUSCOPE_SQL_KEY_INDEX_H

#include <sqlite3.h>

#include "rows.h"

/* A hidden column of every table, whose value is a pointer to the `struct rows` that reads it. */
#define WALK_COLUMN "npuscope_walk"

/* Starts zeroed but for `columns`. */
struct key_index {
    uint64_t columns; /* A bit for each. */

    /* Of the lookups that were answered without it. */
    size_t walks;
    size_t effort;

    bool was_tried;
    size_t bucket_count; /* 0 unless it is built. */
    uint32_t *starts;    /* Of each bucket in `places`, and the end of the last. */
    struct place *places;
    ARRAY(struct source) sources;
};

/* The sum of these, over the columns of a key, is the key's hash. Values that SQLite may find equal
 * hash alike, such as 5, 5.0 and '5'. It may turn `value` from text into a number. */
uint64_t key_hash(int column, sqlite3_value *value);

bool key_index_is_due(const struct key_index *index, size_t row_count);

/* Its memory counts as SQLite's. Where that has no room, the index stays unbuilt. */
void key_index_build(struct key_index *index, sqlite3 *db, const struct sql_table *table);

/* Of a built index. In the table's order. */
struct places key_index_find(const struct key_index *index, uint64_t hash);

void key_index_free(struct key_index *index);

#endif

/* table_query.h - picks and orders the rows of any table, in O(rows) for a first page.
 *
 * Texts are judged once per address, so a computed column must not reuse one for another text. */
#ifndef NPUSCOPE_MODEL_TABLE_QUERY_H
#define NPUSCOPE_MODEL_TABLE_QUERY_H

#include "npuscope/model/table.h"

/* Keeps the rows whose cell equals one of `values`. */
struct table_filter {
    const struct column *column;
    const struct cell *values;
    size_t value_count;
};

typedef bool (*table_predicate)(const struct table_view *view, size_t index, const void *context);

/* Zeroed, it keeps every row in the table's order. */
struct table_query {
    const uint32_t *rows; /* The rows to consider, in this order; NULL for all. */
    size_t row_count;

    const struct table_filter *filters;
    size_t filter_count;
    const char *search; /* Part of any string or enum column, in any case. */
    table_predicate keep;
    const void *context;

    /* Keeps what overlaps [start_ns, end_ns), in a table that has a `start_ns` column. */
    bool has_window;
    int64_t start_ns;
    int64_t end_ns;

    const struct column *sort; /* Stable. Nulls come last either way. */
    bool is_descending;
};

/* Returns the indexes of the first `wanted` matches, or of all if there are fewer, and counts all
 * in `*total`. Release with bulk_free(). */
uint32_t *table_select(const struct table_view *view, const struct table_query *query,
                       size_t wanted, size_t *total);

/* Whether the column's cells use `text`. */
bool table_column_is_text(const struct column *column);

#endif

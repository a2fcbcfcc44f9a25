#include "npuscope/model/table_query.h"

#include "npuscope/base/array.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

enum {
    VERDICT_BITS = 12
};

/* Whether one text holds the search text. Rows repeat a few thousand names. */
struct verdict {
    struct text text;
    bool matches;
};

struct selector {
    const struct table_view *view;
    const struct table_query *query;
    const struct column *start;
    const struct column *duration;
    const struct column *end;
    struct verdict *verdicts;
};

bool table_column_is_text(const struct column *column)
{
    return column->type == COLUMN_ENUM || column->type == COLUMN_STRING ||
           column->type == COLUMN_JSON;
}

static bool cells_equal(const struct column *column, const struct cell *a, const struct cell *b)
{
    if (a->is_null || b->is_null) {
        return a->is_null == b->is_null;
    }
    if (table_column_is_text(column)) {
        return text_equals(a->text, b->text);
    }
    return column->type == COLUMN_REAL ? a->real == b->real : a->integer == b->integer;
}

static bool passes_filter(const struct table_view *view, const struct table_filter *filter,
                          size_t row)
{
    struct cell cell = table_cell(view, filter->column, row);
    for (size_t i = 0; i < filter->value_count; i++) {
        if (cells_equal(filter->column, &cell, &filter->values[i])) {
            return true;
        }
    }
    return false;
}

static bool overlaps_window(const struct selector *selector, size_t row)
{
    struct cell start = table_cell(selector->view, selector->start, row);
    if (start.is_null || start.integer >= selector->query->end_ns) {
        return false;
    }
    if (start.integer >= selector->query->start_ns) {
        return true;
    }
    const struct column *column = selector->end ? selector->end : selector->duration;
    if (!column) {
        return false;
    }
    struct cell cell = table_cell(selector->view, column, row);
    if (cell.is_null) {
        return false;
    }
    if (column->type == COLUMN_REAL) {
        return cell.real > (double)number_add(selector->query->start_ns, -start.integer);
    }
    int64_t end_ns = selector->end ? cell.integer : number_add(start.integer, cell.integer);
    return end_ns > selector->query->start_ns;
}

static bool text_matches(const struct selector *selector, struct text text)
{
    size_t slot = (uintptr_t)text.data * UINT64_C(0x9E3779B97F4A7C15) >> (64 - VERDICT_BITS);
    struct verdict *verdict = &selector->verdicts[slot];
    if (verdict->text.data != text.data || verdict->text.size != text.size) {
        *verdict = (struct verdict){text, text_contains_any_case(text, selector->query->search)};
    }
    return verdict->matches;
}

static bool holds_search(const struct selector *selector, size_t row)
{
    const struct table *table = selector->view->table;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (column->type == COLUMN_STRING || column->type == COLUMN_ENUM) {
            struct cell cell = table_cell(selector->view, column, row);
            if (!cell.is_null && text_matches(selector, cell.text)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_selected(const struct selector *selector, size_t row)
{
    const struct table_query *query = selector->query;
    if (selector->start && !overlaps_window(selector, row)) {
        return false;
    }
    for (size_t i = 0; i < query->filter_count; i++) {
        if (!passes_filter(selector->view, &query->filters[i], row)) {
            return false;
        }
    }
    return (!query->keep || query->keep(selector->view, row, query->context)) &&
           (!selector->verdicts || holds_search(selector, row));
}

static uint32_t *filter_rows(const struct table_view *view, const struct table_query *query,
                             size_t wanted, size_t *total)
{
    const struct table *table = view->table;
    struct selector selector = {
        .view = view,
        .query = query,
        .start = query->has_window ? table_find_column(table, text_of("start_ns")) : NULL,
        .duration = table_find_column(table, text_of("duration_ns")),
        .end = table_find_column(table, text_of("end_ns")),
    };
    if (query->search && *query->search) {
        selector.verdicts = memory_new(1 << VERDICT_BITS, sizeof *selector.verdicts);
    }
    size_t count = query->rows ? query->row_count : view->count;
    uint32_t *rows = bulk_new(count < wanted ? count : wanted, sizeof *rows);
    bool takes_all =
        !selector.start && !selector.verdicts && !query->keep && query->filter_count == 0;
    *total = 0;
    for (size_t i = 0; i < count && !(takes_all && i == wanted); i++) {
        uint32_t row = query->rows ? query->rows[i] : (uint32_t)i;
        if (is_selected(&selector, row) && (*total)++ < wanted) {
            rows[*total - 1] = row;
        }
    }
    *total = takes_all ? count : *total;
    free(selector.verdicts);
    return rows;
}

/* A row with its cell as an integer that sorts the same way. */
struct keyed_row {
    int64_t key;
    uint32_t row;
};

#define NULL_KEY INT64_MAX

static int64_t key_of_real(double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

static int order_texts(uint32_t a, uint32_t b, const void *context)
{
    const struct text *texts = context;
    return text_compare(texts[a], texts[b]);
}

/* Replaces keys that are indexes of `texts` by the places of those texts in byte order. */
static void rank_texts(struct keyed_row *keyed, size_t count, const struct text *texts,
                       size_t text_count)
{
    uint32_t *order = sort_new_indexes(text_count, order_texts, texts);
    uint32_t *ranks = bulk_new(text_count, sizeof *ranks);
    for (size_t i = 1; i < text_count; i++) {
        ranks[order[i]] = ranks[order[i - 1]] + !text_equals(texts[order[i]], texts[order[i - 1]]);
    }
    for (size_t i = 0; i < count; i++) {
        keyed[i].key = keyed[i].key == NULL_KEY ? NULL_KEY : ranks[keyed[i].key];
    }
    bulk_free(ranks);
    bulk_free(order);
}

static struct keyed_row *key_rows(const struct table_view *view, const struct column *column,
                                  const uint32_t *rows, size_t count)
{
    struct keyed_row *keyed = bulk_new(count, sizeof *keyed);
    ARRAY(struct text) texts = {0};
    struct map by_address = {0};
    for (size_t i = 0; i < count; i++) {
        struct cell cell = table_cell(view, column, rows[i]);
        int64_t key;
        if (cell.is_null) {
            key = NULL_KEY;
        } else if (table_column_is_text(column)) {
            key = map_get_or_put(&by_address, (uintptr_t)cell.text.data, (uint32_t)texts.count);
            if ((uint64_t)key >= texts.count || texts.items[key].size != cell.text.size) {
                key = (int64_t)texts.count;
                array_add(&texts, cell.text);
            }
        } else {
            key = column->type == COLUMN_REAL
                      ? key_of_real(cell.real)
                      : number_max(number_min(cell.integer, NULL_KEY - 1), 1 - NULL_KEY);
        }
        keyed[i] = (struct keyed_row){key, rows[i]};
    }
    if (texts.count > 0) {
        rank_texts(keyed, count, texts.items, texts.count);
    }
    array_free(&texts);
    map_free(&by_address);
    return keyed;
}

/* Puts the `wanted` lowest in order at the front. It keeps a pool of candidates there, and sorts
 * and halves it whenever it is full; most rows then lose against its worst at one comparison. */
static void sort_lowest(struct keyed_row *keyed, size_t count, size_t wanted)
{
    size_t held = 0;
    bool has_bound = false;
    for (size_t i = 0; i < count; i++) {
        if (has_bound && keyed[i].key >= keyed[wanted - 1].key) {
            continue;
        }
        keyed[held++] = keyed[i];
        if (held / 2 == wanted) {
            sort_items(keyed, held, sizeof *keyed, sort_by_leading_int64, NULL);
            held = wanted;
            has_bound = true;
        }
    }
    sort_items(keyed, held, sizeof *keyed, sort_by_leading_int64, NULL);
}

uint32_t *table_select(const struct table_view *view, const struct table_query *query,
                       size_t wanted, size_t *total)
{
    if (!query->sort || wanted == 0) {
        return filter_rows(view, query, wanted, total);
    }
    uint32_t *rows = filter_rows(view, query, SIZE_MAX, total);
    struct keyed_row *keyed = key_rows(view, query->sort, rows, *total);
    for (size_t i = 0; query->is_descending && i < *total; i++) {
        keyed[i].key = keyed[i].key == NULL_KEY ? NULL_KEY : -keyed[i].key;
    }
    sort_lowest(keyed, *total, wanted);
    for (size_t i = 0; i < *total && i < wanted; i++) {
        rows[i] = keyed[i].row;
    }
    bulk_free(keyed);
    return rows;
}

#include <math.h>

#include "npuscope/base/random.h"
#include "npuscope/model/store.h"
#include "npuscope/model/table_query.h"
#include "support/scratch.h"

enum {
    ROWS = 300
};

struct item {
    int64_t start_ns;
    int64_t duration_ns;
    double score;
    uint32_t name;
};

static const struct column columns[] = {
    COLUMN(struct item, start_ns, COLUMN_INSTANT | OR_NULL, "When it starts."),
    COLUMN(struct item, duration_ns, COLUMN_INTEGER | OR_NULL, "How long it lasts."),
    COLUMN(struct item, score, COLUMN_REAL | OR_NULL, "Any number."),
    COLUMN(struct item, name, COLUMN_STRING | OR_NULL, "Any text."),
};
static const struct table table = TABLE("item", struct item, columns, "Item", "A row to query.");

static struct item items[ROWS];

static struct table_view make_items(struct store *store, struct random *random)
{
    static const char *const names[] = {"MatMul", "matmul_v2", "", "Add", "AddN", "卷积"};
    static const double scores[] = {-2.5, -0.0, 0, 1e-300, 7, NAN, -1e300};
    for (size_t i = 0; i < ROWS; i++) {
        items[i] = (struct item){
            random_between(random, 0, 9) ? random_between(random, -20, 20) : NO_VALUE,
            random_between(random, 0, 9) ? random_between(random, 0, 5) : NO_VALUE,
            scores[random_between(random, 0, COUNT_OF(scores) - 1)],
            store_intern_string(store, names[random_between(random, 0, COUNT_OF(names) - 1)]),
        };
    }
    return (struct table_view){&table, items, ROWS, store};
}

static bool belongs_before(const struct table_view *view, const struct table_query *query,
                           uint32_t a, uint32_t b)
{
    struct cell x = table_cell(view, query->sort, a);
    struct cell y = table_cell(view, query->sort, b);
    if (x.is_null || y.is_null) {
        return x.is_null == y.is_null ? a < b : y.is_null;
    }
    int order = query->sort->type == COLUMN_STRING ? strcmp(x.text.data, y.text.data)
                : query->sort->type == COLUMN_REAL ? COMPARE(x.real, y.real)
                                                   : COMPARE(x.integer, y.integer);
    return order ? (order < 0) != query->is_descending : a < b;
}

Test(table_query, a_page_of_any_length_is_the_start_of_a_stable_sort)
{
    struct random random = {1};
    struct store *store = store_new();
    for (int round = 0; round < 40; round++) {
        struct table_view view = make_items(store, &random);
        struct table_query query = {.sort = &columns[round % 4], .is_descending = round / 4 % 2};
        size_t wanted = (size_t)random_between(&random, 1, round < 24 ? 40 : ROWS + 20);
        size_t total;
        uint32_t *rows = table_select(&view, &query, wanted, &total);
        cr_assert_eq(total, ROWS);
        for (size_t place = 0; place < wanted && place < ROWS; place++) {
            size_t before = 0;
            for (uint32_t other = 0; other < ROWS; other++) {
                before += belongs_before(&view, &query, other, rows[place]);
            }
            cr_assert_eq(before, place, "round %d", round);
        }
        bulk_free(rows);
    }
    store_free(store);
}

/* Instant by instant. A row with no length occupies the one that it starts in. */
static bool touches(const struct item *item, int64_t start_ns, int64_t end_ns)
{
    for (int64_t ns = start_ns; ns < end_ns && item->start_ns != NO_VALUE; ns++) {
        if (ns >= item->start_ns && ns < item->start_ns + number_max(item->duration_ns, 1)) {
            return true;
        }
    }
    return false;
}

Test(table_query, keeps_what_passes_the_window_the_filter_and_the_search)
{
    struct random random = {2};
    struct store *store = store_new();
    const struct cell scores[] = {cell_real(0), cell_real(NAN)};
    const struct table_filter filter = {&columns[2], scores, COUNT_OF(scores)};
    size_t kept = 0;
    for (int round = 0; round < 40; round++) {
        struct table_view view = make_items(store, &random);
        struct table_query query = {
            .filters = &filter, .filter_count = 1, .search = "TMU", .has_window = true};
        query.start_ns = random_between(&random, -25, 25);
        query.end_ns = query.start_ns + random_between(&random, 1, 10);
        size_t total;
        uint32_t *rows = table_select(&view, &query, SIZE_MAX, &total);
        size_t count = 0;
        for (uint32_t i = 0; i < ROWS; i++) {
            if (touches(&items[i], query.start_ns, query.end_ns) &&
                (items[i].score == 0 || isnan(items[i].score)) &&
                strcasestr(store_string(store, items[i].name), "tmu")) {
                cr_assert(count < total && rows[count++] == i, "round %d", round);
            }
        }
        cr_assert_eq(total, count);
        kept += count;
        bulk_free(rows);
    }
    cr_assert_gt(kept, 100);
    store_free(store);
}

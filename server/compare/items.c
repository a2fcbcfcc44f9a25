/* Pairs the kernels, operators and collectives of two runs. O(n log n) in their names. */
#include <math.h>

#include "comparison.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "variants.h"

/* One thing in the baseline and in the run. A side that lacks it is all zero. */
struct pair {
    struct digest_item sides[2];
    uint8_t kind;
};

typedef ARRAY(struct pair) pair_list;

static pair_list pair_by_name(struct comparison *comparison, bool has_kind[2][TOTAL_KIND_COUNT])
{
    pair_list pairs = {0};
    struct map places = {0};
    for (int side = 0; side < 2; side++) {
        size_t count;
        const struct store *store = comparison_store_of(comparison, side);
        const struct digest_item *items = store_rows(store, &digest_item_table, &count);
        for (size_t i = 0; i < count; i++) {
            struct digest_item item = items[i];
            item.name = store_intern(comparison->store, store_text(store, item.name));
            uint32_t place =
                map_get_or_put(&places, map_pair(item.kind, item.name), (uint32_t)pairs.count);
            if (place >= pairs.count) {
                array_add(&pairs, (struct pair){.kind = item.kind});
            }
            pairs.items[place].sides[side] = item;
            has_kind[side][item.kind] = true;
        }
    }
    map_free(&places);
    return pairs;
}

static bool has_side(const struct pair *pair, int side)
{
    return pair->sides[side].count > 0;
}

static uint32_t name_of(const struct pair *pair)
{
    return pair->sides[has_side(pair, 1)].name;
}

/* The kernels that fit one pattern. */
struct family {
    uint32_t pattern;
    uint32_t members;
    uint32_t unpaired[2];
    struct pair *joined;
};

/* Several instances on one side become one row, under the pattern. */
static void join(struct family *family, struct pair *pair)
{
    int side = has_side(pair, 1);
    struct digest_item item = pair->sides[side];
    pair->sides[side] = (struct digest_item){0};
    family->joined = family->joined ? family->joined : pair;
    struct digest_item *sum = &family->joined->sides[side];
    if (sum->count > 0) {
        item.name = family->pattern;
        item.count += sum->count;
        item.time.value += sum->time.value;
        item.time.error += sum->time.error;
    }
    *sum = item;
}

/* Joins kernels that are gone with new ones that are other instances of their template. A template
 * whose instances do different things is left alone, unless each run has only one. */
static void join_variants(struct store *store, pair_list *pairs, enum likeness likeness)
{
    struct family *families = bulk_new(pairs->count, sizeof *families);
    struct family **family_of = bulk_new(pairs->count, sizeof(struct family *));
    struct map places = {0};
    struct buffer text = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        const struct pair *pair = &pairs->items[i];
        text.size = 0;
        if (pair->kind == TOTAL_KERNEL &&
            variant_add_pattern(&text, store_text(store, name_of(pair)), likeness)) {
            uint32_t pattern = store_intern(store, buffer_text(&text));
            struct family *family = &families[map_get_or_put(&places, pattern, (uint32_t)i)];
            family->pattern = pattern;
            family->members++;
            if (has_side(pair, 0) != has_side(pair, 1)) {
                family->unpaired[has_side(pair, 1)]++;
                family_of[i] = family;
            }
        }
    }
    for (size_t i = 0; i < pairs->count; i++) {
        struct family *family = family_of[i];
        if (family && family->unpaired[0] > 0 && family->unpaired[1] > 0 &&
            (likeness == LIKE_BUT_FOR_VALUES || family->members == 2)) {
            join(family, &pairs->items[i]);
        }
    }
    buffer_free(&text);
    map_free(&places);
    bulk_free((void *)family_of);
    bulk_free(families);
}

/* Communication that grew costs nothing while computing hides it. */
static bool is_hidden(const struct comparison *comparison, const struct difference *row)
{
    const struct difference *exposed = &comparison->parts[PART_EXPOSED_COMMUNICATION];
    return row->kind == TOTAL_COMMUNICATION && exposed->change != NO_VALUE &&
           exposed->change <= comparison->min_change_ns &&
           comparison->parts[PART_OVERLAPPED_COMMUNICATION].change > comparison->min_change_ns;
}

static void add_item(struct comparison *comparison, const struct pair *pair)
{
    const struct digest_item *baseline = &pair->sides[0];
    const struct digest_item *run = &pair->sides[1];
    struct estimate before = has_side(pair, 0) ? baseline->time : ESTIMATE_ZERO;
    struct estimate after = has_side(pair, 1) ? run->time : ESTIMATE_ZERO;
    struct difference row = comparison_of_times(
        comparison, name_of(pair),
        (struct contrast){before.value, after.value, estimate_add(after, -1, before)});
    row.kind = pair->kind;
    row.baseline_name = baseline->name == row.name ? 0 : baseline->name;
    row.baseline_count = has_side(pair, 0) ? baseline->count : NAN;
    row.run_count = has_side(pair, 1) ? run->count : NAN;
    if (!has_side(pair, 0)) {
        row.baseline = NO_VALUE;
        row.status = CHANGE_NEW;
    } else if (!has_side(pair, 1)) {
        row.run = NO_VALUE;
        row.status = CHANGE_GONE;
    } else if (row.status == CHANGE_SLOWER && is_hidden(comparison, &row)) {
        row.status = CHANGE_LARGER;
    }
    array_add(&comparison->items, row);
}

/* A GPU and an NPU share no kernel, and each has operators of its own below PyTorch's, such as
 * aclnnMatmul. Those of PyTorch have a namespace. */
static bool belongs_to_platform(const struct comparison *comparison, const struct pair *pair)
{
    return pair->kind == TOTAL_KERNEL ||
           (pair->kind != TOTAL_COMMUNICATION && has_side(pair, 0) != has_side(pair, 1) &&
            !text_contains(store_text(comparison->store, name_of(pair)), "::"));
}

static int order_by_change(const void *a, const void *b, const void *store)
{
    const struct difference *x = a;
    const struct difference *y = b;
    int order = COMPARE(llabs(y->change), llabs(x->change));
    return order ? order : text_compare(store_text(store, x->name), store_text(store, y->name));
}

void comparison_add_items(struct comparison *comparison)
{
    bool has_kind[2][TOTAL_KIND_COUNT] = {0};
    pair_list pairs = pair_by_name(comparison, has_kind);
    for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        join_variants(comparison->store, &pairs, likeness);
    }
    for (size_t i = 0; i < pairs.count; i++) {
        const struct pair *pair = &pairs.items[i];
        /* A run with no kernel or operator at all did not record them: they are not gone. */
        bool is_recorded = pair->kind == TOTAL_COMMUNICATION ||
                           (has_kind[0][pair->kind] && has_kind[1][pair->kind]);
        if (is_recorded && (has_side(pair, 0) || has_side(pair, 1)) &&
            !(comparison_crosses_platforms(comparison) && belongs_to_platform(comparison, pair))) {
            add_item(comparison, pair);
        }
    }
    sort_items(comparison->items.items, comparison->items.count, sizeof(struct difference),
               order_by_change, comparison->store);
    array_free(&pairs);
}

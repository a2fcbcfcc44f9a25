/* A merge sort that gallops: stretches that are already in place cost O(log length). */
#include "npuscope/base/sort.h"

#include <stdbool.h>
#include <string.h>

#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"

enum {
    INSERTION_COUNT = 16,
    SMALL_ITEM_BYTES = 16,
    GALLOP_AFTER = 4 /* Wins in a row by one side. */
};

struct sorter {
    sort_index_order order;
    const void *context;
    uint32_t *scratch;
};

static void insertion_sort(const struct sorter *sorter, uint32_t *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t item = items[i];
        size_t at = i;
        for (; at > 0 && sorter->order(items[at - 1], item, sorter->context) > 0; at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

/* Counts the leading items whose order against `pivot` is below `limit`. */
static size_t gallop(const struct sorter *sorter, const uint32_t *items, size_t count,
                     uint32_t pivot, int limit)
{
    size_t low = 0;
    size_t high = 1;
    while (high <= count && sorter->order(items[high - 1], pivot, sorter->context) < limit) {
        low = high;
        high *= 2;
    }
    high = high <= count ? high - 1 : count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sorter->order(items[middle], pivot, sorter->context) < limit) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void merge(const struct sorter *sorter, uint32_t *items, size_t left_count, size_t count)
{
    const uint32_t *right = items + left_count;
    const uint32_t *right_end = items + count;
    size_t placed = gallop(sorter, items, left_count, *right, 1);
    uint32_t *out = items + placed;
    const uint32_t *left = memcpy(sorter->scratch, out, (left_count - placed) * sizeof *out);
    const uint32_t *left_end = left + (left_count - placed);

    int streak = 0; /* Above 0 the left side is winning, below 0 the right. */
    while (left < left_end && right < right_end) {
        if (streak >= GALLOP_AFTER || streak <= -GALLOP_AFTER) {
            const uint32_t **side = streak > 0 ? &left : &right;
            size_t run = streak > 0 ? gallop(sorter, left, (size_t)(left_end - left), *right, 1)
                                    : gallop(sorter, right, (size_t)(right_end - right), *left, 0);
            memmove(out, *side, run * sizeof *out);
            out += run;
            *side += run;
            streak = 0;
        } else if (sorter->order(*left, *right, sorter->context) <= 0) {
            *out++ = *left++;
            streak = streak > 0 ? streak + 1 : 1;
        } else {
            *out++ = *right++;
            streak = streak < 0 ? streak - 1 : -1;
        }
    }
    memcpy(out, left, (size_t)(left_end - left) * sizeof *out);
}

static void merge_sort(const struct sorter *sorter, uint32_t *items, size_t count)
{
    if (count <= INSERTION_COUNT) {
        insertion_sort(sorter, items, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(sorter, items, half);
    merge_sort(sorter, items + half, count - half);
    if (sorter->order(items[half - 1], items[half], sorter->context) > 0) {
        merge(sorter, items, half, count);
    }
}

void sort_indexes(uint32_t *indexes, size_t count, sort_index_order order, const void *context)
{
    struct sorter sorter = {order, context, NULL};
    if (count <= INSERTION_COUNT) {
        insertion_sort(&sorter, indexes, count);
        return;
    }
    sorter.scratch = bulk_new(count / 2, sizeof *indexes);
    merge_sort(&sorter, indexes, count);
    bulk_free(sorter.scratch);
}

void sort_more_indexes(uint32_t *indexes, size_t sorted_count, size_t count, sort_index_order order,
                       const void *context)
{
    sort_indexes(indexes + sorted_count, count - sorted_count, order, context);
    if (sorted_count > 0 && sorted_count < count) {
        struct sorter sorter = {order, context, bulk_new(sorted_count, sizeof *indexes)};
        merge(&sorter, indexes, sorted_count, count);
        bulk_free(sorter.scratch);
    }
}

static int order_numbers(uint32_t a, uint32_t b, const void *context)
{
    (void)context;
    return COMPARE(a, b);
}

void sort_numbers(uint32_t *numbers, size_t count)
{
    sort_indexes(numbers, count, order_numbers, NULL);
}

uint32_t *sort_new_indexes(size_t count, sort_index_order order, const void *context)
{
    uint32_t *indexes = bulk_new(count, sizeof *indexes);
    for (size_t i = 0; i < count; i++) {
        indexes[i] = (uint32_t)i;
    }
    sort_indexes(indexes, count, order, context);
    return indexes;
}

struct item_sorter {
    char *items;
    size_t item_size;
    sort_item_order order;
    const void *context;
};

static int order_items(uint32_t a, uint32_t b, const void *context)
{
    const struct item_sorter *sorter = context;
    return sorter->order(sorter->items + a * sorter->item_size,
                         sorter->items + b * sorter->item_size, sorter->context);
}

/* Several times as fast as in place, since no read waits for the one before it. */
static void permute_by_copy(char *items, size_t count, size_t item_size, const uint32_t *sources)
{
    char *copy = bulk_copy(items, count, item_size);
    for (size_t i = 0; i < count; i++) {
        memcpy(items + i * item_size, copy + sources[i] * item_size, item_size);
    }
    bulk_free(copy);
}

/* Follows each cycle of the permutation, so the items are never held twice. */
static void permute_in_place(char *items, size_t count, size_t item_size, uint32_t *sources)
{
    char *held = memory_new(1, item_size);
    for (size_t first = 0; first < count; first++) {
        memcpy(held, items + first * item_size, item_size);
        for (size_t at = first; sources[at] != at;) {
            size_t source = sources[at];
            memcpy(items + at * item_size, source == first ? held : items + source * item_size,
                   item_size);
            sources[at] = (uint32_t)at;
            at = source;
        }
    }
    free(held);
}

void sort_items(void *items, size_t count, size_t item_size, sort_item_order order,
                const void *context)
{
    struct item_sorter sorter = {items, item_size, order, context};
    size_t in_order = 1;
    while (in_order < count &&
           order_items((uint32_t)in_order - 1, (uint32_t)in_order, &sorter) <= 0) {
        in_order++;
    }
    if (in_order >= count) {
        return;
    }
    uint32_t *sources = sort_new_indexes(count, order_items, &sorter);
    if (item_size <= SMALL_ITEM_BYTES) {
        permute_by_copy(items, count, item_size, sources);
    } else {
        permute_in_place(items, count, item_size, sources);
    }
    bulk_free(sources);
}

int sort_by_leading_int64(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

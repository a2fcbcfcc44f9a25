/* sort.h - stable sorting, close to O(count) on input that is nearly in order, as traces are. */
#ifndef NPUSCOPE_BASE_SORT_H
#define NPUSCOPE_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef int (*sort_index_order)(uint32_t a, uint32_t b, const void *context);
typedef int (*sort_item_order)(const void *a, const void *b, const void *context);

void sort_indexes(uint32_t *indexes, size_t count, sort_index_order order, const void *context);

/* The same where the first `sorted_count` are in order already. */
void sort_more_indexes(uint32_t *indexes, size_t sorted_count, size_t count, sort_index_order order,
                       const void *context);

/* Sorts the numbers themselves, ascending. */
void sort_numbers(uint32_t *numbers, size_t count);

/* Returns 0 to count - 1 in sorted order. Release with bulk_free(). */
uint32_t *sort_new_indexes(size_t count, sort_index_order order, const void *context);

/* Sorts fewer than 2^32 items in place. `items` may be NULL when `count` is 0. */
void sort_items(void *items, size_t count, size_t item_size, sort_item_order order,
                const void *context);

/* A sort_item_order for items whose first member is an int64_t. */
int sort_by_leading_int64(const void *a, const void *b, const void *context);

/* Of items sorted by a leading int64_t, counts those where it is below `value`. */
static inline size_t sort_count_below(const void *items, size_t count, size_t item_size,
                                      int64_t value)
{
    size_t low = 0;
    while (count > 0) {
        size_t half = count / 2;
        if (*(const int64_t *)((const char *)items + (low + half) * item_size) < value) {
            low += half + 1;
            count -= half + 1;
        } else {
            count = half;
        }
    }
    return low;
}

#endif

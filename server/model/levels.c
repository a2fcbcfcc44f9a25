/* The levels lie one after another, lowest first. Items that fill no whole bundle have none. */
#include "levels.h"

enum {
    FANOUT = 8,
    ITEM_BYTES = sizeof(struct sample),
    CACHE_LINE_BYTES = 64,
    AHEAD_BUNDLES = 16
};

_Static_assert(sizeof(struct lane_entry) == ITEM_BYTES, "struct levels holds either");

static inline struct bundle *build(const struct capture *capture, bool are_samples, size_t *total)
{
    struct bundle (*of_item)(const struct capture *, size_t) =
        are_samples ? bundle_of_sample : bundle_of_entry;
    void (*add)(struct bundle *, const struct bundle *) =
        are_samples ? bundle_add_samples : bundle_add_entries;
    size_t count =
        (are_samples ? capture->samples.count : capture->lane_entries.count) / BUNDLE_ITEMS;
    *total = 0;
    for (size_t in_level = count; in_level > 0; in_level /= FANOUT) {
        *total += in_level;
    }
    struct bundle *levels = bulk_new(*total, sizeof *levels);
    for (size_t i = 0; i < count; i++) {
        struct bundle bundle = of_item(capture, i * BUNDLE_ITEMS);
        for (size_t item = 1; item < BUNDLE_ITEMS; item++) {
            struct bundle next = of_item(capture, i * BUNDLE_ITEMS + item);
            add(&bundle, &next);
        }
        levels[i] = bundle;
    }
    for (size_t i = 0; !are_samples && i < count; i++) {
        levels[i].name = capture->slices.items[levels[i].slice].name;
    }
    for (struct bundle *below = levels; count >= FANOUT; below += count, count /= FANOUT) {
        for (size_t i = 0; i < count / FANOUT; i++) {
            below[count + i] = below[i * FANOUT];
            for (size_t part = 1; part < FANOUT; part++) {
                add(&below[count + i], &below[i * FANOUT + part]);
            }
        }
    }
    return levels;
}

__attribute__((flatten)) void levels_build_for_entries(struct capture *capture)
{
    size_t total;
    struct bundle *levels = build(capture, false, &total);
    array_adopt(&capture->lane_levels, levels, total);
}

__attribute__((flatten)) void levels_build_for_samples(struct capture *capture)
{
    size_t total;
    struct bundle *levels = build(capture, true, &total);
    array_adopt(&capture->sample_levels, levels, total);
}

static bool is_narrow(const struct bundle *bundle, int64_t width_ns)
{
    return bundle->end_ns - bundle->start_ns < width_ns;
}

/* Asks early for what will be read: the processor cannot guess which bundles will be opened. */
__attribute__((always_inline)) static inline void
read_ahead(const struct levels *levels, size_t first, size_t end, int64_t width_ns)
{
    size_t index = first / BUNDLE_ITEMS + AHEAD_BUNDLES;
    if (index + AHEAD_BUNDLES >= end / BUNDLE_ITEMS) {
        return;
    }
    __builtin_prefetch(&levels->bundles[index + AHEAD_BUNDLES]);
    if (!is_narrow(&levels->bundles[index], width_ns)) {
        const size_t size = (size_t)BUNDLE_ITEMS * ITEM_BYTES;
        for (size_t at = 0; at <= size; at += CACHE_LINE_BYTES) {
            __builtin_prefetch(levels->items + index * size + at);
        }
    }
}

const struct bundle *levels_take(const struct levels *levels, size_t *first, size_t end,
                                 int64_t width_ns)
{
    const struct bundle *found = NULL;
    const struct bundle *level = levels->bundles;
    size_t start = *first;
    size_t index = start / BUNDLE_ITEMS;
    size_t count = levels->item_count / BUNDLE_ITEMS;
    read_ahead(levels, start, end, width_ns);
    for (size_t size = BUNDLE_ITEMS; size <= end - start && is_narrow(&level[index], width_ns);
         size *= FANOUT) {
        found = &level[index];
        *first = start + size;
        if (index % FANOUT != 0) {
            break;
        }
        level += count;
        count /= FANOUT;
        index /= FANOUT;
    }
    return found;
}

/* The levels lie one after another, lowest first. Items that fill no whole bundle have none. */
#include "levels.h"

enum {
    FANOUT = 8
};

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

const struct bundle *levels_take(const struct bundle *levels, size_t item_count, size_t *first,
                                 size_t end, int64_t width_ns)
{
    const struct bundle *found = NULL;
    size_t start = *first;
    size_t index = start / BUNDLE_ITEMS;
    size_t count = item_count / BUNDLE_ITEMS;
    for (size_t size = BUNDLE_ITEMS;
         size <= end - start && levels[index].end_ns - levels[index].start_ns < width_ns;
         size *= FANOUT) {
        found = &levels[index];
        *first = start + size;
        if (index % FANOUT != 0) {
            break;
        }
        levels += count;
        count /= FANOUT;
        index /= FANOUT;
    }
    return found;
}

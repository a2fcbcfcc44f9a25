/* levels.h - levels of detail over all lane entries, and over all samples.
 *
 * The lowest level has a bundle for each 16 items, and each higher one for each 8 bundles below it.
 * A bundle narrower than a pixel is drawn without looking at its items, so a picture costs its
 * pixels, and reads memory in order. */
#ifndef NPUSCOPE_MODEL_LEVELS_H
#define NPUSCOPE_MODEL_LEVELS_H

#include "capture_private.h"

enum {
    BUNDLE_ITEMS = 16
};

/* Neighbouring items, or one. It means nothing if they lie in different lanes or series. */
struct bundle {
    int64_t start_ns;
    int64_t end_ns;
    union {
        struct {
            int64_t busy_ns;
            int64_t longest_ns;
            uint32_t slice; /* The longest. */
            uint32_t name;  /* Its name; NO_INDEX where that has not been looked up. */
        };
        struct {
            double last;
            double low;
            double high;
        };
    };
};

static inline struct bundle bundle_of_entry(const struct capture *capture, size_t index)
{
    const struct lane_entry *entry = &capture->lane_entries.items[index];
    int64_t duration_ns = lane_entry_duration_ns(capture, entry);
    return (struct bundle){entry->start_ns,        entry->start_ns + duration_ns,
                           .busy_ns = duration_ns, .longest_ns = duration_ns,
                           .slice = entry->slice,  .name = NO_INDEX};
}

static inline struct bundle bundle_of_sample(const struct capture *capture, size_t index)
{
    struct sample sample = capture->samples.items[index];
    return (struct bundle){sample.time_ns, sample.time_ns, .last = sample.value,
                           .low = sample.value, .high = sample.value};
}

/* Each adds what comes next. */
static inline void bundle_add_entries(struct bundle *bundle, const struct bundle *next)
{
    bool is_longer = next->longest_ns > bundle->longest_ns;
    bundle->end_ns = next->end_ns;
    /* Only across lanes can this wrap. */
    bundle->busy_ns = (int64_t)((uint64_t)bundle->busy_ns + (uint64_t)next->busy_ns);
    bundle->longest_ns = is_longer ? next->longest_ns : bundle->longest_ns;
    bundle->slice = is_longer ? next->slice : bundle->slice;
    bundle->name = is_longer ? next->name : bundle->name;
}

static inline void bundle_add_samples(struct bundle *bundle, const struct bundle *next)
{
    bundle->end_ns = next->end_ns;
    bundle->last = next->last;
    bundle->low = next->low < bundle->low ? next->low : bundle->low;
    bundle->high = next->high > bundle->high ? next->high : bundle->high;
}

void levels_build_for_entries(struct capture *capture);
void levels_build_for_samples(struct capture *capture);

struct levels {
    const struct bundle *bundles;
    const char *items; /* Lane entries or samples, which are of one size. */
    size_t item_count;
};

static inline struct levels levels_of_entries(const struct capture *capture)
{
    return (struct levels){capture->lane_levels.items, (const char *)capture->lane_entries.items,
                           capture->lane_entries.count};
}

static inline struct levels levels_of_samples(const struct capture *capture)
{
    return (struct levels){capture->sample_levels.items, (const char *)capture->samples.items,
                           capture->samples.count};
}

/* The largest bundle that starts at the item `*first`, stops by `end` and is narrower than
 * `width_ns`; `*first` moves past it. NULL if there is none. `*first` is a multiple of
 * BUNDLE_ITEMS. */
const struct bundle *levels_take(const struct levels *levels, size_t *first, size_t end,
                                 int64_t width_ns);

#endif

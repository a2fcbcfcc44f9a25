/* Level 1 has a node for each FANOUT values, level 2 for each FANOUT of those, and so on; the
 * levels lie one after another. A range uses the largest nodes that fit inside it. */
#include <math.h>

#include "capture_private.h"

enum {
    FANOUT = 32
};

struct values {
    const struct capture *capture;
    bool are_samples;
    size_t count;
};

static const struct peak empty_peak = {INFINITY, -INFINITY, 0, NO_INDEX};

static inline void include(struct peak *peak, struct peak other)
{
    peak->low = other.low < peak->low ? other.low : peak->low;
    peak->sum += other.sum;
    if (other.high > peak->high) {
        peak->high = other.high;
        peak->high_at = other.high_at;
    }
}

/* `level` is NULL for the values themselves. */
static inline void include_range(struct peak *peak, const struct values *values,
                                 const struct peak *level, size_t first, size_t end)
{
    const struct capture *capture = values->capture;
    for (size_t i = first; i < end; i++) {
        if (level) {
            include(peak, level[i]);
        } else {
            double value =
                values->are_samples
                    ? capture->samples.items[i].value
                    : (double)lane_entry_duration_ns(capture, &capture->lane_entries.items[i]);
            include(peak, (struct peak){value, value, value, (uint32_t)i});
        }
    }
}

static struct peak *build(const struct values *values, size_t *total)
{
    *total = 0;
    for (size_t count = values->count / FANOUT; count > 0; count /= FANOUT) {
        *total += count;
    }
    struct peak *nodes = bulk_new(*total, sizeof *nodes);
    const struct peak *below = NULL;
    struct peak *level = nodes;
    for (size_t count = values->count / FANOUT; count > 0; count /= FANOUT) {
        for (size_t i = 0; i < count; i++) {
            struct peak peak = empty_peak;
            include_range(&peak, values, below, i * FANOUT, (i + 1) * FANOUT);
            level[i] = peak;
        }
        below = level;
        level += count;
    }
    return nodes;
}

void peaks_build_for_entries(struct capture *capture)
{
    size_t total;
    struct peak *nodes =
        build(&(struct values){capture, false, capture->lane_entries.count}, &total);
    array_adopt(&capture->lane_peaks, nodes, total);
}

void peaks_build_for_samples(struct capture *capture)
{
    size_t total;
    struct peak *nodes = build(&(struct values){capture, true, capture->samples.count}, &total);
    array_adopt(&capture->sample_peaks, nodes, total);
}

static inline struct peak query(const struct values *values, const struct peak *above, size_t first,
                                size_t end)
{
    struct peak peak = empty_peak;
    const struct peak *level = NULL;
    for (size_t count = values->count / FANOUT;; count /= FANOUT) {
        size_t first_node = (first + FANOUT - 1) / FANOUT;
        size_t end_node = end / FANOUT;
        if (first_node >= end_node) {
            include_range(&peak, values, level, first, end);
            return peak;
        }
        include_range(&peak, values, level, first, first_node * FANOUT);
        include_range(&peak, values, level, end_node * FANOUT, end);
        first = first_node;
        end = end_node;
        level = above;
        above += count;
    }
}

struct peak peaks_of_entries(const struct capture *capture, size_t first, size_t end)
{
    return query(&(struct values){capture, false, capture->lane_entries.count},
                 capture->lane_peaks.items, first, end);
}

struct peak peaks_of_samples(const struct capture *capture, size_t first, size_t end)
{
    return query(&(struct values){capture, true, capture->samples.count},
                 capture->sample_peaks.items, first, end);
}

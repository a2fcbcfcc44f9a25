/* Members end a call together. So under the right shift the difference of their ends is steady: it
 * is the offset of their clocks. A job repeats itself, and a shift by a whole layer or step can be
 * just as steady. Of the steady ones, that which pairs most calls wins, unless another needs a far
 * smaller offset. */
#include "shift.h"

#include <assert.h>
#include <stdlib.h>

#include "npuscope/base/number.h"

enum {
    MAX_SAMPLES = 32,
    MIN_PAIRS = 3,               /* Fewer are steady by chance. */
    STEADY_NS = 100 * 1000,      /* How far true ends may wander from call to call. */
    MAX_WOBBLE_NS = 1000 * 1000, /* One stall or timeout must not outweigh the rest. */
    FAR_SMALLER = 10,
    MAX_SHIFTS_PER_CALL = 64 /* Bounds the cost where the reference is much longer. */
};

struct fit {
    int64_t shift;
    int64_t pairs;
    int64_t wobble_ns; /* The mean change of the difference; INT64_MAX once it is past the limit. */
    int64_t offset_ns; /* The smallest difference, without its sign. */
};

static struct fit try_shift(struct ends reference, struct ends own, int64_t shift, int64_t limit_ns)
{
    int64_t first = number_max(-shift, 0);
    struct fit fit = {shift, number_min(own.count, reference.count - shift) - first, 0, INT64_MAX};
    int64_t samples = number_min(fit.pairs, MAX_SAMPLES);
    int64_t changes = number_max(samples - 1, 1);
    int64_t last_ns = NO_VALUE;
    for (int64_t k = 0; k < samples && fit.wobble_ns <= limit_ns * changes; k++) {
        int64_t i = first + k * fit.pairs / samples;
        if (own.ns[i] != NO_VALUE && reference.ns[i + shift] != NO_VALUE) {
            int64_t difference_ns = own.ns[i] - reference.ns[i + shift];
            fit.offset_ns = number_min(fit.offset_ns, llabs(difference_ns));
            if (last_ns != NO_VALUE) {
                fit.wobble_ns +=
                    number_min(llabs(number_add(difference_ns, -last_ns)), MAX_WOBBLE_NS);
            }
            last_ns = difference_ns;
        }
    }
    fit.wobble_ns = fit.wobble_ns > limit_ns * changes ? INT64_MAX : fit.wobble_ns / changes;
    return fit;
}

/* The call of the reference that is the first to end after the rank's first, by their clocks. */
static int64_t shift_by_clocks(struct ends reference, struct ends own)
{
    int64_t low = 0;
    for (int64_t high = reference.count - 1; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (reference.ns[middle] < own.ns[0]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

int64_t shift_find(struct ends reference, struct ends own)
{
    assert(own.count >= 1 && reference.count >= own.count);
    int64_t least_pairs = number_min(own.count, MIN_PAIRS);
    int64_t lowest = least_pairs - own.count;
    int64_t highest = reference.count - least_pairs;
    int64_t likely = number_min(shift_by_clocks(reference, own), highest);
    lowest = number_max(lowest, likely - MAX_SHIFTS_PER_CALL * own.count);
    highest = number_min(highest, likely + MAX_SHIFTS_PER_CALL * own.count);

    /* Only a shift that pairs half of the calls says how steady is steady. */
    int64_t best_ns = MAX_WOBBLE_NS;
    for (int64_t shift = lowest; shift <= highest && best_ns > 0; shift++) {
        struct fit fit = try_shift(reference, own, shift, best_ns);
        best_ns = 2 * fit.pairs >= own.count ? number_min(best_ns, fit.wobble_ns) : best_ns;
    }
    int64_t limit_ns = best_ns + best_ns / 2 + STEADY_NS;

    struct fit fullest = {.offset_ns = INT64_MAX};
    struct fit nearest = fullest;
    for (int64_t shift = lowest; shift <= highest; shift++) {
        struct fit fit = try_shift(reference, own, shift, limit_ns);
        if (fit.wobble_ns > limit_ns) {
            continue;
        }
        if (fit.pairs > fullest.pairs ||
            (fit.pairs == fullest.pairs && fit.offset_ns < fullest.offset_ns)) {
            fullest = fit;
        }
        nearest = fit.offset_ns < nearest.offset_ns ? fit : nearest;
    }
    return nearest.offset_ns < fullest.offset_ns / FAR_SMALLER ? nearest.shift : fullest.shift;
}

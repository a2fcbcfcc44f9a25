/* Sorts the steps of two runs into kinds by their lengths. All of it works on logarithms, where a
 * slowdown of every step is a shift:
 *
 * 1. Shift the run so that its lengths lie on the baseline's.
 * 2. Cut the lengths of both into groups, at the gaps that noise does not explain.
 * 3. Join each group that only one run has to a neighbour, unless it lies far from all.
 * 4. If the steps drift, leave out those that the other run did not reach. */
#include "pairing.h"

#include <assert.h>
#include <math.h>

#include "npuscope/base/number.h"
#include "npuscope/base/sort.h"

#define MIN_GAP 0.04      /* Lengths this close are always of one kind. */
#define FAR_GAP 0.34      /* A step 40% longer than the next is never noise. */
#define MOVED_GAP 1.1     /* A kind that became up to three times as long is still that kind. */
#define GAP_IN_SPREADS 6  /* About 2.5 standard deviations of normal noise. */
#define MISFIT 0.15       /* A length this far from any of the other run's has no counterpart. */
#define DRIFT_CHANCE 5e-4 /* Of seeing a drift, one way, where there is none. */

struct lengths {
    double *items; /* Ascending. */
    size_t count;
};

static struct lengths lengths_of(struct step_series series)
{
    struct lengths lengths = {bulk_new(series.count, sizeof(double)), series.count};
    for (size_t i = 0; i < series.count; i++) {
        assert(series.steps[i].ns > 0);
        lengths.items[i] = log(series.steps[i].ns);
    }
    estimate_sort(lengths.items, lengths.count);
    return lengths;
}

/* How many of `from`, once shifted, have no counterpart in `to`. One that is longer than all
 * counts half, since stalls come and go, while nothing makes a few steps much shorter. */
static double misfits(struct lengths from, double shift, struct lengths to)
{
    double total = 0;
    size_t next = 0;
    for (size_t i = 0; i < from.count; i++) {
        double length = from.items[i] + shift;
        while (next < to.count && to.items[next] < length) {
            next++;
        }
        double distance = fmin(next < to.count ? to.items[next] - length : MISFIT,
                               next > 0 ? length - to.items[next - 1] : MISFIT);
        total += fmin(distance / MISFIT, 1) * (next < to.count ? 1 : 0.5);
    }
    return total;
}

/* Lays the short, the middle or the long steps on each other, whichever fits best. */
static double best_shift(struct lengths baseline, struct lengths run)
{
    static const double quantiles[] = {0.5, 0.1, 0.9};
    double best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(quantiles); i++) {
        double shift = baseline.items[(size_t)(quantiles[i] * (double)baseline.count)] -
                       run.items[(size_t)(quantiles[i] * (double)run.count)];
        double cost = misfits(run, shift, baseline) + misfits(baseline, -shift, run) +
                      fmin(fabs(shift), 1) / 2; /* Between equal fits, the smaller change. */
        if (cost < least) {
            least = cost;
            best = shift;
        }
    }
    return best;
}

struct point {
    double length;
    uint32_t place;
    uint32_t side;
};

static int order_points(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct point *)a)->length, ((const struct point *)b)->length);
}

/* The spread is the usual width of an eighth of the points, which the few gaps between kinds do
 * not move. */
static double least_gap(const struct point *points, size_t count)
{
    size_t width = (count + 7) / 8;
    size_t windows = count - width;
    double *widths = bulk_new(windows, sizeof *widths);
    for (size_t i = 0; i < windows; i++) {
        widths[i] = points[i + width].length - points[i].length;
    }
    estimate_sort(widths, windows);
    double spread = widths[(windows - 1) / 2];
    bulk_free(widths);
    return fmin(fmax(GAP_IN_SPREADS * spread, MIN_GAP), FAR_GAP);
}

/* A stretch of the sorted points. */
struct group {
    size_t seen[2];
    double gap; /* Before it. */
};

/* Lower is sooner; INFINITY keeps the two apart. */
static double urge_to_join(const struct group *lower, const struct group *upper)
{
    bool lower_is_shared = lower->seen[0] && lower->seen[1];
    bool upper_is_shared = upper->seen[0] && upper->seen[1];
    if (!lower_is_shared && !upper_is_shared && !lower->seen[0] != !upper->seen[0]) {
        return upper->gap < MOVED_GAP ? upper->gap - MOVED_GAP : INFINITY;
    }
    return upper->gap < FAR_GAP && !(lower_is_shared && upper_is_shared) ? upper->gap : INFINITY;
}

/* Returns how many are left. Quadratic, but MIN_GAP leaves room for a thousand groups at most. */
static size_t join_groups(struct group *groups, size_t count)
{
    for (;; count--) {
        size_t upper = 0;
        double least = INFINITY;
        for (size_t i = 1; i < count; i++) {
            double urge = urge_to_join(&groups[i - 1], &groups[i]);
            upper = urge < least ? i : upper;
            least = fmin(urge, least);
        }
        if (upper == 0) {
            return count;
        }
        groups[upper - 1].seen[0] += groups[upper].seen[0];
        groups[upper - 1].seen[1] += groups[upper].seen[1];
        memmove(&groups[upper], &groups[upper + 1], (count - upper - 1) * sizeof *groups);
    }
}

static void add_kinds(struct pairing *pairing, const struct point *points, size_t count)
{
    ARRAY(struct group) groups = {0};
    double least = least_gap(points, count);
    for (size_t i = 0; i < count; i++) {
        double gap = i > 0 ? points[i].length - points[i - 1].length : INFINITY;
        if (i == 0 || gap > least) {
            array_add(&groups, (struct group){.gap = gap});
        }
        array_last(&groups)->seen[points[i].side]++;
    }
    size_t kind_count = count > 0 ? join_groups(groups.items, groups.count) : 0;
    uint32_t *next[2] = {pairing->places[0], pairing->places[1]};
    for (size_t i = 0; i < kind_count; i++) {
        const size_t *seen = groups.items[i].seen;
        struct step_kind kind = {{seen[0], seen[1]}, {next[0], next[1]}, {seen[0], seen[1]}};
        for (size_t j = 0; j < seen[0] + seen[1]; j++, points++) {
            *next[points->side]++ = points->place;
        }
        sort_numbers(kind.places[0], seen[0]);
        sort_numbers(kind.places[1], seen[1]);
        array_add(&pairing->kinds, kind);
    }
    array_free(&groups);
}

static void find_kinds(struct pairing *pairing)
{
    struct lengths lengths[2] = {lengths_of(pairing->sides[0]), lengths_of(pairing->sides[1])};
    double shifts[2] = {0, best_shift(lengths[0], lengths[1])};
    struct point *points = bulk_new(lengths[0].count + lengths[1].count, sizeof *points);
    size_t count = 0;
    for (uint32_t side = 0; side < 2; side++) {
        const struct step_series *series = &pairing->sides[side];
        for (uint32_t i = 0; i < series->count; i++) {
            points[count++] = (struct point){log(series->steps[i].ns) + shifts[side], i, side};
        }
        pairing->places[side] = bulk_new(series->count, sizeof(uint32_t));
        bulk_free(lengths[side].items);
    }
    sort_items(points, count, sizeof *points, order_points, NULL);
    add_kinds(pairing, points, count);
    bulk_free(points);

    size_t most = 0;
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        const struct step_kind *kind = &pairing->kinds.items[i];
        if (kind_is_shared(kind) && kind->seen[0] + kind->seen[1] > most) {
            most = kind->seen[0] + kind->seen[1];
            pairing->main = kind;
        }
    }
    assert(pairing->main); /* The shift laid two steps on each other. */
}

/* How fast the main kind's steps lengthen, by least squares. */
static struct estimate slope_of(const struct pairing *pairing, int side)
{
    const struct step_sample *steps = pairing->sides[side].steps;
    const uint32_t *places = pairing->main->places[side];
    size_t count = pairing->main->counts[side];
    double mean_x = 0;
    double mean_y = 0;
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (size_t i = 0; i < count; i++) {
        double y = log(steps[places[i]].ns);
        double dx = places[i] - mean_x;
        double dy = y - mean_y;
        mean_x += dx / (double)(i + 1);
        mean_y += dy / (double)(i + 1);
        xx += dx * (places[i] - mean_x);
        xy += dx * (y - mean_y);
        yy += dy * (y - mean_y);
    }
    if (count < 4) {
        return (struct estimate){0, INFINITY, 1};
    }
    double freedom = (double)count - 2;
    return (struct estimate){xy / xx, sqrt(fmax(yy - xy * xy / xx, 0) / freedom / xx), freedom};
}

/* A run that slows down as it goes, where the baseline plainly does not, has no excuse. */
static bool steps_drift(const struct pairing *pairing)
{
    struct estimate baseline = slope_of(pairing, 0);
    struct estimate run = slope_of(pairing, 1);
    double along = run.value > 0 ? baseline.value : -baseline.value;
    return fabs(baseline.value) > estimate_reach(baseline, DRIFT_CHANCE) ||
           (fabs(run.value) > estimate_reach(run, DRIFT_CHANCE) &&
            along + estimate_noise(baseline) > fabs(run.value) / 2);
}

/* The places from `first` up to `end`. */
struct window {
    size_t first;
    size_t end;
};

/* The steps with the same numbers, if those are half of the shorter run; else the first ones. */
static void find_windows(const struct pairing *pairing, struct window windows[2])
{
    const struct step_series *sides = pairing->sides;
    size_t shorter = sides[sides[1].count < sides[0].count].count;
    bool has_enough = true;
    for (int side = 0; side < 2; side++) {
        const struct step_series *other = &sides[!side];
        const struct step_sample *steps = sides[side].steps;
        struct window window = {0, sides[side].count};
        while (window.first < window.end && steps[window.first].number < other->steps[0].number) {
            window.first++;
        }
        while (window.first < window.end &&
               steps[window.end - 1].number > other->steps[other->count - 1].number) {
            window.end--;
        }
        has_enough &= 2 * (window.end - window.first) >= shorter;
        windows[side] = window;
    }
    if (!has_enough) {
        windows[0] = windows[1] = (struct window){0, shorter};
    }
}

/* A kind that would vanish from a run stays whole, so that a new stall counts wherever it is. */
static void keep_common_steps(struct pairing *pairing)
{
    struct window windows[2];
    find_windows(pairing, windows);
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        struct step_kind kept = pairing->kinds.items[i];
        for (int side = 0; side < 2; side++) {
            size_t *count = &kept.counts[side];
            for (; *count > 0 && kept.places[side][0] < windows[side].first; --*count) {
                kept.places[side]++;
            }
            while (*count > 0 && kept.places[side][*count - 1] >= windows[side].end) {
                --*count;
            }
        }
        if (kept.counts[0] > 0 && kept.counts[1] > 0) {
            pairing->is_shortened |= kept.counts[0] + kept.counts[1] < kept.seen[0] + kept.seen[1];
            pairing->kinds.items[i] = kept;
        }
    }
}

struct pairing pairing_new(struct step_series baseline, struct step_series run)
{
    assert(baseline.count > 0 && run.count > 0);
    struct pairing pairing = {.sides = {baseline, run}};
    find_kinds(&pairing);
    pairing.drifts = steps_drift(&pairing);
    if (pairing.drifts) {
        keep_common_steps(&pairing);
    }
    return pairing;
}

void pairing_free(struct pairing *pairing)
{
    array_free(&pairing->kinds);
    bulk_free(pairing->places[0]);
    bulk_free(pairing->places[1]);
}

/* The typical and the mean step of two runs, from their kinds of step. */
#include <math.h>

#include "npuscope/base/map.h"
#include "pairing.h"

#define MIN_USUAL_SHARE 0.2
#define MAX_MEMORY 0.8 /* Of the correlation between neighbouring steps. */

enum {
    MIN_USUAL_STEPS = 3, /* Of both runs together. */
    MIN_STEPS_FOR_MEMORY = 8
};

static double time_of(const struct step_series *series, uint32_t place, enum step_part part)
{
    return part == PART_MEAN_STEP ? series->steps[place].ns
           : series->parts        ? series->parts[place].ns[part]
                                  : NAN;
}

/* Release with bulk_free(). */
static double *times_of(const struct pairing *pairing, const struct step_kind *kind, int side,
                        enum step_part part)
{
    double *times = bulk_new(kind->counts[side], sizeof *times);
    for (size_t i = 0; i < kind->counts[side]; i++) {
        times[i] = time_of(&pairing->sides[side], kind->places[side][i], part);
    }
    return times;
}

/* When slow steps follow slow steps, as on a machine that warms up, n of them tell less than n. */
static double widening_for_memory(const double *values, size_t count)
{
    if (count < MIN_STEPS_FOR_MEMORY) {
        return 1;
    }
    double mean = estimate_mean(values, count).value;
    double squares = 0;
    double products = 0;
    for (size_t i = 0; i < count; i++) {
        squares += pow(values[i] - mean, 2);
        products += i > 0 ? (values[i] - mean) * (values[i - 1] - mean) : 0;
    }
    double memory = squares > 0 ? products / squares : 0;
    memory += (1 + 3 * memory) / (double)count; /* Measured about its own mean, it comes out low. */
    memory = fmin(fmax(memory, 0), MAX_MEMORY);
    return sqrt((1 + memory) / (1 - memory));
}

/* Takes `values`, which are in the order of their steps. */
static struct estimate measure(double *values, size_t count, bool trims)
{
    double widening = widening_for_memory(values, count);
    struct estimate mean =
        trims ? estimate_trimmed_mean(values, count) : estimate_mean(values, count);
    mean.error *= widening;
    bulk_free(values);
    return mean;
}

static struct estimate measure_side(const struct pairing *pairing, const struct step_kind *kind,
                                    int side, enum step_part part, bool trims)
{
    return measure(times_of(pairing, kind, side, part), kind->counts[side], trims);
}

/* Of each step less its twin, in which a drift cancels. */
static struct estimate measure_twins(const struct pairing *pairing, const struct step_kind *kind,
                                     enum step_part part, bool trims)
{
    size_t count = kind->counts[kind->counts[1] < kind->counts[0]];
    double *baseline = times_of(pairing, kind, 0, part);
    double *run = times_of(pairing, kind, 1, part);
    double sums[2] = {0};
    for (size_t i = 0; i < count; i++) {
        sums[0] += baseline[i];
        sums[1] += run[i];
    }
    for (size_t i = 0; i < count; i++) {
        run[i] -= baseline[i] * (sums[0] > 0 ? sums[1] / sums[0] : 1);
    }
    bulk_free(baseline);
    return measure(run, count, trims);
}

static double share_in(const struct pairing *pairing, const struct step_kind *kind, int side)
{
    return (double)kind->seen[side] / (double)pairing->sides[side].count;
}

static double share_in_both(const struct pairing *pairing, const struct step_kind *kind)
{
    return (double)(kind->seen[0] + kind->seen[1]) /
           (double)(pairing->sides[0].count + pairing->sides[1].count);
}

static bool is_usual(const struct pairing *pairing, const struct step_kind *kind)
{
    const struct step_kind *main = pairing->main;
    size_t seen = kind->seen[0] + kind->seen[1];
    return kind_is_shared(kind) &&
           (seen == main->seen[0] + main->seen[1] ||
            (seen >= MIN_USUAL_STEPS && share_in_both(pairing, kind) >= MIN_USUAL_SHARE));
}

/* The noise of a weighted sum of kinds. They are taken to vary by the same share of their lengths,
 * so that a kind with one step has a noise too. */
struct noise_pool {
    double squares; /* Of the relative deviations. */
    double freedom;
    double leverage; /* The sum's variance, if that of a step were its length squared. */
};

static void pool_add(struct noise_pool *pool, struct estimate kind, double length, double weight)
{
    double steps = kind.freedom + 1;
    if (kind.freedom > 0) {
        pool->squares += pow(kind.error / length, 2) * steps * kind.freedom;
        pool->freedom += kind.freedom;
    }
    pool->leverage += pow(weight * length, 2) / steps;
}

static struct estimate pool_error(struct noise_pool pool)
{
    double error = pool.freedom > 0 ? sqrt(pool.squares / pool.freedom * pool.leverage) : NAN;
    return (struct estimate){0, error, pool.freedom};
}

/* Three or four steps often lie close by chance, so a shorter run is taken to vary at least as much
 * as a longer one. */
static void borrow_spread(struct noise_pool *shorter, const struct noise_pool *longer)
{
    if (shorter->freedom > 0 && shorter->freedom < longer->freedom &&
        shorter->squares / shorter->freedom < longer->squares / longer->freedom) {
        shorter->squares = longer->squares;
        shorter->freedom = longer->freedom;
    }
}

struct contrast pairing_typical_step(const struct pairing *pairing)
{
    double usual_share = 0;
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        const struct step_kind *kind = &pairing->kinds.items[i];
        usual_share += is_usual(pairing, kind) ? share_in_both(pairing, kind) : 0;
    }
    double typical[2] = {0};
    struct noise_pool pools[2] = {0};
    struct noise_pool twins = {0};
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        const struct step_kind *kind = &pairing->kinds.items[i];
        double weight = share_in_both(pairing, kind) / usual_share;
        for (int side = 0; side < 2 && is_usual(pairing, kind); side++) {
            struct estimate mean = measure_side(pairing, kind, side, PART_MEAN_STEP, true);
            typical[side] += weight * mean.value;
            pool_add(&pools[side], mean, mean.value, weight);
            if (pairing->drifts && side == 1) {
                pool_add(&twins, measure_twins(pairing, kind, PART_MEAN_STEP, true), mean.value,
                         weight);
            }
        }
    }
    borrow_spread(&pools[0], &pools[1]);
    borrow_spread(&pools[1], &pools[0]);
    struct estimate change = pairing->drifts
                                 ? pool_error(twins)
                                 : estimate_add(pool_error(pools[0]), 1, pool_error(pools[1]));
    change.value = typical[1] - typical[0];
    return (struct contrast){typical[0], typical[1], change};
}

/* Whether the kind launches other kernels than the main one, and computing them is what makes its
 * length differ: a prefill, and not a stall. */
static bool is_other_work(const struct pairing *pairing, const struct step_kind *kind, int side)
{
    const struct step_sample *steps = pairing->sides[side].steps;
    const struct step_kind *main = pairing->main;
    struct map usual_work = {0};
    for (size_t i = 0; i < main->counts[side]; i++) {
        map_put(&usual_work, steps[main->places[side][i]].work, 0);
    }
    bool is_other = true;
    for (size_t i = 0; i < kind->counts[side]; i++) {
        is_other &= map_get(&usual_work, steps[kind->places[side][i]].work) == NO_INDEX;
    }
    map_free(&usual_work);
    double longer = measure_side(pairing, kind, side, PART_MEAN_STEP, false).value -
                    measure_side(pairing, main, side, PART_MEAN_STEP, false).value;
    double computes = measure_side(pairing, kind, side, PART_COMPUTING, false).value -
                      measure_side(pairing, main, side, PART_COMPUTING, false).value;
    return is_other && computes / longer >= 0.5;
}

/* Where the profile began and ended changes a kind's count by up to one step in each run, and
 * chance by about one standard error. How often a job does other work is up to its input. */
static bool has_same_share(const struct pairing *pairing, const struct step_kind *kind)
{
    double one_step = 1 / (double)pairing->sides[0].count + 1 / (double)pairing->sides[1].count;
    double share = share_in_both(pairing, kind);
    double difference = fabs(share_in(pairing, kind, 1) - share_in(pairing, kind, 0));
    return kind_is_shared(kind) &&
           (difference < fmax(one_step * (1 - 1e-9), sqrt(share * (1 - share) * one_step)) ||
            (is_other_work(pairing, kind, 0) && is_other_work(pairing, kind, 1)));
}

bool pairing_shares_stalls(const struct pairing *pairing)
{
    bool shares = false;
    for (const struct step_kind *kind = array_last(&pairing->kinds); kind > pairing->main; kind--) {
        shares |=
            kind_is_shared(kind) && !is_usual(pairing, kind) && !is_other_work(pairing, kind, 1);
    }
    return shares;
}

/* A short first or last step with no like in either run is one that the profile cut. */
static bool is_stub(const struct pairing *pairing, const struct step_kind *kind)
{
    int side = kind->seen[1] > 0;
    uint32_t place = kind->places[side][0];
    return kind < pairing->main && kind->seen[0] + kind->seen[1] == 1 &&
           (place == 0 || place == pairing->sides[side].count - 1);
}

/* Each kind's weight in each run's mean. */
struct mix {
    double (*weights)[2];
    bool is_even; /* They are the same in both runs, and every kind has a noise of its own. */
};

static struct mix mix_of(const struct pairing *pairing, bool counts_gone_stalls)
{
    struct mix mix = {bulk_new(pairing->kinds.count, sizeof *mix.weights), true};
    double rest[2] = {1, 1};
    double totals[2] = {0};
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        const struct step_kind *kind = &pairing->kinds.items[i];
        bool is_gone_stall = kind > pairing->main && kind->seen[1] == 0;
        bool counts = !is_stub(pairing, kind) && (counts_gone_stalls || !is_gone_stall);
        bool is_same = kind == pairing->main || has_same_share(pairing, kind);
        mix.is_even &= !counts || (is_same && kind->counts[0] > 1 && kind->counts[1] > 1);
        for (int side = 0; side < 2 && kind != pairing->main; side++) {
            double share = is_same ? share_in_both(pairing, kind) : share_in(pairing, kind, side);
            mix.weights[i][side] = counts ? share : 0;
            totals[side] += mix.weights[i][side];
            rest[side] -= share;
        }
    }
    for (int side = 0; side < 2; side++) {
        double main = fmax(rest[side], 1 / (double)pairing->sides[side].count);
        mix.weights[pairing->main - pairing->kinds.items][side] = main;
        for (size_t i = 0; i < pairing->kinds.count; i++) {
            mix.weights[i][side] /= totals[side] + main;
        }
    }
    return mix;
}

/* With no regard to kinds, so that it covers how often each one comes. */
static struct estimate plain_mean(const struct pairing *pairing, const struct mix *mix, int side,
                                  enum step_part part)
{
    double *times = bulk_new(pairing->sides[side].count, sizeof *times);
    size_t count = 0;
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        const struct step_kind *kind = &pairing->kinds.items[i];
        for (size_t j = 0; mix->weights[i][side] > 0 && j < kind->counts[side]; j++) {
            times[count++] = time_of(&pairing->sides[side], kind->places[side][j], part);
        }
    }
    struct estimate mean = estimate_mean(times, count);
    bulk_free(times);
    return mean;
}

static struct contrast mean_of(const struct pairing *pairing, const struct mix *mix,
                               enum step_part part)
{
    struct estimate means[2] = {ESTIMATE_ZERO, ESTIMATE_ZERO};
    struct estimate twins = ESTIMATE_ZERO;
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        const struct step_kind *kind = &pairing->kinds.items[i];
        for (int side = 0; side < 2; side++) {
            if (mix->weights[i][side] > 0) {
                means[side] = estimate_add(means[side], mix->weights[i][side],
                                           measure_side(pairing, kind, side, part, false));
            }
        }
        if (pairing->drifts && mix->is_even && mix->weights[i][1] > 0) {
            twins =
                estimate_add(twins, mix->weights[i][1], measure_twins(pairing, kind, part, false));
        }
    }
    struct estimate change = !mix->is_even     ? estimate_add(plain_mean(pairing, mix, 1, part), -1,
                                                              plain_mean(pairing, mix, 0, part))
                             : pairing->drifts ? twins
                                               : estimate_add(means[1], -1, means[0]);
    change.value = means[1].value - means[0].value;
    return (struct contrast){means[0].value, means[1].value, change};
}

bool pairing_mean_step(const struct pairing *pairing, double threshold,
                       struct contrast means[PART_COUNT])
{
    /* A stall that only the baseline had, such as a warm-up, may not hide a slowdown. */
    struct mix mix = mix_of(pairing, false);
    struct contrast step = mean_of(pairing, &mix, PART_MEAN_STEP);
    if (step.change.value <= threshold * step.baseline) {
        bulk_free(mix.weights);
        mix = mix_of(pairing, true);
    }
    for (enum step_part part = 0; part < PART_COUNT; part++) {
        means[part] = mean_of(pairing, &mix, part);
    }
    bool is_remixed = false;
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        for (int side = 0; side < 2; side++) {
            double share = share_in(pairing, &pairing->kinds.items[i], side);
            is_remixed |= fabs(mix.weights[i][side] - share) > 1e-9;
        }
    }
    bulk_free(mix.weights);
    return is_remixed;
}

/* The rules that turn the typical step, the mean step and each device's steps into a ruling. */
#include "npuscope/compare/judge.h"

#include <math.h>

#include "npuscope/base/map.h"
#include "pairing.h"

/* Neighbouring steps are often alike, so a few of them understate the noise. A proof therefore has
 * to pass the threshold by this many standard errors. */
#define MARGIN_ERRORS 1.5

#define LARGE_CHANGE (0.25 - 1e-9)
#define LARGE_CHANGE_ERRORS 2.5   /* Where the noise is known, it must not plainly explain it. */
#define STALL_LUCK_ERRORS 1.5     /* How far luck moves the mean of a job that stalls at random. */
#define MAX_NOISE_IN_THRESHOLDS 3 /* With more, finding no change shows nothing. */

/* That any of the devices stands out by chance. They share it, so many raise no more alarms. */
#define DEVICE_PROOF_CHANCE 0.0001
#define DEVICE_DOUBT_CHANCE 0.01
#define DEVIATIONS_PER_MAD 1.4826

enum {
    MIN_DEVICES_FOR_SPREAD = 5
};

enum evidence judge_evidence(struct contrast contrast, double threshold, int way)
{
    double change = way * contrast.change.value;
    double excess = change - threshold * contrast.baseline;
    bool is_proof =
        change > estimate_noise(contrast.change) && excess > MARGIN_ERRORS * contrast.change.error;
    return !(excess > 0) ? EVIDENCE_NONE : is_proof ? EVIDENCE_PROOF : EVIDENCE_SIGN;
}

static bool is_large(struct contrast contrast, double threshold)
{
    double change = contrast.change.value;
    return change > fmax(threshold, LARGE_CHANGE) * contrast.baseline &&
           !(change < LARGE_CHANGE_ERRORS * contrast.change.error);
}

struct device_change {
    const struct sampled_device *device;
    struct contrast typical;
    struct estimate ratio;
};

struct device_changes {
    struct device_change *items;
    size_t count;
};

static struct step_series series_of(const struct run_samples *run,
                                    const struct sampled_device *device)
{
    return (struct step_series){run->device_steps + device->first, NULL, device->count};
}

/* Of the devices that both runs have. Release the items with bulk_free(). */
static struct device_changes measure_devices(const struct run_samples *baseline,
                                             const struct run_samples *run)
{
    struct device_changes changes = {bulk_new(run->device_count, sizeof *changes.items)};
    struct map places = {0};
    for (uint32_t i = 0; i < baseline->device_count; i++) {
        map_put(&places, map_pair(baseline->devices[i].rank, baseline->devices[i].place), i);
    }
    for (size_t i = 0; i < run->device_count; i++) {
        const struct sampled_device *device = &run->devices[i];
        uint32_t place = map_get(&places, map_pair(device->rank, device->place));
        if (place != NO_INDEX) {
            struct pairing pairing =
                pairing_new(series_of(baseline, &baseline->devices[place]), series_of(run, device));
            struct contrast typical = pairing_typical_step(&pairing);
            changes.items[changes.count++] = (struct device_change){
                device, typical, estimate_add(ESTIMATE_ZERO, 1 / typical.baseline, typical.change)};
            pairing_free(&pairing);
        }
    }
    map_free(&places);
    return changes;
}

/* With one step a run, only the other devices show what chance does. */
static double spread_between(struct device_changes changes)
{
    if (changes.count < MIN_DEVICES_FOR_SPREAD) {
        return 0;
    }
    double *values = bulk_new(changes.count, sizeof *values);
    for (size_t i = 0; i < changes.count; i++) {
        values[i] = changes.items[i].ratio.value;
    }
    estimate_sort(values, changes.count);
    double median = values[changes.count / 2];
    for (size_t i = 0; i < changes.count; i++) {
        values[i] = fabs(values[i] - median);
    }
    estimate_sort(values, changes.count);
    double spread = values[changes.count / 2] * DEVIATIONS_PER_MAD;
    bulk_free(values);
    return spread;
}

/* The devices' mean change, and the error of one device's change as all of them show it. */
static struct estimate common_change(struct device_changes changes)
{
    struct estimate common = {0};
    for (size_t i = 0; i < changes.count; i++) {
        struct estimate ratio = changes.items[i].ratio;
        common.value += ratio.value / (double)changes.count;
        if (!isnan(ratio.error)) {
            common.error += ratio.error * ratio.error * ratio.freedom;
            common.freedom += ratio.freedom;
        }
    }
    common.error = common.freedom > 0 ? sqrt(common.error / common.freedom) : NAN;
    return common;
}

/* Devices that wait for each other change alike, which the job's steps show. So a device counts
 * only for how far it is behind the others. Notes the worst in `judgement`. */
static enum evidence judge_devices(const struct run_samples *baseline,
                                   const struct run_samples *run, double threshold,
                                   struct judgement *judgement)
{
    if (baseline->device_count < 2 || run->device_count < 2) {
        return EVIDENCE_NONE;
    }
    struct device_changes changes = measure_devices(baseline, run);
    double count = (double)changes.count;
    struct estimate common = common_change(changes);
    bool is_known = !isnan(common.error);
    if (!is_known) {
        common = (struct estimate){common.value, spread_between(changes), count};
    }
    enum evidence most = EVIDENCE_NONE;
    double worst = 0;
    for (size_t i = 0; i < changes.count; i++) {
        const struct device_change *change = &changes.items[i];
        struct estimate lag = {change->ratio.value - common.value,
                               fmax(change->ratio.error, common.error), common.freedom};
        if (change->ratio.value <= threshold || lag.value <= threshold / 4 ||
            lag.value <= estimate_reach(lag, DEVICE_DOUBT_CHANCE / count)) {
            continue;
        }
        bool is_proof = is_known
                            ? lag.value > estimate_reach(lag, DEVICE_PROOF_CHANCE / count) &&
                                  judge_evidence(change->typical, threshold, 1) == EVIDENCE_PROOF
                            : is_large(change->typical, threshold);
        enum evidence evidence = is_proof ? EVIDENCE_PROOF : EVIDENCE_SIGN;
        if (evidence > most || (evidence == most && lag.value > worst)) {
            most = evidence;
            worst = lag.value;
            judgement->device = change->device;
            judgement->device_typical = change->typical;
        }
    }
    bulk_free(changes.items);
    return most;
}

/* The mean speaks only for what the typical step does not show: a second test of the same change
 * would be a second chance of a false alarm. */
static enum evidence evidence_of_mean(const struct judgement *judgement, bool shares_stalls,
                                      double threshold)
{
    struct contrast mean = judgement->means[PART_MEAN_STEP];
    double ratio = mean.change.value / mean.baseline;
    double beyond_typical = ratio - judgement->typical.change.value / judgement->typical.baseline;
    enum evidence evidence = judge_evidence(mean, threshold, 1);
    if (shares_stalls && ratio < LARGE_CHANGE &&
        mean.change.value < STALL_LUCK_ERRORS * mean.change.error) {
        return EVIDENCE_NONE;
    }
    return evidence == EVIDENCE_PROOF && beyond_typical < threshold / 2 ? EVIDENCE_SIGN : evidence;
}

/* Every sign of a slowdown comes before any of a gain. */
static void rule(struct judgement *judgement, enum evidence mean_slower, enum evidence device,
                 double threshold)
{
    struct contrast typical = judgement->typical;
    struct contrast mean = judgement->means[PART_MEAN_STEP];
    enum evidence slower = judge_evidence(typical, threshold, 1);
    enum evidence faster = mean.change.value < 0 ? judge_evidence(typical, threshold, -1) : 0;
    enum evidence mean_faster = judge_evidence(mean, threshold, -1);
    bool is_known = !isnan(typical.change.error);
    double noise = fmin(estimate_noise(typical.change), estimate_noise(mean.change));
    enum reason unproven = is_known ? REASON_WITHIN_NOISE : REASON_NOISE_UNKNOWN;
    const enum outcome fail = OUTCOME_REGRESSED;
    const enum outcome doubt = OUTCOME_DOUBT;
    const struct {
        bool applies;
        struct ruling ruling;
        enum basis basis;
    } rules[] = {
        {slower == EVIDENCE_PROOF, {VERDICT_REGRESSED, REASON_STEP_TIME, fail}},
        {mean_slower == EVIDENCE_PROOF,
         {VERDICT_REGRESSED, REASON_MEAN_STEP_TIME, fail},
         BASIS_MEAN_STEP},
        {is_large(typical, threshold), {VERDICT_REGRESSED, REASON_LARGE_CHANGE, fail}},
        {device == EVIDENCE_PROOF, {VERDICT_REGRESSED, REASON_RANK, fail}, BASIS_DEVICE},
        {slower, {VERDICT_INCONCLUSIVE, unproven, doubt}},
        {mean_slower, {VERDICT_INCONCLUSIVE, REASON_UNEVEN_STEPS, doubt}, BASIS_MEAN_STEP},
        {device, {VERDICT_INCONCLUSIVE, unproven, doubt}, BASIS_DEVICE},
        {!is_known, {VERDICT_INCONCLUSIVE, REASON_NOISE_UNKNOWN}},
        {faster == EVIDENCE_PROOF, {VERDICT_IMPROVED, REASON_STEP_TIME}},
        {mean_faster == EVIDENCE_PROOF, {VERDICT_IMPROVED, REASON_MEAN_STEP_TIME}, BASIS_MEAN_STEP},
        {faster, {VERDICT_INCONCLUSIVE, REASON_WITHIN_NOISE}},
        {mean_faster || judge_evidence(mean, threshold, 1),
         {VERDICT_INCONCLUSIVE, REASON_UNEVEN_STEPS},
         BASIS_MEAN_STEP},
        {noise > MAX_NOISE_IN_THRESHOLDS * threshold * typical.baseline,
         {VERDICT_INCONCLUSIVE, REASON_TOO_NOISY}},
        {judge_evidence(typical, threshold, -1),
         {VERDICT_UNCHANGED, REASON_WITHIN_THRESHOLD},
         BASIS_MEAN_STEP},
        {true, {VERDICT_UNCHANGED, REASON_WITHIN_THRESHOLD}},
    };
    size_t i = 0;
    while (!rules[i].applies) {
        i++;
    }
    judgement->ruling = rules[i].ruling;
    judgement->basis = rules[i].basis;
}

struct judgement judge_steps(const struct run_samples *baseline, const struct run_samples *run,
                             double threshold)
{
    threshold = fmax(threshold, JUDGE_MIN_SHARE_OF_STEP);
    struct pairing pairing = pairing_new(baseline->job, run->job);
    struct judgement judgement = {.typical = pairing_typical_step(&pairing),
                                  .is_shortened = pairing.is_shortened};
    judgement.is_remixed = pairing_mean_step(&pairing, threshold, judgement.means);
    enum evidence mean = evidence_of_mean(&judgement, pairing_shares_stalls(&pairing), threshold);
    pairing_free(&pairing);
    rule(&judgement, mean, judge_devices(baseline, run, threshold, &judgement), threshold);
    return judgement;
}

struct contrast judge_basis(const struct judgement *judgement)
{
    return judgement->basis == BASIS_DEVICE      ? judgement->device_typical
           : judgement->basis == BASIS_MEAN_STEP ? judgement->means[PART_MEAN_STEP]
                                                 : judgement->typical;
}

struct estimate judge_mean_part(struct step_series series, enum step_part part)
{
    double *values = bulk_new(series.count, sizeof *values);
    for (size_t i = 0; i < series.count; i++) {
        values[i] = series.parts ? series.parts[i].ns[part] : NAN;
    }
    struct estimate mean = estimate_mean(values, series.count);
    bulk_free(values);
    return mean;
}

struct estimate judge_typical_step(struct step_series series)
{
    if (series.count == 0) {
        return (struct estimate){NAN, NAN, 0};
    }
    struct pairing pairing = pairing_new(series, series);
    pairing.drifts = false; /* A step and its twin would be the same. */
    struct contrast twice = pairing_typical_step(&pairing);
    pairing_free(&pairing);
    return (struct estimate){twice.run, twice.change.error / M_SQRT2, twice.change.freedom / 2};
}

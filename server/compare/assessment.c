#include "assessment.h"

#include <inttypes.h>
#include <math.h>

#include "npuscope/base/map.h"

enum {
    MAX_NAMED_RANKS = 8
};

const char *const verdict_names[VERDICT_COUNT] = {"unchanged", "inconclusive", "regressed",
                                                  "improved"};
const char *const outcome_names[OUTCOME_COUNT] = {"pass", "regressed", "broken", "doubt"};
const char *const reason_names[REASON_COUNT] = {
    [REASON_WITHIN_THRESHOLD] = "within_threshold",
    [REASON_NO_STEPS] = "no_steps",
    [REASON_INCOMPLETE] = "incomplete",
    [REASON_NOISE_UNKNOWN] = "noise_unknown",
    [REASON_WITHIN_NOISE] = "within_noise",
    [REASON_TOO_NOISY] = "too_noisy",
    [REASON_UNEVEN_STEPS] = "uneven_steps",
    [REASON_NOT_MEASURED] = "not_measured",
    [REASON_HANG] = "hang",
    [REASON_STEP_TIME] = "step_time",
    [REASON_MEAN_STEP_TIME] = "mean_step_time",
    [REASON_LARGE_CHANGE] = "large_change",
    [REASON_RANK] = "rank",
    [REASON_KERNEL] = "kernel",
    [REASON_MEMORY] = "memory",
};

/* Devices with no rank come last. */
static bool has_ranks(const struct run_samples *run)
{
    return run->device_count > 0 && run->devices[run->device_count - 1].rank != NO_INDEX;
}

/* Notes the ranks below `limit` that worked in `other` and not in `own`. */
static void find_missing_ranks(const struct run_samples *own, const struct run_samples *other,
                               int64_t limit, struct error *flaw)
{
    struct map ranks = {0};
    for (size_t i = 0; i < own->device_count; i++) {
        map_put(&ranks, own->devices[i].rank, 0);
    }
    struct buffer names = {0};
    size_t missing = 0;
    for (size_t i = 0; i < other->device_count; i++) {
        const struct sampled_device *device = &other->devices[i];
        if (device->place == 0 && device->rank < limit &&
            map_get(&ranks, device->rank) == NO_INDEX && missing++ < MAX_NAMED_RANKS) {
            buffer_format(&names, "%s%" PRIu32, missing > 1 ? ", " : "", device->rank);
        }
    }
    if (missing > MAX_NAMED_RANKS) {
        buffer_format(&names, " and %zu more", missing - MAX_NAMED_RANKS);
    }
    if (missing > 0) {
        error_set(flaw, "missing_ranks", "it has no device work of rank%s %s, which the other has",
                  missing > 1 ? "s" : "", buffer_string(&names));
    }
    buffer_free(&names);
    map_free(&ranks);
}

/* The run must have all that the baseline has. The baseline may be of a smaller job, but not a
 * smaller part of the same one. */
static void find_missing(const struct digest *baseline, const struct digest *run,
                         struct error flaws[2])
{
    const struct run_samples *before = &baseline->samples;
    const struct run_samples *after = &run->samples;
    if (has_ranks(before) && has_ranks(after)) {
        find_missing_ranks(before, after, baseline->totals->ranks_expected, &flaws[0]);
        find_missing_ranks(after, before, NO_INDEX, &flaws[1]);
    }
    if (!*flaws[1].code && after->device_count < before->device_count) {
        error_set(&flaws[1], "missing_ranks", "it has work of %zu device%s, and the other of %zu",
                  after->device_count, after->device_count == 1 ? "" : "s", before->device_count);
    }
}

static struct contrast side_by_side(struct estimate baseline, struct estimate run)
{
    return (struct contrast){baseline.value, run.value, {NAN, NAN, 0}};
}

/* What is known when a run has no step: the other's figures. */
static struct judgement without_steps(struct step_series baseline, struct step_series run)
{
    struct judgement judgement = {
        .typical = side_by_side(judge_typical_step(baseline), judge_typical_step(run))};
    for (enum step_part part = 0; part < PART_COUNT; part++) {
        judgement.means[part] =
            side_by_side(judge_mean_part(baseline, part), judge_mean_part(run, part));
    }
    return judgement;
}

struct assessment assess(const struct digest *baseline, const struct digest *run, double threshold)
{
    bool has_steps = baseline->samples.job.count > 0 && run->samples.job.count > 0;
    struct assessment assessment = {
        has_steps ? judge_steps(&baseline->samples, &run->samples, threshold)
                  : without_steps(baseline->samples.job, run->samples.job),
        {baseline->totals->flaw, run->totals->flaw},
    };
    struct error *flaws = assessment.flaws;
    if (!*flaws[0].code && !*flaws[1].code) {
        find_missing(baseline, run, flaws);
    }
    struct judgement *judgement = &assessment.judgement;
    if (error_is(&flaws[1], "hang")) {
        judgement->ruling = (struct ruling){VERDICT_REGRESSED, REASON_HANG, OUTCOME_REGRESSED};
        judgement->device = NULL;
    } else if (*flaws[0].code || *flaws[1].code) {
        judgement->ruling = (struct ruling){
            VERDICT_INCONCLUSIVE, has_steps ? REASON_INCOMPLETE : REASON_NO_STEPS, OUTCOME_BROKEN};
        judgement->device = NULL;
    }
    return assessment;
}

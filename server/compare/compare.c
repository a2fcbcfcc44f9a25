/* Puts two digests side by side, and judges each figure against the threshold and the noise. */
#include <math.h>

#include "comparison.h"
#include "npuscope/base/map.h"

static const char *const part_names[PART_COUNT] = {
    [PART_MEAN_STEP] = "mean_step_time",
    [PART_BEFORE_STEP] = "before_step",
    [PART_COMPUTING] = "computing",
    [PART_EXPOSED_COMMUNICATION] = "exposed_communication",
    [PART_FREE] = "free",
    [PART_OVERLAPPED_COMMUNICATION] = "overlapped_communication",
};

static struct difference subtract(uint32_t name, double baseline, double run)
{
    return (struct difference){
        .baseline = estimate_round(baseline),
        .run = estimate_round(run),
        .change = estimate_round(round(run) - round(baseline)),
        .noise = NO_VALUE,
        .change_ratio = baseline > 0 ? (run - baseline) / baseline : NAN,
        .name = name,
        .status = isnan(run - baseline) ? CHANGE_INCONCLUSIVE : CHANGE_UNCHANGED,
    };
}

struct difference comparison_of_times(const struct comparison *comparison, uint32_t name,
                                      struct contrast contrast)
{
    struct difference row = subtract(name, contrast.baseline, contrast.run);
    int way = contrast.change.value > 0 ? 1 : -1;
    enum evidence evidence = judge_evidence(contrast, comparison->thresholds.ratio, way);
    row.noise = estimate_round(estimate_noise(contrast.change));
    if (evidence != EVIDENCE_NONE &&
        fabs(contrast.change.value) > (double)comparison->min_change_ns) {
        row.status = evidence == EVIDENCE_SIGN ? CHANGE_INCONCLUSIVE
                     : way > 0                 ? CHANGE_SLOWER
                                               : CHANGE_FASTER;
    }
    return row;
}

/* A peak is one exact figure, so only the threshold applies. */
static struct difference compare_bytes(const struct comparison *comparison, const char *name,
                                       int64_t baseline, int64_t run)
{
    const struct compare_thresholds *thresholds = &comparison->thresholds;
    double ratio = isnan(thresholds->memory_ratio) ? thresholds->ratio : thresholds->memory_ratio;
    struct difference row =
        subtract(store_intern_string(comparison->store, name),
                 baseline < 0 ? NAN : (double)baseline, run < 0 ? NAN : (double)run);
    if (row.change != NO_VALUE && fabs((double)row.change) > ratio * (double)baseline) {
        row.status = row.change > 0 ? CHANGE_LARGER : CHANGE_SMALLER;
    }
    return row;
}

static void compare_steps(struct comparison *comparison)
{
    const struct judgement *judgement = &comparison->assessment.judgement;
    struct store *store = comparison->store;
    uint32_t name = store_intern_string(store, "step_time");
    comparison->min_change_ns =
        estimate_round(fmax(judgement->typical.baseline, 0) * JUDGE_MIN_SHARE_OF_STEP);
    comparison->step_time = comparison_of_times(comparison, name, judgement->typical);
    if (judgement->ruling.reason == REASON_LARGE_CHANGE) {
        comparison->step_time.status = CHANGE_SLOWER;
    }
    if (judgement->device) {
        comparison->slow_device = comparison_of_times(comparison, name, judgement->device_typical);
    }
    for (enum step_part part = 0; part < PART_COUNT; part++) {
        comparison->parts[part] = comparison_of_times(
            comparison, store_intern_string(store, part_names[part]), judgement->means[part]);
    }
    uint8_t *overlapped = &comparison->parts[PART_OVERLAPPED_COMMUNICATION].status;
    *overlapped = *overlapped == CHANGE_SLOWER   ? CHANGE_LARGER
                  : *overlapped == CHANGE_FASTER ? CHANGE_SMALLER
                                                 : *overlapped;
}

static void compare_memory(struct comparison *comparison)
{
    const struct digest_totals *baseline = comparison->baseline.digest.totals;
    const struct digest_totals *run = comparison->run.digest.totals;
    comparison->memory[0] = compare_bytes(
        comparison, "peak_allocated", baseline->peak_allocated_bytes, run->peak_allocated_bytes);
    comparison->memory[1] = compare_bytes(comparison, "peak_reserved",
                                          baseline->peak_reserved_bytes, run->peak_reserved_bytes);
}

/* The rows of one name: the baseline's, then the run's. Either may be NULL. */
struct pair {
    const void *rows[2];
    uint32_t name;
};

struct pairs {
    ARRAY(struct pair) list;
    struct map places;
};

static void pairs_put(struct pairs *pairs, uint32_t name, int side, const void *row)
{
    uint32_t place = map_get_or_put(&pairs->places, name, (uint32_t)pairs->list.count);
    if (place >= pairs->list.count) {
        array_add(&pairs->list, (struct pair){.name = name});
    }
    pairs->list.items[place].rows[side] = row;
}

static void pairs_free(struct pairs *pairs)
{
    array_free(&pairs->list);
    map_free(&pairs->places);
}

static uint32_t value_of(struct comparison *comparison, const struct pair *pair, int side)
{
    const struct property *setting = pair->rows[side];
    return setting ? store_intern(comparison->store,
                                  store_text(comparison_store_of(comparison, side), setting->value))
                   : 0;
}

/* What comes before the first dot, such as `environment`: the file or object that it is from. */
static uint32_t family_of(struct comparison *comparison, uint32_t name)
{
    const char *text = store_string(comparison->store, name);
    const char *dot = strchr(text, '.');
    return dot ? store_intern(comparison->store, (struct text){text, (size_t)(dot - text)}) : 0;
}

/* Settings of a family that only one run recorded are unknown in the other, not different. */
static void compare_settings(struct comparison *comparison)
{
    struct pairs pairs = {0};
    struct map families = {0};
    for (int side = 0; side < 2; side++) {
        size_t count;
        const struct store *store = comparison_store_of(comparison, side);
        const struct property *settings = store_rows(store, &digest_setting_table, &count);
        for (size_t i = 0; i < count; i++) {
            uint32_t name = store_intern(comparison->store, store_text(store, settings[i].name));
            pairs_put(&pairs, name, side, &settings[i]);
            map_put(&families, map_pair((uint32_t)side, family_of(comparison, name)), 0);
        }
    }
    for (size_t i = 0; i < pairs.list.count; i++) {
        const struct pair *pair = &pairs.list.items[i];
        struct setting_difference row = {pair->name, value_of(comparison, pair, 0),
                                         value_of(comparison, pair, 1)};
        uint32_t family = family_of(comparison, pair->name);
        if (row.baseline != row.run && map_get(&families, map_pair(0, family)) != NO_INDEX &&
            map_get(&families, map_pair(1, family)) != NO_INDEX) {
            array_add(&comparison->settings, row);
        }
    }
    map_free(&families);
    pairs_free(&pairs);
}

struct comparison *comparison_new(struct compare_side baseline, struct compare_side run,
                                  struct compare_thresholds thresholds)
{
    struct comparison *comparison = memory_new(1, sizeof *comparison);
    comparison->store = store_new();
    comparison->baseline = (struct compared_run){baseline, digest_in(baseline.run->store)};
    comparison->run = (struct compared_run){run, digest_in(run.run->store)};
    comparison->thresholds = thresholds;
    comparison->assessment =
        assess(&comparison->baseline.digest, &comparison->run.digest, thresholds.ratio);
    compare_steps(comparison);
    compare_memory(comparison);
    if (comparison_has_steps(comparison)) {
        comparison_add_items(comparison);
    }
    compare_settings(comparison);
    comparison_decide(comparison);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    if (comparison) {
        array_free(&comparison->items);
        array_free(&comparison->settings);
        store_free(comparison->store);
        free(comparison);
    }
}

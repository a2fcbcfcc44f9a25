/* Puts two digests side by side, and judges each figure against the threshold and the noise. */
#include <math.h>

#include "comparison.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

#define MIN_SHARE_OF_STEP 0.001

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

static struct difference compare_times(const struct comparison *comparison, uint32_t name,
                                       struct estimate baseline, struct estimate run)
{
    struct difference row = subtract(name, baseline.value, run.value);
    double noise = estimate_noise_between(baseline, run);
    double size = fabs(run.value - baseline.value);
    row.noise = estimate_round(noise);
    if (size > comparison->thresholds.ratio * baseline.value &&
        size > (double)comparison->min_change_ns) {
        row.status = !(size > noise)              ? CHANGE_INCONCLUSIVE
                     : run.value > baseline.value ? CHANGE_SLOWER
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

static void compare_steps_and_memory(struct comparison *comparison)
{
    const struct digest *baseline = &comparison->baseline.digest;
    const struct digest *run = &comparison->run.digest;
    struct store *store = comparison->store;
    comparison->min_change_ns =
        estimate_round(fmax(baseline->step_time.value, 0) * MIN_SHARE_OF_STEP);
    comparison->step_time = compare_times(comparison, store_intern_string(store, "step_time"),
                                          baseline->step_time, run->step_time);
    for (enum step_part part = 0; part < PART_COUNT; part++) {
        comparison->parts[part] =
            compare_times(comparison, store_intern_string(store, part_names[part]),
                          baseline->parts[part], run->parts[part]);
    }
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

static void pairs_put(struct pairs *pairs, uint32_t kind, uint32_t name, int side, const void *row)
{
    uint32_t place =
        map_get_or_put(&pairs->places, map_pair(kind, name), (uint32_t)pairs->list.count);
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

static const struct store *store_of(const struct comparison *comparison, int side)
{
    return (side == 0 ? &comparison->baseline : &comparison->run)->side.run->store;
}

static void add_item(struct comparison *comparison, const struct pair *pair)
{
    const struct digest_item *baseline = pair->rows[0];
    const struct digest_item *run = pair->rows[1];
    const struct digest_item *either = baseline ? baseline : run;
    struct estimate none = {0, 0, either->time.freedom};
    struct difference row = compare_times(comparison, pair->name, baseline ? baseline->time : none,
                                          run ? run->time : none);
    row.kind = either->kind;
    row.baseline_count = baseline ? baseline->count : NAN;
    row.run_count = run ? run->count : NAN;
    if (!baseline) {
        row.baseline = NO_VALUE;
        row.status = CHANGE_NEW;
    } else if (!run) {
        row.run = NO_VALUE;
        row.status = CHANGE_GONE;
    }
    array_add(&comparison->items, row);
}

/* A GPU and an NPU share no kernel, and each has operators of its own below PyTorch's, such as
 * aclnnMatmul. Those of PyTorch have a namespace. */
static bool belongs_to_platform(const struct comparison *comparison, const struct pair *pair,
                                enum total_kind kind)
{
    return kind == TOTAL_KERNEL ||
           (kind != TOTAL_COMMUNICATION && !(pair->rows[0] && pair->rows[1]) &&
            !text_contains(store_text(comparison->store, pair->name), "::"));
}

static int order_by_change(const void *a, const void *b, const void *store)
{
    const struct difference *x = a;
    const struct difference *y = b;
    int order = COMPARE(llabs(y->change), llabs(x->change));
    return order ? order : text_compare(store_text(store, x->name), store_text(store, y->name));
}

static void compare_items(struct comparison *comparison)
{
    struct pairs pairs = {0};
    bool has_kind[2][TOTAL_KIND_COUNT] = {0};
    for (int side = 0; side < 2; side++) {
        size_t count;
        const struct store *store = store_of(comparison, side);
        const struct digest_item *items = store_rows(store, &digest_item_table, &count);
        for (size_t i = 0; i < count; i++) {
            uint32_t name = store_intern(comparison->store, store_text(store, items[i].name));
            pairs_put(&pairs, items[i].kind, name, side, &items[i]);
            has_kind[side][items[i].kind] = true;
        }
    }
    for (size_t i = 0; i < pairs.list.count; i++) {
        const struct pair *pair = &pairs.list.items[i];
        enum total_kind kind = ((const struct digest_item *)pair->rows[!pair->rows[0]])->kind;
        /* A run with no kernel or operator at all did not record them: they are not gone. */
        bool is_recorded = kind == TOTAL_COMMUNICATION || (has_kind[0][kind] && has_kind[1][kind]);
        if (is_recorded && !(comparison_crosses_platforms(comparison) &&
                             belongs_to_platform(comparison, pair, kind))) {
            add_item(comparison, pair);
        }
    }
    sort_items(comparison->items.items, comparison->items.count, sizeof(struct difference),
               order_by_change, comparison->store);
    pairs_free(&pairs);
}

static uint32_t value_of(struct comparison *comparison, const struct pair *pair, int side)
{
    const struct property *setting = pair->rows[side];
    return setting ? store_intern(comparison->store,
                                  store_text(store_of(comparison, side), setting->value))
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
        const struct store *store = store_of(comparison, side);
        const struct property *settings = store_rows(store, &digest_setting_table, &count);
        for (size_t i = 0; i < count; i++) {
            uint32_t name = store_intern(comparison->store, store_text(store, settings[i].name));
            pairs_put(&pairs, 0, name, side, &settings[i]);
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

static struct compared_run compared_run_of(struct compare_side side)
{
    size_t count;
    const struct digest *digest = store_rows(side.run->store, &digest_table, &count);
    return (struct compared_run){side, *digest};
}

struct comparison *comparison_new(struct compare_side baseline, struct compare_side run,
                                  struct compare_thresholds thresholds)
{
    struct comparison *comparison = memory_new(1, sizeof *comparison);
    comparison->store = store_new();
    comparison->baseline = compared_run_of(baseline);
    comparison->run = compared_run_of(run);
    comparison->thresholds = thresholds;
    compare_steps_and_memory(comparison);
    if (comparison->baseline.digest.steps > 0 && comparison->run.digest.steps > 0) {
        compare_items(comparison);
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

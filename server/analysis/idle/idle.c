/* Judges every gap, and sums the gaps by step and by culprit. Costs O(slices + gaps log slices). */
#include "cause.h"
#include "launch_counters.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"

enum {
    MAX_GAPS_FOR_EVERY_STACK = 4096,
};

struct tally {
    struct gap_judge judge;
    const struct step *steps;
    ARRAY(struct idle_step) idle_steps;
    ARRAY(struct idle_gap) gaps;
    ARRAY(struct idle_culprit) culprits;
    struct intern_pool culprit_keys; /* Id n is that of culprit n - 1. */
};

static void add_gap(struct tally *tally, const struct step_gap *gap)
{
    struct gap_cause found = gap_cause_of(&tally->judge, gap, tally->steps[gap->step_row].device);
    int64_t duration_ns = gap->end_ns - gap->start_ns;
    struct idle_step *step = &tally->idle_steps.items[gap->step_row];
    if (gap->is_before_step) {
        step->before_step_ns = duration_ns;
    } else {
        step->cause_ns[found.cause] += duration_ns;
    }

    uint32_t key[] = {found.cause, found.name, found.call_site, gap->is_before_step};
    uint32_t row = intern(&tally->culprit_keys, (struct text){(const char *)key, sizeof key}) - 1;
    if (row == tally->culprits.count) {
        array_add(&tally->culprits, (struct idle_culprit){.longest_gap = NO_INDEX,
                                                          .name = found.name,
                                                          .call_site = found.call_site,
                                                          .cause = (uint8_t)found.cause,
                                                          .is_before_step = gap->is_before_step});
    }
    struct idle_culprit *culprit = &tally->culprits.items[row];
    culprit->total_ns = number_add(culprit->total_ns, duration_ns);
    culprit->count++;
    array_add(&tally->gaps, (struct idle_gap){gap->start_ns, duration_ns, row, found.slice,
                                              gap->after_slice, gap->step_row});
}

static int order_by_total(uint32_t a, uint32_t b, const void *context)
{
    const struct idle_culprit *culprits = context;
    return COMPARE(culprits[b].total_ns, culprits[a].total_ns);
}

/* Orders both tables, and makes them refer to each other's final rows. */
static void store_gaps(struct tally *tally, struct store *store)
{
    size_t count = tally->culprits.count;
    uint32_t *order = sort_new_indexes(count, order_by_total, tally->culprits.items);
    uint32_t *places = bulk_new(count, sizeof *places);
    struct idle_culprit *culprits = bulk_new(count, sizeof *culprits);
    for (uint32_t i = 0; i < count; i++) {
        places[order[i]] = i;
        culprits[i] = tally->culprits.items[order[i]];
    }
    struct idle_gap *gaps = tally->gaps.items;
    sort_items(gaps, tally->gaps.count, sizeof *gaps, sort_by_leading_int64, NULL);
    for (uint32_t i = 0; i < tally->gaps.count; i++) {
        gaps[i].culprit = places[gaps[i].culprit];
        uint32_t *longest = &culprits[gaps[i].culprit].longest_gap;
        if (*longest == NO_INDEX || gaps[i].duration_ns > gaps[*longest].duration_ns) {
            *longest = i;
        }
    }
    store_take(store, &idle_culprit_table, culprits, count);
    store_take_array(store, &idle_gap_table, &tally->gaps);
    bulk_free(order);
    bulk_free(places);
}

void idle_analyse(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    size_t gap_count;
    const struct step_gap *gaps = store_rows(capture->store, &step_gap_table, &gap_count);
    size_t step_count;
    struct tally tally = {.steps = store_rows(capture->store, &step_table, &step_count)};
    for (size_t i = 0; i < step_count; i++) {
        const struct step *step = &tally.steps[i];
        struct idle_step row = {
            .free_ns = number_max(step->free_ns, 0), .step = step->step, .device = step->device};
        row.cause_ns[IDLE_UNKNOWN] = step->origin == STEP_FROM_TIMELINE ? 0 : row.free_ns;
        array_add(&tally.idle_steps, row);
    }
    struct launch_finder launches = {capture};
    tally.judge =
        (struct gap_judge){capture, &launches, activities_new(capture),
                           host_stacks_new(capture, gap_count <= MAX_GAPS_FOR_EVERY_STACK)};
    for (size_t i = 0; i < gap_count; i++) {
        add_gap(&tally, &gaps[i]);
    }
    store_take(capture->store, &step_gap_table, NULL, 0);
    activities_free(tally.judge.activities);
    host_stacks_free(tally.judge.stacks);

    store_gaps(&tally, capture->store);
    store_take_array(capture->store, &idle_step_table, &tally.idle_steps);
    array_free(&tally.culprits);
    intern_free(&tally.culprit_keys);
    launch_counters_add(capture);
}

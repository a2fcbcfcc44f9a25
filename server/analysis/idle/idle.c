/* Judges every gap, and sums the parts by step and by culprit. Costs O(slices log slices). */
#include "cause.h"
#include "launch_counters.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"

enum {
    MAX_GAPS_FOR_EVERY_STACK = 4096,
    /* The devices of one process can all wait for one thread. This bounds the cost of very many. */
    MAX_PIECES_PER_SLICE = 32,
};

/* What one culprit has of the gap that is being added. */
struct stake {
    int64_t ns;
    uint32_t gap; /* 1 + the place of the last gap in which it had a part. */
    uint32_t slice;
};

struct tally {
    struct gap_judge judge;
    const struct step *steps;
    struct skews skews;
    int64_t pieces_left;
    ARRAY(struct idle_step) idle_steps;
    ARRAY(struct idle_gap) gaps;
    ARRAY(struct idle_part) parts;
    ARRAY(struct idle_culprit) culprits;
    ARRAY(struct stake) stakes;      /* By culprit. */
    struct intern_pool culprit_keys; /* Id n is that of culprit n - 1. */
};

static uint32_t culprit_of(struct tally *tally, struct gap_cause found, const struct step_gap *gap)
{
    uint32_t key[] = {found.cause, found.name, found.call_site, gap->is_before_step,
                      gap->is_last_wait};
    uint32_t row = intern(&tally->culprit_keys, (struct text){(const char *)key, sizeof key}) - 1;
    if (row == tally->culprits.count) {
        array_add(&tally->culprits, (struct idle_culprit){.longest_part = NO_INDEX,
                                                          .name = found.name,
                                                          .call_site = found.call_site,
                                                          .cause = (uint8_t)found.cause,
                                                          .is_before_step = gap->is_before_step,
                                                          .is_last_wait = gap->is_last_wait});
        array_add(&tally->stakes, (struct stake){0});
    }
    return row;
}

/* To the last gap. */
static void add_part(struct tally *tally, struct idle_part part)
{
    struct idle_gap *gap = array_last(&tally->gaps);
    struct idle_culprit *culprit = &tally->culprits.items[part.culprit];
    struct stake *stake = &tally->stakes.items[part.culprit];
    if (stake->gap != tally->gaps.count) {
        *stake = (struct stake){0, (uint32_t)tally->gaps.count, part.slice};
        culprit->count++;
    }
    stake->ns += part.duration_ns;
    culprit->total_ns = number_add(culprit->total_ns, part.duration_ns);
    if (stake->ns > gap->culprit_ns) {
        gap->culprit = part.culprit;
        gap->culprit_ns = stake->ns;
        gap->cause_slice = stake->slice;
    }
    if (gap->part_count > 0 && array_last(&tally->parts)->culprit == part.culprit &&
        array_last(&tally->parts)->slice == part.slice) {
        array_last(&tally->parts)->duration_ns += part.duration_ns;
    } else {
        array_add(&tally->parts, part);
        gap->part_count++;
    }
}

static void divide(struct tally *tally, const struct step_gap *gap, uint32_t device)
{
    struct gap_judge *judge = &tally->judge;
    if (tally->pieces_left > 0) {
        gap_divide(judge, gap, device);
        tally->pieces_left -= (int64_t)judge->pieces.count;
    } else {
        judge->pieces.count = 0;
        array_add(&judge->pieces, (struct gap_piece){gap->end_ns, {IDLE_UNKNOWN, NO_INDEX}});
    }
}

static void add_gap(struct tally *tally, const struct step_gap *gap)
{
    uint32_t device = tally->steps[gap->step_row].device;
    int64_t skew_ns = skews_of_device(&tally->skews, device);
    struct step_gap on_host = *gap;
    on_host.start_ns += skew_ns;
    on_host.end_ns += skew_ns;
    divide(tally, &on_host, device);

    uint32_t place = (uint32_t)tally->gaps.count;
    array_add(&tally->gaps,
              (struct idle_gap){gap->start_ns, gap->end_ns - gap->start_ns,
                                .next_slice = gap->after_slice, .step_row = gap->step_row,
                                .first_part = (uint32_t)tally->parts.count});
    struct idle_step *step = &tally->idle_steps.items[gap->step_row];
    int64_t start_ns = gap->start_ns;
    for (size_t i = 0; i < tally->judge.pieces.count; i++) {
        const struct gap_piece *piece = &tally->judge.pieces.items[i];
        int64_t duration_ns = piece->end_ns - skew_ns - start_ns;
        *(gap->is_before_step ? &step->before_step_ns
          : gap->is_last_wait ? &step->last_wait_ns
                              : &step->cause_ns[piece->cause.cause]) += duration_ns;
        add_part(tally,
                 (struct idle_part){start_ns, duration_ns, place,
                                    culprit_of(tally, piece->cause, gap), piece->cause.slice});
        start_ns += duration_ns;
    }
}

static int order_by_total(uint32_t a, uint32_t b, const void *context)
{
    const struct idle_culprit *culprits = context;
    return COMPARE(culprits[b].total_ns, culprits[a].total_ns);
}

/* Orders the culprits, and makes the tables refer to their final rows. */
static void store_tables(struct tally *tally, struct store *store)
{
    size_t count = tally->culprits.count;
    uint32_t *order = sort_new_indexes(count, order_by_total, tally->culprits.items);
    uint32_t *places = bulk_new(count, sizeof *places);
    struct idle_culprit *culprits = bulk_new(count, sizeof *culprits);
    for (uint32_t i = 0; i < count; i++) {
        places[order[i]] = i;
        culprits[i] = tally->culprits.items[order[i]];
    }
    for (size_t i = 0; i < tally->gaps.count; i++) {
        tally->gaps.items[i].culprit = places[tally->gaps.items[i].culprit];
    }
    struct idle_part *parts = tally->parts.items;
    for (uint32_t i = 0; i < tally->parts.count; i++) {
        parts[i].culprit = places[parts[i].culprit];
        uint32_t *longest = &culprits[parts[i].culprit].longest_part;
        if (*longest == NO_INDEX || parts[i].duration_ns > parts[*longest].duration_ns) {
            *longest = i;
        }
    }
    store_take(store, &idle_culprit_table, culprits, count);
    store_take_array(store, &idle_gap_table, &tally->gaps);
    store_take_array(store, &idle_part_table, &tally->parts);
    bulk_free(order);
    bulk_free(places);
}

void idle_analyse(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    size_t gap_count;
    struct step_gap *gaps = store_edit_rows(capture->store, &step_gap_table, &gap_count);
    sort_items(gaps, gap_count, sizeof *gaps, sort_by_leading_int64, NULL);
    size_t step_count;
    struct tally tally = {.steps = store_rows(capture->store, &step_table, &step_count),
                          .skews = skews_estimate(capture),
                          .pieces_left = MAX_PIECES_PER_SLICE * (int64_t)capture->slices.count};
    for (size_t i = 0; i < step_count; i++) {
        const struct step *step = &tally.steps[i];
        struct idle_step row = {
            .free_ns = number_max(step->free_ns, 0), .step = step->step, .device = step->device};
        row.cause_ns[IDLE_UNKNOWN] = step->origin == STEP_FROM_TIMELINE ? 0 : row.free_ns;
        row.before_step_ns = step->origin == STEP_FROM_TIMELINE ? 0 : step->before_step_ns;
        array_add(&tally.idle_steps, row);
    }
    struct launch_finder launches = {capture};
    tally.judge =
        (struct gap_judge){capture, &launches, activities_new(capture, &tally.skews),
                           host_stacks_new(capture, gap_count <= MAX_GAPS_FOR_EVERY_STACK)};
    for (size_t i = 0; i < gap_count; i++) {
        add_gap(&tally, &gaps[i]);
    }
    store_take(capture->store, &step_gap_table, NULL, 0);
    activities_free(tally.judge.activities);
    host_stacks_free(tally.judge.stacks);
    array_free(&tally.judge.pieces);
    skews_free(&tally.skews);

    store_tables(&tally, capture->store);
    store_take_array(capture->store, &idle_step_table, &tally.idle_steps);
    array_free(&tally.culprits);
    array_free(&tally.stakes);
    intern_free(&tally.culprit_keys);
    launch_counters_add(capture);
}

/* Judges every gap, and sums the gaps by step and by culprit. Costs O(slices + gaps log slices). */
#include "cause.h"
#include "launch_counters.h"
#include "npuscope/analysis/analysis.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

enum {
    MAX_GAPS_FOR_EVERY_STACK = 4096,
    /* Between steps that are further apart on the host, the job may have had nothing to do. */
    MAX_STEP_SEAM_NS = 1000000,
};

struct tally {
    struct gap_judge judge;
    const struct step *steps;
    ARRAY(struct idle_step) idle_steps;
    ARRAY(struct idle_gap) gaps;
    ARRAY(struct idle_culprit) culprits;
    struct intern_pool culprit_keys; /* Id n is that of culprit n - 1. */
};

static void add_gap(struct tally *tally, const struct step_gap *gap, bool is_before_step)
{
    struct gap_cause found = gap_cause_of(&tally->judge, gap, tally->steps[gap->step_row].device);
    int64_t duration_ns = gap->end_ns - gap->start_ns;
    struct idle_step *step = &tally->idle_steps.items[gap->step_row];
    if (is_before_step) {
        step->before_step_ns = duration_ns;
    } else {
        step->cause_ns[found.cause] += duration_ns;
    }

    uint32_t key[] = {found.cause, found.name, found.call_site, is_before_step};
    uint32_t row = intern(&tally->culprit_keys, (struct text){(const char *)key, sizeof key}) - 1;
    if (row == tally->culprits.count) {
        array_add(&tally->culprits, (struct idle_culprit){.longest_gap = NO_INDEX,
                                                          .name = found.name,
                                                          .call_site = found.call_site,
                                                          .cause = (uint8_t)found.cause,
                                                          .is_before_step = is_before_step});
    }
    struct idle_culprit *culprit = &tally->culprits.items[row];
    culprit->total_ns = number_add(culprit->total_ns, duration_ns);
    culprit->count++;
    array_add(&tally->gaps, (struct idle_gap){gap->start_ns, duration_ns, row, found.slice,
                                              gap->after_slice, gap->step_row});
}

/* Free time ends with a step's last kernel and starts again with the next step's first, so it
 * misses the very place where a data loader stalls. This is that gap; it may be empty. */
static struct step_gap gap_before(const struct step *steps, uint32_t row)
{
    const struct step *step = &steps[row];
    const struct step *previous = row > 0 && step[-1].device == step->device ? step - 1 : NULL;
    struct step_gap gap = {step->work_start_ns, step->work_start_ns, row, NO_INDEX, NO_INDEX};
    if (step->origin != STEP_FROM_TIMELINE || step->step == NO_INDEX ||
        step->host_start_ns == NO_VALUE || step->work_start_ns == NO_VALUE) {
        return gap;
    }
    bool follows = previous && previous->work_end_ns != NO_VALUE &&
                   previous->host_end_ns >= step->host_start_ns - MAX_STEP_SEAM_NS;
    gap.start_ns =
        number_min(follows ? previous->work_end_ns : step->host_start_ns, step->work_start_ns);
    return gap;
}

/* Finds the work that ends each of these gaps, and starts each after any work that lies in it. */
static void bound_by_work(const struct capture *capture, const struct step *steps,
                          struct step_gap *gaps, size_t count)
{
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        const struct slice *work = &capture->slices.items[id];
        if (!slice_has_role(work, ROLE_BIT(ROLE_KERNEL) | ROLE_BIT(ROLE_GPU_KERNEL) |
                                      ROLE_BIT(ROLE_COLLECTIVE))) {
            continue;
        }
        uint32_t device = capture_device_of(capture, id);
        size_t low = 0;
        for (size_t high = count; low < high;) {
            size_t middle = low + (high - low) / 2;
            uint32_t other = steps[gaps[middle].step_row].device;
            if (other != device ? other < device : gaps[middle].end_ns < work->start_ns) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low == count || steps[gaps[low].step_row].device != device) {
            continue;
        }
        if (work->start_ns == gaps[low].end_ns) {
            gaps[low].after_slice = id;
        } else if (slice_end_ns(work) >= gaps[low].start_ns) {
            gaps[low].start_ns = slice_end_ns(work);
            gaps[low].before_slice = id;
        }
    }
}

static int order_by_device_and_end(const void *a, const void *b, const void *context)
{
    const struct step *steps = context;
    const struct step_gap *x = a;
    const struct step_gap *y = b;
    int order = COMPARE(steps[x->step_row].device, steps[y->step_row].device);
    return order ? order : COMPARE(x->end_ns, y->end_ns);
}

static void add_gaps_before_steps(struct tally *tally)
{
    ARRAY(struct step_gap) gaps = {0};
    for (uint32_t row = 0; row < tally->idle_steps.count; row++) {
        struct step_gap gap = gap_before(tally->steps, row);
        if (gap.start_ns < gap.end_ns) {
            array_add(&gaps, gap);
        }
    }
    sort_items(gaps.items, gaps.count, sizeof *gaps.items, order_by_device_and_end, tally->steps);
    if (gaps.count > 0) {
        bound_by_work(tally->judge.capture, tally->steps, gaps.items, gaps.count);
    }
    for (size_t i = 0; i < gaps.count; i++) {
        if (gaps.items[i].start_ns < gaps.items[i].end_ns) {
            add_gap(tally, &gaps.items[i], true);
        }
    }
    array_free(&gaps);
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

void idle_analyse(struct capture *capture)
{
    size_t step_count;
    size_t gap_count;
    struct tally tally = {.steps = store_rows(capture->store, &step_table, &step_count)};
    for (size_t i = 0; i < step_count; i++) {
        const struct step *step = &tally.steps[i];
        struct idle_step row = {
            .free_ns = number_max(step->free_ns, 0), .step = step->step, .device = step->device};
        row.cause_ns[IDLE_UNKNOWN] = step->origin == STEP_FROM_TIMELINE ? 0 : row.free_ns;
        array_add(&tally.idle_steps, row);
    }
    struct step_gap *gaps = steps_free_gaps(capture, &gap_count);
    tally.judge = (struct gap_judge){
        capture, activities_new(capture),
        host_stacks_new(capture, gap_count + step_count <= MAX_GAPS_FOR_EVERY_STACK)};
    for (size_t i = 0; i < gap_count; i++) {
        add_gap(&tally, &gaps[i], false);
    }
    add_gaps_before_steps(&tally);
    bulk_free(gaps);
    activities_free(tally.judge.activities);
    host_stacks_free(tally.judge.stacks);

    store_gaps(&tally, capture->store);
    store_take_array(capture->store, &idle_step_table, &tally.idle_steps);
    array_free(&tally.culprits);
    intern_free(&tally.culprit_keys);
    launch_counters_add(capture);
}

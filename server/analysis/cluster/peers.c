/* peers.c - holds each rank against the others of its stage, one step at a time. Pooling steps or
 * stages, as the vendor's advisor does, calls every rank of a heavier stage slow. */
#include <math.h>
#include <stdlib.h>

#include "npuscope/analysis/operators.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/median.h"
#include "npuscope/model/warning.h"
#include "work.h"
#include "workload.h"

enum {
    MAX_KERNELS_PER_RANK = 5,
    /* Ranks that work together take equally long. A step further off than this was cut short. */
    PERIOD_TOLERANCE_PERCENT = 25,
    /* With no steps, this much more or less of a profile matters to a rank, and to a stage. */
    RANK_WINDOW_PERCENT = 1,
    STAGE_WINDOW_PERCENT = 10
};

enum figure {
    FIGURE_PERIOD,
    FIGURE_COMPUTING,
    FIGURE_IDLE,
    FIGURE_COUNT
};

struct entry {
    int64_t figures_ns[FIGURE_COUNT];
    uint64_t stage_and_step;
    const struct step *step;
    int64_t exchange_ns; /* Of its computing, what is spent with other ranks. */
    uint32_t capture;
};

typedef ARRAY(int64_t) time_list;

struct comparison {
    struct cluster_work *work;
    ARRAY(struct entry) entries;
    int64_t *sorted[FIGURE_COUNT];
    int64_t *periods_ns; /* By capture, over the steps that were compared. */
};

static void add_known(int64_t *sum, int64_t value)
{
    if (value != NO_VALUE) {
        *sum = *sum == NO_VALUE ? value : number_add(*sum, value);
    }
}

/* A host that stalls at the start of a step does so before its first kernel, where the step's free
 * time has not begun. */
static int64_t lead_in_ns(const struct run_step *row, const struct run_step *before)
{
    if (row->step.work_start_ns == NO_VALUE) {
        return 0;
    }
    bool follows = before && before->capture == row->capture &&
                   before->step.device == row->step.device && before->step.work_end_ns != NO_VALUE;
    return number_max(
        follows ? row->step.work_start_ns - before->step.work_end_ns : row->step.preparing_ns, 0);
}

static uint32_t first_hung_step(const struct cluster *cluster, bool *is_hung)
{
    uint32_t step = NO_INDEX;
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        if (cluster->collectives.items[i].state == COLLECTIVE_HUNG) {
            step = (uint32_t)number_min(step, cluster->collectives.items[i].step);
            *is_hung = true;
        }
    }
    return step;
}

/* By step. A rank with little to do waits for the others in these kernels, and would look as busy.
 */
static void sum_exchanges(const struct capture *capture, struct map *rows, time_list *sums_ns)
{
    size_t count;
    const struct kernel_total *types =
        store_rows(capture->store, &kernel_total_tables[KERNELS_BY_TYPE], &count);
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        has_any |= types[i].duty == DUTY_EXCHANGE;
    }
    map_free(rows);
    sums_ns->count = 0;
    for (size_t i = 0; has_any && capture->devices.count <= 1 && i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (kernel->duty == DUTY_EXCHANGE) {
            uint32_t row = map_get_or_put(rows, kernel->step, (uint32_t)sums_ns->count);
            if (row == sums_ns->count) {
                array_add(sums_ns, 0);
            }
            sums_ns->items[row] = number_add(sums_ns->items[row], kernel->duration_ns);
        }
    }
}

/* A profile with no step marks can begin and end inside an iteration. */
static bool is_partial(const struct run_step *rows, size_t count, size_t i)
{
    const struct step *step = &rows[i].step;
    bool is_last = i + 1 == count || rows[i + 1].step.step != step->step + 1;
    return step->is_iteration &&
           (is_last ? step->step >= 2
                    : step->step == 0 && i + 2 < count && rows[i + 2].step.step == 2);
}

static void collect_entries(struct comparison *comparison)
{
    struct cluster *cluster = &comparison->work->cluster;
    bool is_hung = false;
    uint32_t hung_step = first_hung_step(cluster, &is_hung);
    size_t count;
    const struct run_step *rows = store_rows(comparison->work->store, &run_step_table, &count);
    struct map exchange_rows = {0};
    time_list exchanges_ns = {0};
    for (size_t i = 0; i < count; i++) {
        const struct step *step = &rows[i].step;
        if (i == 0 || rows[i].capture != rows[i - 1].capture) {
            sum_exchanges(comparison->work->communications[rows[i].capture].capture, &exchange_rows,
                          &exchanges_ns);
        }
        uint32_t row = map_get(&exchange_rows, step->step);
        int64_t exchange_ns = row < exchanges_ns.count ? exchanges_ns.items[row] : 0;
        struct cluster_rank *rank = &cluster->ranks.items[rows[i].capture];
        uint32_t number = step->is_iteration ? step->step + rank->iteration_shift : step->step;
        rank->steps++;
        add_known(&rank->wall_ns, step->wall_ns);
        add_known(&rank->duration_ns, step->duration_ns);
        add_known(&rank->computing_ns, step->computing_ns);
        add_known(&rank->exposed_communication_ns, step->exposed_communication_ns);
        add_known(&rank->free_ns, step->free_ns);
        /* With no communication, nobody waits for anybody. */
        if (rank->stage == NO_INDEX || step->duration_ns <= 0 || step->computing_ns < 0 ||
            step->free_ns < 0 || (step->communication_ns <= 0 && exchange_ns == 0) ||
            (is_hung && number >= hung_step) || is_partial(rows, count, i)) {
            continue;
        }
        int64_t lead_ns = lead_in_ns(&rows[i], i > 0 ? &rows[i - 1] : NULL);
        array_add(&comparison->entries,
                  (struct entry){{number_add(step->duration_ns, lead_ns), step->computing_ns,
                                  number_add(step->free_ns, lead_ns)},
                                 map_pair(rank->stage, number),
                                 step,
                                 number_min(exchange_ns, step->computing_ns),
                                 rows[i].capture});
    }
    map_free(&exchange_rows);
    array_free(&exchanges_ns);
}

static struct median sort_figure(struct comparison *comparison, const struct entry *entries,
                                 size_t count, enum figure figure)
{
    for (size_t i = 0; i < count; i++) {
        comparison->sorted[figure][i] = entries[i].figures_ns[figure];
    }
    return median_of(comparison->sorted[figure], count);
}

static int64_t median_of_others(const int64_t *sorted, size_t count, int64_t own)
{
    return sorted[median_place_without(count, sort_count_below(sorted, count, sizeof own, own))];
}

/* What to subtract for the common axis. Here an estimate that is too weak to apply will do. */
static int64_t offset_of(const struct cluster *cluster, uint32_t capture)
{
    uint32_t clock = cluster->ranks.items[capture].clock;
    int64_t offset_ns = clock == NO_INDEX ? NO_VALUE : cluster->clocks.items[clock].offset_ns;
    return offset_ns == NO_VALUE ? 0 : offset_ns;
}

static void measure_within(const struct cluster_work *work, struct entry *entry, struct span window)
{
    struct workload workload =
        workload_of(work->communications[entry->capture].capture, entry->step->device);
    int64_t *figures_ns = entry->figures_ns;
    int64_t computing_ns = span_index_within(&workload.computing, window);
    entry->exchange_ns = (int64_t)((double)entry->exchange_ns * (double)computing_ns /
                                   fmax((double)figures_ns[FIGURE_COMPUTING], 1));
    figures_ns[FIGURE_PERIOD] = window.end_ns - window.start_ns;
    figures_ns[FIGURE_COMPUTING] = computing_ns;
    figures_ns[FIGURE_IDLE] = figures_ns[FIGURE_PERIOD] - span_index_within(&workload.busy, window);
    workload_free(&workload);
}

/* With no steps, each rank has recorded a stretch of its own. Only what all have can be compared.
 */
static void keep_shared_window(const struct cluster_work *work, struct entry *entries, size_t count)
{
    struct span shared = {INT64_MIN, INT64_MAX};
    int64_t shortest_ns = INT64_MAX;
    for (const struct entry *entry = entries; entry != items_end(entries, count); entry++) {
        if (entry->step->work_start_ns == NO_VALUE || entry->step->origin == STEP_FROM_VENDOR) {
            return;
        }
        int64_t offset_ns = offset_of(&work->cluster, entry->capture);
        shared.start_ns = number_max(shared.start_ns, entry->step->work_start_ns - offset_ns);
        shared.end_ns = number_min(shared.end_ns, entry->step->work_end_ns - offset_ns);
        shortest_ns = number_min(shortest_ns, entry->step->duration_ns);
    }
    int64_t length_ns = number_add(shared.end_ns, -shared.start_ns);
    if (length_ns <= shortest_ns / 4) {
        return; /* Their clocks are not tied, or they are windows from different times. */
    }
    for (struct entry *entry = entries; entry != items_end(entries, count); entry++) {
        int64_t offset_ns = offset_of(&work->cluster, entry->capture);
        if (entry->figures_ns[FIGURE_PERIOD] - length_ns > length_ns / 100 * RANK_WINDOW_PERCENT) {
            measure_within(work, entry,
                           (struct span){shared.start_ns + offset_ns, shared.end_ns + offset_ns});
        }
    }
}

static void mark_cut_short(const struct comparison *comparison)
{
    const struct entry *entries = comparison->entries.items;
    int64_t longest_ns = 0;
    for (size_t i = 0; i < comparison->entries.count; i++) {
        longest_ns = number_max(longest_ns, entries[i].step->duration_ns);
    }
    for (size_t i = 0; i < comparison->entries.count; i++) {
        comparison->work->cluster.ranks.items[entries[i].capture].is_cut_short |=
            entries[i].step->step == NO_INDEX &&
            longest_ns - entries[i].step->duration_ns > longest_ns / 100 * STAGE_WINDOW_PERCENT;
    }
}

static size_t keep_whole_steps(struct comparison *comparison, struct entry *entries, size_t count)
{
    int64_t period_ns = sort_figure(comparison, entries, count, FIGURE_PERIOD).upper;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (llabs(entries[i].figures_ns[FIGURE_PERIOD] - period_ns) <=
            period_ns / 100 * PERIOD_TOLERANCE_PERCENT) {
            entries[kept++] = entries[i];
        }
    }
    return kept;
}

/* A damaged file that lost kernels makes its rank look quick and idle, and so its peers slow. One
 * that lost none, as when only the closing bracket is missing, still counts. */
static size_t keep_whole_captures(const struct cluster_work *work, struct entry *entries,
                                  size_t count)
{
    size_t most_kernels = 0;
    for (size_t i = 0; i < count; i++) {
        size_t kernels = work->communications[entries[i].capture].capture->kernels.count;
        most_kernels = kernels > most_kernels ? kernels : most_kernels;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const struct capture *capture = work->communications[entries[i].capture].capture;
        if (capture->kernels.count == most_kernels ||
            !(warning_says_damaged(capture->store) ||
              warning_count(capture->store, WARNING_LOST_RECORDS) > 0)) {
            entries[kept++] = entries[i];
        }
    }
    return kept;
}

static void compare_step(struct comparison *comparison, struct entry *entries, size_t count)
{
    struct cluster *cluster = &comparison->work->cluster;
    count = keep_whole_captures(comparison->work, entries, count);
    if (entries->step->step == NO_INDEX) {
        keep_shared_window(comparison->work, entries, count);
    }
    count = keep_whole_steps(comparison, entries, count);
    if (count < 2 || cluster_is_one_rank(cluster, entries[0].capture, entries[count - 1].capture)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        entries[i].figures_ns[FIGURE_COMPUTING] -= entries[i].exchange_ns;
    }
    sort_figure(comparison, entries, count, FIGURE_COMPUTING);
    sort_figure(comparison, entries, count, FIGURE_IDLE);
    for (const struct entry *entry = entries; entry != items_end(entries, count); entry++) {
        struct cluster_rank *rank = &cluster->ranks.items[entry->capture];
        const int64_t *own = entry->figures_ns;
        int64_t computing_ns =
            median_of_others(comparison->sorted[FIGURE_COMPUTING], count, own[FIGURE_COMPUTING]);
        int64_t idle_ns =
            median_of_others(comparison->sorted[FIGURE_IDLE], count, own[FIGURE_IDLE]);
        add_known(&rank->peer_computing_ns, computing_ns);
        add_known(&rank->excess_computing_ns, own[FIGURE_COMPUTING] - computing_ns);
        add_known(&rank->excess_free_ns, own[FIGURE_IDLE] - idle_ns);
        add_known(&comparison->periods_ns[entry->capture], own[FIGURE_PERIOD]);
    }
}

static int order_entries(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct entry *)a)->stage_and_step,
                   ((const struct entry *)b)->stage_and_step);
}

static const struct kernel_total *kernel_totals(const struct cluster_work *work, uint32_t capture,
                                                size_t *count)
{
    return store_rows(work->communications[capture].capture->store,
                      &kernel_total_tables[KERNELS_BY_NAME], count);
}

static int order_kernels(const void *a, const void *b, const void *context)
{
    return sort_by_leading_int64(b, a, context);
}

/* How much more of the job one capture holds than another, since windows may differ in length. */
static double scale_of(const struct cluster_work *work, uint32_t capture, uint32_t peer)
{
    const struct cluster_rank *ranks = work->cluster.ranks.items;
    return step_finder_of(work->communications[capture].capture).steps->step == NO_INDEX
               ? (double)ranks[capture].duration_ns / fmax((double)ranks[peer].duration_ns, 1)
               : (double)ranks[capture].steps / ranks[peer].steps;
}

static void compare_kernels(struct cluster_work *work, uint32_t capture, uint32_t peer)
{
    struct cluster *cluster = &work->cluster;
    size_t own_count;
    size_t peer_count;
    const struct kernel_total *own = kernel_totals(work, capture, &own_count);
    const struct kernel_total *others = kernel_totals(work, peer, &peer_count);
    double scale = scale_of(work, capture, peer);
    struct intern_pool names = {0};
    struct map rows = {0};
    for (uint32_t i = 0; i < peer_count; i++) {
        struct text name = capture_text(work->communications[peer].capture, others[i].name);
        map_put(&rows, intern(&names, name), i);
    }
    size_t first = cluster->kernels.count;
    for (size_t i = 0; peer_count > 0 && i < own_count; i++) {
        struct text name = capture_text(work->communications[capture].capture, own[i].name);
        uint32_t row = map_get(&rows, intern(&names, name));
        double peer_ns = row == NO_INDEX ? 0 : (double)others[row].total_ns * scale;
        if ((double)own[i].total_ns > peer_ns && own[i].duty == DUTY_COMPUTING) {
            array_add(&cluster->kernels,
                      (struct cluster_kernel){own[i].total_ns - (int64_t)peer_ns,
                                              peer_ns > 0 ? (double)own[i].total_ns / peer_ns : NAN,
                                              capture, own[i].name, own[i].slice});
        }
    }
    size_t count = cluster->kernels.count - first;
    if (count > 0) {
        sort_items(&cluster->kernels.items[first], count, sizeof *cluster->kernels.items,
                   order_kernels, NULL);
    }
    cluster->kernels.count = first + (size_t)number_min((int64_t)count, MAX_KERNELS_PER_RANK);
    cluster->ranks.items[capture].first_kernel = (uint32_t)first;
    cluster->ranks.items[capture].kernel_count = (uint32_t)(cluster->kernels.count - first);
    for (size_t i = first; i < cluster->kernels.count; i++) {
        struct cluster_kernel *kernel = &cluster->kernels.items[i];
        kernel->name = cluster_copy_string(work, capture, kernel->name);
    }
    map_free(&rows);
    intern_free(&names);
}

/* For each stage, the capture with kernels whose computing is nearest to the median. */
static void find_typical_peers(const struct cluster_work *work, struct map *peers)
{
    const struct cluster_rank *ranks = work->cluster.ranks.items;
    for (uint32_t i = 0; i < work->cluster.ranks.count; i++) {
        if (ranks[i].excess_computing_ns == NO_VALUE || ranks[i].is_slow_to_compute ||
            work->communications[i].capture->kernels.count == 0) {
            continue;
        }
        const struct cluster_rank *best = &ranks[map_get_or_put(peers, ranks[i].stage, i)];
        if (llabs(ranks[i].excess_computing_ns) < llabs(best->excess_computing_ns)) {
            map_put(peers, ranks[i].stage, i);
        }
    }
}

static void judge_ranks(struct comparison *comparison)
{
    struct cluster_work *work = comparison->work;
    double ratio = work->settings->uneven_rank_ratio;
    for (size_t i = 0; i < work->cluster.ranks.count; i++) {
        struct cluster_rank *rank = &work->cluster.ranks.items[i];
        rank->is_slow_to_compute =
            rank->excess_computing_ns > 0 &&
            (double)rank->excess_computing_ns >= ratio * (double)rank->peer_computing_ns;
        rank->is_slow_to_launch =
            rank->excess_free_ns > 0 &&
            (double)rank->excess_free_ns >= ratio * (double)comparison->periods_ns[i];
    }
    struct map peers = {0};
    find_typical_peers(work, &peers);
    for (uint32_t i = 0; i < work->cluster.ranks.count; i++) {
        const struct cluster_rank *rank = &work->cluster.ranks.items[i];
        uint32_t peer = map_get(&peers, rank->stage);
        if (rank->excess_computing_ns > 0 && peer != NO_INDEX && peer != i) {
            compare_kernels(work, i, peer);
        }
    }
    map_free(&peers);
}

void cluster_compare_ranks(struct cluster_work *work)
{
    struct comparison comparison = {work};
    collect_entries(&comparison);
    mark_cut_short(&comparison);
    struct entry *entries = comparison.entries.items;
    size_t count = comparison.entries.count;
    comparison.periods_ns = bulk_new(work->cluster.ranks.count, sizeof *comparison.periods_ns);
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
        comparison.sorted[figure] = bulk_new(count, sizeof(int64_t));
    }
    sort_items(entries, count, sizeof *entries, order_entries, NULL);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].stage_and_step == entries[first].stage_and_step) {
            end++;
        }
        compare_step(&comparison, &entries[first], end - first);
    }
    judge_ranks(&comparison);
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
        bulk_free(comparison.sorted[figure]);
    }
    bulk_free(comparison.periods_ns);
    array_free(&comparison.entries);
}

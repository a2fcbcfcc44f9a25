/* snapshot_study.c - from a device's history to its peak, its call sites and its growth. */
#include "history.h"
#include "npuscope/base/median.h"

enum {
    CURVE_COLUMNS = 600,
    MAX_STACKS = 1000, /* At one moment. The smaller ones count only in their sites. */
    MAX_OOMS = 1000,   /* The last ones. */
    MAX_MICRO_BATCHES = 256,
    MIN_PERIODS = 3
};

static int order_largest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct snapshot_site *)b)->live_bytes,
                   ((const struct snapshot_site *)a)->live_bytes);
}

struct tally {
    struct map rows;
    ARRAY(struct snapshot_site) sites; /* `frames` is the index of one of its stacks. */
};

static struct tally tally_live(const struct history_of_device *history, uint32_t state,
                               bool is_by_stack)
{
    struct tally tally = {0};
    for (size_t i = 0; i < history->blocks.count; i++) {
        const struct history_block *block = &history->blocks.items[i];
        if (block_is_live(block, state)) {
            uint32_t site = history->stacks->all.items[block->stack].call_site;
            uint32_t row = map_get_or_put(&tally.rows, is_by_stack ? block->stack : site,
                                          (uint32_t)tally.sites.count);
            if (row == tally.sites.count) {
                array_add(&tally.sites,
                          (struct snapshot_site){.call_site = site, .frames = block->stack});
            }
            tally.sites.items[row].live_bytes += block->size_bytes;
            tally.sites.items[row].block_count++;
        }
    }
    return tally;
}

static int64_t tally_bytes(const struct tally *tally, uint32_t call_site)
{
    uint32_t row = map_get(&tally->rows, call_site);
    return row == NO_INDEX ? 0 : tally->sites.items[row].live_bytes;
}

static void tally_free(struct tally *tally)
{
    map_free(&tally->rows);
    array_free(&tally->sites);
}

static void store_moment(const struct history_of_device *history, enum moment moment,
                         uint32_t state)
{
    for (int is_by_stack = 0; is_by_stack < 2; is_by_stack++) {
        struct tally tally = tally_live(history, state, is_by_stack);
        sort_items(tally.sites.items, tally.sites.count, sizeof *tally.sites.items,
                   order_largest_first, NULL);
        for (size_t i = 0; i < tally.sites.count && (!is_by_stack || i < MAX_STACKS); i++) {
            struct snapshot_site row = tally.sites.items[i];
            row.place = (struct snapshot_place){history->row.device, moment};
            row.frames = is_by_stack ? stacks_json(history->stacks, row.frames) : 0;
            store_append(history->stacks->store,
                         is_by_stack ? &snapshot_stack_table : &snapshot_site_table, &row);
        }
        tally_free(&tally);
    }
    history_store_segments(history, moment, state);
}

/* Keeps the states with the least and most live, and most reserved, of each column. */
static void store_curve(const struct history_of_device *history)
{
    const struct level *levels = history->levels;
    uint32_t width = history->last_state / CURVE_COLUMNS + 1;
    for (uint32_t first = 0; first <= history->last_state; first += width) {
        uint32_t end = (uint32_t)number_min((int64_t)first + width, history->last_state + 1);
        uint32_t kept[] = {first, first, first, first, end - 1};
        for (uint32_t state = first; state < end; state++) {
            kept[0] = levels[state].live_bytes < levels[kept[0]].live_bytes ? state : kept[0];
            kept[1] = levels[state].live_bytes > levels[kept[1]].live_bytes ? state : kept[1];
            kept[2] =
                levels[state].reserved_bytes > levels[kept[2]].reserved_bytes ? state : kept[2];
        }
        sort_numbers(kept, COUNT_OF(kept));
        for (size_t i = 0; i < COUNT_OF(kept); i++) {
            if (i == 0 || kept[i] != kept[i - 1]) {
                store_append(history->stacks->store, &snapshot_point_table,
                             &(struct snapshot_point){levels[kept[i]].live_bytes,
                                                      levels[kept[i]].reserved_bytes,
                                                      history->row.device, kept[i]});
            }
        }
    }
}

/* The one that allocates most; NO_INDEX if no stack passes through a module. */
static uint32_t main_model_call(const struct history_of_device *history)
{
    struct map rows = {0};
    ARRAY(int64_t) totals = {0};
    uint32_t most = NO_INDEX;
    int64_t most_bytes = -1;
    for (size_t i = 0; i < history->blocks.count; i++) {
        const struct history_block *block = &history->blocks.items[i];
        uint32_t call = history->stacks->all.items[block->stack].model_call;
        if (block->born > 0 && call != NO_INDEX) {
            uint32_t row = map_get_or_put(&rows, call, (uint32_t)totals.count);
            if (row >= totals.count) {
                array_add(&totals, 0);
            }
            totals.items[row] = number_add(totals.items[row], block->size_bytes);
            most = totals.items[row] > most_bytes ? call : most;
            most_bytes = number_max(most_bytes, totals.items[row]);
        }
    }
    map_free(&rows);
    array_free(&totals);
    return most;
}

static int order_leaks(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct snapshot_leak *)b)->growth_per_step_bytes,
                   ((const struct snapshot_leak *)a)->growth_per_step_bytes);
}

/* A line leaks if it holds more in the middle than at first, and more again at last. */
static void store_leaks(const struct history_of_device *history, const uint32_t *starts,
                        size_t count)
{
    struct tally first = tally_live(history, starts[0], false);
    struct tally middle = tally_live(history, starts[count / 2], false);
    struct tally last = tally_live(history, starts[count - 1], false);
    ARRAY(struct snapshot_leak) leaks = {0};
    for (size_t i = 0; i < last.sites.count; i++) {
        const struct snapshot_site *site = &last.sites.items[i];
        int64_t first_bytes = tally_bytes(&first, site->call_site);
        int64_t middle_bytes = tally_bytes(&middle, site->call_site);
        if (middle_bytes > first_bytes && (count == 2 || site->live_bytes > middle_bytes)) {
            array_add(&leaks, (struct snapshot_leak){{history->row.device, MOMENT_END},
                                                     (site->live_bytes - first_bytes) /
                                                         (int64_t)(count - 1),
                                                     first_bytes,
                                                     site->live_bytes,
                                                     site->call_site});
        }
    }
    sort_items(leaks.items, leaks.count, sizeof *leaks.items, order_leaks, NULL);
    for (size_t i = 0; i < leaks.count; i++) {
        store_append(history->stacks->store, &snapshot_leak_table, &leaks.items[i]);
    }
    array_free(&leaks);
    tally_free(&first);
    tally_free(&middle);
    tally_free(&last);
}

/* Whether every entry of the model finds about as much more live than the one `period` before. */
static bool rises_evenly(const struct level *levels, const uint32_t *starts, size_t count,
                         size_t period)
{
    int64_t first_bytes = levels[starts[period]].live_bytes - levels[starts[0]].live_bytes;
    bool is_even = first_bytes > 0;
    for (size_t i = period + 1; is_even && i < count; i++) {
        int64_t rise_bytes = levels[starts[i]].live_bytes - levels[starts[i - period]].live_bytes;
        is_even = llabs(rise_bytes - first_bytes) <= first_bytes / 10;
    }
    return is_even;
}

/* With gradient accumulation the model is entered several times a step, and a leak in each step
 * shows in few of them. Returns how many times, where such a leak tells; else 1. */
static size_t count_micro_batches(const struct level *levels, const uint32_t *starts, size_t count)
{
    size_t rises = 0;
    for (size_t i = 2; i < count; i++) {
        rises += levels[starts[i]].live_bytes > levels[starts[i - 1]].live_bytes;
    }
    bool rises_throughout = (rises + 2) * 10 >= count * 9;
    for (size_t period = 2;
         !rises_throughout && period <= MAX_MICRO_BATCHES && (MIN_PERIODS + 1) * period < count;
         period++) {
        if (rises_evenly(levels, starts + period, count - period, period)) {
            return period;
        }
    }
    return 1;
}

/* A snapshot has no step marks: an iteration starts where the model is entered. The first one sets
 * things up, and is left out. */
static void study_growth(struct history_of_device *history)
{
    uint32_t model_call = main_model_call(history);
    ARRAY(uint32_t) starts = {0};
    bool was_in_model = false;
    for (uint32_t event = 0; model_call != NO_INDEX && event < history->last_state; event++) {
        if (history->allocating[event] != NO_INDEX) {
            bool is_in_model =
                history->stacks->all.items[history->allocating[event]].model_call == model_call;
            if (is_in_model && !was_in_model) {
                array_add(&starts, event);
            }
            was_in_model = is_in_model;
        }
    }
    size_t period = count_micro_batches(history->levels, starts.items, starts.count);
    size_t kept = 0;
    for (size_t i = 0; i < starts.count; i += period) {
        starts.items[kept++] = starts.items[i];
    }
    starts.count = kept;
    ARRAY(int64_t) rises = {0};
    for (uint32_t i = 0; i < starts.count; i++) {
        struct snapshot_step step = {history->levels[starts.items[i]].live_bytes, NO_VALUE,
                                     history->row.device, i, starts.items[i]};
        if (i + 1 < starts.count) {
            step.growth_bytes = history->levels[starts.items[i + 1]].live_bytes - step.start_bytes;
        }
        if (i > 0 && step.growth_bytes != NO_VALUE) {
            array_add(&rises, step.growth_bytes);
            history->row.positive_rises += step.growth_bytes > 0;
        }
        store_append(history->stacks->store, &snapshot_step_table, &step);
    }
    history->row.rises = (uint32_t)rises.count;
    history->row.growth_per_step_bytes =
        rises.count ? median_of(rises.items, rises.count).lower : NO_VALUE;
    if (rises.count > 0) {
        store_leaks(history, starts.items + 1, starts.count - 1);
    }
    array_free(&rises);
    array_free(&starts);
}

void history_store(struct history_of_device *history)
{
    struct snapshot_device *row = &history->row;
    const struct level *levels = history->levels;
    for (uint32_t state = 0; state <= history->last_state; state++) {
        if (levels[state].live_bytes > levels[row->peak_event].live_bytes) {
            row->peak_event = state;
        }
        row->peak_reserved_bytes =
            number_max(row->peak_reserved_bytes, levels[state].reserved_bytes);
    }
    row->peak_live_bytes = levels[row->peak_event].live_bytes;
    row->live_bytes = levels[history->last_state].live_bytes;
    row->reserved_bytes = levels[history->last_state].reserved_bytes;
    row->first_reserved_bytes = levels[0].reserved_bytes;
    row->history = row->event_count == 0      ? HISTORY_NONE
                   : levels[0].live_bytes > 0 ? HISTORY_PARTIAL
                                              : HISTORY_COMPLETE;
    row->oom_count = (uint32_t)history->ooms.count;
    row->last_oom = NO_INDEX;
    for (int64_t i = number_min(row->oom_count, MAX_OOMS); i-- > 0;) {
        row->last_oom =
            store_append(history->stacks->store, &snapshot_oom_table, &history->ooms.items[i]);
    }
    store_moment(history, MOMENT_PEAK, row->peak_event);
    if (row->oom_count > 0) {
        store_moment(history, MOMENT_OUT_OF_MEMORY, history->ooms.items[0].event);
    }
    store_moment(history, MOMENT_END, history->last_state);
    store_curve(history);
    study_growth(history);
    store_append(history->stacks->store, &snapshot_device_table, row);
}

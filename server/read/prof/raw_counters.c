/* raw_counters.c - the cores' hardware counters (ffts_profile), as figures of each kernel.
 *
 * A kernel has one record with its totals. A mixed kernel also has one for each block on the other
 * type of core, which are summed. Memory is per kernel, not per record. */
#include <inttypes.h>
#include <math.h>

#include "decoder.h"
#include "frequency.h"
#include "metrics.h"
#include "npuscope/model/warning.h"
#include "raw.h"

enum {
    KIND_KERNEL = 40,
    KIND_BLOCK = 41,
    MODE_VECTOR = 1,
    MODE_SUB_TASK = 4,
    SUB_TASK_CUBE = 0,
    SUB_TASK_MIXED_CUBE = 6,
    OVERFLOW_BIT = 1 << 10,
    EVENT_ICACHE_REQUESTS = 0x54,
    EVENT_ICACHE_MISSES = 0x55,
    MAX_EVENTS_PER_PIPE = 5
};

static const struct record_format counter_format = {128, 2, DEVICE_MAGIC};

static const struct pipe {
    const char *name;
    bool serves_cube_only;
    uint32_t events[MAX_EVENTS_PER_PIPE];
} pipes[] = {
    {"vec", false, {0x8, 0x12c}}, {"mac", true, {0xa, 0x416, 0x417, 0x49, 0x4a}},
    {"scalar", false, {0x9}},     {"mte1", true, {0xb, 0x302}},
    {"mte2", false, {0xc}},       {"mte3", false, {0xd}},
    {"fixpipe", true, {0x303}},
};

struct totals {
    double cycles;
    double counters[COUNTERS_PER_CORE];
    bool is_from_blocks;
};

/* How one type of core's counters become figures. Names are string ids, 0 for none. */
struct recipe {
    uint32_t time;
    uint32_t cycles;
    uint32_t miss_rate;
    uint32_t pipe_times[COUNT_OF(pipes)];
    uint32_t pipe_ratios[COUNT_OF(pipes)];
    unsigned pipe_counters[COUNT_OF(pipes)]; /* Sets of counters. */
    unsigned requests;
    unsigned misses;
    uint32_t plain_counts[COUNTERS_PER_CORE]; /* For events whose meaning is not known. */
};

struct counter_reader {
    const struct profile *profile;
    const struct side *device;
    struct capture *capture;
    struct kernel_finder finder;
    ARRAY(struct totals) totals;
    struct map totals_by_core; /* Kernel and core type. */
    int64_t unmatched;
    int64_t overflowed;
};

static enum core core_of(const uint8_t *record)
{
    unsigned mode = record_u16(record, 20) >> 13;
    if (mode == MODE_SUB_TASK) {
        return record[16] == SUB_TASK_CUBE || record[16] == SUB_TASK_MIXED_CUBE ? CORE_CUBE
                                                                                : CORE_VECTOR;
    }
    return mode == MODE_VECTOR ? CORE_VECTOR : CORE_CUBE;
}

static uint32_t find_kernel(const struct counter_reader *reader, const uint8_t *record)
{
    bool is_sub_task = record_u16(record, 20) >> 13 == MODE_SUB_TASK;
    struct task_key key = {.device = reader->device->device,
                           .context = is_sub_task ? record_u16(record, 18) : NO_INDEX};
    decoder_unpack_ids(record, reader->profile->has_wide_ids, 0, &key);
    return kernel_finder_at(&reader->finder, key,
                            counter_clock_ns(&reader->device->clock, record_u64(record, 120)));
}

static void visit_counters(const uint8_t *record, void *context)
{
    struct counter_reader *reader = context;
    unsigned kind = record[0] & 0x3F;
    if (kind != KIND_KERNEL && kind != KIND_BLOCK) {
        return;
    }
    uint32_t kernel = find_kernel(reader, record);
    if (kernel == NO_INDEX) {
        reader->unmatched++;
        return;
    }
    reader->overflowed += kind == KIND_KERNEL && record_u16(record, 16) & OVERFLOW_BIT;
    enum core core = kind == KIND_BLOCK ? !core_of(record) : core_of(record);
    uint32_t next = (uint32_t)reader->totals.count;
    uint32_t index = map_get_or_put(&reader->totals_by_core, map_pair(kernel, core), next);
    if (index == next) {
        array_add(&reader->totals, (struct totals){.is_from_blocks = kind == KIND_BLOCK});
    }
    struct totals *totals = &reader->totals.items[index];
    totals->cycles += (double)record_u64(record, 32);
    for (size_t i = 0; i < COUNTERS_PER_CORE; i++) {
        totals->counters[i] += (double)record_u64(record, 48 + 8 * i);
    }
}

/* The set of the counters that count `event`. */
static unsigned counters_of(const uint32_t *events, uint32_t event)
{
    unsigned counters = 0;
    for (unsigned i = 0; i < COUNTERS_PER_CORE && event != 0; i++) {
        counters |= (unsigned)(events[i] == event) << i;
    }
    return counters;
}

static struct recipe make_recipe(const struct counter_reader *reader, enum core core)
{
    struct store *store = reader->capture->store;
    const uint32_t *events = reader->device->counter_events[core];
    bool is_split = metrics_are_split(reader->profile->folder);
    bool is_vector = is_split && core == CORE_VECTOR;
    const char *prefix = is_vector ? "aiv_" : is_split ? "aic_" : "";
    const char *infix = reader->device->counts_execution ? "_exe" : "";
    struct recipe recipe = {
        .time = store_intern_string(store, is_vector ? "aiv_time(us)" : "aicore_time(us)"),
        .cycles = store_intern_format(store, "%stotal_cycles", prefix),
        .miss_rate = store_intern_format(store, "%sicache_miss_rate", prefix),
        .requests = counters_of(events, EVENT_ICACHE_REQUESTS),
        .misses = counters_of(events, EVENT_ICACHE_MISSES)};
    unsigned known = recipe.requests | recipe.misses;
    for (size_t p = 0; p < COUNT_OF(pipes); p++) {
        for (size_t e = 0; e < MAX_EVENTS_PER_PIPE; e++) {
            recipe.pipe_counters[p] |= counters_of(events, pipes[p].events[e]);
        }
        known |= recipe.pipe_counters[p];
        if (recipe.pipe_counters[p] != 0 && !(is_vector && pipes[p].serves_cube_only)) {
            const char *name = pipes[p].name;
            recipe.pipe_times[p] =
                store_intern_format(store, "%s%s%s_time(us)", prefix, name, infix);
            recipe.pipe_ratios[p] = store_intern_format(store, "%s%s%s_ratio", prefix, name, infix);
        }
    }
    for (unsigned i = 0; i < COUNTERS_PER_CORE; i++) {
        if (events[i] != 0 && !(known & 1U << i)) {
            recipe.plain_counts[i] =
                store_intern_format(store, "%sevent_0x%" PRIx32, prefix, events[i]);
        }
    }
    return recipe;
}

static double sum_counters(const struct totals *totals, unsigned counters)
{
    double sum = 0;
    for (unsigned i = 0; i < COUNTERS_PER_CORE; i++) {
        sum += counters & 1U << i ? totals->counters[i] : 0;
    }
    return sum;
}

/* The mean time of a block, times the waves in which the blocks run. NAN at level 0, where the
 * number of blocks is not logged. */
static double core_time_us(const struct counter_reader *reader, const struct kernel *kernel,
                           enum core core, const struct totals *totals)
{
    uint32_t blocks = totals->is_from_blocks ? kernel->mix_block_count : kernel->block_count;
    int64_t cores = reader->device->core_counts[core];
    if (blocks == 0 || blocks == NO_INDEX || cores <= 0) {
        return NAN;
    }
    int64_t waves = (blocks + cores - 1) / cores;
    double mhz = frequency_at(reader->device, kernel->start_ns + kernel->duration_ns);
    return totals->cycles / mhz / blocks * (double)waves;
}

static void add_figures(const struct counter_reader *reader, uint32_t kernel, enum core core,
                        const struct recipe *recipe, const struct totals *totals)
{
    struct capture *capture = reader->capture;
    double time_us = core_time_us(reader, &capture->kernels.items[kernel], core, totals);
    metrics_add(capture, kernel, recipe->time, time_us);
    metrics_add(capture, kernel, recipe->cycles, totals->cycles);
    for (size_t p = 0; p < COUNT_OF(pipes); p++) {
        if (recipe->pipe_ratios[p]) {
            double ratio = sum_counters(totals, recipe->pipe_counters[p]) / totals->cycles;
            metrics_add(capture, kernel, recipe->pipe_times[p], ratio * time_us);
            metrics_add(capture, kernel, recipe->pipe_ratios[p], ratio);
        }
    }
    if (recipe->requests && recipe->misses) {
        double requests = sum_counters(totals, recipe->requests);
        metrics_add(capture, kernel, recipe->miss_rate,
                    requests > 0 ? sum_counters(totals, recipe->misses) / requests : 0);
    }
    for (size_t i = 0; i < COUNTERS_PER_CORE; i++) {
        if (recipe->plain_counts[i]) {
            metrics_add(capture, kernel, recipe->plain_counts[i], totals->counters[i]);
        }
    }
    metrics_note_cycles(reader->profile, reader->device, capture, kernel, core, totals->cycles);
}

static bool has_plain_counts(const struct recipe *recipe)
{
    bool found = false;
    for (size_t i = 0; i < COUNTERS_PER_CORE; i++) {
        found |= recipe->plain_counts[i] != 0;
    }
    return found;
}

static void add_all_figures(const struct counter_reader *reader)
{
    struct recipe recipes[] = {make_recipe(reader, CORE_CUBE), make_recipe(reader, CORE_VECTOR)};
    for (uint32_t kernel = 0; kernel < reader->capture->kernels.count; kernel++) {
        for (enum core core = 0; core < CORE_COUNT; core++) {
            uint32_t index = map_get(&reader->totals_by_core, map_pair(kernel, core));
            if (index != NO_INDEX && reader->totals.items[index].cycles > 0) {
                add_figures(reader, kernel, core, &recipes[core], &reader->totals.items[index]);
            }
        }
    }
    warning_add(reader->capture->store, WARNING_UNKNOWN_COUNTER_EVENTS,
                has_plain_counts(&recipes[CORE_CUBE]) || has_plain_counts(&recipes[CORE_VECTOR]),
                NULL, NO_VALUE,
                "Only the pipe utilisation counters are turned into ratios and times. The others "
                "are given as plain counts; msprof --export=on works out their figures.");
}

static void read_device(struct counter_reader *reader)
{
    struct store *store = reader->capture->store;
    struct record_source source = decoder_source(reader->profile, reader->device);
    kernel_finder_build(&reader->finder, reader->profile, reader->device->device, false);
    records_read(&source, "ffts_profile.data", &counter_format, visit_counters, reader);
    if (reader->totals.count > 0) {
        add_all_figures(reader);
    }
    metrics_report_unmatched(store, reader->unmatched);
    warning_add(store, WARNING_COUNTER_OVERFLOW, reader->overflowed, NULL, NO_VALUE,
                "The hardware counters overflowed during some kernels, whose figures are too low.");
    kernel_finder_free(&reader->finder);
    array_free(&reader->totals);
    map_free(&reader->totals_by_core);
}

void raw_add_metrics(struct profile *profile, struct capture *capture)
{
    const struct prof_folder *folder = profile->folder;
    for (size_t i = 0; i < folder->devices.count; i++) {
        const struct side *device = &folder->devices.items[i];
        if (decoder_can_read(folder, device) &&
            folder_find(device, PLACE_DATA, "ffts_profile.data")) {
            read_device(&(struct counter_reader){profile, device, capture});
        }
    }
}

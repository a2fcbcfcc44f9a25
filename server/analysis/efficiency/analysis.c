/* How far the kernels are from what the chip can do, and which of them could be fused. */
#include "npuscope/analysis/analysis.h"

#include <math.h>

#include "host_stack.h"
#include "npuscope/base/sort.h"
#include "study.h"

#define MIN_PLACED_RATIO 0.002 /* Of kernel time. Finding a line costs an index of the host. */

enum {
    MAX_PLACED_SEQUENCES = 64
};

struct keyed_rows {
    const void *rows; /* Each starts with an int64_t. */
    size_t size;
};

static int order_largest_first(uint32_t a, uint32_t b, const void *context)
{
    const struct keyed_rows *all = context;
    const char *rows = all->rows;
    return sort_by_leading_int64(rows + b * all->size, rows + a * all->size, NULL);
}

/* Stores them, and returns the place that each has there. */
static uint32_t *store_work(struct study *study)
{
    const struct work_row *rows = study->rows.items;
    uint32_t *order = sort_new_indexes(study->rows.count, order_largest_first,
                                       &(struct keyed_rows){rows, sizeof *rows});
    uint32_t *places = bulk_new(study->rows.count, sizeof *places);
    for (size_t i = 0; i < study->rows.count; i++) {
        places[order[i]] = store_append(study->capture->store, &work_row_table, &rows[order[i]]);
    }
    bulk_free(order);
    return places;
}

static void place_sequence(struct capture *capture, struct host_stacks *stacks,
                           struct sequence_row *row)
{
    uint32_t origin = link_source_of(capture, row->slice, LINK_BIT(LINK_TORCH_NPU));
    origin =
        origin != NO_INDEX ? origin : link_source_of(capture, row->slice, HOST_TO_DEVICE_LINKS);
    if (origin == NO_INDEX) {
        return;
    }
    const struct slice *slices = capture->slices.items;
    struct host_stack stack;
    host_stack_at(stacks, slices[origin].track, slices[origin].start_ns, &stack);
    row->call_site = host_stack_call_site(stacks, &stack, origin);
    for (size_t i = 0; !row->module && i < stack.depth; i++) {
        row->module = store_intern(
            capture->store, module_class_of(capture_text(capture, slices[stack.slices[i]].name)));
    }
}

static uint32_t *store_sequences(struct study *study)
{
    struct capture *capture = study->capture;
    struct sequence_row *rows = study->sequences.items;
    uint32_t *order = sort_new_indexes(study->sequences.count, order_largest_first,
                                       &(struct keyed_rows){rows, sizeof *rows});
    uint32_t *places = bulk_new(study->sequences.count, sizeof *places);
    struct host_stacks *stacks = host_stacks_new(capture, false);
    for (size_t i = 0, placed = 0; i < study->sequences.count; i++) {
        struct sequence_row *row = &rows[order[i]];
        places[order[i]] = NO_INDEX;
        if (row->pattern == PATTERN_NONE && row->count < MIN_UNNAMED_OCCURRENCES) {
            continue;
        }
        if (row->slice != NO_INDEX && placed++ < MAX_PLACED_SEQUENCES &&
            (double)row->saving_ns >= MIN_PLACED_RATIO * (double)study->summary.kernel_ns) {
            place_sequence(capture, stacks, row);
        }
        places[order[i]] = store_append(capture->store, &sequence_row_table, row);
    }
    host_stacks_free(stacks);
    bulk_free(order);
    return places;
}

static void store_results(struct study *study)
{
    struct capture *capture = study->capture;
    uint32_t *works = store_work(study);
    uint32_t *sequences = store_sequences(study);
    for (size_t i = 0; i < capture->kernels.count; i++) {
        if (study->call_of_kernel[i] != NO_INDEX) {
            const struct call *call = &study->calls.items[study->call_of_kernel[i]];
            capture->kernels.items[i].work = works[call->row];
            capture->kernels.items[i].sequence =
                call->sequence == NO_INDEX ? NO_INDEX : sequences[call->sequence];
        }
    }
    store_append(capture->store, &efficiency_table, &study->summary);
    bulk_free(works);
    bulk_free(sequences);
}

static void analyse(struct capture *capture, const struct analysis_settings *settings)
{
    struct study study = {capture, settings};
    habits_read(&study);
    counters_study(&study);
    calls_collect(&study);
    chip_choose(&study);
    counters_find_pipes(&study);
    roofs_measure(&study);
    sequences_find(&study);
    store_results(&study);
    bulk_free(study.counters);
    bulk_free(study.call_of_kernel);
    array_free(&study.calls);
    array_free(&study.rows);
    array_free(&study.notes);
    intern_free(&study.row_keys);
    array_free(&study.optimizer_ranges);
    array_free(&study.sequences);
}

static const struct result results[] = {
    {&efficiency_table, OF_CAPTURE, "utilization",
     .excerpt = {"Use of the chip",
                 "chip,peak_tflops=peak TFLOPS,utilization_ratio=used,unknown_ratio=matrix time "
                 "not counted",
                 NULL, 1}},
    {&waterfall_table, OF_CAPTURE, "waterfall_part", "/efficiency/waterfall", .key = "waterfall"},
    {&work_row_table, OF_CAPTURE, "work", .key = "rows",
     .excerpt = {"Furthest from their roofs",
                 "type,input_shapes,count,total_ns,bound,roof_ratio=of roof,lost_ns", "lost_ns",
                 5}},
    {&sequence_row_table, OF_CAPTURE, "sequence", "/sequences", .key = "sequences"},
    {0},
};

static bool knows_flops(const struct supply *supply)
{
    struct efficiency own = efficiency_of(supply->capture);
    return !isnan(own.flops) || isnan(own.unknown_ratio);
}

static const struct need need_shapes = {
    knows_flops,
    "no_shapes",
    {{"No matrix kernel has shapes that tell its work. On a GPU, a replayed graph never has.",
      "没有任何矩阵类 Kernel 的 Shape 可用于计算工作量。在 GPU 上，图回放的 Kernel 不带 Shape。"}},
    SETTING_LEVEL_1,
    "record_shapes=True",
};

static bool knows_chip(const struct supply *supply)
{
    return !isnan(efficiency_of(supply->capture).peak_tflops);
}

static const struct need need_chip = {
    knows_chip,
    "no_chip",
    {{"The chip cannot be told, so there are no roofs. Analyse again with the setting soc, or with "
      "peak_tflops and memory_gb_per_s.",
      "无法判断芯片型号，因此没有 Roofline。请设置 soc，或设置 peak_tflops 和 memory_gb_per_s "
      "后重新分析。"}},
};

static const struct offer offers[] = {
    {"efficiency",
     {{"FLOPs and roofs", "FLOPs 与 Roofline"}},
     {&need_kernel_times, &need_shapes, &need_chip}},
    {0},
};

const struct analysis efficiency_analysis = {.name = "efficiency",
                                             .after = {"structure", "idle", "registry"},
                                             .of_capture = analyse,
                                             .results = results,
                                             .offers = offers};

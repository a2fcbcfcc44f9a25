/* The tables of the efficiency analysis. */
#include <math.h>

#include "npuscope/analysis/efficiency.h"

static const char *const family_names[FAMILY_COUNT] = {"other", "matmul", "attention",
                                                       "convolution"};
static const char *const bound_names[BOUND_COUNT] = {NULL, "launch", "compute", "memory"};

const char *const pattern_names[PATTERN_COUNT] = {
    NULL, "optimizer", "attention", "cross_entropy", "rms_norm", "rope", "swiglu"};

const char *const loss_part_names[PART_COUNT] = {"idle",         "bubble",       "communication",
                                                 "other_work",   "unknown_work", "below_roof",
                                                 "memory_bound", "at_peak"};

static const struct column work_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "A kernel has it as `work`."),
    COLUMN(struct work_row, type, COLUMN_STRING | OR_NULL,
           "The kernel's type. On a GPU the operator, or with none the kernel's name."),
    COLUMN_NAMED(struct work_row, family, family_names, "Which kind of matrix work it does."),
    COLUMN(struct work_row, input_shapes, COLUMN_STRING | OR_NULL, "As in 8944,1024;1024,2816."),
    COLUMN(struct work_row, input_types, COLUMN_STRING | OR_NULL, "Separated by semicolons."),
    COLUMN_NAMED_OR_NULL(struct work_row, precision, precision_names,
                         "Whose peak applies. `fp16` includes bf16, and `tf32` HF32."),
    COLUMN(struct work_row, count, COLUMN_INTEGER, "Of calls."),
    COLUMN(struct work_row, total_ns, COLUMN_INTEGER, "Their time on the device."),
    COLUMN(struct work_row, flops, COLUMN_REAL | OR_NULL, "Their matrix work."),
    COLUMN(struct work_row, moved_bytes, COLUMN_REAL | OR_NULL,
           "The least that they read and write."),
    COLUMN_NAMED_OR_NULL(struct work_row, bound, bound_names, "What sets the roof."),
    COLUMN(struct work_row, roof_ratio, COLUMN_REAL | OR_NULL,
           "The least possible time over `total_ns`. Above 1, the data stayed in a cache."),
    COLUMN(struct work_row, lost_ns, COLUMN_INTEGER | OR_NULL, "The time beyond the roof."),
    COLUMN_NAMED_OR_NULL(struct work_row, pipe, busy_pipe_names,
                         "On Ascend, the busiest pipe, if it works half of the time."),
    COLUMN(struct work_row, bad_counters, COLUMN_INTEGER,
           "Calls whose hardware counters are impossible, and were not used."),
    COLUMN_NAMED_OR_NULL(struct work_row, category, category_names, "That of its longest kernel."),
    COLUMN(struct work_row, slice, COLUMN_INDEX | OR_NULL,
           "The longest kernel of its longest call."),
};

const struct table work_row_table =
    TABLE("work", struct work_row, work_columns, "Work",
          "The calls of one type, shape and amount of work, held against the chip's roofs.");

static const struct column sequence_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "A kernel has it as `sequence`."),
    COLUMN_NAMED_OR_NULL(struct sequence_row, pattern, pattern_names,
                         "What it computes, if a fused kernel is known for that."),
    COLUMN(struct sequence_row, types, COLUMN_JSON, "Those of its first 64 members, in order.",
           .schema = "string[]"),
    COLUMN(struct sequence_row, count, COLUMN_INTEGER, "Of occurrences."),
    COLUMN(struct sequence_row, total_ns, COLUMN_INTEGER, "The time of their members."),
    COLUMN(struct sequence_row, saving_ns, COLUMN_INTEGER,
           "An estimate of what one kernel for each would save."),
    COLUMN(struct sequence_row, module, COLUMN_STRING | OR_NULL,
           "The class of the module or optimizer that runs its longest occurrence."),
    COLUMN(struct sequence_row, call_site, COLUMN_STRING | OR_NULL,
           "The line that does. This and `module` are sought for the 64 largest savings."),
    COLUMN(struct sequence_row, slice, COLUMN_INDEX | OR_NULL, "A member of that occurrence."),
};

const struct table sequence_row_table =
    TABLE("sequence", struct sequence_row, sequence_columns, "Sequence",
          "Calls that follow each other again and again, and could be one kernel.");

static const struct column waterfall_columns[] = {
    COLUMN_NAMED(struct waterfall_row, part, loss_part_names,
                 "The last four are matrix work: with no known roof, slower than its roof, held by "
                 "memory, and what it would take at the peak."),
    COLUMN(struct waterfall_row, duration_ns, COLUMN_INTEGER, "In a mean step."),
    COLUMN(struct waterfall_row, ratio, COLUMN_REAL, "Of the step's `wall_ns`."),
};

const struct table waterfall_table =
    TABLE("waterfall", struct waterfall_row, waterfall_columns, "WaterfallPart",
          "One part of the way from a step's length down to its time at the peak. They add up.");

static const struct column summary_columns[] = {
    COLUMN(struct efficiency, chip, COLUMN_STRING | OR_NULL, "Whose roofs apply."),
    COLUMN(struct efficiency, peak_tflops, COLUMN_REAL | OR_NULL, "Dense, in fp16."),
    COLUMN(struct efficiency, memory_gb_per_s, COLUMN_REAL | OR_NULL, "Of its memory."),
    COLUMN(struct efficiency, flops, COLUMN_REAL | OR_NULL, "Of all calls whose shapes tell."),
    COLUMN(struct efficiency, utilization_ratio, COLUMN_REAL | OR_NULL,
           "Their time at the peak, over the steps' `duration_ns`."),
    COLUMN(struct efficiency, unknown_ratio, COLUMN_REAL | OR_NULL,
           "The share of matrix calls' time whose FLOPs are not known."),
    COLUMN(struct efficiency, bad_counters, COLUMN_INTEGER,
           "Kernels whose hardware counters are impossible."),
};

const struct table efficiency_table =
    TABLE("efficiency", struct efficiency, summary_columns, "Utilization",
          "How much of its chip's peak a capture uses.");

struct efficiency efficiency_of(const struct capture *capture)
{
    size_t count;
    const struct efficiency *rows = store_rows(capture->store, &efficiency_table, &count);
    return count ? *rows : (struct efficiency){.flops = NAN, NAN, NAN, .peak_tflops = NAN, NAN};
}

void efficiency_write_summary(const struct capture *capture, struct json_writer *json)
{
    struct efficiency own = efficiency_of(capture);
    json_write_real(json, "flops", own.flops);
    json_write_real(json, "utilization_ratio", own.utilization_ratio);
    json_write_real(json, "unknown_ratio", own.unknown_ratio);
    json_write_integer(json, "bad_counters", own.bad_counters);
    if (isnan(own.peak_tflops) && isnan(own.memory_gb_per_s)) {
        json_write_null(json, "chip");
        return;
    }
    json_open_object(json, "chip");
    json_write_string(json, "name", own.chip ? capture_string(capture, own.chip) : NULL);
    json_write_real(json, "peak_tflops", own.peak_tflops);
    json_write_real(json, "memory_gb_per_s", own.memory_gb_per_s);
    json_write_bool(json, "is_inferred", own.chip && own.is_chip_inferred);
    json_write_bool(json, "is_doubtful", own.is_chip_doubtful);
    json_close_object(json);
}

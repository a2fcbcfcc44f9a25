/* A comparison as tables and as JSON, with the sentences that explain it. */
#include <math.h>

#include "comparison.h"
#include "npuscope/base/amount.h"

enum {
    MAX_LISTED = 20,
    MAX_CAUSES = 3
};

#define MIN_SHARE_OF_CHANGE 0.1 /* A kernel that explains less of the change is no cause. */

static const char *const change_names[CHANGE_COUNT] = {
    "unchanged", "inconclusive", "slower", "faster", "new", "gone", "larger", "smaller"};
static const char *const kind_names[TOTAL_KIND_COUNT] = {"kernel", "operator", "host_operator",
                                                         "communication"};
static const char *const list_names[TOTAL_KIND_COUNT] = {"kernels", "operators", "host_operators",
                                                         "communication"};
static const char *const verdict_names[] = {"unchanged", "inconclusive", "regressed", "improved"};
static const char *const platform_names[PLATFORM_COUNT] = {"npu", "gpu"};

static const struct {
    const char *code;
    const char *sentence;
} reasons[REASON_COUNT] = {
    [REASON_WITHIN_THRESHOLD] = {"within_threshold", "No change passes the threshold."},
    [REASON_NO_STEPS] = {"no_steps", "A run has no step with work on a device."},
    [REASON_NOISE_UNKNOWN] = {"noise_unknown", "With one step the noise is unknown; profile at "
                                               "least three steps in each run."},
    [REASON_WITHIN_NOISE] = {"within_noise", "That is within the noise; profile more steps."},
    [REASON_TOO_NOISY] = {"too_noisy", "The noise could hide a regression; profile more steps."},
    [REASON_UNEVEN_STEPS] = {"uneven_steps", "The median is unchanged, so a few steps made the "
                                             "difference; profile more to see whether they recur."},
    [REASON_NOT_MEASURED] = {"not_measured", "The runs have no such figure in common."},
    [REASON_STEP_TIME] = {"step_time", "That passes both the threshold and the noise."},
    [REASON_MEAN_STEP_TIME] = {"mean_step_time", "That passes both the threshold and the noise."},
    [REASON_KERNEL] = {"kernel", "That passes both the threshold for a kernel and the noise."},
    [REASON_MEMORY] = {"memory", "That passes the threshold for memory."},
};

#define FIGURE(name, member, description)                                                          \
    COLUMN_AS(name, struct difference, member, COLUMN_INTEGER | OR_NULL, description)

static const struct column time_columns[] = {
    COLUMN(struct difference, name, COLUMN_STRING | OR_NULL, "What is compared."),
    COLUMN_NAMED(struct difference, status, change_names,
                 "Inconclusive is past the threshold, but not known to be past the noise."),
    FIGURE("baseline_ns", baseline, "In the baseline."),
    FIGURE("run_ns", run, "In the run."),
    FIGURE("change_ns", change, "The run's less the baseline's."),
    COLUMN(struct difference, change_ratio, COLUMN_REAL | OR_NULL,
           "The change over the baseline's figure."),
    FIGURE("noise_ns", noise,
           "Half the 95% confidence interval of the change. Null if it is unknown."),
    /* Only kernels, operators and collectives have the last three. */
    COLUMN_NAMED(struct difference, kind, kind_names, "What the name is of."),
    COLUMN(struct difference, baseline_count, COLUMN_REAL | OR_NULL,
           "Calls per step and device, in the baseline."),
    COLUMN(struct difference, run_count, COLUMN_REAL | OR_NULL, "The same in the run."),
};

static const struct column memory_columns[] = {
    COLUMN(struct difference, name, COLUMN_STRING, "peak_allocated or peak_reserved."),
    COLUMN_NAMED(struct difference, status, change_names, "How it changed."),
    FIGURE("baseline_bytes", baseline, "In the baseline."),
    FIGURE("run_bytes", run, "In the run."),
    FIGURE("change_bytes", change, "The run's less the baseline's."),
    COLUMN(struct difference, change_ratio, COLUMN_REAL | OR_NULL,
           "The change over the baseline's figure."),
};

static const struct column setting_columns[] = {
    COLUMN(struct setting_difference, name, COLUMN_STRING, "The version or setting."),
    COLUMN(struct setting_difference, baseline, COLUMN_STRING | OR_NULL,
           "Null if the baseline does not state it."),
    COLUMN(struct setting_difference, run, COLUMN_STRING | OR_NULL,
           "Null if the run does not state it."),
};

const struct table difference_table =
    TABLE("differences", struct difference, time_columns, "TotalDifference",
          "A kernel, operator or collective in two runs, per step and device.");
static const struct table part_table =
    TABLE_OF_SOME("parts", struct difference, time_columns, COUNT_OF(time_columns) - 3,
                  "TimeDifference", "A time in two runs, per step and device.");
static const struct table memory_table =
    TABLE("memory", struct difference, memory_columns, "MemoryDifference",
          "The peak of the device with the most.");
static const struct table setting_table =
    TABLE("settings", struct setting_difference, setting_columns, "SettingDifference",
          "A version or setting that differs between two runs.");

struct table_view comparison_differences(const struct comparison *comparison)
{
    return (struct table_view){&difference_table, comparison->items.items, comparison->items.count,
                               comparison->store};
}

static void write_row(const struct comparison *comparison, const struct table *table,
                      const struct difference *row, struct json_writer *json, const char *key)
{
    json_open_object(json, key);
    table_write_members(&(struct table_view){table, row, 1, comparison->store}, 0, json);
    json_close_object(json);
}

static void add_figures(const struct comparison *comparison, const struct gate *gate,
                        struct buffer *out)
{
    const struct difference *row = gate->subject;
    bool is_memory = row == &comparison->memory[0] || row == &comparison->memory[1];
    void (*add_amount)(struct buffer *, int64_t) =
        is_memory ? amount_add_bytes : amount_add_duration;
    buffer_add_string(out, is_memory                       ? "The memory peak"
                           : row == &comparison->step_time ? "The median step"
                           : row == &comparison->parts[PART_MEAN_STEP]
                               ? "The mean step"
                               : store_string(comparison->store, row->name));
    buffer_add_string(out, " went from ");
    add_amount(out, row->baseline);
    buffer_add_string(out, " to ");
    add_amount(out, row->run);
    if (!isnan(row->change_ratio)) {
        buffer_format(out, " (%+.1f%%", row->change_ratio * 100);
        if (row->noise != NO_VALUE) {
            buffer_format(out, ", noise ±%.1f%%",
                          100 * (double)row->noise / fmax((double)row->baseline, 1));
        }
        buffer_add_char(out, ')');
    }
    buffer_add_string(out, ". ");
}

static void write_gate_members(const struct comparison *comparison, const struct gate *gate,
                               struct json_writer *json)
{
    struct buffer detail = {0};
    if (gate->subject) {
        add_figures(comparison, gate, &detail);
    }
    buffer_add_string(&detail, reasons[gate->reason].sentence);
    json_write_string(json, "verdict", verdict_names[gate->verdict]);
    json_write_string(json, "reason", reasons[gate->reason].code);
    json_write_text(json, "detail", buffer_text(&detail));
    buffer_free(&detail);
}

static void write_side(const struct compared_run *run, struct json_writer *json, const char *key)
{
    json_open_object(json, key);
    json_write_string(json, "reference", run->side.reference);
    json_write_string(json, "id", run->side.id);
    json_write_string(json, "name", run->side.name);
    json_write_string(json, "platform", platform_names[run->digest.platform]);
    json_write_integer(json, "steps", run->digest.steps);
    json_write_integer(json, "ranks", run->digest.ranks);
    json_close_object(json);
}

/* Whether `row` is large enough, and goes the right way, to have made the step's change. */
static bool explains(const struct comparison *comparison, const struct difference *row,
                     int64_t change_ns)
{
    bool counts = row->status != CHANGE_UNCHANGED && row->status != CHANGE_INCONCLUSIVE;
    return counts && llabs(row->change) > comparison->min_change_ns &&
           (double)row->change / (double)change_ns >= MIN_SHARE_OF_CHANGE;
}

/* The same time shows in a kernel, in the operators around it, and as other ranks' waiting. So the
 * causes are of one kind: the nearest to the hardware that explains the part that moved. */
static void write_causes(const struct comparison *comparison, struct json_writer *json)
{
    const struct gate *gate = &comparison->gates[0];
    const struct difference *parts = comparison->parts;
    const struct {
        enum total_kind kind;
        const struct difference *part;
    } suspects[] = {
        {TOTAL_KERNEL, NULL},
        {TOTAL_OPERATOR, &parts[PART_COMPUTING]},
        {TOTAL_HOST_OPERATOR, &parts[PART_BEFORE_STEP]},
        {TOTAL_HOST_OPERATOR, &parts[PART_FREE]},
        {TOTAL_COMMUNICATION, &parts[PART_EXPOSED_COMMUNICATION]},
    };
    bool has_changed = gate->verdict == VERDICT_REGRESSED || gate->verdict == VERDICT_IMPROVED;
    size_t written = 0;
    json_open_array(json, "causes");
    for (size_t i = 0; has_changed && written == 0 && i < COUNT_OF(suspects); i++) {
        int64_t change_ns = gate->subject->change;
        if (suspects[i].part && !explains(comparison, suspects[i].part, change_ns)) {
            continue;
        }
        for (size_t j = 0; j < comparison->items.count && written < MAX_CAUSES; j++) {
            const struct difference *row = &comparison->items.items[j];
            if (row->kind == suspects[i].kind && explains(comparison, row, change_ns)) {
                write_row(comparison, &difference_table, row, json, NULL);
                written++;
            }
        }
    }
    json_close_array(json);
}

static void write_kind(const struct comparison *comparison, enum total_kind kind,
                       struct json_writer *json)
{
    int64_t counts[CHANGE_COUNT] = {0};
    size_t listed = 0;
    json_open_object(json, list_names[kind]);
    json_open_array(json, "largest");
    for (size_t i = 0; i < comparison->items.count; i++) {
        const struct difference *row = &comparison->items.items[i];
        counts[row->status] += row->kind == kind;
        if (row->kind == kind && row->status != CHANGE_UNCHANGED && listed++ < MAX_LISTED) {
            write_row(comparison, &difference_table, row, json, NULL);
        }
    }
    json_close_array(json);
    for (enum change status = 0; status <= CHANGE_GONE; status++) {
        json_write_integer(json, change_names[status], counts[status]);
    }
    json_close_object(json);
}

static bool profilers_differ(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->settings.count; i++) {
        const struct setting_difference *row = &comparison->settings.items[i];
        struct text name = store_text(comparison->store, row->name);
        if (row->baseline && row->run && text_starts_with(name, "profiler") &&
            !text_starts_with(name, "profiler.schedule.")) {
            return true;
        }
    }
    return false;
}

static void write_notes(const struct comparison *comparison, struct json_writer *json)
{
    const struct digest *baseline = &comparison->baseline.digest;
    const struct digest *run = &comparison->run.digest;
    const struct {
        bool applies;
        const char *code;
        const char *message;
    } notes[] = {
        {comparison_crosses_platforms(comparison), "platforms_differ",
         "One run is from a GPU and one from an NPU, so PyTorch operators are compared and kernels "
         "are not."},
        {baseline->ranks != run->ranks, "ranks_differ",
         "The runs have different numbers of ranks. Times are per step and device, and say "
         "nothing of throughput."},
        {profilers_differ(comparison), "profiler_settings_differ",
         "The profiler's settings differ. That changes its overhead, and can rename kernels."},
        {baseline->failed_captures + run->failed_captures > 0, "failed_captures",
         "Some captures could not be read and are left out."},
    };
    json_open_array(json, "notes");
    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        if (notes[i].applies) {
            json_open_object(json, NULL);
            json_write_string(json, "code", notes[i].code);
            json_write_string(json, "message", notes[i].message);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

static void write_gates(const struct comparison *comparison, struct json_writer *json)
{
    json_write_real(json, "threshold_ratio", comparison->thresholds.ratio);
    json_write_real(json, "kernel_threshold_ratio", comparison->thresholds.kernel_ratio);
    json_write_real(json, "memory_threshold_ratio", comparison->thresholds.memory_ratio);
    json_open_array(json, "gates");
    for (size_t i = 0; i < comparison->gate_count; i++) {
        json_open_object(json, NULL);
        json_write_string(json, "name", comparison->gates[i].name);
        write_gate_members(comparison, &comparison->gates[i], json);
        json_close_object(json);
    }
    json_close_array(json);
}

void comparison_write(const struct comparison *comparison, struct json_writer *json)
{
    const struct store *store = comparison->store;
    json_open_object(json, NULL);
    write_gate_members(comparison, comparison->deciding, json);
    write_side(&comparison->baseline, json, "baseline");
    write_side(&comparison->run, json, "run");
    write_gates(comparison, json);
    write_notes(comparison, json);
    write_row(comparison, &part_table, &comparison->step_time, json, "step_time");
    table_write_array(&(struct table_view){&part_table, comparison->parts, PART_COUNT, store}, json,
                      "parts");
    write_causes(comparison, json);
    for (enum total_kind kind = 0; kind < TOTAL_KIND_COUNT; kind++) {
        write_kind(comparison, kind, json);
    }
    table_write_array(
        &(struct table_view){&memory_table, comparison->memory, MEMORY_ROW_COUNT, store}, json,
        "memory");
    table_write_array(&(struct table_view){&setting_table, comparison->settings.items,
                                           comparison->settings.count, store},
                      json, "settings");
    json_close_object(json);
}

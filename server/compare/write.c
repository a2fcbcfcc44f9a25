/* A comparison as tables and as JSON, with the sentences that explain it. */
#include <inttypes.h>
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
static const char *const side_names[] = {"baseline", "run"};
static const char *const platform_names[PLATFORM_COUNT] = {"npu", "gpu"};

/* A flaw speaks for itself. */
static const char *const sentences[REASON_COUNT] = {
    [REASON_WITHIN_THRESHOLD] = "No change passes the threshold.",
    [REASON_NOISE_UNKNOWN] =
        "With so few steps the noise is unknown; profile at least five in each run.",
    [REASON_WITHIN_NOISE] = "Noise could explain that; profile more steps.",
    [REASON_TOO_NOISY] = "The noise could hide a regression; profile more steps.",
    [REASON_UNEVEN_STEPS] =
        "A few steps made the difference; profile more to see whether they recur.",
    [REASON_NOT_MEASURED] = "The runs have no such figure in common.",
    [REASON_STEP_TIME] = "That passes both the threshold and the noise.",
    [REASON_MEAN_STEP_TIME] = "That passes both the threshold and the noise.",
    [REASON_LARGE_CHANGE] = "A slowdown of 25% or more counts even with few steps.",
    [REASON_RANK] = "It fell behind the others by more than the noise.",
    [REASON_KERNEL] = "That passes both the threshold for a kernel and the noise.",
    [REASON_MEMORY] = "That passes the threshold for memory.",
};

#define FIGURE(name, member, description)                                                          \
    COLUMN_AS(name, struct difference, member, COLUMN_INTEGER | OR_NULL, description)

static const struct column time_columns[] = {
    COLUMN(struct difference, name, COLUMN_STRING | OR_NULL, "What is compared."),
    COLUMN_NAMED(struct difference, status, change_names,
                 "Inconclusive is past the threshold, but not known to be past the noise. Larger "
                 "and smaller are of communication that computing hides."),
    FIGURE("baseline_ns", baseline, "In the baseline."),
    FIGURE("run_ns", run, "In the run."),
    FIGURE("change_ns", change, "The run's less the baseline's."),
    COLUMN(struct difference, change_ratio, COLUMN_REAL | OR_NULL,
           "The change over the baseline's figure."),
    FIGURE("noise_ns", noise,
           "Half the 99% confidence interval of the change. Null if it is unknown."),
    /* Only kernels, operators and collectives have the last four. */
    COLUMN_NAMED(struct difference, kind, kind_names, "What the name is of."),
    COLUMN(struct difference, baseline_count, COLUMN_REAL | OR_NULL,
           "Calls per step and device, in the baseline."),
    COLUMN(struct difference, run_count, COLUMN_REAL | OR_NULL, "The same in the run."),
    COLUMN(struct difference, baseline_name, COLUMN_STRING | OR_NULL,
           "Of a kernel whose template had other arguments in the baseline."),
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
    TABLE_OF_SOME("parts", struct difference, time_columns, COUNT_OF(time_columns) - 4,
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

static void add_device(const struct sampled_device *device, struct buffer *out)
{
    if (device->rank != NO_INDEX) {
        buffer_format(out, "rank %" PRIu32, device->rank);
    } else {
        buffer_format(out, "process %" PRIu32 " in the order of paths", device->place + 1);
    }
    if (device->id != NO_INDEX && (device->rank == NO_INDEX || device->place > 0)) {
        buffer_format(out, " (device %" PRIu32 ")", device->id);
    }
}

static void add_figures(const struct comparison *comparison, const struct difference *row,
                        struct buffer *out)
{
    bool is_memory = row == &comparison->memory[0] || row == &comparison->memory[1];
    void (*add_amount)(struct buffer *, int64_t) =
        is_memory ? amount_add_bytes : amount_add_duration;
    if (row == &comparison->slow_device) {
        buffer_add_string(out, "The typical step of ");
        add_device(comparison->assessment.judgement.device, out);
    } else {
        buffer_add_string(out, is_memory                       ? "The memory peak"
                               : row == &comparison->step_time ? "The typical step"
                               : row == &comparison->parts[PART_MEAN_STEP]
                                   ? "The mean step"
                                   : store_string(comparison->store, row->name));
    }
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

static void add_flaw(const struct error *flaw, int side, struct buffer *out)
{
    if (error_is(flaw, "hang")) {
        buffer_format(out, "%s%s. ", side == 0 ? "The baseline is not whole. " : "", flaw->message);
    } else if (*flaw->code) {
        buffer_format(out, "The %s is not whole: %s. ", side_names[side], flaw->message);
    }
}

static void write_ruling(struct ruling ruling, struct text detail, struct json_writer *json)
{
    json_write_string(json, "verdict", verdict_names[ruling.verdict]);
    json_write_string(json, "reason", reason_names[ruling.reason]);
    json_write_string(json, "outcome", outcome_names[ruling.outcome]);
    json_write_text(json, "detail", text_trim(detail));
}

static void write_gate_members(const struct comparison *comparison, const struct gate *gate,
                               struct json_writer *json)
{
    const struct assessment *assessment = &comparison->assessment;
    struct buffer detail = {0};
    if (gate->subject) {
        add_figures(comparison, gate->subject, &detail);
    }
    if (sentences[gate->ruling.reason]) {
        buffer_format(&detail, "%s ", sentences[gate->ruling.reason]);
    }
    if (gate == &comparison->gates[0]) {
        add_flaw(&assessment->flaws[1], 1, &detail);
        add_flaw(&assessment->flaws[0], 0, &detail);
        if (assessment->judgement.device && gate->subject != &comparison->slow_device) {
            add_figures(comparison, &comparison->slow_device, &detail);
        }
    }
    write_ruling(gate->ruling, buffer_text(&detail), json);
    buffer_free(&detail);
}

static void write_flaws(const struct comparison *comparison, struct json_writer *json)
{
    json_open_array(json, "flaws");
    for (int side = 0; side < 2; side++) {
        const struct error *flaw = &comparison->assessment.flaws[side];
        if (*flaw->code) {
            json_open_object(json, NULL);
            json_write_string(json, "side", side_names[side]);
            json_write_string(json, "code", flaw->code);
            json_write_string(json, "message", flaw->message);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

static void write_slow_device(const struct comparison *comparison, struct json_writer *json)
{
    const struct sampled_device *device = comparison->assessment.judgement.device;
    if (!device) {
        json_write_null(json, "slow_device");
        return;
    }
    json_open_object(json, "slow_device");
    json_write_integer(json, "rank", device->rank == NO_INDEX ? NO_VALUE : device->rank);
    json_write_integer(json, "device", device->id == NO_INDEX ? NO_VALUE : device->id);
    write_row(comparison, &part_table, &comparison->slow_device, json, "step_time");
    json_close_object(json);
}

static void write_side(const struct compared_run *run, struct json_writer *json, const char *key)
{
    json_open_object(json, key);
    json_write_string(json, "reference", run->side.reference);
    json_write_string(json, "id", run->side.id);
    json_write_string(json, "name", run->side.name);
    json_write_string(json, "platform", platform_names[run->digest.totals->platform]);
    json_write_integer(json, "steps", (int64_t)run->digest.samples.job.count);
    json_write_integer(json, "ranks", run->digest.totals->ranks);
    json_close_object(json);
}

/* Whether `row` is large enough, and goes the right way, to have made the step's change. */
static bool explains(const struct comparison *comparison, const struct difference *row,
                     int64_t change_ns)
{
    bool is_large = comparison->gates[0].ruling.reason == REASON_LARGE_CHANGE;
    bool counts = row->status != CHANGE_UNCHANGED &&
                  (row->status != CHANGE_INCONCLUSIVE || (is_large && row->change != NO_VALUE));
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
    bool has_changed = gate->subject && (gate->ruling.verdict == VERDICT_REGRESSED ||
                                         gate->ruling.verdict == VERDICT_IMPROVED);
    /* Kernels are means over all devices, so one device's change is measured by the job's. */
    const struct difference *subject =
        gate->subject == &comparison->slow_device ? &comparison->step_time : gate->subject;
    has_changed = has_changed && llabs(subject->change) > comparison->min_change_ns;
    size_t written = 0;
    json_open_array(json, "causes");
    for (size_t i = 0; has_changed && written == 0 && i < COUNT_OF(suspects); i++) {
        int64_t change_ns = subject->change;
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
    for (enum change status = 0; status <= CHANGE_LARGER; status++) {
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
    const struct digest_totals *baseline = comparison->baseline.digest.totals;
    const struct digest_totals *run = comparison->run.digest.totals;
    const struct judgement *judgement = &comparison->assessment.judgement;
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
        {judgement->is_remixed, "steps_reweighted",
         "The runs caught short and long steps in different shares, so like steps are compared "
         "with "
         "like. Kernels, operators and collectives are still means over all steps."},
        {judgement->is_shortened, "common_steps",
         "Steps lengthen or shorten as the job goes on, so only those that both runs have are "
         "compared. Kernels, operators and collectives are still means over all steps."},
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
    write_flaws(comparison, json);
    write_notes(comparison, json);
    write_row(comparison, &part_table, &comparison->step_time, json, "step_time");
    table_write_array(&(struct table_view){&part_table, comparison->parts, PART_COUNT, store}, json,
                      "parts");
    write_slow_device(comparison, json);
    write_causes(comparison, json);
    comparison_write_fixed(comparison, json);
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

void comparison_write_failure(const struct error *error, struct json_writer *json)
{
    struct ruling ruling = {VERDICT_INCONCLUSIVE, REASON_INCOMPLETE, OUTCOME_BROKEN};
    json_open_object(json, NULL);
    write_ruling(ruling, text_of(error->message), json);
    json_open_array(json, "gates");
    json_open_object(json, NULL);
    json_write_string(json, "name", "step_time");
    write_ruling(ruling, text_of(error->message), json);
    json_close_object(json);
    json_close_array(json);
    json_close_object(json);
}

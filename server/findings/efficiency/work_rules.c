/* Kernels that do their work slowly, or need not do it. The members of an unfused pattern count
 * only in its own finding. */
#include <math.h>

#include "advice.h"
#include "affected.h"
#include "finding_rules.h"
#include "fix.h"
#include "npuscope/analysis/efficiency.h"

#define MIN_PEER_RATIO 0.01 /* These two are of kernel time. */
#define MIN_WASTE_RATIO 0.1
#define SLOW_FACTOR 0.5

enum {
    MAX_SLOW_KERNELS = 3
};

struct works {
    const struct work_row *rows;
    size_t count;
    double kernel_ns;
};

static struct works works_of(const struct capture *capture)
{
    struct works works = {0};
    if (capture) {
        works.rows = store_rows(capture->store, &work_row_table, &works.count);
        works.kernel_ns = (double)efficiency_of(capture).kernel_ns;
    }
    return works;
}

static int64_t own_ns(const struct work_row *row)
{
    return row->total_ns - row->unfused_ns;
}

static void show_row(struct finding *finding, const struct capture *capture, uint32_t index,
                     const struct work_row *row)
{
    finding_set_text(finding, "type", capture_string(capture, row->type));
    finding_set_text(finding, "shapes", capture_string(capture, row->input_shapes));
    finding_set_duration(finding, "time", row->total_ns / affected_device_count(capture));
    affected_show_slice(finding, index, row->slice, "The longest {type}", "耗时最长的 {type}");
    affected_show_table(finding, index, EVIDENCE_EFFICIENCY);
}

static bool is_judged(const struct work_row *row)
{
    return row->family != FAMILY_OTHER && row->bound == BOUND_COMPUTE && row->roof_ratio > 0;
}

struct best_rows {
    const struct work_row *of[FAMILY_COUNT][PRECISION_COUNT];
};

static struct best_rows best_rows_of(struct works works)
{
    struct best_rows best = {0};
    for (size_t i = 0; i < works.count; i++) {
        const struct work_row *row = &works.rows[i];
        const struct work_row **peer = &best.of[row->family][row->precision];
        if (is_judged(row) && (double)row->total_ns >= MIN_PEER_RATIO * works.kernel_ns &&
            (!*peer || row->roof_ratio > (*peer)->roof_ratio)) {
            *peer = row;
        }
    }
    return best;
}

static void describe_slow(struct finding *finding, const struct capture *capture,
                          const struct occurrence *worst)
{
    struct works works = works_of(capture);
    const struct work_row *row = &works.rows[worst->row];
    const struct work_row *peer = best_rows_of(works).of[row->family][row->precision];
    bool is_unaligned = row->unaligned_size > 0;
    json_write_string(&finding->subject, "type", capture_string(capture, row->type));
    json_write_string(&finding->subject, "input_shapes",
                      capture_string(capture, row->input_shapes));
    json_write_bool(&finding->subject, "unaligned", is_unaligned);
    show_row(finding, capture, worst->capture, row);
    finding_set_integer(finding, "count", row->count);
    finding_set_percent(finding, "ratio", row->roof_ratio);
    finding_set_percent(finding, "peer_ratio", fmin(peer->roof_ratio, 1));
    finding_set_text(finding, "peer_shapes", capture_string(capture, peer->input_shapes));
    finding_say(finding, FINDING_TITLE, "One shape of {type} runs at {ratio} of the chip's peak",
                "{type} 的一种 shape 只达到芯片峰值的 {ratio}");
    finding_say(finding, FINDING_DETAIL,
                "On {worst}, {shapes} takes {time} in {count} calls. The same kind of work reaches "
                "{peer_ratio} on {peer_shapes}.",
                "{worst} 上，{shapes} 调用 {count} 次，耗时 {time}。同类计算在 {peer_shapes} "
                "上可达 {peer_ratio}。");
    if (row->pipe) {
        finding_set_text(finding, "pipe", busy_pipe_names[row->pipe]);
        finding_say(finding, FINDING_DETAIL, "Its busiest pipe is {pipe}.",
                    "它最繁忙的流水是 {pipe}。");
    }
    if (is_unaligned) {
        int64_t multiple = row->aligned_multiple;
        finding_set_integer(finding, "size", row->unaligned_size);
        finding_set_integer(finding, "multiple", multiple);
        finding_set_integer(
            finding, "padded",
            number_add(row->unaligned_size, multiple - row->unaligned_size % multiple));
        finding_say(finding, FINDING_DETAIL, "Its dimension {size} is no multiple of {multiple}.",
                    "它的维度 {size} 不是 {multiple} 的整数倍。");
    }
    struct json_writer *change = fix_add(finding, "kernels");
    json_write_string(change, "type", capture_string(capture, row->type));
    json_write_string(change, "input_shapes", capture_string(capture, row->input_shapes));
    fix_save(finding, worst->capture, worst->lost_ns);
    advice_give(finding, worst->capture, FINDING_SLOW_KERNEL, is_unaligned ? "unaligned" : "");
}

void rule_slow_kernel(struct findings *findings)
{
    occurrence_list list = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        struct works works = works_of(capture);
        struct best_rows best = best_rows_of(works);
        for (uint32_t i = 0; i < works.count; i++) {
            const struct work_row *row = &works.rows[i];
            const struct work_row *peer =
                is_judged(row) ? best.of[row->family][row->precision] : NULL;
            double speed = peer ? row->roof_ratio / fmin(peer->roof_ratio, 1) : 1;
            if (speed < SLOW_FACTOR) {
                uint64_t key = text_hash(capture_text(capture, row->type)) ^
                               text_hash(capture_text(capture, row->input_shapes));
                affected_note(findings, &list,
                              (struct occurrence){key, (int64_t)((double)own_ns(row) * (1 - speed)),
                                                  index, i});
            }
        }
    }
    affected_draft_each(findings, &list, FINDING_SLOW_KERNEL, MAX_SLOW_KERNELS, describe_slow);
}

typedef bool (*row_test)(const struct capture *capture, const struct work_row *row);

/* `largest` may be NULL. */
static int64_t time_of(const struct capture *capture, row_test keep, uint32_t *largest)
{
    struct works works = works_of(capture);
    int64_t total_ns = 0;
    int64_t largest_ns = -1;
    for (uint32_t i = 0; i < works.count; i++) {
        if (keep(capture, &works.rows[i])) {
            total_ns = number_add(total_ns, own_ns(&works.rows[i]));
            if (largest && own_ns(&works.rows[i]) > largest_ns) {
                largest_ns = own_ns(&works.rows[i]);
                *largest = i;
            }
        }
    }
    return total_ns;
}

/* A kind of row that takes much of kernel time, and of which a fix saves `saved_ratio`. */
static void find_waste(struct findings *findings, enum finding_code code, row_test keep,
                       double saved_ratio, occurrence_describer describe)
{
    occurrence_list list = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        uint32_t largest = 0;
        double total_ns = (double)time_of(capture, keep, &largest);
        if (total_ns > 0 && total_ns >= MIN_WASTE_RATIO * works_of(capture).kernel_ns) {
            affected_note(findings, &list,
                          (struct occurrence){0, (int64_t)fmin(total_ns * saved_ratio, MAX_TIME_NS),
                                              index, largest});
        }
    }
    affected_draft_each(findings, &list, code, 1, describe);
}

static bool is_matrix(const struct capture *capture, const struct work_row *row)
{
    (void)capture;
    return row->family != FAMILY_OTHER;
}

static bool is_wide(const struct capture *capture, const struct work_row *row)
{
    return is_matrix(capture, row) &&
           (row->precision == PRECISION_FP32 || row->precision == PRECISION_TF32);
}

static bool is_exact_matmul(const struct capture *capture, const struct work_row *row)
{
    (void)capture;
    return row->family == FAMILY_MATMUL && row->precision == PRECISION_FP32;
}

static void describe_fp32(struct finding *finding, const struct capture *capture,
                          const struct occurrence *worst)
{
    struct works works = works_of(capture);
    int64_t wide_ns = time_of(capture, is_wide, NULL);
    struct text chip = capture_text(capture, efficiency_of(capture).chip);
    /* These have neither bf16 nor a faster form of fp32. */
    bool is_old = text_contains(chip, "V100") || text_contains(chip, "T4") ||
                  text_contains(chip, "910A") || text_contains(chip, "310P");
    show_row(finding, capture, worst->capture, &works.rows[worst->row]);
    finding_set_percent(finding, "ratio", (double)wide_ns / works.kernel_ns);
    finding_set_text(finding, "half", is_old ? "torch.float16" : "torch.bfloat16");
    finding_say(finding, FINDING_TITLE, "Matrix work in fp32 takes {ratio} of kernel time",
                "fp32 矩阵计算占 Kernel 耗时的 {ratio}");
    finding_say(
        finding, FINDING_DETAIL,
        "The largest part on {worst} is {type} of shape {shapes}, with {time}. In 16 bits it "
        "should take "
        "half as long.",
        "{worst} 上占比最大的是 {type}（{shapes}），耗时 {time}。改用 16 位后耗时预计减半。");
    advice_give(finding, worst->capture, FINDING_FP32_MATMUL,
                wide_ns < time_of(capture, is_matrix, NULL) / 2 ? "mixed" : "");
    for (enum precision precision = PRECISION_FP32; precision <= PRECISION_TF32; precision++) {
        json_write_string(fix_add(finding, "kernels"), "precision", precision_names[precision]);
        fix_scale(finding, 0.5);
    }
    if (!is_old && time_of(capture, is_exact_matmul, NULL) > wide_ns / 10) {
        advice_give(finding, worst->capture, FINDING_FP32_MATMUL, "exact");
    }
}

void rule_fp32_matmul(struct findings *findings)
{
    find_waste(findings, FINDING_FP32_MATMUL, is_wide, 0.5, describe_fp32);
}

static bool converts(const struct capture *capture, const struct work_row *row)
{
    return text_is_among_any_case(capture_text(capture, row->type),
                                  "cast transdata transpose transposed aten::copy_");
}

/* The largest row of the type that takes most time. */
static const struct work_row *main_conversion(const struct capture *capture)
{
    struct works works = works_of(capture);
    int64_t *type_ns = bulk_new(store_string_count(capture->store), sizeof *type_ns);
    const struct work_row *main_row = NULL;
    for (size_t i = works.count; i-- > 0;) {
        const struct work_row *row = &works.rows[i];
        if (converts(capture, row)) {
            type_ns[row->type] = number_add(type_ns[row->type], own_ns(row));
            main_row = !main_row || type_ns[row->type] >= type_ns[main_row->type] ? row : main_row;
        }
    }
    bulk_free(type_ns);
    return main_row;
}

static void say_origin(struct finding *finding, const struct capture *capture,
                       const struct work_row *row)
{
    const struct kernel *kernel = capture->kernels.items;
    while (kernel->work != row - works_of(capture).rows) {
        kernel++;
    }
    finding_set_text(finding, "from", capture_string(capture, kernel->input_types));
    finding_set_text(finding, "to", capture_string(capture, kernel->output_types));
    if (kernel->input_types && kernel->output_types &&
        text_is(capture_text(capture, row->type), "Cast")) {
        finding_say(finding, FINDING_DETAIL, "It turns {from} into {to}.",
                    "它把 {from} 转换为 {to}。");
    }
    if (kernel->operator_slice != NO_INDEX &&
        capture->slices.items[kernel->operator_slice].name != row->type) {
        finding_set_text(
            finding, "operator",
            capture_string(capture, capture->slices.items[kernel->operator_slice].name));
        finding_say(finding, FINDING_DETAIL, "It is launched by {operator}.",
                    "它由 {operator} 下发。");
    }
}

static const char *conversion_variant(const struct capture *capture, const struct work_row *row)
{
    struct text type = capture_text(capture, row->type);
    struct text types = capture_text(capture, row->input_types);
    struct text target = {0};
    struct text source = {0};
    bool changes_type = text_is(type, "aten::copy_") && text_split(&types, ';', &target) &&
                        text_split(&types, ';', &source) && !text_equals(target, source);
    return text_is(type, "TransData")              ? "TransData"
           : text_is(type, "Cast") || changes_type ? "Cast"
                                                   : "Transpose";
}

static void describe_conversion(struct finding *finding, const struct capture *capture,
                                const struct occurrence *worst)
{
    const struct work_row *row = main_conversion(capture);
    json_write_string(&finding->subject, "type", capture_string(capture, row->type));
    show_row(finding, capture, worst->capture, row);
    finding_set_percent(finding, "ratio",
                        (double)time_of(capture, converts, NULL) / works_of(capture).kernel_ns);
    finding_say(finding, FINDING_TITLE, "Changing layouts and types takes {ratio} of kernel time",
                "格式与类型转换占 Kernel 耗时的 {ratio}");
    finding_say(finding, FINDING_DETAIL,
                row->input_shapes
                    ? "The largest part on {worst} is {type} of shape {shapes}, with {time}."
                    : "The largest part on {worst} is {type}, with {time}.",
                row->input_shapes ? "{worst} 上占比最大的是 {type}（{shapes}），耗时 {time}。"
                                  : "{worst} 上占比最大的是 {type}，耗时 {time}。");
    say_origin(finding, capture, row);
    static const char *const types[] = {"Cast", "TransData", "Transpose*", "aten::copy_"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        json_write_string(fix_add(finding, "kernels"), "type", types[i]);
        fix_scale(finding, 0);
    }
    finding->fix.is_ideal = true;
    advice_give(finding, worst->capture, FINDING_LAYOUT_CONVERSION,
                conversion_variant(capture, row));
}

void rule_layout_conversion(struct findings *findings)
{
    find_waste(findings, FINDING_LAYOUT_CONVERSION, converts, 1, describe_conversion);
}

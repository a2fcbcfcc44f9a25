/* Rules about how a device computes: kernels on the AI CPU, a lowered clock, growing memory, and
 * kernels that never ended. */
#include <math.h>

#include "affected.h"
#include "finding_rules.h"
#include "npuscope/analysis/memory_use.h"
#include "npuscope/analysis/operators.h"
#include "npuscope/base/sort.h"
#include "npuscope/base/span.h"
#include "npuscope/model/warning.h"

enum {
    MAX_KERNELS_SHOWN = 3,
    MAX_DROPPING_TRACKS = 64, /* One for each die; each costs a pass over the kernels. */
    MIN_GROWING_STEPS = 3
};

/* The slow-rank finding that the only affected capture already has, if there is one. */
static struct finding *slow_rank_of(struct findings *findings, struct affected *affected)
{
    for (size_t i = 0; affected->captures.count == 1 && i < findings->drafts.count; i++) {
        struct finding *finding = findings->drafts.items[i];
        if (finding->slow_capture == affected->worst) {
            affected_set_worst(finding, affected->worst);
            array_free(&affected->captures);
            return finding;
        }
    }
    return NULL;
}

static struct finding *draft_or_extend(struct findings *findings, struct affected *affected,
                                       const char *code, struct phrase title)
{
    struct finding *finding = slow_rank_of(findings, affected);
    if (finding) {
        json_write_bool(&finding->subject, code, true);
        finding_retract(finding, FINDING_ACTION); /* It could only guess at the reason. */
    } else {
        finding = affected_draft(affected, findings, code, affected->worst_amount);
        finding_say_phrase(finding, FINDING_TITLE, title);
    }
    finding_set_duration(finding, "lost", affected->worst_amount);
    return finding;
}

/* Collectives are driven by AI CPU kernels of their own, which are no fallback. */
static bool is_fallback(const struct capture *capture, uint32_t core_type, uint32_t name)
{
    struct text core = capture_text(capture, core_type);
    return (text_is(core, "AI_CPU") || text_is(core, "AICPU") || text_is(core, "KERNEL_AICPU")) &&
           !text_ends_with(capture_text(capture, name), "AicpuKernel");
}

/* A fallback on a side stream costs nothing while other kernels run. */
static int64_t unhidden_fallback_ns(const struct capture *capture)
{
    struct work {
        struct span span;
        bool is_fallback;
    } *work = bulk_new(capture->kernels.count, sizeof *work);
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        work[i] = (struct work){{kernel->start_ns, kernel->start_ns + kernel->duration_ns},
                                is_fallback(capture, kernel->core_type, kernel->name)};
    }
    sort_items(work, capture->kernels.count, sizeof *work, sort_by_leading_int64, NULL);
    struct span_union fallbacks = {0};
    struct span_union others = {0};
    struct span_union alone = {0};
    for (size_t i = 0; i < capture->kernels.count; i++) {
        span_union_add(work[i].is_fallback ? &fallbacks : &others, work[i].span);
    }
    span_union_subtract(&fallbacks, &others, &alone);
    int64_t alone_ns = span_union_length_ns(&alone);
    array_free(&fallbacks);
    array_free(&others);
    array_free(&alone);
    bulk_free(work);
    return alone_ns;
}

static int64_t fallback_ns(const struct findings *findings, const struct capture *capture)
{
    size_t count;
    const struct kernel_total *totals =
        store_rows(capture->store, &kernel_total_tables[KERNELS_BY_TYPE], &count);
    int64_t total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_fallback(capture, totals[i].core_type, totals[i].name)) {
            total_ns = number_add(total_ns, totals[i].total_ns);
        }
    }
    /* The times of several devices cannot be laid over each other. */
    if (capture->devices.count > 1 || capture->kernels.count == 0) {
        return total_ns / affected_device_count(capture);
    }
    return findings_is_worthwhile(findings, total_ns) ? unhidden_fallback_ns(capture) : 0;
}

static void report_fallbacks(struct findings *findings, struct affected *affected)
{
    struct finding *finding = draft_or_extend(
        findings, affected, "ai_cpu_fallback",
        (struct phrase){{"Operators fall back to the AI CPU", "部分算子回退到 AI CPU 上执行"}});
    finding_say(finding, FINDING_DETAIL,
                "{worst} spent {lost} on the AI CPU while its AI Cores had nothing to do.",
                "{worst} 有 {lost} 仅在 AI CPU 上计算，其间 AI Core 处于空闲。");
    finding_say(finding, FINDING_ACTION,
                "The usual reason is a data type that the AI Core lacks, such as int64 or float64: "
                "cast to int32 or float32, or replace the operator by an equivalent one.",
                "常见原因是 AI Core 不支持该数据类型（如 int64、float64）："
                "请转换为 int32 或 float32，或改用等价算子。");
    const struct capture *capture = run_capture(findings->run, affected->worst);
    size_t count;
    const struct kernel_total *totals =
        store_rows(capture->store, &kernel_total_tables[KERNELS_BY_TYPE], &count);
    for (size_t i = 0, shown = 0; i < count && shown < MAX_KERNELS_SHOWN; i++) {
        if (!is_fallback(capture, totals[i].core_type, totals[i].name)) {
            continue;
        }
        finding_set_text(finding, "name", capture_string(capture, totals[i].name));
        finding_set_duration(finding, "time", totals[i].total_ns);
        if (shown++ == 0) {
            json_write_string(&finding->subject, "op_type",
                              capture_string(capture, totals[i].name));
            finding_say(finding, FINDING_DETAIL, "{name} takes the most, {time}.",
                        "耗时最多的是 {name}（{time}）。");
        }
        affected_show_slice(finding, affected->worst, totals[i].slice, "{name} on the AI CPU",
                            "AI CPU 上的 {name}");
    }
    affected_show_table(finding, affected->worst, EVIDENCE_OPERATORS);
}

static void apply_fallback_rule(struct findings *findings)
{
    struct affected affected = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        int64_t lost_ns = capture ? fallback_ns(findings, capture) : 0;
        if (findings_is_worthwhile(findings, lost_ns)) {
            affected_add(&affected, index, lost_ns);
        }
    }
    if (affected.captures.count > 0) {
        report_fallbacks(findings, &affected);
    }
}

static bool is_frequency(const struct capture *capture, const struct track *track)
{
    return track->is_counter && track->count > 0 &&
           text_starts_with(capture_text(capture, track->name), "AI Core Freq");
}

static double top_mhz(const struct capture *capture)
{
    double top = 0;
    for (size_t i = 0; i < capture->tracks.count; i++) {
        const struct track *track = &capture->tracks.items[i];
        for (size_t k = 0, count = is_frequency(capture, track) ? track->count : 0; k < count;
             k++) {
            top = fmax(top, capture->samples.items[track->first + k].value);
        }
    }
    return top;
}

struct slowdown {
    double lost_ns;
    double top_mhz;
    double lowest_mhz;
    double worst_lost_ns;
    uint32_t worst_slice;
};

/* Only kernels count: an idle device lowers its clock to save power, which costs nothing. */
static struct slowdown slowdown_on(const struct capture *capture, const struct track *track,
                                   double top, double drop_ratio)
{
    const struct sample *samples = capture->samples.items + track->first;
    struct slowdown slowdown = {0, top, top, 0, NO_INDEX};
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        size_t before = sort_count_below(samples, track->count, sizeof *samples,
                                         kernel->start_ns + kernel->duration_ns / 2 + 1);
        double mhz = before > 0 ? samples[before - 1].value : top;
        bool is_elsewhere = capture->devices.count > 1 && kernel->device != track->device;
        if (is_elsewhere || mhz <= 0 || mhz > top * (1 - drop_ratio)) {
            continue;
        }
        double lost_ns = (double)kernel->duration_ns * (1 - mhz / top);
        slowdown.lost_ns += lost_ns;
        slowdown.lowest_mhz = fmin(slowdown.lowest_mhz, mhz);
        if (lost_ns > slowdown.worst_lost_ns) {
            slowdown.worst_lost_ns = lost_ns;
            slowdown.worst_slice = kernel->slice;
        }
    }
    return slowdown;
}

static bool falls_to(const struct capture *capture, const struct track *track, double mhz)
{
    for (size_t i = 0; i < track->count; i++) {
        if (capture->samples.items[track->first + i].value <= mhz) {
            return true;
        }
    }
    return false;
}

static struct slowdown slowdown_of(const struct capture *capture, double top, double drop_ratio)
{
    struct slowdown worst = {0};
    for (size_t i = 0, judged = 0; i < capture->tracks.count && judged < MAX_DROPPING_TRACKS; i++) {
        const struct track *track = &capture->tracks.items[i];
        if (is_frequency(capture, track) && falls_to(capture, track, top * (1 - drop_ratio))) {
            struct slowdown own = slowdown_on(capture, track, top, drop_ratio);
            worst = own.lost_ns > worst.lost_ns ? own : worst;
            judged++;
        }
    }
    return worst;
}

static void report_frequency(struct findings *findings, struct affected *affected,
                             const struct slowdown *slowdown)
{
    struct finding *finding = draft_or_extend(
        findings, affected, "frequency_drop",
        (struct phrase){{"The AI Core frequency drops under load", "AI Core 在计算期间降频"}});
    json_write_real(&finding->subject, "lowest_mhz", slowdown->lowest_mhz);
    json_write_real(&finding->subject, "highest_mhz", slowdown->top_mhz);
    finding_set_real(finding, "lowest", slowdown->lowest_mhz);
    finding_set_real(finding, "top", slowdown->top_mhz);
    finding_say(finding, FINDING_DETAIL,
                "{worst} ran kernels at down to {lowest} MHz instead of {top} MHz, which made them "
                "up to {lost} longer.",
                "{worst} 执行 Kernel 时频率从 {top} MHz 最低降至 {lowest} MHz，最多因此多耗时 "
                "{lost}。");
    finding_say(finding, FINDING_ACTION,
                "Check the card's temperature and power with npu-smi info, then its cooling and "
                "power supply.",
                "用 npu-smi info 查看该卡的温度和功耗，并检查散热与供电。");
    affected_show_slice(finding, affected->worst, slowdown->worst_slice,
                        "A kernel at the lower frequency", "降频期间的 Kernel");
}

static void apply_frequency_rule(struct findings *findings)
{
    const struct run *run = findings->run;
    double top = 0;
    for (uint32_t index = 0; index < run->captures.count; index++) {
        const struct capture *capture = run_capture(run, index);
        top = capture ? fmax(top, top_mhz(capture)) : top;
    }
    struct affected affected = {0};
    struct slowdown worst = {0};
    for (uint32_t index = 0; top > 0 && index < run->captures.count; index++) {
        const struct capture *capture = run_capture(run, index);
        if (!capture) {
            continue;
        }
        struct slowdown own = slowdown_of(capture, top, findings->settings->frequency_drop_ratio);
        int64_t lost_ns = (int64_t)fmin(own.lost_ns, (double)MAX_TIME_NS);
        if (findings_is_worthwhile(findings, lost_ns) && affected_add(&affected, index, lost_ns)) {
            worst = own;
        }
    }
    if (affected.captures.count > 0) {
        report_frequency(findings, &affected, &worst);
    }
}

/* With inputs of varying size, memory rises and falls. A leak rises in nearly every step. */
static bool keeps_growing(const struct findings *findings, const struct capture *capture,
                          const struct memory_series *series)
{
    size_t count;
    const struct memory_step *steps = store_rows(capture->store, &memory_step_table, &count);
    size_t growing = 0;
    for (size_t i = 0; i < series->step_count; i++) {
        growing += steps[series->first_step + i].growth_bytes > 0;
    }
    return series->peak_allocated_bytes > 0 && growing >= MIN_GROWING_STEPS &&
           growing * 10 >= (size_t)series->step_count * 9 &&
           (double)series->growth_per_step_bytes >=
               (double)series->peak_allocated_bytes * findings->settings->memory_growth_ratio;
}

static void report_growth(struct findings *findings, struct affected *affected,
                          const struct memory_series *series)
{
    struct finding *finding = affected_draft(affected, findings, "memory_growth", 0);
    finding->severity = SEVERITY_MEDIUM;
    json_write_integer(&finding->subject, "growth_per_step_bytes", series->growth_per_step_bytes);
    finding_set_bytes(finding, "growth", series->growth_per_step_bytes);
    finding_set_bytes(finding, "peak", series->peak_allocated_bytes);
    finding_set_integer(finding, "steps", series->step_count);
    finding_say(finding, FINDING_TITLE, "Device memory grows by {growth} a step",
                "设备内存每个迭代增长 {growth}");
    finding_say(finding, FINDING_DETAIL,
                "On {worst}, allocated memory kept rising over {steps} steps, to a peak of {peak}. "
                "That costs no time yet, but the job will run out of memory if it goes on.",
                "{worst} 的已分配内存在 {steps} 个迭代中持续上升，峰值达 {peak}。"
                "目前不影响耗时，但持续下去会导致内存耗尽。");
    finding_say(finding, FINDING_ACTION,
                "Look among the blocks that are never released for tensors kept across steps, such "
                "as losses stored without detach(). A cache that fills by design is no fault.",
                "在未释放的内存块中查找跨迭代持有的张量，例如未经 detach() 就保存的 loss。"
                "若是按设计增长的缓存，则无需处理。");
    affected_show_table(finding, affected->worst, EVIDENCE_MEMORY);
}

static void apply_memory_rule(struct findings *findings)
{
    struct affected affected = {0};
    const struct memory_series *worst = NULL;
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        size_t count = 0;
        const struct memory_series *series =
            capture ? store_rows(capture->store, &memory_series_table, &count) : NULL;
        size_t i = 0;
        while (i < count && !keeps_growing(findings, capture, &series[i])) {
            i++;
        }
        if (i < count && affected_add(&affected, index, series[i].growth_per_step_bytes)) {
            worst = &series[i];
        }
    }
    if (worst) {
        report_growth(findings, &affected, worst);
    }
}

/* The earliest, since it holds up those behind it; or NO_INDEX. */
static uint32_t first_unfinished_kernel(const struct capture *capture)
{
    if (warning_count(capture->store, "unfinished_kernel") == 0) {
        return NO_INDEX;
    }
    const struct slice *slices = capture->slices.items;
    uint32_t first = NO_INDEX;
    for (uint32_t i = 0; i < capture->slices.count; i++) {
        if (slices[i].is_unfinished && slices[i].role == ROLE_KERNEL &&
            (first == NO_INDEX || slices[i].start_ns < slices[first].start_ns)) {
            first = i;
        }
    }
    return first;
}

static void report_unfinished(struct findings *findings, struct affected *affected, uint32_t kernel)
{
    struct finding *finding = affected_draft(affected, findings, "unfinished_kernel", 0);
    const struct capture *capture = run_capture(findings->run, affected->worst);
    const char *name = capture_string(capture, capture->slices.items[kernel].name);
    finding->severity = SEVERITY_MEDIUM; /* The collection may just have stopped first. */
    json_write_string(&finding->subject, "name", name);
    finding_set_text(finding, "name", name);
    finding_set_duration(finding, "time", affected->worst_amount);
    finding_say(finding, FINDING_TITLE, "The kernel {name} started and never ended",
                "Kernel {name} 启动后一直没有结束");
    finding_say(
        finding, FINDING_DETAIL,
        "The records of {worst} go on for {time} after its start. It hung or failed, or "
        "the collection stopped first.",
        "它启动后，{worst} 的记录又持续了 {time}。它可能卡死或出错，也可能是采集先结束了。");
    finding_say(finding, FINDING_ACTION,
                "Look for an AI Core error or a timeout in the process's log (plog). In a custom "
                "kernel, check loop bounds and that every wait has its signal.",
                "请在进程日志（plog）中查找 AI Core 错误或超时。"
                "若是自定义 Kernel，请检查循环边界，以及每个等待是否都有对应的信号。");
    affected_show_slice(finding, affected->worst, kernel, "{name} and its launch",
                        "{name} 及其下发调用");
}

static void apply_unfinished_rule(struct findings *findings)
{
    struct affected affected = {0};
    uint32_t worst = NO_INDEX;
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        uint32_t kernel = capture ? first_unfinished_kernel(capture) : NO_INDEX;
        if (kernel != NO_INDEX &&
            affected_add(&affected, index, capture->slices.items[kernel].duration_ns)) {
            worst = kernel;
        }
    }
    if (worst != NO_INDEX) {
        report_unfinished(findings, &affected, worst);
    }
}

void device_rules_apply(struct findings *findings)
{
    apply_fallback_rule(findings);
    apply_frequency_rule(findings);
    apply_memory_rule(findings);
    apply_unfinished_rule(findings);
}

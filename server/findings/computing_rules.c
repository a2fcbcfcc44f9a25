/* Rules about why a device computes slowly: kernels on the AI CPU, and a lowered clock. Either
 * adds to the finding about a slow rank, where there is one. */
#include <math.h>

#include "affected.h"
#include "finding_rules.h"
#include "fix.h"
#include "kernel_spans.h"
#include "npuscope/analysis/operators.h"
#include "npuscope/base/sort.h"

enum {
    MAX_KERNELS_SHOWN = 3,
    MAX_DROPPING_TRACKS = 64 /* One for each die; each costs a pass over the kernels. */
};

/* The slow-rank finding that the only affected capture already has, if there is one. */
static struct finding *slow_rank_of(struct findings *findings, struct affected *affected)
{
    struct finding *finding =
        affected->captures.count == 1
            ? ledger_claimed(&findings->ledger, affected->worst, ACCOUNT_COMPUTING).finding
            : NULL;
    if (finding) {
        affected_set_worst(finding, affected->worst);
        array_free(&affected->captures);
    }
    return finding;
}

static struct finding *draft_or_extend(struct findings *findings, struct affected *affected,
                                       enum finding_code code, struct phrase title)
{
    struct finding *finding = slow_rank_of(findings, affected);
    if (finding) {
        json_write_bool(&finding->subject, finding_code_names[code], true);
        finding_retract(finding, FINDING_ACTION); /* It could only guess at the reason. */
    } else {
        finding = affected_draft(affected, findings, code, affected->worst_amount);
        finding_say_phrase(finding, FINDING_TITLE, title);
    }
    finding_set_duration(finding, "lost", affected->worst_amount);
    return finding;
}

/* Collectives are driven by AI CPU kernels of their own, which are no fallback. */
static bool is_fallback(const struct capture *capture, uint32_t core_type, enum kernel_duty duty)
{
    struct text core = capture_text(capture, core_type);
    return (text_is(core, "AI_CPU") || text_is(core, "AICPU") || text_is(core, "KERNEL_AICPU")) &&
           duty == DUTY_COMPUTING;
}

static bool falls_back(const struct capture *capture, const struct kernel *kernel)
{
    return is_fallback(capture, kernel->core_type, kernel->duty);
}

static bool runs_as_usual(const struct capture *capture, const struct kernel *kernel)
{
    return !falls_back(capture, kernel);
}

static int64_t fallback_ns(const struct findings *findings, uint32_t index,
                           const struct capture *capture)
{
    size_t count;
    const struct kernel_total *totals =
        store_rows(capture->store, &kernel_total_tables[KERNELS_BY_TYPE], &count);
    int64_t total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_fallback(capture, totals[i].core_type, totals[i].duty)) {
            total_ns = number_add(total_ns, totals[i].total_ns);
        }
    }
    /* The times of several devices cannot be laid over each other. */
    if (capture->devices.count > 1 || capture->kernels.count == 0) {
        return total_ns / affected_device_count(capture);
    }
    /* A fallback on a side stream costs nothing while other kernels run. */
    return findings_is_worthwhile_on(findings, index, total_ns)
               ? kernel_spans_alone_ns(capture, falls_back, runs_as_usual)
               : 0;
}

static void report_fallbacks(struct findings *findings, struct affected *affected)
{
    struct finding *finding = draft_or_extend(
        findings, affected, FINDING_AI_CPU_FALLBACK,
        (struct phrase){{"Operators fall back to the AI CPU", "部分算子回退到 AI CPU 上执行"}});
    finding_say(
        finding, FINDING_DETAIL,
        "{worst} spent {lost}{in_steps} on the AI CPU while its AI Cores had nothing to do.",
        "{worst} {in_steps}有 {lost} 仅在 AI CPU 上计算，其间 AI Core 处于空闲。");
    finding_say(finding, FINDING_ACTION,
                "The usual reason is a data type that the AI Core lacks, such as int64 or float64: "
                "cast to int32 or float32, or replace the operator by an equivalent one.",
                "常见原因是 AI Core 不支持该数据类型（如 int64、float64）："
                "请转换为 int32 或 float32，或改用等价算子。");
    if (finding->code == FINDING_AI_CPU_FALLBACK) {
        json_write_string(fix_add(finding, "kernels"), "core_type", "*AI*CPU");
        fix_scale(finding, 0);
    }
    const struct capture *capture = run_capture(findings->run, affected->worst);
    size_t count;
    const struct kernel_total *totals =
        store_rows(capture->store, &kernel_total_tables[KERNELS_BY_TYPE], &count);
    for (size_t i = 0, shown = 0; i < count && shown < MAX_KERNELS_SHOWN; i++) {
        if (!is_fallback(capture, totals[i].core_type, totals[i].duty)) {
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

void rule_ai_cpu_fallback(struct findings *findings)
{
    struct affected affected = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        int64_t lost_ns = capture ? fallback_ns(findings, index, capture) : 0;
        if (findings_is_worthwhile_on(findings, index, lost_ns)) {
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
           text_starts_with(capture_text(capture, track->name), CORE_FREQUENCY_COUNTER);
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
    bool is_one = affected->captures.count == 1;
    struct finding *finding = draft_or_extend(
        findings, affected, FINDING_FREQUENCY_DROP,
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
    if (finding->code == FINDING_FREQUENCY_DROP) {
        fix_add(finding, "kernels");
        if (is_one) {
            fix_on_rank(finding, affected->worst);
        }
        fix_save(finding, affected->worst, finding->impact_ns);
    }
    affected_show_slice(finding, affected->worst, slowdown->worst_slice,
                        "A kernel at the lower frequency", "降频期间的 Kernel");
}

void rule_frequency_drop(struct findings *findings)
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
        if (findings_is_worthwhile_on(findings, index, lost_ns) &&
            affected_add(&affected, index, lost_ns)) {
            worst = own;
        }
    }
    if (affected.captures.count > 0) {
        report_frequency(findings, &affected, &worst);
    }
}

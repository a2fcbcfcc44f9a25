/* Kernels on the AI Cores that only exchange data, such as the dispatch to experts. Step time
 * counts them as computing, so nothing else would show them. */
#include "affected.h"
#include "finding_rules.h"
#include "fix.h"
#include "kernel_spans.h"
#include "npuscope/analysis/operators.h"

enum {
    MAX_NAMES = 3
};

static bool exchanges(const struct capture *capture, const struct kernel *kernel)
{
    (void)capture;
    return kernel->duty == DUTY_EXCHANGE;
}

static bool computes(const struct capture *capture, const struct kernel *kernel)
{
    return duty_counts_as_computing(kernel->duty) && !exchanges(capture, kernel);
}

static const struct kernel_total *next_type(const struct capture *capture, size_t *at)
{
    size_t count;
    const struct kernel_total *totals =
        store_rows(capture->store, &kernel_total_tables[KERNELS_BY_TYPE], &count);
    while (*at < count) {
        const struct kernel_total *total = &totals[(*at)++];
        if (total->duty == DUTY_EXCHANGE) {
            return total;
        }
    }
    return NULL;
}

/* The times of several devices, or of statistics alone, cannot be laid over each other. */
static int64_t exposed_ns(const struct capture *capture)
{
    int64_t total_ns = 0;
    size_t at = 0;
    for (const struct kernel_total *total; (total = next_type(capture, &at));) {
        total_ns = number_add(total_ns, total->total_ns);
    }
    return total_ns == 0 || capture->devices.count > 1 || capture->kernels.count == 0
               ? total_ns / affected_device_count(capture)
               : kernel_spans_alone_ns(capture, exchanges, computes);
}

static void report(struct findings *findings, struct affected *affected, int64_t impact_ns)
{
    const struct capture *capture = run_capture(findings->run, affected->worst);
    struct finding *finding =
        affected_draft(affected, findings, FINDING_COMMUNICATION_IN_KERNELS, impact_ns);
    finding_set_duration(finding, "exposed", -affected->worst_amount);
    finding_say(
        finding, FINDING_DETAIL,
        "{worst} spent {exposed}{in_steps} in kernels that exchange data with other ranks and wait "
        "for them, with nothing computed beside. Step time counts that as computing, as "
        "the vendor's tools do.",
        "{worst} {in_steps}有 {exposed} 仅在运行与其他 Rank 交换数据并等待它们的 Kernel。"
        "与厂商工具一致，这部分时间在迭代耗时中计入计算。");
    json_open_array(&finding->subject, "op_types");
    size_t at = 0;
    const struct kernel_total *total;
    for (size_t shown = 0; shown < MAX_NAMES && (total = next_type(capture, &at)); shown++) {
        json_write_string(&finding->subject, NULL, capture_string(capture, total->name));
        finding_set_text(finding, "name", capture_string(capture, total->name));
        finding_set_duration(finding, "time", total->total_ns);
        json_write_string(fix_add(finding, "kernels"), "type",
                          capture_string(capture, total->name));
        fix_scale(finding, 0);
        finding->fix.is_ideal = true;
        if (shown == 0) {
            finding_say(finding, FINDING_TITLE,
                        "Time that counts as computing is communication, in {name}",
                        "计入计算的时间中有一部分是通信，发生在 {name}");
        }
        finding_say(finding, FINDING_DETAIL, "{name} takes {time}.", "{name} 耗时 {time}。");
        affected_show_slice(finding, affected->worst, total->slice, "The longest {name}",
                            "耗时最长的 {name}");
    }
    json_close_array(&finding->subject);
    finding_say(finding, FINDING_ACTION,
                "Compare these kernels across ranks: the rank that spends least in them is the one "
                "that the others wait for. With experts, balance the tokens that each rank gets, "
                "or overlap the exchange with the shared experts or another micro-batch.",
                "请对比各 Rank 上这些 Kernel 的耗时：耗时最少的 Rank 就是被等待的那一个。"
                "若使用专家并行，请均衡各 Rank 的 token 数，"
                "或让数据交换与共享专家或另一个 micro-batch 并行。");
    affected_show_table(finding, affected->worst, EVIDENCE_OPERATORS);
}

/* As with exposed communication, what a rank has beyond the least of all is waiting for others. */
void rule_communication_in_kernels(struct findings *findings)
{
    struct affected affected = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        int64_t own_ns = capture ? exposed_ns(capture) : 0;
        if (own_ns > 0) {
            affected_add(&affected, index, -own_ns);
        }
    }
    if (affected.captures.count > 0 && findings_is_worthwhile(findings, -affected.worst_amount)) {
        report(findings, &affected, -affected.worst_amount);
    }
    array_free(&affected.captures);
}

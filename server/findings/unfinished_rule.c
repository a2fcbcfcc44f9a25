/* A kernel that started and never ended. */
#include "affected.h"
#include "finding_rules.h"
#include "npuscope/model/warning.h"

/* The earliest, since it holds up those behind it; or NO_INDEX. */
static uint32_t first_unfinished_kernel(const struct capture *capture)
{
    if (warning_count(capture->store, WARNING_UNFINISHED_KERNEL) == 0 &&
        warning_count(capture->store, WARNING_UNPAIRED_BEGIN) == 0) {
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
    struct finding *finding = affected_draft(affected, findings, FINDING_UNFINISHED_KERNEL, 0);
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

void rule_unfinished_kernel(struct findings *findings)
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

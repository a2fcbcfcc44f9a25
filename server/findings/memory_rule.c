/* Device memory that grows from step to step. */
#include "affected.h"
#include "finding_rules.h"
#include "npuscope/analysis/memory_use.h"

enum {
    MIN_GROWING_STEPS = 3
};

/* With inputs of varying size, memory rises and falls. A leak rises in nearly every step. */
static bool keeps_growing(const struct findings *findings, const struct capture *capture,
                          const struct memory_series *series)
{
    size_t count;
    const struct memory_step *steps = store_rows(capture->store, &memory_step_table, &count);
    size_t growing = 0;
    size_t known = 0;
    for (size_t i = 0; i < series->step_count; i++) {
        int64_t growth_bytes = steps[series->first_step + i].growth_bytes;
        growing += growth_bytes > 0;
        known += growth_bytes != NO_VALUE;
    }
    return series->peak_allocated_bytes > 0 && growing >= MIN_GROWING_STEPS &&
           growing * 10 >= known * 9 &&
           (double)series->growth_per_step_bytes >=
               (double)series->peak_allocated_bytes * findings->settings->memory_growth_ratio;
}

static void report_growth(struct findings *findings, struct affected *affected,
                          const struct memory_series *series)
{
    struct finding *finding = affected_draft(affected, findings, FINDING_MEMORY_GROWTH, 0);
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

void rule_memory_growth(struct findings *findings)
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

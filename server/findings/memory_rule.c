/* Device memory that grows from step to step. */
#include "affected.h"
#include "finding_rules.h"
#include "npuscope/analysis/memory_use.h"
#include "snapshot_rules.h"

enum {
    MIN_GROWING_STEPS = 3
};

/* With inputs of varying size, memory rises and falls. A leak rises in nearly every step. */
static bool is_leak(const struct findings *findings, size_t growing, size_t known,
                    int64_t growth_bytes, int64_t peak_bytes)
{
    return peak_bytes > 0 && growing >= MIN_GROWING_STEPS && growing * 10 >= known * 9 &&
           (double)growth_bytes >= (double)peak_bytes * findings->settings->memory_growth_ratio;
}

int64_t snapshot_leak_bytes(const struct findings *findings, const struct run_snapshot *row)
{
    const struct snapshot_device *device = &row->figures;
    return is_leak(findings, device->positive_rises, device->rises, device->growth_per_step_bytes,
                   device->peak_live_bytes)
               ? device->growth_per_step_bytes
               : 0;
}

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
    return is_leak(findings, growing, known, series->growth_per_step_bytes,
                   series->peak_allocated_bytes);
}

/* {worst} is set. */
static void describe_growth(struct finding *finding, int64_t growth_bytes, int64_t peak_bytes,
                            int64_t steps, bool has_run_out)
{
    finding->severity = SEVERITY_MEDIUM;
    json_write_integer(&finding->subject, "growth_per_step_bytes", growth_bytes);
    finding_set_bytes(finding, "growth", growth_bytes);
    finding_set_bytes(finding, "peak", peak_bytes);
    finding_set_integer(finding, "steps", steps);
    finding_say(finding, FINDING_TITLE, "Device memory grows by {growth} a step",
                "设备内存每个迭代增长 {growth}");
    finding_say(finding, FINDING_DETAIL,
                "On {worst}, allocated memory kept rising over {steps} steps, to a peak of {peak}.",
                "{worst} 的已分配内存在 {steps} 个迭代中持续上升，峰值达 {peak}。");
    if (!has_run_out) {
        finding_say(finding, FINDING_DETAIL,
                    "That costs no time yet, but the job will run out of memory if it goes on.",
                    "目前不影响耗时，但持续下去会导致内存耗尽。");
    }
    finding_say(finding, FINDING_ACTION,
                "Look among the blocks that are never released for tensors kept across steps, such "
                "as losses stored without detach(). A cache that fills by design is no fault.",
                "在未释放的内存块中查找跨迭代持有的张量，例如未经 detach() 就保存的 loss。"
                "若是按设计增长的缓存，则无需处理。");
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
    const struct run_snapshot *snapshot = snapshots_worst(findings, snapshot_leak_bytes);
    if (!worst && !snapshot) {
        return;
    }
    struct finding *finding = worst ? affected_draft(&affected, findings, FINDING_MEMORY_GROWTH, 0)
                                    : finding_add(findings, FINDING_MEMORY_GROWTH, 0);
    bool has_run_out = snapshot && snapshot->figures.oom_count > 0;
    if (worst) {
        describe_growth(finding, worst->growth_per_step_bytes, worst->peak_allocated_bytes,
                        worst->step_count, has_run_out);
        affected_show_table(finding, affected.worst, EVIDENCE_MEMORY);
    }
    if (snapshot) {
        snapshots_show(finding, snapshot, snapshot_leak_bytes);
        if (!worst) {
            snapshots_set_device(finding, "worst", snapshot);
            describe_growth(finding, snapshot->figures.growth_per_step_bytes,
                            snapshot->figures.peak_live_bytes, snapshot->figures.rises,
                            has_run_out);
        }
        snapshots_say_leaks(finding, snapshot);
    }
}

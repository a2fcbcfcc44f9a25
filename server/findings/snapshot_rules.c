/* Why a device ran out of memory, or reserves far more than it uses, by its allocator snapshot. */
#include "snapshot_rules.h"

#include "finding_rules.h"

#define MIN_UNUSED_BYTES (INT64_C(1) << 30)
#define MIN_UNUSED_RATIO 0.2
#define NEARLY_FULL_RATIO 0.05

enum {
    MAX_TOLD_SITES = 3
};

static const struct store *store_of(const struct findings *findings, const struct run_snapshot *row)
{
    return run_capture(findings->run, row->capture)->store;
}

const struct run_snapshot *snapshots_worst(const struct findings *findings, snapshot_weight weigh)
{
    size_t count;
    const struct run_snapshot *rows = store_rows(findings->run->store, &run_snapshot_table, &count);
    const struct run_snapshot *worst = NULL;
    for (size_t i = 0; i < count; i++) {
        worst = weigh(findings, &rows[i]) > (worst ? weigh(findings, worst) : 0) ? &rows[i] : worst;
    }
    return worst;
}

/* Device numbers repeat from host to host, so among several files the name tells them apart. */
void snapshots_set_device(struct finding *finding, const char *name, const struct run_snapshot *row)
{
    struct findings *findings = finding->owner;
    size_t count;
    const struct run_snapshot *rows = store_rows(findings->run->store, &run_snapshot_table, &count);
    while (count > 0 && rows[count - 1].capture == row->capture) {
        count--;
    }
    const char *path = store_string(findings->run->store, row->path);
    const char *file = count ? arena_format(&findings->arena, " (%s)", path) : "";
    finding_set_phrase(finding, name,
                       arena_format(&findings->arena, "device %u%s", row->figures.device, file),
                       arena_format(&findings->arena, "设备 %u%s", row->figures.device, file));
}

void snapshots_show(struct finding *finding, const struct run_snapshot *worst,
                    snapshot_weight weigh)
{
    struct findings *findings = finding->owner;
    const struct run *run = findings->run;
    size_t count;
    const struct run_snapshot *rows = store_rows(run->store, &run_snapshot_table, &count);
    int64_t others = -1;
    for (size_t i = 0; i < count; i++) {
        others += weigh(findings, &rows[i]) > 0;
    }
    json_write_index(&finding->subject, "device", worst->figures.device);
    json_write_string(&finding->subject, "artifact",
                      store_string(run->store, run->captures.items[worst->capture].id));
    snapshots_set_device(finding, "device", worst);
    if (others > 0 && !finding->last_detail.in[LANGUAGE_ENGLISH]) {
        finding->last_detail = (struct phrase){
            {arena_format(&findings->arena, "Other devices with the same trouble: %lld.",
                          (long long)others),
             arena_format(&findings->arena, "另有 %lld 个设备存在同样的问题。",
                          (long long)others)}};
    }
    struct evidence evidence = evidence_of(EVIDENCE_SNAPSHOT, worst->capture);
    evidence.item = arena_format(&findings->arena, "%u", worst->figures.device);
    finding_add_evidence(finding, &evidence, "The snapshot of {device}", "{device} 的内存快照");
}

static void set_site(struct finding *finding, const struct store *store, uint32_t site)
{
    if (site) {
        finding_set_text(finding, "site", store_string(store, site));
    } else {
        finding_set_phrase(finding, "site", "blocks with no recorded line", "未记录代码行的内存块");
    }
}

static void say_largest_sites(struct finding *finding, const struct run_snapshot *row)
{
    struct table_view sites =
        snapshot_rows_at(store_of(finding->owner, row), &snapshot_site_table,
                         (struct snapshot_place){row->figures.device, MOMENT_OUT_OF_MEMORY});
    for (size_t i = 0; i < sites.count && i < MAX_TOLD_SITES; i++) {
        const struct snapshot_site *site = table_row(&sites, i);
        set_site(finding, sites.store, site->call_site);
        finding_set_bytes(finding, "held", site->live_bytes);
        finding_say(finding, FINDING_DETAIL, "{held} was held by {site}.",
                    "{site} 占用了 {held}。");
    }
}

void snapshots_say_leaks(struct finding *finding, const struct run_snapshot *row)
{
    struct table_view leaks =
        snapshot_rows_at(store_of(finding->owner, row), &snapshot_leak_table,
                         (struct snapshot_place){row->figures.device, MOMENT_END});
    for (size_t i = 0; i < leaks.count && i < MAX_TOLD_SITES; i++) {
        const struct snapshot_leak *leak = table_row(&leaks, i);
        set_site(finding, leaks.store, leak->call_site);
        finding_set_bytes(finding, "kept", leak->growth_per_step_bytes);
        finding_say(finding, FINDING_DETAIL, "{kept} a step is kept from {site}.",
                    "每个迭代有 {kept} 来自 {site} 且未释放。");
    }
}

static void advise_against_gaps(struct finding *finding, const struct snapshot_device *device)
{
    static const struct phrase variables[] = {
        [ALLOCATOR_UNKNOWN] = {{"PYTORCH_NPU_ALLOC_CONF or PYTORCH_CUDA_ALLOC_CONF",
                                "PYTORCH_NPU_ALLOC_CONF 或 PYTORCH_CUDA_ALLOC_CONF"}},
        [ALLOCATOR_NPU] = {{"PYTORCH_NPU_ALLOC_CONF", "PYTORCH_NPU_ALLOC_CONF"}},
        [ALLOCATOR_CUDA] = {{"PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF"}},
    };
    if (device->is_expandable) {
        finding_say(finding, FINDING_ACTION,
                    "Its segments are expandable already. Call empty_cache() between phases that "
                    "use different sizes, or pad inputs to fewer shapes.",
                    "该设备已使用可扩展内存段。请在使用不同大小内存的阶段之间调用 "
                    "empty_cache()，或将输入补齐到较少的几种 shape。");
        return;
    }
    finding_set_phrase(finding, "variable", variables[device->allocator].in[LANGUAGE_ENGLISH],
                       variables[device->allocator].in[LANGUAGE_CHINESE]);
    finding_say(
        finding, FINDING_ACTION,
        "Set {variable} to expandable_segments:True. Where that is not supported, try "
        "max_split_size_mb:N there.",
        "请将 {variable} 设为 expandable_segments:True。若不支持，可改用 max_split_size_mb:N。");
    if (device->allocator != ALLOCATOR_CUDA) {
        finding_say(finding, FINDING_CAUTION,
                    "torch_npu refuses max_split_size_mb and garbage_collection_threshold beside "
                    "expandable segments.",
                    "torch_npu 不允许 max_split_size_mb、garbage_collection_threshold "
                    "与可扩展内存段同时使用。");
    }
}

static const struct snapshot_oom *last_oom(const struct findings *findings,
                                           const struct run_snapshot *row)
{
    struct table_view ooms = store_view(store_of(findings, row), &snapshot_oom_table, NULL);
    return row->figures.oom_count ? table_row(&ooms, row->figures.last_oom) : NULL;
}

#define WEIGH_OOM(function, its_cause)                                                             \
    static int64_t function(const struct findings *findings, const struct run_snapshot *row)       \
    {                                                                                              \
        const struct snapshot_oom *oom = last_oom(findings, row);                                  \
        return oom && oom->cause == (its_cause) ? oom->live_bytes + oom->needed_bytes : 0;         \
    }

WEIGH_OOM(weigh_limit, OOM_LIMIT)
WEIGH_OOM(weigh_fragmentation, OOM_FRAGMENTATION)
WEIGH_OOM(weigh_demand, OOM_DEMAND)

static void explain_oom(struct finding *finding, const struct run_snapshot *row,
                        const struct snapshot_oom *oom)
{
    int64_t gaps_bytes = oom->reserved_bytes - oom->live_bytes;
    finding_set_bytes(finding, "gaps", gaps_bytes);
    finding_set_bytes(finding, "lacking", oom->needed_bytes - oom->device_free_bytes - gaps_bytes);
    bool leaks = snapshot_leak_bytes(finding->owner, row) > 0;
    if (leaks) {
        snapshots_say_leaks(finding, row);
        finding_set_bytes(finding, "growth", row->figures.growth_per_step_bytes);
        finding_say(finding, FINDING_ACTION,
                    "Stop the growth of {growth} a step first: release or detach() what those "
                    "lines keep. Anything else only delays the failure.",
                    "请先消除每个迭代 {growth} 的增长：释放或 detach() "
                    "这些代码行持有的张量。其他措施只会推迟失败。");
    }
    if (oom->cause == OOM_LIMIT) {
        finding_say(finding, FINDING_TITLE, "{device} ran out of memory although {free} was free",
                    "{device} 内存不足，但设备上仍有 {free} 空闲");
        finding_say(
            finding, FINDING_ACTION,
            "The process is not allowed to use it: look for set_per_process_memory_fraction().",
            "该进程被限制使用这部分内存：请检查 set_per_process_memory_fraction()。");
    } else if (oom->cause == OOM_FRAGMENTATION) {
        finding_say(finding, FINDING_TITLE,
                    "{device} ran out of memory with {gaps} unused, but in pieces",
                    "{device} 内存不足：仍有 {gaps} 未使用，但都是碎片");
        advise_against_gaps(finding, &row->figures);
        if ((double)gaps_bytes < NEARLY_FULL_RATIO * (double)oom->reserved_bytes) {
            finding_say(finding, FINDING_ACTION,
                        "The device is nearly full anyway, so use a smaller batch or recompute "
                        "activations too.",
                        "设备内存本身也已接近用满，请同时减小 batch 或使用激活重计算。");
        }
    } else {
        finding_say(finding, FINDING_TITLE, "{device} ran out of memory, {lacking} short",
                    "{device} 内存不足，还差 {lacking}");
        if (leaks) {
            return;
        }
        finding_say(
            finding, FINDING_ACTION,
            "Shed at least {lacking}: use a smaller batch, recompute activations, or shard "
            "the model and optimizer. Check that no other process holds memory on the device.",
            "请至少减少 {lacking}：减小 "
            "batch、使用激活重计算，或切分模型与优化器。同时确认没有其他进程占用该设备的内存。");
        finding_say(finding, FINDING_CAUTION,
                    "That gets past this request; the rest of the step may need more.",
                    "这只能满足本次申请；该迭代的后续部分可能还需要更多内存。");
    }
}

void rule_out_of_memory(struct findings *findings)
{
    static const snapshot_weight weights[] = {weigh_demand, weigh_fragmentation, weigh_limit};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        const struct run_snapshot *row = snapshots_worst(findings, weights[i]);
        if (!row) {
            continue;
        }
        const struct snapshot_oom *oom = last_oom(findings, row);
        struct finding *finding = finding_add(findings, FINDING_OUT_OF_MEMORY, 0);
        finding->severity = SEVERITY_CRITICAL;
        snapshots_show(finding, row, weights[i]);
        json_write_string(&finding->subject, "cause", oom_cause_names[oom->cause]);
        finding_set_bytes(finding, "request", oom->request_bytes);
        finding_set_bytes(finding, "live", oom->live_bytes);
        finding_set_bytes(finding, "reserved", oom->reserved_bytes);
        finding_set_bytes(finding, "free", oom->device_free_bytes);
        finding_say(finding, FINDING_DETAIL,
                    "A request for {request} failed with {live} allocated, {reserved} reserved and "
                    "{free} left on the device.",
                    "申请 {request} 失败，当时已分配 {live}，已预留 {reserved}，设备剩余 {free}。");
        if (oom->call_site) {
            set_site(finding, store_of(findings, row), oom->call_site);
            finding_say(finding, FINDING_DETAIL, "It came from {site}.", "该申请来自 {site}。");
        }
        say_largest_sites(finding, row);
        explain_oom(finding, row, oom);
    }
}

/* If the most was reserved before the history began, what it was for is not known. */
static int64_t weigh_unused(const struct findings *findings, const struct run_snapshot *row)
{
    (void)findings;
    const struct snapshot_device *device = &row->figures;
    int64_t unused_bytes = device->peak_reserved_bytes - device->peak_live_bytes;
    return device->peak_reserved_bytes > device->first_reserved_bytes &&
                   unused_bytes >= MIN_UNUSED_BYTES &&
                   (double)unused_bytes >= MIN_UNUSED_RATIO * (double)device->peak_reserved_bytes
               ? unused_bytes
               : 0;
}

void snapshots_set_peaks(struct finding *finding, const struct run_snapshot *row)
{
    finding_set_bytes(finding, "peak", row->figures.peak_live_bytes);
    finding_set_bytes(finding, "reserved", row->figures.peak_reserved_bytes);
}

void rule_fragmentation(struct findings *findings)
{
    const struct run_snapshot *row = snapshots_worst(findings, weigh_unused);
    if (!row) {
        return;
    }
    struct finding *finding = finding_add(findings, FINDING_FRAGMENTATION, 0);
    finding->severity = SEVERITY_LOW;
    snapshots_show(finding, row, weigh_unused);
    snapshots_set_peaks(finding, row);
    finding_set_bytes(finding, "unused", weigh_unused(findings, row));
    finding_say(finding, FINDING_TITLE, "{device} reserves {unused} more than it ever uses",
                "{device} 预留的内存比实际用量峰值多 {unused}");
    finding_say(
        finding, FINDING_DETAIL,
        "It reserved up to {reserved} for a peak of {peak} allocated. That costs no time, "
        "but leaves less room for a larger batch.",
        "预留最多达 {reserved}，而已分配峰值为 {peak}。这不影响耗时，但会挤占增大 batch 的空间。");
    advise_against_gaps(finding, &row->figures);
}

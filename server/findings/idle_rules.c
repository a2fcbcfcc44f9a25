/* One finding for each cause that keeps a device idle for long, with its worst culprits. */
#include "affected.h"
#include "finding_rules.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/analysis/structure.h"

enum {
    MAX_CULPRITS_SHOWN = 3
};

static const struct idle_rule {
    enum finding_code code;
    bool is_ordinary; /* Every job has some, so it must pass the higher bar of `idle_ratio`. */
    struct phrase title;
    struct phrase reason;
    struct phrase action;
    struct phrase action_with_graphs; /* If that differs where most kernels come from graphs. */
} rules[IDLE_CAUSE_COUNT] = {
    [IDLE_HOST] =
        {FINDING_HOST_BOUND,
         true,
         {{"The host launches work too slowly to keep the device busy",
           "Host 下发过慢，设备处于等待状态"}},
         {{"the host had not yet launched the next kernel", "Host 尚未下发下一个 Kernel"}},
         {{"Give the device more work per launch: larger batches, fused operators and optimizers, "
           "or graph mode. Move Python work out of the step, and pin each process to its own "
           "cores (CPU_AFFINITY_CONF on Ascend).",
           "提高每次下发的计算量：增大 batch、使用融合算子和融合优化器，或改用图模式。"
           "将 Python 逻辑移出迭代，并为各进程绑核（昇腾上可设置 CPU_AFFINITY_CONF）。"}},
         {{"Most kernels are already replayed from graphs, so shorten what the host does between "
           "replays, or prepare the next one while this one runs.",
           "大部分 Kernel 已通过图回放执行，因此应缩短 Host 在两次回放之间的工作，"
           "或在本次回放期间准备下一次。"}}},
    [IDLE_SYNCHRONIZATION] =
        {FINDING_SYNCHRONIZATION,
         false,
         {{"Synchronization lets the device run out of work", "同步操作导致设备任务断流"}},
         {{"the host had waited for the device to finish and had nothing queued",
           "Host 阻塞等待设备完成，队列中没有后续任务"}},
         {{"Keep values on the device: avoid item(), cpu(), printing or branching on tensors, and "
           "explicit synchronize() inside the step. Read metrics only every few steps.",
           "让数据留在设备上：避免在迭代内调用 item()、cpu()、synchronize()，"
           "也不要打印张量或以张量作分支条件。指标可每隔若干迭代再读取。"}}},
    [IDLE_COMPILATION] =
        {FINDING_COMPILATION,
         false,
         {{"The device waits while operators are compiled", "算子在线编译使设备等待"}},
         {{"the host was compiling", "Host 正在编译算子"}},
         {{"Use prebuilt kernels (torch.npu.set_compile_mode(jit_compile=False) on Ascend), or pad "
           "inputs to a few fixed shapes. If only the first steps compile, profile after more "
           "warm-up.",
           "改用预编译的二进制算子（昇腾上设置 torch.npu.set_compile_mode(jit_compile=False)），"
           "或将输入补齐到少数几种固定 shape。若只有最初几个迭代在编译，请增加预热后再采集。"}}},
    [IDLE_DATA_LOADING] =
        {FINDING_DATA_LOADING,
         false,
         {{"The device waits for the data loader", "数据加载过慢，设备在等待数据"}},
         {{"the host was waiting for the next batch", "Host 在等待下一个 batch"}},
         {{"Raise num_workers and prefetch_factor, set pin_memory and persistent_workers, and keep "
           "the data decoded on fast local storage.",
           "调大 num_workers 和 prefetch_factor，开启 pin_memory 与 persistent_workers，"
           "并将预处理后的数据放在高速本地存储上。"}}},
    [IDLE_GARBAGE_COLLECTION] =
        {FINDING_GARBAGE_COLLECTION,
         false,
         {{"Python's garbage collector stalls the device", "Python 垃圾回收使设备停顿"}},
         {{"Python was collecting garbage", "Python 正在进行垃圾回收"}},
         {{"Call gc.freeze() after setup, or gc.disable() and then gc.collect() at the same step "
           "on every rank, so that the pauses coincide.",
           "初始化完成后调用 gc.freeze()；或调用 gc.disable()，再让所有 Rank 在同一迭代"
           "执行 gc.collect()，使停顿同时发生。"}}},
    [IDLE_GRAPH_CAPTURE] =
        {FINDING_GRAPH_CAPTURE,
         false,
         {{"The profile shows a graph being captured", "采集期间正在捕获图"}},
         {{"a graph was being captured, when launches are recorded and nothing runs",
           "正在捕获图，此时下发的任务只被记录而不执行"}},
         {{"This is normally paid once. Profile after all graphs are captured, to see the steady "
           "state. If captures recur, pad inputs to the shapes that have graphs.",
           "这通常只发生一次。请在所有图捕获完成后再采集，以观察稳态。"
           "若捕获反复发生，请将输入补齐到已有图的 shape。"}}},
    [IDLE_PROFILER] =
        {FINDING_PROFILER_OVERHEAD,
         false,
         {{"The profiler itself stalls the device", "profiler 自身使设备停顿"}},
         {{"the profiler held up a launch", "profiler 阻塞了下发"}},
         {{"The job does not pay this when it is not profiled. Give the profiler a warm-up step, "
           "and leave such steps out of comparisons.",
           "不采集时任务没有这部分开销。请为 profiler 设置预热迭代，比较时排除这类迭代。"}}},
    [IDLE_COPY] = {FINDING_BLOCKING_COPY,
                   true,
                   {{"Computing stops for memory copies", "内存拷贝阻塞了计算"}},
                   {{"data was being copied", "正在拷贝数据"}},
                   {{"Copy from pinned memory with non_blocking=True, on a stream of its own and "
                     "one step ahead. Create constant tensors on the device once.",
                     "使用锁页内存并设置 non_blocking=True，在独立的 Stream 上提前一个迭代拷贝。"
                     "常量张量只在设备上创建一次。"}}},
    [IDLE_STREAM_WAIT] =
        {FINDING_STREAM_WAIT,
         true,
         {{"Streams wait for each other while nothing runs", "Stream 相互等待，设备空转"}},
         {{"work that had been launched was waiting for an event on another stream",
           "已下发的任务在等待其他 Stream 的事件"}},
         {{"Record events earlier or wait for them later, and drop waits that no data depends on.",
           "尽早记录事件、尽晚等待事件，并去掉没有数据依赖的等待。"}}},
    [IDLE_LAUNCH_OVERHEAD] =
        {FINDING_LAUNCH_OVERHEAD,
         true,
         {{"Short gaps between kernels add up", "Kernel 之间的调度间隙累计过长"}},
         {{"it was starting kernels that were already queued", "设备在调度已入队的 Kernel"}},
         {{"Run fewer, larger kernels: fuse small operators or use graph mode. Collecting hardware "
           "counters widens these gaps, so check with l2_cache and aic_metrics off.",
           "减少 Kernel 数量：融合小算子或改用图模式。采集硬件计数器会放大这些间隙，"
           "可关闭 l2_cache 和 aic_metrics 后再确认。"}},
         {{"Most kernels are already replayed from graphs, so only fewer, larger kernels close "
           "these gaps: fuse small operators.",
           "大部分 Kernel 已通过图回放执行，只有减少 Kernel "
           "数量才能缩小这些间隙：请融合小算子。"}}},
    [IDLE_UNKNOWN] =
        {FINDING_UNEXPLAINED_IDLE,
         true,
         {{"The device is idle, and the profile does not show why",
           "设备存在空闲，但采集数据不足以说明原因"}},
         {{"of something that the profile does not show", "采集数据中没有相关记录"}},
         {{"Upload the timeline, recorded with both host and device activities. If this one has "
           "both, look for another process that shares the device.",
           "请上传同时采集了 Host 和设备活动的时间线。"
           "若已具备，请检查是否有其他进程在共用该设备。"}}},
};

static void show_culprit(struct finding *finding, uint32_t index, const struct capture *capture,
                         const struct idle_culprit *culprit, bool is_first)
{
    size_t count;
    const struct idle_gap *gaps = store_rows(capture->store, &idle_gap_table, &count);
    const struct idle_part *parts = store_rows(capture->store, &idle_part_table, &count);
    const struct idle_part *part = &parts[culprit->longest_part];
    const char *name = capture_string(capture, culprit->name);
    const char *call_site = capture_string(capture, culprit->call_site);
    finding_set_text(finding, "name", name);
    finding_set_text(finding, "site", call_site);
    finding_set_duration(finding, "time", culprit->total_ns);
    finding_set_duration(finding, "longest", part->duration_ns);
    if (is_first) {
        json_write_string(&finding->subject, "name", *name ? name : NULL);
        json_write_string(&finding->subject, "call_site", *call_site ? call_site : NULL);
    }
    if (is_first && *name && *call_site && culprit->name != culprit->call_site) {
        finding_say(finding, FINDING_DETAIL,
                    "The largest part, {time}, goes back to {name} at {site}.",
                    "其中最大的一部分（{time}）源于 {name}，调用位置为 {site}。");
    } else if (is_first && *name) {
        finding_say(finding, FINDING_DETAIL, "The largest part, {time}, goes back to {name}.",
                    "其中最大的一部分（{time}）源于 {name}。");
    } else if (is_first && *call_site) {
        finding_say(finding, FINDING_DETAIL,
                    "The largest part, {time}, is Python between operators, at {site}.",
                    "其中最大的一部分（{time}）是算子之间的 Python 代码，位置为 {site}。");
    } else if (is_first && culprit->cause == IDLE_HOST) {
        finding_say(finding, FINDING_DETAIL,
                    "The largest part, {time}, passes between the calls that were recorded.",
                    "其中最大的一部分（{time}）发生在已记录的调用之间。");
    }
    uint32_t slices[] = {part->slice, gaps[part->gap].next_slice};
    struct evidence evidence = evidence_of(EVIDENCE_SLICES, index);
    evidence.slices = slices;
    evidence.slice_count = COUNT_OF(slices);
    evidence.start_ns = part->start_ns;
    evidence.end_ns = part->start_ns + part->duration_ns;
    finding_add_evidence(finding, &evidence,
                         *name ? "Idle for {longest}: {name}" : "Idle for {longest}",
                         *name ? "{longest} 的空闲：{name}" : "{longest} 的空闲");
}

int64_t idle_rules_time_ns(const struct capture *capture, enum idle_cause cause)
{
    return idle_cause_total_ns(capture, cause, false) / affected_device_count(capture);
}

/* Of the kind of iteration that takes most time. */
static bool mostly_replays_graphs(const struct capture *capture)
{
    size_t count;
    const struct kind_summary *kinds = store_rows(capture->store, &kind_summary_table, &count);
    return count > 0 && kinds[0].graph_ratio > 0.5;
}

static void say_graph_mode_is_off(struct finding *finding, const struct capture *capture)
{
    const struct kind_summary *decodes = structure_kind_of(capture, KIND_DECODE);
    if (decodes && decodes->graph_ratio < 0.5) {
        finding_set_percent(finding, "replayed", decodes->graph_ratio);
        finding_say(
            finding, FINDING_ACTION,
            "Graph mode is off: decodes replay {replayed} of their kernels. Turn it on first, by "
            "dropping enforce_eager in vLLM or --disable-cuda-graph in SGLang.",
            "图模式未开启：Decode 只有 {replayed} 的 Kernel 通过图回放。请先开启它，例如去掉 vLLM "
            "的 enforce_eager 或 SGLang 的 --disable-cuda-graph。");
    }
}

void idle_rules_explain(struct finding *finding, uint32_t index, enum idle_cause cause)
{
    const struct idle_rule *rule = &rules[cause == IDLE_UNRECORDED ? IDLE_UNKNOWN : cause];
    const struct capture *capture = run_capture(finding->owner->run, index);
    int64_t idle_ns = idle_rules_time_ns(capture, cause);
    affected_set_worst(finding, index);
    finding_set_duration(finding, "idle", idle_ns);
    finding_set_percent(finding, "idle_share",
                        (double)idle_ns / (double)finding->owner->capture_ns[index]);
    finding_set_phrase(finding, "reason", rule->reason.in[LANGUAGE_ENGLISH],
                       rule->reason.in[LANGUAGE_CHINESE]);
    finding_say(finding, FINDING_DETAIL,
                "{worst} was idle for {idle} ({idle_share} of the time) because {reason}.",
                "{worst} 空闲了 {idle}（占总时长的 {idle_share}），原因：{reason}。");
    if (cause == IDLE_HOST || cause == IDLE_LAUNCH_OVERHEAD) {
        say_graph_mode_is_off(finding, capture);
    }
    bool has_graphs =
        rule->action_with_graphs.in[LANGUAGE_ENGLISH] && mostly_replays_graphs(capture);
    finding_say_phrase(finding, FINDING_ACTION,
                       has_graphs ? rule->action_with_graphs : rule->action);

    size_t count;
    const struct idle_culprit *culprits = store_rows(capture->store, &idle_culprit_table, &count);
    bool has_stacks = false;
    for (size_t i = 0, shown = 0; i < count && shown < MAX_CULPRITS_SHOWN; i++) {
        if (culprits[i].cause == cause && !culprits[i].is_last_wait) {
            show_culprit(finding, index, capture, &culprits[i], shown++ == 0);
            has_stacks |= culprits[i].call_site != 0;
        }
    }
    if (cause == IDLE_HOST && has_stacks) {
        finding_say(finding, FINDING_ACTION,
                    "Recording Python stacks slows the host, so check again without them "
                    "(with_stack=False).",
                    "采集 Python 调用栈本身会拖慢 Host，请用 with_stack=False 再确认一次。");
    }
    affected_show_table(finding, index, EVIDENCE_IDLE);
}

static void apply(struct findings *findings, enum idle_cause cause)
{
    const struct idle_rule *rule = &rules[cause];
    struct affected affected = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        int64_t lost_ns = capture ? ledger_left_ns(&findings->ledger, index, ACCOUNT_IDLE,
                                                   idle_rules_time_ns(capture, cause))
                                  : 0;
        if (findings_is_worthwhile_on(findings, index, lost_ns) &&
            (!rule->is_ordinary ||
             findings_share_on(findings, index, lost_ns) >= findings->settings->idle_ratio)) {
            affected_add(&affected, index, lost_ns);
        }
    }
    if (affected.captures.count > 0) {
        struct finding *finding =
            affected_draft(&affected, findings, rule->code, affected.worst_amount);
        finding_say_phrase(finding, FINDING_TITLE, rule->title);
        idle_rules_explain(finding, affected.worst, cause);
    }
}

void rule_idle(struct findings *findings)
{
    /* What only looks idle is a warning, and no loss. */
    for (enum idle_cause cause = 0; cause < IDLE_UNRECORDED; cause++) {
        apply(findings, cause);
    }
}

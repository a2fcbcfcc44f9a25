/* One finding for each cause that keeps a device idle for long, with its worst culprits. */
#include "affected.h"
#include "finding_rules.h"
#include "fix.h"
#include "npuscope/analysis/efficiency.h"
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
} rules[IDLE_CAUSE_COUNT] = {
    [IDLE_HOST] = {FINDING_HOST_BOUND,
                   true,
                   {{"The host launches work too slowly to keep the device busy",
                     "Host 下发过慢，设备处于等待状态"}},
                   {{"the host had not yet launched the next kernel",
                     "Host 尚未下发下一个 Kernel"}}},
    [IDLE_SYNCHRONIZATION] =
        {FINDING_SYNCHRONIZATION,
         false,
         {{"Synchronization lets the device run out of work", "同步操作导致设备任务断流"}},
         {{"the host had waited for the device to finish and had nothing queued",
           "Host 阻塞等待设备完成，队列中没有后续任务"}}},
    [IDLE_COMPILATION] = {FINDING_COMPILATION,
                          false,
                          {{"The device waits while operators are compiled",
                            "算子在线编译使设备等待"}},
                          {{"the host was compiling", "Host 正在编译算子"}}},
    [IDLE_DATA_LOADING] =
        {FINDING_DATA_LOADING,
         false,
         {{"The device waits for the data loader", "数据加载过慢，设备在等待数据"}},
         {{"the host was waiting for the next batch", "Host 在等待下一个 batch"}}},
    [IDLE_GARBAGE_COLLECTION] = {FINDING_GARBAGE_COLLECTION,
                                 false,
                                 {{"Python's garbage collector stalls the device",
                                   "Python 垃圾回收使设备停顿"}},
                                 {{"Python was collecting garbage", "Python 正在进行垃圾回收"}}},
    [IDLE_GRAPH_CAPTURE] =
        {FINDING_GRAPH_CAPTURE,
         false,
         {{"The profile shows a graph being captured", "采集期间正在捕获图"}},
         {{"a graph was being captured, when launches are recorded and nothing runs",
           "正在捕获图，此时下发的任务只被记录而不执行"}}},
    [IDLE_PROFILER] = {FINDING_PROFILER_OVERHEAD,
                       false,
                       {{"The profiler itself stalls the device", "profiler 自身使设备停顿"}},
                       {{"the profiler held up a launch", "profiler 阻塞了下发"}}},
    [IDLE_COPY] = {FINDING_BLOCKING_COPY,
                   true,
                   {{"Computing stops for memory copies", "内存拷贝阻塞了计算"}},
                   {{"data was being copied", "正在拷贝数据"}}},
    [IDLE_STREAM_WAIT] =
        {FINDING_STREAM_WAIT,
         true,
         {{"Streams wait for each other while nothing runs", "Stream 相互等待，设备空转"}},
         {{"work that had been launched was waiting for an event on another stream",
           "已下发的任务在等待其他 Stream 的事件"}}},
    [IDLE_LAUNCH_OVERHEAD] =
        {FINDING_LAUNCH_OVERHEAD,
         true,
         {{"Short gaps between kernels add up", "Kernel 之间的调度间隙累计过长"}},
         {{"it was starting kernels that were already queued", "设备在调度已入队的 Kernel"}}},
    [IDLE_UNKNOWN] = {FINDING_UNEXPLAINED_IDLE,
                      true,
                      {{"The device is idle, and the profile does not show why",
                        "设备存在空闲，但采集数据不足以说明原因"}},
                      {{"of something that was not recorded", "采集数据中没有相关记录"}}},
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

void idle_rules_explain(struct finding *finding, uint32_t index, enum idle_cause cause)
{
    const struct idle_rule *rule = &rules[cause == IDLE_UNRECORDED ? IDLE_UNKNOWN : cause];
    const struct capture *capture = run_capture(finding->owner->run, index);
    int64_t idle_ns = idle_rules_time_ns(capture, cause);
    affected_set_worst(finding, index);
    finding_set_duration(finding, "idle", idle_ns);
    finding_set_percent(finding, "idle_share",
                        (double)idle_ns / (double)finding->owner->periods[index].ns);
    finding_set_phrase(finding, "reason", rule->reason.in[LANGUAGE_ENGLISH],
                       rule->reason.in[LANGUAGE_CHINESE]);
    finding_say(
        finding, FINDING_DETAIL,
        "{worst} was idle for {idle}{in_steps} ({idle_share} of the time) because {reason}.",
        "{worst} {in_steps}空闲了 {idle}（占总时长的 {idle_share}），原因：{reason}。");
    idle_advice_give(finding, index, cause, rule->code);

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
        finding_say(finding, FINDING_CAUTION,
                    "Recording Python stacks slows the host, so check again without them "
                    "(with_stack=False).",
                    "采集 Python 调用栈本身会拖慢 Host，请用 with_stack=False 再确认一次。");
    }
    affected_show_table(finding, index, EVIDENCE_IDLE);
}

static void state_fix(struct finding *finding, const struct capture *capture, enum idle_cause cause)
{
    size_t count;
    const struct idle_culprit *culprit = store_rows(capture->store, &idle_culprit_table, &count);
    finding->fix.is_ideal = cause == IDLE_HOST || cause == IDLE_LAUNCH_OVERHEAD ||
                            cause == IDLE_COPY || cause == IDLE_UNKNOWN;
    finding->fix.is_for_rare_events = cause == IDLE_COMPILATION || cause == IDLE_GARBAGE_COLLECTION;
    if (cause == IDLE_COMPILATION || cause == IDLE_GARBAGE_COLLECTION ||
        cause == IDLE_DATA_LOADING) {
        json_write_string(fix_add(finding, "host"), "activity", idle_cause_names[cause]);
        fix_scale(finding, 0);
    } else if (finding->fix.is_ideal) {
        fix_add(finding, cause == IDLE_HOST ? "host" : cause == IDLE_COPY ? "copies" : "gaps");
        fix_scale(finding, 0);
    } else if (cause == IDLE_SYNCHRONIZATION && count > 0 && !structure_serves(capture)) {
        while (--count > 0 && culprit->cause != cause) {
            culprit++;
        }
        json_write_string(fix_add(finding, "host"), "name", capture_string(capture, culprit->name));
        fix_do(finding, "remove");
    }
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
        if (cause == IDLE_HOST) {
            lost_ns = ledger_left_ns(&findings->ledger, index, ACCOUNT_HOST, lost_ns);
        }
        if (findings_is_worthwhile_on(findings, index, lost_ns) &&
            (!rule->is_ordinary ||
             findings_share_on(findings, index, lost_ns) >= findings->settings->idle_ratio)) {
            affected_add(&affected, index, lost_ns);
        }
    }
    if (affected.captures.count == 0) {
        return;
    }
    bool lacks_queue = cause == IDLE_HOST &&
                       efficiency_of(run_capture(findings->run, affected.worst)).lacks_task_queue;
    struct finding *finding =
        affected_draft(&affected, findings, lacks_queue ? FINDING_TASK_QUEUE_OFF : rule->code,
                       affected.worst_amount);
    finding_say_phrase(
        finding, FINDING_TITLE,
        lacks_queue ? (struct phrase){{"The task queue is off, so Python waits for every launch",
                                       "任务队列未开启，Python 要等待每一次下发"}}
                    : rule->title);
    idle_rules_explain(finding, affected.worst, cause);
    state_fix(finding, run_capture(findings->run, affected.worst), cause);
}

void rule_idle(struct findings *findings)
{
    /* What only looks idle is a warning, and no loss. */
    for (enum idle_cause cause = 0; cause < IDLE_UNRECORDED; cause++) {
        apply(findings, cause);
    }
}

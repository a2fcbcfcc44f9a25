/* task_graph_rules.c - what task graphs show. Every rank dumps its own copy of a model, so each
 * kind of trouble makes one finding, about the graph in which it is worst.
 *
 * A dump does not tell how much a launch costs, so none of these has an impact. */
#include "affected.h"
#include "finding_rules.h"
#include "npuscope/artifact/task_study.h"

enum {
    MAX_REASONS_TOLD = 3
};

/* How bad it is, or 0; and the node that shows it. */
struct trouble {
    int64_t amount;
    uint32_t node;
};

static struct trouble find_blocked_waits(const struct task_study *study)
{
    struct trouble trouble = {0};
    struct task_layout layout = task_layout_new(&study->dump.origin, 0);
    for (size_t i = 0; i < study->dump.origin.streams.count; i++) {
        if (layout.blocked[i] != NO_INDEX && trouble.amount++ == 0) {
            trouble.node = layout.blocked[i];
        }
    }
    task_layout_free(&layout);
    return trouble;
}

static void say_blocked_waits(const struct task_study *study, struct trouble trouble,
                              struct finding *finding)
{
    const struct task_node *wait = &study->dump.origin.nodes.items[trouble.node];
    finding->severity = SEVERITY_CRITICAL;
    finding_set_integer(finding, "stream", study->dump.origin.streams.items[wait->stream].id);
    finding_say(finding, FINDING_TITLE, "A captured graph waits for itself and cannot finish",
                "捕获的图存在循环等待，无法执行完毕");
    finding_say(finding, FINDING_DETAIL,
                "Streams of {graph} that come to a wait which can never pass: {amount}. On stream "
                "{stream} it is task {node}.",
                "{graph} 中有 {amount} 条 Stream 会遇到永远无法通过的等待，在 Stream {stream} "
                "上是任务 {node}。");
    finding_say(finding, FINDING_ACTION,
                "Follow the arrows from that wait: one of the streams must record its event before "
                "it waits for the other's.",
                "请从该等待沿箭头排查：其中一条 Stream 必须先记录自己的事件，再去等待对方的事件。");
}

static struct trouble find_rejection(const struct task_study *study)
{
    const struct task_dump *dump = &study->dump;
    const char *failure = study->shown->failure;
    /* With guessed cores, or past our own limit, the failure may be ours. */
    bool is_certain =
        dump->facts.rejection || (failure && !study->are_cores_guessed &&
                                  !dump->facts.has_updated && strcmp(failure, "TOO_COMPLEX") != 0);
    uint32_t node = dump->facts.rejection
                        ? dump->origin.event_nodes
                              .items[dump->origin.events.items[dump->facts.rejected_event].first]
                        : NO_INDEX;
    return (struct trouble){failure && is_certain, node};
}

static void say_rejection(const struct task_study *study, struct trouble trouble,
                          struct finding *finding)
{
    finding->severity = SEVERITY_HIGH;
    json_write_string(&finding->subject, "error", study->shown->failure);
    finding_set_text(finding, "error", study->shown->failure);
    finding_say(finding, FINDING_TITLE, "The SuperKernel optimizer rejects a model",
                "SuperKernel 优化器拒绝了一个模型");
    finding_say(finding, FINDING_DETAIL, "Nothing in {graph} is fused: {error}.",
                "{graph} 中没有任何任务被融合：{error}。");
    if (trouble.node != NO_INDEX) {
        finding_say(
            finding, FINDING_ACTION,
            "Give the event or address of node {node} one notify, and make all its waits "
            "wait for the same value.",
            "请让节点 {node} 的事件或地址只有一个 notify，并让它的所有 wait 等待同一个值。");
    } else {
        finding_say(finding, FINDING_ACTION,
                    "Check that no kernel asks for more cores than the device has, and that every "
                    "event in a scope has its record, wait and reset in the model.",
                    "请确认没有 Kernel 申请的核数超过设备核数，且 scope "
                    "内每个事件的记录、等待和复位都在模型中。");
    }
}

/* Kernels that the user's own scopes leave out are no trouble. */
static enum fusion_reason unwanted_reason(const struct task_study *study, uint32_t node)
{
    enum fusion_reason reason = fusion_why_unfused(study->shown, node);
    return reason == REASON_NOT_IN_SCOPE || reason == REASON_IN_UNNAMED_SCOPE ? REASON_NONE
                                                                              : reason;
}

static struct trouble find_unfused(const struct task_study *study)
{
    struct trouble trouble = {0};
    size_t count;
    uint32_t *rows = task_study_unfused(study, &count);
    for (size_t i = 0; i < count; i++) {
        if (unwanted_reason(study, rows[i]) != REASON_NONE && trouble.amount++ == 0) {
            trouble.node = rows[i];
        }
    }
    bulk_free(rows);
    return trouble;
}

static void say_commonest_reasons(const struct task_study *study, struct finding *finding)
{
    int64_t counts[REASON_COUNT] = {0};
    for (uint32_t node = 0; node < study->dump.origin.nodes.count; node++) {
        counts[unwanted_reason(study, node)]++;
    }
    counts[REASON_NONE] = 0;
    for (int told = 0; told < MAX_REASONS_TOLD; told++) {
        size_t most = REASON_NONE;
        for (size_t reason = 0; reason < REASON_COUNT; reason++) {
            most = counts[reason] > counts[most] ? reason : most;
        }
        if (most == REASON_NONE) {
            return;
        }
        finding_set_integer(finding, "count", counts[most]);
        finding_set_phrase(finding, "why", fusion_explanations[0][most],
                           fusion_explanations[1][most]);
        finding_say(finding, FINDING_DETAIL, "For {count}: {why}", "其中 {count} 个：{why}");
        if (told == 0) {
            finding_say(finding, FINDING_ACTION, fusion_remedies[0][most],
                        fusion_remedies[1][most]);
        }
        counts[most] = 0;
    }
}

static void say_unfused(const struct task_study *study, struct trouble trouble,
                        struct finding *finding)
{
    const struct task_measure *measure = task_study_own_measure(study, trouble.node);
    finding->severity = SEVERITY_LOW;
    json_write_integer(&finding->subject, "kernels", trouble.amount);
    finding_set_integer(finding, "kernels", fusion_count(study->shown).kernels);
    finding_say(finding, FINDING_TITLE,
                "SuperKernel fusion leaves out {amount} of {kernels} kernels",
                "SuperKernel 融合遗漏了 {kernels} 个 Kernel 中的 {amount} 个");
    finding_say(finding, FINDING_DETAIL, "Each costs a launch of its own in {graph}.",
                "在 {graph} 中，它们每个都需要单独下发。");
    say_commonest_reasons(study, finding);
    if (measure) {
        finding_set_text(
            finding, "name",
            store_string(study->dump.store, study->dump.origin.nodes.items[trouble.node].name));
        finding_set_duration(finding, "time", measure->total_ns);
        finding_say(finding, FINDING_DETAIL, "In the profile {name} runs longest, for {time}.",
                    "在性能数据中耗时最长的是 {name}，共 {time}。");
        affected_show_slice(finding, study->join->capture, measure->slice, "The longest {name}",
                            "耗时最长的 {name}");
    }
}

static struct trouble find_differences(const struct task_study *study)
{
    size_t count;
    struct fusion_difference *differences = task_study_differences(study, &count);
    struct trouble trouble = {(int64_t)count, count > 0 ? differences->node : NO_INDEX};
    bulk_free(differences);
    return trouble;
}

static void say_differences(const struct task_study *study, struct trouble trouble,
                            struct finding *finding)
{
    (void)trouble;
    finding->severity = SEVERITY_INFO;
    finding_say(finding, FINDING_TITLE,
                "The SuperKernel optimizer's logs differ from the recomputed result",
                "SuperKernel 优化器的日志与重新计算的结果不一致");
    finding_say(finding, FINDING_DETAIL,
                "Differences in {graph}: {amount}, the first at node {node}.",
                "{graph} 中有 {amount} 处不一致，第一处在节点 {node}。");
    if (study->are_cores_guessed || !study->dump.facts.has_details) {
        finding_say(finding, FINDING_ACTION,
                    "Add super_kernel.log and sk_node_detail.log: without them the cores and "
                    "barriers are guessed.",
                    "请补充 super_kernel.log 和 "
                    "sk_node_detail.log：缺少它们时，核数和全核同步信息只能靠推测。");
    } else {
        finding_say(
            finding, FINDING_ACTION,
            "Trust the logs, and take what-ifs as estimates: this optimizer follows other rules.",
            "请以日志为准，假设分析仅供参考：该版本优化器的规则有所不同。");
    }
}

static const struct rule {
    enum finding_code code;
    bool is_for_acl;
    struct trouble (*find)(const struct task_study *study);
    void (*say)(const struct task_study *study, struct trouble trouble, struct finding *finding);
} rules[] = {
    {FINDING_GRAPH_DEADLOCK, true, find_blocked_waits, say_blocked_waits},
    {FINDING_FUSION_REJECTED, false, find_rejection, say_rejection},
    {FINDING_UNFUSED_KERNELS, false, find_unfused, say_unfused},
    {FINDING_FUSION_DIFFERS, false, find_differences, say_differences},
};

struct worst {
    struct trouble trouble;
    size_t place;
    int64_t graphs;
};

static bool open_study(const struct run *run, size_t place, struct artifact *artifact,
                       struct task_study *study)
{
    struct error ignored;
    return task_study_find(run, place, artifact) &&
           task_study_open(artifact, &(struct artifact_query){0}, study, &ignored);
}

static void report(struct findings *findings, const struct rule *rule, const struct worst *worst)
{
    struct artifact artifact;
    struct task_study study;
    if (!open_study(findings->run, worst->place, &artifact, &study)) {
        return;
    }
    struct finding *finding = finding_add(findings, rule->code, 0);
    struct evidence evidence = evidence_of(EVIDENCE_ARTIFACT, (uint32_t)artifact.index);
    json_write_string(&finding->subject, "artifact", artifact.id);
    finding_set_phrase(finding, "graph", "the graph", "该图");
    if (*artifact.path) {
        finding_set_text(finding, "graph", artifact.path);
    }
    finding_set_integer(finding, "amount", worst->trouble.amount);
    finding_set_integer(finding, "others", worst->graphs - 1);
    if (worst->trouble.node != NO_INDEX) {
        const struct task_node *node = &study.dump.origin.nodes.items[worst->trouble.node];
        long long stream = study.dump.origin.streams.items[node->stream].id;
        finding_set_integer(finding, "node", node->id);
        evidence.item =
            rule->is_for_acl
                ? arena_format(&findings->arena, "%lld:%lld", stream, (long long)node->id)
                : arena_format(&findings->arena, "%lld", (long long)node->id);
    }
    finding_add_evidence(finding, &evidence, "The task graph", "查看任务图");
    rule->say(&study, worst->trouble, finding);
    if (worst->graphs > 1) {
        finding_say(finding, FINDING_DETAIL, "Other graphs with the same: {others}.",
                    "另有 {others} 个图存在同样的情况。");
    }
    task_study_close(&study);
}

void rule_task_graphs(struct findings *findings)
{
    struct worst worsts[COUNT_OF(rules)] = {0};
    for (size_t place = 0; place < findings->run->artifact_count; place++) {
        struct artifact artifact;
        struct task_study study;
        if (!open_study(findings->run, place, &artifact, &study)) {
            continue;
        }
        for (size_t i = 0; i < COUNT_OF(rules); i++) {
            struct trouble trouble = rules[i].is_for_acl == study.dump.facts.is_acl
                                         ? rules[i].find(&study)
                                         : (struct trouble){0};
            worsts[i].graphs += trouble.amount > 0;
            if (trouble.amount > worsts[i].trouble.amount) {
                worsts[i] = (struct worst){trouble, place, worsts[i].graphs};
            }
        }
        task_study_close(&study);
    }
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (worsts[i].graphs > 0) {
            report(findings, &rules[i], &worsts[i]);
        }
    }
}

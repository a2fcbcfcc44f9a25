#include "fix.h"

#include <math.h>

#include "affected.h"
#include "finding_rules.h"
#include "npuscope/analysis/replay.h"
#include "plan.h"

struct json_writer *fix_add(struct finding *finding, const char *target)
{
    struct fix *fix = &finding->fix;
    fix->json = (struct json_writer){.out = &fix->text, .needs_comma = fix->text.size > 0};
    fix->open_at = fix->text.size + fix->json.needs_comma;
    json_open_object(&fix->json, NULL);
    json_write_string(&fix->json, "target", target);
    return &fix->json;
}

void fix_close(struct finding *finding)
{
    json_close_object(&finding->fix.json);
}

void fix_scale(struct finding *finding, double factor)
{
    json_write_real(&finding->fix.json, "factor", round(fmax(factor, 0) * 1e4) / 1e4);
    fix_close(finding);
}

void fix_do(struct finding *finding, const char *action)
{
    json_write_bool(&finding->fix.json, action, true);
    fix_close(finding);
}

void fix_on_rank(struct finding *finding, uint32_t capture)
{
    uint32_t rank = finding->owner->run->captures.items[capture].rank;
    if (rank != NO_INDEX) {
        json_open_array(&finding->fix.json, "ranks");
        json_write_index(&finding->fix.json, NULL, rank);
        json_close_array(&finding->fix.json);
    }
}

/* `text` is changes with commas between them. None is added unless all can be read. */
static void read_changes(struct findings *findings, const char *text, struct change_list *changes)
{
    struct json_tree tree;
    struct error ignored;
    size_t before = changes->count;
    if (!json_tree_parse(text_of(arena_format(&findings->arena, "[%s]", text)), &tree, &ignored) ||
        !changes_read(tree.root, &findings->arena, changes, &ignored)) {
        changes->count = before;
    }
    json_tree_free(&tree);
}

void fix_save(struct finding *finding, uint32_t capture, int64_t saved_ns)
{
    struct findings *findings = finding->owner;
    struct change_list changes = {0};
    read_changes(findings,
                 arena_format(&findings->arena, "%s,\"factor\":1}",
                              buffer_string(&finding->fix.text) + finding->fix.open_at),
                 &changes);
    double selected_ns =
        findings->replay && changes.count > 0
            ? (double)replay_selected_ns(findings->replay, changes.items, capture) *
                  findings->sample_factor
            : 0;
    fix_scale(finding, selected_ns > 0 ? 1 - (double)saved_ns / selected_ns : 1);
    array_free(&changes);
}

void fixes_start(struct findings *findings)
{
    findings->replay = replay_new(findings->run, MAX_REPLAYED_TASKS);
    findings->sample_factor = 1;
    if (findings->replay) {
        findings->replayed = replay_store(findings->replay, findings->run);
    }
    const struct replay_summary *summary = &findings->replayed;
    if (summary->is_sample) {
        findings->sample_factor =
            summary->steps != NO_INDEX
                ? (double)summary->all_steps / summary->steps
                : (double)findings->profiled.ns / (double)number_max(summary->baseline_ns, 1);
    }
}

void rule_uncertain_replay(struct findings *findings)
{
    const struct replay_summary *summary = &findings->replayed;
    if (!summary->is_uncertain || summary->unknown_ns <= summary->baseline_ns / 10) {
        return;
    }
    struct finding *finding = finding_add(findings, FINDING_UNCERTAIN_REPLAY, 0);
    finding->severity = SEVERITY_INFO;
    finding_set_percent(finding, "ratio",
                        (double)summary->unknown_ns / (double)summary->baseline_ns);
    finding_say(finding, FINDING_TITLE,
                "Gains cannot be predicted: {ratio} of the time has no known cause",
                "无法预测收益：{ratio} 的时间原因不明");
    finding_say(
        finding, FINDING_DETAIL,
        "Work started later than anything recorded explains. The other findings give upper bounds.",
        "部分任务的开始时间晚于已记录的依赖所能解释的范围。其他诊断给出的是收益上限。");
    finding_say(
        finding, FINDING_ACTION,
        "Record both host and device activities, and synchronize before the profile begins.",
        "请同时采集 Host 和设备活动，并在开始采集前先做一次同步。");
    struct evidence evidence = evidence_of(EVIDENCE_PATH, NO_INDEX);
    finding_add_evidence(finding, &evidence, "The critical path", "关键路径");
}

static void say_pacemaker(struct finding *finding, struct pacemaker pacemaker)
{
    static const struct phrase causes[CAUSE_COUNT] = {
        [CAUSE_HOST] = {{"the host", "Host"}},
        [CAUSE_COMPUTING] = {{"kernels", "Kernel 计算"}},
        [CAUSE_COPY] = {{"copies", "内存拷贝"}},
        [CAUSE_COMMUNICATION] = {{"communication", "通信"}},
        [CAUSE_LATENCY] = {{"the gaps between kernels", "Kernel 之间的间隙"}},
    };
    if (pacemaker.capture == NO_INDEX) {
        finding_say(finding, FINDING_DETAIL,
                    "It costs {impact}, but most of that is not on the critical path.",
                    "它占用了 {impact}，但其中大部分不在关键路径上。");
        return;
    }
    affected_set_worst(finding, pacemaker.capture);
    finding_set_phrase(finding, "cause", causes[pacemaker.cause].in[LANGUAGE_ENGLISH],
                       causes[pacemaker.cause].in[LANGUAGE_CHINESE]);
    bool is_alone = finding->owner->run->captures.count == 1;
    finding_say(
        finding, FINDING_DETAIL,
        is_alone ? "It costs {impact}, but once it is fixed the pace is set by {cause}."
                 : "It costs {impact}, but once it is fixed the pace is set by {cause} of {worst}.",
        is_alone ? "它占用了 {impact}，但解决后速度将取决于：{cause}。"
                 : "它占用了 {impact}，但解决后速度将取决于 {worst}：{cause}。");
}

/* A slow host is what is left of it once loading, compiling and collecting are gone. */
static int64_t predict_without_stalls(struct findings *findings)
{
    struct change_list changes = {0};
    for (size_t i = 0; i < findings->drafts.count; i++) {
        struct finding *finding = findings->drafts.items[i];
        if (finding->code == FINDING_DATA_LOADING || finding->code == FINDING_COMPILATION ||
            finding->code == FINDING_GARBAGE_COLLECTION) {
            read_changes(findings, buffer_string(&finding->fix.text), &changes);
        }
    }
    int64_t predicted_ns =
        changes.count
            ? replay_predict(findings->replay, changes.items, changes.count, NULL).steps_ns
            : findings->replayed.steps_ns;
    array_free(&changes);
    return predicted_ns;
}

/* Over all steps. A replayed sample also holds the seams between its steps, so scaled up it can
 * save more than the period lasted; then its share of the sample is what counts. */
static int64_t saving_ns(const struct finding *finding, int64_t before_ns)
{
    double factor = finding->owner->sample_factor;
    double period_ns = (double)finding->period.ns;
    double saved_ns = (double)number_max(before_ns - finding->fix.predicted.steps_ns, 0) * factor;
    if (period_ns > 0 && saved_ns > period_ns) {
        saved_ns = fmin(saved_ns / factor / (double)before_ns, 1) * period_ns;
    }
    return (int64_t)fmin(saved_ns, MAX_TIME_NS);
}

/* Returns false if its changes select nothing that the timelines hold, or the replay cannot tell.
 */
static bool replay_fix(struct finding *finding)
{
    struct findings *findings = finding->owner;
    struct fix *fix = &finding->fix;
    bool is_host = finding->code == FINDING_HOST_BOUND || finding->code == FINDING_TASK_QUEUE_OFF;
    int64_t before_ns = is_host ? predict_without_stalls(findings) : findings->replayed.steps_ns;
    int64_t *matched = arena_new(&findings->arena, fix->changes.count, sizeof *matched);
    fix->predicted =
        replay_predict(findings->replay, fix->changes.items, fix->changes.count, matched);
    bool has_matched = false;
    for (size_t i = 0; i < fix->changes.count; i++) {
        has_matched |= matched[i] > 0;
    }
    if (!has_matched) {
        return false;
    }
    finding->replayed_ns = saving_ns(finding, before_ns);
    /* With no known cause there is no remedy, and the replay can only show that none would pay. */
    if (finding->code == FINDING_UNEXPLAINED_IDLE) {
        fix->is_planned = true;
        if (finding->replayed_ns >= finding->impact_ns / 2) {
            finding->replayed_ns = NO_VALUE;
            return false;
        }
    }
    if (finding->replayed_ns < finding->impact_ns / 2) {
        struct pacemaker pacemaker = replay_pacemaker(findings->replay);
        /* Such a host most likely stood still because of the fault. */
        if (pacemaker.may_be_waiting && finding->tier <= TIER_FAULT) {
            finding->replayed_ns = NO_VALUE;
            return false;
        }
        say_pacemaker(finding, pacemaker);
    }
    if (findings->replayed.includes_waiting) {
        finding_say(finding, FINDING_CAUTION,
                    "The gain holds only if the ranks that were not uploaded gain as much.",
                    "该收益的前提是未上传的 Rank 也能获得同等收益。");
    }
    if (findings->replayed.is_sample) {
        finding_say(finding, FINDING_CAUTION, "The gain is scaled up from a sample of the steps.",
                    "该收益由部分迭代的抽样推算得出。");
    }
    return true;
}

void fixes_replay(struct findings *findings)
{
    bool is_trusted = findings->replay && !findings->replayed.is_uncertain && !findings->has_hung;
    for (size_t i = 0; is_trusted && i < findings->drafts.count; i++) {
        struct finding *finding = findings->drafts.items[i];
        /* A sample may miss what happens once. */
        if (finding->fix.text.size > 0 &&
            !(findings->replayed.is_sample && finding->fix.is_for_rare_events)) {
            read_changes(findings, buffer_string(&finding->fix.text), &finding->fix.changes);
        }
        if (finding->fix.changes.count > 0 && !replay_fix(finding)) {
            array_free(&finding->fix.changes);
        }
    }
    if (is_trusted) {
        plan_make(findings);
    }
    replay_free(findings->replay);
    findings->replay = NULL;
}

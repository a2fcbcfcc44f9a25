/* Host time that has a remedy of its own, and so is no part of `host_bound`. */
#include "advice.h"
#include "affected.h"
#include "finding_rules.h"
#include "fix.h"
#include "npuscope/analysis/efficiency.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/median.h"

enum {
    MIN_ACLOP_CALLS = 5,
    MIN_LATER_STEPS = 2,
    FIRST_STEP_FACTOR = 2
};

static void describe_aclop(struct finding *finding, const struct capture *capture,
                           const struct occurrence *worst)
{
    struct idle_calls calls = efficiency_of(capture).aclop;
    json_write_integer(&finding->subject, "count", calls.count);
    finding_set_integer(finding, "count", calls.count);
    finding_set_duration(finding, "each", calls.total_ns / calls.count);
    finding_say(finding, FINDING_TITLE, "Operators are dispatched the slow way, through aclop",
                "算子经由较慢的 aclop 路径下发");
    finding_say(finding, FINDING_DETAIL,
                "{worst} calls aclopCompileAndExecute {count} times, for {each} each, even when "
                "nothing is compiled. The device is idle for {impact} meanwhile.",
                "{worst} 调用 aclopCompileAndExecute {count} 次，即使无需编译，每次也耗时 "
                "{each}。其间设备空闲了 {impact}。");
    json_write_string(fix_add(finding, "host"), "name", "*aclopCompileAndExecute*");
    fix_scale(finding, 0);
    finding->fix.is_ideal = true;
    advice_give(finding, worst->capture, FINDING_ACLOP_DISPATCH, "");
    affected_show_slice(finding, worst->capture, calls.longest, "The longest call",
                        "耗时最长的一次调用");
}

void rule_aclop_dispatch(struct findings *findings)
{
    occurrence_list list = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        struct idle_calls calls = capture ? efficiency_of(capture).aclop : (struct idle_calls){0};
        if (calls.count >= MIN_ACLOP_CALLS) {
            affected_note(findings, &list,
                          (struct occurrence){
                              0,
                              ledger_left_ns(&findings->ledger, index, ACCOUNT_IDLE, calls.idle_ns),
                              index});
        }
    }
    for (size_t i = 0; i < list.count; i++) {
        ledger_claim(&findings->ledger,
                     (struct claim){list.items[i].capture, ACCOUNT_HOST, list.items[i].lost_ns});
    }
    affected_draft_each(findings, &list, FINDING_ACLOP_DISPATCH, 1, describe_aclop);
}

struct first_step {
    int64_t ns;
    int64_t usual_ns; /* 0 if it has nothing to be compared with. */
    int64_t host_ns;  /* Of its idle time. */
};

/* Prefills differ by their prompts, so they tell nothing. */
static struct first_step first_step_of(const struct capture *capture)
{
    struct step_finder finder = step_finder_of(capture);
    size_t count;
    const struct idle_step *idle = store_rows(capture->store, &idle_step_table, &count);
    const struct step *first = NULL;
    ARRAY(int64_t) later = {0};
    for (size_t i = 0; i < finder.step_count; i++) {
        const struct step *step = &finder.steps[i];
        if (step->wall_ns > 0 && !first) {
            first = step;
        } else if (step->wall_ns > 0 && step->device == first->device &&
                   step->kind == first->kind) {
            array_add(&later, step->wall_ns);
        }
    }
    struct first_step result = {0};
    if (first && later.count >= MIN_LATER_STEPS && first->kind != KIND_PREFILL &&
        first->kind != KIND_MIXED) {
        const struct idle_step *own = &idle[first - finder.steps];
        /* A graph capture and the profiler's stalls have findings that say as much. */
        result = (struct first_step){
            first->wall_ns - own->cause_ns[IDLE_GRAPH_CAPTURE] - own->cause_ns[IDLE_PROFILER],
            median_of(later.items, later.count).value, own->cause_ns[IDLE_HOST]};
    }
    array_free(&later);
    return result;
}

static struct finding *draft_warm_up(struct findings *findings, struct affected *affected)
{
    struct finding *finding = affected_draft(affected, findings, FINDING_WARM_UP, 0);
    finding->severity = SEVERITY_INFO;
    finding_say(finding, FINDING_TITLE, "The profile shows warm-up", "采集到的是预热阶段");
    advice_give(finding, affected->worst, FINDING_WARM_UP, "");
    return finding;
}

static bool find_first_calls(struct findings *findings)
{
    struct affected affected = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        struct idle_calls calls = capture ? efficiency_of(capture).warm_up : (struct idle_calls){0};
        if (calls.count > 0 && calls.total_ns >= findings->periods[index].ns / 2) {
            affected_add(&affected, index, calls.total_ns);
            ledger_claim(&findings->ledger, (struct claim){index, ACCOUNT_HOST, calls.idle_ns});
        }
    }
    if (affected.captures.count == 0) {
        return false;
    }
    struct finding *finding = draft_warm_up(findings, &affected);
    const struct capture *capture = run_capture(findings->run, affected.worst);
    struct idle_calls calls = efficiency_of(capture).warm_up;
    finding_set_duration(finding, "time", calls.total_ns);
    finding_set_text(finding, "name",
                     capture_string(capture, capture->slices.items[calls.longest].name));
    finding_say(finding, FINDING_DETAIL,
                "{worst} waits {time} for calls that are slow only the first time, such as {name}.",
                "{worst} 有 {time} 在等待只有首次才慢的调用，例如 {name}。");
    affected_show_slice(finding, affected.worst, calls.longest, "The longest {name}",
                        "耗时最长的 {name}");
    return true;
}

/* It must show on every rank: one that starts its profiler early has a long first step too. */
static void find_first_step(struct findings *findings)
{
    struct affected affected = {0};
    ARRAY(struct claim) claims = {0};
    bool is_everywhere = true;
    for (uint32_t index = 0; is_everywhere && index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        struct first_step first = capture ? first_step_of(capture) : (struct first_step){0};
        if (first.usual_ns > 0) {
            is_everywhere =
                (first.ns - findings->ledger.faults_ns) / FIRST_STEP_FACTOR >= first.usual_ns;
            affected_add(&affected, index, first.ns);
            array_add(&claims,
                      (struct claim){index, ACCOUNT_HOST,
                                     number_min(first.host_ns, first.ns - first.usual_ns)});
        }
    }
    if (is_everywhere && claims.count > 0) {
        struct finding *finding = draft_warm_up(findings, &affected);
        struct first_step first = first_step_of(run_capture(findings->run, affected.worst));
        finding_set_duration(finding, "first", first.ns);
        finding_set_duration(finding, "usual", first.usual_ns);
        finding_say(finding, FINDING_DETAIL,
                    "The first step takes {first}, and a later one {usual}.",
                    "第一个迭代耗时 {first}，之后的迭代只需 {usual}。");
        affected_show_table(finding, affected.worst, EVIDENCE_STEP);
        for (size_t i = 0; i < claims.count; i++) {
            ledger_claim(&findings->ledger, claims.items[i]);
        }
    }
    array_free(&claims);
    array_free(&affected.captures);
}

void rule_warm_up(struct findings *findings)
{
    if (!find_first_calls(findings)) {
        find_first_step(findings);
    }
}

/* Exposed communication. Whatever a rank has beyond the least of all ranks is waiting for the
 * others, so only that least is the job's own. Sends and receives are left out: in a pipeline they
 * are mostly the bubble, which overlapping cannot remove. */
#include <math.h>

#include "advice.h"
#include "affected.h"
#include "finding_rules.h"
#include "fix.h"
#include "npuscope/analysis/communication.h"
#include "npuscope/analysis/steps.h"

#define DOMINANT_RATIO 0.75

enum {
    MIN_COLLECTIVES = 4,       /* Among which one can stand out. */
    MIN_TINY_REDUCTIONS = 100, /* In a step. */
    TINY_BYTES = 1 << 20
};

struct exposure {
    int64_t exposed_ns; /* NO_VALUE if the capture has no steps. */
    double wait_ratio;  /* Of the time of its collectives; 0 if it is not known. */
    bool knows_waits;
    int64_t collectives;
    double all_ms;
    const struct communication_operator *longest;
};

static struct exposure exposure_of(const struct capture *capture)
{
    struct exposure exposure = {0};
    double wait_ms = 0;
    int64_t p2p_ns = 0;
    struct communication communication = communication_of(capture);
    for (size_t i = 0; i < communication.operator_count; i++) {
        const struct communication_operator *op = &communication.operators[i];
        if (operator_type_is_p2p(op->type)) {
            p2p_ns = number_add(p2p_ns, number_max(op->duration_ns, 0));
        } else if (op->duration_ns > 0) {
            exposure.collectives++;
            exposure.all_ms += (double)op->duration_ns / 1e6;
            wait_ms += fmax(fmax(op->critical.wait_ms, op->times.wait_ms), 0);
            exposure.knows_waits |= !isnan(op->times.wait_ms);
            bool is_longest = !exposure.longest || op->duration_ns > exposure.longest->duration_ns;
            exposure.longest = is_longest ? op : exposure.longest;
        }
    }
    exposure.wait_ratio = exposure.all_ms > 0 ? fmin(wait_ms / exposure.all_ms, 1) : 0;

    size_t count;
    const struct step *steps = store_rows(capture->store, &step_table, &count);
    int64_t exposed_ns = 0;
    bool knows_p2p = true;
    for (size_t i = 0; i < count; i++) {
        knows_p2p &= steps[i].exposed_p2p_ns != NO_VALUE;
        exposed_ns = number_add(exposed_ns, number_max(steps[i].exposed_communication_ns, 0) -
                                                number_max(steps[i].exposed_p2p_ns, 0));
    }
    exposed_ns = number_max(number_max(exposed_ns, 0) - (knows_p2p ? 0 : p2p_ns), 0);
    exposure.exposed_ns = count ? exposed_ns / affected_device_count(capture) : NO_VALUE;
    return exposure;
}

/* Whether the next kernel of the same layer needs its result. */
static bool is_within_layer(const struct capture *capture, const struct communication_operator *op)
{
    for (size_t i = 0; i < capture->groups.count; i++) {
        if (capture->groups.items[i].hash == op->group_hash &&
            text_is(capture_text(capture, capture->groups.items[i].role), "tp")) {
            return true;
        }
    }
    return structure_serves(capture);
}

static int64_t size_of(const struct capture *capture, const struct communication_operator *op)
{
    return collective_size_bytes(capture->store, &capture->collectives.items[op->collective]);
}

bool overlap_advise_buckets(struct finding *finding, const struct capture *capture, uint32_t index)
{
    struct communication communication = communication_of(capture);
    int64_t tiny = 0;
    int64_t all = 0;
    for (size_t i = 0; i < communication.operator_count; i++) {
        const struct communication_operator *op = &communication.operators[i];
        int64_t size_bytes = size_of(capture, op);
        all += op->type == OPERATOR_ALL_REDUCE;
        tiny += op->type == OPERATOR_ALL_REDUCE && size_bytes != NO_VALUE &&
                size_bytes < TINY_BYTES && !is_within_layer(capture, op);
    }
    int64_t per_step = tiny / number_max(finding->period.steps, 1);
    if (per_step < MIN_TINY_REDUCTIONS || tiny < all / 2) {
        return false;
    }
    finding_set_integer(finding, "tiny", per_step);
    finding_say(finding, FINDING_DETAIL, "A step has {tiny} all-reduces of under 1 MiB.",
                "每个迭代有 {tiny} 次小于 1 MiB 的 AllReduce。");
    advice_give(finding, index, FINDING_EXPOSED_COMMUNICATION, "tiny");
    return true;
}

static bool is_mostly_within_layers(const struct capture *capture)
{
    struct communication communication = communication_of(capture);
    double balance_ns = 0;
    for (size_t i = 0; i < communication.operator_count; i++) {
        const struct communication_operator *op = &communication.operators[i];
        if (!operator_type_is_p2p(op->type) && op->duration_ns > 0) {
            balance_ns +=
                (double)(is_within_layer(capture, op) ? op->duration_ns : -op->duration_ns);
        }
    }
    return balance_ns > 0;
}

/* Whether one call takes most of the time, and its size is no reason. */
static bool has_one_long_call(const struct capture *capture, const struct exposure *exposure)
{
    if (exposure->collectives < MIN_COLLECTIVES ||
        (double)exposure->longest->duration_ns <= exposure->all_ms * 1e6 * DOMINANT_RATIO) {
        return false;
    }
    struct communication communication = communication_of(capture);
    double all_bytes = 0;
    for (size_t i = 0; i < communication.operator_count; i++) {
        all_bytes += (double)number_max(size_of(capture, &communication.operators[i]), 0);
    }
    return (double)size_of(capture, exposure->longest) < all_bytes / 2;
}

static void report(struct findings *findings, struct affected *affected,
                   const struct exposure *least, int64_t impact_ns)
{
    struct finding *finding =
        affected_draft(affected, findings, FINDING_EXPOSED_COMMUNICATION, impact_ns);
    finding_set_duration(finding, "exposed", least->exposed_ns);
    finding_set_percent(finding, "waiting", least->wait_ratio);
    finding_say(
        finding, FINDING_DETAIL,
        "{worst} spent {exposed}{in_steps} in collectives with no kernel running beside them.",
        "{worst} {in_steps}有 {exposed} 仅在进行集合通信，没有计算与之并行。");
    if (impact_ns < least->exposed_ns) {
        finding_say(finding, FINDING_DETAIL, "Other findings leave {impact} of that unexplained.",
                    "扣除其他问题的影响后，仍有 {impact}。");
    }
    const struct capture *capture = run_capture(findings->run, affected->worst);
    if (!least->knows_waits &&
        number_max(capture_world_size(capture), 2) > (int64_t)findings->run->captures.count) {
        finding_say(
            finding, FINDING_DETAIL,
            "The profile does not show how much of it is waiting for ranks that were not uploaded.",
            "采集数据无法说明其中有多少是在等待未上传的 Rank。");
        finding_say(finding, FINDING_ACTION, "Upload all ranks first: one of them may be late.",
                    "请先上传全部 Rank：其中可能存在慢卡。");
    }
    if (least->wait_ratio <= 0.5) {
        finding_say(finding, FINDING_TITLE, "Communication is not hidden behind computing",
                    "通信未被计算掩盖");
    } else {
        finding_say(finding, FINDING_TITLE,
                    "Computing stops while collectives wait for other ranks",
                    "集合通信在等待其他 Rank，计算因此停顿");
        finding_say(finding, FINDING_DETAIL,
                    "It waits for other ranks during {waiting} of its collectives' time.",
                    "其通信时间的 {waiting} 是在等待其他 Rank。");
        finding_say(finding, FINDING_ACTION,
                    "If some ranks are missing from this run, add them: one of them may be late.",
                    "若本次未上传全部 Rank，请补齐后再分析：其中可能存在慢卡。");
    }
    if (least->longest) {
        finding_set_text(finding, "name", capture_string(capture, least->longest->name));
    }
    if (least->longest && has_one_long_call(capture, least)) {
        finding_set_duration(finding, "longest", least->longest->duration_ns);
        finding_say(finding, FINDING_ACTION,
                    "Start with {name}, which alone takes {longest}. Such a call mostly waits for "
                    "another rank, which may not be in this run.",
                    "请先排查 {name}：仅这一次调用就耗时 {longest}。这样的通信多半是在等待其他 "
                    "Rank，而该 Rank 可能不在本次运行中。");
    } else if (!overlap_advise_buckets(finding, capture, affected->worst)) {
        advice_give(finding, affected->worst, FINDING_EXPOSED_COMMUNICATION,
                    is_mostly_within_layers(capture) ? "layers" : "");
    }
    fix_add(finding, "communication");
    fix_scale(finding, 0);
    finding->fix.is_ideal = true;
    if (least->longest) {
        affected_show_slice(finding, affected->worst,
                            capture->collectives.items[least->longest->collective].slice,
                            "The longest collective: {name}", "耗时最长的通信算子：{name}");
    }
    affected_show_table(finding, affected->worst, EVIDENCE_STEP);
    affected_show_table(finding, affected->worst, EVIDENCE_COMMUNICATION);
}

void rule_exposed_communication(struct findings *findings)
{
    struct affected affected = {0};
    struct exposure least = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        struct exposure own = capture ? exposure_of(capture) : (struct exposure){NO_VALUE};
        if (own.exposed_ns != NO_VALUE && affected_add(&affected, index, -own.exposed_ns)) {
            least = own;
        }
    }
    int64_t impact_ns = number_max(least.exposed_ns - findings->ledger.communication_ns, 0);
    if (impact_ns > 0 && findings_is_worthwhile_on(findings, affected.worst, impact_ns) &&
        findings_share_on(findings, affected.worst, impact_ns) >=
            findings->settings->exposed_communication_ratio) {
        report(findings, &affected, &least, impact_ns);
    }
    array_free(&affected.captures);
}

/* late_rule.c - a rank that the others wait for because it began later. No step of it is slow, so
 * the comparison of ranks does not see it. */
#include "affected.h"
#include "finding_rules.h"
#include "npuscope/analysis/steps.h"
#include "rules.h"

/* With more steps it is late only for the first, which is the profiler's own start. So it is
 * with iterations, which no rank was told to begin its profile at. */
static bool has_later_step(const struct cluster *cluster, uint32_t capture)
{
    struct step_finder finder = step_finder_of(run_capture(cluster->run, capture));
    if (finder.step_count > 0 && finder.steps->is_iteration) {
        return true;
    }
    for (size_t i = 1; i < finder.step_count; i++) {
        if (finder.steps[i].step != finder.steps[0].step && finder.steps[i].communication_ns > 0) {
            return true;
        }
    }
    return false;
}

/* What the others would have gained. Nothing, if it then took long itself, since it may have waited
 * for a rank that was not uploaded. With no steps, a late start is only that of its profile. */
static int64_t delay_of(const struct cluster *cluster, const struct cluster_collective *collective)
{
    if (!collective->is_late_start || collective->step == NO_INDEX ||
        collective->transfer_ns > collective->longest_wait_ns / 4) {
        return 0;
    }
    return number_min(collective->longest_wait_ns,
                      cluster->blames.items[collective->blame].wait_ns);
}

static void report(const struct cluster_rules *rules, struct candidate delay)
{
    const struct cluster *cluster = &rules->cluster;
    const struct cluster_collective *collective = &cluster->collectives.items[delay.row];
    const struct cluster_member *late = &cluster->members.items[collective->late_member];
    struct finding *finding = finding_add(rules->findings, FINDING_LATE_RANK, delay.weight);
    json_write_index(&finding->subject, "rank", cluster->ranks.items[late->capture].rank);
    json_write_index(&finding->subject, "collective", delay.row);
    rules_show_collective(rules, finding, collective);
    finding_set_duration(finding, "lateness", collective->longest_wait_ns);
    finding_set_duration(finding, "own", late->duration_ns);
    rules_show_member(finding, late, "{worst} arrives {lateness} late",
                      "{worst} 晚到了 {lateness}");
    finding_say(finding, FINDING_TITLE, "{worst} begins late and holds the others up",
                "{worst} 开始得晚，拖慢了其他 Rank");
    finding_say(finding, FINDING_DETAIL,
                "The others wait up to {lateness} for it in {collective}, where it spends {own}. "
                "The profile does not show what it did before it began.",
                "其他 Rank 在 {collective} 中最多等待了它 {lateness}，而它自己只用了 {own}。"
                "采集中看不到它开始之前在做什么。");
    finding_say(finding, FINDING_ACTION,
                "Profile several steps. If it is late only in the first, its profiler was slow to "
                "start. Otherwise look at what it does between steps, such as loading data or "
                "logging.",
                "请采集多个 Step。若它只在第一个 Step 迟到，原因是它的 profiler 启动较慢；"
                "否则请排查它在 Step 之间做的事，例如加载数据或写日志。");
}

/* The job starts once, so the longest such wait speaks for all. */
void rule_late_rank(struct findings *findings)
{
    const struct cluster_rules *rules = cluster_rules_new(findings);
    const struct cluster *cluster = &rules->cluster;
    struct candidate longest = {0};
    for (uint32_t i = 0; i < cluster->collectives.count; i++) {
        const struct cluster_collective *collective = &cluster->collectives.items[i];
        int64_t delay_ns = delay_of(cluster, collective);
        if (delay_ns > longest.weight) {
            uint32_t capture = cluster->members.items[collective->late_member].capture;
            const struct cluster_rank *rank = &cluster->ranks.items[capture];
            if (!rank->is_slow_to_compute && !rank->is_slow_to_launch &&
                !has_later_step(cluster, capture)) {
                longest = (struct candidate){delay_ns, i};
            }
        }
    }
    if (rules_is_costly(rules, longest.weight)) {
        report(rules, longest);
    }
}

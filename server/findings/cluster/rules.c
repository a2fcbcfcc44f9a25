#include "rules.h"

#include <math.h>

#include "affected.h"
#include "npuscope/analysis/communication.h"
#include "npuscope/base/sort.h"

const struct cluster_rules *cluster_rules_new(struct findings *findings)
{
    struct cluster_rules *rules = arena_new(&findings->arena, 1, sizeof *rules);
    *rules = (struct cluster_rules){findings, cluster_of(findings->run)};
    return rules;
}

void rules_claim(const struct cluster_rules *rules, struct finding *finding, uint32_t capture,
                 enum account account)
{
    ledger_claim(&rules->findings->ledger,
                 (struct claim){capture, account, WHOLE_ACCOUNT, finding});
}

bool rules_is_costly(const struct cluster_rules *rules, int64_t impact_ns)
{
    const struct findings *findings = rules->findings;
    return impact_ns > 0 &&
           (double)impact_ns >= findings->settings->min_impact_ratio *
                                    (double)(findings->profiled.ns - findings->ledger.stalls_ns);
}

static int order_heaviest_first(const void *a, const void *b, const void *context)
{
    return sort_by_leading_int64(b, a, context);
}

size_t rules_rank_candidates(candidate_list *candidates)
{
    sort_items(candidates->items, candidates->count, sizeof *candidates->items,
               order_heaviest_first, NULL);
    return (size_t)number_min((int64_t)candidates->count, MAX_FINDINGS_PER_RULE);
}

static bool is_kernel(const struct cluster *cluster, const struct cluster_collective *collective)
{
    const struct cluster_member *member = cluster_member_at(cluster, collective, 0);
    const struct capture *capture = run_capture(cluster->run, member->capture);
    uint32_t row = communication_of(capture).operators[member->operator_row].collective;
    return capture->collectives.items[row].is_nccl;
}

void rules_set_collective(const struct cluster_rules *rules, struct finding *finding,
                          const struct cluster_collective *collective)
{
    const struct store *store = rules->cluster.run->store;
    struct arena *arena = &rules->findings->arena;
    const char *role = store_string(store, rules->cluster.groups.items[collective->group].role);
    const char *name = store_string(store, collective->name);
    if (is_kernel(&rules->cluster, collective)) {
        /* These kernels share one long name. */
        name =
            arena_format(arena, "%s #%u",
                         collective->type == OPERATOR_OTHER ? "collective"
                                                            : operator_type_names[collective->type],
                         collective->sequence);
    }
    const char *separator = *role ? ", " : "";
    finding_set_text(finding, "collective",
                     collective->step != NO_INDEX ? arena_format(arena, "%s (%s%sstep %u)", name,
                                                                 role, separator, collective->step)
                     : *role                      ? arena_format(arena, "%s (%s)", name, role)
                                                  : name);
}

void rules_show_collective(const struct cluster_rules *rules, struct finding *finding,
                           const struct cluster_collective *collective)
{
    struct evidence evidence = evidence_of(EVIDENCE_COLLECTIVE, NO_INDEX);
    evidence.collective = (uint32_t)(collective - rules->cluster.collectives.items);
    evidence.step = collective->step;
    rules_set_collective(rules, finding, collective);
    finding_add_evidence(finding, &evidence, "{collective} on every rank",
                         "各 Rank 上的 {collective}");
}

void rules_show_member(struct finding *finding, const struct cluster_member *member,
                       const char *english, const char *chinese)
{
    affected_set_worst(finding, member->capture);
    affected_show_slice(finding, member->capture, member->slice, english, chinese);
}

void rules_set_ranks(struct finding *finding, const char *name, const uint32_t *ranks, size_t count)
{
    finding_write_ranks(finding, name, ranks, count);
    if (count > 0) {
        finding_set_ranks(finding, name, ranks, count);
    } else {
        finding_set_phrase(finding, name, "captures with no rank", "没有 Rank 编号的进程");
    }
}

static struct communication_times group_times(const struct cluster *cluster,
                                              const struct cluster_seat *seat)
{
    struct communication communication = communication_of(run_capture(cluster->run, seat->capture));
    struct communication_times sum = {0};
    for (size_t i = 0; i < communication.operator_count; i++) {
        const struct communication_operator *op = &communication.operators[i];
        const struct communication_times *times =
            isnan(op->critical.wait_ms) ? &op->times : &op->critical;
        if (op->group_hash == seat->own_hash && !isnan(times->wait_ms)) {
            sum.transit_ms += times->transit_ms;
            sum.wait_ms += times->wait_ms;
            sum.synchronization_ms += times->synchronization_ms;
        }
    }
    return sum;
}

struct most_waiting rules_most_waiting(const struct cluster_rules *rules,
                                       const struct cluster_group *group)
{
    const struct analysis_settings *settings = rules->findings->settings;
    struct most_waiting most = {NO_INDEX, settings->wait_ratio};
    for (uint32_t i = 0; i < group->seat_count; i++) {
        const struct cluster_seat *seat = &rules->cluster.seats.items[group->first_seat + i];
        struct communication_times times = group_times(&rules->cluster, seat);
        /* With no transit the plane that was measured is not the one that carried the data. */
        if (times.transit_ms > 0 && communication_wait_ratio(&times) > most.wait_ratio) {
            most = (struct most_waiting){seat->capture, communication_wait_ratio(&times),
                                         communication_synchronization_ratio(&times) >
                                             settings->synchronization_ratio};
        }
    }
    return most;
}

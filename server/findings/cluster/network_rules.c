/* network_rules.c - what lies between ranks: stalls, slow links, slow transfers and clocks. */
#include <math.h>
#include <stdlib.h>

#include "affected.h"
#include "fix.h"
#include "rules.h"

/* A link this slow is broken, however little it has cost so far. */
#define BROKEN_LINK_RATIO 0.5
/* Where transfers hardly vary, an outlier can still be close to the rest. */
#define SLOW_TRANSFER_FACTOR 1.5

enum {
    MAX_FIXED_COLLECTIVES = 64 /* A fix names each. With more it is not replayed. */
};

static int64_t excess_of(const struct cluster_collective *collective)
{
    int64_t typical_ns = collective->typical_transfer_ns;
    return collective->transfer_ns -
           (typical_ns < collective->transfer_ns / 2 ? number_max(typical_ns, 0) : 0);
}

static void claim_members(const struct cluster_rules *rules,
                          const struct cluster_collective *collective)
{
    for (size_t i = 0; i < collective->members; i++) {
        rules_claim(rules, NULL, cluster_member_at(&rules->cluster, collective, i)->capture,
                    ACCOUNT_TRANSFERS);
    }
}

static void report_stalls(const struct cluster_rules *rules, struct candidate stalls, int64_t count)
{
    const struct cluster *cluster = &rules->cluster;
    const struct cluster_collective *worst = &cluster->collectives.items[stalls.row];
    const struct cluster_member *member = &cluster->members.items[worst->stalled_member];
    struct finding *finding = finding_add(rules->findings, FINDING_RETRANSMISSION, stalls.weight);
    json_write_index(&finding->subject, "rank", cluster->ranks.items[member->capture].rank);
    json_write_index(&finding->subject, "collective", stalls.row);
    rules_set_collective(rules, finding, worst);
    rules_show_member(finding, member, "The stalled transfer on {worst}", "{worst} 上停滞的传输");
    rules_show_collective(rules, finding, worst);
    finding_set_duration(finding, "time", worst->transfer_ns);
    finding_set_integer(finding, "count", count);
    finding_say(finding, FINDING_TITLE, "An RDMA transfer of {worst} stalled for {time}",
                "{worst} 的 RDMA 传输停滞了 {time}");
    finding_say(
        finding, FINDING_DETAIL,
        "{collective} took {time} after all its ranks had arrived. That is as long as RDMA "
        "waits before it sends a lost packet again.",
        "{collective} 在所有 Rank 到齐之后仍耗时 {time}，这与 RDMA 丢包后等待重传的时长相符。");
    for (uint32_t i = 0; count <= MAX_FIXED_COLLECTIVES && i < cluster->collectives.count; i++) {
        uint32_t stalled = cluster->collectives.items[i].stalled_member;
        if (stalled != NO_INDEX && cluster->members.items[stalled].capture == member->capture) {
            json_write_index(fix_add(finding, "communication"), "collective", i);
            fix_save(finding, member->capture, excess_of(&cluster->collectives.items[i]));
            finding->fix.is_for_rare_events = true;
        }
    }
    if (count > 1) {
        finding_say(finding, FINDING_DETAIL, "It stalled {count} times, for {impact} in all.",
                    "共停滞 {count} 次，合计 {impact}。");
    }
    finding_say(finding, FINDING_ACTION,
                "Read the drop and pause counters of its network port (hccn_tool -i DEVICE -stat "
                "-g) and of the switch. HCCL_RDMA_TC and HCCL_RDMA_SL must match the switch's "
                "lossless queue.",
                "请检查该卡网口（hccn_tool -i DEVICE -stat -g）及交换机的丢包和 PFC 计数。"
                "HCCL_RDMA_TC 与 HCCL_RDMA_SL 须与交换机的无损队列配置一致。");
}

void rule_retransmission(struct findings *findings)
{
    const struct cluster_rules *rules = cluster_rules_new(findings);
    const struct cluster *cluster = &rules->cluster;
    struct candidate *stalls = bulk_new(cluster->ranks.count, sizeof *stalls);
    int64_t *counts = bulk_new(cluster->ranks.count, sizeof *counts);
    for (uint32_t i = 0; i < cluster->collectives.count; i++) {
        const struct cluster_collective *collective = &cluster->collectives.items[i];
        if (collective->stalled_member == NO_INDEX) {
            continue;
        }
        uint32_t capture = cluster->members.items[collective->stalled_member].capture;
        struct candidate *stall = &stalls[capture];
        if (counts[capture]++ == 0 ||
            collective->transfer_ns > cluster->collectives.items[stall->row].transfer_ns) {
            stall->row = i;
        }
        stall->weight = number_add(stall->weight, excess_of(collective));
        claim_members(rules, collective);
    }
    candidate_list ranks = {0};
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        if (counts[i] > 0) {
            array_add(&ranks, (struct candidate){stalls[i].weight, i});
        }
    }
    for (size_t i = 0, count = rules_rank_candidates(&ranks); i < count; i++) {
        report_stalls(rules, stalls[ranks.items[i].row], counts[ranks.items[i].row]);
    }
    array_free(&ranks);
    bulk_free(counts);
    bulk_free(stalls);
}

static double bandwidth_of(const struct cluster_rank *rank, enum channel transport)
{
    return transport == CHANNEL_RDMA ? rank->rdma_gb_per_s : rank->sdma_gb_per_s;
}

/* Whether the link drags its rank's overall bandwidth to the bottom of its stage. */
static void say_uneven_bandwidth(const struct cluster_rules *rules, struct finding *finding,
                                 const struct cluster_link *link)
{
    const struct cluster_rank *own = &rules->cluster.ranks.items[link->capture];
    double lowest = INFINITY;
    double highest = 0;
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < rules->cluster.ranks.count; i++) {
        const struct cluster_rank *rank = &rules->cluster.ranks.items[i];
        double gb_per_s = bandwidth_of(rank, link->transport);
        if (rank->stage == own->stage && !isnan(gb_per_s)) {
            lowest = fmin(lowest, gb_per_s);
            highest = fmax(highest, gb_per_s);
            sum += gb_per_s;
            count++;
        }
    }
    if (bandwidth_of(own, link->transport) == lowest && count > 1 &&
        (highest - lowest) * count >= sum * rules->findings->settings->uneven_bandwidth_ratio) {
        finding_set_real(finding, "lowest", lowest);
        finding_set_real(finding, "highest", highest);
        finding_say(finding, FINDING_DETAIL,
                    "Over all its links {src} averages {lowest} GB/s, the lowest of its stage; the "
                    "highest is {highest}.",
                    "{src} 全部链路的平均带宽为 {lowest} GB/s，是同一 Stage 中最低的（最高为 "
                    "{highest}）。");
    }
}

static void say_link_waiting(const struct cluster_rules *rules, struct finding *finding,
                             const struct cluster_link *link)
{
    struct most_waiting most = rules_most_waiting(rules, &rules->cluster.groups.items[link->group]);
    if (most.capture != NO_INDEX && !most.is_for_arrivals) {
        affected_set_worst(finding, most.capture);
        finding_set_percent(finding, "share", most.wait_ratio);
        finding_say(
            finding, FINDING_DETAIL,
            "In its group {worst} waits for {share} of its communication time, mostly after "
            "transfers have begun.",
            "在该通信域中，{worst} 有 {share} 的通信时间在等待，且主要发生在传输开始之后。");
    }
}

static void show_longest_transfer(const struct cluster_rules *rules, struct finding *finding,
                                  const struct cluster_link *link)
{
    const struct cluster *cluster = &rules->cluster;
    const struct cluster_rank *rank = &cluster->ranks.items[link->capture];
    const struct cluster_member *longest = NULL;
    int64_t longest_ns = 0;
    for (size_t i = rank->first_member; i < rank->first_member + rank->member_count; i++) {
        const struct cluster_member *member = &cluster->members.items[i];
        const struct cluster_collective *collective =
            &cluster->collectives.items[member->collective];
        if (collective->group == link->group && collective->state != COLLECTIVE_HUNG &&
            collective->transfer_ns > longest_ns) {
            longest_ns = collective->transfer_ns;
            longest = member;
        }
    }
    if (longest) {
        rules_show_member(finding, longest, "A transfer of that group on {worst}",
                          "{worst} 上该通信域的一次传输");
    }
}

static void report_link(const struct cluster_rules *rules, const struct cluster_link *link,
                        int64_t neighbours)
{
    struct finding *finding = finding_add(rules->findings, FINDING_SLOW_LINK, link->excess_ns);
    if (link->relative_speed <= BROKEN_LINK_RATIO &&
        (double)link->excess_ns <=
            rules->findings->settings->min_impact_ratio * (double)rules->findings->profiled.ns) {
        finding->severity = SEVERITY_MEDIUM;
    }
    const char *transport = channel_names[link->transport];
    json_write_index(&finding->subject, "src", link->src);
    json_write_index(&finding->subject, "dst", link->dst);
    json_write_string(&finding->subject, "transport", transport);
    finding_set_phrase(finding, "src", "this device", "本设备");
    finding_set_phrase(finding, "dst", "a rank that was not uploaded", "某个未上传的 Rank");
    if (link->src != NO_INDEX) {
        finding_set_ranks(finding, "src", &link->src, 1);
    }
    if (link->dst != NO_INDEX) {
        finding_set_ranks(finding, "dst", &link->dst, 1);
    }
    finding_set_text(finding, "transport", transport ? transport : "SDMA");
    finding_set_percent(finding, "speed", link->relative_speed);
    finding_set_real(finding, "own", link->usual_gb_per_s);
    finding_set_real(finding, "others", link->usual_gb_per_s / fmax(link->relative_speed, 1e-4));
    finding_set_bytes(finding, "size", link->size_bytes);
    finding_set_integer(finding, "neighbours", neighbours);
    finding_say(finding, FINDING_TITLE,
                "The {transport} link from {src} to {dst} runs at {speed} of the usual speed",
                "{src} 到 {dst} 的 {transport} 链路只有正常速度的 {speed}");
    finding_say(finding, FINDING_DETAIL,
                "It moves {own} GB/s where other links move like messages at {others}. Its {size} "
                "took {impact} too long, and a collective is as slow as its slowest link.",
                "该链路带宽为 {own} GB/s，而其他链路传输同类消息可达 {others}。"
                "传输 {size} 多用了 {impact}，而集合通信的速度取决于最慢的链路。");
    if (neighbours > 0) {
        finding_say(finding, FINDING_DETAIL,
                    "Other slow links at the same two ranks: {neighbours}.",
                    "这两个 Rank 上还有 {neighbours} 条慢链路。");
    }
    if (link->src != NO_INDEX && link->dst != NO_INDEX) {
        struct json_writer *change = fix_add(finding, "communication");
        json_open_array(change, "ranks");
        json_write_index(change, NULL, link->src);
        json_write_index(change, NULL, link->dst);
        json_close_array(change);
        fix_do(finding, "like_peers");
    }
    say_uneven_bandwidth(rules, finding, link);
    say_link_waiting(rules, finding, link);
    if (link->transport == CHANNEL_RDMA) {
        finding_say(finding, FINDING_ACTION,
                    "Check the speed, optics and error counters of both ports with hccn_tool, and "
                    "whether this path shares a switch port with other traffic.",
                    "请用 hccn_tool 检查两端网口的速率、光模块和误码计数，"
                    "并确认该路径是否与其他流量争用交换机端口。");
    } else {
        finding_say(finding, FINDING_ACTION,
                    "Check the health and lane count of the link with npu-smi, and run a bandwidth "
                    "test on the idle host. If it stays slow, take the host out of the job.",
                    "请用 npu-smi 检查该链路的健康状态和 lane 数，并在主机空闲时做带宽测试。"
                    "若依然偏慢，请将该主机移出任务。");
    }
    struct evidence evidence = evidence_of(EVIDENCE_LINK, link->capture);
    evidence.src = link->src;
    evidence.dst = link->dst;
    finding_add_evidence(finding, &evidence, "The link among all others", "在链路矩阵中查看");
    show_longest_transfer(rules, finding, link);
}

static bool share_an_end(const struct cluster_link *a, const struct cluster_link *b)
{
    bool meet = a->capture == b->capture ||
                (a->dst != NO_INDEX && (a->dst == b->src || a->dst == b->dst)) ||
                (b->dst != NO_INDEX && b->dst == a->src);
    return meet && a->transport == b->transport;
}

static void claim_ends(const struct cluster_rules *rules, const struct cluster_link *link)
{
    uint32_t other = cluster_capture_of_rank(&rules->cluster, link->dst);
    rules_claim(rules, NULL, link->capture, ACCOUNT_TRANSFERS);
    rules_claim(rules, NULL, other == NO_INDEX ? link->capture : other, ACCOUNT_TRANSFERS);
}

/* Slow links that meet at a rank have one cause, such as its port, and make one finding. */
void rule_slow_link(struct findings *findings)
{
    const struct cluster_rules *rules = cluster_rules_new(findings);
    const struct cluster_link *links = rules->cluster.links.items;
    candidate_list slow = {0};
    for (uint32_t i = 0; i < rules->cluster.links.count; i++) {
        if (links[i].is_slow && (links[i].relative_speed <= BROKEN_LINK_RATIO ||
                                 rules_is_costly(rules, links[i].excess_ns))) {
            array_add(&slow, (struct candidate){links[i].excess_ns, i});
            claim_ends(rules, &links[i]);
        }
    }
    for (size_t left = rules_rank_candidates(&slow); left > 0 && slow.count > 0; left--) {
        const struct cluster_link *worst = &links[slow.items[0].row];
        size_t kept = 0;
        for (size_t i = 1; i < slow.count; i++) {
            if (!share_an_end(worst, &links[slow.items[i].row])) {
                slow.items[kept++] = slow.items[i];
            }
        }
        report_link(rules, worst, (int64_t)(slow.count - 1 - kept));
        slow.count = kept;
    }
    array_free(&slow);
}

static bool is_slow_unexplained(const struct cluster_rules *rules,
                                const struct cluster_collective *collective)
{
    bool is_slow = collective->is_outlier &&
                   (double)collective->transfer_ns >=
                       SLOW_TRANSFER_FACTOR * (double)collective->typical_transfer_ns;
    for (size_t i = 0; is_slow && i < collective->members; i++) {
        uint32_t capture = cluster_member_at(&rules->cluster, collective, i)->capture;
        is_slow = ledger_claimed(&rules->findings->ledger, capture, ACCOUNT_TRANSFERS).ns == 0;
    }
    return is_slow;
}

void rule_slow_transfer(struct findings *findings)
{
    const struct cluster_rules *rules = cluster_rules_new(findings);
    const struct cluster *cluster = &rules->cluster;
    int64_t *lost_ns = bulk_new(cluster->groups.count, sizeof *lost_ns);
    int64_t impact_ns = 0;
    candidate_list slow = {0};
    for (uint32_t i = 0; i < cluster->collectives.count; i++) {
        const struct cluster_collective *collective = &cluster->collectives.items[i];
        if (is_slow_unexplained(rules, collective)) {
            int64_t excess_ns = collective->transfer_ns - collective->typical_transfer_ns;
            lost_ns[collective->group] = number_add(lost_ns[collective->group], excess_ns);
            impact_ns = number_max(impact_ns, lost_ns[collective->group]);
            array_add(&slow, (struct candidate){excess_ns, i});
        }
    }
    size_t shown = rules_rank_candidates(&slow);
    if (shown > 0 && rules_is_costly(rules, impact_ns)) {
        const struct cluster_collective *worst = &cluster->collectives.items[slow.items[0].row];
        struct finding *finding = finding_add(rules->findings, FINDING_SLOW_TRANSFER, impact_ns);
        json_write_index(&finding->subject, "collective", slow.items[0].row);
        rules_set_collective(rules, finding, worst);
        finding_set_integer(finding, "count", (int64_t)slow.count);
        finding_set_duration(finding, "time", worst->transfer_ns);
        finding_set_duration(finding, "typical", worst->typical_transfer_ns);
        finding_say(finding, FINDING_TITLE,
                    "Some transfers take far longer than others of their size",
                    "部分传输的耗时远超同等大小的其他传输");
        finding_say(finding, FINDING_DETAIL,
                    "The worst of {count} is {collective}: {time} after all ranks had arrived, "
                    "against a usual {typical}.",
                    "共 {count} 次，最严重的是 {collective}：所有 Rank 到齐后仍耗时 "
                    "{time}，通常只需 {typical}。");
        finding_say(finding, FINDING_ACTION,
                    "See what runs beside them on the timeline, and whether other jobs share the "
                    "network at those times.",
                    "请在时间线上查看与之并行的任务，并确认当时是否有其他任务共用网络。");
        for (size_t i = 0; slow.count <= MAX_FIXED_COLLECTIVES && i < slow.count; i++) {
            json_write_index(fix_add(finding, "communication"), "collective", slow.items[i].row);
            fix_do(finding, "like_peers");
            finding->fix.is_for_rare_events = true;
        }
        for (size_t i = 0; i < shown; i++) {
            rules_show_collective(rules, finding, &cluster->collectives.items[slow.items[i].row]);
        }
    }
    array_free(&slow);
    bulk_free(lost_ns);
}

static void report_clock(const struct cluster_rules *rules, uint32_t index)
{
    const struct cluster *cluster = &rules->cluster;
    const struct cluster_clock *clock = &cluster->clocks.items[index];
    struct rank_list ranks = {0};
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        if (cluster->ranks.items[i].clock == index) {
            rank_list_add(&ranks, cluster->ranks.items[i].rank);
        }
    }
    struct finding *finding = finding_add(rules->findings, FINDING_CLOCK_OFFSET, 0);
    finding->severity = SEVERITY_INFO;
    rules_set_ranks(finding, "ranks", ranks.items, ranks.count);
    json_write_integer(&finding->subject, "offset_ns", clock->offset_ns);
    array_free(&ranks);
    finding_set_duration(finding, "offset", llabs(clock->offset_ns));
    finding_set_duration(finding, "error", clock->error_ns);
    finding_set_integer(finding, "samples", clock->samples);
    finding_set_phrase(finding, "way", clock->offset_ns > 0 ? "ahead" : "behind",
                       clock->offset_ns > 0 ? "快" : "慢");
    finding_say(finding, FINDING_TITLE, "The clock of {ranks} is {offset} {way}",
                "{ranks} 的时钟{way}了 {offset}");
    finding_say(finding, FINDING_DETAIL,
                "That is against the lowest rank, give or take {error}, from {samples} pairs of "
                "ends of collectives. It costs no time, and views across ranks correct for it.",
                "该偏差以编号最小的 Rank 为基准，由 {samples} 对通信结束时刻估计，误差约 {error}。"
                "它不影响性能，跨 Rank 的视图已自动校正。");
    finding_say(finding, FINDING_ACTION,
                "Synchronize the hosts with PTP or NTP before comparing their raw timestamps or "
                "logs in other tools.",
                "若要在其他工具中比较原始时间戳或日志，请先用 PTP 或 NTP 同步各主机的时钟。");
    struct evidence evidence = evidence_of(EVIDENCE_CLOCKS, NO_INDEX);
    finding_add_evidence(finding, &evidence, "The clocks of all hosts", "各主机的时钟");
}

void rule_clock_offset(struct findings *findings)
{
    const struct cluster_rules *rules = cluster_rules_new(findings);
    candidate_list clocks = {0};
    for (uint32_t i = 0; i < rules->cluster.clocks.count; i++) {
        const struct cluster_clock *clock = &rules->cluster.clocks.items[i];
        if (clock->is_applied) {
            array_add(&clocks, (struct candidate){llabs(clock->offset_ns), i});
        }
    }
    for (size_t i = 0, count = rules_rank_candidates(&clocks); i < count; i++) {
        report_clock(rules, clocks.items[i].row);
    }
    array_free(&clocks);
}

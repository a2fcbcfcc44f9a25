/* One finding for each flaw of transfer_losses.h that matters. */
#include "advice.h"
#include "affected.h"
#include "finding_rules.h"
#include "fix.h"
#include "npuscope/analysis/structure.h"
#include "transfer_losses.h"

/* Below this share of the time of copies, unaligned ones are mere tails of large transfers. */
#define MIN_UNALIGNED_RATIO 0.05

static void describe_unaligned(struct finding *finding, const struct transfer_loss *loss)
{
    const struct analysis_settings *settings = finding->owner->settings;
    bool matters = finding_is_worthwhile(finding);
    finding->severity = !matters || loss->ratio < settings->unaligned_low_ratio ? SEVERITY_LOW
                        : loss->ratio < settings->unaligned_high_ratio          ? SEVERITY_MEDIUM
                                                                                : SEVERITY_HIGH;
    finding_say(finding, FINDING_TITLE, "Collectives move sizes that are not aligned to 512 bytes",
                "集合通信的数据量未按 512 字节对齐");
    finding_say(finding, FINDING_DETAIL,
                "On {worst}, unaligned copies take {ratio} of the time of copies between devices. "
                "The worst is in {name}.",
                "{worst} 上，未对齐的拷贝占卡间拷贝耗时的 {ratio}，最严重的是 {name}。");
    if (!matters) {
        finding_say(finding, FINDING_DETAIL, "They cost little in this profile.",
                    "在本次采集中其影响很小。");
    }
    finding_say(finding, FINDING_ACTION,
                "Pad these buffers so that each rank's share is a multiple of 512 bytes.",
                "对这些缓冲区做 padding，使每个 Rank 分到的数据量为 512 字节的整数倍。");
}

static void describe_small(struct finding *finding, const struct transfer_loss *loss)
{
    finding_set_duration(finding, "duration", communication_millionths(loss->transfer_ms));
    finding_say(finding, FINDING_TITLE, "Many collectives are too small to use the links well",
                "小包通信过多，链路利用率低");
    finding_say(
        finding, FINDING_DETAIL,
        "On {worst}, {ratio} of the collectives are small ({count}, {duration} in transfer). "
        "Their start-up and lower bandwidth cost about {impact}.",
        "{worst} 上有 {count} 个小包通信算子（占 {ratio}），传输耗时 {duration}，"
        "其启动开销和带宽损失约为 {impact}。");
}

static void describe_contention(struct finding *finding, const struct transfer_loss *loss)
{
    (void)loss;
    finding_say(finding, FINDING_TITLE, "Matrix multiplications slow the transfers beside them",
                "矩阵乘与通信争抢内存带宽");
    finding_say(finding, FINDING_DETAIL,
                "On {worst}, collectives that overlap a matrix multiplication are slow ({count} of "
                "them); {name} reaches {speed} GB/s. Both compete for memory bandwidth.",
                "{worst} 上有 {count} 个与矩阵乘并行的通信算子带宽偏低，其中 {name} 仅为 "
                "{speed} GB/s，二者在争抢内存带宽。");
    finding_say(finding, FINDING_ACTION,
                "Compare the step time with this overlap turned off, or overlap these collectives "
                "with other work.",
                "关闭这部分计算通信并行后对比迭代耗时，或改为与其他计算并行。");
}

static void describe_low_bandwidth(struct finding *finding, const struct transfer_loss *loss)
{
    static const struct phrase checks[CHANNEL_COUNT] = {
        [CHANNEL_RDMA] = {{"Check the switches and network cards for congestion, flow control "
                           "(PFC, ECN) and link errors.",
                           "检查交换机和网卡是否存在拥塞、流控（PFC、ECN）配置问题或链路误码。"}},
        [CHANNEL_HCCS] = {{"Check the state and topology of the HCCS links with npu-smi.",
                           "用 npu-smi 检查 HCCS 链路的状态和拓扑。"}},
        [CHANNEL_PCIE] = {{"Check for other traffic on the PCIe bus, such as copies from the host.",
                           "检查 PCIe 总线上是否有其他流量争抢，例如 Host 到设备的拷贝。"}},
        [CHANNEL_SIO] = {{"Check the state of the SIO links with npu-smi.",
                          "用 npu-smi 检查 SIO 链路的状态。"}},
    };
    json_write_string(&finding->subject, "channel", channel_names[loss->channel]);
    finding_set_text(finding, "channel", channel_names[loss->channel]);
    finding_set_real(finding, "nominal", loss->nominal_gb_per_s);
    finding_say(finding, FINDING_TITLE, "{channel} transfers run well below the link's speed",
                "{channel} 传输带宽明显低于链路速率");
    finding_say(finding, FINDING_DETAIL,
                "On {worst}, slow transfers cost about {impact}; {name} reaches {speed} GB/s of a "
                "nominal {nominal} GB/s.",
                "{worst} 上的低速传输约多耗时 {impact}；{name} 仅达到 {speed} GB/s，"
                "标称带宽为 {nominal} GB/s。");
    if (loss->large_packet_ratio < finding->owner->settings->large_packet_ratio) {
        finding_say(finding, FINDING_ACTION,
                    "Its packets are small: send larger messages, or raise HCCL_BUFFSIZE.",
                    "其数据包偏小：请增大单次通信的数据量，或调大 HCCL_BUFFSIZE。");
    } else {
        finding_say_phrase(finding, FINDING_ACTION, checks[loss->channel]);
    }
}

static const struct {
    enum finding_code code;
    void (*describe)(struct finding *finding, const struct transfer_loss *loss);
} rules[FLAW_COUNT] = {
    [FLAW_UNALIGNED] = {FINDING_UNALIGNED_SIZES, describe_unaligned},
    [FLAW_SMALL] = {FINDING_SMALL_COLLECTIVES, describe_small},
    [FLAW_CONTENTION] = {FINDING_BANDWIDTH_CONTENTION, describe_contention},
    [FLAW_LOW_BANDWIDTH] = {FINDING_LOW_BANDWIDTH, describe_low_bandwidth},
};

static void report(struct findings *findings, enum transfer_flaw flaw, struct affected *affected,
                   const struct transfer_loss *loss)
{
    const struct capture *capture = run_capture(findings->run, affected->worst);
    struct finding *finding =
        affected_draft(affected, findings, rules[flaw].code, affected->worst_amount);
    finding_set_integer(finding, "count", loss->count);
    finding_set_percent(finding, "ratio", loss->ratio);
    finding_set_real(finding, "speed", loss->gb_per_s);
    json_write_integer(&finding->subject, "count", loss->count);
    json_open_array(&finding->subject, "collectives");
    for (size_t i = 0; i < MAX_TRANSFER_EXAMPLES && (int64_t)i < loss->count; i++) {
        const struct communication_operator *op = loss->examples[i];
        json_write_string(&finding->subject, NULL, capture_string(capture, op->name));
        finding_set_text(finding, "name", capture_string(capture, op->name));
        affected_show_slice(finding, affected->worst,
                            capture->collectives.items[op->collective].slice, "{name}", "{name}");
    }
    json_close_array(&finding->subject);
    finding_set_text(finding, "name", capture_string(capture, loss->examples[0]->name));
    rules[flaw].describe(finding, loss);
    if (finding->impact_ns > 0) {
        fix_add(finding, "communication");
        fix_save(finding, affected->worst, finding->impact_ns);
    }
    if (flaw == FLAW_SMALL && !overlap_advise_buckets(finding, capture, affected->worst)) {
        advice_give(finding, affected->worst, FINDING_SMALL_COLLECTIVES,
                    structure_serves(capture) ? "served" : "");
    }
    affected_show_table(finding, affected->worst, EVIDENCE_COMMUNICATION);
}

static bool is_reported(const struct findings *findings, uint32_t index, enum transfer_flaw flaw,
                        const struct transfer_loss *loss, int64_t lost_ns)
{
    bool matters = findings_is_worthwhile_on(findings, index, lost_ns);
    switch (flaw) {
    case FLAW_UNALIGNED: /* With no aligned collective to compare, its cost cannot be measured. */
        return loss->count > 0 && (matters || loss->ratio >= MIN_UNALIGNED_RATIO);
    case FLAW_SMALL:
        return matters && loss->ratio > findings->settings->small_collective_ratio;
    default:
        return matters;
    }
}

void rule_transfers(struct findings *findings)
{
    struct affected affected[FLAW_COUNT] = {0};
    struct transfer_loss worst[FLAW_COUNT] = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        if (!capture) {
            continue;
        }
        struct transfer_loss losses[FLAW_COUNT];
        transfer_losses_measure(capture, findings->settings, losses);
        for (enum transfer_flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
            /* A bad link slows all of a rank's transfers, and has its own finding. */
            int64_t lost_ns = ledger_left_ns(&findings->ledger, index, ACCOUNT_TRANSFERS,
                                             communication_millionths(losses[flaw].lost_ms) /
                                                 affected_device_count(capture));
            if (is_reported(findings, index, flaw, &losses[flaw], lost_ns) &&
                affected_add(&affected[flaw], index, lost_ns)) {
                worst[flaw] = losses[flaw];
            }
        }
    }
    for (enum transfer_flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
        if (worst[flaw].count > 0) {
            report(findings, flaw, &affected[flaw], &worst[flaw]);
        }
    }
}

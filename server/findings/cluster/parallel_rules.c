/* parallel_rules.c - what the way in which a job is spread over its ranks costs. */
#include <math.h>

#include "advice.h"
#include "affected.h"
#include "fix.h"
#include "npuscope/analysis/parallel.h"
#include "npuscope/base/map.h"
#include "rules.h"

#define MIN_TRAFFIC_RATIO 0.03 /* Of the time. */
#define MAX_HIDDEN_RATIO 0.1
#define MIN_IMBALANCE_RATIO 0.1

void rule_pipeline_bubble(struct findings *findings)
{
    size_t count;
    const struct pipeline *pipeline = store_rows(findings->run->store, &pipeline_table, &count);
    if (count == 0 || findings->has_hung) {
        return;
    }
    /* A stage also waits in its receives for whatever holds the others up. */
    int64_t faults_ns = findings->ledger.faults_ns;
    bool is_counted = pipeline->micro_batches != NO_INDEX;
    int64_t impact_ns =
        is_counted
            ? (int64_t)fmin((double)(findings->profiled.ns - faults_ns) * pipeline->bubble_ratio,
                            (double)pipeline->exposed_p2p_ns)
            : pipeline->exposed_p2p_ns - faults_ns;
    if (!findings_is_worthwhile(findings, impact_ns)) {
        return;
    }
    struct finding *finding = finding_add(findings, FINDING_PIPELINE_BUBBLE, impact_ns);
    json_write_index(&finding->subject, "stages", pipeline->stages);
    json_write_index(&finding->subject, "micro_batches", pipeline->micro_batches);
    affected_set_worst(finding, pipeline->capture);
    finding_set_integer(finding, "stages", pipeline->stages);
    finding_set_duration(finding, "exposed", pipeline->exposed_p2p_ns);
    if (is_counted) {
        finding_set_integer(finding, "batches", pipeline->micro_batches);
        finding_set_integer(finding, "more", 4 * (int64_t)pipeline->micro_batches);
        json_write_integer(fix_add(finding, "pipeline"), "micro_batches",
                           4 * (int64_t)pipeline->micro_batches);
        fix_close(finding);
        finding_set_percent(finding, "ratio", pipeline->bubble_ratio);
        finding_set_percent(finding, "smaller", pipeline->quadrupled_bubble_ratio);
        finding_say(finding, FINDING_TITLE,
                    pipeline->micro_batches == 1
                        ? "The pipeline's bubble is {ratio} with one micro-batch"
                        : "The pipeline's bubble is {ratio} with {batches} micro-batches",
                    "{batches} 个 micro-batch 使流水线空泡达到 {ratio}");
        finding_say(finding, FINDING_DETAIL,
                    "Even equal stages wait that long while a pipeline of {stages} fills and "
                    "drains. With {more} micro-batches it would be {smaller}.",
                    "{stages} 级流水线在填充和排空时，即使各 Stage 均衡也要等待这么久。若有 {more} "
                    "个 micro-batch，空泡可降至 {smaller}。");
    } else {
        finding_say(finding, FINDING_TITLE, "Pipeline stages wait for each other",
                    "流水线各 Stage 相互等待");
        finding_say(finding, FINDING_DETAIL,
                    "The sends and receives of its {stages} stages do not tell how many "
                    "micro-batches there are.",
                    "从 {stages} 个 Stage 的收发次数无法判断 micro-batch 的数量。");
    }
    finding_say(finding, FINDING_DETAIL,
                "{worst} spent {exposed}{in_steps} in sends and receives with no kernel running.",
                "{worst} {in_steps}有 {exposed} 仅在收发数据，没有计算与之并行。");
    advice_give(finding, pipeline->capture, FINDING_PIPELINE_BUBBLE, "");
    affected_show_table(finding, pipeline->capture, EVIDENCE_PARALLELISM);
}

static void describe_traffic(struct finding *finding, const struct capture *capture,
                             const struct occurrence *worst)
{
    size_t count;
    const struct gradient_traffic *traffic =
        (const struct gradient_traffic *)store_rows(finding->owner->run->store,
                                                    &gradient_traffic_table, &count) +
        worst->row;
    finding_set_integer(finding, "count", traffic->collectives);
    finding_set_duration(finding, "time", traffic->transfer_ns);
    finding_set_percent(finding, "hidden",
                        1 - (double)traffic->exposed_ns / (double)traffic->transfer_ns);
    finding_say(finding, FINDING_TITLE, "Gradients are reduced with no computing beside them",
                "梯度同步没有与计算重叠");
    finding_say(
        finding, FINDING_DETAIL,
        "{worst} transfers for {time}{in_steps} in {count} data-parallel collectives, of which "
        "{hidden} is hidden.",
        "{worst} {in_steps}有 {count} 次数据并行通信，合计传输 {time}，其中仅 {hidden} 被掩盖。");
    if (!overlap_advise_buckets(finding, capture, worst->capture)) {
        advice_give(finding, worst->capture, FINDING_UNOVERLAPPED_DATA_PARALLEL, "");
    }
    struct json_writer *change = fix_add(finding, "communication");
    if (traffic->has_group) {
        json_write_string(change, "group", "dp*");
    } else if (!traffic->has_gathers) {
        json_write_string(change, "type", operator_type_names[OPERATOR_ALL_REDUCE]);
    }
    fix_save(finding, worst->capture, worst->lost_ns);
    finding->fix.is_ideal = true;
    if (traffic->includes_waiting) {
        finding_say(finding, FINDING_CAUTION,
                    "Some of that may be waiting for a late rank: upload all ranks to tell.",
                    "其中一部分可能是在等待慢卡：上传全部 Rank 才能区分。");
    }
    if (traffic->has_gathers) {
        advice_give(finding, worst->capture, FINDING_UNOVERLAPPED_DATA_PARALLEL, "gathers");
    }
    affected_show_slice(finding, worst->capture, traffic->slice, "The most exposed collective",
                        "未被掩盖最多的通信算子");
    affected_show_table(finding, worst->capture, EVIDENCE_COMMUNICATION);
}

void rule_data_parallel(struct findings *findings)
{
    size_t count;
    const struct gradient_traffic *rows =
        store_rows(findings->run->store, &gradient_traffic_table, &count);
    occurrence_list list = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct gradient_traffic *row = &rows[i];
        if (findings_share_on(findings, row->capture, row->transfer_ns) >= MIN_TRAFFIC_RATIO &&
            (double)row->exposed_ns > (1 - MAX_HIDDEN_RATIO) * (double)row->transfer_ns) {
            affected_note(findings, &list,
                          (struct occurrence){0,
                                              ledger_left_ns(&findings->ledger, row->capture,
                                                             ACCOUNT_TRANSFERS, row->exposed_ns),
                                              row->capture, i});
        }
    }
    affected_draft_each(findings, &list, FINDING_UNOVERLAPPED_DATA_PARALLEL, 1, describe_traffic);
}

/* Of the ranks that share experts, over all their blocks. */
struct imbalance {
    uint64_t peers;
    double excess_ns; /* The largest less the mean. */
    double mean_ns;
    double excess_tokens;
    double mean_tokens;
    int64_t blocks;
    int64_t uneven_blocks;
};

static void add_block(struct imbalance *imbalance, const struct expert_load *loads, size_t count,
                      double *excess_ns)
{
    double mean_ns = 0;
    double most_ns = 0;
    double mean_tokens = 0;
    double most_tokens = 0;
    for (size_t i = 0; i < count; i++) {
        mean_ns += (double)loads[i].matmul_ns / (double)count;
        most_ns = fmax(most_ns, (double)loads[i].matmul_ns);
        mean_tokens += (double)number_max(loads[i].tokens, 0) / (double)count;
        most_tokens = fmax(most_tokens, (double)loads[i].tokens);
    }
    for (size_t i = 0; i < count; i++) {
        excess_ns[loads[i].capture] += (double)loads[i].matmul_ns - mean_ns;
    }
    imbalance->excess_ns += most_ns - mean_ns;
    imbalance->mean_ns += mean_ns;
    imbalance->excess_tokens += most_tokens - mean_tokens;
    imbalance->mean_tokens += mean_tokens;
    imbalance->blocks++;
    imbalance->uneven_blocks += most_ns - mean_ns >= MIN_IMBALANCE_RATIO * mean_ns;
}

/* Where the tokens are even and the times are not, a device is slow. */
static bool is_uneven(const struct imbalance *imbalance)
{
    return imbalance->excess_ns >= MIN_IMBALANCE_RATIO * imbalance->mean_ns &&
           imbalance->excess_tokens >= MIN_IMBALANCE_RATIO / 2 * imbalance->mean_tokens;
}

static void report_experts(struct findings *findings, const struct imbalance *imbalance,
                           const struct expert_load *busiest)
{
    struct finding *finding = finding_add(findings, FINDING_EXPERT_IMBALANCE,
                                          (int64_t)fmin(imbalance->excess_ns, MAX_TIME_NS));
    json_write_index(&finding->subject, "rank", busiest->rank);
    affected_set_worst(finding, busiest->capture);
    finding_set_real(finding, "factor", 1 + imbalance->excess_ns / imbalance->mean_ns);
    finding_set_integer(finding, "uneven", imbalance->uneven_blocks);
    finding_set_integer(finding, "blocks", imbalance->blocks);
    finding_say(finding, FINDING_TITLE, "Experts are unevenly loaded, most of all on {worst}",
                "专家负载不均，{worst} 最重");
    finding_say(finding, FINDING_DETAIL,
                "The busiest rank of a layer computes {factor} times as long as the mean, and the "
                "others wait for it in the next exchange. {uneven} of {blocks} blocks are uneven.",
                "每层最繁忙的 Rank 的计算耗时是平均值的 {factor} 倍，其他 Rank "
                "在随后的数据交换中等待它。{blocks} 个计算块中有 {uneven} 个不均衡。");
    if (imbalance->mean_tokens > 0) {
        finding_set_real(finding, "factor", 1 + imbalance->excess_tokens / imbalance->mean_tokens);
        finding_say(finding, FINDING_DETAIL, "It gets {factor} times the mean number of tokens.",
                    "它分到的 token 数是平均值的 {factor} 倍。");
    }
    json_write_string(fix_add(finding, "kernels"), "type", "GroupedMatmul*");
    fix_do(finding, "like_peers");
    finding->fix.is_ideal = true;
    advice_give(finding, busiest->capture, FINDING_EXPERT_IMBALANCE, "");
    affected_show_table(finding, busiest->capture, EVIDENCE_PARALLELISM);
    affected_show_slice(finding, busiest->capture, busiest->slice,
                        "Its experts where others wait longest", "其他 Rank 等待最久的专家计算");
}

/* Groups of peers work side by side, so the job loses what the worst of them does. */
void rule_expert_imbalance(struct findings *findings)
{
    size_t count;
    const struct expert_load *loads = store_rows(findings->run->store, &expert_load_table, &count);
    double *excess_ns = bulk_new(findings->run->captures.count, sizeof *excess_ns);
    ARRAY(struct imbalance) groups = {0};
    struct map places = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && expert_loads_are_peers(&loads[first], &loads[end])) {
            end++;
        }
        uint32_t place = map_get_or_put(&places, loads[first].peers, (uint32_t)groups.count);
        if (place == groups.count) {
            array_add(&groups, (struct imbalance){loads[first].peers});
        }
        add_block(&groups.items[place], &loads[first], end - first, excess_ns);
    }
    const struct imbalance *worst = NULL;
    for (size_t i = 0; i < groups.count; i++) {
        if (is_uneven(&groups.items[i]) &&
            (!worst || groups.items[i].excess_ns > worst->excess_ns)) {
            worst = &groups.items[i];
        }
    }
    const struct expert_load *busiest = NULL;
    for (size_t i = 0; worst && i < count; i++) {
        const struct expert_load *load = &loads[i];
        if (load->peers == worst->peers &&
            (!busiest || (load->capture == busiest->capture
                              ? load->matmul_ns > busiest->matmul_ns
                              : excess_ns[load->capture] > excess_ns[busiest->capture]))) {
            busiest = load;
        }
    }
    if (busiest && findings_is_worthwhile(findings, (int64_t)fmin(worst->excess_ns, MAX_TIME_NS))) {
        report_experts(findings, worst, busiest);
        for (uint32_t index = 0; index < findings->run->captures.count; index++) {
            ledger_claim(&findings->ledger,
                         (struct claim){index, ACCOUNT_COMPUTING,
                                        (int64_t)fmin(fmax(excess_ns[index], 0), MAX_TIME_NS)});
        }
    }
    map_free(&places);
    array_free(&groups);
    bulk_free(excess_ns);
}

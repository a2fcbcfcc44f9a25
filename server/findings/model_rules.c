/* What the model's structure shows: a layer that is slower than its like, and recomputation. */
#include "affected.h"
#include "finding_rules.h"
#include "fix.h"
#include "npuscope/analysis/structure.h"
#include "npuscope/base/median.h"

enum {
    MIN_PEERS = 4,
    MIN_SLOW_PASSES = 2
};
#define SLOW_FACTOR 1.5
#define MIN_EXCESS_RATIO 0.01
#define MIN_RECOMPUTATION_RATIO 0.05

/* One place in the passes of one capture. */
struct layer_tally {
    uint32_t index;
    uint32_t capture;
    int64_t passes;
    int64_t slow_passes;
    int64_t excess_ns; /* This and the next are of the slow passes. */
    int64_t peers_ns;
};

typedef ARRAY(struct layer_tally) layer_tallies;

/* Sliding windows alternate, so a layer's peers share its parity as well as its kind. */
static unsigned peer_group(const struct model_layer *layer)
{
    return layer->index % 2 * 2 + layer->is_moe;
}

static void judge_peers(const struct model_layer *pass, size_t count, unsigned group,
                        struct layer_tally *tallies)
{
    ARRAY(int64_t) times = {0};
    for (size_t i = 0; i < count; i++) {
        if (peer_group(&pass[i]) == group) {
            array_add(&times, pass[i].kernel_ns);
        }
    }
    if (times.count > MIN_PEERS) {
        /* A slow one lies above the middle, so its peers' median is that of all but the last. */
        median_of(times.items, times.count);
        int64_t usual_ns = median_of(times.items, times.count - 1).value;
        for (size_t i = 0; i < count; i++) {
            if (peer_group(&pass[i]) == group && usual_ns > 0 &&
                (double)pass[i].kernel_ns > SLOW_FACTOR * (double)usual_ns) {
                tallies[i].slow_passes++;
                tallies[i].excess_ns =
                    number_add(tallies[i].excess_ns, pass[i].kernel_ns - usual_ns);
                tallies[i].peers_ns = number_add(tallies[i].peers_ns, usual_ns);
            }
        }
    }
    array_free(&times);
}

static double iterations_ns(const struct capture *capture)
{
    size_t count;
    const struct kind_summary *kinds = store_rows(capture->store, &kind_summary_table, &count);
    double total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        total_ns += (double)kinds[i].total_ns;
    }
    return total_ns;
}

static void find_slow_layers(const struct capture *capture, uint32_t index, layer_tallies *slow)
{
    size_t count;
    const struct model_layer *layers = store_rows(capture->store, &model_layer_table, &count);
    layer_tallies tallies = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (++end < count && layers[end].index > 0) {
        }
        if (layers[first].is_draft || layers[first].iteration == NO_INDEX) {
            continue;
        }
        for (uint32_t i = 0; i < end - first; i++) {
            if (i == tallies.count) {
                array_add(&tallies, (struct layer_tally){i, index});
            }
            tallies.items[i].passes++;
        }
        for (unsigned group = 0; group < 4; group++) {
            judge_peers(&layers[first], end - first, group, tallies.items);
        }
    }
    for (size_t i = 0; i < tallies.count; i++) {
        const struct layer_tally *tally = &tallies.items[i];
        if (tally->slow_passes >= MIN_SLOW_PASSES && tally->slow_passes * 2 >= tally->passes &&
            (double)tally->excess_ns >= MIN_EXCESS_RATIO * iterations_ns(capture)) {
            array_add(slow, *tally);
        }
    }
    array_free(&tallies);
}

/* The layer's longest part in the category that is furthest above the other layers' mean. */
static const struct model_part *grown_part(const struct capture *capture, uint32_t layer)
{
    size_t count;
    const struct model_part *parts = store_rows(capture->store, &model_part_table, &count);
    const struct model_part *longest[CATEGORY_COUNT] = {0};
    double own_ns[CATEGORY_COUNT] = {0};
    double others_ns[CATEGORY_COUNT] = {0};
    uint32_t last = 1;
    for (const struct model_part *part = parts; part != items_end(parts, count); part++) {
        if (part->layer == NO_INDEX || part->category == CATEGORY_COMMUNICATION) {
            continue;
        }
        last = part->layer > last ? part->layer : last;
        (part->layer == layer ? own_ns : others_ns)[part->category] += (double)part->kernel_ns;
        if (part->layer == layer &&
            (!longest[part->category] || part->kernel_ns > longest[part->category]->kernel_ns)) {
            longest[part->category] = part;
        }
    }
    size_t grown = 0;
    for (size_t i = 1; i < CATEGORY_COUNT; i++) {
        if (longest[i] && (!longest[grown] || own_ns[i] - others_ns[i] / last >
                                                  own_ns[grown] - others_ns[grown] / last)) {
            grown = i;
        }
    }
    return longest[grown];
}

static void report_layer(struct findings *findings, struct affected *affected,
                         const struct layer_tally *worst)
{
    const struct capture *capture = run_capture(findings->run, worst->capture);
    const struct model_part *part = grown_part(capture, worst->index);
    struct finding *finding =
        affected_draft(affected, findings, FINDING_SLOW_LAYER, affected->worst_amount);
    json_write_index(&finding->subject, "layer", worst->index);
    json_write_string(&finding->subject, "category", category_names[part->category]);
    finding_set_integer(finding, "layer", worst->index);
    finding_set_text(finding, "category", category_names[part->category]);
    finding_set_text(finding, "name", capture_string(capture, part->name));
    finding_set_real(finding, "factor", 1 + (double)worst->excess_ns / (double)worst->peers_ns);
    finding_set_duration(finding, "usual", worst->peers_ns / worst->slow_passes);
    finding_set_integer(finding, "slow", worst->slow_passes);
    finding_set_integer(finding, "passes", worst->passes);
    finding_say(finding, FINDING_TITLE,
                "Layer {layer} takes {factor} times as long as its like, in {category} kernels",
                "第 {layer} 层的耗时是同类层的 {factor} 倍，多在 {category} 类 Kernel 上");
    finding_say(
        finding, FINDING_DETAIL,
        "It was slow in {slow} of {passes} passes, in which a like layer took {usual}. Its "
        "longest {category} kernel is {name}. Layers count from 0, within a pipeline stage.",
        "{passes} 次前向中有 {slow} 次偏慢，同类层耗时 {usual}。"
        "其中耗时最长的 {category} Kernel 是 {name}。层号在流水线阶段内从 0 起算。");
    struct json_writer *change = fix_add(finding, "kernels");
    json_write_index(change, "layer", worst->index);
    json_write_string(change, "category", category_names[part->category]);
    fix_save(finding, worst->capture, worst->excess_ns);
    if (part->category == CATEGORY_MOE) {
        finding_say(finding, FINDING_ACTION,
                    "Check how this layer routes its tokens: when a few experts get most of them, "
                    "balance the load or replicate those experts.",
                    "请检查该层的 token 路由：若少数专家分到了大部分 token，"
                    "请做负载均衡或为这些专家增加副本。");
    } else {
        finding_say(finding, FINDING_ACTION,
                    "Compare the shapes and types of {name} here with another layer's. If the "
                    "model makes this layer larger, or gives it full attention, this is expected.",
                    "请对比 {name} 在该层与其他层的 Shape 和数据类型。"
                    "若模型本就让该层更大或使用全量注意力，则属正常。");
    }
    affected_show_slice(finding, worst->capture, part->slice, "The longest {name} of that layer",
                        "该层耗时最长的 {name}");
    affected_show_table(finding, worst->capture, EVIDENCE_MODEL);
}

static int order_by_layer(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct layer_tally *x = a;
    const struct layer_tally *y = b;
    return x->index != y->index ? COMPARE(x->index, y->index) : COMPARE(x->capture, y->capture);
}

void rule_slow_layer(struct findings *findings)
{
    layer_tallies slow = {0};
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        if (capture) {
            find_slow_layers(capture, index, &slow);
        }
    }
    sort_items(slow.items, slow.count, sizeof *slow.items, order_by_layer, NULL);
    for (size_t i = 0; i < slow.count;) {
        struct affected affected = {0};
        const struct layer_tally *worst = &slow.items[i];
        for (; i < slow.count && slow.items[i].index == worst->index; i++) {
            const struct layer_tally *tally = &slow.items[i];
            int64_t devices = affected_device_count(run_capture(findings->run, tally->capture));
            if (affected_add(&affected, tally->capture, tally->excess_ns / devices)) {
                worst = tally;
            }
        }
        report_layer(findings, &affected, worst);
    }
    array_free(&slow);
}

void rule_recomputation(struct findings *findings)
{
    struct affected affected = {0};
    double worst_ratio = 0;
    for (uint32_t index = 0; index < findings->run->captures.count; index++) {
        const struct capture *capture = run_capture(findings->run, index);
        size_t count = 0;
        const struct phase_total *phases =
            capture ? store_rows(capture->store, &phase_total_table, &count) : NULL;
        double all_ns = 0;
        int64_t own_ns = 0;
        for (size_t i = 0; i < count; i++) {
            all_ns += (double)phases[i].kernel_ns;
            if (phases[i].phase == PHASE_RECOMPUTATION) {
                own_ns = number_add(own_ns, phases[i].kernel_ns);
            }
        }
        if (own_ns > 0 && (double)own_ns >= MIN_RECOMPUTATION_RATIO * all_ns &&
            affected_add(&affected, index, own_ns / affected_device_count(capture))) {
            worst_ratio = (double)own_ns / all_ns;
        }
    }
    if (affected.captures.count == 0) {
        return;
    }
    struct finding *finding =
        affected_draft(&affected, findings, FINDING_RECOMPUTATION, affected.worst_amount);
    json_write_string(fix_add(finding, "kernels"), "phase", phase_names[PHASE_RECOMPUTATION]);
    fix_scale(finding, 0);
    finding->fix.is_ideal = true;
    finding_set_percent(finding, "ratio", worst_ratio);
    finding_say(finding, FINDING_TITLE, "Recomputing activations takes {ratio} of kernel time",
                "重计算激活值占 Kernel 耗时的 {ratio}");
    finding_say(finding, FINDING_DETAIL,
                "{worst} spent {impact}{in_steps} running forward operators again inside the "
                "backward pass. "
                "That time buys memory: those activations are not kept.",
                "{worst} {in_steps}有 {impact} 用于在反向过程中重新执行前向算子。"
                "这是以时间换内存：这些激活值无需保留。");
    finding_say(
        finding, FINDING_ACTION,
        "If the device has memory to spare, recompute fewer layers, or only their cheap "
        "parts. If it is full, leave this as it is.",
        "若设备内存有富余，可减少重计算的层数，或只重计算开销小的部分；若内存已满，请保持现状。");
    affected_show_table(finding, affected.worst, EVIDENCE_MODEL);
}

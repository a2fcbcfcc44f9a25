/* stage_rule.c - pipeline stages that have unequal work, and the kernels that make it so. */
#include <math.h>

#include "advice.h"
#include "affected.h"
#include "fix.h"
#include "npuscope/analysis/efficiency.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/map.h"
#include "rules.h"

enum {
    MAX_KERNELS_SHOWN = 3
};

/* What a stage computes in a step, leaving out what only its slow ranks do. */
struct stage_load {
    uint32_t stage;
    uint32_t capture;
    double computing_ns;
    double steps;
};

static double load_per_step(const struct stage_load *load)
{
    return load->computing_ns / load->steps;
}

static uint64_t key_of(const struct capture *capture, const struct work_row *row)
{
    return text_hash(capture_text(capture, row->type)) ^
           text_hash(capture_text(capture, row->input_shapes));
}

/* The heavy stage's rows, weighed by what they take in a step beyond the same on the light one. */
static candidate_list extra_work(const struct cluster *cluster, const struct stage_load *heavy,
                                 const struct stage_load *light)
{
    candidate_list extra = {0};
    struct map places = {0};
    const struct stage_load *stages[] = {heavy, light};
    for (size_t k = 0; k < COUNT_OF(stages); k++) {
        const struct capture *capture = run_capture(cluster->run, stages[k]->capture);
        size_t count;
        const struct work_row *rows = store_rows(capture->store, &work_row_table, &count);
        int64_t steps = number_max(cluster->ranks.items[stages[k]->capture].steps, 1);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t place =
                k == 0 ? map_get_or_put(&places, key_of(capture, &rows[i]), (uint32_t)extra.count)
                       : map_get(&places, key_of(capture, &rows[i]));
            if (place == extra.count) {
                array_add(&extra, (struct candidate){0, i});
            }
            if (place < extra.count) {
                extra.items[place].weight = number_add(
                    extra.items[place].weight, (k == 0 ? 1 : -1) * (rows[i].total_ns / steps));
            }
        }
    }
    map_free(&places);
    return extra;
}

/* Returns whether most of the difference is work that the light stage does not have at all. */
static bool say_kernels(const struct cluster *cluster, struct finding *finding,
                        const struct stage_load *heavy, const struct stage_load *light)
{
    const struct capture *capture = run_capture(cluster->run, heavy->capture);
    size_t count;
    const struct work_row *rows = store_rows(capture->store, &work_row_table, &count);
    int64_t steps = number_max(cluster->ranks.items[heavy->capture].steps, 1);
    candidate_list extra = extra_work(cluster, heavy, light);
    size_t shown = rules_rank_candidates(&extra);
    double own_ns = 0;
    for (size_t i = 0; i < extra.count && extra.items[i].weight > 0; i++) {
        const struct work_row *row = &rows[extra.items[i].row];
        own_ns +=
            extra.items[i].weight >= row->total_ns / steps ? (double)extra.items[i].weight : 0;
        if (i < shown && i < MAX_KERNELS_SHOWN) {
            finding_set_text(finding, "type", capture_string(capture, row->type));
            finding_set_text(finding, "shapes", capture_string(capture, row->input_shapes));
            finding_set_duration(finding, "time", extra.items[i].weight);
            finding_say(finding, FINDING_DETAIL,
                        row->input_shapes ? "It spends {time} more in {type} of {shapes}."
                                          : "It spends {time} more in {type}.",
                        row->input_shapes ? "它在 {type}（{shapes}）上多用 {time}。"
                                          : "它在 {type} 上多用 {time}。");
            affected_show_slice(finding, heavy->capture, row->slice, "{type} on {worst}",
                                "{worst} 上的 {type}");
        }
    }
    array_free(&extra);
    return own_ns > (load_per_step(heavy) - load_per_step(light)) / 2;
}

static bool has_kernels(const struct run *run, uint32_t index)
{
    const struct capture *capture = run_capture(run, index);
    return capture && capture->kernels.count > 0;
}

/* Every stage gets the mean load. */
static void state_fix(const struct cluster *cluster, struct finding *finding,
                      const struct stage_load *loads, size_t count, double mean_ns)
{
    for (const struct stage_load *load = loads; load != items_end(loads, count); load++) {
        struct json_writer *change = fix_add(finding, "kernels");
        json_open_array(change, "ranks");
        for (size_t i = 0; i < cluster->ranks.count; i++) {
            if (cluster->ranks.items[i].stage == load->stage) {
                json_write_index(change, NULL, cluster->ranks.items[i].rank);
            }
        }
        json_close_array(change);
        fix_scale(finding, mean_ns / fmax(load_per_step(load), 1));
    }
    finding->fix.is_ideal = true;
}

static struct finding *report_stages(const struct cluster_rules *rules,
                                     const struct stage_load *heaviest,
                                     const struct stage_load *lightest, bool is_last,
                                     int64_t impact_ns)
{
    struct finding *finding = finding_add(rules->findings, FINDING_STAGE_IMBALANCE, impact_ns);
    json_write_index(&finding->subject, "stage", heaviest->stage);
    finding_set_integer(finding, "heavy", heaviest->stage);
    finding_set_integer(finding, "light", lightest->stage);
    finding_set_duration(finding, "heavy_time", (int64_t)load_per_step(heaviest));
    finding_set_duration(finding, "light_time", (int64_t)load_per_step(lightest));
    finding_say(finding, FINDING_TITLE,
                "Pipeline stage {heavy} has more to compute than the others",
                "流水线 Stage {heavy} 的计算量大于其他 Stage");
    bool has_steps =
        step_finder_of(run_capture(rules->cluster.run, heaviest->capture)).steps->step != NO_INDEX;
    finding_set_phrase(finding, "period", has_steps ? "a step" : "in the profile",
                       has_steps ? "每个 Step " : "在采集期间");
    finding_say(finding, FINDING_DETAIL,
                "It computes for {heavy_time} {period} and stage {light} for {light_time}, so the "
                "lighter stages wait for it.",
                "它{period}计算 {heavy_time}，而 Stage {light} 只需 {light_time}，因此较轻的 Stage "
                "都在等待它。");
    struct evidence steps = evidence_of(EVIDENCE_STEP, NO_INDEX);
    finding_add_evidence(finding, &steps, "The step times of all ranks", "各 Rank 的 Step 耗时");
    affected_set_worst(finding, heaviest->capture);
    const struct run *run = rules->cluster.run;
    bool is_known = has_kernels(run, heaviest->capture) && has_kernels(run, lightest->capture);
    bool has_own_work = !is_known || say_kernels(&rules->cluster, finding, heaviest, lightest);
    if (!is_known) {
        affected_set_worst(finding, has_kernels(run, heaviest->capture) ? lightest->capture
                                                                        : heaviest->capture);
        finding_say(finding, FINDING_ACTION,
                    "Upload the kernel table of {worst}, to see which kernels make the difference.",
                    "请上传 {worst} 的 Kernel 明细，以确定差异来自哪些 Kernel。");
    }
    bool blames_head = is_last && has_own_work;
    if (blames_head) {
        finding_say(finding, FINDING_ACTION,
                    "The last stage also runs the output layer and the loss: first see that the "
                    "loss is fused, and that the vocabulary's matmuls are not slow.",
                    "最后一个 Stage 还要计算输出层和 loss：请先确认 loss "
                    "已融合，且词表相关的矩阵乘没有偏慢。");
    }
    advice_give(finding, heaviest->capture, FINDING_STAGE_IMBALANCE, blames_head ? "last" : "");
    affected_show_table(finding, heaviest->capture, EVIDENCE_PARALLELISM);
    return finding;
}

void rule_stage_imbalance(struct findings *findings)
{
    const struct cluster_rules *rules = cluster_rules_new(findings);
    struct stage_load *loads = bulk_new(rules->cluster.ranks.count, sizeof *loads);
    size_t count = 0;
    struct map places = {0};
    int64_t stages = rules->cluster.layout.pp_size == NO_INDEX ? 0 : rules->cluster.layout.pp_size;
    for (uint32_t i = 0; !findings->has_hung && i < rules->cluster.ranks.count; i++) {
        const struct cluster_rank *rank = &rules->cluster.ranks.items[i];
        if (rank->stage == NO_INDEX || rank->computing_ns <= 0 || rank->is_cut_short) {
            continue;
        }
        uint32_t place = map_get_or_put(&places, rank->stage, (uint32_t)count);
        if (place == count) {
            loads[count++] = (struct stage_load){rank->stage, i};
        }
        stages = number_max(stages, (int64_t)rank->stage + 1);
        const struct cluster_rank *chosen = &rules->cluster.ranks.items[loads[place].capture];
        if (has_kernels(findings->run, i) &&
            (chosen->is_slow_to_compute || !has_kernels(findings->run, loads[place].capture))) {
            loads[place].capture = i;
        }
        loads[place].computing_ns +=
            (double)(rank->computing_ns - number_max(rank->excess_computing_ns, 0));
        loads[place].steps += rank->steps;
    }
    const struct stage_load *heaviest = loads;
    const struct stage_load *lightest = loads;
    double mean_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const struct stage_load *load = &loads[i];
        heaviest = load_per_step(load) > load_per_step(heaviest) ? load : heaviest;
        lightest = load_per_step(load) < load_per_step(lightest) ? load : lightest;
        mean_ns += load_per_step(load) / (double)count;
    }
    if (count > 1 && load_per_step(heaviest) - load_per_step(lightest) >
                         rules->findings->settings->uneven_rank_ratio * mean_ns) {
        double steps = rules->cluster.ranks.items[heaviest->capture].steps;
        int64_t impact_ns =
            (int64_t)fmin((load_per_step(heaviest) - mean_ns) * steps, (double)MAX_TIME_NS);
        if (rules_is_costly(rules, impact_ns)) {
            state_fix(
                &rules->cluster,
                report_stages(rules, heaviest, lightest, heaviest->stage + 1 == stages, impact_ns),
                loads, count, mean_ns);
        }
    }
    map_free(&places);
    bulk_free(loads);
}

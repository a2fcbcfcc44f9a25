/* pipeline.c - counts the stages and micro-batches of a one-forward-one-backward schedule, from the
 * sends and receives of one step. */
#include <math.h>

#include "npuscope/analysis/steps.h"
#include "parts.h"

enum {
    MAX_STAGES = 1024
};

static const struct column columns[] = {
    COLUMN(struct pipeline, stages, COLUMN_INDEX, "Of the job, uploaded or not."),
    COLUMN(struct pipeline, micro_batches, COLUMN_INDEX | OR_NULL,
           "In a step. Null if the stages disagree, as they do with virtual stages."),
    COLUMN(struct pipeline, bubble_ratio, COLUMN_REAL | OR_NULL,
           "The share of a step in which even equal stages wait: (p - 1) / (m + p - 1)."),
    COLUMN(struct pipeline, quadrupled_bubble_ratio, COLUMN_REAL | OR_NULL,
           "The same with four times as many micro-batches."),
    COLUMN(
        struct pipeline, fill_ns, COLUMN_INTEGER | OR_NULL,
        "One micro-batch on every stage but the slowest: what a step spends filling and draining."),
    COLUMN(struct pipeline, exposed_p2p_ns, COLUMN_INTEGER,
           "Time in sends and receives with no kernel running, on the earliest stage."),
};

const struct table pipeline_table = TABLE("pipeline", struct pipeline, columns, "Pipeline",
                                          "The schedule of a job that trains in stages.");

struct exchanges {
    int64_t batches;
    int64_t receives;
    int64_t sends;
};

static struct exchanges exchanges_in(const struct capture *capture, uint32_t step)
{
    struct communication communication = communication_of(capture);
    struct exchanges counts = {0};
    for (size_t i = 0; i < communication.operator_count; i++) {
        const struct communication_operator *op = &communication.operators[i];
        counts.batches += op->step == step && op->type == OPERATOR_BATCH_SEND_RECEIVE;
        counts.receives += op->step == step && op->type == OPERATOR_RECEIVE;
        counts.sends += op->step == step && op->type == OPERATOR_SEND;
    }
    return counts;
}

/* 0 if this stage does not tell. */
static int64_t micro_batches_of(struct exchanges counts, uint32_t stage, uint32_t stages)
{
    bool is_end = stage == 0 || stage + 1 == stages;
    if (counts.batches > 0) {
        return stage == 0 ? counts.batches - (stages - 1) : is_end ? counts.batches - 1 : 0;
    }
    return is_end ? counts.receives : counts.receives / 2;
}

/* One in the middle, since a profile may begin or end within a step. */
static const struct step *typical_step(const struct capture *capture)
{
    struct step_finder finder = step_finder_of(capture);
    return finder.step_count > 0 ? &finder.steps[(finder.step_count - 1) / 2] : NULL;
}

/* By stage, a capture that keeps pace, and has kernels if any has. Returns how many stages. */
static uint32_t choose_captures(const struct cluster *cluster, uint32_t *captures)
{
    uint32_t stages = cluster->layout.pp_size == NO_INDEX ? 0 : cluster->layout.pp_size;
    int scores[MAX_STAGES] = {0};
    memset(captures, 0xFF, MAX_STAGES * sizeof *captures);
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        const struct cluster_rank *rank = &cluster->ranks.items[i];
        const struct capture *capture = run_capture(cluster->run, i);
        if (!capture || rank->stage >= MAX_STAGES || !typical_step(capture)) {
            continue;
        }
        int score = 1 + 2 * (capture->kernels.count > 0) +
                    (!rank->is_slow_to_compute && !rank->is_slow_to_launch);
        if (score > scores[rank->stage]) {
            scores[rank->stage] = score;
            captures[rank->stage] = i;
        }
        stages = (uint32_t)number_max(stages, rank->stage + 1);
    }
    return stages <= MAX_STAGES ? stages : 0;
}

static int64_t exposed_p2p_ns(const struct capture *capture)
{
    struct step_finder finder = step_finder_of(capture);
    int64_t total_ns = 0;
    for (size_t i = 0; i < finder.step_count; i++) {
        total_ns = number_add(total_ns, number_max(finder.steps[i].exposed_p2p_ns, 0));
    }
    return total_ns;
}

static double bubble_ratio(uint32_t stages, double micro_batches)
{
    return (stages - 1) / (micro_batches + stages - 1);
}

void pipeline_of_run(struct run *run, const struct cluster *cluster)
{
    uint32_t captures[MAX_STAGES];
    struct pipeline pipeline = {0,        NO_VALUE, NAN, NAN, choose_captures(cluster, captures),
                                NO_INDEX, NO_INDEX};
    int64_t agreed = 0;
    double known_stages = 0;
    double passes_ns = 0;
    double slowest_ns = 0;
    for (uint32_t stage = 0; pipeline.stages > 1 && stage < pipeline.stages; stage++) {
        if (captures[stage] == NO_INDEX) {
            continue;
        }
        const struct capture *capture = run_capture(run, captures[stage]);
        const struct step *step = typical_step(capture);
        struct exchanges counts = exchanges_in(capture, step->step);
        /* In training every stage both sends and receives. */
        if ((step->kind != KIND_NONE && step->kind != KIND_TRAINING) ||
            (counts.batches == 0 && (counts.sends == 0 || counts.receives == 0))) {
            continue;
        }
        int64_t own = step->step == NO_INDEX ? 0 : micro_batches_of(counts, stage, pipeline.stages);
        agreed = own == 0 ? agreed : agreed == 0 || agreed == own ? own : -1;
        if (pipeline.capture == NO_INDEX) {
            pipeline.capture = captures[stage];
            pipeline.exposed_p2p_ns = exposed_p2p_ns(capture);
        }
        double pass_ns = (double)schedule_add_stage(run, captures[stage], stage, step->step);
        known_stages += pass_ns > 0;
        passes_ns += pass_ns;
        slowest_ns = fmax(slowest_ns, pass_ns);
    }
    if (agreed > 0) {
        pipeline.micro_batches = (uint32_t)agreed;
        pipeline.bubble_ratio = bubble_ratio(pipeline.stages, (double)agreed);
        pipeline.quadrupled_bubble_ratio = bubble_ratio(pipeline.stages, 4.0 * (double)agreed);
    }
    if (agreed > 0 && known_stages > 0) {
        pipeline.fill_ns =
            (int64_t)fmin(passes_ns / known_stages * pipeline.stages - slowest_ns, MAX_TIME_NS);
    }
    if (pipeline.capture != NO_INDEX) {
        store_append(run->store, &pipeline_table, &pipeline);
    }
}

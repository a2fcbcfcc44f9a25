/* The verdict: that of step time, unless a kernel or the memory peak has a threshold and fails. */
#include <math.h>

#include "comparison.h"

static const struct ruling not_measured = {VERDICT_INCONCLUSIVE, REASON_NOT_MEASURED};
static const struct ruling within_threshold = {VERDICT_UNCHANGED, REASON_WITHIN_THRESHOLD};

static struct gate step_time_gate(const struct comparison *comparison)
{
    const struct judgement *judgement = &comparison->assessment.judgement;
    const struct difference *subjects[] = {
        [BASIS_TYPICAL_STEP] = &comparison->step_time,
        [BASIS_MEAN_STEP] = &comparison->parts[PART_MEAN_STEP],
        [BASIS_DEVICE] = &comparison->slow_device,
    };
    struct ruling ruling = judgement->ruling;
    bool is_flawed = ruling.outcome == OUTCOME_BROKEN || ruling.reason == REASON_HANG;
    return (struct gate){"step_time", ruling, is_flawed ? NULL : subjects[judgement->basis]};
}

/* A kernel's figure covers all steps, so it proves nothing where the runs' steps are not alike. */
static struct gate kernel_gate(const struct comparison *comparison)
{
    struct gate gate = {"kernels", not_measured};
    const struct difference *doubtful = NULL;
    bool is_shortened = comparison->assessment.judgement.is_shortened;
    for (size_t i = 0; i < comparison->items.count; i++) {
        const struct difference *row = &comparison->items.items[i];
        if (row->kind != TOTAL_KERNEL || row->baseline == NO_VALUE || row->run == NO_VALUE) {
            continue;
        }
        gate.ruling = within_threshold;
        if (row->change_ratio > comparison->thresholds.kernel_ratio &&
            row->change > comparison->min_change_ns) {
            if (row->noise != NO_VALUE && row->change > row->noise && !is_shortened) {
                return (struct gate){
                    gate.name, {VERDICT_REGRESSED, REASON_KERNEL, OUTCOME_REGRESSED}, row};
            }
            doubtful = doubtful ? doubtful : row;
        }
    }
    if (doubtful) {
        enum reason why = doubtful->noise == NO_VALUE ? REASON_NOISE_UNKNOWN : REASON_WITHIN_NOISE;
        return (struct gate){gate.name, {VERDICT_INCONCLUSIVE, why, OUTCOME_DOUBT}, doubtful};
    }
    return gate;
}

/* By what is allocated, or what is reserved where only that is recorded. */
static struct gate memory_gate(const struct comparison *comparison)
{
    const struct difference *peak = &comparison->memory[comparison->memory[0].change == NO_VALUE];
    if (peak->change == NO_VALUE) {
        return (struct gate){"memory", not_measured};
    }
    struct ruling larger = {VERDICT_REGRESSED, REASON_MEMORY, OUTCOME_REGRESSED};
    return (struct gate){"memory", peak->status == CHANGE_LARGER ? larger : within_threshold, peak};
}

static int weight_of(const struct gate *gate)
{
    static const int weights[OUTCOME_COUNT] = {
        [OUTCOME_DOUBT] = 2, [OUTCOME_REGRESSED] = 3, [OUTCOME_BROKEN] = 4};
    return gate->ruling.outcome == OUTCOME_PASS ? gate->ruling.verdict == VERDICT_INCONCLUSIVE
                                                : weights[gate->ruling.outcome];
}

void comparison_decide(struct comparison *comparison)
{
    struct gate *gates = comparison->gates;
    gates[comparison->gate_count++] = step_time_gate(comparison);
    if (!isnan(comparison->thresholds.kernel_ratio)) {
        gates[comparison->gate_count++] = kernel_gate(comparison);
    }
    if (!isnan(comparison->thresholds.memory_ratio)) {
        gates[comparison->gate_count++] = memory_gate(comparison);
    }
    comparison->deciding = &gates[0];
    for (size_t i = 1; i < comparison->gate_count; i++) {
        if (weight_of(&gates[i]) > weight_of(comparison->deciding)) {
            comparison->deciding = &gates[i];
        }
    }
}

/* The verdict: that of step time, unless a kernel or the memory peak has a threshold and fails. */
#include <math.h>

#include "comparison.h"

/* With noise of this many thresholds, finding no change shows nothing. */
#define MAX_NOISE_IN_THRESHOLDS 2

/* The median decides first, because a warm-up step or one pause must not hide a change. The mean
 * then catches what the median cannot see: a stall in every few steps. */
static struct gate step_time_gate(const struct comparison *comparison)
{
    const struct difference *median = &comparison->step_time;
    const struct difference *mean = &comparison->parts[PART_MEAN_STEP];
    double max_noise = fmax(comparison->thresholds.ratio * (double)median->baseline,
                            (double)comparison->min_change_ns) *
                       MAX_NOISE_IN_THRESHOLDS;
    const struct {
        bool applies;
        enum verdict verdict;
        enum reason reason;
        const struct difference *subject;
    } rules[] = {
        {median->change == NO_VALUE, VERDICT_INCONCLUSIVE, REASON_NO_STEPS, NULL},
        {median->noise == NO_VALUE, VERDICT_INCONCLUSIVE, REASON_NOISE_UNKNOWN, median},
        {median->status == CHANGE_SLOWER, VERDICT_REGRESSED, REASON_STEP_TIME, median},
        {mean->status == CHANGE_SLOWER, VERDICT_REGRESSED, REASON_MEAN_STEP_TIME, mean},
        {median->status == CHANGE_FASTER, VERDICT_IMPROVED, REASON_STEP_TIME, median},
        {mean->status == CHANGE_FASTER, VERDICT_IMPROVED, REASON_MEAN_STEP_TIME, mean},
        {median->status == CHANGE_INCONCLUSIVE, VERDICT_INCONCLUSIVE, REASON_WITHIN_NOISE, median},
        {mean->status == CHANGE_INCONCLUSIVE, VERDICT_INCONCLUSIVE, REASON_UNEVEN_STEPS, mean},
        {(double)number_min(median->noise, mean->noise) > max_noise, VERDICT_INCONCLUSIVE,
         REASON_TOO_NOISY, median},
        {true, VERDICT_UNCHANGED, REASON_WITHIN_THRESHOLD, median},
    };
    size_t i = 0;
    while (!rules[i].applies) {
        i++;
    }
    return (struct gate){"step_time", rules[i].verdict, rules[i].reason, rules[i].subject};
}

static struct gate kernel_gate(const struct comparison *comparison)
{
    struct gate gate = {"kernels", VERDICT_INCONCLUSIVE, REASON_NOT_MEASURED};
    const struct difference *doubtful = NULL;
    for (size_t i = 0; i < comparison->items.count; i++) {
        const struct difference *row = &comparison->items.items[i];
        if (row->kind != TOTAL_KERNEL || row->baseline == NO_VALUE || row->run == NO_VALUE) {
            continue;
        }
        gate = (struct gate){gate.name, VERDICT_UNCHANGED, REASON_WITHIN_THRESHOLD};
        if (row->change_ratio > comparison->thresholds.kernel_ratio &&
            row->change > comparison->min_change_ns) {
            if (row->noise != NO_VALUE && row->change > row->noise) {
                return (struct gate){gate.name, VERDICT_REGRESSED, REASON_KERNEL, row};
            }
            doubtful = doubtful ? doubtful : row;
        }
    }
    if (doubtful) {
        enum reason why = doubtful->noise == NO_VALUE ? REASON_NOISE_UNKNOWN : REASON_WITHIN_NOISE;
        return (struct gate){gate.name, VERDICT_INCONCLUSIVE, why, doubtful};
    }
    return gate;
}

/* By what is allocated, or what is reserved where only that is recorded. */
static struct gate memory_gate(const struct comparison *comparison)
{
    const struct difference *peak = &comparison->memory[comparison->memory[0].change == NO_VALUE];
    if (peak->change == NO_VALUE) {
        return (struct gate){"memory", VERDICT_INCONCLUSIVE, REASON_NOT_MEASURED};
    }
    return peak->status == CHANGE_LARGER
               ? (struct gate){"memory", VERDICT_REGRESSED, REASON_MEMORY, peak}
               : (struct gate){"memory", VERDICT_UNCHANGED, REASON_WITHIN_THRESHOLD, peak};
}

void comparison_decide(struct comparison *comparison)
{
    static const int weights[] = {
        [VERDICT_INCONCLUSIVE] = 1, [VERDICT_REGRESSED] = 2, [VERDICT_IMPROVED] = 0};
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
        if (weights[gates[i].verdict] > weights[comparison->deciding->verdict]) {
            comparison->deciding = &gates[i];
        }
    }
}

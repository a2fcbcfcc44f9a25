/* roofs.c - holds each row against the chip, and divides a step from its wall down to the peak. */
#include <math.h>

#include "npuscope/analysis/steps.h"
#include "study.h"

enum {
    LAUNCH_ROOF_NS = 2000,
    LAUNCH_CALL_NS = 10000
};

/* Of one call; NAN where it cannot be told. */
struct roof {
    double compute_ns;
    double memory_ns;
};

static struct roof roof_of(const struct study *study, struct work_row *row,
                           const struct row_notes *notes)
{
    const struct peak *peak = &study->peak;
    /* A GPU's kernel does not always say that it computes in TF32, but its speed may. */
    if (study->summary.is_gpu && row->precision == PRECISION_FP32 &&
        peak->tflops[PRECISION_TF32] > 0 &&
        row->flops > peak->tflops[PRECISION_FP32] * 1e3 * (double)row->total_ns) {
        row->precision = PRECISION_TF32;
    }
    double tflops = peak->tflops[row->precision];
    return (struct roof){notes->flops == 0 ? 0
                         : tflops > 0      ? notes->flops / (tflops * 1e3)
                                           : NAN,
                         notes->bytes / study->summary.memory_gb_per_s};
}

static void judge_row(struct work_row *row, struct roof roof)
{
    double roof_ns = isnan(roof.compute_ns) ? NAN : fmax(roof.compute_ns, roof.memory_ns);
    row->roof_ratio = NAN;
    row->lost_ns = NO_VALUE;
    if (!(roof_ns > 0) || row->total_ns == 0) {
        return;
    }
    row->roof_ratio = roof_ns * (double)row->count / (double)row->total_ns;
    row->lost_ns = (int64_t)fmin(fmax(1 - row->roof_ratio, 0) * (double)row->total_ns, MAX_TIME_NS);
    row->bound = roof_ns < LAUNCH_ROOF_NS && row->total_ns / row->count < LAUNCH_CALL_NS
                     ? BOUND_LAUNCH
                 : roof_ns == roof.compute_ns ? BOUND_COMPUTE
                                              : BOUND_MEMORY;
}

/* Adds the row's time in steps to the parts of computing. */
static void share_out(const struct work_row *row, const struct row_notes *notes, struct roof roof,
                      double *parts_ns)
{
    double own_ns = (double)notes->in_steps_ns;
    double calls = (double)notes->in_steps_count;
    if (row->family == FAMILY_OTHER || isnan(roof.compute_ns)) {
        parts_ns[row->family == FAMILY_OTHER ? PART_OTHER_WORK : PART_UNKNOWN_WORK] += own_ns;
        return;
    }
    double peak_ns = fmin(roof.compute_ns * calls, own_ns);
    double roof_ns = fmin(fmax(peak_ns, roof.memory_ns * calls), own_ns);
    parts_ns[PART_AT_PEAK] += peak_ns;
    parts_ns[PART_MEMORY_BOUND] += roof_ns - peak_ns;
    parts_ns[PART_BELOW_ROOF] += own_ns - roof_ns;
}

struct step_totals {
    double count;
    double wall_ns;
    double duration_ns;
    double computing_ns;
    double exposed_ns;
    double p2p_ns;
};

static struct step_totals totals_of_steps(const struct capture *capture)
{
    struct step_finder finder = step_finder_of(capture);
    struct step_totals totals = {0};
    for (size_t i = 0; i < finder.step_count; i++) {
        const struct step *step = &finder.steps[i];
        totals.count += step->wall_ns > 0;
        totals.wall_ns += (double)number_max(step->wall_ns, 0);
        totals.duration_ns += (double)number_max(step->duration_ns, 0);
        totals.computing_ns += (double)number_max(step->computing_ns, 0);
        totals.exposed_ns += (double)number_max(step->exposed_communication_ns, 0);
        totals.p2p_ns += (double)number_max(step->exposed_p2p_ns, 0);
    }
    return totals;
}

/* Kernels on several streams overlap, so computing is shared out in proportion to their time. */
static void store_waterfall(struct capture *capture, struct step_totals steps, double *parts_ns)
{
    double kernel_ns = 0;
    for (enum loss_part part = PART_OTHER_WORK; part < PART_COUNT; part++) {
        kernel_ns += parts_ns[part];
    }
    if (steps.count == 0 || kernel_ns == 0) {
        return;
    }
    double computing_ns = fmin(steps.computing_ns, steps.wall_ns);
    double exposed_ns = fmin(steps.exposed_ns, steps.wall_ns - computing_ns);
    for (enum loss_part part = PART_OTHER_WORK; part < PART_COUNT; part++) {
        parts_ns[part] *= computing_ns / kernel_ns;
    }
    parts_ns[PART_BUBBLE] = fmin(steps.p2p_ns, exposed_ns);
    parts_ns[PART_COMMUNICATION] = exposed_ns - parts_ns[PART_BUBBLE];
    parts_ns[PART_IDLE] = steps.wall_ns - computing_ns - exposed_ns;
    double sum_ns = 0;
    int64_t given_ns = 0;
    for (enum loss_part part = 0; part < PART_COUNT; part++) {
        sum_ns += parts_ns[part];
        int64_t until_ns = llround(fmin(sum_ns / steps.count, MAX_TIME_NS));
        store_append(capture->store, &waterfall_table,
                     &(struct waterfall_row){until_ns - given_ns, parts_ns[part] / steps.wall_ns,
                                             (uint8_t)part});
        given_ns = until_ns;
    }
}

void roofs_measure(struct study *study)
{
    double parts_ns[PART_COUNT] = {0};
    double flops = 0;
    double compute_ns = 0;
    double matrix_ns = 0;
    double unknown_ns = 0;
    for (size_t i = 0; i < study->rows.count; i++) {
        struct work_row *row = &study->rows.items[i];
        const struct row_notes *notes = &study->notes.items[i];
        row->flops = notes->flops * (double)row->count;
        row->moved_bytes = notes->bytes * (double)row->count;
        struct roof roof = roof_of(study, row, notes);
        judge_row(row, roof);
        share_out(row, notes, roof, parts_ns);
        flops += fmax(row->flops, 0);
        compute_ns += fmax(roof.compute_ns, 0) * (double)notes->in_steps_count;
        matrix_ns += row->family == FAMILY_OTHER ? 0 : (double)row->total_ns;
        unknown_ns += row->family != FAMILY_OTHER && isnan(row->flops) ? (double)row->total_ns : 0;
    }
    struct step_totals steps = totals_of_steps(study->capture);
    study->summary.flops = flops > 0 ? flops : NAN;
    study->summary.unknown_ratio = matrix_ns > 0 ? unknown_ns / matrix_ns : NAN;
    study->summary.utilization_ratio =
        compute_ns > 0 && steps.duration_ns > 0 ? compute_ns / steps.duration_ns : NAN;
    store_waterfall(study->capture, steps, parts_ns);
}

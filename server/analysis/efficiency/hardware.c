/* hardware.c - what the capture tells of its chip: its cores and clock, and its busiest pipes. */
#include <math.h>

#include "npuscope/analysis/registry.h"
#include "npuscope/base/map.h"
#include "npuscope/base/median.h"
#include "npuscope/model/builder.h"
#include "study.h"

#define MAX_CORE_TIME_FACTOR 1.1
#define MAX_CUBE_PERCENT 110
#define BUSY_RATIO 0.5
#define LARGE_CALL_BYTES 400e6 /* More than any cache holds. */
#define BANDWIDTH_MARGIN 1.1

/* Scalar work can be the highest ratio even in a healthy kernel, so it counts only after the rest.
 */
const char *const busy_pipe_names[BUSY_PIPE_COUNT] = {
    NULL,      "aic_mac",  "aic_mte1", "aic_mte2",   "aic_fixpipe",
    "aiv_vec", "aiv_mte2", "aiv_mte3", "aic_scalar", "aiv_scalar"};

enum metric {
    METRIC_UNSEEN,
    FIRST_SCALAR_PIPE = 8, /* Up to BUSY_PIPE_COUNT, a metric is the ratio of that pipe. */
    METRIC_OTHER = BUSY_PIPE_COUNT,
    METRIC_CUBE_TIME,
    METRIC_VECTOR_TIME,
    METRIC_MAC_TIME,
    METRIC_CYCLES,
    METRIC_CUBE_PERCENT,
    METRIC_COUNT
};

static enum metric metric_of(const struct capture *capture, uint8_t *known, uint32_t name)
{
    static const char *const names[METRIC_COUNT] = {
        [METRIC_CUBE_TIME] = "aicore_time(us)",        [METRIC_VECTOR_TIME] = "aiv_time(us)",
        [METRIC_MAC_TIME] = "aic_mac_time(us)",        [METRIC_CYCLES] = "aic_total_cycles",
        [METRIC_CUBE_PERCENT] = "cube_utilization(%)",
    };
    if (known[name] == METRIC_UNSEEN) {
        struct text text = capture_text(capture, name);
        known[name] = METRIC_OTHER;
        for (size_t i = 1; i < METRIC_COUNT; i++) {
            if (i < BUSY_PIPE_COUNT
                    ? text_starts_with(text, busy_pipe_names[i]) &&
                          text_is(text_skip(text, strlen(busy_pipe_names[i])), "_ratio")
                    : names[i] && text_is(text, names[i])) {
                known[name] = (uint8_t)i;
            }
        }
    }
    return known[name];
}

/* The first counters of a capture can be garbage: 7,041 us on the cores in a kernel of 23 us. */
static void read_counters(struct study *study)
{
    const struct capture *capture = study->capture;
    uint8_t *known = bulk_new(store_string_count(capture->store), 1);
    study->counters = bulk_new(capture->kernels.count, sizeof *study->counters);
    for (size_t i = 0; i < capture->kernel_metrics.count; i++) {
        const struct kernel_metric *metric = &capture->kernel_metrics.items[i];
        struct cube_counters *own = &study->counters[metric->kernel];
        double most_us =
            MAX_CORE_TIME_FACTOR * (double)capture->kernels.items[metric->kernel].duration_ns / 1e3;
        float value = (float)fmin(fmax(metric->value, 0), 1e30);
        enum metric meaning = metric_of(capture, known, metric->name);
        own->core_us = meaning == METRIC_CUBE_TIME ? value : own->core_us;
        own->mac_us = meaning == METRIC_MAC_TIME ? value : own->mac_us;
        own->cycles = meaning == METRIC_CYCLES ? value : own->cycles;
        own->is_impossible |=
            ((meaning == METRIC_CUBE_TIME || meaning == METRIC_VECTOR_TIME) && value > most_us) ||
            (meaning == METRIC_CUBE_PERCENT && value > MAX_CUBE_PERCENT);
    }
    for (size_t i = 0; i < capture->kernels.count; i++) {
        if (study->counters[i].is_impossible) {
            study->counters[i] = (struct cube_counters){.is_impossible = true};
            study->summary.bad_counters++;
        }
    }
    bulk_free(known);
}

/* A large multiplication has a block for each cube core. A rare one has more, so this is the
 * largest block dim that some chip has as cores, among those that take much of the time. */
static uint32_t cores_of_blocks(const struct capture *capture)
{
    double times_ns[UINT8_MAX] = {0};
    double all_ns = 0;
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if ((kernel->category == CATEGORY_MATMUL || kernel->category == CATEGORY_CONVOLUTION) &&
            kernel->block_count < UINT8_MAX) {
            times_ns[kernel->block_count] += (double)kernel->duration_ns;
            all_ns += (double)kernel->duration_ns;
        }
    }
    uint32_t cores = UINT8_MAX - 1;
    while (cores > 0 && !(times_ns[cores] > all_ns / 10 && peak_has_cores(cores))) {
        cores--;
    }
    return cores;
}

static uint32_t mhz_of_cycles(const struct study *study)
{
    ARRAY(int64_t) clocks = {0};
    for (size_t i = 0; study->counters && i < study->capture->kernels.count; i++) {
        uint32_t blocks = study->capture->kernels.items[i].block_count;
        const struct cube_counters *own = &study->counters[i];
        if (own->core_us > 0 && own->cycles > 0 && blocks > 0 && blocks <= study->cube_cores) {
            array_add(&clocks, llround(fmin(own->cycles / (own->core_us * (double)blocks), 1e5)));
        }
    }
    int64_t mhz = clocks.count ? median_of(clocks.items, clocks.count).value : 0;
    array_free(&clocks);
    return (uint32_t)(mhz + 5) / 10 * 10;
}

void counters_study(struct study *study)
{
    struct capture *capture = study->capture;
    if (study->summary.is_gpu) {
        return;
    }
    if (capture->kernel_metrics.count > 0) {
        read_counters(study);
    }
    struct registry registry = registry_of(capture);
    study->cube_cores = registry.device_count > 0 ? registry.devices[0].cores.cube : 0;
    study->cube_cores = study->cube_cores ? study->cube_cores : cores_of_blocks(capture);
    study->mhz = mhz_of_cycles(study);
    if (study->mhz == 0) {
        study->mhz = (uint32_t)fmin(builder_highest_sample(capture, CORE_FREQUENCY_COUNTER), 1e5);
    }
}

static double fastest_large_gb_per_s(const struct study *study)
{
    double fastest = 0;
    for (size_t i = 0; i < study->rows.count; i++) {
        const struct work_row *row = &study->rows.items[i];
        if (study->notes.items[i].bytes > LARGE_CALL_BYTES && row->total_ns > 0) {
            fastest = fmax(fastest, study->notes.items[i].bytes * (double)row->count /
                                        (double)row->total_ns);
        }
    }
    return fastest;
}

void chip_choose(struct study *study)
{
    const struct analysis_settings *settings = study->settings;
    const char *stated = capture_property(study->capture, PROPERTY_CHIP);
    struct peak *peak = &study->peak;
    if (study->summary.is_gpu) {
        *peak = peak_of_gpu(stated);
    } else {
        *peak = peak_of_soc(settings->soc, study->mhz);
        *peak = peak->name ? *peak : peak_of_soc(stated, study->mhz);
        study->summary.is_chip_inferred = !peak->name;
    }
    if (study->summary.is_chip_inferred) {
        *peak = peak_of_cores(study->cube_cores, study->mhz,
                              fastest_large_gb_per_s(study) / BANDWIDTH_MARGIN);
    }
    if (settings->peak_tflops > 0) {
        double factor = settings->peak_tflops / peak->tflops[PRECISION_FP16];
        for (enum precision precision = 0; peak->name && precision < PRECISION_COUNT; precision++) {
            peak->tflops[precision] *= factor;
        }
        peak->tflops[PRECISION_FP16] = settings->peak_tflops;
    }
    if (settings->memory_gb_per_s > 0) {
        peak->memory_gb_per_s = settings->memory_gb_per_s;
    }
    struct efficiency *summary = &study->summary;
    summary->chip = store_intern_string(study->capture->store, peak->name);
    summary->is_chip_doubtful = peak->is_doubtful;
    summary->peak_tflops = peak->tflops[PRECISION_FP16] > 0 ? peak->tflops[PRECISION_FP16] : NAN;
    summary->memory_gb_per_s = peak->memory_gb_per_s > 0 ? peak->memory_gb_per_s : NAN;
}

static uint8_t busiest(const double *busy_ns, size_t first, size_t end, double total_ns)
{
    size_t top = first;
    for (size_t pipe = first; pipe < end; pipe++) {
        top = busy_ns[pipe] > busy_ns[top] ? pipe : top;
    }
    return total_ns > 0 && busy_ns[top] >= BUSY_RATIO * total_ns ? (uint8_t)top : 0;
}

void counters_find_pipes(struct study *study)
{
    const struct capture *capture = study->capture;
    if (!study->counters) {
        return;
    }
    uint8_t *known = bulk_new(store_string_count(capture->store), 1);
    /* By row: the time that was counted, then that of each pipe. */
    double(*sums)[BUSY_PIPE_COUNT] = bulk_new(study->rows.count, sizeof *sums);
    for (size_t i = 0; i < study->calls.count; i++) {
        const struct call *call = &study->calls.items[i];
        sums[call->row][0] +=
            study->counters[call->kernel].is_impossible ? 0 : (double)call->duration_ns;
    }
    for (size_t i = 0; i < capture->kernel_metrics.count; i++) {
        const struct kernel_metric *metric = &capture->kernel_metrics.items[i];
        size_t pipe = metric_of(capture, known, metric->name);
        uint32_t call = study->call_of_kernel[metric->kernel];
        if (pipe < BUSY_PIPE_COUNT && call != NO_INDEX && metric->value > 0 &&
            !study->counters[metric->kernel].is_impossible) {
            sums[study->calls.items[call].row][pipe] +=
                metric->value * (double)study->calls.items[call].duration_ns;
        }
    }
    for (size_t i = 0; i < study->rows.count; i++) {
        uint8_t pipe = busiest(sums[i], 1, FIRST_SCALAR_PIPE, sums[i][0]);
        study->rows.items[i].pipe =
            pipe ? pipe : busiest(sums[i], FIRST_SCALAR_PIPE, BUSY_PIPE_COUNT, sums[i][0]);
    }
    bulk_free(sums);
    bulk_free(known);
}

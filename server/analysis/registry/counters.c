#include "counters.h"

#include <math.h>

enum meaning {
    UNSEEN,
    IGNORED,
    CUBE_TIME,
    VECTOR_TIME,
    CUBE_PERCENT,
    CUBE_CYCLES,
    VECTOR_CYCLES,
    FIRST_PIPE /* Plus side * PIPE_COUNT + pipe. */
};

enum {
    /* Core time is an estimate, but one real launch of 218 us claims 115 s. */
    MAX_CORE_TIME_FACTOR = 10,
    MAX_INFERRED_CORES = 1024
};

#define BIT(pipe) (1U << (pipe))

static const struct {
    const char *prefix;
    unsigned pipes;
} sides[SIDE_COUNT] = {
    [SIDE_CUBE] = {"aic_", BIT(PIPE_MAC) | BIT(PIPE_SCALAR) | BIT(PIPE_MTE1) | BIT(PIPE_MTE2) |
                               BIT(PIPE_FIXPIPE)},
    [SIDE_VECTOR] = {"aiv_", BIT(PIPE_VEC) | BIT(PIPE_SCALAR) | BIT(PIPE_MTE2) | BIT(PIPE_MTE3)},
    [SIDE_CORE] = {"", ~BIT(PIPE_CUBE)},
};

static uint8_t meaning_of(struct text name)
{
    static const char *const names[FIRST_PIPE] = {
        [CUBE_TIME] = "aicore_time(us)",        [VECTOR_TIME] = "aiv_time(us)",
        [CUBE_PERCENT] = "cube_utilization(%)", [CUBE_CYCLES] = "aic_total_cycles",
        [VECTOR_CYCLES] = "aiv_total_cycles",
    };
    for (int meaning = CUBE_TIME; meaning < FIRST_PIPE; meaning++) {
        if (text_is(name, names[meaning])) {
            return (uint8_t)meaning;
        }
    }
    for (int at = 0; at < SIDE_COUNT * PIPE_COUNT; at++) {
        const char *prefix = sides[at / PIPE_COUNT].prefix;
        const char *pipe = pipe_names[at % PIPE_COUNT];
        struct text rest = text_skip(name, strlen(prefix));
        struct text ending = text_skip(rest, strlen(pipe));
        if (sides[at / PIPE_COUNT].pipes & BIT(at % PIPE_COUNT) && text_starts_with(name, prefix) &&
            text_starts_with(rest, pipe) &&
            (text_is(ending, "_time(us)") || text_is(ending, "_exe_time(us)"))) {
            return (uint8_t)(FIRST_PIPE + at);
        }
    }
    return IGNORED;
}

static void take_metric(struct kernel_counters *kernel, enum meaning meaning, double value)
{
    if (meaning == CUBE_TIME) {
        kernel->cube_us = value;
    } else if (meaning == VECTOR_TIME) {
        kernel->vector_us = value;
    } else if (meaning == CUBE_PERCENT) {
        kernel->cube_percent = (float)fmax(fmin(value, 1e30), 0);
    } else if (meaning == CUBE_CYCLES) {
        kernel->has_no_cube_cycles = value == 0;
    } else if (meaning == VECTOR_CYCLES) {
        kernel->has_vector_cycles = value > 0;
    }
}

struct counters counters_read(const struct capture *capture)
{
    struct counters counters = {capture};
    if (capture->kernel_metrics.count == 0) {
        return counters;
    }
    counters.kernels = bulk_new(capture->kernels.count, sizeof *counters.kernels);
    counters.meanings = bulk_new(store_string_count(capture->store), 1);
    for (size_t i = 0; i < capture->kernel_metrics.count; i++) {
        const struct kernel_metric *metric = &capture->kernel_metrics.items[i];
        uint8_t *meaning = &counters.meanings[metric->name];
        if (*meaning == UNSEEN) {
            *meaning = meaning_of(capture_text(capture, metric->name));
            counters.is_split |= text_starts_with(capture_text(capture, metric->name), "aiv_");
        }
        take_metric(&counters.kernels[metric->kernel], *meaning, metric->value);
    }
    return counters;
}

void counters_free(struct counters *counters)
{
    bulk_free(counters->kernels);
    bulk_free(counters->meanings);
}

int64_t picoseconds_of(int64_t ns, double exact_ns)
{
    const int64_t max_ns = INT64_MAX / 2000;
    return exact_ns >= 0 && exact_ns < (double)max_ns ? llround(exact_ns * 1000)
                                                      : number_min(ns, max_ns) * 1000;
}

int64_t counters_duration_ps(const struct kernel *kernel)
{
    return picoseconds_of(kernel->duration_ns, kernel->exact_duration_ns);
}

enum unit counters_unit_of(const struct counters *counters, uint32_t kernel)
{
    static const struct {
        const char *core_type;
        enum unit unit;
    } units[] = {
        {"AI_VECTOR_CORE", UNIT_VECTOR}, {"AI_CORE", UNIT_CUBE}, {"MIX_AIC", UNIT_MIX},
        {"MIX_AIV", UNIT_VECTOR},        {"AI_CPU", UNIT_AICPU}, {"HCCL", UNIT_COMM},
        {"COMMUNICATION", UNIT_COMM},
    };
    const struct capture *capture = counters->capture;
    struct text core_type = capture_text(capture, capture->kernels.items[kernel].core_type);
    const struct kernel_counters *own = counters->kernels ? &counters->kernels[kernel] : NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_is(core_type, units[i].core_type)) {
            /* Captures of 2023 say AI_CORE for vector kernels too. */
            bool is_mislabelled = units[i].unit == UNIT_CUBE && own && own->has_no_cube_cycles &&
                                  own->has_vector_cycles;
            return is_mislabelled ? UNIT_VECTOR : units[i].unit;
        }
    }
    return UNIT_OTHER;
}

/* 0 unless the chip has that side and the figure is believable. */
static double core_us(const struct counters *counters, uint32_t kernel, enum core_side side)
{
    const struct kernel_counters *own = &counters->kernels[kernel];
    double us = side == SIDE_VECTOR ? own->vector_us : own->cube_us;
    if (counters->is_split == (side == SIDE_CORE) || us <= 0) {
        return 0;
    }
    int64_t duration_ps = counters_duration_ps(&counters->capture->kernels.items[kernel]);
    return us <= MAX_CORE_TIME_FACTOR * registry_us(duration_ps) ? us : 0;
}

void counters_sum_pipes(const struct counters *counters, const uint32_t *groups,
                        struct pipe_times *sums)
{
    const struct capture *capture = counters->capture;
    uint8_t *counted_sides = bulk_new(capture->kernels.count, 1);
    for (uint32_t kernel = 0; kernel < capture->kernels.count; kernel++) {
        for (int side = 0; side < SIDE_COUNT && groups[kernel] != NO_INDEX; side++) {
            double us = core_us(counters, kernel, side);
            sums[(size_t)groups[kernel] * SIDE_COUNT + side].core_us += us;
            counted_sides[kernel] |= (us > 0) << side;
        }
    }
    for (size_t i = 0; i < capture->kernel_metrics.count; i++) {
        const struct kernel_metric *metric = &capture->kernel_metrics.items[i];
        int at = counters->meanings[metric->name] - FIRST_PIPE;
        if (at >= 0 && counted_sides[metric->kernel] >> at / PIPE_COUNT & 1) {
            pipe_times_add(&sums[(size_t)groups[metric->kernel] * SIDE_COUNT + at / PIPE_COUNT],
                           at % PIPE_COUNT, metric->value);
        }
    }
    bulk_free(counted_sides);
}

struct cores counters_infer_cores(const struct counters *counters, uint32_t device)
{
    const struct capture *capture = counters->capture;
    uint32_t votes[MAX_INFERRED_CORES + 1] = {0};
    for (size_t i = 0; counters->kernels && i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        const struct kernel_counters *own = &counters->kernels[i];
        if (own->cube_percent > 0 && kernel->duration_ns > 0 && kernel->block_count != NO_INDEX &&
            device_or_default(capture, kernel->device) == device) {
            double count = round(100.0 * kernel->block_count * own->cube_us /
                                 (registry_us(counters_duration_ps(kernel)) * own->cube_percent));
            if (count >= 1 && count <= MAX_INFERRED_CORES) {
                votes[(size_t)count]++;
            }
        }
    }
    uint32_t best = 0;
    for (uint32_t count = 1; count <= MAX_INFERRED_CORES; count++) {
        best = votes[count] > votes[best] ? count : best;
    }
    return (struct cores){best, counters->is_split ? 2 * best : 0,
                          best ? CORES_INFERRED : CORES_UNKNOWN};
}

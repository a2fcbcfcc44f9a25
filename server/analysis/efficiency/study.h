/* study.h - the stages of the efficiency analysis, and what they hand on. */
#ifndef NPUSCOPE_ANALYSIS_EFFICIENCY_STUDY_H
#define NPUSCOPE_ANALYSIS_EFFICIENCY_STUDY_H

#include "npuscope/analysis/settings.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/span.h"
#include "work.h"

enum {
    MIN_UNNAMED_OCCURRENCES = 5
};

struct call {
    int64_t start_ns;
    int64_t duration_ns;
    uint64_t stream;         /* With its device. */
    uint32_t kernel;         /* The longest of its kernels. */
    uint32_t operator_slice; /* On a GPU; else NO_INDEX. */
    uint32_t row;
    uint32_t sequence; /* NO_INDEX for none. */
    bool is_taken;     /* By a named pattern. */
};

/* Of one kernel; 0 where it has none, or they are impossible. */
struct cube_counters {
    float core_us;
    float mac_us;
    float cycles;
    bool is_impossible;
};

/* What is known of a row while the calls are studied. */
struct row_notes {
    double flops; /* These three are of one call. */
    double bytes;
    int64_t longest_ns;
    int64_t in_steps_ns;
    int64_t in_steps_count;
};

struct optimizer_range {
    struct span span;
    uint32_t name;
};

struct study {
    struct capture *capture;
    const struct analysis_settings *settings;
    struct efficiency summary;
    struct peak peak;
    struct cube_counters *counters; /* By kernel; NULL if there are none. */
    uint32_t cube_cores;            /* This and the next are 0 if unknown. */
    uint32_t mhz;

    ARRAY(struct call) calls;
    uint32_t *call_of_kernel; /* NO_INDEX for none. */
    ARRAY(struct work_row) rows;
    ARRAY(struct row_notes) notes;
    struct intern_pool row_keys;
    ARRAY(struct optimizer_range) optimizer_ranges; /* By start. */
    ARRAY(struct sequence_row) sequences;
};

/* In order. Each costs O(kernels + metrics), or O(slices) where it says so. */
void habits_read(struct study *study); /* O(slices). */
void counters_study(struct study *study);
void calls_collect(struct study *study);
void chip_choose(struct study *study);
void counters_find_pipes(struct study *study);
void roofs_measure(struct study *study);
void sequences_find(struct study *study);

/* For calls_collect(). It gives every call its `row`. */
void gpu_calls_collect(struct study *study);

/* What a row is made of. The texts need not be interned. */
struct call_form {
    uint32_t type;
    enum family family;
    struct operands inputs;
    struct work work;
};

uint32_t calls_row_of(struct study *study, const struct call_form *form);
enum family calls_family_of(const struct capture *capture, const struct kernel *kernel);

/* False for collectives, and kernels with no usable times. */
bool calls_count_kernel(const struct capture *capture, const struct kernel *kernel);

/* Starts a call with this kernel. */
void calls_add(struct study *study, uint32_t kernel, uint32_t operator_slice);

static inline struct operands row_inputs(const struct study *study, const struct work_row *row)
{
    return (struct operands){capture_text(study->capture, row->input_shapes),
                             capture_text(study->capture, row->input_types)};
}

#endif

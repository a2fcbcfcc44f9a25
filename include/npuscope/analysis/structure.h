/* structure.h - a capture cut into iterations, phases, layers and modules, with no setting. Most of
 * it needs only the names and order of the kernels. Here a communication operator counts as a
 * kernel. Rows come by device, then in time; strings are ids of the capture's store. */
#ifndef NPUSCOPE_ANALYSIS_STRUCTURE_H
#define NPUSCOPE_ANALYSIS_STRUCTURE_H

#include "npuscope/model/capture.h"
#include "npuscope/model/run.h"

enum iteration_source {
    FROM_ANNOTATION,
    FROM_STEP_MARK,
    FROM_OPTIMIZER,
    FROM_SEQUENCE,
    ITERATION_SOURCE_COUNT
};

/* NO_VALUE where unknown. */
struct iteration {
    int64_t start_ns;
    int64_t duration_ns;
    int64_t gap_ns;
    int64_t time_per_output_token_ns;
    int64_t host_start_ns;
    int64_t host_end_ns;
    int64_t kernels;
    int64_t tokens;
    int64_t requests;
    int64_t graph_launches;
    int64_t graph_kernels;
    uint32_t index;
    uint32_t device;
    uint32_t step;  /* The one that every other result files it under. */
    uint8_t source; /* enum iteration_source */
    uint8_t kind;   /* enum iteration_kind */
};

struct model_layer {
    int64_t start_ns;
    int64_t duration_ns;
    int64_t kernel_ns;
    uint32_t iteration; /* NO_INDEX outside all. */
    uint32_t pass;
    uint32_t index;
    uint32_t device;
    bool is_moe;
    bool is_draft;
};

struct phase_total {
    int64_t kernel_ns;
    int64_t host_ns;
    uint32_t iteration;
    uint32_t device;
    uint8_t phase;
    bool is_inferred;
};

struct module_total {
    int64_t calls;
    int64_t forward_ns;
    int64_t recomputation_ns;
    int64_t backward_ns;
    uint32_t name;
};

struct category_total {
    int64_t kernels;
    int64_t kernel_ns;
    double ratio;
    uint8_t category;
};

/* The kernels of all iterations, summed by everything that a breakdown goes by. */
struct model_part {
    int64_t kernels;
    int64_t kernel_ns;
    uint32_t layer; /* NO_INDEX outside the layers, and in a draft model. */
    uint32_t name;
    uint32_t slice;
    uint8_t kind;
    uint8_t phase;
    uint8_t category;
    bool is_draft;
    bool communicates;
};

/* The iterations of one kind. The kind that takes most time comes first. */
struct kind_summary {
    int64_t iterations;
    int64_t total_ns;
    int64_t median_ns;
    int64_t p90_ns;
    int64_t p99_ns;
    int64_t gap_ns; /* This and the next three are medians too. */
    int64_t tokens;
    int64_t requests;
    int64_t time_per_token_ns;
    double graph_ratio;
    uint32_t dense_layers; /* These four are of the iteration with most layers in one pass. */
    uint32_t moe_layers;
    uint32_t passes;
    uint32_t draft_passes;
    uint8_t kind;
    uint8_t source;
};

static inline uint32_t kind_layers(const struct kind_summary *kind)
{
    return kind->dense_layers + kind->moe_layers;
}

/* What a request that is being answered waits. One row, if two iterations give tokens. */
struct serving {
    int64_t intervals;
    int64_t median_ns;
    int64_t p90_ns;
    int64_t p99_ns;
    int64_t delayed_intervals;
    int64_t prefill_delay_ns;
};

struct decode_batch {
    int64_t batch;
    int64_t iterations;
    int64_t median_ns;
    int64_t time_per_token_ns;
};

extern const struct table iteration_table;
extern const struct table model_layer_table;
extern const struct table phase_total_table;
extern const struct table module_total_table;
extern const struct table category_total_table;
extern const struct table model_part_table;
extern const struct table kind_summary_table;
extern const struct table serving_table;
extern const struct table decode_batch_table;

/* The capture that stands for a run's model: the first that has iterations, or NO_INDEX. */
uint32_t structure_capture_of(const struct run *run);

/* NULL if the capture has no such iterations. */
const struct kind_summary *structure_kind_of(const struct capture *capture,
                                             enum iteration_kind kind);

/* Whether it answers requests. */
static inline bool structure_serves(const struct capture *capture)
{
    return structure_kind_of(capture, KIND_DECODE) || structure_kind_of(capture, KIND_PREFILL) ||
           structure_kind_of(capture, KIND_MIXED);
}

#endif

/* sequence.h - the stages of the structure analysis, and the kernels that they label in turn. */
#ifndef NPUSCOPE_ANALYSIS_STRUCTURE_SEQUENCE_H
#define NPUSCOPE_ANALYSIS_STRUCTURE_SEQUENCE_H

#include "npuscope/analysis/settings.h"
#include "npuscope/analysis/structure.h"
#include "npuscope/base/span.h"

/* What a key says, beyond its category. */
enum trait {
    TRAIT_BACKWARD = 1,
    TRAIT_PREFILL = 2,
    TRAIT_DECODE = 4,
    TRAIT_P2P = 8
};

/* A kernel's type, or on a GPU its name. */
struct key {
    uint8_t category;
    uint8_t traits;
};

/* A computing kernel or a communication operator. Indexes are NO_INDEX where unknown. */
struct item {
    int64_t start_ns;
    int64_t duration_ns;
    int64_t launch_ns; /* When the host asked for it, or NO_VALUE. */
    uint32_t device;
    uint32_t kernel; /* A row of the kernels; an Ascend collective has none. */
    uint32_t slice;
    uint32_t origin; /* The host's slice from which it was launched. */
    uint32_t name;
    uint32_t key;
    uint32_t stream;
    uint32_t graph;     /* The call that replayed it, else its model id. */
    uint32_t iteration; /* These two are rows. */
    uint32_t layer;
    uint8_t category;
    uint8_t phase;
    bool communicates; /* As step time counts it. */
    bool has_graph_launch;
};

static inline int64_t item_end_ns(const struct item *item)
{
    return item->start_ns + item->duration_ns;
}

/* One forward run of a model. */
struct pass {
    uint32_t first_layer; /* A row. */
    uint32_t layer_count;
    uint32_t first_item; /* Of its layers, within the device's. */
    uint32_t end_item;
    bool is_draft;
};

/* The host's slice around one iteration of a serving engine. */
struct annotation {
    int64_t start_ns;
    int64_t end_ns;
    int64_t tokens;
    int64_t requests;
    enum iteration_kind kind;
};

struct structure {
    struct capture *capture;
    ARRAY(struct key) keys;
    ARRAY(struct item) items; /* By device, then start. */
    bool knows_graphs;        /* The input would show a replay. */
    bool has_launches;

    /* From the host, each by start. */
    ARRAY(struct annotation) annotations;
    ARRAY(struct span) optimizer_steps;
    ARRAY(struct span) loaders;
    bool has_recorded_phases;

    ARRAY(struct iteration) iterations;
    ARRAY(struct model_layer) layers;
    ARRAY(uint32_t) layer_graphs; /* By layer: the graph of its first attention kernel. */
};

/* The work on one device. */
struct sequence {
    struct structure *all;
    struct item *items;
    size_t count;
    bool is_training;
    ARRAY(struct pass) passes;
};

/* In order. Each costs O(items), times a logarithm where it sorts. */
void items_collect(struct structure *structure);
void host_read(struct structure *structure); /* O(slices). Stores the modules. */
void phases_infer(struct sequence *sequence);
void layers_find(struct sequence *sequence);
void iterations_find(struct sequence *sequence, const struct analysis_settings *settings);
void totals_of_structure_store(struct structure *structure);
void serving_store(struct structure *structure);
void structure_add_tracks(const struct structure *structure);

/* `text` is in lower case. */
struct key key_of(const char *text, bool is_gpu);

/* False if the name is no engine's. Sets the kind and the counts. */
bool annotation_parse(const char *name, struct annotation *annotation);

/* The least period of the keys on the busiest stream, or 0. */
size_t period_of(const uint32_t *keys, size_t count, size_t key_count);

/* Sets the kind and tokens of an iteration that no annotation describes. `pass` is its first. */
void iteration_judge(const struct sequence *sequence, const struct pass *pass,
                     bool has_serving_kernel, struct iteration *iteration);

#endif

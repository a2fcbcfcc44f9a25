#include "npuscope/model/structure.h"

const char *const category_names[CATEGORY_COUNT] = {
    [CATEGORY_MATMUL] = "matmul",
    [CATEGORY_CONVOLUTION] = "convolution",
    [CATEGORY_ATTENTION] = "attention",
    [CATEGORY_MOE] = "moe",
    [CATEGORY_NORM] = "norm",
    [CATEGORY_ROPE] = "rope",
    [CATEGORY_ACTIVATION] = "activation",
    [CATEGORY_SOFTMAX] = "softmax",
    [CATEGORY_ELEMENTWISE] = "elementwise",
    [CATEGORY_EMBEDDING] = "embedding",
    [CATEGORY_KV_CACHE] = "kv_cache",
    [CATEGORY_QUANTIZATION] = "quantization",
    [CATEGORY_LAYOUT] = "layout",
    [CATEGORY_COPY] = "copy",
    [CATEGORY_SAMPLING] = "sampling",
    [CATEGORY_OPTIMIZER] = "optimizer",
    [CATEGORY_COMMUNICATION] = "communication",
    [CATEGORY_OTHER] = "other",
};

const char *const phase_names[PHASE_COUNT] = {
    [PHASE_DATA_LOADING] = "data_loading",   [PHASE_FORWARD] = "forward",
    [PHASE_RECOMPUTATION] = "recomputation", [PHASE_BACKWARD] = "backward",
    [PHASE_OPTIMIZER] = "optimizer",
};

const char *const iteration_kind_names[KIND_COUNT] = {
    [KIND_PREFILL] = "prefill",
    [KIND_DECODE] = "decode",
    [KIND_MIXED] = "mixed",
    [KIND_TRAINING] = "training",
};

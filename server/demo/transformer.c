/* transformer.c - the model's operators as tables, and their shapes and costs. */
#include "transformer.h"

#include <inttypes.h>

#include "npuscope/base/number.h"

enum {
    QUERY_KEY_VALUE = 10240,
    CUBE_FLOPS_PER_NS = 245000,
    KERNEL_START_NS = 4000
};

#define NORM_NODE                                                                                  \
    {                                                                                              \
        "model/norm.py(31): forward", "npu::npu_rms_norm", "NpuRmsNormBackward0", "RmsNorm",       \
            WORK_VECTOR, HIDDEN, HIDDEN                                                            \
    }
#define LINEAR_NODE(function, work, input_width, output_width)                                     \
    {                                                                                              \
        function, "aten::matmul", "MmBackward0", "MatMulV2", work, input_width, output_width       \
    }
#define RESIDUAL_NODE                                                                              \
    {                                                                                              \
        "model/layer.py(58): add_residual", "aten::add", "AddBackward0", "Add", WORK_VECTOR,       \
            HIDDEN, HIDDEN                                                                         \
    }

static const struct node embedding_nodes[] = {
    {"model/embedding.py(44): forward", "aten::embedding", "EmbeddingBackward0", "GatherV2",
     WORK_LOOKUP, VOCABULARY, HIDDEN},
};

static const struct node layer_nodes[] = {
    NORM_NODE,
    LINEAR_NODE("model/attention.py(72): project_qkv", WORK_COLUMN_PRODUCT, HIDDEN,
                QUERY_KEY_VALUE),
    {"model/rotary.py(26): apply_rotary", "npu::npu_rotary_mul", "NpuRotaryMulBackward0",
     "RotaryPositionEmbedding", WORK_VECTOR, HIDDEN / 2, HIDDEN / 2},
    {"model/attention.py(95): attend", "npu::npu_fusion_attention", "NpuFusionAttentionBackward0",
     "FlashAttentionScore", WORK_ATTENTION, HIDDEN, HIDDEN},
    LINEAR_NODE("model/attention.py(118): project_output", WORK_ROW_PRODUCT, HIDDEN, HIDDEN),
    RESIDUAL_NODE,
    NORM_NODE,
    LINEAR_NODE("model/mlp.py(37): project_up", WORK_COLUMN_PRODUCT, HIDDEN, 2 * FEED_FORWARD),
    {"model/mlp.py(45): activate", "npu::npu_swiglu", "NpuSwigluBackward0", "SwiGlu", WORK_VECTOR,
     FEED_FORWARD / 2, FEED_FORWARD / 4},
    LINEAR_NODE("model/mlp.py(52): project_down", WORK_ROW_PRODUCT, FEED_FORWARD, HIDDEN),
    RESIDUAL_NODE,
};

static const struct node head_nodes[] = {
    NORM_NODE,
    LINEAR_NODE("model/head.py(29): logits", WORK_COLUMN_PRODUCT, HIDDEN, VOCABULARY),
    {"model/head.py(48): cross_entropy", "aten::_log_softmax", "LogSoftmaxBackward0",
     "LogSoftmaxV2", WORK_VECTOR, VOCABULARY / 4, VOCABULARY / 4},
};

const struct block_kind transformer_embedding = {embedding_nodes, COUNT_OF(embedding_nodes)};
const struct block_kind transformer_layer = {layer_nodes, COUNT_OF(layer_nodes)};
const struct block_kind transformer_head = {head_nodes, COUNT_OF(head_nodes)};

static const char *shape(const struct transformer *model, int64_t rows, int64_t columns)
{
    return arena_format(model->arena, "%" PRId64 ",%" PRId64, rows, columns);
}

struct kernel_call transformer_vector_kernel(const struct transformer *model, const char *type,
                                             int64_t rows, int64_t input_width,
                                             int64_t output_width)
{
    struct arena *arena = model->arena;
    int64_t moved_bytes = rows * (input_width + output_width) * ELEMENT_BYTES;
    return (struct kernel_call){
        .api = arena_format(arena, "aclnn%s", type),
        .name = arena_format(arena, "aclnn%s_%s", type, type),
        .type = type,
        .core = "AI_VECTOR_CORE",
        .input_shapes = shape(model, rows, input_width),
        .input_types = "DT_BF16",
        .input_formats = "ND",
        .output_shape = shape(model, rows, output_width),
        .duration_ns = KERNEL_START_NS + moved_bytes / MEMORY_BYTES_PER_NS,
        .output_bytes = rows * output_width * ELEMENT_BYTES,
    };
}

struct kernel_call transformer_product_kernel(const struct transformer *model, int64_t m, int64_t k,
                                              int64_t n)
{
    return (struct kernel_call){
        .api = "aclnnMatmul",
        .name = "aclnnMatmul_MatMulCommon_MatMulV2",
        .type = "MatMulV2",
        .core = "AI_CORE",
        .input_shapes = arena_format(model->arena, "%s;%s", shape(model, m, k), shape(model, k, n)),
        .input_types = "DT_BF16;DT_BF16",
        .input_formats = "ND;ND",
        .output_shape = shape(model, m, n),
        .duration_ns = KERNEL_START_NS + number_max(2 * m * k * n / CUBE_FLOPS_PER_NS,
                                                    k * n * ELEMENT_BYTES / MEMORY_BYTES_PER_NS),
        .output_bytes = m * n * ELEMENT_BYTES,
    };
}

bool node_is_product(const struct node *node)
{
    return node->work == WORK_COLUMN_PRODUCT || node->work == WORK_ROW_PRODUCT;
}

static int64_t input_width(const struct transformer *model, const struct node *node)
{
    bool is_split = node->work != WORK_VECTOR && node->work != WORK_COLUMN_PRODUCT;
    return node->input_width / (is_split ? model->job->tensor_size : 1);
}

static int64_t output_width(const struct transformer *model, const struct node *node)
{
    bool is_split = node->work == WORK_COLUMN_PRODUCT || node->work == WORK_ATTENTION;
    return node->output_width / (is_split ? model->job->tensor_size : 1);
}

int64_t transformer_parameters(const struct transformer *model, const struct block_kind *kind)
{
    int64_t parameters = 0;
    for (size_t i = 0; i < kind->node_count; i++) {
        const struct node *node = &kind->nodes[i];
        if (node_is_product(node) || node->work == WORK_LOOKUP) {
            parameters += input_width(model, node) * output_width(model, node);
        }
    }
    return parameters;
}

struct kernel_call transformer_kernel(const struct transformer *model, const struct node *node,
                                      bool is_backward)
{
    int64_t from = is_backward ? output_width(model, node) : input_width(model, node);
    int64_t to = is_backward ? input_width(model, node) : output_width(model, node);
    if (node_is_product(node)) {
        return transformer_product_kernel(model, TOKENS, from, to);
    }
    if (node->work == WORK_LOOKUP) {
        return transformer_vector_kernel(model, is_backward ? "EmbeddingDenseGrad" : node->type,
                                         TOKENS, HIDDEN, HIDDEN);
    }
    bool has_own_gradient = is_backward && strcmp(node->type, "Add") != 0;
    const char *type =
        arena_format(model->arena, "%s%s", node->type, has_own_gradient ? "Grad" : "");
    struct kernel_call kernel = transformer_vector_kernel(model, type, TOKENS, from, to);
    if (node->work == WORK_ATTENTION) {
        kernel.core = "MIX_AIC";
        kernel.duration_ns =
            (is_backward ? 10 : 4) * from * TOKENS * TOKENS / ATTENTION_FLOPS_PER_NS;
    }
    if (model->job->faults[FAULT_SLOW_KERNEL].is_planted && !strcmp(type, SLOW_KERNEL_TYPE)) {
        kernel.duration_ns += kernel.duration_ns * model->job->options.slow_kernel_percent / 100;
    }
    return kernel;
}

struct kernel_call transformer_weight_gradient(const struct transformer *model,
                                               const struct node *node)
{
    return transformer_product_kernel(model, input_width(model, node), TOKENS,
                                      output_width(model, node));
}

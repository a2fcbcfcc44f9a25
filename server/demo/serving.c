/* serving.c - one round of an inference engine on one device: a prefill, then decodes while the
 * requests finish one by one. Its model has dense layers first, then a mixture of experts. */
#include <inttypes.h>

#include "npuscope/base/number.h"
#include "program.h"
#include "transformer.h"

enum {
    WIDTH = 2048,
    DENSE_WIDTH = 6144,
    EXPERT_WIDTH = 768,
    EXPERTS = 32,
    EXPERTS_PER_TOKEN = 4,
    PROMPT_TOKENS = 4096,
    CACHED_BYTES_PER_REQUEST = 1 << 20, /* In one layer. */
    LARGEST_GRAPH_BATCH = 32            /* Under FAULT_EAGER_DECODE. */
};

static const int64_t batches[] = {48, 48, 40, 32, 32, 32, 32, 24, 24, 16, 16};

struct engine {
    const struct job *job;
    struct program *program;
    struct transformer model;
    int64_t tokens;
    bool is_prefill;
    bool is_replayed;
};

static struct instruction *add(struct engine *engine, enum instruction_kind kind, const char *name)
{
    array_add(&engine->program->instructions, (struct instruction){kind, name, 0, NO_INDEX});
    return array_last(&engine->program->instructions);
}

/* A replay runs none of the host's code. */
static void enter(struct engine *engine, enum instruction_kind kind, const char *name)
{
    if (!engine->is_replayed) {
        add(engine, kind, name);
    }
}

static void leave(struct engine *engine)
{
    enter(engine, DO_RETURN, NULL);
}

static void launch(struct engine *engine, const char *op, struct kernel_call kernel)
{
    kernel.output_bytes = 0; /* The engine keeps its own buffers. */
    enter(engine, DO_OPERATOR, op);
    add(engine, DO_KERNEL, op)->kernel = kernel;
    leave(engine);
}

static void vector(struct engine *engine, const char *op, const char *type, int64_t width)
{
    launch(engine, op,
           transformer_vector_kernel(&engine->model, type, engine->tokens, width, width));
}

static void product(struct engine *engine, int64_t from, int64_t to)
{
    launch(engine, "aten::linear",
           transformer_product_kernel(&engine->model, engine->tokens, from, to));
}

static void attend(struct engine *engine)
{
    enter(engine, DO_CALL, "nn.Module: Attention_0");
    vector(engine, "npu::npu_add_rms_norm", "AddRmsNorm", WIDTH);
    product(engine, WIDTH, WIDTH * 3 / 2);
    vector(engine, "npu::npu_apply_rotary_pos_emb", "ApplyRotaryPosEmb", WIDTH);
    vector(engine, "atb::_npu_reshape_and_cache", "ReshapeAndCache", WIDTH / 2);
    struct kernel_call kernel = transformer_vector_kernel(
        &engine->model, engine->is_prefill ? "PromptFlashAttention" : "PagedAttention",
        engine->tokens, WIDTH, WIDTH);
    kernel.core = "MIX_AIC";
    kernel.duration_ns += engine->is_prefill
                              ? 2 * WIDTH * engine->tokens * engine->tokens / ATTENTION_FLOPS_PER_NS
                              : engine->tokens * CACHED_BYTES_PER_REQUEST / MEMORY_BYTES_PER_NS;
    launch(engine, "vllm::unified_ascend_attention", kernel);
    product(engine, WIDTH, WIDTH);
    leave(engine);
}

static void grouped_product(struct engine *engine, uint32_t layer, int64_t from, int64_t to)
{
    struct arena *arena = &engine->program->arena;
    int64_t rows = engine->tokens * EXPERTS_PER_TOKEN;
    struct kernel_call kernel = transformer_product_kernel(&engine->model, rows, from, to);
    kernel.api = "aclnnGroupedMatmulV4";
    kernel.name = "aclnnGroupedMatmulV4_GroupedMatmul_GroupedMatmul";
    kernel.type = "GroupedMatmul";
    kernel.input_shapes = arena_format(arena, "%" PRId64 ",%" PRId64 ";%d,%" PRId64 ",%" PRId64,
                                       rows, from, EXPERTS, from, to);
    kernel.duration_ns += (EXPERTS - 1) * from * to * ELEMENT_BYTES / MEMORY_BYTES_PER_NS;
    const struct fault *fault = &engine->job->faults[FAULT_SLOW_LAYER];
    kernel.duration_ns *= fault->is_planted && fault->layer == layer ? SLOW_LAYER_FACTOR : 1;
    launch(engine, "npu::npu_grouped_matmul", kernel);
}

static void feed_forward(struct engine *engine, uint32_t layer)
{
    bool is_dense = layer < DENSE_LAYERS;
    enter(engine, DO_CALL, is_dense ? "nn.Module: MLP_0" : "nn.Module: SparseMoeBlock_0");
    vector(engine, "npu::npu_add_rms_norm", "AddRmsNorm", WIDTH);
    if (is_dense) {
        product(engine, WIDTH, 2 * DENSE_WIDTH);
        vector(engine, "npu::npu_swiglu", "SwiGlu", DENSE_WIDTH);
        product(engine, DENSE_WIDTH, WIDTH);
    } else {
        product(engine, WIDTH, EXPERTS);
        vector(engine, "npu::npu_moe_gating_top_k", "MoeGatingTopK", EXPERTS);
        vector(engine, "npu::npu_moe_init_routing", "MoeInitRoutingV3", WIDTH);
        grouped_product(engine, layer, WIDTH, 2 * EXPERT_WIDTH);
        vector(engine, "npu::npu_swiglu", "SwiGlu", EXPERT_WIDTH * EXPERTS_PER_TOKEN);
        grouped_product(engine, layer, EXPERT_WIDTH, WIDTH);
        vector(engine, "npu::npu_moe_token_unpermute", "MoeTokenUnpermute", WIDTH);
    }
    leave(engine);
}

static void run_model(struct engine *engine)
{
    if (engine->is_replayed) {
        add(engine, DO_BEGIN_REPLAY, "torch_npu/npu/graphs.py(225): replay")->graph =
            (uint32_t)engine->tokens;
    }
    vector(engine, "aten::embedding", "GatherV2", WIDTH);
    for (uint32_t layer = 0; layer < engine->job->options.layers; layer++) {
        enter(engine, DO_CALL,
              arena_format(&engine->program->arena, "nn.Module: DecoderLayer_%u", layer));
        attend(engine);
        feed_forward(engine, layer);
        leave(engine);
    }
    vector(engine, "npu::npu_add_rms_norm", "AddRmsNorm", WIDTH);
    if (engine->is_replayed) {
        add(engine, DO_END_REPLAY, NULL);
        engine->is_replayed = false;
    }
}

static void iterate(struct engine *engine, int64_t tokens, bool is_prefill)
{
    struct arena *arena = &engine->program->arena;
    add(engine, DO_OPERATOR,
        is_prefill ? arena_format(arena, "execute_context_1(%" PRId64 ")_generation_0(0)", tokens)
                   : arena_format(arena, "execute_context_0(0)_generation_%" PRId64 "(%" PRId64 ")",
                                  tokens, tokens));
    add(engine, DO_CALL, "engine/runner.py(412): execute_model");
    bool lacks_graph =
        engine->job->faults[FAULT_EAGER_DECODE].is_planted && tokens > LARGEST_GRAPH_BATCH;
    engine->tokens = tokens;
    engine->is_prefill = is_prefill;
    engine->is_replayed = !is_prefill && !lacks_graph;
    run_model(engine);
    engine->tokens = is_prefill ? 1 : tokens;
    product(engine, WIDTH, VOCABULARY);
    vector(engine, "aten::argmax", "ArgMaxV2", VOCABULARY);
    add(engine, DO_READ_SCALAR, "engine/sampler.py(88): read_tokens");
    leave(engine);
    leave(engine);
}

void serving_program_build(const struct job *job, struct program *program)
{
    *program = (struct program){.resident_bytes = INT64_C(48) << 30};
    struct engine engine = {job, program, {job, &program->arena}};
    iterate(&engine, PROMPT_TOKENS, true);
    for (size_t i = 0; i < COUNT_OF(batches); i++) {
        iterate(&engine, batches[i], false);
    }
}

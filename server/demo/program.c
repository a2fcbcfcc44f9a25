/* program.c - a training step of the transformer under tensor, data and 1F1B pipeline parallelism.
 */
#include "program.h"

#include "npuscope/base/number.h"
#include "transformer.h"

enum {
    RESIDENT_BYTES_PER_PARAMETER = 16
};

struct module {
    const char *name;
    const struct block_kind *kind;
    uint32_t first_sequence; /* Within a micro-batch. */
};

struct builder {
    const struct job *job;
    struct program *program;
    struct transformer model;
    uint32_t stage;
    uint32_t micro_batch;
    uint32_t sequences_per_micro_batch;
    ARRAY(struct module) modules;
};

static struct instruction *add(struct builder *builder, enum instruction_kind kind,
                               const char *name)
{
    array_add(&builder->program->instructions,
              (struct instruction){kind, name, builder->micro_batch, NO_INDEX});
    return array_last(&builder->program->instructions);
}

static void leave(struct builder *builder, int levels)
{
    while (levels-- > 0) {
        add(builder, DO_RETURN, NULL);
    }
}

/* The framework separates the shapes of tensors by a line break as well. */
static const char *dims_of(struct builder *builder, const char *shapes)
{
    const char *second = strchr(shapes, ';');
    return second ? arena_format(&builder->program->arena, "%.*s;\r\n%s", (int)(second - shapes),
                                 shapes, second + 1)
                  : shapes;
}

static void add_operator(struct builder *builder, const char *name, uint32_t sequence,
                         struct kernel_call kernel, enum memory_effect memory)
{
    struct instruction *op = add(builder, DO_OPERATOR, name);
    op->sequence = sequence;
    op->input_dims = dims_of(builder, kernel.input_shapes);
    kernel.memory = memory;
    add(builder, DO_KERNEL, name)->kernel = kernel;
    leave(builder, 1);
}

static void add_collective(struct builder *builder, const char *function,
                           struct collective_call call)
{
    static const char *const operators[] = {"c10d::allreduce_", "c10d::send", "c10d::recv_"};
    uint32_t first_rank = builder->stage * builder->job->tensor_size * builder->job->data_size;
    if (job_group_of(builder->job, call.role, first_rank).size > 1) {
        add(builder, DO_CALL, function);
        add(builder, DO_OPERATOR, operators[call.type]);
        add(builder, DO_COLLECTIVE, NULL)->collective = call;
        leave(builder, 2);
    }
}

static void sum_activations(struct builder *builder)
{
    add_collective(
        builder, "parallel/tensor.py(23): reduce_from_tensor_group",
        (struct collective_call){.role = GROUP_TENSOR, .element_count = TOKENS * HIDDEN});
}

static void sum_gradients(struct builder *builder, const struct module *module)
{
    /* An odd bias at the end of a bucket leaves no rank's share a multiple of 512 bytes. */
    int64_t odd_elements =
        builder->job->faults[FAULT_UNALIGNED].is_planted ? 3 * builder->job->data_size : 0;
    add_collective(
        builder, "parallel/data.py(87): reduce_bucket",
        (struct collective_call){
            .role = GROUP_DATA,
            .element_count = transformer_parameters(&builder->model, module->kind) + odd_elements,
            .overlaps = true,
        });
}

static void sum_scalar(struct builder *builder, const char *function)
{
    add_collective(builder, function,
                   (struct collective_call){
                       .role = GROUP_WORLD, .element_count = 1, .is_single_precision = true});
}

static void exchange(struct builder *builder, enum collective_type type, int peer_step)
{
    static const char *const functions[2][2] = {
        {"parallel/pipeline.py(64): send_backward", "parallel/pipeline.py(52): send_forward"},
        {"parallel/pipeline.py(28): recv_forward", "parallel/pipeline.py(40): recv_backward"},
    };
    int64_t peer_stage = (int64_t)builder->stage + peer_step;
    if (peer_stage < 0 || peer_stage >= builder->job->pipeline_size) {
        return;
    }
    add_collective(builder, functions[type == CALL_RECEIVE][peer_step > 0],
                   (struct collective_call){type, GROUP_PIPELINE, peer_step, TOKENS * HIDDEN});
    if (type == CALL_RECEIVE) {
        add(builder, DO_SYNCHRONIZE, "torch_npu/npu/utils.py(34): synchronize");
    }
}

static uint32_t sequence_of(const struct builder *builder, const struct module *module, size_t node)
{
    return builder->micro_batch * builder->sequences_per_micro_batch + module->first_sequence +
           (uint32_t)node;
}

static void add_position_mask(struct builder *builder)
{
    struct kernel_call kernel =
        transformer_vector_kernel(&builder->model, "IndexPut", TOKENS, 64, 64);
    if (builder->job->faults[FAULT_AI_CPU].is_planted) {
        kernel.core = "AI_CPU";
        kernel.input_types = "INT64";
        kernel.duration_ns = 4 * MILLISECOND;
    }
    add(builder, DO_CALL, "model/embedding.py(71): reset_positions");
    add_operator(builder, "aten::index_put_", NO_INDEX, kernel, MEMORY_TEMPORARY);
    leave(builder, 1);
}

static void forward(struct builder *builder, uint32_t micro_batch)
{
    builder->micro_batch = micro_batch;
    add(builder, DO_CALL, "train.py(96): forward_step");
    add_position_mask(builder);
    for (size_t m = 0; m < builder->modules.count; m++) {
        const struct module *module = &builder->modules.items[m];
        add(builder, DO_CALL, module->name);
        for (size_t i = 0; i < module->kind->node_count; i++) {
            const struct node *node = &module->kind->nodes[i];
            add(builder, DO_CALL, node->function);
            add_operator(builder, node->op, sequence_of(builder, module, i),
                         transformer_kernel(&builder->model, node, false), MEMORY_SAVE);
            if (node->work == WORK_ROW_PRODUCT || node->work == WORK_LOOKUP) {
                sum_activations(builder);
            }
            leave(builder, 1);
        }
        leave(builder, 1);
        if (module->kind == &transformer_layer) {
            add(builder, DO_LAYER_HOOK, NULL);
        }
    }
    leave(builder, 1);
}

static void backward_node(struct builder *builder, const struct module *module, size_t index)
{
    const struct node *node = &module->kind->nodes[index];
    add(builder, DO_OPERATOR,
        arena_format(&builder->program->arena, "autograd::engine::evaluate_function: %s",
                     node->backward_op));
    struct instruction *op = add(builder, DO_OPERATOR, node->backward_op);
    op->sequence = sequence_of(builder, module, index);
    op->is_backward = true;
    const char *name = node_is_product(node)
                           ? "aten::mm"
                           : arena_format(&builder->program->arena, "%s_backward", node->op);
    add_operator(builder, name, NO_INDEX, transformer_kernel(&builder->model, node, true),
                 MEMORY_RELEASE);
    if (node->work == WORK_COLUMN_PRODUCT) {
        sum_activations(builder);
    }
    if (node_is_product(node)) {
        add_operator(builder, name, NO_INDEX, transformer_weight_gradient(&builder->model, node),
                     MEMORY_TEMPORARY);
    }
    leave(builder, 2);
}

static void backward(struct builder *builder, uint32_t micro_batch)
{
    builder->micro_batch = micro_batch;
    add(builder, DO_CALL, "train.py(118): backward_step");
    add(builder, DO_CALL, "torch/autograd/__init__.py(165): backward");
    add(builder, DO_SWITCH_THREAD, NULL);
    for (size_t m = builder->modules.count; m-- > 0;) {
        const struct module *module = &builder->modules.items[m];
        for (size_t i = module->kind->node_count; i-- > 0;) {
            backward_node(builder, module, i);
        }
        if (micro_batch + 1 == builder->job->options.micro_batches) {
            sum_gradients(builder, module);
        }
    }
    add(builder, DO_SWITCH_THREAD, NULL);
    leave(builder, 2);
}

/* Sends block until they are received, so both ends of a pair take their turns in one order:
 * first the activation that goes down the pipeline, then the gradient that comes back. */
static void one_forward_one_backward(struct builder *builder)
{
    uint32_t count = builder->job->options.micro_batches;
    uint32_t warm_up =
        (uint32_t)number_min(builder->job->pipeline_size - 1 - builder->stage, count);
    exchange(builder, CALL_RECEIVE, -1);
    for (uint32_t turn = 0; turn < count + warm_up; turn++) {
        if (turn < count) {
            forward(builder, turn);
            exchange(builder, CALL_SEND, 1);
        }
        if (turn >= warm_up) {
            exchange(builder, CALL_RECEIVE, 1);
            backward(builder, turn - warm_up);
        }
        if (turn + 1 < count) {
            exchange(builder, CALL_RECEIVE, -1);
        }
        if (turn >= warm_up) {
            exchange(builder, CALL_SEND, -1);
        }
    }
}

static void update_weights(struct builder *builder)
{
    add(builder, DO_JOIN, NULL);
    add_collective(builder, "parallel/pipeline.py(131): reduce_embedding_gradients",
                   (struct collective_call){
                       .role = GROUP_EMBEDDING,
                       .element_count = (int64_t)VOCABULARY * HIDDEN / builder->job->tensor_size,
                   });
    add(builder, DO_CALL, "train.py(139): update_weights");
    add_operator(builder, "aten::linalg_vector_norm", NO_INDEX,
                 transformer_vector_kernel(&builder->model, "LpNormV2", FEED_FORWARD, HIDDEN, 1),
                 MEMORY_TEMPORARY);
    sum_scalar(builder, "optimizer/clip.py(42): clip_gradient_norm");
    add(builder, DO_OPERATOR, "Optimizer.step#AdamW.step");
    for (size_t m = 0; m < builder->modules.count; m++) {
        int64_t rows =
            transformer_parameters(&builder->model, builder->modules.items[m].kind) / HIDDEN;
        struct kernel_call kernel =
            transformer_vector_kernel(&builder->model, "ApplyAdamWV2", rows, HIDDEN, HIDDEN);
        kernel.duration_ns *= 4;
        kernel.output_bytes = 0;
        add_operator(builder, "npu::npu_apply_adam_w", NO_INDEX, kernel, MEMORY_TEMPORARY);
    }
    leave(builder, 2);
}

static void add_module(struct builder *builder, const char *name, const struct block_kind *kind)
{
    struct module module = {name, kind, builder->sequences_per_micro_batch};
    array_add(&builder->modules, module);
    builder->sequences_per_micro_batch += (uint32_t)kind->node_count;
    builder->program->resident_bytes +=
        transformer_parameters(&builder->model, kind) * RESIDENT_BYTES_PER_PARAMETER;
}

void program_build(const struct job *job, uint32_t stage, struct program *program)
{
    *program = (struct program){0};
    struct builder builder = {job, program, {job, &program->arena}, stage};
    if (stage == 0) {
        add_module(&builder, "nn.Module: Embedding_0", &transformer_embedding);
    }
    for (uint32_t layer = 0; layer < job->options.layers; layer++) {
        add_module(&builder, arena_format(&program->arena, "nn.Module: DecoderLayer_%u", layer),
                   &transformer_layer);
    }
    if (stage + 1 == job->pipeline_size) {
        add_module(&builder, "nn.Module: LanguageModelHead_0", &transformer_head);
    }
    program->sequence_count = builder.sequences_per_micro_batch * job->options.micro_batches;

    add(&builder, DO_BEGIN_STEP, NULL);
    add(&builder, DO_CALL, "train.py(171): train_step");
    add(&builder, DO_LOAD_DATA, "train.py(74): get_batch");
    add(&builder, DO_CALL, "parallel/pipeline.py(83): run_schedule");
    one_forward_one_backward(&builder);
    leave(&builder, 1);
    update_weights(&builder);
    sum_scalar(&builder, "train.py(152): average_loss");
    add(&builder, DO_READ_SCALAR, "train.py(160): log_loss");
    leave(&builder, 2);
    array_free(&builder.modules);
}

void program_free(struct program *program)
{
    array_free(&program->instructions);
    arena_free(&program->arena);
}

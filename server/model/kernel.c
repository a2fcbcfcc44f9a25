#include "npuscope/model/kernel.h"

#include <ctype.h>
#include <math.h>

#include "npuscope/model/capture.h"

static const struct column kernel_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the list, from 0."),
    COLUMN(struct kernel, name, COLUMN_STRING | OR_NULL, "The kernel's name."),
    COLUMN(struct kernel, slice, COLUMN_INDEX | OR_NULL,
           "Its slice. Null in a capture that has only tables."),
    COLUMN(struct kernel, start_ns, COLUMN_INSTANT | OR_NULL, "When it started on the device."),
    COLUMN(struct kernel, duration_ns, COLUMN_INTEGER, "How long it ran."),
    COLUMN(struct kernel, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN(struct kernel, stream, COLUMN_INDEX | OR_NULL, "The stream that ran it."),
    COLUMN(struct kernel, task_id, COLUMN_INDEX | OR_NULL, "The runtime's number for the task."),
    COLUMN(struct kernel, context_id, COLUMN_INDEX | OR_NULL,
           "Its part of a task that has several."),
    COLUMN(struct kernel, model_id, COLUMN_INDEX | OR_NULL, "The graph that it belongs to."),
    COLUMN(struct kernel, op_type, COLUMN_STRING | OR_NULL,
           "The type of operator, such as MatMul."),
    COLUMN(struct kernel, core_type, COLUMN_STRING | OR_NULL,
           "What it runs on: AI_CORE, AI_VECTOR_CORE, MIX_AIC, AI_CPU..."),
    COLUMN(struct kernel, op_state, COLUMN_STRING | OR_NULL,
           "Whether its shapes are static or dynamic."),
    COLUMN(struct kernel, hf32, COLUMN_STRING | OR_NULL, "Whether it may compute in HF32."),
    COLUMN(struct kernel, block_count, COLUMN_INDEX | OR_NULL, "Its block dim."),
    COLUMN(struct kernel, mix_block_count, COLUMN_INDEX | OR_NULL,
           "That of the other side of a mixed kernel."),
    COLUMN(struct kernel, input_shapes, COLUMN_STRING | OR_NULL, "As in 32,3,224,224;64,3,7,7."),
    COLUMN(struct kernel, input_types, COLUMN_STRING | OR_NULL, "Separated by semicolons."),
    COLUMN(struct kernel, input_formats, COLUMN_STRING | OR_NULL, "The layouts, such as ND;NCHW."),
    COLUMN(struct kernel, output_shapes, COLUMN_STRING | OR_NULL, "Like `input_shapes`."),
    COLUMN(struct kernel, output_types, COLUMN_STRING | OR_NULL, "Like `input_types`."),
    COLUMN(struct kernel, output_formats, COLUMN_STRING | OR_NULL, "Like `input_formats`."),
    COLUMN(struct kernel, step, COLUMN_INDEX | OR_NULL,
           "The number of the step whose times it counts in."),
    COLUMN(struct kernel, launch_slice, COLUMN_INDEX | OR_NULL,
           "The `id` of the call on the host that launched it."),
    COLUMN(struct kernel, operator_slice, COLUMN_INDEX | OR_NULL,
           "The `id` of the innermost framework operator that asked for it: `aten::addmm`, not "
           "the `aclnnAddmm` inside that."),
    COLUMN_NAMED(struct kernel, duty, kernel_duty_names,
                 "Whether it communicates. A `collective` and its `driver` do not count as "
                 "computing; an `exchange` of data and a `fused` kernel on the AI Cores do."),
    COLUMN(struct kernel, iteration, COLUMN_INDEX | OR_NULL, "The `index` of its iteration."),
    COLUMN_NAMED_OR_NULL(struct kernel, phase, phase_names, "Its part of a training step."),
    COLUMN(struct kernel, layer, COLUMN_INDEX | OR_NULL,
           "The `index` of its layer, in a forward pass."),
    COLUMN_NAMED_OR_NULL(struct kernel, category, category_names,
                         "What it does, inferred from its name."),
    COLUMN(struct kernel, work, COLUMN_INDEX | OR_NULL, "The `id` of its row of `work`."),
    COLUMN(struct kernel, sequence, COLUMN_INDEX | OR_NULL,
           "The `id` of the `sequence` that it could be fused with."),
};

const struct table kernel_table = TABLE("kernel", struct kernel, kernel_columns, "Kernel",
                                        "One launch of a kernel, with its types and shapes.");

static const struct column metric_columns[] = {
    COLUMN(struct kernel_metric, kernel, COLUMN_INDEX, "The kernel's `id`."),
    COLUMN(struct kernel_metric, name, COLUMN_STRING,
           "Its column in the profiler's CSV, which names its unit."),
    COLUMN(struct kernel_metric, value, COLUMN_REAL | OR_NULL, "The figure."),
};

const struct table kernel_metric_table =
    TABLE("kernel_metric", struct kernel_metric, metric_columns, "KernelMetric",
          "One hardware counter figure of one launch.");

/* aclnnInplaceCopy_CastAiCore_Cast is a Cast, Default/net/Conv2D1 a Conv2D, and GatherV21 a
 * GatherV2. */
static struct text type_in_name(struct text name)
{
    bool is_aclnn = text_starts_with(name, "aclnn");
    const char *mark = name.size ? memrchr(name.data, is_aclnn ? '_' : '/', name.size) : NULL;
    name = text_skip(name, mark ? (size_t)(mark + 1 - name.data) : 0);
    while (!is_aclnn && name.size > 1 && isdigit((unsigned char)name.data[name.size - 1]) &&
           name.data[name.size - 2] != 'V') {
        name.size--;
    }
    return name;
}

struct text kernel_type_of(const struct capture *capture, const struct kernel *kernel)
{
    struct text text = capture_text(capture, kernel->op_type ? kernel->op_type : kernel->name);
    bool is_gpu =
        kernel->slice != NO_INDEX && capture->slices.items[kernel->slice].role == ROLE_GPU_KERNEL;
    return is_gpu || kernel->op_type ? text : type_in_name(text);
}

struct kernel kernel_unknown(void)
{
    return (struct kernel){.exact_duration_ns = NAN,
                           .slice = NO_INDEX,
                           .device = NO_INDEX,
                           .stream = NO_INDEX,
                           .task_id = NO_INDEX,
                           .context_id = NO_INDEX,
                           .model_id = NO_INDEX,
                           .step = NO_INDEX,
                           .work = NO_INDEX,
                           .sequence = NO_INDEX,
                           .iteration = NO_INDEX,
                           .layer = NO_INDEX,
                           .launch_slice = NO_INDEX,
                           .operator_slice = NO_INDEX,
                           .block_count = NO_INDEX,
                           .mix_block_count = NO_INDEX};
}

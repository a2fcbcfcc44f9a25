#include "npuscope/analysis/structure.h"

static const char *const source_names[ITERATION_SOURCE_COUNT] = {
    [FROM_ANNOTATION] = "annotation",
    [FROM_STEP_MARK] = "step_mark",
    [FROM_OPTIMIZER] = "optimizer",
    [FROM_SEQUENCE] = "sequence",
};
static const char *const layer_kinds[] = {"dense", "moe"};

#define DEVICE_COLUMN(row) COLUMN(row, device, COLUMN_INDEX | OR_NULL, "The device's number.")
#define KIND_COLUMN(row)                                                                           \
    COLUMN_NAMED_OR_NULL(                                                                          \
        row, kind, iteration_kind_names,                                                           \
        "What the iteration does. A mixed one prefills some requests and decodes others.")
#define SOURCE_COLUMN(row)                                                                         \
    COLUMN_NAMED(row, source, source_names,                                                        \
                 "What it was found by. With `sequence` it is inferred from the kernels; the "     \
                 "others are recorded.")
#define CATEGORY_COLUMN(row)                                                                       \
    COLUMN_NAMED(row, category, category_names, "What the kernels do, inferred from their names.")

static const struct column iteration_columns[] = {
    COLUMN(struct iteration, index, COLUMN_INDEX, "Its place on its device, from 0."),
    SOURCE_COLUMN(struct iteration),
    KIND_COLUMN(struct iteration),
    COLUMN(struct iteration, start_ns, COLUMN_INSTANT, "When its first kernel starts."),
    COLUMN(struct iteration, duration_ns, COLUMN_INTEGER, "To the end of its last kernel."),
    COLUMN(struct iteration, kernels, COLUMN_INTEGER, "With communication operators."),
    COLUMN(struct iteration, tokens, COLUMN_INTEGER | OR_NULL,
           "How many it takes in. From shapes, that includes padding and drafts."),
    COLUMN(struct iteration, requests, COLUMN_INTEGER | OR_NULL,
           "How many it serves, if an annotation says."),
    COLUMN(struct iteration, graph_launches, COLUMN_INTEGER | OR_NULL,
           "The calls that replayed a graph."),
    COLUMN(struct iteration, graph_kernels, COLUMN_INTEGER | OR_NULL,
           "The kernels that were replayed."),
    COLUMN(struct iteration, time_per_output_token_ns, COLUMN_INTEGER | OR_NULL,
           "Of a decode or mixed one: from the end of the last such to its own end. With drafts it "
           "is an upper bound."),
    COLUMN(struct iteration, gap_ns, COLUMN_INTEGER | OR_NULL, "Since the end of the one before."),
    COLUMN(struct iteration, step, COLUMN_INDEX | OR_NULL,
           "The `step` that other results file it under."),
    DEVICE_COLUMN(struct iteration),
};

const struct table iteration_table =
    TABLE("iteration", struct iteration, iteration_columns, "Iteration",
          "One training step, prefill or decode on one device.");

static struct cell layer_kind(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_text(text_of(layer_kinds[((const struct model_layer *)row)->is_moe]));
}

static const struct column layer_columns[] = {
    COLUMN(struct model_layer, iteration, COLUMN_INDEX | OR_NULL, "The `index` of its iteration."),
    COLUMN(struct model_layer, pass, COLUMN_INDEX,
           "Its forward run in the iteration, from 0: a micro-batch, or a draft."),
    COLUMN(struct model_layer, index, COLUMN_INDEX,
           "Its place in the pass, from 0. A pipeline stage counts its own."),
    COLUMN_COMPUTED("kind", COLUMN_STRING, layer_kind, "Whether it has experts.",
                    ONE_OF(layer_kinds)),
    COLUMN(struct model_layer, start_ns, COLUMN_INSTANT, "When its first kernel starts."),
    COLUMN(struct model_layer, kernel_ns, COLUMN_INTEGER,
           "Its kernels' time, without communication."),
    COLUMN(struct model_layer, duration_ns, COLUMN_INTEGER, "To the end of its last kernel."),
    COLUMN(struct model_layer, is_draft, COLUMN_FLAG, "It belongs to a draft model, such as MTP."),
    DEVICE_COLUMN(struct model_layer),
};

const struct table model_layer_table =
    TABLE("layer", struct model_layer, layer_columns, "Layer",
          "One forward run of a transformer layer, inferred from the order of the kernels.");

static const struct column phase_columns[] = {
    COLUMN(struct phase_total, iteration, COLUMN_INDEX, "The `index` of its iteration."),
    COLUMN_NAMED(struct phase_total, phase, phase_names, "The part of a training step."),
    COLUMN(struct phase_total, kernel_ns, COLUMN_INTEGER,
           "Its kernels' time, without the category communication."),
    COLUMN(struct phase_total, host_ns, COLUMN_INTEGER | OR_NULL,
           "For data loading, its time on the host."),
    COLUMN(struct phase_total, is_inferred, COLUMN_FLAG,
           "It is estimated from the kernels' names, since no host operator was recorded."),
    DEVICE_COLUMN(struct phase_total),
};

const struct table phase_total_table = TABLE("phase", struct phase_total, phase_columns, "Phase",
                                             "One phase of one training iteration.");

static const struct column module_columns[] = {
    COLUMN_AS("class", struct module_total, name, COLUMN_STRING | OR_NULL,
              "The class of nn.Module."),
    COLUMN(struct module_total, calls, COLUMN_INTEGER, "Without those that recompute."),
    COLUMN(struct module_total, forward_ns, COLUMN_INTEGER, "Kernel time, with inner modules."),
    COLUMN(struct module_total, recomputation_ns, COLUMN_INTEGER,
           "The same when it is run again for the backward pass."),
    COLUMN(struct module_total, backward_ns, COLUMN_INTEGER, "The same for its gradients."),
};

const struct table module_total_table =
    TABLE("module", struct module_total, module_columns, "Module",
          "All recorded calls of one class of module.");

static const struct column category_columns[] = {
    CATEGORY_COLUMN(struct category_total),
    COLUMN(struct category_total, kernels, COLUMN_INTEGER, "With communication operators."),
    COLUMN(struct category_total, kernel_ns, COLUMN_INTEGER, "Their summed time."),
    COLUMN(struct category_total, ratio, COLUMN_REAL | OR_NULL, "Of that of all categories."),
};

const struct table category_total_table =
    TABLE("category", struct category_total, category_columns, "Category",
          "The kernels of a capture that do one kind of work.");

static const struct column part_columns[] = {
    KIND_COLUMN(struct model_part),
    COLUMN_NAMED_OR_NULL(struct model_part, phase, phase_names, "The part of a training step."),
    COLUMN(struct model_part, layer, COLUMN_INDEX | OR_NULL,
           "The layer's `index`. Null outside the forward layers, and in a draft."),
    COLUMN(struct model_part, is_draft, COLUMN_FLAG, "In the layers of a draft model."),
    CATEGORY_COLUMN(struct model_part),
    COLUMN(struct model_part, name, COLUMN_STRING | OR_NULL, "The kernels' type, else their name."),
    COLUMN(struct model_part, communicates, COLUMN_FLAG, "Step time counts them as communication."),
    COLUMN(struct model_part, kernels, COLUMN_INTEGER, "Over all iterations of the kind."),
    COLUMN(struct model_part, kernel_ns, COLUMN_INTEGER, "Their summed time."),
    COLUMN(struct model_part, slice, COLUMN_INDEX | OR_NULL, "The longest of them."),
};

const struct table model_part_table =
    TABLE("model_part", struct model_part, part_columns, "ModelPart",
          "The kernels of one name in one kind of iteration, phase and layer.");

static const struct column kind_columns[] = {
    KIND_COLUMN(struct kind_summary),
    SOURCE_COLUMN(struct kind_summary),
    COLUMN(struct kind_summary, iterations, COLUMN_INTEGER, "On all devices."),
    COLUMN(struct kind_summary, total_ns, COLUMN_INTEGER, "Their summed duration."),
    COLUMN(struct kind_summary, median_ns, COLUMN_INTEGER, "Of their durations."),
    COLUMN(struct kind_summary, p90_ns, COLUMN_INTEGER, "The 90th percentile."),
    COLUMN(struct kind_summary, p99_ns, COLUMN_INTEGER, "The 99th."),
    COLUMN(struct kind_summary, gap_ns, COLUMN_INTEGER | OR_NULL,
           "The median gap before one, in which the host prepares it."),
    COLUMN(struct kind_summary, tokens, COLUMN_INTEGER | OR_NULL, "The median."),
    COLUMN(struct kind_summary, requests, COLUMN_INTEGER | OR_NULL, "The median."),
    COLUMN(struct kind_summary, time_per_token_ns, COLUMN_INTEGER | OR_NULL,
           "The median of duration over tokens."),
    COLUMN(struct kind_summary, graph_ratio, COLUMN_REAL | OR_NULL,
           "The share of kernels that were replayed from graphs."),
    COLUMN(struct kind_summary, dense_layers, COLUMN_INDEX, "In the longest pass."),
    COLUMN(struct kind_summary, moe_layers, COLUMN_INDEX, "In that pass."),
    COLUMN(struct kind_summary, passes, COLUMN_INDEX, "In its iteration, without drafts."),
    COLUMN(struct kind_summary, draft_passes, COLUMN_INDEX, "In its iteration."),
};

const struct table kind_summary_table =
    TABLE("iteration_kind", struct kind_summary, kind_columns, "IterationKind",
          "The iterations of one kind. That with most time comes first.");

static const struct column serving_columns[] = {
    COLUMN(struct serving, intervals, COLUMN_INTEGER, "How many were measured."),
    COLUMN(struct serving, median_ns, COLUMN_INTEGER, "Time per output token."),
    COLUMN(struct serving, p90_ns, COLUMN_INTEGER, "The 90th percentile."),
    COLUMN(struct serving, p99_ns, COLUMN_INTEGER, "The 99th."),
    COLUMN(struct serving, delayed_intervals, COLUMN_INTEGER, "Those that hold a prefill."),
    COLUMN(struct serving, prefill_delay_ns, COLUMN_INTEGER | OR_NULL,
           "Their mean, less the median of the others."),
};

const struct table serving_table = TABLE("serving", struct serving, serving_columns, "Serving",
                                         "The intervals between output tokens, as a running "
                                         "request sees them. At most one for a capture.");

static const struct column batch_columns[] = {
    COLUMN(struct decode_batch, batch, COLUMN_INTEGER, "Their requests, else their tokens."),
    COLUMN(struct decode_batch, iterations, COLUMN_INTEGER, "How many have that size."),
    COLUMN(struct decode_batch, median_ns, COLUMN_INTEGER, "Of their durations."),
    COLUMN(struct decode_batch, time_per_token_ns, COLUMN_INTEGER, "That over the batch."),
};

const struct table decode_batch_table = TABLE("decode_batch", struct decode_batch, batch_columns,
                                              "DecodeBatch", "The decodes of one batch size.");

uint32_t structure_capture_of(const struct run *run)
{
    for (uint32_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        if (capture && capture_view(capture, &iteration_table).count > 0) {
            return i;
        }
    }
    return NO_INDEX;
}

const struct kind_summary *structure_kind_of(const struct capture *capture,
                                             enum iteration_kind kind)
{
    size_t count;
    const struct kind_summary *rows = store_rows(capture->store, &kind_summary_table, &count);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].kind == kind) {
            return &rows[i];
        }
    }
    return NULL;
}

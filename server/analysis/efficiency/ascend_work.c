/* The work of Ascend's kernels, by their type. */
#include <math.h>

#include "work.h"

static double filter_size(const struct tensor *filter)
{
    return text_contains(filter->format, "FRACTAL_Z") && filter->rank == 4
               ? filter->sizes[0] * filter->sizes[3]
               : filter->elements / filter->sizes[0];
}

static double convolution_flops(struct text type, const struct operands *inputs,
                                const struct operands *outputs)
{
    bool is_forward = text_is_any_case(type, "Conv2D");
    bool is_of_filter = text_is_any_case(type, "Conv2DBackpropFilter");
    if (!is_forward && !is_of_filter && !text_is_any_case(type, "Conv2DBackpropInput")) {
        return NAN;
    }
    struct tensor image = is_forward ? tensor_at(outputs, 0) : tensor_at(inputs, 2);
    struct tensor filter = is_of_filter ? tensor_at(outputs, 0) : tensor_at(inputs, 1);
    return 2 * image.elements * filter_size(&filter);
}

/* The layout is not recorded, but the softmax maximum is [batch, heads, queries, 8]. */
static void count_attention(bool is_backward, const struct operands *inputs,
                            const struct operands *outputs, struct work *work)
{
    struct tensor maximum = is_backward ? tensor_at(inputs, 5) : tensor_at(outputs, 0);
    struct tensor query = tensor_at(inputs, 0);
    struct tensor key = tensor_at(inputs, 1);
    struct tensor value = tensor_at(inputs, 2);
    double keys = NAN;
    for (size_t axis = 0; maximum.rank == 4 && key.rank == query.rank && axis + 1 < query.rank;
         axis++) {
        /* Where two axes have that size, the one that differs in the keys is the sequence. */
        if (query.sizes[axis] == maximum.sizes[2] && !(keys > key.sizes[axis])) {
            keys = key.sizes[axis];
        }
    }
    double rows = maximum.sizes[0] * maximum.sizes[1] * maximum.sizes[2];
    double width = query.elements / rows;
    work->flops = work_of_attention(
        rows * keys, width, width * tensor_size_from_end(&value, 1) / tensor_size_from_end(&key, 1),
        is_backward);
    work->is_masked = tensor_at(inputs, is_backward ? 4 : 6).elements > 0;
}

static bool has_any(struct text type, const char *const *parts)
{
    while (*parts && !text_contains_any_case(type, *parts)) {
        parts++;
    }
    return *parts;
}

static double moved_bytes(struct text type, const struct operands *inputs,
                          const struct operands *outputs)
{
    static const char *const touch_a_part[] = {"Scatter",   "IndexPut",      "Cache",
                                               "Embedding", "MoeDistribute", NULL};
    static const char *const select[] = {"Slice", "Gather", "AsStrided", NULL};
    static const char *const only_write[] = {"ZerosLike", "OnesLike", NULL};
    double read = operands_bytes(inputs, operands_count(inputs));
    double written = operands_bytes(outputs, operands_count(outputs));
    if (has_any(type, touch_a_part)) {
        return NAN;
    }
    if ((has_any(type, select) && !text_contains_any_case(type, "matmul")) ||
        text_is_any_case(type, "Index")) {
        return 2 * written;
    }
    if (has_any(type, only_write) || text_is_any_case(type, "Fill")) {
        return written;
    }
    if (text_contains_any_case(type, "ApplyAdam") && written == 0) {
        return read + 3 * operands_bytes(inputs, 1);
    }
    return read + written;
}

struct work work_on_ascend(struct text type, enum family family, const struct operands *inputs,
                           const struct operands *outputs)
{
    if (inputs->shapes.size == 0 && outputs->shapes.size == 0) {
        return (struct work){NAN, NAN};
    }
    struct work work = {0, moved_bytes(type, inputs, outputs)};
    if (family == FAMILY_OTHER) {
        return work;
    }
    work.first_matrix = text_is_any_case(type, "Conv2DBackpropInput");
    work.precision = tensor_at(inputs, work.first_matrix).precision;
    bool is_backward = text_is_any_case(type, "FlashAttentionScoreGrad");
    if (family == FAMILY_MATMUL) {
        work.flops = work_of_matmul(type, inputs, outputs);
    } else if (family == FAMILY_CONVOLUTION) {
        work.flops = convolution_flops(type, inputs, outputs);
    } else if (is_backward || text_is_any_case(type, "FlashAttentionScore")) {
        count_attention(is_backward, inputs, outputs, &work);
    } else { /* Paged attention lists the whole cache, and its lengths are values. */
        work.flops = work.bytes = NAN;
    }
    work.flops = work.flops > 0 ? work.flops : NAN;
    return work;
}

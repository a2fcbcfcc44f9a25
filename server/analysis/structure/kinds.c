/* kinds.c - tells a decode from a prefill by the kernels of the first pass. */
#include "sequence.h"

enum {
    BLOCK_TABLE_INPUT = 14 /* Of FusedInferAttentionScore. */
};

/* Of one input in "4,7168;7168,1536": all its dimensions but the last, multiplied; or NO_VALUE. */
static int64_t rows_of_input(const struct sequence *sequence, const struct item *item, size_t input)
{
    const struct capture *capture = sequence->all->capture;
    struct text rest = capture_text(capture, capture->kernels.items[item->kernel].input_shapes);
    struct text shape = {0};
    rest = text_skip(rest, text_starts_with(rest, "\""));
    for (size_t i = 0; i <= input; i++) {
        if (!text_split(&rest, ';', &shape)) {
            return NO_VALUE;
        }
    }
    int64_t rows = NO_VALUE;
    for (struct text part; text_split(&shape, ',', &part) && shape.size > 0;) {
        int64_t size;
        if (!number_parse_integer(text_trim(part), &size) || size <= 0 || size > INT32_MAX) {
            return NO_VALUE;
        }
        rows = number_min(number_max(rows, 1) * size, INT32_MAX);
    }
    return rows;
}

static bool is_one_graph(const struct structure *all, const struct pass *pass)
{
    const uint32_t *graphs = &all->layer_graphs.items[pass->first_layer];
    for (size_t i = 1; i < pass->layer_count; i++) {
        if (graphs[i] != graphs[0]) {
            return false;
        }
    }
    return graphs[0] != NO_INDEX;
}

void iteration_judge(const struct sequence *sequence, const struct pass *pass,
                     bool has_serving_kernel, struct iteration *iteration)
{
    const struct item *matmul = NULL;
    const struct item *attention = NULL;
    unsigned traits = 0;
    for (const struct item *item = &sequence->items[pass->first_item];
         item < &sequence->items[pass->end_item]; item++) {
        if (!matmul && item->category == CATEGORY_MATMUL && item->kernel != NO_INDEX) {
            matmul = item;
        } else if (item->category == CATEGORY_ATTENTION && item->kernel != NO_INDEX) {
            attention = item;
            traits |= sequence->all->keys.items[item->key].traits;
        }
    }
    iteration->tokens = matmul ? rows_of_input(sequence, matmul, 0) : NO_VALUE;
    /* A decode has a query row for each request, as the block table has. */
    bool has_row_for_each =
        attention && iteration->tokens != NO_VALUE &&
        iteration->tokens <= rows_of_input(sequence, attention, BLOCK_TABLE_INPUT);
    bool must_decode =
        iteration->tokens == 1 || (is_one_graph(sequence->all, pass) && has_serving_kernel);
    if (!must_decode && (traits & TRAIT_PREFILL)) {
        iteration->kind = traits & TRAIT_DECODE ? KIND_MIXED : KIND_PREFILL;
    } else if (must_decode || (traits & TRAIT_DECODE) || has_row_for_each) {
        iteration->kind = KIND_DECODE;
    }
}

/* transformer.h - the operators of a decoder-only transformer, and the kernels that run them on one
 * rank of a tensor group. Times follow from shapes and round rates: plausible, not measured. */
#ifndef NPUSCOPE_DEMO_TRANSFORMER_H
#define NPUSCOPE_DEMO_TRANSFORMER_H

#include "program.h"

enum {
    TOKENS = 4096,
    HIDDEN = 8192,
    FEED_FORWARD = 28672,
    VOCABULARY = 65536,
    ELEMENT_BYTES = 2,
    ATTENTION_FLOPS_PER_NS = 140000,
    MEMORY_BYTES_PER_NS = 1100
};

enum work {
    WORK_VECTOR,
    WORK_ATTENTION,
    WORK_LOOKUP,         /* Its table is split among the tensor group, so its output is summed. */
    WORK_COLUMN_PRODUCT, /* Its output is split, so the gradient of its input is summed. */
    WORK_ROW_PRODUCT     /* Its input is split, so its output is summed. */
};

/* One differentiable operator of the model. */
struct node {
    const char *function;
    const char *op;
    const char *backward_op;
    const char *type;
    enum work work;
    int64_t input_width; /* Before it is split. */
    int64_t output_width;
};

struct block_kind {
    const struct node *nodes;
    size_t node_count;
};

extern const struct block_kind transformer_embedding;
extern const struct block_kind transformer_layer;
extern const struct block_kind transformer_head;

struct transformer {
    const struct job *job;
    struct arena *arena; /* Holds the kernels' texts. */
};

bool node_is_product(const struct node *node);

/* Those that one rank holds. */
int64_t transformer_parameters(const struct transformer *model, const struct block_kind *kind);

/* For a product, the backward kernel is that of its input's gradient. */
struct kernel_call transformer_kernel(const struct transformer *model, const struct node *node,
                                      bool is_backward);
struct kernel_call transformer_weight_gradient(const struct transformer *model,
                                               const struct node *node);

/* An m by k matrix times a k by n one. */
struct kernel_call transformer_product_kernel(const struct transformer *model, int64_t m, int64_t k,
                                              int64_t n);

/* A kernel whose time is that of reading and writing its rows. */
struct kernel_call transformer_vector_kernel(const struct transformer *model, const char *type,
                                             int64_t rows, int64_t input_width,
                                             int64_t output_width);

#endif

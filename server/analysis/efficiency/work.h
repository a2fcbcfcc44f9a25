/* work.h - the FLOPs and bytes of one call, from its shapes. Only matrix work counts as FLOPs, with
 * a multiply-add as 2. Bytes are the least traffic: each input read once, and each output written
 * once. Either is NAN where the shapes do not tell. Pure. */
#ifndef NPUSCOPE_ANALYSIS_EFFICIENCY_WORK_H
#define NPUSCOPE_ANALYSIS_EFFICIENCY_WORK_H

#include "npuscope/analysis/efficiency.h"
#include "tensor.h"

struct work {
    double flops;
    double bytes;
    enum precision precision;
    size_t first_matrix; /* The place of its first matrix input. */
    bool is_masked;      /* Attention that is probably causal. `flops` is not yet halved. */
};

struct work work_on_ascend(struct text type, enum family family, const struct operands *inputs,
                           const struct operands *outputs);

/* `concrete` lists the values of scalar inputs, as "False" or "[1, 1]". */
struct work work_on_gpu(struct text operator_name, enum family family,
                        const struct operands *inputs, struct text concrete);

/* Without `aten::` and outer underscores. */
struct text work_bare_name(struct text name);

/* FAMILY_OTHER unless its FLOPs can be counted. */
enum family work_family_of_operator(struct text name);

double work_of_matmul(struct text type, const struct operands *inputs,
                      const struct operands *outputs);

/* `pairs` counts the scores. The backward pass computes them again. */
static inline double work_of_attention(double pairs, double key_width, double value_width,
                                       bool is_backward)
{
    return 2 * pairs * (is_backward ? 3 * key_width + 2 * value_width : key_width + value_width);
}

#endif

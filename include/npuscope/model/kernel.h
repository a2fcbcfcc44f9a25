/* kernel.h - one row per kernel launch, with what is known beyond its slice. */
#ifndef NPUSCOPE_MODEL_KERNEL_H
#define NPUSCOPE_MODEL_KERNEL_H

#include "npuscope/model/duty.h"
#include "npuscope/model/structure.h"
#include "npuscope/model/table.h"

struct kernel {
    int64_t start_ns;
    int64_t duration_ns;
    double exact_duration_ns; /* As the kernel table has it, with any fraction; else NAN. */

    /* NO_INDEX where unknown. */
    uint32_t slice;
    uint32_t device;
    uint32_t stream;
    uint32_t task_id;
    uint32_t context_id;
    uint32_t model_id;
    uint32_t block_count;
    uint32_t mix_block_count;

    /* Its relations, or NO_INDEX. The linker fills the slices. The number of its step is what the
     * input states, until the step analysis has found it on the timeline. */
    uint32_t step;
    uint32_t launch_slice;
    uint32_t operator_slice; /* The innermost of the framework's: aten::addmm, not aclnnAddmm. */

    /* String ids, 0 where unknown ("N/A" included). */
    uint32_t name;
    uint32_t op_type;
    uint32_t core_type;
    uint32_t op_state;
    uint32_t hf32;
    uint32_t input_shapes;
    uint32_t input_types;
    uint32_t input_formats;
    uint32_t output_shapes;
    uint32_t output_types;
    uint32_t output_formats;

    uint8_t duty; /* enum kernel_duty. Whole once the step analysis has begun. */

    /* What the structure analysis finds. The indexes are NO_INDEX where there is none. */
    uint8_t category;
    uint8_t phase;
    uint32_t iteration;
    uint32_t layer;

    /* Its rows in the efficiency analysis, or NO_INDEX. */
    uint32_t work;
    uint32_t sequence;
};

/* A hardware counter figure, under its CSV column name. In no particular order. */
struct kernel_metric {
    uint32_t kernel;
    uint32_t name;
    double value;
};

extern const struct table kernel_table;
extern const struct table kernel_metric_table;

struct capture;

/* Its type; else that in an Ascend kernel's name, or a GPU kernel's whole name. */
struct text kernel_type_of(const struct capture *capture, const struct kernel *kernel);

/* A row with nothing known: start every kernel from it. */
struct kernel kernel_unknown(void);

#endif

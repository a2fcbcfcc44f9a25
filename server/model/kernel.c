#include "npuscope/model/kernel.h"

#include <math.h>

static const struct column kernel_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id),
    COLUMN(struct kernel, name, COLUMN_STRING),
    COLUMN(struct kernel, slice, COLUMN_INDEX),
    COLUMN(struct kernel, start_ns, COLUMN_INSTANT),
    COLUMN(struct kernel, duration_ns, COLUMN_INTEGER),
    COLUMN(struct kernel, device, COLUMN_INDEX),
    COLUMN(struct kernel, stream, COLUMN_INDEX),
    COLUMN(struct kernel, task_id, COLUMN_INDEX),
    COLUMN(struct kernel, context_id, COLUMN_INDEX),
    COLUMN(struct kernel, model_id, COLUMN_INDEX),
    COLUMN(struct kernel, op_type, COLUMN_STRING),
    COLUMN(struct kernel, core_type, COLUMN_STRING),
    COLUMN(struct kernel, op_state, COLUMN_STRING),
    COLUMN(struct kernel, hf32, COLUMN_STRING),
    COLUMN(struct kernel, block_count, COLUMN_INDEX),
    COLUMN(struct kernel, mix_block_count, COLUMN_INDEX),
    COLUMN(struct kernel, input_shapes, COLUMN_STRING),
    COLUMN(struct kernel, input_types, COLUMN_STRING),
    COLUMN(struct kernel, input_formats, COLUMN_STRING),
    COLUMN(struct kernel, output_shapes, COLUMN_STRING),
    COLUMN(struct kernel, output_types, COLUMN_STRING),
    COLUMN(struct kernel, output_formats, COLUMN_STRING),
};

const struct table kernel_table = TABLE("kernel", struct kernel, kernel_columns);

static const struct column metric_columns[] = {
    COLUMN(struct kernel_metric, kernel, COLUMN_INDEX),
    COLUMN(struct kernel_metric, name, COLUMN_STRING),
    COLUMN(struct kernel_metric, value, COLUMN_REAL),
};

const struct table kernel_metric_table =
    TABLE("kernel_metric", struct kernel_metric, metric_columns);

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
                           .block_count = NO_INDEX,
                           .mix_block_count = NO_INDEX};
}

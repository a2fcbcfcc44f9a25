/* recorder_rows.c - the rows of the CSV files beside the trace, with the exporter's quirks. */
#include "npuscope/base/number.h"
#include "recorder_private.h"

/* The exporter ends a timestamp with a tab, so that spreadsheets keep its digits. */
static void add_instant_cell(const struct recorder *recorder, struct buffer *out, int64_t time_ns)
{
    buffer_add_microseconds(out, time_ns + recorder->clock_offset_ns);
    buffer_add_string(out, "\t,");
}

static void add_duration_cell(struct buffer *out, int64_t duration_ns)
{
    buffer_add_microseconds(out, duration_ns);
    buffer_add_char(out, ',');
}

static void add_size_cell(struct buffer *out, int64_t size_bytes, int64_t unit_bytes)
{
    buffer_add_real(out, (double)size_bytes / (double)unit_bytes);
    buffer_add_char(out, ',');
}

void record_kernel_row(struct recorder *recorder, uint32_t step, uint32_t task_id,
                       const struct kernel_call *kernel, int64_t start_ns, int64_t end_ns)
{
    if (!recorder) {
        return;
    }
    struct buffer *out = recorder_output(recorder, OUTPUT_KERNELS);
    if (recorder->marks_steps) {
        buffer_format(out, "%u", FIRST_STEP_NUMBER + step);
    }
    buffer_format(out, ",%u,%u,", recorder->device, recorder->graph);
    if (task_id == NO_INDEX) {
        buffer_format(out, "N/A,N/A,%s,%s,N/A,COMMUNICATION,", kernel->name, kernel->type);
    } else {
        buffer_format(out, "%u,%d,%s,%s,dynamic,%s,", task_id & UINT16_MAX, COMPUTE_STREAM,
                      kernel->name, kernel->type, kernel->core);
    }
    add_instant_cell(recorder, out, start_ns);
    add_duration_cell(out, end_ns - start_ns);
    int64_t last_end_ns = recorder->last_kernel_end_ns;
    add_duration_cell(out, last_end_ns ? number_max(start_ns - last_end_ns, 0) : 0);
    recorder->last_kernel_end_ns = end_ns;
    if (task_id == NO_INDEX) {
        buffer_add_string(out, "0,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A\n");
        return;
    }
    const char *blocks = !strcmp(kernel->core, "AI_VECTOR_CORE") ? "48,0"
                         : !strcmp(kernel->core, "MIX_AIC")      ? "24,48"
                         : !strcmp(kernel->core, "AI_CORE")      ? "24,0"
                                                                 : "0,0";
    buffer_format(out, "%s,NO,\"\"\"%s\"\"\",%s,%s,\"\"\"%s\"\"\",DT_BF16,ND,N/A\n", blocks,
                  kernel->input_shapes, kernel->input_types, kernel->input_formats,
                  kernel->output_shape);
}

void record_memory_level(struct recorder *recorder, int64_t time_ns, int64_t total_bytes,
                         int64_t reserved_bytes)
{
    if (!recorder) {
        return;
    }
    struct buffer *out = recorder_output(recorder, OUTPUT_MEMORY);
    buffer_add_string(out, "PTA,");
    add_instant_cell(recorder, out, time_ns);
    add_size_cell(out, total_bytes, 1 << 20);
    add_size_cell(out, reserved_bytes, 1 << 20);
    add_size_cell(out, total_bytes, 1 << 20);
    buffer_format(out, "1,NPU:%u\n", recorder->device);
}

void record_block(struct recorder *recorder, const struct block *block, int64_t released_ns,
                  int64_t total_bytes, int64_t reserved_bytes)
{
    if (!recorder) {
        return;
    }
    struct buffer *out = recorder_output(recorder, OUTPUT_BLOCKS);
    buffer_format(out, "%s,", block->owner);
    add_size_cell(out, block->size_bytes, 1 << 10);
    add_instant_cell(recorder, out, block->allocated_ns);
    add_size_cell(out, block->total_bytes, 1 << 20);
    add_size_cell(out, block->reserved_bytes, 1 << 20);
    if (released_ns == NO_VALUE) {
        buffer_add_string(out, ",,,,");
    } else {
        add_instant_cell(recorder, out, released_ns);
        add_duration_cell(out, released_ns - block->allocated_ns);
        add_size_cell(out, total_bytes, 1 << 20);
        add_size_cell(out, reserved_bytes, 1 << 20);
    }
    buffer_format(out, "NPU:%u\n", recorder->device);
}

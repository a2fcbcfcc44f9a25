/* A part's CSV tables, under torch_npu's column names. */
#include "npuscope/base/csv_writer.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "part.h"

static void add_text(const struct part *part, struct buffer *out, enum text_kind kind,
                     uint32_t string)
{
    struct text text = scrub_text(part->scrub, kind, capture_text(part->capture, string));
    csv_add_text(out, text.size > 0 ? text : text_of("N/A"));
    buffer_add_char(out, ',');
}

/* The vendor quotes them twice. That also keeps a leading -1 from being taken for a formula. */
static void add_shapes(const struct part *part, struct buffer *out, uint32_t string)
{
    struct text text = scrub_text(part->scrub, TEXT_CODE, capture_text(part->capture, string));
    char *quoted = memory_format(string ? "\"%.*s\"" : "N/A", TEXT_ARGS(text));
    csv_add_text(out, text_of(quoted));
    buffer_add_char(out, ',');
    free(quoted);
}

static void add_index(struct buffer *out, uint32_t index)
{
    buffer_format(out, index == NO_INDEX ? "," : "%u,", index);
}

static void add_time(struct buffer *out, int64_t ns)
{
    if (ns != NO_VALUE) {
        buffer_add_microseconds(out, ns);
    }
    buffer_add_char(out, ',');
}

static void add_real(struct buffer *out, double value)
{
    if (isfinite(value)) {
        buffer_add_real(out, value);
    }
    buffer_add_char(out, ',');
}

static void add_kilobytes(struct buffer *out, int64_t bytes)
{
    add_real(out, bytes == NO_VALUE ? NAN : (double)bytes / 1024);
}

static void end_row(struct output *output)
{
    output->text.data[output->text.size - 1] = '\n';
    output_drain(output);
}

static void add_kernel(const struct part *part, const struct kernel *kernel, struct buffer *out)
{
    const uint32_t numbers[] = {part->has_iterations ? NO_INDEX : kernel->step,
                                kernel->device,
                                kernel->model_id,
                                kernel->task_id,
                                kernel->stream,
                                kernel->context_id,
                                kernel->block_count,
                                kernel->mix_block_count};
    const uint32_t texts[] = {kernel->name,          kernel->op_type,      kernel->core_type,
                              kernel->op_state,      kernel->hf32,         kernel->input_types,
                              kernel->input_formats, kernel->output_types, kernel->output_formats};
    enum {
        CORE_PLACE = 2
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        add_index(out, numbers[i]);
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (i == CORE_PLACE && kernel->duty == DUTY_DRIVER) { /* Its name may not tell. */
            buffer_add_string(out, "COMMUNICATION,");
        } else {
            add_text(part, out, TEXT_CODE, texts[i]);
        }
    }
    add_shapes(part, out, kernel->input_shapes);
    add_shapes(part, out, kernel->output_shapes);
    add_time(out, kernel->start_ns);
    if (fabs(kernel->exact_duration_ns - (double)kernel->duration_ns) > 1e-3) {
        add_real(out, kernel->exact_duration_ns / 1000);
    } else {
        add_time(out, kernel->duration_ns);
    }
}

static int order_by_kernel(uint32_t a, uint32_t b, const void *context)
{
    const struct kernel_metric *metrics = context;
    return COMPARE(metrics[a].kernel, metrics[b].kernel);
}

/* Maps each metric's name to its place among them. */
static void add_kernel_header(const struct part *part, struct map *places, struct output *output)
{
    buffer_add_string(&output->text,
                      "Step Id,Device_id,Model ID,Task ID,Stream ID,Context ID,Block Dim,"
                      "Mix Block Dim,Name,Type,Accelerator Core,OP State,HF32 Eligible,"
                      "Input Data Types,Input Formats,Output Data Types,Output Formats,"
                      "Input Shapes,Output Shapes,Start Time(us),Duration(us),");
    for (size_t i = 0; i < part->capture->kernel_metrics.count; i++) {
        uint32_t name = part->capture->kernel_metrics.items[i].name;
        uint32_t next = (uint32_t)places->count;
        if (map_get_or_put(places, name, next) == next) {
            add_text(part, &output->text, TEXT_CODE, name);
        }
    }
    end_row(output);
}

static void add_collectives(const struct part *part, size_t metric_count, struct output *output)
{
    const struct capture *capture = part->capture;
    for (size_t i = 0; i < capture->collectives.count; i++) {
        const struct collective *row = &capture->collectives.items[i];
        bool is_kept = row->slice != NO_INDEX  ? part->keeps[row->slice]
                       : row->step != NO_INDEX ? part_has_step(part, row->step)
                                               : part_has_time(part, row->start_ns);
        if (!is_kept || !collective_has_times(row)) {
            continue;
        }
        struct buffer *out = &output->text;
        add_index(out, row->step);
        add_index(out, row->device);
        buffer_add_string(out, ",,,,,,");
        add_text(part, out, TEXT_CODE, row->name);
        buffer_add_string(out, ",COMMUNICATION,,,,,,,,,");
        add_time(out, row->start_ns);
        add_real(out, isnan(row->listed_duration_ns) ? collective_elapse_ms(row) * 1000
                                                     : row->listed_duration_ns / 1000);
        for (size_t k = 0; k < metric_count; k++) {
            buffer_add_char(out, ',');
        }
        end_row(output);
    }
}

void part_write_kernels(const struct part *part, struct output *output)
{
    const struct capture *capture = part->capture;
    if (capture->kernels.count == 0) {
        return;
    }
    struct map places = {0};
    add_kernel_header(part, &places, output);
    const struct kernel_metric *metrics = capture->kernel_metrics.items;
    uint32_t *order = sort_new_indexes(capture->kernel_metrics.count, order_by_kernel, metrics);
    double *values = bulk_new(places.count, sizeof *values);
    for (size_t i = 0, next = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        for (size_t k = 0; k < places.count; k++) {
            values[k] = NAN;
        }
        for (; next < capture->kernel_metrics.count && metrics[order[next]].kernel == i; next++) {
            values[map_get(&places, metrics[order[next]].name)] = metrics[order[next]].value;
        }
        if (kernel->slice == NO_INDEX ? part_has_step(part, kernel->step)
                                      : part->keeps[kernel->slice]) {
            add_kernel(part, kernel, &output->text);
            for (size_t k = 0; k < places.count; k++) {
                add_real(&output->text, values[k]);
            }
            end_row(output);
        }
    }
    add_collectives(part, places.count, output);
    bulk_free(values);
    bulk_free(order);
    map_free(&places);
}

static void write_records(const struct part *part, const struct memory_record *records,
                          size_t count, struct output *output)
{
    struct buffer *out = &output->text;
    const char *header = "Component,Timestamp(us),Device Type,Total Reserved(KB),"
                         "Total Allocated(KB),Total Active(KB)\n";
    for (const struct memory_record *record = records; count-- > 0; record++) {
        if (part_has_time(part, record->time_ns)) {
            buffer_add_string(out, header);
            header = "";
            add_text(part, out, TEXT_CODE, record->component);
            add_time(out, record->time_ns);
            buffer_format(out, record->device == NO_INDEX ? "," : "NPU:%u,", record->device);
            add_kilobytes(out, record->reserved_bytes);
            add_kilobytes(out, record->allocated_bytes);
            add_kilobytes(out, record->active_bytes);
            end_row(output);
        }
    }
}

void part_write_memory(const struct part *part, struct output *output)
{
    write_records(part, part->capture->memory_records.items, part->capture->memory_records.count,
                  output);
}

void part_write_module_memory(const struct part *part, struct output *output)
{
    write_records(part, part->capture->module_memory.items, part->capture->module_memory.count,
                  output);
}

void part_write_allocations(const struct part *part, struct output *output)
{
    struct buffer *out = &output->text;
    const char *header = "Name,Size(KB),Allocation Time(us),Release Time(us),Device Type\n";
    for (size_t i = 0; i < part->capture->allocations.count; i++) {
        const struct allocation *block = &part->capture->allocations.items[i];
        if ((block->start_ns == NO_VALUE || block->start_ns <= part->end_ns) &&
            (block->release_ns == NO_VALUE || block->release_ns >= part->start_ns)) {
            buffer_add_string(out, header);
            header = "";
            add_text(part, out, TEXT_OPERATOR, block->name);
            add_kilobytes(out, block->size_bytes);
            add_time(out, part_has_time(part, block->start_ns) ? block->start_ns : NO_VALUE);
            add_time(out, part_has_time(part, block->release_ns) ? block->release_ns : NO_VALUE);
            buffer_format(out, block->device == NO_INDEX ? "," : "NPU:%u,", block->device);
            end_row(output);
        }
    }
}

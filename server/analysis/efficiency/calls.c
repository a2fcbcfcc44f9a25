/* calls.c - makes a call of each Ascend kernel, and sums all calls into rows. Shapes are read once
 * for each distinct form. */
#include <math.h>

#include "capture_queries.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/model/builder.h"
#include "study.h"

#define CAPACITY_MARGIN 1.05

enum {
    ASCEND_ALIGNMENT_BYTES = 512,
    GPU_ALIGNMENT_BYTES = 16
};

bool calls_count_kernel(const struct capture *capture, const struct kernel *kernel)
{
    return duty_counts_as_computing(kernel->duty) &&
           builder_times_fit(kernel->start_ns, kernel->duration_ns) &&
           !kernel_is_unfinished(capture, kernel);
}

enum family calls_family_of(const struct capture *capture, const struct kernel *kernel)
{
    struct text type = kernel_type_of(capture, kernel);
    switch (kernel->category) {
    case CATEGORY_MATMUL:
        return FAMILY_MATMUL;
    case CATEGORY_ATTENTION:
        return FAMILY_ATTENTION;
    case CATEGORY_CONVOLUTION:
        return FAMILY_CONVOLUTION;
    case CATEGORY_MOE:
        return text_contains_any_case(type, "matmul") || text_contains_any_case(type, "gemm")
                   ? FAMILY_MATMUL
                   : FAMILY_OTHER;
    default:
        return FAMILY_OTHER;
    }
}

void calls_add(struct study *study, uint32_t kernel, uint32_t operator_slice)
{
    const struct capture *capture = study->capture;
    const struct kernel *own = &capture->kernels.items[kernel];
    uint32_t stream =
        own->slice == NO_INDEX ? own->stream : capture->slices.items[own->slice].track;
    study->call_of_kernel[kernel] = (uint32_t)study->calls.count;
    array_add(&study->calls,
              (struct call){own->start_ns, own->duration_ns, (uint64_t)own->device << 32 | stream,
                            kernel, operator_slice, NO_INDEX, NO_INDEX});
}

static void check_alignment(const struct study *study, const struct call_form *form,
                            struct work_row *row)
{
    double bytes = study->summary.is_gpu ? GPU_ALIGNMENT_BYTES : ASCEND_ALIGNMENT_BYTES;
    for (size_t i = 0; form->family == FAMILY_MATMUL && i < 2; i++) {
        struct tensor matrix = tensor_at(&form->inputs, form->work.first_matrix + i);
        double size = tensor_size_from_end(&matrix, 1);
        if (!text_contains(matrix.format, "FRACTAL") && fmod(size * matrix.width, bytes) > 0 &&
            size > (double)row->unaligned_size && size <= INT32_MAX) {
            row->unaligned_size = (int64_t)size;
            row->aligned_multiple = (uint32_t)(bytes / matrix.width);
        }
    }
}

uint32_t calls_row_of(struct study *study, const struct call_form *form)
{
    struct work_row row = {.unaligned_size = NO_VALUE,
                           .type = form->type,
                           .slice = NO_INDEX,
                           .aligned_multiple = NO_INDEX,
                           .family = form->family,
                           .precision = form->work.precision};
    check_alignment(study, form, &row);
    /* The texts may lie in the store, which interning moves. */
    struct buffer types = {0};
    buffer_add_text(&types, form->inputs.types);
    row.input_shapes = store_intern(study->capture->store, form->inputs.shapes);
    row.input_types = store_intern(study->capture->store, buffer_text(&types));
    buffer_free(&types);
    double flops = isfinite(form->work.flops) ? form->work.flops : -1;
    double bytes = isfinite(form->work.bytes) ? form->work.bytes : -1;
    double key[] = {row.type, row.input_shapes, row.input_types, row.precision, flops, bytes};
    uint32_t place = intern(&study->row_keys, (struct text){(const char *)key, sizeof key}) - 1;
    if (place == study->rows.count) {
        array_add(&study->rows, row);
        array_add(&study->notes,
                  (struct row_notes){flops < 0 ? NAN : flops, bytes < 0 ? NAN : bytes, -1});
    }
    return place;
}

enum reading {
    AS_SHAPED,
    AS_CAUSAL,
    AS_UNKNOWN,
    READING_COUNT
};

/* Kernels with the same type, shapes, data types and formats. */
struct ascend_form {
    uint32_t rows[READING_COUNT]; /* One more than the row; 0 until it is needed. */
    uint32_t type;
    enum family family;
    struct work work;
    bool is_grouped;
};

static struct operands inputs_of(const struct capture *capture, const struct kernel *kernel)
{
    return (struct operands){capture_text(capture, kernel->input_shapes),
                             capture_text(capture, kernel->input_types),
                             capture_text(capture, kernel->input_formats)};
}

static struct ascend_form ascend_form_of(struct capture *capture, const struct kernel *kernel)
{
    struct ascend_form form = {.family = calls_family_of(capture, kernel)};
    form.type = store_intern(capture->store, kernel_type_of(capture, kernel));
    struct text type = capture_text(capture, form.type);
    struct operands inputs = inputs_of(capture, kernel);
    struct operands outputs = {capture_text(capture, kernel->output_shapes),
                               capture_text(capture, kernel->output_types),
                               capture_text(capture, kernel->output_formats)};
    form.work = work_on_ascend(type, form.family, &inputs, &outputs);
    form.is_grouped = text_contains_any_case(type, "GroupedMatmul");
    /* A database does not say, so it has the defaults: on for convolution alone. */
    bool is_hf32 = kernel->hf32 ? text_is(capture_text(capture, kernel->hf32), "YES")
                                : form.family == FAMILY_CONVOLUTION;
    if (form.work.precision == PRECISION_FP32 && is_hf32) {
        form.work.precision = PRECISION_TF32;
    }
    return form;
}

/* The most FLOPs that the cube cores can have done in a kernel, or NAN. */
static double capacity_of(const struct study *study, uint32_t kernel, enum precision precision)
{
    uint32_t blocks = study->capture->kernels.items[kernel].block_count;
    double capacity = study->counters && blocks != NO_INDEX
                          ? study->counters[kernel].mac_us * fmin(blocks, study->cube_cores) *
                                study->mhz * peak_flops_per_cycle(precision)
                          : 0;
    return capacity > 0 ? capacity : NAN;
}

/* After an expert dispatch, a grouped matmul lists its buffer and not its tokens. */
static enum reading reading_of(const struct study *study, uint32_t kernel,
                               const struct ascend_form *form, bool has_dispatch)
{
    if (!form->work.is_masked && !form->is_grouped) {
        return AS_SHAPED;
    }
    double capacity = capacity_of(study, kernel, form->work.precision);
    if (form->work.is_masked) {
        return capacity >= form->work.flops ? AS_SHAPED : AS_CAUSAL;
    }
    return (isnan(capacity) ? has_dispatch : form->work.flops > CAPACITY_MARGIN * capacity)
               ? AS_UNKNOWN
               : AS_SHAPED;
}

static void ascend_calls_collect(struct study *study)
{
    struct capture *capture = study->capture;
    struct intern_pool keys = {0};
    ARRAY(struct ascend_form) forms = {0};
    bool has_dispatch = false;
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        has_dispatch |= kernel->duty == DUTY_EXCHANGE && kernel->category == CATEGORY_MOE;
    }
    for (uint32_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (!calls_count_kernel(capture, kernel)) {
            continue;
        }
        uint32_t key[] = {kernel->op_type ? kernel->op_type : kernel->name,
                          kernel->input_shapes,
                          kernel->input_types,
                          kernel->input_formats,
                          kernel->output_shapes,
                          kernel->output_types,
                          kernel->output_formats,
                          kernel->hf32};
        uint32_t place = intern(&keys, (struct text){(const char *)key, sizeof key}) - 1;
        if (place >= forms.count) {
            array_add(&forms, ascend_form_of(capture, kernel));
        }
        struct ascend_form *form = &forms.items[place];
        enum reading reading = reading_of(study, i, form, has_dispatch);
        if (!form->rows[reading]) {
            struct call_form read = {form->type, form->family, inputs_of(capture, kernel),
                                     form->work};
            read.work.flops *= reading == AS_CAUSAL ? 0.5 : reading == AS_UNKNOWN ? NAN : 1;
            read.work.bytes *= reading == AS_UNKNOWN ? NAN : 1;
            form->rows[reading] = calls_row_of(study, &read) + 1;
        }
        calls_add(study, i, NO_INDEX);
        array_last(&study->calls)->row = form->rows[reading] - 1;
    }
    array_free(&forms);
    intern_free(&keys);
}

static void sum_calls(struct study *study)
{
    const struct capture *capture = study->capture;
    struct step_finder steps = step_finder_of(capture);
    bool has_numbers = steps.step_count > 0 && steps.steps[0].step != NO_INDEX;
    for (size_t i = 0; i < study->calls.count; i++) {
        const struct call *call = &study->calls.items[i];
        const struct kernel *kernel = &capture->kernels.items[call->kernel];
        struct work_row *row = &study->rows.items[call->row];
        struct row_notes *notes = &study->notes.items[call->row];
        row->count++;
        row->total_ns = number_add(row->total_ns, call->duration_ns);
        row->bad_counters += study->counters && study->counters[call->kernel].is_impossible;
        study->summary.kernel_ns = number_add(study->summary.kernel_ns, call->duration_ns);
        if (call->duration_ns > notes->longest_ns) {
            notes->longest_ns = call->duration_ns;
            row->slice = kernel->slice;
            row->category = kernel->category;
            row->phase = kernel->phase;
        }
        if (!has_numbers || kernel->step != NO_INDEX) {
            notes->in_steps_ns = number_add(notes->in_steps_ns, call->duration_ns);
            notes->in_steps_count++;
        }
    }
}

void calls_collect(struct study *study)
{
    size_t count = study->capture->kernels.count;
    study->call_of_kernel = bulk_new(count, sizeof *study->call_of_kernel);
    memset(study->call_of_kernel, 0xFF, count * sizeof *study->call_of_kernel);
    array_reserve(&study->calls, count);
    if (study->summary.is_gpu) {
        gpu_calls_collect(study);
    } else {
        ascend_calls_collect(study);
    }
    sum_calls(study);
}

/* gpu_calls.c - makes a call of each operator that launched kernels on a GPU. A convolution is
 * aten::convolution with its layout and bias kernels, and not the backend's operator inside it. */
#include <ctype.h>
#include <math.h>

#include "npuscope/base/json_scan.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/args.h"
#include "npuscope/model/cover.h"
#include "study.h"

enum {
    MAX_OPERATOR_DEPTH = 6 /* Between a matrix operator and the one that launches. */
};

enum list {
    LIST_DIMS,
    LIST_TYPES,
    LIST_CONCRETE,
    LIST_COUNT
};

struct collector {
    struct study *study;
    struct cover *operators;
    struct map families; /* By an operator's name. */
    struct args_reader args;
    struct buffer scratch;
    struct buffer key;
    struct intern_pool forms;
    ARRAY(uint32_t) rows; /* By form. */
};

static enum family family_of_operator(struct collector *collector, uint32_t slice)
{
    const struct capture *capture = collector->study->capture;
    uint32_t name = capture->slices.items[slice].name;
    uint32_t family = map_get(&collector->families, name);
    return family != NO_INDEX
               ? family
               : map_get_or_put(&collector->families, name,
                                work_family_of_operator(capture_text(capture, name)));
}

static uint32_t operator_of(struct collector *collector, const struct kernel *kernel)
{
    const struct capture *capture = collector->study->capture;
    const struct slice *slices = capture->slices.items;
    uint32_t inner = kernel->operator_slice;
    if (inner == NO_INDEX || !text_is(capture_text(capture, slices[inner].category), "cpu_op") ||
        call_replays_graph(capture_text(capture, slices[kernel->launch_slice].name))) {
        return NO_INDEX;
    }
    uint32_t around[MAX_OPERATOR_DEPTH];
    size_t count = cover_holders(collector->operators, slices[inner].track,
                                 nesting_whole(&slices[inner]), around, COUNT_OF(around));
    while (count-- > 0) {
        if (family_of_operator(collector, around[count]) != FAMILY_OTHER) {
            return around[count];
        }
    }
    return inner;
}

static void group_kernels(struct collector *collector)
{
    struct study *study = collector->study;
    const struct capture *capture = study->capture;
    struct map calls = {0}; /* By operator. */
    for (uint32_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (!calls_count_kernel(capture, kernel)) {
            continue;
        }
        uint32_t next = (uint32_t)study->calls.count;
        uint32_t op = operator_of(collector, kernel);
        uint32_t place = op == NO_INDEX ? next : map_get_or_put(&calls, op, next);
        if (place == next) {
            calls_add(study, i, op);
            continue;
        }
        struct call *call = &study->calls.items[place];
        study->call_of_kernel[i] = place;
        call->start_ns = number_min(call->start_ns, kernel->start_ns);
        call->duration_ns = number_add(call->duration_ns, kernel->duration_ns);
        if (kernel->duration_ns > capture->kernels.items[call->kernel].duration_ns) {
            call->kernel = i;
        }
    }
    map_free(&calls);
}

/* Each list as it is written. They lie in `scratch`. */
static void read_lists(struct collector *collector, uint32_t slice, struct text *lists)
{
    static const char *const keys[LIST_COUNT] = {"Input Dims", "Input type", "Concrete Inputs"};
    collector->scratch.size = 0;
    buffer_add_text(&collector->scratch, args_read(&collector->args, slice));
    json_pad(&collector->scratch);
    const char *at = collector->scratch.data;
    struct json_token key;
    struct json_token value;
    for (bool first = true;
         collector->scratch.size > 0 && json_scan_member(&at, first, &key) == JSON_STEP_MORE &&
         json_scan_value(&at, JSON_MAX_DEPTH, &value);
         first = false) {
        for (size_t i = 0; i < LIST_COUNT; i++) {
            if (value.kind == JSON_KIND_ARRAY && text_is(key.text, keys[i])) {
                lists[i] = value.text;
            }
        }
    }
}

/* [[2, 3], [], [4]] becomes 2,3;;4, and ["a", "[1, 1]"] becomes a;[1, 1]. The tensors of a
 * TensorList have a bar between them. */
static void add_flat(struct text list, struct buffer *out)
{
    int depth = 0;
    bool is_in_string = false;
    for (size_t i = 0; i < list.size; i++) {
        char c = list.data[i];
        if (c == '"' && !(is_in_string && list.data[i - 1] == '\\')) {
            is_in_string = !is_in_string;
        } else if (!is_in_string && (c == '[' || c == ']')) {
            depth += c == '[' ? 1 : -1;
        } else if (!is_in_string && c == ',') {
            buffer_add_string(out, depth == 1 ? ";" : list.data[i - 1] == ']' ? "|" : ",");
        } else if (is_in_string || !isspace((unsigned char)c)) {
            buffer_add_char(out, c);
        }
    }
}

static bool uses_tf32(struct text kernel_name)
{
    return text_contains(kernel_name, "tf32") || text_contains(kernel_name, "s1688") ||
           text_contains(kernel_name, "xf32");
}

static uint32_t row_of_form(struct study *study, struct call_form form, const struct text *lists,
                            const struct kernel *kernel)
{
    struct buffer flat[LIST_COUNT] = {0};
    for (size_t i = 0; i < LIST_COUNT; i++) {
        add_flat(lists[i], &flat[i]);
    }
    while (text_ends_with(buffer_text(&flat[LIST_DIMS]), ";")) {
        flat[LIST_DIMS].size--;
    }
    form.inputs = (struct operands){buffer_text(&flat[LIST_DIMS]), buffer_text(&flat[LIST_TYPES])};
    form.work = work_on_gpu(capture_text(study->capture, form.type), form.family, &form.inputs,
                            buffer_text(&flat[LIST_CONCRETE]));
    if (form.work.precision == PRECISION_FP32 &&
        uses_tf32(capture_text(study->capture, kernel->name))) {
        form.work.precision = PRECISION_TF32;
    }
    uint32_t row = calls_row_of(study, &form);
    for (size_t i = 0; i < LIST_COUNT; i++) {
        buffer_free(&flat[i]);
    }
    return row;
}

static uint32_t row_of(struct collector *collector, const struct call *call)
{
    struct study *study = collector->study;
    const struct kernel *kernel = &study->capture->kernels.items[call->kernel];
    struct call_form form = {kernel->name};
    struct text lists[LIST_COUNT] = {0};
    if (call->operator_slice != NO_INDEX) {
        form.type = study->capture->slices.items[call->operator_slice].name;
        form.family = family_of_operator(collector, call->operator_slice);
        read_lists(collector, call->operator_slice, lists);
    }
    if (form.family == FAMILY_OTHER) {
        lists[LIST_CONCRETE].size = 0;
    }
    collector->key.size = 0;
    buffer_add(&collector->key, (uint32_t[]){form.type, kernel->name}, 2 * sizeof(uint32_t));
    for (size_t i = 0; i < LIST_COUNT; i++) {
        buffer_add_text(&collector->key, lists[i]);
    }
    uint32_t place = intern(&collector->forms, buffer_text(&collector->key)) - 1;
    if (place == collector->rows.count) {
        form.family = form.family ? form.family : calls_family_of(study->capture, kernel);
        array_add(&collector->rows, row_of_form(study, form, lists, kernel));
    }
    return collector->rows.items[place];
}

static int order_by_operator(uint32_t a, uint32_t b, const void *context)
{
    const struct call *calls = context;
    return COMPARE(calls[a].operator_slice, calls[b].operator_slice);
}

void gpu_calls_collect(struct study *study)
{
    struct collector collector = {study, cover_new(study->capture, COVER_TRACK, OPERATOR_ROLES),
                                  .args.capture = study->capture};
    group_kernels(&collector);
    /* Args are cheap to read in the order of their slices. */
    uint32_t *order = sort_new_indexes(study->calls.count, order_by_operator, study->calls.items);
    for (size_t i = 0; i < study->calls.count; i++) {
        struct call *call = &study->calls.items[order[i]];
        call->row = row_of(&collector, call);
    }
    bulk_free(order);
    cover_free(collector.operators);
    map_free(&collector.families);
    args_reader_free(&collector.args);
    buffer_free(&collector.scratch);
    buffer_free(&collector.key);
    intern_free(&collector.forms);
    array_free(&collector.rows);
}

#include "npuscope/report/slice_detail.h"

#include "npuscope/analysis/kernel_index.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/model/args.h"
#include "npuscope/model/chain.h"
#include "npuscope/model/selection.h"

enum {
    MAX_STACK_OWNERS = 16 /* How many enclosing operators are asked for a call stack. */
};

static void write_rows(const struct table_view *view, const struct id_list *rows, const char *key,
                       struct json_writer *json)
{
    json_open_array(json, key);
    for (size_t i = 0; i < rows->count; i++) {
        json_open_object(json, NULL);
        table_write_members(view, rows->items[i], json);
        json_close_object(json);
    }
    json_close_array(json);
}

/* Writes the frames of an operator's `Call stack` arg. False if it has none. */
static bool write_recorded_frames(struct args_reader *reader, uint32_t slice,
                                  struct json_writer *json)
{
    struct json_tree args;
    struct error ignored;
    bool found = false;
    if (json_tree_parse(args_read(reader, slice), &args, &ignored)) {
        struct text rest = json_tree_text(json_tree_get(args.root, "Call stack"));
        for (struct text frame; text_split(&rest, ';', &frame);) {
            if (text_trim(frame).size > 0) {
                json_write_text(json, NULL, text_trim(frame));
                found = true;
            }
        }
    }
    json_tree_free(&args);
    return found;
}

/* Autograd runs a backward operator with no Python around it, so its forward one stands in. */
static uint32_t forward_or_self(const struct capture *capture, uint32_t slice)
{
    struct id_list around = {0};
    nesting_enclosers(capture, slice, &around);
    array_add(&around, slice);
    uint32_t forward = NO_INDEX;
    for (size_t i = around.count;
         forward == NO_INDEX && i-- > 0 &&
         capture->slices.items[around.items[i]].role != ROLE_PYTHON_FUNCTION;) {
        forward = link_source_of(capture, around.items[i], LINK_BIT(LINK_FWDBWD));
    }
    array_free(&around);
    return forward == NO_INDEX ? slice : forward;
}

/* The nearest recorded stack, else the Python functions around the slice. Innermost first. */
static void write_stack(struct args_reader *reader, uint32_t slice, struct json_writer *json)
{
    const struct capture *capture = reader->capture;
    struct id_list around = {0};
    nesting_enclosers(capture, slice, &around);
    array_add(&around, slice);
    json_open_array(json, "stack");
    bool found = false;
    for (size_t i = around.count; !found && i-- > 0 && around.count - i <= MAX_STACK_OWNERS;) {
        const struct slice *owner = &capture->slices.items[around.items[i]];
        if (owner->role == ROLE_PYTHON_FUNCTION) {
            break; /* A stack recorded further out would lack this frame. */
        }
        found = slice_has_role(owner, OPERATOR_ROLES) &&
                write_recorded_frames(reader, around.items[i], json);
    }
    for (size_t i = around.count; !found && i-- > 0;) {
        const struct slice *frame = &capture->slices.items[around.items[i]];
        if (frame->role == ROLE_PYTHON_FUNCTION) {
            json_write_text(json, NULL, capture_text(capture, frame->name));
        }
    }
    json_close_array(json);
    array_free(&around);
}

static void write_kernel(const struct capture *capture, uint32_t slice, struct json_writer *json)
{
    uint32_t index = kernel_index_find(capture, slice);
    if (index == NO_INDEX) {
        json_write_null(json, "kernel");
        return;
    }
    struct table_view kernels = capture_view(capture, &kernel_table);
    json_open_object(json, "kernel");
    table_write_members(&kernels, index, json);
    json_open_object(json, "metrics");
    for (size_t end, i = kernel_index_metrics(capture, index, &end); i < end; i++) {
        const struct kernel_metric *metric = &capture->kernel_metrics.items[i];
        json_write_real(json, capture_string(capture, metric->name), metric->value);
    }
    json_close_object(json);
    json_close_object(json);
}

static void write_hops(const struct table_view *slices, const struct id_list *hops,
                       struct json_writer *json)
{
    const struct slice *rows = slices->rows;
    json_open_array(json, "chain");
    for (size_t i = 0; i < hops->count; i++) {
        json_open_object(json, NULL);
        table_write_members(slices, hops->items[i], json);
        json_write_integer(json, "latency_ns",
                           i ? rows[hops->items[i]].start_ns - rows[hops->items[i - 1]].start_ns
                             : NO_VALUE);
        json_close_object(json);
    }
    json_close_array(json);
}

void slice_detail_write(const struct capture *capture, uint32_t slice, struct json_writer *json)
{
    struct table_view slices = capture_view(capture, &slice_table);
    struct table_view links = capture_view(capture, &link_table);
    struct args_reader reader = {.capture = capture};
    struct id_list parents = {0};
    struct chain chain;
    nesting_enclosers(capture, slice, &parents);
    chain_build(capture, slice, &chain);

    json_open_object(json, NULL);
    table_write_members(&slices, slice, json);
    json_write_integer(json, "self_ns", selection_self_ns(capture, slice));
    struct text args = args_read(&reader, slice);
    json_write_raw(json, "args", args.size ? args : text_of("{}"));
    write_rows(&slices, &parents, "parents", json);
    uint32_t origin = chain.slices.count ? chain.slices.items[0] : slice;
    uint32_t stack_owner = forward_or_self(capture, origin);
    write_stack(&reader, stack_owner, json);
    json_write_index(json, "forward_slice", stack_owner == origin ? NO_INDEX : stack_owner);
    write_kernel(capture, slice, json);
    write_hops(&slices, &chain.slices, json);
    write_rows(&links, &chain.links, "links", json);
    json_close_object(json);

    chain_free(&chain);
    array_free(&parents);
    args_reader_free(&reader);
}

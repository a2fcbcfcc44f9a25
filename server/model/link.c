#include "npuscope/base/sort.h"
#include "npuscope/model/capture.h"

const char *const link_kind_names[LINK_KIND_COUNT] = {
    [LINK_NODE_TASK] = "node_task",
    [LINK_HCCL_OP] = "hccl_op",
    [LINK_MEMCPY_ASYNC] = "memcpy_async",
    [LINK_EVENT_RECORD] = "event_record",
    [LINK_EVENT_WAIT] = "event_wait",
    [LINK_MSTX] = "mstx",
    [LINK_GPU_KERNEL] = "gpu_kernel",
    [LINK_GPU_MEMCPY] = "gpu_memcpy",
    [LINK_GPU_MEMSET] = "gpu_memset",
    [LINK_GPU_SYNC] = "gpu_sync",
    [LINK_GPU_OTHER] = "gpu_other",
    [LINK_TASK_QUEUE] = "task_queue",
    [LINK_TORCH_NPU] = "torch_npu",
    [LINK_FWDBWD] = "fwdbwd",
    [LINK_OTHER] = "flow", /* For a flow with no category. */
};

static const char *const origin_names[] = {
    [LINK_RECORDED] = "recorded", [LINK_DERIVED] = "derived", [LINK_BOTH] = "both"};

static const struct slice *source(const struct table_view *view, const void *row)
{
    return &((const struct capture *)view->owner)->slices.items[((const struct link *)row)->source];
}

static const struct slice *destination(const struct table_view *view, const void *row)
{
    const struct capture *capture = view->owner;
    return &capture->slices.items[((const struct link *)row)->destination];
}

static struct cell source_name(const struct table_view *view, const void *row)
{
    return (struct cell){.text = store_text(view->store, source(view, row)->name)};
}

static struct cell source_start(const struct table_view *view, const void *row)
{
    return cell_integer(source(view, row)->start_ns);
}

static struct cell source_track(const struct table_view *view, const void *row)
{
    return cell_index(source(view, row)->track);
}

static struct cell source_row(const struct table_view *view, const void *row)
{
    return cell_index(source(view, row)->row);
}

static struct cell destination_name(const struct table_view *view, const void *row)
{
    return (struct cell){.text = store_text(view->store, destination(view, row)->name)};
}

static struct cell destination_start(const struct table_view *view, const void *row)
{
    return cell_integer(destination(view, row)->start_ns);
}

static struct cell destination_track(const struct table_view *view, const void *row)
{
    return cell_index(destination(view, row)->track);
}

static struct cell destination_row(const struct table_view *view, const void *row)
{
    return cell_index(destination(view, row)->row);
}

static struct cell latency(const struct table_view *view, const void *row)
{
    return cell_integer(destination(view, row)->start_ns - source(view, row)->start_ns);
}

static const struct column link_columns[] = {
    COLUMN_AS("kind", struct link, kind_name, COLUMN_STRING,
              "What it joins, such as torch_npu or node_task."),
    COLUMN_NAMED(struct link, origin, origin_names,
                 "Whether the input records it, or it follows from ids."),
    COLUMN_COMPUTED("src_name", COLUMN_STRING, source_name, "The name of its source."),
    COLUMN_COMPUTED("src_ts_ns", COLUMN_INSTANT, source_start, "The start of its source."),
    COLUMN_COMPUTED("dst_name", COLUMN_STRING, destination_name, "The name of its destination."),
    COLUMN_COMPUTED("dst_ts_ns", COLUMN_INSTANT, destination_start,
                    "The start of its destination."),
    COLUMN_COMPUTED("latency_ns", COLUMN_INTEGER, latency,
                    "From start to start. Negative where the two clocks disagree."),
    COLUMN_AS("src_slice", struct link, source, COLUMN_INDEX, "The `id` of its source."),
    COLUMN_COMPUTED("src_track", COLUMN_INDEX, source_track, "The source's track."),
    COLUMN_COMPUTED("src_row", COLUMN_INDEX, source_row, "The source's row."),
    COLUMN_AS("dst_slice", struct link, destination, COLUMN_INDEX, "The `id` of its destination."),
    COLUMN_COMPUTED("dst_track", COLUMN_INDEX, destination_track, "The destination's track."),
    COLUMN_COMPUTED("dst_row", COLUMN_INDEX, destination_row, "The destination's row."),
};

const struct table link_table = TABLE("link", struct link, link_columns, "Link",
                                      "An arrow from one slice to another that it caused.");

static const struct column flow_count_columns[] = {
    COLUMN(struct flow_count, category, COLUMN_STRING | OR_NULL, "As the input has it."),
    COLUMN(struct flow_count, starts, COLUMN_INTEGER, "Events that start a flow."),
    COLUMN(struct flow_count, ends, COLUMN_INTEGER, "Events that end one."),
    COLUMN(struct flow_count, pairs, COLUMN_INTEGER, "Starts that found their end."),
    COLUMN(struct flow_count, unpaired_starts, COLUMN_INTEGER, "Starts with no end."),
    COLUMN(struct flow_count, unpaired_ends, COLUMN_INTEGER, "Ends with no start."),
    COLUMN(struct flow_count, unbound, COLUMN_INTEGER, "Pairs with no slice at one end."),
};

const struct table flow_count_table =
    TABLE("flow_count", struct flow_count, flow_count_columns, "FlowCount",
          "What became of the recorded flow events of one category.");

static int order_by_time(const void *a, const void *b, const void *context)
{
    const struct slice *slices = context;
    const struct link *x = a;
    const struct link *y = b;
    int order = COMPARE(slices[x->destination].start_ns, slices[y->destination].start_ns);
    return order ? order : COMPARE(slices[x->source].start_ns, slices[y->source].start_ns);
}

static int order_by_source(uint32_t a, uint32_t b, const void *context)
{
    const struct link *links = context;
    return COMPARE(links[a].source, links[b].source);
}

static int order_by_destination(uint32_t a, uint32_t b, const void *context)
{
    const struct link *links = context;
    return COMPARE(links[a].destination, links[b].destination);
}

void link_build_indexes(struct capture *capture)
{
    struct link *links = capture->links.items;
    size_t count = capture->links.count;
    sort_items(links, count, sizeof *links, order_by_time, capture->slices.items);
    array_free(&capture->links_by_source);
    array_free(&capture->links_by_destination);
    if (count > 0) {
        array_adopt(&capture->links_by_source, sort_new_indexes(count, order_by_source, links),
                    count);
        array_adopt(&capture->links_by_destination,
                    sort_new_indexes(count, order_by_destination, links), count);
    }
}

size_t link_count_before(const struct capture *capture, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = capture->links.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (capture->slices.items[capture->links.items[middle].destination].start_ns < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static struct link_list find_list(const struct capture *capture, bool by_source, uint32_t slice)
{
    const struct link *links = capture->links.items;
    const uint32_t *index =
        by_source ? capture->links_by_source.items : capture->links_by_destination.items;
    size_t count = capture->links_by_source.count;
    size_t bounds[2];
    for (size_t side = 0, low = 0; side < 2; side++) {
        for (size_t high = count; low < high;) {
            size_t middle = low + (high - low) / 2;
            uint32_t end =
                by_source ? links[index[middle]].source : links[index[middle]].destination;
            if (end < slice + side) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        bounds[side] = low;
    }
    return (struct link_list){count ? index + bounds[0] : NULL, bounds[1] - bounds[0]};
}

struct link_list link_list_from(const struct capture *capture, uint32_t slice)
{
    return find_list(capture, true, slice);
}

struct link_list link_list_to(const struct capture *capture, uint32_t slice)
{
    return find_list(capture, false, slice);
}

uint32_t link_source_of(const struct capture *capture, uint32_t slice, unsigned kinds)
{
    struct link_list list = link_list_to(capture, slice);
    for (size_t i = 0; i < list.count; i++) {
        const struct link *link = &capture->links.items[list.items[i]];
        if (kinds & LINK_BIT(link->kind)) {
            return link->source;
        }
    }
    return NO_INDEX;
}

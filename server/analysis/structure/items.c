/* items.c - lists each device's kernels and communication operators by start, over all streams: a
 * replayed Ascend graph spreads one layer over several. Each name is judged once. */
#include <ctype.h>

#include "capture_queries.h"
#include "launch_finder.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/communication.h"
#include "sequence.h"

enum {
    MAX_KEY_BYTES = 1024
};

struct collector {
    struct structure *structure;
    struct launch_finder launches;
    struct intern_pool texts; /* Id n is that of key n - 1. */
    uint32_t *key_ids;        /* By the string id of a name or type; 0 until it is met. */
};

static uint32_t key_id_of(struct collector *collector, struct text text, bool is_gpu)
{
    char lower[MAX_KEY_BYTES + 1];
    size_t size = text.size < MAX_KEY_BYTES ? text.size : MAX_KEY_BYTES;
    for (size_t i = 0; i < size; i++) {
        lower[i] = (char)tolower((unsigned char)text.data[i]);
    }
    lower[size] = '\0';
    uint32_t id = intern(&collector->texts, (struct text){lower, size + 1});
    if (id > collector->structure->keys.count) {
        array_add(&collector->structure->keys, key_of(lower, is_gpu));
    }
    return id;
}

static void add_item(struct collector *collector, struct item item)
{
    struct structure *structure = collector->structure;
    const struct capture *capture = structure->capture;
    uint32_t call = NO_INDEX;
    item.origin = item.iteration = item.layer = NO_INDEX;
    if (item.slice != NO_INDEX) {
        call = launch_finder_source(&collector->launches, item.slice, HOST_TO_DEVICE_LINKS);
        item.origin =
            launch_finder_source(&collector->launches, item.slice, LINK_BIT(LINK_TORCH_NPU));
        item.origin = item.origin == NO_INDEX ? call : item.origin;
        item.stream = capture->slices.items[item.slice].track;
    }
    item.device = item.slice != NO_INDEX ? capture_device_of(capture, item.slice)
                                         : device_or_default(capture, item.device);
    item.launch_ns =
        item.origin == NO_INDEX ? NO_VALUE : capture->slices.items[item.origin].start_ns;
    structure->has_launches |= call != NO_INDEX;
    if (call != NO_INDEX &&
        call_replays_graph(capture_text(capture, capture->slices.items[call].name))) {
        item.graph = call;
        item.has_graph_launch = true;
    }
    item.category = structure->keys.items[item.key].category;
    if (item.communicates && item.category != CATEGORY_MOE) {
        item.category = CATEGORY_COMMUNICATION;
    }
    array_add(&structure->items, item);
}

static void add_kernel(struct collector *collector, uint32_t row)
{
    const struct capture *capture = collector->structure->capture;
    const struct kernel *kernel = &capture->kernels.items[row];
    bool is_gpu =
        kernel->slice != NO_INDEX && capture->slices.items[kernel->slice].role == ROLE_GPU_KERNEL;
    uint32_t name = kernel->op_type ? kernel->op_type : kernel->name;
    uint32_t *id = &collector->key_ids[name];
    if (*id == 0) {
        *id = key_id_of(collector, kernel_type_of(capture, kernel), is_gpu);
    }
    collector->structure->knows_graphs |= !is_gpu;
    add_item(collector, (struct item){.start_ns = kernel->start_ns,
                                      .duration_ns = kernel->duration_ns,
                                      .device = kernel->device,
                                      .kernel = row,
                                      .slice = kernel->slice,
                                      .name = name,
                                      .key = *id - 1,
                                      .stream = kernel->stream,
                                      .graph = kernel->model_id,
                                      .communicates = kernel->duty == DUTY_COLLECTIVE});
}

/* Each has a name of its own, so it goes by its type. */
static void add_collective(struct collector *collector, const struct collective *call,
                           uint32_t *names)
{
    struct store *store = collector->structure->capture->store;
    enum operator_type type = operator_type_of(store, call);
    if (!names[type]) {
        names[type] = store_intern_format(store, "hcom_%s", operator_type_names[type]);
    }
    add_item(collector,
             (struct item){.start_ns = call->start_ns,
                           .duration_ns = call->duration_ns,
                           .device = call->device,
                           .kernel = NO_INDEX,
                           .slice = call->slice,
                           .name = names[type],
                           .key = key_id_of(collector, store_text(store, names[type]), false) - 1,
                           .stream = NO_INDEX,
                           .graph = NO_INDEX,
                           .communicates = true});
}

static int order_items(uint32_t a, uint32_t b, const void *context)
{
    const struct item *x = (const struct item *)context + a;
    const struct item *y = (const struct item *)context + b;
    return x->device != y->device ? COMPARE(x->device, y->device)
                                  : COMPARE(x->start_ns, y->start_ns);
}

/* In place, a cycle at a time, since items are large. */
static void sort_by_start(struct item *items, size_t count)
{
    uint32_t *order = sort_new_indexes(count, order_items, items);
    for (uint32_t first = 0; first < count; first++) {
        struct item held = items[first];
        for (uint32_t at = first, from; order[at] != at; at = from) {
            from = order[at];
            items[at] = from == first ? held : items[from];
            order[at] = at;
        }
    }
    bulk_free(order);
}

void items_collect(struct structure *structure)
{
    const struct capture *capture = structure->capture;
    struct collector collector = {
        structure,
        {capture},
        .key_ids = bulk_new(store_string_count(capture->store), sizeof(uint32_t))};
    array_reserve(&structure->items, capture->kernels.count + capture->collectives.count);
    for (uint32_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (kernel->duty != DUTY_DRIVER &&
            builder_times_fit(kernel->start_ns, kernel->duration_ns) &&
            !kernel_is_unfinished(capture, kernel)) {
            add_kernel(&collector, i);
        }
    }
    uint32_t names[OPERATOR_TYPE_COUNT] = {0};
    for (size_t i = 0; i < capture->collectives.count; i++) {
        const struct collective *call = &capture->collectives.items[i];
        if (!call->is_nccl && builder_times_fit(call->start_ns, call->duration_ns) &&
            (call->slice == NO_INDEX || !capture->slices.items[call->slice].is_unfinished)) {
            add_collective(&collector, call, names);
        }
    }
    structure->knows_graphs |= structure->has_launches;
    sort_by_start(structure->items.items, structure->items.count);
    intern_free(&collector.texts);
    bulk_free(collector.key_ids);
}

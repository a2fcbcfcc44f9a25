#include "live_blocks.h"

#include "capture_queries.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

static int order_by_name_and_start(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct allocation *x = a;
    const struct allocation *y = b;
    return x->name != y->name ? COMPARE(x->name, y->name) : COMPARE(x->start_ns, y->start_ns);
}

static int order_by_size(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct allocation *)b)->size_bytes,
                   ((const struct allocation *)a)->size_bytes);
}

/* A block names its operator but not its thread: take a call of that name around its start. */
static void find_operators(const struct capture *capture, struct live_block *blocks, size_t count)
{
    sort_items(blocks, count, sizeof *blocks, order_by_name_and_start, NULL);
    struct {
        uint32_t first;
        uint32_t count;
    } *named = bulk_new(store_string_count(capture->store), sizeof *named);
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        named[blocks[i].allocation.name].first = i;
        named[blocks[i].allocation.name].count++;
    }
    for (uint32_t id = 0; count > 0 && id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        size_t own_count = slice_has_role(slice, OPERATOR_ROLES) ? named[slice->name].count : 0;
        struct live_block *own = blocks + named[slice->name].first;
        for (size_t i = sort_count_below(own, own_count, sizeof *own, slice->start_ns);
             i < own_count && own[i].slice == NO_INDEX &&
             own[i].allocation.start_ns <= slice_end_ns(slice);
             i++) {
            own[i].slice = id;
        }
    }
    bulk_free(named);
}

void live_blocks_build(struct capture *capture, struct memory_series *series, size_t count)
{
    struct map first_of_device = {0};
    for (uint32_t i = 0; i < count; i++) {
        map_get_or_put(&first_of_device, series[i].device, i);
    }
    ARRAY(struct live_block) blocks = {0};
    for (size_t i = 0; i < capture->allocations.count; i++) {
        struct allocation block = capture->allocations.items[i];
        block.device = device_or_default(capture, block.device);
        uint32_t row = map_get(&first_of_device, block.device);
        struct memory_series *own = row == NO_INDEX ? NULL : &series[row];
        if (own && block.size_bytes > 0 && block.start_ns <= own->peak_ns &&
            (block.release_ns == NO_VALUE || block.release_ns > own->peak_ns)) {
            own->live_bytes = number_add(number_max(own->live_bytes, 0), block.size_bytes);
            array_add(&blocks, (struct live_block){block, NO_INDEX});
        }
    }
    map_free(&first_of_device);
    find_operators(capture, blocks.items, blocks.count);
    sort_items(blocks.items, blocks.count, sizeof *blocks.items, order_by_size, NULL);
    store_take_array(capture->store, &live_block_table, &blocks);
}

#include "live_blocks.h"

#include "capture_queries.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/cover.h"

static int order_by_size(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct allocation *x = a;
    const struct allocation *y = b;
    int order = COMPARE(y->size_bytes, x->size_bytes);
    order = order ? order : COMPARE(x->name, y->name);
    return order ? order : COMPARE(x->start_ns, y->start_ns);
}

/* A block names its operator but not its thread: take the call of that name around its start. */
static void find_operators(struct capture *capture, struct live_block *blocks, size_t count)
{
    struct cover *calls = count > 0 ? cover_new(capture, COVER_NAME, OPERATOR_ROLES) : NULL;
    for (size_t i = 0; i < count; i++) {
        const struct allocation *block = &blocks[i].allocation;
        blocks[i].slice = cover_innermost(calls, block->name, block->start_ns);
    }
    cover_free(calls);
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

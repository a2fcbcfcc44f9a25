/* raw_batches.c - task ids wrap at 16 bits and stream ids are used again, so each side counts the
 * flips of a stream to tell its rounds apart. Linear after sorting. */
#include "decoder.h"

int decoder_order_ids(const struct task_key *x, const struct task_key *y)
{
    if (x->device != y->device) {
        return COMPARE(x->device, y->device);
    }
    if (x->stream != y->stream) {
        return COMPARE(x->stream, y->stream);
    }
    return x->task_id != y->task_id ? COMPARE(x->task_id, y->task_id)
                                    : COMPARE(x->context, y->context);
}

static int order_streams(const struct timed_key *x, const struct timed_key *y)
{
    return COMPARE(map_pair(x->key.device, x->key.stream), map_pair(y->key.device, y->key.stream));
}

static int order_in_streams(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct timed_key *x = a;
    const struct timed_key *y = b;
    int by_stream = order_streams(x, y);
    return by_stream ? by_stream : COMPARE(x->time, y->time);
}

struct numbering {
    char *items;
    size_t item_size;
    size_t batch_start; /* The first item after the last flip. */
    uint32_t batch;
};

static struct timed_key *item_at(const struct numbering *numbering, size_t place)
{
    return (struct timed_key *)(numbering->items + place * numbering->item_size);
}

/* `place` is the first item at or after the flip. A wrap can be logged late, when some tasks with
 * new ids have already gone by. */
static void pass_flip(struct numbering *numbering, const struct flip *flip, size_t place)
{
    numbering->batch++;
    for (size_t i = place; flip->is_wrap && i > numbering->batch_start &&
                           item_at(numbering, i - 1)->key.task_id < flip->at.key.task_id;
         i--) {
        item_at(numbering, i - 1)->key.batch = numbering->batch;
    }
    numbering->batch_start = place;
}

void decoder_number_batches(void *items, size_t count, size_t item_size, struct flips *flips)
{
    const struct flip *list = flips->list.items;
    size_t flip_count = flips->list.count;
    sort_items(flips->list.items, flip_count, sizeof *list, order_in_streams, NULL);
    sort_items(items, count, item_size, order_in_streams, NULL);

    struct numbering numbering = {items, item_size};
    size_t flip = 0;
    for (size_t place = 0; place < count;) {
        const struct timed_key *stream = item_at(&numbering, place);
        numbering.batch = 0;
        numbering.batch_start = place;
        while (flip < flip_count && order_streams(&list[flip].at, stream) < 0) {
            flip++;
        }
        for (; place < count && order_streams(item_at(&numbering, place), stream) == 0; place++) {
            struct timed_key *item = item_at(&numbering, place);
            while (flip < flip_count && order_in_streams(&list[flip].at, item, NULL) <= 0) {
                pass_flip(&numbering, &list[flip++], place);
            }
            item->key.batch = numbering.batch;
        }
        if (flip < flip_count && order_streams(&list[flip].at, stream) == 0) {
            pass_flip(&numbering, &list[flip], place); /* It follows the stream's last task. */
        }
    }
}

#include "prefetch.h"

#include <semaphore.h>

#include "npuscope/base/json_scan.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/thread.h"

enum {
    LEAST_PART_BYTES = 512 << 10,
    PART_BYTES = 1 << 20,
    MAX_THREADS = 16, /* With more, they would only wait for the stream and for the taker. */
    SLOTS_PER_THREAD = 3
};

struct slot {
    sem_t is_free;
    sem_t is_filled;
    struct prefetch_part part;
    struct buffer buffer;
};

/* A ring of slots, each of which passes between the threads through its semaphores. */
struct prefetch {
    const struct shard_order *order;
    size_t max_threads;
    size_t slot_count;
    size_t taken;
    struct slot slots[MAX_THREADS * SLOTS_PER_THREAD];

    sem_t turn; /* Guards the rest. */
    struct stream *stream;
    int64_t offset;
    size_t started;
    bool has_ended;
    struct thread *threads[MAX_THREADS];
    size_t thread_count;
};

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0) { /* Only a signal interrupts it. */
    }
}

static void fill_parts(void *context);

/* On this thread's turn. Each part starts one more thread, so a small file costs only one. */
static struct slot *read_part(struct prefetch *prefetch)
{
    struct slot *slot = &prefetch->slots[prefetch->started++ % prefetch->slot_count];
    wait_for(&slot->is_free);
    char *data =
        buffer_room(&slot->buffer, PREFETCH_MARGIN_BYTES + PART_BYTES + JSON_SCAN_PADDING) +
        PREFETCH_MARGIN_BYTES;
    size_t size = stream_read_at_least(prefetch->stream, data, LEAST_PART_BYTES, PART_BYTES);
    memset(data + size, 0, JSON_SCAN_PADDING);
    prefetch->has_ended = stream_end(prefetch->stream) != STREAM_OPEN;
    prefetch->offset += (int64_t)size;
    slot->part = (struct prefetch_part){data, size, stream_progress(prefetch->stream),
                                        prefetch->has_ended, slot->part.shard};
    if (!prefetch->has_ended && prefetch->thread_count < prefetch->max_threads) {
        prefetch->threads[prefetch->thread_count++] = thread_start(fill_parts, prefetch);
    }
    return slot;
}

static void fill_parts(void *context)
{
    struct prefetch *prefetch = context;
    for (wait_for(&prefetch->turn); !prefetch->has_ended; wait_for(&prefetch->turn)) {
        int64_t offset = prefetch->offset;
        struct slot *slot = read_part(prefetch);
        sem_post(&prefetch->turn);
        struct prefetch_part *part = &slot->part;
        shard_free(part->shard);
        /* The taker has nothing else to do than to read the first part. */
        part->shard =
            prefetch->order && offset > 0
                ? shard_read(prefetch->order, (struct text){part->data, part->size}, offset)
                : NULL;
        sem_post(&slot->is_filled);
    }
    sem_post(&prefetch->turn);
}

struct prefetch *prefetch_start(struct stream *stream, const struct shard_order *order)
{
    struct prefetch *prefetch = memory_new(1, sizeof *prefetch);
    prefetch->stream = stream;
    prefetch->max_threads =
        order ? (size_t)number_min((int64_t)thread_core_count(), MAX_THREADS) : 1;
    prefetch->order = prefetch->max_threads > 1 ? order : NULL;
    prefetch->slot_count = prefetch->max_threads * SLOTS_PER_THREAD;
    for (size_t i = 0; i < prefetch->slot_count; i++) {
        sem_init(&prefetch->slots[i].is_free, 0, 1);
        sem_init(&prefetch->slots[i].is_filled, 0, 0);
    }
    sem_init(&prefetch->turn, 0, 0);
    prefetch->threads[prefetch->thread_count++] = thread_start(fill_parts, prefetch);
    sem_post(&prefetch->turn);
    return prefetch;
}

struct prefetch_part prefetch_take(struct prefetch *prefetch)
{
    if (prefetch->taken > 0) {
        sem_post(&prefetch->slots[(prefetch->taken - 1) % prefetch->slot_count].is_free);
    }
    struct slot *slot = &prefetch->slots[prefetch->taken++ % prefetch->slot_count];
    wait_for(&slot->is_filled);
    return slot->part;
}

void prefetch_free(struct prefetch *prefetch)
{
    for (size_t i = 0; i < prefetch->thread_count; i++) {
        thread_join(prefetch->threads[i]);
    }
    for (size_t i = 0; i < prefetch->slot_count; i++) {
        sem_destroy(&prefetch->slots[i].is_free);
        sem_destroy(&prefetch->slots[i].is_filled);
        shard_free(prefetch->slots[i].part.shard);
        buffer_free(&prefetch->slots[i].buffer);
    }
    sem_destroy(&prefetch->turn);
    free(prefetch);
}

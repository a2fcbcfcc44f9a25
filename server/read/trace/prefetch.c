#include "prefetch.h"

#include <semaphore.h>

#include "npuscope/base/json_scan.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/thread.h"

enum {
    LEAST_PART_BYTES = 128 << 10,
    PART_BYTES = 512 << 10,
    PART_COUNT = 16
};

/* A ring of parts, which pass between the two threads through the two semaphores. */
struct prefetch {
    struct stream *stream;
    struct thread *thread;
    sem_t free_parts;
    sem_t filled_parts;
    size_t taken;
    struct prefetch_part parts[PART_COUNT];
    struct buffer buffers[PART_COUNT];
};

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0) { /* Only a signal interrupts it. */
    }
}

static void fill_parts(void *context)
{
    struct prefetch *prefetch = context;
    for (size_t next = 0, is_last = false; !is_last; next = (next + 1) % PART_COUNT) {
        wait_for(&prefetch->free_parts);
        struct buffer *buffer = &prefetch->buffers[next];
        char *data = buffer_room(buffer, PREFETCH_MARGIN_BYTES + PART_BYTES + JSON_SCAN_PADDING) +
                     PREFETCH_MARGIN_BYTES;
        size_t size = stream_read_at_least(prefetch->stream, data, LEAST_PART_BYTES, PART_BYTES);
        memset(data + size, 0, JSON_SCAN_PADDING);
        is_last = stream_end(prefetch->stream) != STREAM_OPEN;
        prefetch->parts[next] =
            (struct prefetch_part){data, size, stream_progress(prefetch->stream), is_last};
        sem_post(&prefetch->filled_parts);
    }
}

struct prefetch *prefetch_start(struct stream *stream)
{
    struct prefetch *prefetch = memory_new(1, sizeof *prefetch);
    prefetch->stream = stream;
    sem_init(&prefetch->free_parts, 0, PART_COUNT);
    sem_init(&prefetch->filled_parts, 0, 0);
    prefetch->thread = thread_start(fill_parts, prefetch);
    return prefetch;
}

struct prefetch_part prefetch_take(struct prefetch *prefetch)
{
    if (prefetch->taken > 0) {
        sem_post(&prefetch->free_parts);
    }
    wait_for(&prefetch->filled_parts);
    return prefetch->parts[prefetch->taken++ % PART_COUNT];
}

void prefetch_free(struct prefetch *prefetch)
{
    thread_join(prefetch->thread);
    sem_destroy(&prefetch->free_parts);
    sem_destroy(&prefetch->filled_parts);
    for (size_t i = 0; i < PART_COUNT; i++) {
        buffer_free(&prefetch->buffers[i]);
    }
    free(prefetch);
}

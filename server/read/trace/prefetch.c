#include "prefetch.h"

#include <pthread.h>
#include <semaphore.h>

#include "npuscope/base/memory.h"

enum {
    PART_BYTES = 256 << 10,
    PART_COUNT = 16,
    STACK_BYTES = 512 << 10 /* The default would count 8 MiB against a worker's heap limit. */
};

/* A ring of parts, which pass between the two threads through the two semaphores. */
struct prefetch {
    struct stream *stream;
    pthread_t thread;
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

static void *fill_parts(void *context)
{
    struct prefetch *prefetch = context;
    for (size_t next = 0, is_last = false; !is_last; next = (next + 1) % PART_COUNT) {
        wait_for(&prefetch->free_parts);
        char *bytes = buffer_room(&prefetch->buffers[next], PART_BYTES);
        size_t size = stream_read(prefetch->stream, bytes, PART_BYTES);
        is_last = stream_end(prefetch->stream) != STREAM_OPEN;
        prefetch->parts[next] =
            (struct prefetch_part){{bytes, size}, stream_progress(prefetch->stream), is_last};
        sem_post(&prefetch->filled_parts);
    }
    return NULL;
}

struct prefetch *prefetch_start(struct stream *stream)
{
    struct prefetch *prefetch = memory_new(1, sizeof *prefetch);
    prefetch->stream = stream;
    sem_init(&prefetch->free_parts, 0, PART_COUNT);
    sem_init(&prefetch->filled_parts, 0, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&prefetch->thread, &attributes, fill_parts, prefetch) != 0) {
        memory_exhausted();
    }
    pthread_attr_destroy(&attributes);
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
    pthread_join(prefetch->thread, NULL);
    sem_destroy(&prefetch->free_parts);
    sem_destroy(&prefetch->filled_parts);
    for (size_t i = 0; i < PART_COUNT; i++) {
        buffer_free(&prefetch->buffers[i]);
    }
    free(prefetch);
}

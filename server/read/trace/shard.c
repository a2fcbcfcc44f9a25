#include "shard.h"

enum {
    MAX_GUESSES = 16
};

/* The brace that follows a comma at `at`, or NULL. */
static const char *next_object(const char *at)
{
    at = json_skip_space(at);
    at = *at == ',' ? json_skip_space(at + 1) : "";
    return *at == '{' ? at : NULL;
}

/* Begins and ends pair up across shards, and of metadata the last counts. */
static bool scan_independent(const struct shard_order *order, const char **at, struct event *event)
{
    if (!event_scan(at, order->limits.max_depth, event) ||
        event->text.size > order->limits.max_bytes) {
        return false;
    }
    struct text phase = event_field(event, FIELD_PH)->text;
    return phase.size == 1 && phase.data[0] != 'B' && phase.data[0] != 'E' && phase.data[0] != 'M';
}

static const char *guess_start(const struct shard_order *order, struct text part,
                               struct event *event)
{
    const char *end = part.data + part.size;
    const char *at = part.data;
    for (int guesses = 0; guesses < MAX_GUESSES && (at = memchr(at, '}', (size_t)(end - at)));) {
        const char *start = next_object(++at);
        const char *stop = start;
        if (start && scan_independent(order, &stop, event)) {
            return start;
        }
        guesses += start != NULL;
    }
    return NULL;
}

struct shard *shard_read(const struct shard_order *order, struct text part, int64_t offset)
{
    struct event event = {0};
    const char *start = guess_start(order, part, &event);
    struct shard *shard = NULL;
    if (start) {
        shard = memory_new(1, sizeof *shard);
        shard->start = start;
        reader_start(&shard->reader, capture_new());
        builder_start_part(shard->reader.capture);
        shard->reader.file = order->file;
        for (const char *at = start; at && scan_independent(order, &at, &event);
             at = next_object(at)) {
            reader_add_event(&shard->reader, &event, offset + (event.text.data - part.data), false);
            shard->stop = at;
        }
        builder_pack(shard->reader.capture);
    }
    array_free(&event.args);
    return shard;
}

void shard_merge(struct reader *reader, const struct shard *shard)
{
    const struct reader *own = &shard->reader;
    uint32_t first_slice = (uint32_t)reader->capture->slices.count;
    uint32_t *strings = builder_merge(reader->capture, own->capture);
    for (size_t i = 0; i < own->capture->kernels.count; i++) {
        struct kernel kernel = own->capture->kernels.items[i];
        kernel.slice += first_slice;
        kernel.name = strings[kernel.name];
        kernel.core_type = strings[kernel.core_type];
        array_add(&reader->capture->kernels, kernel);
    }
    for (size_t i = 0; i < own->collectives.count; i++) {
        struct collective collective = own->collectives.items[i];
        collective.slice += first_slice;
        collective.data_type = strings[collective.data_type];
        collective.algorithm = strings[collective.algorithm];
        array_add(&reader->collectives, collective);
    }
    for (size_t i = 0; i < own->tasks.count; i++) {
        struct collective_task task = own->tasks.items[i];
        task.collective += first_slice;
        task.transport = strings[task.transport];
        task.link = strings[task.link];
        array_add(&reader->tasks, task);
    }
    bulk_free(strings);
    warnings_copy(own->capture->store, reader->capture->store);
    reader->events += own->events;
    reader->last_ns = number_max(reader->last_ns, own->last_ns);
    reader->has_stacks |= own->has_stacks;
    reader->has_shapes |= own->has_shapes;
}

void shard_free(struct shard *shard)
{
    if (shard) {
        capture_free(shard->reader.capture);
        reader_free(&shard->reader);
        free(shard);
    }
}

/* emit_marks.c - the user's marks on the host, and their copies on the streams. */
#include <inttypes.h>

#include "emit.h"
#include "npuscope/base/sort.h"

enum {
    FIRST_CANN_WITH_RANGE_POINTS = 901
};

static void write_host_args(const struct profile *profile, const struct host_mark *mark,
                            struct json_writer *json)
{
    json_write_text(json, "event_type", profile_text(profile, mark->event_type));
    if (mark->mark_id != NO_VALUE) {
        json_write_text(json, "domain", profile_text(profile, mark->domain));
        return;
    }
    json_write_integer(json, "Category", mark->category);
    json_write_integer(json, "Payload_type", mark->payload_type);
    json_write_integer(json, "Payload_value", mark->payload);
    json_write_integer(json, "Message_type", mark->message_type);
}

static void emit_host_mark(struct emitter *emitter, const struct host_mark *mark)
{
    const struct counter_clock *clock = &emitter->profile->folder->host.clock;
    int64_t start_ns = counter_clock_ns(clock, mark->start);
    if (start_ns == NO_VALUE || mark->start == 0) {
        emitter->profile->untimed++;
        return;
    }
    /* A mark that is no range has no end. */
    int64_t end_ns = number_max(counter_clock_ns(clock, mark->end), start_ns);
    struct slice slice = {.start_ns = start_ns,
                          .duration_ns = end_ns - start_ns,
                          .name = mark->message,
                          .track = emit_track(emitter, LAYER_MSTX, NO_INDEX, mark->thread),
                          .role = ROLE_MARK};
    write_host_args(emitter->profile, mark, emit_args(emitter));
    emit_slice(emitter, slice, mark->mark_id);
}

static void emit_device_mark(struct emitter *emitter, const struct map *messages,
                             const struct mark_point *first, const struct mark_point *last)
{
    if (first->time_ns == NO_VALUE) {
        emitter->profile->untimed++;
        return;
    }
    uint32_t name = map_get(messages, (uint64_t)first->mark_id);
    if (name == NO_INDEX) {
        name = store_intern_format(emitter->profile->store, "mark %" PRId64, first->mark_id);
    }
    struct json_writer *json = emit_args(emitter);
    json_write_integer(json, "Physic Stream Id", first->stream);
    json_write_integer(json, "Task Id", first->task_id);
    struct slice slice = {.start_ns = first->time_ns,
                          .duration_ns = last->time_ns - first->time_ns,
                          .name = name,
                          .track =
                              emit_track(emitter, LAYER_HARDWARE, first->device, first->stream),
                          .role = ROLE_DEVICE_MARK};
    emit_slice(emitter, slice, first->mark_id);
}

static int order_marks(const struct mark_point *x, const struct mark_point *y)
{
    if (x->device != y->device) {
        return COMPARE(x->device, y->device);
    }
    return x->mark_id != y->mark_id ? COMPARE(x->mark_id, y->mark_id) : COMPARE(x->kind, y->kind);
}

static int order_points(const void *a, const void *b, const void *context)
{
    (void)context;
    int by_mark = order_marks(a, b);
    return by_mark ? by_mark : sort_by_leading_int64(a, b, NULL);
}

/* Before CANN 9.1 all the points of a mark span one range. Since then ranges have points of their
 * own kind, in pairs, and every other point is a mark. */
static void emit_device_marks(struct emitter *emitter, const struct map *messages)
{
    struct mark_point *points = emitter->profile->mark_points.items;
    size_t count = emitter->profile->mark_points.count;
    sort_items(points, count, sizeof *points, order_points, NULL);
    bool has_range_points = emitter->profile->folder->cann_version >= FIRST_CANN_WITH_RANGE_POINTS;
    for (size_t i = 0; i < count; i++) {
        has_range_points |= points[i].kind == POINT_RANGE;
    }
    for (size_t first = 0; first < count;) {
        size_t most = !has_range_points ? count : points[first].kind == POINT_RANGE ? 2 : 1;
        size_t end = first + 1;
        while (end < count && end - first < most &&
               order_marks(&points[first], &points[end]) == 0) {
            end++;
        }
        emit_device_mark(emitter, messages, &points[first], &points[end - 1]);
        first = end;
    }
}

void emit_marks(struct emitter *emitter)
{
    struct map messages = {0};
    for (size_t i = 0; i < emitter->profile->host_marks.count; i++) {
        const struct host_mark *mark = &emitter->profile->host_marks.items[i];
        emit_host_mark(emitter, mark);
        map_put(&messages, (uint64_t)mark->mark_id, mark->message);
    }
    emit_device_marks(emitter, &messages);
    map_free(&messages);
}

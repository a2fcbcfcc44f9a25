/* emit_collectives.c - communication operators and their transfers, as rows and as slices on the
 * tracks of the process `Communication`. */
#include <inttypes.h>
#include <math.h>

#include "emit.h"

/* What an operation's transfers say of it. */
struct extent {
    int64_t start_ns; /* Over its master transfers; NO_VALUE with none. */
    double duration_ns;
    uint32_t collective; /* NO_INDEX until one of its transfers is kept. */
    uint32_t iteration;  /* Of the first. */
};

/* A group's own track, or that of one of its planes. */
struct lane_key {
    uint32_t device;
    uint32_t group_order;
    uint32_t plane; /* 0 for the group's track, else the plane + 1. */
};

struct placer {
    struct emitter *emitter;
    struct extent *extents;
    struct map group_orders;
    struct map tracks;
};

/* Warm-up tasks are logged too, and the vendor's results leave them out. */
static bool is_kept(const struct profile *profile, const struct transfer *transfer)
{
    return transfer->row.start_ns >= emit_begin_ns(profile, transfer->key.device);
}

/* Fractions of a nanosecond are kept, so the end is held relative to the start. */
static void extend(struct extent *extent, const struct collective_task *task)
{
    if (extent->start_ns == NO_VALUE) {
        extent->start_ns = task->start_ns;
    } else if (task->start_ns < extent->start_ns) {
        extent->duration_ns += (double)(extent->start_ns - task->start_ns);
        extent->start_ns = task->start_ns;
    }
    double end_ns = (double)(task->start_ns - extent->start_ns) + task->duration_ns;
    extent->duration_ns = fmax(extent->duration_ns, end_ns);
}

static void add_rows(struct placer *placer)
{
    const struct profile *profile = placer->emitter->profile;
    struct capture *capture = placer->emitter->capture;
    for (size_t i = 0; i < profile->transfers.count; i++) {
        const struct transfer *transfer = &profile->transfers.items[i];
        if (!is_kept(profile, transfer)) {
            continue;
        }
        struct collective_task task = transfer->row;
        struct extent *extent = &placer->extents[task.collective];
        if (extent->collective == NO_INDEX) {
            extent->collective = (uint32_t)capture->collectives.count;
            extent->iteration = transfer->iteration;
            array_add(&capture->collectives, profile->operations.items[task.collective].row);
        }
        if (task.master == MASTER_YES) {
            extend(extent, &task);
        }
        task.collective = extent->collective;
        task.kind = collective_task_kind(profile_text(profile, transfer->name));
        task.is_other_iteration = transfer->iteration != extent->iteration;
        array_add(&capture->collective_tasks, task);
    }
}

static uint32_t new_track(struct capture *capture, const struct collective *row,
                          struct lane_key key)
{
    uint32_t process =
        builder_named_process(capture, LAYER_COMMUNICATION, "Communication", key.device);
    int64_t order = (int64_t)map_pair(key.group_order, key.plane);
    uint32_t index = builder_numbered_track(capture, process, "Plane", order, key.device);
    struct store *store = capture->store;
    capture->tracks.items[index].name =
        key.plane > 0 ? store_intern_format(store, "Plane %" PRIu32, key.plane - 1)
        : row->group
            ? store_intern_format(store, "Group %s Communication", store_string(store, row->group))
            : store_intern_string(store, "Communication");
    return index;
}

/* `plane` is NO_INDEX for the group's own track, which its planes follow. */
static uint32_t find_track(struct placer *placer, const struct collective *row, uint32_t plane)
{
    uint32_t order =
        map_get_or_put(&placer->group_orders, row->group, (uint32_t)placer->group_orders.count);
    struct lane_key key = {row->device, order, plane + 1};
    uint64_t hash = profile_hash(&key, sizeof key);
    uint32_t track = map_get(&placer->tracks, hash);
    if (track == NO_INDEX) {
        track = new_track(placer->emitter->capture, row, key);
        map_put(&placer->tracks, hash, track);
    }
    return track;
}

static int64_t whole_ns(double ns)
{
    return ns < (double)MAX_TIME_NS ? llround(ns) : NO_VALUE;
}

static void write_name(const struct profile *profile, struct json_writer *json, const char *key,
                       uint32_t name)
{
    json_write_string(json, key, name ? store_string(profile->store, name) : "N/A");
}

static void emit_operation(struct placer *placer, const struct operation *operation,
                           const struct extent *extent)
{
    struct emitter *emitter = placer->emitter;
    struct collective *row = &emitter->capture->collectives.items[extent->collective];
    struct json_writer *json = emit_args(emitter);
    json_write_index(json, "rank_size", row->rank_count);
    json_write_integer(json, "connection_id", number_max(operation->connection_id, -1));
    json_write_integer(json, "model id", operation->model_id);
    write_name(emitter->profile, json, "data_type", row->data_type);
    write_name(emitter->profile, json, "alg_type", row->algorithm);
    json_write_integer(json, "count", row->element_count);
    struct slice slice = {.start_ns = extent->start_ns,
                          .duration_ns = whole_ns(extent->duration_ns),
                          .name = row->name,
                          .track = find_track(placer, row, NO_INDEX),
                          .role = ROLE_COLLECTIVE};
    row->slice = emit_slice(emitter, slice, operation->connection_id);
    if (row->slice != NO_INDEX) {
        row->start_ns = slice.start_ns;
        row->duration_ns = slice.duration_ns;
        row->exact_duration_ns = extent->duration_ns;
    }
}

static void emit_transfer(struct placer *placer, const struct transfer *transfer)
{
    const struct profile *profile = placer->emitter->profile;
    const struct collective_task *task = &transfer->row;
    const struct operation *operation = &profile->operations.items[task->collective];
    struct json_writer *json = emit_args(placer->emitter);
    json_write_hash(json, "notify_id", transfer->notify_id);
    json_write_real(json, "duration estimated(us)", transfer->estimated_us);
    json_write_integer(json, "stream id", transfer->key.stream);
    json_write_integer(json, "task id", transfer->key.task_id);
    json_write_integer(json, "context id", transfer->key.context);
    write_name(profile, json, "task type", transfer->name);
    json_write_integer(json, "src rank", task->src_rank);
    json_write_integer(json, "dst rank", task->dst_rank);
    write_name(profile, json, "transport type", task->transport);
    json_write_integer(json, "size(Byte)", task->size_bytes);
    write_name(profile, json, "data type", transfer->data_type);
    write_name(profile, json, "link type", task->link);
    json_write_real(json, "bandwidth(GB/s)",
                    task->duration_ns > 0 ? (double)task->size_bytes / task->duration_ns : 0);
    json_write_integer(json, "model id", operation->model_id);
    struct slice slice = {.start_ns = task->start_ns,
                          .duration_ns = whole_ns(task->duration_ns),
                          .name = transfer->name,
                          .track = find_track(placer, &operation->row, task->plane),
                          .role = ROLE_PLANE_TASK};
    emit_slice(placer->emitter, slice, NO_VALUE);
}

void emit_collectives(struct emitter *emitter)
{
    const struct profile *profile = emitter->profile;
    size_t count = profile->operations.count;
    struct placer placer = {emitter, bulk_new(count, sizeof *placer.extents)};
    for (size_t i = 0; i < count; i++) {
        placer.extents[i] = (struct extent){.start_ns = NO_VALUE, .collective = NO_INDEX};
    }
    add_rows(&placer);
    for (size_t i = 0; i < count; i++) {
        emitter->early += placer.extents[i].collective == NO_INDEX;
        if (placer.extents[i].start_ns != NO_VALUE) {
            emit_operation(&placer, &profile->operations.items[i], &placer.extents[i]);
        }
    }
    for (size_t i = 0; i < profile->transfers.count; i++) {
        const struct transfer *transfer = &profile->transfers.items[i];
        if (transfer->row.plane != NO_INDEX && is_kept(profile, transfer)) {
            emit_transfer(&placer, transfer);
        }
    }
    bulk_free(placer.extents);
    map_free(&placer.group_orders);
    map_free(&placer.tracks);
}

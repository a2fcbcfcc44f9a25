/* The communication operators of a unified database, and their tasks plane by plane. */
#include <inttypes.h>

#include "loader.h"

enum {
    SORT_SLOTS_PER_GROUP = 1 << 16
};

enum hccl_enum {
    ENUM_DATA_TYPE,
    ENUM_LINK,
    ENUM_TRANSPORT,
    ENUM_RDMA,
    ENUM_COUNT
};

enum {
    TASK_GLOBAL_ID,
    TASK_OPERATOR_ID,
    TASK_OPERATOR_NAME,
    TASK_GROUP,
    TASK_TYPE,
    TASK_PLANE,
    TASK_NOTIFY,
    TASK_RDMA,
    TASK_SRC,
    TASK_DST,
    TASK_TRANSPORT,
    TASK_SIZE,
    TASK_DATA_TYPE,
    TASK_LINK,
    TASK_MASTER
};

struct communication {
    struct loader *loader;
    struct map enums[ENUM_COUNT];
    struct map devices;      /* By connection id; only what is not the capture's own device. */
    struct map group_tracks; /* By device and identifier. */
    struct map plane_tracks; /* By group track and plane. */
    struct map by_id;        /* Operators by name and id. */
    struct map by_group;     /* Operators by name and group. */
    struct map last_runs;    /* By first run: the last that a row has taken. */
    bool has_runs_left;
};

/* Before the enum tables existed, these columns held string ids. */
static uint32_t enum_name(const struct communication *state, enum hccl_enum which,
                          const struct database_rows *rows, int column)
{
    const struct map *names = &state->enums[which];
    return loader_enum(names->count ? names : &state->loader->strings, rows, column);
}

static uint32_t add_track(struct capture *capture, uint32_t device, uint32_t name,
                          int64_t sort_index)
{
    uint32_t process = builder_named_process(capture, LAYER_COMMUNICATION, "Communication", device);
    /* As in a trace, a plane's tid follows its group's, so that an export is read back alike. */
    uint32_t track = builder_numbered_track(capture, process, "Track", sort_index, device);
    capture->tracks.items[track].name = name;
    return track;
}

static uint32_t group_track(struct communication *state, uint32_t device, uint32_t group)
{
    struct capture *capture = state->loader->capture;
    uint32_t track = map_get(&state->group_tracks, map_pair(device, group));
    if (track == NO_INDEX) {
        uint32_t name = store_intern_format(capture->store,
                                            group ? "Group %s Communication" : "%sCommunication",
                                            capture_string(capture, group));
        track = add_track(capture, device, name,
                          (int64_t)state->group_tracks.count * SORT_SLOTS_PER_GROUP);
        map_put(&state->group_tracks, map_pair(device, group), track);
    }
    return track;
}

static uint32_t plane_track(struct communication *state, uint32_t device, uint32_t group,
                            uint32_t plane)
{
    struct capture *capture = state->loader->capture;
    uint32_t above = group_track(state, device, group);
    uint32_t track = map_get(&state->plane_tracks, map_pair(above, plane));
    if (track == NO_INDEX) {
        uint32_t name = store_intern_format(capture->store, "Plane %" PRId32, (int32_t)plane);
        track = add_track(capture, device, name,
                          capture->tracks.items[above].sort_index + 1 +
                              number_min(plane, SORT_SLOTS_PER_GROUP - 2));
        map_put(&state->plane_tracks, map_pair(above, plane), track);
    }
    return track;
}

static struct collective *add_collective(struct communication *state, uint32_t name, uint32_t group,
                                         uint32_t device)
{
    struct capture *capture = state->loader->capture;
    struct collective collective = collective_unknown();
    collective.name = name;
    collective.group = group;
    collective.group_hash = collective_group_hash(capture->store, capture_text(capture, group));
    collective.device = device;
    map_get_or_put(&state->by_group, map_pair(name, group), (uint32_t)capture->collectives.count);
    array_add(&capture->collectives, collective);
    return array_last(&capture->collectives);
}

static uint32_t known(const struct loader *loader, uint32_t id)
{
    return id == loader->not_applicable ? 0 : id;
}

static void add_operator(struct communication *state, const struct database_rows *rows,
                         struct slice *slice)
{
    struct loader *loader = state->loader;
    struct capture *capture = loader->capture;
    int64_t connection = database_integer(rows, 3);
    uint32_t group = loader_attribute(loader, rows, 4);
    uint32_t device = database_index(rows, 10);
    device = device != NO_INDEX ? device : map_get(&state->devices, (uint64_t)connection);
    device = device != NO_INDEX ? device : capture->summary.device;
    slice->name = loader_string(loader, rows, 2);
    slice->track = group_track(state, device, group);
    map_get_or_put(&state->by_id, map_pair(slice->name, database_index(rows, 5)),
                   (uint32_t)capture->collectives.count);

    struct collective *collective = add_collective(state, slice->name, group, device);
    collective->start_ns = slice->start_ns;
    collective->duration_ns = slice->duration_ns;
    collective->data_type = known(loader, enum_name(state, ENUM_DATA_TYPE, rows, 6));
    collective->algorithm = loader_attribute(loader, rows, 7);
    collective->element_count = database_integer(rows, 8);
    collective->rank_count = database_index(rows, 9);
    loader_start_args(loader);
    loader_add_integer(loader, "connection_id", connection);
    loader_add_string(loader, "data_type", collective->data_type);
    loader_add_string(loader, "alg_type", collective->algorithm);
    loader_add_integer(loader, "count", collective->element_count);
    loader_add_integer(loader, "rank_size", database_integer(rows, 9));
    loader_add_integer(loader, "relay", database_integer(rows, 11));
    loader_add_integer(loader, "retry", database_integer(rows, 12));
    collective->slice = loader_add_slice(loader, slice, connection);
}

static void read_operators(struct communication *state)
{
    struct loader *loader = state->loader;
    for (size_t i = 0; i < loader->tasks.count; i++) {
        const struct task_row *task = &loader->tasks.items[i];
        if (task->device != loader->capture->summary.device && task->device != NO_INDEX) {
            map_put(&state->devices, (uint64_t)task->connection, task->device);
        }
    }
    struct database_rows *rows =
        database_select(loader->database, "COMMUNICATION_OP",
                        "startNs, endNs, opName, connectionId, groupName, opId, dataType, algType, "
                        "count, rankSize, deviceId, relay, retry");
    while (database_next_row(rows)) {
        struct slice slice = {.role = ROLE_COLLECTIVE};
        if (loader_take_times(loader, database_integer(rows, 0), database_integer(rows, 1),
                              &slice)) {
            add_operator(state, rows, &slice);
        }
    }
    database_end(rows);
}

/* An operator with no master task has no row of its own. */
static uint32_t operator_of(struct communication *state, const struct database_rows *rows,
                            uint32_t device)
{
    struct loader *loader = state->loader;
    uint32_t name = loader_string(loader, rows, TASK_OPERATOR_NAME);
    uint32_t group = loader_attribute(loader, rows, TASK_GROUP);
    uint32_t found = map_get(&state->by_id, map_pair(name, database_index(rows, TASK_OPERATOR_ID)));
    if (found == NO_INDEX || loader->capture->collectives.items[found].group != group) {
        found = map_get(&state->by_group, map_pair(name, group));
    }
    if (found == NO_INDEX) {
        found = (uint32_t)loader->capture->collectives.count;
        add_collective(state, name, group, device);
    }
    return found;
}

static void add_plane_slice(struct communication *state, const struct database_rows *rows,
                            const struct task_row *run)
{
    struct loader *loader = state->loader;
    struct slice slice = {run->start_ns, run->duration_ns,
                          .name = loader_string(loader, rows, TASK_TYPE), .role = ROLE_PLANE_TASK};
    slice.track = plane_track(state, run->device, loader_attribute(loader, rows, TASK_GROUP),
                              database_index(rows, TASK_PLANE));
    loader_start_args(loader);
    json_write_text(&loader->args, "notify_id", database_text(rows, TASK_NOTIFY));
    loader_add_integer(loader, "stream id", run->stream);
    loader_add_integer(loader, "task id", run->task_id);
    loader_add_integer(loader, "context id", run->context_id);
    loader_add_string(loader, "task type", slice.name);
    loader_add_integer(loader, "src rank", database_integer(rows, TASK_SRC));
    loader_add_integer(loader, "dst rank", database_integer(rows, TASK_DST));
    loader_add_string(loader, "transport type",
                      enum_name(state, ENUM_TRANSPORT, rows, TASK_TRANSPORT));
    loader_add_integer(loader, "size(Byte)", database_integer(rows, TASK_SIZE));
    loader_add_string(loader, "data type", enum_name(state, ENUM_DATA_TYPE, rows, TASK_DATA_TYPE));
    loader_add_string(loader, "link type", enum_name(state, ENUM_LINK, rows, TASK_LINK));
    loader_add_integer(loader, "model id", run->model_id);
    loader_add_slice(loader, &slice, NO_VALUE);
}

static void add_plane_task(struct communication *state, const struct database_rows *rows,
                           const struct task_row *run)
{
    struct loader *loader = state->loader;
    struct capture *capture = loader->capture;
    int64_t master = database_integer(rows, TASK_MASTER);
    bool is_payload = text_is(capture_text(capture, enum_name(state, ENUM_RDMA, rows, TASK_RDMA)),
                              "RDMA_SEND_PAYLOAD");
    struct collective_task task = {
        .start_ns = run->start_ns,
        .duration_ns = (double)run->duration_ns,
        .size_bytes = number_max(database_integer(rows, TASK_SIZE), 0),
        .plane = database_index(rows, TASK_PLANE),
        .src_rank = database_index(rows, TASK_SRC),
        .dst_rank = database_index(rows, TASK_DST),
        .dst_is_null = database_is_null(rows, TASK_DST),
        .transport = enum_name(state, ENUM_TRANSPORT, rows, TASK_TRANSPORT),
        .link = enum_name(state, ENUM_LINK, rows, TASK_LINK),
        .kind = collective_task_kind(capture_text(capture, loader_string(loader, rows, TASK_TYPE))),
        .master = master == NO_VALUE ? MASTER_UNKNOWN
                  : master == 1      ? MASTER_YES
                                     : MASTER_NO,
        .payload = is_payload ? PAYLOAD_YES : PAYLOAD_NO,
    };
    task.collective = operator_of(state, rows, run->device);
    array_add(&capture->collective_tasks, task);
}

/* The rows of one global task id take its runs in turn; the last run serves any further rows. */
static void take_next_run(struct communication *state, const struct database_rows *rows,
                          uint32_t first)
{
    const struct task_row *runs = state->loader->tasks.items;
    uint32_t run = first;
    if (runs[first].next_run != NO_INDEX) {
        uint32_t last = map_get(&state->last_runs, first);
        run = last == NO_INDEX                  ? first
              : runs[last].next_run == NO_INDEX ? last
                                                : runs[last].next_run;
        map_put(&state->last_runs, first, run);
        state->has_runs_left = true;
    }
    add_plane_slice(state, rows, &runs[run]);
    add_plane_task(state, rows, &runs[run]);
}

/* Replays that have no row of their own are shown, but no operator is known for them. */
static void show_runs_left(struct communication *state, const struct database_rows *rows,
                           uint32_t first)
{
    const struct task_row *runs = state->loader->tasks.items;
    uint32_t run = map_get(&state->last_runs, first);
    while (run != NO_INDEX && runs[run].next_run != NO_INDEX) {
        run = runs[run].next_run;
        add_plane_slice(state, rows, &runs[run]);
        map_put(&state->last_runs, first, run);
    }
}

static void scan_plane_tasks(struct communication *state,
                             void (*take)(struct communication *, const struct database_rows *,
                                          uint32_t))
{
    struct database_rows *rows = database_select(
        state->loader->database, "COMMUNICATION_TASK_INFO",
        "globalTaskId, opId, name, groupName, taskType, planeId, notifyId, rdmaType, srcRank, "
        "dstRank, transportType, size, dataType, linkType, isMaster");
    while (database_next_row(rows)) {
        uint32_t first =
            map_get(&state->loader->first_runs, (uint64_t)database_integer(rows, TASK_GLOBAL_ID));
        if (first != NO_INDEX) {
            take(state, rows, first);
        }
    }
    database_end(rows);
}

void unified_read_collectives(struct loader *loader)
{
    static const char *const enum_tables[ENUM_COUNT] = {
        [ENUM_DATA_TYPE] = "ENUM_HCCL_DATA_TYPE",
        [ENUM_LINK] = "ENUM_HCCL_LINK_TYPE",
        [ENUM_TRANSPORT] = "ENUM_HCCL_TRANSPORT_TYPE",
        [ENUM_RDMA] = "ENUM_HCCL_RDMA_TYPE",
    };
    struct communication state = {.loader = loader};
    for (size_t i = 0; i < ENUM_COUNT; i++) {
        loader_read_enum(loader, enum_tables[i], &state.enums[i]);
    }
    read_operators(&state);
    scan_plane_tasks(&state, take_next_run);
    if (state.has_runs_left) {
        scan_plane_tasks(&state, show_runs_left);
    }
    for (size_t i = 0; i < ENUM_COUNT; i++) {
        map_free(&state.enums[i]);
    }
    map_free(&state.devices);
    map_free(&state.group_tracks);
    map_free(&state.plane_tracks);
    map_free(&state.by_id);
    map_free(&state.by_group);
    map_free(&state.last_runs);
}

#include "clues.h"

#include "npuscope/base/json_tree.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/args.h"

enum {
    WAKE_NS = 1000, /* A wait ends within this of its record. */
    MAX_RECORDS_TRIED = 256
};

const struct table replay_clue_table = {"replay_clue", sizeof(struct replay_clue)};

struct event {
    int64_t end_ns;
    uint32_t slice;
};

typedef ARRAY(struct event) event_list;

static void add(struct capture *capture, struct replay_clue clue)
{
    store_append(capture->store, &replay_clue_table, &clue);
}

/* An operator runs on the stream of the tasks that carry its connection id. */
static void find_operator_streams(struct capture *capture)
{
    struct map operators = {0};
    const int64_t *keys = capture->keys.items;
    for (size_t i = 0; i < capture->collectives.count; i++) {
        const struct collective *call = &capture->collectives.items[i];
        if (!call->is_nccl && call->slice != NO_INDEX && keys[call->slice] >= 0) {
            map_put(&operators, (uint64_t)keys[call->slice], (uint32_t)i);
        }
    }
    bool *is_placed = bulk_new(capture->collectives.count, sizeof *is_placed);
    for (uint32_t id = 0; operators.count > 0 && id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        uint32_t row = slice_has_role(slice, ROLE_BIT(ROLE_TASK) | ROLE_BIT(ROLE_KERNEL))
                           ? map_get(&operators, (uint64_t)keys[id])
                           : NO_INDEX;
        if (row != NO_INDEX && !is_placed[row]) {
            is_placed[row] = true;
            add(capture, (struct replay_clue){capture->collectives.items[row].slice, slice->track,
                                              .kind = CLUE_STREAM});
        }
    }
    bulk_free(is_placed);
    map_free(&operators);
}

/* Event tasks name no event: the record is the one issued earlier that ends last. */
static void pair_events(struct capture *capture, event_list *records, const event_list *waits)
{
    const struct slice *slices = capture->slices.items;
    const int64_t *keys = capture->keys.items;
    sort_items(records->items, records->count, sizeof *records->items, sort_by_leading_int64, NULL);
    for (size_t i = 0; i < waits->count; i++) {
        uint32_t wait = waits->items[i].slice;
        size_t end = sort_count_below(records->items, records->count, sizeof *records->items,
                                      waits->items[i].end_ns + WAKE_NS + 1);
        for (size_t tried = 0; end-- > 0 && tried < MAX_RECORDS_TRIED; tried++) {
            uint32_t record = records->items[end].slice;
            if (slices[record].track != slices[wait].track &&
                (keys[wait] < 0 || keys[record] < keys[wait]) &&
                capture_device_of(capture, record) == capture_device_of(capture, wait)) {
                add(capture, (struct replay_clue){wait, slices[wait].track, record,
                                                  slices[record].track, CLUE_WAIT});
                break;
            }
        }
    }
}

/* The track of a stream of the same device. Streams with no work have none. */
static uint32_t stream_of(const struct capture *capture, const struct map *streams, uint32_t slice,
                          const struct json_node *number)
{
    uint32_t stream = json_tree_index(number);
    return stream == NO_INDEX
               ? NO_INDEX
               : map_get(streams,
                         map_pair(capture->tracks.items[capture->slices.items[slice].track].process,
                                  stream));
}

static void read_gpu_syncs(struct capture *capture, const event_list *syncs)
{
    struct map streams = {0};
    struct map records = {0}; /* By correlation. */
    for (uint32_t i = 0; i < capture->tracks.count; i++) {
        int64_t tid;
        if (number_parse_integer(capture_text(capture, capture->tracks.items[i].tid), &tid)) {
            map_put(&streams, map_pair(capture->tracks.items[i].process, (uint32_t)tid), i);
        }
    }
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        if (capture->slices.items[id].role == ROLE_GPU_CALL &&
            text_contains(capture_text(capture, capture->slices.items[id].name), "EventRecord")) {
            map_put(&records, (uint64_t)capture->keys.items[id], id);
        }
    }
    struct args_reader reader = {.capture = capture};
    for (size_t i = 0; i < syncs->count; i++) {
        uint32_t slice = syncs->items[i].slice;
        uint32_t call = link_source_of(capture, slice, HOST_TO_DEVICE_LINKS);
        struct json_tree args;
        struct error ignored;
        if (json_tree_parse(args_read(&reader, slice), &args, &ignored) && call != NO_INDEX) {
            struct text name = capture_text(capture, capture->slices.items[slice].name);
            int64_t correlation = json_tree_integer(
                json_tree_get(args.root, "wait_on_cuda_event_record_corr_id"), -1);
            add(capture,
                (struct replay_clue){
                    call, stream_of(capture, &streams, slice, json_tree_get(args.root, "stream")),
                    correlation < 0 ? NO_INDEX : map_get(&records, (uint64_t)correlation),
                    stream_of(capture, &streams, slice, json_tree_get(args.root, "wait_on_stream")),
                    text_contains(name, "Wait Event") ? CLUE_WAIT
                    : text_contains(name, "Event")    ? CLUE_EVENT
                                                      : CLUE_STREAM});
        }
        json_tree_free(&args);
    }
    args_reader_free(&reader);
    map_free(&streams);
    map_free(&records);
}

void clues_find(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    uint32_t record_name = store_find_string(capture->store, text_of("EVENT_RECORD"));
    uint32_t wait_name = store_find_string(capture->store, text_of("EVENT_WAIT"));
    event_list records = {0};
    event_list waits = {0};
    event_list syncs = {0};
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        event_list *list = slice->role == ROLE_GPU_SYNC ? &syncs
                           : slice->role != ROLE_TASK   ? NULL
                           : slice->name == record_name ? &records
                           : slice->name == wait_name   ? &waits
                                                        : NULL;
        if (list) {
            array_add(list, (struct event){slice_end_ns(slice), id});
        }
    }
    find_operator_streams(capture);
    pair_events(capture, &records, &waits);
    if (syncs.count > 0) {
        read_gpu_syncs(capture, &syncs);
    }
    array_free(&records);
    array_free(&waits);
    array_free(&syncs);
}

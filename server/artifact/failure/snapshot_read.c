/* snapshot_read.c - replays a snapshot backwards. Its segments are the state at the end, and its
 * history often lacks its beginning. */
#include "family.h"
#include "history.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"

/* clang-format off */
#define EACH_WORD(WORD)                                                                            \
    WORD(segments) WORD(device_traces) WORD(device) WORD(address) WORD(total_size)                 \
    WORD(active_size) WORD(is_expandable) WORD(blocks) WORD(size) WORD(requested_size) WORD(state) \
    WORD(frames) WORD(history) WORD(inactive) WORD(action) WORD(addr) WORD(time_us)                \
    WORD(device_free) WORD(alloc) WORD(free_completed) WORD(segment_alloc) WORD(segment_map)       \
    WORD(segment_free) WORD(segment_unmap) WORD(oom) WORD(workspace_snapshot)
/* clang-format on */

#define DECLARE_WORD(word) pickled word;
#define FIND_WORD(word) .word = pickle_word(pickle, #word),

#define MAX_BYTES (INT64_C(1) << 50)
#define MAX_LEVEL_BYTES (INT64_C(1) << 60)

enum {
    WORKSPACE_EVENTS = 3,
    GONE = NO_INDEX - 1 /* In `live`. */
};

struct reader {
    struct pickle *pickle;
    struct stacks stacks;
    struct {
        EACH_WORD(DECLARE_WORD)
    } words;
    struct history_of_device history;
    struct map live;
    struct level level;
    int64_t skipped;
    bool has_times;
    bool is_absurd;
};

static pickled get(struct reader *reader, pickled dict, pickled key)
{
    return pickle_get(reader->pickle, dict, key);
}

static int64_t get_integer(struct reader *reader, pickled dict, pickled key, int64_t fallback)
{
    return pickle_integer(reader->pickle, get(reader, dict, key), fallback);
}

static int64_t get_bytes(struct reader *reader, pickled dict, pickled key, int64_t fallback)
{
    int64_t bytes = get_integer(reader, dict, key, fallback);
    reader->is_absurd |= bytes < 0 || bytes > MAX_BYTES ||
                         reader->level.live_bytes > MAX_LEVEL_BYTES ||
                         llabs(reader->level.reserved_bytes) > MAX_LEVEL_BYTES;
    return reader->is_absurd ? 0 : bytes;
}

static void add_block(struct reader *reader, uint64_t address, int64_t size_bytes, uint32_t died,
                      uint32_t stack)
{
    map_put(&reader->live, address, (uint32_t)reader->history.blocks.count);
    array_add(&reader->history.blocks, (struct history_block){address, size_bytes, 0, died, stack});
    reader->level.live_bytes += size_bytes;
}

static void read_segment(struct reader *reader, pickled segment)
{
    const __typeof__(reader->words) *words = &reader->words;
    struct history_of_device *history = &reader->history;
    uint64_t address = (uint64_t)get_integer(reader, segment, words->address, 0);
    struct reservation whole = {address, get_bytes(reader, segment, words->total_size, 0), 0,
                                pickle_is_true(get(reader, segment, words->is_expandable))};
    array_add(&history->segments, whole);
    reader->level.reserved_bytes += whole.change_bytes;
    history->row.is_expandable |= whole.is_expandable;

    bool is_in_use = get_bytes(reader, segment, words->active_size, 0) > 0;
    pickled blocks = get(reader, segment, words->blocks);
    for (size_t i = 0, count = pickle_count(reader->pickle, blocks); i < count; i++) {
        pickled block = pickle_at(reader->pickle, blocks, i);
        int64_t size_bytes = get_bytes(reader, block, words->size, 0);
        if (get(reader, block, words->state) != words->inactive) {
            pickled frames = get(reader, block, words->frames);
            pickled past = pickle_at(reader->pickle, get(reader, block, words->history), 0);
            add_block(
                reader, address, get_bytes(reader, block, words->requested_size, size_bytes),
                history->last_state + 1,
                stacks_find(&reader->stacks, frames ? frames : get(reader, past, words->frames)));
        } else if (is_in_use) {
            history->row.stranded_bytes = number_add(history->row.stranded_bytes, size_bytes);
        }
        address += (uint64_t)size_bytes;
    }
}

static int64_t segment_bytes_for(int64_t request_bytes)
{
    const int64_t mib = 1 << 20;
    return request_bytes <= mib       ? 2 * mib
           : request_bytes < 10 * mib ? 20 * mib
                                      : (request_bytes + 2 * mib - 1) / (2 * mib) * (2 * mib);
}

static void note_oom(struct reader *reader, pickled event, uint32_t index, int64_t size_bytes)
{
    uint32_t stack = stacks_find(&reader->stacks, get(reader, event, reader->words.frames));
    struct snapshot_oom oom = {size_bytes,
                               segment_bytes_for(size_bytes),
                               get_bytes(reader, event, reader->words.device_free, 0),
                               reader->level.live_bytes,
                               reader->level.reserved_bytes,
                               reader->history.row.device,
                               index + 1,
                               reader->stacks.all.items[stack].call_site};
    int64_t unused_bytes = oom.device_free_bytes + oom.reserved_bytes - oom.live_bytes;
    oom.cause = oom.device_free_bytes >= oom.needed_bytes ? OOM_LIMIT
                : unused_bytes >= oom.needed_bytes        ? OOM_FRAGMENTATION
                                                          : OOM_DEMAND;
    array_add(&reader->history.ooms, oom);
}

static void undo(struct reader *reader, pickled event, uint32_t index)
{
    const __typeof__(reader->words) *words = &reader->words;
    struct history_of_device *history = &reader->history;
    pickled action = get(reader, event, words->action);
    uint64_t address = (uint64_t)get_integer(reader, event, words->addr, 0);
    int64_t size_bytes = get_bytes(reader, event, words->size, 0);
    bool gains = action == words->segment_alloc || action == words->segment_map;
    history->allocating[index] = NO_INDEX;
    if (action == words->alloc) {
        uint32_t found = map_get(&reader->live, address);
        struct history_block *block = found < GONE ? &history->blocks.items[found] : NULL;
        if (!block || block->size_bytes != size_bytes) {
            reader->skipped++;
            return;
        }
        block->born = index + 1;
        block->stack = stacks_find(&reader->stacks, get(reader, event, words->frames));
        history->allocating[index] = block->stack;
        reader->level.live_bytes -= size_bytes;
        map_put(&reader->live, address, GONE);
    } else if (action == words->free_completed && map_get(&reader->live, address) < GONE) {
        reader->skipped++;
    } else if (action == words->free_completed) {
        add_block(reader, address, size_bytes, index + 1, 0);
    } else if (gains || action == words->segment_free || action == words->segment_unmap) {
        struct reservation change = {address, gains ? size_bytes : -size_bytes, index + 1,
                                     action == words->segment_map ||
                                         action == words->segment_unmap};
        array_add(&history->reservations, change);
        history->row.is_expandable |= change.is_expandable;
        reader->level.reserved_bytes -= change.change_bytes;
    } else if (action == words->oom) {
        note_oom(reader, event, index, size_bytes);
    }
}

/* The NPU's workspaces are put in front, each with a made-up `segment_alloc` and `alloc`. */
static size_t count_workspace_events(struct reader *reader, pickled events, size_t count)
{
    size_t first = 0;
    while (first + WORKSPACE_EVENTS <= count &&
           get(reader, pickle_at(reader->pickle, events, first), reader->words.action) ==
               reader->words.workspace_snapshot) {
        first += WORKSPACE_EVENTS;
    }
    return first;
}

struct listed_segment {
    int64_t device;
    pickled segment;
};

static void read_device(struct reader *reader, uint32_t device, pickled events,
                        const struct listed_segment *segments, size_t segment_count)
{
    size_t count = pickle_count(reader->pickle, events);
    if (count == 0 && segment_count == 0) {
        return;
    }
    size_t first = count_workspace_events(reader, events, count);
    struct history_of_device *history = &reader->history;
    *history = (struct history_of_device){&reader->stacks,
                                          {.device = device, .event_count = (int64_t)count},
                                          (uint32_t)(count - first)};
    history->levels = bulk_new(history->last_state + 1, sizeof *history->levels);
    history->allocating = bulk_new(history->last_state, sizeof *history->allocating);
    reader->level = (struct level){0};
    for (size_t i = 0; i < segment_count; i++) {
        read_segment(reader, segments[i].segment);
    }
    history->levels[history->last_state] = reader->level;
    for (uint32_t i = history->last_state; i-- > 0;) {
        undo(reader, pickle_at(reader->pickle, events, first + i), i);
        history->levels[i] = reader->level;
    }
    reader->has_times |=
        get(reader, pickle_at(reader->pickle, events, first), reader->words.time_us) != 0;
    history_store(history);

    map_free(&reader->live);
    bulk_free(history->levels);
    bulk_free(history->allocating);
    array_free(&history->blocks);
    array_free(&history->segments);
    array_free(&history->reservations);
    array_free(&history->ooms);
}

static void read_devices(struct reader *reader, pickled list, pickled traces)
{
    size_t count = pickle_count(reader->pickle, list);
    size_t trace_count = pickle_count(reader->pickle, traces);
    struct listed_segment *segments = bulk_new(count, sizeof *segments);
    for (size_t i = 0; i < count; i++) {
        pickled segment = pickle_at(reader->pickle, list, i);
        int64_t device = get_integer(reader, segment, reader->words.device, 0);
        reader->is_absurd |=
            device < 0 || device > INT16_MAX || !get(reader, segment, reader->words.total_size);
        segments[i] = (struct listed_segment){device, segment};
    }
    sort_items(segments, count, sizeof *segments, sort_by_leading_int64, NULL);
    for (size_t device = 0, next = 0; !reader->is_absurd && (device < trace_count || next < count);
         device++) {
        size_t first = next;
        while (next < count && segments[next].device == (int64_t)device) {
            next++;
        }
        read_device(reader, (uint32_t)device, pickle_at(reader->pickle, traces, device),
                    segments + first, next - first);
    }
    bulk_free(segments);
}

bool snapshot_read(struct pickle *pickle, const char *file, struct store *store,
                   struct error *error)
{
    struct reader reader = {pickle, stacks_new(pickle, store), {EACH_WORD(FIND_WORD)}};
    pickled segments = pickled_kind(pickle->root) == PICKLED_LIST
                           ? pickle->root
                           : get(&reader, pickle->root, reader.words.segments);
    read_devices(&reader, segments, get(&reader, pickle->root, reader.words.device_traces));

    size_t count;
    struct snapshot_device *devices = store_edit_rows(store, &snapshot_device_table, &count);
    for (size_t i = 0; i < count; i++) {
        devices[i].allocator = reader.stacks.names_torch_npu ? ALLOCATOR_NPU
                               : reader.has_times            ? ALLOCATOR_CUDA
                                                             : ALLOCATOR_UNKNOWN;
    }
    warning_add(store, WARNING_UNMATCHED_ALLOCATION, reader.skipped, file, NO_VALUE,
                "Some events do not fit the blocks that were live, and were skipped.");
    stacks_free(&reader.stacks);
    return (pickled_kind(segments) == PICKLED_LIST && !reader.is_absurd) ||
           FAIL(error, "inconsistent_dump",
                "it is no allocator snapshot: its segments are missing, or have impossible sizes");
}

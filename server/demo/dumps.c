#include "dumps.h"

#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "pickler.h"
#include "rank_private.h"

#define BASE_ADDRESS INT64_C(0x12c000000000)
#define CAPACITY_BYTES (INT64_C(60) << 30)
#define LACKING_BYTES (INT64_C(3) << 30)

struct held_block {
    int64_t offset;
    int64_t size_bytes;
};

struct dumps {
    ARRAY(struct held_block) blocks; /* By offset, in one expandable segment. */
    int64_t mapped_bytes;
    struct buffer events;
    struct intern_pool stacks; /* Each is written once, and remembered under its id. */
    struct buffer entries;
    uint32_t calls[GROUP_ROLE_COUNT][2]; /* Collectives; sends and receives. */
};

struct dumps *dumps_new(void)
{
    return memory_new(1, sizeof(struct dumps));
}

/* `frame` is "file(line): name". */
static void add_frame(struct buffer *out, struct text frame)
{
    struct text file;
    struct text digits;
    int64_t line;
    if (text_split(&frame, '(', &file) && text_split(&frame, ')', &digits) &&
        number_parse_integer(digits, &line)) {
        bool is_torch = text_starts_with(file, "torch/");
        char *path = memory_format("%s%.*s", is_torch ? "env/site-packages/" : "", TEXT_ARGS(file));
        pickle_put(out, NULL, PICKLE_OPEN_DICT);
        pickle_put_string(out, "filename", path);
        pickle_put_integer(out, "line", line);
        pickle_put(out, "name", "");
        pickle_add_text(out, text_skip(frame, strlen(": ")));
        pickle_put(out, NULL, PICKLE_CLOSE_DICT);
        free(path);
    }
}

/* Autograd's thread has no Python frames. */
static void add_frames(const struct rank *rank, struct buffer *out)
{
    pickle_put(out, NULL, PICKLE_OPEN_LIST);
    for (size_t i = rank->thread == THREAD_MAIN ? rank->scope_count : 0; i-- > 0;) {
        struct text name = text_of(i ? rank->scopes[i].name : "train.py(203): main");
        if (text_starts_with(name, "nn.")) {
            name = text_of("torch/nn/modules/module.py(1750): _call_impl");
        }
        add_frame(out, name);
    }
    pickle_put(out, NULL, PICKLE_CLOSE_LIST);
}

static void open_event(struct rank *rank, const char *action, int64_t size_bytes)
{
    struct dumps *dumps = rank->dumps;
    struct buffer frames = {0};
    add_frames(rank, &frames);
    size_t known = intern_count(&dumps->stacks);
    uint32_t id = intern(&dumps->stacks, buffer_text(&frames));
    pickle_put(&dumps->events, NULL, PICKLE_OPEN_DICT);
    pickle_put_string(&dumps->events, "action", action);
    pickle_put_integer(&dumps->events, "size", size_bytes);
    pickle_put(&dumps->events, "frames", "");
    buffer_add(&dumps->events, frames.data, id == known ? frames.size : 0);
    buffer_add_char(&dumps->events, id == known ? 'r' : 'j');
    buffer_add(&dumps->events, &id, sizeof id);
    buffer_free(&frames);
}

static void add_event(struct rank *rank, const char *action, struct held_block block)
{
    open_event(rank, action, block.size_bytes);
    pickle_put_integer(&rank->dumps->events, "addr", BASE_ADDRESS + block.offset);
    pickle_put(&rank->dumps->events, NULL, PICKLE_CLOSE_DICT);
}

int64_t dumps_allocate(struct rank *rank, int64_t size_bytes)
{
    struct dumps *dumps = rank->dumps;
    if (!dumps) {
        return 0;
    }
    struct held_block block = {0, size_bytes};
    size_t place = 0;
    for (; place < dumps->blocks.count &&
           dumps->blocks.items[place].offset < block.offset + size_bytes;
         place++) {
        block.offset = dumps->blocks.items[place].offset + dumps->blocks.items[place].size_bytes;
    }
    array_add(&dumps->blocks, block);
    memmove(dumps->blocks.items + place + 1, dumps->blocks.items + place,
            (dumps->blocks.count - 1 - place) * sizeof block);
    dumps->blocks.items[place] = block;
    for (; dumps->mapped_bytes < block.offset + size_bytes; dumps->mapped_bytes += SEGMENT_BYTES) {
        add_event(rank, "segment_map", (struct held_block){dumps->mapped_bytes, SEGMENT_BYTES});
    }
    add_event(rank, "alloc", block);
    return block.offset;
}

void dumps_release(struct rank *rank, int64_t address)
{
    struct dumps *dumps = rank->dumps;
    if (dumps) {
        struct held_block *block = dumps->blocks.items;
        while (block->offset != address) {
            block++;
        }
        add_event(rank, "free_requested", *block);
        add_event(rank, "free_completed", *block);
        memmove(block, block + 1, (size_t)(array_last(&dumps->blocks) - block) * sizeof *block);
        dumps->blocks.count--;
    }
}

void dumps_fail_request(struct rank *rank)
{
    struct dumps *dumps = rank->dumps;
    if (dumps) {
        open_event(rank, "oom",
                   number_max(CAPACITY_BYTES - rank->allocated_bytes, 0) + LACKING_BYTES);
        pickle_put_integer(&dumps->events, "device_free",
                           number_max(CAPACITY_BYTES - dumps->mapped_bytes, 0));
        pickle_put(&dumps->events, NULL, PICKLE_CLOSE_DICT);
    }
}

static void add_tensor(struct buffer *out, const char *sizes, const char *dtypes,
                       const struct collective_call *call)
{
    pickle_put(out, sizes, PICKLE_OPEN_LIST PICKLE_OPEN_LIST);
    pickle_put_integer(out, NULL, call->element_count);
    pickle_put(out, NULL, PICKLE_CLOSE_LIST PICKLE_CLOSE_LIST);
    pickle_put(out, dtypes, PICKLE_OPEN_LIST);
    pickle_put_string(out, NULL, call->is_single_precision ? "Float" : "BFloat16");
    pickle_put(out, NULL, PICKLE_CLOSE_LIST);
}

/* HCCL names neither the operation nor the peer. */
void dumps_note_collective(struct rank *rank, bool is_finished)
{
    if (!rank->dumps) {
        return;
    }
    const struct visit *visit = &rank->visit;
    struct buffer *out = &rank->dumps->entries;
    bool is_p2p = visit->call.type != CALL_ALL_REDUCE;
    uint32_t *calls = rank->dumps->calls[visit->call.role];
    char group[GROUP_IDENTIFIER_SIZE];
    job_group_identifier(&visit->group, group);
    calls[is_p2p]++;
    pickle_put(out, NULL, PICKLE_OPEN_DICT);
    pickle_put(out, "process_group", PICKLE_OPEN_LIST);
    pickle_put_string(out, NULL, group);
    pickle_put_string(out, NULL, "");
    pickle_put(out, NULL, PICKLE_CLOSE_LIST);
    pickle_put_integer(out, "collective_seq_id", calls[false]);
    pickle_put_integer(out, "p2p_seq_id", calls[true]);
    pickle_put_flag(out, "is_p2p", is_p2p);
    pickle_put_string(out, "profiling_name", "");
    pickle_put_integer(out, "time_created_ns", rank->visit_launch.call.time_ns);
    add_tensor(out, "input_sizes", "input_dtypes", &visit->call);
    add_tensor(out, "output_sizes", "output_dtypes", &visit->call);
    pickle_put_string(out, "state", is_finished ? "completed" : "scheduled");
    pickle_put_flag(out, "retired", is_finished);
    pickle_put(out, "frames", "");
    add_frames(rank, out);
    pickle_put(out, NULL, PICKLE_CLOSE_DICT);
}

static void add_block(struct buffer *out, int64_t size_bytes, bool is_live)
{
    if (size_bytes > 0) {
        pickle_put(out, NULL, PICKLE_OPEN_DICT);
        pickle_put_integer(out, "size", size_bytes);
        pickle_put_integer(out, "requested_size", size_bytes);
        pickle_put_string(out, "state", is_live ? "active_allocated" : "inactive");
        pickle_put(out, NULL, PICKLE_CLOSE_DICT);
    }
}

static void add_snapshot(const struct dumps *dumps, uint32_t device, struct buffer *out)
{
    pickle_put(out, "segments", PICKLE_OPEN_LIST PICKLE_OPEN_DICT);
    pickle_put_integer(out, "device", device);
    pickle_put_integer(out, "address", BASE_ADDRESS);
    pickle_put_integer(out, "total_size", dumps->mapped_bytes);
    pickle_put_flag(out, "is_expandable", true);
    pickle_put(out, "blocks", PICKLE_OPEN_LIST);
    int64_t end = 0;
    int64_t active_bytes = 0;
    for (size_t i = 0; i < dumps->blocks.count; i++) {
        const struct held_block *block = &dumps->blocks.items[i];
        add_block(out, block->offset - end, false);
        add_block(out, block->size_bytes, true);
        end = block->offset + block->size_bytes;
        active_bytes += block->size_bytes;
    }
    add_block(out, dumps->mapped_bytes - end, false);
    pickle_put(out, NULL, PICKLE_CLOSE_LIST);
    pickle_put_integer(out, "active_size", active_bytes);
    pickle_put(out, NULL, PICKLE_CLOSE_DICT PICKLE_CLOSE_LIST);
    pickle_put(out, "device_traces", PICKLE_OPEN_LIST);
    for (uint32_t i = 0; i < device; i++) {
        pickle_put(out, NULL, PICKLE_OPEN_LIST PICKLE_CLOSE_LIST);
    }
    pickle_put(out, NULL, PICKLE_OPEN_LIST);
    buffer_add_text(out, buffer_text(&dumps->events));
    pickle_put(out, NULL, PICKLE_CLOSE_LIST PICKLE_CLOSE_LIST);
}

static void add_flight_record(const struct dumps *dumps, const struct job *job, uint32_t rank,
                              struct buffer *out)
{
    struct buffer members = {0};
    pickle_put(out, "pg_config", PICKLE_OPEN_DICT);
    for (enum group_role role = 0; role < GROUP_ROLE_COUNT; role++) {
        struct job_group group = job_group_of(job, role, rank);
        char name[GROUP_IDENTIFIER_SIZE];
        job_group_identifier(&group, name);
        members.size = 0;
        for (uint32_t place = 0; place < group.size; place++) {
            buffer_format(&members, "%s%u", place ? ", " : "[", job_group_member(&group, place));
        }
        if (group.size > 0) {
            buffer_add_char(&members, ']');
            pickle_put(out, name, PICKLE_OPEN_DICT);
            pickle_put_string(out, "name", name);
            pickle_put_string(out, "ranks", buffer_string(&members));
            pickle_put(out, NULL, PICKLE_CLOSE_DICT);
        }
    }
    pickle_put(out, NULL, PICKLE_CLOSE_DICT);
    pickle_put(out, "entries", PICKLE_OPEN_LIST);
    buffer_add_text(out, buffer_text(&dumps->entries));
    pickle_put(out, NULL, PICKLE_CLOSE_LIST);
    buffer_free(&members);
}

bool dumps_finish(struct dumps *dumps, const struct job *job, uint32_t rank, const char *folder,
                  struct error *error)
{
    bool is_written = true;
    for (int is_flight = 0; is_written && is_flight < (job->options.ranks > 1 ? 2 : 1);
         is_flight++) {
        struct buffer out = {0};
        pickle_put(&out, NULL, PICKLE_START PICKLE_OPEN_DICT);
        pickle_put_flag(&out, "synthetic", true);
        if (is_flight) {
            add_flight_record(dumps, job, rank, &out);
        } else {
            add_snapshot(dumps, rank % RANKS_PER_HOST, &out);
        }
        pickle_put(&out, NULL, PICKLE_CLOSE_DICT PICKLE_STOP);
        char *path = memory_format(
            is_flight ? "%s/hccl_trace_rank_%u" : "%s/snapshot_rank_%u.pickle", folder, rank);
        is_written = file_write(path, buffer_text(&out), error);
        free(path);
        buffer_free(&out);
    }
    array_free(&dumps->blocks);
    buffer_free(&dumps->events);
    buffer_free(&dumps->entries);
    intern_free(&dumps->stacks);
    free(dumps);
    return is_written;
}

/* The host's side of a unified database: framework calls, CANN calls, marks and garbage collection.
 */
#include <ctype.h>

#include "loader.h"
#include "npuscope/base/sort.h"

enum {
    API_QUEUE = 50002,
    API_PYTHON_FUNCTION = 50003,
    MAX_STACK_BYTES = 64 << 10
};

#define NO_MARK_CONNECTION INT64_C(4000000000)

/* The threads of one process. */
struct threads {
    enum layer layer;
    const char *process;
    struct map tracks;
};

struct frame {
    int64_t chain;
    uint32_t depth;
    uint32_t text;
};

struct framework {
    struct threads threads;
    ARRAY(struct frame) frames; /* By chain, innermost first. */
    struct map first_correlations;
    ARRAY(int64_t) correlations;
    uint32_t categories[ROLE_COUNT];
    struct buffer stack;
};

enum {
    PYTHON_START,
    PYTHON_END,
    PYTHON_THREAD,
    PYTHON_NAME,
    PYTHON_TYPE,
    PYTHON_CONNECTION,
    PYTHON_SEQUENCE,
    PYTHON_FORWARD_THREAD,
    PYTHON_TYPES,
    PYTHON_SHAPES,
    PYTHON_CHAIN
};

/* A global tid is os_pid << 32 | tid. */
static uint32_t thread_of(const struct database_rows *rows, int column)
{
    return (uint32_t)database_integer(rows, column);
}

static uint32_t track_of(struct loader *loader, struct threads *threads, uint32_t thread)
{
    uint32_t track = map_get(&threads->tracks, thread);
    if (track == NO_INDEX) {
        struct capture *capture = loader->capture;
        uint32_t process =
            builder_named_process(capture, threads->layer, threads->process, NO_INDEX);
        track = builder_numbered_track(capture, process, "Thread", thread, NO_INDEX);
        map_put(&threads->tracks, thread, track);
    }
    return track;
}

/* Every table here starts with the same three columns. */
static bool start_slice(struct loader *loader, const struct database_rows *rows,
                        struct threads *threads, struct slice *slice)
{
    int64_t start_ns = database_integer(rows, 0);
    bool is_point = slice->role == ROLE_MARK && database_is_null(rows, 1);
    if (!loader_take_times(loader, start_ns, is_point ? start_ns : database_integer(rows, 1),
                           slice)) {
        return false;
    }
    slice->track = track_of(loader, threads, thread_of(rows, 2));
    loader_start_args(loader);
    return true;
}

static int order_frames(const void *a, const void *b, const void *context)
{
    const struct frame *x = a;
    const struct frame *y = b;
    (void)context;
    return x->chain != y->chain ? COMPARE(x->chain, y->chain) : COMPARE(x->depth, y->depth);
}

static void read_frames(struct loader *loader, struct framework *framework)
{
    struct database_rows *rows =
        database_select(loader->database, "PYTORCH_CALLCHAINS", "id, stackDepth, stack");
    while (database_next_row(rows)) {
        array_add(&framework->frames,
                  (struct frame){database_integer(rows, 0), database_index(rows, 1),
                                 loader_string(loader, rows, 2)});
    }
    database_end(rows);
    sort_items(framework->frames.items, framework->frames.count, sizeof(struct frame), order_frames,
               NULL);
}

/* The table also ties operators to launches, but incompletely: only queue ids are taken from it. */
static void read_correlations(struct loader *loader, struct framework *framework)
{
    struct database_rows *rows =
        database_select(loader->database, "CONNECTION_IDS", "id, connectionId");
    while (database_next_row(rows)) {
        int64_t id = database_integer(rows, 0);
        uint32_t next = (uint32_t)framework->correlations.count;
        if (id != NO_VALUE &&
            map_get_or_put(&framework->first_correlations, (uint64_t)id, next) == next) {
            array_add(&framework->correlations, database_integer(rows, 1));
        }
    }
    database_end(rows);
}

static void add_call_stack(struct loader *loader, struct framework *framework, int64_t chain)
{
    if (chain == NO_VALUE) {
        return;
    }
    const struct frame *frames = framework->frames.items;
    size_t count = framework->frames.count;
    struct buffer *stack = &framework->stack;
    stack->size = 0;
    size_t first = sort_count_below(frames, count, sizeof *frames, chain);
    for (size_t i = first; i < count && frames[i].chain == chain && stack->size < MAX_STACK_BYTES;
         i++) {
        buffer_add_string(stack, i > first ? ";\r\n" : "");
        buffer_add_text(stack, capture_text(loader->capture, frames[i].text));
    }
    if (stack->size > 0) {
        json_write_text(&loader->args, "Call stack", buffer_text(stack));
    }
}

static bool starts_with_letter(struct text text)
{
    return text.size > 0 && isalpha((unsigned char)text.data[0]);
}

static int64_t describe_operator(struct loader *loader, struct framework *framework,
                                 const struct database_rows *rows, struct slice *slice)
{
    int64_t sequence = database_integer(rows, PYTHON_SEQUENCE);
    int64_t forward_thread = database_integer(rows, PYTHON_FORWARD_THREAD);
    uint32_t shapes = loader_string(loader, rows, PYTHON_SHAPES);
    uint32_t types = loader_string(loader, rows, PYTHON_TYPES);
    /* torch_npu of 2025-01 writes each of the two into the other's column. */
    bool swapped = starts_with_letter(capture_text(loader->capture, shapes)) &&
                   !starts_with_letter(capture_text(loader->capture, types));
    loader_add_integer(loader, "Sequence number", sequence);
    loader_add_integer(loader, "Fwd thread id", forward_thread);
    loader_add_string(loader, "Input Dims", swapped ? types : shapes);
    loader_add_string(loader, "Input type", swapped ? shapes : types);
    add_call_stack(loader, framework, database_integer(rows, PYTHON_CHAIN));
    bool is_backward = forward_thread != NO_VALUE && forward_thread != 0;
    slice->role = is_backward ? ROLE_BACKWARD_OPERATOR : ROLE_OPERATOR;
    return sequence;
}

static int64_t describe_queue_call(struct loader *loader, const struct framework *framework,
                                   const struct database_rows *rows, struct slice *slice)
{
    uint32_t found = map_get(&framework->first_correlations,
                             (uint64_t)database_integer(rows, PYTHON_CONNECTION));
    int64_t correlation =
        found < framework->correlations.count ? framework->correlations.items[found] : NO_VALUE;
    loader_add_integer(loader, "correlation_id", correlation);
    bool is_enqueue = text_starts_with(capture_text(loader->capture, slice->name), "Enqueue");
    slice->role = is_enqueue ? ROLE_ENQUEUE : ROLE_DEQUEUE;
    return correlation;
}

static void read_framework_calls(struct loader *loader)
{
    static const char *const categories[ROLE_COUNT] = {
        [ROLE_PYTHON_FUNCTION] = "python_function",
        [ROLE_OPERATOR] = "cpu_op",
        [ROLE_BACKWARD_OPERATOR] = "cpu_op",
        [ROLE_ENQUEUE] = "enqueue",
        [ROLE_DEQUEUE] = "dequeue",
    };
    struct framework framework = {.threads = {LAYER_PYTHON, "Python"}};
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        framework.categories[role] = store_intern_string(loader->capture->store, categories[role]);
    }
    read_frames(loader, &framework);
    read_correlations(loader, &framework);
    struct database_rows *rows =
        database_select(loader->database, "PYTORCH_API",
                        "startNs, endNs, globalTid, name, type, connectionId, sequenceNumber, "
                        "fwdThreadId, inputDtypes, inputShapes, callchainId");
    while (database_next_row(rows)) {
        struct slice slice = {.name = loader_string(loader, rows, PYTHON_NAME),
                              .role = ROLE_PYTHON_FUNCTION};
        if (!start_slice(loader, rows, &framework.threads, &slice)) {
            continue;
        }
        int64_t type = database_integer(rows, PYTHON_TYPE);
        int64_t key = type == API_PYTHON_FUNCTION ? NO_VALUE
                      : type == API_QUEUE ? describe_queue_call(loader, &framework, rows, &slice)
                                          : describe_operator(loader, &framework, rows, &slice);
        slice.category = framework.categories[slice.role];
        loader_add_slice(loader, &slice, key);
    }
    database_end(rows);
    map_free(&framework.threads.tracks);
    map_free(&framework.first_correlations);
    array_free(&framework.frames);
    array_free(&framework.correlations);
    buffer_free(&framework.stack);
}

/* The last one takes every other type. */
static const struct {
    int64_t type;
    const char *prefix;
    const char *level;
} call_levels[] = {
    {20000, "AscendCL", "acl"},
    {10000, "Node", "node"},
    {5000, "Runtime", "runtime"},
    {15000, "Model", "model"},
    {5500, "Communication", "communication"},
    {0, "Api", "api"},
};

static void read_cann_calls(struct loader *loader)
{
    struct threads threads = {LAYER_CANN, "CANN"};
    struct map names = {0};
    struct database_rows *rows = database_select(
        loader->database, "CANN_API", "startNs, endNs, globalTid, name, type, connectionId");
    while (database_next_row(rows)) {
        struct slice slice = {.role = ROLE_CALL};
        if (!start_slice(loader, rows, &threads, &slice)) {
            continue;
        }
        uint32_t name = loader_string(loader, rows, 3);
        int64_t type = database_integer(rows, 4);
        int64_t connection = database_integer(rows, 5);
        uint32_t level = 0;
        while (level + 1 < COUNT_OF(call_levels) && call_levels[level].type != type) {
            level++;
        }
        slice.name = map_get(&names, map_pair(level, name));
        if (slice.name == NO_INDEX) {
            slice.name =
                store_intern_format(loader->capture->store, "%s@%s", call_levels[level].prefix,
                                    capture_string(loader->capture, name));
            map_put(&names, map_pair(level, name), slice.name);
        }
        loader_add_integer(loader, "Thread Id", thread_of(rows, 2));
        json_write_string(&loader->args, "level", call_levels[level].level);
        loader_add_string(loader, "id", name);
        loader_add_integer(loader, "connection_id", connection);
        loader_add_slice(loader, &slice, connection);
    }
    database_end(rows);
    map_free(&threads.tracks);
    map_free(&names);
}

static void read_marks(struct loader *loader)
{
    struct threads threads = {LAYER_MSTX, "MSTX"};
    struct map types = {0};
    loader_read_enum(loader, "ENUM_MSTX_EVENT_TYPE", &types);
    struct database_rows *rows =
        database_select(loader->database, "MSTX_EVENTS",
                        "startNs, endNs, globalTid, message, connectionId, eventType, domainId");
    while (database_next_row(rows)) {
        struct slice slice = {.name = loader_string(loader, rows, 3), .role = ROLE_MARK};
        if (!start_slice(loader, rows, &threads, &slice)) {
            continue;
        }
        int64_t connection = database_integer(rows, 4);
        if (connection < 0 || connection == NO_MARK_CONNECTION || connection == UINT32_MAX) {
            connection = NO_VALUE;
        } else {
            map_get_or_put(&loader->marks, (uint64_t)connection, slice.name);
        }
        loader_add_string(loader, "event_type", loader_enum(&types, rows, 5));
        loader_add_string(loader, "domain", loader_string(loader, rows, 6));
        loader_add_slice(loader, &slice, connection);
    }
    database_end(rows);
    map_free(&threads.tracks);
    map_free(&types);
}

static void read_garbage_collections(struct loader *loader)
{
    struct threads threads = {LAYER_PYTHON, "Python GC"};
    uint32_t name = store_intern_string(loader->capture->store, "GC");
    struct database_rows *rows =
        database_select(loader->database, "GC_RECORD", "startNs, endNs, globalTid");
    while (database_next_row(rows)) {
        struct slice slice = {.name = name, .category = name};
        if (start_slice(loader, rows, &threads, &slice)) {
            loader->capture->tracks.items[slice.track].is_computed = true;
            loader_add_slice(loader, &slice, NO_VALUE);
        }
    }
    database_end(rows);
    map_free(&threads.tracks);
}

void unified_read_host(struct loader *loader)
{
    read_framework_calls(loader);
    read_cann_calls(loader);
    read_marks(loader);
    read_garbage_collections(loader);
}

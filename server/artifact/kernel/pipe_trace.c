#include "pipe_trace.h"

#include <math.h>

#include "cursor.h"
#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

struct stretch {
    double start_us;
    double length_us;
    uint32_t core; /* Ids of `names`. */
    uint32_t pipe;
    bool is_wait;
};

struct pipe_trace {
    struct intern_pool names;
    ARRAY(struct stretch) stretches;
    struct map open_waits; /* The stretch, by core, pipe and id. */
    struct buffer scratch;
};

enum field {
    PHASE,
    NAME,
    CORE,
    PIPE,
    ID,
    START,
    LENGTH,
    FIELD_COUNT
};

static void take_event(struct pipe_trace *trace, const struct json_token *fields)
{
    bool is_wait = text_is(fields[NAME].text, "WAIT_FLAG");
    bool is_work = text_is(fields[PHASE].text, "X");
    bool begins = is_wait && text_is(fields[PHASE].text, "B");
    bool ends = is_wait && text_is(fields[PHASE].text, "E");
    struct stretch stretch = {token_real(fields[START], NAN),
                              fmax(token_real(fields[LENGTH], 0), 0)};
    if (isnan(stretch.start_us) || !(is_work || begins || ends)) {
        return;
    }
    stretch.core = intern(&trace->names, json_token_text(&fields[CORE], &trace->scratch));
    stretch.pipe = intern(&trace->names, json_token_text(&fields[PIPE], &trace->scratch));
    uint64_t key = map_pair(stretch.core, stretch.pipe) ^ text_hash(fields[ID].text);
    if (begins) {
        stretch = (struct stretch){stretch.start_us, NAN, stretch.core, stretch.pipe, true};
        map_put(&trace->open_waits, key, (uint32_t)trace->stretches.count);
    }
    uint32_t open = ends ? map_get(&trace->open_waits, key) : NO_INDEX;
    if (!ends) {
        array_add(&trace->stretches, stretch);
    } else if (open < trace->stretches.count && isnan(trace->stretches.items[open].length_us)) {
        struct stretch *wait = &trace->stretches.items[open];
        wait->length_us = stretch.start_us - wait->start_us;
    }
}

static void take_events(struct pipe_trace *trace, struct cursor *cursor)
{
    static const char *const keys[FIELD_COUNT + 1] = {"ph", "name", "pid", "tid",
                                                      "id", "ts",   "dur"};
    for (bool is_list = cursor_enter(cursor, '['); is_list && cursor_item(cursor);) {
        struct json_token fields[FIELD_COUNT];
        cursor_fields(cursor, keys, fields);
        take_event(trace, fields);
    }
}

static void take_document(struct pipe_trace *trace, struct cursor *cursor)
{
    if (*cursor->at != '{') {
        take_events(trace, cursor);
        return;
    }
    cursor_enter(cursor, '{');
    for (struct text key; cursor_member(cursor, &key);) {
        if (text_is(key, "traceEvents")) {
            take_events(trace, cursor);
        } else {
            cursor_value(cursor);
        }
    }
}

/* What had to be mended is counted by the trace reader, which reads the same files. */
static bool read_file(struct pipe_trace *trace, const struct read_input *input, const char *file,
                      struct error *error)
{
    struct cursor cursor;
    char *path = path_join(input->root, file);
    bool read = cursor_open(path, MAX_FILE_BYTES, &cursor, error);
    if (read) {
        take_document(trace, &cursor);
    }
    read = (read && cursor_check(&cursor, error)) || FAIL_IN(error, "%s", file);
    cursor_close(&cursor);
    free(path);
    return read;
}

static int order_stretches(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct stretch *x = a;
    const struct stretch *y = b;
    int order = COMPARE(map_pair(x->core, x->pipe), map_pair(y->core, y->pipe));
    return order ? order : COMPARE(x->start_us, y->start_us);
}

/* Writes the pipe that starts at `first`, and returns where it ends. */
static size_t write_pipe(const struct pipe_trace *trace, size_t first, struct json_writer *json,
                         int64_t *event_count)
{
    const struct stretch *all = trace->stretches.items;
    int64_t events = 0;
    double busy_us = 0;
    double wait_us = 0;
    double reach_us = -INFINITY;
    size_t end = first;
    for (; end < trace->stretches.count && all[end].core == all[first].core &&
           all[end].pipe == all[first].pipe;
         end++) {
        if (all[end].is_wait) {
            wait_us += fmax(all[end].length_us, 0);
            continue;
        }
        double end_us = all[end].start_us + all[end].length_us;
        busy_us += fmax(end_us - fmax(all[end].start_us, reach_us), 0);
        reach_us = fmax(reach_us, end_us);
        events++;
    }
    json_open_object(json, intern_text(&trace->names, all[first].pipe).data);
    json_write_integer(json, "events", events);
    json_write_real(json, "busy_us", busy_us);
    json_write_real(json, "wait_us", wait_us);
    json_close_object(json);
    *event_count += events;
    return end;
}

bool pipe_trace_write(const struct read_input *input, struct json_writer *json,
                      int64_t *event_count, struct error *error)
{
    struct pipe_trace trace = {0};
    bool read = true;
    for (size_t i = 0; read && i < input->file_count; i++) {
        read = read_file(&trace, input, input->files[i], error);
    }
    sort_items(trace.stretches.items, trace.stretches.count, sizeof *trace.stretches.items,
               order_stretches, NULL);
    *event_count = 0;
    json_open_object(json, "trace");
    for (size_t at = 0; at < trace.stretches.count;) {
        uint32_t core = trace.stretches.items[at].core;
        json_open_object(json, intern_text(&trace.names, core).data);
        while (at < trace.stretches.count && trace.stretches.items[at].core == core) {
            at = write_pipe(&trace, at, json, event_count);
        }
        json_close_object(json);
    }
    json_close_object(json);
    intern_free(&trace.names);
    array_free(&trace.stretches);
    map_free(&trace.open_waits);
    buffer_free(&trace.scratch);
    return read;
}

#include "pipe_trace.h"

#include <math.h>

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

static double real_of(const struct json_token *token)
{
    double value;
    return number_parse_real(token->text, &value) ? value : NAN;
}

static void take_event(struct pipe_trace *trace, const struct json_token *fields)
{
    bool is_wait = text_is(fields[NAME].text, "WAIT_FLAG");
    bool is_work = text_is(fields[PHASE].text, "X");
    bool begins = is_wait && text_is(fields[PHASE].text, "B");
    bool ends = is_wait && text_is(fields[PHASE].text, "E");
    struct stretch stretch = {real_of(&fields[START]), fmax(real_of(&fields[LENGTH]), 0)};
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

static bool scan_event(struct pipe_trace *trace, const char **at)
{
    static const char *const keys[FIELD_COUNT] = {"ph", "name", "pid", "tid", "id", "ts", "dur"};
    struct json_token fields[FIELD_COUNT] = {0};
    struct json_token key;
    struct json_token value;
    if (**at != '{') {
        return json_scan_value(at, 2, &value);
    }
    enum json_step step;
    for (bool first = true; (step = json_scan_member(at, first, &key)) == JSON_STEP_MORE;
         first = false) {
        if (!json_scan_value(at, 3, &value)) {
            return false;
        }
        for (size_t i = 0; i < FIELD_COUNT; i++) {
            fields[i] = text_is(key.text, keys[i]) ? value : fields[i];
        }
    }
    take_event(trace, fields);
    return step == JSON_STEP_DONE;
}

static bool scan_events(struct pipe_trace *trace, const char **at)
{
    enum json_step step;
    for (bool first = true; (step = json_scan_item(at, first)) == JSON_STEP_MORE; first = false) {
        if (!scan_event(trace, at)) {
            return false;
        }
    }
    return step == JSON_STEP_DONE;
}

static bool scan_document(struct pipe_trace *trace, const char **at)
{
    if (**at != '{') {
        return **at == '[' && scan_events(trace, at);
    }
    struct json_token key;
    struct json_token value;
    enum json_step step;
    for (bool first = true; (step = json_scan_member(at, first, &key)) == JSON_STEP_MORE;
         first = false) {
        bool has_events = text_is(key.text, "traceEvents") && **at == '[';
        if (has_events ? !scan_events(trace, at) : !json_scan_value(at, 1, &value)) {
            return false;
        }
    }
    return step == JSON_STEP_DONE;
}

static bool read_file(struct pipe_trace *trace, const struct read_input *input, const char *file,
                      struct error *error)
{
    struct buffer content = {0};
    bool read = dump_read_file(input, file, &content, error);
    json_pad(&content);
    const char *at = json_skip_space(content.data);
    if (read && !scan_document(trace, &at)) {
        size_t offset = (size_t)(at - content.data);
        bool is_cut = offset >= content.size;
        read = FAIL(error, is_cut ? "truncated" : "damaged_json",
                    "%s: the trace %s at byte %zu; copy it again", file,
                    is_cut ? "ends early" : "is not valid JSON", offset);
    }
    buffer_free(&content);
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

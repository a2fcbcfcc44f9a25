/* Turns each kind of event into rows of the model. */
#include "npuscope/model/warning.h"
#include "reader.h"

void reader_start(struct reader *reader, struct capture *capture)
{
    *reader = (struct reader){.capture = capture, .last_ns = -MAX_TIME_NS};
}

void reader_free(struct reader *reader)
{
    free(reader->series);
    buffer_free(&reader->scratch);
    buffer_free(&reader->series_name);
    array_free(&reader->collectives);
    array_free(&reader->tasks);
}

void reader_warn(struct reader *reader, enum warning_code code, const char *message)
{
    warning_add(reader->capture->store, code, 1, reader->file, reader->offset, "%s", message);
}

/* Ids and categories differ in their length or their last bytes. */
static size_t place_of(struct text text, uint32_t salt)
{
    uint32_t hash = (uint32_t)text.size + (salt << 8);
    for (size_t i = text.size > 3 ? text.size - 3 : 0; i < text.size; i++) {
        hash = hash * 131 + (unsigned char)text.data[i];
    }
    return hash * UINT32_C(0x9E3779B1) >> (32 - FEW_BITS);
}

uint32_t reader_process(struct reader *reader, const struct event *event)
{
    const struct json_token *pid = event_field(event, FIELD_PID);
    struct recent *recent = &reader->processes[place_of(pid->text, 0)];
    if (!recent_is(recent, pid->text)) {
        recent_set(recent, pid->text,
                   builder_process(reader->capture, json_token_text(pid, &reader->scratch)));
    }
    return recent->id;
}

static uint32_t track_of(struct reader *reader, const struct event *event)
{
    uint32_t process = reader_process(reader, event);
    const struct json_token *tid = event_field(event, FIELD_TID);
    struct recent_track *recent = &reader->tracks[place_of(tid->text, process)];
    if (recent->process != process || !recent_is(&recent->tid, tid->text)) {
        recent->process = process;
        recent_set(&recent->tid, tid->text,
                   builder_track(reader->capture, process, json_token_text(tid, &reader->scratch)));
    }
    return recent->tid.id;
}

/* Also sets `category_role`. */
static uint32_t category_of(struct reader *reader, const struct event *event)
{
    const struct json_token *category = event_field(event, FIELD_CAT);
    if (category->text.size == 0 || category->kind == JSON_KIND_NULL) {
        return 0;
    }
    struct recent_category *recent = &reader->categories[place_of(category->text, 0)];
    if (!recent_is(&recent->name, category->text)) {
        recent_set(&recent->name, category->text, reader_intern(reader, category));
        recent->role = roles_of_category(category->text);
    }
    reader->category_role = recent->role;
    return recent->name.id;
}

static void add_slice(struct reader *reader, const struct event *event, struct slice slice)
{
    if (slice.duration_ns < 0) {
        reader_warn(reader, WARNING_NEGATIVE_DURATION,
                    "Slices that end before they start were given no length.");
        slice.duration_ns = 0;
    }
    if (!builder_times_fit(slice.start_ns, slice.duration_ns)) {
        reader_warn(reader, WARNING_INVALID_EVENT,
                    "Slices that end after the year 2096 were skipped.");
        return;
    }
    slice.track = track_of(reader, event);
    slice.name = reader_intern(reader, event_field(event, FIELD_NAME));
    slice.category = category_of(reader, event);
    int64_t key = slice.is_instant ? NO_VALUE : roles_classify(reader, event, &slice);
    const struct json_token *args = event_field(event, FIELD_ARGS);
    builder_add_slice(reader->capture, &slice, key,
                      args->kind == JSON_KIND_OBJECT ? args->text : text_of(NULL));
    reader->last_ns = number_max(reader->last_ns, slice_end_ns(&slice));
}

/* False, with a warning unless the scanner gave one, if the field holds no time. */
static bool read_time(struct reader *reader, const struct event *event, enum field field,
                      bool non_finite, int64_t *ns)
{
    const struct json_token *token = event_field(event, field);
    if (number_parse_microseconds(token->text, ns) ||
        number_parse_microseconds(text_trim(token->text), ns)) {
        return true;
    }
    if (!non_finite || token->kind != JSON_KIND_NULL) {
        reader_warn(
            reader, WARNING_INVALID_EVENT,
            "Events whose ts or dur is missing, out of range or not a number were skipped.");
    }
    return false;
}

static void add_complete(struct reader *reader, const struct event *event, int64_t start_ns,
                         bool non_finite)
{
    struct slice slice = {.start_ns = start_ns};
    if (event_field(event, FIELD_DUR)->kind == JSON_KIND_ABSENT) {
        reader_warn(reader, WARNING_MISSING_DURATION, "Slices with no dur were given no length.");
    } else if (!read_time(reader, event, FIELD_DUR, non_finite, &slice.duration_ns)) {
        return;
    }
    add_slice(reader, event, slice);
}

static void begin_slice(struct reader *reader, const struct event *event, int64_t start_ns)
{
    open_slices_push(&reader->open_slices, track_of(reader, event), start_ns, event->text);
    reader->last_ns = number_max(reader->last_ns, start_ns);
}

/* Adds the slice with the args of both its events. `end` is NULL if it never came. */
static void close_slice(struct reader *reader, const struct open_slice *open,
                        const struct event *end, int64_t end_ns)
{
    struct event *begin = &reader->begin;
    struct buffer merged = {0};
    const char *at = open_slices_text(&reader->open_slices, open);
    event_scan(&at, JSON_MAX_DEPTH, begin);
    if (end && end->args.count > 0) {
        struct text first = event_field(begin, FIELD_ARGS)->text;
        buffer_add(&merged, first.data, begin->args.count ? first.size - 1 : 0);
        buffer_add_char(&merged, begin->args.count ? ',' : '{');
        buffer_add_text(&merged, text_skip(event_field(end, FIELD_ARGS)->text, 1));
        begin->fields[FIELD_ARGS] = (struct json_token){buffer_text(&merged), JSON_KIND_OBJECT};
        begin->present |= 1U << FIELD_ARGS;
    }
    add_slice(reader, begin,
              (struct slice){open->start_ns, end_ns - open->start_ns, .is_unfinished = !end});
    buffer_free(&merged);
}

static void end_slice(struct reader *reader, const struct event *event, int64_t end_ns)
{
    const struct open_slice *open = open_slices_pop(&reader->open_slices, track_of(reader, event));
    if (open) {
        close_slice(reader, open, event, end_ns);
    } else {
        reader_warn(reader, WARNING_UNPAIRED_END, "End events with no begin were skipped.");
    }
}

void reader_close_open_slices(struct reader *reader)
{
    reader->offset = NO_VALUE;
    for (size_t i = 0; i < reader->open_slices.all.count; i++) {
        const struct open_slice *open = &reader->open_slices.all.items[i];
        if (open->track != NO_INDEX) {
            reader_warn(
                reader, WARNING_UNPAIRED_BEGIN,
                "Slices that never ended are shown up to the end of the trace, but not counted.");
            close_slice(reader, open, NULL, reader->last_ns);
        }
    }
    open_slices_free(&reader->open_slices);
    array_free(&reader->begin.args);
}

static void add_flow(struct reader *reader, const struct event *event, char phase, int64_t time_ns)
{
    struct text id = event_field(event, FIELD_ID)->text;
    struct flow_event flow = {.time_ns = time_ns,
                              .category = category_of(reader, event),
                              .track = track_of(reader, event),
                              .phase = phase,
                              .binds_enclosing = text_is(event_field(event, FIELD_BP)->text, "e")};
    bool padded = id.size > 1 && id.data[0] == '0'; /* "07" and "7" are different ids. */
    if (padded || !number_parse_unsigned(id, &flow.id) || flow.id > INT64_MAX) {
        flow.id = text_hash(id) | UINT64_C(1) << 63;
    }
    array_add(&reader->capture->flow_events, flow);
}

static const struct json_token *find_arg(const struct event *event, const char *key)
{
    for (size_t i = 0; i < event->args.count; i++) {
        if (text_is(event->args.items[i].key.text, key)) {
            return &event->args.items[i].value;
        }
    }
    return NULL;
}

static int64_t sort_index_of(const struct event *event)
{
    const struct json_token *token = find_arg(event, "sort_index");
    int64_t index;
    return token && number_parse_scaled(token->text, 0, &index) ? index : NO_VALUE;
}

static void add_metadata(struct reader *reader, const struct event *event)
{
    struct capture *capture = reader->capture;
    struct text name = event_field(event, FIELD_NAME)->text;
    if (text_starts_with(name, "process_")) {
        uint32_t index = reader_process(reader, event);
        struct process *process = &capture->processes.items[index];
        if (text_is(name, "process_name")) {
            process->name = reader_intern(reader, find_arg(event, "name"));
        } else if (text_is(name, "process_labels")) {
            process->labels = reader_intern(reader, find_arg(event, "labels"));
        } else if (text_is(name, "process_sort_index")) {
            process->sort_index = sort_index_of(event);
        }
    } else if (text_starts_with(name, "thread_")) {
        uint32_t index = track_of(reader, event);
        if (text_is(name, "thread_name")) {
            capture->tracks.items[index].name = reader_intern(reader, find_arg(event, "name"));
        } else if (text_is(name, "thread_sort_index")) {
            capture->tracks.items[index].sort_index = sort_index_of(event);
        }
    }
}

static void add_timed(struct reader *reader, const struct event *event, char phase, bool non_finite)
{
    int64_t time_ns;
    if (!read_time(reader, event, FIELD_TS, non_finite, &time_ns)) {
        return;
    }
    reader->events++;
    switch (phase) {
    case 'X':
        add_complete(reader, event, time_ns, non_finite);
        break;
    case 'C':
        counters_add_event(reader, event, time_ns, non_finite);
        break;
    case 'i':
    case 'I':
        add_slice(reader, event, (struct slice){time_ns, .is_instant = true});
        break;
    case 'B':
        begin_slice(reader, event, time_ns);
        break;
    case 'E':
        end_slice(reader, event, time_ns);
        break;
    default:
        add_flow(reader, event, phase, time_ns);
    }
}

void reader_add_event(void *context, const struct event *event, int64_t offset, bool non_finite)
{
    static const bool is_timed[256] = {
        ['X'] = true, ['C'] = true, ['i'] = true, ['I'] = true, ['B'] = true,
        ['E'] = true, ['s'] = true, ['t'] = true, ['f'] = true};
    struct reader *reader = context;
    struct text phase = event_field(event, FIELD_PH)->text;
    reader->offset = offset;
    if (phase.size == 1 && is_timed[(unsigned char)phase.data[0]]) {
        add_timed(reader, event, phase.data[0], non_finite);
    } else if (text_is(phase, "M")) {
        add_metadata(reader, event);
    } else if (phase.size > 0) {
        warning_add(reader->capture->store, WARNING_UNSUPPORTED_EVENT, 1, reader->file, offset,
                    "Events of kinds that are not shown, such as ph \"%.*s\", were skipped.",
                    TEXT_ARGS(phase));
    } else if (event->present) {
        reader_warn(reader, WARNING_INVALID_EVENT, "Events with no ph were skipped.");
    }
}

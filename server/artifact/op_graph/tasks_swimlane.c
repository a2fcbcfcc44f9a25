/* Recovers a run from merged_swimlane.json, the trace that PyPTO's converter makes of it, for when
 * that is all that was uploaded. Dependencies are flows, which name their ends by lane and time. */
#include "cursor.h"
#include "npuscope/model/warning.h"
#include "tasks.h"

enum {
    NS_PER_US = 1000,
    LANE_BITS = 12
};

struct box {
    int64_t start_ns;
    int64_t end_ns;
    int64_t lane;
    uint32_t row;
};

struct flow_end {
    int64_t time_ns;
    int64_t lane;
    int64_t id;
    bool is_start;
};

struct swimlane {
    struct tasks *tasks;
    struct cursor cursor;
    struct map core_by_lane;
    ARRAY(struct box) boxes;
    ARRAY(struct flow_end) flow_ends;
};

enum field {
    PHASE,
    NAME,
    PID,
    TID,
    TS,
    DUR,
    ID,
    ARGS,
    FIELD_COUNT
};

static const char *const field_keys[FIELD_COUNT + 1] = {"ph", "name", "pid", "tid",
                                                        "ts", "dur",  "id",  "args"};

static int64_t ns_of(struct json_token token)
{
    int64_t ns;
    return number_parse_microseconds(token.text, &ns) ? ns : -1;
}

/* The digits after `mark`, or the empty text. */
static struct text digits_after(struct text text, const char *mark)
{
    while (text.size > 0 && !text_starts_with(text, mark)) {
        text = text_skip(text, 1);
    }
    text = text_skip(text, strlen(mark));
    size_t size = 0;
    while (size < text.size && (unsigned)(text.data[size] - '0') <= 9) {
        size++;
    }
    return (struct text){text.data, size};
}

static int64_t number_after(struct text text, const char *mark)
{
    return token_integer((struct json_token){.text = digits_after(text, mark)}, NO_VALUE);
}

/* Made from topo.json, every taskId is 0; the name is "<seq>-<instance>-<operation>-...". */
static int64_t task_of_name(struct text name)
{
    int64_t parts[3] = {0};
    struct text part;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!text_split(&name, '-', &part) || !number_parse_integer(part, &parts[i]) ||
            parts[i] >= NO_INDEX) {
            return NO_VALUE;
        }
    }
    return parts[1] << 16 | parts[2];
}

static void read_lane(struct swimlane *reader, const struct json_token *event, int64_t lane)
{
    struct cursor args = cursor_within(event[ARGS]);
    struct json_token name;
    cursor_fields(&args, (const char *const[]){"name", NULL}, &name);
    int64_t number = number_after(name.text, "_");
    if (number > 0 && map_get(&reader->core_by_lane, (uint64_t)lane) == NO_INDEX) {
        uint32_t core = tasks_add_core(reader->tasks, name.text, number - 1);
        if (core != NO_INDEX) {
            map_put(&reader->core_by_lane, (uint64_t)lane, core);
        }
    }
}

static bool read_box(struct swimlane *reader, const struct json_token *event, int64_t lane,
                     struct error *error)
{
    struct tasks *tasks = reader->tasks;
    struct cursor object = cursor_within(event[ARGS]);
    struct json_token args[3];
    cursor_fields(&object, (const char *const[]){"event-hint", "seqNo", "taskId", NULL}, args);
    struct text hint = args[0].text;
    if (!text_starts_with(hint, "Task:")) {
        return true;
    }
    uint32_t root_hash = intern_hash(tasks->store, digits_after(hint, "rootHash:"));
    int64_t id = root_hash ? token_integer(args[2], NO_VALUE) : task_of_name(event[NAME].text);
    struct box box = {.start_ns = ns_of(event[TS]), .lane = lane};
    box.end_ns = box.start_ns + ns_of(event[DUR]);
    if (!tasks_declare(tasks, token_integer(args[1], 0), id, &box.row, error)) {
        return false;
    }
    struct op_task *task = &tasks->rows.items[box.row];
    task->root_hash = root_hash;
    task->leaf_hash = intern_hash(tasks->store, digits_after(hint, "leafHash:"));
    task->call_opmagic = number_after(hint, "callOpMagic:");
    tasks->summary.is_dynamic |= root_hash != 0;
    array_add(&reader->boxes, box);
    return true;
}

static bool read_event(struct swimlane *reader, struct error *error)
{
    struct json_token event[FIELD_COUNT];
    cursor_fields(&reader->cursor, field_keys, event);
    /* A task that overlaps the one before it goes to the next tid. */
    int64_t lane = token_integer(event[TID], 0) / 2;
    struct text phase = event[PHASE].text;
    if (token_integer(event[PID], 0) != 1) {
        return true;
    }
    if (text_is(phase, "M") && text_is(event[NAME].text, "thread_name")) {
        read_lane(reader, event, lane);
    } else if (text_is(phase, "s") || text_is(phase, "f")) {
        array_add(&reader->flow_ends,
                  (struct flow_end){ns_of(event[TS]), lane, token_integer(event[ID], 0),
                                    text_is(phase, "s")});
    }
    return !text_is(phase, "X") || read_box(reader, event, lane, error);
}

static bool read_events(struct swimlane *reader, struct error *error)
{
    struct cursor *cursor = &reader->cursor;
    bool is_object = cursor_enter(cursor, '{');
    for (struct text key; is_object && cursor_member(cursor, &key);) {
        if (!text_is(key, "traceEvents")) {
            cursor_value(cursor);
            continue;
        }
        for (bool is_list = cursor_enter(cursor, '['); is_list && cursor_item(cursor);) {
            if (!read_event(reader, error) && !cursor->is_faulty) {
                return false;
            }
        }
    }
    return cursor_check(cursor, error);
}

static uint64_t place_key(int64_t lane, int64_t time_ns)
{
    return (uint64_t)time_ns << LANE_BITS ^ (uint64_t)lane;
}

/* A flow starts a tenth of a nanosecond before its task ends, so rounding may part the two. */
static uint32_t row_near(const struct map *rows, const struct flow_end *end)
{
    static const int errors_ns[] = {0, 1, -1};
    uint32_t row = NO_INDEX;
    for (size_t i = 0; row == NO_INDEX && i < COUNT_OF(errors_ns); i++) {
        row = map_get(rows, place_key(end->lane, end->time_ns + errors_ns[i]));
    }
    return row;
}

static void bind_flows(struct swimlane *reader)
{
    struct map by_start = {0};
    struct map by_end = {0};
    struct map source_by_flow = {0};
    int64_t unbound = 0;
    for (size_t i = 0; i < reader->boxes.count; i++) {
        const struct box *box = &reader->boxes.items[i];
        map_put(&by_start, place_key(box->lane, box->start_ns), box->row);
        map_put(&by_end, place_key(box->lane, box->end_ns), box->row);
    }
    for (size_t i = 0; i < reader->flow_ends.count; i++) {
        const struct flow_end *end = &reader->flow_ends.items[i];
        uint32_t row = row_near(end->is_start ? &by_end : &by_start, end);
        uint32_t source = map_get(&source_by_flow, (uint64_t)end->id);
        if (end->is_start && row != NO_INDEX) {
            map_put(&source_by_flow, (uint64_t)end->id, row);
        } else if (!end->is_start && row != NO_INDEX && source != NO_INDEX) {
            arcs_add(&reader->tasks->edges, source, row);
        } else {
            unbound += !end->is_start;
        }
    }
    warning_add(reader->tasks->store, WARNING_UNBOUND_DEPENDENCY, unbound, reader->tasks->path,
                NO_VALUE,
                "Some dependencies match no task. Upload the task times and the topology instead.");
    map_free(&by_start);
    map_free(&by_end);
    map_free(&source_by_flow);
}

static int64_t ticks_of(int64_t ns, int64_t rate)
{
    return number_add(ns / NS_PER_US * rate, (ns % NS_PER_US * rate + NS_PER_US / 2) / NS_PER_US);
}

static bool is_whole_ticks(const struct op_run_summary *summary, int64_t ns)
{
    return ns / NS_PER_US < MAX_TIME_NS / summary->ticks_per_us && ns >= 0 &&
           op_run_ns(summary, ticks_of(ns, summary->ticks_per_us)) == ns;
}

/* A task on no core's lane was never timed: the converter invented its times. */
static bool add_executions(struct swimlane *reader, struct error *error)
{
    struct tasks *tasks = reader->tasks;
    struct op_run_summary *summary = &tasks->summary;
    summary->tick_rate_source = TICK_RATE_TRACE;
    for (size_t i = 0; i < reader->boxes.count; i++) {
        const struct box *box = &reader->boxes.items[i];
        if (map_get(&reader->core_by_lane, (uint64_t)box->lane) != NO_INDEX &&
            !(is_whole_ticks(summary, box->start_ns) && is_whole_ticks(summary, box->end_ns))) {
            summary->ticks_per_us = NS_PER_US;
        }
    }
    for (size_t i = 0; i < reader->boxes.count; i++) {
        const struct box *box = &reader->boxes.items[i];
        uint32_t core = map_get(&reader->core_by_lane, (uint64_t)box->lane);
        if (core == NO_INDEX) {
            continue;
        }
        const struct op_task *task = &tasks->rows.items[box->row];
        struct execution execution = {task->seq, task->task, -1, -1, core};
        if (box->start_ns >= 0 && box->end_ns >= 0) {
            execution.start = ticks_of(box->start_ns, summary->ticks_per_us);
            execution.end = ticks_of(box->end_ns, summary->ticks_per_us);
        }
        if (!tasks_add_execution(tasks, execution, error)) {
            return false;
        }
    }
    return true;
}

bool tasks_read_swimlane(struct tasks *tasks, const char *location, struct error *error)
{
    struct swimlane reader = {.tasks = tasks};
    bool ok = cursor_open(location, MAX_DUMP_BYTES, &reader.cursor, error) &&
              read_events(&reader, error) && add_executions(&reader, error);
    if (ok) {
        bind_flows(&reader);
    }
    cursor_warn(&reader.cursor, tasks->store, tasks->path);
    cursor_close(&reader.cursor);
    map_free(&reader.core_by_lane);
    array_free(&reader.boxes);
    array_free(&reader.flow_ends);
    return ok;
}

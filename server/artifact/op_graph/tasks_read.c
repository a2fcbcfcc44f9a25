/* Reads task times, and the two forms of topology. */
#include "cursor.h"
#include "npuscope/base/stream.h"
#include "tasks.h"

typedef bool (*item_reader)(struct tasks *tasks, struct cursor *cursor, struct error *error);

static bool read_list(struct tasks *tasks, const char *location, item_reader read,
                      struct error *error)
{
    struct cursor cursor;
    bool ok = cursor_open(location, MAX_DUMP_BYTES, &cursor, error);
    for (bool is_list = ok && cursor_enter(&cursor, '['); ok && is_list && cursor_item(&cursor);) {
        ok = read(tasks, &cursor, error);
    }
    /* An item that was cut looks inconsistent, but the cut is the cause. */
    if (ok || cursor.is_faulty) {
        ok = cursor_check(&cursor, error);
    }
    cursor_warn(&cursor, tasks->store, tasks->path);
    cursor_close(&cursor);
    return ok;
}

static bool read_lane(struct tasks *tasks, struct cursor *cursor, struct error *error)
{
    enum {
        TASK,
        SEQ,
        START,
        END,
        LEAF_INDEX,
        COMPLETION,
        COUNT
    };
    static const char *const keys[COUNT + 1] = {"taskId",  "seqNo",     "execStart",
                                                "execEnd", "leafIndex", "completeSeq"};
    struct json_token lane[3];
    cursor_fields(cursor, (const char *const[]){"coreType", "blockIdx", "tasks", NULL}, lane);
    int64_t block = token_integer(lane[1], NO_VALUE);
    uint32_t core = tasks_add_core(tasks, lane[0].text, block);
    struct cursor items = cursor_within(lane[2]);
    for (bool is_list = cursor_enter(&items, '['); is_list && cursor_item(&items);) {
        struct json_token fields[COUNT];
        cursor_fields(&items, keys, fields);
        struct execution run = {
            token_integer(fields[SEQ], 0), token_integer(fields[TASK], NO_VALUE),
            token_integer(fields[START], NO_VALUE), token_integer(fields[END], NO_VALUE), core};
        tasks->summary.is_dynamic |= fields[LEAF_INDEX].kind != JSON_KIND_ABSENT;
        tasks->is_simulated |= fields[COMPLETION].kind != JSON_KIND_ABSENT;
        if (core == NO_INDEX) {
            array_add(&tasks->cpu_tasks, (struct cpu_task){run.start, run.end, run.task,
                                                           (uint32_t)number_max(block, 0)});
        } else if (!tasks_add_execution(tasks, run, error)) {
            return false;
        }
    }
    return true;
}

bool tasks_read_times(struct tasks *tasks, const char *location, struct error *error)
{
    return read_list(tasks, location, read_lane, error);
}

static bool read_static_task(struct tasks *tasks, struct cursor *cursor, struct error *error)
{
    enum {
        TASK,
        SEQ,
        SUCCESSORS,
        LEAF,
        LABEL,
        COUNT
    };
    static const char *const keys[COUNT + 1] = {"taskId", "seqNo", "successors", "funcName",
                                                "semanticLabel"};
    struct json_token fields[COUNT];
    uint32_t row;
    cursor_fields(cursor, keys, fields);
    if (!tasks_declare(tasks, token_integer(fields[SEQ], 0), token_integer(fields[TASK], NO_VALUE),
                       &row, error)) {
        return false;
    }
    tasks->rows.items[row].leaf = cursor_intern(cursor, tasks->store, fields[LEAF]);
    tasks->rows.items[row].label = cursor_intern(cursor, tasks->store, fields[LABEL]);
    struct cursor items = cursor_within(fields[SUCCESSORS]);
    for (bool is_list = cursor_enter(&items, '['); is_list && cursor_item(&items);) {
        array_add(&tasks->dependencies,
                  (struct dependency){row, token_integer(cursor_value(&items), -1)});
    }
    return true;
}

bool tasks_read_static_topology(struct tasks *tasks, const char *location, struct error *error)
{
    return read_list(tasks, location, read_static_task, error) && tasks_resolve(tasks, error);
}

/* dyn_topo.txt: fixed columns, whose number has grown with releases, then any number of successors.
 */

enum fixed_column {
    SEQ_NO,
    TASK_ID,
    ROOT_HASH,
    OPMAGIC,
    LEAF_HASH,
    CORE_TYPE,
    FIXED_COUNT
};

static const char *const fixed_names[FIXED_COUNT] = {"seqNo",   "taskId",   "rootHash",
                                                     "opmagic", "leafHash", "coreType"};
static const char *const core_type_names[] = {"AIV", "AIC",      "MIX",    "AICPU",
                                              "HUB", "GMATOMIC", "HUB_MIX"};

struct header {
    size_t places[FIXED_COUNT]; /* From 1; 0 if the column is absent. */
    size_t count;
};

static bool read_header(struct text line, struct header *header, struct error *error)
{
    for (struct text name; text_split(&line, ',', &name);) {
        if (text_is(text_trim(name), "successors")) {
            return true;
        }
        header->count++;
        for (size_t i = 0; i < FIXED_COUNT; i++) {
            header->places[i] =
                text_is(text_trim(name), fixed_names[i]) ? header->count : header->places[i];
        }
    }
    return FAIL(error, "truncated", "the header has no column of successors");
}

static int64_t integer_of(struct text text)
{
    return token_integer((struct json_token){.text = text}, NO_VALUE);
}

static uint32_t intern_core_type(struct store *store, struct text text)
{
    int64_t type = integer_of(text);
    return type >= 0 && (size_t)type < COUNT_OF(core_type_names)
               ? store_intern_string(store, core_type_names[type])
               : store_intern(store, text);
}

static bool read_line(struct tasks *tasks, struct text line, const struct header *header,
                      struct error *error)
{
    struct text fixed[FIXED_COUNT] = {0};
    struct text field;
    for (size_t place = 1; place <= header->count; place++) {
        if (!text_split(&line, ',', &field)) {
            return FAIL(error, "truncated",
                        "it has %zu of the %zu columns; the file may be cut short", place - 1,
                        header->count);
        }
        for (size_t i = 0; i < FIXED_COUNT; i++) {
            fixed[i] = header->places[i] == place ? text_trim(field) : fixed[i];
        }
    }
    uint32_t row;
    if (!tasks_declare(tasks, integer_of(fixed[SEQ_NO]), integer_of(fixed[TASK_ID]), &row, error)) {
        return false;
    }
    struct op_task *task = &tasks->rows.items[row];
    task->root_hash = intern_hash(tasks->store, fixed[ROOT_HASH]);
    task->leaf_hash = intern_hash(tasks->store, fixed[LEAF_HASH]);
    task->call_opmagic = integer_of(fixed[OPMAGIC]);
    task->core_type = intern_core_type(tasks->store, fixed[CORE_TYPE]);
    while (text_split(&line, ',', &field)) {
        field = text_trim(field);
        if (field.size > 0 && integer_of(field) == NO_VALUE) {
            return FAIL(error, "inconsistent_dump", "a successor of task %u is no number",
                        task->task);
        }
        if (field.size > 0) {
            array_add(&tasks->dependencies, (struct dependency){row, integer_of(field)});
        }
    }
    return true;
}

static bool read_lines(struct tasks *tasks, struct text rest, struct error *error)
{
    struct header header = {0};
    struct text line = {0};
    rest = text_skip(rest, text_starts_with(rest, "\xEF\xBB\xBF") ? 3 : 0);
    text_split(&rest, '\n', &line);
    if (!read_header(line, &header, error)) {
        return false;
    }
    for (size_t number = 2; text_split(&rest, '\n', &line); number++) {
        line = text_trim(line);
        /* Each launch that appends to the file writes the header again. */
        bool is_skipped = line.size == 0 || (unsigned)((line.data[0] | 0x20) - 'a') < 26;
        if (!is_skipped && !read_line(tasks, line, &header, error)) {
            return FAIL_IN(error, "line %zu", number);
        }
    }
    return true;
}

bool tasks_read_dynamic_topology(struct tasks *tasks, const char *location, struct error *error)
{
    struct buffer content = {0};
    tasks->summary.is_dynamic = true;
    bool ok = stream_read_file(location, MAX_DUMP_BYTES, &content, error) &&
              read_lines(tasks, buffer_text(&content), error) && tasks_resolve(tasks, error);
    buffer_free(&content);
    return ok;
}

/* parsed.c - opens the databases of sqlite/, and reads those of a device's tasks. The vendor has
 * already joined each task to its call. */
#include "parsed.h"

#include <math.h>
#include <sys/stat.h>

#include "enclosing.h"
#include "frequency.h"
#include "npuscope/model/warning.h"

bool parsed_has(const struct prof_folder *folder, const struct side *side, const char *file)
{
    const struct prof_file *found = folder_find(side, PLACE_SQLITE, file);
    if (!found) {
        return false;
    }
    struct stat status;
    char *path = folder_disk_path(folder, found);
    bool has_content = stat(path, &status) == 0 && status.st_size > 0;
    free(path);
    return has_content;
}

static void note_damage(struct parser *parser, const char *file)
{
    if (!parser->damaged_file) {
        parser->damaged_file = folder_find(parser->side, PLACE_SQLITE, file)->path;
    }
}

struct database *parser_open(struct parser *parser, const char *file)
{
    struct profile *profile = parser->profile;
    if (!parsed_has(profile->folder, parser->side, file)) {
        return NULL;
    }
    const char *path = folder_find(parser->side, PLACE_SQLITE, file)->path;
    struct database *database;
    struct error error;
    if (!database_open(profile->folder->input, path, profile->store, &database, &error)) {
        warning_add(profile->store, WARNING_DAMAGED_FILE, 1, path, NO_VALUE, "%s", error.message);
        note_damage(parser, file);
        return NULL;
    }
    return database;
}

void parser_close(struct parser *parser, const char *file, struct database *database)
{
    if (database_is_damaged(database)) {
        note_damage(parser, file);
    }
    database_close(database);
}

void parser_scan(struct parser *parser, const char *file, const char *table, const char *columns,
                 void (*visit)(struct parser *parser, const struct database_rows *row))
{
    struct database *database = parser_open(parser, file);
    if (!database) {
        return;
    }
    struct database_rows *rows = database_select(database, table, columns);
    while (database_next_row(rows)) {
        visit(parser, rows);
    }
    database_end(rows);
    parser_close(parser, file, database);
}

uint32_t parser_name(struct parser *parser, const struct database_rows *row, int column)
{
    struct text text = database_text(row, column);
    return text_is(text, "N/A") ? 0 : store_intern(parser->profile->store, text);
}

uint64_t parser_counter(const struct database_rows *row, int column)
{
    return (uint64_t)number_max(database_integer(row, column), 0);
}

int64_t parser_instant(const struct parser *parser, const struct database_rows *row, int column)
{
    int64_t monotonic_ns = database_integer(row, column);
    if (monotonic_ns < 0 || parser->side->offset_ns == NO_VALUE) {
        return NO_VALUE;
    }
    int64_t time_ns = number_add(monotonic_ns, parser->side->offset_ns);
    return time_ns >= 0 && time_ns <= MAX_TIME_NS ? time_ns : NO_VALUE;
}

int64_t parser_connection(const struct database_rows *row, int column)
{
    int64_t id = database_integer(row, column);
    return id < 0 || id == NO_INDEX ? NO_VALUE : id;
}

struct task_key parser_task_key(uint32_t device, const struct database_rows *row, int column)
{
    uint32_t batch = database_index(row, column + 3);
    return (struct task_key){device, database_index(row, column), database_index(row, column + 1),
                             database_index(row, column + 2), batch == NO_INDEX ? 0 : batch};
}

/* At level 0 the Python exporter describes only the parent of a mixed kernel's sub-task, and early
 * exporters name no device. */
static uint32_t find_detail(const struct parser *parser, struct task_key key)
{
    uint32_t detail = NO_INDEX;
    for (int attempt = 0; attempt < 4 && detail == NO_INDEX; attempt++) {
        struct task_key probe = key;
        probe.context = attempt & 1 ? NO_INDEX : key.context;
        probe.device = attempt & 2 ? NO_INDEX : key.device;
        detail = map_get(&parser->details, task_key_hash(probe));
    }
    return detail;
}

static void visit_task(struct parser *parser, const struct database_rows *row)
{
    struct profile *profile = parser->profile;
    if (database_real(row, 4) < 0) {
        profile->host_only_tasks++;
        return;
    }
    struct task task = profile_unknown_task();
    task.start_ns = parser_instant(parser, row, 4);
    double duration_ns = database_real(row, 5);
    if (task.start_ns == NO_VALUE || !(duration_ns < (double)MAX_TIME_NS)) {
        profile->untimed++;
        return;
    }
    /* Both ends are rounded down, as the raw counters' are. */
    double start_ns = database_real(row, 4);
    task.duration_ns = (int64_t)(start_ns - floor(start_ns) + fmax(duration_ns, 0));
    task.key = parser_task_key(parser->side->device, row, 0);
    task.model_id = database_index(row, 6);
    task.host_type = parser_name(parser, row, 7);
    task.device_type = parser_name(parser, row, 8);
    task.connection_id = parser_connection(row, 9);
    task.detail = find_detail(parser, task.key);
    profile->device_only_tasks += text_is(profile_text(profile, task.host_type), "UNKNOWN");
    array_add(&profile->tasks, task);
}

static void visit_point(struct parser *parser, const struct database_rows *row)
{
    uint32_t kind = database_index(row, 4);
    if (kind == POINT_MARK || kind == POINT_RANGE) {
        array_add(&parser->profile->mark_points,
                  (struct mark_point){
                      .mark_id = database_integer(row, 0),
                      .time_ns = counter_clock_ns(&parser->side->clock, parser_counter(row, 1)),
                      .device = parser->side->device,
                      .stream = database_index(row, 2),
                      .task_id = database_index(row, 3),
                      .kind = kind});
    }
}

static void visit_frequency(struct parser *parser, const struct database_rows *row)
{
    frequency_add(parser->side, parser_counter(row, 0), database_real(row, 1));
}

/* A kernel whose connection id names no call belongs to the call in which it was submitted. */
static void bind_by_time(struct parser *parser)
{
    struct profile *profile = parser->profile;
    struct map ids = {0};
    for (size_t i = 0; i < profile->calls.count; i++) {
        map_put(&ids, (uint64_t)profile->calls.items[i].connection_id, 0);
    }
    struct enclosing calls = {0};
    for (size_t i = 0; i < profile->tasks.count; i++) {
        struct task *task = &profile->tasks.items[i];
        if (task->detail == NO_INDEX || map_get(&ids, (uint64_t)task->connection_id) != NO_INDEX) {
            continue;
        }
        if (!calls.calls) {
            enclosing_build(&calls, profile, 1U << LEVEL_NODE | 1U << LEVEL_ACL);
        }
        const struct submission *submission = &parser->submissions.items[task->detail];
        uint32_t call = enclosing_innermost(&calls, submission->thread, submission->time);
        if (call != NO_INDEX) {
            task->connection_id = profile->calls.items[call].connection_id;
        }
    }
    enclosing_free(&calls);
    map_free(&ids);
}

const char *parsed_read(struct profile *profile)
{
    struct parser parser = {.profile = profile, .side = &profile->folder->host};
    parser_read_host(&parser);
    for (size_t i = 0; i < profile->folder->devices.count; i++) {
        parser.side = &profile->folder->devices.items[i];
        parser_scan(&parser, "ascend_task.db", "AscendTask",
                    TASK_KEY_COLUMNS ", start_time, duration, model_id, host_task_type, "
                                     "device_task_type, connection_id",
                    visit_task);
        parser_scan(&parser, "step_trace.db", "StepTrace",
                    "index_id, timestamp, stream_id, task_id, tag_id", visit_point);
        parser_scan(&parser, "freq.db", "FreqParse", "syscnt, freq", visit_frequency);
        parser_read_collectives(&parser);
    }
    parser.side = &profile->folder->host;
    parser_name_groups(&parser);
    bind_by_time(&parser);
    profile_settle_tasks(profile);
    map_free(&parser.details);
    map_free(&parser.operations);
    map_free(&parser.group_names);
    array_free(&parser.submissions);
    return parser.damaged_file;
}

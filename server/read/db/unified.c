#include "unified.h"

#include "loader.h"
#include "npuscope/base/progress.h"
#include "npuscope/model/warning.h"
#include "profiler_files.h"

bool unified_recognise(struct database *database)
{
    return database_has_table(database, "STRING_IDS") &&
           (database_has_table(database, "TASK") || database_has_table(database, "CANN_API") ||
            database_has_table(database, "PYTORCH_API"));
}

static void read_property(struct loader *loader, const char *table, const char *column,
                          const char *property)
{
    struct database_rows *rows = database_select(loader->database, table, column);
    if (database_next_row(rows)) {
        capture_set_property(loader->capture, property, database_text(rows, 0));
    }
    database_end(rows);
}

static void read_description(struct loader *loader)
{
    struct capture *capture = loader->capture;
    read_property(loader, "NPU_INFO", "name", PROPERTY_CHIP);
    read_property(loader, "HOST_INFO", "hostUid", PROPERTY_HOST_UID);
    read_property(loader, "HOST_INFO", "hostName", PROPERTY_HOST_NAME);

    struct database_rows *rows =
        database_select(loader->database, "RANK_DEVICE_MAP", "rankId, deviceId");
    while (capture->summary.rank == NO_INDEX && database_next_row(rows)) {
        capture->summary.rank = database_index(rows, 0);
        capture->summary.device = database_index(rows, 1);
    }
    database_end(rows);

    rows = database_select(loader->database, "SESSION_TIME_INFO", "startTimeNs");
    loader->session_start_ns = database_next_row(rows) ? database_integer(rows, 0) : NO_VALUE;
    database_end(rows);
}

static void read_metadata(struct loader *loader)
{
    struct database_rows *rows = database_select(loader->database, "META_DATA", "name, value");
    while (database_next_row(rows)) {
        struct text name = database_text(rows, 0);
        struct json_tree tree = {0};
        struct error error;
        if (text_is(name, "SCHEMA_VERSION")) {
            capture_set_property(loader->capture, PROPERTY_SCHEMA_VERSION, database_text(rows, 1));
        } else if (json_tree_parse(database_text(rows, 1), &tree, &error)) {
            profiler_add_metadata(loader->capture, name, tree.root);
        }
        json_tree_free(&tree);
    }
    database_end(rows);
}

static void read_steps(struct loader *loader)
{
    struct database_rows *rows =
        database_select(loader->database, "STEP_TIME", "id, startNs, endNs");
    while (database_next_row(rows)) {
        struct step_mark mark = {.number = database_index(rows, 0),
                                 .start_ns = loader_instant(rows, 1),
                                 .end_ns = loader_instant(rows, 2)};
        if (mark.number != NO_INDEX && mark.start_ns != NO_VALUE && mark.end_ns >= mark.start_ns) {
            array_add(&loader->capture->step_marks, mark);
        }
    }
    database_end(rows);
}

static void read_strings(struct loader *loader)
{
    loader->not_applicable = store_intern_string(loader->capture->store, "N/A");
    loader_read_enum(loader, "STRING_IDS", &loader->strings);
}

static void add_warnings(const struct loader *loader)
{
    struct store *store = loader->capture->store;
    warning_add(store, WARNING_INVALID_EVENT, loader->invalid_rows, loader->file, NO_VALUE,
                "Rows with a missing or impossible time were skipped.");
    warning_add(store, WARNING_NEGATIVE_DURATION, loader->negative_durations, loader->file,
                NO_VALUE, "Rows that end before they start are shown with a duration of 0.");
    warning_add(store, WARNING_ZERO_TIMESTAMP, loader->zero_timestamps, loader->file, NO_VALUE,
                "Rows stamped 0 among real times were left off the timeline.");
}

bool unified_read(const struct read_input *input, struct capture *capture, struct error *error)
{
    static void (*const parts[])(struct loader *) = {
        read_strings,          read_description,    read_metadata,        read_steps,
        unified_read_host,     unified_read_tasks,  unified_read_metrics, unified_read_collectives,
        unified_read_counters, unified_read_memory,
    };
    struct loader loader = {.capture = capture, .file = input->files[0]};
    if (!database_open(input, loader.file, capture->store, &loader.database, error)) {
        return false;
    }
    capture->summary.source = SOURCE_DB;
    const size_t part_count = COUNT_OF(parts);
    for (size_t i = 0; i < part_count; i++) {
        parts[i](&loader);
        progress_report((double)(i + 1) / (double)(part_count + 1));
    }
    add_warnings(&loader);
    bool is_damaged = database_is_damaged(loader.database);
    database_close(loader.database);
    map_free(&loader.strings);
    map_free(&loader.marks);
    map_free(&loader.first_runs);
    array_free(&loader.tasks);
    buffer_free(&loader.args_text);

    if (capture->tracks.count > 0) {
        return true;
    }
    return is_damaged
               ? FAIL(error, "damaged_file",
                      "%s: the database is cut or corrupt, and no event in it can be read; "
                      "copy the file again",
                      loader.file)
               : FAIL(error, "no_events",
                      "%s: the database holds no events; export the profile again", loader.file);
}

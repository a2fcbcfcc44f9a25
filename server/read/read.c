/* One timeline source is read, never two: the first of the table below that can be. The other files
 * then add what they know. */
#include "npuscope/read/read.h"

#include "db/unified.h"
#include "inventory.h"
#include "npuscope/model/warning.h"
#include "npuscope/read/prof.h"
#include "npuscope/read/trace.h"
#include "profiler_files.h"
#include "tables/tables.h"
#include "vendor/vendor.h"

enum {
    MAX_FAILURES = 16
};

static const struct source {
    struct wanted files;
    bool (*read)(const struct read_input *, struct capture *, struct error *);
    bool (*is_present)(const struct read_input *); /* For those that read the PROF folder. */
} sources[] = {
    {{FILE_DATABASE}, unified_read},
    {{FILE_TRACE}, trace_read},
    {{FILE_DATABASE, .in_prof_folder = true}, unified_read},
    {{FILE_TRACE, .in_prof_folder = true, .needs_vendor_name = true}, trace_read},
    {{FILE_PROF_SQLITE, .in_prof_folder = true}, prof_read_sqlite, prof_has_sqlite},
    {{FILE_PROF_RAW, .in_prof_folder = true}, prof_read_raw, prof_has_raw},
    /* Under another name, a trace in that folder is most often one layer of the whole. */
    {{FILE_TRACE, .in_prof_folder = true}, trace_read},
};

struct detail {
    enum file_kind kind;
    bool (*read)(const struct read_input *, struct capture *);
};

static const struct detail details[] = {
    {FILE_PROFILER_INFO, profiler_read_info},
    {FILE_PROFILER_METADATA, profiler_read_metadata},
    {FILE_KERNEL_TABLE, tables_read_kernels},
    {FILE_CACHE_TABLE, tables_read_cache_rates},
    {FILE_OPERATOR_TABLE, tables_read_operators},
    {FILE_KERNEL_STATISTICS, tables_read_kernel_statistics},
    {FILE_CALL_STATISTICS, tables_read_call_statistics},
    {FILE_MEMORY_RECORDS, tables_read_memory_records},
    {FILE_MODULE_MEMORY, tables_read_module_memory},
    {FILE_ALLOCATIONS, tables_read_allocations},
};

static const enum file_kind vendor_kinds[] = {FILE_COMMUNICATION, FILE_COMMUNICATION_MATRIX,
                                              FILE_ANALYSIS_DATABASE, FILE_STEP_TABLE};

struct reading {
    struct inventory inventory;
    struct capture *capture;
    struct inventory_file *timeline;        /* The first file of the source that was taken. */
    const struct inventory_file *host_only; /* The framework's database, if it gave way as such. */
    bool has_results;
    struct {
        const char *file;
        struct error error;
    } failures[MAX_FAILURES];
    size_t failure_count;
};

static void note_failure(struct reading *reading, const char *file, const struct error *error)
{
    if (reading->failure_count < MAX_FAILURES) {
        reading->failures[reading->failure_count].file = file;
        reading->failures[reading->failure_count++].error = *error;
    }
}

static bool is_damaged_database(const struct reading *reading)
{
    return reading->capture->summary.source == SOURCE_DB &&
           warning_count(reading->capture->store, WARNING_DAMAGED_FILE) > 0;
}

static bool has_device_work(const struct capture *capture)
{
    for (size_t id = 0; id < capture->slices.count; id++) {
        if (slice_has_role(&capture->slices.items[id], DEVICE_ROLES)) {
            return true;
        }
    }
    return false;
}

/* torch_npu goes on without msprof's tables if those are missing or over 10 GiB. */
static bool is_host_only_database(const struct reading *reading)
{
    return reading->capture->summary.source == SOURCE_DB && !has_device_work(reading->capture);
}

static bool wants_another(const struct reading *reading)
{
    return !reading->capture || is_damaged_database(reading) || is_host_only_database(reading);
}

/* A damaged database gives way to a later source that holds at least as much, and one with only the
 * host's side to any that has the device's. */
static bool gives_way(const struct reading *reading, const struct capture *later)
{
    return !reading->capture ||
           (is_damaged_database(reading) &&
            later->slices.count >= reading->capture->slices.count) ||
           (is_host_only_database(reading) && has_device_work(later));
}

static void drop_timeline(struct reading *reading)
{
    bool is_damaged = is_damaged_database(reading);
    if (is_damaged) {
        struct error error;
        error_set(&error, "damaged_file", "the database is cut or corrupt");
        note_failure(reading, reading->timeline->path, &error);
    } else if (!reading->timeline->in_prof_folder) {
        reading->host_only = reading->timeline;
    }
    reading->timeline->use = is_damaged ? USE_UNREADABLE : USE_SUPERSEDED;
}

static void try_source(struct reading *reading, const struct source *source,
                       const struct read_input *files)
{
    struct inventory *inventory = &reading->inventory;
    struct capture *capture = capture_new();
    struct error error;
    if (!source->read(files, capture, &error)) {
        note_failure(reading, inventory->selected.items[0]->path, &error);
        inventory_mark_selected(inventory, USE_UNREADABLE);
    } else if (gives_way(reading, capture)) {
        if (reading->capture) {
            drop_timeline(reading);
        }
        struct capture *replaced = reading->capture;
        reading->capture = capture;
        reading->timeline = inventory->selected.items[0];
        inventory_mark_selected(inventory, USE_TIMELINE);
        capture = replaced;
    }
    capture_free(capture);
}

static void read_timeline(struct reading *reading)
{
    struct read_input folder = inventory_prof_input(&reading->inventory);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const struct source *source = &sources[i];
        struct read_input files;
        for (int tries = 0; tries < MAX_FAILURES && wants_another(reading) &&
                            inventory_select(&reading->inventory, source->files, &files);
             tries++) {
            if (!source->is_present || source->is_present(&folder)) {
                try_source(reading, source, source->is_present ? &folder : &files);
            }
        }
    }
}

/* The framework's copy of a file comes before msprof's. */
static bool select_detail(struct reading *reading, enum file_kind kind, struct read_input *files)
{
    return inventory_select(&reading->inventory, (struct wanted){kind}, files) ||
           inventory_select(&reading->inventory, (struct wanted){kind, true}, files);
}

static int64_t count_warnings(const struct store *store)
{
    size_t count;
    store_rows(store, &warning_table, &count);
    return (int64_t)count;
}

static void read_detail(struct reading *reading, const struct detail *detail)
{
    struct read_input files;
    for (int tries = 0; tries < MAX_FAILURES && select_detail(reading, detail->kind, &files);
         tries++) {
        int64_t warnings = count_warnings(reading->capture->store);
        if (detail->read(&files, reading->capture)) {
            inventory_mark_selected(&reading->inventory, USE_DETAIL);
            reading->has_results |= file_kind_is_summary(detail->kind);
            return;
        }
        if (count_warnings(reading->capture->store) > warnings) {
            inventory_mark_selected(&reading->inventory, USE_UNREADABLE);
        }
    }
}

static void read_vendor_results(struct reading *reading)
{
    struct inventory_file *chosen[COUNT_OF(vendor_kinds)];
    const char *paths[COUNT_OF(vendor_kinds)];
    struct read_input files = *reading->inventory.input;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(vendor_kinds); i++) {
        if (select_detail(reading, vendor_kinds[i], &files)) {
            chosen[count] = reading->inventory.selected.items[0];
            paths[count++] = files.files[0];
        }
    }
    files.files = paths;
    files.file_count = count;
    if (count > 0 && vendor_read_results(&files, reading->capture)) {
        reading->has_results = true;
        for (size_t i = 0; i < count; i++) {
            chosen[i]->use = USE_DETAIL;
        }
    }
}

static void read_details(struct reading *reading)
{
    struct inventory *inventory = &reading->inventory;
    struct capture *capture = reading->capture;
    if (inventory->prof_folder) {
        struct read_input folder = inventory_prof_input(inventory);
        prof_add_details(&folder, capture);
        inventory_mark_kind(inventory, FILE_PROF_DESCRIPTION, USE_DETAIL);
    }
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        read_detail(reading, &details[i]);
    }
    if (capture->summary.rank == NO_INDEX && reading->timeline) {
        capture->summary.rank = profiler_rank_of_name(reading->timeline->path);
    }
    if (capture->summary.device == NO_INDEX && reading->timeline) {
        capture->summary.device = reading->timeline->name.device;
    }
    read_vendor_results(reading);
}

static void describe_reading(const struct reading *reading)
{
    const struct inventory *inventory = &reading->inventory;
    struct store *store = reading->capture->store;
    for (size_t i = 0; i < reading->failure_count; i++) {
        warning_add(store, WARNING_DAMAGED_FILE, 1, reading->failures[i].file, NO_VALUE, "%s: %s.",
                    reading->timeline ? "Another source of the timeline was used instead"
                                      : "The timeline is missing",
                    reading->failures[i].error.message);
    }
    bool has_framework_export = reading->timeline && !reading->timeline->in_prof_folder;
    if (!has_framework_export && reading->host_only) {
        warning_add(
            store, WARNING_FRAMEWORK_NOT_EXPORTED, 1, reading->host_only->path, NO_VALUE,
            "The framework's database holds no work of the device, so msprof's timeline is "
            "shown, without the framework's operators. Export the profile as text for both.");
    } else if (!has_framework_export && inventory_has(inventory, FILE_FRAMEWORK_RAW)) {
        warning_add(store, WARNING_FRAMEWORK_NOT_EXPORTED, 1, NULL, NO_VALUE,
                    "The framework's operators and Python calls were collected but not exported, "
                    "so they are missing. Run torch_npu.profiler.profiler.analyse on the folder "
                    "and upload it again.");
    }
    for (size_t i = 0; i < inventory->input->file_count; i++) {
        const struct inventory_file *file = &inventory->files[i];
        input_file_add(store, file->path, file->kind, file->use);
    }
}

static bool explain_nothing_read(const struct reading *reading, struct error *error)
{
    const struct inventory *inventory = &reading->inventory;
    if (reading->failure_count > 0) {
        *error = reading->failures[0].error;
        return false;
    }
    const struct store *store = reading->capture->store;
    size_t count;
    const struct warning *warnings = store_rows(store, &warning_table, &count);
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
        if (!file_kind_is_summary(kind) || !inventory_has(inventory, kind)) {
            continue;
        }
        if (count == 0) {
            return FAIL(error, "no_events",
                        "the capture has no timeline, and its tables are empty");
        }
        const struct warning *last = &warnings[count - 1];
        return FAIL(error, store_string(store, last->code), "%s: %s",
                    store_string(store, last->file), store_string(store, last->message));
    }
    bool is_msprof = inventory->prof_folder && !inventory_has(inventory, FILE_FRAMEWORK_RAW) &&
                     !inventory_has(inventory, FILE_PROFILER_INFO);
    return FAIL(error, "not_exported", "the folder holds no timeline, table or result; %s",
                is_msprof ? "upload the whole PROF folder, with the data/ folders of host/ and "
                            "device_<N>/, or run msprof --export=on on it"
                          : "run torch_npu.profiler.profiler.analyse on it, and upload it again");
}

bool read_capture(const struct read_input *input, struct capture **capture, struct error *error)
{
    struct reading *reading = memory_new(1, sizeof *reading);
    reading->inventory = inventory_of(input);
    read_timeline(reading);
    if (!reading->capture) {
        reading->capture = capture_new();
        reading->capture->summary.source = SOURCE_SUMMARY;
    }
    read_details(reading);
    bool is_read =
        reading->timeline || reading->has_results || explain_nothing_read(reading, error);
    if (is_read) {
        describe_reading(reading);
        *capture = reading->capture;
    } else {
        capture_free(reading->capture);
    }
    inventory_free(&reading->inventory);
    free(reading);
    return is_read;
}

/* prof.c - the entry points: chooses what a folder can give, and runs a reader and the emitter. */
#include "npuscope/read/prof.h"

#include <inttypes.h>
#include <stdio.h>

#include "emit.h"
#include "npuscope/base/progress.h"
#include "npuscope/model/chip.h"
#include "npuscope/model/warning.h"
#include "parsed.h"
#include "raw.h"

static bool has_raw(const struct prof_folder *folder)
{
    bool found = folder_side_has(&folder->host, PLACE_DATA);
    for (size_t i = 0; i < folder->devices.count; i++) {
        found |= folder_side_has(&folder->devices.items[i], PLACE_DATA);
    }
    return found;
}

static bool has_sqlite(const struct prof_folder *folder)
{
    bool found = parsed_has(folder, &folder->host, "api_event.db") ||
                 parsed_has(folder, &folder->host, "msproftx.db");
    for (size_t i = 0; i < folder->devices.count; i++) {
        found |= parsed_has(folder, &folder->devices.items[i], "ascend_task.db") ||
                 parsed_has(folder, &folder->devices.items[i], "hccl_single_device.db");
    }
    /* The vendor's parser gives up on a killed run, after naming every call "0". */
    return found && !folder_is_killed(folder);
}

static bool folder_passes(const struct read_input *input, bool (*test)(const struct prof_folder *))
{
    struct prof_folder folder;
    folder_list(input, &folder);
    bool passes = test(&folder);
    folder_free(&folder);
    return passes;
}

bool prof_has_sqlite(const struct read_input *input)
{
    return folder_passes(input, has_sqlite);
}

bool prof_has_raw(const struct read_input *input)
{
    return folder_passes(input, has_raw);
}

static void report_clock(const struct side *side, enum place place, struct store *store)
{
    bool is_host = side->device == NO_INDEX;
    bool is_timed = place == PLACE_SQLITE && !is_host ? side->offset_ns != NO_VALUE
                                                      : counter_clock_is_known(&side->clock);
    if (!is_timed && folder_side_has(side, place)) {
        char name[24] = "host";
        if (!is_host) {
            snprintf(name, sizeof name, "device_%" PRIu32, side->device);
        }
        warning_add(store, WARNING_MISSING_CLOCK, 1, NULL, NO_VALUE,
                    "The events of %s/ cannot be timed, and were left out: its start_info, "
                    "info.json or start logs are missing or damaged. Upload the whole PROF folder.",
                    name);
    }
}

static void open_profile(const struct read_input *input, struct store *store,
                         struct prof_folder *folder, struct profile *profile)
{
    folder_list(input, folder);
    folder_describe(folder, store);
    *profile = (struct profile){.folder = folder, .store = store};
}

static void close_profile(struct profile *profile)
{
    folder_free(profile->folder);
    profile_free(profile);
}

/* Warns of what kept events off the timeline, and fails if none is on it. */
static bool check_result(const struct profile *profile, enum place place,
                         const struct capture *capture, struct error *error)
{
    const struct prof_folder *folder = profile->folder;
    report_clock(&folder->host, place, capture->store);
    for (size_t i = 0; i < folder->devices.count; i++) {
        report_clock(&folder->devices.items[i], place, capture->store);
    }
    if (capture->slices.count > 0 || capture->collectives.count > 0) {
        return true;
    }
    const char *name = place == PLACE_DATA ? "data/" : "sqlite/";
    if (warning_count(capture->store, WARNING_MISSING_CLOCK) > 0) {
        return FAIL(error, "missing_clock",
                    "the events in %s cannot be timed without start_info, info.json and the start "
                    "logs beside that folder; upload the whole PROF folder",
                    name);
    }
    if (warning_count(capture->store, WARNING_DAMAGED_FILE) > 0) {
        return FAIL(error, "damaged_file",
                    "the files in %s are damaged, and no call or task can be read from them; copy "
                    "the PROF folder again",
                    name);
    }
    return FAIL(error, "no_events",
                "%s holds no calls or tasks in a known format; profile with task and API "
                "collection on, or run msprof --export=on and upload the result",
                name);
}

bool prof_read_raw(const struct read_input *input, struct capture *capture, struct error *error)
{
    struct prof_folder folder;
    struct profile profile;
    open_profile(input, capture->store, &folder, &profile);
    capture->summary.source = SOURCE_RAW;
    raw_read(&profile);
    progress_report(0.5);
    emit_profile(&profile, capture);
    emit_unfinished(&profile, capture);
    progress_report(0.9);
    raw_add_metrics(&profile, capture);
    raw_report_unread(&profile);
    bool is_read = check_result(&profile, PLACE_DATA, capture, error);
    close_profile(&profile);
    return is_read;
}

static bool has_records(const struct side *side, const char *stem, const char *other_stem)
{
    return folder_find(side, PLACE_DATA, stem) || folder_find(side, PLACE_DATA, other_stem);
}

/* A database that the parser should have made from raw records that are here, and did not. */
static const char *find_missing_database(const struct prof_folder *folder)
{
    if (has_records(&folder->host, "aging.api_event.data", "unaging.api_event.data") &&
        !parsed_has(folder, &folder->host, "api_event.db")) {
        return "api_event.db";
    }
    for (size_t i = 0; i < folder->devices.count; i++) {
        const struct side *device = &folder->devices.items[i];
        if (has_records(device, "stars_soc.data", "hwts.data") &&
            !parsed_has(folder, device, "ascend_task.db")) {
            return "ascend_task.db";
        }
    }
    return NULL;
}

/* Part of the databases is worth having only when the raw records are not there to read instead. */
static bool read_parsed(struct profile *profile, struct capture *capture, struct error *error)
{
    const char *missing = find_missing_database(profile->folder);
    if (missing) {
        return FAIL(error, "incomplete_sqlite", "sqlite/ has no %s: parsing did not finish",
                    missing);
    }
    const char *damaged = parsed_read(profile);
    if (damaged &&
        has_records(&profile->folder->host, "aging.api_event.data", "unaging.api_event.data")) {
        return FAIL(error, "damaged_file", "%s is cut or corrupt", damaged);
    }
    progress_report(0.5);
    emit_profile(profile, capture);
    parsed_add_metrics(profile, capture);
    return check_result(profile, PLACE_SQLITE, capture, error);
}

bool prof_read_sqlite(const struct read_input *input, struct capture *capture, struct error *error)
{
    struct prof_folder folder;
    struct profile profile;
    open_profile(input, capture->store, &folder, &profile);
    capture->summary.source = SOURCE_SQLITE;
    bool is_read = read_parsed(&profile, capture, error);
    close_profile(&profile);
    return is_read;
}

static void offer_property(struct capture *capture, const char *name, const char *value)
{
    if (!capture_property(capture, name)) {
        capture_set_property(capture, name, text_of(value));
    }
}

static void offer_number(struct capture *capture, const char *name, const char *prefix,
                         int64_t number)
{
    if (number != NO_VALUE) {
        char value[32];
        snprintf(value, sizeof value, "%s%" PRId64, prefix, number);
        offer_property(capture, name, value);
    }
}

static void add_properties(const struct prof_folder *folder, struct capture *capture)
{
    const struct chip_family *family = chip_family_of_platform(folder->platform);
    if (family) {
        offer_property(capture, PROPERTY_CHIP, family->name);
    }
    if (strcmp(folder->host_uid, "0") != 0) {
        offer_property(capture, PROPERTY_HOST_UID, folder->host_uid);
    }
    offer_number(capture, PROPERTY_PROFILER_LEVEL, "Level", folder->level);
    if (capture->summary.rank == NO_INDEX && folder->rank != NO_VALUE) {
        capture->summary.rank = (uint32_t)folder->rank;
    }
    if (folder->devices.count > 0) {
        const struct side *device = &folder->devices.items[0];
        offer_number(capture, PROPERTY_CUBE_CORES, "", device->core_counts[CORE_CUBE]);
        offer_number(capture, PROPERTY_VECTOR_CORES, "", device->core_counts[CORE_VECTOR]);
        if (capture->summary.device == NO_INDEX) {
            capture->summary.device = device->device;
        }
    }
}

void prof_add_details(const struct read_input *input, struct capture *capture)
{
    /* Only the unfinished tasks are wanted from the raw records, not their names or warnings. */
    struct store *scratch = store_new();
    struct prof_folder folder;
    struct profile profile;
    open_profile(input, scratch, &folder, &profile);
    add_properties(&folder, capture);
    warning_add(capture->store, WARNING_KILLED_RUN, folder_is_killed(&folder), NULL, NO_VALUE,
                "The run was killed before the profiler could finish (there is no end_info). What "
                "it had written is shown: the last calls are probably missing, and names show as "
                "numbers if their dictionaries were not saved.");
    if (capture->summary.source != SOURCE_RAW && raw_has_unfinished(&profile)) {
        raw_read(&profile);
        emit_unfinished(&profile, capture);
    }
    close_profile(&profile);
    store_free(scratch);
}

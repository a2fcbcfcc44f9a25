/* description.c - reads info.json, sample.json, start_info, end_info and the start logs, and sets
 * each side's clock from them. Host names and MAC addresses are never read. */
#include <stdio.h>

#include "folder.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/base/stream.h"
#include "npuscope/model/warning.h"

enum {
    MAX_DESCRIPTION_BYTES = 16 << 20
};

/* What a clock is made from. NO_VALUE where a file or a key is missing. */
struct calibration {
    int64_t host_hz;
    int64_t monotonic_ns; /* These three are one reading of the host's clocks. */
    int64_t host_count;
    int64_t host_count_lag;
    int64_t device_hz;
    int64_t device_count;
};

struct describer {
    struct prof_folder *folder;
    struct store *store;
};

static void warn_unreadable(const struct describer *describer, const struct prof_file *file,
                            const struct error *error)
{
    warning_add(describer->store, WARNING_DAMAGED_FILE, 1, file->path, NO_VALUE,
                "This description file cannot be read: %s", error->message);
}

/* Returns the root, or NULL. The caller frees `tree` either way. */
static const struct json_node *load_json(const struct describer *describer, const struct side *side,
                                         const char *stem, struct json_tree *tree)
{
    *tree = (struct json_tree){0};
    const struct prof_file *file = folder_find(side, PLACE_DESCRIPTION, stem);
    if (!file) {
        return NULL;
    }
    struct error error;
    char *path = folder_disk_path(describer->folder, file);
    bool is_loaded = json_tree_load(path, MAX_DESCRIPTION_BYTES, tree, &error);
    free(path);
    if (!is_loaded) {
        warn_unreadable(describer, file, &error);
    }
    return is_loaded ? tree->root : NULL;
}

static void load_log(const struct describer *describer, const struct side *side, const char *stem,
                     struct buffer *log)
{
    log->size = 0;
    const struct prof_file *file = folder_find(side, PLACE_DESCRIPTION, stem);
    if (file) {
        struct error error;
        char *path = folder_disk_path(describer->folder, file);
        if (!stream_read_file(path, MAX_DESCRIPTION_BYTES, log, &error)) {
            warn_unreadable(describer, file, &error);
        }
        free(path);
    }
}

/* The number on the first line `<key>: <number>`. */
static int64_t log_number(const struct buffer *log, const char *key)
{
    struct text rest = buffer_text(log);
    struct text line;
    struct text name;
    int64_t value;
    while (text_split(&rest, '\n', &line)) {
        if (text_split(&line, ':', &name) && text_is(text_trim(name), key) &&
            number_parse_integer(text_trim(line), &value) && value >= 0) {
            return value;
        }
    }
    return NO_VALUE;
}

/* A whole number from 0 to `most`. */
static int64_t member_number(const struct json_node *object, const char *key, int64_t most)
{
    int64_t value = json_tree_integer(json_tree_get(object, key), NO_VALUE);
    return value >= 0 && value <= most ? value : NO_VALUE;
}

/* Of a member that is written in MHz. */
static int64_t member_hz(const struct json_node *object, const char *key)
{
    int64_t hz;
    struct text mhz = text_trim(json_tree_text(json_tree_get(object, key)));
    return number_parse_scaled(mhz, 6, &hz) && hz > 0 ? hz : NO_VALUE;
}

/* Of a member that is written in microseconds. */
static int64_t member_instant(const struct json_node *object, const char *key)
{
    int64_t us = member_number(object, key, MAX_TIME_NS / 1000);
    return us == NO_VALUE ? NO_VALUE : us * 1000;
}

static void keep_first(int64_t *known, int64_t value)
{
    if (*known == NO_VALUE) {
        *known = value;
    }
}

static void keep_first_text(char *known, size_t size, const struct json_node *value)
{
    if (known[0] == '\0') {
        snprintf(known, size, "%.*s", TEXT_ARGS(json_tree_text(value)));
    }
}

/* "9.1.0" gives 901. */
static int64_t parse_version(struct text text)
{
    int64_t version = 0;
    for (int i = 0; i < 2; i++) {
        struct text part;
        uint64_t number;
        if (!text_split(&text, '.', &part) || !number_parse_unsigned(part, &number) ||
            number > 99) {
            return NO_VALUE;
        }
        version = version * 100 + (int64_t)number;
    }
    return version;
}

static void read_info(const struct describer *describer, struct side *side,
                      struct calibration *calibration)
{
    struct json_tree tree;
    const struct json_node *info = load_json(describer, side, "info.json", &tree);
    struct prof_folder *folder = describer->folder;
    keep_first(&folder->platform, member_number(info, "platform_version", INT32_MAX));
    keep_first(&folder->driver_version, member_number(info, "drvVersion", INT64_MAX));
    keep_first(&folder->cann_version,
               parse_version(json_tree_text(json_tree_get(info, "cannVersion"))));
    if (side->device != NO_INDEX || folder->devices.count == 0) {
        keep_first(&folder->rank, member_number(info, "rank_id", INT32_MAX));
    }
    keep_first_text(folder->process_name, sizeof folder->process_name,
                    json_tree_get(info, "pid_name"));
    keep_first_text(folder->host_uid, sizeof folder->host_uid, json_tree_get(info, "hostUid"));

    /* With no frequency, the host's records hold monotonic nanoseconds. */
    calibration->host_hz = member_hz(json_tree_first(json_tree_get(info, "CPU")), "Frequency");
    keep_first(&calibration->host_hz, info ? NS_PER_SECOND : NO_VALUE);

    const struct json_node *device = json_tree_first(json_tree_get(info, "DeviceInfo"));
    calibration->device_hz = member_hz(device, "hwts_frequency");
    side->nominal_core_hz = member_hz(device, "aic_frequency");
    side->core_counts[CORE_CUBE] = member_number(device, "ai_core_num", UINT16_MAX);
    side->core_counts[CORE_VECTOR] = member_number(device, "aiv_num", UINT16_MAX);
    json_tree_free(&tree);
}

/* `list` is such as "0x8,0xa,0x9". */
static void parse_events(const char *list, uint32_t events[COUNTERS_PER_CORE])
{
    for (int i = 0; i < COUNTERS_PER_CORE && *list; i++) {
        char *end;
        events[i] = (uint32_t)strtoul(list, &end, 16);
        list = *end == ',' ? end + 1 : "";
    }
}

static void read_settings(const struct describer *describer, struct side *side)
{
    struct json_tree tree;
    const struct json_node *settings = load_json(describer, side, "sample.json", &tree);

    /* "l1" up to 2025, "level1" since. */
    const struct json_node *named = json_tree_get(settings, "prof_level");
    struct text level = json_tree_text(named ? named : json_tree_get(settings, "profLevel"));
    int digit = text_starts_with(level, "l") ? level.data[level.size - 1] - '0' : -1;
    keep_first(&describer->folder->level, digit >= 0 && digit <= 9 ? digit : NO_VALUE);

    parse_events(json_tree_string(json_tree_get(settings, "ai_core_profiling_events"), ""),
                 side->counter_events[CORE_CUBE]);
    parse_events(json_tree_string(json_tree_get(settings, "aiv_profiling_events"), ""),
                 side->counter_events[CORE_VECTOR]);
    side->counts_execution = text_is(json_tree_text(json_tree_get(settings, "ai_core_metrics")),
                                     "PipelineExecuteUtilization");
    json_tree_free(&tree);
}

static void read_span(const struct describer *describer, struct side *side)
{
    struct json_tree tree;
    const struct json_node *start = load_json(describer, side, "start_info", &tree);
    int64_t begin_ns = member_instant(start, "collectionTimeBegin");
    int64_t monotonic_ns = member_number(start, "clockMonotonicRaw", MAX_TIME_NS);
    if (begin_ns != NO_VALUE && monotonic_ns != NO_VALUE) {
        side->begin_ns = begin_ns;
        side->offset_ns = begin_ns - monotonic_ns;
    }
    json_tree_free(&tree);

    side->end_ns =
        member_instant(load_json(describer, side, "end_info", &tree), "collectionTimeEnd");
    json_tree_free(&tree);
}

static struct calibration read_side(const struct describer *describer, struct side *side)
{
    struct calibration calibration;
    read_info(describer, side, &calibration);
    read_settings(describer, side);
    read_span(describer, side);

    struct buffer log = {0};
    load_log(describer, side, "host_start.log", &log);
    calibration.monotonic_ns = log_number(&log, "clock_monotonic_raw");
    calibration.host_count = log_number(&log, "cntvct");
    calibration.host_count_lag = number_max(log_number(&log, "cntvct_diff"), 0);
    load_log(describer, side, "dev_start.log", &log);
    calibration.device_count = log_number(&log, "cntvct");
    buffer_free(&log);
    return calibration;
}

/* The epoch time of the reading in host_start.log. */
static int64_t reading_ns(const struct side *side, const struct calibration *calibration)
{
    if (side->offset_ns == NO_VALUE || calibration->monotonic_ns == NO_VALUE ||
        calibration->monotonic_ns > MAX_TIME_NS) {
        return NO_VALUE;
    }
    struct counter_clock lag = {.hz = calibration->host_hz,
                                .origin_ns = side->offset_ns + calibration->monotonic_ns};
    return counter_clock_ns(&lag, (uint64_t)calibration->host_count_lag);
}

static void set_clock(struct side *side, const struct calibration *calibration)
{
    bool is_host = side->device == NO_INDEX;
    if (is_host && calibration->host_hz == NS_PER_SECOND && side->offset_ns != NO_VALUE) {
        side->clock = (struct counter_clock){.hz = NS_PER_SECOND, .origin_ns = side->offset_ns};
        return;
    }
    int64_t origin_ns = reading_ns(side, calibration);
    int64_t hz = is_host ? calibration->host_hz : calibration->device_hz;
    int64_t count = is_host ? calibration->host_count : calibration->device_count;
    if (origin_ns != NO_VALUE && hz != NO_VALUE && count != NO_VALUE) {
        side->clock = (struct counter_clock){hz, origin_ns, (uint64_t)count, !is_host};
    }
}

/* Every side has its own readings of the host's clocks, so one can stand in for another's lost
 * file, to a few microseconds. Only the device's own counter cannot be borrowed. */
static void borrow_clock(struct store *store, struct side *side, struct calibration calibration,
                         const struct side *lender, const struct calibration *lent)
{
    if (counter_clock_is_known(&side->clock) || side->file_count == 0) {
        return;
    }
    bool had_offset = side->offset_ns != NO_VALUE;
    keep_first(&side->offset_ns, lender->offset_ns);
    keep_first(&calibration.host_hz, lent->host_hz);
    if (side->device == NO_INDEX && reading_ns(side, &calibration) == NO_VALUE) {
        calibration.monotonic_ns = lent->monotonic_ns;
        calibration.host_count = lent->host_count;
        calibration.host_count_lag = lent->host_count_lag;
    }
    set_clock(side, &calibration);
    if (counter_clock_is_known(&side->clock) || (!had_offset && side->offset_ns != NO_VALUE)) {
        warning_add(store, WARNING_BORROWED_CLOCK, 1, NULL, NO_VALUE,
                    "A start_info, info.json or host_start.log is missing or damaged, so that of "
                    "another folder was used. Times can be off by some microseconds.");
    }
}

void folder_describe(struct prof_folder *folder, struct store *store)
{
    struct describer describer = {folder, store};
    struct calibration host = read_side(&describer, &folder->host);
    set_clock(&folder->host, &host);
    for (size_t i = 0; i < folder->devices.count; i++) {
        struct side *side = &folder->devices.items[i];
        struct calibration device = read_side(&describer, side);
        set_clock(side, &device);
        borrow_clock(store, &folder->host, host, side, &device);
        borrow_clock(store, side, device, &folder->host, &host);
    }
}

#include "collector.h"

#include <inttypes.h>

#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "npuscope/model/args.h"

enum {
    MAX_FILES = 128,
    HOST_ORIGIN = 900000000,
    DEVICE_ORIGIN = 300000000
};

static char paths[MAX_FILES][96];
static struct buffer contents[MAX_FILES];
static size_t file_count;
static struct intern_pool words;

struct buffer *collector_file(const char *path)
{
    for (size_t i = 0; i < file_count; i++) {
        if (strcmp(paths[i], path) == 0) {
            return &contents[i];
        }
    }
    cr_assert_lt(file_count, MAX_FILES);
    snprintf(paths[file_count], sizeof paths[0], "%s", path);
    return &contents[file_count++];
}

void collector_remove(const char *path)
{
    size_t index = (size_t)(collector_file(path) - contents);
    buffer_free(&contents[index]);
    file_count--;
    memmove(paths[index], paths[file_count], sizeof paths[0]);
    contents[index] = contents[file_count];
    contents[file_count] = (struct buffer){0};
}

size_t collector_file_count(void)
{
    return file_count;
}

struct buffer *collector_file_at(size_t index)
{
    return &contents[index];
}

static struct buffer *side_file(const char *side, const char *name, const char *suffix)
{
    char path[96];
    snprintf(path, sizeof path, "%s/%s%s", side, name, suffix);
    return collector_file(path);
}

static void describe_side(const char *side, const char *suffix)
{
    buffer_add_string(
        side_file(side, "info.json", suffix),
        "{\"platform_version\":\"5\",\"drvVersion\":467992,\"rank_id\":3,\"pid_name\":\"train\","
        "\"hostname\":\"secret-host\",\"hostUid\":\"42\",\"CPU\":[{\"Frequency\":\"100.000000\"}],"
        "\"DeviceInfo\":[{\"hwts_frequency\":\"50\",\"aic_frequency\":\"1000\","
        "\"ai_core_num\":20,\"aiv_num\":40}]}");
    buffer_add_string(side_file(side, "sample.json", ""),
                      "{\"prof_level\":\"level1\","
                      "\"ai_core_profiling_events\":\"0x416,0x417,0x9,0x302,0xc,0x303,0x54,0x55\","
                      "\"aiv_profiling_events\":\"0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55\"}");
    buffer_format(side_file(side, "start_info", suffix),
                  "{\"collectionTimeBegin\":\"%" PRId64 "\",\"clockMonotonicRaw\":\"%" PRId64 "\"}",
                  BEGIN_NS / 1000, MONOTONIC_NS);
    buffer_format(side_file(side, "end_info", suffix), "{\"collectionTimeEnd\":\"%" PRId64 "\"}",
                  BEGIN_NS / 1000 + 1000);
    buffer_format(side_file(side, "host_start.log", suffix),
                  "[Host]\nclock_monotonic_raw: %" PRId64 "\ncntvct: %d\ncntvct_diff: 0\n",
                  MONOTONIC_NS, HOST_ORIGIN);
}

void collector_start(void)
{
    describe_side("host", "");
    describe_side("device_0", ".0");
    buffer_format(collector_file("device_0/dev_start.log.0"), "cntvct: %d\n", DEVICE_ORIGIN);
}

uint64_t hash_of(const char *text)
{
    uint64_t hash = UINT64_C(10000000000000000880) + intern(&words, text_of(text));
    buffer_format(collector_file("host/data/unaging.additional.hash_dic.slice_0"),
                  "%" PRIu64 ":%s\n", hash, text);
    return hash;
}

uint32_t type_of(unsigned level, const char *name)
{
    uint32_t type = intern(&words, text_of(name)) | (level == ACL ? 3 << 16 : 0);
    buffer_format(collector_file("host/data/unaging.additional.type_info_dic.slice_0"),
                  "%u_%" PRIu32 ":%s\n", level, type, name);
    return type;
}

uint64_t host_count(int64_t ns)
{
    return (uint64_t)(HOST_ORIGIN + ns / 10);
}

uint64_t device_count(int64_t ns)
{
    return (uint64_t)(DEVICE_ORIGIN + ns / 20);
}

void put(uint8_t *record, size_t offset, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++) {
        record[offset + i] = (uint8_t)(value >> 8 * i);
    }
}

uint8_t *add_record(const char *path, size_t size)
{
    struct buffer *file = collector_file(path);
    uint8_t *record = memset(buffer_room(file, size), 0, size);
    file->size += size;
    return record;
}

uint8_t *add_host_record(const char *stem, size_t size, unsigned level, int64_t ns)
{
    char path[96];
    snprintf(path, sizeof path, "host/data/aging.%s.slice_0", stem);
    uint8_t *record = add_record(path, size);
    put(record, 0, 2, 0x5A5A);
    put(record, 2, 2, level);
    put(record, 8, 4, THREAD);
    put(record, 16, 8, host_count(ns));
    return record;
}

uint8_t *add_call(unsigned level, const char *name, const char *item, int64_t from, int64_t to)
{
    uint8_t *record = add_host_record("api_event.data", 40, level, from);
    put(record, 4, 4, type_of(level, name));
    put(record, 24, 8, host_count(to));
    put(record, 32, 8, item ? hash_of(item) : 0);
    return record;
}

uint8_t *add_launch(const char *type, int64_t ns, unsigned stream, unsigned task)
{
    uint8_t *record = add_host_record("compact.task_track", 64, RUNTIME, ns);
    put(record, 12, 4, 24);
    put(record, 26, 2, stream);
    put(record, 28, 2, task);
    put(record, 32, 8, type_of(RUNTIME, type));
    return record;
}

uint8_t *add_log(unsigned kind, int64_t ns, unsigned stream, unsigned task)
{
    uint8_t *record = add_record(TASK_LOG, 64);
    put(record, 0, 2, kind);
    put(record, 2, 2, 0x6BD3);
    put(record, 4, 2, stream);
    put(record, 6, 2, task);
    put(record, 8, 8, device_count(ns));
    return record;
}

void add_run(unsigned stream, unsigned task, int64_t from, int64_t to)
{
    add_log(0, from, stream, task);
    add_log(1, to, stream, task);
}

void add_sub_run(unsigned stream, unsigned task, unsigned context, int64_t from, int64_t to)
{
    put(add_log(34, from, stream, task), 18, 2, context);
    put(add_log(35, to, stream, task), 18, 2, context);
}

void add_kernel_launch(const char *name, int64_t ns, unsigned stream, unsigned task)
{
    add_call(NODE, "launch", name, ns, ns + 100);
    add_launch("KERNEL_AICORE", ns + 50, stream, task);
}

const struct read_input *collector_finish(void)
{
    static const char *files[MAX_FILES];
    static struct read_input input;
    input = (struct read_input){scratch_folder(), "", files, file_count, scratch_folder()};
    struct error error;
    for (size_t i = 0; i < file_count; i++) {
        files[i] = paths[i];
        char *folder = memory_format("%s/%.*s", scratch_folder(), TEXT_ARGS(path_folder(paths[i])));
        char *path = path_join(scratch_folder(), paths[i]);
        if (!file_make_folders(folder, &error) ||
            !file_write(path, buffer_text(&contents[i]), &error)) {
            cr_assert_fail("%s", error.message);
        }
        free(folder);
        free(path);
    }
    return &input;
}

struct capture *collector_read(void)
{
    static struct capture *capture;
    capture_free(capture);
    capture = capture_new();
    const struct read_input *input = collector_finish();
    struct error error;
    assert_ok(prof_read_raw(input, capture, &error), error);
    prof_add_details(input, capture);
    return capture;
}

const char *describe(const struct capture *capture, enum role role)
{
    static struct buffer text;
    text.size = 0;
    const struct slice *slices = capture->slices.items;
    const int64_t *keys = capture->keys.items;
    enum role source = role == ROLE_DEVICE_MARK ? ROLE_MARK : ROLE_CALL;
    for (size_t i = 0; i < capture->slices.count; i++) {
        if (slices[i].role != role) {
            continue;
        }
        buffer_format(&text, "%s%s %" PRId64 "+%" PRId64, text.size ? ", " : "",
                      capture_string(capture, slices[i].name), slices[i].start_ns - BEGIN_NS,
                      slices[i].duration_ns);
        for (size_t j = 0; j < capture->slices.count && ROLE_BIT(role) & DEVICE_ROLES; j++) {
            if (slices[j].role == source && keys[i] != NO_VALUE && keys[j] == keys[i]) {
                buffer_format(&text, "<%" PRId64, slices[j].start_ns - BEGIN_NS);
            }
        }
    }
    return buffer_string(&text);
}

const char *args_of(const struct capture *capture, const char *name)
{
    static struct buffer text;
    text.size = 0;
    struct args_reader reader = {.capture = capture};
    for (uint32_t i = 0; i < capture->slices.count && text.size == 0; i++) {
        if (text_is(capture_text(capture, capture->slices.items[i].name), name)) {
            buffer_add_text(&text, args_read(&reader, i));
        }
    }
    args_reader_free(&reader);
    return buffer_string(&text);
}

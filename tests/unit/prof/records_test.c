/* Slice files: joined, cut, holed, compressed and corrupted. */
#include <zstd.h>

#include "collector.h"
#include "npuscope/base/random.h"

TestSuite(records, .init = collector_start);

enum {
    CALL_BYTES = 40,
    CALL_COUNT = 30
};

static char stream[CALL_COUNT * CALL_BYTES];

/* Call i starts at 100 * (i + 1). The tests lay `stream` out in files of their own. */
static void make_calls(void)
{
    for (int i = 1; i <= CALL_COUNT; i++) {
        add_call(ACL, "aclrtMalloc", NULL, 100 * i, 100 * i + 20);
    }
    memcpy(stream, collector_file(CALLS)->data, sizeof stream);
    collector_remove(CALLS);
}

static void write_slice(int number, size_t from, size_t to)
{
    char path[64];
    snprintf(path, sizeof path, "host/data/aging.api_event.data.slice_%d", number);
    collector_file(path)->size = 0;
    buffer_add(collector_file(path), stream + from, to - from);
}

static void assert_calls(const struct capture *capture, size_t first, size_t end)
{
    cr_assert_eq(capture->slices.count, end - first);
    for (size_t i = first; i < end; i++) {
        cr_assert_eq(capture->slices.items[i - first].start_ns, BEGIN_NS + 100 * (int64_t)(i + 1));
    }
}

Test(records, join_in_numeric_order_across_records)
{
    make_calls();
    for (int k = 11; k >= 0; k--) {
        write_slice(k, 100 * k, 100 * k + 100);
    }
    struct capture *capture = collector_read();
    assert_calls(capture, 0, CALL_COUNT);
    cr_assert_eq(warning_count(capture->store, WARNING_DAMAGED_FILE), 0);
}

Test(records, survive_any_cut_of_head_and_tail)
{
    make_calls();
    for (size_t head = 0; head < CALL_BYTES; head += 3) {
        for (size_t tail = 0; tail < CALL_BYTES; tail += 13) {
            write_slice(9, head, 500);
            write_slice(10, 500, sizeof stream - tail);
            struct capture *capture = collector_read();
            assert_calls(capture, head > 0, CALL_COUNT - (tail > 0));
            cr_assert_eq(warning_count(capture->store, WARNING_OLDEST_RECORDS_DELETED), 1);
            cr_assert_eq(warning_count(capture->store, WARNING_DAMAGED_FILE), tail > 0);
        }
    }
}

Test(records, skip_and_locate_a_wrong_magic)
{
    make_calls();
    stream[20 * CALL_BYTES] = 0;
    write_slice(0, 0, 500);
    write_slice(1, 500, sizeof stream);
    struct capture *capture = collector_read();
    cr_assert_eq(capture->slices.count, CALL_COUNT - 1);
    size_t count;
    const struct warning *warning = store_rows(capture->store, &warning_table, &count);
    cr_assert_eq(count, 1);
    cr_assert_str_eq(capture_string(capture, warning->file),
                     "host/data/aging.api_event.data.slice_1");
    cr_assert_eq(warning->offset, 20 * CALL_BYTES - 500);
}

Test(records, find_their_step_again_after_a_missing_file)
{
    make_calls();
    write_slice(0, 0, 400);
    write_slice(2, 610, sizeof stream);
    struct capture *capture = collector_read();
    cr_assert_eq(capture->slices.count, 10 + 14);
    cr_assert_eq(capture->slices.items[10].start_ns, BEGIN_NS + 1700);
    cr_assert_eq(warning_count(capture->store, WARNING_MISSING_SLICE_FILE), 1);
}

Test(records, are_read_from_compressed_files)
{
    make_calls();
    struct buffer *file = collector_file("host/data/aging.api_event.data.slice_4");
    file->size = ZSTD_compress(buffer_room(file, 2000), 2000, stream + 7, sizeof stream - 7, 1);
    assert_calls(collector_read(), 1, CALL_COUNT);
}

Test(records, outlast_the_window)
{
    for (int i = 1; i <= 5000; i++) {
        add_call(ACL, "aclrtMalloc", NULL, 100 * i, 100 * i + 20);
    }
    struct capture *capture = collector_read();
    cr_assert_eq(capture->slices.count, 5000);
    cr_assert_eq(array_last(&capture->slices)->start_ns, BEGIN_NS + 500000);
}

Test(records, that_are_not_decoded_are_reported_once_a_stream)
{
    add_call(ACL, "aclrtMalloc", NULL, 100, 120);
    add_record("device_0/data/aicpu.data.0.slice_0", 64);
    add_record("device_0/data/aicpu.data.0.slice_1", 64);
    add_record("host/data/aging.compact.novelty.slice_0", 64);
    add_record("host/data/aging.compact.novelty.slice_0.done", 4);
    struct capture *capture = collector_read();
    cr_assert_eq(warning_count(capture->store, WARNING_RECORDS_NOT_DECODED), 1);
    cr_assert_eq(warning_count(capture->store, WARNING_UNKNOWN_RECORDS), 1);
}

static void assert_fails(const char *code)
{
    struct capture *capture = capture_new();
    struct error error;
    cr_assert_not(prof_read_raw(collector_finish(), capture, &error));
    cr_assert_str_eq(error.code, code);
    capture_free(capture);
}

Test(records, of_which_none_can_be_read_give_the_cause)
{
    collector_file(CALLS);
    assert_fails("no_events");
    add_record(CALLS, 400);
    assert_fails("damaged_file");
    add_call(ACL, "aclrtMalloc", NULL, 100, 120);
    collector_remove("host/start_info");
    collector_remove("device_0/start_info.0");
    assert_fails("missing_clock");
}

/* Sound headers with random bodies reach every decoder, and small values make the records meet. */
static void add_random_records(struct random *random)
{
    static const struct {
        const char *stem;
        size_t size;
        unsigned level;
    } kinds[] = {
        {"compact.node_basic_info", 64, NODE},
        {"additional.tensor_info", 256, NODE},
        {"additional.context_id_info", 256, NODE},
        {"compact.hccl_op_info", 64, NODE},
        {"additional.context_id_info", 256, COMMUNICATION},
        {"additional.hccl_info", 256, COMMUNICATION},
        {"compact.memcpy_info", 64, RUNTIME},
        {"additional.msproftx", 256, 0},
    };
    static const char *const types[] = {"KERNEL_MIX_AIC", "FFTS_PLUS", "MEMCPY_ASYNC", "FLIP_TASK"};
    for (unsigned task = 0; task < 12; task++) {
        int64_t ns = 1000 * (task + 1);
        add_call(NODE, "launch", "op", ns, ns + 100);
        add_call(task % 2 ? COMMUNICATION : ACL, "master", "op", ns + 20, ns + 80);
        add_launch(types[task % 7 % COUNT_OF(types)], ns + 40, 1, task);
        add_run(1, task, ns + 200, ns + 400);
        add_sub_run(1, task, task % 3, ns + 220, ns + 380);
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            uint8_t *record =
                add_host_record(kinds[i].stem, kinds[i].size, kinds[i].level, ns + 40);
            for (size_t at = 24; at < kinds[i].size; at += 4) {
                record[at] = (uint8_t)random_between(random, 0, 2);
            }
        }
        uint8_t *counters = add_record("device_0/data/ffts_profile.data.0.slice_0", 128);
        put(counters, 0, 8, 40 | 0x6BD3 << 16 | UINT64_C(1) << 32 | (uint64_t)task << 48);
        put(counters, 20, 2, 4 << 13);
        put(counters, 32, 8, 1000);
        uint8_t *point = add_record("device_0/data/ts_track.data.0.slice_0", 40);
        put(point, 1, 3, (task % 2 ? 10 : 14) | 40 << 8);
        put(point, 8, 8, device_count(ns));
        put(point, 36, 2, 11);
    }
    put(add_record("device_0/data/lpmInfoConv.data.0.slice_0", 888), 0, 4, 3);
}

static void corrupt(struct random *random, struct buffer *file)
{
    if (file->size == 0) {
        return;
    }
    size_t at = (size_t)random_between(random, 0, (int64_t)file->size - 1);
    int64_t way = random_between(random, 0, 19);
    if (way == 0) {
        file->size = at;
    } else if (way < 8) {
        memset(file->data + at, 0xFF, (size_t)number_min(8, (int64_t)(file->size - at)));
    } else {
        file->data[at] = (char)random_next(random);
    }
}

Test(records, random_corruption_gives_a_sound_capture_or_an_error)
{
    struct random random = {2026};
    add_random_records(&random);
    size_t count = collector_file_count();
    struct buffer *originals = memory_new(count, sizeof *originals);
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&originals[i], buffer_text(collector_file_at(i)));
    }
    int read = 0;
    for (int round = 0; round < 200; round++) {
        for (size_t i = 0; i < count; i++) {
            struct buffer *file = collector_file_at(i);
            file->size = 0;
            buffer_add_text(file, buffer_text(&originals[i]));
            int64_t faults = random_between(&random, -4, 1) * (int64_t)(1 + file->size / 100);
            while (faults-- > 0) {
                corrupt(&random, file);
            }
        }
        const struct read_input *input = collector_finish();
        struct capture *capture = capture_new();
        struct error error = {0};
        if (prof_read_raw(input, capture, &error)) {
            read++;
            capture->summary.source = SOURCE_DB; /* So that the details decode it again. */
            prof_add_details(input, capture);
            capture_finish(capture);
        } else {
            cr_assert_str_not_empty(error.message);
        }
        capture_free(capture);
    }
    cr_assert_gt(read, 150);
    for (size_t i = 0; i < count; i++) {
        buffer_free(&originals[i]);
    }
    free(originals);
}

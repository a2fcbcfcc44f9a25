/* raw_device.c - a device's task log (stars_soc, or hwts on older chips), its trace points and its
 * core frequency. */
#include "decoder.h"
#include "frequency.h"

enum {
    STARS_TASK_START = 0,
    STARS_TASK_END = 1,
    STARS_SUB_TASK_START = 34,
    STARS_SUB_TASK_END = 35,
    TYPE_PLACE_HOLDER = 3,
    TYPE_EVENT_RECORD = 4,
    TAG_TRACE_POINT = 10,
    TAG_FLIP = 14,
    SAMPLES_PER_RECORD = 55,
    SAMPLES_OF_CORE_MHZ = 0
};

static const struct record_format log_format = {64, 2, DEVICE_MAGIC};
static const struct record_format track_format = {40, 2, 40, .magic_is_a_hint = true};
static const struct record_format power_format = {888};

struct log_reader {
    struct task_log *log;
    uint32_t device;
    bool has_wide_ids;
};

/* The two fields trade places and bits when the task id is too large for the hardware's own. */
void decoder_unpack_ids(const uint8_t *record, bool is_wide, unsigned task_type,
                        struct task_key *key)
{
    uint32_t a = record_u16(record, 4);
    uint32_t b = record_u16(record, 6);
    key->stream = a & (is_wide ? 0x7FFF : 0x7FF);
    key->task_id = b;
    if (is_wide) {
        if (a & 0x8000 && task_type != TYPE_PLACE_HOLDER && task_type != TYPE_EVENT_RECORD) {
            key->stream = b & 0x7FFF;
            key->task_id = (b & 0x8000) | (a & 0x7FFF);
        }
    } else if (a & 0x1000) {
        key->task_id = (a & 0xE000) | (b & 0x1FFF);
    } else if (a & 0x2000) {
        key->stream = b & 0x7FF;
        key->task_id = (b & 0xF000) | (a & 0xFFF);
    }
}

static void visit_stars(const uint8_t *record, void *context)
{
    struct log_reader *reader = context;
    unsigned kind = record[0] & 0x3F;
    struct run run = {.at = {record_u64(record, 8), {reader->device, .context = NO_INDEX}},
                      .type_table = NAMES_TASK_TYPE,
                      .type = record[1] >> 2,
                      .is_end = kind == STARS_TASK_END || kind == STARS_SUB_TASK_END};
    decoder_unpack_ids(record, reader->has_wide_ids, run.type, &run.at.key);
    if (kind == STARS_SUB_TASK_START || kind == STARS_SUB_TASK_END) {
        run.type_table = NAMES_SUB_TASK_TYPE;
        run.type = record[16];
        run.at.key.context = record_u16(record, 18);
        run.hardware_thread = record_u16(record, 22);
    } else if (kind != STARS_TASK_START && kind != STARS_TASK_END) {
        return;
    }
    array_add(&reader->log->runs, run);
}

static void visit_hwts(const uint8_t *record, void *context)
{
    struct log_reader *reader = context;
    unsigned kind = record[0] & 7;
    if (kind <= 1) {
        struct task_key key = {reader->device, record_u32(record, 16) & 0x7FF,
                               record_u16(record, 6), NO_INDEX};
        array_add(&reader->log->runs, (struct run){.at = {record_u64(record, 8), key},
                                                   .type_table = NAMES_HWTS_TASK_TYPE,
                                                   .type = record[1],
                                                   .is_end = kind == 1});
    }
}

static int order_tasks(const struct run *x, const struct run *y)
{
    int by_key = decoder_order_ids(&x->at.key, &y->at.key);
    return by_key ? by_key : COMPARE(x->hardware_thread, y->hardware_thread);
}

static int order_records(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct run *x = a;
    const struct run *y = b;
    int by_task = order_tasks(x, y);
    if (by_task) {
        return by_task;
    }
    return x->at.time != y->at.time ? COMPARE(x->at.time, y->at.time) : x->is_end - y->is_end;
}

/* An end closes the latest open start of its task. The starts stay, as runs, and the ends go. */
static void pair_records(struct task_log *log)
{
    struct run *runs = log->runs.items;
    sort_items(runs, log->runs.count, sizeof *runs, order_records, NULL);
    ARRAY(size_t) open = {0};
    size_t kept = 0;
    for (size_t i = 0; i < log->runs.count; i++) {
        struct run record = runs[i];
        if (open.count > 0 && order_tasks(&runs[*array_last(&open)], &record) != 0) {
            open.count = 0;
        }
        bool closes = record.is_end && open.count > 0;
        log->unpaired += closes ? -1 : 1;
        if (closes) {
            struct run *run = &runs[open.items[--open.count]];
            run->end = record.at.time;
            run->is_unfinished = false;
        } else if (!record.is_end) {
            record.end = record.at.time;
            record.is_unfinished = true;
            array_add(&open, kept);
            runs[kept++] = record;
        }
    }
    log->runs.count = kept;
    array_free(&open);
}

void decoder_read_task_log(const struct decoder *decoder, const struct side *side,
                           struct task_log *log)
{
    struct record_source source = decoder_source(decoder->profile, side);
    struct log_reader reader = {log, side->device, decoder->profile->has_wide_ids};
    records_read(&source, "stars_soc.data", &log_format, visit_stars, &reader);
    records_read(&source, "hwts.data", &log_format, visit_hwts, &reader);
    records_read(&source, "hwts.aiv_data", &log_format, visit_hwts, &reader);
    pair_records(log);
}

struct event_reader {
    struct profile *profile;
    struct side *side;
    struct flips *flips;
};

static void visit_track(const uint8_t *record, void *context)
{
    struct event_reader *reader = context;
    uint64_t time = record_u64(record, 8);
    uint32_t device = reader->side->device;
    uint32_t kind = record_u16(record, 36);
    if (record[1] == TAG_FLIP) {
        struct task_key key = {device, record_u16(record, 16), record_u16(record, 22)};
        array_add(&reader->flips->list,
                  (struct flip){{time, key}, record_u16(record, 18) != STREAM_DESTROYED});
    } else if (record[1] == TAG_TRACE_POINT && (kind == POINT_MARK || kind == POINT_RANGE)) {
        array_add(&reader->profile->mark_points,
                  (struct mark_point){.time_ns = counter_clock_ns(&reader->side->clock, time),
                                      .mark_id = (int64_t)(record_u64(record, 16) & INT64_MAX),
                                      .device = device,
                                      .stream = record_u32(record, 32) & 0x7FF,
                                      .task_id = record_u16(record, 34),
                                      .kind = kind});
    }
}

static void visit_power(const uint8_t *record, void *side)
{
    if (record_u32(record, 4) != SAMPLES_OF_CORE_MHZ) { /* The others are voltages. */
        return;
    }
    int64_t count = number_min(record_u32(record, 0), SAMPLES_PER_RECORD);
    for (int64_t i = 0; i < count; i++) {
        frequency_add(side, record_u64(record, 8 + 16 * i), record_u32(record, 16 + 16 * i));
    }
}

void decoder_read_device_events(struct decoder *decoder, struct side *side, struct flips *flips)
{
    struct record_source source = decoder_source(decoder->profile, side);
    struct event_reader reader = {decoder->profile, side, flips};
    records_read(&source, "ts_track.data", &track_format, visit_track, &reader);
    records_read(&source, "lpmInfoConv.data", &power_format, visit_power, side);
    records_read(&source, "lpmFreqConv.data", &power_format, visit_power, side); /* In 2025. */
}

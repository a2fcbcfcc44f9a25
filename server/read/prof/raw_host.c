/* raw_host.c - the host's calls (api_event) and launches (task_track, memcpy_info). */
#include <inttypes.h>
#include <stdio.h>

#include "decoder.h"

enum {
    HOST_MAGIC = 0x5A5A,
    RUNTIME_LEVEL = 5000
};

struct copy_record {
    uint64_t bytes_left;
    uint64_t bytes_per_task;
    uint32_t direction;
};

void decoder_read_host(struct decoder *decoder, const char *stem, size_t record_size,
                       record_visitor visit)
{
    struct record_source source = decoder_source(decoder->profile, &decoder->profile->folder->host);
    struct record_format format = {.size = record_size, .magic = HOST_MAGIC};
    for (int is_aging = 0; is_aging < 2; is_aging++) {
        char name[64];
        snprintf(name, sizeof name, "%s.%s", is_aging ? "aging" : "unaging", stem);
        decoder->is_aging = is_aging;
        records_read(&source, name, &format, visit, decoder);
    }
}

static void visit_id_width(const uint8_t *record, void *context)
{
    ((struct decoder *)context)->profile->has_wide_ids = record[24] == 1;
}

void decoder_read_id_width(struct decoder *decoder)
{
    decoder_read_host(decoder, "compact.expand_stream_spec", COMPACT_RECORD_BYTES, visit_id_width);
}

static void visit_call(const uint8_t *record, void *context)
{
    struct decoder *decoder = context;
    uint32_t level = record_u16(record, HEADER_LEVEL);
    uint32_t type = record_u32(record, HEADER_TYPE);
    uint64_t item = record_u64(record, 32);
    struct call call = {.start = record_u64(record, HEADER_TIME),
                        .end = record_u64(record, 24),
                        .connection_id = (int64_t)decoder->profile->calls.count,
                        .thread = record_u32(record, HEADER_THREAD),
                        .level = profile_level_of_number(level),
                        .mode = dictionary_type(&decoder->dictionary, level, type),
                        .id = dictionary_hash(&decoder->dictionary, 0)};
    call.level_name = call.level == LEVEL_OTHER
                          ? store_intern_format(decoder->store, "%" PRIu32, level)
                          : store_intern_string(decoder->store, profile_level_name(call.level));
    if (call.level == LEVEL_ACL) {
        call.id = call.mode;
        call.mode = names_intern(decoder->store, NAMES_ACL_MODE, type >> 16);
    }
    if (call.end == UINT64_MAX) { /* Half of a call. Its item is a model id, not a hash. */
        call.item = store_intern_format(decoder->store, "%" PRIu64, item);
        profile_add_half(decoder->profile, &call, record_u32(record, HEADER_LENGTH));
    } else {
        call.item = dictionary_hash(&decoder->dictionary, item);
        profile_add_call(decoder->profile, &call);
    }
}

void decoder_read_calls(struct decoder *decoder)
{
    decoder_read_host(decoder, "api_event.data", API_RECORD_BYTES, visit_call);
    for (enum call_level level = LEVEL_RUNTIME; level < LEVEL_COUNT; level++) {
        enclosing_build(&decoder->calls_at[level], decoder->profile, 1U << level);
    }
}

uint32_t decoder_owner(struct decoder *decoder, const uint8_t *record)
{
    enum call_level level = profile_level_of_number(record_u16(record, HEADER_LEVEL));
    uint32_t call =
        enclosing_innermost(&decoder->calls_at[level], record_u32(record, HEADER_THREAD),
                            record_u64(record, HEADER_TIME));
    decoder->details_without_call += call == NO_INDEX;
    return call;
}

static uint64_t moment_of(const uint8_t *record)
{
    const uint64_t moment[] = {record_u32(record, HEADER_THREAD), record_u64(record, HEADER_TIME)};
    return profile_hash(moment, sizeof moment);
}

static void visit_copy(const uint8_t *record, void *context)
{
    struct decoder *decoder = context;
    map_put(&decoder->copies, moment_of(record), (uint32_t)decoder->copy_records.count);
    array_add(&decoder->copy_records,
              (struct copy_record){
                  record_u64(record, 24), record_u64(record, 32),
                  names_intern(decoder->store, NAMES_COPY_DIRECTION, record_u16(record, 40))});
}

/* A large copy is split over several tasks, which all have its thread and time. */
static void take_copy_share(struct decoder *decoder, const uint8_t *record, struct launch *launch)
{
    uint32_t found = map_get(&decoder->copies, moment_of(record));
    if (found == NO_INDEX) {
        return;
    }
    struct copy_record *copy = &decoder->copy_records.items[found];
    bool is_split = copy->bytes_per_task > 0 && copy->bytes_per_task < copy->bytes_left;
    uint64_t share = is_split ? copy->bytes_per_task : copy->bytes_left;
    copy->bytes_left -= share;
    launch->copy_bytes = share <= INT64_MAX ? (int64_t)share : NO_VALUE;
    launch->copy_direction = copy->direction;
}

static void find_calls(const struct decoder *decoder, struct launch *launch)
{
    const struct enclosing *at = decoder->calls_at;
    uint32_t thread = launch->thread;
    uint64_t time = launch->at.time;
    launch->node = enclosing_innermost(&at[LEVEL_NODE], thread, time);
    launch->communication = enclosing_innermost(&at[LEVEL_COMMUNICATION], thread, time);
    launch->model = enclosing_innermost(&at[LEVEL_MODEL], thread, time);
    launch->launcher =
        launch->node != NO_INDEX ? launch->node : enclosing_outermost(&at[LEVEL_ACL], thread, time);
}

/* The body grew over the releases: 16 bytes in 2024, then the kernel's name, then its blocks. */
static void read_kernel_fields(struct decoder *decoder, const uint8_t *record,
                               struct launch *launch)
{
    uint32_t length = record_u32(record, HEADER_LENGTH);
    if (length >= 24 && record_u64(record, 40) != 0) {
        launch->kernel_name = dictionary_hash(&decoder->dictionary, record_u64(record, 40));
    }
    if (length == 40) {
        launch->block_count = record_u16(record, 48);
        launch->mix_ratio = record[52] & 7;
    }
}

static void visit_launch(const uint8_t *record, void *context)
{
    struct decoder *decoder = context;
    if (record_u16(record, 24) >> 12 != 0) {
        decoder->foreign_launches++;
        return;
    }
    struct launch launch = {
        .at = {.time = record_u64(record, HEADER_TIME),
               .key = {.device = record_u16(record, 24),
                       .stream = record_u16(record, 26),
                       .task_id = record_u16(record, 28),
                       .context = NO_INDEX,
                       .batch = record_u16(record, 30)}},
        .copy_bytes = NO_VALUE,
        .thread = record_u32(record, HEADER_THREAD),
        .type = dictionary_type(&decoder->dictionary, RUNTIME_LEVEL, record_u32(record, 32))};
    struct text type = store_text(decoder->store, launch.type);
    if (text_is(type, "MAINTENANCE")) {
        return;
    }
    if (text_is(type, "FLIP_TASK")) {
        array_add(&decoder->host_flips.list,
                  (struct flip){launch.at, launch.at.key.batch != STREAM_DESTROYED});
        return;
    }
    if (text_is(type, "MEMCPY_ASYNC")) {
        take_copy_share(decoder, record, &launch);
    }
    read_kernel_fields(decoder, record, &launch);
    find_calls(decoder, &launch);
    array_add(&decoder->launches, launch);
}

static void number_within_calls(struct decoder *decoder)
{
    struct map seen = {0};
    for (size_t i = 0; i < decoder->launches.count; i++) {
        struct launch *launch = &decoder->launches.items[i];
        if (launch->communication != NO_INDEX) {
            launch->place_in_call = map_get_or_put(&seen, launch->communication, 0);
            map_put(&seen, launch->communication, launch->place_in_call + 1);
        }
    }
    map_free(&seen);
}

void decoder_read_launches(struct decoder *decoder)
{
    decoder_read_host(decoder, "compact.memcpy_info", COMPACT_RECORD_BYTES, visit_copy);
    decoder_read_host(decoder, "compact.task_track", COMPACT_RECORD_BYTES, visit_launch);
    array_free(&decoder->copy_records);
    map_free(&decoder->copies);
    number_within_calls(decoder);
}

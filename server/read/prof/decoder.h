/* decoder.h - the state that the stages of the raw decoder share.
 *
 * The host logs calls, and separately each task that it hands to a device (a launch) and details
 * of operators. Only thread and time tie those to a call. The device logs starts and ends (a run),
 * and only stream and task id tie a run to its launch. */
#ifndef NPUSCOPE_READ_PROF_DECODER_H
#define NPUSCOPE_READ_PROF_DECODER_H

#include "dictionary.h"
#include "enclosing.h"
#include "names.h"
#include "npuscope/base/sort.h"

/* The common header of host records. */
enum {
    HEADER_LEVEL = 2,
    HEADER_TYPE = 4,
    HEADER_THREAD = 8,
    HEADER_LENGTH = 12,
    HEADER_TIME = 16
};

enum {
    API_RECORD_BYTES = 40,
    COMPACT_RECORD_BYTES = 64,
    ADDITIONAL_RECORD_BYTES = 256,
    DEVICE_MAGIC = 0x6BD3,
    STREAM_DESTROYED = 0xFFFF /* As the number of a flip. */
};

/* Leads the structs that get batch numbers. */
struct timed_key {
    uint64_t time; /* The counter of its side. */
    struct task_key key;
};

/* The moment at which a stream's task ids wrapped, or the stream was destroyed. */
struct flip {
    struct timed_key at;
    bool is_wrap;
};

struct flips {
    ARRAY(struct flip) list;
};

struct launch {
    struct timed_key at;
    int64_t copy_bytes;
    uint32_t copy_direction;
    uint32_t thread;
    uint32_t type;        /* String ids. */
    uint32_t kernel_name; /* Only newer collectors log it. */
    uint32_t block_count;
    uint32_t mix_ratio;

    /* Places in the profile's calls, or NO_INDEX. */
    uint32_t node;
    uint32_t communication;
    uint32_t launcher;
    uint32_t model;

    uint32_t place_in_call; /* Among the launches of its communication call. */
};

struct run {
    struct timed_key at; /* Its start. */
    uint64_t end;
    uint16_t hardware_thread;
    uint8_t type_table; /* enum name_table */
    uint8_t type;
    bool is_end; /* Only until starts and ends are paired. */
    bool is_unfinished;
};

struct task_log {
    ARRAY(struct run) runs;
    int64_t unpaired;
};

/* Detail records lead with detail_key(), and are sorted by it. */
static inline int64_t detail_key(uint32_t call, uint32_t part)
{
    return (int64_t)(map_pair(call, part) & INT64_MAX);
}

struct operator_record {
    int64_t key; /* With its name. */
    uint32_t op_type;
    uint32_t core_type;
    uint32_t detail; /* In the profile's details, once one has been made from it. */
    uint16_t block_count;
    uint16_t mix_ratio;
    bool uses_hf32;
    bool is_dynamic;
};

enum {
    TENSOR_BYTES = 44
};

struct tensor_record {
    int64_t key; /* With its operator's name. */
    uint8_t bytes[TENSOR_BYTES];
};

struct context_record {
    int64_t key; /* With 0. */
    uint32_t first;
    uint32_t last;
    uint32_t operator_name;
};

struct operation_record {
    int64_t key; /* With 0. */
    uint64_t group;
    int64_t element_count;
    uint32_t data_type;
    uint32_t algorithm;
};

struct transfer_record {
    int64_t key; /* With its context. */
    uint64_t group;
    uint32_t rank_count;
    struct transfer transfer;
};

struct mark_piece {
    uint64_t mark_id;
    uint32_t number;
    uint8_t record[ADDITIONAL_RECORD_BYTES];
};

/* A finished run of a launch that has both a node call and a communication call. */
struct step {
    int64_t start_ns;
    int64_t duration_ns;
    struct task_key key;
    uint32_t launch;
    uint32_t replay; /* 0 for the launch's first run. */
    uint32_t model_id;
};

struct decoder {
    struct profile *profile;
    struct store *store;
    struct dictionary dictionary;
    struct enclosing calls_at[LEVEL_COUNT];
    struct buffer scratch;
    bool is_aging; /* Of the stream that is being read. */

    ARRAY(struct launch) launches;
    struct flips host_flips;
    struct map copies; /* Thread and time, to `copy_records`. */
    ARRAY(struct copy_record) copy_records;
    ARRAY(struct operator_record) operators;
    ARRAY(struct tensor_record) tensors;
    ARRAY(struct context_record) contexts;
    ARRAY(struct operation_record) operations;
    ARRAY(struct transfer_record) transfers;
    ARRAY(struct mark_piece) mark_pieces;
    ARRAY(struct step) steps;

    int64_t details_without_call;
    int64_t foreign_launches;
};

/* The records with keys from `first_key` to `last_key`. */
struct record_range {
    size_t first;
    size_t count;
};

struct record_range decoder_range(const void *items, size_t count, size_t item_size,
                                  int64_t first_key, int64_t last_key);

/* The records in `array` of one part of a call, and those of the whole call. */
#define records_of_part(array, call, part)                                                         \
    decoder_range((array)->items, (array)->count, sizeof *(array)->items, detail_key(call, part),  \
                  detail_key(call, part))
#define records_of_call(array, call)                                                               \
    decoder_range((array)->items, (array)->count, sizeof *(array)->items, detail_key(call, 0),     \
                  detail_key(call, UINT32_MAX))

#define sort_details(array)                                                                        \
    sort_items((array)->items, (array)->count, sizeof *(array)->items, sort_by_leading_int64, NULL)

static inline const struct call *decoder_call(const struct decoder *decoder, uint32_t call)
{
    return &decoder->profile->calls.items[call];
}

static inline struct record_source decoder_source(const struct profile *profile,
                                                  const struct side *side)
{
    return (struct record_source){profile->folder, side, profile->store};
}

/* raw.c */

/* Whether a device's records are in a format that is known, and can be timed. */
bool decoder_can_read(const struct prof_folder *folder, const struct side *device);

/* raw_host.c */

/* Reads the streams `unaging.<stem>` and `aging.<stem>`. The visitor's context is the decoder. */
void decoder_read_host(struct decoder *decoder, const char *stem, size_t record_size,
                       record_visitor visit);
void decoder_read_id_width(struct decoder *decoder);
void decoder_read_calls(struct decoder *decoder);
void decoder_read_launches(struct decoder *decoder);

/* The innermost call of the record's own level. Counts a record that has none. */
uint32_t decoder_owner(struct decoder *decoder, const uint8_t *record);

/* raw_details.c */
void decoder_read_details(struct decoder *decoder);

/* The place in the profile's details of a launch's kernel; NO_INDEX if it is none. `operator_name`
 * is that of a sub-task's context record, else 0. */
uint32_t decoder_describe_kernel(struct decoder *decoder, const struct launch *launch,
                                 uint32_t operator_name);

/* raw_marks.c */
void decoder_read_marks(struct decoder *decoder);

/* raw_device.c */

/* Fills in the stream and task id of a record that starts as those of stars_soc do. */
void decoder_unpack_ids(const uint8_t *record, bool is_wide, unsigned task_type,
                        struct task_key *key);
void decoder_read_task_log(const struct decoder *decoder, const struct side *side,
                           struct task_log *log);

/* Reads a device's flips, mark points and core frequencies. */
void decoder_read_device_events(struct decoder *decoder, struct side *side, struct flips *flips);

/* raw_batches.c */

/* Orders by everything but the batch. */
int decoder_order_ids(const struct task_key *x, const struct task_key *y);

/* Sorts `items`, which lead with a struct timed_key, by device, stream and time, and gives each
 * its batch. */
void decoder_number_batches(void *items, size_t count, size_t item_size, struct flips *flips);

/* raw_join.c: fills the profile's tasks and the decoder's steps. */
void decoder_join(struct decoder *decoder);

/* raw_collectives.c */
void decoder_read_collective_details(struct decoder *decoder);
void decoder_make_collectives(struct decoder *decoder);

#endif

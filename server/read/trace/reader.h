/* reader.h - the state of reading one trace, shared by the files of this folder.
 *
 * Metadata and the time base can come after the events they describe. So events are first kept as
 * they stand, and what depends on a name or on the base is settled at the end. */
#ifndef NPUSCOPE_READ_TRACE_READER_H
#define NPUSCOPE_READ_TRACE_READER_H

#include "event.h"
#include "npuscope/base/map.h"
#include "npuscope/model/builder.h"

/* The args that the model needs. */
enum known_arg {
    ARG_SEQUENCE_NUMBER,
    ARG_FORWARD_THREAD,
    ARG_CORRELATION_ID,
    ARG_CONNECTION_ID,
    ARG_LEVEL,
    ARG_EVENT_TYPE,
    ARG_TASK_TYPE,
    ARG_MODEL_ID,
    ARG_PHYSIC_STREAM_ID,
    ARG_STREAM_ID,
    ARG_TASK_ID,
    ARG_SUBTASK_ID,
    ARG_DATA_TYPE,
    ARG_ALGORITHM,
    ARG_COUNT,
    ARG_RANK_SIZE,
    ARG_TRANSPORT,
    ARG_LINK,
    ARG_SIZE,
    ARG_SRC_RANK,
    ARG_DST_RANK,
    ARG_CORRELATION,
    ARG_DEVICE,
    ARG_STREAM,
    KNOWN_ARG_COUNT
};

/* NULL for one that the event lacks. */
struct known_args {
    const struct json_token *values[KNOWN_ARG_COUNT];
};

/* Neighbouring events mostly repeat these texts, and comparing is cheaper than looking up. */
struct recent {
    char text[40];
    size_t size; /* 0 when nothing is held. */
    uint32_t id;
};

/* A `B` event that waits for its `E`. */
struct open_slice {
    char *text;
    int64_t start_ns;
    uint32_t track;
    uint32_t outer; /* The one below it on its track, or NO_INDEX. */
};

enum {
    ARG_SLOT_COUNT = 256
};

struct reader {
    struct capture *capture;
    const char *file;
    int64_t offset; /* Of the current event. */
    int64_t events;
    int64_t base_ns;
    int64_t last_ns;
    struct buffer scratch;
    struct buffer series_name;
    struct recent process;
    struct recent track;
    struct recent category;
    enum role category_role;
    uint8_t arg_slots[ARG_SLOT_COUNT]; /* A hash table of known_arg + 1. */

    ARRAY(struct open_slice) open_slices;
    struct map innermost_open; /* By track: an index into `open_slices`, plus one. */

    /* Rows for slices that look like communication, in order of slice. Until their tracks are
     * known, a task's `collective` is its slice. */
    ARRAY(struct collective) collectives;
    ARRAY(struct collective_task) tasks;
};

/* events.c: puts one event into the capture. */
void reader_add_event(void *context, const struct event *event, int64_t offset, bool non_finite);
void reader_close_open_slices(struct reader *reader);

/* roles.c: what a slice is, going by its category and args. */
void roles_prepare(struct reader *reader);
enum role roles_of_category(struct text category);
/* Sets the role of the slice that is about to be added, adds its typed rows, and returns its key.
 */
int64_t roles_classify(struct reader *reader, const struct event *event, struct slice *slice);

/* ascend.c: what follows from the names of processes and tracks. */
void ascend_settle(struct reader *reader);

/* kineto.c */
void kineto_read_distributed_info(struct capture *capture, struct text json);
void kineto_add_collectives(struct capture *capture);
void kineto_add_memory_records(struct capture *capture);

static inline uint32_t reader_intern(struct reader *reader, const struct json_token *token)
{
    return token && token->kind != JSON_KIND_NULL
               ? store_intern(reader->capture->store, json_token_text(token, &reader->scratch))
               : 0;
}

#endif

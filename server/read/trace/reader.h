/* reader.h - the state of reading one trace, shared by the files of this folder.
 *
 * Metadata and the time base can come after the events they describe. So events are first kept as
 * they stand, and what depends on a name or on the base is settled at the end. */
#ifndef NPUSCOPE_READ_TRACE_READER_H
#define NPUSCOPE_READ_TRACE_READER_H

#include "event.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/warning.h"
#include "open_slices.h"

/* A short text that was seen lately. Events mostly repeat theirs, and comparing is cheaper than
 * looking up. Those of an event are padded, so they can be compared in whole vectors. */
struct recent {
    char text[2 * VECTOR_BYTES];
    uint32_t size_plus_one; /* 0 when nothing is held. */
    uint32_t id;
};

static inline bool recent_is(const struct recent *recent, struct text text)
{
    return text.size + 1 == recent->size_plus_one &&
           (text.size == 0 || vector_equals(recent->text, text.data, text.size));
}

static inline void recent_set(struct recent *recent, struct text text, uint32_t id)
{
    recent->id = id;
    recent->size_plus_one = text.size <= sizeof recent->text ? (uint32_t)text.size + 1 : 0;
    if (text.size > 0) {
        memcpy(recent->text, text.data, sizeof recent->text);
    }
}

/* A counter series that was seen lately, by the texts that name it. */
struct recent_series {
    struct recent name;
    struct recent key;
    struct recent label;
    uint32_t process;
    uint32_t track;
};

struct recent_track {
    struct recent tid;
    uint32_t process;
};

struct recent_category {
    struct recent name;
    enum role role;
};

enum {
    FEW_BITS = 5,
    RECENT_BITS = 10
};

struct reader {
    struct capture *capture;
    const char *file;
    int64_t offset; /* Of the current event. */
    int64_t events;
    int64_t base_ns;
    int64_t last_ns;
    bool has_stacks; /* In the args of an operator. */
    bool has_shapes;
    struct buffer scratch;
    struct buffer series_name;
    struct recent processes[1 << FEW_BITS]; /* Each by a hash. */
    struct recent_track tracks[1 << FEW_BITS];
    struct recent_category categories[1 << FEW_BITS];
    enum role category_role;      /* Of the current event. */
    struct recent_series *series; /* 1 << RECENT_BITS of them, by a hash. */

    struct open_slices open_slices;
    struct event begin; /* That of the slice which is being closed. */

    /* Rows for slices that look like communication, in order of slice. Until their tracks are
     * known, a task's `collective` is its slice. */
    ARRAY(struct collective) collectives;
    ARRAY(struct collective_task) tasks;
};

/* events.c: puts events into the capture, which it borrows. */
void reader_start(struct reader *reader, struct capture *capture);
void reader_free(struct reader *reader);
void reader_add_event(void *context, const struct event *event, int64_t offset, bool non_finite);
void reader_close_open_slices(struct reader *reader);

/* Of the current event, as an index into the capture's processes. */
uint32_t reader_process(struct reader *reader, const struct event *event);
void reader_warn(struct reader *reader, enum warning_code code, const char *message);

/* counters.c */
void counters_add_event(struct reader *reader, const struct event *event, int64_t time_ns,
                        bool non_finite);

/* roles.c: what a slice is, going by its category and args. */
enum role roles_of_category(struct text category);

/* For the slice that is about to be added: sets its role, adds its typed rows, returns its key. */
int64_t roles_classify(struct reader *reader, const struct event *event, struct slice *slice);

/* ascend.c: what follows from the names of processes and tracks. */
void ascend_settle(struct reader *reader);

/* kineto.c */
void kineto_read_distributed_info(struct capture *capture, struct text json);
void kineto_read_devices(struct capture *capture, struct text value);
void kineto_add_collectives(struct capture *capture);
void kineto_add_memory_records(struct capture *capture);

static inline uint32_t reader_intern(struct reader *reader, const struct json_token *token)
{
    return token && token->kind != JSON_KIND_NULL
               ? store_intern(reader->capture->store, json_token_text(token, &reader->scratch))
               : 0;
}

#endif

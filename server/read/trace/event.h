/* event.h - one trace event, split into tokens that point into its text. */
#ifndef NPUSCOPE_READ_TRACE_EVENT_H
#define NPUSCOPE_READ_TRACE_EVENT_H

#include "npuscope/base/array.h"
#include "npuscope/base/json_scan.h"

enum field {
    FIELD_PH,
    FIELD_NAME,
    FIELD_CAT,
    FIELD_PID,
    FIELD_TID,
    FIELD_TS,
    FIELD_DUR,
    FIELD_ID,
    FIELD_BP,
    FIELD_ARGS,
    FIELD_OTHER,
    FIELD_COUNT
};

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
    ARG_SERIES_ID,
    ARG_CALL_STACK,
    ARG_INPUT_DIMS,
    ARG_COLLECTIVE_NAME,
    ARG_OTHER,
    KNOWN_ARG_COUNT
};

struct event_arg {
    struct json_token key;
    struct json_token value;
};

/* What stood between a comma or brace and a value, such as ` "name": `. */
struct lead {
    char text[2 * VECTOR_BYTES];
    uint8_t size; /* 0 if it was too long to keep. */
    uint8_t key_offset;
    uint8_t key_size;
    uint8_t meaning; /* An enum field, or in args an enum known_arg. */
    uint8_t next;    /* The lead that came after it last time. */
};

enum {
    LEAD_COUNT = 128
};

/* By a hash of the key. The first is no lead: its `next` is the one that opens an object. */
struct leads {
    struct lead items[LEAD_COUNT + 1];
};

/* Zeroed before its first use. Use one for many events: it learns the order of their keys. */
struct event {
    struct text text;
    unsigned present; /* One bit for each field. */
    struct json_token fields[FIELD_COUNT];
    ARRAY(struct event_arg) args; /* The members of `args`, if that is an object. */
    unsigned present_args;        /* One bit for each known arg. */
    uint32_t arg_places[KNOWN_ARG_COUNT];
    struct leads field_leads;
    struct leads arg_leads;
};

/* Scans the object at `*at`, as json_scan_value() does. */
bool event_scan(const char **at, int levels, struct event *event);

/* An absent field has the kind JSON_KIND_ABSENT and no text. */
static inline const struct json_token *event_field(const struct event *event, enum field field)
{
    static const struct json_token absent;
    return event->present & 1U << field ? &event->fields[field] : &absent;
}

/* NULL for one that the event lacks. */
static inline const struct event_arg *event_arg(const struct event *event, enum known_arg arg)
{
    return event->present_args & 1U << arg ? &event->args.items[event->arg_places[arg]] : NULL;
}

#endif

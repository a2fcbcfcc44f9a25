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

struct event_arg {
    struct json_token key;
    struct json_token value;
};

struct event {
    struct text text;
    unsigned present; /* One bit for each field. */
    struct json_token fields[FIELD_COUNT];
    ARRAY(struct event_arg) args; /* The members of `args`, if that is an object. */
};

/* Scans the object at `*at`, as json_scan_value() does. */
bool event_scan(const char **at, struct event *event);

/* An absent field has the kind JSON_KIND_ABSENT and no text. */
static inline const struct json_token *event_field(const struct event *event, enum field field)
{
    static const struct json_token absent;
    return event->present & 1U << field ? &event->fields[field] : &absent;
}

#endif

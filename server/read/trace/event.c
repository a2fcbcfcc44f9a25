/* The hottest loop in the program: every byte of a trace passes through it once. */
#include "event.h"

#define KEY(a, b, c, d)                                                                            \
    ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

static inline enum field field_of(struct text key)
{
    if (key.size - 2 > 2) {
        return FIELD_OTHER;
    }
    const unsigned char *bytes = (const unsigned char *)key.data;
    /* A short key is told by its closing quote. */
    switch (KEY(bytes[0], bytes[1], bytes[2], key.size == 2 ? 0 : bytes[3])) {
    case KEY('p', 'h', '"', 0):
        return FIELD_PH;
    case KEY('t', 's', '"', 0):
        return FIELD_TS;
    case KEY('i', 'd', '"', 0):
        return FIELD_ID;
    case KEY('b', 'p', '"', 0):
        return FIELD_BP;
    case KEY('c', 'a', 't', '"'):
        return FIELD_CAT;
    case KEY('p', 'i', 'd', '"'):
        return FIELD_PID;
    case KEY('t', 'i', 'd', '"'):
        return FIELD_TID;
    case KEY('d', 'u', 'r', '"'):
        return FIELD_DUR;
    case KEY('n', 'a', 'm', 'e'):
        return FIELD_NAME;
    case KEY('a', 'r', 'g', 's'):
        return FIELD_ARGS;
    default:
        return FIELD_OTHER;
    }
}

static inline bool scan_args(const char **at, struct event *event)
{
    const char *start = *at;
    event->args.count = 0;
    for (bool first = true;; first = false) {
        array_reserve(&event->args, event->args.count + 1);
        struct event_arg *arg = &event->args.items[event->args.count];
        enum json_step step = json_scan_member(at, first, &arg->key);
        if (step != JSON_STEP_MORE) {
            event->fields[FIELD_ARGS] =
                (struct json_token){{start, (size_t)(*at - start)}, JSON_KIND_OBJECT, false};
            return step == JSON_STEP_DONE;
        }
        if (!json_scan_value(at, 2, &arg->value)) {
            return false;
        }
        event->args.count++;
    }
}

__attribute__((flatten)) bool event_scan(const char **at, struct event *event)
{
    const char *next = *at;
    unsigned present = 0;
    enum json_step step;
    struct json_token key;
    event->args.count = 0;
    for (bool first = true; (step = json_scan_member(&next, first, &key)) == JSON_STEP_MORE;
         first = false) {
        enum field field = field_of(key.text);
        present |= 1U << field;
        if (field == FIELD_ARGS && *next == '{'
                ? !scan_args(&next, event)
                : !json_scan_value(&next, 1, &event->fields[field])) {
            break;
        }
    }
    event->present = present;
    event->text = (struct text){*at, (size_t)(next - *at)};
    *at = next;
    return step == JSON_STEP_DONE;
}

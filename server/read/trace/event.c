/* The hottest loop in the program: every byte of a trace passes through it once.
 *
 * Neighbouring events mostly have the same keys in the same order. So each key is first guessed
 * from the one before it, and checked with one comparison that the processor need not wait for.
 * Only after a wrong guess is a key scanned and looked up. */
#include "event.h"

enum {
    MAX_PROBES = 8
};

static const char *const field_names[FIELD_OTHER] = {
    [FIELD_PH] = "ph",   [FIELD_NAME] = "name", [FIELD_CAT] = "cat", [FIELD_PID] = "pid",
    [FIELD_TID] = "tid", [FIELD_TS] = "ts",     [FIELD_DUR] = "dur", [FIELD_ID] = "id",
    [FIELD_BP] = "bp",   [FIELD_ARGS] = "args",
};

static const char *const arg_names[ARG_OTHER] = {
    [ARG_SEQUENCE_NUMBER] = "Sequence number",
    [ARG_FORWARD_THREAD] = "Fwd thread id",
    [ARG_CORRELATION_ID] = "correlation_id",
    [ARG_CONNECTION_ID] = "connection_id",
    [ARG_LEVEL] = "level",
    [ARG_EVENT_TYPE] = "event_type",
    [ARG_TASK_TYPE] = "Task Type",
    [ARG_MODEL_ID] = "Model Id",
    [ARG_PHYSIC_STREAM_ID] = "Physic Stream Id",
    [ARG_STREAM_ID] = "Stream Id",
    [ARG_TASK_ID] = "Task Id",
    [ARG_SUBTASK_ID] = "Subtask Id",
    [ARG_DATA_TYPE] = "data_type",
    [ARG_ALGORITHM] = "alg_type",
    [ARG_COUNT] = "count",
    [ARG_RANK_SIZE] = "rank_size",
    [ARG_TRANSPORT] = "transport type",
    [ARG_LINK] = "link type",
    [ARG_SIZE] = "size(Byte)",
    [ARG_SRC_RANK] = "src rank",
    [ARG_DST_RANK] = "dst rank",
    [ARG_CORRELATION] = "correlation",
    [ARG_DEVICE] = "device",
    [ARG_STREAM] = "stream",
    [ARG_SERIES_ID] = "acc_id",
    [ARG_CALL_STACK] = "Call stack",
    [ARG_INPUT_DIMS] = "Input Dims",
    [ARG_COLLECTIVE_NAME] = "Collective name",
};

/* The place in one object: `lead` is that of the member at hand, which has the key `key`. */
struct walk {
    struct leads *leads;
    struct lead *lead;
    struct json_token key;
};

static uint8_t meaning_of(struct text key, bool is_arg)
{
    const char *const *names = is_arg ? arg_names : field_names;
    uint8_t count = is_arg ? ARG_OTHER : FIELD_OTHER;
    uint8_t meaning = 0;
    while (meaning < count && (*names[meaning] != *key.data || !text_is(key, names[meaning]))) {
        meaning++;
    }
    return meaning;
}

static inline bool lead_is_at(const struct lead *lead, const char *at)
{
    return lead->size > 0 && vector_equals(lead->text, at, lead->size);
}

/* After a wrong guess: finds the lead from `start` to `value`, or learns it. */
__attribute__((noinline)) static uint8_t find_lead(struct leads *leads, const char *start,
                                                   const char *value, struct json_token key,
                                                   bool is_arg)
{
    size_t hash = text_hash(key.text);
    uint8_t index = 0;
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        index = 1 + (hash + probe) % LEAD_COUNT;
        if (lead_is_at(&leads->items[index], start)) {
            return index;
        }
        if (leads->items[index].size == 0) {
            break;
        }
    }
    struct lead *lead = &leads->items[index];
    memcpy(lead->text, start, sizeof lead->text);
    bool fits = (size_t)(value - start) <= sizeof lead->text && !key.escaped;
    lead->size = fits ? (uint8_t)(value - start) : 0;
    lead->key_offset = (uint8_t)(key.text.data - start);
    lead->key_size = (uint8_t)key.text.size;
    lead->meaning = meaning_of(key.text, is_arg);
    return index;
}

/* As json_scan_member(). */
static inline enum json_step step_to_member(const char **at, bool first, bool is_arg,
                                            struct walk *walk)
{
    const char *start = *at + 1;
    if (!first && **at == '}') {
        *at = start;
        return JSON_STEP_DONE;
    }
    struct lead *guess = &walk->leads->items[walk->lead->next];
    if (__builtin_expect((first || **at == ',') && lead_is_at(guess, start), 1)) {
        walk->lead = guess;
        walk->key = (struct json_token){
            {start + guess->key_offset, guess->key_size}, JSON_KIND_STRING, false};
        *at = json_skip_space(start + guess->size);
        return JSON_STEP_MORE;
    }
    start = json_skip_space(*at) + 1;
    enum json_step step = json_scan_member(at, first, &walk->key);
    if (step == JSON_STEP_MORE) {
        uint8_t index = find_lead(walk->leads, start, *at, walk->key, is_arg);
        walk->lead->next = index;
        walk->lead = &walk->leads->items[index];
    }
    return step;
}

static inline bool scan_args(const char **at, int levels, struct event *event)
{
    const char *start = *at;
    struct walk walk = {&event->arg_leads, event->arg_leads.items};
    unsigned present = 0;
    size_t count = 0;
    enum json_step step = step_to_member(at, true, true, &walk);
    for (; step == JSON_STEP_MORE; step = step_to_member(at, false, true, &walk)) {
        array_reserve(&event->args, count + 1);
        struct event_arg *arg = &event->args.items[count];
        arg->key = walk.key;
        present |= 1U << walk.lead->meaning;
        event->arg_places[walk.lead->meaning] = (uint32_t)count++;
        if (!json_scan_value(at, levels - 1, &arg->value)) {
            return false;
        }
    }
    event->args.count = count;
    event->present_args = present;
    event->fields[FIELD_ARGS] =
        (struct json_token){{start, (size_t)(*at - start)}, JSON_KIND_OBJECT, false};
    return step == JSON_STEP_DONE;
}

__attribute__((flatten)) bool event_scan(const char **at, int levels, struct event *event)
{
    const char *next = *at;
    struct walk walk = {&event->field_leads, event->field_leads.items};
    unsigned present = 0;
    event->args.count = 0;
    event->present_args = 0;
    enum json_step step = step_to_member(&next, true, false, &walk);
    for (; step == JSON_STEP_MORE; step = step_to_member(&next, false, false, &walk)) {
        enum field field = walk.lead->meaning;
        present |= 1U << field;
        if (field == FIELD_ARGS && *next == '{'
                ? !scan_args(&next, levels - 1, event)
                : !json_scan_value(&next, levels - 1, &event->fields[field])) {
            break;
        }
    }
    if (event->args.count > 0 && event->fields[FIELD_ARGS].kind != JSON_KIND_OBJECT) {
        event->args.count = event->present_args = 0; /* A second `args` replaced the object. */
    }
    event->present = present;
    event->text = (struct text){*at, (size_t)(next - *at)};
    *at = next;
    return step == JSON_STEP_DONE;
}

/* Counter events. Each number in their args is a sample of a series, which is named after the
 * event, the number's key and a label. */
#include "reader.h"

enum {
    MAX_NAME_GROWTH = 64 /* How many times its own size the names of an event's series may take. */
};

/* "HBM 0/Read" with the key "Read(MB/s)" becomes "HBM 0/Read (MB/s)". */
static void add_series_key(struct buffer *name, struct text key)
{
    const char *bracket = key.size ? memchr(key.data, '(', key.size) : NULL;
    size_t stem = bracket ? (size_t)(bracket - key.data) : key.size;
    bool repeats = name->size >= stem && stem > 0 &&
                   memcmp(name->data + name->size - stem, key.data, stem) == 0;
    if (repeats && bracket) {
        buffer_add_char(name, ' ');
        buffer_add_text(name, text_skip(key, stem));
    } else if (!text_is(key, "value") && !text_equals(key, buffer_text(name))) {
        buffer_add_string(name, " (");
        buffer_add_text(name, key);
        buffer_add_char(name, ')');
    }
}

static void add_series_label(struct reader *reader, const struct json_token *label)
{
    if (label->text.size > 0) {
        buffer_add_string(&reader->series_name, " #");
        buffer_add_text(&reader->series_name, json_token_text(label, &reader->scratch));
    }
}

static inline uint64_t mix_text(uint64_t hash, struct text text)
{
    /* Names differ in their first or last bytes, or both. The text is padded. */
    uint64_t first = 0;
    uint64_t last = 0;
    if (text.size >= sizeof first) {
        memcpy(&first, text.data, sizeof first);
        memcpy(&last, text.data + text.size - sizeof last, sizeof last);
    }
    for (size_t i = 0; text.size < sizeof first && i < text.size; i++) {
        first = first << 8 | (unsigned char)text.data[i];
    }
    hash = (hash ^ first) * UINT64_C(0x9E3779B97F4A7C15);
    return (hash ^ hash >> 32 ^ last) * UINT64_C(0x9E3779B97F4A7C15);
}

static uint32_t find_series(struct reader *reader, uint32_t process, const struct json_token *name,
                            const struct json_token *key, const struct json_token *label)
{
    if (!reader->series) {
        reader->series = memory_new(1 << RECENT_BITS, sizeof *reader->series);
    }
    uint64_t hash = mix_text(mix_text(process + key->text.size, name->text), label->text);
    struct recent_series *recent = &reader->series[hash >> (64 - RECENT_BITS)];
    if (recent->process != process || !recent_is(&recent->name, name->text) ||
        !recent_is(&recent->key, key->text) || !recent_is(&recent->label, label->text)) {
        struct buffer *whole = &reader->series_name;
        whole->size = 0;
        buffer_add_text(whole, json_token_text(name, &reader->scratch));
        add_series_key(whole, json_token_text(key, &reader->scratch));
        add_series_label(reader, label);
        recent_set(&recent->name, name->text, 0);
        recent_set(&recent->key, key->text, 0);
        recent_set(&recent->label, label->text, 0);
        recent->process = process;
        recent->track = builder_counter(reader->capture, process, buffer_text(whole));
    }
    return recent->track;
}

void counters_add_event(struct reader *reader, const struct event *event, int64_t time_ns,
                        bool non_finite)
{
    const struct event_arg *series_id = event_arg(event, ARG_SERIES_ID);
    const struct json_token *label = series_id ? &series_id->value : event_field(event, FIELD_ID);
    const struct json_token *name = event_field(event, FIELD_NAME);
    if ((name->text.size + label->text.size) * event->args.count >
        MAX_NAME_GROWTH * event->text.size) {
        reader_warn(reader, WARNING_INVALID_EVENT,
                    "Counter events with both a very long name and very many args were skipped.");
        return;
    }
    uint32_t process = reader_process(reader, event);
    int64_t samples = 0;
    for (size_t i = 0; i < event->args.count; i++) {
        const struct event_arg *arg = &event->args.items[i];
        double value;
        if (arg != series_id && number_parse_real(arg->value.text, &value)) {
            uint32_t track = find_series(reader, process, name, &arg->key, label);
            builder_add_sample(reader->capture, track, time_ns, value);
            samples++;
        }
    }
    if (samples > 0) {
        /* An event counts as one sample, however many series it feeds. */
        reader->capture->summary.counter_samples -= samples - 1;
    } else if (!non_finite) {
        reader_warn(reader, WARNING_INVALID_EVENT, "Counter events with no number were skipped.");
    }
}

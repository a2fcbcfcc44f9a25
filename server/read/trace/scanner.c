#include "scanner.h"

#include "npuscope/base/progress.h"
#include "npuscope/base/stream.h"
#include "npuscope/model/warning.h"
#include "prefetch.h"

enum {
    CUT_BYTES = 16,         /* A fault this near the end may be a token that was cut in two. */
    TAIL_BYTES = 128 << 10, /* How much may follow the events and still be found after damage. */
};

struct scanner {
    const struct scanner_client *client;
    struct stream *stream;
    struct prefetch *prefetch;
    bool has_all;   /* `end` is the end of the file. */
    const char *at; /* In the part that was taken last, or in `joined`. */
    const char *end;
    int64_t end_offset;
    struct buffer joined;
    const struct shard *shard; /* Of the part that `at` is in; may be NULL. */
    bool in_object;            /* The events are the `traceEvents` of an object. */
    int64_t no_closer_before;  /* The offset up to which no `]` can end the events. */
    struct event event;
    struct buffer mended;
    struct json_repairs repairs;
};

static int64_t offset_of(const struct scanner *scanner)
{
    return scanner->end_offset - (scanner->end - scanner->at);
}

static void warn(const struct scanner *scanner, enum warning_code code, int64_t offset,
                 const char *what)
{
    warning_add(scanner->client->store, code, 1, scanner->client->file, offset, "%s", what);
}

static bool has_more(const struct scanner *scanner)
{
    return !scanner->has_all;
}

static struct prefetch_part take_part(struct scanner *scanner)
{
    struct prefetch_part part = prefetch_take(scanner->prefetch);
    scanner->shard = NULL;
    scanner->has_all = part.is_last;
    scanner->end_offset += (int64_t)part.size;
    progress_report(scanner->client->first_fraction +
                    scanner->client->fraction_span * part.progress);
    return part;
}

/* Drops what lies before `at` and reads on. A short rest goes in front of the next part, which is
 * then scanned where it lies. A long one is joined with as much again. */
static void read_more(struct scanner *scanner)
{
    struct buffer *joined = &scanner->joined;
    size_t kept = (size_t)(scanner->end - scanner->at);
    joined->size = 0;
    memmove(buffer_room(joined, kept), scanner->at, kept);
    joined->size = kept;
    if (kept <= PREFETCH_MARGIN_BYTES) {
        struct prefetch_part part = take_part(scanner);
        scanner->at = memcpy(part.data - kept, joined->data, kept);
        scanner->end = part.data + part.size;
        scanner->shard = part.shard;
        return;
    }
    while (has_more(scanner) && joined->size < 2 * kept) {
        struct prefetch_part part = take_part(scanner);
        buffer_add(joined, part.data, part.size);
    }
    json_pad(joined);
    scanner->at = joined->data;
    scanner->end = joined->data + joined->size;
}

/* Skips white space. False at the end of the file. */
static inline bool advance(struct scanner *scanner)
{
    while ((scanner->at = json_skip_space(scanner->at)) == scanner->end && has_more(scanner)) {
        read_more(scanner);
    }
    return scanner->at < scanner->end;
}

enum outcome {
    WHOLE,
    BROKEN,
    CUT, /* The file ends inside it. */
    TOO_LARGE
};

/* Copies the value at `at` into `mended`, reading on as far as it goes. `stop` gets its end. */
static enum outcome mend_value(struct scanner *scanner, const char **stop)
{
    for (;;) {
        *stop = scanner->at;
        bool whole = json_repair(stop, scanner->end, scanner->client->limits.max_depth,
                                 &scanner->mended, &scanner->repairs);
        if ((size_t)(*stop - scanner->at) > scanner->client->limits.max_bytes) {
            return TOO_LARGE;
        }
        if (scanner->end - *stop >= CUT_BYTES || !has_more(scanner)) {
            return whole ? WHOLE : *stop >= scanner->end ? CUT : BROKEN;
        }
        read_more(scanner);
    }
}

static enum outcome mend_event(struct scanner *scanner, const char **stop)
{
    enum outcome outcome = mend_value(scanner, stop);
    const char *mended = scanner->mended.data;
    return outcome == WHOLE &&
                   !event_scan(&mended, scanner->client->limits.max_depth, &scanner->event)
               ? BROKEN
               : outcome;
}

/* Scans the object at `at` into `event`, leaving `at` where it is. */
static inline enum outcome scan_event(struct scanner *scanner, const char **stop)
{
    const struct event_limits *limits = &scanner->client->limits;
    scanner->repairs = (struct json_repairs){0};
    for (*stop = scanner->at; !event_scan(stop, limits->max_depth, &scanner->event);
         *stop = scanner->at) {
        /* Mending drops white space, so it is not for an event that only lies across two parts. */
        if (scanner->end - *stop >= CUT_BYTES || !has_more(scanner) ||
            (size_t)(*stop - scanner->at) > limits->max_bytes) {
            return mend_event(scanner, stop);
        }
        read_more(scanner);
    }
    return scanner->event.text.size > limits->max_bytes ? TOO_LARGE : WHOLE;
}

static void count_repairs(const struct scanner *scanner)
{
    if (scanner->repairs.bad_text) {
        warn(scanner, WARNING_BAD_TEXT, offset_of(scanner),
             "Events hold invalid UTF-8, raw control characters or stray backslashes. Their text "
             "was repaired.");
    }
    if (scanner->repairs.non_finite) {
        warn(scanner, WARNING_NON_FINITE, offset_of(scanner),
             "Events hold nan or infinity, which JSON does not have. In args it became null; an "
             "event with it as a time or a counter value was skipped.");
    }
}

/* Whether the `]` at `at` is the one that ends the events: all after it fits the container. */
static bool closes_events(struct scanner *scanner)
{
    if (has_more(scanner) || offset_of(scanner) < scanner->no_closer_before) {
        return false;
    }
    const char *at = scanner->at + 1;
    enum json_step step = scanner->in_object ? JSON_STEP_MORE : JSON_STEP_DONE;
    struct json_token token;
    while (step == JSON_STEP_MORE) {
        int64_t member_offset = scanner->end_offset - (scanner->end - at);
        step = json_scan_member(&at, false, &token);
        if (step == JSON_STEP_MORE &&
            !json_scan_value(&at, scanner->client->limits.max_depth - 1, &token)) {
            step = JSON_STEP_FAULT;
        } else if (step == JSON_STEP_MORE) {
            /* From a `]` in an earlier member, the same ones would be scanned to the same end. */
            scanner->no_closer_before = member_offset - 1;
        }
    }
    if (step != JSON_STEP_DONE || json_skip_space(at) != scanner->end) {
        return false;
    }
    scanner->no_closer_before = 0;
    return true;
}

/* Moves to the next whole event or to the end of the events. False if the file has neither. */
static bool find_footing(struct scanner *scanner)
{
    for (;; scanner->at++) {
        if (scanner->end - scanner->at < TAIL_BYTES && has_more(scanner)) {
            read_more(scanner);
        }
        if (scanner->at >= scanner->end) {
            return false;
        }
        const char *stop;
        if ((*scanner->at == ']' && closes_events(scanner)) ||
            (*scanner->at == '{' && scan_event(scanner, &stop) == WHOLE &&
             event_field(&scanner->event, FIELD_PH)->kind != JSON_KIND_ABSENT)) {
            return true;
        }
    }
}

/* Skips the broken text at `at`. False if nothing readable follows. */
static bool skip_damage(struct scanner *scanner, enum outcome outcome)
{
    int64_t offset = offset_of(scanner);
    bool found = find_footing(scanner);
    /* A file that is cut just after a `]` inside args only seems to end well. */
    if (outcome == CUT && !(found && *scanner->at == '{')) {
        return false;
    }
    if (outcome == TOO_LARGE) {
        warning_add(scanner->client->store, WARNING_EVENT_TOO_LARGE, 1, scanner->client->file,
                    offset, "Events over the limit of %zu bytes for one event were skipped.",
                    scanner->client->limits.max_bytes);
    } else {
        warning_add(scanner->client->store, WARNING_DAMAGED_JSON, 1, scanner->client->file, offset,
                    "Stretches that are not valid JSON, or nest deeper than the limit of %d, were "
                    "skipped up to the next whole event.",
                    scanner->client->limits.max_depth);
    }
    return found;
}

static inline enum outcome take_item(struct scanner *scanner)
{
    const char *stop;
    if (scanner->shard && scanner->at == scanner->shard->start) {
        shard_merge(scanner->client->reader, scanner->shard);
        scanner->at = scanner->shard->stop;
        return WHOLE;
    }
    if (*scanner->at == '[') {
        return BROKEN; /* Skipping it as one item would lose the events inside. */
    }
    bool is_object = *scanner->at == '{';
    enum outcome outcome = is_object ? scan_event(scanner, &stop) : mend_value(scanner, &stop);
    if (outcome != WHOLE) {
        return outcome;
    }
    if (is_object) {
        count_repairs(scanner);
        scanner->client->on_event(scanner->client->context, &scanner->event, offset_of(scanner),
                                  scanner->repairs.non_finite);
    } else {
        warn(scanner, WARNING_INVALID_EVENT, offset_of(scanner),
             "Items that are not objects were skipped.");
    }
    scanner->at = stop;
    return WHOLE;
}

/* Reads items up to and past the closing `]`. False if the file ends first. */
static bool scan_events(struct scanner *scanner)
{
    enum {
        AT_START,
        AFTER_ITEM,
        AFTER_COMMA
    } place = AT_START;
    while (advance(scanner)) {
        if (*scanner->at == ',' && place == AFTER_ITEM) {
            scanner->at++;
            place = AFTER_COMMA;
        } else if (*scanner->at == ']') {
            if (place == AFTER_COMMA) {
                warn(scanner, WARNING_STRAY_COMMA, offset_of(scanner),
                     "A comma after the last event was ignored.");
            }
            scanner->at++;
            return true;
        } else {
            enum outcome outcome = place == AFTER_ITEM ? BROKEN : take_item(scanner);
            if (outcome != WHOLE && !skip_damage(scanner, outcome)) {
                return false;
            }
            place = outcome == WHOLE ? AFTER_ITEM : AT_START;
        }
    }
    return false;
}

/* Reads one member of the outer object. For the events it stops inside their array. */
static enum outcome take_member(struct scanner *scanner, bool *at_events)
{
    const char *stop;
    enum outcome outcome = *scanner->at == '"' ? mend_value(scanner, &stop) : BROKEN;
    if (outcome != WHOLE) {
        return outcome;
    }
    char key[64] = "";
    memcpy(key, scanner->mended.data + 1,
           (size_t)number_min((int64_t)scanner->mended.size - 2, sizeof key - 1));
    scanner->at = stop;
    if (advance(scanner) && *scanner->at != ':') {
        return BROKEN;
    }
    scanner->at += scanner->at < scanner->end;
    if (!advance(scanner)) {
        return CUT;
    }
    *at_events = strcmp(key, "traceEvents") == 0 && *scanner->at == '[';
    if (*at_events) {
        scanner->at++;
    } else if ((outcome = mend_value(scanner, &stop)) == WHOLE) {
        count_repairs(scanner);
        scanner->client->on_member(scanner->client->context, text_of(key),
                                   buffer_text(&scanner->mended));
        scanner->at = stop;
    }
    return outcome;
}

/* Reads whatever surrounds the events, and them. False if the file ends too soon. */
static bool scan_container(struct scanner *scanner)
{
    scanner->in_object = *scanner->at == '{';
    bool at_events = !scanner->in_object;
    bool closed = false;
    scanner->at += scanner->in_object || *scanner->at == '[';
    for (;;) {
        if (at_events) {
            if (!scan_events(scanner)) {
                return false;
            }
            at_events = false;
            closed = !scanner->in_object;
        }
        if (!advance(scanner)) {
            return closed;
        }
        if (!closed && (*scanner->at == ',' || *scanner->at == '}')) {
            closed = *scanner->at++ == '}';
            continue;
        }
        enum outcome outcome = closed ? BROKEN : take_member(scanner, &at_events);
        if (outcome != WHOLE && !(at_events = skip_damage(scanner, outcome))) {
            return closed;
        }
    }
}

static void report_end(const struct scanner *scanner, bool complete)
{
    int64_t offset = scanner->end_offset;
    if (stream_end(scanner->stream) == STREAM_CORRUPT) {
        warn(scanner, WARNING_DAMAGED_FILE, offset,
             "The compressed data is corrupt or fails its checksum, so events may be wrong or "
             "missing. Copy the file again.");
    } else if (!complete || stream_end(scanner->stream) == STREAM_TRUNCATED) {
        warn(scanner, WARNING_TRUNCATED, offset,
             "The trace ends early; every whole event was kept. Export or copy it again for the "
             "rest.");
    }
}

bool scanner_scan(const char *path, const struct scanner_client *client, struct error *error)
{
    struct scanner scanner = {.client = client};
    if (!stream_open(path, &scanner.stream, error)) {
        return false;
    }
    struct shard_order order = {client->file, client->limits};
    scanner.prefetch = prefetch_start(scanner.stream, client->reader ? &order : NULL);
    scanner.at = scanner.end = "";
    read_more(&scanner);
    scanner.at += strncmp(scanner.at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    bool complete = advance(&scanner) && scan_container(&scanner);
    while (has_more(&scanner)) {
        scanner.at = scanner.end;
        read_more(&scanner);
    }
    prefetch_free(scanner.prefetch);
    report_end(&scanner, complete);

    bool read =
        stream_end(scanner.stream) != STREAM_IO_ERROR || stream_check(scanner.stream, error);
    stream_close(scanner.stream);
    buffer_free(&scanner.joined);
    buffer_free(&scanner.mended);
    array_free(&scanner.event.args);
    return read;
}

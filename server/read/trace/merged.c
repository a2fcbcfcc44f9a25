#include "npuscope/read/merged.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "npuscope/base/intern.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/base/stream.h"
#include "npuscope/read/read.h"
#include "scanner.h"

enum {
    FIRST_PEEK_BYTES = 16 << 10,
    MAX_PEEK_BYTES = 4 << 20,
    MAX_MEMBERS_BYTES = 256 /* Every part gets a copy. */
};

/* Takes "TP01" or "rank 3" off the front. */
static bool take_term(struct text *rest)
{
    static const char *const words[] = {"rank", "worker", "tp", "dp", "pp", "ep", "cp"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t size = strlen(words[i]);
        if (rest->size <= size || strncasecmp(rest->data, words[i], size) != 0) {
            continue;
        }
        size += strchr(" _-:=", rest->data[size]) != NULL;
        size_t end = size;
        while (end < rest->size && isdigit((unsigned char)rest->data[end])) {
            end++;
        }
        *rest = text_skip(*rest, end > size ? end : 0);
        return end > size;
    }
    return false;
}

/* The terms that open a pid, without their brackets; empty if there are none. */
static struct text label_of(struct text pid)
{
    struct text start = text_skip(pid, text_starts_with(pid, "["));
    struct text label = {start.data, 0};
    for (struct text rest = start; take_term(&rest); rest = text_skip(rest, 1)) {
        label.size = start.size - rest.size;
    }
    label.size = label.size < MAX_RANK_LABEL_BYTES ? label.size : 0;
    return label;
}

bool merged_recognise(const char *path)
{
    static const char key[] = "\"pid\"";
    struct buffer head = {0};
    const char *at = NULL;
    for (size_t size = FIRST_PEEK_BYTES; !at && size <= MAX_PEEK_BYTES; size *= 16) {
        head.size = 0;
        head.size = stream_peek_file(path, buffer_room(&head, size), size);
        json_pad(&head);
        at = memmem(head.data, head.size, key, strlen(key));
    }
    at = at ? json_skip_space(at + strlen(key)) : "";
    at = *at == ':' ? json_skip_space(at + 1) : "";
    bool found = *at == '"' && label_of((struct text){at + 1, strcspn(at + 1, "\"")}).size > 0;
    buffer_free(&head);
    return found;
}

struct splitter {
    struct merged_parts *parts;
    int64_t max_parts;
    bool has_too_many;
    struct intern_pool labels; /* Id n is that of part n - 1. */
    struct buffer members;     /* Those that hold for every rank, each after a comma. */
    int64_t world_size;
};

static struct merged_part *part_of(struct splitter *splitter, struct text label)
{
    struct merged_parts *parts = splitter->parts;
    if (label.size == 0 && parts->count > 0) {
        return parts->items;
    }
    struct merged_part part = {0};
    for (size_t i = 0; i < label.size; i++) {
        bool is_plain = isalnum((unsigned char)label.data[i]) || label.data[i] == '-';
        part.label[i] = (char)(is_plain ? label.data[i] : '_');
    }
    uint32_t id = intern(&splitter->labels, text_of(label.size ? part.label : "first"));
    if (id > parts->count) {
        splitter->has_too_many = (int64_t)parts->count >= splitter->max_parts;
        memcpy(part.label, intern_text(&splitter->labels, id).data,
               intern_text(&splitter->labels, id).size);
        array_add(parts, part);
    }
    return &parts->items[id - 1];
}

static void add_event(void *context, const struct event *event, int64_t offset, bool non_finite)
{
    struct splitter *splitter = context;
    (void)offset;
    (void)non_finite;
    struct text label = label_of(event_field(event, FIELD_PID)->text);
    if (!splitter->has_too_many) {
        struct buffer *trace = &part_of(splitter, label)->trace;
        buffer_add_string(trace, trace->size ? ",\n" : "{\"traceEvents\": [\n");
        buffer_add_text(trace, event->text);
    }
}

/* The merger keeps the first rank's members. Its groups are not the others', and the args of the
 * collectives name them too. */
static void add_member(void *context, struct text key, struct text value)
{
    static const char *const kept[] = {"baseTimeNanoseconds", "deviceProperties",
                                       PROPERTY_WITH_STACK, PROPERTY_RECORD_SHAPES,
                                       PROPERTY_PROFILE_MEMORY};
    struct splitter *splitter = context;
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (text_is(key, kept[i]) && splitter->members.size + value.size <= MAX_MEMBERS_BYTES) {
            buffer_format(&splitter->members, ", \"%s\": %.*s", kept[i], TEXT_ARGS(value));
        }
    }
    if (text_is(key, "distributedInfo")) {
        struct json_tree info;
        struct error ignored;
        if (json_tree_parse(value, &info, &ignored)) {
            splitter->world_size = json_tree_integer(json_tree_get(info.root, "world_size"), 0);
        }
        json_tree_free(&info);
    }
}

/* The number of the label's term at `place`; 0 past its last. */
static uint32_t number_at(const char *label, size_t place)
{
    static const char digits[] = "0123456789";
    const char *at = label + strcspn(label, digits);
    for (; place > 0; place--) {
        at += strspn(at, digits);
        at += strcspn(at, digits);
    }
    uint64_t number;
    return number_parse_unsigned((struct text){at, strspn(at, digits)}, &number) &&
                   number < NO_INDEX
               ? (uint32_t)number
               : 0;
}

/* The first term counts fastest, as tensor parallelism does among a job's ranks. */
static int order_parts(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct merged_part *x = a;
    const struct merged_part *y = b;
    int order = 0;
    for (size_t place = MAX_RANK_LABEL_BYTES / 3; order == 0 && place-- > 0;) {
        order = COMPARE(number_at(x->label, place), number_at(y->label, place));
    }
    return order;
}

/* A part's rank is the first number of its label if those all differ, and else its place. */
static void number_parts(struct merged_parts *parts)
{
    sort_items(parts->items, parts->count, sizeof *parts->items, order_parts, NULL);
    struct map firsts = {0};
    for (size_t i = 0; i < parts->count; i++) {
        map_put(&firsts, number_at(parts->items[i].label, 0), 0);
    }
    for (uint32_t i = 0; i < parts->count; i++) {
        struct merged_part *part = &parts->items[i];
        part->rank = firsts.count == parts->count ? number_at(part->label, 0) : i;
    }
    map_free(&firsts);
}

bool merged_split(const char *path, const char *file, int64_t max_parts, struct store *notes,
                  struct merged_parts *parts, struct error *error)
{
    struct splitter splitter = {.parts = parts, .max_parts = max_parts};
    struct scanner_client client = {.store = notes,
                                    .file = file,
                                    .limits = DEFAULT_EVENT_LIMITS,
                                    .context = &splitter,
                                    .on_event = add_event,
                                    .on_member = add_member};
    bool split = scanner_scan(path, &client, error) &&
                 (!splitter.has_too_many ||
                  FAIL(error, "too_many_files",
                       "%s holds more than the limit of %" PRId64 " ranks for one merged trace; "
                       "upload the traces that it was merged from",
                       file, max_parts));
    number_parts(parts);
    for (size_t i = 0; i < parts->count; i++) {
        struct merged_part *part = &parts->items[i];
        buffer_format(&part->trace,
                      "\n], \"distributedInfo\": {\"rank\": %" PRIu32 ", \"world_size\": %" PRId64
                      "}%s}\n",
                      part->rank, number_max(splitter.world_size, (int64_t)parts->count),
                      buffer_string(&splitter.members));
    }
    intern_free(&splitter.labels);
    buffer_free(&splitter.members);
    return split;
}

void merged_free(struct merged_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        buffer_free(&parts->items[i].trace);
    }
    array_free(parts);
}

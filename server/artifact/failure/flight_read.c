/* flight_read.c - one flight record of HCCL, NCCL or Gloo. */
#include <ctype.h>

#include "family.h"
#include "flight.h"
#include "npuscope/base/file.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"
#include "stacks.h"

enum {
    MAX_SHOWN_BYTES = 200, /* Of a name, or a list of tensors. */
    MAX_DTYPES = 8
};

static const struct table group_table = {"flight.groups", sizeof(struct flight_group)};
static const struct table series_table = {"flight.series", sizeof(struct rank_series)};
static const struct table order_table = {"flight.order", sizeof(uint32_t)};

struct flight flight_of(const struct store *store)
{
    struct flight flight = {store};
    flight.groups = store_rows(store, &group_table, &flight.group_count);
    flight.series = store_rows(store, &series_table, &flight.entry_count);
    flight.order = store_rows(store, &order_table, &flight.entry_count);
    flight.entries = store_rows(store, &flight_entry_table, &flight.entry_count);
    return flight;
}

int flight_entry_order(const struct flight_entry *a, const struct flight_entry *b)
{
    int order = COMPARE(a->group, b->group);
    order = order ? order : COMPARE(a->is_p2p, b->is_p2p);
    return order ? order : COMPARE(a->sequence, b->sequence);
}

static uint32_t last_number(struct text text)
{
    while (text.size > 0 && !isdigit((unsigned char)text.data[text.size - 1])) {
        text.size--;
    }
    size_t start = text.size;
    while (start > 0 && isdigit((unsigned char)text.data[start - 1])) {
        start--;
    }
    int64_t number;
    return number_parse_integer(text_skip(text, start), &number) && number < MAX_FLIGHT_RANKS
               ? (uint32_t)number
               : NO_INDEX;
}

uint32_t flight_rank_of(const char *path)
{
    return last_number(text_of(path_name(path)));
}

uint32_t flight_named_rank_of(const char *path)
{
    uint32_t rank = NO_INDEX;
    for (const char *at = path; (at = strcasestr(at, "rank"));) {
        at += strlen("rank");
        at += strspn(at, "_-=");
        size_t digits = strspn(at, "0123456789");
        rank = digits > 0 ? last_number((struct text){at, digits}) : rank;
    }
    return rank;
}

struct reader {
    struct pickle *pickle;
    struct store *store;
    struct stacks stacks;
    struct map group_of_name;
    ARRAY(struct flight_group) groups;
    ARRAY(struct rank_series) series;
    ARRAY(struct flight_entry) entries;
    struct buffer text;
};

static pickled get(struct reader *reader, pickled dict, const char *key)
{
    return pickle_get(reader->pickle, dict, pickle_word(reader->pickle, key));
}

static struct text short_text(struct reader *reader, pickled value)
{
    struct text text = pickle_text(reader->pickle, value);
    return (struct text){text.data, text.size < MAX_SHOWN_BYTES ? text.size : MAX_SHOWN_BYTES};
}

static uint32_t find_group(struct reader *reader, pickled name, pickled description)
{
    uint32_t id = store_intern(reader->store, short_text(reader, name));
    uint32_t index = map_get_or_put(&reader->group_of_name, id, (uint32_t)reader->groups.count);
    if (index == reader->groups.count) {
        array_add(&reader->groups, (struct flight_group){id});
    }
    struct flight_group *group = &reader->groups.items[index];
    if (!group->description) {
        group->description = store_intern(reader->store, short_text(reader, description));
    }
    return index;
}

/* From a text such as "[0, 4, 8]". */
static void read_members(struct reader *reader, struct text text, struct flight_group *group)
{
    struct rank_series *open = NULL;
    group->first_series = (uint32_t)reader->series.count;
    for (size_t at = 0; at < text.size; at++) {
        size_t start = at;
        int32_t rank = 0;
        for (; at < text.size && text.data[at] >= '0' && text.data[at] <= '9'; at++) {
            rank = rank < MAX_FLIGHT_RANKS ? rank * 10 + (text.data[at] - '0') : rank;
        }
        if (at == start || rank >= MAX_FLIGHT_RANKS || (start > 0 && text.data[start - 1] == '-')) {
            continue;
        }
        if (open && open->count == 1) {
            open->step = rank - open->first;
        }
        if (!open || rank != open->first + open->step * open->count) {
            array_add(&reader->series, (struct rank_series){rank});
            open = array_last(&reader->series);
        }
        open->count++;
    }
    group->end_series = (uint32_t)reader->series.count;
}

struct tensors {
    uint32_t text; /* "Float[32, 32], Int[4]" */
    int64_t elements;
};

static struct tensors read_tensors(struct reader *reader, pickled sizes, pickled dtypes)
{
    struct pickle *pickle = reader->pickle;
    struct buffer *text = &reader->text;
    struct tensors tensors = {0};
    text->size = 0;
    for (size_t i = 0, count = pickle_count(pickle, sizes); i < count; i++) {
        pickled shape = pickle_at(pickle, sizes, i);
        size_t shown = text->size;
        int64_t elements = 1;
        buffer_add_string(text, i ? ", " : "");
        buffer_add_text(text, short_text(reader, pickle_at(pickle, dtypes, i)));
        buffer_add_char(text, '[');
        for (size_t axis = 0, axes = pickle_count(pickle, shape); axis < axes; axis++) {
            int64_t size = number_max(pickle_integer(pickle, pickle_at(pickle, shape, axis), 0), 0);
            elements = __builtin_mul_overflow(elements, size, &elements) ? INT64_MAX : elements;
            if (text->size < shown + MAX_SHOWN_BYTES) {
                buffer_add_string(text, axis ? ", " : "");
                buffer_add_integer(text, size);
            }
        }
        buffer_add_char(text, ']');
        tensors.elements = number_add(tensors.elements, elements);
        if (shown > MAX_SHOWN_BYTES) {
            text->size = shown;
            buffer_add_string(text, i + 1 == count ? ", …" : "");
        }
    }
    tensors.text = store_intern(reader->store, buffer_text(text));
    return tensors;
}

static uint32_t read_dtype_set(struct reader *reader, pickled dtypes)
{
    struct text set[MAX_DTYPES];
    size_t size = 0;
    for (size_t i = 0, count = pickle_count(reader->pickle, dtypes); i < count; i++) {
        struct text dtype = short_text(reader, pickle_at(reader->pickle, dtypes, i));
        size_t place = 0;
        while (place < size && text_compare(set[place], dtype) < 0) {
            place++;
        }
        if (size < MAX_DTYPES && (place == size || !text_equals(set[place], dtype))) {
            memmove(set + place + 1, set + place, (size++ - place) * sizeof *set);
            set[place] = dtype;
        }
    }
    reader->text.size = 0;
    for (size_t i = 0; i < size; i++) {
        buffer_format(&reader->text, "%.*s ", TEXT_ARGS(set[i]));
    }
    return store_intern(reader->store, buffer_text(&reader->text));
}

/* The name is "nccl:all_reduce" or "nccl:send 0->3". HCCL leaves it empty. */
static void read_operation(struct reader *reader, pickled dict, struct flight_entry *entry)
{
    bool is_retired = pickle_is_true(get(reader, dict, "retired"));
    bool is_completed = get(reader, dict, "state") == pickle_word(reader->pickle, "completed");
    struct text name = short_text(reader, get(reader, dict, "profiling_name"));
    struct text backend = {0};
    if (text_contains(name, ":")) {
        text_split(&name, ':', &backend);
    }
    entry->operation = store_intern(reader->store, name);
    entry->is_send = text_contains(name, "->");
    entry->peer_place = entry->is_send || text_contains(name, "<-") ? last_number(name) : NO_INDEX;
    entry->is_finished = is_completed || (is_retired && text_is(backend, "gloo"));
    /* The root of these may finish before the others have begun. */
    entry->may_have_failed = text_is(backend, "gloo") &&
                             !text_is_among_any_case(name, "broadcast reduce gather scatter");
}

static void read_entry(struct reader *reader, pickled dict)
{
    struct pickle *pickle = reader->pickle;
    pickled group = get(reader, dict, "process_group");
    struct flight_entry entry = {.is_p2p = pickle_is_true(get(reader, dict, "is_p2p"))};
    entry.sequence = pickle_integer(
        pickle, get(reader, dict, entry.is_p2p ? "p2p_seq_id" : "collective_seq_id"), -1);
    if (entry.sequence < 0 || pickled_kind(pickle_at(pickle, group, 0)) != PICKLED_TEXT) {
        return;
    }
    entry.group = find_group(reader, pickle_at(pickle, group, 0), pickle_at(pickle, group, 1));
    entry.created_ns = pickle_integer(pickle, get(reader, dict, "time_created_ns"), 0);
    entry.created_ns = entry.created_ns > 0 ? entry.created_ns : NO_VALUE;
    read_operation(reader, dict, &entry);

    pickled dtypes = get(reader, dict, "input_dtypes");
    struct tensors inputs = read_tensors(reader, get(reader, dict, "input_sizes"), dtypes);
    struct tensors outputs =
        read_tensors(reader, get(reader, dict, "output_sizes"), get(reader, dict, "output_dtypes"));
    bool has_one_size =
        entry.operation ? text_is_among_any_case(
                              store_text(reader->store, entry.operation),
                              "all_reduce broadcast reduce _all_gather_base _reduce_scatter_base")
                        : inputs.text == outputs.text;
    entry.inputs = inputs.text;
    entry.outputs = outputs.text;
    entry.elements = has_one_size ? inputs.elements : NO_VALUE;
    entry.dtypes = read_dtype_set(reader, dtypes);

    uint32_t stack = stacks_find(&reader->stacks, get(reader, dict, "frames"));
    entry.call_site = reader->stacks.all.items[stack].call_site;
    entry.frames = stacks_json(&reader->stacks, stack);
    array_add(&reader->entries, entry);
}

static int order_entries(uint32_t a, uint32_t b, const void *entries)
{
    return flight_entry_order((const struct flight_entry *)entries + a,
                              (const struct flight_entry *)entries + b);
}

/* Entries with one number are a coalesced batch, of which only one is ever marked as completed. */
static void store_order(struct reader *reader)
{
    struct flight_entry *entries = reader->entries.items;
    size_t count = reader->entries.count;
    uint32_t *order = sort_new_indexes(count, order_entries, entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool is_finished = false;
        for (; end < count && order_entries(order[first], order[end], entries) == 0; end++) {
            is_finished |= entries[order[end]].is_finished;
        }
        for (size_t i = first; i < end; i++) {
            entries[order[i]].is_finished = is_finished;
            entries[order[i]].is_batched = end - first > 1;
        }
    }
    store_take(reader->store, &order_table, order, count);
}

bool flight_read(struct pickle *pickle, const char *file, struct store *store, struct error *error)
{
    struct reader reader = {pickle, store, stacks_new(pickle, store)};
    pickled config = get(&reader, pickle->root, "pg_config");
    for (size_t i = 0, count = pickle_count(pickle, config); i < count; i++) {
        pickled group = pickle_at(pickle, config, i);
        uint32_t index =
            find_group(&reader, pickle_key_at(pickle, config, i), get(&reader, group, "desc"));
        pickled members = get(&reader, group, "ranks");
        read_members(&reader, pickle_text(pickle, members), &reader.groups.items[index]);
    }
    pickled entries = get(&reader, pickle->root, "entries");
    size_t count = pickle_count(pickle, entries);
    for (size_t i = 0; i < count; i++) {
        read_entry(&reader, pickle_at(pickle, entries, i));
    }
    size_t kept = reader.entries.count;
    warning_add(store, WARNING_INVALID_FLIGHT_ENTRY, (int64_t)(count - kept), file, NO_VALUE,
                "Entries with no group or sequence number were skipped.");
    store_order(&reader);
    store_take_array(store, &flight_entry_table, &reader.entries);
    store_take_array(store, &group_table, &reader.groups);
    store_take_array(store, &series_table, &reader.series);
    stacks_free(&reader.stacks);
    map_free(&reader.group_of_name);
    buffer_free(&reader.text);
    return kept > 0 || (count == 0 && pickled_kind(config) == PICKLED_DICT) ||
           FAIL(error, "inconsistent_dump",
                "it is no flight record: no entry has a `process_group` and a `collective_seq_id`");
}

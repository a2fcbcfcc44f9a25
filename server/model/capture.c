#include "levels.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/model/selection.h"

enum {
    SUMMED_FROM_SLICES = 4000000, /* Fewer are summed up quickly enough on request. */
    STRETCH_SLICES = 50000
};

const char *const capture_source_names[SOURCE_COUNT] = {
    [SOURCE_DB] = "db",   [SOURCE_TRACE] = "trace",     [SOURCE_SQLITE] = "sqlite",
    [SOURCE_RAW] = "raw", [SOURCE_SUMMARY] = "summary",
};

static const struct table summary_table = {"summary", sizeof(struct capture_summary)};

/* An array of the capture that is stored as a table. */
struct part {
    size_t offset;
    const struct table *table;
};

#define PUBLIC_PART(member, table)                                                                 \
    {                                                                                              \
        offsetof(struct capture, member), &(table)                                                 \
    }
#define PART(member)                                                                               \
    PUBLIC_PART(member, ((const struct table){"capture." #member,                                  \
                                              sizeof *((struct capture *)0)->member.items}))

static const struct part parts[] = {
    PART(processes),
    PUBLIC_PART(tracks, track_table),
    PUBLIC_PART(slices, slice_table),
    PUBLIC_PART(kernels, kernel_table),
    PUBLIC_PART(kernel_metrics, kernel_metric_table),
    PART(collectives),
    PART(groups),
    PART(group_members),
    PART(step_marks),
    PART(memory_records),
    PART(module_memory),
    PART(allocations),
    PART(properties),
    PUBLIC_PART(links, link_table),
    PART(links_by_source),
    PART(links_by_destination),
    PART(devices),
    PART(link_counts),
    PART(samples),
    PART(lanes),
    PART(lane_entries),
    PART(stray_parents),
    PART(lane_levels),
    PART(sample_levels),
    PART(name_runs),
    PART(slices_by_name),
    PART(args_blocks),
    PART(args_bytes),
};

/* Every ARRAY has this layout. It is copied in and out, because the item types differ. */
struct any_array {
    void *items;
    size_t count;
    size_t capacity;
};

static struct any_array get_part(const struct capture *capture, const struct part *part)
{
    struct any_array array;
    memcpy(&array, (const char *)capture + part->offset, sizeof array);
    return array;
}

static void borrow_part(struct capture *capture, const struct part *part)
{
    struct any_array array = {0};
    array.items = (void *)store_rows(capture->store, part->table, &array.count);
    memcpy((char *)capture + part->offset, &array, sizeof array);
}

struct capture *capture_new(void)
{
    struct capture *capture = memory_new(1, sizeof *capture);
    capture->store = store_new();
    capture->builder = memory_new(1, sizeof *capture->builder);
    capture->builder->args = args_writer_new();
    capture->summary = (struct capture_summary){.source = SOURCE_SUMMARY,
                                                .rank = NO_INDEX,
                                                .device = NO_INDEX,
                                                .first_ns = NO_VALUE,
                                                .last_ns = NO_VALUE,
                                                .first_slice_ns = NO_VALUE,
                                                .last_slice_end_ns = NO_VALUE};
    return capture;
}

static void free_working_arrays(struct capture *capture)
{
    array_free(&capture->keys);
    array_free(&capture->flow_events);
    array_free(&capture->collective_tasks);
}

void capture_finish(struct capture *capture)
{
    free_working_arrays(capture);
    args_finish(capture->builder->args, capture);
    layout_build(capture);
    builder_free(capture->builder);
    capture->builder = NULL;
    summary_build(capture);

    store_append(capture->store, &summary_table, &capture->summary);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct any_array array = get_part(capture, &parts[i]);
        store_take(capture->store, parts[i].table, array.items, array.count);
        borrow_part(capture, &parts[i]);
    }
    if (capture->slices.count >= SUMMED_FROM_SLICES) {
        selection_prepare(capture, STRETCH_SLICES);
    }
}

bool capture_open(const char *path, enum store_check check, struct capture **capture,
                  struct error *error)
{
    struct store *store;
    if (!store_open_checking(path, check, &store, error)) {
        return false;
    }
    size_t count;
    const struct capture_summary *summary = store_rows(store, &summary_table, &count);
    if (count != 1) {
        store_free(store);
        return FAIL(error, "store_damaged", "the store holds no capture");
    }
    *capture = memory_new(1, sizeof **capture);
    (*capture)->store = store;
    (*capture)->summary = *summary;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        borrow_part(*capture, &parts[i]);
    }
    return true;
}

void capture_free(struct capture *capture)
{
    if (!capture) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct any_array array = get_part(capture, &parts[i]);
        array_free(&array);
    }
    free_working_arrays(capture);
    builder_free(capture->builder);
    store_free(capture->store);
    free(capture);
}

uint32_t capture_device_of(const struct capture *capture, uint32_t slice)
{
    uint32_t device = capture->tracks.items[capture->slices.items[slice].track].device;
    return device == NO_INDEX ? capture->summary.device : device;
}

static struct property *find_property(const struct capture *capture, const char *name)
{
    for (size_t i = 0; i < capture->properties.count; i++) {
        if (text_is(capture_text(capture, capture->properties.items[i].name), name)) {
            return &capture->properties.items[i];
        }
    }
    return NULL;
}

void capture_set_property(struct capture *capture, const char *name, struct text value)
{
    uint32_t id = store_intern(capture->store, value);
    struct property *property = find_property(capture, name);
    if (id != 0 && property) {
        property->value = id;
    } else if (id != 0) {
        array_add(&capture->properties,
                  (struct property){store_intern_string(capture->store, name), id});
    }
}

const char *capture_property(const struct capture *capture, const char *name)
{
    const struct property *property = find_property(capture, name);
    return property ? capture_string(capture, property->value) : NULL;
}

int64_t capture_resumed_ns(const struct capture *capture)
{
    int64_t ns;
    return number_parse_integer(text_of(capture_property(capture, PROPERTY_RESUMED)), &ns) &&
                   builder_times_fit(ns, 0)
               ? ns
               : NO_VALUE;
}

int64_t capture_world_size(const struct capture *capture)
{
    static const char *const properties[] = {PROPERTY_DISTRIBUTED_ARGS, PROPERTY_DISTRIBUTED_INFO};
    int64_t size = capture->summary.rank == NO_INDEX ? 1 : (int64_t)capture->summary.rank + 1;
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        struct json_tree tree;
        struct error error;
        if (json_tree_parse(text_of(capture_property(capture, properties[i])), &tree, &error)) {
            size = number_max(size, json_tree_integer(json_tree_get(tree.root, "world_size"), 0));
        }
        json_tree_free(&tree);
    }
    for (size_t i = 0; i < capture->group_members.count; i++) {
        size = number_max(size, (int64_t)capture->group_members.items[i] + 1);
    }
    return number_min(size, NO_INDEX);
}

int64_t capture_variable(const struct capture *capture, const char *name)
{
    struct json_tree tree;
    struct error ignored;
    int64_t value =
        json_tree_parse(text_of(capture_property(capture, PROPERTY_ENVIRONMENT)), &tree, &ignored)
            ? json_tree_integer(json_tree_get(tree.root, name), NO_VALUE)
            : NO_VALUE;
    json_tree_free(&tree);
    return value;
}

/* What only PyTorch's Kineto traces hold: process groups, collectives and memory. */
#include "npuscope/base/json_tree.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/args.h"
#include "reader.h"

#define MAX_BYTES (INT64_C(1) << 60) /* So that a sum of two cannot overflow. */

/* `ranks` is an array, or one in a string. A long one of those is cut short and does not parse. */
static void add_group(struct capture *capture, uint32_t name, struct text role,
                      const struct json_node *ranks)
{
    struct json_tree parsed = {0};
    struct error ignored;
    if (json_tree_kind(ranks) == JSON_KIND_STRING) {
        ranks = json_tree_parse(json_tree_text(ranks), &parsed, &ignored) ? parsed.root : NULL;
    }
    builder_add_group(
        capture, (struct group){name, name, store_intern(capture->store, role), NO_INDEX}, ranks);
    json_tree_free(&parsed);
}

void kineto_read_distributed_info(struct capture *capture, struct text json)
{
    struct json_tree tree;
    struct error ignored;
    if (json_tree_parse(json, &tree, &ignored)) {
        capture_set_property(capture, PROPERTY_DISTRIBUTED_INFO, json);
        capture->summary.rank = json_tree_index(json_tree_get(tree.root, "rank"));
        capture->groups.count = capture->group_members.count = 0;
        JSON_TREE_EACH(config, json_tree_get(tree.root, "pg_config")) {
            uint32_t name =
                store_intern(capture->store, json_tree_text(json_tree_get(config, "pg_name")));
            if (name != 0) {
                add_group(capture, name, json_tree_text(json_tree_get(config, "pg_desc")),
                          json_tree_get(config, "ranks"));
            }
        }
    }
    json_tree_free(&tree);
}

struct nccl_reader {
    struct capture *capture;
    struct args_reader kernel_args;
    struct args_reader host_args;
    struct map host_calls; /* record_param_comms slices by external id. */
    bool host_calls_indexed;
    struct map groups;
};

/* `tree` has no root if the slice has no args. */
static void parse_args(struct args_reader *reader, uint32_t slice, struct json_tree *tree)
{
    struct error ignored;
    if (!json_tree_parse(args_read(reader, slice), tree, &ignored)) {
        json_tree_free(tree);
    }
}

static uint64_t external_id(const struct json_tree *args)
{
    return json_tree_unsigned(json_tree_get(args->root, "External id"), UINT64_MAX);
}

static void index_host_calls(struct nccl_reader *reader)
{
    const struct capture *capture = reader->capture;
    uint32_t name = store_find_string(capture->store, text_of("record_param_comms"));
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        if (capture->slices.items[id].name == name) {
            struct json_tree args;
            parse_args(&reader->host_args, id, &args);
            if (external_id(&args) != UINT64_MAX) {
                map_put(&reader->host_calls, external_id(&args), id);
            }
            json_tree_free(&args);
        }
    }
    reader->host_calls_indexed = true;
}

/* Some releases put the collective's args only on the host call. */
static void load_collective_args(struct nccl_reader *reader, uint32_t slice, struct json_tree *args)
{
    parse_args(&reader->kernel_args, slice, args);
    if (json_tree_get(args->root, "Collective name")) {
        return;
    }
    if (!reader->host_calls_indexed) {
        index_host_calls(reader);
    }
    uint32_t call = map_get(&reader->host_calls, external_id(args));
    if (call != NO_INDEX) {
        json_tree_free(args);
        parse_args(&reader->host_args, call, args);
    }
}

static uint32_t intern_arg(struct capture *capture, const struct json_node *args, const char *key)
{
    return store_intern(capture->store, json_tree_text(json_tree_get(args, key)));
}

/* For a group that `distributedInfo` leaves out. */
static void add_group_of_args(struct nccl_reader *reader, uint32_t name,
                              const struct json_node *args)
{
    uint32_t next = (uint32_t)reader->capture->groups.count;
    if (name != 0 && map_get_or_put(&reader->groups, name, next) == next) {
        add_group(reader->capture, name,
                  json_tree_text(json_tree_get(args, "Process Group Description")),
                  json_tree_get(args, "Process Group Ranks"));
    }
}

static void add_collective(struct nccl_reader *reader, const struct kernel *kernel)
{
    struct capture *capture = reader->capture;
    struct json_tree tree;
    load_collective_args(reader, kernel->slice, &tree);
    const struct json_node *args = tree.root;

    struct collective collective = collective_unknown();
    collective.is_nccl = true;
    collective.start_ns = kernel->start_ns;
    collective.duration_ns = kernel->duration_ns;
    collective.slice = kernel->slice;
    collective.device = kernel->device;
    collective.name = kernel->name;
    collective.element_count =
        number_max(json_tree_integer(json_tree_get(args, "In msg nelems"), NO_VALUE),
                   json_tree_integer(json_tree_get(args, "Out msg nelems"), NO_VALUE));
    collective.sequence = json_tree_integer(json_tree_get(args, "Seq"), NO_VALUE);
    collective.rank_count = json_tree_index(json_tree_get(args, "Group size"));
    collective.peer = json_tree_index(json_tree_get(args, "Dst Rank"));
    if (collective.peer == NO_INDEX) {
        collective.peer = json_tree_index(json_tree_get(args, "Src Rank"));
    }
    collective.group = collective.group_hash = intern_arg(capture, args, "Process Group Name");
    collective.data_type = intern_arg(capture, args, "dtype");
    collective.nccl_type = intern_arg(capture, args, "Collective name");
    if (!collective.nccl_type) {
        const char *type = duty_of_gpu_name(capture_text(capture, kernel->name)).type;
        collective.nccl_type = store_intern(capture->store, text_of(type));
    }
    array_add(&capture->collectives, collective);
    add_group_of_args(reader, collective.group, args);
    json_tree_free(&tree);
}

void kineto_add_collectives(struct capture *capture)
{
    struct nccl_reader reader = {capture, {.capture = capture}, {.capture = capture}};
    for (uint32_t i = 0; i < capture->groups.count; i++) {
        map_put(&reader.groups, capture->groups.items[i].identifier, i);
    }
    uint8_t *duties =
        bulk_new(store_string_count(capture->store), 1); /* By name: one more, or 0. */
    for (size_t i = 0; i < capture->kernels.count; i++) {
        struct kernel *kernel = &capture->kernels.items[i];
        if (capture->slices.items[kernel->slice].role != ROLE_GPU_KERNEL) {
            continue;
        }
        uint8_t *duty = &duties[kernel->name];
        *duty = *duty ? *duty : duty_of_gpu_name(capture_text(capture, kernel->name)).duty + 1;
        if (kernel->duty == DUTY_COLLECTIVE || *duty - 1 == DUTY_COLLECTIVE) {
            kernel->duty = DUTY_COLLECTIVE;
            add_collective(&reader, kernel);
        }
    }
    bulk_free(duties);
    args_reader_free(&reader.kernel_args);
    args_reader_free(&reader.host_args);
    map_free(&reader.host_calls);
    map_free(&reader.groups);
}

/* Up to 2021 an event had no totals. The sum of the changes gives the shape of the curve, and what
 * was allocated before the profile is at least what puts its lowest point at 0. */
static void add_up_changes(struct capture *capture, struct memory_record *records, size_t count)
{
    sort_items(records, count, sizeof *records, memory_record_order, NULL);
    for (size_t first = 0, end = 0; first < count; first = end) {
        int64_t sum = 0;
        int64_t lowest = 0;
        for (; end < count && records[end].device == records[first].device; end++) {
            sum = number_min(number_max(sum + records[end].change_bytes, -MAX_BYTES), MAX_BYTES);
            lowest = number_min(lowest, sum);
            records[end].allocated_bytes = sum;
        }
        for (size_t i = first; i < end; i++) {
            records[i].allocated_bytes -= lowest;
            array_add(&capture->memory_records, records[i]);
        }
    }
    warning_add(capture->store, WARNING_MEMORY_CHANGES_ONLY, count > 0, NULL, NO_VALUE,
                "The trace records changes of memory but no totals. Growth is exact; each level "
                "is a lower bound, since what was allocated before the profile is not known.");
}

/* Each allocation and release is an instant that carries the allocator's totals. */
void kineto_add_memory_records(struct capture *capture)
{
    uint32_t name = store_find_string(capture->store, text_of("[memory]"));
    struct args_reader reader = {.capture = capture};
    ARRAY(struct memory_record) changes = {0};
    for (uint32_t id = 0; name != NO_INDEX && id < capture->slices.count; id++) {
        if (capture->slices.items[id].name != name) {
            continue;
        }
        struct json_tree args;
        parse_args(&reader, id, &args);
        struct memory_record record = {
            .time_ns = capture->slices.items[id].start_ns,
            .allocated_bytes = json_tree_integer(json_tree_get(args.root, "Total Allocated"), -1),
            .reserved_bytes = json_tree_integer(json_tree_get(args.root, "Total Reserved"), -1),
            .active_bytes = NO_VALUE,
            .device = json_tree_index(json_tree_get(args.root, "Device Id")), /* -1 on the host. */
        };
        int64_t change = json_tree_integer(json_tree_get(args.root, "Bytes"), 0);
        record.change_bytes = change >= -MAX_BYTES && change <= MAX_BYTES ? change : 0;
        record.reserved_bytes = record.reserved_bytes < 0 ? NO_VALUE : record.reserved_bytes;
        if (record.device != NO_INDEX && record.allocated_bytes >= 0) {
            record.component = store_intern_string(capture->store, "PyTorch");
            array_add(&capture->memory_records, record);
        } else if (record.device != NO_INDEX && record.change_bytes != 0 &&
                   !json_tree_get(args.root, "Total Allocated")) {
            record.component = store_intern_string(capture->store, "PyTorch (at least)");
            array_add(&changes, record);
        }
        json_tree_free(&args);
    }
    add_up_changes(capture, changes.items, changes.count);
    array_free(&changes);
    args_reader_free(&reader);
}

void kineto_read_devices(struct capture *capture, struct text value)
{
    struct json_tree tree;
    struct error ignored;
    if (json_tree_parse(value, &tree, &ignored)) {
        const struct json_node *device = json_tree_first(tree.root);
        capture_set_property(capture, PROPERTY_CHIP, json_tree_text(json_tree_get(device, "name")));
        capture_set_property(capture, PROPERTY_DEVICE_BYTES,
                             json_tree_text(json_tree_get(device, "totalGlobalMem")));
    }
    json_tree_free(&tree);
}

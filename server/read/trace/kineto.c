/* What only PyTorch's Kineto traces hold: process groups, NCCL collectives and memory. */
#include "npuscope/base/json_tree.h"
#include "npuscope/model/args.h"
#include "reader.h"

static void add_group(struct capture *capture, uint32_t name, struct text role,
                      const struct json_node *ranks)
{
    builder_add_group(
        capture, (struct group){name, name, store_intern(capture->store, role), NO_INDEX}, ranks);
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

/* For a group that `distributedInfo` leaves out. A long list is cut short and does not parse. */
static void add_group_of_args(struct nccl_reader *reader, uint32_t name,
                              const struct json_node *args)
{
    uint32_t next = (uint32_t)reader->capture->groups.count;
    if (name != 0 && map_get_or_put(&reader->groups, name, next) == next) {
        struct json_tree ranks;
        struct error ignored;
        bool whole = json_tree_parse(json_tree_text(json_tree_get(args, "Process Group Ranks")),
                                     &ranks, &ignored);
        add_group(reader->capture, name,
                  json_tree_text(json_tree_get(args, "Process Group Description")),
                  whole ? ranks.root : NULL);
        json_tree_free(&ranks);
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
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (capture->slices.items[kernel->slice].role == ROLE_GPU_KERNEL &&
            text_starts_with(capture_text(capture, kernel->name), "nccl")) {
            add_collective(&reader, kernel);
        }
    }
    args_reader_free(&reader.kernel_args);
    args_reader_free(&reader.host_args);
    map_free(&reader.host_calls);
    map_free(&reader.groups);
}

/* Each allocation and release is an instant that carries the allocator's totals. */
void kineto_add_memory_records(struct capture *capture)
{
    uint32_t name = store_find_string(capture->store, text_of("[memory]"));
    struct args_reader reader = {.capture = capture};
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
        if (record.device != NO_INDEX && record.allocated_bytes >= 0 &&
            record.reserved_bytes >= 0) {
            record.component = store_intern_string(capture->store, "PyTorch");
            array_add(&capture->memory_records, record);
        }
        json_tree_free(&args);
    }
    args_reader_free(&reader);
}

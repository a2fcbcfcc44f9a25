/* stages.c - each rank's place in the tensor, data and pipeline dimensions, and its stage. */
#include "npuscope/base/json_tree.h"
#include "work.h"

static uint32_t read_size(const struct json_node *args, const char *key)
{
    int64_t size = json_tree_integer(json_tree_get(args, key), 0);
    return size > 0 && size < (1 << 21) ? (uint32_t)size : NO_INDEX;
}

static struct cluster_layout find_layout(const struct cluster_work *work)
{
    struct cluster_layout layout = {NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX};
    for (size_t i = 0; i < work->cluster.ranks.count && layout.world_size == NO_INDEX; i++) {
        const struct capture *capture = work->communications[i].capture;
        const char *text = capture ? capture_property(capture, PROPERTY_DISTRIBUTED_ARGS) : NULL;
        if (!text) {
            continue;
        }
        struct json_tree tree;
        struct error ignored;
        if (json_tree_parse(text_of(text), &tree, &ignored)) {
            layout = (struct cluster_layout){read_size(tree.root, "tensor_model_parallel_size"),
                                             read_size(tree.root, "data_parallel_size"),
                                             read_size(tree.root, "pipeline_model_parallel_size"),
                                             read_size(tree.root, "world_size")};
        }
        json_tree_free(&tree);
    }
    return layout;
}

static bool is_whole(const struct cluster_layout *layout)
{
    return layout->tp_size != NO_INDEX && layout->dp_size != NO_INDEX &&
           layout->pp_size != NO_INDEX &&
           (int64_t)layout->tp_size * layout->dp_size * layout->pp_size == layout->world_size;
}

/* A rank's place in its own group of a role holds in whatever order the framework lays ranks out.
 */
static uint32_t place_in_role(const struct capture *capture, const char *role, uint32_t otherwise)
{
    for (size_t i = 0; capture && i < capture->groups.count; i++) {
        const struct group *group = &capture->groups.items[i];
        if (group->group_rank != NO_INDEX && text_is(capture_text(capture, group->role), role)) {
            return group->group_rank;
        }
    }
    return otherwise;
}

bool cluster_layout_indexes(const struct cluster_layout *layout, uint32_t rank, uint32_t indexes[3])
{
    bool is_known = is_whole(layout) && rank < layout->world_size;
    indexes[0] = is_known ? rank / layout->tp_size % layout->dp_size : NO_INDEX;
    indexes[1] = is_known ? rank / layout->tp_size / layout->dp_size : NO_INDEX;
    indexes[2] = is_known ? rank % layout->tp_size : NO_INDEX;
    return is_known;
}

static void index_rank(const struct cluster_layout *layout, const struct capture *capture,
                       struct cluster_rank *rank)
{
    uint32_t indexes[3];
    cluster_layout_indexes(layout, rank->rank, indexes);
    rank->dp_index = place_in_role(capture, "dp_cp", place_in_role(capture, "dp", indexes[0]));
    rank->pp_index = place_in_role(capture, "pp", layout->pp_size == 1 ? 0 : indexes[1]);
    rank->tp_index = place_in_role(capture, "tp", layout->tp_size == 1 ? 0 : indexes[2]);
}

/* Disjoint sets of captures. The lowest stands for its set, and the windows of a rank are in one.
 */
static uint32_t *sets_new(const struct cluster *cluster)
{
    uint32_t *parents = bulk_new(cluster->ranks.count, sizeof *parents);
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        parents[i] = i > 0 && cluster_is_one_rank(cluster, i - 1, i) ? parents[i - 1] : i;
    }
    return parents;
}

static uint32_t set_of(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item) {
        item = parents[item] = parents[parents[item]];
    }
    return item;
}

static void join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = set_of(parents, a);
    b = set_of(parents, b);
    parents[number_max(a, b)] = (uint32_t)number_min(a, b);
}

static void join_group(const struct cluster *cluster, const struct cluster_group *group,
                       uint32_t *parents)
{
    const struct cluster_seat *seats = &cluster->seats.items[group->first_seat];
    for (uint32_t i = 1; i < group->seat_count; i++) {
        join(parents, seats[0].capture, seats[i].capture);
    }
}

/* `marks` holds, for each pipeline, the last group that was seen to have a rank in it. */
static bool lies_across_pipelines(const struct cluster *cluster, uint32_t index,
                                  uint32_t *pipelines, uint32_t *marks)
{
    const struct cluster_group *group = &cluster->groups.items[index];
    const struct cluster_seat *seats = &cluster->seats.items[group->first_seat];
    for (uint32_t i = 0; i < group->seat_count; i++) {
        if (i > 0 && cluster_is_one_rank(cluster, seats[i - 1].capture, seats[i].capture)) {
            continue;
        }
        uint32_t pipeline = set_of(pipelines, seats[i].capture);
        if (marks[pipeline] == index + 1) {
            return false;
        }
        marks[pipeline] = index + 1;
    }
    return true;
}

/* One group may carry the sends of many pipelines, so where they name their peers, those decide. */
static void join_pipelines(const struct cluster *cluster, uint32_t *pipelines)
{
    bool *has_unknown_peers = bulk_new(cluster->groups.count, sizeof *has_unknown_peers);
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        const struct cluster_collective *call = &cluster->collectives.items[i];
        if (operator_type_is_p2p(call->type)) {
            has_unknown_peers[call->group] |= call->members == 1 && call->peer_rank == NO_INDEX;
            for (size_t k = 1; k < call->members; k++) {
                join(pipelines, cluster_member_at(cluster, call, 0)->capture,
                     cluster_member_at(cluster, call, k)->capture);
            }
        }
    }
    for (size_t i = 0; i < cluster->groups.count; i++) {
        const struct cluster_group *group = &cluster->groups.items[i];
        if (group->has_sends && group->has_receives && has_unknown_peers[i]) {
            join_group(cluster, group, pipelines);
        }
    }
    bulk_free(has_unknown_peers);
}

/* Sends and receives tie ranks into pipelines. Collectives that have at most one rank in each
 * pipeline tie them into stages. False, with every stage NO_INDEX, if there is no pipeline. */
static bool infer_stages(const struct cluster *cluster, bool needs_role, uint32_t *stages)
{
    size_t count = cluster->ranks.count;
    uint32_t *pipelines = sets_new(cluster);
    uint32_t *peers = sets_new(cluster);
    uint32_t *marks = bulk_new(count, sizeof *marks);
    bool *is_staged = bulk_new(count, sizeof *is_staged);
    bool has_pipeline = false;
    for (size_t i = 0; i < cluster->groups.count; i++) {
        const struct cluster_group *group = &cluster->groups.items[i];
        struct text role = store_text(cluster->run->store, group->role);
        bool has_role = text_starts_with(role, "pp");
        has_pipeline |= group->has_p2p && (has_role || !needs_role);
        if (group->has_p2p && has_role) {
            join_group(cluster, group, pipelines);
        }
    }
    if (!needs_role) {
        join_pipelines(cluster, pipelines);
    }
    for (uint32_t i = 0; has_pipeline && i < cluster->groups.count; i++) {
        const struct cluster_group *group = &cluster->groups.items[i];
        if (group->has_collectives && lies_across_pipelines(cluster, i, pipelines, marks)) {
            join_group(cluster, group, peers);
            for (uint32_t k = 0; k < group->seat_count; k++) {
                is_staged[cluster->seats.items[group->first_seat + k].capture] = true;
            }
        }
    }
    struct map numbers = {0};
    for (uint32_t i = 0; i < count; i++) {
        stages[i] = is_staged[i]
                        ? map_get_or_put(&numbers, set_of(peers, i), (uint32_t)numbers.count)
                        : NO_INDEX;
    }
    map_free(&numbers);
    bulk_free(is_staged);
    bulk_free(marks);
    bulk_free(peers);
    bulk_free(pipelines);
    return has_pipeline;
}

void cluster_find_stages(struct cluster_work *work)
{
    struct cluster *cluster = &work->cluster;
    size_t count = cluster->ranks.count;
    uint32_t *by_role = bulk_new(count, sizeof *by_role);
    uint32_t *by_traffic = bulk_new(count, sizeof *by_traffic);
    bool has_roles = infer_stages(cluster, true, by_role);
    bool has_pipeline = infer_stages(cluster, false, by_traffic);
    bool has_indexes = false;
    cluster->layout = find_layout(work);
    for (size_t i = 0; i < count; i++) {
        index_rank(&cluster->layout, work->communications[i].capture, &cluster->ranks.items[i]);
        has_indexes |= cluster->ranks.items[i].pp_index != NO_INDEX;
    }
    for (size_t i = 0; i < count; i++) {
        struct cluster_rank *rank = &cluster->ranks.items[i];
        rank->exported_stage = by_role[i];
        rank->stage = has_indexes    ? rank->pp_index
                      : has_roles    ? by_role[i]
                      : has_pipeline ? by_traffic[i]
                                     : 0;
    }
    bulk_free(by_traffic);
    bulk_free(by_role);
}

/* Results across ranks: ranks, groups, collectives, links, clocks, blame and exports. */
#include "npuscope/analysis/cluster.h"
#include "kit/kit.h"
#include "npuscope/export/cluster_export.h"

enum {
    MAX_CHAIN_HOPS = 32
};

/* A run's results, and the ranks that the query asks for. */
struct scope {
    struct cluster cluster;
    bool *is_asked; /* By capture; NULL for all. */
    bool *is_clock_asked;
    const uint32_t *ranks;
    size_t rank_count;
};

static const char *const rank_parameter[] = {"rank", NULL};

static bool read_scope(struct request *request, struct scope *scope, struct error *error)
{
    const struct run *run;
    *scope = (struct scope){0};
    if (!request_run(request, &run, error) ||
        !query_indexes(request, "rank", &scope->ranks, &scope->rank_count, error)) {
        return false;
    }
    scope->cluster = cluster_of(run);
    if (scope->rank_count > 0) {
        scope->is_asked = arena_new(request_arena(request), run->captures.count + 1, sizeof(bool));
        scope->is_clock_asked =
            arena_new(request_arena(request), scope->cluster.clocks.count + 1, sizeof(bool));
    }
    for (size_t i = 0; i < scope->rank_count; i++) {
        for (size_t capture = cluster_capture_of_rank(&scope->cluster, scope->ranks[i]);
             capture < run->captures.count && run->captures.items[capture].rank == scope->ranks[i];
             capture++) {
            uint32_t clock = scope->cluster.ranks.items[capture].clock;
            scope->is_asked[capture] = true;
            if (clock != NO_INDEX) {
                scope->is_clock_asked[clock] = true;
            }
        }
    }
    return true;
}

static bool list_by_rank(struct request *request, table_predicate keep, struct error *error)
{
    struct scope scope;
    return read_scope(request, &scope, error) &&
           reply_list(request, run_view(scope.cluster.run, request_route(request)->list->table),
                      &(struct list_options){.own_parameters = rank_parameter,
                                             .keep = scope.is_asked ? keep : NULL,
                                             .context = &scope},
                      error);
}

static bool list_ranks(struct request *request, struct error *error)
{
    const struct run *run;
    if (!request_run(request, &run, error)) {
        return false;
    }
    struct cluster_layout layout = cluster_of(run).layout;
    struct json_writer *json = list_members(request);
    json_write_index(json, "tp_size", layout.tp_size);
    json_write_index(json, "dp_size", layout.dp_size);
    json_write_index(json, "pp_size", layout.pp_size);
    json_write_index(json, "world_size", layout.world_size);
    return reply_list(request, run_view(run, &cluster_rank_table), NULL, error);
}

static bool group_has_rank(const struct table_view *view, size_t index, const void *context)
{
    const struct scope *scope = context;
    const struct cluster_group *group = table_row(view, index);
    for (uint32_t i = 0; i < group->seat_count; i++) {
        if (scope->is_asked[scope->cluster.seats.items[group->first_seat + i].capture]) {
            return true;
        }
    }
    return false;
}

static bool list_groups(struct request *request, struct error *error)
{
    return list_by_rank(request, group_has_rank, error);
}

static bool collective_has_rank(const struct table_view *view, size_t index, const void *context)
{
    const struct scope *scope = context;
    const struct cluster_collective *collective = table_row(view, index);
    for (uint32_t i = 0; i < collective->members; i++) {
        if (scope->is_asked[cluster_member_at(&scope->cluster, collective, i)->capture]) {
            return true;
        }
    }
    return false;
}

static bool list_collectives(struct request *request, struct error *error)
{
    return list_by_rank(request, collective_has_rank, error);
}

static bool link_has_rank(const struct table_view *view, size_t index, const void *context)
{
    const struct scope *scope = context;
    const struct cluster_link *link = table_row(view, index);
    for (size_t i = 0; i < scope->rank_count; i++) {
        if (link->src == scope->ranks[i] || link->dst == scope->ranks[i]) {
            return true;
        }
    }
    return false;
}

static bool list_links(struct request *request, struct error *error)
{
    return list_by_rank(request, link_has_rank, error);
}

static bool clock_has_rank(const struct table_view *view, size_t index, const void *context)
{
    (void)view;
    const struct scope *scope = context;
    return scope->is_clock_asked[index];
}

static bool list_clocks(struct request *request, struct error *error)
{
    return list_by_rank(request, clock_has_rank, error);
}

static void write_hop(const struct cluster *cluster, const struct cluster_collective *collective,
                      uint32_t waiting_capture, struct json_writer *json)
{
    const struct store *store = cluster->run->store;
    const struct cluster_member *waiting =
        cluster_find_member(cluster, collective, waiting_capture);
    uint32_t late = cluster->members.items[collective->late_member].capture;
    uint32_t role = cluster->groups.items[collective->group].role;
    json_open_object(json, NULL);
    json_write_integer(json, "collective", collective - cluster->collectives.items);
    json_write_string(json, "name", store_string(store, collective->name));
    json_write_string(json, "role", role ? store_string(store, role) : NULL);
    json_write_index(json, "step", collective->step);
    json_write_index(json, "waiting_rank", cluster->ranks.items[waiting_capture].rank);
    json_write_string(json, "waiting_capture",
                      store_string(store, cluster->run->captures.items[waiting_capture].id));
    json_write_index(json, "late_rank", cluster->ranks.items[late].rank);
    json_write_string(json, "late_capture",
                      store_string(store, cluster->run->captures.items[late].id));
    json_write_integer(json, "wait_ns", waiting->wait_ns);
    json_write_string(json, "cause", blame_cause_names[collective->cause]);
    json_close_object(json);
}

/* Of a very long chain, the hops nearest to the cause. */
static void write_chain(const struct cluster *cluster, const struct cluster_collective *start,
                        struct json_writer *json)
{
    json_open_array(json, "chain");
    uint32_t waiting = start->waiting_member;
    size_t hops = 0;
    for (const struct cluster_collective *at = start; at && at->cause != BLAME_NONE;
         at = cluster_chain_next(cluster, at)) {
        hops++;
    }
    for (const struct cluster_collective *at = start; hops > 0;
         at = cluster_chain_next(cluster, at)) {
        if (hops-- <= MAX_CHAIN_HOPS) {
            write_hop(cluster, at, cluster->members.items[waiting].capture, json);
        }
        waiting = at->late_member;
    }
    json_close_array(json);
}

static void write_rows(const struct run *run, const struct table *table, const uint32_t *rows,
                       size_t first, size_t count, struct json_writer *json, const char *key)
{
    struct table_view view = run_view(run, table);
    json_open_array(json, key);
    for (size_t i = first; i < first + count; i++) {
        json_open_object(json, NULL);
        table_write_members(&view, rows ? rows[i] : i, json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_blame_details(const struct table_view *view, size_t index,
                                struct json_writer *json, const void *context)
{
    const struct cluster *cluster = context;
    const struct cluster_blame *blame = table_row(view, index);
    const struct cluster_rank *rank = &cluster->ranks.items[blame->capture];
    write_rows(cluster->run, &cluster_kernel_table, NULL, rank->first_kernel,
               blame->cause == BLAME_COMPUTING ? rank->kernel_count : 0, json, "kernels");
    write_chain(cluster, &cluster->collectives.items[blame->chain], json);
}

static bool list_blame(struct request *request, struct error *error)
{
    const struct run *run;
    if (!request_run(request, &run, error)) {
        return false;
    }
    struct cluster cluster = cluster_of(run);
    return reply_list(
        request, run_view(run, &cluster_blame_table),
        &(struct list_options){.write_more = write_blame_details, .context = &cluster}, error);
}

/* Those of the member that came last, which holds the least waiting. */
static void write_channels(const struct cluster *cluster,
                           const struct cluster_collective *collective, struct json_writer *json)
{
    const struct cluster_member *member = collective->late_member == NO_INDEX
                                              ? cluster_member_at(cluster, collective, 0)
                                              : &cluster->members.items[collective->late_member];
    const struct capture *capture = run_capture(cluster->run, member->capture);
    json_open_array(json, "channels");
    if (capture) {
        const struct communication_operator *op =
            &communication_of(capture).operators[member->operator_row];
        struct table_view view = capture_view(capture, &communication_channel_table);
        for (size_t i = op->first_channel; i < op->first_channel + op->channel_count; i++) {
            json_open_object(json, NULL);
            table_write_members(&view, i, json);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

static void write_collective(const struct cluster *cluster, size_t index, struct json_writer *json)
{
    const struct cluster_collective *collective = &cluster->collectives.items[index];
    struct table_view view = run_view(cluster->run, &cluster_collective_table);
    json_open_object(json, NULL);
    table_write_members(&view, index, json);
    write_rows(cluster->run, &cluster_member_table, cluster->member_order.items,
               collective->first_member, collective->members, json, "participants");
    size_t count;
    uint32_t *missing = cluster_missing_ranks(cluster, collective, &count);
    json_open_array(json, "missing_ranks");
    for (size_t i = 0; i < count; i++) {
        json_write_index(json, NULL, missing[i]);
    }
    json_close_array(json);
    bulk_free(missing);
    write_chain(cluster, collective, json);
    write_channels(cluster, collective, json);
    json_close_object(json);
}

/* NO_INDEX if the segment is no number that could be an id. */
static uint32_t id_in_path(const struct request *request, const char *name)
{
    uint64_t id;
    return number_parse_unsigned(text_of(request_segment(request, name)), &id) && id < NO_INDEX
               ? (uint32_t)id
               : NO_INDEX;
}

static bool get_collective(struct request *request, struct error *error)
{
    const struct run *run;
    if (!request_run(request, &run, error)) {
        return false;
    }
    struct cluster cluster = cluster_of(run);
    uint32_t id = id_in_path(request, "collective");
    if (id >= cluster.collectives.count) {
        return FAIL(error, "not_found",
                    "This run has no such collective. Take an id from its cluster/collectives.");
    }
    write_collective(&cluster, id, reply_json(request));
    return true;
}

static bool get_collective_of_slice(struct request *request, struct error *error)
{
    const struct run *run;
    size_t capture;
    if (!request_capture_index(request, &run, &capture, error)) {
        return false;
    }
    struct cluster cluster = cluster_of(run);
    const struct cluster_rank *rank = &cluster.ranks.items[capture];
    uint32_t slice = id_in_path(request, "slice");
    for (size_t i = 0; slice != NO_INDEX && i < rank->member_count; i++) {
        const struct cluster_member *member = &cluster.members.items[rank->first_member + i];
        if (member->slice == slice) {
            write_collective(&cluster, member->collective, reply_json(request));
            return true;
        }
    }
    return FAIL(error, "not_found", "This slice is no communication operator of a known group.");
}

static bool export_whole(struct request *request, const char *name, const char *content_type,
                         void (*write)(const struct run *, struct buffer *), struct error *error)
{
    const struct run *run;
    if (!request_run(request, &run, error)) {
        return false;
    }
    write(run, reply_body(request, content_type));
    reply_download(request, name);
    return true;
}

static enum pull_result pull_export(void *export, struct buffer *out)
{
    return cluster_export_next(export, out) ? PULL_MORE : PULL_DONE;
}

static void release_export(void *export)
{
    cluster_export_free(export);
}

static bool export_in_parts(struct request *request, const char *name, enum cluster_file file,
                            struct error *error)
{
    const struct run *run;
    if (!request_run(request, &run, error)) {
        return false;
    }
    struct cluster_export *export = cluster_export_new(run, file);
    request_defer(request, release_export, export);
    reply_stream(request, CONTENT_JSON, pull_export, export);
    reply_download(request, name);
    return true;
}

static bool export_step_times(struct request *request, struct error *error)
{
    return export_whole(request, "cluster_step_trace_time.csv", CONTENT_CSV,
                        cluster_export_step_times, error);
}

static bool export_groups(struct request *request, struct error *error)
{
    return export_whole(request, "communication_group.json", CONTENT_JSON, cluster_export_groups,
                        error);
}

static bool export_operators(struct request *request, struct error *error)
{
    return export_in_parts(request, "cluster_communication.json", CLUSTER_COMMUNICATION, error);
}

static bool export_matrix(struct request *request, struct error *error)
{
    return export_in_parts(request, "cluster_communication_matrix.json", CLUSTER_MATRIX, error);
}

const struct route cluster_routes[] = {
    LIST_ROUTE(RUN_PATH "/cluster/ranks", list_ranks, "cluster", &cluster_rank_table,
               "List the ranks, with their places and what they cost each other",
               .members = "ClusterLayout"),
    LIST_ROUTE(RUN_PATH "/cluster/groups", list_groups, "cluster", &cluster_group_table,
               "List the communication groups", .parameters = "cluster_rank"),
    LIST_ROUTE(RUN_PATH "/cluster/collectives", list_collectives, "cluster",
               &cluster_collective_table, "List the collectives, matched across ranks",
               .sort = "start_ns", .parameters = "cluster_rank"),
    {"GET", RUN_PATH "/cluster/collectives/{collective}", ACCESS_VIEWER, get_collective},
    LIST_ROUTE(RUN_PATH "/cluster/links", list_links, "cluster", &cluster_link_table,
               "List the links between ranks", .parameters = "cluster_rank"),
    LIST_ROUTE(RUN_PATH "/cluster/clocks", list_clocks, "cluster", &cluster_clock_table,
               "List the hosts' clocks", .parameters = "cluster_rank"),
    LIST_ROUTE(RUN_PATH "/cluster/blame", list_blame, "cluster", &cluster_blame_table,
               "List the causes of waiting, with the most waiting first",
               .item = "ClusterBlameDetail"),
    {"GET", CAPTURE_PATH "/slices/{slice}/collective", ACCESS_VIEWER, get_collective_of_slice},
    {"GET", RUN_PATH "/export/cluster_step_trace_time.csv", ACCESS_VIEWER, export_step_times},
    {"GET", RUN_PATH "/export/communication_group.json", ACCESS_VIEWER, export_groups},
    {"GET", RUN_PATH "/export/cluster_communication.json", ACCESS_VIEWER, export_operators},
    {"GET", RUN_PATH "/export/cluster_communication_matrix.json", ACCESS_VIEWER, export_matrix},
    {0},
};

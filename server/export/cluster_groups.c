/* cluster_groups.c - communication_group.json. */
#include "cluster_ranks.h"
#include "npuscope/export/cluster_export.h"

static void write_rank_list(const struct cluster *cluster, const struct cluster_group *group,
                            struct json_writer *json, const char *key)
{
    uint32_t last = NO_INDEX;
    json_open_array(json, key);
    for (uint32_t i = 0; i < group->seat_count; i++) {
        uint32_t number = number_of(cluster, cluster->seats.items[group->first_seat + i].capture);
        if (number != last && number != NO_INDEX) {
            json_write_index(json, NULL, last = number);
        }
    }
    json_close_array(json);
}

static const char *const sides[] = {"collective", "p2p"};

static bool is_on_side(const struct cluster_group *group, size_t side)
{
    return !group->is_guessed && (side == 0 ? group->has_collectives : group->has_p2p);
}

void cluster_export_groups(const struct run *run, struct buffer *out)
{
    struct cluster cluster = cluster_of(run);
    struct json_writer json = {.out = out};
    json_open_object(&json, NULL);
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        json_open_array(&json, sides[side]);
        for (size_t i = 0; i < cluster.groups.count; i++) {
            if (is_on_side(&cluster.groups.items[i], side)) {
                write_rank_list(&cluster, &cluster.groups.items[i], &json, NULL);
            }
        }
        json_close_array(&json);
    }
    json_open_array(&json, "comm_group_parallel_info");
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < cluster.groups.count; i++) {
            const struct cluster_group *group = &cluster.groups.items[i];
            if (is_on_side(group, side)) {
                json_open_object(&json, NULL);
                json_write_string(&json, "type", sides[side]);
                write_rank_list(&cluster, group, &json, "rank_set");
                json_write_string(&json, "group_name", store_string(run->store, group->hash));
                json_write_string(&json, "group_id", store_string(run->store, group->identifier));
                json_write_string(&json, "pg_name", store_string(run->store, group->role));
                json_close_object(&json);
            }
        }
    }
    json_close_array(&json);
    json_close_object(&json);
}

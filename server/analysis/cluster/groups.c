/* groups.c - the groups that the uploaded ranks used, their members, and each rank's place. */
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "work.h"

enum {
    SHORT_HASH_DIGITS = 3 /* All that an operator's name keeps of its group's hash. */
};

const struct cluster_seat *cluster_seat_of(const struct cluster_work *work, uint32_t capture,
                                           uint32_t own_hash)
{
    uint32_t seat = map_get(&work->seats, map_pair(capture, own_hash));
    return seat == NO_INDEX ? NULL : &work->cluster.seats.items[seat];
}

/* Indexes a capture's metadata by hash, and by short hash where only one group has it. */
static void index_descriptions(const struct capture *capture, struct intern_pool *hashes,
                               struct map *descriptions)
{
    uint32_t ambiguous = (uint32_t)capture->groups.count;
    for (uint32_t i = 0; i < capture->groups.count; i++) {
        struct text hash = capture_text(capture, capture->groups.items[i].hash);
        map_put(descriptions, intern(hashes, hash), i);
        if (hash.size > SHORT_HASH_DIGITS) {
            uint32_t digits = intern(hashes, text_skip(hash, hash.size - SHORT_HASH_DIGITS));
            if (map_get_or_put(descriptions, digits, i) != i) {
                map_put(descriptions, digits, ambiguous);
            }
        }
    }
}

static void describe_group(struct cluster_work *work, struct cluster_group *group, uint32_t index,
                           const struct group *description)
{
    const struct capture *capture = work->communications[index].capture;
    struct cluster *cluster = &work->cluster;
    if (!group->identifier) {
        group->identifier = cluster_copy_string(work, index, description->identifier);
    }
    if (!group->role) {
        group->role = cluster_copy_string(work, index, description->role);
    }
    if (group->rank_count == 0) {
        group->first_rank = (uint32_t)cluster->group_ranks.count;
        group->rank_count = description->member_count;
        for (uint32_t i = 0; i < description->member_count; i++) {
            array_add(&cluster->group_ranks,
                      capture->group_members.items[description->first_member + i]);
        }
    }
}

static void add_seat(struct cluster_work *work, struct map *groups_by_hash, uint32_t index,
                     uint32_t own_hash, const struct group *description)
{
    struct cluster *cluster = &work->cluster;
    uint32_t hash = cluster_copy_string(work, index, description ? description->hash : own_hash);
    uint32_t group = map_get_or_put(groups_by_hash, hash, (uint32_t)cluster->groups.count);
    if (group == cluster->groups.count) {
        array_add(&cluster->groups, (struct cluster_group){.hash = hash});
    }
    if (description) {
        describe_group(work, &cluster->groups.items[group], index, description);
    }
    map_put(&work->seats, map_pair(index, own_hash), (uint32_t)cluster->seats.count);
    array_add(&cluster->seats,
              (struct cluster_seat){group, index, description ? description->group_rank : NO_INDEX,
                                    own_hash});
}

static void note_operator(struct cluster_work *work, const struct cluster_seat *seat,
                          const struct communication_operator *op)
{
    struct cluster_group *group = &work->cluster.groups.items[seat->group];
    const struct collective *call = cluster_call_of(work, seat->capture, op);
    group->has_p2p |= operator_type_is_p2p(op->type);
    group->has_sends |= operator_type_is_p2p(op->type) && op->type != OPERATOR_RECEIVE;
    group->has_receives |= operator_type_is_p2p(op->type) && op->type != OPERATOR_SEND;
    group->has_collectives |= !operator_type_is_p2p(op->type);
    if (!group->identifier && call->group && call->group != op->group_hash && call->group_hash) {
        group->identifier = cluster_copy_string(work, seat->capture, call->group);
    }
    if (call->rank_count != NO_INDEX) {
        group->size = (uint32_t)number_max(group->size, call->rank_count);
    }
}

/* The source of a rank's links is its own place, and every place shows the group to be larger. */
static void note_links(struct cluster_work *work, uint32_t index)
{
    size_t count;
    const struct link_total *totals =
        store_rows(work->communications[index].capture->store, &link_total_table, &count);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = map_get(&work->seats, map_pair(index, totals[i].group_hash));
        if (row == NO_INDEX) {
            continue;
        }
        const struct communication_link *link = &totals[i].link;
        struct cluster_seat *seat = &work->cluster.seats.items[row];
        struct cluster_group *group = &work->cluster.groups.items[seat->group];
        seat->place = seat->place == NO_INDEX ? link->src_rank : seat->place;
        int64_t size = number_max(link->src_rank, link->dst_rank) + 1;
        if (group->rank_count == 0 && size < NO_INDEX) {
            group->size = (uint32_t)number_max(group->size, size);
        }
    }
}

static void seat_capture(struct cluster_work *work, struct map *groups_by_hash, uint32_t index)
{
    const struct communication *communication = &work->communications[index];
    const struct capture *capture = communication->capture;
    struct intern_pool hashes = {0};
    struct map descriptions = {0};
    index_descriptions(capture, &hashes, &descriptions);
    for (size_t i = 0; i < communication->operator_count; i++) {
        const struct communication_operator *op = &communication->operators[i];
        if (!op->group_hash) {
            continue;
        }
        if (!cluster_seat_of(work, index, op->group_hash)) {
            uint32_t found =
                map_get(&descriptions, intern(&hashes, capture_text(capture, op->group_hash)));
            add_seat(work, groups_by_hash, index, op->group_hash,
                     found < capture->groups.count ? &capture->groups.items[found] : NULL);
        }
        note_operator(work, cluster_seat_of(work, index, op->group_hash), op);
    }
    note_links(work, index);
    map_free(&descriptions);
    intern_free(&hashes);
}

static int order_seats(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct cluster_seat *)a)->group,
                   ((const struct cluster_seat *)b)->group);
}

static uint32_t place_among(const uint32_t *ranks, size_t count, uint32_t rank)
{
    size_t low = 0;
    while (count > 1) {
        size_t half = count / 2;
        low += ranks[low + half] <= rank ? half : 0;
        count -= half;
    }
    return count == 1 && ranks[low] == rank ? (uint32_t)low : NO_INDEX;
}

/* Parallel groups are evenly spaced, so two known members give away the rest. So does one member
 * of a job's only group, if its place is its rank. */
static void infer_progression(const struct cluster *cluster, struct cluster_group *group)
{
    const struct cluster_seat *seats = &cluster->seats.items[group->first_seat];
    const struct cluster_seat *last = &seats[group->seat_count - 1];
    if (group->is_guessed) {
        return;
    }
    int64_t first_rank = cluster->ranks.items[seats->capture].rank;
    int64_t places = (int64_t)last->place - seats->place;
    int64_t stride = places > 0 ? (cluster->ranks.items[last->capture].rank - first_rank) / places
                                : cluster->groups.count == 1 && first_rank == seats->place;
    if (stride < 1 || stride > INT32_MAX) {
        return;
    }
    int64_t lowest = first_rank - stride * seats->place;
    for (const struct cluster_seat *seat = seats; seat <= last; seat++) {
        uint32_t rank = cluster->ranks.items[seat->capture].rank;
        if (lowest < 0 || rank == NO_INDEX || lowest + stride * seat->place != rank) {
            return;
        }
    }
    group->lowest_rank = (uint32_t)lowest;
    group->stride = (uint32_t)stride;
}

static void finish_group(struct cluster_work *work, struct cluster_group *group)
{
    struct cluster *cluster = &work->cluster;
    struct cluster_seat *seats = &cluster->seats.items[group->first_seat];
    const uint32_t *known =
        group->rank_count ? &cluster->group_ranks.items[group->first_rank] : NULL;
    uint32_t *uploaded = bulk_new(group->seat_count, sizeof *uploaded);
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < group->seat_count; i++) {
        uploaded[i] = cluster->ranks.items[seats[i].capture].rank;
        distinct += i == 0 || !cluster_is_one_rank(cluster, seats[i - 1].capture, seats[i].capture);
        if (known && seats[i].place == NO_INDEX) {
            seats[i].place = place_among(known, group->rank_count, uploaded[i]);
        }
    }
    group->uploaded_ranks = cluster_intern_ranks(work->store, uploaded, group->seat_count);
    group->ranks =
        known ? cluster_intern_ranks(work->store, known, group->rank_count) : group->uploaded_ranks;
    if (known) {
        group->size = group->rank_count;
    } else {
        /* One rank that says nothing of others does not make a group of one. */
        group->size = (uint32_t)number_max(group->size, distinct > 1 ? distinct : 0);
        /* Where all send and none receives, or the reverse, there are more than were uploaded. */
        bool lacks_peers = group->has_sends != group->has_receives && group->size == distinct;
        group->size = group->size && !lacks_peers ? group->size : NO_INDEX;
        infer_progression(cluster, group);
    }
    bulk_free(uploaded);
}

void cluster_find_groups(struct cluster_work *work)
{
    struct cluster *cluster = &work->cluster;
    struct map groups_by_hash = {0};
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        if (work->communications[i].capture) {
            seat_capture(work, &groups_by_hash, i);
        }
    }
    map_free(&groups_by_hash);

    sort_items(cluster->seats.items, cluster->seats.count, sizeof *cluster->seats.items,
               order_seats, NULL);
    for (uint32_t i = 0; i < cluster->seats.count; i++) {
        const struct cluster_seat *seat = &cluster->seats.items[i];
        struct cluster_group *group = &cluster->groups.items[seat->group];
        group->first_seat = group->seat_count++ == 0 ? i : group->first_seat;
        map_put(&work->seats, map_pair(seat->capture, seat->own_hash), i);
    }
    for (size_t i = 0; i < cluster->groups.count; i++) {
        finish_group(work, &cluster->groups.items[i]);
    }
    for (uint32_t i = 0; i < cluster->seats.count; i++) {
        const struct cluster_seat *seat = &cluster->seats.items[i];
        if (seat->place != NO_INDEX) {
            map_get_or_put(&work->places, map_pair(seat->group, seat->place), i);
        }
    }
}

void cluster_add_guessed_group(struct cluster_work *work, const uint32_t *captures, size_t count)
{
    struct cluster *cluster = &work->cluster;
    struct cluster_group group = {.hash = store_intern_string(work->store, "unnamed"),
                                  .first_seat = (uint32_t)cluster->seats.count,
                                  .seat_count = (uint32_t)count,
                                  .is_guessed = true};
    int64_t world_size = 0;
    for (size_t i = 0; i < count; i++) {
        map_put(&work->seats, map_pair(captures[i], 0), (uint32_t)cluster->seats.count);
        array_add(&cluster->seats,
                  (struct cluster_seat){(uint32_t)cluster->groups.count, captures[i], NO_INDEX, 0});
        world_size =
            number_max(world_size, capture_world_size(work->communications[captures[i]].capture));
    }
    group.has_collectives = true;
    finish_group(work, &group);
    /* Any rank that was not uploaded may be a member. */
    group.size = world_size > group.size ? NO_INDEX : group.size;
    array_add(&cluster->groups, group);
}

uint32_t cluster_rank_at(const struct cluster_work *work, uint32_t group, uint32_t place)
{
    const struct cluster *cluster = &work->cluster;
    const struct cluster_group *row = &cluster->groups.items[group];
    if (row->rank_count > 0 || row->stride > 0) {
        return cluster_global_rank(cluster, row, place);
    }
    uint32_t seat = map_get(&work->places, map_pair(group, place));
    return seat == NO_INDEX ? NO_INDEX
                            : cluster->ranks.items[cluster->seats.items[seat].capture].rank;
}

uint32_t cluster_global_rank(const struct cluster *cluster, const struct cluster_group *group,
                             uint32_t place)
{
    if (group->rank_count > 0) {
        return place < group->rank_count ? cluster->group_ranks.items[group->first_rank + place]
                                         : NO_INDEX;
    }
    if (group->stride > 0) {
        return (uint32_t)number_min(group->lowest_rank + (int64_t)group->stride * place, NO_INDEX);
    }
    for (uint32_t i = 0; place != NO_INDEX && i < group->seat_count; i++) {
        const struct cluster_seat *seat = &cluster->seats.items[group->first_seat + i];
        if (seat->place == place) {
            return cluster->ranks.items[seat->capture].rank;
        }
    }
    return NO_INDEX;
}

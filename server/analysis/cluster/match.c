/* match.c - finds each collective on all its ranks, and each send's receive.
 *
 * Operators with equal keys are one call. A rank's own repeats of a key are counted into the key,
 * which matches by order whatever has no number, and keeps the windows of a rank apart. */
#include <math.h>

#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"
#include "work.h"

enum key_kind {
    KEY_NUMBERED,
    KEY_IN_ORDER,
    KEY_ONE_WAY, /* `first` sends to `second`. */
    KEY_BOTH_WAYS,
    KEY_UNMATCHED /* `first` is its own row. */
};

/* Interned as bytes, so it has no padding. */
struct key {
    uint32_t group;
    uint32_t step;
    uint32_t kind;
    uint32_t first;
    uint32_t second;
};

struct matcher {
    struct cluster_work *work;
    struct intern_pool keys;
    struct map repeats;     /* By key, on the rank in hand. */
    struct map collectives; /* By key and repeat. */
};

/* hcom_allReduce__586_2_1 is number 2 of its group, in its first repeat. Older names end at 2. */
static void read_numbers(struct text name, uint32_t *sequence, uint32_t *repeat)
{
    uint32_t numbers[3] = {NO_INDEX, NO_INDEX, NO_INDEX};
    size_t count = 0;
    for (struct text part; text_split(&name, '_', &part);) {
        int64_t value;
        if (!number_parse_integer(part, &value) || value < 0 || value >= NO_INDEX) {
            count = 0;
        } else if (count < COUNT_OF(numbers)) {
            numbers[count++] = (uint32_t)value;
        }
    }
    *sequence = count > 1 ? numbers[1] : NO_INDEX;
    *repeat = count > 2 ? numbers[2] : NO_INDEX;
}

static bool is_one_way(enum operator_type type)
{
    return type == OPERATOR_SEND || type == OPERATOR_RECEIVE;
}

/* The places of a send's or receive's two ends. In a group of two, their order is enough. */
static bool find_ends(const struct cluster_work *work, const struct cluster_seat *seat,
                      const struct communication_operator *op, uint32_t *own, uint32_t *peer)
{
    const struct cluster *cluster = &work->cluster;
    const struct cluster_group *group = &cluster->groups.items[seat->group];
    *own = seat->place;
    *peer = cluster_call_of(work, seat->capture, op)->peer;
    if (group->size == 2) {
        uint32_t first = cluster->seats.items[group->first_seat].capture;
        *own = *own < 2 ? *own : !cluster_is_one_rank(cluster, first, seat->capture);
        *peer = 1 - *own;
    }
    for (uint32_t i = 0; *peer == NO_INDEX && is_one_way(op->type) && i < op->link_count; i++) {
        const struct communication_link *link =
            &work->communications[seat->capture].links[op->first_link + i];
        *peer = link->dst_rank != link->src_rank ? link->dst_rank : NO_INDEX;
    }
    return *own != NO_INDEX && *peer != NO_INDEX;
}

/* Also fills what the operator tells of a collective that it would be the first member of. */
static struct key key_of(const struct cluster_work *work, const struct cluster_seat *seat,
                         const struct communication_operator *op, struct cluster_collective *row)
{
    const struct cluster_group *group = &work->cluster.groups.items[seat->group];
    const struct collective *call = cluster_call_of(work, seat->capture, op);
    struct key key = {seat->group, op->step, KEY_NUMBERED, NO_INDEX, NO_INDEX};
    if (!call->is_nccl) {
        read_numbers(capture_text(work->communications[seat->capture].capture, op->name),
                     &key.first, &key.second);
    } else if (call->sequence >= 0) {
        key = (struct key){seat->group, NO_INDEX, KEY_NUMBERED, (uint32_t)call->sequence, 0};
    }
    row->sequence = key.first;

    /* Beyond two ranks, members of a group make different numbers of sends and receives. */
    bool is_numbered_alike = !group->has_p2p || group->size <= 2 || group->size == NO_INDEX;
    if (is_one_way(op->type) || (operator_type_is_p2p(op->type) && !is_numbered_alike)) {
        uint32_t own;
        uint32_t peer;
        if (!find_ends(work, seat, op, &own, &peer)) {
            return (struct key){.kind = KEY_UNMATCHED,
                                .first = (uint32_t)work->cluster.members.count};
        }
        row->peer_rank = cluster_rank_at(work, seat->group, peer);
        bool is_first = is_one_way(op->type) ? op->type == OPERATOR_SEND : own < peer;
        return (struct key){seat->group, op->step,
                            is_one_way(op->type) ? KEY_ONE_WAY : KEY_BOTH_WAYS,
                            is_first ? own : peer, is_first ? peer : own};
    }
    if (key.first == NO_INDEX || !is_numbered_alike) {
        return (struct key){seat->group, op->step, KEY_IN_ORDER};
    }
    return key;
}

static struct cluster_collective collective_of(const struct cluster_seat *seat,
                                               const struct communication_operator *op)
{
    return (struct cluster_collective){
        .size_bytes = NO_VALUE,
        .typical_transfer_ns = NO_VALUE,
        .wait_ns = NO_VALUE,
        .longest_wait_ns = NO_VALUE,
        .algorithm_gb_per_s = NAN,
        .bus_gb_per_s = NAN,
        .group = seat->group,
        .step = op->step,
        .peer_rank = NO_INDEX,
        .late_member = NO_INDEX,
        .waiting_member = NO_INDEX,
        .stalled_member = NO_INDEX,
        .earlier = NO_INDEX,
        .blame = NO_INDEX,
        .type = op->type,
    };
}

static void match_operator(struct matcher *matcher, const struct cluster_seat *seat, uint32_t row)
{
    struct cluster_work *work = matcher->work;
    struct cluster *cluster = &work->cluster;
    const struct communication_operator *op = &work->communications[seat->capture].operators[row];
    const struct collective *call = cluster_call_of(work, seat->capture, op);
    struct cluster_collective fresh = collective_of(seat, op);
    fresh.name = cluster_copy_string(work, seat->capture, op->name);
    fresh.data_type = cluster_copy_string(work, seat->capture, call->data_type);
    struct key key = key_of(work, seat, op, &fresh);
    uint32_t id = intern(&matcher->keys, (struct text){(const char *)&key, sizeof key});
    uint32_t repeat = map_get_or_put(&matcher->repeats, id, 0);
    map_put(&matcher->repeats, id, repeat + 1);

    uint32_t index = map_get_or_put(&matcher->collectives, map_pair(id, repeat),
                                    (uint32_t)cluster->collectives.count);
    if (index == cluster->collectives.count) {
        struct cluster_group *group = &cluster->groups.items[seat->group];
        fresh.sequence = fresh.sequence == NO_INDEX ? group->collectives : fresh.sequence;
        fresh.ranks = key.kind >= KEY_ONE_WAY ? 2 : group->size;
        group->collectives++;
        array_add(&cluster->collectives, fresh);
    }
    struct cluster_collective *collective = &cluster->collectives.items[index];
    if (op->type == OPERATOR_SEND && collective->type == OPERATOR_RECEIVE) {
        collective->type = OPERATOR_SEND;
        collective->name = fresh.name;
    }
    collective->members++;
    cluster->ranks.items[seat->capture].last_collective = index;
    array_add(&cluster->members,
              (struct cluster_member){op->start_ns, op->duration_ns, NO_VALUE, call->element_count,
                                      index, seat->capture, row, call->slice, fresh.name,
                                      fresh.data_type});
}

static int order_by_start(uint32_t a, uint32_t b, const void *context)
{
    const struct communication_operator *operators = context;
    return COMPARE(operators[a].start_ns, operators[b].start_ns);
}

static void match_capture(struct matcher *matcher, uint32_t capture)
{
    struct cluster *cluster = &matcher->work->cluster;
    const struct communication *communication = &matcher->work->communications[capture];
    struct cluster_rank *rank = &cluster->ranks.items[capture];
    rank->first_member = (uint32_t)cluster->members.count;
    uint32_t *order =
        sort_new_indexes(communication->operator_count, order_by_start, communication->operators);
    for (size_t i = 0; i < communication->operator_count; i++) {
        const struct communication_operator *op = &communication->operators[order[i]];
        const struct cluster_seat *seat = cluster_seat_of(matcher->work, capture, op->group_hash);
        if (seat && builder_times_fit(op->start_ns, op->duration_ns)) {
            match_operator(matcher, seat, order[i]);
        }
    }
    bulk_free(order);
    rank->member_count = (uint32_t)cluster->members.count - rank->first_member;
}

static void order_members(struct cluster *cluster)
{
    uint32_t *order = bulk_new(cluster->members.count, sizeof *order);
    uint32_t end = 0;
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        end += cluster->collectives.items[i].members;
        cluster->collectives.items[i].first_member = end;
    }
    for (uint32_t i = (uint32_t)cluster->members.count; i-- > 0;) {
        order[--cluster->collectives.items[cluster->members.items[i].collective].first_member] = i;
    }
    array_adopt(&cluster->member_order, order, cluster->members.count);
}

void cluster_match_collectives(struct cluster_work *work)
{
    struct matcher matcher = {work};
    for (uint32_t capture = 0; capture < work->cluster.ranks.count; capture++) {
        if (capture > 0 && !cluster_is_one_rank(&work->cluster, capture - 1, capture)) {
            map_free(&matcher.repeats);
        }
        match_capture(&matcher, capture);
    }
    order_members(&work->cluster);
    map_free(&matcher.repeats);
    map_free(&matcher.collectives);
    intern_free(&matcher.keys);
}

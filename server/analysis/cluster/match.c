/* match.c - finds each collective on all its ranks, and each send's receive.
 *
 * Operators with equal keys are one series (series.h), and those at one place in it are one call.
 * The windows of a rank are kept apart: its second with a key meets the second of the others. */
#include <math.h>

#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"
#include "series.h"

enum key_kind {
    KEY_SEQUENCE, /* `first` is NCCL's Seq, which is the same on all ranks. */
    KEY_IN_ORDER,
    KEY_NO_GROUP, /* `first` is the kernel's name. */
    KEY_ONE_WAY,  /* `first` sends to `second`. */
    KEY_BOTH_WAYS,
    KEY_UNMATCHED /* `first` and `second` are its own capture and row. */
};

/* Interned as bytes, so it has no padding. */
struct key {
    uint32_t group;
    uint32_t step;
    uint32_t kind;
    uint32_t first;
    uint32_t second;
};

/* What an operator tells of the call that it belongs to. */
struct clue {
    struct key key;
    uint32_t sequence; /* For people to read. This and the next two may be NO_INDEX. */
    uint32_t number;   /* To match by. */
    uint32_t peer_rank;
};

/* Where a key was last seen. */
struct sighting {
    uint32_t capture;
    uint32_t window;
    uint32_t series;
};

struct matcher {
    struct cluster_work *work;
    struct intern_pool keys; /* A key's id is one more than its row of the sightings. */
    ARRAY(struct sighting) sightings;
    struct map series_by_window;
    ARRAY(struct series) series;
    ARRAY(struct series_call) calls;
    struct map collectives; /* By series and place. */
};

/* hcom_allReduce__586_2_1 is number 2 of its group, in its first repeat. Older names end at 2. */
static uint32_t number_in_name(struct text name)
{
    uint32_t number = NO_INDEX;
    size_t count = 0;
    for (struct text part; text_split(&name, '_', &part);) {
        int64_t value;
        if (!number_parse_integer(part, &value) || value < 0 || value >= NO_INDEX) {
            count = 0;
        } else if (++count == 2) {
            number = (uint32_t)value;
        }
    }
    return count > 1 ? number : NO_INDEX;
}

static bool is_one_way(enum operator_type type)
{
    return type == OPERATOR_SEND || type == OPERATOR_RECEIVE;
}

/* The places of a send's or receive's two ends. In a group of two, their order is enough. Kineto
 * gives ranks of the job instead, which serve as well. */
static bool find_ends(const struct cluster_work *work, const struct cluster_seat *seat,
                      const struct communication_operator *op, uint32_t *own, uint32_t *peer,
                      uint32_t *peer_rank)
{
    const struct cluster *cluster = &work->cluster;
    const struct cluster_group *group = &cluster->groups.items[seat->group];
    const struct collective *call = cluster_call_of(work, seat->capture, op);
    if (call->is_nccl && group->size != 2) {
        *own = cluster->ranks.items[seat->capture].rank;
        *peer = *peer_rank = call->peer;
        return *own != NO_INDEX && *peer != NO_INDEX;
    }
    *own = seat->place;
    *peer = call->peer;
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
    *peer_rank = cluster_rank_at(work, seat->group, *peer);
    return *own != NO_INDEX && *peer != NO_INDEX;
}

static struct clue clue_of(struct cluster_work *work, uint32_t capture, uint32_t row)
{
    const struct communication_operator *op = &work->communications[capture].operators[row];
    struct clue clue = {.sequence = NO_INDEX, .number = NO_INDEX, .peer_rank = NO_INDEX};
    if (!op->group_hash) {
        clue.key = (struct key){NO_INDEX, op->marked_step, KEY_NO_GROUP,
                                cluster_copy_string(work, capture, op->name)};
        return clue;
    }
    const struct cluster_seat *seat = cluster_seat_of(work, capture, op->group_hash);
    const struct cluster_group *group = &work->cluster.groups.items[seat->group];
    const struct collective *call = cluster_call_of(work, capture, op);
    if (!call->is_nccl) {
        clue.sequence =
            number_in_name(capture_text(work->communications[capture].capture, op->name));
    } else if (call->sequence >= 0) {
        clue.sequence = (uint32_t)call->sequence;
    }
    clue.key = (struct key){seat->group, op->marked_step, KEY_IN_ORDER};

    /* Beyond two ranks, members of a group make different numbers of sends and receives. */
    bool is_numbered_alike = !group->has_p2p || group->size <= 2 || group->size == NO_INDEX;
    uint32_t own;
    uint32_t peer;
    if (!is_one_way(op->type) && (is_numbered_alike || !operator_type_is_p2p(op->type))) {
        if (is_numbered_alike && call->is_nccl && clue.sequence != NO_INDEX) {
            clue.key = (struct key){seat->group, NO_INDEX, KEY_SEQUENCE, clue.sequence};
        } else if (is_numbered_alike) {
            clue.number = clue.sequence;
        }
    } else if (find_ends(work, seat, op, &own, &peer, &clue.peer_rank)) {
        bool is_first = is_one_way(op->type) ? op->type == OPERATOR_SEND : own < peer;
        clue.key = (struct key){seat->group, op->marked_step,
                                is_one_way(op->type) ? KEY_ONE_WAY : KEY_BOTH_WAYS,
                                is_first ? own : peer, is_first ? peer : own};
    } else {
        clue.key = (struct key){.kind = KEY_UNMATCHED, .first = capture, .second = row};
        clue.peer_rank = NO_INDEX;
    }
    return clue;
}

static uint32_t series_of(struct matcher *matcher, uint32_t capture, struct key key)
{
    uint32_t row = intern(&matcher->keys, (struct text){(const char *)&key, sizeof key}) - 1;
    if (row == matcher->sightings.count) {
        array_add(&matcher->sightings, (struct sighting){NO_INDEX});
    }
    struct sighting *last = &matcher->sightings.items[row];
    if (last->capture != capture) {
        bool is_again = last->capture != NO_INDEX &&
                        cluster_is_one_rank(&matcher->work->cluster, last->capture, capture);
        last->capture = capture;
        last->window = is_again ? last->window + 1 : 0;
        last->series = map_get_or_put(&matcher->series_by_window, map_pair(row, last->window),
                                      (uint32_t)matcher->series.count);
    }
    if (last->series == matcher->series.count) {
        array_add(&matcher->series,
                  (struct series){key.step != NO_INDEX || key.kind == KEY_SEQUENCE,
                                  key.kind == KEY_NO_GROUP});
    }
    return last->series;
}

static int order_by_start(uint32_t a, uint32_t b, const void *context)
{
    const struct communication_operator *operators = context;
    return COMPARE(operators[a].start_ns, operators[b].start_ns);
}

static void list_calls(struct matcher *matcher, uint32_t capture)
{
    struct cluster_work *work = matcher->work;
    const struct communication *communication = &work->communications[capture];
    uint32_t *order =
        sort_new_indexes(communication->operator_count, order_by_start, communication->operators);
    for (size_t i = 0; i < communication->operator_count; i++) {
        const struct communication_operator *op = &communication->operators[order[i]];
        if ((op->group_hash || cluster_call_of(work, capture, op)->is_nccl) &&
            builder_times_fit(op->start_ns, op->duration_ns)) {
            struct clue clue = clue_of(work, capture, order[i]);
            uint32_t series = series_of(matcher, capture, clue.key);
            array_add(&matcher->calls,
                      (struct series_call){op->start_ns + op->duration_ns, op->duration_ns, capture,
                                           order[i], series, clue.number});
        }
    }
    bulk_free(order);
}

static void seat_guessed_calls(struct matcher *matcher)
{
    ARRAY(uint32_t) captures = {0};
    for (size_t i = 0; i < matcher->calls.count; i++) {
        const struct series_call *call = &matcher->calls.items[i];
        if (call->place != NO_INDEX && matcher->series.items[call->series].is_guessed &&
            (captures.count == 0 || *array_last(&captures) != call->capture)) {
            array_add(&captures, call->capture);
        }
    }
    if (captures.count > 0) {
        cluster_add_guessed_group(matcher->work, captures.items, captures.count);
    }
    array_free(&captures);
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
        .step = op->marked_step,
        .transit_ns = NO_VALUE,
        .late_member = NO_INDEX,
        .waiting_member = NO_INDEX,
        .stalled_member = NO_INDEX,
        .earlier = NO_INDEX,
        .blame = NO_INDEX,
        .type = op->type,
    };
}

static void add_member(struct matcher *matcher, const struct series_call *placed)
{
    struct cluster_work *work = matcher->work;
    struct cluster *cluster = &work->cluster;
    uint32_t capture = placed->capture;
    const struct communication_operator *op =
        &work->communications[capture].operators[placed->operator_row];
    const struct collective *call = cluster_call_of(work, capture, op);
    uint32_t name = cluster_copy_string(work, capture, op->name);
    uint32_t data_type = cluster_copy_string(work, capture, call->data_type);
    uint32_t index = map_get_or_put(&matcher->collectives, map_pair(placed->series, placed->place),
                                    (uint32_t)cluster->collectives.count);
    if (index == cluster->collectives.count) {
        const struct cluster_seat *seat = cluster_seat_of(work, capture, op->group_hash);
        struct cluster_group *group = &cluster->groups.items[seat->group];
        struct clue clue = clue_of(work, capture, placed->operator_row);
        struct cluster_collective fresh = collective_of(seat, op);
        fresh.name = name;
        fresh.data_type = data_type;
        fresh.peer_rank = clue.peer_rank;
        fresh.sequence = clue.sequence == NO_INDEX ? group->collectives : clue.sequence;
        fresh.ranks = clue.key.kind >= KEY_ONE_WAY ? 2 : group->size;
        group->collectives++;
        array_add(&cluster->collectives, fresh);
    }
    struct cluster_collective *collective = &cluster->collectives.items[index];
    if (op->type == OPERATOR_SEND && collective->type == OPERATOR_RECEIVE) {
        collective->type = OPERATOR_SEND;
        collective->name = name;
    }
    collective->members++;
    cluster->ranks.items[capture].last_collective = index;
    cluster->ranks.items[capture].member_count++;
    array_add(&cluster->members,
              (struct cluster_member){op->start_ns, op->duration_ns, NO_VALUE, call->element_count,
                                      index, capture, placed->operator_row, call->slice, name,
                                      data_type});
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
    struct cluster *cluster = &work->cluster;
    struct matcher matcher = {work};
    for (uint32_t capture = 0; capture < cluster->ranks.count; capture++) {
        list_calls(&matcher, capture);
    }
    series_place_calls(matcher.series.items, matcher.series.count, matcher.calls.items,
                       matcher.calls.count);
    seat_guessed_calls(&matcher);
    for (size_t capture = 0, i = 0; capture < cluster->ranks.count; capture++) {
        cluster->ranks.items[capture].first_member = (uint32_t)cluster->members.count;
        for (; i < matcher.calls.count && matcher.calls.items[i].capture == capture; i++) {
            if (matcher.calls.items[i].place != NO_INDEX) {
                add_member(&matcher, &matcher.calls.items[i]);
            }
        }
    }
    order_members(cluster);
    intern_free(&matcher.keys);
    array_free(&matcher.sightings);
    map_free(&matcher.series_by_window);
    array_free(&matcher.series);
    array_free(&matcher.calls);
    map_free(&matcher.collectives);
}

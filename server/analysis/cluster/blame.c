/* blame.c - follows each collective's waiting from hop to hop, and sums it up where the chains end.
 * Each collective is followed once. */
#include "lateness.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/base/sort.h"

enum {
    MAX_SCORED_HOPS = 4
};

/* The chain that starts at a collective. */
struct chain {
    uint32_t hops;
    uint32_t end; /* NO_INDEX until it has been followed. */
    bool is_being_followed;
};

struct inquiry {
    struct cluster_work *work;
    struct lateness *latenesses; /* By collective, as are the chains. */
    struct chain *chains;
    struct map slow_links; /* From a group to its slow link. */
};

/* Calls that were matched wrongly can hold each other up in a circle, which is cut here. */
static void follow_chain(struct inquiry *inquiry, uint32_t start)
{
    struct cluster_collective *collectives = inquiry->work->cluster.collectives.items;
    struct chain *chains = inquiry->chains;
    uint32_t at = start;
    uint32_t hops = 0;
    while (chains[at].end == NO_INDEX) {
        struct cluster_collective *collective = &collectives[at];
        chains[at].is_being_followed = true;
        if (collective->cause == BLAME_HELD_UP && chains[collective->earlier].is_being_followed &&
            chains[collective->earlier].end == NO_INDEX) {
            collective->cause = BLAME_UNKNOWN;
            collective->earlier = NO_INDEX;
        }
        if (collective->cause == BLAME_HELD_UP) {
            at = collective->earlier;
            hops++;
        } else {
            chains[at].end = at;
        }
    }
    for (uint32_t link = start; link != at; link = collectives[link].earlier) {
        chains[link].end = chains[at].end;
        chains[link].hops = chains[at].hops + hops--;
    }
}

/* NO_INDEX unless a member of the collective recorded it. */
static uint32_t slow_link_in(const struct inquiry *inquiry, const struct cluster_collective *slow)
{
    const struct cluster *cluster = &inquiry->work->cluster;
    uint32_t link = map_get(&inquiry->slow_links, slow->group);
    return link != NO_INDEX && slow->stalled_member == NO_INDEX &&
                   cluster_find_member(cluster, slow, cluster->links.items[link].capture)
               ? link
               : NO_INDEX;
}

/* All members share a long transfer. The fault is with the one that stalled or has a slow link. */
static uint32_t culprit_of(const struct inquiry *inquiry, const struct cluster_collective *end)
{
    const struct cluster *cluster = &inquiry->work->cluster;
    if (end->cause == BLAME_TRANSFER) {
        const struct cluster_collective *slow = &cluster->collectives.items[end->earlier];
        uint32_t link = slow_link_in(inquiry, slow);
        if (slow->stalled_member != NO_INDEX) {
            return cluster->members.items[slow->stalled_member].capture;
        }
        if (link != NO_INDEX) {
            return cluster->links.items[link].capture;
        }
    }
    return cluster->members.items[end->late_member].capture;
}

/* A longer chain shows more, so it wins over a somewhat larger wait. */
static double score_of(const struct inquiry *inquiry, uint32_t collective)
{
    return (double)inquiry->latenesses[collective].exposed_wait_ns *
           (double)(1 + number_min(inquiry->chains[collective].hops, MAX_SCORED_HOPS));
}

static void credit(struct inquiry *inquiry, struct map *rows, uint32_t index)
{
    struct cluster *cluster = &inquiry->work->cluster;
    int64_t wait_ns = inquiry->latenesses[index].exposed_wait_ns;
    const struct cluster_collective *end = &cluster->collectives.items[inquiry->chains[index].end];
    uint32_t capture = culprit_of(inquiry, end);
    uint32_t row =
        map_get_or_put(rows, map_pair(capture, end->cause), (uint32_t)cluster->blames.count);
    if (row == cluster->blames.count) {
        array_add(&cluster->blames,
                  (struct cluster_blame){.capture = capture, .chain = index, .cause = end->cause});
    }
    struct cluster_blame *blame = &cluster->blames.items[row];
    struct cluster_rank *rank = &cluster->ranks.items[capture];
    blame->wait_ns = number_add(blame->wait_ns, wait_ns);
    rank->blamed_wait_ns = number_add(rank->blamed_wait_ns, wait_ns);
    blame->collectives++;
    blame->chain =
        score_of(inquiry, index) > score_of(inquiry, blame->chain) ? index : blame->chain;
    cluster->collectives.items[index].blame = row;
}

static void name_idle_cause(struct cluster_work *work, struct cluster_blame *blame)
{
    const struct capture *capture = work->communications[blame->capture].capture;
    struct idle_explanation idle = idle_explain(capture, blame->own_start_ns, blame->own_end_ns);
    if (idle.culprit) {
        blame->name = cluster_copy_string(work, blame->capture, idle.culprit->name);
        blame->call_site = cluster_copy_string(work, blame->capture, idle.culprit->call_site);
        blame->idle_cause = store_intern_string(work->store, idle_cause_names[idle.culprit->cause]);
        blame->slice = idle.part->slice;
    }
}

static void name_cause(struct inquiry *inquiry, struct cluster_blame *blame)
{
    const struct cluster *cluster = &inquiry->work->cluster;
    uint32_t last = inquiry->chains[blame->chain].end;
    const struct cluster_collective *end = &cluster->collectives.items[last];
    blame->slice = blame->long_collective = blame->link = NO_INDEX;
    blame->own_start_ns = inquiry->latenesses[last].since_ns;
    blame->own_end_ns =
        number_max(cluster->members.items[end->late_member].own_start_ns, blame->own_start_ns);
    const struct cluster_rank *rank = &cluster->ranks.items[blame->capture];
    if (blame->cause == BLAME_COMPUTING && rank->kernel_count > 0) {
        blame->name = cluster->kernels.items[rank->first_kernel].name;
        blame->slice = cluster->kernels.items[rank->first_kernel].slice;
    } else if (blame->cause == BLAME_HOST) {
        name_idle_cause(inquiry->work, blame);
    } else if (blame->cause == BLAME_TRANSFER || blame->cause == BLAME_NOT_UPLOADED) {
        const struct cluster_collective *slow = &cluster->collectives.items[end->earlier];
        const struct cluster_member *member = cluster_find_member(cluster, slow, blame->capture);
        blame->long_collective = end->earlier;
        blame->link = blame->cause == BLAME_TRANSFER ? slow_link_in(inquiry, slow) : NO_INDEX;
        blame->name = slow->name;
        blame->slice = member->slice;
        blame->own_start_ns = member->own_start_ns;
        blame->own_end_ns = member->own_start_ns + member->duration_ns;
    }
}

static int order_blames(uint32_t a, uint32_t b, const void *context)
{
    const struct cluster_blame *blames = context;
    return COMPARE(blames[b].wait_ns, blames[a].wait_ns);
}

static void rank_blames(struct cluster *cluster)
{
    size_t count = cluster->blames.count;
    uint32_t *order = sort_new_indexes(count, order_blames, cluster->blames.items);
    uint32_t *places = bulk_new(count, sizeof *places);
    struct cluster_blame *ranked = bulk_new(count, sizeof *ranked);
    for (uint32_t i = 0; i < count; i++) {
        ranked[i] = cluster->blames.items[order[i]];
        places[order[i]] = i;
    }
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        uint32_t *blame = &cluster->collectives.items[i].blame;
        *blame = *blame == NO_INDEX ? NO_INDEX : places[*blame];
    }
    array_free(&cluster->blames);
    array_adopt(&cluster->blames, ranked, count);
    bulk_free(places);
    bulk_free(order);
}

void cluster_assign_blame(struct cluster_work *work)
{
    struct cluster *cluster = &work->cluster;
    struct inquiry inquiry = {work, lateness_explain(work),
                              bulk_new(cluster->collectives.count, sizeof *inquiry.chains)};
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        inquiry.chains[i].end = NO_INDEX;
    }
    for (uint32_t i = 0; i < cluster->links.count; i++) {
        const struct cluster_link *link = &cluster->links.items[i];
        if (link->is_slow) {
            map_get_or_put(&inquiry.slow_links, link->group, i);
        }
    }
    struct map rows = {0};
    for (uint32_t i = 0; i < cluster->collectives.count; i++) {
        if (cluster->collectives.items[i].wait_ns > 0) {
            follow_chain(&inquiry, i);
            credit(&inquiry, &rows, i);
        }
    }
    for (size_t i = 0; i < cluster->blames.count; i++) {
        name_cause(&inquiry, &cluster->blames.items[i]);
    }
    rank_blames(cluster);
    map_free(&rows);
    map_free(&inquiry.slow_links);
    bulk_free(inquiry.chains);
    bulk_free(inquiry.latenesses);
}

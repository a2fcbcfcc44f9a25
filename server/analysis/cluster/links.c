/* links.c - the link matrix in global ranks, and how each link compares with others.
 *
 * Bandwidth depends on the transport, the size of a message and what runs beside it. So transfers
 * are compared only within a class of one transport, one role of group and sizes within a factor of
 * two; and by medians, so that one stall does not make a link slow. */
#include <math.h>

#include "npuscope/base/intern.h"
#include "npuscope/base/median.h"
#include "work.h"

#define MIN_COMPARED_MB 0.25 /* Below this a transfer's time is mostly latency. */

struct link_key {
    uint32_t capture; /* The first of its rank. */
    uint32_t dst;     /* A rank, or if `group` is set, a place in that group. */
    uint32_t group;
    uint32_t transport;
};

struct link_sums {
    double size_mb;
    double time_ms;
    double largest_group_mb;
    double large_mb; /* These two over all its classes. */
    double large_ms;
    /* Over its classes that other links have too: */
    double compared_mb;
    double usual_ms;
    double others_ms;
};

/* One transfer; then, once they are merged, a link's usual one in a class. */
struct transfer {
    uint64_t class;
    double gb_per_s;
    double size_mb;
    uint32_t link;
};

struct matrix {
    struct cluster_work *work;
    struct intern_pool keys; /* A key's id is one more than its link's row. */
    ARRAY(struct link_sums) sums;
    ARRAY(struct transfer) transfers;
};

/* NO_INDEX for a copy within a device. */
static uint32_t link_of(struct matrix *matrix, const struct cluster_seat *seat,
                        const struct communication_link *link)
{
    struct cluster *cluster = &matrix->work->cluster;
    if (!seat || link->src_rank == link->dst_rank || link->transport == CHANNEL_LOCAL) {
        return NO_INDEX;
    }
    uint32_t src = cluster->ranks.items[seat->capture].rank;
    uint32_t dst = cluster_rank_at(matrix->work, seat->group, link->dst_rank);
    struct link_key key = {src == NO_INDEX ? seat->capture : cluster_capture_of_rank(cluster, src),
                           dst == NO_INDEX ? link->dst_rank : dst,
                           dst == NO_INDEX ? seat->group : NO_INDEX, link->transport};
    uint32_t row = intern(&matrix->keys, (struct text){(const char *)&key, sizeof key}) - 1;
    if (row == cluster->links.count) {
        array_add(&cluster->links, (struct cluster_link){.src = src,
                                                         .dst = dst,
                                                         .capture = seat->capture,
                                                         .group = seat->group,
                                                         .transport = link->transport});
        array_add(&matrix->sums, (struct link_sums){0});
    }
    return row;
}

static void add_transfer(struct matrix *matrix, const struct cluster_seat *seat,
                         const struct communication_link *link)
{
    bool has_stalled = link->time_ms * 1e6 >= (double)matrix->work->settings->retransmission_ns;
    if (!(link->size_mb >= MIN_COMPARED_MB && link->time_ms > 0) || has_stalled) {
        return;
    }
    uint32_t row = link_of(matrix, seat, link);
    if (row != NO_INDEX) {
        uint32_t role = matrix->work->cluster.groups.items[seat->group].role;
        uint32_t magnitude = (uint32_t)ilogb(link->size_mb / MIN_COMPARED_MB);
        array_add(&matrix->transfers,
                  (struct transfer){map_pair(role, magnitude << 8 | link->transport),
                                    link->size_mb / link->time_ms, link->size_mb, row});
    }
}

static void add_totals(struct matrix *matrix, uint32_t capture)
{
    size_t count;
    const struct link_total *totals =
        store_rows(matrix->work->communications[capture].capture->store, &link_total_table, &count);
    for (const struct link_total *total = totals; count-- > 0; total++) {
        const struct cluster_seat *seat = cluster_seat_of(matrix->work, capture, total->group_hash);
        uint32_t row = link_of(matrix, seat, &total->link);
        if (row == NO_INDEX) {
            continue;
        }
        struct link_sums *sums = &matrix->sums.items[row];
        sums->size_mb += total->link.size_mb;
        sums->time_ms += total->link.time_ms;
        if (total->link.size_mb > sums->largest_group_mb) {
            sums->largest_group_mb = total->link.size_mb;
            matrix->work->cluster.links.items[row].group = seat->group;
        }
    }
}

/* The vendor's matrix keeps only a few single transfers of each family. They have to do. */
static void add_vendor_transfers(struct matrix *matrix, uint32_t capture)
{
    size_t count;
    const struct family_link *entries = store_rows(
        matrix->work->communications[capture].capture->store, &vendor_family_link_table, &count);
    for (size_t i = 0; i < count; i++) {
        if (entries[i].tag == TAG_TOP1 || entries[i].tag == TAG_MIDDLE) {
            add_transfer(matrix, cluster_seat_of(matrix->work, capture, entries[i].group_hash),
                         &entries[i].link);
        }
    }
}

static void add_operators(struct matrix *matrix, uint32_t capture)
{
    const struct communication *communication = &matrix->work->communications[capture];
    double size_mb[CHANNEL_COUNT] = {0};
    double time_ms[CHANNEL_COUNT] = {0};
    for (size_t i = 0; i < communication->operator_count; i++) {
        const struct communication_operator *op = &communication->operators[i];
        const struct cluster_seat *seat = cluster_seat_of(matrix->work, capture, op->group_hash);
        for (uint32_t k = 0; k < op->link_count; k++) {
            add_transfer(matrix, seat, &communication->links[op->first_link + k]);
        }
        for (uint32_t k = 0; k < op->channel_count; k++) {
            const struct communication_channel *used =
                &communication->channels[op->first_channel + k];
            size_mb[used->channel] += used->size_mb;
            time_ms[used->channel] += used->time_ms;
        }
    }
    struct cluster_rank *rank = &matrix->work->cluster.ranks.items[capture];
    if (time_ms[CHANNEL_SDMA] > 0) {
        rank->sdma_gb_per_s = communication_ratio(size_mb[CHANNEL_SDMA], time_ms[CHANNEL_SDMA]);
    }
    if (time_ms[CHANNEL_RDMA] > 0) {
        rank->rdma_gb_per_s = communication_ratio(size_mb[CHANNEL_RDMA], time_ms[CHANNEL_RDMA]);
    }
}

static int order_by_speed(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct transfer *x = a;
    const struct transfer *y = b;
    int order = COMPARE(x->class, y->class);
    return order ? order : COMPARE(x->gb_per_s, y->gb_per_s);
}

static int order_by_link(const void *a, const void *b, const void *context)
{
    int order = COMPARE(((const struct transfer *)a)->link, ((const struct transfer *)b)->link);
    return order ? order : order_by_speed(a, b, context);
}

static void merge_transfers(struct matrix *matrix)
{
    struct transfer *transfers = matrix->transfers.items;
    size_t count = matrix->transfers.count;
    sort_items(transfers, count, sizeof *transfers, order_by_link, NULL);
    matrix->transfers.count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct transfer merged = {transfers[first].class, .link = transfers[first].link};
        while (end < count && transfers[end].link == merged.link &&
               transfers[end].class == merged.class) {
            merged.size_mb += transfers[end++].size_mb;
        }
        merged.gb_per_s = transfers[first + (end - first) / 2].gb_per_s;
        matrix->sums.items[merged.link].large_mb += merged.size_mb;
        matrix->sums.items[merged.link].large_ms += merged.size_mb / merged.gb_per_s;
        transfers[matrix->transfers.count++] = merged;
    }
}

static void compare_classes(struct matrix *matrix)
{
    struct transfer *usual = matrix->transfers.items;
    size_t count = matrix->transfers.count;
    sort_items(usual, count, sizeof *usual, order_by_speed, NULL);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && usual[end].class == usual[first].class) {
            end++;
        }
        for (size_t i = first; end - first > 1 && i < end; i++) {
            size_t others = first + median_place_without(end - first, i - first);
            struct link_sums *sums = &matrix->sums.items[usual[i].link];
            sums->compared_mb += usual[i].size_mb;
            sums->usual_ms += usual[i].size_mb / usual[i].gb_per_s;
            sums->others_ms += usual[i].size_mb / usual[others].gb_per_s;
        }
    }
}

static void finish_link(const struct analysis_settings *settings, const struct link_sums *sums,
                        struct cluster_link *link)
{
    link->size_bytes = communication_millionths(sums->size_mb);
    link->transit_ns = communication_millionths(sums->time_ms);
    link->bandwidth_gb_per_s = communication_ratio(sums->size_mb, sums->time_ms);
    link->relative_speed = NAN;
    link->usual_gb_per_s = sums->large_ms > 0 ? sums->large_mb / sums->large_ms : NAN;
    if (sums->usual_ms > 0) {
        link->relative_speed = communication_ratio(sums->others_ms, sums->usual_ms);
        link->usual_gb_per_s = sums->compared_mb / sums->usual_ms;
        link->is_slow = link->relative_speed <= settings->slow_link_ratio;
        double all_usual_ms = fmin(sums->size_mb / link->usual_gb_per_s, sums->time_ms);
        link->excess_ns =
            communication_millionths(fmax(all_usual_ms * (1 - link->relative_speed), 0));
    }
}

static int order_links(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct cluster_link *x = a;
    const struct cluster_link *y = b;
    return COMPARE(map_pair(x->src, x->dst), map_pair(y->src, y->dst));
}

void cluster_compare_links(struct cluster_work *work)
{
    struct cluster *cluster = &work->cluster;
    struct matrix matrix = {work};
    for (uint32_t capture = 0; capture < cluster->ranks.count; capture++) {
        if (work->communications[capture].capture) {
            add_totals(&matrix, capture);
            add_vendor_transfers(&matrix, capture);
            add_operators(&matrix, capture);
        }
    }
    merge_transfers(&matrix);
    compare_classes(&matrix);
    for (size_t i = 0; i < matrix.sums.count; i++) {
        finish_link(work->settings, &matrix.sums.items[i], &cluster->links.items[i]);
    }
    sort_items(cluster->links.items, cluster->links.count, sizeof *cluster->links.items,
               order_links, NULL);
    array_free(&matrix.transfers);
    array_free(&matrix.sums);
    intern_free(&matrix.keys);
}

/* clock.c - offsets between the clocks of hosts.
 *
 * Where every member needs data from every other, a collective ends on all ranks within some tens
 * of microseconds. So the median difference of those ends is the difference of two clocks. Each
 * collective compares its hosts with its first one only, which keeps the cost linear; the offsets
 * then spread from the lowest rank's host by the fewest hops. */
#include "npuscope/analysis/clock.h"

#include <stdlib.h>

#include "npuscope/base/json_tree.h"
#include "npuscope/base/median.h"
#include "work.h"

enum {
    MAX_REFERENCES = 16, /* Members of the first host that each other member is compared with. */
    MIN_SAMPLES = 2,
    MIN_OFFSET_IN_ERRORS = 2,
    SAME_BOOT_NS = 20 * 1000 /* Two ranks of one host were seen to differ by 2 us. */
};

struct clock_sample {
    int64_t difference_ns; /* The end on `to` less the end on `from`. */
    uint32_t from;         /* The lower host. */
    uint32_t to;
    uint32_t step;
};

/* The samples of two hosts, seen from one of them. */
struct edge {
    uint32_t from;
    uint32_t to;
    size_t first_sample;
    size_t sample_count;
};

struct host {
    int64_t offset_ns;
    int64_t error_ns;
    const struct edge *way_in; /* NULL for the first host and those that cannot be reached. */
    size_t first_edge;
    size_t edge_count;
    uint32_t name;
    uint32_t clock;
};

struct aligner {
    struct cluster_work *work;
    uint32_t *host_of; /* By capture; NO_INDEX for one with no collectives on an unnamed host. */
    ARRAY(struct host) hosts;
    ARRAY(struct clock_sample) samples;
    ARRAY(struct edge) edges;
    int64_t *scratch;
};

int64_t clock_offset_ns(const struct run *run, size_t capture)
{
    size_t count;
    const struct cluster_rank *ranks = store_rows(run->store, &cluster_rank_table, &count);
    return capture < count ? ranks[capture].clock_offset_ns : 0;
}

struct boot {
    int64_t time_ns;
    uint32_t capture;
};

/* torch_npu notes the end of a profile by the wall clock and by that which counts from boot. */
static int64_t boot_time_ns(const struct capture *capture)
{
    int64_t time_ns = NO_VALUE;
    struct json_tree tree;
    struct error ignored;
    if (json_tree_parse(text_of(capture_property(capture, PROPERTY_PROFILER_INFO)), &tree,
                        &ignored)) {
        const struct json_node *end = json_tree_get(tree.root, "end_info");
        int64_t wall_ns = json_tree_integer(json_tree_get(end, "collectionTimeEnd"), 0);
        int64_t running_ns = json_tree_integer(json_tree_get(end, "MonotonicTimeEnd"), 0);
        time_ns = running_ns > 0 && wall_ns > running_ns ? wall_ns - running_ns : NO_VALUE;
    }
    json_tree_free(&tree);
    return time_ns;
}

/* For each capture, one that stands for all whose host started at the same time; or NO_INDEX.
 * Release with bulk_free(). */
static uint32_t *find_boots(const struct cluster_work *work)
{
    uint32_t *firsts = bulk_new(work->cluster.ranks.count, sizeof *firsts);
    ARRAY(struct boot) boots = {0};
    for (uint32_t i = 0; i < work->cluster.ranks.count; i++) {
        const struct capture *capture = work->communications[i].capture;
        int64_t time_ns = capture ? boot_time_ns(capture) : NO_VALUE;
        firsts[i] = NO_INDEX;
        if (time_ns != NO_VALUE) {
            array_add(&boots, (struct boot){time_ns, i});
        }
    }
    sort_items(boots.items, boots.count, sizeof *boots.items, sort_by_leading_int64, NULL);
    for (size_t i = 0, first = 0; i < boots.count; i++) {
        first = boots.items[i].time_ns - boots.items[first].time_ns > SAME_BOOT_NS ? i : first;
        firsts[boots.items[i].capture] = boots.items[first].capture;
    }
    array_free(&boots);
    return firsts;
}

static void find_hosts(struct aligner *aligner)
{
    const struct cluster *cluster = &aligner->work->cluster;
    uint32_t *boots = find_boots(aligner->work);
    bool *has_group = bulk_new(cluster->ranks.count, sizeof *has_group);
    for (size_t i = 0; i < cluster->seats.count; i++) {
        const struct cluster_seat *seat = &cluster->seats.items[i];
        has_group[seat->capture] |= !cluster->groups.items[seat->group].is_guessed;
    }
    struct map hosts = {0};
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        const struct cluster_rank *rank = &cluster->ranks.items[i];
        uint64_t key = rank->host               ? map_pair(0, rank->host)
                       : boots[i] != NO_INDEX   ? map_pair(1, boots[i])
                       : rank->rank != NO_INDEX ? map_pair(2, rank->rank)
                                                : map_pair(3, i);
        if (rank->host || (has_group[i] && rank->member_count > 0)) {
            map_get_or_put(&hosts, key, (uint32_t)aligner->hosts.count);
        }
        aligner->host_of[i] = map_get(&hosts, key);
        if (aligner->host_of[i] == aligner->hosts.count) {
            array_add(&aligner->hosts, (struct host){NO_VALUE, NO_VALUE, .name = rank->host});
        }
    }
    map_free(&hosts);
    bulk_free(has_group);
    bulk_free(boots);
}

/* Calls that were matched by their times cannot also test the clocks. */
static bool ends_together(const struct cluster *cluster,
                          const struct cluster_collective *collective)
{
    return cluster_is_comparable(collective) &&
           !cluster->groups.items[collective->group].is_guessed &&
           (collective->type == OPERATOR_ALL_REDUCE || collective->type == OPERATOR_ALL_GATHER ||
            collective->type == OPERATOR_REDUCE_SCATTER || collective->type == OPERATOR_ALL_TO_ALL);
}

static void sample_collective(struct aligner *aligner, const struct cluster_collective *collective)
{
    const struct cluster *cluster = &aligner->work->cluster;
    uint32_t first_host = NO_INDEX;
    int64_t references_ns[MAX_REFERENCES];
    size_t reference_count = 0;
    for (size_t i = 0; i < collective->members; i++) {
        const struct cluster_member *member = cluster_member_at(cluster, collective, i);
        uint32_t host = aligner->host_of[member->capture];
        reference_count = host < first_host ? 0 : reference_count;
        first_host = host < first_host ? host : first_host;
        if (host == first_host && reference_count < MAX_REFERENCES) {
            references_ns[reference_count++] = member->own_start_ns + member->duration_ns;
        }
    }
    for (size_t i = 0; i < collective->members; i++) {
        const struct cluster_member *member = cluster_member_at(cluster, collective, i);
        uint32_t host = aligner->host_of[member->capture];
        for (size_t k = 0; host != first_host && k < reference_count; k++) {
            int64_t difference_ns =
                number_add(member->own_start_ns + member->duration_ns, -references_ns[k]);
            if (llabs(difference_ns) <= MAX_TIME_NS) {
                array_add(&aligner->samples,
                          (struct clock_sample){difference_ns, first_host, host, collective->step});
            }
        }
    }
}

static int order_samples(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct clock_sample *x = a;
    const struct clock_sample *y = b;
    int order = COMPARE(map_pair(x->from, x->to), map_pair(y->from, y->to));
    return order ? order : COMPARE(x->step, y->step);
}

static int order_edges(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct edge *)a)->from, ((const struct edge *)b)->from);
}

static void find_edges(struct aligner *aligner)
{
    const struct clock_sample *samples = aligner->samples.items;
    size_t count = aligner->samples.count;
    sort_items(aligner->samples.items, count, sizeof *samples, order_samples, NULL);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct clock_sample *head = &samples[first];
        while (end < count && samples[end].from == head->from && samples[end].to == head->to) {
            end++;
        }
        array_add(&aligner->edges, (struct edge){head->from, head->to, first, end - first});
        array_add(&aligner->edges, (struct edge){head->to, head->from, first, end - first});
    }
    sort_items(aligner->edges.items, aligner->edges.count, sizeof *aligner->edges.items,
               order_edges, NULL);
    for (size_t i = aligner->edges.count; i-- > 0;) {
        struct host *host = &aligner->hosts.items[aligner->edges.items[i].from];
        host->first_edge = i;
        host->edge_count++;
    }
}

/* The offset of `edge->to` by some of the edge's samples, which are left in the scratch. */
static int64_t offset_over(struct aligner *aligner, const struct edge *edge, size_t first,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t difference_ns = aligner->samples.items[first + i].difference_ns;
        difference_ns = edge->from < edge->to ? difference_ns : -difference_ns;
        int64_t offset_ns = aligner->hosts.items[edge->from].offset_ns + difference_ns;
        aligner->scratch[i] = number_max(number_min(offset_ns, MAX_TIME_NS), -MAX_TIME_NS);
    }
    return median_of(aligner->scratch, count).value;
}

static void reach_host(struct aligner *aligner, const struct edge *edge)
{
    struct host *host = &aligner->hosts.items[edge->to];
    host->way_in = edge;
    host->offset_ns = offset_over(aligner, edge, edge->first_sample, edge->sample_count);
    for (size_t i = 0; i < edge->sample_count; i++) {
        aligner->scratch[i] = llabs(aligner->scratch[i] - host->offset_ns);
    }
    host->error_ns = number_add(aligner->hosts.items[edge->from].error_ns,
                                median_of(aligner->scratch, edge->sample_count).value);
}

static void spread_offsets(struct aligner *aligner)
{
    struct host *hosts = aligner->hosts.items;
    uint32_t *queue = bulk_new(aligner->hosts.count, sizeof *queue);
    size_t queued = 1;
    hosts[0].offset_ns = hosts[0].error_ns = 0;
    for (size_t next = 0; next < queued; next++) {
        const struct host *host = &hosts[queue[next]];
        for (size_t i = 0; i < host->edge_count; i++) {
            const struct edge *edge = &aligner->edges.items[host->first_edge + i];
            if (hosts[edge->to].offset_ns == NO_VALUE) {
                reach_host(aligner, edge);
                queue[queued++] = edge->to;
            }
        }
    }
    bulk_free(queue);
}

static void describe_steps(struct aligner *aligner, const struct edge *edge,
                           struct cluster_clock *clock)
{
    struct buffer text = {0};
    struct json_writer json = {.out = &text};
    const struct clock_sample *samples = aligner->samples.items;
    size_t stop = edge ? edge->first_sample + edge->sample_count : 0;
    int64_t first_offset_ns = NO_VALUE;
    json_open_array(&json, NULL);
    for (size_t first = edge ? edge->first_sample : 0, end = first;
         first < stop && samples[first].step != NO_INDEX; first = end) {
        while (end < stop && samples[end].step == samples[first].step) {
            end++;
        }
        int64_t offset_ns = offset_over(aligner, edge, first, end - first);
        clock->drift_ns = first_offset_ns == NO_VALUE ? NO_VALUE : offset_ns - first_offset_ns;
        first_offset_ns = first_offset_ns == NO_VALUE ? offset_ns : first_offset_ns;
        json_open_object(&json, NULL);
        json_write_index(&json, "step", samples[first].step);
        json_write_integer(&json, "offset_ns", offset_ns);
        json_close_object(&json);
    }
    json_close_array(&json);
    clock->steps = store_intern(aligner->work->store, buffer_text(&text));
    buffer_free(&text);
}

static int order_hosts(uint32_t a, uint32_t b, const void *context)
{
    const struct host *hosts = context;
    int order = COMPARE(hosts[a].name != 0, hosts[b].name != 0);
    return order ? order : COMPARE(hosts[a].offset_ns, hosts[b].offset_ns);
}

/* Ranks on unnamed hosts whose offsets cannot be told apart get one clock, so that views keep the
 * true order of their events. Leaves in `clock` the host that stands for each. */
static void join_unnamed_hosts(struct aligner *aligner)
{
    struct host *hosts = aligner->hosts.items;
    size_t count = aligner->hosts.count;
    int64_t least_ns = aligner->work->settings->min_clock_offset_ns;
    uint32_t *order = sort_new_indexes(count, order_hosts, hosts);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const struct host *head = &hosts[order[first]];
        bool has_zero = order[first] == 0;
        while (end < count && !hosts[order[end]].name && head->offset_ns != NO_VALUE &&
               hosts[order[end]].offset_ns - hosts[order[end - 1]].offset_ns < least_ns) {
            has_zero |= order[end++] == 0;
        }
        for (size_t i = first; i < end; i++) {
            hosts[order[i]].clock = has_zero ? 0 : order[first + median_place(end - first)];
        }
    }
    bulk_free(order);
}

static struct cluster_clock clock_of(struct aligner *aligner, const struct host *host)
{
    struct cluster_clock clock = {host->offset_ns, host->error_ns, NO_VALUE, 0, host->name};
    describe_steps(aligner, host->way_in, &clock);
    if (host->way_in) {
        int64_t size_ns = llabs(host->offset_ns);
        clock.samples = (int64_t)host->way_in->sample_count;
        clock.is_applied = clock.samples >= MIN_SAMPLES &&
                           size_ns >= aligner->work->settings->min_clock_offset_ns &&
                           size_ns / MIN_OFFSET_IN_ERRORS >= host->error_ns;
    }
    return clock;
}

static int order_by_clock(uint32_t a, uint32_t b, const void *context)
{
    const struct cluster_rank *ranks = context;
    return COMPARE(ranks[a].clock, ranks[b].clock);
}

static void list_clocks(struct aligner *aligner)
{
    struct cluster *cluster = &aligner->work->cluster;
    struct cluster_rank *ranks = cluster->ranks.items;
    struct map clocks = {0};
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        if (aligner->host_of[i] == NO_INDEX) {
            continue;
        }
        uint32_t host = aligner->hosts.items[aligner->host_of[i]].clock;
        ranks[i].clock = map_get_or_put(&clocks, host, (uint32_t)cluster->clocks.count);
        if (ranks[i].clock == cluster->clocks.count) {
            array_add(&cluster->clocks, clock_of(aligner, &aligner->hosts.items[host]));
        }
        const struct cluster_clock *clock = &cluster->clocks.items[ranks[i].clock];
        ranks[i].clock_offset_ns = clock->is_applied ? clock->offset_ns : 0;
    }
    map_free(&clocks);

    uint32_t *order = sort_new_indexes(cluster->ranks.count, order_by_clock, ranks);
    for (size_t clock = 0, first = 0, end = 0; clock < cluster->clocks.count;
         clock++, first = end) {
        for (; end < cluster->ranks.count && ranks[order[end]].clock == clock; end++) {
            order[end] = ranks[order[end]].rank;
        }
        cluster->clocks.items[clock].ranks =
            cluster_intern_ranks(aligner->work->store, &order[first], end - first);
    }
    bulk_free(order);
}

static void place_collectives(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->collectives.count; i++) {
        struct cluster_collective *collective = &cluster->collectives.items[i];
        collective->start_ns = MAX_TIME_NS;
        collective->end_ns = -MAX_TIME_NS;
        for (size_t k = 0; k < collective->members; k++) {
            const struct cluster_member *member = cluster_member_at(cluster, collective, k);
            int64_t start_ns =
                member->own_start_ns - cluster->ranks.items[member->capture].clock_offset_ns;
            collective->start_ns = number_min(collective->start_ns, start_ns);
            collective->end_ns =
                number_max(collective->end_ns, number_add(start_ns, member->duration_ns));
        }
    }
}

void cluster_align_clocks(struct cluster_work *work)
{
    struct cluster *cluster = &work->cluster;
    struct aligner aligner = {work, bulk_new(cluster->ranks.count, sizeof *aligner.host_of)};
    find_hosts(&aligner);
    if (aligner.hosts.count > 0) {
        for (size_t i = 0; i < cluster->collectives.count; i++) {
            if (ends_together(cluster, &cluster->collectives.items[i])) {
                sample_collective(&aligner, &cluster->collectives.items[i]);
            }
        }
        aligner.scratch = bulk_new(aligner.samples.count, sizeof *aligner.scratch);
        find_edges(&aligner);
        spread_offsets(&aligner);
        join_unnamed_hosts(&aligner);
        list_clocks(&aligner);
    }
    place_collectives(cluster);
    bulk_free(aligner.scratch);
    bulk_free(aligner.host_of);
    array_free(&aligner.hosts);
    array_free(&aligner.samples);
    array_free(&aligner.edges);
}

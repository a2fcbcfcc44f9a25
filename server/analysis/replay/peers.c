/* peers.c - how much longer one rank takes for a name than the other ranks of its stage. */
#include "npuscope/base/median.h"
#include "scenario.h"

enum {
    MAX_PEERS = 63 /* The next ones, of more. */
};

void name_totals_add(struct name_totals *totals, uint64_t name, double ns)
{
    uint32_t place = map_get_or_put(&totals->places, name, (uint32_t)totals->totals_ns.count);
    if (place == totals->totals_ns.count) {
        array_add(&totals->totals_ns, 0);
    }
    totals->totals_ns.items[place] += ns;
}

static double total_ns(const struct name_totals *totals, uint64_t name)
{
    uint32_t place = map_get(&totals->places, name);
    return place == NO_INDEX ? 0 : totals->totals_ns.items[place];
}

static void totals_free(struct name_totals *totals)
{
    map_free(&totals->places);
    array_free(&totals->totals_ns);
}

static void find_others(struct peers *peers, uint32_t part)
{
    const struct part *parts = peers->replay->parts.items;
    size_t count = peers->replay->parts.count;
    peers->part = part;
    peers->others.count = 0;
    totals_free(&peers->factors);
    for (size_t i = 1; i < count && peers->others.count < MAX_PEERS; i++) {
        uint32_t other = (uint32_t)((part + i) % count);
        if (parts[other].stage == parts[part].stage && parts[other].rank != parts[part].rank) {
            array_add(&peers->others, other);
        }
    }
}

static void count_once(struct peers *peers, uint32_t part)
{
    if (!peers->totals[part].is_known) {
        peers->totals[part].is_known = true;
        peers->count(peers->context, part, &peers->totals[part]);
    }
}

void peers_count(struct peers *peers, const struct change *change)
{
    peers->totals = bulk_new(peers->replay->parts.count, sizeof *peers->totals);
    for (uint32_t part = 0; part < peers->replay->parts.count; part++) {
        if (change_has_rank(change, peers->replay->parts.items[part].rank)) {
            find_others(peers, part);
            count_once(peers, part);
            for (size_t i = 0; i < peers->others.count; i++) {
                count_once(peers, peers->others.items[i]);
            }
        }
    }
}

double peers_factor(struct peers *peers, uint32_t part, uint64_t name)
{
    if (part != peers->part) {
        find_others(peers, part);
    }
    if (map_get(&peers->factors.places, name) == NO_INDEX) {
        int64_t others_ns[MAX_PEERS];
        for (size_t i = 0; i < peers->others.count; i++) {
            others_ns[i] = scale_lag(1, total_ns(&peers->totals[peers->others.items[i]], name));
        }
        double own_ns = total_ns(&peers->totals[part], name);
        double usual_ns = peers->others.count > 0
                              ? (double)median_of(others_ns, peers->others.count).value
                              : own_ns;
        name_totals_add(&peers->factors, name, usual_ns < own_ns ? usual_ns / own_ns : 1);
    }
    return total_ns(&peers->factors, name);
}

void peers_free(struct peers *peers)
{
    for (size_t i = 0; peers->totals && i < peers->replay->parts.count; i++) {
        totals_free(&peers->totals[i]);
    }
    bulk_free(peers->totals);
    totals_free(&peers->factors);
    array_free(&peers->others);
}

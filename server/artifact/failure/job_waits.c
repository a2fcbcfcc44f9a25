/* job_waits.c - whom each waiting rank waits for, and the cycles in that. */
#include "job.h"
#include "npuscope/artifact/adjacency.h"
#include "npuscope/base/sort.h"

/* The rank's head, if that is in the group and of this sort. */
static const struct flight_entry *head_in(const struct flight_job *job, uint32_t number,
                                          uint32_t group, bool is_p2p)
{
    const struct flight_rank *rank = &job->ranks.items[number];
    return rank->head && rank->head->is_p2p == is_p2p && rank->groups[rank->head->group] == group
               ? rank->head
               : NULL;
}

static struct flight_wait wait_in_collective(const struct flight_job *job, uint32_t group,
                                             int64_t sequence)
{
    const struct id_list *members = &job->groups.items[group].members;
    struct flight_wait wait = {0};
    bool is_one_past = false;
    bool have_all_issued = true;
    for (size_t i = 0; i < members->count; i++) {
        uint32_t member = members->items[i];
        const struct flight_entry *head = head_in(job, member, group, false);
        const struct flight_entry *entry = job_find_collective(job, member, group, sequence);
        if (head && head->sequence == sequence) {
            continue;
        }
        bool is_past = entry && (entry->sequence > sequence || entry->is_finished);
        is_one_past |= is_past;
        have_all_issued &= entry != NULL;
        if (!is_past) {
            array_add(&wait.ranks, member);
        }
    }
    /* The others saw it end, so the rank's own device or watchdog has failed. */
    wait.has_stopped = is_one_past && have_all_issued;
    wait.ranks.count = wait.has_stopped ? 0 : wait.ranks.count;
    return wait;
}

static struct flight_wait wait_in_transfer(const struct flight_job *job, uint32_t rank,
                                           uint32_t group)
{
    const struct id_list *members = &job->groups.items[group].members;
    const struct flight_entry *own = job->ranks.items[rank].head;
    struct flight_wait wait = {0};
    if (own->peer_place < members->count) {
        uint32_t peer = members->items[own->peer_place];
        const struct flight_entry *head = head_in(job, peer, group, true);
        if (peer != rank &&
            !(head && head->is_send != own->is_send && head->peer_place < members->count &&
              members->items[head->peer_place] == rank)) {
            array_add(&wait.ranks, peer);
        }
        return wait;
    }
    for (size_t i = 0; i < members->count; i++) {
        if (!head_in(job, members->items[i], group, true)) {
            array_add(&wait.ranks, members->items[i]);
        }
    }
    return wait;
}

void job_find_waits(struct flight_job *job)
{
    struct intern_pool keys = {0};
    for (uint32_t number = 0; number < job->ranks.count; number++) {
        struct flight_rank *rank = &job->ranks.items[number];
        const struct flight_entry *head = rank->head;
        if (!head) {
            continue;
        }
        uint32_t group = rank->groups[head->group];
        bool has_peer = head->peer_place < job->groups.items[group].members.count;
        int64_t key[] = {group, head->is_p2p,
                         !head->is_p2p ? head->sequence
                         : has_peer    ? number
                                       : INT64_C(-1)};
        rank->wait = intern(&keys, (struct text){(const char *)key, sizeof key}) - 1;
        if (rank->wait == job->waits.count) {
            struct flight_wait wait = head->is_p2p ? wait_in_transfer(job, number, group)
                                                   : wait_in_collective(job, group, head->sequence);
            sort_numbers(wait.ranks.items, wait.ranks.count);
            for (size_t i = 0; i < wait.ranks.count; i++) {
                job->ranks.items[wait.ranks.items[i]].is_awaited = true;
            }
            wait.json = job_ranks_json(job, &wait.ranks);
            array_add(&job->waits, wait);
        }
    }
    intern_free(&keys);
}

/* Gives the label `to` to all that `start` reaches through nodes labelled `from`, and lists them.
 * Returns whether it met no node with a third label. */
static bool spread(struct adjacency graph, uint32_t start, uint32_t *labels, uint32_t from,
                   uint32_t to, struct id_list *reached)
{
    bool is_closed = true;
    reached->count = 0;
    labels[start] = to;
    array_add(reached, start);
    for (size_t i = 0; i < reached->count; i++) {
        ADJACENCY_EACH(next, graph, reached->items[i]) {
            if (labels[*next] == from) {
                labels[*next] = to;
                array_add(reached, *next);
            }
            is_closed &= labels[*next] == to;
        }
    }
    return is_closed;
}

/* Nodes are ranks, then waits. Each root labels the unlabelled nodes that reach it. If all that it
 * reaches has its label, those nodes reach each other and nothing else. */
bool job_blame_deadlocks(struct flight_job *job)
{
    size_t ranks = job->ranks.count;
    struct arcs arcs = {0};
    for (size_t i = 0; i < ranks; i++) {
        if (job->ranks.items[i].head) {
            arcs_add(&arcs, i, ranks + job->ranks.items[i].wait);
        }
    }
    for (size_t i = 0; i < job->waits.count; i++) {
        for (size_t each = 0; each < job->waits.items[i].ranks.count; each++) {
            arcs_add(&arcs, ranks + i, job->waits.items[i].ranks.items[each]);
        }
    }
    struct adjacency graph = adjacency_new(&arcs, ranks + job->waits.count);
    struct adjacency reversed = adjacency_reverse(graph);
    uint32_t *labels = bulk_new(graph.count, sizeof *labels);
    struct id_list roots = {0};
    struct id_list reached = {0};
    for (uint32_t node = 0; node < graph.count; node++) {
        if (labels[node] == 0) {
            array_add(&roots, node);
            spread(reversed, node, labels, 0, 2 * node + 1, &reached);
        }
    }
    bool has_found = false;
    for (size_t i = 0; i < roots.count; i++) {
        uint32_t root = roots.items[i];
        if (spread(graph, root, labels, 2 * root + 1, 2 * root + 2, &reached) &&
            reached.count > 1) {
            has_found = true;
            for (size_t each = 0; each < reached.count; each++) {
                if (reached.items[each] < ranks) {
                    job->ranks.items[reached.items[each]].is_blamed = true;
                }
            }
        }
    }
    array_free(&roots);
    array_free(&reached);
    bulk_free(labels);
    adjacency_free(graph);
    adjacency_free(reversed);
    return has_found;
}

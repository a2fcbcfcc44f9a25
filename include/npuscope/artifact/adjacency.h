/* adjacency.h - a list of numbers for each of `count` nodes, and the algorithms on it as a directed
 * graph. All are O(nodes + entries) and none recurses. Repeated entries are allowed. */
#ifndef NPUSCOPE_ARTIFACT_ADJACENCY_H
#define NPUSCOPE_ARTIFACT_ADJACENCY_H

#include "npuscope/model/store.h"

struct arc {
    uint32_t from;
    uint32_t to;
};

struct arcs {
    ARRAY(struct arc) list;
};

static inline void arcs_add(struct arcs *arcs, size_t from, size_t to)
{
    array_add(&arcs->list, (struct arc){(uint32_t)from, (uint32_t)to});
}

/* `count` + 1 offsets into the same block, then the entries. */
struct adjacency {
    const uint32_t *cells;
    size_t count;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `entry` is declared here. */
#define ADJACENCY_EACH(entry, adjacency, node)                                                     \
    for (const uint32_t *entry = (adjacency).cells + (adjacency).cells[node];                      \
         entry < (adjacency).cells + (adjacency).cells[(node) + 1]; entry++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline size_t adjacency_size(struct adjacency adjacency, size_t node)
{
    return adjacency.cells[node + 1] - adjacency.cells[node];
}

/* Lists each arc's `to` under its `from`, in the order of the arcs, and empties `arcs`. */
struct adjacency adjacency_new(struct arcs *arcs, size_t count);

/* The same graph with every arc turned round; its lists ascend. */
struct adjacency adjacency_reverse(struct adjacency adjacency);

void adjacency_free(struct adjacency adjacency);

#define ADJACENCY_TABLE(table_name)                                                                \
    {                                                                                              \
        .name = (table_name), .row_size = sizeof(uint32_t)                                         \
    }

/* Hands it to the store, as the rows of such a table. It can still be read. */
struct adjacency adjacency_keep(struct store *store, const struct table *table,
                                struct adjacency adjacency);
struct adjacency adjacency_of(const struct store *store, const struct table *table);

/* Writes one node's list, less `base`, as an array. */
void adjacency_write(struct adjacency adjacency, size_t node, uint32_t base,
                     struct json_writer *json, const char *key);

/* The longest paths that end at a node. */
struct reach {
    int64_t weight;    /* The largest sum of weights, its own included. */
    uint32_t previous; /* The node before it on that path, or NO_INDEX. */
    uint32_t depth;    /* Nodes on the path with most of them. 0 on a cycle or after one. */
};

struct paths {
    struct reach *reach; /* By node. */
    uint32_t *order;     /* Each node after its predecessors; those with depth 0 are left out. */
    size_t ordered;
};

/* An arc from a node to itself is ignored. Weights are not negative. */
struct paths paths_new(struct adjacency successors, const int64_t *weights);
void paths_free(struct paths *paths);

#endif

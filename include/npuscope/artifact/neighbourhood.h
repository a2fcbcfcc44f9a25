/* neighbourhood.h - the part of a graph around one node that is small enough to lay out and read.
 * O(the graph's nodes and arcs). */
#ifndef NPUSCOPE_ARTIFACT_NEIGHBOURHOOD_H
#define NPUSCOPE_ARTIFACT_NEIGHBOURHOOD_H

#include "npuscope/artifact/adjacency.h"

enum {
    NEIGHBOURHOOD_DEFAULT_SHAPES = 250,
    NEIGHBOURHOOD_MAX_SHAPES = 2000
};

struct neighbourhood_request {
    struct adjacency successors;
    uint32_t first; /* The graph is these nodes of `successors`; no arc leaves them. */
    size_t count;
    /* What each of them is drawn as, from 0 to `shape_count`; several may be folded into one. */
    const uint32_t *shapes;
    size_t shape_count;
    uint32_t focus; /* A shape, or NO_INDEX to start from the first. */
    size_t max_shapes;
};

/* Writes the members of one shape. */
typedef void (*shape_writer)(uint32_t shape, struct json_writer *json, const void *context);

/* Writes the members `nodes` (nearest first, each with its `hidden_edges`), `edges` (pairs of
 * places in `nodes`) and `total_nodes`. */
void neighbourhood_write(const struct neighbourhood_request *request, shape_writer write_shape,
                         const void *context, struct json_writer *json);

#endif

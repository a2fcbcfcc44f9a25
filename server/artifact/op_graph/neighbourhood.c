/* A breadth-first search over the folded graph, along edges in either direction. */
#include "npuscope/artifact/neighbourhood.h"

#include "npuscope/base/map.h"

enum {
    /* Layout time grows faster with edges than with nodes. */
    MAX_EDGES_PER_SHAPE = 3
};

struct shown_shape {
    uint32_t shape;
    uint32_t hidden_edges; /* Those of its edges that are left out. */
};

struct neighbourhood {
    ARRAY(struct shown_shape) shapes; /* Nearest first; those with no edge come last. */
    ARRAY(struct arc) edges;          /* Between places in `shapes`; distinct. */
    size_t total_shapes;
};

struct search {
    struct neighbourhood result;
    struct adjacency forward, backward;
    uint32_t *places; /* By shape: 1 + its place in the result, or 0. */
    size_t max_shapes;
};

static struct adjacency fold(const struct neighbourhood_request *request)
{
    struct map seen = {0};
    struct arcs arcs = {0};
    for (size_t node = 0; node < request->count; node++) {
        uint32_t from = request->shapes[node];
        ADJACENCY_EACH(next, request->successors, request->first + node) {
            uint32_t to = request->shapes[*next - request->first];
            uint32_t place = (uint32_t)arcs.list.count;
            if (from != to && map_get_or_put(&seen, map_pair(from, to), place) == place) {
                arcs_add(&arcs, from, to);
            }
        }
    }
    map_free(&seen);
    return adjacency_new(&arcs, request->shape_count);
}

static uint32_t degree(const struct search *search, uint32_t shape)
{
    return (uint32_t)(adjacency_size(search->forward, shape) +
                      adjacency_size(search->backward, shape));
}

static void show(struct search *search, uint32_t shape)
{
    if (!search->places[shape] && search->result.shapes.count < search->max_shapes) {
        array_add(&search->result.shapes, (struct shown_shape){shape, degree(search, shape)});
        search->places[shape] = (uint32_t)search->result.shapes.count;
    }
}

static void spread_from(struct search *search, uint32_t start)
{
    size_t place = search->result.shapes.count;
    show(search, start);
    for (; place < search->result.shapes.count; place++) {
        uint32_t shape = search->result.shapes.items[place].shape;
        ADJACENCY_EACH(next, search->backward, shape) {
            show(search, *next);
        }
        ADJACENCY_EACH(next, search->forward, shape) {
            show(search, *next);
        }
    }
}

static void add_edges(struct search *search)
{
    struct neighbourhood *result = &search->result;
    for (uint32_t from = 0; from < result->shapes.count; from++) {
        ADJACENCY_EACH(next, search->forward, result->shapes.items[from].shape) {
            uint32_t to = search->places[*next];
            if (to-- > 0 && result->edges.count < MAX_EDGES_PER_SHAPE * search->max_shapes) {
                array_add(&result->edges, (struct arc){from, to});
                result->shapes.items[from].hidden_edges--;
                result->shapes.items[to].hidden_edges--;
            }
        }
    }
}

static struct neighbourhood search_around(const struct neighbourhood_request *request)
{
    struct search search = {.forward = fold(request), .max_shapes = request->max_shapes};
    search.backward = adjacency_reverse(search.forward);
    search.places = bulk_new(request->shape_count, sizeof *search.places);
    bool *is_counted = bulk_new(request->shape_count, sizeof *is_counted);
    if (request->focus != NO_INDEX) {
        spread_from(&search, request->focus);
    }
    for (size_t node = 0; node < request->count; node++) {
        uint32_t shape = request->shapes[node];
        search.result.total_shapes += !is_counted[shape];
        is_counted[shape] = true;
        if (degree(&search, shape) > 0) {
            spread_from(&search, shape);
        }
    }
    for (size_t node = 0; node < request->count; node++) {
        show(&search, request->shapes[node]);
    }
    add_edges(&search);
    bulk_free(is_counted);
    bulk_free(search.places);
    adjacency_free(search.forward);
    adjacency_free(search.backward);
    return search.result;
}

void neighbourhood_write(const struct neighbourhood_request *request, shape_writer write_shape,
                         const void *context, struct json_writer *json)
{
    struct neighbourhood shown = search_around(request);
    json_open_array(json, "nodes");
    for (size_t i = 0; i < shown.shapes.count; i++) {
        json_open_object(json, NULL);
        write_shape(shown.shapes.items[i].shape, json, context);
        json_write_index(json, "hidden_edges", shown.shapes.items[i].hidden_edges);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "edges");
    for (size_t i = 0; i < shown.edges.count; i++) {
        json_open_array(json, NULL);
        json_write_index(json, NULL, shown.edges.items[i].from);
        json_write_index(json, NULL, shown.edges.items[i].to);
        json_close_array(json);
    }
    json_close_array(json);
    json_write_integer(json, "total_nodes", (int64_t)shown.total_shapes);
    array_free(&shown.shapes);
    array_free(&shown.edges);
}

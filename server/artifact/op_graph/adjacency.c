/* Lists are built by a counting sort, and paths by Kahn's topological order. */
#include "npuscope/artifact/adjacency.h"

struct adjacency adjacency_new(struct arcs *arcs, size_t count)
{
    uint32_t *cells = bulk_new(count + 1 + arcs->list.count, sizeof *cells);
    for (size_t i = 0; i < arcs->list.count; i++) {
        cells[arcs->list.items[i].from]++;
    }
    uint32_t end = (uint32_t)count + 1;
    for (size_t node = 0; node <= count; node++) {
        end += cells[node];
        cells[node] = end;
    }
    /* Filling from the back moves each offset from its list's end to its start. */
    for (size_t i = arcs->list.count; i-- > 0;) {
        cells[--cells[arcs->list.items[i].from]] = arcs->list.items[i].to;
    }
    array_free(&arcs->list);
    return (struct adjacency){cells, count};
}

struct adjacency adjacency_reverse(struct adjacency adjacency)
{
    struct arcs arcs = {0};
    for (size_t node = 0; node < adjacency.count; node++) {
        ADJACENCY_EACH(entry, adjacency, node) {
            arcs_add(&arcs, *entry, node);
        }
    }
    return adjacency_new(&arcs, adjacency.count);
}

void adjacency_free(struct adjacency adjacency)
{
    bulk_free((void *)adjacency.cells);
}

struct adjacency adjacency_keep(struct store *store, const struct table *table,
                                struct adjacency adjacency)
{
    store_take(store, table, (void *)adjacency.cells, adjacency.cells[adjacency.count]);
    return adjacency;
}

struct adjacency adjacency_of(const struct store *store, const struct table *table)
{
    static const uint32_t no_nodes[] = {1};
    size_t size;
    const uint32_t *cells = store_rows(store, table, &size);
    return size > 0 ? (struct adjacency){cells, cells[0] - 1} : (struct adjacency){no_nodes, 0};
}

void adjacency_write(struct adjacency adjacency, size_t node, uint32_t base,
                     struct json_writer *json, const char *key)
{
    json_open_array(json, key);
    ADJACENCY_EACH(entry, adjacency, node) {
        json_write_index(json, NULL, *entry - base);
    }
    json_close_array(json);
}

static void extend(struct reach *reach, uint32_t from, uint32_t to)
{
    if (reach[to].previous == NO_INDEX || reach[from].weight > reach[to].weight) {
        reach[to].weight = reach[from].weight;
        reach[to].previous = from;
    }
    reach[to].depth = (uint32_t)number_max(reach[to].depth, reach[from].depth);
}

struct paths paths_new(struct adjacency successors, const int64_t *weights)
{
    size_t count = successors.count;
    struct reach *reach = bulk_new(count, sizeof *reach);
    uint32_t *order = bulk_new(count, sizeof *order);
    uint32_t *waiting = bulk_new(count, sizeof *waiting);
    size_t ordered = 0;
    for (uint32_t node = 0; node < count; node++) {
        reach[node].previous = NO_INDEX;
        ADJACENCY_EACH(next, successors, node) {
            waiting[*next] += *next != node;
        }
    }
    for (uint32_t node = 0; node < count; node++) {
        if (waiting[node] == 0) {
            order[ordered++] = node;
        }
    }
    for (size_t i = 0; i < ordered; i++) {
        uint32_t node = order[i];
        reach[node].weight = number_add(reach[node].weight, weights[node]);
        reach[node].depth++;
        ADJACENCY_EACH(next, successors, node) {
            if (*next != node) {
                extend(reach, node, *next);
                if (--waiting[*next] == 0) {
                    order[ordered++] = *next;
                }
            }
        }
    }
    for (size_t node = 0; node < count; node++) {
        if (waiting[node] > 0) {
            reach[node] = (struct reach){.previous = NO_INDEX};
        }
    }
    bulk_free(waiting);
    return (struct paths){reach, order, ordered};
}

void paths_free(struct paths *paths)
{
    bulk_free(paths->reach);
    bulk_free(paths->order);
}

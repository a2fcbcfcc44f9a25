/* finder.c - finds the step of an instant. Ranges may overlap and come in any order, so they are
 * cut once into disjoint pieces, each of which belongs to the first step that covers it. */
#include "npuscope/base/sort.h"
#include "npuscope/base/span.h"
#include "parts.h"

/* A lane is a device's number, NO_INDEX included, or this. */
#define HOST_LANE INT64_C(-1)

struct step_piece {
    int64_t lane;
    struct span span;
    int64_t row;
};

static const struct table piece_table = {"step_piece", sizeof(struct step_piece)};

static struct span range_of(const struct step *step, int64_t lane)
{
    return lane == HOST_LANE ? (struct span){step->host_start_ns, step->host_end_ns}
                             : (struct span){step->start_ns, step->end_ns};
}

/* `next` leads from a stretch that is taken towards a later one, as in a union-find. */
static size_t first_untaken(size_t *next, size_t at)
{
    while (next[at] != at) {
        next[at] = next[next[at]];
        at = next[at];
    }
    return at;
}

static void add_lane(struct store *store, const struct step *steps, size_t first, size_t end,
                     int64_t lane)
{
    size_t count = 2 * (end - first);
    int64_t *edges = bulk_new(count, sizeof *edges);
    size_t *next = bulk_new(count, sizeof *next);
    size_t *owners = bulk_new(count, sizeof *owners); /* Of the stretch after each edge. */
    for (size_t i = 0; i < count; i++) {
        struct span range = range_of(&steps[first + i / 2], lane);
        edges[i] = i % 2 ? range.end_ns : range.start_ns;
        next[i] = i;
    }
    sort_items(edges, count, sizeof *edges, sort_by_leading_int64, NULL);

    for (size_t row = first; row < end; row++) {
        struct span range = range_of(&steps[row], lane);
        size_t at = sort_count_below(edges, count, sizeof *edges, range.start_ns);
        while (edges[at = first_untaken(next, at)] < range.end_ns) {
            owners[at] = row;
            next[at] = at + 1;
        }
    }
    for (size_t i = 0; i + 1 < count; i++) {
        if (next[i] != i && edges[i] < edges[i + 1]) {
            struct step_piece piece = {lane, {edges[i], edges[i + 1]}, (int64_t)owners[i]};
            store_append(store, &piece_table, &piece);
        }
    }
    bulk_free(edges);
    bulk_free(next);
    bulk_free(owners);
}

void step_finder_build(struct store *store)
{
    size_t count;
    const struct step *steps = store_rows(store, &step_table, &count);
    store_take(store, &piece_table, NULL, 0);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && steps[end].device == steps[first].device) {
            end++;
        }
        if (first == 0) {
            add_lane(store, steps, first, end, HOST_LANE);
        }
        add_lane(store, steps, first, end, steps[first].device);
    }
}

struct step_finder step_finder_of(const struct capture *capture)
{
    struct step_finder finder;
    finder.steps = store_rows(capture->store, &step_table, &finder.step_count);
    finder.pieces = store_rows(capture->store, &piece_table, &finder.piece_count);
    return finder;
}

static const struct step *find(const struct step_finder *finder, int64_t lane, int64_t time_ns)
{
    size_t low = 0;
    size_t high = finder->piece_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct step_piece *piece = &finder->pieces[middle];
        if (piece->lane < lane || (piece->lane == lane && piece->span.end_ns <= time_ns)) {
            low = middle + 1;
        } else if (piece->lane > lane || piece->span.start_ns > time_ns) {
            high = middle;
        } else {
            return &finder->steps[piece->row];
        }
    }
    return NULL;
}

const struct step *step_on_device(const struct step_finder *finder, uint32_t device,
                                  int64_t time_ns)
{
    return find(finder, device, time_ns);
}

const struct step *step_on_host(const struct step_finder *finder, int64_t time_ns)
{
    return find(finder, HOST_LANE, time_ns);
}

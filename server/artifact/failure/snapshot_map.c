/* snapshot_map.c - where the live blocks lie in the reserved memory, in any state. One sweep over
 * addresses serves ordinary segments and expandable ones, which are mapped and unmapped in parts.
 */
#include "history.h"
#include "npuscope/base/sort.h"

enum {
    BLOCK_ALIGNMENT_BYTES = 1024 /* A smaller gap is only the rounding of the block before it. */
};

struct edge {
    int64_t address;
    int32_t reserved; /* How the depth of each changes here. */
    int32_t live;
    int32_t starts; /* An ordinary segment starts here, perhaps where another ends. */
};

typedef ARRAY(struct edge) edge_list;

/* Less any tag in its top bits, so that differences cannot overflow. */
static int64_t address_of(uint64_t address)
{
    return (int64_t)(address << 4 >> 4);
}

static void add_reservation(edge_list *edges, const struct reservation *reservation, int32_t sign)
{
    int64_t start = address_of(reservation->address);
    sign *= reservation->change_bytes < 0 ? -1 : 1;
    array_add(edges, (struct edge){start, sign, 0, reservation->is_expandable ? 0 : sign});
    array_add(edges, (struct edge){start + llabs(reservation->change_bytes), -sign});
}

static edge_list edges_in(const struct history_of_device *history, uint32_t state)
{
    edge_list edges = {0};
    for (size_t i = 0; i < history->segments.count; i++) {
        add_reservation(&edges, &history->segments.items[i], 1);
    }
    for (size_t i = 0; i < history->reservations.count; i++) {
        if (history->reservations.items[i].state > state) {
            add_reservation(&edges, &history->reservations.items[i], -1);
        }
    }
    for (size_t i = 0; i < history->blocks.count; i++) {
        const struct history_block *block = &history->blocks.items[i];
        if (block_is_live(block, state)) {
            array_add(&edges, (struct edge){address_of(block->address), .live = 1});
            array_add(&edges,
                      (struct edge){address_of(block->address) + block->size_bytes, .live = -1});
        }
    }
    sort_items(edges.items, edges.count, sizeof *edges.items, sort_by_leading_int64, NULL);
    return edges;
}

struct drawing {
    struct store *store;
    struct snapshot_segment open;
    ARRAY(int64_t) pieces; /* Live and free in turn. */
    ARRAY(struct snapshot_segment) done;
};

static void add_piece(struct drawing *drawing, int64_t size_bytes, bool is_live)
{
    drawing->open.size_bytes += size_bytes;
    drawing->open.live_bytes += is_live ? size_bytes : 0;
    bool follows_live = drawing->pieces.count % 2 == 1;
    is_live |= follows_live && size_bytes < BLOCK_ALIGNMENT_BYTES;
    while (drawing->pieces.count == 0 || drawing->pieces.count % 2 != is_live) {
        array_add(&drawing->pieces, 0);
    }
    *array_last(&drawing->pieces) += size_bytes;
    if (!is_live) {
        drawing->open.largest_gap_bytes =
            number_max(drawing->open.largest_gap_bytes, *array_last(&drawing->pieces));
    }
}

static void close_segment(struct drawing *drawing)
{
    if (drawing->pieces.count > 0) {
        struct buffer text = {0};
        buffer_add_integers(&text, drawing->pieces.items, drawing->pieces.count, sizeof(int64_t));
        drawing->open.pieces = store_intern_format(drawing->store, "[%s]", buffer_string(&text));
        array_add(&drawing->done, drawing->open);
        buffer_free(&text);
    }
    drawing->open = (struct snapshot_segment){drawing->open.place};
    drawing->pieces.count = 0;
}

static int order_largest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct snapshot_segment *)b)->size_bytes,
                   ((const struct snapshot_segment *)a)->size_bytes);
}

void history_store_segments(const struct history_of_device *history, enum moment moment,
                            uint32_t state)
{
    edge_list edges = edges_in(history, state);
    struct drawing drawing = {history->stacks->store, {{history->row.device, moment}}};
    struct edge sum = {0};
    for (size_t i = 0; i < edges.count; i++) {
        const struct edge *edge = &edges.items[i];
        sum = (struct edge){edge->address, sum.reserved + edge->reserved, sum.live + edge->live,
                            sum.starts + edge->starts};
        if (i + 1 < edges.count && edge[1].address == sum.address) {
            continue;
        }
        if (sum.reserved <= 0 || sum.starts > 0) {
            close_segment(&drawing);
        }
        if (sum.reserved > 0) {
            add_piece(&drawing, edge[1].address - sum.address, sum.live > 0);
        }
        sum.starts = 0;
    }
    sort_items(drawing.done.items, drawing.done.count, sizeof *drawing.done.items,
               order_largest_first, NULL);
    for (size_t i = 0; i < drawing.done.count; i++) {
        store_append(drawing.store, &snapshot_segment_table, &drawing.done.items[i]);
    }
    array_free(&drawing.done);
    array_free(&drawing.pieces);
    array_free(&edges);
}

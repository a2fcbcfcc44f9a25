#include "npuscope/model/selection.h"

#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/base/thread.h"
#include "npuscope/model/nesting.h"
#include "npuscope/model/search.h"

enum {
    MAX_SELF_TIME_SLICES = 200000,
    MIN_SLICES_PER_ROW = 4 /* Otherwise a summary would save little. */
};

static const struct column columns[] = {
    COLUMN(struct selection_row, name, COLUMN_STRING | OR_NULL, "Of the slices."),
    COLUMN(struct selection_row, count, COLUMN_INTEGER, "How many there are."),
    COLUMN(struct selection_row, total_ns, COLUMN_INTEGER, "Their time inside the area."),
    COLUMN(struct selection_row, self_ns, COLUMN_INTEGER, "The same, without the slices in them."),
    COLUMN(struct selection_row, slice, COLUMN_INDEX, "The longest."),
    /* Only the flame graph has the last three. */
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its number in the graph."),
    COLUMN(struct selection_row, parent, COLUMN_INDEX | OR_NULL, "The `id` of the node above it."),
    COLUMN(struct selection_row, depth, COLUMN_INDEX, "How many lie above it."),
};

const struct table selection_name_table =
    TABLE_OF_SOME("selection", struct selection_row, columns, COUNT_OF(columns) - 3, "NameTotal",
                  "The slices of one name in an area of the timeline.");
const struct table selection_flame_table =
    TABLE("flame", struct selection_row, columns, "FlameNode",
          "The slices with one path of names in an area of the timeline.");

struct open_parent {
    int64_t covered_to_ns; /* By its children, which may cross each other. */
    uint32_t row;
};

static void include(const struct capture *capture, struct selection_row *row,
                    const struct selection_row *part)
{
    const struct slice *slices = capture->slices.items;
    row->count += part->count;
    row->total_ns = number_add(row->total_ns, part->total_ns);
    row->self_ns = number_add(row->self_ns, part->self_ns);
    if (slices[part->slice].duration_ns > slices[row->slice].duration_ns) {
        row->slice = part->slice;
    }
}

/* A stretch of one track that no slice reaches into or out of, with its sums by name. */
struct stretch {
    int64_t track;
    int64_t first_ns;
    int64_t last_ns;
    size_t first_row;
    size_t row_count;
};

static const struct table stretch_table = {"selection.stretches", sizeof(struct stretch)};
static const struct table stretch_row_table = {"selection.rows", sizeof(struct selection_row)};

struct flame {
    const struct capture *capture;
    struct selection *selection;
    struct map paths;
    struct nesting_walk walk;
    ARRAY(struct open_parent) stack;
};

static uint32_t add_row(struct flame *flame, const struct selection_row *own)
{
    struct selection *selection = flame->selection;
    uint32_t next = (uint32_t)selection->rows.count;
    uint32_t row = map_get_or_put(&flame->paths, map_pair(own->parent, own->name), next);
    if (row == next) {
        array_add(&selection->rows, *own);
    } else {
        include(flame->capture, &selection->rows.items[row], own);
    }
    return row;
}

static void add_slice(struct flame *flame, uint32_t id, struct span area)
{
    const struct slice *slice = &flame->capture->slices.items[id];
    nesting_walk_enter(&flame->walk, flame->capture->slices.items, id);
    flame->stack.count = flame->walk.count - 1;
    struct span inside = {number_max(slice->start_ns, area.start_ns),
                          number_min(slice_end_ns(slice), area.end_ns)};
    int64_t ns = inside.end_ns - inside.start_ns;
    struct selection_row own = {1, ns, ns, slice->name, id, NO_INDEX, (uint32_t)flame->stack.count};
    if (flame->stack.count > 0) {
        struct open_parent *parent = array_last(&flame->stack);
        own.parent = flame->selection->is_flame ? parent->row : NO_INDEX;
        flame->selection->rows.items[parent->row].self_ns -=
            span_reach(&parent->covered_to_ns, inside);
    }
    uint32_t row = add_row(flame, &own);
    array_add(&flame->stack, (struct open_parent){inside.start_ns, row});
}

static void add_slices(struct flame *flame, uint32_t track, struct span area)
{
    struct search *search = search_track(flame->capture, track, area.start_ns, area.end_ns);
    flame->walk.count = 0;
    for (struct search_hit hit; search_next(search, &hit);) {
        add_slice(flame, hit.slice, area);
    }
    search_free(search);
}

static void add_track(struct flame *flame, uint32_t track, struct span area)
{
    size_t count;
    const struct selection_row *rows =
        store_rows(flame->capture->store, &stretch_row_table, &count);
    const struct stretch *stretches = store_rows(flame->capture->store, &stretch_table, &count);
    count = flame->selection->is_flame ? 0 : count;
    for (size_t i = sort_count_below(stretches, count, sizeof *stretches, track);
         i < count && stretches[i].track == track && stretches[i].last_ns < area.end_ns; i++) {
        if (stretches[i].first_ns > area.start_ns) {
            add_slices(flame, track, (struct span){area.start_ns, stretches[i].first_ns});
        }
        if (stretches[i].first_ns >= area.start_ns) {
            for (size_t k = 0; k < stretches[i].row_count; k++) {
                add_row(flame, &rows[stretches[i].first_row + k]);
            }
            area.start_ns = stretches[i].last_ns + 1;
        }
    }
    if (area.start_ns < area.end_ns) {
        add_slices(flame, track, area);
    }
}

static void flame_free(struct flame *flame)
{
    map_free(&flame->paths);
    array_free(&flame->walk);
    array_free(&flame->stack);
}

struct track_summary {
    const struct capture *capture;
    size_t least_slices;
    ARRAY(struct stretch) stretches;
    ARRAY(struct selection_row) rows;
};

static void keep_stretch(struct track_summary *summary, struct stretch stretch, size_t slices,
                         struct flame *flame)
{
    stretch.first_row = summary->rows.count;
    stretch.row_count = flame->selection->rows.count;
    if (slices > 0 && stretch.row_count * MIN_SLICES_PER_ROW <= slices) {
        array_add(&summary->stretches, stretch);
        for (size_t i = 0; i < stretch.row_count; i++) {
            array_add(&summary->rows, flame->selection->rows.items[i]);
        }
    }
    flame->selection->rows.count = 0;
    map_free(&flame->paths);
}

static void summarise_track(void *summaries, size_t track)
{
    struct track_summary *summary = (struct track_summary *)summaries + track;
    const struct capture *capture = summary->capture;
    if (capture->tracks.items[track].is_counter || capture->tracks.items[track].is_summary) {
        return;
    }
    struct selection selection = {0};
    struct flame flame = {capture, &selection};
    struct span all = {-INT64_MAX, INT64_MAX};
    struct stretch stretch = {(int64_t)track, .last_ns = -INT64_MAX};
    size_t slices = 0;
    struct search *search = search_track(capture, (uint32_t)track, all.start_ns, all.end_ns);
    for (struct search_hit hit; search_next(search, &hit); slices++) {
        const struct slice *slice = &capture->slices.items[hit.slice];
        if (slices >= summary->least_slices && slice->start_ns > stretch.last_ns) {
            keep_stretch(summary, stretch, slices, &flame);
            slices = 0;
        }
        stretch.first_ns = slices == 0 ? slice->start_ns : stretch.first_ns;
        stretch.last_ns = number_max(stretch.last_ns, slice_end_ns(slice));
        add_slice(&flame, hit.slice, all);
    }
    keep_stretch(summary, stretch, slices, &flame);
    search_free(search);
    flame_free(&flame);
    selection_free(&selection);
}

void selection_prepare(struct capture *capture, size_t least_slices)
{
    struct track_summary *summaries = bulk_new(capture->tracks.count, sizeof *summaries);
    for (size_t i = 0; i < capture->tracks.count; i++) {
        summaries[i] = (struct track_summary){capture, least_slices};
    }
    thread_for_each(capture->tracks.count, summarise_track, summaries);
    for (size_t i = 0, first_row = 0; i < capture->tracks.count; i++) {
        for (size_t each = 0; each < summaries[i].stretches.count; each++) {
            summaries[i].stretches.items[each].first_row += first_row;
            store_append(capture->store, &stretch_table, &summaries[i].stretches.items[each]);
        }
        for (size_t each = 0; each < summaries[i].rows.count; each++, first_row++) {
            store_append(capture->store, &stretch_row_table, &summaries[i].rows.items[each]);
        }
        array_free(&summaries[i].stretches);
        array_free(&summaries[i].rows);
    }
    bulk_free(summaries);
}

void selection_build(const struct capture *capture, const uint32_t *tracks, size_t track_count,
                     int64_t start_ns, int64_t end_ns, struct selection *selection)
{
    struct flame flame = {capture, selection};
    for (size_t i = 0; i < track_count; i++) {
        if (!capture->tracks.items[tracks[i]].is_summary) {
            add_track(&flame, tracks[i], (struct span){start_ns, end_ns});
        }
    }
    flame_free(&flame);
}

void selection_free(struct selection *selection)
{
    array_free(&selection->rows);
}

int64_t selection_self_ns(const struct capture *capture, uint32_t slice)
{
    const struct slice *own = &capture->slices.items[slice];
    struct search *search = search_track(capture, own->track, own->start_ns, slice_end_ns(own));
    int64_t self_ns = search_total(search) > MAX_SELF_TIME_SLICES ? NO_VALUE : own->duration_ns;
    int64_t covered_to_ns = own->start_ns;
    bool passed = false;
    for (struct search_hit hit; self_ns != NO_VALUE && search_next(search, &hit);) {
        const struct slice *other = &capture->slices.items[hit.slice];
        if (passed && nesting_holds(own, nesting_whole(other))) {
            self_ns -=
                span_reach(&covered_to_ns, (struct span){other->start_ns, slice_end_ns(other)});
        }
        passed |= hit.slice == slice;
    }
    search_free(search);
    return self_ns;
}

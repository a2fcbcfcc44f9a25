#include "npuscope/model/selection.h"

#include "npuscope/base/map.h"
#include "npuscope/model/nesting.h"
#include "npuscope/model/search.h"

enum {
    MAX_SELF_TIME_SLICES = 200000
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

static void add_track(const struct capture *capture, uint32_t track, int64_t start_ns,
                      int64_t end_ns, struct map *paths, struct selection *selection)
{
    struct nesting_walk walk = {0};
    ARRAY(struct open_parent) stack = {0};
    struct search *search = search_track(capture, track, start_ns, end_ns);
    for (struct search_hit hit; search_next(search, &hit);) {
        const struct slice *slice = &capture->slices.items[hit.slice];
        nesting_walk_enter(&walk, capture->slices.items, hit.slice);
        stack.count = walk.count - 1;
        int64_t from_ns = number_max(slice->start_ns, start_ns);
        int64_t to_ns = number_min(slice_end_ns(slice), end_ns);
        struct selection_row own = {1,         to_ns - from_ns, to_ns - from_ns,      slice->name,
                                    hit.slice, NO_INDEX,        (uint32_t)stack.count};
        if (stack.count > 0) {
            struct open_parent *parent = array_last(&stack);
            own.parent = parent->row;
            selection->flame.items[parent->row].self_ns -=
                span_reach(&parent->covered_to_ns, (struct span){from_ns, to_ns});
        }
        uint32_t next = (uint32_t)selection->flame.count;
        uint32_t row = map_get_or_put(paths, map_pair(own.parent, own.name), next);
        if (row == next) {
            array_add(&selection->flame, own);
        } else {
            include(capture, &selection->flame.items[row], &own);
        }
        array_add(&stack, (struct open_parent){from_ns, row});
    }
    search_free(search);
    array_free(&walk);
    array_free(&stack);
}

void selection_build(const struct capture *capture, const uint32_t *tracks, size_t track_count,
                     int64_t start_ns, int64_t end_ns, struct selection *selection)
{
    *selection = (struct selection){0};
    struct map places = {0};
    for (size_t i = 0; i < track_count; i++) {
        if (!capture->tracks.items[tracks[i]].is_summary) {
            add_track(capture, tracks[i], start_ns, end_ns, &places, selection);
        }
    }
    map_free(&places);
    for (size_t i = 0; i < selection->flame.count; i++) {
        const struct selection_row *path = &selection->flame.items[i];
        uint32_t next = (uint32_t)selection->names.count;
        uint32_t row = map_get_or_put(&places, path->name, next);
        if (row == next) {
            array_add(&selection->names, *path);
        } else {
            include(capture, &selection->names.items[row], path);
        }
    }
    map_free(&places);
}

void selection_free(struct selection *selection)
{
    array_free(&selection->names);
    array_free(&selection->flame);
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

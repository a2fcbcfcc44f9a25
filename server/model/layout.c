/* Lays a built capture out for queries. Slices need not nest: in start order, each takes the lowest
 * row of its track whose last slice has ended. */
#include "levels.h"
#include "npuscope/base/thread.h"
#include "npuscope/model/nesting.h"

enum {
    TOP_ROWS = 64 /* Trying these in turn is quicker than a tree. */
};

/* The end of each row's last slice. Those below the top ones are a tree of minimums, since a track
 * can have thousands. */
struct rows {
    ARRAY(int64_t) top_ends;
    int64_t *ends; /* Node i has children 2i and 2i + 1; the leaves start at `capacity`. */
    uint32_t capacity;
    struct nesting_walk open;
    ARRAY(uint32_t) counts; /* Of slices, by row. */
    uint32_t role_lead;     /* Of the track's role, in a majority vote. */
};

static void update_parent(struct rows *rows, size_t node)
{
    rows->ends[node] = number_min(rows->ends[2 * node], rows->ends[2 * node + 1]);
}

static void add_rows(struct rows *rows)
{
    struct rows old = *rows;
    rows->capacity = old.capacity ? old.capacity * 2 : 1;
    rows->ends = bulk_new((size_t)rows->capacity * 2, sizeof *rows->ends);
    for (size_t row = 0; row < rows->capacity; row++) {
        rows->ends[rows->capacity + row] =
            row < old.capacity ? old.ends[old.capacity + row] : INT64_MIN;
    }
    for (size_t node = rows->capacity - 1; node > 0; node--) {
        update_parent(rows, node);
    }
    bulk_free(old.ends);
}

static uint32_t take_deep_row(struct rows *rows, const struct slice *slice)
{
    if (rows->capacity == 0 || (rows->ends[1] > slice->start_ns && rows->capacity < MAX_ROWS / 2)) {
        add_rows(rows);
    }
    size_t node = 1;
    while (node < rows->capacity) {
        node = 2 * node + (rows->ends[2 * node] > slice->start_ns);
    }
    uint32_t row = (uint32_t)node - rows->capacity;
    rows->ends[node] = slice_end_ns(slice);
    while ((node /= 2) > 0) {
        update_parent(rows, node);
    }
    return TOP_ROWS + row;
}

static uint32_t take_row(struct rows *rows, const struct slice *slice)
{
    uint32_t row = 0;
    while (row < rows->top_ends.count && rows->top_ends.items[row] > slice->start_ns) {
        row++;
    }
    if (row == TOP_ROWS) {
        return take_deep_row(rows, slice);
    }
    if (row == rows->top_ends.count) {
        array_add(&rows->top_ends, 0);
    }
    rows->top_ends.items[row] = slice_end_ns(slice);
    return row;
}

static void vote(struct track *track, struct rows *rows, enum role role)
{
    track->role = rows->role_lead == 0 ? role : track->role;
    rows->role_lead += track->role == role ? 1 : -1;
    track->is_summary = track->role == ROLE_SUMMARY;
}

/* Makes the track's lanes, with their places among the entries but nothing in them yet. */
static void add_lanes(struct capture *capture, struct track *track, const struct rows *rows)
{
    track->first = (uint32_t)capture->lanes.count;
    track->row_count = (uint32_t)rows->counts.count;
    for (size_t row = 0; row < rows->counts.count; row++) {
        array_add(&capture->lanes, (struct lane){(uint32_t)capture->lane_entries.count, 0});
        capture->lane_entries.count += rows->counts.items[row];
        track->count += rows->counts.items[row];
    }
}

static void assign_rows(struct capture *capture, const uint32_t *order)
{
    struct rows *all = bulk_new(capture->tracks.count, sizeof *all);
    for (size_t i = 0; i < capture->slices.count; i++) {
        struct slice *slice = &capture->slices.items[order[i]];
        struct rows *rows = &all[slice->track];
        uint32_t row = take_row(rows, slice);
        if (row == rows->counts.count) {
            array_add(&rows->counts, 0);
        }
        rows->counts.items[row]++;
        vote(&capture->tracks.items[slice->track], rows, slice->role);
        slice->row = row;
        uint32_t parent = nesting_walk_enter(&rows->open, capture->slices.items, order[i]);
        if (parent != NO_INDEX && capture->slices.items[parent].row + 1U != row) {
            array_add(&capture->stray_parents, (struct stray_parent){order[i], parent});
        }
    }
    sort_items(capture->stray_parents.items, capture->stray_parents.count,
               sizeof(struct stray_parent), sort_by_leading_int64, NULL);
    for (size_t i = 0; i < capture->tracks.count; i++) {
        if (all[i].counts.count > 0) {
            add_lanes(capture, &capture->tracks.items[i], &all[i]);
        }
        array_free(&all[i].top_ends);
        array_free(&all[i].open);
        array_free(&all[i].counts);
        bulk_free(all[i].ends);
    }
    bulk_free(all);
}

static void fill_lanes(struct capture *capture, const uint32_t *order)
{
    size_t slice_count = capture->slices.count;
    array_adopt(&capture->lane_entries, bulk_new(slice_count, sizeof(struct lane_entry)),
                slice_count);
    for (size_t i = 0; i < slice_count; i++) {
        const struct slice *slice = &capture->slices.items[order[i]];
        struct lane *lane =
            &capture->lanes.items[capture->tracks.items[slice->track].first + slice->row];
        capture->lane_entries.items[lane->first_entry + lane->count++] = (struct lane_entry){
            slice->start_ns, (uint32_t)number_min(slice->duration_ns, UINT32_MAX), order[i]};
    }
}

/* Of the tracks it touches only counters, which have no slices. */
static void lay_out_samples(void *context)
{
    struct capture *capture = context;
    struct track *tracks = capture->tracks.items;
    const uint32_t *owners = capture->builder->sample_tracks.items;
    size_t count = capture->samples.count;
    uint32_t *places = bulk_new(capture->tracks.count, sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[owners[i]]++;
    }
    for (uint32_t i = 0, first = 0; i < capture->tracks.count; i++) {
        if (places[i] > 0) {
            tracks[i].first = first;
            tracks[i].count = places[i];
            places[i] = first;
            first += tracks[i].count;
        }
    }
    struct sample *samples = bulk_new(count, sizeof *samples);
    for (size_t i = 0; i < count; i++) {
        samples[places[owners[i]]++] = capture->samples.items[i];
    }
    array_free(&capture->builder->sample_tracks);
    array_free(&capture->samples);
    array_adopt(&capture->samples, samples, count);
    for (size_t i = 0; i < capture->tracks.count; i++) {
        if (places[i] > 0) {
            sort_items(samples + tracks[i].first, tracks[i].count, sizeof *samples,
                       sort_by_leading_int64, NULL);
        }
    }
    bulk_free(places);
}

static void index_names_and_samples(void *context)
{
    names_build(context);
    levels_build_for_samples(context);
}

/* In two rounds, so that the samples' second copy is gone before the lanes take their room. */
void layout_build(struct capture *capture)
{
    const uint32_t *order = builder_order(capture);
    bool is_large = builder_is_large(capture);
    struct thread *helper = thread_start_if(is_large, lay_out_samples, capture);
    assign_rows(capture, order);
    thread_join(helper);

    helper = thread_start_if(is_large, index_names_and_samples, capture);
    fill_lanes(capture, order);
    levels_build_for_entries(capture);
    thread_join(helper);
}

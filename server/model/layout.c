/* Lays a built capture out for queries. Slices need not nest: in start order, each takes the lowest
 * row of its track whose last slice has ended. */
#include "capture_private.h"

/* The end of each row's last slice, as a tree of minimums: a track can have thousands of rows. */
struct rows {
    int64_t *ends; /* Node i has children 2i and 2i + 1; row r is node `capacity` + r. */
    uint32_t capacity;
    uint32_t role_lead; /* Of the track's role, in a majority vote. */
};

static void update_parent(struct rows *rows, size_t node)
{
    rows->ends[node] = number_min(rows->ends[2 * node], rows->ends[2 * node + 1]);
}

static void add_rows(struct rows *rows)
{
    struct rows old = *rows;
    rows->capacity = old.capacity ? old.capacity * 2 : 1;
    rows->ends = memory_new((size_t)rows->capacity * 2, sizeof *rows->ends);
    for (size_t row = 0; row < rows->capacity; row++) {
        rows->ends[rows->capacity + row] =
            row < old.capacity ? old.ends[old.capacity + row] : INT64_MIN;
    }
    for (size_t node = rows->capacity - 1; node > 0; node--) {
        update_parent(rows, node);
    }
    free(old.ends);
}

static uint32_t take_row(struct rows *rows, const struct slice *slice)
{
    if (rows->capacity == 0 || (rows->ends[1] > slice->start_ns && rows->capacity < MAX_ROWS)) {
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
    return row;
}

static void vote(struct track *track, struct rows *rows, enum role role)
{
    track->role = rows->role_lead == 0 ? role : track->role;
    rows->role_lead += track->role == role ? 1 : -1;
    track->is_summary = track->role == ROLE_SUMMARY;
}

static void assign_rows(struct capture *capture, const uint32_t *order)
{
    struct rows *rows = bulk_new(capture->tracks.count, sizeof *rows);
    for (size_t i = 0; i < capture->slices.count; i++) {
        struct slice *slice = &capture->slices.items[order[i]];
        struct track *track = &capture->tracks.items[slice->track];
        uint32_t row = take_row(&rows[slice->track], slice);
        slice->row = row;
        track->row_count = row < track->row_count ? track->row_count : row + 1;
        vote(track, &rows[slice->track], slice->role);
        track->count++;
    }
    for (size_t i = 0; i < capture->tracks.count; i++) {
        free(rows[i].ends);
    }
    bulk_free(rows);
}

static struct lane *lane_of(const struct capture *capture, const struct slice *slice)
{
    return &capture->lanes.items[capture->tracks.items[slice->track].first + slice->row];
}

static void fill_lanes(struct capture *capture, const uint32_t *order)
{
    size_t slice_count = capture->slices.count;
    uint32_t lane_count = 0;
    for (size_t i = 0; i < capture->tracks.count; i++) {
        capture->tracks.items[i].first = lane_count;
        lane_count += capture->tracks.items[i].row_count;
    }
    array_adopt(&capture->lanes, bulk_new(lane_count, sizeof(struct lane)), lane_count);
    for (size_t id = 0; id < slice_count; id++) {
        lane_of(capture, &capture->slices.items[id])->count++;
    }
    for (uint32_t i = 0, first = 0; i < lane_count; i++) {
        uint32_t count = capture->lanes.items[i].count;
        capture->lanes.items[i] = (struct lane){first, 0};
        first += count;
    }
    array_adopt(&capture->lane_entries, bulk_new(slice_count, sizeof(struct lane_entry)),
                slice_count);
    for (size_t i = 0; i < slice_count; i++) {
        const struct slice *slice = &capture->slices.items[order[i]];
        struct lane *lane = lane_of(capture, slice);
        capture->lane_entries.items[lane->first_entry + lane->count++] = (struct lane_entry){
            slice->start_ns, (uint32_t)number_min(slice->duration_ns, UINT32_MAX), order[i]};
    }
}

static void index_names(struct capture *capture, const uint32_t *order)
{
    size_t slice_count = capture->slices.count;
    size_t name_count = store_string_count(capture->store);
    uint32_t *places = bulk_new(name_count, sizeof *places);
    for (size_t id = 0; id < slice_count; id++) {
        places[capture->slices.items[id].name]++;
    }
    for (uint32_t name = 0, first = 0; name < name_count; name++) {
        uint32_t count = places[name];
        if (count > 0) {
            array_add(&capture->name_runs, (struct name_run){name, first, count});
        }
        places[name] = first;
        first += count;
    }
    array_adopt(&capture->slices_by_name, bulk_new(slice_count, sizeof(uint32_t)), slice_count);
    for (size_t i = 0; i < slice_count; i++) {
        capture->slices_by_name.items[places[capture->slices.items[order[i]].name]++] = order[i];
    }
    bulk_free(places);
}

static void gather_samples(struct capture *capture)
{
    for (uint32_t i = 0; i < capture->tracks.count; i++) {
        size_t count;
        const struct sample *samples = builder_samples(capture, i, &count);
        if (count > 0) {
            capture->tracks.items[i].first = (uint32_t)capture->samples.count;
            capture->tracks.items[i].count = (uint32_t)count;
            array_reserve(&capture->samples, capture->samples.count + count);
            memcpy(capture->samples.items + capture->samples.count, samples,
                   count * sizeof *samples);
            capture->samples.count += count;
            array_free(&capture->builder->series.items[i]);
        }
    }
}

void layout_build(struct capture *capture)
{
    const uint32_t *order = builder_order(capture);
    assign_rows(capture, order);
    fill_lanes(capture, order);
    index_names(capture, order);
    gather_samples(capture);
}

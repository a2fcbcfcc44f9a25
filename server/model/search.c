#include "npuscope/model/search.h"

#include "capture_private.h"
#include "npuscope/base/arena.h"

/* One capture's part in a search. */
struct source {
    const struct capture *capture;
    uint32_t owner;
    int64_t offset_ns;
    struct slice_filter filter;
    const bool *has_track; /* NULL for all. */
};

/* What is left of a list of slice ids in start order. */
struct run {
    int64_t start_ns; /* Of the next one, on the search's clock. */
    const struct source *source;
    const uint32_t *ids;
    uint32_t stride;
    uint32_t first;
    uint32_t end;
};

struct search {
    bool descending;
    bool is_heap;
    size_t total;
    size_t skipped;
    struct arena arena;
    ARRAY(struct run) runs;
};

struct slice_filter search_everything(void)
{
    return (struct slice_filter){.roles = ROLE_BIT(ROLE_COUNT) - 1,
                                 .start_ns = -MAX_TIME_NS,
                                 .end_ns = MAX_TIME_NS + 1,
                                 .from_ns = NO_VALUE,
                                 .kept_starts = {-MAX_TIME_NS, MAX_TIME_NS + 1}};
}

struct search *search_new(bool descending)
{
    struct search *search = memory_new(1, sizeof *search);
    search->descending = descending;
    return search;
}

void search_free(struct search *search)
{
    if (search) {
        arena_free(&search->arena);
        array_free(&search->runs);
        free(search);
    }
}

static uint32_t id_at(const struct run *run, uint32_t index)
{
    return run->ids[(size_t)index * run->stride];
}

static int64_t start_at(const struct run *run, uint32_t index)
{
    return number_add(run->source->capture->slices.items[id_at(run, index)].start_ns,
                      -run->source->offset_ns);
}

static uint32_t next_index(const struct search *search, const struct run *run)
{
    return search->descending ? run->end - 1 : run->first;
}

/* The index of the first slice that starts at or after `time_ns`. */
static uint32_t first_from(const struct run *run, int64_t time_ns)
{
    uint32_t low = run->first;
    uint32_t high = run->end;
    if (time_ns <= -MAX_TIME_NS || time_ns > MAX_TIME_NS) {
        return time_ns < 0 ? low : high;
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (start_at(run, middle) < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_kept(const struct source *source, uint32_t id)
{
    return !source->filter.keep || source->filter.keep(source->capture, id, source->filter.context);
}

static size_t count_matches(const struct run *run, uint32_t first, uint32_t end)
{
    size_t count = end - first;
    for (uint32_t i = first; run->source->filter.keep && i < end; i++) {
        count -= !is_kept(run->source, id_at(run, i));
    }
    return count;
}

static void add_run(struct search *search, struct run run)
{
    int64_t from_ns = run.source->filter.from_ns;
    if (from_ns != NO_VALUE) {
        uint32_t cut = first_from(&run, from_ns + search->descending);
        size_t skipped = search->descending ? count_matches(&run, cut, run.end)
                                            : count_matches(&run, run.first, cut);
        *(search->descending ? &run.end : &run.first) = cut;
        search->skipped += skipped;
        search->total += skipped;
    }
    search->total += count_matches(&run, run.first, run.end);
    if (run.first < run.end) {
        run.start_ns = start_at(&run, next_index(search, &run));
        array_add(&search->runs, run);
    }
}

/* Adds those of the ids that start in the window. */
static void add_window(struct search *search, struct run run)
{
    run.first = first_from(&run, run.source->filter.start_ns);
    run.end = first_from(&run, run.source->filter.end_ns);
    if (run.source->filter.keep) {
        struct span starts = run.source->filter.kept_starts;
        run.first = first_from(&run, number_add(starts.start_ns, -run.source->offset_ns));
        run.end = first_from(&run, number_add(starts.end_ns, -run.source->offset_ns));
    }
    add_run(search, run);
}

static bool has_name(const struct source *source, uint32_t name)
{
    return !source->filter.name_part ||
           text_contains_any_case(capture_text(source->capture, name), source->filter.name_part);
}

static bool has_role(const struct source *source, enum role role)
{
    return source->filter.roles & ROLE_BIT(role);
}

/* Without these filters, the lanes are fewer runs than the names. */
static bool goes_by_name(const struct slice_filter *filter)
{
    return filter->name_part || filter->roles != search_everything().roles;
}

static void add_lanes(struct search *search, const struct source *source, uint32_t track)
{
    const struct capture *capture = source->capture;
    int64_t start_ns = number_add(source->filter.start_ns, source->offset_ns);
    for (uint32_t row = 0; row < capture->tracks.items[track].row_count; row++) {
        const struct lane *lane = lane_at(capture, track, row);
        const struct lane_entry *across = lane_entry_across(capture, lane, start_ns);
        const struct slice *slice = across ? &capture->slices.items[across->slice] : NULL;
        if (slice && has_role(source, slice->role) && has_name(source, slice->name)) {
            add_run(search, (struct run){0, source, &across->slice, 0, 0, 1});
        }
        if (!goes_by_name(&source->filter)) {
            add_window(search, (struct run){0, source, &capture->lane_entries.items[0].slice,
                                            sizeof(struct lane_entry) / sizeof(uint32_t),
                                            lane->first_entry, lane->first_entry + lane->count});
        }
    }
}

void search_add(struct search *search, const struct capture *capture, uint32_t owner,
                int64_t offset_ns, const struct slice_filter *filter)
{
    struct source *source = arena_new(&search->arena, 1, sizeof *source);
    *source = (struct source){capture, owner, offset_ns, *filter};
    if (filter->track_count == 1 && !goes_by_name(filter)) {
        if (filter->tracks[0] < capture->tracks.count) {
            add_lanes(search, source, filter->tracks[0]);
        }
        return;
    }
    if (filter->track_count > 0) {
        bool *has_track = arena_new(&search->arena, capture->tracks.count, sizeof *has_track);
        for (size_t i = 0; i < filter->track_count; i++) {
            if (filter->tracks[i] < capture->tracks.count) {
                has_track[filter->tracks[i]] = true;
            }
        }
        source->has_track = has_track;
    }
    for (uint32_t track = 0; track < capture->tracks.count; track++) {
        if (!source->has_track || source->has_track[track]) {
            add_lanes(search, source, track);
        }
    }
    for (size_t i = 0; goes_by_name(filter) && i < capture->name_runs.count; i++) {
        const struct name_run *named = &capture->name_runs.items[i];
        if ((!source->has_track || source->has_track[named->track]) &&
            has_role(source, named->role) && has_name(source, named->name)) {
            add_window(search, (struct run){0, source, capture->slices_by_name.items, 1,
                                            named->first, named->first + named->count});
        }
    }
}

size_t search_total(const struct search *search)
{
    return search->total;
}

size_t search_skipped(const struct search *search)
{
    return search->skipped;
}

/* By start, capture, longer first, then id. */
static bool comes_first(const struct search *search, const struct run *a, const struct run *b)
{
    int order = COMPARE(a->start_ns, b->start_ns);
    order = order ? order : COMPARE(a->source->owner, b->source->owner);
    if (order == 0) {
        uint32_t x = id_at(a, next_index(search, a));
        uint32_t y = id_at(b, next_index(search, b));
        order = COMPARE(b->source->capture->slices.items[y].duration_ns,
                        a->source->capture->slices.items[x].duration_ns);
        order = order ? order : COMPARE(x, y);
    }
    return search->descending ? order > 0 : order < 0;
}

static void sift_down(struct search *search, size_t at)
{
    struct run *runs = search->runs.items;
    for (size_t child; (child = 2 * at + 1) < search->runs.count; at = child) {
        child +=
            child + 1 < search->runs.count && comes_first(search, &runs[child + 1], &runs[child]);
        if (!comes_first(search, &runs[child], &runs[at])) {
            break;
        }
        struct run held = runs[at];
        runs[at] = runs[child];
        runs[child] = held;
    }
}

bool search_next(struct search *search, struct search_hit *hit)
{
    for (size_t i = search->is_heap ? 0 : search->runs.count / 2; i-- > 0;) {
        sift_down(search, i);
    }
    search->is_heap = true;
    while (search->runs.count > 0) {
        struct run *top = &search->runs.items[0];
        const struct source *source = top->source;
        *hit = (struct search_hit){source->capture, source->owner,
                                   id_at(top, next_index(search, top))};
        top->first += !search->descending;
        top->end -= search->descending;
        if (top->first < top->end) {
            top->start_ns = start_at(top, next_index(search, top));
        } else {
            *top = search->runs.items[--search->runs.count];
        }
        sift_down(search, 0);
        if (is_kept(source, hit->slice)) {
            return true;
        }
    }
    return false;
}

struct search *search_track(const struct capture *capture, uint32_t track, int64_t start_ns,
                            int64_t end_ns)
{
    struct search *search = search_new(false);
    struct slice_filter filter = search_everything();
    filter.tracks = &track; /* One track is not looked at again after it is added. */
    filter.track_count = 1;
    filter.start_ns = start_ns;
    filter.end_ns = end_ns;
    search_add(search, capture, 0, 0, &filter);
    return search;
}

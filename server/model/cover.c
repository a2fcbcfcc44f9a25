/* Each scope's slices are listed by start, longer first, so the innermost at an instant is the last
 * listed one that holds it. From any entry, `outer` jumps to the nearest earlier one that ends
 * later: none in between can hold an instant that the entry does not reach.
 *
 * Where slices nest very deeply, a search would take those jumps by the thousand. The first that
 * does gives each entry a shortcut further out, laid so that any search takes O(log depth). */
#include "npuscope/model/cover.h"

#include "npuscope/base/map.h"
#include "npuscope/model/builder.h"

enum {
    MAX_SINGLE_JUMPS = 256
};

struct entry {
    uint32_t slice;
    uint32_t outer; /* An index into the entries, or NO_INDEX. */
};

struct scope {
    uint32_t first;
    uint32_t end;
    uint32_t hint; /* Where the last search ended. */
};

struct cover {
    const struct capture *capture;
    enum cover_scope kind;
    size_t place_count;
    uint32_t *scope_of_place;
    struct scope *scopes;
    struct entry *entries;
    size_t entry_count;
    uint32_t *shortcuts; /* By entry, or NULL. An outermost one has itself. */
};

static const struct slice *slice_at(const struct cover *cover, size_t entry)
{
    return &cover->capture->slices.items[cover->entries[entry].slice];
}

/* The nearest entry from `entry` outwards that ends at or after `time_ns`. */
static uint32_t reach(const struct cover *cover, uint32_t entry, int64_t time_ns)
{
    while (entry != NO_INDEX && slice_end_ns(slice_at(cover, entry)) < time_ns) {
        entry = cover->entries[entry].outer;
    }
    return entry;
}

/* Two shortcuts of one length and the jump before them make the next, as in skew-binary numbers. */
static void add_shortcuts(struct cover *cover)
{
    uint32_t *shortcuts = cover->shortcuts = bulk_new(cover->entry_count, sizeof *shortcuts);
    uint32_t *depths = bulk_new(cover->entry_count, sizeof *depths);
    for (uint32_t entry = 0; entry < cover->entry_count; entry++) {
        uint32_t outer = cover->entries[entry].outer;
        shortcuts[entry] = entry;
        if (outer != NO_INDEX) {
            uint32_t far = shortcuts[outer];
            bool are_equal = depths[outer] - depths[far] == depths[far] - depths[shortcuts[far]];
            shortcuts[entry] = are_equal ? shortcuts[far] : outer;
            depths[entry] = depths[outer] + 1;
        }
    }
    bulk_free(depths);
}

/* As reach(), once all entries are there. */
static uint32_t reach_quickly(struct cover *cover, uint32_t entry, int64_t time_ns)
{
    for (size_t jumps = 0; entry != NO_INDEX && slice_end_ns(slice_at(cover, entry)) < time_ns;) {
        if (++jumps > MAX_SINGLE_JUMPS && !cover->shortcuts) {
            add_shortcuts(cover);
        }
        uint32_t far = cover->shortcuts ? cover->shortcuts[entry] : entry;
        bool skips = far != entry && slice_end_ns(slice_at(cover, far)) < time_ns;
        entry = skips ? far : cover->entries[entry].outer;
    }
    return entry;
}

static struct scope *scope_of_slice(const struct cover *cover, const struct slice *slice)
{
    uint32_t place = cover->kind == COVER_NAME ? slice->name : slice->track;
    return &cover->scopes[cover->scope_of_place[place]];
}

static void assign_scopes(struct cover *cover)
{
    struct map threads = {0};
    for (uint32_t i = 0; i < cover->place_count; i++) {
        cover->scope_of_place[i] =
            cover->kind == COVER_THREAD
                ? map_get_or_put(&threads, cover->capture->tracks.items[i].tid, i)
                : i;
    }
    map_free(&threads);
}

struct cover *cover_new(struct capture *capture, enum cover_scope scope, unsigned roles)
{
    struct cover *cover = memory_new(1, sizeof *cover);
    cover->capture = capture;
    cover->kind = scope;
    cover->place_count =
        scope == COVER_NAME ? store_string_count(capture->store) : capture->tracks.count;
    cover->scope_of_place = bulk_new(cover->place_count, sizeof *cover->scope_of_place);
    cover->scopes = bulk_new(cover->place_count, sizeof *cover->scopes);
    assign_scopes(cover);

    /* Spares the pass in time order a scattered look at the slices that are left out. */
    bool *is_listed = bulk_new(capture->slices.count, sizeof *is_listed);
    for (size_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        is_listed[id] = slice_has_role(slice, roles) && !slice->is_instant;
        if (is_listed[id]) {
            scope_of_slice(cover, slice)->end++;
        }
    }
    uint32_t total = 0;
    for (size_t i = 0; i < cover->place_count; i++) {
        uint32_t count = cover->scopes[i].end;
        cover->scopes[i] = (struct scope){total, total, total};
        total += count;
    }
    cover->entries = bulk_new(total, sizeof *cover->entries);
    cover->entry_count = total;

    const uint32_t *order = builder_order(capture);
    for (size_t i = 0; total > 0 && i < capture->slices.count; i++) {
        if (is_listed[order[i]]) {
            const struct slice *slice = &capture->slices.items[order[i]];
            struct scope *own = scope_of_slice(cover, slice);
            uint32_t previous = own->end > own->first ? own->end - 1 : NO_INDEX;
            cover->entries[own->end++] =
                (struct entry){order[i], reach(cover, previous, slice_end_ns(slice) + 1)};
        }
    }
    bulk_free(is_listed);
    return cover;
}

void cover_free(struct cover *cover)
{
    if (cover) {
        bulk_free(cover->scope_of_place);
        bulk_free(cover->scopes);
        bulk_free(cover->entries);
        bulk_free(cover->shortcuts);
        free(cover);
    }
}

/* The first entry that starts after `time_ns`, found by widening steps from the last answer. */
static uint32_t first_after(const struct cover *cover, struct scope *scope, int64_t time_ns)
{
    size_t low = scope->hint;
    size_t high = scope->hint;
    for (size_t step = 1; low > scope->first && slice_at(cover, low - 1)->start_ns > time_ns;
         step *= 2) {
        high = low - 1;
        low = high - scope->first > step ? high - step : scope->first;
    }
    for (size_t step = 1; high < scope->end && slice_at(cover, high)->start_ns <= time_ns;
         step *= 2) {
        low = high + 1;
        high = scope->end - low > step ? low + step : scope->end;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (slice_at(cover, middle)->start_ns <= time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return scope->hint = (uint32_t)low;
}

size_t cover_holders(struct cover *cover, uint32_t place, struct span span, uint32_t *slices,
                     size_t max)
{
    if (place >= cover->place_count) {
        return 0;
    }
    struct scope *scope = &cover->scopes[cover->scope_of_place[place]];
    size_t count = 0;
    for (uint32_t end = first_after(cover, scope, span.start_ns);
         count < max && end > scope->first;) {
        end = reach_quickly(cover, end - 1, span.end_ns);
        if (end == NO_INDEX) {
            break;
        }
        assert(nesting_holds(slice_at(cover, end), span));
        slices[count++] = cover->entries[end].slice;
    }
    return count;
}

uint32_t cover_innermost(struct cover *cover, uint32_t place, int64_t time_ns)
{
    uint32_t slice;
    return cover_holders(cover, place, nesting_instant(time_ns), &slice, 1) ? slice : NO_INDEX;
}

uint32_t cover_next(struct cover *cover, uint32_t place, int64_t time_ns)
{
    if (place >= cover->place_count) {
        return NO_INDEX;
    }
    struct scope *scope = &cover->scopes[cover->scope_of_place[place]];
    uint32_t entry = first_after(cover, scope, time_ns - 1);
    return entry < scope->end ? cover->entries[entry].slice : NO_INDEX;
}

#include "filters.h"

#include <inttypes.h>

#include "npuscope/analysis/steps.h"

static bool lists_number(const uint32_t *numbers, size_t count, uint32_t wanted)
{
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] == wanted) {
            return true;
        }
    }
    return false;
}

bool filter_captures(struct request *request, const struct run *run, const uint32_t **indexes,
                     size_t *count, struct error *error)
{
    const uint32_t *ranks;
    size_t rank_count;
    if (!query_indexes(request, "rank", &ranks, &rank_count, error)) {
        return false;
    }
    struct arena *arena = request_arena(request);
    struct text ids = text_of(query_string(request, "capture"));
    size_t row_count = run->captures.count + (ids.size ? run->artifact_count : 0);
    bool *named = ids.size ? arena_new(arena, row_count, sizeof *named) : NULL;
    for (struct text id; named && text_split(&ids, ',', &id);) {
        uint32_t index = run_find_capture(run, arena_copy(arena, id));
        if (index == NO_INDEX) {
            return FAIL(error, "not_found", "the run has no capture \"%.*s\"", TEXT_ARGS(id));
        }
        named[index] = true;
    }
    uint32_t *kept = arena_new(arena, row_count, sizeof *kept);
    *count = 0;
    for (uint32_t i = 0; i < row_count; i++) {
        const struct run_capture *row = &run->captures.items[i];
        if (!row->error_code && (!named || named[i]) &&
            (rank_count == 0 || lists_number(ranks, rank_count, row->rank))) {
            kept[(*count)++] = i;
        }
    }
    *indexes = kept;
    return true;
}

bool filter_tracks(struct request *request, const char *name, const struct capture *capture,
                   const uint32_t **tracks, size_t *count, struct error *error)
{
    const uint32_t *listed;
    size_t listed_count;
    if (!query_indexes(request, name, &listed, &listed_count, error)) {
        return false;
    }
    uint32_t *kept = arena_new(request_arena(request), listed_count, sizeof *kept);
    *count = 0;
    for (size_t i = 0; i < listed_count; i++) {
        if (listed[i] >= capture->tracks.count) {
            return FAIL(error, "bad_parameter", "%s: the capture has no track %" PRIu32, name,
                        listed[i]);
        }
        if (!lists_number(kept, *count, listed[i])) {
            kept[(*count)++] = listed[i];
        }
    }
    *tracks = kept;
    return true;
}

struct step_filter {
    struct step_finder finder;
    const uint32_t *steps;
    size_t step_count;
};

bool filter_step(struct request *request, const struct capture *capture,
                 const struct step_filter **filter, struct error *error)
{
    struct step_filter *made = arena_new(request_arena(request), 1, sizeof *made);
    if (!query_indexes(request, "step", &made->steps, &made->step_count, error)) {
        return false;
    }
    made->finder = step_finder_of(capture);
    *filter = made->step_count > 0 ? made : NULL;
    return true;
}

struct span filter_step_starts(const struct step_filter *filter)
{
    struct span starts = {MAX_TIME_NS, -MAX_TIME_NS};
    for (size_t i = 0; i < filter->finder.step_count; i++) {
        const struct step *step = &filter->finder.steps[i];
        if (lists_number(filter->steps, filter->step_count, step->step)) {
            starts.start_ns =
                number_min(starts.start_ns, number_min(step->start_ns, step->host_start_ns));
            starts.end_ns = number_max(starts.end_ns, number_max(step->end_ns, step->host_end_ns));
        }
    }
    starts.start_ns = number_max(starts.start_ns, -MAX_TIME_NS);
    return starts;
}

bool filter_step_holds(const struct capture *capture, uint32_t slice, const void *filter)
{
    const struct step_filter *steps = filter;
    const struct slice *own = &capture->slices.items[slice];
    const struct step *step =
        slice_has_role(own, DEVICE_ROLES | ROLE_BIT(ROLE_SUMMARY))
            ? step_on_device(&steps->finder, capture_device_of(capture, slice), own->start_ns)
            : step_on_host(&steps->finder, own->start_ns);
    return step && lists_number(steps->steps, steps->step_count, step->step);
}

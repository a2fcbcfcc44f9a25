/* What to draw, for one capture or for many ranks on one clock. */
#include "npuscope/model/timeline.h"

#include "kit/filters.h"
#include "npuscope/analysis/clock.h"

enum {
    FORMAT = 1,
    DEFAULT_WIDTH = 1000,
    MAX_WIDTH = 16384,
    MAX_TRACK_PIXELS = 16 << 20 /* Tracks times width: bounds the size of one reply. */
};

/* `first_ns` and `last_ns` are the range to show when the request names none. */
static bool read_viewport(struct request *request, int64_t first_ns, int64_t last_ns,
                          struct viewport *viewport, struct error *error)
{
    int64_t format = FORMAT;
    int64_t width = DEFAULT_WIDTH;
    int64_t start_ns = NO_VALUE;
    int64_t end_ns = NO_VALUE;
    if (!query_integer(request, "format", FORMAT, FORMAT, &format, error) ||
        !query_integer(request, "width", 1, MAX_WIDTH, &width, error) ||
        !query_window(request, &start_ns, &end_ns, error)) {
        return false;
    }
    if (start_ns == NO_VALUE) {
        start_ns = first_ns == NO_VALUE ? 0 : first_ns;
        start_ns = end_ns == NO_VALUE ? start_ns : number_min(start_ns, end_ns - 1);
    }
    end_ns = number_max(end_ns == NO_VALUE ? last_ns + 1 : end_ns, start_ns + 1);
    *viewport = (struct viewport){start_ns, end_ns, (uint32_t)width};
    return true;
}

static struct json_writer *open_reply(struct request *request, const struct viewport *viewport)
{
    struct json_writer *json = reply_json(request);
    json_open_object(json, NULL);
    json_write_integer(json, "format", FORMAT);
    json_write_instant(json, "start_ns", viewport->start_ns);
    json_write_instant(json, "end_ns", viewport->end_ns);
    json_write_index(json, "width", viewport->width);
    return json;
}

static bool check_size(size_t track_count, const struct viewport *viewport, struct error *error)
{
    return track_count * viewport->width <= MAX_TRACK_PIXELS ||
           FAIL(error, "bad_parameter",
                "tracks times width is over the limit of %d; name fewer in `tracks` or `rank`",
                MAX_TRACK_PIXELS);
}

static const uint32_t *all_tracks(struct request *request, const struct capture *capture,
                                  size_t *count)
{
    uint32_t *tracks = timeline_shown_tracks(capture, count);
    request_defer(request, bulk_free, tracks);
    return tracks;
}

static bool get_capture_timeline(struct request *request, struct error *error)
{
    const struct capture *capture;
    struct viewport viewport;
    const uint32_t *tracks;
    size_t count;
    if (!request_capture(request, &capture, error) ||
        !read_viewport(request, capture->summary.first_ns, capture->summary.last_ns, &viewport,
                       error) ||
        !filter_tracks(request, "tracks", capture, &tracks, &count, error)) {
        return false;
    }
    tracks = count > 0 ? tracks : all_tracks(request, capture, &count);
    if (!check_size(count, &viewport, error)) {
        return false;
    }
    struct json_writer *json = open_reply(request, &viewport);
    timeline_write_tracks(capture, &viewport, tracks, count, json);
    json_close_object(json);
    return true;
}

/* One item of `tracks` or `activity`: CAPTURE:NUMBER, or for activity also CAPTURE alone. */
struct wish {
    uint32_t capture;
    uint32_t number;
};

struct wishes {
    struct wish *items;
    size_t count;
};

static bool read_wishes(struct request *request, const struct run *run, const char *name,
                        bool are_tracks, struct wishes *wishes, struct error *error)
{
    struct arena *arena = request_arena(request);
    struct text rest = text_of(query_string(request, name));
    *wishes = (struct wishes){arena_new(arena, rest.size / 2 + 1, sizeof(struct wish))};
    for (struct text item; text_split(&rest, ',', &item);) {
        struct text digits = item;
        struct text id = {0};
        text_split(&digits, ':', &id);
        uint32_t index = run_find_capture(run, arena_copy(arena, id));
        const struct capture *capture = NULL;
        if (index != NO_INDEX && !run_open_capture(run, index, &capture, error)) {
            return false;
        }
        uint64_t number = NO_INDEX;
        if (!capture ||
            ((are_tracks || digits.size > 0) &&
             (!number_parse_unsigned(digits, &number) ||
              number >= (are_tracks ? capture->tracks.count : capture->processes.count)))) {
            return FAIL(error, "bad_parameter", "%s: \"%.*s\" is no CAPTURE:%s of this run", name,
                        TEXT_ARGS(item), are_tracks ? "TRACK" : "PROCESS");
        }
        wishes->items[wishes->count++] = (struct wish){index, (uint32_t)number};
    }
    return true;
}

static const uint32_t *wished_of(struct request *request, const struct wishes *wishes,
                                 uint32_t capture, size_t *count)
{
    *count = 0;
    for (size_t i = 0; i < wishes->count; i++) {
        *count += wishes->items[i].capture == capture;
    }
    uint32_t *numbers = arena_new(request_arena(request), *count, sizeof *numbers);
    for (size_t i = 0, next = 0; next < *count; i++) {
        if (wishes->items[i].capture == capture) {
            numbers[next++] = wishes->items[i].number;
        }
    }
    return numbers;
}

/* What a request on a run wants of one capture. */
struct part {
    const struct capture *capture;
    uint32_t index;
    const uint32_t *tracks;
    size_t track_count;
    const uint32_t *processes;
    size_t process_count;
};

static bool read_parts(struct request *request, const struct run *run, struct part **parts,
                       size_t *part_count, struct error *error)
{
    const uint32_t *indexes;
    size_t count;
    struct wishes tracks;
    struct wishes activity;
    if (!filter_captures(request, run, &indexes, &count, error) ||
        !read_wishes(request, run, "tracks", true, &tracks, error) ||
        !read_wishes(request, run, "activity", false, &activity, error)) {
        return false;
    }
    bool wants_all = tracks.count + activity.count == 0;
    *parts = arena_new(request_arena(request), count, sizeof **parts);
    *part_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct part part = {.index = indexes[i]};
        part.tracks = wished_of(request, &tracks, part.index, &part.track_count);
        part.processes = wished_of(request, &activity, part.index, &part.process_count);
        if (wants_all || part.track_count + part.process_count > 0) {
            if (!run_open_capture(run, part.index, &part.capture, error)) {
                return false;
            }
            part.tracks =
                wants_all ? all_tracks(request, part.capture, &part.track_count) : part.tracks;
            (*parts)[(*part_count)++] = part;
        }
    }
    return true;
}

static void write_part(const struct run *run, const struct part *part, struct viewport viewport,
                       struct json_writer *json)
{
    int64_t offset_ns = clock_offset_ns(run, part->index);
    viewport.start_ns += offset_ns;
    viewport.end_ns += offset_ns;
    json_open_object(json, NULL);
    json_write_string(json, "capture",
                      store_string(run->store, run->captures.items[part->index].id));
    json_write_index(json, "rank", run->captures.items[part->index].rank);
    json_write_integer(json, "clock_offset_ns", offset_ns);
    timeline_write_tracks(part->capture, &viewport, part->tracks, part->track_count, json);
    json_open_array(json, "activity");
    for (size_t i = 0; i < part->process_count; i++) {
        timeline_write_activity(part->capture, &viewport, part->processes[i], json);
    }
    json_close_array(json);
    json_close_object(json);
}

static bool get_run_timeline(struct request *request, struct error *error)
{
    const struct run *run;
    struct part *parts;
    size_t part_count;
    if (!request_run(request, &run, error) ||
        !read_parts(request, run, &parts, &part_count, error)) {
        return false;
    }
    int64_t first_ns = NO_VALUE;
    int64_t last_ns = NO_VALUE;
    size_t track_count = 0;
    for (size_t i = 0; i < part_count; i++) {
        const struct capture_summary *summary = &parts[i].capture->summary;
        int64_t offset_ns = clock_offset_ns(run, parts[i].index);
        if (summary->first_ns != NO_VALUE) {
            first_ns = number_min(first_ns == NO_VALUE ? INT64_MAX : first_ns,
                                  summary->first_ns - offset_ns);
            last_ns = number_max(last_ns, summary->last_ns - offset_ns);
        }
        track_count += parts[i].track_count + parts[i].process_count;
    }
    if (first_ns != NO_VALUE) { /* An offset can carry them out of the range of stamps. */
        first_ns = number_max(-MAX_TIME_NS, number_min(first_ns, MAX_TIME_NS));
        last_ns = number_min(last_ns, MAX_TIME_NS);
    }
    struct viewport viewport;
    if (!read_viewport(request, first_ns, last_ns, &viewport, error) ||
        !check_size(track_count, &viewport, error)) {
        return false;
    }
    struct json_writer *json = open_reply(request, &viewport);
    json_open_array(json, "captures");
    for (size_t i = 0; i < part_count; i++) {
        write_part(run, &parts[i], viewport, json);
    }
    json_close_array(json);
    json_close_object(json);
    return true;
}

const struct route timeline_routes[] = {
    {"GET", CAPTURE_PATH "/timeline", ACCESS_VIEWER, get_capture_timeline},
    {"GET", RUN_PATH "/timeline", ACCESS_VIEWER, get_run_timeline},
    {0},
};

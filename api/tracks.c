/* The tracks of a capture or a run, by process. */
#include "kit/filters.h"
#include "npuscope/analysis/clock.h"
#include "npuscope/model/timeline.h"

static bool get_capture_tracks(struct request *request, struct error *error)
{
    const struct capture *capture;
    if (!request_capture(request, &capture, error)) {
        return false;
    }
    size_t count;
    const uint32_t *tracks = timeline_shown_tracks(capture, &count);
    request_defer(request, bulk_free, (void *)tracks);
    return reply_list(request, capture_view(capture, &track_table),
                      &(struct list_options){.rows = tracks, .row_count = count}, error);
}

static void write_capture(const struct run *run, size_t index, const struct capture *capture,
                          bool detail, struct json_writer *json)
{
    const struct run_capture *row = &run->captures.items[index];
    json_open_object(json, NULL);
    json_write_string(json, "capture", store_string(run->store, row->id));
    json_write_index(json, "rank", row->rank);
    json_write_string(json, "path", store_string(run->store, row->path));
    json_write_integer(json, "clock_offset_ns", clock_offset_ns(run, index));
    json_write_instant(json, "first_ns", capture->summary.first_ns);
    json_write_instant(json, "last_ns", capture->summary.last_ns);
    json_write_instant(json, "first_slice_ns", capture->summary.first_slice_ns);
    json_write_instant(json, "last_slice_end_ns", capture->summary.last_slice_end_ns);
    if (detail) {
        timeline_write_processes(capture, json);
    }
    json_close_object(json);
}

static bool get_run_tracks(struct request *request, struct error *error)
{
    const struct run *run;
    const uint32_t *indexes;
    size_t count;
    struct page page;
    bool detail = true;
    if (!request_run(request, &run, error) ||
        !filter_captures(request, run, &indexes, &count, error) ||
        !query_flag(request, "detail", &detail, error) || !page_read(request, &page, error)) {
        return false;
    }
    struct json_writer *json = page_open(request);
    for (size_t i = page.first; i < page_end(page, count); i++) {
        const struct capture *capture;
        if (!run_open_capture(run, indexes[i], &capture, error)) {
            return false;
        }
        write_capture(run, indexes[i], capture, detail, json);
    }
    page_close(request, page_next(page, count), count);
    return true;
}

const struct route tracks_routes[] = {
    LIST_ROUTE(CAPTURE_PATH "/tracks", get_capture_tracks, "timeline", &track_table,
               "List the tracks of a capture",
               .description = "By process, in the order in which they are shown."),
    LIST_ROUTE(RUN_PATH "/tracks", get_run_tracks, "timeline", NULL,
               "List the tracks of every capture, by process",
               .parameters = "of_ranks,of_captures,track_detail", .item = "CaptureTracks"),
    {0},
};

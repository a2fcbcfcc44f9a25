/* The totals and the flame graph of an area of the timeline. */
#include "npuscope/model/selection.h"

#include "kit/filters.h"
#include "npuscope/model/search.h"
#include "npuscope/model/timeline.h"

static void free_selection(void *selection)
{
    selection_free(selection);
}

static bool reply_selection(struct request *request, bool as_flame, struct error *error)
{
    const struct capture *capture;
    struct slice_filter area = search_everything();
    if (!request_capture(request, &capture, error) ||
        !query_window(request, &area.start_ns, &area.end_ns, error) ||
        !filter_tracks(request, "tracks", capture, &area.tracks, &area.track_count, error)) {
        return false;
    }
    if (area.track_count == 0) {
        area.tracks = timeline_shown_tracks(capture, &area.track_count);
        request_defer(request, bulk_free, (void *)area.tracks);
    }
    struct selection *selection = arena_new(request_arena(request), 1, sizeof *selection);
    selection->is_flame = as_flame;
    selection_build(capture, area.tracks, area.track_count, area.start_ns, area.end_ns, selection);
    request_defer(request, free_selection, selection);

    static const char *const own[] = {"start_ns", "end_ns", NULL};
    struct table_view view = {as_flame ? &selection_flame_table : &selection_name_table,
                              selection->rows.items, selection->rows.count, capture->store};
    return reply_list(request, view, &(struct list_options){.own_parameters = own}, error);
}

static bool get_names(struct request *request, struct error *error)
{
    return reply_selection(request, false, error);
}

static bool get_flame(struct request *request, struct error *error)
{
    return reply_selection(request, true, error);
}

const struct route selection_routes[] = {
    LIST_ROUTE(CAPTURE_PATH "/selection", get_names, "timeline", &selection_name_table,
               "Sum up an area of the timeline by name",
               .description =
                   "Each slice counts with its part inside the area. Summary tracks are left out.",
               .sort = "-total_ns", .parameters = "start_ns,end_ns,tracks"),
    LIST_ROUTE(
        CAPTURE_PATH "/selection/flame", get_flame, "timeline", &selection_flame_table,
        "Get the flame graph of an area of the timeline",
        .description =
            "By total a parent comes before its children, so any first page is a whole graph.",
        .sort = "-total_ns", .parameters = "start_ns,end_ns,tracks"),
    {0},
};

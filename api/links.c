/* The links of a capture. */
#include "kit/filters.h"
#include "npuscope/model/search.h"

struct link_filter {
    int64_t start_ns;
    int64_t end_ns;
    const uint32_t *tracks;
    size_t track_count;
    const struct step_filter *steps;
};

/* A link is in the window if its arrow is, on a track if either end is, and in a step if its
 * destination is. One to a kernel that never ended is not counted, so only that slice shows it. */
static bool keep_link(const struct table_view *view, size_t index, const void *context)
{
    const struct link_filter *filter = context;
    const struct capture *capture = view->owner;
    const struct link *link = table_row(view, index);
    const struct slice *source = &capture->slices.items[link->source];
    const struct slice *destination = &capture->slices.items[link->destination];
    bool on_track = filter->track_count == 0;
    for (size_t i = 0; i < filter->track_count; i++) {
        on_track |= filter->tracks[i] == source->track || filter->tracks[i] == destination->track;
    }
    return on_track && !destination->is_unfinished &&
           number_min(source->start_ns, destination->start_ns) < filter->end_ns &&
           number_max(source->start_ns, destination->start_ns) >= filter->start_ns &&
           (!filter->steps || filter_step_holds(capture, link->destination, filter->steps));
}

/* The links that the filter can take: they are in order of their destinations' starts. */
static struct row_range rows_within(const struct capture *capture, const struct link_filter *filter)
{
    struct span ends = {number_add(filter->start_ns, capture->summary.least_latency_ns),
                        number_add(filter->end_ns, capture->summary.most_latency_ns)};
    if (filter->steps) {
        struct span starts = filter_step_starts(filter->steps);
        ends = (struct span){number_max(ends.start_ns, starts.start_ns),
                             number_min(ends.end_ns, starts.end_ns)};
    }
    return (struct row_range){link_count_before(capture, ends.start_ns),
                              link_count_before(capture, number_max(ends.start_ns, ends.end_ns))};
}

static bool get_links(struct request *request, struct error *error)
{
    static const char *const own[] = {"start_ns", "end_ns", NULL};
    const struct capture *capture;
    struct link_filter filter = {search_everything().start_ns, search_everything().end_ns};
    if (!request_capture(request, &capture, error) ||
        !query_window(request, &filter.start_ns, &filter.end_ns, error) ||
        !filter_tracks(request, "track", capture, &filter.tracks, &filter.track_count, error) ||
        !filter_step(request, capture, &filter.steps, error)) {
        return false;
    }
    struct row_range range = rows_within(capture, &filter);
    struct list_options options = {.own_parameters = own,
                                   .file_name = "links.csv",
                                   .keep = keep_link,
                                   .range = &range,
                                   .context = &filter};
    return reply_list(request, capture_view(capture, &link_table), &options, error);
}

const struct route links_routes[] = {
    LIST_ROUTE(
        CAPTURE_PATH "/links", get_links, "timeline", &link_table, "List the links of a capture",
        .description = "By the start of the destination. A link is in a window if its arrow is, on "
                       "a track if either end is, and in a step if its destination is.",
        .parameters = "start_ns,end_ns,on_tracks,in_steps"),
    {0},
};

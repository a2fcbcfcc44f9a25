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
static void choose_rows(struct request *request, const struct capture *capture,
                        const struct link_filter *filter, struct list_options *options)
{
    struct span ends = {number_add(filter->start_ns, capture->summary.least_latency_ns),
                        number_add(filter->end_ns, capture->summary.most_latency_ns)};
    if (filter->steps) {
        struct span starts = filter_step_starts(filter->steps);
        ends = (struct span){number_max(ends.start_ns, starts.start_ns),
                             number_min(ends.end_ns, starts.end_ns)};
    }
    size_t first = link_count_before(capture, ends.start_ns);
    size_t end = link_count_before(capture, number_max(ends.start_ns, ends.end_ns));
    if (end - first < capture->links.count) {
        uint32_t *rows = bulk_new(end - first, sizeof *rows);
        request_defer(request, bulk_free, rows);
        for (options->rows = rows; first < end; first++) {
            rows[options->row_count++] = (uint32_t)first;
        }
    }
}

static bool keeps_all(const struct capture *capture, const struct link_filter *filter)
{
    int64_t counted = 0;
    for (size_t i = 0; i < capture->link_counts.count; i++) {
        counted += capture->link_counts.items[i].count;
    }
    return counted == (int64_t)capture->links.count && filter->track_count == 0 && !filter->steps &&
           filter->start_ns == search_everything().start_ns &&
           filter->end_ns == search_everything().end_ns;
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
    struct list_options options = {.own_parameters = own,
                                   .file_name = "links.csv",
                                   .keep = keeps_all(capture, &filter) ? NULL : keep_link,
                                   .context = &filter};
    choose_rows(request, capture, &filter, &options);
    return reply_list(request, capture_view(capture, &link_table), &options, error);
}

const struct route links_routes[] = {
    {"GET", CAPTURE_PATH "/links", ACCESS_VIEWER, get_links},
    {0},
};

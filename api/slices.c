/* Searching slices, and one slice in full. */
#include "kit/filters.h"
#include "npuscope/analysis/clock.h"
#include "npuscope/model/search.h"
#include "npuscope/report/slice_detail.h"

enum {
    CSV_PART_BYTES = 256 << 10
};

struct listing {
    const struct run *run; /* NULL when it lists one capture. */
    struct search *search;
    struct slice_filter filter;
    bool has_header;
};

static void free_search(void *search)
{
    search_free(search);
}

static bool read_roles(struct request *request, unsigned *roles, struct error *error)
{
    struct text rest = text_of(query_string(request, "kind"));
    *roles = rest.size ? 0 : *roles;
    for (struct text name; text_split(&rest, ',', &name);) {
        size_t role = 0;
        while (role < ROLE_COUNT && !text_is(name, role_names[role])) {
            role++;
        }
        if (role == ROLE_COUNT) {
            return FAIL(
                error, "bad_parameter",
                "kind: \"%.*s\" is not the role of a slice, such as kernel, call or operator",
                TEXT_ARGS(name));
        }
        *roles |= ROLE_BIT(role);
    }
    return true;
}

static bool open_listing(struct request *request, struct listing **listing, struct error *error)
{
    static const char *const orders[] = {"asc", "desc"};
    struct slice_filter filter = search_everything();
    int order = 0;
    filter.name_part = query_string(request, "q");
    if (!query_window(request, &filter.start_ns, &filter.end_ns, error) ||
        !query_integer(request, "from_ns", -MAX_TIME_NS, MAX_TIME_NS, &filter.from_ns, error) ||
        !query_choice(request, "order", orders, COUNT_OF(orders), &order, error) ||
        !read_roles(request, &filter.roles, error)) {
        return false;
    }
    *listing = arena_new(request_arena(request), 1, sizeof **listing);
    **listing = (struct listing){.search = search_new(order == 1), .filter = filter};
    request_defer(request, free_search, (*listing)->search);
    return true;
}

static bool add_capture(struct request *request, struct listing *listing,
                        const struct capture *capture, uint32_t index, struct error *error)
{
    struct slice_filter filter = listing->filter;
    const struct step_filter *steps;
    /* Captures have different numbers of tracks, so on a run an id that one lacks is no error. */
    if (!(listing->run ? query_indexes(request, "track", &filter.tracks, &filter.track_count, error)
                       : filter_tracks(request, "track", capture, &filter.tracks,
                                       &filter.track_count, error)) ||
        !filter_step(request, capture, &steps, error)) {
        return false;
    }
    if (steps) {
        filter.keep = filter_step_holds;
        filter.context = steps;
        filter.kept_starts = filter_step_starts(steps);
    }
    search_add(listing->search, capture, index,
               listing->run ? clock_offset_ns(listing->run, index) : 0, &filter);
    return true;
}

static enum pull_result pull_csv(void *context, struct buffer *out)
{
    struct listing *listing = context;
    const struct run *run = listing->run;
    if (!listing->has_header) {
        buffer_add_string(out, run ? "capture,rank," : "");
        table_write_csv_header(&slice_table, out);
        listing->has_header = true;
    }
    struct table_view view = {0};
    for (size_t limit = out->size + CSV_PART_BYTES; out->size < limit;) {
        struct search_hit hit;
        if (!search_next(listing->search, &hit)) {
            return PULL_DONE;
        }
        if (run) {
            const struct run_capture *row = &run->captures.items[hit.owner];
            buffer_format(out, row->rank == NO_INDEX ? "%s,," : "%s,%u,",
                          store_string(run->store, row->id), row->rank);
        }
        view = view.owner == hit.capture ? view : capture_view(hit.capture, &slice_table);
        table_write_csv_row(&view, hit.slice, out);
    }
    return PULL_MORE;
}

static bool reply_listing(struct request *request, struct listing *listing, struct error *error)
{
    struct page page;
    if (!page_read(request, &page, error)) {
        return false;
    }
    if (page.is_csv) {
        reply_stream(request, CONTENT_CSV, pull_csv, listing);
        reply_download(request, "slices.csv");
        return true;
    }
    size_t skipped = search_skipped(listing->search);
    size_t count = search_total(listing->search) - skipped;
    json_write_integer(list_members(request), "skipped", (int64_t)skipped);
    struct json_writer *json = page_open(request);
    struct search_hit hit;
    for (size_t i = 0; i < page_end(page, count) && search_next(listing->search, &hit); i++) {
        if (i < page.first) {
            continue;
        }
        struct table_view view = capture_view(hit.capture, &slice_table);
        json_open_object(json, NULL);
        if (listing->run) {
            const struct run_capture *row = &listing->run->captures.items[hit.owner];
            json_write_string(json, "capture", store_string(listing->run->store, row->id));
            json_write_index(json, "rank", row->rank);
        }
        table_write_members(&view, hit.slice, json);
        json_close_object(json);
    }
    page_close(request, page_next(page, count), count + skipped);
    return true;
}

static bool get_capture_slices(struct request *request, struct error *error)
{
    const struct capture *capture;
    struct listing *listing;
    if (!request_capture(request, &capture, error) || !open_listing(request, &listing, error) ||
        !add_capture(request, listing, capture, 0, error)) {
        return false;
    }
    static const char *const own[] = {"q", "track", "step", "start_ns", "end_ns", NULL};
    if (!list_is_queried(request, &slice_table, own)) {
        return reply_listing(request, listing, error);
    }
    /* Any other order or filter needs every match at hand. */
    uint32_t *rows = bulk_new(search_total(listing->search), sizeof *rows);
    struct list_options options = {.own_parameters = own, .rows = rows};
    request_defer(request, bulk_free, rows);
    for (struct search_hit hit; search_next(listing->search, &hit);) {
        rows[options.row_count++] = hit.slice;
    }
    return reply_list(request, capture_view(capture, &slice_table), &options, error);
}

static bool get_run_slices(struct request *request, struct error *error)
{
    const struct run *run;
    const uint32_t *indexes;
    size_t count;
    struct listing *listing;
    if (!request_run(request, &run, error) || !open_listing(request, &listing, error) ||
        !filter_captures(request, run, &indexes, &count, error)) {
        return false;
    }
    listing->run = run;
    for (size_t i = 0; i < count; i++) {
        const struct capture *capture;
        if (!run_open_capture(run, indexes[i], &capture, error) ||
            !add_capture(request, listing, capture, indexes[i], error)) {
            return false;
        }
    }
    return reply_listing(request, listing, error);
}

static bool get_slice(struct request *request, struct error *error)
{
    const struct capture *capture;
    const char *segment = request_segment(request, "slice");
    uint64_t id;
    if (!request_capture(request, &capture, error)) {
        return false;
    }
    if (!number_parse_unsigned(text_of(segment), &id) || id >= capture->slices.count) {
        return FAIL(error, "not_found", "the capture has no slice \"%s\"", segment);
    }
    slice_detail_write(capture, (uint32_t)id, reply_json(request));
    return true;
}

const struct route slices_routes[] = {
    LIST_ROUTE(CAPTURE_PATH "/slices", get_capture_slices, "timeline", &slice_table,
               "Search the slices of a capture",
               .description = "In start order, unless `sort` names a column.",
               .parameters = "slice_name,slice_kind,on_tracks,in_steps,from_ns,slice_order",
               .members = "Skipped"),
    {"GET", CAPTURE_PATH "/slices/{slice}", ACCESS_VIEWER, get_slice},
    LIST_ROUTE(RUN_PATH "/slices", get_run_slices, "timeline", &slice_table,
               "Search the slices of every rank",
               .description = "The order and the instants of the query are on the aligned clock; "
                              "each `start_ns` of the reply is on its capture's own.",
               .is_only_paged = true,
               .parameters = "slice_name,slice_kind,on_tracks,in_steps,from_ns,slice_order,start_"
                             "ns,end_ns,of_ranks,of_captures",
               .item = "RunSlice", .members = "Skipped"),
    {0},
};

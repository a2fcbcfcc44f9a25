/* The captures of a run. */
#include "kit/kit.h"
#include "npuscope/report/report.h"

/* The columns below are for filters, order and CSV. An item is what report_write_capture() says. */

static const struct capture_summary *summary_of(const struct table_view *view, const void *row)
{
    static const struct capture_summary unknown = {
        .source = SOURCE_COUNT,
        .slices = NO_VALUE,
        .kernels = NO_VALUE,
        .kernel_total_ns = NO_VALUE,
        .first_ns = NO_VALUE,
        .last_ns = NO_VALUE,
    };
    const struct capture *capture = run_capture(view->owner, table_row_id(view, row).integer);
    return capture ? &capture->summary : &unknown;
}

static struct cell source_cell(const struct table_view *view, const void *row)
{
    enum capture_source source = summary_of(view, row)->source;
    return cell_text(text_of(source < SOURCE_COUNT ? capture_source_names[source] : NULL));
}

#define SUMMARY_CELL(member)                                                                       \
    static struct cell member##_cell(const struct table_view *view, const void *row)               \
    {                                                                                              \
        return cell_integer(summary_of(view, row)->member);                                        \
    }

SUMMARY_CELL(slices)
SUMMARY_CELL(kernels)
SUMMARY_CELL(kernel_total_ns)
SUMMARY_CELL(first_ns)
SUMMARY_CELL(last_ns)

static const struct column columns[] = {
    COLUMN(struct run_capture, id, COLUMN_STRING),
    COLUMN(struct run_capture, path, COLUMN_STRING),
    COLUMN(struct run_capture, rank, COLUMN_INDEX),
    COLUMN_COMPUTED("source", COLUMN_STRING, source_cell),
    COLUMN_COMPUTED("slices", COLUMN_INTEGER, slices_cell),
    COLUMN_COMPUTED("kernels", COLUMN_INTEGER, kernels_cell),
    COLUMN_COMPUTED("kernel_total_ns", COLUMN_INTEGER, kernel_total_ns_cell),
    COLUMN_COMPUTED("first_ns", COLUMN_INSTANT, first_ns_cell),
    COLUMN_COMPUTED("last_ns", COLUMN_INSTANT, last_ns_cell),
    COLUMN(struct run_capture, error_code, COLUMN_STRING),
};

static const struct table listing_table = TABLE("captures", struct run_capture, columns);

static void write_capture(const struct table_view *view, size_t index, struct json_writer *json,
                          const void *context)
{
    (void)context;
    report_write_capture(view->owner, index, json);
}

static bool list_captures(struct request *request, struct error *error)
{
    const struct run *run;
    if (!request_run(request, &run, error)) {
        return false;
    }
    struct table_view view = {&listing_table, run->captures.items, run->captures.count, run->store,
                              run};
    return reply_list(request, view, &(struct list_options){.write_item = write_capture}, error);
}

static bool get_capture(struct request *request, struct error *error)
{
    const struct run *run;
    size_t index;
    if (!request_capture_index(request, &run, &index, error)) {
        return false;
    }
    report_write_capture(run, index, reply_json(request));
    return true;
}

const struct route captures_routes[] = {
    {"GET", RUN_PATH "/captures", ACCESS_VIEWER, list_captures},
    {"GET", CAPTURE_PATH, ACCESS_VIEWER, get_capture},
    {0},
};

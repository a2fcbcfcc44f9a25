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
    COLUMN(struct run_capture, id, COLUMN_STRING, "From its path, so the same in every revision."),
    COLUMN(struct run_capture, path, COLUMN_STRING,
           "Its folder in the upload, or its file if loose."),
    COLUMN(struct run_capture, rank, COLUMN_INDEX | OR_NULL, "Its rank in the job."),
    COLUMN_COMPUTED("source", COLUMN_STRING | OR_NULL, source_cell,
                    "The form that its timeline was read from.", ONE_OF(capture_source_names)),
    COLUMN_COMPUTED("slices", COLUMN_INTEGER | OR_NULL, slices_cell, "How many it has."),
    COLUMN_COMPUTED("kernels", COLUMN_INTEGER | OR_NULL, kernels_cell, "How many it has."),
    COLUMN_COMPUTED("kernel_total_ns", COLUMN_INTEGER | OR_NULL, kernel_total_ns_cell,
                    "Their summed time."),
    COLUMN_COMPUTED("first_ns", COLUMN_INSTANT | OR_NULL, first_ns_cell, "Its first instant."),
    COLUMN_COMPUTED("last_ns", COLUMN_INSTANT | OR_NULL, last_ns_cell, "Its last."),
    COLUMN(struct run_capture, error_code, COLUMN_STRING | OR_NULL, "Why it could not be read."),
};

static const struct table listing_table =
    TABLE("captures", struct run_capture, columns, "CaptureRow", "One profiled process.");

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
    LIST_ROUTE(RUN_PATH "/captures", list_captures, "captures", &listing_table,
               "List the profiled processes of a run, by rank",
               .description = "The CSV has the columns that filter.", .item = "Capture"),
    {"GET", CAPTURE_PATH, ACCESS_VIEWER, get_capture},
    {0},
};

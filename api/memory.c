/* The curves of a capture's device memory. */
#include "kit/kit.h"
#include "npuscope/analysis/memory_use.h"

enum {
    DEFAULT_WIDTH = 1000,
    MAX_WIDTH = 8000
};

struct frame {
    int64_t start_ns;
    int64_t end_ns;
    int64_t width;
};

static void write_points(const struct table_view *view, size_t index, struct json_writer *json,
                         const void *context)
{
    const struct capture *capture = view->owner;
    const struct frame *frame = context;
    size_t count;
    uint32_t *picked = memory_use_curve(capture, table_row(view, index), frame->start_ns,
                                        frame->end_ns, (size_t)frame->width, &count);
    json_open_array(json, "points");
    for (size_t i = 0; i < count; i++) {
        const struct memory_record *record = &capture->memory_records.items[picked[i]];
        json_open_object(json, NULL);
        json_write_instant(json, "time_ns", record->time_ns);
        json_write_integer(json, "allocated_bytes", record->allocated_bytes);
        json_write_integer(json, "reserved_bytes", record->reserved_bytes);
        json_close_object(json);
    }
    json_close_array(json);
    bulk_free(picked);
}

static bool get_curves(struct request *request, struct error *error)
{
    const struct capture *capture;
    struct frame frame = {-MAX_TIME_NS, MAX_TIME_NS, DEFAULT_WIDTH};
    struct list_options options = {
        .own_parameters = (const char *const[]){"start_ns", "end_ns", NULL},
        .write_more = write_points,
        .context = &frame,
    };
    return request_capture(request, &capture, error) &&
           query_window(request, &frame.start_ns, &frame.end_ns, error) &&
           query_integer(request, "width", 1, MAX_WIDTH, &frame.width, error) &&
           reply_list(request, capture_view(capture, &memory_series_table), &options, error);
}

const struct route memory_routes[] = {
    LIST_ROUTE(CAPTURE_PATH "/memory/curves", get_curves, "memory", &memory_series_table,
               "List each component's memory with its curve",
               .description =
                   "Each column of the width keeps its lowest and highest records, so no peak is "
                   "lost. The nearest record beyond each end of the window is included.",
               .parameters = "start_ns,end_ns,curve_width", .item = "MemoryCurve"),
    {0},
};

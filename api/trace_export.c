/* A capture, or a window of it, as a Chrome trace. */
#include "npuscope/export/trace_export.h"

#include "kit/kit.h"
#include "npuscope/model/search.h"

static void free_export(void *export)
{
    trace_export_free(export);
}

static enum pull_result pull_trace(void *export, struct buffer *out)
{
    return trace_export_next(export, out) ? PULL_MORE : PULL_DONE;
}

static bool get_trace(struct request *request, struct error *error)
{
    const struct capture *capture;
    struct slice_filter window = search_everything();
    if (!request_capture(request, &capture, error) ||
        !query_window(request, &window.start_ns, &window.end_ns, error)) {
        return false;
    }
    struct trace_export *export = trace_export_new(capture, window.start_ns, window.end_ns);
    request_defer(request, free_export, export);
    reply_stream(request, CONTENT_JSON, pull_trace, export);
    reply_download(request, "trace.json");
    return true;
}

const struct route trace_export_routes[] = {
    {"GET", CAPTURE_PATH "/export/trace.json", ACCESS_VIEWER, get_trace},
    {0},
};

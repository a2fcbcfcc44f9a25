/* Step time in the vendor's form. */
#include "kit/kit.h"
#include "npuscope/export/communication_export.h"

static bool export_steps(struct request *request, struct error *error)
{
    const struct capture *capture;
    if (!request_capture(request, &capture, error)) {
        return false;
    }
    export_step_trace_time(capture, reply_body(request, CONTENT_CSV));
    reply_download(request, "step_trace_time.csv");
    return true;
}

const struct route steps_routes[] = {
    {"GET", CAPTURE_PATH "/export/step_trace_time.csv", ACCESS_VIEWER, export_steps},
    {0},
};

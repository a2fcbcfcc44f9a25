/* steps.c - step time, of one capture and of a whole run. */
#include "kit/capture_list.h"
#include "npuscope/report/communication_export.h"

static bool list_capture_steps(struct request *request, struct error *error)
{
    return reply_capture_list(request, &step_table, NULL, error);
}

static bool list_run_steps(struct request *request, struct error *error)
{
    const struct run *run;
    return request_run(request, &run, error) &&
           reply_list(request, run_view(run, &run_step_table), NULL, error);
}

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
    {"GET", RUN_PATH "/steps", ACCESS_VIEWER, list_run_steps},
    {"GET", CAPTURE_PATH "/steps", ACCESS_VIEWER, list_capture_steps},
    {"GET", CAPTURE_PATH "/export/step_trace_time.csv", ACCESS_VIEWER, export_steps},
    {0},
};

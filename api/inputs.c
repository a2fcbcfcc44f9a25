/* inputs.c - what a run was made from: its health report, its files, and the profiler's own
 * statistics. */
#include "kit/capture_list.h"
#include "kit/kit.h"
#include "npuscope/model/input_file.h"
#include "npuscope/model/statistics.h"
#include "npuscope/report/health.h"

static bool get_health(struct request *request, struct error *error)
{
    const struct run *run;
    if (!request_run(request, &run, error)) {
        return false;
    }
    health_write_json(run, reply_json(request), NULL);
    return true;
}

static bool list_run_files(struct request *request, struct error *error)
{
    const struct run *run;
    return request_run(request, &run, error) &&
           reply_list(request, run_view(run, &input_file_table), NULL, error);
}

static bool list_capture_files(struct request *request, struct error *error)
{
    return reply_capture_list(request, &input_file_table, NULL, error);
}

static bool list_operator_statistics(struct request *request, struct error *error)
{
    return reply_capture_list(request, &operator_statistic_table, "-device_self_ns", error);
}

static bool list_kernel_statistics(struct request *request, struct error *error)
{
    return reply_capture_list(request, &kernel_statistic_table, "-total_ns", error);
}

static bool list_call_statistics(struct request *request, struct error *error)
{
    return reply_capture_list(request, &call_statistic_table, "-total_ns", error);
}

const struct route inputs_routes[] = {
    {"GET", RUN_PATH "/health", ACCESS_VIEWER, get_health},
    {"GET", RUN_PATH "/files", ACCESS_VIEWER, list_run_files},
    {"GET", CAPTURE_PATH "/files", ACCESS_VIEWER, list_capture_files},
    {"GET", CAPTURE_PATH "/statistics/operators", ACCESS_VIEWER, list_operator_statistics},
    {"GET", CAPTURE_PATH "/statistics/kernels", ACCESS_VIEWER, list_kernel_statistics},
    {"GET", CAPTURE_PATH "/statistics/calls", ACCESS_VIEWER, list_call_statistics},
    {0},
};

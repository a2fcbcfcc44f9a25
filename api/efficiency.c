/* The work of a capture's calls, with what it comes to. */
#include "npuscope/analysis/efficiency.h"

#include "kit/kit.h"

static bool get_efficiency(struct request *request, struct error *error)
{
    const struct capture *capture;
    if (!request_capture(request, &capture, error)) {
        return false;
    }
    efficiency_write_summary(capture, list_members(request));
    return reply_list(request, capture_view(capture, &work_row_table), NULL, error);
}

const struct route efficiency_routes[] = {
    LIST_ROUTE(CAPTURE_PATH "/efficiency", get_efficiency, "efficiency", &work_row_table,
               "List the work of each type and shape, longest first", .members = "WithUtilization"),
    {0},
};

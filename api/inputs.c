/* How far the results of a run can be trusted. */
#include "kit/kit.h"
#include "npuscope/health/health.h"

static bool get_health(struct request *request, struct error *error)
{
    const struct run *run;
    enum language language;
    if (!request_run(request, &run, error) || !request_language(request, &language, error)) {
        return false;
    }
    health_write_json(run, language, reply_json(request), NULL);
    return true;
}

const struct route inputs_routes[] = {
    {"GET", RUN_PATH "/health", ACCESS_VIEWER, get_health},
    {0},
};

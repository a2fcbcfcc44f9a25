/* Why a capture's devices were idle: by step, by culprit, and gap by gap. */
#include "npuscope/analysis/idle.h"

#include "kit/kit.h"

static bool get_idle(struct request *request, struct error *error)
{
    const struct capture *capture;
    if (!request_capture(request, &capture, error)) {
        return false;
    }
    struct idle_step total = idle_total(capture);
    struct json_writer *json = list_members(request);
    json_open_object(json, "totals");
    table_write_members(&(struct table_view){&idle_step_table, &total, 1, capture->store, capture},
                        0, json);
    json_close_object(json);
    json_open_object(json, "by_cause");
    for (enum idle_cause cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
        json_write_integer(json, idle_cause_names[cause],
                           idle_cause_total_ns(capture, cause, true));
    }
    json_close_object(json);
    return reply_list(request, capture_view(capture, &idle_step_table), NULL, error);
}

static bool holds_instant(const struct table_view *view, size_t index, const void *context)
{
    const struct idle_gap *gap = table_row(view, index);
    int64_t at_ns = *(const int64_t *)context;
    return gap->start_ns <= at_ns && at_ns < gap->start_ns + gap->duration_ns;
}

static bool get_gaps(struct request *request, struct error *error)
{
    const struct capture *capture;
    int64_t at_ns = NO_VALUE;
    if (!request_capture(request, &capture, error) ||
        !query_integer(request, "at_ns", -MAX_TIME_NS, MAX_TIME_NS, &at_ns, error)) {
        return false;
    }
    struct list_options options = {.keep = at_ns == NO_VALUE ? NULL : holds_instant,
                                   .context = &at_ns};
    return reply_list(request, capture_view(capture, &idle_gap_table), &options, error);
}

const struct route idle_routes[] = {
    LIST_ROUTE(CAPTURE_PATH "/idle", get_idle, "idle", &idle_step_table,
               "List each step's idle time by cause", .members = "WithIdleTotals"),
    LIST_ROUTE(CAPTURE_PATH "/idle/gaps", get_gaps, "idle", &idle_gap_table,
               "List the gaps in device work, in time order", .parameters = "at_ns"),
    {0},
};

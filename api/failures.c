/* Allocator snapshots and flight records. The lists of the whole run come from their analysis. */
#include "kit/artifact_subject.h"
#include "npuscope/artifact/hang.h"
#include "npuscope/artifact/snapshot.h"
#include "npuscope/jobs/organise.h"

static const char *const own_parameters[] = {"device",          "at", "baseline", "baseline_run",
                                             "baseline_device", NULL};

/* The device that the parameter `name` gives; by default the first. */
static bool rows_of(struct request *request, const struct artifact *artifact, const char *name,
                    const struct table *table, struct table_view *view, struct error *error)
{
    size_t count;
    const struct store *store = artifact->capture->store;
    const struct snapshot_device *devices = store_rows(store, &snapshot_device_table, &count);
    uint32_t device = count ? devices[0].device : 0;
    int moment = table == &snapshot_leak_table ? MOMENT_END : MOMENT_PEAK;
    if (!query_index(request, name, &device, error) ||
        !query_choice(request, "at", moment_names, MOMENT_COUNT, &moment, error)) {
        return false;
    }
    while (count > 0 && devices[count - 1].device != device) {
        count--;
    }
    *view = snapshot_rows_at(store, table, (struct snapshot_place){device, (uint32_t)moment});
    return count > 0 || !query_string(request, name) ||
           FAIL(error, "not_found", "%s has no device %u", artifact->path, device);
}

static bool list_of_device(struct request *request, struct error *error)
{
    struct artifact artifact;
    struct table_view view;
    return request_artifact(request, SNAPSHOT_KIND, &artifact, error) &&
           rows_of(request, &artifact, "device", request_route(request)->list->table, &view,
                   error) &&
           reply_list(request, view, &(struct list_options){own_parameters}, error);
}

static bool request_baseline(struct request *request, const struct run *run,
                             struct artifact *baseline, struct error *error)
{
    const char *run_id = query_string(request, "baseline_run");
    return query_require(request, "baseline", error) &&
           (!run_id || (baselines_resolve(request_context(request), run_id, request_arena(request),
                                          &run_id, error) &&
                        request_run_by_id(request, run_id, &run, error))) &&
           find_artifact(run, query_string(request, "baseline"), SNAPSHOT_KIND, baseline, error);
}

static bool list_changes(struct request *request, struct error *error)
{
    struct artifact own;
    struct artifact baseline;
    struct table_view sites;
    struct table_view before;
    return request_artifact(request, SNAPSHOT_KIND, &own, error) &&
           request_baseline(request, own.run, &baseline, error) &&
           rows_of(request, &own, "device", &snapshot_site_table, &sites, error) &&
           rows_of(request, &baseline, "baseline_device", &snapshot_site_table, &before, error) &&
           reply_list(request, snapshot_compare(sites, before, request_arena(request)),
                      &(struct list_options){own_parameters}, error);
}

static bool get_hang(struct request *request, struct error *error)
{
    const struct run *run;
    if (!request_run(request, &run, error)) {
        return false;
    }
    if (!hang_of(run)) {
        return FAIL(error, "not_found", "the run has no flight record that could be read");
    }
    struct table_view view = run_view(run, &hang_table);
    struct json_writer *json = reply_json(request);
    json_open_object(json, NULL);
    table_write_members(&view, 0, json);
    json_close_object(json);
    return true;
}

#define SNAPSHOT_PATH ARTIFACT_PATH "/snapshot"
#define AT_MOMENT .parameters = "snapshot_device,snapshot_moment"

const struct route failures_routes[] = {
    LIST_ROUTE(SNAPSHOT_PATH "/devices", list_stored, "failures", &snapshot_device_table,
               "List a snapshot's devices", .kinds = SNAPSHOT_KIND),
    LIST_ROUTE(SNAPSHOT_PATH "/failures", list_stored, "failures", &snapshot_oom_table,
               "List the requests that failed: each device's last 1,000", .kinds = SNAPSHOT_KIND),
    LIST_ROUTE(SNAPSHOT_PATH "/curve", list_stored, "failures", &snapshot_point_table,
               "List the states that draw its curves", .kinds = SNAPSHOT_KIND),
    LIST_ROUTE(SNAPSHOT_PATH "/steps", list_stored, "failures", &snapshot_step_table,
               "List its steps", .kinds = SNAPSHOT_KIND),
    LIST_ROUTE(SNAPSHOT_PATH "/sites", list_of_device, "failures", &snapshot_site_table,
               "List what is live by call site, largest first", AT_MOMENT),
    LIST_ROUTE(SNAPSHOT_PATH "/stacks", list_of_device, "failures", &snapshot_stack_table,
               "List the 1,000 stacks that hold most", AT_MOMENT),
    LIST_ROUTE(SNAPSHOT_PATH "/segments", list_of_device, "failures", &snapshot_segment_table,
               "List the segments with their gaps, largest first", AT_MOMENT),
    LIST_ROUTE(SNAPSHOT_PATH "/leaks", list_of_device, "failures", &snapshot_leak_table,
               "List the lines that hold more from step to step", .parameters = "snapshot_device"),
    LIST_ROUTE(SNAPSHOT_PATH "/changes", list_changes, "failures", &site_change_table,
               "Compare two snapshots by call site", .sort = "-change_bytes",
               .parameters = "snapshot_device,snapshot_moment,snapshot_baseline,"
                             "snapshot_baseline_run,snapshot_baseline_device"),
    LIST_ROUTE(ARTIFACT_PATH "/flight/entries", list_stored, "failures", &flight_entry_table,
               "List a rank's last operations, oldest first", .kinds = FLIGHT_KIND),
    {"GET", RUN_PATH "/hang", ACCESS_VIEWER, get_hang},
    {0},
};

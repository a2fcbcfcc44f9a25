/* The critical path of a run, what a change would gain, and the fixes in the order that pays. */
#include "npuscope/analysis/replay.h"

#include "kit/query_reply.h"
#include "npuscope/findings/findings.h"

static bool request_replay(struct request *request, const struct run **run,
                           struct replay_summary *summary, struct error *error)
{
    return request_run(request, run, error) && replay_summary_of(*run, summary, error);
}

static bool get_path(struct request *request, struct error *error)
{
    const struct run *run;
    struct replay_summary summary;
    if (!request_replay(request, &run, &summary, error)) {
        return false;
    }
    struct json_writer *json = list_members(request);
    struct table_view causes = run_view(run, &path_total_tables[PATH_BY_CAUSE]);
    replay_write_summary(&summary, json);
    table_write_array(&causes, json, "causes");
    return reply_list(request, run_view(run, &path_segment_table), NULL, error);
}

static bool list_of_path(struct request *request, struct error *error)
{
    const struct run *run;
    struct replay_summary summary;
    return request_replay(request, &run, &summary, error) && list_stored(request, error);
}

static bool post_what_if(struct request *request, struct error *error)
{
    const char *id;
    const struct run *run;
    const struct json_node *body;
    struct replay_summary summary;
    struct change_list changes = {0};
    bool is_valid =
        request_run_id(request, &id, error) && request_run_by_id(request, id, &run, error) &&
        request_json(request, &body, error) &&
        changes_read(json_tree_get(body, "changes"), request_arena(request), &changes, error) &&
        replay_summary_of(run, &summary, error);
    array_free(&changes);
    return is_valid && reply_query(request, id, QUERY_WHAT_IF, request_body(request), error);
}

static bool get_plan(struct request *request, struct error *error)
{
    const struct run *run;
    enum language language;
    if (!request_run(request, &run, error) || !request_language(request, &language, error)) {
        return false;
    }
    struct json_writer *json = list_members(request);
    struct replay_summary summary;
    struct error ignored;
    if (replay_summary_of(run, &summary, &ignored)) {
        replay_write_summary(&summary, json);
    }
    return reply_list(request, run_view(run, &plan_tables[language]),
                      &(struct list_options){.file_name = "plan.csv"}, error);
}

#define PATH RUN_PATH "/critical-path"

const struct route replay_routes[] = {
    LIST_ROUTE(PATH, get_path, "replay", &path_segment_table,
               "List the critical path, in time order", .members = "WithPath"),
    LIST_ROUTE(PATH "/names", list_of_path, "replay", &path_total_tables[PATH_BY_NAME],
               "Sum the critical path by name, longest first"),
    LIST_ROUTE(PATH "/categories", list_of_path, "replay", &path_total_tables[PATH_BY_CATEGORY],
               "Sum the critical path by category"),
    LIST_ROUTE(PATH "/ranks", list_of_path, "replay", &path_total_tables[PATH_BY_RANK],
               "Sum the critical path by rank"),
    LIST_ROUTE(PATH "/legs", list_of_path, "replay", &path_leg_table,
               "List the critical path track by track, to draw it"),
    {"POST", RUN_PATH "/what-if", ACCESS_VIEWER, post_what_if},
    LIST_ROUTE(RUN_PATH "/plan", get_plan, "replay", &plan_tables[LANGUAGE_ENGLISH],
               "List the fixes in the order in which they pay", .parameters = "lang",
               .members = "WithBaseline"),
    {0},
};

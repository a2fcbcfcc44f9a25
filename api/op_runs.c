/* The tasks, cores and leaf functions of a PyPTO run or topology; and a drawable piece of it. */
#include "kit/artifact_subject.h"
#include "npuscope/artifact/neighbourhood.h"
#include "npuscope/artifact/op_run.h"

#define KINDS "op_run,op_topology"

static bool request_op_run(struct request *request, struct op_run *run, struct error *error)
{
    struct artifact artifact;
    if (!request_artifact(request, KINDS, &artifact, error)) {
        return false;
    }
    *run = op_run_of(artifact.capture->store);
    return true;
}

static void write_task(const struct table_view *view, size_t row, struct json_writer *json,
                       const void *context)
{
    (void)view;
    const struct op_run *run = context;
    adjacency_write(run->predecessors, row, 0, json, "predecessors");
    adjacency_write(run->successors, row, 0, json, "successors");
}

static bool list_tasks(struct request *request, struct error *error)
{
    struct op_run run;
    return request_op_run(request, &run, error) &&
           reply_list(request, store_view(run.store, &op_task_table, NULL),
                      &(struct list_options){.write_more = write_task, .context = &run}, error);
}

static bool get_summary(struct request *request, struct error *error)
{
    struct op_run run;
    if (!request_op_run(request, &run, error)) {
        return false;
    }
    struct json_writer *json = reply_json(request);
    json_open_object(json, NULL);
    op_run_write_summary(run.store, json);
    json_close_object(json);
    return true;
}

static bool get_view(struct request *request, struct error *error)
{
    struct op_run run;
    uint32_t focus = NO_INDEX;
    int64_t limit = NEIGHBOURHOOD_DEFAULT_SHAPES;
    if (!request_op_run(request, &run, error) || !query_index(request, "focus", &focus, error) ||
        !query_integer(request, "limit", 1, NEIGHBOURHOOD_MAX_SHAPES, &limit, error)) {
        return false;
    }
    if (focus != NO_INDEX && focus >= run.task_count) {
        return FAIL(error, "not_found", "the run has no task with the id %u", focus);
    }
    op_run_write_view(&run, focus, (size_t)limit, reply_json(request));
    return true;
}

const struct route op_runs_routes[] = {
    {"GET", ARTIFACT_PATH "/op-run", ACCESS_VIEWER, get_summary},
    LIST_ROUTE(ARTIFACT_PATH "/op-run/tasks", list_tasks, "operation graphs", &op_task_table,
               "List its tasks, with their dependencies", .item = "OpTaskDetail"),
    LIST_ROUTE(ARTIFACT_PATH "/op-run/cores", list_stored, "operation graphs", &op_core_table,
               "List its cores", .kinds = KINDS),
    LIST_ROUTE(ARTIFACT_PATH "/op-run/leaves", list_stored, "operation graphs", &op_leaf_table,
               "List its time by leaf function", .kinds = KINDS),
    {"GET", ARTIFACT_PATH "/op-run/view", ACCESS_VIEWER, get_view},
    {0},
};

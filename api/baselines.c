/* Baselines: names that stand for runs. */
#include "kit/expectation.h"
#include "kit/kit.h"
#include "npuscope/jobs/organise.h"

#define BASELINE_PATH "/baselines/{baseline}"

STRING_CELL(name_cell, struct baseline_record, name)
STRING_CELL(run_cell, struct baseline_record, run)
STRING_CELL(run_name_cell, struct baseline_record, run_name)

static const struct column columns[] = {
    COLUMN_COMPUTED("name", COLUMN_STRING, name_cell, "It serves wherever a run's id does."),
    COLUMN_COMPUTED("run", COLUMN_STRING, run_cell, "The run's id."),
    COLUMN_COMPUTED("run_name", COLUMN_STRING, run_name_cell, "The run's name."),
    COLUMN(struct baseline_record, set_ns, COLUMN_INSTANT, "When it was last set."),
};

static const struct table baseline_table = TABLE("baselines", struct baseline_record, columns,
                                                 "Baseline", "A name that stands for a run.");

static bool list_baselines(struct request *request, struct error *error)
{
    baseline_record_list records = {0};
    bool listed = baselines_list(request_context(request), request_arena(request), &records, error);
    request_defer(request, bulk_free, records.items);
    return listed &&
           reply_list(request, (struct table_view){&baseline_table, records.items, records.count},
                      NULL, error);
}

static bool get_baseline(struct request *request, struct error *error)
{
    struct baseline_record record;
    if (!baselines_find(request_context(request), request_segment(request, "baseline"),
                        request_arena(request), &record, error)) {
        return false;
    }
    reply_row(request, &baseline_table, &record);
    return true;
}

static void write_members(const void *record, struct json_writer *json)
{
    table_write_members(&(struct table_view){&baseline_table, record, 1}, 0, json);
}

static bool put_baseline(struct request *request, struct error *error)
{
    struct service *service = request_context(request);
    struct baseline_change change = {request_segment(request, "baseline")};
    const struct json_node *body;
    if (!request_json(request, &body, error)) {
        return false;
    }
    const char *run = json_tree_string(json_tree_get(body, "run"), NULL);
    return (run || FAIL(error, "bad_body", "the body must be {\"run\": \"ID\"}")) &&
           query_flag(request, "allow_incomplete", &change.allows_incomplete, error) &&
           expectation_read(request, write_members, &change.precondition, error) &&
           baselines_resolve(service, run, request_arena(request), &change.run, error) &&
           baselines_set(service, &change, error) && get_baseline(request, error);
}

static bool delete_baseline(struct request *request, struct error *error)
{
    struct precondition precondition;
    return expectation_read(request, write_members, &precondition, error) &&
           baselines_remove(request_context(request), request_segment(request, "baseline"),
                            precondition, error);
}

const struct route baselines_routes[] = {
    LIST_ROUTE("/baselines", list_baselines, "baselines", &baseline_table,
               "List the names that stand for runs"),
    {"GET", BASELINE_PATH, ACCESS_VIEWER, get_baseline},
    {"PUT", BASELINE_PATH, ACCESS_EDITOR, put_baseline},
    {"DELETE", BASELINE_PATH, ACCESS_EDITOR, delete_baseline},
    {0},
};

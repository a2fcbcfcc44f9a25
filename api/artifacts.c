/* The artifacts of a run, and the whole analysis of one. */
#include "kit/artifact_subject.h"
#include "npuscope/report/artifact_report.h"

/* For filters, order and CSV. An item is what artifact_report_write() says. */
static const struct column columns[] = {
    COLUMN(struct run_capture, id, COLUMN_STRING, "From its path, so the same in every revision."),
    COLUMN(struct run_capture, path, COLUMN_STRING, "Its file or folder in the upload."),
    COLUMN(
        struct run_capture, kind, COLUMN_STRING,
        "kernel_object, kernel_companion, saved_launch, op_profile, simulation, task_graph, "
        "acl_graph, op_graph, op_run, op_topology, pass_diff, memory_snapshot or flight_record."),
    COLUMN(struct run_capture, error_code, COLUMN_STRING | OR_NULL, "Why it could not be read."),
};

static const struct table listing_table = TABLE("artifacts", struct run_capture, columns,
                                                "ArtifactRow", "A dump that came with a profile.");

static void write_item(const struct table_view *view, size_t place, struct json_writer *json,
                       const void *context)
{
    (void)context;
    artifact_report_write(view->owner, place, json);
}

static bool list_artifacts(struct request *request, struct error *error)
{
    const struct run *run;
    if (!request_run(request, &run, error)) {
        return false;
    }
    struct table_view view = {&listing_table, run->captures.items + run->captures.count,
                              run->artifact_count, run->store, run};
    return reply_list(request, view, &(struct list_options){.write_item = write_item}, error);
}

static bool get_artifact(struct request *request, struct error *error)
{
    const struct run *run;
    size_t place;
    bool with_analysis = true;
    struct artifact_query query = request_artifact_query(request);
    if (!request_artifact_place(request, &run, &place, error) ||
        !query_flag(request, "analysis", &with_analysis, error)) {
        return false;
    }
    if (!with_analysis) {
        artifact_report_write(run, place, reply_json(request));
    }
    return !with_analysis ||
           artifact_report_write_analysis(run, place, &query, reply_json(request), error);
}

const struct route artifacts_routes[] = {
    LIST_ROUTE(RUN_PATH "/artifacts", list_artifacts, "artifacts", &listing_table,
               "List the dumps of a run",
               .description = "By kind and path. The CSV has the columns that filter.",
               .item = "Artifact"),
    {"GET", ARTIFACT_PATH, ACCESS_VIEWER, get_artifact},
    {0},
};

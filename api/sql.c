/* SQL over a run, and the tables that it can read. */
#include "kit/query_reply.h"
#include "npuscope/jobs/service.h"

static bool post_sql(struct request *request, struct error *error)
{
    static const char *const formats[] = {"json", "csv"};
    const char *id;
    const struct run *run; /* So that a query does not spend its turn waiting for a rebuild. */
    const struct json_node *body;
    int format = 0;
    if (!request_run_id(request, &id, error) || !request_run_by_id(request, id, &run, error) ||
        !request_json(request, &body, error) ||
        !query_choice(request, "format", formats, COUNT_OF(formats), &format, error)) {
        return false;
    }
    const char *statement = json_tree_string(json_tree_get(body, "sql"), NULL);
    if (!statement) {
        return FAIL(error, "bad_body", "send {\"sql\": \"SELECT ...\"}");
    }
    bool as_csv = format == 1;
    if (as_csv) {
        reply_download(request, "result.csv");
    }
    bool is_big = json_tree_kind(json_tree_get(body, "big_integers")) == JSON_KIND_TRUE;
    enum query_kind kind = as_csv   ? QUERY_SQL_AS_CSV
                           : is_big ? QUERY_SQL_WITH_BIG_INTEGERS
                                    : QUERY_SQL;
    return reply_query(request, id, kind, text_of(statement), error);
}

static bool get_tables(struct request *request, struct error *error)
{
    return reply_items(request, sql_write_tables, error);
}

const struct route sql_routes[] = {
    {"POST", RUN_PATH "/sql", ACCESS_VIEWER, post_sql},
    LIST_ROUTE("/sql/tables", get_tables, "sql", NULL, "List the tables that SQL can read",
               .item = "SqlTable"),
    {0},
};

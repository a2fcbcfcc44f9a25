#include "mcp_tools.h"

#include <inttypes.h>
#include <stdio.h>

#include "npuscope/compare/compare.h"
#include "npuscope/report/report.h"

enum {
    WAIT_SECONDS = 45, /* Clients give a tool a minute. */
    DEFAULT_FINDINGS = 5,
    DEFAULT_ROWS = 20,
    MOST_ROWS = 200,
    MAX_CELL_BYTES = 300
};

struct call {
    struct mcp_tools *tools;
    const struct json_node *arguments;
    struct buffer *out;
    struct buffer path; /* Of the next request. */
    struct buffer body;
    struct json_tree reply; /* To the last. */
};

static const char *string_of(const struct json_node *object, const char *key)
{
    return json_tree_string(json_tree_get(object, key), NULL);
}

static int64_t limit_of(const struct call *call, int64_t fallback)
{
    int64_t limit = json_tree_integer(json_tree_get(call->arguments, "limit"), fallback);
    return number_min(number_max(limit, 1), MOST_ROWS);
}

static bool ask(struct call *call, struct error *error)
{
    struct client_request request = {call->body.size ? "POST" : NULL, buffer_string(&call->path),
                                     .body = buffer_text(&call->body)};
    json_tree_free(&call->reply);
    bool done =
        client_send_when_ready(call->tools->client, &request, WAIT_SECONDS, &call->reply, error);
    call->path.size = call->body.size = 0;
    char *route = done ? NULL : strstr(error->message, "; GET /api/v1/runs lists");
    if (route) { /* An assistant has tools, not routes. */
        snprintf(route, sizeof error->message - (size_t)(route - error->message),
                 "; give an id that the tool `runs` lists");
    }
    return done;
}

static bool find_run(const struct call *call, const char **run, struct error *error)
{
    *run = json_tree_string(json_tree_get(call->arguments, "run"), call->tools->latest_run);
    return (**run && **run != '.') ||
           FAIL(error, "usage", "give `run`, an id that the tool `runs` lists");
}

static bool ask_run(struct call *call, const char *route, struct error *error)
{
    const char *run;
    if (!find_run(call, &run, error)) {
        return false;
    }
    buffer_add_string(&call->path, "/runs/");
    client_add_escaped(&call->path, run);
    buffer_add_string(&call->path, route);
    return ask(call, error);
}

/* A line of JSON with those of the space-separated `keys` that are not null. */
static void add_item(struct buffer *out, const struct json_node *item, const char *keys)
{
    struct json_writer json = {.out = out};
    json_open_object(&json, NULL);
    JSON_TREE_EACH(member, item) {
        if (text_is_among_any_case(text_of(member->key), keys) &&
            json_tree_kind(member) != JSON_KIND_NULL) {
            json_write_node(&json, member->key, member);
        }
    }
    json_close_object(&json);
    buffer_add_char(out, '\n');
}

static void add_items(const struct call *call, const char *keys, int64_t limit)
{
    int64_t shown = 0;
    JSON_TREE_EACH(item, json_tree_get(call->reply.root, "items")) {
        if (shown < limit) {
            add_item(call->out, item, keys);
            shown++;
        }
    }
    int64_t total = json_tree_integer(json_tree_get(call->reply.root, "total"), shown);
    buffer_format(call->out,
                  total == 0      ? "None.\n"
                  : total > shown ? "And %" PRId64 " more.\n"
                                  : "",
                  total - shown);
}

static bool list_runs(struct call *call, struct error *error)
{
    buffer_format(&call->path, "/runs?limit=%" PRId64, limit_of(call, DEFAULT_ROWS));
    if (string_of(call->arguments, "search")) {
        client_add_query(&call->path, "q", string_of(call->arguments, "search"));
    }
    if (!ask(call, error)) {
        return false;
    }
    add_items(call, "id name state labels error", MOST_ROWS);
    return true;
}

static bool list_findings(struct call *call, struct error *error)
{
    if (!ask_run(call, "/findings", error)) {
        return false;
    }
    add_item(call->out, call->reply.root, "verdict profiled_ns");
    add_items(call, "code severity title detail action caution replayed_ns changes",
              limit_of(call, DEFAULT_FINDINGS));
    if (!ask_run(call, "/health", error)) {
        return false;
    }
    JSON_TREE_EACH(issue, json_tree_get(call->reply.root, "issues")) {
        if (!text_is(text_of(string_of(issue, "severity")), "info")) {
            buffer_format(call->out, "About the profile: %s\n", string_of(issue, "message"));
        }
    }
    return true;
}

static bool list_plan(struct call *call, struct error *error)
{
    if (!ask_run(call, "/plan", error)) {
        return false;
    }
    add_item(call->out, call->reply.root, "steps_ns steps includes_waiting is_uncertain is_sample");
    add_items(call, "title predicted_steps_ns is_ideal changes", DEFAULT_ROWS);
    return true;
}

static void add_row(struct buffer *out, const struct json_node *row)
{
    struct json_writer json = {.out = out};
    json_open_array(&json, NULL);
    JSON_TREE_EACH(cell, row) {
        if (json_tree_text(cell).size > MAX_CELL_BYTES) {
            char *start = memory_format("%.*s...", MAX_CELL_BYTES, cell->data);
            json_write_string(&json, NULL, start);
            free(start);
        } else {
            json_write_node(&json, NULL, cell);
        }
    }
    json_close_array(&json);
    buffer_add_char(out, '\n');
}

static bool select_rows(struct call *call, struct text statement, int64_t limit,
                        struct error *error)
{
    statement = text_trim(statement);
    statement.size -= text_ends_with(statement, ";");
    char *bounded =
        memory_format("SELECT * FROM (%.*s\n) LIMIT %" PRId64, TEXT_ARGS(statement), limit + 1);
    struct json_writer json = {.out = &call->body};
    json_open_object(&json, NULL);
    json_write_string(&json, "sql", bounded);
    json_close_object(&json);
    free(bounded);
    if (!ask_run(call, "/sql", error)) {
        char *place = strstr(error->message, ", at byte "); /* It would count what was added. */
        if (place) {
            *place = '\0';
        }
        return false;
    }
    add_row(call->out, json_tree_get(call->reply.root, "columns"));
    JSON_TREE_EACH(row, json_tree_get(call->reply.root, "rows")) {
        if (limit-- > 0) {
            add_row(call->out, row);
        } else {
            buffer_add_string(call->out, "There are more rows.\n");
        }
    }
    return true;
}

static bool run_sql(struct call *call, struct error *error)
{
    return select_rows(call, text_of(string_of(call->arguments, "sql")),
                       limit_of(call, DEFAULT_ROWS), error);
}

static bool show_table(struct call *call, struct error *error)
{
    const char *name = string_of(call->arguments, "name");
    buffer_add_string(&call->path, "/sql/tables");
    if (!ask(call, error)) {
        return false;
    }
    JSON_TREE_EACH(table, json_tree_get(call->reply.root, "items")) {
        bool is_wanted = name && text_is(text_of(string_of(table, "name")), name);
        if (!name || is_wanted) {
            buffer_format(call->out, "%s: %s\n", string_of(table, "name"),
                          string_of(table, "description"));
        }
        if (is_wanted) {
            const struct json_node *meaning =
                json_tree_first(json_tree_get(table, "column_descriptions"));
            JSON_TREE_EACH(column, json_tree_get(table, "columns")) {
                buffer_format(call->out, "  %s: %s\n", json_tree_string(column, ""),
                              json_tree_string(meaning, ""));
                meaning = json_tree_next(meaning);
            }
            char *statement = memory_format("SELECT * FROM \"%s\"", name);
            bool done =
                select_rows(call, text_of(statement), limit_of(call, DEFAULT_FINDINGS), error);
            free(statement);
            return done;
        }
    }
    return !name || FAIL(error, "not_found",
                         "there is no table %s; with no name, this tool lists them", name);
}

static bool predict(struct call *call, struct error *error)
{
    struct json_writer json = {.out = &call->body};
    json_open_object(&json, NULL);
    json_write_node(&json, "changes", json_tree_get(call->arguments, "changes"));
    json_close_object(&json);
    if (!ask_run(call, "/what-if", error)) {
        return false;
    }
    report_add_what_if(call->reply.root, call->out);
    return true;
}

static bool compare(struct call *call, struct error *error)
{
    const char *run;
    if (!find_run(call, &run, error)) {
        return false;
    }
    buffer_add_string(&call->path, "/compare");
    client_add_query(&call->path, "run", run);
    client_add_query(&call->path, "baseline", string_of(call->arguments, "baseline"));
    if (!ask(call, error)) {
        return false;
    }
    comparison_report_text(call->reply.root, call->out);
    return true;
}

bool mcp_tools_open(struct mcp_tools *tools, const char *path, struct error *error)
{
    char *real = realpath(path, NULL);
    if (!real) {
        return FAIL_ERRNO(error, "cannot read %s", path);
    }
    struct call call = {tools};
    struct json_writer json = {.out = &call.body};
    json_open_object(&json, NULL);
    json_write_string(&json, "path", real);
    json_close_object(&json);
    buffer_add_string(&call.path, "/imports");
    bool done = ask(&call, error);
    if (done) {
        snprintf(tools->latest_run, sizeof tools->latest_run, "%.*s",
                 TEXT_ARGS(text_of(string_of(call.reply.root, "id"))));
    }
    json_tree_free(&call.reply);
    buffer_free(&call.path);
    buffer_free(&call.body);
    free(real);
    return done;
}

static bool open_profile(struct call *call, struct error *error)
{
    struct mcp_tools before = *call->tools;
    if (!mcp_tools_open(call->tools, string_of(call->arguments, "path"), error)) {
        return false;
    }
    if (!ask_run(call, "/findings?limit=1", error)) {
        if (!error_is(error, "not_ready")) {
            *call->tools = before; /* What cannot be read is no default for later calls. */
        }
        return false;
    }
    buffer_format(call->out, "Opened as run %s.\n", call->tools->latest_run);
    add_item(call->out, call->reply.root, "verdict");
    return true;
}

struct parameter {
    const char *name;
    const char *type; /* Of JSON Schema. An array holds objects. */
    const char *description;
    bool is_required;
};

#define RUN                                                                                        \
    {                                                                                              \
        "run", "string", "A run's id. By default the profile that was opened last, if any."        \
    }
#define LIMIT                                                                                      \
    {                                                                                              \
        "limit", "integer", "The most rows to give, up to 200."                                    \
    }

static const struct tool {
    const char *name;
    bool (*run)(struct call *call, struct error *error);
    const char *description;
    struct parameter parameters[4]; /* Up to one with no name. */
} all_tools[] = {
    {"open",
     open_profile,
     "Analyse a profile on this machine as it is now, and give its run's id. Earlier runs stay, so "
     "after a fix open the new profile and compare.",
     {{"path", "string", "A folder, an archive or a trace file.", true}}},
    {"runs",
     list_runs,
     "List the analysed profiles, newest first.",
     {{"search", "string", "Text in the name or labels."}, LIMIT}},
    {"findings",
     list_findings,
     "Start here. The verdict and what slows the job, largest gain first, with what to change. "
     "replayed_ns is the predicted saving out of profiled_ns.",
     {RUN, LIMIT}},
    {"plan",
     list_plan,
     "The fixes in the order in which they pay, each with the time that is predicted after it and "
     "all before it. Times cover all `steps`.",
     {RUN}},
    {"table",
     show_table,
     "With no name, list the tables of results. With one, explain its columns and give its first "
     "rows.",
     {{"name", "string", "Such as kernel_name, idle_culprit or path_name."}, RUN, LIMIT}},
    {"sql",
     run_sql,
     "Run one SQLite SELECT over the tables. Times are nanoseconds. Ids count within a capture, so "
     "join on `capture` too.",
     {{"sql", "string", "The statement.", true}, RUN, LIMIT}},
    {"what_if",
     predict,
     "Predict the step time after changes by replaying the job, and say what limits it next.",
     {{"changes", "array",
       "Such as [{\"target\":\"kernels\",\"name\":\"*MatMul*\",\"factor\":0.5}], or a finding's "
       "`changes`. Targets: kernels, copies, communication, host, gaps, pipeline. Selectors: "
       "ranks, "
       "name, type, category, phase, layer, module, group, activity. Give one action: factor, "
       "duration_ns, like_peers, overlap, fuse, remove or micro_batches.",
       true},
      RUN}},
    {"compare",
     compare,
     "Tell whether a run is faster or slower than another, and where.",
     {{"baseline", "string", "The earlier run's id, or a baseline's name.", true}, RUN}},
};

static bool is_offered(const struct mcp_tools *tools, const struct tool *tool)
{
    return tools->is_local || tool->run != open_profile;
}

static void write_schema(const struct tool *tool, struct json_writer *json)
{
    json_open_object(json, "inputSchema");
    json_write_string(json, "type", "object");
    json_write_bool(json, "additionalProperties", false);
    json_open_object(json, "properties");
    for (const struct parameter *parameter = tool->parameters; parameter->name; parameter++) {
        json_open_object(json, parameter->name);
        json_write_string(json, "type", parameter->type);
        json_write_string(json, "description", parameter->description);
        if (strcmp(parameter->type, "array") == 0) {
            json_write_raw(json, "items", text_of("{\"type\":\"object\"}"));
        }
        json_close_object(json);
    }
    json_close_object(json);
    json_open_array(json, "required");
    for (const struct parameter *parameter = tool->parameters; parameter->is_required;
         parameter++) {
        json_write_string(json, NULL, parameter->name);
    }
    json_close_array(json);
    json_close_object(json);
}

void mcp_tools_describe(const struct mcp_tools *tools, struct json_writer *json)
{
    for (const struct tool *tool = all_tools; tool < all_tools + COUNT_OF(all_tools); tool++) {
        if (is_offered(tools, tool)) {
            json_open_object(json, NULL);
            json_write_string(json, "name", tool->name);
            json_write_string(json, "description", tool->description);
            write_schema(tool, json);
            json_write_raw(json, "annotations", text_of("{\"readOnlyHint\":true}"));
            json_close_object(json);
        }
    }
}

static bool check_arguments(const struct tool *tool, const struct json_node *arguments,
                            struct error *error)
{
    static const char *const types[] = {
        [JSON_KIND_STRING] = "string", [JSON_KIND_NUMBER] = "integer", [JSON_KIND_ARRAY] = "array"};
    JSON_TREE_EACH(given, arguments) {
        const struct parameter *parameter = tool->parameters;
        struct buffer names = {0};
        for (; parameter->name && !text_is(text_of(given->key), parameter->name); parameter++) {
            buffer_format(&names, "%s`%s`", names.size ? ", " : "", parameter->name);
        }
        size_t kind = json_tree_kind(given);
        bool fits =
            parameter->name
                ? kind == JSON_KIND_NULL ||
                      (kind < COUNT_OF(types) && text_is(text_of(types[kind]), parameter->type)) ||
                      FAIL(error, "usage", "`%s` must be of the type %s", parameter->name,
                           parameter->type)
                : FAIL(error, "usage", "%s has no argument `%.80s`; it takes %s", tool->name,
                       given->key ? given->key : "", buffer_string(&names));
        buffer_free(&names);
        if (!fits) {
            return false;
        }
    }
    for (const struct parameter *parameter = tool->parameters; parameter->is_required;
         parameter++) {
        const struct json_node *given = json_tree_get(arguments, parameter->name);
        if (!given || json_tree_kind(given) == JSON_KIND_NULL) {
            return FAIL(error, "usage", "%s needs `%s`", tool->name, parameter->name);
        }
    }
    return true;
}

bool mcp_tools_call(struct mcp_tools *tools, const char *name, const struct json_node *arguments,
                    struct buffer *out, struct error *error)
{
    for (const struct tool *tool = all_tools; tool < all_tools + COUNT_OF(all_tools); tool++) {
        if (is_offered(tools, tool) && strcmp(tool->name, name) == 0) {
            struct call call = {tools, arguments, out};
            bool done = check_arguments(tool, arguments, error) && tool->run(&call, error);
            json_tree_free(&call.reply);
            buffer_free(&call.path);
            buffer_free(&call.body);
            return done;
        }
    }
    return FAIL(error, "no_tool", "there is no tool named %s", name);
}

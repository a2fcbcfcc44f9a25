/* Runs: making one from a body, listing, changing, analysing again and deleting. */
#include "kit/expectation.h"
#include "kit/kit.h"
#include "kit/run_form.h"
#include "npuscope/base/file.h"
#include "npuscope/http/form.h"
#include "npuscope/jobs/intake.h"
#include "npuscope/jobs/unpack.h"

struct new_run {
    struct intake *intake;
    bool waits;
    char *last_path; /* Of a form. */
    size_t file_count;
};

static bool read_file_name(struct request *request, const char **file_name, struct error *error)
{
    const char *given = query_string(request, "filename");
    char *clean;
    if (!given) {
        return true;
    }
    if (!unpack_clean_path(text_of(path_name(given)), &clean, error)) {
        return FAIL_IN(error, "`filename`");
    }
    *file_name = arena_copy(request_arena(request), text_of(path_name(clean)));
    free(clean);
    return true;
}

static bool take_body(void *context, struct text piece, struct error *error)
{
    return intake_write(((struct new_run *)context)->intake, piece, error);
}

static bool start_file(void *context, const char *file_name, struct error *error)
{
    struct new_run *run = context;
    char *path;
    if (!unpack_clean_path(text_of(file_name), &path, error)) {
        return false;
    }
    free(run->last_path);
    run->last_path = path;
    run->file_count++;
    return intake_start_file(run->intake, path, error);
}

static void release_run(void *context)
{
    struct new_run *run = context;
    intake_free(run->intake);
    free(run->last_path);
}

static bool begin_run(struct request *request, struct error *error)
{
    struct new_run *run = arena_new(request_arena(request), 1, sizeof *run);
    const char *file_name = NULL;
    if (!read_file_name(request, &file_name, error)) {
        return false;
    }
    struct run_draft draft = {.name = file_name};
    if (!draft_from_query(request, &draft, error) ||
        !query_flag(request, "wait", &run->waits, error) ||
        !intake_begin(request_context(request), &draft, file_name, request_claimed_bytes(request),
                      &run->intake, error)) {
        return false;
    }
    request_defer(request, release_run, run);
    if (!form_stream(request, (struct form_reader){start_file, take_body, run})) {
        request_stream_body(request, take_body, run);
    }
    return true;
}

/* A form's fields have joined the query by now, so that is read again. */
static bool finish_body(struct request *request, struct new_run **finished, struct error *error)
{
    void *context = request_body_context(request);
    bool is_form = form_is_streamed(request);
    if (is_form && !form_finish(request, &context, error)) {
        return false;
    }
    struct new_run *run = *finished = context;
    if (!is_form) {
        return true;
    }
    struct run_draft draft = {.name = run->file_count == 1 ? path_name(run->last_path) : NULL};
    if (!draft_from_query(request, &draft, error)) {
        return false;
    }
    intake_describe(run->intake, &draft);
    return query_flag(request, "wait", &run->waits, error);
}

static bool post_run(struct request *request, struct error *error)
{
    struct new_run *run;
    char id[RUN_ID_SIZE];
    if (!finish_body(request, &run, error) || !intake_commit(run->intake, id, error) ||
        !reply_queued_run(request, id, run->waits, error)) {
        return false;
    }
    /* Relative, so that it is right behind any proxy. */
    reply_header(request, "Location", arena_format(request_arena(request), "runs/%s", id));
    return true;
}

/* The columns below are for filters, order and CSV. An item is what run_write_members() says. */

STRING_CELL(id_cell, struct run_record, id)
STRING_CELL(name_cell, struct run_record, draft.name)
STRING_CELL(labels_cell, struct run_record, draft.labels)
STRING_CELL(error_cell, struct run_record, error_code)
STRING_CELL(baselines_cell, struct run_record, baselines)

static const struct column columns[] = {
    COLUMN_COMPUTED("id", COLUMN_STRING, id_cell, "It never changes."),
    COLUMN_COMPUTED("name", COLUMN_STRING, name_cell, "For people."),
    COLUMN_COMPUTED("labels", COLUMN_STRING | OR_NULL, labels_cell,
                    "Its keys and values, as text."),
    COLUMN_COMPUTED("baselines", COLUMN_STRING | OR_NULL, baselines_cell,
                    "The names that stand for it, as text."),
    COLUMN_AS("kept", struct run_record, is_kept, COLUMN_FLAG, "Retention never deletes it."),
    COLUMN(struct run_record, note_count, COLUMN_INTEGER, "How many notes it has."),
    COLUMN(struct run_record, created_ns, COLUMN_INSTANT, "When it was made."),
    COLUMN(struct run_record, revision, COLUMN_INTEGER, "0 until the first is published."),
    COLUMN_NAMED(struct run_record, state, run_state_names, "How far its analysis is."),
    COLUMN_COMPUTED("error_code", COLUMN_STRING | OR_NULL, error_cell,
                    "Why its last analysis came to nothing."),
    COLUMN_AS("size_bytes", struct run_record, summary.size_bytes, COLUMN_INTEGER,
              "On disk, originals and results."),
    COLUMN_AS("capture_count", struct run_record, summary.capture_count, COLUMN_INTEGER,
              "How many captures it has."),
    COLUMN_AS("rank_count", struct run_record, summary.rank_count, COLUMN_INTEGER,
              "How many ranks it has."),
};

static const struct table listing_table =
    TABLE("runs", struct run_record, columns, "RunRow", "One profiled job.");

/* A search with an = in it is for a label as people write it, not as its column holds it. */
static const char *label_search(const struct request *request)
{
    const char *search = query_string(request, "q");
    return search && strchr(search, '=') ? search : NULL;
}

static bool is_wanted(const struct table_view *view, size_t index, const void *request)
{
    const char *search = label_search(request);
    return run_has_labels(table_row(view, index), request) &&
           (!search || run_mentions(table_row(view, index), search));
}

static void write_run(const struct run_record *record, struct json_writer *json)
{
    json_open_object(json, NULL);
    run_write_members(record, json);
    json_close_object(json);
}

static void write_row(const struct table_view *view, size_t index, struct json_writer *json,
                      const void *context)
{
    (void)context;
    write_run(table_row(view, index), json);
}

static bool list_runs(struct request *request, struct error *error)
{
    static const char *const search_parameter[] = {"q", NULL};
    run_record_list records = {0};
    bool listed = runs_list(request_context(request), request_arena(request), &records, error);
    request_defer(request, bulk_free, records.items);
    struct list_options options = {
        .own_parameters = label_search(request) ? search_parameter : NULL,
        .keep = query_string(request, "label") || label_search(request) ? is_wanted : NULL,
        .write_item = write_row,
        .context = request,
    };
    return listed &&
           reply_list(request, (struct table_view){&listing_table, records.items, records.count},
                      &options, error);
}

static bool get_run(struct request *request, struct error *error)
{
    struct run_record record;
    const char *id;
    if (!request_run_id(request, &id, error) ||
        !runs_find(request_context(request), id, request_arena(request), &record, error)) {
        return false;
    }
    write_run(&record, reply_json(request));
    return true;
}

static void write_members(const void *record, struct json_writer *json)
{
    run_write_members(record, json);
}

static bool patch_run(struct request *request, struct error *error)
{
    static const char *const keys[] = {"name", "labels", "kept", "if", NULL};
    struct precondition precondition;
    const struct json_node *body;
    struct run_draft change = {0};
    return request_json(request, &body, error) &&
           draft_from_body(request, body, keys, &change, error) &&
           expectation_read(request, write_members, &precondition, error) &&
           runs_edit(request_context(request), request_segment(request, "run"), &change,
                     precondition, error) &&
           get_run(request, error);
}

static bool delete_run(struct request *request, struct error *error)
{
    struct precondition precondition;
    return expectation_read(request, write_members, &precondition, error) &&
           runs_delete(request_context(request), request_segment(request, "run"), precondition,
                       error);
}

static bool post_analysis(struct request *request, struct error *error)
{
    static const char *const keys[] = {"settings", "soc", "if", NULL};
    struct precondition precondition;
    const char *id = request_segment(request, "run");
    const struct json_node *body;
    struct run_draft change = {0};
    bool waits = false;
    return query_flag(request, "wait", &waits, error) && request_json(request, &body, error) &&
           draft_from_query(request, &change, error) &&
           (json_tree_get(body, "settings") ? draft_from_body(request, body, keys, &change, error)
                                            : draft_from_settings(request, body, &change, error)) &&
           expectation_read(request, write_members, &precondition, error) &&
           runs_analyse(request_context(request), id, change.settings, precondition, error) &&
           reply_queued_run(request, id, waits, error);
}

static bool post_cancellation(struct request *request, struct error *error)
{
    return runs_cancel(request_context(request), request_segment(request, "run"), error) &&
           get_run(request, error);
}

const struct route runs_routes[] = {
    LIST_ROUTE("/runs", list_runs, "runs", &listing_table, "List the runs, newest first",
               .description =
                   "`q` also searches the labels, also as `key=value`, and the baselines.",
               .parameters = "with_labels", .item = "Run"),
    {"POST", "/runs", ACCESS_EDITOR, post_run, begin_run},
    {"GET", RUN_PATH, ACCESS_VIEWER, get_run},
    {"PATCH", RUN_PATH, ACCESS_EDITOR, patch_run},
    {"DELETE", RUN_PATH, ACCESS_EDITOR, delete_run},
    {"POST", RUN_PATH "/analyses", ACCESS_EDITOR, post_analysis},
    {"POST", RUN_PATH "/cancel", ACCESS_EDITOR, post_cancellation},
    {0},
};

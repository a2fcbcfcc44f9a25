/* Notes on a run, each pinned to a view of it. */
#include "kit/expectation.h"
#include "kit/kit.h"
#include "npuscope/http/caller.h"
#include "npuscope/jobs/organise.h"

#define NOTE_PATH RUN_PATH "/notes/{note}"

enum {
    MAX_TEXT_BYTES = 10000,
    MAX_VIEW_BYTES = 16000
};

STRING_CELL(text_cell, struct note_record, text)
STRING_CELL(view_cell, struct note_record, view)
STRING_CELL(author_cell, struct note_record, author)

static const struct column columns[] = {
    COLUMN(struct note_record, id, COLUMN_INTEGER, "Never used twice."),
    COLUMN_COMPUTED("text", COLUMN_STRING, text_cell, "Plain text."),
    COLUMN_COMPUTED("view", COLUMN_STRING | OR_NULL, view_cell,
                    "What follows `#/runs/ID/` in the viewer's address; null for the whole run."),
    COLUMN_COMPUTED("author", COLUMN_STRING | OR_NULL, author_cell,
                    "The name of the token that added it."),
    COLUMN(struct note_record, created_ns, COLUMN_INSTANT, "When it was added."),
    COLUMN(struct note_record, edited_ns, COLUMN_INSTANT | OR_NULL, "When it was last changed."),
};

static const struct table note_table =
    TABLE("notes", struct note_record, columns, "Note", "A remark on a run, or on a view of it.");

static bool list_notes(struct request *request, struct error *error)
{
    const char *run;
    note_record_list records = {0};
    bool listed =
        request_run_id(request, &run, error) &&
        notes_list(request_context(request), run, request_arena(request), &records, error);
    request_defer(request, bulk_free, records.items);
    return listed &&
           reply_list(request, (struct table_view){&note_table, records.items, records.count}, NULL,
                      error);
}

static bool check_text(const char *text, struct error *error)
{
    return (text_trim(text_of(text)).size > 0 && strlen(text) <= MAX_TEXT_BYTES) ||
           FAIL(error, "bad_body", "`text` must be text of 1 to %d bytes", MAX_TEXT_BYTES);
}

/* The viewer puts it after the run's own address, so it cannot lead anywhere else. */
static bool check_view(const char *view, struct error *error)
{
    return (view && strlen(view) <= MAX_VIEW_BYTES &&
            strspn(view, "abcdefghijklmnopqrstuvwxyz_-") == strcspn(view, "?")) ||
           FAIL(
               error, "bad_body",
               "`view` must be a page and its query, such as timeline?slice=7, in at most %d bytes",
               MAX_VIEW_BYTES);
}

static bool read_member(const struct json_node *member, struct note_record *note,
                        struct error *error)
{
    const char *value = json_tree_string(member, NULL);
    if (strcmp(member->key, "text") == 0) {
        note->text = value;
        return check_text(value, error);
    }
    if (strcmp(member->key, "view") == 0) {
        note->view = json_tree_kind(member) == JSON_KIND_NULL ? "" : value;
        return check_view(note->view, error);
    }
    return (note->id && strcmp(member->key, "if") == 0) ||
           FAIL(error, "bad_body", "the body can have `text` and `view`, but not `%.80s`",
                member->key);
}

static bool read_note(struct request *request, struct note_record *note, struct error *error)
{
    const struct json_node *body;
    if (!request_run_id(request, &note->run, error) || !request_json(request, &body, error)) {
        return false;
    }
    JSON_TREE_EACH(member, body) {
        if (!read_member(member, note, error)) {
            return false;
        }
    }
    return true;
}

static bool post_note(struct request *request, struct error *error)
{
    struct note_record note = {.author = request_caller(request)->name};
    if (!read_note(request, &note, error) || !check_text(note.text, error) ||
        !notes_add(request_context(request), &note, request_arena(request), error)) {
        return false;
    }
    reply_status(request, 201);
    reply_row(request, &note_table, &note);
    return true;
}

static int64_t note_id(const struct request *request)
{
    int64_t id;
    return number_parse_integer(text_of(request_segment(request, "note")), &id) ? id : NO_VALUE;
}

static void write_members(const void *record, struct json_writer *json)
{
    table_write_members(&(struct table_view){&note_table, record, 1}, 0, json);
}

static bool patch_note(struct request *request, struct error *error)
{
    struct note_record note = {note_id(request)};
    struct precondition precondition;
    if (!read_note(request, &note, error) ||
        !expectation_read(request, write_members, &precondition, error) ||
        !notes_edit(request_context(request), &note, precondition, request_arena(request), error)) {
        return false;
    }
    reply_row(request, &note_table, &note);
    return true;
}

static bool delete_note(struct request *request, struct error *error)
{
    const char *run;
    struct precondition precondition;
    return request_run_id(request, &run, error) &&
           expectation_read(request, write_members, &precondition, error) &&
           notes_remove(request_context(request), run, note_id(request), precondition, error);
}

const struct route notes_routes[] = {
    LIST_ROUTE(RUN_PATH "/notes", list_notes, "notes", &note_table,
               "List a run's notes, oldest first"),
    {"POST", RUN_PATH "/notes", ACCESS_EDITOR, post_note},
    {"PATCH", NOTE_PATH, ACCESS_EDITOR, patch_note},
    {"DELETE", NOTE_PATH, ACCESS_EDITOR, delete_note},
    {0},
};

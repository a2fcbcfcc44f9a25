/* The record of changes. Every handler runs through api_handle(), so a new route that needs an
 * editor or an admin is recorded without doing anything for it. */
#include "kit/kit.h"
#include "npuscope/api/api.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/catalog/change_record.h"
#include "npuscope/http/caller.h"
#include "npuscope/http/problem.h"
#include "npuscope/jobs/service.h"

enum {
    MAX_DETAIL_BYTES = 1000,
    MAX_LISTED_CHANGES = 100000
};

/* The pieces of an upload are left out: its start and its completion tell the story. */
static bool is_recorded(const struct route *route)
{
    return route->access <= ACCESS_EDITOR && strcmp(route->method, "GET") != 0 &&
           !(route->begin && strcmp(route->method, "PUT") == 0);
}

static void name_run(struct request *request, const char *id, struct change_record *change)
{
    struct run_record record;
    struct error unknown;
    if (id && runs_find(request_context(request), id, request_arena(request), &record, &unknown)) {
        change->run = record.id;
        change->run_name = record.draft.name;
    }
}

static struct change_record describe(struct request *request, const struct route *route)
{
    struct arena *arena = request_arena(request);
    struct text body = text_trim(request_body(request));
    struct change_record change = {
        .who = request_caller(request)->name,
        .address = request_caller(request)->address,
        .action = arena_format(arena, "%s %.500s", route->method, request_api_path(request)),
    };
    struct buffer detail = {0}; /* The cut may fall inside a character. */
    body.size = body.size < MAX_DETAIL_BYTES ? body.size : MAX_DETAIL_BYTES;
    buffer_add_utf8(&detail, body);
    change.detail = detail.size > 0 ? arena_copy(arena, buffer_text(&detail)) : NULL;
    buffer_free(&detail);
    name_run(request, request_segment(request, "run"), &change);
    name_run(request, request_segment(request, "upload"), &change);
    return change;
}

bool api_handle(struct request *request, struct error *error)
{
    const struct route *route = request_route(request);
    if (!is_recorded(route)) {
        return route->handle(request, error);
    }
    struct change_record change = describe(request, route);
    bool handled = route->handle(request, error);
    change.status = handled ? reply_current_status(request) : problem_status(error);
    const char *location = reply_current_header(request, "Location");
    if (!change.run && location) {
        name_run(request, path_name(location), &change);
    }

    /* The change stands if this fails: a full disk must not stop the deletion that cures it. */
    struct catalog *catalog = service_writer(request_context(request));
    struct error lost;
    catalog_begin(catalog);
    change_record_add(catalog, &change);
    if (!catalog_commit(catalog, &lost)) {
        log_line("%s by %s could not be recorded: %s", change.action,
                 change.who ? change.who : change.address, lost.message);
    }
    return handled;
}

STRING_CELL(who_cell, struct change_record, who)
STRING_CELL(address_cell, struct change_record, address)
STRING_CELL(action_cell, struct change_record, action)
STRING_CELL(detail_cell, struct change_record, detail)
STRING_CELL(run_cell, struct change_record, run)
STRING_CELL(run_name_cell, struct change_record, run_name)

static const struct column columns[] = {
    COLUMN(struct change_record, time_ns, COLUMN_INSTANT, "When it was made."),
    COLUMN_COMPUTED("who", COLUMN_STRING | OR_NULL, who_cell,
                    "A token's name, or `local:ACCOUNT` for a command run on the server."),
    COLUMN_COMPUTED("address", COLUMN_STRING | OR_NULL, address_cell,
                    "Where the connection came from."),
    COLUMN_COMPUTED("action", COLUMN_STRING, action_cell, "The method and path, or the command."),
    COLUMN_COMPUTED("detail", COLUMN_STRING | OR_NULL, detail_cell,
                    "The first 1000 bytes of a JSON body."),
    COLUMN_COMPUTED("run", COLUMN_STRING | OR_NULL, run_cell,
                    "The id of the run that it concerns."),
    COLUMN_COMPUTED("run_name", COLUMN_STRING | OR_NULL, run_name_cell,
                    "As it was before the change."),
    COLUMN(struct change_record, status, COLUMN_INTEGER | OR_NULL, "The status of the reply."),
};

static const struct table changes_table =
    TABLE("changes", struct change_record, columns, "RecordedChange",
          "Something that somebody changed or deleted.");

static bool list_changes(struct request *request, struct error *error)
{
    struct catalog *catalog = service_reader(request_context(request));
    change_record_list changes = {0};
    catalog_begin(catalog);
    change_record_list_newest(catalog, MAX_LISTED_CHANGES, request_arena(request), &changes);
    request_defer(request, bulk_free, changes.items);
    return catalog_commit(catalog, error) &&
           reply_list(request, (struct table_view){&changes_table, changes.items, changes.count},
                      NULL, error);
}

const struct route changes_routes[] = {
    {"GET", "/changes", ACCESS_ADMIN, list_changes,
     .list = &(const struct list){"access", &changes_table, "See who changed or deleted what",
                                  "The newest 100,000 changes, newest first."}},
    {0},
};

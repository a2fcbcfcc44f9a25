/* Originals: a run's files back out as a zip, and in from a folder of the server's own machine. */
#include "npuscope/jobs/originals.h"

#include "kit/kit.h"
#include "kit/run_form.h"
#include "npuscope/base/log.h"
#include "npuscope/jobs/intake.h"

static enum pull_result pull_zip(void *originals, struct buffer *out)
{
    struct error error;
    bool has_ended;
    if (!originals_read(originals, out, &has_ended, &error)) {
        log_line("a download was cut off: %s", error.message);
        return PULL_FAILED;
    }
    return has_ended ? PULL_DONE : PULL_MORE;
}

static void release_originals(void *originals)
{
    originals_free(originals);
}

static bool get_originals(struct request *request, struct error *error)
{
    struct service *service = request_context(request);
    const char *id;
    struct run_record run;
    struct originals *originals;
    if (!request_run_id(request, &id, error) ||
        !runs_find(service, id, request_arena(request), &run, error) ||
        !originals_open(service, &run, query_string(request, "path"), &originals, error)) {
        return false;
    }
    request_defer(request, release_originals, originals);
    reply_stream(request, "application/zip", pull_zip, originals);
    reply_download(request, arena_format(request_arena(request), "%s.zip", run.draft.name));
    return true;
}

static bool post_import(struct request *request, struct error *error)
{
    static const char *const keys[] = {"path", "name", "labels", "soc", "settings", NULL};
    const struct json_node *body;
    struct run_draft draft = {0};
    bool waits = false;
    if (!query_flag(request, "wait", &waits, error) || !request_json(request, &body, error) ||
        !draft_from_body(request, body, keys, &draft, error)) {
        return false;
    }
    const char *path = json_tree_string(json_tree_get(body, "path"), "");
    char id[RUN_ID_SIZE];
    return (*path == '/' || FAIL(error, "bad_body", "`path` must be an absolute path")) &&
           intake_import_allowed(request_context(request), path, &draft, id, error) &&
           reply_queued_run(request, id, waits, error);
}

const struct route originals_routes[] = {
    {"GET", RUN_PATH "/originals.zip", ACCESS_VIEWER, get_originals},
    {"POST", "/imports", ACCESS_ADMIN, post_import},
    {0},
};

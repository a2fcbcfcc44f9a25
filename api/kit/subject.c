/* The run and capture that a request is about. */
#include "kit.h"
#include "npuscope/jobs/organise.h"

static void release_revision(void *revision)
{
    revision_release(revision);
}

bool request_run_id(struct request *request, const char **id, struct error *error)
{
    return baselines_resolve(request_context(request), request_segment(request, "run"),
                             request_arena(request), id, error);
}

bool request_run_by_id(struct request *request, const char *id, const struct run **run,
                       struct error *error)
{
    struct revision *revision;
    if (!baselines_resolve(request_context(request), id, request_arena(request), &id, error) ||
        !revision_acquire(request_context(request), id, &revision, error)) {
        return false;
    }
    request_defer(request, release_revision, revision);
    *run = revision_run(revision);
    return true;
}

bool request_run(struct request *request, const struct run **run, struct error *error)
{
    return request_run_by_id(request, request_segment(request, "run"), run, error);
}

bool request_capture_index(struct request *request, const struct run **run, size_t *index,
                           struct error *error)
{
    const char *id = request_segment(request, "capture");
    if (!request_run(request, run, error)) {
        return false;
    }
    *index = run_find_capture(*run, id);
    return *index != NO_INDEX ||
           FAIL(error, "not_found",
                "the run has no capture \"%.80s\"; GET /api/v1/runs/%s/captures lists them", id,
                request_segment(request, "run"));
}

bool request_capture(struct request *request, const struct capture **capture, struct error *error)
{
    const struct run *run;
    size_t index;
    return request_capture_index(request, &run, &index, error) &&
           (run_open_capture(run, index, capture, error) ||
            FAIL(error, "capture_failed", "this capture could not be read: %s", error->message));
}

bool request_language(struct request *request, enum language *language, struct error *error)
{
    int choice = LANGUAGE_ENGLISH;
    bool is_valid = query_choice(request, "lang", language_names, LANGUAGE_COUNT, &choice, error);
    *language = choice;
    return is_valid;
}

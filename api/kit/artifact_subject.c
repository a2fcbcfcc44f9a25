#include "artifact_subject.h"

static bool find_place(const struct run *run, const char *id, size_t *place, struct error *error)
{
    uint32_t index = run_find_capture(run, id);
    *place = index - run->captures.count;
    return (index != NO_INDEX && index >= run->captures.count) ||
           FAIL(error, "not_found", "the run has no artifact \"%s\"", id);
}

bool request_artifact_place(struct request *request, const struct run **run, size_t *place,
                            struct error *error)
{
    return request_run(request, run, error) &&
           find_place(*run, request_segment(request, "artifact"), place, error);
}

bool request_artifact(struct request *request, const char *kinds, struct artifact *artifact,
                      struct error *error)
{
    const struct run *run;
    return request_run(request, &run, error) &&
           find_artifact(run, request_segment(request, "artifact"), kinds, artifact, error);
}

bool find_artifact(const struct run *run, const char *id, const char *kinds,
                   struct artifact *artifact, struct error *error)
{
    size_t place;
    if (!find_place(run, id, &place, error)) {
        return false;
    }
    if (!artifact_open(run, place, artifact, error)) {
        return FAIL(error, "artifact_failed", "the artifact could not be read: %s", error->message);
    }
    for (struct text rest = text_of(kinds), kind; text_split(&rest, ',', &kind);) {
        if (text_is(kind, artifact->kind->name)) {
            return true;
        }
    }
    return FAIL(error, "not_found", "this route is for %s, and the artifact's kind is %s", kinds,
                artifact->kind->name);
}

static const char *find_option(const void *request, const char *name)
{
    return query_string(request, name);
}

struct artifact_query request_artifact_query(const struct request *request)
{
    return (struct artifact_query){find_option, request};
}

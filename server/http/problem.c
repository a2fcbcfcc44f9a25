/* The status of each error code. */
#include "npuscope/http/problem.h"

#include "npuscope/base/log.h"
#include "request_private.h"

struct problem_kind {
    const char *code;
    unsigned status;
    const char *detail; /* In place of a message that may name the server's own paths. */
};

static const struct problem_kind kinds[] = {
    {"bad_body", 400},
    {"bad_parameter", 400},
    {"bad_path", 400},
    {"bad_setting", 400},
    {"empty_upload", 400},
    {"bad_token", 401},
    {"unauthorized", 401},
    {"forbidden", 403},
    {"foreign_host", 403},
    {"foreign_origin", 403},
    {"import_not_allowed", 403},
    {"not_found", 404},
    {"method_not_allowed", 405},
    {"artifact_failed", 409},
    {"capture_failed", 409},
    {"file_busy", 409},
    {"not_ready", 409},
    {"offset_mismatch", 409},
    {"path_conflict", 409},
    {"run_failed", 409},
    {"run_incomplete", 409},
    {"stale", 409},
    {"upload_incomplete", 409},
    {"too_large", 413},
    {"too_many_files", 413},
    {"unsupported_encoding", 415},
    {"too_many_attempts", 429},
    {"catalog_error", 500, "the server could not use its catalogue; its log has the cause"},
    {"io_error", 500, "the server could not read or write a file; its log has the cause"},
    {"shutting_down", 503},
    {"store_damaged", 503},
    {"disk_full", 507,
     "the server's disk is full, or within --min-free-bytes of it; delete runs or free some space"},
};

/* The request was well formed, but cannot be met with this data. */
static const struct problem_kind other_kind = {NULL, 422};

static const struct problem_kind *kind_of(const struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (error_is(error, kinds[i].code)) {
            return &kinds[i];
        }
    }
    return &other_kind;
}

unsigned problem_status(const struct error *error)
{
    return kind_of(error)->status;
}

struct json_writer *problem_open(struct request *request, unsigned status, const char *code,
                                 const char *detail)
{
    reply_clear(request);
    reply_status(request, status);
    if (status == MHD_HTTP_UNAUTHORIZED) {
        reply_header(request, "WWW-Authenticate", "Bearer realm=\"npuscope\"");
    }
    reply_body(request, "application/problem+json");
    struct json_writer *json = &request->reply.json;
    json_open_object(json, NULL);
    json_write_string(json, "type", "about:blank");
    json_write_string(json, "title", MHD_get_reason_phrase_for(status));
    json_write_integer(json, "status", status);
    json_write_string(json, "code", code);
    json_write_string(json, "detail", detail);
    return json;
}

void problem_reply(struct request *request, const struct error *error)
{
    const struct problem_kind *kind = kind_of(error);
    if (kind->detail) {
        log_line("%s %s: %s", request->method, request->path, error->message);
    }
    json_close_object(problem_open(request, kind->status, error->code,
                                   kind->detail ? kind->detail : error->message));
}

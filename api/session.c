/* A browser's sign-in: it trades a token for a cookie that scripts cannot read. */
#include "kit/gate.h"
#include "kit/kit.h"
#include "npuscope/api/api.h"
#include "npuscope/jobs/service.h"

static void write_session(struct request *request)
{
    const struct caller *caller = request_caller(request);
    struct json_writer *json = reply_json(request);
    json_open_object(json, NULL);
    json_write_bool(json, "needs_token", request_needs_token(request));
    json_write_string(json, "name", caller->name);
    json_write_string(json, "role",
                      caller->access == ACCESS_PUBLIC ? NULL : access_names[caller->access]);
    json_write_bool(json, "is_from_proxy", caller->is_from_proxy);
    json_close_object(json);
}

static bool get_session(struct request *request, struct error *error)
{
    if (request_needs_token(request) && !api_identify(request, request_route(request), error)) {
        return false;
    }
    write_session(request);
    return true;
}

static bool post_session(struct request *request, struct error *error)
{
    const struct json_node *body;
    if (!request_json(request, &body, error)) {
        return false;
    }
    struct text token = text_trim(json_tree_text(json_tree_get(body, "token")));
    if (token.size == 0) {
        return FAIL(error, "bad_body", "the body must be {\"token\": \"...\"}");
    }
    if (request_needs_token(request)) {
        struct catalog *catalog = service_writer(request_context(request));
        char secret[SECRET_SIZE];
        if (!gate_accept_token(request, token, error)) {
            return false;
        }
        catalog_begin_urgent(catalog); /* Whoever is to delete runs has to sign in first. */
        session_record_add(catalog, request_caller(request)->name, secret);
        if (!catalog_commit(catalog, error)) {
            return false;
        }
        reply_session(request, secret, SESSION_SECONDS);
    }
    write_session(request);
    return true;
}

static bool delete_session(struct request *request, struct error *error)
{
    struct catalog *catalog = service_writer(request_context(request));
    catalog_begin(catalog);
    session_record_remove(catalog, request_session(request));
    reply_session(request, "", 0);
    return catalog_commit(catalog, error);
}

const struct route session_routes[] = {
    {"GET", "/session", ACCESS_PUBLIC, get_session},
    {"POST", "/session", ACCESS_PUBLIC, post_session},
    {"DELETE", "/session", ACCESS_VIEWER, delete_session},
    {0},
};

/* A request's own memory, and what a handler reads of it apart from the query. */
#include <poll.h>

#include "npuscope/base/number.h"
#include "request_private.h"

struct request *request_new(struct http_server *server, struct MHD_Connection *handle,
                            struct connection *connection, const char *method, const char *version)
{
    struct request *request = memory_new(1, sizeof *request);
    request->server = server;
    request->options = &server->options;
    request->handle = handle;
    request->connection = connection;
    request->method = arena_copy(&request->arena, text_of(method));
    request->is_http_1_0 = strcmp(version, MHD_HTTP_VERSION_1_0) == 0;
    request->path = request->api_path = "";
    request->caller.address = caller_address(request);
    request->caller.access = server->options.needs_token ? ACCESS_PUBLIC : ACCESS_ADMIN;
    request->reply.json.out = &request->reply.body;
    return request;
}

void request_free(struct request *request)
{
    if (!request) {
        return;
    }
    for (size_t i = request->deferred.count; i-- > 0;) {
        request->deferred.items[i].release(request->deferred.items[i].resource);
    }
    array_free(&request->deferred);
    array_free(&request->segments);
    array_free(&request->query);
    array_free(&request->reply.headers);
    buffer_free(&request->reply.body);
    buffer_free(&request->body);
    json_tree_free(&request->body_tree);
    arena_free(&request->arena);
    free(request);
}

const char *pair_find(const struct pair *pairs, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(pairs[i].name, name) == 0) {
            return pairs[i].value;
        }
    }
    return NULL;
}

const struct route *request_route(const struct request *request)
{
    return request->route;
}

const char *request_api_path(const struct request *request)
{
    return request->api_path;
}

const char *request_segment(const struct request *request, const char *name)
{
    return pair_find(request->segments.items, request->segments.count, name);
}

const char *request_header(const struct request *request, const char *name)
{
    return MHD_lookup_connection_value(request->handle, MHD_HEADER_KIND, name);
}

void *request_context(const struct request *request)
{
    return request->options->context;
}

struct arena *request_arena(struct request *request)
{
    return &request->arena;
}

void request_defer(struct request *request, void (*release)(void *resource), void *resource)
{
    array_add(&request->deferred, (struct deferred){release, resource});
}

bool request_is_abandoned(const struct request *request)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(request->handle, MHD_CONNECTION_INFO_CONNECTION_FD);
    struct pollfd socket = {.fd = info->connect_fd, .events = POLLRDHUP};
    return poll(&socket, 1, 0) > 0;
}

struct text request_body(const struct request *request)
{
    return buffer_text(&request->body);
}

bool request_json(struct request *request, const struct json_node **object, struct error *error)
{
    struct json_tree *tree = &request->body_tree;
    *object = NULL;
    if (text_trim(buffer_text(&request->body)).size == 0) {
        return true;
    }
    if (!tree->root && !json_tree_parse_within(buffer_text(&request->body),
                                               request->options->max_json_depth, tree, error)) {
        return FAIL(error, "bad_body", "the body must be a JSON object: %s", error->message);
    }
    if (json_tree_kind(tree->root) != JSON_KIND_OBJECT || tree->repairs.bad_text ||
        tree->repairs.non_finite) {
        return FAIL(error, "bad_body", "the body must be a valid JSON object in UTF-8");
    }
    *object = tree->root;
    return true;
}

void request_stream_body(struct request *request, body_taker take, void *context)
{
    request->take = take;
    request->take_context = context;
}

void *request_body_context(const struct request *request)
{
    return request->take_context;
}

int64_t request_claimed_bytes(const struct request *request)
{
    int64_t bytes;
    bool is_known =
        !request_header(request, "Transfer-Encoding") &&
        number_parse_integer(text_of(request_header(request, "Content-Length")), &bytes);
    return is_known ? bytes : NO_VALUE;
}

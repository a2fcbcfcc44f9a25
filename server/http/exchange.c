/* The life of a request under libmicrohttpd, which calls us once with the headers, once for each
 * piece of the body, and once at the end. A reply can only be given on the first or last call. */
#include <inttypes.h>

#include "npuscope/base/clock.h"
#include "npuscope/http/problem.h"
#include "npuscope/model/store.h"
#include "request_private.h"

enum {
    /* A client that sends all before it reads would miss a refusal, so we read on for a while. */
    MAX_DRAIN_BYTES = 1 << 30,
    MAX_DRAIN_SECONDS = 30
};

static bool check_encoding(const struct request *request, struct error *error)
{
    const char *transfer = request_header(request, "Transfer-Encoding");
    return !transfer || text_is_any_case(text_of(transfer), "chunked") ||
           FAIL(error, "unsupported_encoding", "the only Transfer-Encoding accepted is chunked");
}

static bool check_body_size(const struct request *request, int64_t size_bytes, struct error *error)
{
    return size_bytes <= request->options->max_body_bytes ||
           FAIL(error, "too_large",
                "the body is over the limit of %" PRId64 " bytes (--max-body-bytes)",
                request->options->max_body_bytes);
}

static bool begin(struct request *request, const char *url, struct error *error)
{
    if (!check_encoding(request, error) || !guard_check(request, error) ||
        !router_find(request, url, error) || !guard_admit(request, error) ||
        !query_collect(request, error)) {
        return false;
    }
    return request->route->begin ? request->route->begin(request, error)
                                 : check_body_size(request, request_claimed_bytes(request), error);
}

static bool take_piece(struct request *request, struct text piece, struct error *error)
{
    if (request->take) {
        return request->take(request->take_context, piece, error);
    }
    buffer_add_text(&request->body, piece);
    return check_body_size(request, (int64_t)request->body.size, error);
}

static void note_failure(struct request *request)
{
    request->has_failed = true;
    request->failed_at_ns = clock_steady_ns();
}

static bool should_refuse_at_once(const struct request *request)
{
    return text_is_any_case(text_of(request_header(request, "Expect")), "100-continue") ||
           request_claimed_bytes(request) > MAX_DRAIN_BYTES ||
           error_is(&request->error, "unsupported_encoding"); /* Such a body never ends. */
}

static bool handle(void *context, struct error *error)
{
    struct request *request = context;
    return request->options->handle(request, error);
}

/* A request that has met a damaged block is tried again, and then waits for the run's rebuild. */
static bool handle_guarded(struct request *request)
{
    if (store_guard(handle, request, &request->error)) {
        return true;
    }
    if (!error_is(&request->error, "store_damaged") || strcmp(request->method, "GET") != 0) {
        return false;
    }
    reply_clear(request);
    return store_guard(handle, request, &request->error);
}

static enum MHD_Result finish(struct request *request)
{
    if (request->has_failed || !handle_guarded(request)) {
        request->has_failed = true;
        problem_reply(request, &request->error);
    }
    return reply_send(request);
}

static enum MHD_Result start(struct request *request, const char *url)
{
    if (begin(request, url, &request->error)) {
        return MHD_YES;
    }
    note_failure(request);
    return should_refuse_at_once(request) ? finish(request) : MHD_YES;
}

static enum MHD_Result go_on(struct request *request, struct text piece)
{
    if (piece.size == 0) {
        return finish(request);
    }
    if (!request->has_failed && !take_piece(request, piece, &request->error)) {
        note_failure(request);
    }
    bool gives_up = request->has_failed &&
                    clock_steady_ns() - request->failed_at_ns > MAX_DRAIN_SECONDS * NS_PER_SECOND;
    return gives_up ? MHD_NO : MHD_YES;
}

static enum wait next_wait(const struct request *request)
{
    if (request->sent_status) {
        return WAIT_READING;
    }
    return request->take && !request->has_failed ? WAIT_UPLOAD : WAIT_BODY;
}

enum MHD_Result exchange_on_call(void *server, struct MHD_Connection *handle, const char *url,
                                 const char *method, const char *version, const char *data,
                                 size_t *size, void **state)
{
    struct connection *connection =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection_serve(connection)) {
        return MHD_NO;
    }
    bool is_first = !*state;
    if (is_first) {
        *state = request_new(server, handle, connection, method, version);
        traffic_begin(*state);
    }
    struct request *request = *state;
    enum MHD_Result result =
        is_first ? start(request, url) : go_on(request, (struct text){data, *size});
    connection_wait(connection, next_wait(request), *size);
    *size = 0;
    return result;
}

void exchange_on_end(void *server, struct MHD_Connection *handle, void **state,
                     enum MHD_RequestTerminationCode reason)
{
    (void)server, (void)handle, (void)reason;
    struct request *request = *state;
    if (!request) {
        return;
    }
    struct connection *connection = request->connection;
    if (!connection_serve(connection) && !request->has_failed) {
        error_set(&request->error, "too_slow", "the client kept the server waiting");
        note_failure(request); /* For the log. */
    }
    traffic_end(request);
    request_free(request);
    *state = NULL;
    connection_wait(connection, WAIT_HEADERS, 0);
}

/* Gathers a reply while the handler runs, and hands it to the library afterwards. */
#include <ctype.h>

#include "npuscope/base/log.h"
#include "npuscope/model/store.h"
#include "request_private.h"

enum {
    STREAM_BLOCK_BYTES = 64 << 10
};

/* The viewer has no inline script or style: its libraries style elements through the DOM. */
static const struct pair safety_headers[] = {
    {"Content-Security-Policy", "default-src 'self'; img-src 'self' data: blob:; "
                                "object-src 'none'; base-uri 'none'; form-action 'self'; "
                                "frame-ancestors 'self'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
};

struct buffer *reply_body(struct request *request, const char *content_type)
{
    request->reply.content_type = content_type;
    return &request->reply.body;
}

struct json_writer *reply_json(struct request *request)
{
    request->reply.content_type = CONTENT_JSON;
    return &request->reply.json;
}

void reply_stream(struct request *request, const char *content_type, reply_puller pull,
                  void *context)
{
    reply_body(request, content_type)->size = 0;
    request->reply.pull = pull;
    request->reply.pull_context = context;
}

void reply_status(struct request *request, unsigned status)
{
    request->reply.status = status;
}

void reply_header(struct request *request, const char *name, const char *value)
{
    array_add(&request->reply.headers,
              (struct pair){name, arena_copy(&request->arena, text_of(value))});
}

unsigned reply_current_status(const struct request *request)
{
    unsigned usual = request->reply.content_type ? MHD_HTTP_OK : MHD_HTTP_NO_CONTENT;
    return request->reply.status ? request->reply.status : usual;
}

const char *reply_current_header(const struct request *request, const char *name)
{
    return pair_find(request->reply.headers.items, request->reply.headers.count, name);
}

static bool is_plain(unsigned char c)
{
    return c < 0x80 && (isalnum(c) || c == '.' || c == '-' || c == '_');
}

/* RFC 6266: an ASCII name for every client, and the exact one where it differs. */
void reply_download(struct request *request, const char *file_name)
{
    struct buffer value = {0};
    bool is_exact = true;
    buffer_add_string(&value, "attachment; filename=\"");
    for (const char *at = file_name; *at; at++) {
        is_exact = is_exact && is_plain(*at);
        buffer_add_char(&value, is_plain(*at) ? *at : '_');
    }
    buffer_add_string(&value, is_exact ? "\"" : "\"; filename*=UTF-8''");
    for (const char *at = file_name; !is_exact && *at; at++) {
        buffer_format(&value, is_plain(*at) ? "%c" : "%%%02X", (unsigned char)*at);
    }
    reply_header(request, "Content-Disposition", buffer_string(&value));
    buffer_free(&value);
}

void reply_clear(struct request *request)
{
    struct reply *reply = &request->reply;
    size_t kept = 0;
    for (size_t i = 0; i < reply->headers.count; i++) {
        const char *name = reply->headers.items[i].name;
        if (strcmp(name, "Allow") == 0 || strcmp(name, "Retry-After") == 0) {
            reply->headers.items[kept++] = reply->headers.items[i];
        }
    }
    reply->headers.count = kept;
    reply->body.size = 0;
    reply->json.needs_comma = false;
    reply->file = NULL;
    reply->pull = NULL;
}

static struct text body_of(const struct reply *reply)
{
    const struct static_file *file = reply->file;
    return file ? (struct text){file->data, (size_t)(file->data_end - file->data)}
                : buffer_text(&reply->body);
}

static bool refill(void *context, struct error *error)
{
    (void)error;
    struct reply *reply = context;
    reply->sent_bytes = reply->body.size = 0;
    while (reply->pulled == PULL_MORE && reply->body.size < STREAM_BLOCK_BYTES) {
        reply->pulled = reply->pull(reply->pull_context, &reply->body);
    }
    return true;
}

/* The library asks for a block once the last has gone, which is how we see the client reading. */
static ssize_t read_block(void *context, uint64_t position, char *out, size_t room)
{
    struct request *request = context;
    struct reply *reply = &request->reply;
    if (!connection_serve(request->connection)) {
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    if (reply->pull && reply->sent_bytes == reply->body.size &&
        !store_guard(refill, reply, &request->error)) {
        log_line("%s %s: %s", request->method, request->path, request->error.message);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    struct text rest = text_skip(body_of(reply), reply->sent_bytes);
    size_t size = rest.size < room ? rest.size : room;
    connection_wait(request->connection, WAIT_READING, size);
    if (size == 0) {
        return reply->pulled == PULL_DONE ? MHD_CONTENT_READER_END_OF_STREAM
                                          : MHD_CONTENT_READER_END_WITH_ERROR;
    }
    memcpy(out, rest.data, size);
    reply->sent_bytes += size;
    reply->total_bytes = position + size;
    return (ssize_t)size;
}

static struct MHD_Response *create_response(struct request *request)
{
    struct text body = body_of(&request->reply);
    if (!request->reply.pull && body.size <= STREAM_BLOCK_BYTES) {
        return MHD_create_response_from_buffer(body.size, (void *)body.data,
                                               MHD_RESPMEM_PERSISTENT);
    }
    return MHD_create_response_from_callback(request->reply.pull ? MHD_SIZE_UNKNOWN : body.size,
                                             STREAM_BLOCK_BYTES, read_block, request, NULL);
}

static void add_headers(struct MHD_Response *response, const struct pair *headers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        MHD_add_response_header(response, headers[i].name, headers[i].value);
    }
}

enum MHD_Result reply_send(struct request *request)
{
    struct reply *reply = &request->reply;
    struct MHD_Response *response = create_response(request);
    if (!response) {
        return MHD_NO;
    }
    if (reply->content_type) {
        reply_header(request, "Content-Type", reply->content_type);
    }
    reply_header(request, "Cache-Control", reply->file ? "no-cache" : "no-store");
    if (connection_should_yield(request->connection)) {
        reply_header(request, "Connection", "close");
    }
    add_headers(response, safety_headers, COUNT_OF(safety_headers));
    add_headers(response, reply->headers.items, reply->headers.count);

    request->sent_status = reply_current_status(request);
    enum MHD_Result queued = MHD_queue_response(request->handle, request->sent_status, response);
    MHD_destroy_response(response);
    return queued;
}

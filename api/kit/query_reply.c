#include "query_reply.h"

enum {
    PIECE_BYTES = 64 << 10
};

static bool is_abandoned(const void *request)
{
    return request_is_abandoned(request);
}

static void close_file(void *file)
{
    fclose(file);
}

static enum pull_result pull_file(void *file, struct buffer *out)
{
    out->size += fread(buffer_room(out, PIECE_BYTES), 1, PIECE_BYTES, file);
    return ferror(file) ? PULL_FAILED : feof(file) ? PULL_DONE : PULL_MORE;
}

bool reply_query(struct request *request, const char *run_id, enum query_kind kind,
                 struct text statement, struct error *error)
{
    const char *type = kind == QUERY_SQL_AS_CSV ? CONTENT_CSV : CONTENT_JSON;
    struct query query = {kind, statement, is_abandoned, request, reply_body(request, type)};
    bool done = query_launch(request_context(request), run_id, &query, error);
    if (query.file) {
        request_defer(request, close_file, query.file);
        buffer_free(query.out);
        reply_stream(request, type, pull_file, query.file);
    }
    return done && (!query.file || fseek(query.file, 0, SEEK_SET) == 0 ||
                    FAIL_ERRNO(error, "cannot read the result"));
}

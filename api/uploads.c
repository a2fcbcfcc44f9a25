/* Uploads: a folder file by file, resumable. */
#include "npuscope/jobs/uploads.h"

#include "kit/kit.h"
#include "kit/run_form.h"
#include "kit/zstd_body.h"
#include "npuscope/base/clock.h"

enum {
    MAX_KEY_BYTES = 1000,
    SHA256_DIGITS = 64
};

static void write_file(const struct upload_file *file, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_write_string(json, "path", file->path);
    json_write_integer(json, "size_bytes", file->mark.size_bytes);
    json_write_integer(json, "expected_bytes", file->expected_bytes);
    json_write_string(json, "sha256", file->sha256);
    json_write_bool(json, "whole", file->is_whole);
    json_close_object(json);
}

static bool reply_upload(struct request *request, const char *id, struct error *error)
{
    struct service *service = request_context(request);
    struct upload_record upload;
    upload_file_list files = {0};
    bool found = uploads_find(service, id, request_arena(request), &upload, &files, error);
    request_defer(request, bulk_free, files.items);
    if (!found) {
        return false;
    }
    struct json_writer *json = reply_json(request);
    json_open_object(json, NULL);
    json_write_string(json, "id", upload.id);
    json_write_string(json, "run", upload.id);
    json_write_string(json, "key", upload.key);
    json_write_instant(json, "expires_ns",
                       upload.touched_ns +
                           service_limits(service)->upload_expiry_seconds * NS_PER_SECOND);
    json_write_integer(json, "size_bytes", upload.size_bytes);
    json_open_array(json, "files");
    for (size_t i = 0; i < files.count; i++) {
        write_file(&files.items[i], json);
    }
    json_close_array(json);
    json_close_object(json);
    return true;
}

static bool read_key(struct request *request, const struct json_node *body, const char **key,
                     struct error *error)
{
    const struct json_node *member = json_tree_get(body, "key");
    bool is_given = member && json_tree_kind(member) != JSON_KIND_NULL;
    *key = is_given ? json_tree_string(member, "") : query_string(request, "key");
    return !*key || (**key && strlen(*key) <= MAX_KEY_BYTES) ||
           FAIL(error, "bad_parameter", "`key` must be text of 1 to %d bytes", MAX_KEY_BYTES);
}

static bool post_upload(struct request *request, struct error *error)
{
    static const char *const keys[] = {"key", "name", "labels", "soc", "settings", NULL};
    const struct json_node *body;
    const char *key;
    struct run_draft draft = {0};
    char id[RUN_ID_SIZE];
    bool is_new;
    if (!request_json(request, &body, error) || !read_key(request, body, &key, error) ||
        !draft_from_query(request, &draft, error) ||
        !draft_from_body(request, body, keys, &draft, error) ||
        !uploads_open(request_context(request), key, &draft, id, &is_new, error)) {
        return false;
    }
    reply_status(request, is_new ? 201 : 200);
    reply_header(request, "Location", arena_format(request_arena(request), "uploads/%s", id));
    return reply_upload(request, id, error);
}

static bool get_upload(struct request *request, struct error *error)
{
    return reply_upload(request, request_segment(request, "upload"), error);
}

static bool delete_upload(struct request *request, struct error *error)
{
    return uploads_drop(request_context(request), request_segment(request, "upload"), error);
}

static bool check_hash(const char *hash, struct error *error)
{
    return !hash ||
           (strlen(hash) == SHA256_DIGITS &&
            strspn(hash, "0123456789abcdefABCDEF") == SHA256_DIGITS) ||
           FAIL(error, "bad_parameter", "`sha256` must be %d hexadecimal digits", SHA256_DIGITS);
}

static bool take_bytes(void *piece, struct text bytes, struct error *error)
{
    return piece_write(piece, bytes, error);
}

static void release_piece(void *piece)
{
    piece_free(piece);
}

static bool begin_piece(struct request *request, struct error *error)
{
    struct piece_header header = {
        .path = query_string(request, "path"),
        .claimed_bytes = zstd_body_is_encoded(request) ? NO_VALUE : request_claimed_bytes(request),
        .file_bytes = NO_VALUE,
        .sha256 = query_string(request, "sha256"),
    };
    bool replaces = true;
    if (!query_flag(request, "replace", &replaces, error)) {
        return false;
    }
    header.keeps_whole = !replaces;
    struct piece *piece;
    if (!query_require(request, "path", error) || !check_hash(header.sha256, error) ||
        !query_integer(request, "offset", 0, INT64_MAX, &header.offset, error) ||
        !query_integer(request, "size", 0, INT64_MAX, &header.file_bytes, error) ||
        !piece_begin(request_context(request), request_segment(request, "upload"), &header, &piece,
                     error)) {
        return false;
    }
    request_defer(request, release_piece, piece);
    zstd_body_stream(request, take_bytes, piece);
    return true;
}

static bool put_piece(struct request *request, struct error *error)
{
    struct upload_file file;
    void *piece;
    if (!zstd_body_finish(request, &piece, error) || !piece_commit(piece, &file, error)) {
        return false;
    }
    write_file(&file, reply_json(request));
    return true;
}

static bool post_completion(struct request *request, struct error *error)
{
    const char *id = request_segment(request, "upload");
    bool waits = false;
    bool allows_partial = false;
    return query_flag(request, "wait", &waits, error) &&
           query_flag(request, "partial", &allows_partial, error) &&
           uploads_complete(request_context(request), id, allows_partial, error) &&
           reply_queued_run(request, id, waits, error);
}

const struct route uploads_routes[] = {
    {"POST", "/uploads", ACCESS_EDITOR, post_upload},
    {"GET", "/uploads/{upload}", ACCESS_EDITOR, get_upload},
    {"DELETE", "/uploads/{upload}", ACCESS_EDITOR, delete_upload},
    {"PUT", "/uploads/{upload}/files", ACCESS_EDITOR, put_piece, begin_piece},
    {"POST", "/uploads/{upload}/complete", ACCESS_EDITOR, post_completion},
    {0},
};

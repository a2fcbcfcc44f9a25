/* Serves the files that are built into the binary. */
#include "request_private.h"

static const char *content_type_of(const char *name)
{
    static const struct pair types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".txt", "text/plain; charset=utf-8"},
        {".yaml", "application/yaml"},
        {".json", CONTENT_JSON},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (text_ends_with(text_of(name), types[i].name)) {
            return types[i].value;
        }
    }
    return "application/octet-stream";
}

void reply_static_file(struct request *request, const struct static_file *file)
{
    const char *tag = arena_format(&request->arena, "\"%s\"", file->tag);
    reply_header(request, "ETag", tag);
    reply_body(request, content_type_of(file->name));
    request->reply.file = file;
    if (text_contains(text_of(request_header(request, "If-None-Match")), tag)) {
        reply_status(request, MHD_HTTP_NOT_MODIFIED);
    }
}

static bool get_file(struct request *request, struct error *error)
{
    const char *base_path = request->options->base_path;
    if (request->path[0] == '\0' && base_path) {
        /* The viewer's relative URLs need the slash. */
        const char *slash = text_ends_with(text_of(base_path), "/") ? "" : "/";
        reply_header(request, "Location", arena_format(&request->arena, "%s%s", base_path, slash));
        reply_status(request, MHD_HTTP_PERMANENT_REDIRECT);
        return true;
    }
    const char *path = strcmp(request->path, "/") == 0 ? "/index.html" : request->path;
    for (const struct static_file *file = request->options->files; file->name; file++) {
        if (path[0] == '/' && strcmp(path + 1, file->name) == 0) {
            reply_static_file(request, file);
            return true;
        }
    }
    return FAIL(error, "not_found", "there is nothing at %.200s; the API is below /api/v1", path);
}

const struct route static_file_route = {"GET", "/", ACCESS_PUBLIC, get_file};

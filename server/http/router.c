/* Finds the route of a request, in O(routes). */
#include "request_private.h"

#define API_PREFIX "/api/v1"

/* With a `request`, also records the segments. */
static bool matches(const char *pattern, const char *path, struct request *request)
{
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++) {
                return false;
            }
            continue;
        }
        struct text name = {pattern + 1, strcspn(pattern + 1, "}")};
        struct text value = {path, strcspn(path, "/")};
        if (value.size == 0) {
            return false;
        }
        if (request) {
            array_add(&request->segments, (struct pair){arena_copy(&request->arena, name),
                                                        arena_copy(&request->arena, value)});
        }
        pattern += name.size + 2;
        path += value.size;
    }
    return *path == '\0';
}

/* Of two patterns that match one path, whether `a` is the first to spell a segment out: so
 * /export/trace.json wins over /export/{file}, whichever file defines it. */
static bool is_more_exact(const char *a, const char *b)
{
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return *b == '{';
}

static const char *method_of(const struct request *request)
{
    return strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
}

static bool refuse_method(struct request *request, const char *allowed, struct error *error)
{
    reply_header(request, "Allow", allowed);
    return FAIL(error, "method_not_allowed", "%.200s takes %s, not %.20s", request->path, allowed,
                request->method);
}

static bool find_api_route(struct request *request, const char *path, struct error *error)
{
    const char *allowed = "";
    request->api_path = path;
    for (const struct route *route = request->options->routes; route->method; route++) {
        if (!matches(route->pattern, path, NULL)) {
            continue;
        }
        if (strcmp(route->method, method_of(request)) == 0) {
            if (!request->route || is_more_exact(route->pattern, request->route->pattern)) {
                request->route = route;
            }
        } else if (!strstr(allowed, route->method)) {
            allowed =
                arena_format(&request->arena, "%s%s%s%s", allowed, *allowed ? ", " : "",
                             route->method, text_is(text_of(route->method), "GET") ? ", HEAD" : "");
        }
    }
    if (request->route) {
        return matches(request->route->pattern, path, request);
    }
    if (*allowed) {
        return refuse_method(request, allowed, error);
    }
    return FAIL(error, "not_found",
                "there is no route %.200s; " API_PREFIX "/openapi.yaml lists them", request->path);
}

bool router_find(struct request *request, const char *url, struct error *error)
{
    struct text base = text_of(request->options->base_path);
    while (text_ends_with(base, "/")) {
        base.size--;
    }
    if (base.size > 0 && (strncmp(url, base.data, base.size) != 0 ||
                          (url[base.size] != '/' && url[base.size] != '\0'))) {
        return FAIL(error, "not_found", "this server answers below %.*s/", TEXT_ARGS(base));
    }
    request->path = arena_copy(&request->arena, text_of(url + base.size));
    if (text_starts_with(text_of(request->path), API_PREFIX "/")) {
        return find_api_route(request, request->path + strlen(API_PREFIX), error);
    }
    if (strcmp(request->path, "/metrics") == 0) { /* Where Prometheus looks by default. */
        return find_api_route(request, request->path, error);
    }
    request->route = &static_file_route;
    return strcmp(method_of(request), "GET") == 0 || refuse_method(request, "GET, HEAD", error);
}

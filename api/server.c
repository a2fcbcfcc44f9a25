/* The server itself. */
#include "kit/kit.h"
#include "npuscope/api/api.h"

static bool get_health(struct request *request, struct error *error)
{
    (void)error;
    struct json_writer *json = reply_json(request);
    json_open_object(json, NULL);
    json_write_string(json, "status", "ok");
    json_write_string(json, "version", NPUSCOPE_VERSION);
    json_close_object(json);
    return true;
}

static bool get_description(struct request *request, struct error *error)
{
    (void)error;
    bool is_json = text_ends_with(text_of(request_api_path(request)), ".json");
    reply_static_file(request, api_openapi(is_json ? OPENAPI_JSON : OPENAPI_YAML));
    return true;
}

const struct route server_routes[] = {
    {"GET", "/health", ACCESS_PUBLIC, get_health},
    {"GET", "/openapi.yaml", ACCESS_PUBLIC, get_description},
    {"GET", "/openapi.json", ACCESS_PUBLIC, get_description},
    {0},
};

/* Gathers the routes of the resources and of the analyses, and describes them, once. */
#include <inttypes.h>
#include <jansson.h>
#include <pthread.h>

#include "list_route.h"
#include "npuscope/api/api.h"
#include "npuscope/roster/analyses.h"
#include "openapi.h"

/* These last as long as the process. */
static struct arena arena;
static ARRAY(struct route) routes;
static struct buffer texts[OPENAPI_FORM_COUNT];
static struct static_file files[OPENAPI_FORM_COUNT];
static pthread_once_t once = PTHREAD_ONCE_INIT;

static bool has_list_at(const char *pattern)
{
    for (size_t i = 0; i < routes.count; i++) {
        if (routes.items[i].list && strcmp(routes.items[i].pattern, pattern) == 0) {
            return true;
        }
    }
    return false;
}

static void add_result(const struct analysis *analysis, const struct result *result,
                       const char *owner_path)
{
    const char *pattern = arena_format(&arena, "%s%s", owner_path, result->path);
    if (has_list_at(pattern)) { /* A resource does more than list it. */
        return;
    }
    char *summary = arena_format(&arena, "List each %s",
                                 result->sql_name ? result->sql_name : result->table->name);
    for (char *mark = summary; (mark = strchr(mark, '_'));) {
        *mark = ' ';
    }
    struct list *list = arena_new(&arena, 1, sizeof *list);
    *list = (struct list){analysis->name, result->table, summary, result->table->description,
                          result->sort};
    array_add(&routes, (struct route){"GET", pattern, ACCESS_VIEWER, list_stored, .list = list});
}

static void add_results(const struct analysis *analysis)
{
    for (const struct result *result = analysis->results; result && result->table; result++) {
        if (result->path && (result->scope & OF_CAPTURE)) {
            add_result(analysis, result, CAPTURE_PATH);
        }
        if (result->path && (result->scope & OF_RUN)) {
            add_result(analysis, result, RUN_PATH);
        }
    }
}

static struct static_file file_of(const char *name, const struct buffer *buffer)
{
    struct text text = buffer_text(buffer);
    return (struct static_file){name, text.data, text.data + text.size,
                                arena_format(&arena, "%016" PRIx64, text_hash(text))};
}

static void gather(void)
{
    for (const struct route *const *table = api_routes; *table; table++) {
        for (const struct route *route = *table; route->method; route++) {
            array_add(&routes, *route);
        }
    }
    for (const struct analysis *const *analysis = analyses; *analysis; analysis++) {
        add_results(*analysis);
    }
    array_add(&routes, (struct route){0});

    const struct static_file *written = api_description_files;
    json_t *document = openapi_new(
        (struct text){written->data, (size_t)(written->data_end - written->data)}, routes.items);
    for (struct route *route = routes.items; route->method; route++) {
        /* Probes and caches add parameters of their own to public routes. */
        if (route->access != ACCESS_PUBLIC) {
            route->parameters = openapi_parameters(document, route, &arena);
        }
    }
    openapi_write_json(document, &texts[OPENAPI_JSON]);
    openapi_write_yaml(document, &texts[OPENAPI_YAML]);
    files[OPENAPI_JSON] = file_of("openapi.json", &texts[OPENAPI_JSON]);
    files[OPENAPI_YAML] = file_of("openapi.yaml", &texts[OPENAPI_YAML]);
    json_decref(document);
}

const struct route *api_all_routes(void)
{
    pthread_once(&once, gather);
    return routes.items;
}

const struct static_file *api_openapi(enum openapi_form form)
{
    pthread_once(&once, gather);
    return &files[form];
}

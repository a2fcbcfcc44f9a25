#include "openapi.h"

#include <assert.h>
#include <jansson.h>

#include "list_route.h"
#include "npuscope/analysis/communication.h"
#include "npuscope/artifact/op_graph.h"
#include "npuscope/roster/analyses.h"

/* Their rows are parts of replies, but the items of no list and the results of no analysis. */
static const struct table *const nested_tables[] = {&communication_link_table, &op_pass_side_table};

static json_t *component(const json_t *document, const char *section)
{
    return json_object_get(json_object_get(document, "components"), section);
}

static json_t *reference(const char *section, struct text name)
{
    return json_pack("{s:s++%}", "$ref", "#/components/", section, name.data, name.size);
}

static json_t *schema_reference(const char *name)
{
    return reference("schemas/", text_of(name));
}

/* What a `$ref` to a parameter stands for, or else the parameter itself. */
static const json_t *resolve_parameter(const json_t *document, const json_t *parameter)
{
    const char *target = json_string_value(json_object_get(parameter, "$ref"));
    if (target) {
        parameter = json_object_get(component(document, "parameters"), strrchr(target, '/') + 1);
        assert(parameter);
    }
    return parameter;
}

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Tables. */

static json_t *json_column_schema(struct text name)
{
    if (text_ends_with(name, "[]")) {
        name.size -= 2;
        json_t *item = text_is(name, "integer") || text_is(name, "string")
                           ? json_pack("{s:s%}", "type", name.data, name.size)
                           : reference("schemas/", name);
        return json_pack("{s:s, s:o}", "type", "array", "items", item);
    }
    return name.size ? reference("schemas/", name) : json_object();
}

static json_t *choices_of(const struct column *column)
{
    json_t *choices = json_array();
    for (size_t i = 0; i < column->name_count; i++) {
        if (column->names[i]) {
            json_array_append_new(choices, json_string(column->names[i]));
        }
    }
    if (column->is_nullable) {
        json_array_append_new(choices, json_null());
    }
    return choices;
}

static json_t *column_schema(const struct column *column)
{
    static const char *const types[] = {
        [COLUMN_INTEGER] = "integer", [COLUMN_INDEX] = "integer", [COLUMN_REAL] = "number",
        [COLUMN_FLAG] = "boolean",    [COLUMN_ENUM] = "string",   [COLUMN_STRING] = "string",
    };
    if (column->type == COLUMN_INSTANT) {
        return schema_reference(column->is_nullable ? "InstantOrNull" : "Instant");
    }
    if (column->type == COLUMN_JSON) {
        json_t *schema = json_column_schema(text_of(column->schema));
        return column->is_nullable ? json_pack("{s:[o, {s:s}]}", "anyOf", schema, "type", "null")
                                   : schema;
    }
    const char *type = types[column->type];
    return json_pack("{s:o, s:o*}", "type",
                     column->is_nullable ? json_pack("[s, s]", type, "null") : json_string(type),
                     "enum", column->name_count ? choices_of(column) : NULL);
}

static void add_table(json_t *schemas, const struct table *table)
{
    json_t *required = json_array();
    json_t *properties = json_object();
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        json_t *schema = column_schema(column);
        json_object_set_new(schema, "description", json_string(column->description));
        json_object_set_new(properties, column->name, schema);
        json_array_append_new(required, json_string(column->name));
    }
    const json_t *namesake = json_object_get(schemas, table->row_name);
    /* A row's name is its table's alone: api/openapi/ must not describe it again. */
    assert(!namesake || json_equal(json_object_get(namesake, "properties"), properties));
    (void)namesake;
    json_object_set_new(schemas, table->row_name,
                        json_pack("{s:s, s:s, s:o, s:o}", "description", table->description, "type",
                                  "object", "required", required, "properties", properties));
}

/* Lists. */

/* Takes `parameter`. Of those that share a name the first stays, so a list's own come first. */
static void add_parameter(const json_t *document, json_t *parameters, json_t *parameter)
{
    const char *name = string_at(resolve_parameter(document, parameter), "name");
    const char *place = string_at(resolve_parameter(document, parameter), "in");
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *other = resolve_parameter(document, json_array_get(parameters, i));
        if (strcmp(string_at(other, "name"), name) == 0 &&
            strcmp(string_at(other, "in"), place) == 0) {
            json_decref(parameter);
            return;
        }
    }
    json_array_append_new(parameters, parameter);
}

static void add_named_parameters(const json_t *document, json_t *parameters, struct text names)
{
    for (struct text name; text_split(&names, ',', &name);) {
        add_parameter(document, parameters, reference("parameters/", name));
    }
}

static void add_filters(const json_t *document, json_t *parameters, const struct table *table)
{
    if (table_find_column(table, text_of("start_ns"))) {
        add_named_parameters(document, parameters, text_of("start_ns,end_ns"));
    }
    for (size_t i = 0; i < table->column_count; i++) {
        add_parameter(document, parameters,
                      json_pack("{s:s, s:s, s:o}", "name", table->columns[i].name, "in", "query",
                                "schema", schema_reference("Filter")));
    }
}

static json_t *list_parameters(const json_t *document, const struct route *route)
{
    const struct list *list = route->list;
    json_t *parameters = json_array();
    for (const char *brace = route->pattern; (brace = strchr(brace, '{')); brace++) {
        struct text name = {brace + 1, strcspn(brace + 1, "}")};
        add_named_parameters(document, parameters, name);
    }
    add_named_parameters(document, parameters, text_of(list->parameters));
    add_named_parameters(document, parameters,
                         text_of(list->table ? "limit,cursor,format" : "limit,cursor"));
    if (list->table && !list->is_only_paged) {
        add_named_parameters(document, parameters, text_of("sort,q"));
        add_filters(document, parameters, list->table);
    }
    if (list->other_table) {
        add_filters(document, parameters, list->other_table);
    }
    return parameters;
}

static json_t *page_schema(const struct list *list)
{
    json_t *item = schema_reference(list->item ? list->item : list->table->row_name);
    json_t *parts =
        json_pack("[{s:s, s:[s], s:{s:{s:s, s:o}}}, o]", "type", "object", "required", "items",
                  "properties", "items", "type", "array", "items", item, schema_reference("Page"));
    if (list->members) {
        json_array_append_new(parts, schema_reference(list->members));
    }
    return json_pack("{s:o}", "allOf", parts);
}

static json_t *list_description(const struct list *list)
{
    const char *text = list->description ? list->description : "";
    if (list->sort) {
        return json_sprintf("%s%sThe default order is `sort=%s`.", text, *text ? " " : "",
                            list->sort);
    }
    return json_string(list->description);
}

static void add_list(json_t *document, const struct route *route)
{
    const struct list *list = route->list;
    json_t *page = json_pack("{s:s, s:{s:{s:o}, s:o*}}", "description", "A page of the list.",
                             "content", "application/json", "schema", page_schema(list), "text/csv",
                             list->table ? json_object() : NULL);
    json_t *operation =
        json_pack("{s:[s], s:s, s:o*, s:s*, s:o, s:{s:o, s:o}}", "tags", list->tag, "summary",
                  list->summary, "description", list_description(list), "x-role",
                  route->access == ACCESS_VIEWER ? NULL : access_names[route->access], "parameters",
                  list_parameters(document, route), "responses", "200", page, "default",
                  reference("responses/", text_of("Problem")));
    json_t *paths = json_object_get(document, "paths");
    if (!json_object_get(paths, route->pattern)) {
        json_object_set_new(paths, route->pattern, json_object());
    }
    json_object_set_new(json_object_get(paths, route->pattern), "get", operation);
    if (list->table) {
        add_table(component(document, "schemas"), list->table);
    }
    if (list->other_table) {
        add_table(component(document, "schemas"), list->other_table);
    }
}

json_t *openapi_new(struct text written_json, const struct route *routes)
{
    json_t *document = json_loadb(written_json.data, written_json.size, 0, NULL);
    assert(document);
    for (size_t i = 0; i < COUNT_OF(nested_tables); i++) {
        add_table(component(document, "schemas"), nested_tables[i]);
    }
    const struct result *result;
    for (size_t i = 0; (result = analyses_result(i)); i++) {
        add_table(component(document, "schemas"), result->table);
    }
    for (const struct route *route = routes; route->method; route++) {
        if (route->list) {
            add_list(document, route);
        }
    }
    return document;
}

/* Queries. */

static enum repetition repetition_of(const json_t *document, const json_t *parameter)
{
    const json_t *schema = json_object_get(parameter, "schema");
    const char *target = string_at(schema, "$ref");
    if (target) {
        schema = json_object_get(component(document, "schemas"), strrchr(target, '/') + 1);
    }
    if (!text_is(text_of(string_at(schema, "type")), "array")) {
        return REPEAT_NEVER;
    }
    return json_is_false(json_object_get(parameter, "explode")) ? REPEAT_JOINED : REPEAT_APART;
}

static const json_t *operation_of(const json_t *path_item, const char *method)
{
    const char *key;
    json_t *operation;
    json_object_foreach((json_t *)path_item, key, operation) {
        if (text_is_any_case(text_of(key), method)) {
            return operation;
        }
    }
    return NULL;
}

const struct parameter *openapi_parameters(const json_t *document, const struct route *route,
                                           struct arena *arena)
{
    const json_t *path_item = json_object_get(json_object_get(document, "paths"), route->pattern);
    json_t *all = json_array();
    json_array_extend(all, json_object_get(path_item, "parameters"));
    json_array_extend(all, json_object_get(operation_of(path_item, route->method), "parameters"));
    struct parameter *parameters = arena_new(arena, json_array_size(all) + 1, sizeof *parameters);
    for (size_t i = 0, count = 0; i < json_array_size(all); i++) {
        const json_t *parameter = resolve_parameter(document, json_array_get(all, i));
        if (strcmp(string_at(parameter, "in"), "query") == 0) {
            parameters[count++] =
                (struct parameter){arena_copy(arena, text_of(string_at(parameter, "name"))),
                                   repetition_of(document, parameter)};
        }
    }
    json_decref(all);
    return parameters;
}

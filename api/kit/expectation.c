#include "expectation.h"

#include "kit.h"
#include "npuscope/base/json_tree.h"

struct expectation {
    const struct json_node *members;
    members_writer write;
    struct json_tree of_query;
};

static bool is_absent(const struct json_node *node)
{
    return !node || json_tree_kind(node) == JSON_KIND_NULL;
}

/* It goes no deeper than `actual`, which the server wrote. */
static bool matches(const struct json_node *expected, const struct json_node *actual)
{
    if (is_absent(expected) || is_absent(actual)) {
        return is_absent(expected) && is_absent(actual);
    }
    enum json_kind kind = json_tree_kind(expected);
    bool same = kind == json_tree_kind(actual) &&
                text_equals(json_tree_text(expected), json_tree_text(actual)) &&
                (kind != JSON_KIND_ARRAY || json_tree_count(expected) == json_tree_count(actual));
    const struct json_node *item = json_tree_first(actual);
    JSON_TREE_EACH(member, expected) {
        same = same && matches(member, member->key ? json_tree_get(actual, member->key) : item);
        item = json_tree_next(item);
    }
    return same;
}

static bool check_member(const struct json_node *expected, const struct json_node *resource,
                         struct error *error)
{
    const struct json_node *actual = json_tree_get(resource, expected->key);
    if (resource && !actual) {
        return FAIL(error, "bad_parameter", "`if` names `%.80s`, which this resource does not have",
                    expected->key);
    }
    return matches(expected, actual) ||
           FAIL(error, "stale",
                "`%.80s` is no longer what `if` says, so nothing was changed; read it again",
                expected->key);
}

static bool test_record(const void *context, const void *record, struct error *error)
{
    const struct expectation *expectation = context;
    struct buffer text = {0};
    struct json_tree resource = {0};
    bool holds = true;
    if (record) {
        struct json_writer json = {.out = &text};
        json_open_object(&json, NULL);
        expectation->write(record, &json);
        json_close_object(&json);
        holds = json_tree_parse(buffer_text(&text), &resource, error);
    }
    JSON_TREE_EACH(member, expectation->members) {
        holds = holds && check_member(member, resource.root, error);
    }
    json_tree_free(&resource);
    buffer_free(&text);
    return holds;
}

static void release_tree(void *tree)
{
    json_tree_free(tree);
}

bool expectation_read(struct request *request, members_writer write,
                      struct precondition *precondition, struct error *error)
{
    struct expectation *expectation = arena_new(request_arena(request), 1, sizeof *expectation);
    const char *in_query = query_string(request, "if");
    const struct json_node *body;
    *precondition = (struct precondition){0};
    if (!request_json(request, &body, error)) {
        return false;
    }
    *expectation = (struct expectation){json_tree_get(body, "if"), write};
    if (in_query) {
        if (expectation->members) {
            return FAIL(error, "bad_parameter", "give `if` in the query or in the body, not both");
        }
        request_defer(request, release_tree, &expectation->of_query);
        if (!json_tree_parse(text_of(in_query), &expectation->of_query, error)) {
            return FAIL(error, "bad_parameter", "`if` must be a JSON object: %s", error->message);
        }
        expectation->members = expectation->of_query.root;
    }
    if (!expectation->members) {
        return true;
    }
    *precondition = (struct precondition){test_record, expectation};
    return json_tree_kind(expectation->members) == JSON_KIND_OBJECT ||
           FAIL(error, "bad_parameter", "`if` must be a JSON object");
}

#include "run_form.h"

#include "kit.h"
#include "npuscope/analysis/settings.h"
#include "npuscope/base/clock.h"
#include "npuscope/catalog/job_record.h"
#include "npuscope/http/problem.h"

enum {
    MAX_TEXT_BYTES = 1000,
    MAX_MEMBERS = 100
};

/* A JSON object in the making: labels or settings. */
struct patch {
    struct request *request;
    /* A NULL `value` is null. */
    bool (*check)(const char *key, const char *value, struct error *error);
    size_t count;
    const char *keys[MAX_MEMBERS];
    const char *values[MAX_MEMBERS];
};

static bool check_text(const char *what, const char *text, struct error *error)
{
    return (text && text_trim(text_of(text)).size > 0 && strlen(text) <= MAX_TEXT_BYTES) ||
           FAIL(error, "bad_parameter", "%s must be text of 1 to %d bytes", what, MAX_TEXT_BYTES);
}

static bool check_label(const char *key, const char *value, struct error *error)
{
    return check_text("the key of a label", key, error) &&
           (!strchr(key, '=') ||
            FAIL(error, "bad_parameter", "the key of a label cannot hold =")) &&
           (!value || !*value || check_text("the value of a label", value, error));
}

static bool check_setting(const char *name, const char *value, struct error *error)
{
    struct analysis_settings settings = analysis_settings_default();
    return !value || analysis_settings_set(&settings, name, value, error);
}

/* Of a repeated key the last counts. */
static bool patch_add(struct patch *patch, const char *key, const char *value, struct error *error)
{
    size_t at = 0;
    while (at < patch->count && strcmp(patch->keys[at], key) != 0) {
        at++;
    }
    if (at == MAX_MEMBERS) {
        return FAIL(error, "bad_parameter", "one request can set at most %d labels", MAX_MEMBERS);
    }
    patch->count += at == patch->count;
    patch->keys[at] = key;
    patch->values[at] = value;
    return patch->check(key, value, error);
}

static bool patch_add_query(struct patch *patch, const char *name, struct error *error)
{
    const char *given;
    for (size_t i = 0; (given = query_string_at(patch->request, name, i)); i++) {
        char *value = arena_copy(request_arena(patch->request), text_of(given));
        const char *key = strsep(&value, "=");
        if (!value) {
            return FAIL(error, "bad_parameter", "`%s` takes KEY=VALUE, not \"%.80s\"", name, given);
        }
        if (!patch_add(patch, key, value, error)) {
            return false;
        }
    }
    return true;
}

static bool patch_add_member(struct patch *patch, const struct json_node *member,
                             struct error *error)
{
    enum json_kind kind = json_tree_kind(member);
    if (kind != JSON_KIND_NULL && kind != JSON_KIND_STRING && kind != JSON_KIND_NUMBER) {
        return FAIL(error, "bad_body", "`%.80s` must be text, a number or null", member->key);
    }
    const char *value = arena_copy(request_arena(patch->request), json_tree_text(member));
    return patch_add(patch, member->key, kind == JSON_KIND_NULL ? NULL : value, error);
}

static bool patch_add_object(struct patch *patch, const struct json_node *object,
                             struct error *error)
{
    if (object && json_tree_kind(object) != JSON_KIND_OBJECT) {
        return FAIL(error, "bad_body", "`%s` must be an object", object->key);
    }
    JSON_TREE_EACH(member, object) {
        if (!patch_add_member(patch, member, error)) {
            return false;
        }
    }
    return true;
}

/* Sets `*json` if the patch has anything. Always true, so that it can end a chain. */
static bool patch_finish(const struct patch *patch, const char **json)
{
    struct buffer text = {0};
    struct json_writer writer = {.out = &text};
    json_open_object(&writer, NULL);
    for (size_t i = 0; i < patch->count; i++) {
        json_write_string(&writer, patch->keys[i], patch->values[i]);
    }
    json_close_object(&writer);
    *json = patch->count ? arena_copy(request_arena(patch->request), buffer_text(&text)) : *json;
    buffer_free(&text);
    return true;
}

bool draft_from_query(struct request *request, struct run_draft *draft, struct error *error)
{
    struct patch labels = {request, check_label};
    struct patch settings = {request, check_setting};
    const char *name = query_string(request, "name");
    const char *soc = query_string(request, "soc");
    draft->name = name ? name : draft->name;
    return (!name || check_text("`name`", name, error)) &&
           patch_add_query(&labels, "label", error) && patch_add_query(&settings, "set", error) &&
           (!soc || patch_add(&settings, "soc", soc, error)) &&
           patch_finish(&labels, &draft->labels) && patch_finish(&settings, &draft->settings);
}

static bool check_keys(struct request *request, const struct json_node *body,
                       const char *const *allowed, struct error *error)
{
    JSON_TREE_EACH(member, body) {
        const char *const *key = allowed;
        const char *passed = "";
        for (; *key && strcmp(*key, member->key) != 0; key++) {
            passed = arena_format(request_arena(request), "%s`%s`, ", passed, *key);
        }
        if (!*key) {
            return FAIL(error, "bad_body", "the body can have %sbut not `%.80s`", passed,
                        member->key);
        }
    }
    return true;
}

static bool read_kept(const struct json_node *member, struct run_draft *draft, struct error *error)
{
    static const bool answers[] = {false, true};
    enum json_kind kind = json_tree_kind(member);
    draft->keeps = member ? &answers[kind == JSON_KIND_TRUE] : draft->keeps;
    return !member || kind == JSON_KIND_TRUE || kind == JSON_KIND_FALSE ||
           FAIL(error, "bad_body", "`kept` must be true or false");
}

bool draft_from_body(struct request *request, const struct json_node *body,
                     const char *const *allowed, struct run_draft *draft, struct error *error)
{
    struct patch labels = {request, check_label};
    struct patch settings = {request, check_setting};
    const struct json_node *name = json_tree_get(body, "name");
    const struct json_node *soc = json_tree_get(body, "soc");
    draft->name = name ? json_tree_string(name, NULL) : draft->name;
    return check_keys(request, body, allowed, error) &&
           read_kept(json_tree_get(body, "kept"), draft, error) &&
           (!name || check_text("`name`", draft->name, error)) &&
           patch_add_object(&labels, json_tree_get(body, "labels"), error) &&
           patch_add_object(&settings, json_tree_get(body, "settings"), error) &&
           (!soc || patch_add_member(&settings, soc, error)) &&
           patch_finish(&labels, &draft->labels) && patch_finish(&settings, &draft->settings);
}

bool draft_from_settings(struct request *request, const struct json_node *settings,
                         struct run_draft *draft, struct error *error)
{
    struct patch patch = {request, check_setting};
    return patch_add_object(&patch, settings, error) && patch_finish(&patch, &draft->settings);
}

/* `wanted` is KEY=VALUE, or a KEY with any value. */
static bool has_label(const struct json_node *labels, const char *wanted)
{
    struct text key = {wanted, strcspn(wanted, "=")};
    JSON_TREE_EACH(label, labels) {
        if (text_is(key, label->key)) {
            return !wanted[key.size] || text_is(json_tree_text(label), wanted + key.size + 1);
        }
    }
    return false;
}

bool run_has_labels(const struct run_record *record, const struct request *request)
{
    struct json_tree labels;
    struct error ignored;
    bool has_all = json_tree_parse(text_of(record->draft.labels), &labels, &ignored);
    const char *wanted;
    for (size_t i = 0; has_all && (wanted = query_string_at(request, "label", i)); i++) {
        has_all = has_label(labels.root, wanted);
    }
    json_tree_free(&labels);
    return has_all;
}

bool run_mentions(const struct run_record *record, const char *search)
{
    struct arena arena = {0};
    struct json_tree labels;
    struct error ignored;
    const char *wanted = arena_copy(&arena, text_trim(text_of(search)));
    bool found = text_contains_any_case(text_of(record->draft.name), wanted) ||
                 text_contains_any_case(text_of(record->baselines), wanted);
    if (json_tree_parse(text_of(record->draft.labels), &labels, &ignored)) {
        JSON_TREE_EACH(label, labels.root) {
            const char *pair =
                arena_format(&arena, "%s=%s", label->key, json_tree_string(label, ""));
            found = found || text_contains_any_case(text_of(pair), wanted);
        }
    }
    json_tree_free(&labels);
    arena_free(&arena);
    return found;
}

void run_write_members(const struct run_record *record, struct json_writer *json)
{
    json_write_string(json, "id", record->id);
    json_write_string(json, "name", record->draft.name);
    json_write_raw(json, "labels", text_of(record->draft.labels));
    json_write_raw(json, "baselines", text_of(record->baselines));
    json_write_bool(json, "kept", record->is_kept);
    json_write_integer(json, "note_count", record->note_count);
    json_write_instant(json, "created_ns", record->created_ns);
    json_write_integer(json, "revision", record->revision);
    json_write_string(json, "state", run_state_names[record->state]);
    json_write_string(json, "stage",
                      record->job_kind == NO_VALUE ? NULL : job_kind_names[record->job_kind]);
    json_write_real(json, "progress", record->progress);
    if (record->error_code) {
        json_open_object(json, "error");
        json_write_string(json, "code", record->error_code);
        json_write_string(json, "detail", record->error_detail);
        json_close_object(json);
    } else {
        json_write_null(json, "error");
    }
    json_write_raw(json, "warnings", text_of(record->summary.warnings));
    json_write_integer(json, "size_bytes", record->summary.size_bytes);
    json_write_integer(json, "capture_count", record->summary.capture_count);
    json_write_integer(json, "failed_capture_count", record->summary.failed_capture_count);
    json_write_integer(json, "rank_count", record->summary.rank_count);
    json_write_raw(json, "settings", text_of(record->draft.settings));
}

static bool await_run(struct request *request, const char *id, struct run_record *record,
                      struct error *error)
{
    struct service *service = request_context(request);
    do {
        if (!runs_wait(service, id, NS_PER_SECOND, request_arena(request), record, error)) {
            return false;
        }
    } while (record->job_kind != NO_VALUE && !request_is_abandoned(request));
    return true;
}

bool reply_queued_run(struct request *request, const char *id, bool waits, struct error *error)
{
    struct run_record record;
    if (waits ? !await_run(request, id, &record, error)
              : !runs_find(request_context(request), id, request_arena(request), &record, error)) {
        return false;
    }
    struct json_writer *json = reply_json(request);
    if (waits && record.error_code) {
        /* Both a problem and the run, for clients that expect either. */
        unsigned status = strcmp(record.error_code, "disk_full") == 0 ? 507 : 422;
        json = problem_open(request, status, record.error_code, record.error_detail);
    } else {
        reply_status(request, waits && record.job_kind == NO_VALUE ? 201 : 202);
        json_open_object(json, NULL);
    }
    run_write_members(&record, json);
    json_close_object(json);
    return true;
}

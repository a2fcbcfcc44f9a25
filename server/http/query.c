/* The query of a request, and its values as types. */
#include <inttypes.h>

#include "npuscope/base/number.h"
#include "request_private.h"

enum {
    MAX_PARAMETERS = 1000
};

struct collector {
    struct request *request;
    struct error *error;
    bool is_valid;
};

static bool is_clean(struct text text)
{
    return text.size == 0 || (text_is_utf8(text) && !memchr(text.data, '\0', text.size));
}

static enum MHD_Result collect(void *context, enum MHD_ValueKind kind, const char *name,
                               size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    struct collector *collector = context;
    struct request *request = collector->request;
    if (!is_clean((struct text){name, name_size}) || !is_clean((struct text){value, value_size})) {
        collector->is_valid = FAIL(collector->error, "bad_parameter",
                                   "`%.80s` must be percent-encoded UTF-8 with no NUL", name);
    } else if (request->query.count == MAX_PARAMETERS) {
        collector->is_valid = FAIL(collector->error, "bad_parameter",
                                   "a query can have at most %d parameters", MAX_PARAMETERS);
    } else if (value_size > 0) {
        array_add(&request->query, (struct pair){name, value});
    }
    return collector->is_valid ? MHD_YES : MHD_NO;
}

static bool refuse_unknown(struct request *request, const char *name, struct error *error)
{
    const char *names = "";
    for (const struct parameter *known = request->route->parameters; known->name; known++) {
        names = arena_format(&request->arena, "%s%s%s", names, *names ? ", " : "", known->name);
    }
    return FAIL(error, "bad_parameter", "this route has no parameter `%.80s`; it takes %s", name,
                *names ? names : "none");
}

/* Puts all values of the name at `first` into that place. */
static void join_values(struct request *request, size_t first)
{
    struct pair *pairs = request->query.items;
    struct buffer joined = {0};
    buffer_add_string(&joined, pairs[first].value);
    size_t count = first + 1;
    for (size_t i = count; i < request->query.count; i++) {
        if (strcmp(pairs[i].name, pairs[first].name) == 0) {
            buffer_format(&joined, ",%s", pairs[i].value);
        } else {
            pairs[count++] = pairs[i];
        }
    }
    request->query.count = count;
    pairs[first].value = arena_copy(&request->arena, buffer_text(&joined));
    buffer_free(&joined);
}

static bool hold_against_route(struct request *request, struct error *error)
{
    for (size_t i = 0; request->route->parameters && i < request->query.count; i++) {
        const char *name = request->query.items[i].name;
        const struct parameter *parameter = request->route->parameters;
        while (parameter->name && strcmp(parameter->name, name) != 0) {
            parameter++;
        }
        if (!parameter->name) {
            return refuse_unknown(request, name, error);
        }
        if (parameter->repetition == REPEAT_JOINED) {
            join_values(request, i);
        } else if (parameter->repetition == REPEAT_NEVER && query_string_at(request, name, 1)) {
            return FAIL(error, "bad_parameter", "`%s` takes one value, so give it once", name);
        }
    }
    return true;
}

bool query_collect(struct request *request, struct error *error)
{
    struct collector collector = {request, error, true};
    MHD_get_connection_values_n(request->handle, MHD_GET_ARGUMENT_KIND, collect, &collector);
    /* The library reuses its memory before a streamed reply ends. */
    for (size_t i = 0; i < request->query.count; i++) {
        struct pair *pair = &request->query.items[i];
        pair->name = arena_copy(&request->arena, text_of(pair->name));
        pair->value = arena_copy(&request->arena, text_of(pair->value));
    }
    return collector.is_valid && hold_against_route(request, error);
}

const char *query_string_at(const struct request *request, const char *name, size_t index)
{
    for (size_t i = 0; i < request->query.count; i++) {
        if (strcmp(request->query.items[i].name, name) == 0 && index-- == 0) {
            return request->query.items[i].value;
        }
    }
    return NULL;
}

const char *query_string(const struct request *request, const char *name)
{
    return query_string_at(request, name, 0);
}

bool query_require(const struct request *request, const char *name, struct error *error)
{
    return query_string(request, name) ||
           FAIL(error, "bad_parameter", "the query needs `%s`", name);
}

bool query_integer(const struct request *request, const char *name, int64_t min, int64_t max,
                   int64_t *value, struct error *error)
{
    const char *given = query_string(request, name);
    int64_t parsed;
    if (!given) {
        return true;
    }
    if (!number_parse_integer(text_of(given), &parsed) || parsed < min || parsed > max) {
        return FAIL(error, "bad_parameter",
                    "`%s` must be a whole number from %" PRId64 " to %" PRId64 ", not \"%.80s\"",
                    name, min, max, given);
    }
    *value = parsed;
    return true;
}

bool query_index(const struct request *request, const char *name, uint32_t *value,
                 struct error *error)
{
    int64_t wide = *value;
    bool valid = query_integer(request, name, 0, NO_INDEX - 1, &wide, error);
    *value = (uint32_t)wide;
    return valid;
}

bool query_real(const struct request *request, const char *name, double min, double max,
                double *value, struct error *error)
{
    const char *given = query_string(request, name);
    double parsed;
    if (!given) {
        return true;
    }
    if (!number_parse_real(text_of(given), &parsed) || parsed < min || parsed > max) {
        return FAIL(error, "bad_parameter", "`%s` must be a number from %g to %g, not \"%.80s\"",
                    name, min, max, given);
    }
    *value = parsed;
    return true;
}

bool query_flag(const struct request *request, const char *name, bool *value, struct error *error)
{
    static const char *const spellings[] = {"false", "true", "0", "1"};
    int choice = *value;
    bool valid = query_choice(request, name, spellings, COUNT_OF(spellings), &choice, error);
    *value = choice % 2 == 1;
    return valid;
}

bool query_choice(const struct request *request, const char *name, const char *const *choices,
                  size_t choice_count, int *value, struct error *error)
{
    const char *given = query_string(request, name);
    if (!given) {
        return true;
    }
    for (size_t i = 0; i < choice_count; i++) {
        if (choices[i] && strcmp(choices[i], given) == 0) {
            *value = (int)i;
            return true;
        }
    }
    struct buffer allowed = {0};
    for (size_t i = 0; i < choice_count; i++) {
        if (choices[i]) {
            buffer_format(&allowed, "%s%s", allowed.size ? ", " : "", choices[i]);
        }
    }
    error_set(error, "bad_parameter", "`%s` must be one of %s, not \"%.80s\"", name,
              buffer_string(&allowed), given);
    buffer_free(&allowed);
    return false;
}

bool query_window(const struct request *request, int64_t *start_ns, int64_t *end_ns,
                  struct error *error)
{
    if (!query_integer(request, "start_ns", -MAX_TIME_NS, MAX_TIME_NS, start_ns, error) ||
        !query_integer(request, "end_ns", -MAX_TIME_NS, MAX_TIME_NS, end_ns, error)) {
        return false;
    }
    bool has_both = query_string(request, "start_ns") && query_string(request, "end_ns");
    return !has_both || *start_ns <= *end_ns ||
           FAIL(error, "bad_parameter", "`end_ns` must not lie before `start_ns`");
}

bool query_indexes(struct request *request, const char *name, const uint32_t **values,
                   size_t *count, struct error *error)
{
    struct text rest = text_of(query_string(request, name));
    uint32_t *parsed = arena_new(&request->arena, rest.size / 2 + 1, sizeof *parsed);
    *values = parsed;
    *count = 0;
    for (struct text part; text_split(&rest, ',', &part);) {
        uint64_t value;
        if (!number_parse_unsigned(part, &value) || value >= NO_INDEX) {
            return FAIL(error, "bad_parameter",
                        "`%s` must be whole numbers with commas between them, not \"%.80s\"", name,
                        query_string(request, name));
        }
        parsed[(*count)++] = (uint32_t)value;
    }
    return true;
}

#include "traces.h"

#include "npuscope/link/linker.h"
#include "npuscope/model/warning.h"
#include "npuscope/read/trace.h"

static struct buffer list;

struct capture *try_trace(struct text json, size_t max_event_bytes, struct error *error)
{
    const char *file = "trace.json";
    scratch_write(file, json);
    struct read_input input = {
        scratch_folder(), file, &file, 1, NULL, {max_event_bytes, DEFAULT_MAX_JSON_DEPTH}};
    struct capture *capture = capture_new();
    if (!trace_read(&input, capture, error)) {
        capture_free(capture);
        return NULL;
    }
    linker_link(capture);
    return capture;
}

const struct capture *read_trace(const char *json)
{
    static struct capture *capture;
    char *quoted = memory_copy_string(json);
    for (char *at = quoted; (at = strchr(at, '\''));) {
        *at = '"';
    }
    struct error error;
    capture_free(capture);
    capture = try_trace(text_of(quoted), 0, &error);
    free(quoted);
    assert_ok(capture, error);
    return capture;
}

const struct capture *read_events(const char *const *events)
{
    struct buffer json = {0};
    for (size_t i = 0; events[i]; i++) {
        buffer_format(&json, "%s%s%s", i ? "," : "[", events[i], events[i + 1] ? "" : "]");
    }
    const struct capture *capture = read_trace(buffer_string(&json));
    buffer_free(&json);
    return capture;
}

static const char *take_list(void)
{
    const char *text = buffer_string(&list);
    list.size = 0;
    return *text ? text + 1 : text;
}

static const char *name_of(const struct capture *capture, size_t slice)
{
    return capture_string(capture, capture->slices.items[slice].name);
}

const char *list_names(const struct capture *capture)
{
    for (size_t id = 0; id < capture->slices.count; id++) {
        buffer_format(&list, " %s", name_of(capture, id));
    }
    return take_list();
}

const char *list_warnings(const struct capture *capture)
{
    size_t count;
    const struct warning *warnings = store_rows(capture->store, &warning_table, &count);
    for (size_t i = 0; i < count; i++) {
        buffer_format(&list, " %s=%d", capture_string(capture, warnings[i].code),
                      (int)warnings[i].count);
    }
    return take_list();
}

const char *list_links(const struct capture *capture)
{
    static const char *const origins[] = {"", "recorded", "derived", "both"};
    for (size_t i = 0; i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        buffer_format(&list, " %s:%s>%s:%s", capture_string(capture, link->kind_name),
                      name_of(capture, link->source), name_of(capture, link->destination),
                      origins[link->origin]);
    }
    return take_list();
}

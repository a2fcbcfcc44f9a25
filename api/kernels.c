/* The launch registry of a capture, and the long lists of operator profiles and simulations. */
#include "kit/artifact_subject.h"
#include "npuscope/artifact/kernel.h"
#include "npuscope/report/registry_report.h"

enum {
    MAX_LINKED_ARTIFACTS = 100
};

/* One device of a registry, with the cores that the request asks for. */
struct subject {
    struct registry registry;
    struct registry_device device;
};

static bool read_registry(struct request *request, struct subject **subject, struct error *error)
{
    const struct capture *capture;
    if (!request_capture(request, &capture, error)) {
        return false;
    }
    *subject = arena_new(request_arena(request), 1, sizeof **subject);
    **subject = (struct subject){registry_of(capture), {.device = NO_INDEX}};
    return true;
}

static bool read_cores(struct request *request, struct subject *subject, struct error *error)
{
    struct artifact_query query = request_artifact_query(request);
    return kernel_cores_option(&query, &subject->device.cores, error);
}

static bool read_device(struct request *request, struct subject **subject, struct error *error)
{
    uint32_t wanted = NO_INDEX;
    if (!query_index(request, "device", &wanted, error) ||
        !read_registry(request, subject, error)) {
        return false;
    }
    const struct registry *registry = &(*subject)->registry;
    for (size_t i = 0; i < registry->device_count; i++) {
        if (wanted == NO_INDEX || registry->devices[i].device == wanted) {
            (*subject)->device = registry->devices[i];
            return read_cores(request, *subject, error);
        }
    }
    return wanted == NO_INDEX
               ? read_cores(request, *subject, error)
               : FAIL(error, "not_found",
                      "the capture has no launch on device %u; `devices` lists those that have",
                      wanted);
}

static void write_item(const struct table_view *view, size_t index, struct json_writer *json,
                       const void *context)
{
    (void)view;
    const struct subject *subject = context;
    json_open_object(json, NULL);
    registry_write_entry(&subject->registry, subject->device.first_entry + index,
                         subject->device.cores, json);
    json_close_object(json);
}

struct registry_stream {
    const struct subject *subject;
    bool is_summary;
    bool has_begun;
    size_t entries_sent;
    struct json_writer json;
};

static enum pull_result pull_registry(void *context, struct buffer *out)
{
    struct registry_stream *stream = context;
    const struct subject *subject = stream->subject;
    struct json_writer *json = &stream->json;
    json->out = out;
    if (!stream->has_begun) {
        stream->has_begun = true;
        json_open_object(json, NULL);
        json_open_array(json, "devices");
        for (size_t i = 0; i < subject->registry.device_count; i++) {
            json_write_index(json, NULL, subject->registry.devices[i].device);
        }
        json_close_array(json);
        registry_write_device(&subject->registry, &subject->device, json);
        if (stream->is_summary) {
            json_close_object(json);
            return PULL_DONE;
        }
        json_open_array(json, "kernels");
    }
    if (stream->entries_sent < subject->device.entry_count) {
        write_item(NULL, stream->entries_sent++, json, subject);
        return PULL_MORE;
    }
    json_close_array(json);
    json_close_object(json);
    return PULL_DONE;
}

static bool get_registry(struct request *request, struct error *error)
{
    struct subject *subject;
    struct registry_stream *stream = arena_new(request_arena(request), 1, sizeof *stream);
    if (!query_flag(request, "summary", &stream->is_summary, error) ||
        !read_device(request, &subject, error)) {
        return false;
    }
    stream->subject = subject;
    reply_stream(request, CONTENT_JSON, pull_registry, stream);
    return true;
}

static bool list_entries(struct request *request, struct error *error)
{
    struct subject *subject;
    if (!read_device(request, &subject, error)) {
        return false;
    }
    struct table_view view = registry_new_view(&subject->registry, &subject->device);
    request_defer(request, bulk_free, (void *)view.rows);
    return reply_list(request, view,
                      &(struct list_options){.write_item = write_item, .context = subject}, error);
}

static void write_artifacts(const struct run *run, struct text name, struct text type,
                            struct json_writer *json)
{
    json_open_array(json, "artifacts");
    for (size_t place = 0, count = 0; place < run->artifact_count && count < MAX_LINKED_ARTIFACTS;
         place++) {
        struct artifact artifact;
        struct error ignored;
        if (artifact_open(run, place, &artifact, &ignored) &&
            kernel_artifact_matches(&artifact, name, type)) {
            json_open_object(json, NULL);
            json_write_string(json, "id", artifact.id);
            json_write_string(json, "kind", artifact.kind->name);
            json_write_string(json, "path", artifact.path);
            json_close_object(json);
            count++;
        }
    }
    json_close_array(json);
}

static bool reply_entry(struct request *request, struct subject *subject, size_t index,
                        struct error *error)
{
    const struct registry *registry = &subject->registry;
    const struct registry_entry *entry = &registry->entries[index];
    const struct run *run;
    subject->device = *registry_device_of(registry, index);
    if (!read_cores(request, subject, error) || !request_run(request, &run, error)) {
        return false;
    }
    struct json_writer *json = reply_json(request);
    json_open_object(json, NULL);
    registry_write_entry(registry, index, subject->device.cores, json);
    cores_write(subject->device.cores, json, "cores");
    registry_write_grids(registry, index, subject->device.cores, json);
    write_artifacts(run, capture_text(registry->capture, entry->name),
                    capture_text(registry->capture, entry->type), json);
    json_close_object(json);
    return true;
}

/* NO_INDEX unless the segment is a number below `count`. */
static uint32_t index_in_path(const struct request *request, const char *name, size_t count)
{
    uint64_t index;
    bool is_valid = number_parse_unsigned(text_of(request_segment(request, name)), &index);
    return is_valid && index < count ? (uint32_t)index : NO_INDEX;
}

static bool get_entry(struct request *request, struct error *error)
{
    struct subject *subject;
    if (!read_registry(request, &subject, error)) {
        return false;
    }
    uint32_t index = index_in_path(request, "entry", subject->registry.entry_count);
    return index != NO_INDEX ? reply_entry(request, subject, index, error)
                             : FAIL(error, "not_found", "the registry has no such entry");
}

static bool get_entry_of_slice(struct request *request, struct error *error)
{
    struct subject *subject;
    if (!read_registry(request, &subject, error)) {
        return false;
    }
    uint32_t slice = index_in_path(request, "slice", subject->registry.capture->slices.count);
    uint32_t index = slice == NO_INDEX ? NO_INDEX : registry_find_slice(&subject->registry, slice);
    return index != NO_INDEX ? reply_entry(request, subject, index, error)
                             : FAIL(error, "not_found", "this slice is no launch of a kernel");
}

static bool list_socs(struct request *request, struct error *error)
{
    return reply_list(request, soc_view(), NULL, error);
}

const struct route kernels_routes[] = {
    LIST_ROUTE("/socs", list_socs, "kernels", &soc_table,
               "List the chips whose core counts are known"),
    {"GET", CAPTURE_PATH "/kernels", ACCESS_VIEWER, get_registry},
    LIST_ROUTE(CAPTURE_PATH "/kernels/entries", list_entries, "kernels", &registry_row_table,
               "List the kernels of that registry, longest total first",
               .description = "`sort=-slack_us` ranks them by the time lost to idle cores.",
               .parameters = "registry_device,chip,cube_count,vector_count",
               .item = "RegistryEntry"),
    {"GET", CAPTURE_PATH "/kernels/entries/{entry}", ACCESS_VIEWER, get_entry},
    {"GET", CAPTURE_PATH "/slices/{slice}/kernel", ACCESS_VIEWER, get_entry_of_slice},
    LIST_ROUTE(ARTIFACT_PATH "/blocks", list_stored, "kernels", &op_block_table,
               "List the time of each core in an op_profile", .kinds = "op_profile"),
    LIST_ROUTE(ARTIFACT_PATH "/metrics", list_stored, "kernels", &op_metric_table,
               "List each counter of an op_profile, over its cores", .kinds = "op_profile"),
    LIST_ROUTE(ARTIFACT_PATH "/instructions", list_stored, "kernels", &simulated_instruction_table,
               "List the instructions of a simulation", .kinds = "simulation", .sort = "-cycles"),
    LIST_ROUTE(ARTIFACT_PATH "/lines", list_stored, "kernels", &simulated_line_table,
               "List the source lines of a simulation", .kinds = "simulation", .sort = "-cycles"),
    {0},
};

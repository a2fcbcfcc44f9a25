#include "npuscope/read/trace.h"

#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"
#include "npuscope/model/warning.h"
#include "reader.h"
#include "scanner.h"

enum {
    FIRST_PEEK_BYTES = 4 << 10,
    MAX_PEEK_BYTES = 4 << 20 /* Kineto can list thousands of ranks before the events. */
};

static const int64_t day_ns = INT64_C(86400000000000);

/* Whether `head` has the key followed by a value that starts with `opener`. */
static bool has_member(struct text head, const char *key, char opener)
{
    const char *end = head.data + head.size;
    for (const char *at = head.data; (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
        at = json_skip_space(at + strlen(key));
        if (*at == ':' && *json_skip_space(at + 1) == opener) {
            return true;
        }
    }
    return false;
}

bool trace_recognise(const char *path)
{
    struct buffer head = {0};
    bool found = false;
    for (size_t size = FIRST_PEEK_BYTES; size <= MAX_PEEK_BYTES; size *= 32) {
        head.size = 0;
        head.size = stream_peek_file(path, buffer_room(&head, size), size);
        json_pad(&head);
        char first = *json_skip_space(head.data + (strncmp(head.data, "\xEF\xBB\xBF", 3) ? 0 : 3));
        found = (first == '[' && has_member(buffer_text(&head), "\"ph\"", '"')) ||
                (first == '{' && has_member(buffer_text(&head), "\"traceEvents\"", '['));
        if (found || head.size < size || (first != '[' && first != '{')) {
            break;
        }
    }
    buffer_free(&head);
    return found;
}

static void note_setting(struct capture *capture, const char *property, bool is_on)
{
    capture_set_property(capture, property, text_of(is_on ? "true" : NULL));
}

static struct text unquoted(struct text value)
{
    return value.data[0] == '"' ? (struct text){value.data + 1, value.size - 2} : value;
}

static void add_member(void *context, struct text key, struct text value)
{
    static const char *const settings[] = {PROPERTY_WITH_STACK, PROPERTY_RECORD_SHAPES,
                                           PROPERTY_PROFILE_MEMORY};
    struct reader *reader = context;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        note_setting(reader->capture, settings[i],
                     text_is(key, settings[i]) && (text_is(value, "1") || text_is(value, "true")));
    }
    if (text_is(key, "distributedInfo")) {
        kineto_read_distributed_info(reader->capture, value);
    } else if (text_is(key, PROPERTY_HOST_NAME)) {
        capture_set_property(reader->capture, PROPERTY_HOST_NAME, unquoted(value));
    } else if (text_is(key, PROPERTY_RESUMED)) {
        capture_set_property(reader->capture, PROPERTY_RESUMED, unquoted(value));
    } else if (text_is(key, "deviceProperties")) {
        kineto_read_devices(reader->capture, value);
    } else if (text_is(key, "baseTimeNanoseconds")) {
        if (!number_parse_scaled(unquoted(value), 0, &reader->base_ns)) {
            warning_add(reader->capture->store, WARNING_INVALID_TIME_BASE, 1, reader->file,
                        NO_VALUE,
                        "baseTimeNanoseconds is not a time, so the stamps stay relative.");
        }
    }
}

static void renumber_rows(struct reader *reader, const uint32_t *new_ids)
{
    struct capture *capture = reader->capture;
    size_t kept = 0;
    for (size_t i = 0; i < capture->kernels.count; i++) {
        struct kernel kernel = capture->kernels.items[i];
        if ((kernel.slice = new_ids[kernel.slice]) != NO_INDEX) {
            capture->kernels.items[kept++] = kernel;
        }
    }
    capture->kernels.count = kept;
    kept = 0;
    for (size_t i = 0; i < reader->collectives.count; i++) {
        struct collective collective = reader->collectives.items[i];
        if ((collective.slice = new_ids[collective.slice]) != NO_INDEX) {
            reader->collectives.items[kept++] = collective;
        }
    }
    reader->collectives.count = kept;
    for (size_t i = 0; i < reader->tasks.count; i++) {
        reader->tasks.items[i].collective = new_ids[reader->tasks.items[i].collective];
    }
}

/* Kineto stamps a kernel 0 when it lost its time, which would stretch the timeline over decades. */
static void drop_zero_stamps(struct reader *reader)
{
    struct capture *capture = reader->capture;
    size_t count = capture->slices.count;
    int64_t zeros = 0;
    int64_t earliest_ns = INT64_MAX;
    for (size_t id = 0; id < count; id++) {
        int64_t start_ns = capture->slices.items[id].start_ns;
        zeros += start_ns == 0;
        earliest_ns = start_ns == 0 ? earliest_ns : number_min(earliest_ns, start_ns);
    }
    if (zeros == 0 || earliest_ns == INT64_MAX || earliest_ns <= day_ns) {
        return;
    }
    uint32_t *new_ids = bulk_new(count, sizeof *new_ids);
    bool *drop = bulk_new(count, sizeof *drop);
    for (uint32_t id = 0, next = 0; id < count; id++) {
        drop[id] = capture->slices.items[id].start_ns == 0;
        new_ids[id] = drop[id] ? NO_INDEX : next++;
    }
    builder_drop_slices(capture, drop);
    renumber_rows(reader, new_ids);
    bulk_free(drop);
    bulk_free(new_ids);
    warning_add(capture->store, WARNING_ZERO_TIMESTAMP, zeros, reader->file, NO_VALUE,
                "Slices stamped 0, long before all others, were left off the timeline.");
}

/* Adds `shift_ns` to every stamp. False if one is then out of range; the opposite shift undoes it.
 */
static bool shift_times(struct capture *capture, int64_t shift_ns)
{
    bool fit = true;
    for (size_t i = 0; i < capture->slices.count; i++) {
        struct slice *slice = &capture->slices.items[i];
        fit &= builder_times_fit(slice->start_ns += shift_ns, slice->duration_ns);
    }
    for (size_t i = 0; i < capture->kernels.count; i++) {
        capture->kernels.items[i].start_ns += shift_ns;
    }
    for (size_t i = 0; i < capture->flow_events.count; i++) {
        fit &= builder_times_fit(capture->flow_events.items[i].time_ns += shift_ns, 0);
    }
    for (size_t i = 0; i < capture->samples.count; i++) {
        fit &= builder_times_fit(capture->samples.items[i].time_ns += shift_ns, 0);
    }
    return fit;
}

/* A profiler records one process. The runtime's calls of a second one, or a second process that
 * marks steps, come from another rank. */
static void note_merged_ranks(struct reader *reader)
{
    const struct capture *capture = reader->capture;
    uint32_t firsts[] = {NO_INDEX, NO_INDEX};
    bool is_merged = false;
    for (size_t id = 0; !is_merged && id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        bool is_call = slice->role == ROLE_GPU_CALL;
        if (is_call || (slice->role == ROLE_OPERATOR &&
                        text_starts_with(capture_text(capture, slice->name), "ProfilerStep#"))) {
            uint32_t process = capture->tracks.items[slice->track].process;
            is_merged = firsts[is_call] != NO_INDEX && firsts[is_call] != process;
            firsts[is_call] = process;
        }
    }
    warning_add(capture->store, WARNING_MERGED_RANKS, is_merged, reader->file, NO_VALUE,
                "The trace holds several ranks, and its pids do not say which is which. They are "
                "read as one, so steps, links and idle time are mixed. Upload the traces that it "
                "was merged from.");
}

static void settle(struct reader *reader)
{
    struct capture *capture = reader->capture;
    drop_zero_stamps(reader);
    if (reader->base_ns != 0 && !shift_times(capture, reader->base_ns)) {
        shift_times(capture, -reader->base_ns);
        warning_add(
            capture->store, WARNING_INVALID_TIME_BASE, 1, reader->file, NO_VALUE,
            "baseTimeNanoseconds would put events after the year 2096, so it was not added.");
    }
    ascend_settle(reader);
    note_merged_ranks(reader);
    kineto_add_collectives(capture);
    kineto_add_memory_records(capture);
    note_setting(capture, PROPERTY_WITH_STACK, reader->has_stacks);
    note_setting(capture, PROPERTY_RECORD_SHAPES, reader->has_shapes);
    capture->summary.source = SOURCE_TRACE;
}

bool trace_read(const struct read_input *input, struct capture *capture, struct error *error)
{
    struct reader reader;
    reader_start(&reader, capture);
    bool read = true;
    for (size_t i = 0; read && i < input->file_count; i++) {
        reader.file = input->files[i];
        struct scanner_client client = {
            .store = capture->store,
            .file = reader.file,
            .limits = input->event_limits.max_bytes ? input->event_limits : DEFAULT_EVENT_LIMITS,
            .first_fraction = (double)i / (double)input->file_count,
            .fraction_span = 1 / (double)input->file_count,
            .context = &reader,
            .reader = &reader,
            .on_event = reader_add_event,
            .on_member = add_member,
        };
        char *path = path_join(input->root, reader.file);
        read = scanner_scan(path, &client, error) || FAIL_IN(error, "%s", reader.file);
        free(path);
    }
    reader_close_open_slices(&reader);

    if (read && reader.events == 0) {
        size_t count;
        const struct warning *warnings = store_rows(capture->store, &warning_table, &count);
        read = FAIL(error, "no_events", "%s holds no event that can be read. %s",
                    reader.file ? reader.file : input->path,
                    count ? capture_string(capture, warnings[0].message)
                          : "Check that the profiler was active while the work ran.");
    }
    if (read) {
        settle(&reader);
    }
    reader_free(&reader);
    return read;
}

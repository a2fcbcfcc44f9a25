/* A part's timeline. Unlike the export for other viewers, it keeps each pid and tid, from which a
 * reader learns devices and groups. */
#include "npuscope/export/trace_export.h"
#include "npuscope/model/args.h"
#include "npuscope/read/read.h"
#include "part.h"

enum {
    PACKED_LIMIT = 32
};

struct trace {
    const struct part *part;
    const struct capture *capture;
    struct output *output;
    struct json_writer json;
    int64_t base_ns;
};

static struct text label_of(const struct trace *trace, uint32_t string)
{
    return scrub_text(trace->part->scrub, TEXT_LABEL, capture_text(trace->capture, string));
}

static void write_id(struct trace *trace, const char *key, struct text id)
{
    int64_t number;
    if (number_parse_integer(id, &number) && (id.data[0] != '0' || id.size == 1)) {
        json_write_integer(&trace->json, key, number);
    } else {
        json_write_text(&trace->json, key, id);
    }
}

/* Databases and raw folders give a device's processes no number. A trace packs the device and the
 * sort index into it, so one is made likewise. NO_VALUE for any other process. */
static int64_t packed_pid(const struct trace *trace, const struct track *track)
{
    int64_t index = trace->capture->processes.items[track->process].sort_index;
    return trace->capture->summary.source != SOURCE_TRACE && track->device < PACKED_LIMIT &&
                   index >= 0
               ? (((int64_t)track->process + 1) * PACKED_LIMIT + index % PACKED_LIMIT) *
                         PACKED_LIMIT +
                     track->device
               : NO_VALUE;
}

/* Leaves the event's object open. */
static void open_event(struct trace *trace, const char *phase, struct text name,
                       const struct track *track)
{
    struct json_writer *json = &trace->json;
    output_drain(trace->output);
    buffer_add_string(json->out, json->needs_comma ? ",\n" : "\n");
    json->needs_comma = false;
    json_open_object(json, NULL);
    json_write_string(json, "ph", phase);
    json_write_text(json, "name", name);
    if (packed_pid(trace, track) != NO_VALUE) {
        json_write_integer(json, "pid", packed_pid(trace, track));
    } else {
        write_id(trace, "pid",
                 label_of(trace, trace->capture->processes.items[track->process].pid));
    }
    write_id(trace, "tid", track->tid ? label_of(trace, track->tid) : text_of("0"));
}

/* Writes `text`, or with none the `number`, or with neither nothing. */
static void write_metadata(struct trace *trace, const struct track *track, const char *name,
                           const char *key, struct text text, int64_t number)
{
    if (text.size > 0 || number != NO_VALUE) {
        open_event(trace, "M", text_of(name), track);
        json_open_object(&trace->json, "args");
        if (text.size > 0) {
            json_write_text(&trace->json, key, text);
        } else {
            json_write_integer(&trace->json, key, number);
        }
        json_close_object(&trace->json);
        json_close_object(&trace->json);
    }
}

static void write_names(struct trace *trace)
{
    const struct capture *capture = trace->capture;
    bool *is_named = bulk_new(capture->processes.count, sizeof *is_named);
    const struct text none = {0};
    for (size_t i = 0; i < capture->tracks.count; i++) {
        const struct track *track = &capture->tracks.items[i];
        const struct process *process = &capture->processes.items[track->process];
        if (track->is_computed || track->count == 0) {
            continue;
        }
        if (!is_named[track->process]) {
            is_named[track->process] = true;
            write_metadata(trace, track, "process_name", "name", label_of(trace, process->name),
                           NO_VALUE);
            write_metadata(trace, track, "process_labels", "labels",
                           label_of(trace, process->labels), NO_VALUE);
            write_metadata(trace, track, "process_sort_index", "sort_index", none,
                           packed_pid(trace, track) == NO_VALUE
                               ? process->sort_index
                               : process->sort_index % PACKED_LIMIT);
        }
        if (!track->is_counter) {
            struct text name = capture_text(capture, track->name);
            write_metadata(trace, track, "thread_name", "name",
                           scrub_text(trace->part->scrub, TEXT_TRACK, name), NO_VALUE);
            write_metadata(trace, track, "thread_sort_index", "sort_index", none,
                           track->sort_index);
        }
    }
    bulk_free(is_named);
}

/* A function that outlasts the part is cut to it. */
static struct slice slice_within(const struct part *part, uint32_t id)
{
    struct slice slice = part->capture->slices.items[id];
    if (slice.role == ROLE_PYTHON_FUNCTION) {
        int64_t end_ns = number_min(slice_end_ns(&slice), part->end_ns);
        slice.start_ns = number_max(slice.start_ns, part->start_ns);
        slice.duration_ns = end_ns - slice.start_ns;
    }
    return slice;
}

static void write_slice(struct trace *trace, const struct slice *slice, struct text name,
                        struct text category, struct text args)
{
    const char *phase = slice->is_instant ? "i" : slice->is_unfinished ? "B" : "X";
    open_event(trace, phase, name, &trace->capture->tracks.items[slice->track]);
    json_write_microseconds(&trace->json, "ts", slice->start_ns - trace->base_ns);
    if (*phase == 'X') {
        json_write_microseconds(&trace->json, "dur", slice->duration_ns);
    }
    if (category.size > 0) {
        json_write_text(&trace->json, "cat", category);
    }
    scrub_write_json(trace->part->scrub, &trace->json, "args", args);
    json_close_object(&trace->json);
}

static void write_slices(struct trace *trace)
{
    const struct part *part = trace->part;
    struct args_reader args = {.capture = trace->capture};
    for (uint32_t id = 0; id < trace->capture->slices.count; id++) {
        if (part->keeps[id]) {
            struct slice slice = slice_within(part, id);
            struct text name = capture_text(trace->capture, slice.name);
            write_slice(trace, &slice, scrub_text(part->scrub, scrub_kind_of(slice.role), name),
                        label_of(trace, slice.category), args_read(&args, id));
        }
    }
    args_reader_free(&args);
}

static void write_samples(struct trace *trace, const struct track *track)
{
    const struct sample *samples = trace->capture->samples.items + track->first;
    for (uint32_t i = 0; i < track->count; i++) {
        if (part_has_time(trace->part, samples[i].time_ns)) {
            open_event(trace, "C", label_of(trace, track->name), track);
            json_write_microseconds(&trace->json, "ts", samples[i].time_ns - trace->base_ns);
            json_open_object(&trace->json, "args");
            json_write_real(&trace->json, "value", samples[i].value);
            json_close_object(&trace->json);
            json_close_object(&trace->json);
        }
    }
}

static void write_flow_event(struct trace *trace, const struct link *link, bool is_end)
{
    struct slice slice = slice_within(trace->part, is_end ? link->destination : link->source);
    struct text category = text_of(trace_export_flow_category(trace->capture, link));
    category = scrub_text(trace->part->scrub, TEXT_LABEL, category);
    open_event(trace, is_end ? "f" : "s", category, &trace->capture->tracks.items[slice.track]);
    json_write_microseconds(&trace->json, "ts", slice.start_ns - trace->base_ns);
    json_write_text(&trace->json, "cat", category);
    json_write_integer(&trace->json, "id", link - trace->capture->links.items + 1);
    if (is_end) {
        json_write_string(&trace->json, "bp", "e");
    }
    json_close_object(&trace->json);
}

static void write_events(struct trace *trace, const char *key)
{
    const struct capture *capture = trace->capture;
    json_open_array(&trace->json, key);
    write_names(trace);
    write_slices(trace);
    for (size_t i = 0; i < capture->tracks.count; i++) {
        if (capture->tracks.items[i].is_counter && !capture->tracks.items[i].is_computed) {
            write_samples(trace, &capture->tracks.items[i]);
        }
    }
    for (size_t i = 0; i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        bool is_derived_again =
            capture->summary.source == SOURCE_TRACE && link->origin == LINK_DERIVED;
        if (!is_derived_again && trace->part->keeps[link->source] &&
            trace->part->keeps[link->destination]) {
            write_flow_event(trace, link, false);
            write_flow_event(trace, link, true);
        }
    }
    json_close_array(&trace->json);
}

void part_write_ascend_trace(const struct part *part, struct output *output)
{
    if (part->capture->summary.source != SOURCE_SUMMARY) {
        write_events(&(struct trace){part, part->capture, output, {&output->text}}, NULL);
    }
}

void part_write_kineto_trace(const struct part *part, struct output *output)
{
    static const char *const settings[] = {PROPERTY_WITH_STACK, PROPERTY_RECORD_SHAPES,
                                           PROPERTY_PROFILE_MEMORY};
    const struct capture *capture = part->capture;
    struct trace trace = {part,
                          capture,
                          output,
                          {&output->text},
                          number_max(capture->summary.first_ns, 0) / 1000000000 * 1000000000};
    struct json_writer *json = &trace.json;
    json_open_object(json, NULL);
    json_write_integer(json, "baseTimeNanoseconds", trace.base_ns);
    json_write_instant(json, PROPERTY_RESUMED, part->resumed_ns);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        json_write_integer(json, settings[i], capture_property(capture, settings[i]) != NULL);
    }
    if (capture_property(capture, PROPERTY_DISTRIBUTED_INFO)) {
        part_write_property(part, PROPERTY_DISTRIBUTED_INFO, json, "distributedInfo");
    } else if (capture->summary.rank != NO_INDEX) {
        json_open_object(json, "distributedInfo");
        json_write_index(json, "rank", capture->summary.rank);
        json_close_object(json);
    }
    const char *chip = capture_property(capture, PROPERTY_CHIP);
    int64_t bytes = NO_VALUE;
    if (chip) {
        json_open_array(json, "deviceProperties");
        json_open_object(json, NULL);
        json_write_text(json, "name", scrub_text(part->scrub, TEXT_CODE, text_of(chip)));
        if (number_parse_integer(text_of(capture_property(capture, PROPERTY_DEVICE_BYTES)),
                                 &bytes)) {
            json_write_integer(json, "totalGlobalMem", bytes);
        }
        json_close_object(json);
        json_close_array(json);
    }
    write_events(&trace, "traceEvents");
    json_close_object(json);
}

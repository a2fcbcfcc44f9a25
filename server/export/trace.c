#include "npuscope/export/trace_export.h"

#include "npuscope/base/sort.h"
#include "npuscope/model/args.h"
#include "npuscope/model/search.h"
#include "npuscope/model/timeline.h"

enum {
    PART_BYTES = 256 << 10,
    MAX_LAYERS = 64 /* Threads for one track. Slices that still cross share the last. */
};

enum stage {
    STAGE_HEAD,
    STAGE_SLICES,
    STAGE_COUNTERS,
    STAGE_LINKS,
    STAGE_DONE
};

struct thread {
    uint32_t tid;
    uint32_t layer_count;
};

struct trace_export {
    const struct capture *capture;
    int64_t start_ns;
    int64_t end_ns;
    int64_t base_ns;
    struct thread *threads; /* By track. */
    uint8_t *layers;        /* By slice. */
    struct args_reader args;
    struct json_writer json;
    enum stage stage;
    size_t next;    /* Within the stage. */
    uint32_t track; /* Of the next sample. */
};

struct open_ends {
    int64_t *items;
    size_t count;
    size_t capacity;
};

/* Takes the slice if it nests among those that are open. */
static bool nest(struct open_ends *ends, const struct slice *slice)
{
    while (ends->count > 0 && *array_last(ends) <= slice->start_ns) {
        ends->count--;
    }
    bool nests = ends->count == 0 || *array_last(ends) >= slice_end_ns(slice);
    if (nests) {
        array_add(ends, slice_end_ns(slice));
    }
    return nests;
}

static void assign_layers(struct trace_export *export, uint32_t track)
{
    struct open_ends layers[MAX_LAYERS] = {0};
    struct thread *thread = &export->threads[track];
    struct search *search = search_track(export->capture, track, export->start_ns, export->end_ns);
    for (struct search_hit hit; search_next(search, &hit);) {
        const struct slice *slice = &export->capture->slices.items[hit.slice];
        uint8_t layer = 0;
        while (layer < MAX_LAYERS - 1 && !nest(&layers[layer], slice)) {
            layer++;
        }
        export->layers[hit.slice] = layer;
        thread->layer_count = layer < thread->layer_count ? thread->layer_count : layer + 1U;
        export->base_ns = number_min(export->base_ns, slice->start_ns);
    }
    search_free(search);
    for (size_t layer = 0; layer < MAX_LAYERS; layer++) {
        array_free(&layers[layer]);
    }
}

static int order_by_tid(uint32_t a, uint32_t b, const void *context)
{
    const struct capture *capture = context;
    return strverscmp(capture_string(capture, capture->tracks.items[a].tid),
                      capture_string(capture, capture->tracks.items[b].tid));
}

/* Equal tids stay equal and their order is kept: both carry meaning in an Ascend trace. */
static void number_threads(struct trace_export *export)
{
    size_t count = export->capture->tracks.count;
    uint32_t *order = sort_new_indexes(count, order_by_tid, export->capture);
    for (uint32_t i = 0, number = 0; i < count; i++) {
        number += i == 0 || order_by_tid(order[i - 1], order[i], export->capture) != 0;
        export->threads[order[i]].tid = number * MAX_LAYERS;
    }
    bulk_free(order);
}

struct trace_export *trace_export_new(const struct capture *capture, int64_t start_ns,
                                      int64_t end_ns)
{
    struct trace_export *export = memory_new(1, sizeof *export);
    int64_t first_ns = capture->summary.first_ns == NO_VALUE ? 0 : capture->summary.first_ns;
    *export = (struct trace_export){
        .capture = capture,
        .start_ns = start_ns,
        .end_ns = end_ns,
        .base_ns = number_max(start_ns, first_ns),
        .threads = bulk_new(capture->tracks.count, sizeof *export->threads),
        .layers = bulk_new(capture->slices.count, sizeof *export->layers),
        .args = {.capture = capture},
    };
    number_threads(export);
    for (uint32_t track = 0; track < capture->tracks.count; track++) {
        assign_layers(export, track);
    }
    return export;
}

void trace_export_free(struct trace_export *export)
{
    if (export) {
        bulk_free(export->threads);
        bulk_free(export->layers);
        args_reader_free(&export->args);
        free(export);
    }
}

/* Leaves the event's object open. */
static void open_event(struct trace_export *export, const char *phase, struct text name,
                       uint32_t track, uint32_t layer)
{
    struct json_writer *json = &export->json;
    buffer_add_string(json->out, json->needs_comma ? ",\n" : "\n");
    json->needs_comma = false;
    json_open_object(json, NULL);
    json_write_string(json, "ph", phase);
    json_write_text(json, "name", name);
    json_write_index(json, "pid", export->capture->tracks.items[track].process + 1);
    json_write_index(json, "tid", export->threads[track].tid + layer);
}

/* Writes `text`, or with none the `number`. */
static void write_metadata(struct trace_export *export, uint32_t track, uint32_t layer,
                           const char *name, const char *key, const char *text, size_t number)
{
    open_event(export, "M", text_of(name), track, layer);
    json_open_object(&export->json, "args");
    if (text) {
        json_write_string(&export->json, key, text);
    } else {
        json_write_integer(&export->json, key, (int64_t)number);
    }
    json_close_object(&export->json);
    json_close_object(&export->json);
}

static void write_track_names(struct trace_export *export, uint32_t id, size_t place,
                              bool opens_process)
{
    const struct capture *capture = export->capture;
    const struct track *track = &capture->tracks.items[id];
    const struct process *process = &capture->processes.items[track->process];
    if (opens_process) {
        write_metadata(export, id, 0, "process_name", "name",
                       capture_string(capture, process->name ? process->name : process->pid), 0);
        write_metadata(export, id, 0, "process_labels", "labels",
                       capture_string(capture, process->labels), 0);
        write_metadata(export, id, 0, "process_sort_index", "sort_index", NULL, place * MAX_LAYERS);
    }
    for (uint32_t layer = 0; layer < export->threads[id].layer_count; layer++) {
        char *name = memory_format(layer ? "%s (overlapping)" : "%s",
                                   capture_string(capture, track->name ? track->name : track->tid));
        write_metadata(export, id, layer, "thread_name", "name", name, 0);
        write_metadata(export, id, layer, "thread_sort_index", "sort_index", NULL,
                       place * MAX_LAYERS + layer);
        free(name);
    }
}

/* The model's tracks are inferred again when the export is read. */
static bool is_recorded(const struct capture *capture, uint32_t track)
{
    const struct track *found = &capture->tracks.items[track];
    return !found->is_computed ||
           !text_is(capture_text(capture, capture->processes.items[found->process].name),
                    MODEL_PROCESS_NAME);
}

static bool write_head(struct trace_export *export)
{
    const struct capture *capture = export->capture;
    struct json_writer *json = &export->json;
    json_open_object(json, NULL);
    json_write_string(json, "displayTimeUnit", "ns");
    json_write_integer(json, "baseTimeNanoseconds", export->base_ns);
    if (capture->summary.rank != NO_INDEX) {
        json_open_object(json, "distributedInfo");
        json_write_index(json, "rank", capture->summary.rank);
        json_close_object(json);
    }
    json_open_array(json, "traceEvents");
    size_t count;
    uint32_t *tracks = timeline_shown_tracks(capture, &count);
    for (size_t i = 0; i < count; i++) {
        if (is_recorded(capture, tracks[i])) {
            write_track_names(export, tracks[i], i,
                              i == 0 || capture->tracks.items[tracks[i - 1]].process !=
                                            capture->tracks.items[tracks[i]].process);
        }
    }
    bulk_free(tracks);
    return false;
}

static bool is_exported(const struct trace_export *export, uint32_t slice)
{
    const struct slice *found = &export->capture->slices.items[slice];
    return is_recorded(export->capture, found->track) &&
           slice_overlaps(found, export->start_ns, export->end_ns);
}

/* Each of these three writes the stage's next item, or returns false when there is none. */
static bool write_slice(struct trace_export *export)
{
    const struct capture *capture = export->capture;
    while (export->next < capture->slices.count && !is_exported(export, (uint32_t) export->next)) {
        export->next++;
    }
    if (export->next == capture->slices.count) {
        return false;
    }
    uint32_t id = (uint32_t) export->next++;
    const struct slice *slice = &capture->slices.items[id];
    open_event(export, slice->is_instant ? "i" : "X", capture_text(capture, slice->name),
               slice->track, export->layers[id]);
    json_write_microseconds(&export->json, "ts", slice->start_ns - export->base_ns);
    if (!slice->is_instant) {
        json_write_microseconds(&export->json, "dur", slice->duration_ns);
    }
    if (slice->category) {
        json_write_text(&export->json, "cat", capture_text(capture, slice->category));
    }
    struct text args = args_read(&export->args, id);
    if (args.size > 0) {
        json_write_raw(&export->json, "args", args);
    }
    json_close_object(&export->json);
    return true;
}

static bool write_sample(struct trace_export *export)
{
    const struct capture *capture = export->capture;
    for (; export->track < capture->tracks.count; export->track++, export->next = 0) {
        const struct track *track = &capture->tracks.items[export->track];
        if (!track->is_counter || track->count == 0) {
            continue;
        }
        const struct sample *samples = capture->samples.items + track->first;
        if (export->next == 0) {
            export->next = sort_count_below(samples, track->count, sizeof *samples,
                                            number_max(export->start_ns, export->base_ns));
        }
        if (export->next < track->count && samples[export->next].time_ns < export->end_ns) {
            const struct sample *sample = &samples[export->next++];
            open_event(export, "C", capture_text(capture, track->name), export->track, 0);
            json_write_microseconds(&export->json, "ts", sample->time_ns - export->base_ns);
            json_open_object(&export->json, "args");
            json_write_real(&export->json, "value", sample->value);
            json_close_object(&export->json);
            json_close_object(&export->json);
            return true;
        }
    }
    return false;
}

const char *trace_export_flow_category(const struct capture *capture, const struct link *link)
{
    static const char *const categories[LINK_KIND_COUNT] = {[LINK_MSTX] = "MsTx",
                                                            [LINK_TASK_QUEUE] = "async_task_queue",
                                                            [LINK_TORCH_NPU] = "async_npu"};
    if (categories[link->kind]) {
        return categories[link->kind];
    }
    if (link->kind <= LINK_GPU_OTHER) {
        return link->kind <= LINK_EVENT_WAIT ? "HostToDevice" : "ac2g";
    }
    return capture_string(capture, link->kind_name);
}

static void write_flow_event(struct trace_export *export, const struct link *link, bool is_end)
{
    const struct capture *capture = export->capture;
    uint32_t id = is_end ? link->destination : link->source;
    open_event(export, is_end ? "f" : "s", capture_text(capture, link->kind_name),
               capture->slices.items[id].track, export->layers[id]);
    json_write_microseconds(&export->json, "ts",
                            capture->slices.items[id].start_ns - export->base_ns);
    json_write_string(&export->json, "cat", trace_export_flow_category(capture, link));
    json_write_integer(&export->json, "id", link - capture->links.items + 1);
    if (is_end) {
        json_write_string(&export->json, "bp", "e");
    }
    json_close_object(&export->json);
}

static bool write_link(struct trace_export *export)
{
    while (export->next < export->capture->links.count) {
        const struct link *link = &export->capture->links.items[export->next++];
        if (is_exported(export, link->source) && is_exported(export, link->destination)) {
            write_flow_event(export, link, false);
            write_flow_event(export, link, true);
            return true;
        }
    }
    return false;
}

bool trace_export_next(struct trace_export *export, struct buffer *out)
{
    static bool (*const writers[STAGE_DONE])(struct trace_export *) = {write_head, write_slice,
                                                                       write_sample, write_link};
    export->json.out = out;
    for (size_t limit = out->size + PART_BYTES; export->stage < STAGE_DONE && out->size < limit;) {
        if (!writers[export->stage](export)) {
            export->stage++;
            export->next = 0;
        }
    }
    if (export->stage == STAGE_DONE) {
        buffer_add_string(out, "\n]}\n");
    }
    return export->stage < STAGE_DONE;
}

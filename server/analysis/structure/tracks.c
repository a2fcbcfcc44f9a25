/* tracks.c - draws iterations, phases and layers on the timeline, as computed tracks. */
#include "npuscope/model/builder.h"
#include "sequence.h"

enum model_lane {
    LANE_ITERATIONS,
    LANE_PHASES,
    LANE_LAYERS,
    LANE_COUNT
};

struct pen {
    struct capture *capture;
    enum model_lane lane;
    uint32_t device;
    uint32_t track; /* NO_INDEX until its first slice. */
    int64_t reach_ns;
};

/* Streams overlap, so a stretch begins no earlier than the last one ended. */
static void draw(struct pen *pen, uint32_t device, uint32_t name, struct span span)
{
    static const char *const names[LANE_COUNT] = {"Iterations", "Phases", "Layers"};
    struct capture *capture = pen->capture;
    if (pen->track == NO_INDEX || pen->device != device) {
        uint32_t process = builder_named_process(capture, LAYER_MODEL, MODEL_PROCESS_NAME, device);
        *pen = (struct pen){capture, pen->lane, device,
                            builder_track(capture, process, text_of(names[pen->lane])), NO_VALUE};
        struct track *track = &capture->tracks.items[pen->track];
        track->name = store_intern_string(capture->store, names[pen->lane]);
        track->device = device;
        track->sort_index = pen->lane;
        track->is_computed = true;
    }
    span.start_ns = number_max(span.start_ns, pen->reach_ns);
    if (span.end_ns > span.start_ns &&
        builder_times_fit(span.start_ns, span.end_ns - span.start_ns)) {
        builder_add_slice(capture,
                          &(struct slice){span.start_ns, span.end_ns - span.start_ns, name,
                                          .track = pen->track, .role = ROLE_SUMMARY},
                          NO_VALUE, (struct text){0});
        pen->reach_ns = span.end_ns;
    }
}

static void draw_iterations(const struct structure *structure)
{
    struct pen pen = {structure->capture, LANE_ITERATIONS, .track = NO_INDEX};
    for (size_t i = 0; i < structure->iterations.count; i++) {
        const struct iteration *row = &structure->iterations.items[i];
        const char *kind = row->kind == KIND_NONE ? "iteration" : iteration_kind_names[row->kind];
        draw(&pen, row->device, store_intern_string(pen.capture->store, kind),
             (struct span){row->start_ns, row->start_ns + row->duration_ns});
    }
}

/* Communication runs beside other work, so it does not break a phase. */
static void draw_phases(const struct structure *structure)
{
    struct pen pen = {structure->capture, LANE_PHASES, .track = NO_INDEX};
    const struct item *items = structure->items.items;
    for (size_t first = 0, end = 0; first < structure->items.count; first = end) {
        const struct item *item = &items[end++];
        if (item->phase == PHASE_NONE || item->communicates) {
            continue;
        }
        struct span span = {item->start_ns, item_end_ns(item)};
        for (; end < structure->items.count && items[end].device == item->device &&
               (items[end].communicates ||
                (items[end].phase == item->phase && items[end].iteration == item->iteration));
             end++) {
            span.end_ns = items[end].communicates
                              ? span.end_ns
                              : number_max(span.end_ns, item_end_ns(&items[end]));
        }
        draw(&pen, item->device, store_intern_string(pen.capture->store, phase_names[item->phase]),
             span);
    }
}

static void draw_layers(const struct structure *structure)
{
    struct pen pen = {structure->capture, LANE_LAYERS, .track = NO_INDEX};
    for (size_t i = 0; i < structure->layers.count; i++) {
        const struct model_layer *row = &structure->layers.items[i];
        uint32_t name = store_intern_format(pen.capture->store, "%s %u",
                                            row->is_draft ? "draft layer" : "layer", row->index);
        draw(&pen, row->device, name,
             (struct span){row->start_ns, row->start_ns + row->duration_ns});
    }
}

void structure_add_tracks(const struct structure *structure)
{
    /* One iteration of no kind would only repeat the capture. */
    if (structure->iterations.count > 1 || structure->layers.count > 0 ||
        (structure->iterations.count == 1 && structure->iterations.items->kind != KIND_NONE)) {
        draw_iterations(structure);
    }
    draw_phases(structure);
    draw_layers(structure);
}

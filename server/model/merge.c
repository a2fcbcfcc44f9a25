/* Adds a part that was built apart. Strings and tracks are taken in order of first use, so their
 * ids do not depend on where the timeline was cut. */
#include "capture_private.h"

void builder_pack(struct capture *part)
{
    args_pack(part->builder->args);
}

static uint32_t *merge_tracks(struct capture *capture, const struct capture *part)
{
    uint32_t *processes = bulk_new(part->processes.count, sizeof *processes);
    uint32_t *tracks = bulk_new(part->tracks.count, sizeof *tracks);
    for (size_t i = 0; i < part->processes.count; i++) {
        processes[i] = builder_process(capture, capture_text(part, part->processes.items[i].pid));
    }
    for (size_t i = 0; i < part->tracks.count; i++) {
        const struct track *track = &part->tracks.items[i];
        uint32_t process = processes[track->process];
        tracks[i] = track->is_counter
                        ? builder_counter(capture, process, capture_text(part, track->name))
                        : builder_track(capture, process, capture_text(part, track->tid));
        if (track->device != NO_INDEX) {
            capture->tracks.items[tracks[i]].device = track->device;
        }
    }
    bulk_free(processes);
    return tracks;
}

uint32_t *builder_merge(struct capture *capture, const struct capture *part)
{
    if (capture->slices.count + part->slices.count >= NO_INDEX - 1) {
        memory_exhausted();
    }
    uint32_t *strings = bulk_new(store_string_count(part->store), sizeof *strings);
    for (uint32_t id = 0; id < store_string_count(part->store); id++) {
        strings[id] = store_intern(capture->store, capture_text(part, id));
    }
    uint32_t *tracks = merge_tracks(capture, part);
    for (size_t i = 0; i < part->slices.count; i++) {
        struct slice slice = part->slices.items[i];
        slice.track = tracks[slice.track];
        slice.name = strings[slice.name];
        slice.category = strings[slice.category];
        array_add(&capture->slices, slice);
        array_add(&capture->keys, part->keys.items[i]);
    }
    args_merge(capture->builder->args, part->builder->args);
    for (size_t i = 0; i < part->flow_events.count; i++) {
        struct flow_event flow = part->flow_events.items[i];
        flow.track = tracks[flow.track];
        flow.category = strings[flow.category];
        array_add(&capture->flow_events, flow);
    }
    for (size_t i = 0; i < part->samples.count; i++) {
        builder_add_sample(capture, tracks[part->builder->sample_tracks.items[i]],
                           part->samples.items[i].time_ns, part->samples.items[i].value);
    }
    capture->summary.counter_samples += part->summary.counter_samples;
    bulk_free(tracks);
    return strings;
}

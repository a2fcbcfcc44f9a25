#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "capture_private.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/args.h"
#include "npuscope/model/nesting.h"

void builder_free(struct builder *builder)
{
    if (!builder) {
        return;
    }
    map_free(&builder->processes);
    map_free(&builder->tracks);
    map_free(&builder->counters);
    array_free(&builder->sample_tracks);
    array_free(&builder->order);
    args_writer_free(builder->args);
    free(builder);
}

uint32_t builder_process(struct capture *capture, struct text pid)
{
    uint32_t id = store_intern(capture->store, pid);
    uint32_t next = (uint32_t)capture->processes.count;
    uint32_t process = map_get_or_put(&capture->builder->processes, id, next);
    if (process == next) {
        array_add(&capture->processes, (struct process){.pid = id, .sort_index = NO_VALUE});
    }
    return process;
}

static uint32_t find_or_add_track(struct capture *capture, struct map *map, uint32_t key,
                                  struct track track)
{
    uint32_t next = (uint32_t)capture->tracks.count;
    uint32_t index = map_get_or_put(map, map_pair(track.process, key), next);
    if (index == next) {
        track.device = NO_INDEX;
        track.sort_index = NO_VALUE;
        array_add(&capture->tracks, track);
    }
    return index;
}

uint32_t builder_track(struct capture *capture, uint32_t process, struct text tid)
{
    uint32_t id = store_intern(capture->store, tid);
    return find_or_add_track(capture, &capture->builder->tracks, id,
                             (struct track){.process = process, .tid = id});
}

uint32_t builder_counter(struct capture *capture, uint32_t process, struct text name)
{
    uint32_t id = store_intern(capture->store, name);
    return find_or_add_track(capture, &capture->builder->counters, id,
                             (struct track){.process = process, .name = id, .is_counter = true});
}

uint32_t builder_named_process(struct capture *capture, enum layer layer, const char *name,
                               uint32_t device)
{
    char pid[256];
    snprintf(pid, sizeof pid, device == NO_INDEX ? "%.200s" : "%.200s %" PRIu32, name, device);
    size_t known = capture->processes.count;
    uint32_t index = builder_process(capture, text_of(pid));
    if (index == known) {
        struct process *process = &capture->processes.items[index];
        process->name = store_intern_string(capture->store, name);
        if (device != NO_INDEX) {
            /* Overlap is also computed for GPUs. */
            process->labels = store_intern_format(
                capture->store, "%s %" PRIu32, layer == LAYER_OVERLAP ? "Device" : "NPU", device);
        }
        process->sort_index = layer;
    }
    return index;
}

uint32_t builder_numbered_track(struct capture *capture, uint32_t process, const char *prefix,
                                int64_t tid, uint32_t device)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, tid);
    size_t known = capture->tracks.count;
    uint32_t index = builder_track(capture, process, text_of(digits));
    if (index == known) {
        struct track *track = &capture->tracks.items[index];
        track->name = store_intern_format(capture->store, "%s %s", prefix, digits);
        track->sort_index = tid;
        track->device = device;
    }
    return index;
}

uint32_t builder_add_slice(struct capture *capture, const struct slice *slice, int64_t key,
                           struct text args)
{
    assert(builder_times_fit(slice->start_ns, slice->duration_ns));
    if (capture->slices.count == NO_INDEX - 1) {
        memory_exhausted();
    }
    array_add(&capture->slices, *slice);
    array_add(&capture->keys, key);
    args_append(capture->builder->args, args);
    return (uint32_t)capture->slices.count - 1;
}

void builder_add_sample(struct capture *capture, uint32_t track, int64_t time_ns, double value)
{
    if (capture->samples.count == NO_INDEX - 1) {
        memory_exhausted();
    }
    array_add(&capture->samples, (struct sample){time_ns, value});
    array_add(&capture->builder->sample_tracks, track);
}

double builder_highest_sample(const struct capture *capture, const char *prefix)
{
    bool *is_wanted = bulk_new(capture->tracks.count, sizeof *is_wanted);
    for (size_t i = 0; i < capture->tracks.count; i++) {
        is_wanted[i] =
            text_starts_with(capture_text(capture, capture->tracks.items[i].name), prefix);
    }
    double highest = 0;
    for (size_t i = 0; i < capture->samples.count; i++) {
        if (is_wanted[capture->builder->sample_tracks.items[i]]) {
            highest = fmax(highest, capture->samples.items[i].value);
        }
    }
    bulk_free(is_wanted);
    return highest;
}

void builder_add_group(struct capture *capture, struct group group, const struct json_node *ranks)
{
    group.first_member = (uint32_t)capture->group_members.count;
    group.member_count = 0;
    JSON_TREE_EACH(rank, ranks) {
        if (json_tree_index(rank) != NO_INDEX) {
            array_add(&capture->group_members, json_tree_index(rank));
            group.member_count++;
        }
    }
    uint32_t *members =
        group.member_count ? capture->group_members.items + group.first_member : NULL;
    sort_numbers(members, group.member_count);
    for (uint32_t i = 0; i < group.member_count && group.group_rank == NO_INDEX; i++) {
        group.group_rank = members[i] == capture->summary.rank ? i : NO_INDEX;
    }
    array_add(&capture->groups, group);
}

const uint32_t *builder_order(struct capture *capture)
{
    struct builder *builder = capture->builder;
    size_t sorted_count = builder->order.count;
    if (sorted_count < capture->slices.count) {
        array_reserve(&builder->order, capture->slices.count);
        for (size_t id = sorted_count; id < capture->slices.count; id++) {
            builder->order.items[builder->order.count++] = (uint32_t)id;
        }
        sort_more_indexes(builder->order.items, sorted_count, builder->order.count, nesting_order,
                          capture->slices.items);
    }
    return builder->order.items;
}

void builder_drop_slices(struct capture *capture, const bool *drop)
{
    struct capture old = *capture; /* Keeps the old blocks while new ones are written. */
    struct args_reader reader = {.capture = &old};
    old.builder = NULL;
    args_finish(capture->builder->args, &old);
    args_writer_free(capture->builder->args);
    capture->builder->args = args_writer_new();
    capture->slices.count = capture->keys.count = capture->builder->order.count = 0;

    for (uint32_t id = 0; id < old.slices.count; id++) {
        if (!drop[id]) {
            struct slice slice = old.slices.items[id];
            builder_add_slice(capture, &slice, old.keys.items[id], args_read(&reader, id));
        }
    }
    args_reader_free(&reader);
    array_free(&old.args_blocks);
    array_free(&old.args_bytes);
}

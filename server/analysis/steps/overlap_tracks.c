/* overlap_tracks.c - computes the four tracks of `Overlap Analysis` for inputs that lack them. */
#include "capture_queries.h"
#include "npuscope/base/map.h"
#include "npuscope/model/builder.h"
#include "parts.h"

#define OVERLAP_PROCESS "Overlap Analysis"

static void add_track(struct capture *capture, uint32_t device, const char *name, int64_t place,
                      const struct span_union *spans)
{
    if (spans->count == 0) {
        return;
    }
    uint32_t process = builder_named_process(capture, LAYER_OVERLAP, OVERLAP_PROCESS, device);
    struct slice slice = {.name = store_intern_string(capture->store, name),
                          .track = builder_track(capture, process, text_of(name)),
                          .role = ROLE_SUMMARY};
    struct track *track = &capture->tracks.items[slice.track];
    track->name = slice.name;
    track->device = device;
    track->sort_index = place;
    track->is_computed = true;
    for (size_t i = 0; i < spans->count; i++) {
        slice.start_ns = spans->items[i].start_ns;
        slice.duration_ns = spans->items[i].end_ns - slice.start_ns;
        if (builder_times_fit(slice.start_ns, slice.duration_ns)) {
            builder_add_slice(capture, &slice, NO_VALUE, (struct text){0});
        }
    }
}

/* The profiler's own tasks, and the shells of kernels, which msprof does not count as activity. */
static bool is_bookkeeping(struct text name)
{
    static const char *const names[] = {"PROFILING_ENABLE", "PROFILING_DISABLE", "FFTS_PLUS",
                                        "KERNEL_AICORE",    "KERNEL_AIVEC",      "KERNEL_MIX_AIC",
                                        "KERNEL_MIX_AIV"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_is(name, names[i])) {
            return true;
        }
    }
    return false;
}

struct device_work {
    uint32_t device;
    struct span extent; /* What `Free` fills. */
    const struct work *work;
    size_t count;
};

struct device_list {
    ARRAY(struct device_work) devices;
    struct map places;
};

static struct device_work *stretch(struct device_list *list, uint32_t device, struct span span)
{
    uint32_t place = map_get_or_put(&list->places, device, (uint32_t)list->devices.count);
    if (place == list->devices.count) {
        array_add(&list->devices, (struct device_work){device, span});
    }
    struct device_work *found = &list->devices.items[place];
    found->extent.start_ns = number_min(found->extent.start_ns, span.start_ns);
    found->extent.end_ns = number_max(found->extent.end_ns, span.end_ns);
    return found;
}

/* For a capture by msprof alone we stand in for its exporter, whose `Free` reaches to the first and
 * last task of any kind. */
static void stretch_to_tasks(struct device_list *list, const struct capture *capture,
                             const struct task_list *tasks)
{
    for (size_t i = 0; i < tasks->count; i++) {
        uint32_t id = tasks->items[i];
        const struct slice *slice = &capture->slices.items[id];
        if (slice->role == ROLE_TASK && !slice->is_unfinished &&
            !is_bookkeeping(capture_text(capture, slice->name))) {
            stretch(list, capture_device_of(capture, id),
                    (struct span){slice->start_ns, slice_end_ns(slice)});
        }
    }
}

static void add_device_tracks(struct capture *capture, struct device_work device)
{
    struct overlap overlap = {0};
    overlap_fill(&overlap, device.work, device.count);
    struct span_union gaps = {0};
    span_union_subtract(&(struct span_union){&device.extent, 1}, &overlap.busy, &gaps);

    add_track(capture, device.device, "Computing", 0, &overlap.computing);
    add_track(capture, device.device, "Communication", 1, &overlap.communication);
    add_track(capture, device.device, "Communication(Not Overlapped)", 2, &overlap.exposed);
    add_track(capture, device.device, "Free", 3, &gaps);
    array_free(&gaps);
    overlap_free(&overlap);
}

void overlap_add_tracks(struct capture *capture, const struct task_list *tasks,
                        const struct work_list *work)
{
    for (size_t i = 0; i < capture->tracks.count; i++) {
        const struct process *process = &capture->processes.items[capture->tracks.items[i].process];
        if (text_is(capture_text(capture, process->name), OVERLAP_PROCESS)) {
            return;
        }
    }
    struct device_list list = {0};
    for (size_t i = 0; i < work->count; i++) {
        const struct work *item = &work->items[i];
        struct device_work *device =
            stretch(&list, item->device, (struct span){item->start_ns, item->end_ns});
        device->work = device->count++ ? device->work : item;
    }
    if (!has_slice_with_role(capture, OPERATOR_ROLES)) {
        stretch_to_tasks(&list, capture, tasks);
    }
    for (size_t i = 0; i < list.devices.count; i++) {
        add_device_tracks(capture, list.devices.items[i]);
    }
    map_free(&list.places);
    array_free(&list.devices);
}

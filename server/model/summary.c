/* The headline figures of a capture. */
#include "capture_private.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/statistics.h"

static void widen(int64_t *first_ns, int64_t *last_ns, int64_t start_ns, int64_t end_ns)
{
    *first_ns = *first_ns == NO_VALUE ? start_ns : number_min(*first_ns, start_ns);
    *last_ns = number_max(*last_ns, end_ns);
}

static void add_device(struct capture *capture, struct map *seen, uint32_t device)
{
    uint32_t next = (uint32_t)capture->devices.count;
    device = device == NO_INDEX ? capture->summary.device : device;
    if (device != NO_INDEX && map_get_or_put(seen, device, next) == next) {
        array_add(&capture->devices, device);
    }
}

static void count_slices(struct capture *capture, struct map *devices)
{
    struct capture_summary *summary = &capture->summary;
    bool *counted = bulk_new(capture->tracks.count, sizeof *counted);
    for (size_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        const struct track *track = &capture->tracks.items[slice->track];
        if (track->is_computed || slice->is_unfinished) {
            continue;
        }
        widen(&summary->first_ns, &summary->last_ns, slice->start_ns, slice_end_ns(slice));
        if (slice->is_instant) {
            summary->instants++;
        } else {
            summary->slices++;
            widen(&summary->first_slice_ns, &summary->last_slice_end_ns, slice->start_ns,
                  slice_end_ns(slice));
        }
        summary->tracks += !counted[slice->track];
        counted[slice->track] = true;
        if (slice_has_role(slice, DEVICE_ROLES & ~ROLE_BIT(ROLE_PLANE_TASK))) {
            add_device(capture, devices, track->device);
        }
    }
    bulk_free(counted);
}

static void count_samples(struct capture *capture)
{
    struct capture_summary *summary = &capture->summary;
    for (size_t i = 0; i < capture->tracks.count; i++) {
        const struct track *track = &capture->tracks.items[i];
        if (track->is_counter && !track->is_computed && track->count > 0) {
            const struct sample *samples = capture->samples.items + track->first;
            summary->counter_samples += track->count;
            widen(&summary->first_ns, &summary->last_ns, samples[0].time_ns,
                  samples[track->count - 1].time_ns);
        }
    }
}

static void count_links(struct capture *capture)
{
    struct capture_summary *summary = &capture->summary;
    struct map kinds = {0};
    for (size_t i = 0; i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        const struct slice *destination = &capture->slices.items[link->destination];
        int64_t latency_ns = destination->start_ns - capture->slices.items[link->source].start_ns;
        summary->least_latency_ns = number_min(summary->least_latency_ns, latency_ns);
        summary->most_latency_ns = number_max(summary->most_latency_ns, latency_ns);
        if (destination->is_unfinished) {
            continue;
        }
        uint32_t name = link->kind_name;
        uint32_t next = (uint32_t)capture->link_counts.count;
        uint32_t kind = map_get_or_put(&kinds, name, next);
        if (kind == next) {
            array_add(&capture->link_counts, (struct link_count){name, 0});
        }
        capture->link_counts.items[kind].count++;
    }
    map_free(&kinds);
}

void summary_build(struct capture *capture)
{
    struct capture_summary *summary = &capture->summary;
    struct map devices = {0};
    count_slices(capture, &devices);
    count_samples(capture);
    count_links(capture);
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        summary->kernels++;
        summary->kernel_total_ns = number_add(summary->kernel_total_ns, kernel->duration_ns);
        add_device(capture, &devices, kernel->device);
    }
    size_t count;
    const struct time_statistic *totals =
        store_rows(capture->store, &kernel_statistic_table, &count);
    for (size_t i = 0; capture->kernels.count == 0 && i < count; i++) {
        summary->kernels = number_add(summary->kernels, totals[i].count);
        summary->kernel_total_ns = number_add(summary->kernel_total_ns, totals[i].total_ns);
        add_device(capture, &devices, totals[i].device);
    }
    for (size_t i = 0; i < capture->collectives.count; i++) {
        add_device(capture, &devices, capture->collectives.items[i].device);
    }
    sort_numbers(capture->devices.items, capture->devices.count);
    map_free(&devices);
}

void capture_write_summary(const struct capture *capture, struct json_writer *json)
{
    const struct capture_summary *summary = &capture->summary;
    json_write_string(json, "source", capture_source_names[summary->source]);
    json_write_index(json, "rank", summary->rank);
    json_open_array(json, "devices");
    for (size_t i = 0; i < capture->devices.count; i++) {
        json_write_index(json, NULL, capture->devices.items[i]);
    }
    json_close_array(json);
    json_write_integer(json, "slices", summary->slices);
    json_write_integer(json, "instants", summary->instants);
    json_write_integer(json, "counter_samples", summary->counter_samples);
    json_write_integer(json, "tracks", summary->tracks);
    json_write_instant(json, "first_ns", summary->first_ns);
    json_write_instant(json, "last_ns", summary->last_ns);
    json_write_instant(json, "first_slice_ns", summary->first_slice_ns);
    json_write_instant(json, "last_slice_end_ns", summary->last_slice_end_ns);
    json_open_object(json, "links_by_kind");
    for (size_t i = 0; i < capture->link_counts.count; i++) {
        const struct link_count *kind = &capture->link_counts.items[i];
        json_write_integer(json, capture_string(capture, kind->kind_name), kind->count);
    }
    json_close_object(json);
    json_write_integer(json, "kernels", summary->kernels);
    json_write_integer(json, "kernel_total_ns", summary->kernel_total_ns);
}

#include "launch_counters.h"

#include "computed_counter.h"
#include "launch_finder.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"

struct queue {
    uint32_t latency_track;
    uint32_t depth_track;
    ARRAY(int64_t) launches;
    ARRAY(int64_t) starts; /* Ascending, as the links are. */
};

static struct queue queue_new(struct capture *capture, uint32_t device)
{
    uint32_t process = builder_named_process(capture, LAYER_COUNTERS, "Launch queue", device);
    return (struct queue){
        computed_counter_add(capture, process, "Launch latency (µs)", device),
        computed_counter_add(capture, process, "Queue depth (launches)", device),
    };
}

static void add_depths(struct capture *capture, struct queue *queue)
{
    const int64_t *launches = queue->launches.items;
    const int64_t *starts = queue->starts.items;
    size_t count = queue->starts.count;
    sort_items(queue->launches.items, count, sizeof *launches, sort_by_leading_int64, NULL);
    size_t depth = SIZE_MAX;
    for (size_t launched = 0, started = 0; started < count;) {
        int64_t now_ns =
            launched < count ? number_min(launches[launched], starts[started]) : starts[started];
        while (launched < count && launches[launched] == now_ns) {
            launched++;
        }
        while (started < count && starts[started] == now_ns) {
            started++;
        }
        if (depth != launched - started) {
            depth = launched - started;
            builder_add_sample(capture, queue->depth_track, now_ns, (double)depth);
        }
    }
}

void launch_counters_add(struct capture *capture)
{
    struct map places = {0};
    ARRAY(struct queue) queues = {0};
    for (size_t i = 0; i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        if (!(LINK_BIT(link->kind) & WORK_LINKS)) {
            continue;
        }
        uint32_t device = capture_device_of(capture, link->destination);
        uint32_t place = map_get_or_put(&places, device, (uint32_t)queues.count);
        if (place >= queues.count) {
            array_add(&queues, queue_new(capture, device));
        }
        struct queue *queue = &queues.items[place];
        int64_t launch_ns = capture->slices.items[link->source].start_ns;
        int64_t start_ns = capture->slices.items[link->destination].start_ns;
        builder_add_sample(capture, queue->latency_track, start_ns,
                           (double)(start_ns - launch_ns) / 1e3);
        /* Where the two clocks disagree, work seems to start before it is launched. */
        array_add(&queue->launches, number_min(launch_ns, start_ns));
        array_add(&queue->starts, start_ns);
    }
    for (size_t i = 0; i < queues.count; i++) {
        add_depths(capture, &queues.items[i]);
        array_free(&queues.items[i].launches);
        array_free(&queues.items[i].starts);
    }
    array_free(&queues);
    map_free(&places);
}

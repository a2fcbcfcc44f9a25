#include "frequency.h"

#include <math.h>

#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"

#define COUNTER_NAME "AI Core Freq"

void frequency_add(struct side *device, uint64_t count, double mhz)
{
    int64_t time_ns = counter_clock_ns(&device->clock, count);
    if (time_ns != NO_VALUE && mhz > 0) {
        array_add(&device->frequencies, (struct sample){time_ns, mhz});
    }
}

static size_t count_until(const struct side *device, int64_t time_ns)
{
    return sort_count_below(device->frequencies.items, device->frequencies.count,
                            sizeof *device->frequencies.items, time_ns + 1);
}

double frequency_at(const struct side *device, int64_t time_ns)
{
    size_t count = count_until(device, time_ns);
    if (count > 0) {
        return device->frequencies.items[count - 1].value;
    }
    return device->nominal_core_hz == NO_VALUE ? NAN : (double)device->nominal_core_hz / 1e6;
}

void frequency_emit(struct side *device, struct capture *capture)
{
    struct sample *samples = device->frequencies.items;
    size_t count = device->frequencies.count;
    if (count == 0) {
        return;
    }
    sort_items(samples, count, sizeof *samples, sort_by_leading_int64, NULL);
    uint32_t process = builder_named_process(capture, LAYER_COUNTERS, COUNTER_NAME, device->device);
    uint32_t track = builder_counter(capture, process, text_of(COUNTER_NAME));
    capture->tracks.items[track].device = device->device;

    /* The driver's history reaches back to before the collection: that only gives the first value.
     * Like the vendor, draw it from the collection's start and carry the last one to its end. */
    int64_t origin_ns = device->clock.origin_ns;
    double first_mhz = frequency_at(device, origin_ns);
    if (!isnan(first_mhz)) {
        if (device->begin_ns != NO_VALUE && device->begin_ns < origin_ns) {
            builder_add_sample(capture, track, device->begin_ns, first_mhz);
        }
        builder_add_sample(capture, track, origin_ns, first_mhz);
    }
    for (size_t i = count_until(device, origin_ns); i < count; i++) {
        builder_add_sample(capture, track, samples[i].time_ns, samples[i].value);
    }
    if (device->end_ns > number_max(samples[count - 1].time_ns, origin_ns)) {
        builder_add_sample(capture, track, device->end_ns, samples[count - 1].value);
    }
}

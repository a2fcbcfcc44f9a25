/* No task starts before the call that launches it, so those that seem to show the skew. A clock
 * that is ahead cannot be told from time in the queue. */
#include "skew.h"

#include "npuscope/analysis/idle.h"
#include "npuscope/base/sort.h"

enum {
    /* A few wrong links or records must not set it. */
    MIN_EARLY_TASKS = 5,
    IGNORED_ONE_IN = 20,
    MIN_SKEW_NS = 5000
};

static const struct column columns[] = {
    COLUMN(struct device_skew, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN(struct device_skew, behind_ns, COLUMN_INTEGER,
           "An estimate, from tasks that start before their launch calls."),
};

const struct table device_skew_table = TABLE(
    "device_skew", struct device_skew, columns, "DeviceSkew",
    "A device whose clock is behind the host's. Only the causes of idle time allow for that.");

struct leads {
    uint32_t device;
    ARRAY(int64_t) ns; /* By which tasks precede their calls. */
};

static int64_t skew_of(struct leads *leads)
{
    size_t count = leads->ns.count;
    if (count < MIN_EARLY_TASKS) {
        return 0;
    }
    sort_items(leads->ns.items, count, sizeof(int64_t), sort_by_leading_int64, NULL);
    int64_t skew_ns = leads->ns.items[count - 2 - count / IGNORED_ONE_IN];
    return skew_ns >= MIN_SKEW_NS ? number_min(skew_ns, MAX_TIME_NS / 4) : 0;
}

struct skews skews_estimate(struct capture *capture)
{
    const struct slice *slices = capture->slices.items;
    struct skews skews = {0};
    ARRAY(struct leads) devices = {0};
    for (size_t i = 0; i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        int64_t lead_ns = slices[link->source].start_ns - slices[link->destination].start_ns;
        if (lead_ns > 0 && (LINK_BIT(link->kind) & HOST_TO_DEVICE_LINKS) &&
            slices[link->destination].role != ROLE_GPU_SYNC) {
            uint32_t device = capture_device_of(capture, link->destination);
            uint32_t place = map_get_or_put(&skews.places, device, (uint32_t)devices.count);
            if (place >= devices.count) {
                array_add(&devices, (struct leads){device});
            }
            array_add(&devices.items[place].ns, lead_ns);
        }
    }
    for (size_t i = 0; i < devices.count; i++) {
        array_add(&skews.behind_ns, skew_of(&devices.items[i]));
        if (skews.behind_ns.items[i] > 0) {
            store_append(capture->store, &device_skew_table,
                         &(struct device_skew){skews.behind_ns.items[i], devices.items[i].device});
        }
        array_free(&devices.items[i].ns);
    }
    array_free(&devices);
    return skews;
}

void skews_free(struct skews *skews)
{
    map_free(&skews->places);
    array_free(&skews->behind_ns);
}

int64_t skews_of_device(const struct skews *skews, uint32_t device)
{
    uint32_t place = map_get(&skews->places, device);
    return place == NO_INDEX ? 0 : skews->behind_ns.items[place];
}

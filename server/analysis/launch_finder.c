#include "launch_finder.h"

static const struct link *link_at(const struct capture *capture, size_t place)
{
    return &capture->links.items[capture->links_by_destination.items[place]];
}

/* The place of the first link to `task` or to a later slice, by widening steps from `place`. */
static size_t seek(const struct capture *capture, size_t place, uint32_t task)
{
    size_t count = capture->links_by_destination.count;
    size_t low = place;
    size_t high = place;
    for (size_t step = 1; low > 0 && link_at(capture, low - 1)->destination >= task; step *= 2) {
        high = low - 1;
        low = high > step ? high - step : 0;
    }
    for (size_t step = 1; high < count && link_at(capture, high)->destination < task; step *= 2) {
        low = high + 1;
        high = count - low > step ? low + step : count;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (link_at(capture, middle)->destination < task) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

uint32_t launch_finder_source(struct launch_finder *finder, uint32_t task, unsigned kinds)
{
    const struct capture *capture = finder->capture;
    finder->place = seek(capture, finder->place, task);
    for (size_t at = finder->place; at < capture->links_by_destination.count; at++) {
        const struct link *link = link_at(capture, at);
        if (link->destination != task) {
            break;
        }
        if (kinds & LINK_BIT(link->kind)) {
            return link->source;
        }
    }
    return NO_INDEX;
}

/* The index that a search merges. Within a run, slices agree in all that a search can filter on,
 * so matches are counted without looking at them. */
#include "capture_private.h"

struct runs {
    ARRAY(struct name_run) found;
    uint32_t *last_of_name; /* Plus one. */
    struct map kinds;       /* Numbers each pair of track and role. */
    struct map places;      /* In `found`, by name and kind. */
};

static uint32_t run_of(struct runs *runs, const struct slice *slice)
{
    uint32_t place = runs->last_of_name[slice->name] - 1;
    if (place == NO_INDEX || runs->found.items[place].track != slice->track ||
        runs->found.items[place].role != slice->role) {
        uint32_t kind = map_get_or_put(&runs->kinds, map_pair(slice->track, slice->role),
                                       (uint32_t)runs->kinds.count);
        place =
            map_get_or_put(&runs->places, map_pair(slice->name, kind), (uint32_t)runs->found.count);
        if (place == runs->found.count) {
            array_add(&runs->found, (struct name_run){slice->name, slice->track, slice->role});
        }
        runs->last_of_name[slice->name] = place + 1;
    }
    return place;
}

static int order_by_name(uint32_t a, uint32_t b, const void *context)
{
    const struct name_run *runs = context;
    return COMPARE(runs[a].name, runs[b].name);
}

void names_build(struct capture *capture)
{
    size_t slice_count = capture->slices.count;
    struct runs runs = {.last_of_name =
                            bulk_new(store_string_count(capture->store), sizeof(uint32_t))};
    uint32_t *places = bulk_new(slice_count, sizeof *places);
    for (size_t id = 0; id < slice_count; id++) {
        places[id] = run_of(&runs, &capture->slices.items[id]);
        runs.found.items[places[id]].count++;
    }
    bulk_free(runs.last_of_name);
    map_free(&runs.kinds);
    map_free(&runs.places);

    uint32_t *by_name = sort_new_indexes(runs.found.count, order_by_name, runs.found.items);
    for (uint32_t i = 0, first = 0; i < runs.found.count; i++) {
        struct name_run *run = &runs.found.items[by_name[i]];
        run->first = first;
        first += run->count;
        array_add(&capture->name_runs, *run);
    }
    bulk_free(by_name);

    const uint32_t *order = builder_order(capture);
    array_adopt(&capture->slices_by_name, bulk_new(slice_count, sizeof(uint32_t)), slice_count);
    for (size_t i = 0; i < slice_count; i++) {
        capture->slices_by_name.items[runs.found.items[places[order[i]]].first++] = order[i];
    }
    bulk_free(places);
    array_free(&runs.found);
}

/* The totals and the flame graph of an area that spans any number of captures. */
#include "kit/kit.h"
#include "npuscope/analysis/clock.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/selection.h"
#include "npuscope/model/timeline.h"

enum {
    MAX_ITEMS = 10000
};

struct area_row {
    struct selection_row sum; /* Its `name` is of the area's store. */
    uint32_t capture;         /* The one that spent most in it, which has `sum.slice`. */
    int64_t capture_ns;
};

struct area {
    const struct run *run;
    bool as_flame;
    struct store *names;
    struct map paths;
    struct map captures; /* By the hash of an id. */
    ARRAY(struct area_row) rows;
};

static void free_area(void *context)
{
    struct area *area = context;
    store_free(area->names);
    map_free(&area->paths);
    map_free(&area->captures);
    array_free(&area->rows);
    *area = (struct area){0};
}

static void add_selection(struct area *area, uint32_t index, const struct selection *selection)
{
    const struct capture *capture = run_capture(area->run, index);
    const struct selection_row *rows = selection->rows.items;
    size_t count = selection->rows.count;
    uint32_t *places = bulk_new(count, sizeof *places);
    for (size_t i = 0; i < count; i++) {
        struct selection_row own = rows[i];
        own.name = store_intern(area->names, capture_text(capture, own.name));
        own.parent = own.parent != NO_INDEX ? places[own.parent] : NO_INDEX;
        places[i] = map_get_or_put(&area->paths, map_pair(own.parent, own.name),
                                   (uint32_t)area->rows.count);
        if (places[i] >= area->rows.count) {
            array_add(&area->rows, (struct area_row){own, index, own.total_ns});
            continue;
        }
        struct area_row *row = &area->rows.items[places[i]];
        row->sum.count += own.count;
        row->sum.total_ns = number_add(row->sum.total_ns, own.total_ns);
        row->sum.self_ns = number_add(row->sum.self_ns, own.self_ns);
        if (own.total_ns > row->capture_ns) {
            row->capture = index;
            row->capture_ns = own.total_ns;
            row->sum.slice = own.slice;
        }
    }
    bulk_free(places);
}

static bool read_instant(const struct json_node *part, const char *key, int64_t *ns,
                         struct error *error)
{
    const struct json_node *given = json_tree_get(part, key);
    *ns = given ? json_tree_integer(given, NO_VALUE) : *ns;
    return *ns != NO_VALUE ||
           FAIL(error, "bad_body", "`%s` must be an instant in nanoseconds", key);
}

/* Release `*tracks` with bulk_free(), also after a failure. */
static bool read_tracks(const struct json_node *list, const struct capture *capture,
                        uint32_t **tracks, size_t *count, struct error *error)
{
    if (!list) {
        *tracks = timeline_shown_tracks(capture, count);
        return true;
    }
    *tracks = bulk_new(json_tree_count(list), sizeof **tracks);
    *count = 0;
    bool *is_listed = bulk_new(capture->tracks.count, sizeof *is_listed);
    bool is_valid = json_tree_kind(list) == JSON_KIND_ARRAY;
    JSON_TREE_EACH(item, list) {
        uint32_t track = json_tree_index(item);
        is_valid &= track < capture->tracks.count;
        if (is_valid && !is_listed[track]) {
            is_listed[track] = true;
            (*tracks)[(*count)++] = track;
        }
    }
    bulk_free(is_listed);
    return is_valid || FAIL(error, "bad_body", "`tracks` must list tracks of its capture");
}

/* `part` has the window, and may have `tracks`. */
static bool add_capture(struct area *area, uint32_t index, const struct json_node *part,
                        int64_t offset_ns, struct error *error)
{
    const struct capture *capture = run_capture(area->run, index);
    int64_t start_ns = -INT64_MAX;
    int64_t end_ns = INT64_MAX;
    uint32_t *tracks = NULL;
    size_t count;
    bool is_valid = read_instant(part, "start_ns", &start_ns, error) &&
                    read_instant(part, "end_ns", &end_ns, error) &&
                    read_tracks(json_tree_get(part, "tracks"), capture, &tracks, &count, error);
    if (is_valid) {
        struct selection selection = {.is_flame = area->as_flame};
        selection_build(capture, tracks, count, number_add(start_ns, offset_ns),
                        number_add(end_ns, offset_ns), &selection);
        add_selection(area, index, &selection);
        selection_free(&selection);
    }
    bulk_free(tracks);
    return is_valid;
}

static bool add_part(struct area *area, const struct json_node *part, struct error *error)
{
    struct text id = json_tree_text(json_tree_get(part, "capture"));
    uint32_t index = map_get(&area->captures, text_hash(id));
    if (index >= NO_INDEX - 1 || !run_capture(area->run, index)) {
        return FAIL(error, "bad_body", "\"%.*s\" is no readable capture of the run, or comes twice",
                    (int)number_min((int64_t)id.size, RUN_ID_SIZE), id.size ? id.data : "");
    }
    map_put(&area->captures, text_hash(id), NO_INDEX - 1);
    return add_capture(area, index, part, 0, error);
}

static int order_by_total(uint32_t a, uint32_t b, const void *rows)
{
    return COMPARE(((const struct area_row *)rows)[b].sum.total_ns,
                   ((const struct area_row *)rows)[a].sum.total_ns);
}

static void write_area(const struct area *area, struct json_writer *json)
{
    uint32_t *order = sort_new_indexes(area->rows.count, order_by_total, area->rows.items);
    json_open_object(json, NULL);
    json_open_array(json, "items");
    for (size_t i = 0; i < area->rows.count && i < MAX_ITEMS; i++) {
        const struct area_row *row = &area->rows.items[order[i]];
        json_open_object(json, NULL);
        json_write_index(json, "id", order[i]);
        json_write_index(json, "parent", row->sum.parent);
        json_write_text(json, "name", store_text(area->names, row->sum.name));
        json_write_integer(json, "count", row->sum.count);
        json_write_integer(json, "total_ns", row->sum.total_ns);
        json_write_integer(json, "self_ns", row->sum.self_ns);
        json_write_text(json, "capture",
                        store_text(area->run->store, area->run->captures.items[row->capture].id));
        json_write_index(json, "slice", row->sum.slice);
        json_close_object(json);
    }
    json_close_array(json);
    json_write_integer(json, "total", (int64_t)area->rows.count);
    json_close_object(json);
    bulk_free(order);
}

static bool post_selection(struct request *request, struct error *error)
{
    struct area *area = arena_new(request_arena(request), 1, sizeof *area);
    const struct json_node *body;
    if (!request_run(request, &area->run, error) || !request_json(request, &body, error) ||
        !query_flag(request, "flame", &area->as_flame, error)) {
        return false;
    }
    const struct json_node *parts = json_tree_get(body, "parts");
    const struct json_node *all = json_tree_get(body, "all");
    if (all ? parts || json_tree_kind(all) != JSON_KIND_OBJECT
            : json_tree_kind(parts) != JSON_KIND_ARRAY) {
        return FAIL(error, "bad_body",
                    "send {\"parts\": [{\"capture\": ID}, ...]} or {\"all\": {}}");
    }
    area->names = store_new();
    request_defer(request, free_area, area);
    const struct run *run = area->run;
    for (uint32_t i = 0; i < run->captures.count + run->artifact_count; i++) {
        map_put(&area->captures, text_hash(store_text(run->store, run->captures.items[i].id)), i);
    }
    JSON_TREE_EACH(part, parts) {
        if (!add_part(area, part, error)) {
            return false;
        }
    }
    for (uint32_t i = 0; all && i < run->captures.count; i++) {
        if (run_capture(run, i) && !add_capture(area, i, all, clock_offset_ns(run, i), error)) {
            return false;
        }
    }
    write_area(area, reply_json(request));
    free_area(area); /* Not only once the client has read the reply. */
    return true;
}

const struct route areas_routes[] = {
    {"POST", RUN_PATH "/selection", ACCESS_VIEWER, post_selection},
    {0},
};

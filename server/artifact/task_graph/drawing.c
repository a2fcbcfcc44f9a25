/* drawing.c - a graph as a viewer needs it: columns with an item for each node, in which a node is
 * referred to by its place. 100,000 nodes take about 4 MB. */
#include <math.h>

#include "family.h"
#include "npuscope/base/map.h"

struct drawing {
    const struct task_study *study;
    const struct task_graph *graph;
    struct task_layout layout;
    struct map name_places;
    ARRAY(uint32_t) names;
    bool has_fusion; /* The graph is the one that was split. */
};

/* Its row in the graph before fusion, or NO_INDEX. */
static uint32_t origin_of(const struct drawing *drawing, uint32_t row)
{
    const struct task_graph *origin = &drawing->study->dump.origin;
    return drawing->graph == origin ? row
                                    : task_graph_find(origin, drawing->graph->nodes.items[row].id);
}

static const struct task_measure *measure_of(const struct drawing *drawing, uint32_t row)
{
    uint32_t origin = origin_of(drawing, row);
    const struct task_measure *measure =
        origin == NO_INDEX ? NULL : drawing->study->measures[origin];
    bool is_super_kernel = drawing->graph->nodes.items[row].super_kernel != NO_INDEX;
    return measure && measure->is_super_kernel == is_super_kernel ? measure : NULL;
}

static const char *shape_of(const struct drawing *drawing, uint32_t row)
{
    static const char *const by_type[NODE_TYPE_COUNT] = {"o", "k", "n", "w", "r"};
    const struct task_node *node = &drawing->graph->nodes.items[row];
    if (node->super_kernel != NO_INDEX || node->marker != MARKER_NONE) {
        return node->marker == MARKER_NONE ? "s" : "m";
    }
    if (drawing->layout.blocked[node->stream] == row) {
        return "b";
    }
    bool is_fused = drawing->has_fusion && drawing->study->shown->is_fused[row];
    return node->type == NODE_KERNEL && is_fused ? "f" : by_type[node->type];
}

static int64_t id_of(struct drawing *drawing, uint32_t row)
{
    return drawing->graph->nodes.items[row].id;
}

static int64_t place_of_name(struct drawing *drawing, uint32_t name)
{
    uint32_t place = map_get_or_put(&drawing->name_places, name, (uint32_t)drawing->names.count);
    if (place == drawing->names.count) {
        array_add(&drawing->names, name);
    }
    return place;
}

static int64_t name_of(struct drawing *drawing, uint32_t row)
{
    return place_of_name(drawing, drawing->graph->nodes.items[row].name);
}

static int64_t kind_of(struct drawing *drawing, uint32_t row)
{
    return place_of_name(drawing, drawing->graph->nodes.items[row].kind);
}

static int64_t blocks_of(struct drawing *drawing, uint32_t row)
{
    const struct core_need *need = &drawing->graph->nodes.items[row].need;
    return need->cube ? need->cube : need->vector;
}

static int64_t notify_of(struct drawing *drawing, uint32_t row)
{
    uint32_t notify = task_graph_notify_of(drawing->graph, row);
    return notify == NO_INDEX ? -1 : (int64_t)notify;
}

static int64_t scope_of(struct drawing *drawing, uint32_t row)
{
    uint32_t origin = origin_of(drawing, row);
    const struct fusion *fusion = drawing->study->shown;
    bool applies = drawing->has_fusion || drawing->graph->nodes.items[row].super_kernel != NO_INDEX;
    return applies && origin != NO_INDEX && fusion->scope_of[origin] != NO_INDEX
               ? (int64_t)fusion->scope_of[origin]
               : -1;
}

static int64_t reason_of(struct drawing *drawing, uint32_t row)
{
    const struct task_study *study = drawing->study;
    const struct task_node *node = &drawing->graph->nodes.items[row];
    uint32_t origin = origin_of(drawing, row);
    if (study->dump.facts.is_acl || study->shown->failure || origin == NO_INDEX ||
        node->super_kernel != NO_INDEX) {
        return REASON_NONE;
    }
    /* The logs give reasons only for kernels. */
    return task_node_is_work(node) ? fusion_why_unfused(study->shown, origin)
           : drawing->has_fusion   ? study->computed.reasons[origin]
                                   : REASON_NONE;
}

static int64_t total_of(struct drawing *drawing, uint32_t row)
{
    const struct task_measure *measure = measure_of(drawing, row);
    return measure ? measure->total_ns : -1;
}

static int64_t slice_of(struct drawing *drawing, uint32_t row)
{
    const struct task_measure *measure = measure_of(drawing, row);
    return measure && measure->slice != NO_INDEX ? (int64_t)measure->slice : -1;
}

static void write_nodes(struct drawing *drawing, struct json_writer *json)
{
    static const struct {
        const char *name;
        int64_t (*value)(struct drawing *drawing, uint32_t row);
    } columns[] = {{"id", id_of},         {"name", name_of},      {"kind", kind_of},
                   {"blocks", blocks_of}, {"notify", notify_of},  {"scope", scope_of},
                   {"reason", reason_of}, {"total_ns", total_of}, {"slice", slice_of}};
    uint32_t count = (uint32_t)drawing->graph->nodes.count;
    json_open_object(json, "nodes");
    for (size_t column = 0; column < COUNT_OF(columns); column++) {
        json_open_array(json, columns[column].name);
        for (uint32_t row = 0; row < count; row++) {
            json_write_integer(json, NULL, columns[column].value(drawing, row));
        }
        json_close_array(json);
    }
    /* An ACL dump's placeholders come in halves, and ten of its units make a task. */
    double scale = drawing->study->dump.facts.is_acl ? 2 : 20;
    for (int side = 0; side < 2; side++) {
        json_open_array(json, side ? "end" : "start");
        for (uint32_t row = 0; row < count; row++) {
            double place = (side ? drawing->layout.ends : drawing->layout.starts)[row] * scale;
            json_write_integer(json, NULL, (int64_t)fmin(place, 0x1p53));
        }
        json_close_array(json);
    }
    json_start_value(json, "shape");
    buffer_add_char(json->out, '"');
    for (uint32_t row = 0; row < count; row++) {
        buffer_add_string(json->out, shape_of(drawing, row));
    }
    buffer_add_char(json->out, '"');
    json_close_object(json);
}

void task_study_write_drawing(const struct task_study *study, bool is_after,
                              struct json_writer *json)
{
    const struct task_dump *dump = &study->dump;
    struct drawing drawing = {study, is_after ? &dump->updated : &dump->origin,
                              .has_fusion = !is_after && !dump->facts.is_acl};
    drawing.layout = task_layout_new(drawing.graph, dump->facts.is_acl ? 0 : 1);
    json_open_array(json, "streams");
    for (size_t i = 0; i < drawing.graph->streams.count; i++) {
        const struct task_stream *stream = &drawing.graph->streams.items[i];
        if (stream->count > 0) {
            json_open_object(json, NULL);
            json_write_integer(json, "stream_id", stream->id);
            json_write_index(json, "first", stream->first);
            json_write_index(json, "count", stream->count);
            json_close_object(json);
        }
    }
    json_close_array(json);
    write_nodes(&drawing, json);
    json_open_array(json, "names");
    for (size_t i = 0; i < drawing.names.count; i++) {
        json_write_text(json, NULL, store_text(dump->store, drawing.names.items[i]));
    }
    json_close_array(json);
    array_free(&drawing.names);
    map_free(&drawing.name_places);
    task_layout_free(&drawing.layout);
}

/* What the viewer draws: a function with its colours folded or open, and the tasks of a run. */
#include "npuscope/artifact/neighbourhood.h"
#include "npuscope/artifact/op_graph.h"
#include "npuscope/artifact/op_run.h"
#include "npuscope/base/map.h"

/* Shapes are the function's operations, then its colours. */
struct drawing {
    const struct op_graph *graph;
    const struct op_function *function;
    struct table_view operations, colours;
};

static void write_node(uint32_t shape, struct json_writer *json, const void *context)
{
    const struct drawing *drawing = context;
    const struct op_graph *graph = drawing->graph;
    const struct op_function *function = drawing->function;
    json_write_string(json, "kind", shape < function->ops ? "operation" : "colour");
    if (shape < function->ops) {
        table_write_members(&drawing->operations, function->first_op + shape, json);
        return;
    }
    size_t row = function->first_colour + shape - function->ops;
    bool is_critical = false;
    ADJACENCY_EACH(member, graph->members, row) {
        is_critical |= graph->operations[*member].is_critical;
    }
    table_write_members(&drawing->colours, row, json);
    op_pipe_totals_write(&graph->colours[row].pipes, json);
    json_write_bool(json, "is_critical", is_critical);
    json_write_index(json, "first_index",
                     graph->members.cells[graph->members.cells[row]] - function->first_op);
}

void op_view_write(const struct op_graph *graph, const struct op_view *view,
                   struct json_writer *json)
{
    const struct op_function *function = &graph->functions[view->function];
    struct map open = {0};
    for (size_t i = 0; i < view->open_count; i++) {
        map_put(&open, view->open[i], 0);
    }
    uint32_t *shapes = bulk_new(function->ops, sizeof *shapes);
    for (uint32_t i = 0; i < function->ops; i++) {
        const struct op_operation *op = &graph->operations[function->first_op + i];
        bool is_open = view->is_expanded || op->colour == OP_NO_COLOUR ||
                       adjacency_size(graph->members, op->colour_row) == 1 ||
                       map_get(&open, (uint64_t)op->colour) != NO_INDEX;
        shapes[i] = is_open ? i : function->ops + op->colour_row - function->first_colour;
    }
    struct neighbourhood_request request = {
        .successors = graph->out_graph,
        .first = function->first_op,
        .count = function->ops,
        .shapes = shapes,
        .shape_count = function->ops + function->colour_count,
        .focus = view->focus == NO_INDEX ? NO_INDEX : shapes[view->focus],
        .max_shapes = view->max_nodes,
    };
    struct drawing drawing = {graph, function, store_view(graph->store, &op_operation_table, NULL),
                              store_view(graph->store, &op_colour_table, NULL)};
    json_open_object(json, NULL);
    neighbourhood_write(&request, write_node, &drawing, json);
    json_close_object(json);
    bulk_free(shapes);
    map_free(&open);
}

static void write_task(uint32_t shape, struct json_writer *json, const void *tasks)
{
    table_write_members(tasks, shape, json);
}

void op_run_write_view(const struct op_run *run, uint32_t focus, size_t max_nodes,
                       struct json_writer *json)
{
    struct table_view tasks = store_view(run->store, &op_task_table, NULL);
    uint32_t *shapes = bulk_new(run->task_count, sizeof *shapes);
    for (uint32_t i = 0; i < run->task_count; i++) {
        shapes[i] = i;
    }
    struct neighbourhood_request request = {
        .successors = run->successors,
        .count = run->task_count,
        .shapes = shapes,
        .shape_count = run->task_count,
        .focus = focus,
        .max_shapes = max_nodes,
    };
    json_open_object(json, NULL);
    neighbourhood_write(&request, write_task, &tasks, json);
    json_close_object(json);
    bulk_free(shapes);
}

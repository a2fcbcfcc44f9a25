/* The model behind the kernels: iterations, phases, layers, modules and categories. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/analysis/steps.h"
#include "sequence.h"

static void cut_devices(struct structure *structure, const struct analysis_settings *settings)
{
    struct item *items = structure->items.items;
    for (size_t first = 0, end = 0; first < structure->items.count; first = end) {
        while (end < structure->items.count && items[end].device == items[first].device) {
            end++;
        }
        struct sequence sequence = {structure, &items[first], end - first};
        phases_infer(&sequence);
        layers_find(&sequence);
        iterations_find(&sequence, settings);
        array_free(&sequence.passes);
    }
}

static void analyse(struct capture *capture, const struct analysis_settings *settings)
{
    struct structure structure = {capture};
    items_collect(&structure);
    if (structure.items.count > 0) {
        host_read(&structure);
    }
    array_free(&capture->keys); /* This was their last use. */
    cut_devices(&structure, settings);
    totals_of_structure_store(&structure);
    serving_store(&structure);
    if (capture->slices.count > 0) {
        structure_add_tracks(&structure);
    }
    array_free(&structure.items);
    steps_follow_iterations(capture, settings, structure.iterations.items,
                            structure.iterations.count);
    store_take_array(capture->store, &iteration_table, &structure.iterations);
    store_take_array(capture->store, &model_layer_table, &structure.layers);
    array_free(&structure.keys);
    array_free(&structure.annotations);
    array_free(&structure.optimizer_steps);
    array_free(&structure.loaders);
    array_free(&structure.layer_graphs);
}

static const struct result results[] = {
    {&iteration_table, OF_CAPTURE, "iteration", "/iterations", .key = "iterations"},
    {&kind_summary_table, OF_CAPTURE, "iteration_kind", "/iteration-kinds", .key = "kinds",
     .excerpt = {"Iterations",
                 "kind,source,iterations,median_ns,p99_ns,gap_ns,tokens,dense_layers=dense,moe_"
                 "layers=moe,graph_ratio=replayed",
                 NULL, KIND_COUNT}},
    {&serving_table, OF_CAPTURE, "serving", "/serving",
     .excerpt = {"Time per output token",
                 "intervals,median_ns,p90_ns,p99_ns,delayed_intervals=behind a "
                 "prefill,prefill_delay_ns=longer by",
                 NULL, 1}},
    {&decode_batch_table, OF_CAPTURE, "decode_batch", "/serving/batches", .key = "batches"},
    {&model_layer_table, OF_CAPTURE, "layer", "/layers", .key = "layers"},
    {&phase_total_table, OF_CAPTURE, "phase", "/phases", .key = "phases"},
    {&module_total_table, OF_CAPTURE, "module", "/modules", .key = "modules"},
    {&category_total_table, OF_CAPTURE, "category", "/categories", .key = "categories",
     .excerpt = {"Kernels by category", "category,kernels,kernel_ns,ratio=share", "kernel_ns", 6}},
    {&model_part_table, OF_CAPTURE, "model_part", "/model-parts", .key = "parts"},
    {0},
};

static bool has_iterations(const struct supply *supply)
{
    return supply_has_rows(supply, &iteration_table);
}

static const struct need need_kernel_order = {
    has_iterations,
    "no_kernel_order",
    {{"There are only totals, and no kernels in the order that they ran. Upload the timeline or "
      "kernel_details.csv.",
      "只有汇总数据，没有按执行顺序排列的 Kernel。请上传时间线或 kernel_details.csv。"}},
};

static bool has_modules(const struct supply *supply)
{
    return supply_has_rows(supply, &module_total_table);
}

static const struct need need_modules = {
    has_modules,
    "no_modules",
    {{"No call of an nn.Module was recorded.", "未记录 nn.Module 的调用。"}},
    "with_stack=True",
};

static const struct offer offers[] = {
    {"structure", {{"Model structure", "模型结构"}}, {&need_kernel_times, &need_kernel_order}},
    {"modules", {{"Modules", "模块"}}, {&need_timeline, &need_modules}},
    {0},
};

const struct analysis structure_analysis = {.name = "structure",
                                            .after = {"replay", "links", "steps"},
                                            .of_capture = analyse,
                                            .results = results,
                                            .offers = offers};

/* Kernel time by type, name and shape. Launches are first summed by everything that any grouping
 * looks at, and the groupings sum those. O(kernels). */
#include <math.h>

#include "capture_queries.h"
#include "npuscope/analysis/efficiency.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/statistics.h"
#include "totals.h"

struct sum {
    struct kernel_total total;
    double flops; /* Of the launches whose work is known, and their time. */
    double flops_ns;
};

struct sums {
    ARRAY(struct sum) rows;
    struct intern_pool keys; /* Id n is that of row n - 1. */
};

static struct cell mean_duration(const struct table_view *view, const void *row)
{
    (void)view;
    const struct kernel_total *total = row;
    return cell_integer(total->count > 0 ? total->total_ns / total->count : NO_VALUE);
}

static const struct column columns[] = {
    COLUMN(struct kernel_total, name, COLUMN_STRING | OR_NULL,
           "The type; the kernel's name with `by=name` or where it has no type."),
    COLUMN(struct kernel_total, op_type, COLUMN_STRING | OR_NULL,
           "The type of operator, such as MatMul."),
    COLUMN(struct kernel_total, core_type, COLUMN_STRING | OR_NULL,
           "What it runs on: AI_CORE, AI_VECTOR_CORE, MIX_AIC, AI_CPU..."),
    COLUMN(struct kernel_total, input_shapes, COLUMN_STRING | OR_NULL, "Only with `by=shape`."),
    COLUMN(struct kernel_total, input_types, COLUMN_STRING | OR_NULL, "Only with `by=shape`."),
    COLUMN(struct kernel_total, input_formats, COLUMN_STRING | OR_NULL, "Only with `by=shape`."),
    COLUMN(struct kernel_total, count, COLUMN_INTEGER, "Their launches."),
    COLUMN(struct kernel_total, total_ns, COLUMN_INTEGER, "Their summed time."),
    COLUMN_COMPUTED("mean_ns", COLUMN_INTEGER | OR_NULL, mean_duration, "Of one launch."),
    COLUMN(struct kernel_total, min_ns, COLUMN_INTEGER | OR_NULL, "The shortest."),
    COLUMN(struct kernel_total, max_ns, COLUMN_INTEGER | OR_NULL, "The longest."),
    COLUMN(struct kernel_total, ratio, COLUMN_REAL | OR_NULL, "Of the time of all kernels."),
    COLUMN(struct kernel_total, tflops, COLUMN_REAL | OR_NULL,
           "Achieved by its matrix work, on Ascend."),
    COLUMN(struct kernel_total, slice, COLUMN_INDEX | OR_NULL, "Its longest launch."),
    COLUMN_NAMED_OR_NULL(struct kernel_total, category, category_names,
                         "That of its first launch."),
};

const struct table kernel_total_tables[KERNEL_GROUPING_COUNT] = {
    [KERNELS_BY_TYPE] = TABLE("kernels_by_type", struct kernel_total, columns, "KernelTotal",
                              "Kernel launches of one type, on one kind of core."),
    [KERNELS_BY_NAME] = TABLE("kernels_by_name", struct kernel_total, columns, "KernelTotal",
                              "Kernel launches of one name."),
    [KERNELS_BY_SHAPE] = TABLE("kernels_by_shape", struct kernel_total, columns, "KernelTotal",
                               "Kernel launches of one type and shape."),
    [KERNELS_BY_OP_TYPE] = TABLE("kernels_by_op_type", struct kernel_total, columns, "KernelTotal",
                                 "Kernel launches of one type, on whatever cores."),
};

static void add(struct sums *sums, const uint32_t *key, size_t key_size, const struct sum *part)
{
    uint32_t row = intern(&sums->keys, (struct text){(const char *)key, key_size}) - 1;
    if (row >= sums->rows.count) {
        array_add(&sums->rows, *part);
        return;
    }
    struct sum *sum = &sums->rows.items[row];
    struct kernel_total *total = &sum->total;
    total->total_ns = number_add(total->total_ns, part->total.total_ns);
    total->count = number_add(total->count, part->total.count);
    total->min_ns = number_min(total->min_ns, part->total.min_ns);
    if (part->total.max_ns > total->max_ns) {
        total->max_ns = part->total.max_ns;
        total->slice = part->total.slice;
    }
    total->op_type = total->op_type == part->total.op_type ? total->op_type : 0;
    total->core_type = total->core_type == part->total.core_type ? total->core_type : 0;
    sum->flops += part->flops;
    sum->flops_ns += part->flops_ns;
}

static void sums_free(struct sums *sums)
{
    array_free(&sums->rows);
    intern_free(&sums->keys);
}

static void sum_launches(const struct capture *capture, struct sums *kinds)
{
    size_t count;
    const struct work_row *works = store_rows(capture->store, &work_row_table, &count);
    for (uint32_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        if (kernel->duration_ns < 0 || kernel_is_unfinished(capture, kernel)) {
            continue;
        }
        uint32_t key[] = {kernel->name,          kernel->op_type,       kernel->core_type,
                          kernel->input_shapes,  kernel->input_types,   kernel->input_formats,
                          kernel->output_shapes, kernel->output_formats};
        struct kernel_total total = {
            .total_ns = kernel->duration_ns,
            .count = 1,
            .min_ns = kernel->duration_ns,
            .max_ns = kernel->duration_ns,
            .name = kernel->name,
            .op_type = kernel->op_type,
            .core_type = kernel->core_type,
            .input_shapes = kernel->input_shapes,
            .input_types = kernel->input_types,
            .input_formats = kernel->input_formats,
            .slice = kernel->slice,
            .duty = kernel->duty,
            .category = kernel->category,
        };
        struct sum sum = {total};
        /* On a GPU the work is an operator's, and not one kernel's. */
        const struct work_row *work = kernel->work == NO_INDEX ? NULL : &works[kernel->work];
        if (work && work->flops > 0 && kernel->input_shapes) {
            sum.flops = work->flops / (double)work->count;
            sum.flops_ns = (double)kernel->duration_ns;
        }
        add(kinds, key, sizeof key, &sum);
    }
}

/* With no kernels to sum, the profiler's own totals by type stand in. */
static void sum_statistics(const struct capture *capture, struct sums *kinds)
{
    size_t count;
    const struct time_statistic *rows = store_rows(capture->store, &kernel_statistic_table, &count);
    for (size_t i = 0; i < count; i++) {
        const struct time_statistic *row = &rows[i];
        uint32_t key[] = {row->name, row->group};
        struct kernel_total total = {row->total_ns,
                                     row->count,
                                     row->min_ns,
                                     row->max_ns,
                                     .name = row->name,
                                     .op_type = row->name,
                                     .core_type = row->group,
                                     .slice = NO_INDEX,
                                     .duty = duty_of_ascend_name(capture_text(capture, row->name))};
        if (row->total_ns >= 0 && row->count >= 0) {
            add(kinds, key, sizeof key, &(struct sum){total});
        }
    }
}

static int order_by_time(const void *a, const void *b, const void *store)
{
    const struct kernel_total *x = a;
    const struct kernel_total *y = b;
    int order = COMPARE(y->total_ns, x->total_ns);
    return order ? order : text_compare(store_text(store, x->name), store_text(store, y->name));
}

static void store_grouping(struct store *store, const struct sums *kinds,
                           enum kernel_grouping grouping)
{
    struct sums groups = {0};
    double all_ns = 0;
    for (size_t i = 0; i < kinds->rows.count; i++) {
        struct sum part = kinds->rows.items[i];
        struct kernel_total *total = &part.total;
        if (grouping != KERNELS_BY_NAME && total->op_type) {
            total->name = total->op_type;
        }
        if (grouping != KERNELS_BY_SHAPE) {
            total->input_shapes = total->input_types = total->input_formats = 0;
        }
        uint32_t key[] = {
            total->name,
            grouping == KERNELS_BY_NAME || grouping == KERNELS_BY_OP_TYPE ? 0 : total->core_type,
            total->input_shapes, total->input_types, total->input_formats};
        add(&groups, key, sizeof key, &part);
        all_ns += (double)total->total_ns;
    }
    struct kernel_total *totals = bulk_new(groups.rows.count, sizeof *totals);
    for (size_t i = 0; i < groups.rows.count; i++) {
        const struct sum *sum = &groups.rows.items[i];
        totals[i] = sum->total;
        totals[i].ratio = all_ns > 0 ? (double)sum->total.total_ns / all_ns : NAN;
        totals[i].tflops = sum->flops_ns > 0 ? sum->flops / sum->flops_ns / 1e3 : NAN;
    }
    sort_items(totals, groups.rows.count, sizeof *totals, order_by_time, store);
    store_take(store, &kernel_total_tables[grouping], totals, groups.rows.count);
    sums_free(&groups);
}

void kernel_totals_build(struct capture *capture)
{
    struct sums kinds = {0};
    sum_launches(capture, &kinds);
    for (enum kernel_grouping grouping = 0; grouping < KERNEL_GROUPING_COUNT; grouping++) {
        store_grouping(capture->store, &kinds, grouping);
    }
    if (kinds.rows.count == 0) {
        sum_statistics(capture, &kinds);
        store_grouping(capture->store, &kinds, KERNELS_BY_TYPE);
        store_grouping(capture->store, &kinds, KERNELS_BY_OP_TYPE);
    }
    sums_free(&kinds);
}

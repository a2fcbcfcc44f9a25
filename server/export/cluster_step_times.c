/* cluster_step_times.c - cluster_step_trace_time.csv: a row for each step of each rank, then one
 * for each step of each pipeline stage, with the largest of its ranks' figures. */
#include "cluster_ranks.h"
#include "npuscope/base/sort.h"
#include "npuscope/export/cluster_export.h"
#include "pieces.h"

static void open_row(struct buffer *out, uint32_t step, const char *type)
{
    export_add_index(out, step);
    buffer_format(out, ",%s,", type);
}

struct stage_row {
    int64_t stage_and_step;
    int64_t times_ns[STEP_TIME_COLUMNS];
};

static void add_stage_rows(const struct cluster *cluster, const struct stage_row *rows,
                           size_t count, bool has_indexes, struct buffer *out)
{
    struct tuple *stages = bulk_new(cluster->ranks.count, sizeof *stages);
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        if (cluster->ranks.items[i].exported_stage != NO_INDEX) {
            tuple_add(&stages[cluster->ranks.items[i].exported_stage], number_of(cluster, i));
        }
    }
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        tuple_end(&stages[i]);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct stage_row most = rows[first];
        for (; end < count && rows[end].stage_and_step == most.stage_and_step; end++) {
            for (size_t column = 0; column < STEP_TIME_COLUMNS; column++) {
                most.times_ns[column] =
                    number_max(most.times_ns[column], rows[end].times_ns[column]);
            }
        }
        open_row(out, (uint32_t)most.stage_and_step, "stage");
        buffer_format(out, "\"%s\"", buffer_string(&stages[most.stage_and_step >> 32].text));
        export_add_times(out, most.times_ns);
        buffer_add_string(out, has_indexes ? ",NA,NA,NA\n" : "\n");
    }
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        buffer_free(&stages[i].text);
    }
    bulk_free(stages);
}

void cluster_export_step_times(const struct run *run, struct buffer *out)
{
    struct cluster cluster = cluster_of(run);
    uint32_t indexes[3];
    bool has_indexes = cluster_layout_indexes(&cluster.layout, 0, indexes);
    buffer_add_string(out, "Step,Type,Index");
    export_add_time_names(out);
    buffer_add_string(out, has_indexes ? ",DP Index,PP Index,TP Index\n" : "\n");

    size_t count;
    const struct run_step *steps = store_rows(run->store, &run_marked_step_table, &count);
    ARRAY(struct stage_row) staged = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t number = number_of(&cluster, steps[i].capture);
        uint32_t stage = cluster.ranks.items[steps[i].capture].exported_stage;
        if (number == NO_INDEX) {
            continue;
        }
        struct stage_row row = {(int64_t)map_pair(stage, steps[i].step.step)};
        export_step_times(&steps[i].step, row.times_ns);
        open_row(out, steps[i].step.step, "rank");
        buffer_add_integer(out, number);
        export_add_times(out, row.times_ns);
        if (cluster_layout_indexes(&cluster.layout, number, indexes)) {
            buffer_format(out, ",%u,%u,%u", indexes[0], indexes[1], indexes[2]);
        } else if (has_indexes) {
            buffer_add_string(out, ",NA,NA,NA");
        }
        buffer_add_char(out, '\n');
        if (stage != NO_INDEX) {
            array_add(&staged, row);
        }
    }
    sort_items(staged.items, staged.count, sizeof *staged.items, sort_by_leading_int64, NULL);
    add_stage_rows(&cluster, staged.items, staged.count, has_indexes, out);
    array_free(&staged);
}

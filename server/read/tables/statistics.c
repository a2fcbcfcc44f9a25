/* operator_details.csv, op_statistic.csv and api_statistic.csv. */
#include "npuscope/model/statistics.h"

#include "npuscope/base/map.h"
#include "tables.h"

struct operators {
    struct capture *capture;
    struct map by_name;
    ARRAY(struct operator_statistic) rows;
};

static void add_time(int64_t *total_ns, struct csv_reader *csv, size_t column)
{
    *total_ns = number_add(*total_ns, number_max(csv_duration_ns(csv, column), 0));
}

static bool take_operator(struct csv_reader *csv, void *context)
{
    struct operators *operators = context;
    uint32_t name = tables_string(operators->capture, csv, 0);
    if (name == 0) {
        csv_reject_row(csv, "it has no name");
        return false;
    }
    uint32_t index = map_get_or_put(&operators->by_name, name, (uint32_t)operators->rows.count);
    if (index == operators->rows.count) {
        array_add(&operators->rows, (struct operator_statistic){.name = name});
    }
    struct operator_statistic *row = &operators->rows.items[index];
    row->count++;
    add_time(&row->host_self_ns, csv, 1);
    add_time(&row->host_total_ns, csv, 2);
    add_time(&row->device_self_ns, csv, 3);
    add_time(&row->device_total_ns, csv, 4);
    return true;
}

bool tables_read_operators(const struct read_input *input, struct capture *capture)
{
    static const char *const columns[] = {"Name", "Host Self Duration(us)",
                                          "Host Total Duration(us)", "Device Self Duration(us)",
                                          "Device Total Duration(us)"};
    static const struct table_form form = {columns, COUNT_OF(columns), 3, NULL, take_operator};
    for (size_t id = 0; id < capture->slices.count; id++) {
        if (slice_has_role(&capture->slices.items[id], OPERATOR_ROLES)) {
            return false;
        }
    }
    struct operators operators = {.capture = capture};
    bool took_any = tables_scan(input, capture, &form, &operators);
    store_take_array(capture->store, &operator_statistic_table, &operators.rows);
    map_free(&operators.by_name);
    return took_any;
}

struct statistics {
    struct capture *capture;
    const struct table *table;
};

static bool take_statistic(struct csv_reader *csv, void *context)
{
    const struct statistics *statistics = context;
    struct time_statistic row = {.count = csv_integer(csv, 1), .device = tables_device(csv, 6)};
    row.name = tables_string(statistics->capture, csv, 0);
    row.total_ns = csv_duration_ns(csv, 2);
    row.group = tables_string(statistics->capture, csv, 3);
    row.min_ns = csv_duration_ns(csv, 4);
    row.max_ns = csv_duration_ns(csv, 5);
    if (row.count < 0 || row.total_ns < 0) {
        csv_reject_row(csv, "it has no count or time");
        return false;
    }
    if (row.group == 0 && text_is_any_case(csv_text(csv, 0), "Total")) {
        csv_reject_row(csv, "it is a sum of other rows");
        return false;
    }
    store_append(statistics->capture->store, statistics->table, &row);
    return true;
}

bool tables_read_kernel_statistics(const struct read_input *input, struct capture *capture)
{
    static const char *const columns[] = {"OP Type",   "Count",        "Total Time(us)",
                                          "Core Type", "Min Time(us)", "Max Time(us)",
                                          "Device_id"};
    static const struct table_form form = {columns, COUNT_OF(columns), 3, NULL, take_statistic};
    return tables_scan(input, capture, &form,
                       &(struct statistics){capture, &kernel_statistic_table});
}

bool tables_read_call_statistics(const struct read_input *input, struct capture *capture)
{
    static const char *const columns[] = {"API Name", "Count",   "Time(us)", "Level",
                                          "Min(us)",  "Max(us)", "Device_id"};
    static const struct table_form form = {columns, COUNT_OF(columns), 3, NULL, take_statistic};
    return tables_scan(input, capture, &form, &(struct statistics){capture, &call_statistic_table});
}

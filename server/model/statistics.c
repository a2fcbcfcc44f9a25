#include "npuscope/model/statistics.h"

static const struct column operator_columns[] = {
    COLUMN(struct operator_statistic, name, COLUMN_STRING),
    COLUMN(struct operator_statistic, count, COLUMN_INTEGER),
    COLUMN(struct operator_statistic, host_self_ns, COLUMN_INTEGER),
    COLUMN(struct operator_statistic, host_total_ns, COLUMN_INTEGER),
    COLUMN(struct operator_statistic, device_self_ns, COLUMN_INTEGER),
    COLUMN(struct operator_statistic, device_total_ns, COLUMN_INTEGER),
};

static const struct column kernel_columns[] = {
    {"op_type", COLUMN_STRING, offsetof(struct time_statistic, name)},
    {"core_type", COLUMN_STRING, offsetof(struct time_statistic, group)},
    COLUMN(struct time_statistic, device, COLUMN_INDEX),
    COLUMN(struct time_statistic, count, COLUMN_INTEGER),
    COLUMN(struct time_statistic, total_ns, COLUMN_INTEGER),
    COLUMN(struct time_statistic, min_ns, COLUMN_INTEGER),
    COLUMN(struct time_statistic, max_ns, COLUMN_INTEGER),
};

static const struct column call_columns[] = {
    COLUMN(struct time_statistic, name, COLUMN_STRING),
    {"level", COLUMN_STRING, offsetof(struct time_statistic, group)},
    COLUMN(struct time_statistic, count, COLUMN_INTEGER),
    COLUMN(struct time_statistic, total_ns, COLUMN_INTEGER),
    COLUMN(struct time_statistic, min_ns, COLUMN_INTEGER),
    COLUMN(struct time_statistic, max_ns, COLUMN_INTEGER),
};

const struct table operator_statistic_table =
    TABLE("operator_statistic", struct operator_statistic, operator_columns);
const struct table kernel_statistic_table =
    TABLE("kernel_statistic", struct time_statistic, kernel_columns);
const struct table call_statistic_table =
    TABLE("call_statistic", struct time_statistic, call_columns);

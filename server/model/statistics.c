#include "npuscope/model/statistics.h"

static const struct column operator_columns[] = {
    COLUMN(struct operator_statistic, name, COLUMN_STRING, "The operator."),
    COLUMN(struct operator_statistic, count, COLUMN_INTEGER, "Its calls."),
    COLUMN(struct operator_statistic, host_self_ns, COLUMN_INTEGER,
           "On the host, without the operators that it called."),
    COLUMN(struct operator_statistic, host_total_ns, COLUMN_INTEGER, "On the host."),
    COLUMN(struct operator_statistic, device_self_ns, COLUMN_INTEGER,
           "Of the work that it launched itself."),
    COLUMN(struct operator_statistic, device_total_ns, COLUMN_INTEGER,
           "With that of the operators that it called."),
};

static const struct column kernel_columns[] = {
    COLUMN_AS("op_type", struct time_statistic, name, COLUMN_STRING | OR_NULL,
              "The type of operator, such as MatMul."),
    COLUMN_AS("core_type", struct time_statistic, group, COLUMN_STRING | OR_NULL,
              "What it runs on: AI_CORE, AI_VECTOR_CORE, MIX_AIC, AI_CPU..."),
    COLUMN(struct time_statistic, device, COLUMN_INDEX | OR_NULL, "The device's number."),
    COLUMN(struct time_statistic, count, COLUMN_INTEGER, "Their launches."),
    COLUMN(struct time_statistic, total_ns, COLUMN_INTEGER, "Their summed time."),
    COLUMN(struct time_statistic, min_ns, COLUMN_INTEGER | OR_NULL, "The shortest."),
    COLUMN(struct time_statistic, max_ns, COLUMN_INTEGER | OR_NULL, "The longest."),
};

static const struct column call_columns[] = {
    COLUMN(struct time_statistic, name, COLUMN_STRING | OR_NULL, "The function."),
    COLUMN_AS("level", struct time_statistic, group, COLUMN_STRING | OR_NULL,
              "The layer of CANN that it belongs to."),
    COLUMN(struct time_statistic, count, COLUMN_INTEGER, "Its calls."),
    COLUMN(struct time_statistic, total_ns, COLUMN_INTEGER, "Their summed time."),
    COLUMN(struct time_statistic, min_ns, COLUMN_INTEGER | OR_NULL, "The shortest."),
    COLUMN(struct time_statistic, max_ns, COLUMN_INTEGER | OR_NULL, "The longest."),
};

const struct table operator_statistic_table =
    TABLE("operator_statistic", struct operator_statistic, operator_columns, "OperatorStatistic",
          "The calls of one operator in operator_details.csv. None when the timeline has the "
          "operators themselves.");
const struct table kernel_statistic_table =
    TABLE("kernel_statistic", struct time_statistic, kernel_columns, "KernelStatistic",
          "The kernels of one operator type and core type, as op_statistic.csv has them.");
const struct table call_statistic_table =
    TABLE("call_statistic", struct time_statistic, call_columns, "CallStatistic",
          "The calls of one CANN function, as api_statistic.csv has them.");

/* A capture's time by kernel type, name or shape, or by framework operator. */
#include "npuscope/analysis/operators.h"

#include "kit/kit.h"

static bool get_operators(struct request *request, struct error *error)
{
    static const char *const groupings[] = {[KERNELS_BY_TYPE] = "type",
                                            [KERNELS_BY_NAME] = "name",
                                            [KERNELS_BY_SHAPE] = "shape",
                                            [KERNELS_BY_OP_TYPE] = "op_type",
                                            [KERNEL_GROUPING_COUNT] = "operator"};
    int by = KERNELS_BY_TYPE;
    const struct capture *capture;
    if (!query_choice(request, "by", groupings, COUNT_OF(groupings), &by, error) ||
        !request_capture(request, &capture, error)) {
        return false;
    }
    const struct table *table =
        by == KERNEL_GROUPING_COUNT ? &operator_total_table : &kernel_total_tables[by];
    return reply_list(request, capture_view(capture, table), NULL, error);
}

const struct route operators_routes[] = {
    LIST_ROUTE(CAPTURE_PATH "/operators", get_operators, "operators",
               &kernel_total_tables[KERNELS_BY_TYPE],
               "List time by kernel type, name or shape, or by framework operator",
               .description = "Longest device time first.", .other_table = &operator_total_table,
               .parameters = "sum_by", .item = "Total"),
    {0},
};

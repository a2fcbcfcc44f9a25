/* A capture's time by kernel type, name or shape, or by framework operator. */
#include "npuscope/analysis/operators.h"

#include "kit/capture_list.h"

static bool get_operators(struct request *request, struct error *error)
{
    static const char *const groupings[] = {[KERNELS_BY_TYPE] = "type",
                                            [KERNELS_BY_NAME] = "name",
                                            [KERNELS_BY_SHAPE] = "shape",
                                            [KERNEL_GROUPING_COUNT] = "operator"};
    int by = KERNELS_BY_TYPE;
    if (!query_choice(request, "by", groupings, COUNT_OF(groupings), &by, error)) {
        return false;
    }
    const struct table *table =
        by == KERNEL_GROUPING_COUNT ? &operator_total_table : &kernel_total_tables[by];
    return reply_capture_list(request, table, NULL, error);
}

const struct route operators_routes[] = {
    {"GET", CAPTURE_PATH "/operators", ACCESS_VIEWER, get_operators},
    {0},
};

/* The labels that runs have. */
#include "kit/kit.h"
#include "npuscope/jobs/service.h"

STRING_CELL(label_cell, struct label_use, label)

static const struct column columns[] = {
    COLUMN_COMPUTED("label", COLUMN_STRING, label_cell,
                    "`key=value`, as the `label` of a query takes it."),
    COLUMN(struct label_use, run_count, COLUMN_INTEGER, "How many runs have it."),
};

static const struct table label_table =
    TABLE("labels", struct label_use, columns, "LabelUse", "A label that some run has.");

static bool list_labels(struct request *request, struct error *error)
{
    label_use_list uses = {0};
    bool listed = runs_list_labels(request_context(request), request_arena(request), &uses, error);
    request_defer(request, bulk_free, uses.items);
    return listed && reply_list(request, (struct table_view){&label_table, uses.items, uses.count},
                                NULL, error);
}

const struct route labels_routes[] = {
    LIST_ROUTE("/labels", list_labels, "runs", &label_table,
               "List the labels that runs have, in the order of their text"),
    {0},
};

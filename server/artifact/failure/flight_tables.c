/* flight_tables.c - a flight record, and the hang of a job, as they are told. */
#include "family.h"
#include "flight.h"

const char *const hang_verdict_names[HANG_VERDICT_COUNT] = {
    "mismatch", "stopped", "not_arrived", "deadlock", "no_dump", "in_transfer", "none"};
static const char *const hang_role_names[HANG_ROLE_COUNT] = {"culprit", "victim", "bystander"};

#define ABOUT_GROUP "The process group's name."
#define ABOUT_DESCRIPTION "What the framework calls that group."
#define ABOUT_SEQUENCE "Its number in the group. Sends and receives count apart."
#define ABOUT_OPERATION "HCCL does not record it."
#define ABOUT_INPUTS "Their types and shapes."
#define ABOUT_SITE "The innermost Python frame outside PyTorch."

static const struct flight_group *group_of(const struct table_view *view, const void *row)
{
    return &flight_of(view->store).groups[((const struct flight_entry *)row)->group];
}

static struct cell group_name(const struct table_view *view, const void *row)
{
    return cell_text(store_text(view->store, group_of(view, row)->name));
}

static struct cell group_description(const struct table_view *view, const void *row)
{
    return cell_text(store_text(view->store, group_of(view, row)->description));
}

static const struct column entry_columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the record."),
    COLUMN_COMPUTED("group", COLUMN_STRING | OR_NULL, group_name, ABOUT_GROUP),
    COLUMN_COMPUTED("group_description", COLUMN_STRING | OR_NULL, group_description,
                    ABOUT_DESCRIPTION),
    COLUMN(struct flight_entry, sequence, COLUMN_INTEGER, ABOUT_SEQUENCE),
    COLUMN(struct flight_entry, is_p2p, COLUMN_FLAG, "Whether it is a send or a receive."),
    COLUMN(struct flight_entry, operation, COLUMN_STRING | OR_NULL, ABOUT_OPERATION),
    COLUMN(struct flight_entry, inputs, COLUMN_STRING | OR_NULL, ABOUT_INPUTS),
    COLUMN(struct flight_entry, outputs, COLUMN_STRING | OR_NULL, "The same for its outputs."),
    COLUMN(struct flight_entry, is_finished, COLUMN_FLAG,
           "As the rank itself recorded. Gloo counts a failure as finished."),
    COLUMN(struct flight_entry, created_ns, COLUMN_INSTANT | OR_NULL, "When the host issued it."),
    COLUMN(struct flight_entry, call_site, COLUMN_STRING | OR_NULL, ABOUT_SITE),
    COLUMN(struct flight_entry, frames, COLUMN_JSON, "Its Python frames, outermost first.",
           .schema = "string[]"),
};

static const struct column hang_columns[] = {
    COLUMN_NAMED(struct hang, verdict, hang_verdict_names, "The first of these that holds."),
    COLUMN(struct hang, ranks, COLUMN_JSON, "The ranks to look at.", .schema = "integer[]"),
    COLUMN(struct hang, stuck_ranks, COLUMN_JSON, "The others that wait.", .schema = "integer[]"),
    COLUMN(struct hang, ranks_without_dump, COLUMN_JSON, "Those with no file that can be read.",
           .schema = "integer[]"),
    COLUMN(struct hang, mismatch, COLUMN_JSON | OR_NULL, "The first call that ranks disagree on.",
           .schema = "HangMismatch"),
};

/* The call comes first in both row types. */
#define CALL_COLUMNS                                                                               \
    COLUMN(struct hang_call, group, COLUMN_STRING | OR_NULL, ABOUT_GROUP),                         \
        COLUMN(struct hang_call, group_description, COLUMN_STRING | OR_NULL, ABOUT_DESCRIPTION),   \
        COLUMN(struct hang_call, sequence, COLUMN_INTEGER | OR_NULL, ABOUT_SEQUENCE),              \
        COLUMN(struct hang_call, operation, COLUMN_STRING | OR_NULL, ABOUT_OPERATION),             \
        COLUMN(struct hang_call, inputs, COLUMN_STRING | OR_NULL, ABOUT_INPUTS),                   \
        COLUMN(struct hang_call, call_site, COLUMN_STRING | OR_NULL, ABOUT_SITE)

RUN_CAPTURE_CELL(artifact_cell, struct hang_rank)

static const struct column rank_columns[] = {
    COLUMN(struct hang_rank, rank, COLUMN_INDEX, "From its file's name."),
    COLUMN_COMPUTED("artifact", COLUMN_STRING | OR_NULL, artifact_cell, "Its record's id."),
    COLUMN_NAMED(struct hang_rank, role, hang_role_names, "A victim only waits."),
    COLUMN(struct hang_rank, is_waiting, COLUMN_FLAG,
           "If so, the call is its oldest unfinished one; otherwise its last."),
    CALL_COLUMNS,
};

static const struct column wait_columns[] = {
    COLUMN(struct hang_wait, rank, COLUMN_INDEX, "The rank that waits."),
    COLUMN(struct hang_wait, group, COLUMN_STRING | OR_NULL, ABOUT_GROUP),
    COLUMN(struct hang_wait, waits_for, COLUMN_JSON, "Empty if all have arrived.",
           .schema = "integer[]"),
};

static const struct column camp_columns[] = {
    COLUMN(struct hang_camp, ranks, COLUMN_JSON, "Those that agree.", .schema = "integer[]"),
    COLUMN(struct hang_camp, is_blamed, COLUMN_FLAG, "Unless it alone is the largest."),
    CALL_COLUMNS,
};

const struct table flight_entry_table = TABLE("flight.entries", struct flight_entry, entry_columns,
                                              "FlightEntry", "An operation that a rank issued.");
const struct table hang_table =
    TABLE("hang", struct hang, hang_columns, "Hang", "What the flight records say together.");
const struct table hang_rank_table =
    TABLE("hang.ranks", struct hang_rank, rank_columns, "HangRank",
          "A rank that has a flight record, is waited for or is to blame.");
const struct table hang_wait_table = TABLE("hang.waits", struct hang_wait, wait_columns, "HangWait",
                                           "A rank with an unfinished operation.");
const struct table hang_camp_table =
    TABLE("hang.camps", struct hang_camp, camp_columns, "HangCamp",
          "The ranks that made the mismatched call in one way, with that of the lowest.");

static size_t count_unfinished(const struct flight *flight)
{
    size_t count = 0;
    for (size_t i = 0; i < flight->entry_count; i++) {
        count += !flight->entries[i].is_finished;
    }
    return count;
}

/* NO_INDEX for a record that was left out. */
static uint32_t rank_of(const struct artifact *artifact)
{
    size_t count;
    const struct hang_rank *rows = store_rows(artifact->run->store, &hang_rank_table, &count);
    while (count > 0 && rows[count - 1].capture != artifact->index) {
        count--;
    }
    return count > 0 ? rows[count - 1].rank : NO_INDEX;
}

bool flight_write(const struct artifact *artifact, const struct artifact_query *query,
                  struct json_writer *json, struct error *error)
{
    (void)query;
    (void)error;
    struct flight flight = flight_of(artifact->capture->store);
    json_write_index(json, "rank", rank_of(artifact));
    json_write_integer(json, "entry_count", (int64_t)flight.entry_count);
    json_write_integer(json, "unfinished_count", (int64_t)count_unfinished(&flight));
    return true;
}

void flight_describe(const struct artifact *artifact, struct buffer *out)
{
    struct flight flight = flight_of(artifact->capture->store);
    buffer_format(out, "Operations: %zu, of which the rank itself marks %zu as unfinished.",
                  flight.entry_count, count_unfinished(&flight));
}

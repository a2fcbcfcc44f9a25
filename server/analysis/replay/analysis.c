/* The critical path. The findings replay their fixes on the same graph, so it is their analysis
 * that builds it and calls replay_store(). */
#include "npuscope/analysis/analysis.h"

#include "clues.h"
#include "npuscope/analysis/replay.h"

const char *const path_cause_names[CAUSE_COUNT] = {"host",          "computing", "copy",
                                                   "communication", "latency",   "unknown"};

static const struct column summary_columns[] = {
    COLUMN(struct replay_summary, baseline_ns, COLUMN_INTEGER,
           "From the first step's start on any host to the end of the last one's work."),
    COLUMN(struct replay_summary, steps_ns, COLUMN_INTEGER,
           "The same, less what lies before the devices' first step or after their last, if that "
           "is over 10% of it."),
    COLUMN(struct replay_summary, unknown_ns, COLUMN_INTEGER,
           "What the graph does not explain of that. It is part of every prediction."),
    COLUMN(struct replay_summary, includes_waiting, COLUMN_FLAG,
           "Some ranks are absent, and are taken to gain as much as the others."),
    COLUMN(struct replay_summary, is_uncertain, COLUMN_FLAG,
           "Over 10% is unknown, or the captures are not one job at one time."),
    COLUMN(struct replay_summary, is_sample, COLUMN_FLAG,
           "The run is too large, so all this is of steps from its middle."),
    COLUMN(struct replay_summary, steps, COLUMN_INDEX | OR_NULL, "How many were replayed."),
    COLUMN(struct replay_summary, tasks, COLUMN_INTEGER, "Their kernels, copies and collectives."),
};

const struct table replay_summary_table =
    TABLE("replay", struct replay_summary, summary_columns, "Replay",
          "What a replay covers, and how far it can be trusted.");

RUN_CAPTURE_CELL(capture_id, struct path_segment)

static struct cell rank_cell(const struct table_view *view, const void *row)
{
    const struct run *run = view->owner;
    return cell_index(run->captures.items[((const struct path_segment *)row)->capture].rank);
}

#define CAPTURE(what) COLUMN_COMPUTED("capture", COLUMN_STRING, capture_id, what)
#define RANK COLUMN_COMPUTED("rank", COLUMN_INDEX | OR_NULL, rank_cell, "That capture's.")
#define CAUSE                                                                                      \
    COLUMN_NAMED(struct path_segment, cause, path_cause_names,                                     \
                 "`latency` lies between a launch or a task and what it lets start.")
#define NAME                                                                                       \
    COLUMN(struct path_segment, name, COLUMN_STRING | OR_NULL,                                     \
           "Of the task, or on the host of the outermost operator.")
#define CATEGORY COLUMN_NAMED_OR_NULL(struct path_segment, category, category_names, "Of the task.")
#define START COLUMN(struct path_segment, start_ns, COLUMN_INSTANT, "With the clocks aligned.")
#define DURATION COLUMN(struct path_segment, duration_ns, COLUMN_INTEGER, "On the path.")
#define SLICE COLUMN(struct path_segment, slice, COLUMN_INDEX | OR_NULL, "In that capture.")

static const struct column segment_columns[] = {
    CAPTURE("Where it lies."), RANK, CAUSE, NAME, CATEGORY, START, DURATION, SLICE};
static const struct column leg_columns[] = {
    CAPTURE("Where it lies."),
    COLUMN(struct path_segment, track, COLUMN_INDEX | OR_NULL, "In that capture."), START,
    DURATION};
static const struct column cause_columns[] = {CAUSE, DURATION};
static const struct column name_columns[] = {CAUSE, NAME, DURATION,
                                             CAPTURE("That of its longest segment."), SLICE};
static const struct column category_columns[] = {CAUSE, CATEGORY, DURATION};
static const struct column rank_columns[] = {CAPTURE("Its id."), RANK, CAUSE, DURATION};

const struct table path_segment_table =
    TABLE("path_segment", struct path_segment, segment_columns, "PathSegment",
          "One stretch of the critical path. They add up to the baseline.");
const struct table path_leg_table =
    TABLE("path_leg", struct path_segment, leg_columns, "PathLeg",
          "A stretch of the critical path that stays on one track.");
const struct table path_total_tables[PATH_GROUPING_COUNT] = {
    TABLE("path_cause", struct path_segment, cause_columns, "PathCause",
          "The critical path's time of one cause."),
    TABLE("path_name", struct path_segment, name_columns, "PathName",
          "The critical path's time of one cause and name."),
    TABLE("path_category", struct path_segment, category_columns, "PathCategory",
          "The critical path's time of one cause and category."),
    TABLE("path_rank", struct path_segment, rank_columns, "PathRank",
          "The critical path's time of one cause on one capture."),
};

bool replay_summary_of(const struct run *run, struct replay_summary *summary, struct error *error)
{
    size_t count;
    const struct replay_summary *rows = store_rows(run->store, &replay_summary_table, &count);
    *summary = count ? *rows : (struct replay_summary){0};
    return count > 0 ||
           FAIL(error, "no_timeline",
                "this run has no timeline with work on a device; upload its trace or database too");
}

void replay_write_summary(const struct replay_summary *summary, struct json_writer *json)
{
    table_write_members(&(struct table_view){&replay_summary_table, summary, 1}, 0, json);
}

static const struct result results[] = {
    {&replay_summary_table, OF_RUN, "replay", .key = "summary"},
    {&path_segment_table, OF_RUN, "path_segment", .placement = LEFT_OUT},
    {&path_leg_table, OF_RUN, "path_leg", .placement = LEFT_OUT},
    {&path_total_tables[PATH_BY_CAUSE], OF_RUN, "path_cause", .key = "causes"},
    {&path_total_tables[PATH_BY_NAME], OF_RUN, "path_name", .key = "names",
     .excerpt = {"On the critical path", "cause,name,duration_ns=time", NULL, 8}},
    {&path_total_tables[PATH_BY_CATEGORY], OF_RUN, "path_category", .key = "categories"},
    {&path_total_tables[PATH_BY_RANK], OF_RUN, "path_rank", .key = "ranks"},
    {0},
};

const struct analysis replay_analysis = {
    .name = "replay", .after = {"links"}, .of_capture = clues_find, .results = results};

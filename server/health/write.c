/* The health report as JSON and as text. */
#include <inttypes.h>

#include "npuscope/health/health.h"
#include "rows.h"

enum {
    MAX_TEXT_FILES = 8,
    MAX_TEXT_RANKS = 16
};

/* A capture that failed is lost, whatever its error is called. */
static struct cell effect_cell(const struct table_view *view, const void *row)
{
    const struct health_issue *issue = row;
    enum warning_code code =
        warning_find(store_string(view->store, issue->code), WARNING_FAILED_CAPTURE);
    enum warning_effect effect =
        issue->severity == HEALTH_ERROR ? EFFECT_LOST : warning_kinds[code].effect;
    return cell_text(text_of(warning_effect_names[effect]));
}

static const struct column capture_columns[] = {
    COLUMN(struct health_capture, capture, COLUMN_STRING, "Its id."),
    COLUMN(struct health_capture, path, COLUMN_STRING, "In the upload."),
    COLUMN(struct health_capture, rank, COLUMN_INDEX | OR_NULL, "Its rank in the job."),
    COLUMN(struct health_capture, source, COLUMN_STRING | OR_NULL,
           "The form that its timeline was read from."),
    COLUMN(struct health_capture, timeline_file, COLUMN_STRING | OR_NULL,
           "The first file of its timeline."),
    COLUMN(struct health_capture, profiler_level, COLUMN_STRING | OR_NULL, "As it was recorded."),
    COLUMN(struct health_capture, error_code, COLUMN_STRING | OR_NULL, "Why it could not be read."),
    COLUMN(struct health_capture, warnings, COLUMN_INTEGER, "How many it has."),
    COLUMN(struct health_capture, links, COLUMN_INTEGER, "How many it has."),
    COLUMN(struct health_capture, unpaired_flows, COLUMN_INTEGER,
           "Flow events that lack their other end."),
    COLUMN(struct health_capture, unbound_flows, COLUMN_INTEGER, "Flows with no slice at one end."),
    COLUMN(struct health_capture, negative_latencies, COLUMN_INTEGER,
           "Host-to-device links whose work starts before their call."),
    COLUMN(struct health_capture, min_latency_ns, COLUMN_INTEGER | OR_NULL,
           "The least of a host-to-device link."),
};

static const struct column issue_columns[] = {
    COLUMN(struct health_issue, code, COLUMN_STRING,
           "That of a warning or a failed capture, or unpaired_flow, unbound_flow, "
           "negative_latency, missing_rank, repeated_rank or ambiguous_file."),
    COLUMN_NAMED(struct health_issue, severity, health_level_names, "How much it matters."),
    COLUMN_COMPUTED("effect", COLUMN_ENUM, effect_cell,
                    "What it says about the data. Only with `lost` may times be missing or wrong.",
                    .names = warning_effect_names),
    COLUMN(struct health_issue, count, COLUMN_INTEGER, "How often it happened."),
    COLUMN(struct health_issue, captures, COLUMN_INTEGER,
           "How many captures have it; 0 if it concerns the upload."),
    COLUMN(struct health_issue, message, COLUMN_STRING, "About the first case."),
    COLUMN(struct health_issue, capture, COLUMN_STRING | OR_NULL, "Of the first case."),
    COLUMN(struct health_issue, rank, COLUMN_INDEX | OR_NULL, "Of the first case."),
    COLUMN(struct health_issue, file, COLUMN_STRING | OR_NULL, "Of the first case."),
    COLUMN(struct health_issue, offset, COLUMN_INTEGER | OR_NULL, "The first byte concerned."),
};

static const struct column analysis_columns[] = {
    COLUMN(struct health_analysis, analysis, COLUMN_STRING,
           "Its name, such as steps, idle or call_stacks."),
    COLUMN(struct health_analysis, available, COLUMN_FLAG,
           "At least one capture has all that it needs."),
    COLUMN(struct health_analysis, captures_lacking, COLUMN_INTEGER, "How many lack something."),
    COLUMN(struct health_analysis, reason, COLUMN_STRING | OR_NULL,
           "A code such as no_timeline; killed_run where no setting would have helped."),
    COLUMN_AS("message", struct health_analysis, message[LANGUAGE_ENGLISH], COLUMN_STRING | OR_NULL,
              "The reason in words."),
    COLUMN(struct health_analysis, setting, COLUMN_STRING | OR_NULL,
           "The profiler setting that would supply the data."),
    COLUMN_AS("title", struct health_analysis, title[LANGUAGE_ENGLISH], COLUMN_STRING,
              "Its name in words."),
};

const struct table health_totals_table = {"health.totals", sizeof(struct health_totals)};
const struct table health_capture_table =
    TABLE("health_capture", struct health_capture, capture_columns, "HealthCapture",
          "What one capture was read from, and how well it linked.");
const struct table health_issue_table = TABLE("health_issue", struct health_issue, issue_columns,
                                              "HealthIssue", "All that has one code.");
const struct table health_analysis_table =
    TABLE("health_analysis", struct health_analysis, analysis_columns, "HealthAnalysis",
          "Whether an analysis has all its data.");
const struct table health_missing_rank_table = {"health.missing_ranks", sizeof(uint32_t)};
const struct table health_unused_file_table = {"health.unused_files", sizeof(struct input_file)};

static struct health_totals totals_of(const struct run *run)
{
    size_t count;
    const struct health_totals *totals = store_rows(run->store, &health_totals_table, &count);
    return count ? *totals : (struct health_totals){.ranks_expected = NO_VALUE};
}

int64_t health_ranks_expected(const struct run *run)
{
    return totals_of(run).ranks_expected;
}

/* Issues come worst first. */
static const char *status_of(const struct run *run)
{
    size_t count;
    const struct health_issue *issues = store_rows(run->store, &health_issue_table, &count);
    return count && issues->severity > HEALTH_INFO ? health_level_names[issues->severity] : "ok";
}

static void write_table(const struct run *run, const struct table *table, struct json_writer *json,
                        const char *key)
{
    struct table_view view = run_view(run, table);
    table_write_array(&view, json, key);
}

static void write_ranks(const struct run *run, struct json_writer *json)
{
    struct health_totals totals = totals_of(run);
    size_t count;
    const uint32_t *missing = store_rows(run->store, &health_missing_rank_table, &count);
    json_open_object(json, "ranks");
    json_write_integer(json, "found", totals.ranks_found);
    json_write_integer(json, "expected", totals.ranks_expected);
    json_write_integer(json, "missing_count", totals.ranks_missing);
    json_open_array(json, "missing");
    for (size_t i = 0; i < count; i++) {
        json_write_index(json, NULL, missing[i]);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_files(const struct run *run, struct json_writer *json)
{
    struct health_totals totals = totals_of(run);
    json_open_object(json, "files_by_use");
    for (size_t use = 0; use < FILE_USE_COUNT; use++) {
        json_write_integer(json, file_use_names[use], totals.files[use]);
    }
    json_close_object(json);
    struct table_view unused = run_view(run, &health_unused_file_table);
    unused.table = &input_file_table;
    table_write_array(&unused, json, "unused_files");
}

static void write_analyses(const struct run *run, enum language language, struct json_writer *json)
{
    struct table_view view = run_view(run, &health_analysis_table);
    json_open_array(json, "analyses");
    for (size_t i = 0; i < view.count; i++) {
        /* The columns show the first language. */
        struct health_analysis row = *(const struct health_analysis *)table_row(&view, i);
        row.title[LANGUAGE_ENGLISH] = row.title[language];
        row.message[LANGUAGE_ENGLISH] = row.message[language];
        json_open_object(json, NULL);
        table_write_members(&(struct table_view){view.table, &row, 1, view.store}, 0, json);
        json_close_object(json);
    }
    json_close_array(json);
}

void health_write_summary(const struct run *run, enum language language, struct json_writer *json)
{
    json_write_string(json, "status", status_of(run));
    write_ranks(run, json);
    write_table(run, &health_issue_table, json, "issues");
    write_analyses(run, language, json);
}

void health_write_json(const struct run *run, enum language language, struct json_writer *json,
                       const char *key)
{
    json_open_object(json, key);
    health_write_summary(run, language, json);
    write_table(run, &health_capture_table, json, "captures");
    write_files(run, json);
    json_close_object(json);
}

static void add_text(struct buffer *out, const struct run *run, const char *before, uint32_t id)
{
    if (id != 0) {
        buffer_add_string(out, before);
        buffer_add_printable(out, store_text(run->store, id));
    }
}

static void write_sources_text(const struct run *run, struct buffer *out)
{
    size_t count;
    const struct health_capture *captures = store_rows(run->store, &health_capture_table, &count);
    buffer_format(out, "  Found %zu capture%s", count, count == 1 ? "" : "s");
    const char *separator = ":";
    for (size_t source = 0; source < SOURCE_COUNT; source++) {
        size_t found = 0;
        for (size_t i = 0; i < count; i++) {
            found +=
                text_is(store_text(run->store, captures[i].source), capture_source_names[source]);
        }
        if (found > 0) {
            buffer_format(out, "%s %zu read from %s", separator, found,
                          capture_source_names[source]);
            separator = ",";
        }
    }
    if (run->artifact_count > 0) {
        buffer_format(out, "; and %zu artifact%s", run->artifact_count,
                      run->artifact_count == 1 ? "" : "s");
    }
    buffer_add_string(out, ".\n");
}

static void write_ranks_text(const struct run *run, struct buffer *out)
{
    struct health_totals totals = totals_of(run);
    size_t count;
    const uint32_t *missing = store_rows(run->store, &health_missing_rank_table, &count);
    if (count == 0) {
        return;
    }
    buffer_format(out, "  %" PRId64 " of at least %" PRId64 " ranks; missing:", totals.ranks_found,
                  totals.ranks_expected);
    for (size_t i = 0; i < count && i < MAX_TEXT_RANKS; i++) {
        buffer_format(out, "%s %" PRIu32, i ? "," : "", missing[i]);
    }
    buffer_add_string(out, count > MAX_TEXT_RANKS ? ", ...\n" : "\n");
}

static void write_issues_text(const struct run *run, struct buffer *out)
{
    size_t count;
    const struct health_issue *issues = store_rows(run->store, &health_issue_table, &count);
    for (size_t i = 0; i < count; i++) {
        buffer_format(out, "  %s: %s (%" PRId64 ")", health_level_names[issues[i].severity],
                      store_string(run->store, issues[i].code), issues[i].count);
        add_text(out, run, " in ", issues[i].file);
        add_text(out, run, "\n      ", issues[i].message);
        buffer_add_char(out, '\n');
    }
}

static void write_analyses_text(const struct run *run, struct buffer *out)
{
    size_t count;
    const struct health_analysis *rows = store_rows(run->store, &health_analysis_table, &count);
    for (size_t i = 0; i < count; i++) {
        bool is_told = rows[i].reason == 0;
        for (size_t earlier = 0; earlier < i; earlier++) {
            is_told |= rows[earlier].reason == rows[i].reason;
        }
        if (is_told) {
            continue;
        }
        for (size_t same = i; same < count; same++) {
            if (rows[same].reason == rows[i].reason) {
                add_text(out, run, same == i ? "  lacking data: " : ", ", rows[same].analysis);
            }
        }
        if (rows[i].available) {
            buffer_format(out, " (in %" PRId64 " of the captures)", rows[i].captures_lacking);
        }
        add_text(out, run, "\n      ", rows[i].message[LANGUAGE_ENGLISH]);
        add_text(out, run, "\n      Setting: ", rows[i].setting);
        buffer_add_char(out, '\n');
    }
}

static void write_files_text(const struct run *run, struct buffer *out)
{
    size_t count;
    const struct input_file *files = store_rows(run->store, &health_unused_file_table, &count);
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        if (files[i].use != USE_SUPERSEDED && shown++ < MAX_TEXT_FILES) {
            buffer_format(out, "  %s:", file_use_names[files[i].use]);
            add_text(out, run, " ", files[i].path);
            buffer_format(out, " (%s)\n", file_kinds[files[i].kind].description);
        }
    }
    if (shown > MAX_TEXT_FILES) {
        buffer_add_string(out, "  More files were not used; --json lists them.\n");
    }
}

void health_write_text(const struct run *run, struct buffer *out)
{
    write_sources_text(run, out);
    write_ranks_text(run, out);
    write_issues_text(run, out);
    write_analyses_text(run, out);
    write_files_text(run, out);
}

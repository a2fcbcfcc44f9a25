/* The whole of a run as one document: every table as JSON, or the telling rows for a terminal. */
#include "npuscope/base/amount.h"
#include "npuscope/findings/findings.h"
#include "npuscope/health/health.h"
#include "npuscope/model/terminal.h"
#include "npuscope/model/warning.h"
#include "npuscope/report/artifact_report.h"
#include "npuscope/report/registry_report.h"
#include "npuscope/report/report.h"
#include "npuscope/roster/analyses.h"

enum {
    MAX_FINDINGS = 12,
    MAX_CAPTURE_ROWS = 16,
    MAX_DETAILED_CAPTURES = 2
};

/* Of the capture, or with none, of the run. */
static bool is_of(const struct result *result, const struct capture *capture)
{
    return result->scope & (capture ? OF_CAPTURE : OF_RUN);
}

static struct table_view view_of(const struct result *result, const struct run *run,
                                 const struct capture *capture)
{
    return capture ? capture_view(capture, result->table) : run_view(run, result->table);
}

/* With no `json`, it only counts them. */
static size_t write_results(const struct analysis *analysis, enum placement placement,
                            const struct run *run, const struct capture *capture,
                            struct json_writer *json)
{
    size_t count = 0;
    for (const struct result *result = analysis->results; result && result->table; result++) {
        if (result->placement == placement && is_of(result, capture)) {
            count++;
            if (json) {
                struct table_view view = view_of(result, run, capture);
                table_write_array(&view, json, result->key ? result->key : result->sql_name);
            }
        }
    }
    return count;
}

static void write_sections(const struct run *run, const struct capture *capture,
                           struct json_writer *json)
{
    for (const struct analysis *const *each = analyses; *each; each++) {
        const struct analysis *analysis = *each;
        write_results(analysis, AT_TOP, run, capture, json);
        bool has_more = capture && analysis->write_more;
        if (has_more || write_results(analysis, IN_SECTION, run, capture, NULL) > 0) {
            json_open_object(json, analysis->name);
            if (has_more) {
                analysis->write_more(capture, json);
            }
            write_results(analysis, IN_SECTION, run, capture, json);
            json_close_object(json);
        }
    }
}

void report_write_json(const struct run *run, struct json_writer *json)
{
    struct table_view warnings = run_view(run, &warning_table);
    json_open_object(json, NULL);
    json_write_string(json, "verdict", findings_verdict(run, VERDICT_WHOLE, LANGUAGE_ENGLISH));
    table_write_array(&warnings, json, "warnings");
    health_write_json(run, LANGUAGE_ENGLISH, json, "health");
    write_sections(run, NULL, json);
    json_open_array(json, "artifacts");
    for (size_t place = 0; place < run->artifact_count; place++) {
        struct json_writer before = *json;
        size_t size = json->out->size;
        struct error ignored;
        if (!artifact_report_write_analysis(run, place, &(struct artifact_query){0}, json,
                                            &ignored)) {
            *json = before;
            json->out->size = size;
            artifact_report_write(run, place, json);
        }
    }
    json_close_array(json);
    json_open_array(json, "captures");
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        json_open_object(json, NULL);
        report_write_capture_members(run, i, json);
        if (capture) {
            write_sections(run, capture, json);
            registry_write_all(capture, json);
        }
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void add_excerpts(const struct run *run, const struct capture *capture,
                         const char *title_end, struct buffer *out)
{
    const struct result *result;
    for (size_t i = 0; (result = analyses_result(i)); i++) {
        const struct excerpt *excerpt = &result->excerpt;
        if (excerpt->title && is_of(result, capture)) {
            struct table_view view = view_of(result, run, capture);
            char *title = memory_format("%s%s", excerpt->title, title_end);
            terminal_add_table(out, title, &view, excerpt->columns, excerpt->largest,
                               excerpt->max_rows);
            free(title);
        }
    }
}

static void add_findings(const struct run *run, struct buffer *out)
{
    size_t count;
    const struct finding_row *rows =
        store_rows(run->store, &finding_tables[LANGUAGE_ENGLISH], &count);
    struct buffer line = {0};
    for (size_t i = 0; i < count && i < MAX_FINDINGS; i++) {
        line.size = 0;
        buffer_format(&line, "%zu. %s [%s", i + 1, store_string(run->store, rows[i].title),
                      severity_names[rows[i].severity]);
        if (rows[i].impact_ns > 0) {
            buffer_add_string(&line, ", ");
            amount_add_duration(&line, rows[i].impact_ns);
        }
        buffer_add_char(&line, ']');
        buffer_add_string(out, i == 0 ? "\nFindings\n" : "\n");
        terminal_add_paragraph(out, buffer_text(&line), 2);
        terminal_add_paragraph(out, store_text(run->store, rows[i].detail), 5);
        terminal_add_paragraph(out, store_text(run->store, rows[i].action), 5);
    }
    if (count > MAX_FINDINGS) {
        buffer_format(out, "\n  --json gives %zu more.\n", count - MAX_FINDINGS);
    }
    buffer_free(&line);
}

struct capture_line {
    int64_t slices;
    int64_t links;
    int64_t kernels;
    int64_t kernel_total_ns;
    uint32_t rank;
    uint32_t id;
    uint32_t path;
    uint8_t source;
};

static void add_captures(const struct run *run, struct buffer *out)
{
    static const struct column columns[] = {
        COLUMN(struct capture_line, rank, COLUMN_INDEX | OR_NULL, "Its rank in the job."),
        COLUMN(struct capture_line, id, COLUMN_STRING, "Its id."),
        COLUMN(struct capture_line, path, COLUMN_STRING, "In the upload."),
        COLUMN_NAMED(struct capture_line, source, capture_source_names,
                     "The form that it was read from."),
        COLUMN(struct capture_line, slices, COLUMN_INTEGER | OR_NULL, "How many it has."),
        COLUMN(struct capture_line, links, COLUMN_INTEGER | OR_NULL, "How many it has."),
        COLUMN(struct capture_line, kernels, COLUMN_INTEGER | OR_NULL, "How many it has."),
        COLUMN(struct capture_line, kernel_total_ns, COLUMN_INTEGER | OR_NULL,
               "Their summed time."),
    };
    static const struct table table =
        TABLE("captures", struct capture_line, columns, "CaptureRow", "One profiled process.");
    ARRAY(struct capture_line) lines = {0};
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        if (capture) {
            const struct capture_summary *summary = &capture->summary;
            array_add(&lines, (struct capture_line){summary->slices, (int64_t)capture->links.count,
                                                    summary->kernels, summary->kernel_total_ns,
                                                    summary->rank, run->captures.items[i].id,
                                                    run->captures.items[i].path, summary->source});
        }
    }
    terminal_add_table(out, "Captures",
                       &(struct table_view){&table, lines.items, lines.count, run->store},
                       "rank,id,source,slices,links,kernels,kernel_total_ns=kernel time,path", NULL,
                       MAX_CAPTURE_ROWS);
    array_free(&lines);
}

void report_write_text(const struct run *run, struct buffer *out)
{
    terminal_add_paragraph(out, text_of(findings_verdict(run, VERDICT_WHOLE, LANGUAGE_ENGLISH)), 0);
    add_findings(run, out);
    add_captures(run, out);
    add_excerpts(run, NULL, "", out);

    size_t detailed = 0;
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        if (capture && detailed++ < MAX_DETAILED_CAPTURES) {
            uint32_t rank = capture->summary.rank;
            char *whose =
                rank != NO_INDEX
                    ? memory_format(", rank %u", rank)
                    : memory_format(run->captures.count > 1 ? ", capture %zu" : "", detailed);
            add_excerpts(run, capture, whose, out);
            registry_add_text(capture, whose, out);
            free(whose);
        }
    }
    if (detailed > MAX_DETAILED_CAPTURES) {
        buffer_format(out, "\n--json gives the same for the other %zu.\n",
                      detailed - MAX_DETAILED_CAPTURES);
    }
    artifact_report_add_text(run, out);
    buffer_add_string(out, "\nHealth\n");
    health_write_text(run, out);
}

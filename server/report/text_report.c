/* A run for a terminal: one screen, or the telling rows of every table. */
#include <math.h>

#include "npuscope/analysis/efficiency.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/artifact/hang.h"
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
    MAX_EXPLAINED_FINDINGS = 3, /* These two are of the one screen. */
    MAX_LISTED_FINDINGS = 7,
    MAX_CAPTURE_ROWS = 16,
    MAX_DETAILED_CAPTURES = 2
};

static void add_excerpts(const struct run *run, const struct capture *capture,
                         const char *title_end, struct buffer *out)
{
    const struct result *result;
    for (size_t i = 0; (result = analyses_result(i)); i++) {
        const struct excerpt *excerpt = &result->excerpt;
        if (excerpt->title && result_is_of(result, capture)) {
            struct table_view view = result_view(result, run, capture);
            char *title = memory_format("%s%s", excerpt->title, title_end);
            terminal_add_table(out, title, &view, excerpt->columns, excerpt->largest,
                               excerpt->max_rows);
            free(title);
        }
    }
}

static void add_findings(const struct run *run, bool is_full, struct buffer *out)
{
    size_t count;
    const struct finding_row *rows =
        store_rows(run->store, &finding_tables[LANGUAGE_ENGLISH], &count);
    for (size_t i = 0; i < count && (is_full || i < MAX_LISTED_FINDINGS); i++) {
        bool is_explained = is_full || i < MAX_EXPLAINED_FINDINGS;
        char *number = memory_format("%zu.", i + 1);
        char *title = memory_format("%s [%s]", store_string(run->store, rows[i].title),
                                    severity_names[rows[i].severity]);
        buffer_add_string(out, i == 0 ? "\nFindings\n" : is_full ? "\n" : "");
        terminal_add_lines(out, number, text_of(title), 2);
        if (is_explained) {
            struct text detail = store_text(run->store, rows[i].detail);
            struct text rest = detail;
            if (!is_full && rows[i].severity != SEVERITY_CRITICAL && run->captures.count > 0) {
                text_split(&rest, '\n', &detail);
            }
            terminal_add_lines(out, "-", detail, 5);
            terminal_add_lines(out, ">", store_text(run->store, rows[i].action), 5);
            terminal_add_lines(out, "!", store_text(run->store, rows[i].caution), 5);
        }
        free(number);
        free(title);
    }
    if (!is_full && count > MAX_LISTED_FINDINGS) {
        buffer_format(out, "  And %zu more.\n", count - MAX_LISTED_FINDINGS);
    }
}

static void add_share(struct buffer *line, const char *before, double ratio, const char *after)
{
    buffer_add_string(line, before);
    amount_add_percent(line, ratio);
    buffer_add_string(line, after);
}

/* Means over all devices. */
static void add_step(const struct run *run, struct buffer *out)
{
    size_t count;
    const struct run_step *rows = store_rows(run->store, &run_step_table, &count);
    double steps = 0;
    double wall_ns = 0;
    double computing_ns = 0;
    double exposed_ns = 0;
    bool has_numbers = false;
    for (size_t i = 0; i < count; i++) {
        const struct step *step = &rows[i].step;
        steps += step->wall_ns > 0;
        has_numbers |= step->step != NO_INDEX;
        wall_ns += (double)step->wall_ns;
        computing_ns += (double)number_max(step->computing_ns, 0);
        exposed_ns += (double)number_max(step->exposed_communication_ns, 0);
    }
    if (wall_ns <= 0) {
        return;
    }
    struct buffer line = {0};
    buffer_add_string(&line, has_numbers ? "A step takes " : "The profile takes ");
    amount_add_duration(&line, (int64_t)(wall_ns / steps));
    add_share(&line, ": ", computing_ns / wall_ns, " computing");
    add_share(&line, ", ", exposed_ns / wall_ns, " only communicating");
    add_share(&line, ", ", fmax(1 - (computing_ns + exposed_ns) / wall_ns, 0), " idle.");
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        if (capture && !isnan(efficiency_of(capture).utilization_ratio)) {
            add_share(&line,
                      run->captures.count > 1 ? " The first rank with shapes uses " : " It uses ",
                      efficiency_of(capture).utilization_ratio, " of the chip's peak FLOPs.");
            break;
        }
    }
    buffer_add_char(out, '\n');
    terminal_add_paragraph(out, buffer_text(&line), 0);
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

static void add_tables(const struct run *run, struct buffer *out)
{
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
}

/* What was skipped or could not be read is never left unsaid. */
static void add_hint(const struct run *run, struct buffer *out)
{
    size_t warnings = run_view(run, &warning_table).count;
    size_t failures = 0;
    for (size_t i = 0; i < run->captures.count + run->artifact_count; i++) {
        const struct capture *capture = run_capture(run, i);
        failures += !capture;
        warnings += capture ? capture_view(capture, &warning_table).count : 0;
    }
    buffer_add_char(out, '\n');
    if (failures > 0) {
        buffer_format(out, "Could not be read: %zu of %zu. ", failures,
                      run->captures.count + run->artifact_count);
    }
    if (warnings > 0) {
        buffer_format(out, "Warnings: %zu. ", warnings);
    }
    buffer_add_string(out, "--full adds the evidence, the tables and health.\n");
}

void report_write_text(const struct run *run, bool is_full, struct buffer *out)
{
    terminal_add_paragraph(out, text_of(findings_verdict(run, VERDICT_DIAGNOSIS, LANGUAGE_ENGLISH)),
                           0);
    const char *job = findings_verdict(run, VERDICT_JOB, LANGUAGE_ENGLISH);
    if (*job) {
        buffer_add_char(out, '\n');
        terminal_add_paragraph(out, text_of(job), 0);
    }
    add_step(run, out);
    add_findings(run, is_full, out);
    report_add_plan(run, is_full ? SIZE_MAX : MAX_EXPLAINED_FINDINGS, out);
    if (is_full) {
        add_tables(run, out);
    }
    /* With nothing but dumps, they are the answer. Flight records only speak together. */
    if (is_full || (run->captures.count == 0 && !hang_of(run))) {
        artifact_report_add_text(run, out);
    }
    if (is_full) {
        buffer_add_string(out, "\nHealth\n");
        health_write_text(run, out);
    } else {
        add_hint(run, out);
    }
}

/* The whole of a run as one document: every table as JSON, or the telling rows for a terminal. */
#include "amount.h"
#include "npuscope/analysis/cluster.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/analysis/memory_use.h"
#include "npuscope/analysis/operators.h"
#include "npuscope/model/communication.h"
#include "npuscope/model/step.h"
#include "npuscope/model/warning.h"
#include "npuscope/report/artifact_report.h"
#include "npuscope/report/communication_report.h"
#include "npuscope/report/findings.h"
#include "npuscope/report/health.h"
#include "npuscope/report/registry_report.h"
#include "npuscope/report/report.h"
#include "terminal.h"

enum {
    MAX_FINDINGS = 12,
    MAX_CAPTURE_ROWS = 16,
    MAX_DETAILED_CAPTURES = 2
};

/* Neighbouring sections with one `group` share an object in JSON. */
struct section {
    const char *group;
    const char *key;
    const struct table *table;

    /* For the terminal, which leaves a section with no title out. */
    const char *title;
    const char *columns;
    const char *sort;
    size_t max_rows;
};

static const struct section run_sections[] = {
    {NULL, "steps", &run_step_table, "Step time",
     "rank,capture,step,wall_ns=step "
     "time,before_step_ns=before,computing_ns,exposed_communication_ns=exposed comm,"
     "overlapped_communication_ns=overlapped,free_ns,bubble_ns,preparing_ns",
     NULL, 16},
    {"cluster", "ranks", &cluster_rank_table},
    {"cluster", "groups", &cluster_group_table,
     "Groups by waiting; waiting for a rank that was not uploaded counts as transfer",
     "role,size,collectives,transfer_ns,wait_ns,ranks", "wait_ns", 5},
    {"cluster", "collectives", &cluster_collective_table},
    {"cluster", "blame", &cluster_blame_table, "Who was waited for",
     "rank,capture,cause,wait_ns,collectives,name,call_site", NULL, 5},
    {"cluster", "links", &cluster_link_table, "Links by transit time",
     "src,dst,transport,size_bytes,bandwidth_gb_per_s=GB/s,relative_speed,is_slow=slow",
     "transit_ns", 5},
    {"cluster", "clocks", &cluster_clock_table, "Clocks",
     "offset_ns,error_ns,samples,is_applied=applied,ranks", "offset_ns", 4},
    {0},
};

static const struct section capture_sections[] = {
    {NULL, "steps", &step_table},
    {"communication", "operators", &communication_operator_table, "Longest communication",
     "name,step,size_bytes,elapse_ns,transit_ns,wait_ns,idle_ns,critical_wait_ns", "elapse_ns", 5},
    {"idle", "steps", &idle_step_table},
    {"idle", "culprits", &idle_culprit_table, "Why the device was idle",
     "cause,total_ns,count,name,call_site", NULL, 5},
    {"operators", "by_type", &kernel_total_tables[KERNELS_BY_TYPE], "Kernels by type",
     "name,core_type,count,total_ns,ratio=share,tflops=TFLOPS", NULL, 8},
    {"operators", "by_name", &kernel_total_tables[KERNELS_BY_NAME]},
    {"operators", "by_shape", &kernel_total_tables[KERNELS_BY_SHAPE]},
    {"operators", "by_operator", &operator_total_table, "Framework operators",
     "name,count,device_self_ns,host_self_ns", "device_self_ns", 5},
    {"memory", "series", &memory_series_table, "Memory",
     "component,device,peak_allocated_bytes,peak_reserved_bytes,growth_per_step_bytes", NULL, 5},
    {"memory", "steps", &memory_step_table},
    {"memory", "live_at_peak", &live_block_table},
    {0},
};

static bool share_group(const struct section *a, const struct section *b)
{
    return a->group && b->group && strcmp(a->group, b->group) == 0;
}

static void write_sections(const struct section *sections, const struct store *store,
                           const void *owner, struct json_writer *json)
{
    for (const struct section *section = sections; section->table; section++) {
        if (section->group && (section == sections || !share_group(section - 1, section))) {
            json_open_object(json, section->group);
        }
        if (section->table == &communication_operator_table) {
            communication_write_totals(owner, json, "totals");
        }
        struct table_view view = store_view(store, section->table, owner);
        table_write_array(&view, json, section->key);
        if (section->group && !share_group(section, section + 1)) {
            json_close_object(json);
        }
    }
}

void report_write_json(const struct run *run, struct json_writer *json)
{
    struct table_view findings = run_view(run, &finding_tables[LANGUAGE_ENGLISH]);
    struct table_view warnings = run_view(run, &warning_table);
    json_open_object(json, NULL);
    json_write_string(json, "verdict", findings_verdict(run, LANGUAGE_ENGLISH));
    table_write_array(&findings, json, "findings");
    table_write_array(&warnings, json, "warnings");
    health_write_json(run, json, "health");
    write_sections(run_sections, run->store, run, json);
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
            write_sections(capture_sections, capture->store, capture, json);
            registry_write_all(capture, json);
        }
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void add_sections(const struct section *sections, const struct store *store,
                         const void *owner, const char *title_end, struct buffer *out)
{
    for (const struct section *section = sections; section->table; section++) {
        if (section->title) {
            struct table_view view = store_view(store, section->table, owner);
            char *title = memory_format("%s%s", section->title, title_end);
            terminal_add_table(out, title, &view, section->columns, section->sort,
                               section->max_rows);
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
    terminal_add_paragraph(out, text_of(findings_verdict(run, LANGUAGE_ENGLISH)), 0);
    add_findings(run, out);
    add_captures(run, out);
    add_sections(run_sections, run->store, run, "", out);

    size_t detailed = 0;
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        if (capture && detailed++ < MAX_DETAILED_CAPTURES) {
            uint32_t rank = capture->summary.rank;
            char *whose =
                rank != NO_INDEX
                    ? memory_format(", rank %u", rank)
                    : memory_format(run->captures.count > 1 ? ", capture %zu" : "", detailed);
            add_sections(capture_sections, capture->store, capture, whose, out);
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

/* The whole of a run as one document: every table as JSON. */
#include "npuscope/findings/findings.h"
#include "npuscope/health/health.h"
#include "npuscope/model/warning.h"
#include "npuscope/report/artifact_report.h"
#include "npuscope/report/registry_report.h"
#include "npuscope/report/report.h"
#include "npuscope/roster/analyses.h"

/* With no `json`, it only counts them. */
static size_t write_results(const struct analysis *analysis, enum placement placement,
                            const struct run *run, const struct capture *capture,
                            struct json_writer *json)
{
    size_t count = 0;
    for (const struct result *result = analysis->results; result && result->table; result++) {
        if (result->placement == placement && result_is_of(result, capture)) {
            count++;
            if (json) {
                struct table_view view = result_view(result, run, capture);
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

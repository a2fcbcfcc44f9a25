#include "npuscope/report/artifact_report.h"

#include "npuscope/model/terminal.h"
#include "npuscope/model/warning.h"

enum {
    MAX_TEXT_ARTIFACTS = 20
};

static void write_failure(const struct error *failure, struct json_writer *json)
{
    json_open_object(json, "error");
    json_write_string(json, "code", failure->code);
    json_write_string(json, "detail", failure->message);
    json_close_object(json);
    json_write_null(json, "summary");
    json_write_bool(json, "has_timeline", false);
    json_write_raw(json, "warnings", text_of("[]"));
}

static void write_outline(const struct artifact *artifact, struct json_writer *json)
{
    struct buffer summary = {0};
    struct table_view warnings = capture_view(artifact->capture, &warning_table);
    artifact->kind->describe(artifact, &summary);
    json_write_null(json, "error");
    json_write_text(json, "summary", buffer_text(&summary));
    json_write_bool(json, "has_timeline", artifact->capture->slices.count > 0);
    table_write_array(&warnings, json, "warnings");
    buffer_free(&summary);
}

/* Leaves the object open. False if the artifact could not be read. */
static bool open_object(const struct run *run, size_t place, struct artifact *artifact,
                        struct json_writer *json)
{
    struct error failure;
    bool is_read = artifact_open(run, place, artifact, &failure);
    json_open_object(json, NULL);
    json_write_string(json, "id", artifact->id);
    json_write_string(json, "path", artifact->path);
    json_write_string(json, "kind", artifact->kind->name);
    if (is_read) {
        write_outline(artifact, json);
    } else {
        write_failure(&failure, json);
    }
    return is_read;
}

void artifact_report_write(const struct run *run, size_t place, struct json_writer *json)
{
    struct artifact artifact;
    open_object(run, place, &artifact, json);
    json_close_object(json);
}

bool artifact_report_write_analysis(const struct run *run, size_t place,
                                    const struct artifact_query *query, struct json_writer *json,
                                    struct error *error)
{
    struct artifact artifact;
    bool written = true;
    if (open_object(run, place, &artifact, json)) {
        json_open_object(json, "analysis");
        written = artifact.kind->write(&artifact, query, json, error);
        json_close_object(json);
    } else {
        json_write_null(json, "analysis");
    }
    json_close_object(json);
    return written;
}

void artifact_report_add_text(const struct run *run, struct buffer *out)
{
    struct buffer line = {0};
    for (size_t place = 0; place < run->artifact_count && place < MAX_TEXT_ARTIFACTS; place++) {
        struct artifact artifact;
        struct error failure;
        bool is_read = artifact_open(run, place, &artifact, &failure);
        buffer_add_string(out, place == 0 ? "\nArtifacts\n" : "");
        line.size = 0;
        buffer_format(&line, "%s (%s)", artifact.path, artifact.kind->name);
        terminal_add_paragraph(out, buffer_text(&line), 2);
        line.size = 0;
        if (is_read) {
            artifact.kind->describe(&artifact, &line);
        } else {
            buffer_format(&line, "Not read: %s", failure.message);
        }
        terminal_add_paragraph(out, buffer_text(&line), 5);
    }
    if (run->artifact_count > MAX_TEXT_ARTIFACTS) {
        buffer_format(out, "  --json gives %zu more.\n", run->artifact_count - MAX_TEXT_ARTIFACTS);
    }
    buffer_free(&line);
}

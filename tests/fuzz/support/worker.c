#include "worker.h"

#include <sys/resource.h>

#include "npuscope/artifact/task_study.h"
#include "npuscope/base/file.h"
#include "npuscope/export/communication_export.h"
#include "npuscope/export/trace_export.h"
#include "npuscope/jobs/pipeline.h"
#include "npuscope/model/args.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/timeline.h"
#include "npuscope/report/report.h"
#include "npuscope/report/slice_detail.h"

enum {
    /* No input is large enough to deserve this much. What passes it spills to a file, and a file
     * of this size raises SIGXFSZ, which libFuzzer reports. */
    RUNAWAY_BYTES = 64 << 20,
    MAX_FILES = 1000,
    DETAILED_SLICES = 4,
    PIXELS = 16
};

struct asking {
    const char *folder;
    struct buffer out;
};

static struct json_writer start_reply(struct asking *asking)
{
    return (struct json_writer){.out = &asking->out};
}

static void check_message(const struct asking *asking, struct text message)
{
    const char *shown =
        message.size ? memmem(message.data, message.size, asking->folder, strlen(asking->folder))
                     : NULL;
    FUZZ_CHECK(!shown, text_skip(message, (size_t)(shown - message.data)));
    FUZZ_CHECK(text_is_utf8(message), message);
}

static void check_slices(const struct capture *capture, struct asking *asking)
{
    struct args_reader reader = {.capture = capture};
    for (uint32_t i = 0; i < capture->slices.count; i++) {
        const struct slice *slice = &capture->slices.items[i];
        struct text name = capture_text(capture, slice->name);
        FUZZ_CHECK(builder_times_fit(slice->start_ns, slice->duration_ns), name);
        FUZZ_CHECK(slice->track < capture->tracks.count, name);
        struct text args = args_read(&reader, i);
        if (args.size > 0) {
            FUZZ_CHECK(args.data[0] == '{', args);
            buffer_add_text(&asking->out, args);
            fuzz_check_json(&asking->out);
        }
    }
    args_reader_free(&reader);
    for (size_t i = 0; i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        FUZZ_CHECK(link->source < capture->slices.count, text_of(""));
        FUZZ_CHECK(link->destination < capture->slices.count, text_of(""));
    }
}

static void ask_timeline(const struct capture *capture, struct asking *asking)
{
    struct viewport all = {capture->summary.first_ns, capture->summary.last_ns + 1, PIXELS};
    size_t count;
    uint32_t *tracks = timeline_shown_tracks(capture, &count);
    struct json_writer json = start_reply(asking);
    json_open_array(&json, NULL);
    json_open_object(&json, NULL);
    timeline_write_processes(capture, &json);
    timeline_write_tracks(capture, &all, tracks, count, &json);
    json_close_object(&json);
    bulk_free(tracks);
    for (size_t slice = capture->slices.count; slice > 0;
         slice -=
         (size_t)number_min((int64_t)slice, (int64_t)capture->slices.count / DETAILED_SLICES + 1)) {
        slice_detail_write(capture, (uint32_t)slice - 1, &json);
    }
    json_close_array(&json);
    fuzz_check_json(&asking->out);

    struct trace_export *export = trace_export_new(capture, all.start_ns, all.end_ns);
    while (trace_export_next(export, &asking->out)) {
    }
    trace_export_free(export);
    fuzz_check_json(&asking->out);
}

static void ask_capture(const struct capture *capture, struct asking *asking)
{
    check_slices(capture, asking);
    if (capture->summary.first_ns != NO_VALUE) {
        ask_timeline(capture, asking);
    }
    uint32_t device = capture->devices.count ? capture->devices.items[0] : capture->summary.device;
    struct communication_export *export =
        communication_export_new(capture, device, EXPORT_STEP_FORM);
    while (communication_export_next(export, &asking->out)) {
    }
    communication_export_free(export);
    fuzz_check_json(&asking->out);
    export_communication_matrix(capture, device, EXPORT_STEP_FORM, &asking->out);
    fuzz_check_json(&asking->out);
    export_step_trace_time(capture, &asking->out);
    asking->out.size = 0;
}

static void ask_run(const struct run *run, artifact_asker ask, struct asking *asking)
{
    struct json_writer json = start_reply(asking);
    report_write_json(run, &json);
    check_message(asking, buffer_text(&asking->out));
    fuzz_check_json(&asking->out);
    report_write_text(run, true, &asking->out);
    asking->out.size = 0;
    for (size_t i = 0; i < run->captures.count + run->artifact_count; i++) {
        const struct capture *capture = run_capture(run, i);
        if (capture && (i < run->captures.count || capture->slices.count > 0)) {
            ask_capture(capture, asking);
        }
    }
    for (size_t place = 0; ask && place < run->artifact_count; place++) {
        struct artifact artifact;
        struct error error;
        if (artifact_open(run, place, &artifact, &error)) {
            json = start_reply(asking);
            json_open_array(&json, NULL);
            ask(&artifact, &json);
            json_close_array(&json);
            fuzz_check_json(&asking->out);
        }
    }
}

static void analyse(const struct pipeline *pipeline, artifact_asker ask, struct asking *asking)
{
    struct error error;
    struct discovery *discovery = NULL;
    struct run *run = NULL;
    FUZZ_CHECK_OK(pipeline_start(pipeline, (int64_t)2 * RUNAWAY_BYTES, &error), error);
    bool is_found = pipeline_discover(pipeline, &discovery, &error);
    for (size_t i = 0; is_found && i < discovery_capture_count(discovery); i++) {
        FUZZ_CHECK_OK(pipeline_read(pipeline, discovery, i, &error), error);
    }
    if (is_found && pipeline_conclude(pipeline, discovery, &run, &error)) {
        ask_run(run, ask, asking);
    } else {
        check_message(asking, text_of(error.message));
    }
    run_free(run);
    discovery_free(discovery);
}

void worker_run(struct text bundle, artifact_asker ask)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RUNAWAY_BYTES, RUNAWAY_BYTES});
    struct asking asking = {fuzz_empty_folder()};
    char *files = path_join(asking.folder, "files");
    char *output = path_join(asking.folder, "output");
    struct pipeline pipeline = {.files = files,
                                .output = output,
                                .settings = analysis_settings_default(),
                                .limits = {RUNAWAY_BYTES / 16, MAX_FILES}};
    /* libFuzzer learns the folder from check_message(), and a message may quote the input. */
    if (!text_contains(bundle, asking.folder) && bundle_write(bundle, files)) {
        analyse(&pipeline, ask, &asking);
    }
    buffer_free(&asking.out);
    free(output);
    free(files);
}

void worker_write_tables(const struct artifact *artifact, const struct table *const *tables,
                         struct json_writer *json)
{
    for (; *tables; tables++) {
        struct table_view view = capture_view(artifact->capture, *tables);
        table_write_array(&view, json, NULL);
    }
}

/* `options` are names and values in turn, and a NULL. */
static const char *find_option(const void *options, const char *name)
{
    const char *const *option = options;
    while (*option && strcmp(*option, name) != 0) {
        option += 2;
    }
    return *option ? option[1] : NULL;
}

void worker_ask_task_graph(const struct artifact *artifact, struct json_writer *json)
{
    static const char *const what_ifs[][5] = {
        {NULL},
        {"cube_cores", "48", "vector_cores", "96"},
        {"value_breaker_bypass", "3", "task_breaker_bypass", "1"},
    };
    struct artifact graph;
    if (!task_study_find(artifact->run, artifact->index - artifact->run->captures.count, &graph)) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(what_ifs); i++) {
        struct artifact_query query = {find_option, what_ifs[i]};
        struct task_study study;
        struct error error;
        FUZZ_CHECK_OK(task_study_open(artifact, &query, &study, &error), error);
        json_open_object(json, NULL);
        task_study_write_drawing(&study, i == 1 && study.dump.facts.has_updated, json);
        json_close_object(json);
        task_study_close(&study);
        json_open_object(json, NULL);
        FUZZ_CHECK_OK(i == 0 || artifact->kind->write(artifact, &query, json, &error), error);
        json_close_object(json);
    }
}

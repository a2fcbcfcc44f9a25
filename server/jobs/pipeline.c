#include "npuscope/jobs/pipeline.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "npuscope/artifact/artifact.h"
#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"
#include "npuscope/compare/digest.h"
#include "npuscope/model/warning.h"
#include "npuscope/roster/analyses.h"

#include "durable.h"
#include "origin.h"

enum {
    SPILL_FROM_BYTES = 432 << 20
};

static char *work_path(const char *output, const char *name)
{
    return memory_format("%s/" PIPELINE_WORK "/%s", output, name);
}

static char *failure_path(const char *output, size_t index)
{
    return memory_format("%s/" PIPELINE_WORK "/failure-%zu", output, index);
}

bool pipeline_start(const struct pipeline *pipeline, int64_t memory_bytes, struct error *error)
{
    char *work = path_join(pipeline->output, PIPELINE_WORK);
    char *captures = path_join(pipeline->output, "captures");
    bool started = file_make_folders(work, error) && file_make_folders(captures, error);
    bulk_spill_to(work, (size_t)number_min(SPILL_FROM_BYTES, memory_bytes / 2));
    free(captures);
    free(work);
    return started;
}

bool pipeline_unpack(const struct pipeline *pipeline, const char *body, const char *body_name,
                     bool is_durable, struct error *error)
{
    struct store *notes = store_new();
    bool unpacked = file_remove_tree(pipeline->files, error) &&
                    unpack_upload_watched(body, body_name, pipeline->files, pipeline->limits,
                                          pipeline->watcher, notes, error) &&
                    (!is_durable || durable_sync_tree(pipeline->files, error)) &&
                    unpack_save_notes(notes, pipeline->notes, error);
    if (!unpacked) {
        durable_discard(pipeline->files);
    }
    store_free(notes);
    return unpacked;
}

bool pipeline_discover(const struct pipeline *pipeline, struct discovery **discovery,
                       struct error *error)
{
    char *expanded = work_path(pipeline->output, "expanded");
    char *saved = work_path(pipeline->output, "discovery.store");
    *discovery = NULL;
    bool found = file_remove_tree(expanded, error) &&
                 discovery_run(pipeline->files, expanded, pipeline->limits, discovery, error) &&
                 (access(expanded, F_OK) != 0 || durable_sync_tree(expanded, error)) &&
                 discovery_save(*discovery, saved, error);
    if (!found && *discovery) {
        discovery_free(*discovery);
        *discovery = NULL;
    }
    free(saved);
    free(expanded);
    return found;
}

bool pipeline_open_discovery(const struct pipeline *pipeline, struct discovery **discovery,
                             struct error *error)
{
    char *saved = work_path(pipeline->output, "discovery.store");
    bool opened = discovery_open(saved, discovery, error);
    free(saved);
    return opened;
}

bool pipeline_record_failure(const char *output, size_t index, const struct error *failure,
                             struct error *error)
{
    char *path = failure_path(output, index);
    char *content = memory_format("%s %s", failure->code, failure->message);
    bool recorded = durable_write(path, text_of(content), error);
    free(content);
    free(path);
    return recorded;
}

static bool find_failure(const char *output, size_t index, struct error *failure)
{
    char content[sizeof *failure + 1] = "";
    char *path = failure_path(output, index);
    stream_peek_file(path, content, sizeof content - 1);
    free(path);
    char *space = strchr(content, ' ');
    if (space) {
        *space = '\0';
        error_set(failure, content, "%s", space + 1);
    }
    return space != NULL;
}

/* Unpacking does not count a compressed trace or table, which is kept as it came. */
static bool read_within_limit(const struct pipeline *pipeline, const char *kind,
                              const struct read_input *input,
                              const struct analysis_settings *settings, struct capture **capture,
                              struct error *error)
{
    stream_start_limit(pipeline->limits.max_bytes);
    bool read = kind ? artifact_read(artifact_kind_named(kind), input, settings, capture, error)
                     : read_capture(input, capture, error);
    if (!stream_end_limit()) {
        return read;
    }
    if (read) {
        capture_free(*capture);
    }
    return unpack_fail_too_large(pipeline->limits, error);
}

static bool read_into(const struct pipeline *pipeline, const char *kind,
                      const struct read_input *input, size_t index, const char *store_path,
                      struct error *error)
{
    struct capture *capture;
    struct analysis_settings settings;
    analysis_settings_for_reading(&pipeline->settings, &settings);
    if (!read_within_limit(pipeline, kind, input, &settings, &capture, error)) {
        struct error failure = *error;
        return !error_is(&failure, "disk_full") &&
               pipeline_record_failure(pipeline->output, index, &failure, error);
    }
    if (!kind) {
        analyses_of_capture(capture, &settings);
    }
    origin_record(pipeline, input, capture->store);
    bool written = store_move_to_draft(capture->store, store_path, error);
    capture_free(capture);
    return written && store_publish_draft(store_path, error);
}

bool pipeline_read(const struct pipeline *pipeline, const struct discovery *discovery, size_t index,
                   struct error *error)
{
    struct read_input input = discovery_capture(discovery, index);
    const char *kind = discovery_artifact_kind(discovery, index);
    char *store_path = discovery_store_path(discovery, index, pipeline->output);
    char *scratch = work_path(pipeline->output, path_name(store_path));
    char *failure = failure_path(pipeline->output, index);
    input.scratch = scratch;
    input.event_limits = pipeline->event_limits;
    bool done = access(store_path, F_OK) == 0 ||
                (file_remove_tree(failure, error) && file_remove_tree(scratch, error) &&
                 file_make_folders(scratch, error) &&
                 read_into(pipeline, kind, &input, index, store_path, error));
    durable_discard(scratch);
    free(failure);
    free(scratch);
    free(store_path);
    return done;
}

bool pipeline_adopt(const struct pipeline *pipeline, const struct discovery *discovery,
                    size_t index, const char *folder)
{
    struct read_input input = discovery_capture(discovery, index);
    char *from = discovery_store_path(discovery, index, folder);
    char *to = discovery_store_path(discovery, index, pipeline->output);
    bool is_adopted =
        origin_matches(pipeline, &input, from) && (link(from, to) == 0 || errno == EEXIST);
    free(from);
    free(to);
    return is_adopted;
}

static void copy_unpack_notes(const struct pipeline *pipeline, struct run *run)
{
    struct error error;
    if (pipeline->notes && access(pipeline->notes, F_OK) == 0 &&
        !unpack_load_notes(pipeline->notes, run->store, &error)) {
        warning_add(run->store, WARNING_NOTES_LOST, 1, NULL, NO_VALUE,
                    "What was skipped when the upload was unpacked is no longer known: %s.",
                    error.message);
    }
}

/* Leaves the first one's error in `error`. */
static size_t count_failures(const struct run *run, size_t first, size_t count, struct error *error)
{
    size_t failed = 0;
    for (size_t i = count; i-- > 0;) {
        const struct capture *capture;
        failed += !run_open_capture(run, first + i, &capture, error);
    }
    return failed;
}

/* Warns of what failed. A run fails if it has captures alone and all did; artifacts are still
 * listed, each with its error. */
static bool account_for_failures(struct run *run, struct error *error)
{
    warning_add(run->store, WARNING_FAILED_ARTIFACT,
                (int64_t)count_failures(run, run->captures.count, run->artifact_count, error), NULL,
                NO_VALUE, "Some artifacts could not be read; each says why.");
    size_t failed = count_failures(run, 0, run->captures.count, error);
    if (failed == run->captures.count && run->artifact_count == 0) {
        return failed > 1 && FAIL_IN(error, "none of the %zu captures could be read; the first, %s",
                                     failed, store_string(run->store, run->captures.items[0].path));
    }
    warning_add(run->store, WARNING_FAILED_CAPTURE, (int64_t)failed, NULL, NO_VALUE,
                "Some captures could not be read and are left out; each says why.");
    return true;
}

bool pipeline_conclude(const struct pipeline *pipeline, const struct discovery *discovery,
                       struct run **run, struct error *error)
{
    struct run *made = run_new(pipeline->output);
    made->check = STORE_CHECK_IF_SMALL; /* The server checks them before it serves anything. */
    copy_unpack_notes(pipeline, made);
    discovery_copy_notes(discovery_notes(discovery), made->store);
    for (size_t i = 0; i < discovery_capture_count(discovery); i++) {
        struct error failure;
        run_add_capture(made, discovery_artifact_kind(discovery, i),
                        discovery_capture(discovery, i).path,
                        find_failure(pipeline->output, i, &failure) ? &failure : NULL);
    }
    run_order_captures(made);
    bool concluded = account_for_failures(made, error);
    if (concluded) {
        analyses_of_run(made, &pipeline->settings);
        concluded = digest_build(made, &pipeline->settings, error) && run_save(made, error);
    }
    run_free(made);
    return concluded && run_open(pipeline->output, STORE_CHECK_IF_SMALL, run, error);
}

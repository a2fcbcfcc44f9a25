#include "npuscope/jobs/worker.h"

#include <dirent.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ahead.h"
#include "durable.h"
#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/base/log.h"
#include "npuscope/base/progress.h"
#include "npuscope/base/thread.h"
#include "npuscope/catalog/job_record.h"
#include "npuscope/jobs/pipeline.h"
#include "npuscope/model/warning.h"
#include "storage/layout.h"
#include "storage/manifest.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define HAS_SHADOW_MEMORY
#endif
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define HAS_SHADOW_MEMORY
#endif

struct worker {
    const struct worker_order *order;
    struct pipeline pipeline;
    struct discovery *discovery;
    struct arena arena;
    struct buffer line;
    struct json_writer json;
    int64_t items_done;
    double reported;
};

static struct json_writer *open_line(struct worker *worker)
{
    worker->line.size = 0;
    worker->json = (struct json_writer){.out = &worker->line};
    json_open_object(&worker->json, NULL);
    return &worker->json;
}

static void send_line(struct worker *worker)
{
    json_close_object(&worker->json);
    puts(buffer_string(&worker->line));
    fflush(stdout);
}

static void report_progress(double fraction, void *context)
{
    struct worker *worker = context;
    double overall =
        ((double)worker->items_done + fraction) / (double)number_max(worker->order->item_count, 1);
    if (overall >= worker->reported + 0.01) {
        worker->reported = overall;
        json_write_real(open_line(worker), "progress", overall);
        send_line(worker);
    }
}

static bool check_originals(const struct worker_order *order, struct error *error)
{
    return manifest_update(
        ".", (struct published_size){order->published_bytes, order->published_stores}, error);
}

/* A body that cannot be unpacked stays the run's one original, and only then needs a hash. */
static bool unpack_body(struct worker *worker, struct error *error)
{
    const struct worker_order *order = worker->order;
    ahead_take_turn(&worker->pipeline);
    if (access(RUN_MANIFEST, F_OK) == 0 && !check_originals(order, error)) {
        return false;
    }
    if (access(RUN_NOTES, F_OK) != 0 &&
        !pipeline_unpack(&worker->pipeline, RUN_BODY, order->body_name, true, error)) {
        struct error second;
        if (!check_originals(order, &second)) {
            log_line("%s", second.message);
        }
        return false;
    }
    return file_remove_tree(RUN_MANIFEST, error) && file_remove_tree(RUN_BODY, error);
}

struct adoption {
    const struct worker *worker;
    ARRAY(const char *) folders;
    bool *is_adopted; /* By capture. */
};

static void adopt_capture(void *context, size_t index)
{
    struct adoption *adoption = context;
    for (size_t i = 0; !adoption->is_adopted[index] && i < adoption->folders.count; i++) {
        adoption->is_adopted[index] =
            pipeline_adopt(&adoption->worker->pipeline, adoption->worker->discovery, index,
                           adoption->folders.items[i]);
    }
}

/* Takes the stores that an earlier build has made, or that were made while the upload arrived. */
static bool *adopt_captures(struct worker *worker)
{
    size_t count = discovery_capture_count(worker->discovery);
    struct adoption adoption = {worker,
                                .is_adopted = arena_new(&worker->arena, count + 1, sizeof(bool))};
    array_add(&adoption.folders,
              arena_format(&worker->arena, "%s/" AHEAD_OUTPUT, worker->pipeline.output));
    DIR *builds = opendir(RUN_BUILDS);
    for (const struct dirent *entry; builds && (entry = readdir(builds));) {
        int64_t build;
        if (number_parse_integer(text_of(entry->d_name), &build) && build < worker->order->build) {
            array_add(&adoption.folders,
                      arena_format(&worker->arena, RUN_BUILDS "/%" PRId64, build));
        }
    }
    if (builds) {
        closedir(builds);
    }
    thread_for_each(count, adopt_capture, &adoption);
    array_free(&adoption.folders);
    return adoption.is_adopted;
}

/* The originals are checked against their hashes before any is read. If none has to be, it is
 * enough that they look untouched. */
static bool unpack(struct worker *worker, struct error *error)
{
    const struct pipeline *pipeline = &worker->pipeline;
    if (access(RUN_BODY, F_OK) == 0 && !unpack_body(worker, error)) {
        return false;
    }
    bool is_checked = !manifest_looks_untouched(".");
    if (is_checked && !check_originals(worker->order, error)) {
        return false;
    }
    if (!pipeline_discover(pipeline, &worker->discovery, error)) {
        struct error damage;
        *error = is_checked || check_originals(worker->order, &damage) ? *error : damage;
        return false;
    }
    size_t count = discovery_capture_count(worker->discovery);
    const bool *is_adopted = adopt_captures(worker);
    if ((!is_checked && memchr(is_adopted, false, count) &&
         !check_originals(worker->order, error)) ||
        !file_sync(arena_format(&worker->arena, "%s/captures", pipeline->output), error) ||
        !file_sync(pipeline->output, error) || !file_sync(RUN_BUILDS, error) ||
        !file_sync(".", error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        json_write_integer(open_line(worker), "capture_bytes",
                           is_adopted[i] ? NO_VALUE
                                         : discovery_capture_bytes(worker->discovery, i));
        send_line(worker);
    }
    return true;
}

static bool read_captures(struct worker *worker, struct error *error)
{
    const struct worker_order *order = worker->order;
    if (order->reads_ahead) {
        return ahead_work(&worker->pipeline, order->body_name, order->item_count > 0, error);
    }
    if (!pipeline_open_discovery(&worker->pipeline, &worker->discovery, error)) {
        return false;
    }
    if (order->first_item + order->item_count >
        (int64_t)discovery_capture_count(worker->discovery)) {
        return FAIL(error, "usage", "the upload has fewer captures than this job names");
    }
    for (; worker->items_done < order->item_count; worker->items_done++) {
        report_progress(0, worker);
        if (!pipeline_read(&worker->pipeline, worker->discovery,
                           (size_t)(order->first_item + worker->items_done), error)) {
            return false;
        }
    }
    return true;
}

static void send_summary(struct worker *worker, const struct run *run)
{
    int64_t failed_count = 0;
    int64_t rank_count = 0;
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct run_capture *row = &run->captures.items[i];
        failed_count += row->error_code != 0;
        rank_count += row->rank != NO_INDEX && (i == 0 || row->rank != row[-1].rank);
    }
    const char *work = arena_format(&worker->arena, "%s/" PIPELINE_WORK, run->folder);
    struct table_view warnings = run_view(run, &warning_table);
    struct json_writer *json = open_line(worker);
    json_open_object(json, "summary");
    json_write_integer(json, "size_bytes",
                       durable_tree_bytes(RUN_FILES) + durable_tree_bytes(run->folder) -
                           durable_tree_bytes(work));
    json_write_integer(json, "capture_count", (int64_t)run->captures.count);
    json_write_integer(json, "failed_capture_count", failed_count);
    json_write_integer(json, "rank_count", rank_count);
    table_write_array(&warnings, json, "warnings");
    json_close_object(json);
    send_line(worker);
}

/* An NFS client remembers for up to a minute that a name was missing, unless its folder is opened.
 */
static void refresh_folder(struct worker *worker, const char *name)
{
    DIR *folder = opendir(arena_format(&worker->arena, "%s/%s", worker->pipeline.output, name));
    if (folder) {
        closedir(folder);
    }
}

static bool has_failed_capture(const struct run *run)
{
    for (size_t i = 0; i < run->captures.count + run->artifact_count; i++) {
        if (run->captures.items[i].error_code) {
            return true;
        }
    }
    return false;
}

/* A capture that failed when it was read has no store, so it is never tried here. */
static bool discard_if_damaged(struct worker *worker, size_t index)
{
    char *path = discovery_store_path(worker->discovery, index, worker->pipeline.output);
    struct capture *capture;
    struct error error;
    bool is_damaged = false;
    if (capture_open(path, STORE_CHECK_ALWAYS, &capture, &error)) {
        capture_free(capture);
    } else if (error_is(&error, "store_damaged") || error_is(&error, "store_outdated")) {
        is_damaged = unlink(path) == 0;
    }
    free(path);
    return is_damaged;
}

/* Captures whose stores have been damaged since they were written are read again, once. */
static bool conclude_and_mend(struct worker *worker, struct run **run, struct error *error)
{
    bool concluded = pipeline_conclude(&worker->pipeline, worker->discovery, run, error);
    if (concluded && !has_failed_capture(*run)) {
        return true;
    }
    bool has_mended = false;
    for (size_t i = 0; i < discovery_capture_count(worker->discovery); i++) {
        if (discard_if_damaged(worker, i)) {
            if (concluded) {
                run_free(*run);
                concluded = false;
            }
            if (!pipeline_read(&worker->pipeline, worker->discovery, i, error)) {
                return false;
            }
            has_mended = true;
        }
    }
    return has_mended ? pipeline_conclude(&worker->pipeline, worker->discovery, run, error)
                      : concluded;
}

static bool conclude(struct worker *worker, struct error *error)
{
    struct run *run;
    refresh_folder(worker, "captures"); /* Other machines may have filled these. */
    refresh_folder(worker, PIPELINE_WORK);
    if (!pipeline_open_discovery(&worker->pipeline, &worker->discovery, error) ||
        !conclude_and_mend(worker, &run, error)) {
        return false;
    }
    send_summary(worker, run);
    run_free(run);
    return true;
}

static bool read_settings(const char *json, struct analysis_settings *settings, struct error *error)
{
    struct json_tree tree;
    bool valid = json_tree_parse(text_of(json), &tree, error);
    *settings = analysis_settings_default();
    JSON_TREE_EACH(member, valid ? tree.root : NULL) {
        char *value = memory_format("%.*s", TEXT_ARGS(json_tree_text(member)));
        valid =
            valid && analysis_settings_set(settings, member->key ? member->key : "", value, error);
        free(value);
    }
    json_tree_free(&tree);
    return valid;
}

void worker_confine(int64_t parent, int64_t memory_bytes)
{
    prctl(PR_SET_NAME, "npuscope");
    if (parent) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) {
            _exit(EXIT_FAILURE); /* It died before we asked to be told. */
        }
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* A dump would land among the run's files. */
#ifdef HAS_SHADOW_MEMORY
    (void)memory_bytes; /* A sanitizer's terabytes would count as heap. */
#else
    setrlimit(RLIMIT_DATA, &(struct rlimit){(rlim_t)memory_bytes, (rlim_t)memory_bytes});
#endif
}

static bool work(struct worker *worker, struct error *error)
{
    static bool (*const steps[JOB_KIND_COUNT])(struct worker *, struct error *) = {
        [JOB_UNPACKING] = unpack, [JOB_READING] = read_captures, [JOB_CONCLUDING] = conclude};
    const struct worker_order *order = worker->order;
    /* With relative paths, no message can show where the data folder is. */
    if (chdir(order->run_folder) != 0) {
        return FAIL_ERRNO(error, "cannot enter the run's folder");
    }
    worker->pipeline = (struct pipeline){
        .files = RUN_FILES,
        .notes = RUN_NOTES,
        .output = arena_format(&worker->arena, RUN_BUILDS "/%" PRId64, order->build),
        .limits = {order->limits.max_unpacked_bytes, order->limits.max_files},
        .event_limits = {(size_t)order->limits.max_event_bytes, (int)order->limits.max_json_depth},
    };
    for (size_t kind = 0; kind < JOB_KIND_COUNT; kind++) {
        if (strcmp(order->kind, job_kind_names[kind]) == 0) {
            return read_settings(order->settings, &worker->pipeline.settings, error) &&
                   pipeline_start(&worker->pipeline, order->limits.worker_memory_bytes, error) &&
                   steps[kind](worker, error);
        }
    }
    return FAIL(error, "usage", "there is no job of the kind \"%s\"", order->kind);
}

int worker_run(const struct worker_order *order)
{
    struct worker worker = {.order = order};
    struct error error;
    worker_confine(order->parent, order->limits.worker_memory_bytes);
    progress_listen(report_progress, &worker);
    if (!work(&worker, &error)) {
        struct json_writer *json = open_line(&worker);
        json_open_object(json, "error");
        json_write_string(json, "code", error.code);
        json_write_string(json, "detail", error.message);
        json_close_object(json);
        send_line(&worker);
    }
    progress_listen(NULL, NULL);
    discovery_free(worker.discovery);
    buffer_free(&worker.line);
    arena_free(&worker.arena);
    return EXIT_SUCCESS;
}

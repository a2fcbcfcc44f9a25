#include "attempt.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "npuscope/base/json_tree.h"
#include "npuscope/base/log.h"
#include "npuscope/jobs/pipeline.h"
#include "service/service_private.h"
#include "shift.h"
#include "storage/unhashed.h"

enum {
    /* A start counts even if the server dies meanwhile, so no job can loop across restarts. */
    MAX_STARTS = 8,
    MAX_UNREACHABLE_STARTS = 3, /* One node may be at fault, or the whole set-up. */
    /* Small captures share a worker, since starting one costs more than reading them. */
    MAX_BATCH_CAPTURES = 64,
    MAX_BATCH_BYTES = 16 << 20,
    MIN_BATCHES = 8
};

static const char *copy_json(struct arena *arena, const struct json_node *node)
{
    struct buffer text = {0};
    json_write_node(&(struct json_writer){.out = &text}, NULL, node);
    const char *copy = arena_copy(arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

static void take_message(struct attempt *attempt, const struct json_node *message)
{
    if (strcmp(message->key, "progress") == 0) {
        attempt->progress = json_tree_real(message, 0);
    } else if (strcmp(message->key, "capture_bytes") == 0) {
        array_add(&attempt->capture_bytes, json_tree_integer(message, NO_VALUE));
    } else if (strcmp(message->key, "error") == 0) {
        error_set(&attempt->failure, json_tree_string(json_tree_get(message, "code"), "io_error"),
                  "%s", json_tree_string(json_tree_get(message, "detail"), ""));
    } else if (strcmp(message->key, "summary") == 0) {
        attempt->summary = (struct run_summary){
            json_tree_integer(json_tree_get(message, "size_bytes"), 0),
            json_tree_integer(json_tree_get(message, "capture_count"), 0),
            json_tree_integer(json_tree_get(message, "failed_capture_count"), 0),
            json_tree_integer(json_tree_get(message, "rank_count"), 0),
            copy_json(&attempt->shift->arena, json_tree_get(message, "warnings")),
        };
    }
}

static void take_line(void *context, struct text line)
{
    struct json_tree tree;
    struct error ignored;
    if (json_tree_parse(line, &tree, &ignored) && json_tree_kind(tree.root) == JSON_KIND_OBJECT) {
        JSON_TREE_EACH(message, tree.root) {
            take_message(context, message);
        }
    }
    json_tree_free(&tree);
}

struct launch attempt_launch(struct service *service, struct attempt *attempt)
{
    struct shift *shift = attempt->shift;
    struct arena *arena = &shift->arena;
    const struct limits *limits = &service->limits;
    const struct job_record *job = &attempt->job;
    const char *body_name = shift->run.body_name;
    struct published_size published = published_size_of(&shift->run);
    const char *words[] = {
        "worker",
        job_kind_names[job->kind],
        (shift->is_ahead ? folder_in_staging : folder_of_run)(service, job->run, arena),
        shift->is_ahead ? "--ahead=true" : "--ahead=false",
        arena_format(arena, "--build=%" PRId64, shift->run.build),
        arena_format(arena, "--first-item=%" PRId64, job->first_item),
        arena_format(arena, "--item-count=%" PRId64, job->item_count),
        arena_format(arena, "--published-bytes=%" PRId64, published.size_bytes),
        arena_format(arena, "--published-stores=%" PRId64, published.store_count),
        arena_format(arena, "--settings=%s", shift->run.draft.settings),
        arena_format(arena, "--max-unpacked-bytes=%" PRId64, limits->max_unpacked_bytes),
        arena_format(arena, "--max-files=%" PRId64, limits->max_files),
        arena_format(arena, "--max-json-depth=%" PRId64, limits->max_json_depth),
        arena_format(arena, "--max-event-bytes=%" PRId64, limits->max_event_bytes),
        arena_format(arena, "--worker-memory-bytes=%" PRId64, limits->worker_memory_bytes),
        body_name ? arena_format(arena, "--body-name=%s", body_name) : NULL,
    };
    return (struct launch){
        .words = memcpy(arena_new(arena, 1, sizeof words), words, sizeof words),
        .word_count = COUNT_OF(words) - !body_name,
        .max_seconds = limits->worker_seconds,
        .is_cancelled = &shift->is_cancelled,
        .take_line = take_line,
        .context = attempt,
    };
}

/* Says why a worker did not finish, and returns whether another might. */
static bool explain_loss(struct launch_end end, const struct limits *limits, struct error *failure)
{
    if (end.how == LAUNCH_TIMED_OUT) {
        error_set(failure, "time_limit",
                  "the work took longer than the limit of %" PRId64
                  " s; raise --worker-seconds and analyse again",
                  limits->worker_seconds);
    } else if (end.how == LAUNCH_EXITED && end.number == MEMORY_EXIT_STATUS) {
        error_set(failure, "memory_limit",
                  "the work needs more memory than the limit of %" PRId64
                  " bytes; raise --worker-memory-bytes and analyse again",
                  limits->worker_memory_bytes);
    } else if (end.how == LAUNCH_EXITED && end.number == SPILL_EXIT_STATUS) {
        error_set(failure, "disk_full",
                  "the server's disk has no room for working files; free some and analyse again");
    } else if (end.how == LAUNCH_REFUSED) {
        error_set(failure, "worker_lost", "no worker could be started: %s",
                  strerrordesc_np(end.number));
        return true;
    } else if (end.how == LAUNCH_SIGNALED && (end.number == SIGKILL || end.number == SIGTERM)) {
        error_set(failure, "worker_lost",
                  "the worker was killed, perhaps for lack of memory on the machine");
        return true;
    } else {
        error_set(failure, "worker_crashed",
                  "the worker crashed (%s %d); this is a fault in npuscope, please report it",
                  end.how == LAUNCH_SIGNALED ? "signal" : "exit status", end.number);
    }
    return false;
}

/* A capture fails alone; any other job takes the build with it. */
static enum attempt_outcome give_up(struct service *service, struct attempt *attempt)
{
    const struct job_record *job = &attempt->job;
    if (job->kind != JOB_READING || error_is(&attempt->failure, "disk_full")) {
        return ATTEMPT_FAILED;
    }
    if (job->item_count > 1) {
        return ATTEMPT_SPLIT;
    }
    struct error error;
    struct shift *shift = attempt->shift;
    const char *output = folder_of_build(service, job->run, shift->run.build, &shift->arena);
    if (pipeline_record_failure(output, (size_t)job->first_item, &attempt->failure, &error)) {
        return ATTEMPT_DONE;
    }
    log_line("run %s: %s", job->run, error.message);
    return ATTEMPT_FAILED;
}

static enum attempt_outcome judge_on_cluster(struct service *service, struct attempt *attempt,
                                             struct launch_end end)
{
    int64_t starts = attempt->job.starts;
    attempt->failure = *end.cause;
    if (end.how == LAUNCH_REJECTED || end.how == LAUNCH_UNREACHABLE) {
        return end.how == LAUNCH_UNREACHABLE && starts < MAX_UNREACHABLE_STARTS ? ATTEMPT_RETRY
                                                                                : ATTEMPT_FAILED;
    }
    if (end.how == LAUNCH_LOST) {
        if (starts < MAX_STARTS) {
            return ATTEMPT_RETRY;
        }
        error_add_context(&attempt->failure, "given up after %d starts", MAX_STARTS);
    }
    return give_up(service, attempt);
}

static enum attempt_outcome judge(struct service *service, struct attempt *attempt,
                                  struct launch_end end)
{
    if (end.how == LAUNCH_CANCELLED) {
        return ATTEMPT_CANCELLED;
    }
    if (end.how == LAUNCH_EXITED && end.number == 0) {
        return attempt->failure.code[0] ? ATTEMPT_FAILED : ATTEMPT_DONE;
    }
    if (end.cause) {
        return judge_on_cluster(service, attempt, end);
    }
    return explain_loss(end, &service->limits, &attempt->failure) ? ATTEMPT_RETRY
                                                                  : give_up(service, attempt);
}

static void settle(struct attempt *attempt, enum attempt_outcome outcome)
{
    attempt->outcome = outcome;
    if (attempt->failure.code[0]) {
        log_line("run %s, %s: %s", attempt->job.run, job_kind_names[attempt->job.kind],
                 attempt->failure.message);
    }
}

/* A trace that was read while it arrived is its run's first capture, and then needs no worker. */
static bool is_stored_already(struct service *service, const struct attempt *attempt)
{
    const struct job_record *job = &attempt->job;
    struct shift *shift = attempt->shift;
    if (shift->is_ahead || job->kind != JOB_READING || job->first_item > 0 || job->item_count > 1) {
        return false;
    }
    struct pipeline pipeline = {
        .output = folder_of_build(service, job->run, shift->run.build, &shift->arena)};
    struct discovery *discovery;
    struct error ignored; /* The worker will tell. */
    if (!pipeline_open_discovery(&pipeline, &discovery, &ignored)) {
        return false;
    }
    char *path = discovery_store_path(discovery, 0, pipeline.output);
    bool is_stored = access(path, F_OK) == 0;
    free(path);
    discovery_free(discovery);
    return is_stored;
}

bool attempt_may_start(struct service *service, struct attempt *attempt)
{
    if (attempt->shift->is_cancelled) {
        settle(attempt, ATTEMPT_CANCELLED);
    } else if (is_stored_already(service, attempt)) {
        settle(attempt, ATTEMPT_DONE);
    } else if (attempt->job.starts > MAX_STARTS) {
        error_set(&attempt->failure, "worker_lost",
                  "the work was started %d times, and each time the worker or the server died, "
                  "perhaps for lack of memory on the machine; analyse again once that is mended",
                  MAX_STARTS);
        settle(attempt, give_up(service, attempt));
    }
    return attempt->outcome == ATTEMPT_OPEN;
}

void attempt_end(struct service *service, struct attempt *attempt, struct launch_end end)
{
    settle(attempt, judge(service, attempt, end));
}

static void queue_captures(struct catalog *catalog, const struct attempt *attempt)
{
    int64_t count = (int64_t)attempt->capture_bytes.count;
    int64_t max_captures = number_min(MAX_BATCH_CAPTURES, count / MIN_BATCHES);
    struct job_record batch = {.run = attempt->job.run, .kind = JOB_READING};
    for (int64_t i = 0; i < count; i++) {
        if (attempt->capture_bytes.items[i] == NO_VALUE) {
            batch.first_item++;
            continue;
        }
        batch.item_count++;
        batch.weight += attempt->capture_bytes.items[i];
        if (i + 1 == count || batch.item_count >= max_captures ||
            attempt->capture_bytes.items[i + 1] == NO_VALUE ||
            batch.weight + attempt->capture_bytes.items[i + 1] > MAX_BATCH_BYTES) {
            job_record_add(catalog, &batch);
            batch = (struct job_record){.run = batch.run, .kind = batch.kind, .first_item = i + 1};
        }
    }
}

static void split_batch(struct catalog *catalog, const struct job_record *batch)
{
    struct job_record single = *batch;
    single.item_count = 1;
    single.weight = batch->weight / batch->item_count;
    for (; single.first_item < batch->first_item + batch->item_count; single.first_item++) {
        job_record_add(catalog, &single);
    }
    job_record_remove(catalog, batch);
}

static void advance(struct catalog *catalog, const struct attempt *attempt)
{
    const struct job_record *job = &attempt->job;
    if (job->kind == JOB_CONCLUDING) {
        run_record_publish(catalog, job->run, &attempt->summary);
        return;
    }
    if (job->kind == JOB_UNPACKING) {
        queue_captures(catalog, attempt);
        job_record_fix_total(catalog, job->run);
    }
    if (!job_record_remove(catalog, job)) {
        job_record_add(catalog, &(struct job_record){.run = job->run, .kind = JOB_CONCLUDING});
    }
}

void attempt_record(struct catalog *catalog, const struct attempt *attempt)
{
    switch (attempt->outcome) {
    case ATTEMPT_OPEN:
    case ATTEMPT_RECORDED:
        break;
    case ATTEMPT_DONE:
        advance(catalog, attempt);
        break;
    case ATTEMPT_CANCELLED:
    case ATTEMPT_RETRY:
        job_record_release(catalog, attempt->job.id, attempt->outcome == ATTEMPT_CANCELLED);
        break;
    case ATTEMPT_SPLIT:
        split_batch(catalog, &attempt->job);
        break;
    case ATTEMPT_FAILED:
        run_record_end_build(catalog, attempt->job.run, RUN_FAILED, &attempt->failure);
        break;
    }
}

void attempt_free(struct attempt *attempt)
{
    array_free(&attempt->capture_bytes);
}

/* One job array, from its submission to its last task's end. */
#include <inttypes.h>
#include <poll.h>
#include <sodium.h>

#include "durable.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/number.h"
#include "npuscope/base/stream.h"
#include "slurm_client.h"
#include "slurm_private.h"
#include "task_file.h"

enum {
    /* Files and the controller are asked less often as the array ages: see pause_ns(). */
    MIN_READ_MS = 50,
    MAX_READ_MS = 1000,
    MIN_ASK_MS = 1000,
    MAX_ASK_MS = 15000,
    /* Slurm starts tasks in order, so of those that wait only the first have their files read. */
    WATCHED_WAITING_TASKS = 32,
    MAX_LOG_BYTES = 16 << 10,
    NO_FOLDER_EXIT_STATUS = 97
};

struct array_task {
    const struct launch *launch;
    struct task_file file;
    bool has_left_queue;
    bool has_ended;
    bool is_taken;
    struct launch_end end;
    struct error cause;
};

struct slurm_array {
    struct arena arena;
    const char *run;
    const char *name;
    const char *folder;
    const atomic_bool *is_cancelled;
    struct array_task *tasks;
    size_t task_count;
    size_t untaken_ends;
    bool is_rejected;
    bool may_be_queued; /* False if Slurm surely never took it. */
    int64_t submitted_ns;
    int64_t next_ask_ns;
    uint64_t last_news; /* A hash of what the log last said, so that it is said once. */
};

static void end_task(struct slurm_array *array, struct array_task *task, struct launch_end end)
{
    task->end = end;
    task->has_ended = true;
    array->untaken_ends++;
}

static void reject(struct slurm_array *array, struct array_task *task, const struct error *cause)
{
    task->cause = *cause;
    array->is_rejected = true;
    end_task(array, task, (struct launch_end){LAUNCH_REJECTED, .cause = &task->cause});
}

static void log_news(struct slurm_array *array, const char *what, const char *detail)
{
    uint64_t news = text_hash(text_of(detail));
    if (news != array->last_news) {
        array->last_news = news;
        log_line("run %s: the job array %s %s: %s", array->run, array->name, what, detail);
    }
}

/* Submitting */

static void add_quoted(struct buffer *script, const char *word)
{
    buffer_add_char(script, '\'');
    for (; *word; word++) {
        buffer_add_text(script, *word == '\'' ? text_of("'\\''") : (struct text){word, 1});
    }
    buffer_add_char(script, '\'');
}

/* A node that cannot see the folder has only its exit status to say so. */
static void write_script(struct buffer *script, const char *tasks_folder, const char *program)
{
    buffer_add_string(script, "#!/bin/sh\ncd ");
    add_quoted(script, tasks_folder);
    buffer_format(script, " && command exec 2>>\"$SLURM_ARRAY_TASK_ID.log\" || exit %d\nexec ",
                  NO_FOLDER_EXIT_STATUS);
    add_quoted(script, program);
    buffer_add_string(script, " task \"$SLURM_ARRAY_TASK_ID\"\n");
}

static bool write_orders(struct slurm_array *array, const char *tasks_folder, size_t count,
                         struct error *error)
{
    bool written = file_make_folders(tasks_folder, error);
    for (size_t i = 0; written && i < count; i++) {
        struct array_task *task = &array->tasks[i];
        task->file.path = arena_format(&array->arena, "%s/%zu", tasks_folder, i);
        written = task_file_write(&task->file, task->launch, error);
    }
    if (!written) { /* Users see the message, and must not see the path. */
        struct error failure = *error;
        log_line("%s", failure.message);
        error_set(error, failure.code, "the orders for Slurm's tasks cannot be written%s",
                  error_is(&failure, "disk_full") ? ": the shared disk is full" : "");
    }
    return written;
}

/* Grows by 10 each time the size doubles, so that a small run passes a huge one of ours that waits.
 */
static int choose_nice(int64_t run_bytes)
{
    int nice = 0;
    for (int64_t mib = run_bytes >> 20; mib > 0; mib >>= 1) {
        nice += 10;
    }
    return nice;
}

static bool submit(struct slurm_array *array, const struct slurm *slurm, int64_t run_bytes,
                   size_t count, struct error *error)
{
    const char *tasks_folder = arena_format(&array->arena, "%s/" ARRAY_TASKS, array->folder);
    if (!write_orders(array, tasks_folder, count, error)) {
        return false;
    }
    struct buffer script = {0};
    write_script(&script, tasks_folder, slurm->program);
    struct slurm_submission submission = {array->name, count, choose_nice(run_bytes),
                                          buffer_text(&script)};
    bool submitted = slurm_client_submit(&submission, slurm->limits, array->is_cancelled, error);
    array->may_be_queued = submitted || !error_is(error, "slurm_missing");
    buffer_free(&script);
    return submitted || FAIL_IN(error, "Slurm did not take the run's jobs");
}

struct slurm_array *slurm_array_submit(const struct slurm *slurm, const char *run,
                                       int64_t run_bytes, const struct launch *launches,
                                       size_t count)
{
    struct slurm_array *array = memory_new(1, sizeof *array);
    struct arena *arena = &array->arena;
    array->run = run;
    array->name = arena_format(arena, ARRAY_PREFIX "%s-%08" PRIx32, run, randombytes_random());
    array->folder = arena_format(arena, "%s/%s", slurm->folder, array->name);
    array->is_cancelled = launches->is_cancelled;
    array->tasks = arena_new(arena, count, sizeof *array->tasks);
    array->task_count = count;

    int64_t max_tasks = count > 1 ? slurm_client_max_tasks(array->is_cancelled) : 1;
    size_t fitting = (size_t)number_min((int64_t)count, number_max(max_tasks, 1));
    for (size_t i = 0; i < count; i++) {
        array->tasks[i].launch = &launches[i];
        if (i >= fitting) {
            end_task(array, &array->tasks[i], (struct launch_end){LAUNCH_CANCELLED});
        }
    }
    struct error error;
    if (!submit(array, slurm, run_bytes, fitting, &error) && !*array->is_cancelled) {
        reject(array, array->tasks, &error);
    }
    array->submitted_ns = clock_steady_ns();
    array->next_ask_ns = array->submitted_ns + MIN_ASK_MS * (NS_PER_SECOND / 1000);
    return array;
}

/* Following */

/* What a task wrote to its standard error goes where a local worker's would. */
static void copy_log(const struct slurm_array *array, const struct array_task *task)
{
    char content[MAX_LOG_BYTES];
    char *path = memory_format("%s.log", task->file.path);
    struct text rest = {content, stream_peek_file(path, content, sizeof content)};
    for (struct text line; text_split(&rest, '\n', &line);) {
        log_line("run %s, task %s: %.*s", array->run, path_name(task->file.path), TEXT_ARGS(line));
    }
    free(path);
}

static void read_file(struct slurm_array *array, struct array_task *task)
{
    struct launch_end end;
    if (task_file_read(&task->file, task->launch, &end)) {
        copy_log(array, task);
        end_task(array, task, end);
    }
}

static void read_files(struct slurm_array *array)
{
    size_t waiting = 0;
    for (size_t i = 0; i < array->task_count; i++) {
        struct array_task *task = &array->tasks[i];
        if (!task->has_ended &&
            (task->has_left_queue || task->file.has_started || waiting++ < WATCHED_WAITING_TASKS)) {
            read_file(array, task);
        }
    }
}

/* For a task that is over and has not said so. `status` is NULL if Slurm has forgotten it. */
static struct launch_end explain_silence(const struct slurm_status *status, bool has_started,
                                         struct error *cause)
{
    if (!status) {
        error_set(cause, "worker_lost",
                  "a task has left Slurm's queue without a result, as when it is cancelled there");
        return (struct launch_end){LAUNCH_LOST, .cause = cause};
    }
    int exit_status = strcmp(status->state, "FAILED") == 0 ? status->exit_status : 0;
    struct launch_end end = {LAUNCH_OVER_LIMIT, .cause = cause};
    if (exit_status == SPILL_EXIT_STATUS) {
        return (struct launch_end){LAUNCH_EXITED, exit_status};
    }
    if (strcmp(status->state, "TIMEOUT") == 0) {
        error_set(cause, "time_limit",
                  "it passed Slurm's time limit; raise --time in --slurm-option and analyse again");
    } else if (strcmp(status->state, "OUT_OF_MEMORY") == 0) {
        error_set(
            cause, "memory_limit",
            "it passed Slurm's memory limit; raise --mem in --slurm-option and analyse again");
    } else if (exit_status == NO_FOLDER_EXIT_STATUS) {
        end.how = LAUNCH_UNREACHABLE;
        error_set(cause, "slurm_unreachable",
                  "the node cannot see the folder of the runs, or cannot write to it; give "
                  "--shared-dir a folder that every node has at the same path");
    } else if (exit_status != 0 && !has_started) {
        end.how = LAUNCH_UNREACHABLE;
        error_set(cause, "slurm_unreachable",
                  "the node cannot run this version of npuscope (exit status %d; the server's log "
                  "has more); install it there at the same path, or give --slurm-program",
                  exit_status);
    } else {
        end.how = LAUNCH_LOST;
        error_set(cause, "worker_lost", "it ended as %s, without a result", status->state);
    }
    error_add_context(cause, "Slurm's task %s%s%s", status->id, status->node[0] ? " on " : "",
                      status->node);
    return end;
}

/* Slurm accepts a job that asks for more than it may have, and lets it wait for ever. */
static void judge_waiting(struct slurm_array *array, struct array_task *task,
                          const struct slurm_status *status)
{
    if (status->waits_for_ever) {
        struct error cause;
        error_set(&cause, "slurm_refused",
                  "Slurm would never start its task %s (%s); change --slurm-option, or lower "
                  "--worker-seconds or --worker-memory-bytes, which a task asks for",
                  status->id, status->reason);
        reject(array, task, &cause);
    } else if (strcmp(status->reason, "None") != 0) {
        log_news(array, "waits", status->reason);
    }
}

static void take_statuses(struct slurm_array *array, const struct slurm_status *const *statuses)
{
    bool is_first_waiting = true;
    for (size_t i = 0; i < array->task_count; i++) {
        struct array_task *task = &array->tasks[i];
        const struct slurm_status *status = statuses[i];
        if (task->has_ended) {
            continue;
        }
        task->has_left_queue = !status || !status->is_pending;
        if (task->has_left_queue) {
            read_file(array, task); /* After Slurm's word, so that no last line is missed. */
        } else if (is_first_waiting) {
            is_first_waiting = false;
            judge_waiting(array, task, status);
        }
        if (!task->has_ended && (!status || status->is_over)) {
            copy_log(array, task);
            durable_discard(task->file.path); /* A node that is only cut off must stop. */
            end_task(array, task, explain_silence(status, task->file.has_started, &task->cause));
        }
    }
}

/* While the controller is away tasks go on and report, and none counts as lost. */
static void ask_controller(struct slurm_array *array)
{
    struct arena arena = {0};
    slurm_status_list listed = {0};
    struct error error;
    if (slurm_client_list(array->name, array->is_cancelled, &arena, &listed, &error)) {
        const struct slurm_status **statuses =
            arena_new(&arena, array->task_count, sizeof *statuses);
        for (size_t i = 0; i < listed.count; i++) {
            if ((uint64_t)listed.items[i].index < array->task_count) {
                statuses[listed.items[i].index] = &listed.items[i];
            }
        }
        take_statuses(array, statuses);
    } else if (!*array->is_cancelled) {
        log_news(array, "cannot be looked up", error.message);
    }
    array_free(&listed);
    arena_free(&arena);
}

/* A tenth of the array's age, within bounds. */
static int64_t pause_ns(const struct slurm_array *array, int64_t min_ms, int64_t max_ms)
{
    int64_t ns_per_ms = NS_PER_SECOND / 1000;
    int64_t tenth_ns = (clock_steady_ns() - array->submitted_ns) / 10;
    return number_min(number_max(tenth_ns, min_ms * ns_per_ms), max_ms * ns_per_ms);
}

void slurm_array_wait(struct slurm_array *array)
{
    int64_t next_read_ns = clock_steady_ns() + pause_ns(array, MIN_READ_MS, MAX_READ_MS);
    while (array->untaken_ends == 0 && !*array->is_cancelled) {
        if (clock_steady_ns() >= array->next_ask_ns) {
            ask_controller(array);
            array->next_ask_ns = clock_steady_ns() + pause_ns(array, MIN_ASK_MS, MAX_ASK_MS);
        } else if (clock_steady_ns() >= next_read_ns) {
            read_files(array);
            next_read_ns = clock_steady_ns() + pause_ns(array, MIN_READ_MS, MAX_READ_MS);
        } else {
            poll(NULL, 0, MIN_READ_MS);
        }
    }
}

void *slurm_array_take_end(struct slurm_array *array, struct launch_end *end)
{
    for (size_t i = 0; array->untaken_ends > 0 && i < array->task_count; i++) {
        struct array_task *task = &array->tasks[i];
        if (task->has_ended && !task->is_taken) {
            task->is_taken = true;
            array->untaken_ends--;
            *end = task->end;
            return task->launch->context;
        }
    }
    return NULL;
}

void slurm_array_close(struct slurm_array *array)
{
    bool has_tasks_left = array->is_rejected;
    for (size_t i = 0; i < array->task_count; i++) {
        has_tasks_left |= !array->tasks[i].has_ended;
    }
    if (array->may_be_queued && has_tasks_left) {
        slurm_withdraw(array->folder);
    } else {
        durable_discard(array->folder);
    }
    arena_free(&array->arena);
    free(array);
}

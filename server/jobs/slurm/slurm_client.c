#include "slurm_client.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "npuscope/base/buffer.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/number.h"

enum {
    ANSWER_SECONDS = 120,
    HURRIED_SECONDS = 10, /* When a user, or the server's start or stop, is waiting. */
    /* Asked for beyond the worker's own limits, so that those come first and say the same as here.
     */
    SPARE_MINUTES = 2,
    SPARE_MIB = 256
};

struct call {
    const char *program;
    ARRAY(const char *) words;
    struct text input;
    const atomic_bool *is_cancelled; /* With none, it gets HURRIED_SECONDS. */
    struct buffer output;
    struct arena arena;
};

static void call_free(struct call *call)
{
    array_free(&call->words);
    buffer_free(&call->output);
    arena_free(&call->arena);
}

static void keep_line(void *context, struct text line)
{
    buffer_format(context, "%.*s\n", TEXT_ARGS(line));
}

/* Without the user's own filters for these two commands, which would hide our tasks. */
static char **copy_environment(struct arena *arena)
{
    size_t count = 0;
    while (environ[count]) {
        count++;
    }
    char **copy = arena_new(arena, count + 1, sizeof *copy);
    for (size_t i = 0, kept = 0; i < count; i++) {
        struct text entry = text_of(environ[i]);
        if (!text_starts_with(entry, "SQUEUE_") && !text_starts_with(entry, "SCANCEL_")) {
            copy[kept++] = environ[i];
        }
    }
    return copy;
}

static bool fail_with_output(struct call *call, struct error *error)
{
    struct buffer said = {0};
    for (struct text rest = buffer_text(&call->output), line; text_split(&rest, '\n', &line);) {
        buffer_format(&said, "%s%.*s", said.size ? "; " : "", TEXT_ARGS(text_trim(line)));
    }
    error_set(error, "slurm_refused", "%s failed: %.700s", call->program,
              said.size ? buffer_string(&said) : "it gave no reason");
    buffer_free(&said);
    return false;
}

static bool call_run(struct call *call, struct error *error)
{
    static const atomic_bool never = false;
    struct launch launch = {
        .program = call->program,
        .environment = copy_environment(&call->arena),
        .words = call->words.items,
        .word_count = call->words.count,
        .input = call->input,
        .max_seconds = call->is_cancelled ? ANSWER_SECONDS : HURRIED_SECONDS,
        .is_cancelled = call->is_cancelled ? call->is_cancelled : &never,
        .take_line = keep_line,
        .context = &call->output,
    };
    struct launch_end end = launch_locally(&launch);
    if (end.how == LAUNCH_REFUSED) {
        return FAIL(
            error, "slurm_missing",
            "cannot run %s: %s; --launcher slurm needs Slurm's commands in the server's PATH",
            call->program, strerrordesc_np(end.number));
    }
    if (end.how == LAUNCH_TIMED_OUT) {
        return FAIL(error, "slurm_refused",
                    "%s gave no answer in %" PRId64 " s; Slurm's controller may be down",
                    call->program, launch.max_seconds);
    }
    return (end.how == LAUNCH_EXITED && end.number == 0) || fail_with_output(call, error);
}

bool slurm_client_check(struct error *error)
{
    static const char *const programs[] = {"sbatch", "squeue", "scancel", "scontrol"};
    bool is_there = true;
    for (size_t i = 0; is_there && i < COUNT_OF(programs); i++) {
        struct call call = {programs[i]};
        array_add(&call.words, "--version");
        is_there = call_run(&call, error) || !error_is(error, "slurm_missing");
        call_free(&call);
    }
    return is_there;
}

static int64_t find_setting(const char *settings, const char *name)
{
    const char *found = strcasestr(settings, name);
    if (!found) {
        return INT64_MAX;
    }
    found += strlen(name);
    found += strspn(found, " =");
    int64_t value;
    return number_parse_integer((struct text){found, strspn(found, "0123456789")}, &value)
               ? value
               : INT64_MAX;
}

int64_t slurm_client_max_tasks(const atomic_bool *is_cancelled)
{
    struct call call = {"scontrol", .is_cancelled = is_cancelled};
    array_add(&call.words, "show");
    array_add(&call.words, "config");
    struct error ignored; /* Then sbatch will tell. */
    const char *settings = call_run(&call, &ignored) ? buffer_string(&call.output) : "";
    int64_t count = number_min(find_setting(settings, "\nMaxArraySize"),
                               find_setting(settings, "max_array_tasks"));
    call_free(&call);
    return count;
}

/* Of an option that is given twice the last counts, so the user's stand between ours that they may
 * change and those that they may not. */
static bool submit(const struct slurm_submission *submission, const struct limits *limits,
                   bool asks_memory, const atomic_bool *is_cancelled, struct error *error)
{
    struct call call = {"sbatch", .input = submission->script, .is_cancelled = is_cancelled};
    struct arena *arena = &call.arena;
    array_add(&call.words, "--output=/dev/null");
    array_add(&call.words, arena_format(arena, "--nice=%d", submission->nice));
    array_add(&call.words, arena_format(arena, "--time=%" PRId64,
                                        (limits->worker_seconds + 59) / 60 + SPARE_MINUTES));
    if (asks_memory) {
        array_add(&call.words, arena_format(arena, "--mem=%" PRId64 "M",
                                            (limits->worker_memory_bytes >> 20) + SPARE_MIB));
    }
    for (size_t i = 0; i < limits->slurm.sbatch_word_count; i++) {
        array_add(&call.words, limits->slurm.sbatch_words[i]);
    }
    array_add(&call.words, "--chdir=/");
    array_add(&call.words, "--no-requeue"); /* We start a lost task again ourselves, and count. */
    array_add(&call.words, arena_format(arena, "--job-name=%s", submission->name));
    array_add(&call.words, arena_format(arena, "--array=0-%zu", submission->task_count - 1));
    if (submission->is_trial) {
        array_add(&call.words, "--test-only");
    }
    bool submitted = call_run(&call, error);
    call_free(&call);
    return submitted;
}

/* Clusters that do not schedule memory often declare nodes of 1 MB, and --mem clashes with a
 * user's --mem-per-cpu. The worker's own limit holds either way. */
static bool is_memory_refused(const struct error *error)
{
    struct text said = text_of(error->message);
    return text_contains_any_case(said, "memory") || text_contains(said, "--mem") ||
           text_contains(said, "node configuration is not available");
}

bool slurm_client_submit(const struct slurm_submission *submission, const struct limits *limits,
                         const atomic_bool *is_cancelled, struct error *error)
{
    return submit(submission, limits, true, is_cancelled, error) ||
           (is_memory_refused(error) && submit(submission, limits, false, is_cancelled, error));
}

static bool is_final(const char *state)
{
    static const char *const states[] = {"BOOT_FAIL", "CANCELLED",     "COMPLETED",
                                         "DEADLINE",  "FAILED",        "NODE_FAIL",
                                         "PREEMPTED", "OUT_OF_MEMORY", "TIMEOUT"};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (strcmp(state, states[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* Slurm has some 200 reasons, most of them WHOSE + WHICH LIMIT + RESOURCE, and each release adds
 * more. A limit on what one job may ask for, or must, is lasting. One on what is in use (Grp,
 * PerUser, PerAccount) passes as other jobs end. So may PartitionNodeLimit: nodes that are down
 * give it too. A hold is somebody's decision, but for Slurm's own after a launch has failed. */
static bool is_lasting(const char *reason)
{
    static const char *const marks[] = {"PerJob",
                                        "PerNode",
                                        "QOSMin",
                                        "MaxMemPerLimit",
                                        "PartitionTimeLimit",
                                        "PartitionConfig",
                                        "BadConstraints",
                                        "Invalid",
                                        "NotAllowed",
                                        "not permitted",
                                        "NeverSatisfied",
                                        "ReservationDeleted",
                                        "JobHoldMaxRequeue",
                                        "launch failed"};
    struct text words = {reason, strcspn(reason, ",(")}; /* Names of nodes or accounts follow. */
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (text_contains(words, marks[i])) {
            return true;
        }
    }
    return false;
}

/* STATUS:SIGNAL since Slurm 23.02, and before that the number that waitpid() gives. */
static int parse_exit_status(struct text field)
{
    bool is_pair = text_contains(field, ":");
    struct text first = {0};
    text_split(&field, ':', &first);
    int64_t number;
    if (!number_parse_integer(first, &number)) {
        return 0;
    }
    int status = (int)(number & 0xFFFF);
    if (is_pair) {
        return status;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

#define STATUS_FORMAT "--Format=ArrayJobID:|,ArrayTaskID:|,State:|,exit_code:|,NodeList:|,Reason:|"

/* False for a line that is none, such as a warning. */
static bool parse_status(struct text line, struct arena *arena, struct slurm_status *status)
{
    enum {
        JOB,
        INDEX,
        STATE,
        EXIT_CODE,
        NODE,
        REASON,
        FIELD_COUNT
    };
    const char *fields[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        struct text field;
        if (!text_split(&line, '|', &field)) {
            return false;
        }
        fields[i] = arena_copy(arena, text_trim(field));
    }
    *status = (struct slurm_status){
        .is_pending = strcmp(fields[STATE], "PENDING") == 0,
        .is_over = is_final(fields[STATE]),
        .waits_for_ever = is_lasting(fields[REASON]),
        .exit_status = parse_exit_status(text_of(fields[EXIT_CODE])),
        .id = arena_format(arena, "%s_%s", fields[JOB], fields[INDEX]),
        .state = fields[STATE],
        .node = fields[NODE],
        .reason = fields[REASON],
    };
    return number_parse_integer(text_of(fields[INDEX]), &status->index);
}

static void select_jobs(struct call *call, const char *name)
{
    array_add(&call->words, arena_format(&call->arena, "--user=%u", getuid()));
    array_add(&call->words, arena_format(&call->arena, "--name=%s", name));
}

bool slurm_client_list(const char *name, const atomic_bool *is_cancelled, struct arena *arena,
                       slurm_status_list *tasks, struct error *error)
{
    static const char *const words[] = {"--noheader", "--all", "--array", "--states=all",
                                        STATUS_FORMAT};
    struct call call = {"squeue", .is_cancelled = is_cancelled};
    select_jobs(&call, name);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        array_add(&call.words, words[i]);
    }
    bool listed = call_run(&call, error);
    struct slurm_status status;
    for (struct text rest = buffer_text(&call.output), line; text_split(&rest, '\n', &line);) {
        if (parse_status(line, arena, &status)) {
            array_add(tasks, status);
        }
    }
    call_free(&call);
    return listed;
}

static bool count_alive(const char *name, size_t *count, struct error *error)
{
    struct arena arena = {0};
    slurm_status_list tasks = {0};
    bool listed = slurm_client_list(name, NULL, &arena, &tasks, error);
    *count = 0;
    for (size_t i = 0; i < tasks.count; i++) {
        *count += !tasks.items[i].is_over;
    }
    array_free(&tasks);
    arena_free(&arena);
    return listed;
}

bool slurm_client_cancel(const char *name, struct error *error)
{
    struct call call = {"scancel"};
    select_jobs(&call, name);
    bool is_asked = call_run(&call, error);
    call_free(&call);
    int64_t deadline_ns = clock_steady_ns() + HURRIED_SECONDS * NS_PER_SECOND;
    size_t alive;
    for (int pause_ms = 50; is_asked && count_alive(name, &alive, error); pause_ms *= 2) {
        if (alive == 0) {
            return true;
        }
        if (clock_steady_ns() > deadline_ns) {
            return FAIL(error, "slurm_refused", "%zu of its tasks have not ended yet", alive);
        }
        poll(NULL, 0, (int)number_min(pause_ms, 1000));
    }
    return false;
}

#include "npuscope/jobs/query.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "npuscope/analysis/replay.h"
#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"
#include "npuscope/base/json_scan.h"
#include "npuscope/jobs/worker.h"
#include "queue/launcher.h"
#include "service_private.h"

enum {
    MAX_QUERIES = 4, /* At a time; more wait their turn. */
    MAX_TRIES = 4,
    READ_BYTES = 64 << 10,
    SPARE_BYTES = 256 << 20 /* Of heap, for the stores' handles and the walks over them. */
};

static sem_t free_turns;

static void create_turns(void)
{
    sem_init(&free_turns, 0, MAX_QUERIES);
}

static bool take_turn(int64_t seconds)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_turns);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    return sem_timedwait(&free_turns, &deadline) == 0;
}

struct answer {
    struct buffer *out;
    struct buffer code;
    bool has_code;
};

static void take_line(void *context, struct text line)
{
    struct answer *answer = context;
    buffer_add_text(answer->has_code ? answer->out : &answer->code, line);
    if (answer->has_code) {
        buffer_add_char(answer->out, '\n');
    }
    answer->has_code = true;
}

static bool judge(struct launch_end end, enum query_kind kind, struct answer *answer,
                  const struct limits *limits, struct error *error)
{
    if (end.how == LAUNCH_TIMED_OUT && kind == QUERY_WHAT_IF) {
        return FAIL(error, "sql_timeout",
                    "the replay was stopped at the limit of %" PRId64
                    " s (--sql-seconds); send fewer changes",
                    limits->sql_seconds);
    }
    if (end.how == LAUNCH_TIMED_OUT) {
        return FAIL(error, "sql_timeout",
                    "the query was stopped at the limit of %" PRId64
                    " s (--sql-seconds); narrow it, "
                    "and join tables on `capture` and an id",
                    limits->sql_seconds);
    }
    if (end.how == LAUNCH_EXITED && end.number == MEMORY_EXIT_STATUS) {
        return FAIL(error, "sql_out_of_memory", "the query passed its memory limit (%s)",
                    kind == QUERY_WHAT_IF ? "--worker-memory-bytes" : "--sql-memory-bytes");
    }
    if (end.how == LAUNCH_SIGNALED && end.number == SIGBUS) {
        return FAIL(error, "store_damaged", "a store was cut short while the query was reading it");
    }
    if (end.how != LAUNCH_EXITED || end.number != EXIT_SUCCESS || !answer->has_code) {
        return FAIL(error, "io_error", "the query's process failed (%d, %d)", end.how, end.number);
    }
    return answer->code.size == 0 || FAIL(error, buffer_string(&answer->code), "%.*s",
                                          TEXT_ARGS(text_trim(buffer_text(answer->out))));
}

static bool launch_on(const struct run *run, enum query_kind kind, struct text statement,
                      const struct limits *limits, struct buffer *out, struct error *error)
{
    static const atomic_bool never = false;
    struct arena arena = {0};
    const char *words[] = {"query", run->folder,
                           arena_format(&arena, "--max-rows=%" PRId64, limits->sql_max_rows),
                           arena_format(&arena, "--memory-bytes=%" PRId64,
                                        kind == QUERY_WHAT_IF ? limits->worker_memory_bytes
                                                              : limits->sql_memory_bytes),
                           arena_format(&arena, "--kind=%d", kind)};
    struct answer answer = {out};
    struct launch_end end = launch_locally(&(struct launch){.words = words,
                                                            .word_count = COUNT_OF(words),
                                                            .input = statement,
                                                            .max_seconds = limits->sql_seconds,
                                                            .is_cancelled = &never,
                                                            .take_line = take_line,
                                                            .context = &answer});
    bool done = judge(end, kind, &answer, limits, error);
    buffer_free(&answer.code);
    arena_free(&arena);
    return done;
}

bool query_launch(struct service *service, const char *id, enum query_kind kind,
                  struct text statement, struct buffer *out, struct error *error)
{
    if (!take_turn(service->limits.sql_seconds)) {
        return FAIL(error, "sql_busy", "%d other queries are running; try again", MAX_QUERIES);
    }
    bool done = false;
    size_t size_before = out->size;
    struct revision *revision;
    /* A later revision can remove the files before the process has opened them. */
    for (int tries = 0; tries < MAX_TRIES && revision_acquire(service, id, &revision, error);
         tries++) {
        out->size = size_before;
        done = launch_on(revision_run(revision), kind, statement, &service->limits, out, error);
        revision_release(revision);
        if (done || !revision_needs_rebuild(error)) {
            break;
        }
        revision_cache_forget(service->revisions, id); /* If it is damage, the next try finds it. */
    }
    sem_post(&free_turns);
    return done;
}

/* Opens all that the query may read, and then has the kernel refuse every further descriptor. */
static bool open_and_seal(const char *folder, struct run **run, struct error *error)
{
    if (!run_open(folder, run, error)) {
        return false;
    }
    (*run)->check = STORE_CHECK_IF_SMALL; /* The server has them open, so it has checked them. */
    for (size_t i = 0; i < (*run)->captures.count; i++) {
        const struct capture *capture;
        if (!(*run)->captures.items[i].error_code && !run_open_capture(*run, i, &capture, error)) {
            return false;
        }
    }
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0 ||
           FAIL_ERRNO(error, "cannot confine the query");
}

void query_serve(const char *folder, enum query_kind kind, struct sql_request request,
                 int64_t parent)
{
    worker_confine(parent, kind == QUERY_WHAT_IF ? request.max_memory_bytes
                                                 : 3 * request.max_memory_bytes + SPARE_BYTES);
    request.as_csv = kind == QUERY_SQL_AS_CSV;
    struct buffer statement = {0};
    for (ssize_t got;
         (got = read(STDIN_FILENO, buffer_room(&statement, READ_BYTES), READ_BYTES)) > 0;) {
        statement.size += (size_t)got;
    }
    request.statement = buffer_text(&statement);

    struct run *run;
    struct buffer out = {0};
    struct error error;
    buffer_add_char(&out, '\n');
    if (!open_and_seal(folder, &run, &error) ||
        !(kind == QUERY_WHAT_IF
              ? replay_what_if(run, request.statement, &(struct json_writer){.out = &out}, &error)
              : sql_run(run, &request, &out, &error))) {
        out.size = 0;
        buffer_format(&out, "%s\n%s\n", error.code, error.message);
    }
    if (kind == QUERY_WHAT_IF) {
        buffer_add_char(&out, '\n');
    }
    /* No exit handlers: a sanitizer's would need a descriptor. */
    _exit(file_write_all(STDOUT_FILENO, out.data, out.size, "the result", &error) ? EXIT_SUCCESS
                                                                                  : EXIT_FAILURE);
}

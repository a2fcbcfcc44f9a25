#include "npuscope/jobs/query.h"

#include <fcntl.h>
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
    MAX_HELD_BYTES = 1 << 20,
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
    struct service *service;
    struct query *query;
    struct buffer code;
    bool has_code;
    struct error failure; /* Of the file. */
};

static bool move_to_file(struct answer *answer)
{
    struct query *query = answer->query;
    if (!query->file) {
        struct arena arena = {0};
        char *path = (char *)folder_in_staging(answer->service, "result-XXXXXX", &arena);
        int descriptor = mkostemp(path, O_CLOEXEC);
        if (descriptor >= 0) {
            unlink(path);
            query->file = fdopen(descriptor, "w+");
        }
        arena_free(&arena);
    }
    bool is_moved =
        (query->file || FAIL_ERRNO(&answer->failure, "cannot make a file for the result")) &&
        folder_check_room(answer->service, (int64_t)query->out->size, &answer->failure) &&
        file_write_all(fileno(query->file), query->out->data, query->out->size, "the result",
                       &answer->failure);
    query->out->size = 0;
    return is_moved;
}

static bool take_output(void *context, struct text output)
{
    struct answer *answer = context;
    struct query *query = answer->query;
    for (; !answer->has_code && output.size > 0; output = text_skip(output, 1)) {
        answer->has_code = output.data[0] == '\n';
        buffer_add(&answer->code, output.data, !answer->has_code);
    }
    buffer_add_text(query->out, output);
    return (query->out->size < MAX_HELD_BYTES || move_to_file(answer)) &&
           !query->is_abandoned(query->client);
}

static bool judge(struct launch_end end, struct answer *answer, const struct limits *limits,
                  struct error *error)
{
    enum query_kind kind = answer->query->kind;
    if (end.how == LAUNCH_CANCELLED || (answer->query->file && !move_to_file(answer))) {
        *error = answer->failure;
        return error->code[0] == '\0' &&
               FAIL(error, "sql_timeout", "the query was stopped, since its client has left");
    }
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
                                          TEXT_ARGS(text_trim(buffer_text(answer->query->out))));
}

static bool launch_on(struct service *service, const struct run *run, struct query *query,
                      struct error *error)
{
    const struct limits *limits = &service->limits;
    enum query_kind kind = query->kind;
    struct arena arena = {0};
    const char *words[] = {"query", run->folder,
                           arena_format(&arena, "--max-rows=%" PRId64, limits->sql_max_rows),
                           arena_format(&arena, "--memory-bytes=%" PRId64,
                                        kind == QUERY_WHAT_IF ? limits->worker_memory_bytes
                                                              : limits->sql_memory_bytes),
                           arena_format(&arena, "--kind=%d", kind)};
    struct answer answer = {service, query};
    struct launch_end end = launch_locally(&(struct launch){.words = words,
                                                            .word_count = COUNT_OF(words),
                                                            .input = query->statement,
                                                            .max_seconds = limits->sql_seconds,
                                                            .take_output = take_output,
                                                            .context = &answer});
    bool done = judge(end, &answer, limits, error);
    buffer_free(&answer.code);
    arena_free(&arena);
    return done;
}

bool query_launch(struct service *service, const char *id, struct query *query, struct error *error)
{
    if (!take_turn(service->limits.sql_seconds)) {
        return FAIL(error, "sql_busy", "%d other queries are running; try again", MAX_QUERIES);
    }
    bool done = false;
    struct revision *revision;
    /* A later revision can remove the files before the process has opened them. */
    for (int tries = 0; tries < MAX_TRIES && revision_acquire(service, id, &revision, error);
         tries++) {
        query->out->size = 0;
        done = launch_on(service, revision_run(revision), query, error);
        revision_release(revision);
        if (done || query->file || !revision_needs_rebuild(error)) {
            break;
        }
        revision_cache_beware(service->revisions); /* If it is damage, the next try finds it. */
        revision_cache_forget(service->revisions, id);
    }
    sem_post(&free_turns);
    return done;
}

/* Opens all that the query may read, and then has the kernel refuse every further descriptor. */
static bool open_and_seal(const char *folder, struct run **run, struct error *error)
{
    if (!run_open(folder, STORE_CHECK_AS_READ, run, error)) {
        return false;
    }
    for (size_t i = 0; i < (*run)->captures.count; i++) {
        const struct capture *capture;
        if (!(*run)->captures.items[i].error_code && !run_open_capture(*run, i, &capture, error)) {
            return false;
        }
    }
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0 ||
           FAIL_ERRNO(error, "cannot confine the query");
}

struct served {
    const char *folder;
    enum query_kind kind;
    const struct sql_request *request;
    struct buffer *out;
};

static bool serve(void *context, struct error *error)
{
    const struct served *served = context;
    struct run *run;
    return open_and_seal(served->folder, &run, error) &&
           (served->kind == QUERY_WHAT_IF
                ? replay_what_if(run, served->request->statement,
                                 &(struct json_writer){.out = served->out}, error)
                : sql_run(run, served->request, served->out, error));
}

void query_serve(const char *folder, enum query_kind kind, struct sql_request request,
                 int64_t parent)
{
    worker_confine(parent, kind == QUERY_WHAT_IF ? request.max_memory_bytes
                                                 : 3 * request.max_memory_bytes + SPARE_BYTES);
    request.as_csv = kind == QUERY_SQL_AS_CSV;
    request.has_big_integers = kind == QUERY_SQL_WITH_BIG_INTEGERS;
    struct buffer statement = {0};
    for (ssize_t got;
         (got = read(STDIN_FILENO, buffer_room(&statement, READ_BYTES), READ_BYTES)) > 0;) {
        statement.size += (size_t)got;
    }
    request.statement = buffer_text(&statement);

    struct buffer out = {0};
    struct error error;
    buffer_add_char(&out, '\n');
    if (!store_guard(serve, &(struct served){folder, kind, &request, &out}, &error)) {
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

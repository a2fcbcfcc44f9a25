#include "task_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "npuscope/base/array.h"
#include "npuscope/base/buffer.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/base/number.h"
#include "npuscope/base/thread.h"
#include "npuscope/jobs/worker.h"
#include "npuscope/model/store.h"

enum {
    READ_BYTES = 4 << 10,
    ORDER_VERSION = 0, /* The places of an order's fields. */
    ORDER_SECONDS,
    ORDER_WORDS
};

static void add_version(struct buffer *out)
{
    buffer_format(out, NPUSCOPE_VERSION " (stores %016" PRIx64 ")", store_fingerprint);
}

/* A file that cannot be read adds nothing. */
static void read_from(const char *path, int64_t offset, struct buffer *content)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return;
    }
    for (ssize_t got;
         (got = pread(descriptor, buffer_room(content, READ_BYTES), READ_BYTES, offset)) > 0;
         offset += got) {
        content->size += (size_t)got;
    }
    close(descriptor);
}

bool task_file_write(struct task_file *file, const struct launch *launch, struct error *error)
{
    struct buffer order = {0};
    add_version(&order);
    buffer_add_char(&order, '\0');
    buffer_add_integer(&order, launch->max_seconds);
    buffer_add_char(&order, '\0');
    for (size_t i = 0; i < launch->word_count; i++) {
        buffer_add(&order, launch->words[i], strlen(launch->words[i]) + 1);
    }
    file->read_bytes = (int64_t)order.size;
    bool written = file_write(file->path, buffer_text(&order), error);
    buffer_free(&order);
    return written;
}

static bool parse_end(struct text rest, struct launch_end *end)
{
    struct text word;
    int64_t how, number;
    if (!text_split(&rest, ' ', &word) || !number_parse_integer(word, &how) ||
        !number_parse_integer(rest, &number) || how < 0 || how >= LAUNCH_CANCELLED) {
        return false;
    }
    *end = (struct launch_end){.how = (unsigned)how, .number = (int)number};
    return true;
}

bool task_file_read(struct task_file *file, const struct launch *launch, struct launch_end *end)
{
    struct buffer added = {0};
    read_from(file->path, file->read_bytes, &added);
    /* Whole lines only. NFS can show zeros where a write has not arrived. */
    const char *data = buffer_string(&added);
    const char *last = strrchr(data, '\n');
    struct text rest = {data, last ? (size_t)(last + 1 - data) : 0};
    file->read_bytes += (int64_t)rest.size;
    bool has_ended = false;
    for (struct text line, word; text_split(&rest, '\n', &line);) {
        file->has_started = true;
        if (text_split(&line, ' ', &word) && text_is(word, "out")) {
            launch->take_line(launch->context, line);
        } else if (text_is(word, "end")) {
            has_ended = parse_end(line, end);
        }
    }
    buffer_free(&added);
    return has_ended;
}

/* The node's side. */
struct task {
    const char *path;
    atomic_bool must_stop;
    struct error failure; /* Of the first line that could not be written. */
};

static void append(struct task *task, const char *word, struct text rest)
{
    if (task->must_stop) {
        return;
    }
    struct error *error = &task->failure;
    char *line = memory_format("%s %.*s\n", word, TEXT_ARGS(rest));
    int descriptor = open(task->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    bool written = descriptor >= 0
                       ? file_write_all(descriptor, line, strlen(line), "the task's file", error)
                       : FAIL_ERRNO(error, "cannot open the task's file");
    if (descriptor >= 0 && close(descriptor) != 0) {
        written = FAIL_ERRNO(error, "cannot write the task's file");
    }
    if (!written) {
        log_line("%s", error->message);
        task->must_stop = true;
    }
    free(line);
}

static void pass_on(void *context, struct text line)
{
    append(context, "out", line);
}

static void watch_lease(void *context)
{
    struct task *task = context;
    for (;; poll(NULL, 0, TASK_LEASE_MS)) {
        int descriptor = open(task->path, O_RDONLY | O_CLOEXEC);
        if (descriptor >= 0) {
            close(descriptor);
        } else if (errno == ENOENT || errno == ESTALE) {
            task->must_stop = true;
            return;
        }
    }
}

static int supervise(struct task *task, struct launch *launch)
{
    append(task, "start", text_of(""));
    struct launch_end end = launch_locally(launch);
    /* Only Slurm knows whether it killed the worker for its memory: leave the verdict to it. */
    if (end.how == LAUNCH_SIGNALED && (end.number == SIGKILL || end.number == SIGTERM)) {
        return EXIT_FAILURE;
    }
    fsync(STDERR_FILENO); /* The server reads the log as soon as it sees the end. */
    char *numbers = memory_format("%d %d", end.how, end.number);
    append(task, "end", text_of(numbers));
    free(numbers);
    return error_is(&task->failure, "disk_full") ? SPILL_EXIT_STATUS : task->must_stop;
}

static bool check_order(const char *const *fields, size_t count, int64_t *max_seconds,
                        struct error *error)
{
    if (count <= ORDER_WORDS ||
        !number_parse_integer(text_of(fields[ORDER_SECONDS]), max_seconds)) {
        return FAIL(error, "io_error", "the task's order cannot be read");
    }
    struct buffer version = {0};
    add_version(&version);
    bool matches = text_is(buffer_text(&version), fields[ORDER_VERSION]) ||
                   FAIL(error, "usage", "this is npuscope %s, but the server is %s",
                        buffer_string(&version), fields[ORDER_VERSION]);
    buffer_free(&version);
    return matches;
}

int worker_run_task(const char *path)
{
    static struct task task; /* The thread that watches it outlasts this call. */
    task.path = path;
    signal(SIGXFSZ, SIG_IGN); /* As a server's workers inherit it: the write fails instead. */

    struct buffer order = {0};
    read_from(path, 0, &order);
    ARRAY(const char *) fields = {0};
    const char *field = buffer_string(&order);
    for (; field + strlen(field) < order.data + order.size; field += strlen(field) + 1) {
        array_add(&fields, field);
    }

    struct launch launch = {
        .is_cancelled = &task.must_stop, .take_line = pass_on, .context = &task};
    struct error error;
    int status = EXIT_FAILURE;
    if (check_order(fields.items, fields.count, &launch.max_seconds, &error)) {
        thread_start_detached(watch_lease, &task);
        launch.words = fields.items + ORDER_WORDS;
        launch.word_count = fields.count - ORDER_WORDS;
        status = supervise(&task, &launch);
    } else {
        log_line("%s", error.message);
    }
    array_free(&fields);
    buffer_free(&order);
    return status;
}

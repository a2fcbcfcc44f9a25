#include "sender.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>
#include <unistd.h>
#include <zstd.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/log.h"
#include "progress_bar.h"

enum {
    FIRST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 30000,
    REDRAW_MS = 100,
    SHA256_TEXT_SIZE = 2 * crypto_hash_sha256_BYTES + 1
};

/* A file, and how much of it the server is believed to have. */
struct task {
    const struct outgoing_file *file;
    int64_t offset;
    bool is_done;
};

struct sender {
    const struct sender_options *options;
    char *upload_path;
    struct task *tasks;
    size_t task_count;
    atomic_size_t next_task;
    _Atomic int64_t arrived_bytes;
    _Atomic int64_t sent_bytes;
    _Atomic int64_t wire_bytes;
    atomic_int busy_lanes;
    atomic_bool has_failed;
    struct error failure; /* Of the lane that set `has_failed`. */
};

/* One connection and its thread. */
struct lane {
    struct sender *sender;
    struct client *client;
    pthread_t thread;
    struct buffer raw;
    struct buffer packed;
    struct buffer path;
};

/* A file being read from its start, and the hash of what has been read. */
struct reading {
    const struct outgoing_file *file;
    int descriptor;
    int64_t offset;
    crypto_hash_sha256_state state;
    char sha256[SHA256_TEXT_SIZE]; /* Empty until the end. */
};

static void pause_ms(int64_t ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

bool sender_pause_to_retry(const struct error *error, int64_t *failures, int64_t retries)
{
    static const char *const passing[] = {"unreachable", "shutting_down", "file_busy",
                                          "offset_mismatch"};
    for (size_t i = 0; i < COUNT_OF(passing) && *failures < retries; i++) {
        if (error_is(error, passing[i])) {
            log_line("%s; trying again", error->message);
            pause_ms(number_min((int64_t)FIRST_PAUSE_MS << number_min((*failures)++, 10),
                                LONGEST_PAUSE_MS));
            return true;
        }
    }
    return false;
}

static bool reading_open(const struct outgoing_file *file, struct reading *reading,
                         struct error *error)
{
    *reading = (struct reading){file, open(file->local_path, O_RDONLY | O_CLOEXEC)};
    crypto_hash_sha256_init(&reading->state);
    return reading->descriptor >= 0 || FAIL_ERRNO(error, "cannot open %s", file->local_path);
}

/* Fills the lane's `raw` with the next piece, which stops at `end` at the latest. */
static bool read_piece(struct lane *lane, struct reading *reading, int64_t end, struct error *error)
{
    size_t size = (size_t)number_min(end - reading->offset, lane->sender->options->piece_bytes);
    lane->raw.size = 0;
    char *data = buffer_room(&lane->raw, size);
    while (lane->raw.size < size) {
        ssize_t got = read(reading->descriptor, data + lane->raw.size, size - lane->raw.size);
        if (got == 0) {
            return FAIL(error, "file_changed",
                        "%s became shorter; push again once the profiler has finished",
                        reading->file->local_path);
        }
        if (got < 0 && errno != EINTR) {
            return FAIL_ERRNO(error, "cannot read %s", reading->file->local_path);
        }
        lane->raw.size += got < 0 ? 0 : (size_t)got;
    }
    crypto_hash_sha256_update(&reading->state, (const unsigned char *)data, size);
    reading->offset += (int64_t)size;
    if (reading->offset == reading->file->size_bytes && !reading->sha256[0]) {
        unsigned char digest[crypto_hash_sha256_BYTES];
        crypto_hash_sha256_final(&reading->state, digest);
        sodium_bin2hex(reading->sha256, sizeof reading->sha256, digest, sizeof digest);
    }
    return true;
}

static bool read_up_to(struct lane *lane, struct reading *reading, int64_t end, struct error *error)
{
    do {
        if (!read_piece(lane, reading, end, error)) {
            return false;
        }
    } while (reading->offset < end);
    return true;
}

static void move_task(struct sender *sender, struct task *task, int64_t offset)
{
    sender->arrived_bytes += offset - task->offset;
    task->offset = offset;
}

static bool send_piece(struct lane *lane, struct task *task, const struct reading *reading,
                       struct error *error)
{
    struct sender *sender = lane->sender;
    lane->path.size = 0;
    buffer_format(&lane->path, "%s/files?offset=%" PRId64 "&size=%" PRId64 "&sha256=%s",
                  sender->upload_path, task->offset, task->file->size_bytes, reading->sha256);
    client_add_query(&lane->path, "replace", sender->options->may_replace ? "true" : "false");
    client_add_query(&lane->path, "path", task->file->path);
    struct client_request request = {"PUT", buffer_string(&lane->path), "application/octet-stream",
                                     .body = buffer_text(&lane->raw)};
    /* With no room to grow, compressing fails for just the pieces that are better sent plain. */
    char *packed = buffer_room(&lane->packed, lane->raw.size);
    size_t size = ZSTD_compress(packed, lane->raw.size, lane->raw.data, lane->raw.size, 1);
    if (!ZSTD_isError(size)) {
        request.header = "Content-Encoding: zstd";
        request.body = (struct text){packed, size};
    }
    if (!client_send(lane->client, &request, NULL, error)) {
        return false;
    }
    sender->sent_bytes += (int64_t)lane->raw.size;
    sender->wire_bytes += (int64_t)request.body.size;
    move_task(sender, task, reading->offset);
    task->is_done = task->offset == task->file->size_bytes;
    return true;
}

/* What the server has is only hashed. The last piece, which may be empty, carries the hash. */
static bool send_rest(struct lane *lane, struct task *task, int64_t *failures, struct error *error)
{
    struct reading reading;
    if (!reading_open(task->file, &reading, error)) {
        return false;
    }
    bool sent = read_up_to(lane, &reading, task->offset, error);
    while (sent && !task->is_done && !lane->sender->has_failed) {
        sent = read_piece(lane, &reading, task->file->size_bytes, error) &&
               send_piece(lane, task, &reading, error);
        *failures = sent ? 0 : *failures;
    }
    close(reading.descriptor);
    return sent;
}

static int64_t resumable_bytes(const struct json_node *remote, const struct outgoing_file *file)
{
    int64_t size_bytes = json_tree_integer(json_tree_get(remote, "size_bytes"), 0);
    bool fits =
        json_tree_integer(json_tree_get(remote, "expected_bytes"), NO_VALUE) == file->size_bytes &&
        size_bytes >= 0 && size_bytes <= file->size_bytes;
    return fits ? size_bytes : 0;
}

/* Decides what is left to send of a file that the upload knows. */
static bool plan_task(struct lane *lane, struct task *task, const struct json_node *remote,
                      struct error *error)
{
    const struct outgoing_file *file = task->file;
    const char *sha256 = json_tree_string(json_tree_get(remote, "sha256"), NULL);
    bool is_other =
        json_tree_integer(json_tree_get(remote, "expected_bytes"), NO_VALUE) != file->size_bytes;
    if (sha256 && !is_other) {
        struct reading reading;
        if (!reading_open(file, &reading, error)) {
            return false;
        }
        bool hashed = read_up_to(lane, &reading, file->size_bytes, error);
        close(reading.descriptor);
        if (!hashed) {
            return false;
        }
        task->is_done = strcmp(reading.sha256, sha256) == 0;
        is_other = !task->is_done;
    }
    move_task(lane->sender, task, is_other ? 0 : resumable_bytes(remote, file));
    return !is_other || lane->sender->options->may_replace ||
           FAIL(error, "path_conflict",
                "the run already has another %.600s; give each node its own --prefix, or "
                "overwrite it with --replace",
                file->path);
}

/* Another node may have sent a file of this path meanwhile. */
static bool plan_again(struct lane *lane, struct task *task, struct error *error)
{
    struct json_tree reply;
    bool asked = client_send(
        lane->client, &(struct client_request){.path = lane->sender->upload_path}, &reply, error);
    if (asked) {
        move_task(lane->sender, task, 0);
        JSON_TREE_EACH(remote, json_tree_get(reply.root, "files")) {
            if (text_is(json_tree_text(json_tree_get(remote, "path")), task->file->path)) {
                asked = plan_task(lane, task, remote, error);
            }
        }
    }
    json_tree_free(&reply);
    return asked;
}

static bool send_file(struct lane *lane, struct task *task, struct error *error)
{
    int64_t failures = 0;
    bool has_restarted = false;
    bool has_compared = false;
    for (bool is_first = true; !task->is_done && !lane->sender->has_failed; is_first = false) {
        if ((is_first || plan_again(lane, task, error)) &&
            (task->is_done || send_rest(lane, task, &failures, error))) {
            continue;
        }
        /* The part that the server had was not this file's, and it has dropped it. */
        if (error_is(error, "hash_mismatch") && !has_restarted) {
            has_restarted = true;
        } else if (error_is(error, "path_conflict") && !has_compared) {
            has_compared = true; /* It may be the same file, or our own whose reply was lost. */
        } else if (!sender_pause_to_retry(error, &failures, lane->sender->options->retries)) {
            return false;
        }
    }
    return true;
}

static void *run_lane(void *context)
{
    struct lane *lane = context;
    struct sender *sender = lane->sender;
    struct error error;
    for (size_t at; !sender->has_failed && (at = sender->next_task++) < sender->task_count;) {
        if (!send_file(lane, &sender->tasks[at], &error) &&
            !atomic_exchange(&sender->has_failed, true)) {
            sender->failure = error;
        }
    }
    sender->busy_lanes--;
    return NULL;
}

static bool plan(struct lane *lane, const struct json_node *upload, struct error *error)
{
    struct sender *sender = lane->sender;
    struct intern_pool paths = {0};
    bool planned = true;
    for (size_t i = 0; planned && i < sender->task_count; i++) {
        const char *path = sender->tasks[i].file->path;
        planned = intern(&paths, text_of(path)) == i + 1 ||
                  FAIL(error, "path_conflict", "two files would both be %.600s; rename one", path);
    }
    JSON_TREE_EACH(remote, json_tree_get(upload, "files")) {
        uint32_t id = intern_find(&paths, json_tree_text(json_tree_get(remote, "path")));
        if (planned && id != NO_INDEX && id != 0) {
            planned = plan_task(lane, &sender->tasks[id - 1], remote, error);
        }
    }
    intern_free(&paths);
    return planned;
}

static bool run_lanes(struct sender *sender, struct lane *lanes, int64_t total_bytes,
                      struct error *error)
{
    int64_t started = 0;
    for (; started < sender->options->connections; started++) {
        sender->busy_lanes++;
        errno = pthread_create(&lanes[started].thread, NULL, run_lane, &lanes[started]);
        if (errno != 0) {
            sender->busy_lanes--;
            break;
        }
    }
    if (started == 0) {
        return FAIL_ERRNO(error, "cannot start a thread");
    }
    int64_t start_ns = clock_steady_ns();
    for (; sender->options->shows_progress && sender->busy_lanes > 0; pause_ms(REDRAW_MS)) {
        progress_bar_draw_transfer(sender->arrived_bytes, total_bytes, sender->sent_bytes,
                                   clock_steady_ns() - start_ns);
    }
    for (int64_t i = 0; i < started; i++) {
        pthread_join(lanes[i].thread, NULL);
    }
    if (sender->has_failed) {
        *error = sender->failure;
    }
    return !sender->has_failed;
}

bool sender_run(const struct sender_options *options, const struct json_node *upload,
                const struct outgoing_file *files, size_t file_count, struct sender_totals *totals,
                struct error *error)
{
    struct sender sender = {
        .options = options,
        .upload_path =
            memory_format("/uploads/%s", json_tree_string(json_tree_get(upload, "id"), "")),
        .tasks = memory_new(file_count, sizeof *sender.tasks),
        .task_count = file_count,
    };
    int64_t total_bytes = 0;
    for (size_t i = 0; i < file_count; i++) {
        sender.tasks[i].file = &files[i];
        total_bytes += files[i].size_bytes;
    }
    struct lane *lanes = memory_new((size_t)options->connections, sizeof *lanes);
    bool sent = true;
    for (int64_t i = 0; sent && i < options->connections; i++) {
        lanes[i].sender = &sender;
        sent = client_new(options->server, options->ca_file, &lanes[i].client, error);
    }
    sent = sent && plan(lanes, upload, error) && run_lanes(&sender, lanes, total_bytes, error);
    *totals = (struct sender_totals){total_bytes, sender.sent_bytes, sender.wire_bytes};
    for (int64_t i = 0; i < options->connections; i++) {
        client_free(lanes[i].client);
        buffer_free(&lanes[i].raw);
        buffer_free(&lanes[i].packed);
        buffer_free(&lanes[i].path);
    }
    free(lanes);
    free(sender.tasks);
    free(sender.upload_path);
    return sent;
}

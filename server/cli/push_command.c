/* npuscope push: sends a folder or file to a server, and prints the address of its run.
 *
 * It keeps no state. The upload's key is made from the files and the options, so the same command
 * finds the same upload again. */
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/jobs/file_list.h"
#include "npuscope/jobs/unpack.h"
#include "progress_bar.h"
#include "sender.h"

extern const struct command push_command;

enum {
    POLL_US = 250000
};

struct push {
    struct sender_options sending;
    const char *name;
    const char *key;
    const char *prefix;
    const char *baseline;
    word_list labels;
    word_list settings;
    bool allows_incomplete;
    bool follows_links;
    bool leaves_early;
    bool is_quiet;

    char *root; /* Absolute. */
    struct file_list list;
    ARRAY(struct outgoing_file) files;
    struct client *client;
    const char *run;
    struct arena arena;
};

static void read_options(char **argv, struct push *push, word_list *operands)
{
    struct sender_options *sending = &push->sending;
    const struct option options[] = {
        {"server", "URL", "The viewer's address; by default NPUSCOPE_SERVER",
         .string = &sending->server},
        {"name", "NAME", "Of the run; by default that of PATH", .string = &push->name},
        {"label", "KEY=VALUE", "Can be repeated", .list = &push->labels},
        {"set", "NAME=VALUE", "A setting of the analysis; can be repeated",
         .list = &push->settings},
        {"key", "KEY", "Nodes that give the same key fill one run", .string = &push->key},
        {"prefix", "FOLDER", "Put the files below this folder of the run", .string = &push->prefix},
        {"replace", NULL, "With --key, overwrite files that the run has with other content",
         .flag = &sending->may_replace},
        {"follow-links", NULL, "Also send what links lead to outside PATH",
         .flag = &push->follows_links},
        {"set-baseline", "NAME", "Make the run this baseline, once it is ready",
         .string = &push->baseline},
        {"allow-incomplete", NULL, "With --set-baseline, even if a capture failed or is cut",
         .flag = &push->allows_incomplete},
        {"no-wait", NULL, "Do not wait for the analysis", .flag = &push->leaves_early},
        {"quiet", NULL, "Print only the address and errors", .flag = &push->is_quiet},
        {"connections", "N", "Files at a time", .integer = &sending->connections, 1, 64},
        {"piece-bytes", "BYTES", "The most that one request carries",
         .integer = &sending->piece_bytes, 64 << 10, 1 << 30},
        {"retries", "N", "Tries in a row after a broken connection", .integer = &sending->retries},
        {"ca-file", "FILE",
         "The certificate of the authority that signed the server's; by default CURL_CA_BUNDLE",
         .string = &sending->ca_file},
        {0},
    };
    command_parse(&push_command, options, argv, operands);
    sending->server = sending->server ? sending->server : getenv("NPUSCOPE_SERVER");
    sending->may_replace = sending->may_replace || !push->key;
    sending->shows_progress = !push->is_quiet && isatty(STDERR_FILENO);
}

static bool check_options(const struct push *push, struct error *error)
{
    return (push->sending.server || FAIL(error, "usage", "push needs --server URL")) &&
           (!push->baseline || !push->leaves_early ||
            FAIL(error, "usage", "--set-baseline cannot go with --no-wait")) &&
           (push->baseline || !push->allows_incomplete ||
            FAIL(error, "usage", "--allow-incomplete needs --set-baseline"));
}

/* Each node may push one capture's own folder, whose files have the same names on all. */
static const char *prefix_of(const struct push *push)
{
    struct text name = text_of(path_name(push->root));
    bool is_capture = text_contains(name, "_ascend_") || text_starts_with(name, "PROF_");
    if (push->prefix) {
        return push->prefix;
    }
    return push->key && is_capture && *push->list.files.items[0].path ? name.data : "";
}

static bool add_file(struct push *push, const struct file_entry *file, struct error *error)
{
    struct arena *arena = &push->arena;
    const char *local_path =
        *file->path ? arena_format(arena, "%s/%s", push->root, file->path) : push->root;
    const char *wanted = arena_format(arena, "%s/%s", prefix_of(push),
                                      *file->path ? file->path : path_name(push->root));
    char *path;
    if (!unpack_clean_path(text_of(wanted), &path, error)) {
        return FAIL_IN(error, "cannot push %s", local_path);
    }
    array_add(&push->files, (struct outgoing_file){local_path, arena_copy(arena, text_of(path)),
                                                   file->size_bytes});
    free(path);
    return true;
}

static bool list_files(struct push *push, const char *path, struct error *error)
{
    push->root = realpath(path, NULL);
    if (!push->root) {
        return FAIL_ERRNO(error, "cannot push %s", path);
    }
    push->list.followed = push->follows_links ? LINKS_ALL : LINKS_WITHIN;
    bool listed = file_list_read(&push->list, push->root, error);
    if (listed && push->list.files.count == 0) {
        return FAIL(error, "empty_upload", "%s holds no file%s", path,
                    file_list_count_links(&push->list)
                        ? ", only links that lead out of it; add --follow-links"
                        : "");
    }
    for (size_t i = 0; listed && i < push->list.files.count; i++) {
        listed = add_file(push, &push->list.files.items[i], error);
    }
    return listed;
}

static bool call(struct push *push, struct client_request request, struct json_tree *reply,
                 struct error *error)
{
    for (int64_t failures = 0; !client_send(push->client, &request, reply, error);) {
        if (reply) {
            json_tree_free(reply);
            *reply = (struct json_tree){0};
        }
        /* Until the server has answered once, its address is more likely wrong than down. */
        if (!sender_pause_to_retry(error, &failures, push->run ? push->sending.retries : 0)) {
            return false;
        }
    }
    return true;
}

static const char *key_of(struct push *push, const char *query)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const char *origin =
        arena_format(&push->arena, "%s\n%s\n%s\n%s", host, push->root, prefix_of(push), query);
    return arena_format(&push->arena, "push-%016" PRIx64 "%016" PRIx64, text_hash(text_of(origin)),
                        file_list_fingerprint(&push->list));
}

static bool open_upload(struct push *push, struct json_tree *upload, struct error *error)
{
    struct buffer name = {0};
    buffer_add_utf8(&name, text_of(push->name ? push->name : path_name(push->root)));
    struct buffer path = {0};
    buffer_add_string(&path, "/uploads");
    client_add_query(&path, "name", buffer_string(&name));
    for (size_t i = 0; i < push->labels.count; i++) {
        client_add_query(&path, "label", push->labels.items[i]);
    }
    for (size_t i = 0; i < push->settings.count; i++) {
        client_add_query(&path, "set", push->settings.items[i]);
    }
    client_add_query(&path, "key", push->key ? push->key : key_of(push, buffer_string(&path)));
    bool opened = call(push, (struct client_request){"POST", buffer_string(&path)}, upload, error);
    buffer_free(&path);
    buffer_free(&name);
    const char *run = json_tree_string(json_tree_get(upload->root, "run"), "");
    push->run = arena_copy(&push->arena, text_of(run));
    return opened && ((*run && strspn(run, "0123456789abcdef") == strlen(run)) ||
                      FAIL(error, "bad_reply", "%s did not answer as npuscope does",
                           client_address(push->client)));
}

static bool send_files(struct push *push, const struct json_node *upload, struct error *error)
{
    struct sender_totals totals;
    bool sent =
        sender_run(&push->sending, upload, push->files.items, push->files.count, &totals, error);
    if (push->sending.shows_progress) {
        progress_bar_clear();
    }
    if (sent && !push->is_quiet) {
        log_line("sent %.1f of %.1f MiB in %zu file%s, compressed to %.1f MiB",
                 (double)totals.sent_bytes / BYTES_PER_MIB,
                 (double)totals.total_bytes / BYTES_PER_MIB, push->files.count,
                 push->files.count == 1 ? "" : "s", (double)totals.wire_bytes / BYTES_PER_MIB);
    }
    return sent || (error_is(error, "unreachable") &&
                    FAIL_IN(error, "stopped; the same command goes on from here"));
}

/* With a key, other nodes may be in the middle of their files. Each completes in its turn. */
static bool complete(struct push *push, struct error *error)
{
    const char *path = arena_format(&push->arena, "/uploads/%s/complete?partial=%s", push->run,
                                    push->key ? "true" : "false");
    if (!call(push, (struct client_request){"POST", path}, NULL, error)) {
        return false;
    }
    printf("%s/#/runs/%s\n", client_address(push->client), push->run);
    fflush(stdout);
    return true;
}

static bool report_outcome(const struct json_node *run, struct error *error)
{
    const struct json_node *failure = json_tree_get(run, "error");
    if (json_tree_kind(failure) == JSON_KIND_OBJECT) {
        return FAIL(error, "run_failed", "the run could not be analysed: %s",
                    json_tree_string(json_tree_get(failure, "detail"), ""));
    }
    int64_t failed_count = json_tree_integer(json_tree_get(run, "failed_capture_count"), 0);
    if (failed_count > 0) {
        log_line("%" PRId64 " of its captures could not be read; the run's overview says why",
                 failed_count);
    }
    return true;
}

/* It polls, because a proxy would cut a request that is silent for the whole analysis. */
static bool await_analysis(struct push *push, struct error *error)
{
    struct client_request request = {.path = arena_format(&push->arena, "/runs/%s", push->run)};
    for (;; usleep(POLL_US)) {
        struct json_tree run;
        bool answered = call(push, request, &run, error);
        struct text state = json_tree_text(json_tree_get(run.root, "state"));
        bool is_busy = text_is(state, "queued") || text_is(state, "running");
        if (push->sending.shows_progress && is_busy) {
            progress_bar_draw(json_tree_real(json_tree_get(run.root, "progress"), 0), "analysing");
        } else if (push->sending.shows_progress) {
            progress_bar_clear();
        }
        bool is_ready = answered && !is_busy && report_outcome(run.root, error);
        json_tree_free(&run);
        if (!is_busy) {
            return is_ready;
        }
    }
}

static bool set_baseline(struct push *push, struct error *error)
{
    struct buffer path = {0};
    buffer_add_string(&path, "/baselines/");
    client_add_escaped(&path, push->baseline);
    if (push->allows_incomplete) {
        buffer_add_string(&path, "?allow_incomplete=true");
    }
    const char *body = arena_format(&push->arena, "{\"run\":\"%s\"}", push->run);
    bool set =
        call(push, (struct client_request){"PUT", buffer_string(&path), .body = text_of(body)},
             NULL, error);
    buffer_free(&path);
    return set;
}

/* Last, and also with --quiet, so that it is not lost above the progress. */
static void report_links(const struct push *push)
{
    size_t count = file_list_count_links(&push->list);
    if (count > 0) {
        log_line("the run lacks what %zu link%s out of the folder lead%s to; to send that too, "
                 "push again with --follow-links",
                 count, count == 1 ? "" : "s", count == 1 ? "s" : "");
    }
}

static int run_push(char **argv)
{
    struct push push = {
        .sending = {.connections = 4, .piece_bytes = 8 << 20, .retries = 12},
    };
    word_list operands = {0};
    read_options(argv, &push, &operands);
    struct json_tree upload = {0};
    struct error error;
    bool pushed = check_options(&push, &error) &&
                  (sodium_init() >= 0 || FAIL(&error, "io_error", "libsodium cannot start")) &&
                  client_new(push.sending.server, push.sending.ca_file, &push.client, &error) &&
                  list_files(&push, operands.items[0], &error) &&
                  open_upload(&push, &upload, &error) && send_files(&push, upload.root, &error) &&
                  complete(&push, &error) && (push.leaves_early || await_analysis(&push, &error)) &&
                  (!push.baseline || set_baseline(&push, &error));
    if (push.run) {
        report_links(&push);
    }
    json_tree_free(&upload);
    client_free(push.client);
    file_list_free(&push.list);
    array_free(&push.files);
    array_free(&push.labels);
    array_free(&push.settings);
    array_free(&operands);
    arena_free(&push.arena);
    free(push.root);
    if (pushed) {
        return EXIT_SUCCESS;
    }
    int status = command_fail(&error);
    return error_is(&error, "usage") ? EXIT_USAGE : status;
}

const struct command push_command = {
    .name = "push",
    .operands = "PATH",
    .summary = "Send a folder or file to a server, compressed and resumable",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_push,
};

/* npuscope serve: the service and its HTTP server, until SIGTERM or SIGINT. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "command.h"
#include "local_run.h"
#include "npuscope/api/api.h"
#include "npuscope/base/json_scan.h"
#include "npuscope/base/log.h"
#include "npuscope/jobs/intake.h"
#include "private_server.h"

extern const struct command serve_command;

enum {
    MAX_SECONDS = 1000000000, /* So that it fits in nanoseconds. */
    RESERVED_FILES = 100,     /* The catalogue, SQL queries, and connections on their way out. */
    FILES_PER_WORKER = 3,
    FILES_PER_CONNECTION = 2, /* Its socket, and the file of an upload or a download. */
    MIN_CONNECTIONS = 8
};

struct serve_options {
    const char *data;
    const char *logged;
    const char *launcher;
    bool follows_links;
    bool is_private;
    struct limits limits;
    struct http_options http;
    word_list allowed_hosts;
    word_list proxies;
    word_list roles;
    word_list import_roots;
    word_list sbatch_words;
    word_list paths;
};

static void read_options(char **argv, struct serve_options *serve)
{
    struct limits *limits = &serve->limits;
    struct http_options *http = &serve->http;
    const struct option options[] = {
        {"data", "DIR", "Where runs are kept", .string = &serve->data},
        {"follow-links", NULL, "Also import what links lead to outside a PATH",
         .flag = &serve->follows_links},
        {"listen", "HOST:PORT", "Loopback, unless with --auth; port 0 picks one",
         .string = &http->listen},
        {"auth", NULL, "Ask everyone for a token; see `npuscope token`",
         .flag = &http->needs_token},
        {"sign-in-proxy", "ADDRESS",
         "Believe who this proxy says a user is; implies --auth; can be repeated",
         .list = &serve->proxies},
        {"sign-in-role", "GROUP=ROLE", "The role of that group's users; * is all; can be repeated",
         .list = &serve->roles},
        {"sign-in-user-header", "NAME", "Where the proxy names the user",
         .string = &http->sign_in.user_header},
        {"sign-in-groups-header", "NAME", "Where it lists their groups",
         .string = &http->sign_in.groups_header},
        {"private", NULL,
         "Serve only the program that started it: print a token, keep nothing, and end with "
         "standard input",
         .flag = &serve->is_private},
        {"tls-cert", "FILE", "Serve HTTPS with this PEM certificate and its chain",
         .string = &http->tls_certificate_file},
        {"tls-key", "FILE", "Its PEM key", .string = &http->tls_key_file},
        {"log-requests", "WHICH", "none, notable (changes and failures) or all",
         .string = &serve->logged},
        {"allow-host", "NAME", "Also answer to this name, such as a proxy's; can be repeated",
         .list = &serve->allowed_hosts},
        {"base-path", "PATH", "The prefix that a proxy leaves on every path",
         .string = &http->base_path},
        {"workers", "N", "Jobs at a time, and two more for smaller runs",
         .integer = &limits->workers, .min = 1, .max = 1024},
        {"worker-memory-bytes", "BYTES", "The heap of one worker",
         .integer = &limits->worker_memory_bytes, .min = 1 << 20},
        {"worker-seconds", "N", "The time of one job", .integer = &limits->worker_seconds, .min = 1,
         .max = MAX_SECONDS},
        {"launcher", "WHICH", "Where captures are read: local or slurm",
         .string = &serve->launcher},
        {"shared-dir", "DIR", "Keep the runs' files here, where Slurm's nodes see them",
         .string = &limits->shared_folder},
        {"slurm-option", "OPTION", "For sbatch, such as --partition=cpu; can be repeated",
         .list = &serve->sbatch_words},
        {"slurm-program", "FILE", "This program on the nodes, if not at the same path as here",
         .string = &limits->slurm.program},
        {"slurm-max-tasks", "N", "Tasks of one run in Slurm's queue at a time",
         .integer = &limits->slurm.max_tasks, .min = 1, .max = 100000},
        {"sql-seconds", "N", "The time of one SQL query", .integer = &limits->sql_seconds, .min = 1,
         .max = MAX_SECONDS},
        {"sql-max-rows", "N", "Rows in the JSON result of one", .integer = &limits->sql_max_rows,
         .min = 1},
        {"sql-memory-bytes", "BYTES", "Its working memory, and the size of its result",
         .integer = &limits->sql_memory_bytes, .min = 1 << 20, .max = INT64_C(1) << 40},
        {"max-upload-bytes", "BYTES", "One upload, as it is sent",
         .integer = &limits->max_upload_bytes, .min = 1},
        {"max-unpacked-bytes", "BYTES", "What the archives of one upload unpack to",
         .integer = &limits->max_unpacked_bytes, .min = 1},
        {"max-files", "N", "Files in one run", .integer = &limits->max_files, .min = 1},
        {"max-event-bytes", "BYTES", "One JSON event of a trace",
         .integer = &limits->max_event_bytes, .min = 1, .max = INT32_MAX},
        {"max-json-depth", "N", "How deeply JSON may nest", .integer = &limits->max_json_depth,
         .min = 8, .max = JSON_MAX_DEPTH},
        {"max-body-bytes", "BYTES", "A request body other than an upload",
         .integer = &http->max_body_bytes, .min = 1, .max = 1 << 27},
        {"min-free-bytes", "BYTES", "The disk space that uploads must leave free",
         .integer = &limits->min_free_bytes},
        {"upload-expiry-seconds", "N", "How long a resumable upload may rest",
         .integer = &limits->upload_expiry_seconds, .min = 1, .max = MAX_SECONDS},
        {"retain-days", "N", "Delete runs older than this, but for kept runs and baselines",
         .integer = &limits->retain_days, .min = 1, .max = 36500},
        {"retain-bytes", "BYTES", "Delete the oldest of them while all runs take more than this",
         .integer = &limits->retain_bytes, .min = 1},
        {"import-root", "DIR", "Let admins import from below this folder; can be repeated",
         .list = &serve->import_roots},
        {"max-connections", "N", "Connections at a time", .integer = &http->max_connections,
         .min = 1, .max = 100000},
        {"idle-seconds", "N", "How long a connection may be silent", .integer = &http->idle_seconds,
         .min = 1, .max = 86400},
        {"min-bytes-per-second", "BYTES", "A slower upload or download gives way to other clients",
         .integer = &http->min_bytes_per_second, .min = 1},
        {0},
    };
    command_parse(&serve_command, options, argv, &serve->paths);
    limits->import_roots = serve->import_roots.items;
    limits->import_root_count = serve->import_roots.count;
    limits->slurm.is_used = strcmp(serve->launcher, "slurm") == 0;
    limits->slurm.sbatch_words = serve->sbatch_words.items;
    limits->slurm.sbatch_word_count = serve->sbatch_words.count;
    http->allowed_hosts = serve->allowed_hosts.items;
    http->allowed_host_count = serve->allowed_hosts.count;
    http->sign_in.proxies = serve->proxies.items;
    http->sign_in.proxy_count = serve->proxies.count;
    http->sign_in.roles = serve->roles.items;
    http->sign_in.role_count = serve->roles.count;
    http->needs_token |= serve->proxies.count > 0;
}

/* Of the environment, which may describe a team's server, only the limits count. Whoever has the
 * token can read this account's files anyway. */
static void make_private(struct serve_options *serve, const struct http_options *usual)
{
    static const char *const everything[] = {"/"};
    serve->http = *usual;
    serve->http.listen = "127.0.0.1:0";
    serve->http.needs_token = true;
    serve->logged = "none";
    serve->launcher = "local";
    serve->limits.slurm = limits_default().slurm;
    serve->limits.shared_folder = NULL;
    serve->limits.import_roots = everything;
    serve->limits.import_root_count = 1;
}

static bool read_logged(struct serve_options *serve)
{
    static const char *const names[] = {
        [LOGGED_NONE] = "none", [LOGGED_NOTABLE] = "notable", [LOGGED_ALL] = "all"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(serve->logged, names[i]) == 0) {
            serve->http.logged = (enum logged_requests)i;
            return true;
        }
    }
    return false;
}

/* NULL if there is none. */
static const char *find_launcher_mistake(const struct serve_options *serve)
{
    const struct slurm_options *slurm = &serve->limits.slurm;
    if (!slurm->is_used && strcmp(serve->launcher, "local") != 0) {
        return "--launcher takes local or slurm";
    }
    if (!slurm->is_used && (slurm->sbatch_word_count > 0 || slurm->program ||
                            slurm->max_tasks != limits_default().slurm.max_tasks)) {
        return "--slurm-option, --slurm-program and --slurm-max-tasks need --launcher slurm";
    }
    if (slurm->program && slurm->program[0] != '/') {
        return "--slurm-program takes an absolute path";
    }
    for (size_t i = 0; i < slurm->sbatch_word_count; i++) {
        if (slurm->sbatch_words[i][0] != '-') { /* sbatch would take it for its script. */
            return "--slurm-option takes an option with its value, such as --partition=cpu";
        }
        struct text word = text_of(slurm->sbatch_words[i]);
        if (text_starts_with(word, "--clusters=") || text_starts_with(word, "--cluster=") ||
            text_starts_with(word, "-M")) {
            return "tasks on another cluster cannot be followed; set SLURM_CONF to that cluster's "
                   "configuration instead of giving --clusters";
        }
    }
    return NULL;
}

/* Takes all the open files that it may, and no more connections than those are enough for, so that
 * a crowd of clients cannot make the catalogue or a job fail. */
static void budget_files(struct serve_options *options)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) {
        return;
    }
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0) {
        files.rlim_cur = files.rlim_max;
    }
    int64_t allowed = files.rlim_cur < INT32_MAX ? (int64_t)files.rlim_cur : INT32_MAX;
    int64_t spare = allowed - RESERVED_FILES - FILES_PER_WORKER * options->limits.workers;
    int64_t fitting = number_max(spare / FILES_PER_CONNECTION, MIN_CONNECTIONS);
    if (fitting < options->http.max_connections) {
        log_line("serving %" PRId64 " connections at a time, since only %" PRId64
                 " files may be open (ulimit -Hn)",
                 fitting, allowed);
        options->http.max_connections = fitting;
    }
}

static void prepare_signals(sigset_t *stop_signals)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* The write fails instead. */
    signal(SIGCHLD, SIG_DFL); /* Ignored, as some parents leave it, workers would have no status. */
    sigemptyset(stop_signals);
    sigaddset(stop_signals, SIGINT);
    sigaddset(stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, stop_signals, NULL);
}

/* A long copy can be interrupted: the next start clears what it left. */
static bool import_paths(struct service *service, const struct serve_options *options,
                         const sigset_t *stop_signals, struct error *error)
{
    const word_list *paths = &options->paths;
    bool imported = true;
    for (size_t i = 0; imported && i < paths->count; i++) {
        char id[RUN_ID_SIZE];
        pthread_sigmask(SIG_UNBLOCK, stop_signals, NULL);
        imported = intake_import(service, paths->items[i], options->follows_links, id, error);
        pthread_sigmask(SIG_BLOCK, stop_signals, NULL);
    }
    return imported;
}

static bool serve(struct serve_options *options, struct error *error)
{
    sigset_t stop_signals;
    prepare_signals(&stop_signals);
    limits_settle(&options->limits);
    budget_files(options);
    struct service *service = NULL;
    struct http_server *server = NULL;
    options->http.max_json_depth = (int)options->limits.max_json_depth;
    bool started = (!options->is_private || local_run_make_folder(&options->data, error)) &&
                   service_start(options->data, &options->limits, &service, error);
    options->http.context = service;
    started = started && http_start(&options->http, &server, error) &&
              import_paths(service, options, &stop_signals, error) &&
              (!options->is_private || private_server_announce(service, error));
    if (started) {
        int number;
        printf("listening on %s\n", http_origin(server));
        fflush(stdout);
        sigwait(&stop_signals, &number);
    }
    service_stop(service);
    http_stop(server);
    service_free(service);
    local_run_clean_up();
    return started;
}

static int run_serve(char **argv)
{
    struct serve_options options = {
        .data = DEFAULT_DATA_FOLDER,
        .logged = "notable",
        .launcher = "local",
        .limits = limits_default(),
        .http = {.listen = "127.0.0.1:8710",
                 .max_body_bytes = 1 << 20,
                 .max_connections = 512,
                 .idle_seconds = 120,
                 .min_bytes_per_second = 256,
                 .sign_in = {.user_header = "X-Forwarded-User",
                             .groups_header = "X-Forwarded-Groups"},
                 .identify = api_identify,
                 .handle = api_handle,
                 .routes = api_all_routes(),
                 .files = api_viewer_files},
    };
    const struct http_options usual = options.http;
    read_options(argv, &options);
    if (options.is_private) {
        make_private(&options, &usual);
    }
    const char *mistake = read_logged(&options) ? find_launcher_mistake(&options)
                                                : "--log-requests takes none, notable or all";
    if (mistake) {
        log_line("%s; see `npuscope serve --help`", mistake);
        _exit(EXIT_USAGE);
    }
    struct error error;
    bool served = serve(&options, &error);
    array_free(&options.allowed_hosts);
    array_free(&options.proxies);
    array_free(&options.roles);
    array_free(&options.import_roots);
    array_free(&options.sbatch_words);
    array_free(&options.paths);
    return served ? EXIT_SUCCESS : command_fail(&error);
}

const struct command serve_command = {
    .name = "serve",
    .operands = "[PATH...]",
    .summary = "Serve the API and the viewer, importing each PATH that is new or has changed",
    .max_operands = SIZE_MAX,
    .run = run_serve,
    .reads_environment = true,
};

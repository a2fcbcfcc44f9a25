/* npuscope check: a comparison as a gate for CI. The result is the API's JSON whether it came from
 * a server or from two local profiles, and the reports and the exit status are made from that. */
#include <math.h>
#include <unistd.h>

#include "client.h"
#include "command.h"
#include "local_run.h"
#include "npuscope/base/file.h"
#include "npuscope/base/log.h"
#include "npuscope/compare/compare.h"

extern const struct command check_command;

struct check {
    const char *run;
    const char *baseline;
    const char *server;
    const char *ca_file;
    const char *markdown_path;
    const char *junit_path;
    word_list setting_words;
    struct compare_thresholds thresholds;
    int64_t wait_seconds;
    bool is_strict;
    bool as_json;

    struct json_tree result;
    struct buffer page_url; /* Empty with no server. */
};

/* Leaves `*ratio` alone if the option was not given. */
static bool read_percent(const char *name, const char *given, double *ratio, struct error *error)
{
    if (!given) {
        return true;
    }
    struct text digits = text_of(given);
    digits.size -= text_ends_with(digits, "%");
    double percent;
    if (!number_parse_real(digits, &percent) || percent < 0 || percent > COMPARE_MAX_RATIO * 100) {
        return FAIL(error, "usage", "--%s takes a percentage such as 2.5, not \"%s\"", name, given);
    }
    *ratio = percent / 100;
    return true;
}

static bool compare_locally(struct check *check, struct error *error)
{
    struct analysis_settings settings = analysis_settings_default();
    const char *paths[] = {check->baseline, check->run};
    struct run *runs[2] = {0};
    bool done = command_apply_settings(&check->setting_words, &settings, error);
    for (size_t i = 0; done && i < COUNT_OF(paths); i++) {
        done = access(paths[i], F_OK) == 0 ||
               FAIL(error, "usage", "there is no path %s; for runs on a server, add --server URL",
                    paths[i]);
    }
    for (size_t i = 0; done && i < COUNT_OF(paths); i++) {
        done =
            local_run_build(paths[i], &settings, &runs[i], error) || FAIL_IN(error, "%s", paths[i]);
    }
    if (done) {
        struct buffer json = {0};
        struct comparison *comparison =
            comparison_new((struct compare_side){runs[0], paths[0]},
                           (struct compare_side){runs[1], paths[1]}, check->thresholds);
        comparison_write(comparison, &(struct json_writer){.out = &json});
        done = json_tree_parse(buffer_text(&json), &check->result, error);
        comparison_free(comparison);
        buffer_free(&json);
    }
    run_free(runs[0]);
    run_free(runs[1]);
    local_run_clean_up();
    return done;
}

static void add_ratio(struct buffer *path, const char *name, double ratio)
{
    if (!isnan(ratio)) {
        struct buffer value = {0};
        buffer_add_real(&value, ratio);
        client_add_query(path, name, buffer_string(&value));
        buffer_free(&value);
    }
}

static void add_query(struct buffer *path, const struct check *check, const char *baseline)
{
    client_add_query(path, "baseline", baseline);
    add_ratio(path, "threshold_ratio", check->thresholds.ratio);
    add_ratio(path, "kernel_threshold_ratio", check->thresholds.kernel_ratio);
    add_ratio(path, "memory_threshold_ratio", check->thresholds.memory_ratio);
}

/* By id, since the name of a baseline will later mean another run. */
static const char *id_of(const struct check *check, const char *side, const char *reference)
{
    return json_tree_string(json_tree_get(json_tree_get(check->result.root, side), "id"),
                            reference);
}

static bool compare_on_server(struct check *check, struct error *error)
{
    if (check->setting_words.count > 0) {
        return FAIL(error, "usage", "--set is for local profiles; a run on a server has its own");
    }
    struct client *client;
    if (!client_new(check->server, check->ca_file, &client, error)) {
        return false;
    }
    struct buffer path = {0};
    buffer_add_string(&path, "/compare");
    client_add_query(&path, "run", check->run);
    add_query(&path, check, check->baseline);
    bool done =
        client_send_when_ready(client, &(struct client_request){.path = buffer_string(&path)},
                               check->wait_seconds, &check->result, error);
    if (done) {
        buffer_format(&check->page_url, "%s/#/runs/", client_address(client));
        client_add_escaped(&check->page_url, id_of(check, "run", check->run));
        buffer_add_string(&check->page_url, "/compare");
        add_query(&check->page_url, check, id_of(check, "baseline", check->baseline));
    }
    buffer_free(&path);
    client_free(client);
    return done;
}

static const char *page_url_of(struct check *check)
{
    return check->page_url.size ? buffer_string(&check->page_url) : NULL;
}

static bool print_report(struct check *check, struct error *error)
{
    const char *url = page_url_of(check);
    struct buffer out = {0};
    if (check->as_json) {
        json_write_node(&(struct json_writer){.out = &out}, NULL, check->result.root);
        buffer_add_char(&out, '\n');
    } else {
        comparison_report_text(check->result.root, &out);
        buffer_format(&out, url ? "\n%s\n" : "", url);
    }
    bool done = file_write_all(STDOUT_FILENO, out.data, out.size, "the report", error);
    buffer_free(&out);
    return done;
}

static bool write_files(struct check *check, struct error *error)
{
    struct buffer out = {0};
    bool done = true;
    if (check->markdown_path) {
        comparison_report_markdown(check->result.root, page_url_of(check), &out);
        done = file_write(check->markdown_path, buffer_text(&out), error);
    }
    if (done && check->junit_path) {
        out.size = 0;
        comparison_report_junit(check->result.root, check->is_strict, &out);
        done = file_write(check->junit_path, buffer_text(&out), error);
    }
    buffer_free(&out);
    return done;
}

/* Otherwise a CI system would show no failed test, or the reports of an earlier check. */
static bool write_failure(struct check *check, struct error *error)
{
    struct buffer json = {0};
    comparison_write_failure(error, &(struct json_writer){.out = &json});
    json_tree_free(&check->result);
    bool done =
        json_tree_parse(buffer_text(&json), &check->result, error) && write_files(check, error);
    buffer_free(&json);
    return done;
}

static int run_check(char **argv)
{
    struct check check = {.thresholds = COMPARE_DEFAULT_THRESHOLDS, .wait_seconds = 600};
    const char *threshold = NULL;
    const char *kernel_threshold = NULL;
    const char *memory_threshold = NULL;
    const struct option options[] = {
        {"baseline", "RUN", "What to compare with; required", .string = &check.baseline},
        {"server", "URL", "Where both runs are; without it, both are local folders or archives",
         .string = &check.server},
        {"threshold", "PERCENT", "How much slower a step may be (default: 3)",
         .string = &threshold},
        {"kernel-threshold", "PERCENT", "Also fail if one kernel is this much slower",
         .string = &kernel_threshold},
        {"memory-threshold", "PERCENT", "Also fail if the memory peak is this much higher",
         .string = &memory_threshold},
        {"strict", NULL, "Exit with 3, not 0, whenever the result is inconclusive",
         .flag = &check.is_strict},
        {"markdown", "FILE", "Write a Markdown report", .string = &check.markdown_path},
        {"junit", "FILE", "Write a JUnit XML report", .string = &check.junit_path},
        {"json", NULL, "Print JSON in place of text", .flag = &check.as_json},
        {"wait", "SECONDS", "How long to wait for the server to analyse a run",
         .integer = &check.wait_seconds, 0, 86400},
        {"ca-file", "FILE", "Trust the server's certificate through this authority",
         .string = &check.ca_file},
        {"set", "NAME=VALUE", "Change a setting of a local analysis; can be repeated",
         .list = &check.setting_words},
        {0},
    };
    word_list operands = {0};
    command_parse(&check_command, options, argv, &operands);
    check.run = operands.items[0];

    struct compare_thresholds *ratios = &check.thresholds;
    struct error error;
    enum outcome outcome = OUTCOME_BROKEN;
    bool is_judged =
        (check.baseline || FAIL(&error, "usage", "check needs --baseline RUN")) &&
        read_percent("threshold", threshold, &ratios->ratio, &error) &&
        read_percent("kernel-threshold", kernel_threshold, &ratios->kernel_ratio, &error) &&
        read_percent("memory-threshold", memory_threshold, &ratios->memory_ratio, &error) &&
        (check.server ? compare_on_server(&check, &error) : compare_locally(&check, &error)) &&
        (comparison_outcome(check.result.root, check.is_strict, &outcome) ||
         FAIL(&error, "bad_reply", "the server gave no verdict that this version knows"));
    if (!is_judged) {
        log_line("%s", error.message);
    }
    bool is_reported = is_judged ? print_report(&check, &error) && write_files(&check, &error)
                                 : write_failure(&check, &error);
    if (!is_reported) {
        log_line("%s", error.message);
    }
    json_tree_free(&check.result);
    buffer_free(&check.page_url);
    array_free(&check.setting_words);
    array_free(&operands);
    return (int)(is_judged && is_reported ? outcome : OUTCOME_BROKEN);
}

const struct command check_command = {
    .name = "check",
    .operands = "RUN --baseline RUN",
    .summary = "Compare a run with a baseline; exit with 1 if slower, 2 if broken, 3 if in doubt",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_check,
};

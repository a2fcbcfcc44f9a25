/* npuscope analyze: a report on one profile, with no server. */
#include <unistd.h>

#include "command.h"
#include "local_run.h"
#include "npuscope/analysis/replay.h"
#include "npuscope/api/api.h"
#include "npuscope/base/file.h"
#include "npuscope/report/report.h"
#include "what_if_words.h"

extern const struct command analyze_command;

struct form {
    bool as_json;
    bool is_full;
    const char *html_path;
    struct buffer what_if; /* Its body; empty for none. */
};

static bool add_what_if(const struct run *run, const struct form *form, struct buffer *report,
                        struct error *error)
{
    struct buffer reply = {0};
    struct json_tree tree = {0};
    bool done = replay_what_if(run, buffer_text(&form->what_if),
                               &(struct json_writer){.out = &reply}, error) &&
                json_tree_parse(buffer_text(&reply), &tree, error);
    if (done && form->as_json) {
        buffer_format(report, "%s\n", buffer_string(&reply));
    } else if (done) {
        report_add_what_if(tree.root, report);
    }
    json_tree_free(&tree);
    buffer_free(&reply);
    return done;
}

static bool write_page(const struct run *run, const char *profile, const char *path,
                       struct error *error)
{
    struct buffer page = {0};
    char *real = realpath(profile, NULL);
    api_write_report(run, path_name(real ? real : profile), &page);
    bool done = file_write(path, buffer_text(&page), error);
    free(real);
    buffer_free(&page);
    return done;
}

static bool analyze(const char *path, const struct analysis_settings *settings,
                    const struct form *form, struct buffer *report, struct error *error)
{
    struct run *run = NULL;
    bool done = local_run_build(path, settings, &run, error) &&
                (!form->html_path || write_page(run, path, form->html_path, error));
    if (done && form->what_if.size > 0) {
        done = add_what_if(run, form, report, error);
    } else if (done && form->as_json) {
        report_write_json(run, &(struct json_writer){.out = report});
        buffer_add_char(report, '\n');
    } else if (done) {
        report_write_text(run, form->is_full, report);
    }
    run_free(run);
    local_run_clean_up();
    return done;
}

static int run_analyze(char **argv)
{
    struct form form = {0};
    word_list setting_words = {0};
    word_list changes = {0};
    word_list paths = {0};
    const struct option options[] = {
        {"json", NULL, "Print JSON in place of text", .flag = &form.as_json},
        {"full", NULL, "Print the tables and health too", .flag = &form.is_full},
        {"html", "FILE", "Also write the report as one page that needs no server",
         .string = &form.html_path},
        {"what-if", "CHANGE",
         "Predict a change, such as 'kernels name=MatMul* factor=0.5'; can be repeated",
         .list = &changes},
        {"set", "NAME=VALUE", "Change a setting of the analysis; can be repeated",
         .list = &setting_words},
        {0},
    };
    command_parse(&analyze_command, options, argv, &paths);

    struct analysis_settings settings = analysis_settings_default();
    struct buffer report = {0};
    struct error error;
    bool done =
        (!form.html_path || changes.count == 0 ||
         FAIL(&error, "usage",
              "the page holds no what-if; give --html and --what-if in separate commands")) &&
        command_apply_settings(&setting_words, &settings, &error) &&
        (changes.count == 0 || what_if_words_read(&changes, &form.what_if, &error)) &&
        analyze(paths.items[0], &settings, &form, &report, &error) &&
        file_write_all(STDOUT_FILENO, report.data, report.size, "the report", &error);
    buffer_free(&report);
    buffer_free(&form.what_if);
    array_free(&changes);
    array_free(&paths);
    array_free(&setting_words);
    return done ? EXIT_SUCCESS : command_fail(&error);
}

const struct command analyze_command = {
    .name = "analyze",
    .operands = "PATH",
    .summary = "Report on a profiling folder, archive or file, with no server",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_analyze,
};

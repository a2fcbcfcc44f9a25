/* npuscope analyze: a report on one profile, with no server. */
#include <unistd.h>

#include "command.h"
#include "local_run.h"
#include "npuscope/base/file.h"
#include "npuscope/report/report.h"

extern const struct command analyze_command;

struct form {
    bool as_json;
    bool is_full;
};

static bool analyze(const char *path, const struct analysis_settings *settings,
                    const struct form *form, struct buffer *report, struct error *error)
{
    struct run *run = NULL;
    bool done = local_run_build(path, settings, &run, error);
    if (done && form->as_json) {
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
    word_list paths = {0};
    const struct option options[] = {
        {"json", NULL, "Print JSON in place of text", .flag = &form.as_json},
        {"full", NULL, "Print the tables and health too", .flag = &form.is_full},
        {"set", "NAME=VALUE", "Change a setting of the analysis; can be repeated",
         .list = &setting_words},
        {0},
    };
    command_parse(&analyze_command, options, argv, &paths);

    struct analysis_settings settings = analysis_settings_default();
    struct buffer report = {0};
    struct error error;
    bool done = command_apply_settings(&setting_words, &settings, &error) &&
                analyze(paths.items[0], &settings, &form, &report, &error) &&
                file_write_all(STDOUT_FILENO, report.data, report.size, "the report", &error);
    buffer_free(&report);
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

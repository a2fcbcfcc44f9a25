/* npuscope extract: some ranks and steps of a profile, as a small capture to hand on. */
#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "local_run.h"
#include "npuscope/base/file.h"
#include "npuscope/extract/extract.h"

extern const struct command extract_command;

static bool read_ranges(const char *name, const char *given, struct number_ranges *ranges,
                        struct error *error)
{
    return !given || number_ranges_parse(text_of(given), ranges) ||
           FAIL(error, "usage", "--%s takes numbers such as 1,4-7, not \"%s\"", name, given);
}

static bool extract(const char *path, const struct analysis_settings *settings,
                    const struct extract_request *request, const char *folder, struct error *error)
{
    if (access(folder, F_OK) == 0) {
        return FAIL(error, "usage", "%s is there already; name a new folder", folder);
    }
    struct run *run = NULL;
    struct buffer account = {0};
    bool is_made = local_run_build(path, settings, &run, error) && file_make_folders(folder, error);
    bool done = is_made && extract_write(run, request, folder, &account, error);
    struct error unsaid;
    if (done) {
        fputs(buffer_string(&account), stdout);
    } else if (is_made && !file_remove_tree(folder, &unsaid)) {
        command_fail(&unsaid);
    }
    buffer_free(&account);
    run_free(run);
    local_run_clean_up();
    return done;
}

static int run_extract(char **argv)
{
    struct extract_request request = {0};
    const char *ranks = NULL;
    const char *steps = NULL;
    word_list setting_words = {0};
    word_list paths = {0};
    const struct option options[] = {
        {"ranks", "NUMBERS", "Keep only these ranks, such as 1,4-7", .string = &ranks},
        {"steps", "NUMBERS", "Keep only these steps", .string = &steps},
        {"scrub", NULL, "Leave no user, host, address, path or environment value",
         .flag = &request.scrubs},
        {"set", "NAME=VALUE", "Change a setting of the analysis; can be repeated",
         .list = &setting_words},
        {0},
    };
    command_parse(&extract_command, options, argv, &paths);

    struct analysis_settings settings = analysis_settings_default();
    struct error error;
    bool done = read_ranges("ranks", ranks, &request.ranks, &error) &&
                read_ranges("steps", steps, &request.steps, &error) &&
                command_apply_settings(&setting_words, &settings, &error) &&
                extract(paths.items[0], &settings, &request, paths.items[1], &error);
    array_free(&request.ranks);
    array_free(&request.steps);
    array_free(&paths);
    array_free(&setting_words);
    return done ? EXIT_SUCCESS : command_fail(&error);
}

const struct command extract_command = {
    .name = "extract",
    .operands = "PATH OUT",
    .summary = "Write some ranks and steps of a profile into the new folder OUT",
    .min_operands = 2,
    .max_operands = 2,
    .run = run_extract,
};

/* npuscope recover: lists again the runs that a lost or older catalogue lacks. */
#include <inttypes.h>
#include <stdio.h>

#include "command.h"
#include "npuscope/jobs/backup.h"

extern const struct command recover_command;

static int run_recover(char **argv)
{
    const char *data = DEFAULT_DATA_FOLDER;
    const struct option options[] = {
        {"data", "DIR", "Where the server keeps its runs", .string = &data},
        {0},
    };
    word_list operands = {0};
    command_parse(&recover_command, options, argv, &operands);
    array_free(&operands);

    int64_t count;
    struct error error;
    if (!backup_recover_runs(data, &count, &error)) {
        return command_fail(&error);
    }
    printf("Recovered %" PRId64 " run%s.%s\n", count, count == 1 ? "" : "s",
           count ? " Each is marked as kept, and is analysed once the server starts." : "");
    return EXIT_SUCCESS;
}

const struct command recover_command = {
    .name = "recover",
    .summary = "Add the runs of a data folder that its catalogue has lost",
    .run = run_recover,
    .reads_environment = true,
};

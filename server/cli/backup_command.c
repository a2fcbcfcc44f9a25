/* npuscope backup: copies a data folder, whether or not it is being served. */
#include <inttypes.h>
#include <stdio.h>

#include "command.h"
#include "npuscope/jobs/backup.h"

extern const struct command backup_command;

static int run_backup(char **argv)
{
    const char *data = DEFAULT_DATA_FOLDER;
    const struct option options[] = {
        {"data", "DIR", "Where the server keeps its runs", .string = &data},
        {0},
    };
    word_list operands = {0};
    command_parse(&backup_command, options, argv, &operands);
    const char *target = operands.items[0];
    array_free(&operands);

    struct backup_totals totals;
    struct error error;
    if (!backup_write(data, target, &totals, &error)) {
        return command_fail(&error);
    }
    printf("Copied %" PRId64 " run%s, %" PRId64 " bytes. To restore: npuscope serve --data %s\n",
           totals.run_count, totals.run_count == 1 ? "" : "s", totals.size_bytes, target);
    if (totals.unhashed_count > 0) {
        printf("%" PRId64
               " had no hashes yet, and could be checked only for missing and cut files.\n",
               totals.unhashed_count);
    }
    return EXIT_SUCCESS;
}

const struct command backup_command = {
    .name = "backup",
    .operands = "NEW_DIR",
    .summary = "Copy the catalogue and the original files of a server, while it runs",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_backup,
    .reads_environment = true,
};

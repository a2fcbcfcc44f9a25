/* npuscope task: what Slurm runs on a node, for one task of a job array. */
#include "command.h"
#include "npuscope/jobs/worker.h"

extern const struct command task_command;

static int run_task(char **argv)
{
    word_list operands = {0};
    command_parse(&task_command, (const struct option[]){{0}}, argv, &operands);
    const char *path = operands.items[0];
    array_free(&operands);
    return worker_run_task(path);
}

const struct command task_command = {
    .name = "task",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_task,
};

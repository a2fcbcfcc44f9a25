/* Finds the command that the first argument names, and runs it. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "npuscope/base/log.h"

/* Made by the build, and ended by NULL. */
extern const struct command *const commands[];

static void print_help(FILE *out)
{
    fputs("Usage: npuscope COMMAND [OPTION...]\n\n"
          "Links and analyses profiles of Huawei Ascend NPUs.\n\nCommands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++) {
        if ((*command)->summary) {
            fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
        }
    }
    fputs(
        "\n`npuscope COMMAND --help` lists its options; `npuscope --version` gives the version.\n",
        out);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* libarchive drops names that the locale cannot hold. */
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("npuscope " NPUSCOPE_VERSION);
        return EXIT_SUCCESS;
    }
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(argv[1], (*command)->name) == 0) {
            return (*command)->run(argv + 2);
        }
    }
    log_line("there is no command \"%s\"; see `npuscope --help`", argv[1]);
    return EXIT_USAGE;
}

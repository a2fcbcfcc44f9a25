/* command.h - the commands of the program, and their options.
 *
 * Each <name>_command.c defines `const struct command <name>_command`; the build finds it. */
#ifndef NPUSCOPE_CLI_COMMAND_H
#define NPUSCOPE_CLI_COMMAND_H

#include <stdint.h>

#include "npuscope/base/array.h"
#include "npuscope/base/error.h"

#define DEFAULT_DATA_FOLDER "./npuscope-data"

enum {
    EXIT_USAGE = 2
};

typedef ARRAY(const char *) word_list;

/* `--name VALUE` or `--name=VALUE`. Set one target: what it holds beforehand is the default, which
 * the help leaves out if it is below `min`. */
struct option {
    const char *name;
    const char *value_name; /* For the help. NULL for a flag. */
    const char *help;
    bool *flag;
    const char **string;
    word_list *list;  /* It can be repeated. */
    int64_t *integer; /* With a `value_name` of BYTES it takes a unit: 500MB, 4GiB. */
    int64_t min;
    int64_t max; /* 0 for no bound. */
};

struct command {
    const char *name;
    const char *operands; /* For the help: "PATH". */
    const char *summary;  /* NULL keeps it out of the help. */
    size_t min_operands;
    size_t max_operands;
    /* `argv` starts after the command's name, and ends with NULL. Returns the exit status. */
    int (*run)(char **argv);
    bool reads_environment; /* --max-files is then also NPUSCOPE_MAX_FILES. */
};

/* Fills the targets of `options`, which end with {0}, and `operands`; free the lists with
 * array_free(). It ends the process after --help, and with EXIT_USAGE after a mistake. */
void command_parse(const struct command *command, const struct option *options, char **argv,
                   word_list *operands);

/* Prints the error and returns EXIT_FAILURE. */
int command_fail(const struct error *error);

struct analysis_settings;

/* Applies the NAME=VALUE words of --set. */
MUST_CHECK bool command_apply_settings(const word_list *words, struct analysis_settings *settings,
                                       struct error *error);

#endif

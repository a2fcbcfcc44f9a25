#include "command.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "npuscope/analysis/settings.h"
#include "npuscope/base/log.h"
#include "npuscope/base/number.h"

struct unit {
    const char *suffix;
    int64_t bytes;
};

/* Largest first. */
static const struct unit units[] = {
    {"TiB", INT64_C(1) << 40},
    {"TB", INT64_C(1000000000000)},
    {"GiB", 1 << 30},
    {"GB", 1000000000},
    {"MiB", 1 << 20},
    {"MB", 1000000},
    {"KiB", 1 << 10},
    {"kB", 1000},
    {"", 1},
};

static bool takes_units(const struct option *option)
{
    return text_is(text_of(option->value_name), "BYTES");
}

static bool parse_integer(const struct option *option, const char *given, int64_t *value)
{
    size_t digits = strspn(given, "-0123456789");
    for (size_t i = takes_units(option) ? 0 : COUNT_OF(units) - 1; i < COUNT_OF(units); i++) {
        if (text_is_any_case(text_of(given + digits), units[i].suffix)) {
            return number_parse_integer((struct text){given, digits}, value) &&
                   !__builtin_mul_overflow(*value, units[i].bytes, value);
        }
    }
    return false;
}

static bool set_option(const struct option *option, const char *given, struct error *error)
{
    if (option->string) {
        *option->string = given;
    } else if (option->list) {
        array_add(option->list, given);
    } else if (option->flag) {
        *option->flag = !given || strcmp(given, "true") == 0 || strcmp(given, "1") == 0;
        return *option->flag || strcmp(given, "false") == 0 || strcmp(given, "0") == 0 ||
               FAIL(error, "usage", "--%s is true or false, not \"%s\"", option->name, given);
    } else if (!parse_integer(option, given, option->integer)) {
        return FAIL(error, "usage", "--%s takes a whole number%s, not \"%s\"", option->name,
                    takes_units(option) ? ", with a unit such as MB or GiB if you like" : "",
                    given);
    } else if (*option->integer < option->min) {
        return FAIL(error, "usage", "--%s must be at least %" PRId64, option->name, option->min);
    } else if (option->max && *option->integer > option->max) {
        return FAIL(error, "usage", "--%s must be at most %" PRId64, option->name, option->max);
    }
    return true;
}

static bool read_variable(const struct option *option, struct error *error)
{
    char name[80];
    snprintf(name, sizeof name, "NPUSCOPE_%s", option->name);
    for (char *at = name; *at; at++) {
        *at = *at == '-' ? '_' : (char)toupper((unsigned char)*at);
    }
    char *value = getenv(name);
    if (!value || !*value) {
        return true;
    }
    if (!option->list) {
        return set_option(option, value, error) || FAIL_IN(error, "%s", name);
    }
    for (const char *word; (word = strsep(&value, ","));) {
        array_add(option->list, word);
    }
    return true;
}

static void print_default(const struct option *option)
{
    if (option->string && *option->string) {
        printf(" (default: %s)", *option->string);
    } else if (option->integer && *option->integer >= option->min) {
        const struct unit *unit = units;
        while (unit->bytes > 1 &&
               (!takes_units(option) || *option->integer == 0 || *option->integer % unit->bytes)) {
            unit++;
        }
        printf(" (default: %" PRId64 "%s)", *option->integer / unit->bytes, unit->suffix);
    }
}

static void print_help(const struct command *command, const struct option *options)
{
    printf("Usage: npuscope %s [OPTION...] %s\n\n%s\n\nOptions:\n", command->name,
           command->operands, command->summary ? command->summary : "For the server's own use.");
    for (const struct option *option = options; option->name; option++) {
        printf("  --%s%s%s\n        %s", option->name, option->value_name ? " " : "",
               option->value_name ? option->value_name : "", option->help ? option->help : "");
        print_default(option);
        putchar('\n');
    }
    if (command->reads_environment) {
        puts("\nEach option is also read from the environment: --data from NPUSCOPE_DATA.");
    }
}

/* Moves `*argv` past a value that is a word of its own. */
static bool read_option(const struct option *options, char ***argv, struct error *error)
{
    const char *word = **argv;
    const char *equals = strchr(word, '=');
    struct text name = {word, strcspn(word, "=")};
    for (const struct option *option = options; option->name; option++) {
        if (text_starts_with(name, "--") && text_is(text_skip(name, 2), option->name)) {
            const char *value = equals ? equals + 1 : option->flag ? NULL : *++*argv;
            return value || option->flag
                       ? set_option(option, value, error)
                       : FAIL(error, "usage", "%s needs a value: %s", word, option->value_name);
        }
    }
    return FAIL(error, "usage", "there is no option %.*s", TEXT_ARGS(name));
}

static bool read_words(const struct command *command, const struct option *options, char **argv,
                       word_list *operands, struct error *error)
{
    for (const struct option *option = options; option->name; option++) {
        if (command->reads_environment && !read_variable(option, error)) {
            return false;
        }
    }
    for (bool takes_options = true; *argv; argv++) {
        if (!takes_options || (*argv)[0] != '-') {
            array_add(operands, *argv);
        } else if (strcmp(*argv, "--") == 0) {
            takes_options = false;
        } else if (!read_option(options, &argv, error)) {
            return false;
        }
    }
    if (operands->count < command->min_operands) {
        return FAIL(error, "usage", "%s needs %s", command->name, command->operands);
    }
    return operands->count <= command->max_operands ||
           FAIL(error, "usage", "\"%s\" is one operand too many",
                operands->items[command->max_operands]);
}

void command_parse(const struct command *command, const struct option *options, char **argv,
                   word_list *operands)
{
    for (char **word = argv; *word && strcmp(*word, "--") != 0; word++) {
        if (strcmp(*word, "--help") == 0 || strcmp(*word, "-h") == 0) {
            print_help(command, options);
            exit(EXIT_SUCCESS);
        }
    }
    struct error error;
    if (!read_words(command, options, argv, operands, &error)) {
        log_line("%s; see `npuscope %s --help`", error.message, command->name);
        _exit(EXIT_USAGE);
    }
}

int command_fail(const struct error *error)
{
    log_line("%s", error->message);
    return EXIT_FAILURE;
}

bool command_apply_settings(const word_list *words, struct analysis_settings *settings,
                            struct error *error)
{
    bool applied = true;
    for (size_t i = 0; applied && i < words->count; i++) {
        char *value = memory_copy_string(words->items[i]);
        char *name = strsep(&value, "=");
        applied = value ? analysis_settings_set(settings, name, value, error)
                        : FAIL(error, "bad_setting", "--set takes NAME=VALUE, not \"%s\"", name);
        free(name);
    }
    return applied;
}

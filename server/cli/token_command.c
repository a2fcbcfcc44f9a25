/* npuscope token: works on the catalogue itself, so it needs no token and no running server. */
#include <ctype.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"
#include "npuscope/base/number.h"
#include "npuscope/catalog/change_record.h"
#include "npuscope/catalog/token_record.h"
#include "npuscope/jobs/service.h"

extern const struct command token_command;

enum {
    MAX_NAME_BYTES = 64,
    MAX_LIFE_SECONDS = 50 * 365 * 86400
};

struct token_options {
    const char *data;
    const char *role;
    const char *expires;
    struct token_record token;
};

/* A name is one word of a log line. */
static bool check_name(const char *name, struct error *error)
{
    struct text text = text_of(name);
    bool is_valid = text.size > 0 && text.size <= MAX_NAME_BYTES && text_is_utf8(text);
    for (size_t i = 0; is_valid && i < text.size; i++) {
        unsigned char c = text.data[i];
        is_valid = c >= 0x80 || isalnum(c) || strchr("._-@+", c);
    }
    return is_valid ||
           FAIL(error, "usage", "--name takes up to %d bytes of letters, digits and . _ - @ +",
                MAX_NAME_BYTES);
}

static bool read_role(const char *name, enum token_role *role, struct error *error)
{
    for (*role = 0; *role < TOKEN_ROLE_COUNT; ++*role) {
        if (text_is(text_of(name), token_role_names[*role])) {
            return true;
        }
    }
    return FAIL(error, "usage", "--role takes viewer, editor or admin");
}

static bool read_expiry(const char *given, struct token_record *token, struct error *error)
{
    static const char units[] = "smhd";
    static const uint64_t unit_seconds[] = {1, 60, 3600, 86400};
    token->created_ns = clock_epoch_ns();
    token->expires_ns = NO_VALUE;
    if (!given) {
        return true;
    }
    struct text digits = {given, strspn(given, "0123456789")};
    const char *unit = strlen(given) == digits.size + 1 ? strchr(units, given[digits.size]) : NULL;
    uint64_t count;
    if (!unit || !number_parse_unsigned(digits, &count) || count == 0 ||
        count > MAX_LIFE_SECONDS / unit_seconds[unit - units]) {
        return FAIL(error, "usage",
                    "--expires takes a time of up to 50 years: 90d, 12h, 30m or 45s");
    }
    token->expires_ns =
        token->created_ns + (int64_t)(count * unit_seconds[unit - units]) * NS_PER_SECOND;
    return true;
}

static void record(struct catalog *catalog, const char *verb, const char *name, const char *detail)
{
    const struct passwd *account = getpwuid(getuid());
    struct arena arena = {0};
    struct change_record change = {
        .who = account ? arena_format(&arena, "local:%s", account->pw_name)
                       : arena_format(&arena, "local:%u", getuid()),
        .action = arena_format(&arena, "token %s %s", verb, name),
        .detail = detail,
        .status = NO_VALUE,
    };
    change_record_add(catalog, &change);
    arena_free(&arena);
}

static bool create(struct catalog *catalog, const struct token_record *token, struct error *error)
{
    char secret[SECRET_SIZE];
    catalog_begin(catalog);
    bool is_new = token_record_add(catalog, token, secret);
    if (is_new) {
        record(catalog, "create", token->name, token_role_names[token->role]);
    }
    if (!catalog_commit(catalog, error)) {
        return false;
    }
    if (!is_new) {
        return FAIL(error, "name_taken",
                    "there is a token named %s already; revoke it, or pick another name",
                    token->name);
    }
    return (puts(secret) >= 0 && fflush(stdout) == 0) ||
           FAIL_ERRNO(error, "cannot print the token; revoke it and make it again");
}

static bool revoke_token(struct catalog *catalog, const struct token_record *token,
                         struct error *error)
{
    catalog_begin(catalog);
    bool was_there = token_record_remove(catalog, token->name);
    if (was_there) {
        record(catalog, "revoke", token->name, NULL);
    }
    return catalog_commit(catalog, error) &&
           (was_there ||
            FAIL(error, "not_found", "there is no token named %s; `npuscope token list` shows them",
                 token->name));
}

static void print_time(int64_t ns)
{
    char text[32] = "never";
    time_t seconds = ns / NS_PER_SECOND;
    struct tm parts;
    if (ns != NO_VALUE && gmtime_r(&seconds, &parts)) {
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    }
    printf("%-22s", text);
}

static bool list(struct catalog *catalog, const struct token_record *unused, struct error *error)
{
    (void)unused;
    struct arena arena = {0};
    token_record_list tokens = {0};
    catalog_begin(catalog);
    token_record_list_all(catalog, &arena, &tokens);
    bool listed = catalog_commit(catalog, error);
    printf("%-8s%-9s%-22s%-22s%s\n", "ROLE", "STATE", "CREATED", "EXPIRES", "NAME");
    for (size_t i = 0; i < tokens.count; i++) {
        const struct token_record *token = &tokens.items[i];
        bool has_expired = token->expires_ns != NO_VALUE && token->expires_ns <= clock_epoch_ns();
        printf("%-8s%-9s", token_role_names[token->role], has_expired ? "expired" : "valid");
        print_time(token->created_ns);
        print_time(token->expires_ns);
        puts(token->name);
    }
    array_free(&tokens);
    arena_free(&arena);
    return listed;
}

typedef bool (*token_action)(struct catalog *catalog, const struct token_record *token,
                             struct error *error);

static bool choose_action(const char *verb, struct token_options *given, token_action *action,
                          struct error *error)
{
    if (strcmp(verb, "create") == 0) {
        *action = create;
        return check_name(given->token.name, error) &&
               read_role(given->role, &given->token.role, error) &&
               read_expiry(given->expires, &given->token, error);
    }
    if (strcmp(verb, "revoke") == 0) {
        *action = revoke_token;
        return check_name(given->token.name, error);
    }
    *action = list;
    return strcmp(verb, "list") == 0 ||
           FAIL(error, "usage", "token takes create, list or revoke, not \"%s\"", verb);
}

static int run_token(char **argv)
{
    const char *data = getenv("NPUSCOPE_DATA");
    struct token_options given = {.data = data && *data ? data : DEFAULT_DATA_FOLDER};
    const struct option options[] = {
        {"data", "DIR", "The server's data folder; also NPUSCOPE_DATA", .string = &given.data},
        {"name", "NAME", "Who it is for, as the log and the record of changes will show it",
         .string = &given.token.name},
        {"role", "ROLE", "viewer reads; editor also uploads, changes and deletes; admin does all",
         .string = &given.role},
        {"expires", "TIME", "How long it lasts, such as 90d or 12h; without this, until revoked",
         .string = &given.expires},
        {0},
    };
    word_list operands = {0};
    command_parse(&token_command, options, argv, &operands);
    const char *verb = operands.items[0];
    if (operands.count > 1) {
        given.token.name = operands.items[1];
    }
    array_free(&operands);

    struct error error;
    token_action action;
    if (!choose_action(verb, &given, &action, &error)) {
        log_line("%s; see `npuscope token --help`", error.message);
        return EXIT_USAGE;
    }
    struct catalog *catalog = NULL;
    bool is_done = service_open_catalog(given.data, action == create, &catalog, &error) &&
                   action(catalog, &given.token, &error);
    catalog_close(catalog);
    return is_done ? EXIT_SUCCESS : command_fail(&error);
}

const struct command token_command = {
    .name = "token",
    .operands = "create|list|revoke [NAME]",
    .summary = "Make, list or revoke the access tokens of a server that runs with --auth",
    .min_operands = 1,
    .max_operands = 2,
    .run = run_token,
};

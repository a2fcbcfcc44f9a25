/* token_record.h - who may use the server: tokens, and the browser sessions that were opened with
 * them. A secret is 256 random bits, and only its hash is kept. Nothing is cached, so a change made
 * by another process holds from the next request. */
#ifndef NPUSCOPE_CATALOG_TOKEN_RECORD_H
#define NPUSCOPE_CATALOG_TOKEN_RECORD_H

#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"
#include "npuscope/catalog/catalog.h"

/* Lets people and secret scanners recognise a token. */
#define SECRET_PREFIX "npuscope_"

enum {
    SECRET_BYTES = 32,
    SECRET_SIZE = sizeof SECRET_PREFIX + (size_t)2 * SECRET_BYTES, /* As text, with its NUL. */
    SESSION_SECONDS = 30 * 86400
};

/* Stored by name. Each may do all that those before it may. */
enum token_role {
    TOKEN_VIEWER,
    TOKEN_EDITOR,
    TOKEN_ADMIN,
    TOKEN_ROLE_COUNT
};

extern const char *const token_role_names[TOKEN_ROLE_COUNT];

struct token_record {
    const char *name;
    enum token_role role;
    int64_t created_ns;
    int64_t expires_ns; /* NO_VALUE for never. */
};

typedef ARRAY(struct token_record) token_record_list;

/* False if the name is taken. */
bool token_record_add(struct catalog *catalog, const struct token_record *token,
                      char secret[SECRET_SIZE]);

/* Also ends its sessions. False if there is none of that name. */
bool token_record_remove(struct catalog *catalog, const char *name);

/* By name, expired ones included. Strings go in `arena`. */
void token_record_list_all(struct catalog *catalog, struct arena *arena, token_record_list *tokens);

/* Both find only what has not expired. */
bool token_record_find(struct catalog *catalog, struct text secret, struct arena *arena,
                       struct token_record *token);
bool token_record_find_by_session(struct catalog *catalog, struct text secret, struct arena *arena,
                                  struct token_record *token);

/* A token keeps only its newest sessions. */
void session_record_add(struct catalog *catalog, const char *token_name, char secret[SECRET_SIZE]);
void session_record_remove(struct catalog *catalog, struct text secret);

#endif

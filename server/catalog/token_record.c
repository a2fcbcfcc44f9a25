#include "npuscope/catalog/token_record.h"

#include <sodium.h>

#include "npuscope/base/clock.h"
#include "statement.h"

enum {
    MAX_SESSIONS_OF_TOKEN = 1000
};

#define TOKEN_COLUMNS "name, role, created_ns, token.expires_ns"
#define TOKEN_IS_VALID "(token.expires_ns IS NULL OR token.expires_ns > ?2)"

const char *const token_role_names[TOKEN_ROLE_COUNT] = {
    [TOKEN_VIEWER] = "viewer",
    [TOKEN_EDITOR] = "editor",
    [TOKEN_ADMIN] = "admin",
};

struct hash {
    char hex[2 * crypto_hash_sha256_BYTES + 1];
};

/* A random secret needs no slow hash, and the time of a lookup by hash tells nothing about it. */
static struct hash hash_of(struct text secret)
{
    unsigned char bytes[crypto_hash_sha256_BYTES];
    struct hash hash;
    crypto_hash_sha256(bytes, (const unsigned char *)(secret.size ? secret.data : ""), secret.size);
    sodium_bin2hex(hash.hex, sizeof hash.hex, bytes, sizeof bytes);
    return hash;
}

static struct hash make_secret(char secret[SECRET_SIZE])
{
    unsigned char bytes[SECRET_BYTES];
    size_t prefix_size = sizeof SECRET_PREFIX - 1;
    randombytes_buf(bytes, sizeof bytes);
    memcpy(secret, SECRET_PREFIX, sizeof SECRET_PREFIX);
    sodium_bin2hex(secret + prefix_size, SECRET_SIZE - prefix_size, bytes, sizeof bytes);
    return hash_of(text_of(secret));
}

static bool read_token(struct catalog *catalog, struct row row, struct token_record *token)
{
    if (!statement_next(catalog, row.statement)) {
        return false;
    }
    token->name = row_text(&row);
    token->role = (enum token_role)number_max(row_choice(&row, token_role_names, TOKEN_ROLE_COUNT),
                                              TOKEN_VIEWER);
    token->created_ns = row_integer(&row);
    token->expires_ns = row_integer(&row);
    return true;
}

bool token_record_add(struct catalog *catalog, const struct token_record *token,
                      char secret[SECRET_SIZE])
{
    struct hash hash = make_secret(secret);
    return statement_next(
        catalog, statement_start(catalog,
                                 "INSERT INTO token (name, role, created_ns, expires_ns, hash)"
                                 " VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1",
                                 WITH(TEXT(token->name), TEXT(token_role_names[token->role]),
                                      INTEGER(token->created_ns), INTEGER(token->expires_ns),
                                      TEXT(hash.hex))));
}

bool token_record_remove(struct catalog *catalog, const char *name)
{
    return statement_next(
        catalog,
        statement_start(catalog, "DELETE FROM token WHERE name = ? RETURNING 1", WITH(TEXT(name))));
}

void token_record_list_all(struct catalog *catalog, struct arena *arena, token_record_list *tokens)
{
    struct row row = {
        statement_start(catalog, "SELECT " TOKEN_COLUMNS " FROM token ORDER BY name", NULL), arena};
    for (struct token_record token; read_token(catalog, row, &token);) {
        array_add(tokens, token);
    }
}

static bool find(struct catalog *catalog, const char *sql, struct text secret, struct arena *arena,
                 struct token_record *token)
{
    struct hash hash = hash_of(secret);
    int64_t now_ns = clock_epoch_ns();
    struct row row = {statement_start(catalog, sql, WITH(TEXT(hash.hex), INTEGER(now_ns))), arena};
    return read_token(catalog, row, token);
}

bool token_record_find(struct catalog *catalog, struct text secret, struct arena *arena,
                       struct token_record *token)
{
    return find(catalog, "SELECT " TOKEN_COLUMNS " FROM token WHERE hash = ?1 AND " TOKEN_IS_VALID,
                secret, arena, token);
}

bool token_record_find_by_session(struct catalog *catalog, struct text secret, struct arena *arena,
                                  struct token_record *token)
{
    return find(catalog,
                "SELECT " TOKEN_COLUMNS " FROM session JOIN token ON token.name = session.token"
                " WHERE session.hash = ?1 AND session.expires_ns > ?2 AND " TOKEN_IS_VALID,
                secret, arena, token);
}

void session_record_add(struct catalog *catalog, const char *token_name, char secret[SECRET_SIZE])
{
    struct hash hash = make_secret(secret);
    statement_run(catalog, "INSERT INTO session (hash, token, expires_ns) VALUES (?, ?, ?)",
                  WITH(TEXT(hash.hex), TEXT(token_name),
                       INTEGER(clock_epoch_ns() + SESSION_SECONDS * NS_PER_SECOND)));
    statement_run(catalog,
                  "DELETE FROM session WHERE hash IN (SELECT hash FROM session WHERE token = ?"
                  " ORDER BY expires_ns DESC LIMIT -1 OFFSET ?)",
                  WITH(TEXT(token_name), INTEGER(MAX_SESSIONS_OF_TOKEN)));
}

void session_record_remove(struct catalog *catalog, struct text secret)
{
    struct hash hash = hash_of(secret);
    statement_run(catalog, "DELETE FROM session WHERE hash = ?", WITH(TEXT(hash.hex)));
}

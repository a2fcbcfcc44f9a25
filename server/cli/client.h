/* client.h - talks to an npuscope server for the commands, over one connection that is kept open.
 * So that the token goes only where the user sent it, it follows no redirect, and reaches this
 * machine through no proxy. A client belongs to one thread; make all of them before those threads
 * start. */
#ifndef NPUSCOPE_CLI_CLIENT_H
#define NPUSCOPE_CLI_CLIENT_H

#include "npuscope/base/json_tree.h"

struct client;

struct client_request {
    const char *method;       /* NULL means GET. */
    const char *path;         /* Below /api/v1, with its query. */
    const char *content_type; /* Of `body`. NULL means JSON. */
    const char *header;       /* One more, as "Name: value". May be NULL. */
    struct text body;
};

/* `server` is the viewer's address, with any path prefix. `ca_file` may be NULL; the token is read
 * from NPUSCOPE_TOKEN, and that of a proxy with a sign-in from NPUSCOPE_PROXY_AUTHORIZATION. Fails
 * with `usage`, and connects only when it first sends. */
MUST_CHECK bool client_new(const char *server, const char *ca_file, struct client **client,
                           struct error *error);
void client_free(struct client *client);

/* The viewer's address, with no slash at its end and no user name or password. */
const char *client_address(const struct client *client);

/* Both add to a path, with percent escapes: one segment, or "?name=value" (later "&name=value"). */
void client_add_escaped(struct buffer *path, const char *value);
void client_add_query(struct buffer *path, const char *name, const char *value);

/* Succeeds on a 2xx status. `reply`, unless it is NULL, then holds the JSON body; release it with
 * json_tree_free(), also after a failure. The error has the code and detail of the server's
 * problem, or is one of
 *   `unreachable`: the connection failed or a proxy gave 502 to 504, so trying again may help;
 *   `tls_failed`: the server's certificate could not be trusted;
 *   `bad_reply`: what answered is not npuscope. */
MUST_CHECK bool client_send(struct client *client, const struct client_request *request,
                            struct json_tree *reply, struct error *error);

/* The same, but asks again while the run is being analysed. */
MUST_CHECK bool client_send_when_ready(struct client *client, const struct client_request *request,
                                       int64_t wait_seconds, struct json_tree *reply,
                                       struct error *error);

#endif

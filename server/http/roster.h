/* roster.h - the open connections, and which of them are closed for keeping the server waiting.
 *
 * A connection is either being served or waiting for its client. Only waiting counts against it,
 * so no handler is ever cut off. Each wait has a moment at which the client falls behind, which
 * the bytes of an upload or a reply push back. One that is behind gives up its place as soon as
 * another client needs it, and is closed anyway after --idle-seconds. Addresses play no part,
 * since behind a proxy all clients share one.
 *
 * Thread-safe. Making room and the periodic sweep cost O(connections), and the rest O(1). */
#ifndef NPUSCOPE_HTTP_ROSTER_H
#define NPUSCOPE_HTTP_ROSTER_H

#include "npuscope/base/buffer.h"
#include "npuscope/http/server.h"

struct roster;
struct connection;

/* What a connection is waiting for. */
enum wait {
    WAIT_HEADERS, /* Also the TLS handshake, and the rest between requests. */
    WAIT_BODY,    /* A small or refused one, which anyone may send: its bytes buy no time. */
    WAIT_UPLOAD,
    WAIT_READING, /* For the client to read the reply. */
    WAIT_COUNT
};

MUST_CHECK bool roster_start(const struct http_options *options, struct roster **roster,
                             struct error *error);

/* From now on roster_make_room() fails at once. Both accept NULL. */
void roster_stop(struct roster *roster);
void roster_free(struct roster *roster);

/* Blocks until one more connection fits, closing one that is behind if that is what it takes. */
bool roster_make_room(struct roster *roster);

/* The socket must stay open until roster_remove(). The connection starts in WAIT_HEADERS. */
struct connection *roster_add(struct roster *roster, int socket);
void roster_remove(struct connection *connection);

void roster_write_metrics(struct roster *roster, struct buffer *out);

/* Stops the client's clock. False if the connection has been cut, and should do no more work. */
bool connection_serve(struct connection *connection);

/* Starts the clock again, after `moved_bytes` of a body have come or gone. WAIT_HEADERS, or another
 * wait than the last, starts afresh. */
void connection_wait(struct connection *connection, enum wait wait, size_t moved_bytes);

/* Whether it has had its turn while others want a place, and so should end with this reply. */
bool connection_should_yield(const struct connection *connection);

#endif

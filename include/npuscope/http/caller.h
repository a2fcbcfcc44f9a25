/* caller.h - who made a request. */
#ifndef NPUSCOPE_HTTP_CALLER_H
#define NPUSCOPE_HTTP_CALLER_H

#include "npuscope/base/text.h"
#include "npuscope/http/route.h"

struct caller {
    const char *address; /* Of the connection: behind a proxy, the proxy's. */
    const char *name;    /* The token's or the user's; NULL without one. */
    enum access access;  /* The strictest routes that it may use. */
    bool is_from_proxy;  /* A sign-in proxy has named the user. */
};

struct caller *request_caller(struct request *request);

/* Whether the server runs with --auth. */
bool request_needs_token(const struct request *request);

/* Carries the token where a proxy needs the Authorization header for its own sign-in. */
#define TOKEN_HEADER "Npuscope-Token"

/* As they were sent, unchecked; empty if they were not. */
struct text request_bearer_token(const struct request *request);
struct text request_session(struct request *request);

/* Sets the cookie that request_session() reads; 0 seconds removes it. */
void reply_session(struct request *request, const char *secret, int seconds);

/* Counts a wrong token against the caller's address, and fails with `bad_token` or, once there
 * have been too many, with `too_many_attempts`. */
bool request_refuse_token(struct request *request, struct error *error);

#endif

/* Decides who a request is from, and whether its route is open to them. One lookup a request. */
#include "gate.h"

#include "kit.h"
#include "npuscope/api/api.h"
#include "npuscope/jobs/service.h"

static const enum access access_of_role[TOKEN_ROLE_COUNT] = {
    [TOKEN_VIEWER] = ACCESS_VIEWER,
    [TOKEN_EDITOR] = ACCESS_EDITOR,
    [TOKEN_ADMIN] = ACCESS_ADMIN,
};

typedef bool (*token_finder)(struct catalog *catalog, struct text secret, struct arena *arena,
                             struct token_record *token);

/* Leaves the caller with no name if the secret is not valid. */
static bool identify(struct request *request, token_finder find, struct text secret,
                     struct error *error)
{
    struct catalog *catalog = service_reader(request_context(request));
    struct caller *caller = request_caller(request);
    struct token_record token;
    catalog_begin(catalog);
    bool is_valid = find(catalog, secret, request_arena(request), &token);
    caller->name = is_valid ? token.name : NULL;
    caller->access = is_valid ? access_of_role[token.role] : ACCESS_PUBLIC;
    return catalog_commit(catalog, error);
}

bool gate_accept_token(struct request *request, struct text secret, struct error *error)
{
    return identify(request, token_record_find, secret, error) &&
           (request_caller(request)->name || request_refuse_token(request, error));
}

/* A browser sends a cookie unasked, also for a page on another port or subdomain, which SameSite
 * lets through. It names that page in `Origin` for every method but GET, and the HTTP layer has
 * refused foreign ones; what is left is to insist on the header. */
static bool check_origin(struct request *request, const struct route *route, struct error *error)
{
    return !request_caller(request)->name || strcmp(route->method, "GET") == 0 ||
           !request_header(request, "Cookie") || request_header(request, "Origin") ||
           FAIL(error, "foreign_origin",
                "a change made with the session cookie needs an Origin header; from a program, "
                "send the token as `Authorization: Bearer TOKEN`");
}

/* Where a sign-in proxy names the user, a bearer token is the proxy's own business. */
bool api_identify(struct request *request, const struct route *route, struct error *error)
{
    if (!request_header(request, TOKEN_HEADER) && !sign_in_identify(request, error)) {
        return false;
    }
    if (request_caller(request)->is_from_proxy) {
        return check_origin(request, route, error);
    }
    struct text token = request_bearer_token(request);
    if (token.size > 0) {
        return gate_accept_token(request, token, error);
    }
    struct text secret = request_session(request);
    return (secret.size == 0 || identify(request, token_record_find_by_session, secret, error)) &&
           check_origin(request, route, error);
}

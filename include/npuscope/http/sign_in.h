/* sign_in.h - takes the word of a company's sign-in proxy for who a request is from. */
#ifndef NPUSCOPE_HTTP_SIGN_IN_H
#define NPUSCOPE_HTTP_SIGN_IN_H

#include <stddef.h>

#include "npuscope/http/route.h"

struct sign_in_options {
    const char *const *proxies; /* ADDRESS or ADDRESS/BITS. With none, it is off. */
    size_t proxy_count;
    const char *const *roles; /* GROUP=ROLE; the group * is everyone whom the proxy lets through. */
    size_t role_count;
    const char *user_header;
    const char *groups_header;
};

/* Fails with `bad_setting`. */
MUST_CHECK bool sign_in_check(const struct sign_in_options *options, struct error *error);

/* Fills request_caller() if the request comes from a named proxy that names a user. A user whose
 * groups give no role gets a name and ACCESS_PUBLIC. */
MUST_CHECK bool sign_in_identify(struct request *request, struct error *error);

#endif

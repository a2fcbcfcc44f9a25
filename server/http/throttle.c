/* Limits how often an address may present a wrong token. The table has a fixed size: addresses
 * that share a slot share its allowance, which costs them nothing while their tokens are right. */
#include <inttypes.h>

#include "npuscope/base/clock.h"
#include "request_private.h"

enum {
    ATTEMPTS_PER_MINUTE = 10
};

#define MINUTE_NS (60 * NS_PER_SECOND)

/* Gives the seconds to wait, or 0 having used up one attempt. */
static int64_t take_attempt(struct throttle *throttle, const char *address)
{
    int64_t now_ns = clock_steady_ns();
    pthread_mutex_lock(&throttle->lock);
    int64_t *clear_ns = &throttle->clear_ns[text_hash(text_of(address)) % THROTTLE_SLOTS];
    int64_t next_ns = number_max(*clear_ns, now_ns) + MINUTE_NS / ATTEMPTS_PER_MINUTE;
    int64_t excess_ns = next_ns - now_ns - MINUTE_NS;
    if (excess_ns <= 0) {
        *clear_ns = next_ns;
    }
    pthread_mutex_unlock(&throttle->lock);
    return excess_ns <= 0 ? 0 : excess_ns / NS_PER_SECOND + 1;
}

bool request_refuse_token(struct request *request, struct error *error)
{
    int64_t seconds = take_attempt(&request->server->throttle, request->caller.address);
    if (seconds == 0) {
        return FAIL(error, "bad_token",
                    "this token is wrong, has expired or was revoked; whoever runs the server can "
                    "make another with `npuscope token create`");
    }
    reply_header(request, "Retry-After", arena_format(&request->arena, "%" PRId64, seconds));
    return FAIL(error, "too_many_attempts",
                "too many wrong tokens have come from this address; check yours, and try again in "
                "%" PRId64 " s",
                seconds);
}

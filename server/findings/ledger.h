/* ledger.h - the time that findings have accounted for, so that none is promised twice.
 *
 * Rules run tier by tier, and see only what the tiers before their own have claimed. So the order
 * of the rules within a tier cannot change what they find. Each call costs O(1). */
#ifndef NPUSCOPE_FINDINGS_LEDGER_H
#define NPUSCOPE_FINDINGS_LEDGER_H

#include <stdint.h>

#include "npuscope/base/array.h"

/* Who has the better right to a stretch of time: a cause comes before its symptoms. */
enum tier {
    TIER_STALL, /* The whole job stood still. */
    TIER_ROOT,  /* A bad link or uneven experts, which make sound ranks and transfers look slow. */
    TIER_FAULT, /* One part of the job holds the others up. */
    TIER_HABIT, /* Calls that keep the host busy, and have a remedy of their own. */
    TIER_CAUSE, /* What else a job with no fault could do better. */
    TIER_REST,  /* Time that is reported only as far as nothing above explains it. */
    TIER_COUNT
};

/* Where the impact of a finding lies in the steps of the ranks that it holds up. */
enum shows_as {
    AS_ITSELF,
    AS_COMMUNICATION
};

/* The kinds of time of one capture. */
enum account {
    ACCOUNT_COMPUTING,
    ACCOUNT_IDLE,
    ACCOUNT_HOST, /* The part of that which waits for operators and Python. */
    ACCOUNT_TRANSFERS,
    ACCOUNT_COUNT
};

/* A claim to all that an account holds. */
#define WHOLE_ACCOUNT INT64_MAX

struct finding;

struct claim {
    uint32_t capture; /* An index into the run's captures. */
    enum account account;
    int64_t ns;
    struct finding *finding; /* For later rules to add to; or NULL. */
};

struct ledger {
    /* The impacts of the findings of closed tiers. */
    int64_t stalls_ns;        /* Of TIER_STALL. */
    int64_t faults_ns;        /* Up to TIER_FAULT, so with the stalls. */
    int64_t communication_ns; /* Of those that show as communication. */

    /* Private. */
    size_t capture_count;
    struct claim *settled; /* The sum for each capture and account. */
    ARRAY(struct claim) pending;
};

struct ledger ledger_new(size_t capture_count);
void ledger_free(struct ledger *ledger);

/* It counts from the next tier on. */
void ledger_claim(struct ledger *ledger, struct claim claim);

/* What earlier tiers have claimed of an account, and the first finding that did. */
struct claim ledger_claimed(const struct ledger *ledger, uint32_t capture, enum account account);

/* What their claims leave of `ns` in that account; at least 0. */
int64_t ledger_left_ns(const struct ledger *ledger, uint32_t capture, enum account account,
                       int64_t ns);

/* When the rules of a tier have run: books the impact of each of their findings, then closes it. */
void ledger_book(struct ledger *ledger, enum tier tier, enum shows_as shows_as, int64_t impact_ns);
void ledger_close_tier(struct ledger *ledger);

#endif

#include "ledger.h"

#include <assert.h>

#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"

struct ledger ledger_new(size_t capture_count)
{
    return (struct ledger){
        .capture_count = capture_count,
        .settled = bulk_new(capture_count * ACCOUNT_COUNT, sizeof(struct claim)),
    };
}

void ledger_free(struct ledger *ledger)
{
    bulk_free(ledger->settled);
    array_free(&ledger->pending);
}

static struct claim *sum_of(const struct ledger *ledger, uint32_t capture, enum account account)
{
    assert(capture < ledger->capture_count);
    return &ledger->settled[(size_t)capture * ACCOUNT_COUNT + account];
}

void ledger_claim(struct ledger *ledger, struct claim claim)
{
    assert(claim.ns >= 0);
    array_add(&ledger->pending, claim);
}

struct claim ledger_claimed(const struct ledger *ledger, uint32_t capture, enum account account)
{
    const struct claim *sum = sum_of(ledger, capture, account);
    return (struct claim){capture, account, sum->ns, sum->finding};
}

int64_t ledger_left_ns(const struct ledger *ledger, uint32_t capture, enum account account,
                       int64_t ns)
{
    int64_t claimed_ns = sum_of(ledger, capture, account)->ns;
    return ns > claimed_ns ? ns - claimed_ns : 0;
}

void ledger_book(struct ledger *ledger, enum tier tier, enum shows_as shows_as, int64_t impact_ns)
{
    if (tier == TIER_STALL) {
        ledger->stalls_ns = number_add(ledger->stalls_ns, impact_ns);
    }
    if (tier <= TIER_FAULT) {
        ledger->faults_ns = number_add(ledger->faults_ns, impact_ns);
    }
    if (shows_as == AS_COMMUNICATION) {
        ledger->communication_ns = number_add(ledger->communication_ns, impact_ns);
    }
}

void ledger_close_tier(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->pending.count; i++) {
        const struct claim *claim = &ledger->pending.items[i];
        struct claim *sum = sum_of(ledger, claim->capture, claim->account);
        sum->ns = number_add(sum->ns, claim->ns);
        sum->finding = sum->finding ? sum->finding : claim->finding;
    }
    ledger->pending.count = 0;
}

/* Runs every set of rules over a run, and sums up what they found. */
#include "finding_rules.h"
#include "npuscope/report/report.h"

struct verdict {
    int64_t profiled_ns;
    uint32_t sentences[LANGUAGE_COUNT];
};

static const struct table verdict_table = {"verdict", sizeof(struct verdict)};

void findings_build(struct run *run, const struct analysis_settings *settings)
{
    struct findings findings = {.run = run, .settings = settings};
    findings.claims = arena_new(&findings.arena, run->captures.count + 1, 1);
    cluster_rules_apply(&findings);
    findings_publish(&findings);
    store_append(run->store, &verdict_table, &(struct verdict){findings.profiled_ns});
    arena_free(&findings.arena);
}

static struct verdict verdict_of(const struct run *run)
{
    size_t count;
    const struct verdict *verdict = store_rows(run->store, &verdict_table, &count);
    return count ? *verdict : (struct verdict){0};
}

const char *findings_verdict(const struct run *run, enum language language)
{
    return store_string(run->store, verdict_of(run).sentences[language]);
}

int64_t findings_profiled_ns(const struct run *run)
{
    return verdict_of(run).profiled_ns;
}

/* findings.h - the conclusions about a run, as findings_build() leaves them in its store. */
#ifndef NPUSCOPE_FINDINGS_FINDINGS_H
#define NPUSCOPE_FINDINGS_FINDINGS_H

#include "npuscope/analysis/settings.h"
#include "npuscope/base/phrase.h"
#include "npuscope/model/run.h"

enum severity {
    SEVERITY_BY_IMPACT, /* Only while a finding is drafted. */
    SEVERITY_INFO,
    SEVERITY_LOW,
    SEVERITY_MEDIUM,
    SEVERITY_HIGH,
    SEVERITY_CRITICAL, /* The job does not run to its end. */
    SEVERITY_COUNT
};

extern const char *const severity_names[SEVERITY_COUNT];

/* Strings are ids of the run's store; `subject` and `evidence` hold JSON. */
struct finding_row {
    int64_t impact_ns;
    int64_t replayed_ns;
    double impact_ratio;
    int64_t per_step_ns;
    uint32_t code;
    uint32_t title;
    uint32_t detail;
    uint32_t action;
    uint32_t caution;
    uint32_t subject;
    uint32_t evidence;
    uint32_t changes;
    uint8_t severity;
};

/* The same findings in each language: the critical ones, then by gain. */
extern const struct table finding_tables[LANGUAGE_COUNT];

struct plan_item {
    int64_t predicted_ns;
    int64_t predicted_steps_ns;
    int64_t saving_ns;
    uint32_t code;
    uint32_t subject;
    uint32_t title;
    uint32_t action;
    uint32_t changes;
    bool is_ideal;
};

extern const struct table plan_tables[LANGUAGE_COUNT];

enum verdict_part {
    VERDICT_DIAGNOSIS, /* What costs most, in one sentence. */
    VERDICT_JOB,       /* What the job is, in another; empty if the run does not tell. */
    VERDICT_WHOLE,     /* The first, and for a language model the second too. */
    VERDICT_PART_COUNT
};

const char *findings_verdict(const struct run *run, enum verdict_part part, enum language language);

/* The wall-clock time that impacts are a share of. */
int64_t findings_profiled_ns(const struct run *run);

/* The same over its steps, as `per_step_ns` is; NO_VALUE with no such time. */
int64_t findings_mean_step_ns(const struct run *run);

void findings_build(struct run *run, const struct analysis_settings *settings);

#endif

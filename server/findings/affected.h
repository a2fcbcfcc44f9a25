/* affected.h - the captures on which one cause shows, which together make one finding. Ranks wait
 * for each other, so the job loses what the worst of them loses, not the sum. */
#ifndef NPUSCOPE_FINDINGS_AFFECTED_H
#define NPUSCOPE_FINDINGS_AFFECTED_H

#include "finding.h"

/* A zeroed one is empty. */
struct affected {
    ARRAY(uint32_t) captures;
    uint32_t worst;
    int64_t worst_amount;
};

/* Captures come in the run's order. Returns whether this one is the worst so far. */
bool affected_add(struct affected *affected, uint32_t capture, int64_t amount);

/* Drafts the finding, with `ranks` and the worst `capture` in its subject, and releases the list.
 * Ends the detail with where it was seen, and sets {worst} to a phrase such as "rank 3". */
struct finding *affected_draft(struct affected *affected, struct findings *findings,
                               enum finding_code code, int64_t impact_ns);

/* One cause on one capture. Those with the same key make one finding. */
struct occurrence {
    uint64_t key;
    int64_t lost_ns;
    uint32_t capture;
    uint32_t row; /* For the rule. */
};

typedef ARRAY(struct occurrence) occurrence_list;

/* Keeps it if it is worthwhile. Its loss is a sum over the capture's devices. */
void affected_note(const struct findings *findings, occurrence_list *list,
                   struct occurrence occurrence);

typedef void (*occurrence_describer)(struct finding *finding, const struct capture *capture,
                                     const struct occurrence *worst);

/* Drafts a finding for each of the `max_count` costliest keys, and releases the list. */
void affected_draft_each(struct findings *findings, occurrence_list *list, enum finding_code code,
                         size_t max_count, occurrence_describer describe);

/* Sets {worst} alone. */
void affected_set_worst(struct finding *finding, uint32_t capture);

/* Adds evidence that selects one slice, if there is one. */
void affected_show_slice(struct finding *finding, uint32_t capture, uint32_t slice,
                         const char *english, const char *chinese);

/* Adds evidence that opens one of a capture's tables. */
void affected_show_table(struct finding *finding, uint32_t capture, enum evidence_kind kind);

/* The devices of a capture work side by side too: its sums are divided by this. At least 1. */
int64_t affected_device_count(const struct capture *capture);

#endif

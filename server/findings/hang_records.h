/* hang_records.h - the finding that flight records give. */
#ifndef NPUSCOPE_FINDINGS_HANG_RECORDS_H
#define NPUSCOPE_FINDINGS_HANG_RECORDS_H

#include "finding.h"
#include "npuscope/artifact/hang.h"

/* Drafts `hung_job` or `collective_mismatch`, for any verdict but HANG_NONE. */
struct finding *hang_records_draft(struct findings *findings, const struct hang *hang,
                                   int64_t impact_ns);

#endif

/* finding_text.h - fills in the sentences of a finding. */
#ifndef NPUSCOPE_FINDINGS_FINDING_TEXT_H
#define NPUSCOPE_FINDINGS_FINDING_TEXT_H

#include "finding.h"

/* Adds `sentence` to `out` with each {name} replaced. One with no value is left as it stands. */
void finding_expand(const struct finding *finding, enum language language, const char *sentence,
                    struct buffer *out);

#endif

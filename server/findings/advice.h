/* advice.h - the remedy that fits a cause, a device and a framework. Every switch that depends on
 * either of the last two is named in advice_list.def, so none is offered where it does not exist.
 */
#ifndef NPUSCOPE_FINDINGS_ADVICE_H
#define NPUSCOPE_FINDINGS_ADVICE_H

#include "finding.h"

/* Adds the most specific remedy for `code` to the action, and its caution; nothing if there is
 * none for that capture's job. `variant` is "" where the code has only one. */
void advice_give(struct finding *finding, uint32_t capture, enum finding_code code,
                 const char *variant);

#endif

/* fix.h - a finding's remedy as changes to the job (analysis/changes.h), and what a replay says
 * that they gain.
 *
 *     struct json_writer *change = fix_add(finding, "kernels");
 *     json_write_string(change, "phase", "recomputation");
 *     fix_scale(finding, 0); */
#ifndef NPUSCOPE_FINDINGS_FIX_H
#define NPUSCOPE_FINDINGS_FIX_H

#include "finding.h"

/* Opens a change, for its selectors. Each function below closes it with an action. */
struct json_writer *fix_add(struct finding *finding, const char *target);

void fix_scale(struct finding *finding, double factor);
void fix_do(struct finding *finding, const char *action); /* One that is only ever true. */

/* Scales what is selected so that, on that capture, it loses `saved_ns`. */
void fix_save(struct finding *finding, uint32_t capture, int64_t saved_ns);
void fix_close(struct finding *finding); /* The caller has written the action. */

/* Narrows the open change to the rank of a capture. */
void fix_on_rank(struct finding *finding, uint32_t capture);

/* Before any rule runs: builds the graph, and stores its critical path. */
void fixes_start(struct findings *findings);

/* When all rules have run: replays each fix, and stores the plan. */
void fixes_replay(struct findings *findings);

#endif

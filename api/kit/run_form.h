/* run_form.h - a run as clients write and read it, for the resources that make or change one. */
#ifndef NPUSCOPE_API_RUN_FORM_H
#define NPUSCOPE_API_RUN_FORM_H

#include "npuscope/base/json_tree.h"
#include "npuscope/jobs/service.h"

struct request;

/* Each checks what it finds and sets those members of `draft`, for as long as the request lasts. */

/* From `name`, `label=key=value`, `soc` and `set=name=value`. */
MUST_CHECK bool draft_from_query(struct request *request, struct run_draft *draft,
                                 struct error *error);

/* From `name`, `labels`, `kept`, `soc` and `settings`. Keys other than `allowed`, which ends with
 * NULL, are refused. `body` may be NULL. */
MUST_CHECK bool draft_from_body(struct request *request, const struct json_node *body,
                                const char *const *allowed, struct run_draft *draft,
                                struct error *error);

/* From an object of settings, in which null restores a default. */
MUST_CHECK bool draft_from_settings(struct request *request, const struct json_node *settings,
                                    struct run_draft *draft, struct error *error);

/* Whether it has each `label` of the query: KEY=VALUE, or a KEY with any value. */
bool run_has_labels(const struct run_record *record, const struct request *request);

/* Whether its name, a baseline's, or a label written as KEY=VALUE holds `search`, in any case. */
bool run_mentions(const struct run_record *record, const char *search);

/* Writes the run as members of an open object. */
void run_write_members(const struct run_record *record, struct json_writer *json);

/* Answers for a run whose build has just been queued: 202, or if `waits`, 201 when it is ready and
 * 422 when the build has failed. */
MUST_CHECK bool reply_queued_run(struct request *request, const char *id, bool waits,
                                 struct error *error);

#endif

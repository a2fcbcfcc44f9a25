/* organise.h - the baselines and notes of a service. Strings go in `arena`. */
#ifndef NPUSCOPE_JOBS_ORGANISE_H
#define NPUSCOPE_JOBS_ORGANISE_H

#include "npuscope/catalog/baseline_record.h"
#include "npuscope/catalog/note_record.h"
#include "npuscope/jobs/service.h"

/* The id of the run that `name`, a baseline's, stands for; anything else is given back as it is. */
MUST_CHECK bool baselines_resolve(struct service *service, const char *name, struct arena *arena,
                                  const char **id, struct error *error);

MUST_CHECK bool baselines_find(struct service *service, const char *name, struct arena *arena,
                               struct baseline_record *record, struct error *error);
MUST_CHECK bool baselines_list(struct service *service, struct arena *arena,
                               baseline_record_list *records, struct error *error);

struct baseline_change {
    const char *name;
    const char *run;
    bool allows_incomplete;
    struct precondition precondition; /* Of a `struct baseline_record`. */
};

/* Fails with `bad_parameter` for an unfit name, and `not_ready` for a run with no revision. Unless
 * that is allowed, fails with `run_incomplete` if the results do not cover the whole profile. */
MUST_CHECK bool baselines_set(struct service *service, const struct baseline_change *change,
                              struct error *error);
MUST_CHECK bool baselines_remove(struct service *service, const char *name,
                                 struct precondition precondition, struct error *error);

MUST_CHECK bool notes_list(struct service *service, const char *run, struct arena *arena,
                           note_record_list *records, struct error *error);

/* Both read `*note` as note_record.h says, and replace it by what is then stored. */
MUST_CHECK bool notes_add(struct service *service, struct note_record *note, struct arena *arena,
                          struct error *error);
MUST_CHECK bool notes_edit(struct service *service, struct note_record *note,
                           struct precondition precondition, struct arena *arena,
                           struct error *error);
MUST_CHECK bool notes_remove(struct service *service, const char *run, int64_t id,
                             struct precondition precondition, struct error *error);

#endif

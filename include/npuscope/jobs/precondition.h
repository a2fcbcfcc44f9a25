/* precondition.h - what a caller takes to be so when it asks for a change. */
#ifndef NPUSCOPE_JOBS_PRECONDITION_H
#define NPUSCOPE_JOBS_PRECONDITION_H

#include "npuscope/base/error.h"

/* The service tests it against the record that is about to change, or NULL if the change would make
 * that record. No other change can come between the test and this one. */
struct precondition {
    bool (*test)(const void *context, const void *record, struct error *error); /* May be NULL. */
    const void *context;
};

MUST_CHECK static inline bool precondition_holds(struct precondition precondition,
                                                 const void *record, struct error *error)
{
    return !precondition.test || precondition.test(precondition.context, record, error);
}

#endif

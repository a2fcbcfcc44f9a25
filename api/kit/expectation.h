/* expectation.h - `if`, with which a client keeps its change from undoing one that it has not seen.
 *
 * It is a JSON object with some members of the resource, as the client last read them. An object in
 * it is compared key by key, and null stands for a key, or a resource, that is not there. So two
 * changes to different members never stand in each other's way, as they would with a version. */
#ifndef NPUSCOPE_API_EXPECTATION_H
#define NPUSCOPE_API_EXPECTATION_H

#include "npuscope/base/json_writer.h"
#include "npuscope/jobs/precondition.h"

struct request;

/* Writes a record as GET gives it, as members of an open object. */
typedef void (*members_writer)(const void *record, struct json_writer *json);

/* Reads `if` from the body or the query. `*precondition` lasts as long as the request, and fails
 * with `stale`, naming the member that differs. Without an `if`, it always holds. */
MUST_CHECK bool expectation_read(struct request *request, members_writer write,
                                 struct precondition *precondition, struct error *error);

#endif

/* query_reply.h - answers with the result of a query that runs in a process of its own. */
#ifndef NPUSCOPE_API_QUERY_REPLY_H
#define NPUSCOPE_API_QUERY_REPLY_H

#include "kit.h"
#include "npuscope/jobs/query.h"

MUST_CHECK bool reply_query(struct request *request, const char *run_id, enum query_kind kind,
                            struct text statement, struct error *error);

#endif

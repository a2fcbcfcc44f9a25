/* gate.h - between tokens and requests. */
#ifndef NPUSCOPE_API_GATE_H
#define NPUSCOPE_API_GATE_H

#include "npuscope/catalog/token_record.h"
#include "npuscope/http/caller.h"

/* Makes the token's holder the request's caller. Fails as request_refuse_token() does. */
MUST_CHECK bool gate_accept_token(struct request *request, struct text secret, struct error *error);

#endif

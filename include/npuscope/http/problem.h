/* problem.h - errors as application/problem+json (RFC 9457). */
#ifndef NPUSCOPE_HTTP_PROBLEM_H
#define NPUSCOPE_HTTP_PROBLEM_H

#include "npuscope/base/json_writer.h"

struct request;

unsigned problem_status(const struct error *error);

/* Replaces the reply by the error, with the status of its code. */
void problem_reply(struct request *request, const struct error *error);

/* The same with any status, leaving the object open for further members. */
struct json_writer *problem_open(struct request *request, unsigned status, const char *code,
                                 const char *detail);

#endif

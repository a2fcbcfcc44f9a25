/* metric.h - the text format of Prometheus. */
#ifndef NPUSCOPE_HTTP_METRIC_H
#define NPUSCOPE_HTTP_METRIC_H

#include "npuscope/base/buffer.h"

struct request;

#define CONTENT_METRICS "text/plain; version=0.0.4; charset=utf-8"

/* The lines that come before a metric's samples. */
void metric_describe(struct buffer *out, const char *name, const char *type, const char *help);

/* The metrics of the HTTP server that `request` came to. */
void metric_write_traffic(struct buffer *out, const struct request *request);

#endif

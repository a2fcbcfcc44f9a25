/* What the server tells of the requests that it has served: log lines and Prometheus metrics.
 * Neither holds a header, a query or a body. Series are keyed by route, never by anything that a
 * client chooses, so their number is bounded. */
#include <inttypes.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/log.h"
#include "request_private.h"

static const int64_t bucket_ms[DURATION_BUCKETS] = {5, 25, 100, 250, 1000, 5000, 30000};

static struct series *find_series(struct traffic *traffic, const struct route *route,
                                  unsigned status)
{
    for (size_t i = 0; i < traffic->series.count; i++) {
        if (traffic->series.items[i].route == route && traffic->series.items[i].status == status) {
            return &traffic->series.items[i];
        }
    }
    array_add(&traffic->series, (struct series){route, status});
    return &traffic->series.items[traffic->series.count - 1];
}

static bool should_log(const struct request *request)
{
    /* Reading is the bulk of the traffic, and so are the pieces of an upload, which are PUT. */
    bool is_notable = request->sent_status >= 400 || request->sent_status == 0 ||
                      (request->route && strcmp(request->route->method, "GET") != 0 &&
                       !(request->route->begin && strcmp(request->route->method, "PUT") == 0));
    return request->options->logged == LOGGED_ALL ||
           (request->options->logged == LOGGED_NOTABLE && is_notable);
}

void traffic_begin(struct request *request)
{
    request->server->traffic.open_requests++;
    request->started_ns = clock_steady_ns();
}

/* The proxy answers for itself, and keeps quiet about the cause. Its user started this server in a
 * terminal, so the log is the one place to tell them. */
static void note_jupyter_limit(const struct request *request)
{
    enum {
        JUPYTER_MAX_REPLY_BYTES = 100 << 20
    };
    if (request->reply.total_bytes > JUPYTER_MAX_REPLY_BYTES &&
        request_header(request, "X-ProxyContextPath")) {
        log_line("jupyter-server-proxy drops a reply of over 100 MiB unless its limit was raised; "
                 "if this download failed, fetch it from %s with curl in a terminal of the lab",
                 http_origin(request->server));
    }
}

void traffic_end(const struct request *request)
{
    struct traffic *traffic = &request->server->traffic;
    int64_t duration_ns = clock_steady_ns() - request->started_ns;
    pthread_mutex_lock(&traffic->lock);
    struct series *series = find_series(traffic, request->route, request->sent_status);
    series->count++;
    series->total_ns += duration_ns;
    for (size_t i = 0; i < DURATION_BUCKETS; i++) {
        series->within[i] += duration_ns <= bucket_ms[i] * 1000000;
    }
    pthread_mutex_unlock(&traffic->lock);
    traffic->open_requests--;
    note_jupyter_limit(request);

    if (should_log(request)) {
        /* A path that leads nowhere may be a token that was pasted in the wrong place. */
        bool is_known =
            request->route && request->sent_status != 401 && request->sent_status != 404;
        const char *unknown = request->route ? request->route->pattern : "-";
        char *who = memory_copy_string(request->caller.name ? request->caller.name : "-");
        for (char *space = who; (space = strchr(space, ' '));) {
            *space = '+'; /* A name is one word of the line. */
        }
        log_line("address=%s who=%s method=%.20s status=%u ms=%.1f code=%s path=%.500s",
                 request->caller.address, who, request->method, request->sent_status,
                 (double)duration_ns / 1e6, request->has_failed ? request->error.code : "-",
                 is_known ? request->path : unknown);
        free(who);
    }
}

#define DURATION "npuscope_http_request_duration_seconds"

static void write_series(const struct series *series, struct buffer *out)
{
    const struct route *route = series->route;
    char *labels =
        memory_format("method=\"%s\",route=\"%s\",status=\"%u\"", route ? route->method : "",
                      route ? route->pattern : "", series->status);
    for (size_t i = 0; i < DURATION_BUCKETS; i++) {
        buffer_format(out, DURATION "_bucket{%s,le=\"%g\"} %" PRId64 "\n", labels,
                      (double)bucket_ms[i] / 1e3, series->within[i]);
    }
    buffer_format(out, DURATION "_bucket{%s,le=\"+Inf\"} %" PRId64 "\n", labels, series->count);
    buffer_format(out, DURATION "_sum{%s} %.6f\n", labels, (double)series->total_ns / 1e9);
    buffer_format(out, DURATION "_count{%s} %" PRId64 "\n", labels, series->count);
    free(labels);
}

void metric_describe(struct buffer *out, const char *name, const char *type, const char *help)
{
    buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void metric_write_traffic(struct buffer *out, const struct request *request)
{
    struct traffic *traffic = &request->server->traffic;
    roster_write_metrics(request->server->roster, out);
    metric_describe(out, "npuscope_http_open_requests", "gauge", "Requests being served.");
    buffer_format(out, "npuscope_http_open_requests %d\n", (int)traffic->open_requests);
    metric_describe(out, DURATION, "histogram",
                    "From a request's headers to its last byte. Status 0: the client left.");
    pthread_mutex_lock(&traffic->lock);
    for (size_t i = 0; i < traffic->series.count; i++) {
        write_series(&traffic->series.items[i], out);
    }
    pthread_mutex_unlock(&traffic->lock);
}

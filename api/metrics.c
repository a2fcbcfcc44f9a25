/* Metrics for Prometheus. They name no run and no token. */
#include <inttypes.h>
#include <malloc.h>
#include <sys/resource.h>

#include "kit/kit.h"
#include "npuscope/http/metric.h"
#include "npuscope/jobs/service.h"

static void write_runs(struct buffer *out, const run_record_list *runs)
{
    int64_t counts[RUN_STATE_COUNT] = {0};
    int64_t size_bytes = 0;
    for (size_t i = 0; i < runs->count; i++) {
        counts[runs->items[i].state]++;
        size_bytes += runs->items[i].summary.size_bytes;
    }
    metric_describe(out, "npuscope_runs", "gauge", "Runs, by state.");
    for (size_t state = 0; state < RUN_STATE_COUNT; state++) {
        buffer_format(out, "npuscope_runs{state=\"%s\"} %" PRId64 "\n", run_state_names[state],
                      counts[state]);
    }
    metric_describe(out, "npuscope_runs_size_bytes", "gauge", "What all runs take on disk.");
    buffer_format(out, "npuscope_runs_size_bytes %" PRId64 "\n", size_bytes);
}

static double cpu_seconds(int who)
{
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/* Unlike resident memory, this leaves out what the allocator keeps for later, so a leak shows. */
static void write_heap(struct buffer *out)
{
#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 33
    struct mallinfo2 heap = mallinfo2();
    metric_describe(out, "npuscope_allocated_bytes", "gauge", "What the server has from malloc.");
    buffer_format(out, "npuscope_allocated_bytes %zu\n", heap.uordblks + heap.hblkhd);
#else
    (void)out;
#endif
}

static void write_process(struct buffer *out)
{
    metric_describe(out, "npuscope_build_info", "gauge", "The version, as a label.");
    buffer_add_string(out, "npuscope_build_info{version=\"" NPUSCOPE_VERSION "\"} 1\n");
    metric_describe(out, "process_cpu_seconds_total", "counter", "CPU time of the server.");
    buffer_format(out, "process_cpu_seconds_total %.3f\n", cpu_seconds(RUSAGE_SELF));
    metric_describe(out, "npuscope_worker_cpu_seconds_total", "counter",
                    "CPU time of the workers that have ended.");
    buffer_format(out, "npuscope_worker_cpu_seconds_total %.3f\n", cpu_seconds(RUSAGE_CHILDREN));
}

static bool get_metrics(struct request *request, struct error *error)
{
    run_record_list runs = {0};
    bool listed = runs_list(request_context(request), request_arena(request), &runs, error);
    struct buffer *out = reply_body(request, CONTENT_METRICS);
    write_process(out);
    write_heap(out);
    write_runs(out, &runs);
    metric_write_traffic(out, request);
    array_free(&runs);
    return listed;
}

const struct route metrics_routes[] = {
    {"GET", "/metrics", ACCESS_VIEWER, get_metrics},
    {0},
};

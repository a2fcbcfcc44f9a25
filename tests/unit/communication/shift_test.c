/* Ranks with no step marks that began to profile at different calls, on clocks that disagree. */
#include <stdio.h>

#include "npuscope/base/buffer.h"
#include "npuscope/base/random.h"
#include "support/query.h"

enum {
    CALLS = 40
};

/* The rank numbers its calls from 0, as HCCL does. A call's count tells which it truly is. */
static const char *trace_of(struct buffer *out, const int64_t *ends_us, int first,
                            int64_t offset_us)
{
    buffer_add_string(out, "[{'ph':'M','name':'process_name','pid':9,'args':{'name':'HCCL'}},"
                           "{'ph':'M','name':'thread_name','pid':9,'tid':1,"
                           "'args':{'name':'Group 586 Communication'}}");
    for (int i = first; i < CALLS; i++) {
        buffer_format(out,
                      ",{'ph':'X','name':'hcom_allReduce__586_%d_1','pid':9,'tid':1,'ts':%lld,"
                      "'dur':200,'args':{'connection_id':%d,'data_type':'FP32','count':%d}}",
                      i - first, (long long)(ends_us[i] + offset_us - 200), i, 1000 + i);
    }
    buffer_add_char(out, ']');
    return buffer_string(out);
}

Test(shift, pairs_the_calls_that_ran_together)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct random random = {seed};
        int64_t ends_us[CALLS];
        for (int i = 0; i < CALLS; i++) {
            ends_us[i] = (i ? ends_us[i - 1] : 1000000) + random_between(&random, 500, 20000);
        }
        int first = (int)random_between(&random, 0, CALLS / 2);
        int64_t offset_us = seed % 2 ? random_between(&random, 1000, 900000) : 0;
        struct buffer traces[2] = {0};
        const struct run *run =
            run_of_files("a/profiler_info_0.json", "{}", "a/ASCEND_PROFILER_OUTPUT/trace_view.json",
                         trace_of(&traces[0], ends_us, 0, 0), "b/profiler_info_1.json", "{}",
                         "b/ASCEND_PROFILER_OUTPUT/trace_view.json",
                         trace_of(&traces[1], ends_us, first, offset_us));
        char expected[64];
        snprintf(expected, sizeof expected, "%d,0,%lld", CALLS - first, (long long)offset_us);
        expect_rows(run,
                    "SELECT sum(state = 'matched'), sum(state = 'mismatched'), "
                    "(SELECT max(abs(offset_ns)) / 1000 FROM clock) FROM collective",
                    expected);
        buffer_free(&traces[0]);
        buffer_free(&traces[1]);
    }
}

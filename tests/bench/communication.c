/* communication.c - times the analysis of a million synthetic communication tasks, reading aside.
 * Exits with 1 if a case takes more CPU than the target. */
#include "npuscope/analysis/communication.h"

#include <stdio.h>
#include <time.h>

#include "npuscope/base/random.h"

#define TARGET_SECONDS 0.25

enum {
    TASKS = 1000000,
    PLANES = 8,
    REPEATS = 3
};

struct shape {
    const char *name;
    size_t operator_tasks;
    bool has_distinct_sizes;
};

static void add_operator(struct capture *capture, int64_t start_ns)
{
    struct collective collective = collective_unknown();
    collective.name = store_intern_format(capture->store, "hcom_allReduce__612_%zu_1",
                                          capture->collectives.count);
    collective.group_hash = collective_group_hash(capture->store, text_of("group_name_0"));
    collective.start_ns = start_ns;
    collective.duration_ns = 1000;
    array_add(&capture->collectives, collective);
}

/* Planes take turns. Each repeats two copies and an RDMA run, with waits between them. */
static struct capture *make_capture(const struct shape *shape)
{
    static const enum task_kind kinds[] = {
        TASK_NOTIFY_WAIT, TASK_MEMCPY,      TASK_NOTIFY_RECORD, TASK_REDUCE_INLINE, TASK_RDMA_SEND,
        TASK_RDMA_SEND,   TASK_NOTIFY_WAIT, TASK_RDMA_SEND,     TASK_NOTIFY_WAIT,   TASK_MEMCPY};
    struct capture *capture = capture_new();
    uint32_t sdma = store_intern_string(capture->store, "SDMA");
    uint32_t rdma = store_intern_string(capture->store, "RDMA");
    uint32_t hccs = store_intern_string(capture->store, "HCCS");
    struct random random = {1};
    for (size_t i = 0; i < TASKS; i++) {
        int64_t start_ns = INT64_C(1767225600000000000) + (int64_t)i * 1000;
        size_t place = i % shape->operator_tasks;
        size_t turn = place / PLANES % COUNT_OF(kinds);
        if (place == 0) {
            add_operator(capture, start_ns);
        }
        int64_t size_bytes = shape->has_distinct_sizes ? random_between(&random, 1, INT32_MAX)
                                                       : 4096 * random_between(&random, 1, 4);
        array_add(&capture->collective_tasks,
                  (struct collective_task){.start_ns = start_ns,
                                           .duration_ns = 100 + 7000 * random_fraction(&random),
                                           .size_bytes = size_bytes,
                                           .collective = (uint32_t)capture->collectives.count - 1,
                                           .plane = place % PLANES,
                                           .dst_rank = place % PLANES,
                                           .transport = kinds[turn] == TASK_RDMA_SEND ? rdma : sdma,
                                           .link = hccs,
                                           .kind = kinds[turn],
                                           .master = place % PLANES == 0 ? MASTER_YES : MASTER_NO,
                                           .payload = turn == 4 ? PAYLOAD_YES : PAYLOAD_NO});
    }
    return capture;
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool run_case(const struct shape *shape)
{
    double best = INFINITY;
    size_t sizes = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        struct capture *capture = make_capture(shape);
        double start = cpu_seconds();
        communication_analyse(capture, &(struct analysis_settings){0});
        best = fmin(best, cpu_seconds() - start);
        sizes = capture_view(capture, &size_total_table).count;
        capture_free(capture);
    }
    printf("%-40s %7zu packet sizes  %.3f s%s\n", shape->name, sizes, best,
           best > TARGET_SECONDS ? "  OVER THE TARGET" : "");
    return best <= TARGET_SECONDS;
}

int main(void)
{
    static const struct shape shapes[] = {
        {"80 tasks an operator", 80, false},
        {"80 tasks an operator, every size new", 80, true},
        {"16 tasks an operator", 16, false},
        {"one operator, every size new", TASKS, true},
    };
    printf("CPU time for %d tasks, best of %d; the target is %.2f s\n", TASKS, REPEATS,
           TARGET_SECONDS);
    bool passed = true;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        passed &= run_case(&shapes[i]);
    }
    return !passed;
}

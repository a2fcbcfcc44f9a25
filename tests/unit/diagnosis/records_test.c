/* Kineto traces whose records cannot be taken as they stand, and kernels that communicate. */
#include "npuscope/base/buffer.h"
#include "support/query.h"

static struct buffer events;
static int correlation;

static void add_call(const char *name, int start_us, int duration_us)
{
    buffer_format(&events,
                  "%c{'ph':'X','cat':'cuda_runtime','name':'%s','pid':1,'tid':1,'ts':%d,'dur':%d,"
                  "'args':{'correlation':%d}}",
                  events.size ? ',' : '[', name, start_us, duration_us, ++correlation);
}

/* Of the last call. `args` are further ones, each after a comma. */
static void add_kernel(const char *name, int start_us, int duration_us, const char *args)
{
    buffer_format(&events,
                  ",{'ph':'X','cat':'kernel','name':'%s','pid':0,'tid':7,'ts':%d,'dur':%d,"
                  "'args':{'correlation':%d,'device':0,'stream':7%s}}",
                  name, start_us, duration_us, correlation, args);
}

static void add_launch(const char *name, int at_us, int duration_us)
{
    add_call("cudaLaunchKernel", at_us - 10, 5);
    add_kernel(name, at_us, duration_us, "");
}

static const struct run *run_of_events(void)
{
    buffer_add_char(&events, ']');
    const struct run *run = run_of_files("trace.json", buffer_string(&events));
    buffer_free(&events);
    return run;
}

Test(records, launches_with_no_kernel_are_lost_and_not_the_hosts_fault)
{
    add_launch("gemm", 100, 100);
    for (int at = 195; at < 9000; at += 1000) {
        add_call("cudaLaunchKernel", at, 5);
    }
    add_launch("gemm", 9200, 100);
    const struct run *run = run_of_events();
    expect_rows(run, "SELECT code, count FROM warning", "lost_records,9");
    expect_rows(run, "SELECT unrecorded_ns, host_ns FROM idle_step", "9000000,0");
    expect_rows(run, "SELECT code FROM finding", NULL);
}

Test(records, launches_into_a_graph_are_not_lost)
{
    add_launch("gemm", 100, 100);
    add_call("hipStreamBeginCapture", 200, 10);
    for (int at = 300; at < 9000; at += 1000) {
        add_call("hipLaunchKernel", at, 5);
    }
    add_call("hipStreamEndCapture", 9100, 50);
    add_launch("gemm", 9200, 100);
    const struct run *run = run_of_events();
    expect_rows(run, "SELECT code FROM warning", NULL);
    expect_rows(run, "SELECT code, impact_ns FROM finding", "graph_capture,8950000");
}

Test(records, a_long_wait_of_the_first_kernels_is_work_from_before)
{
    add_launch("fill", 100, 10);
    add_call("cudaLaunchKernel", 105, 5);
    add_kernel("gemm", 400110, 5000, "");
    const struct run *run = run_of_events();
    expect_rows(run, "SELECT code FROM warning", "unrecorded_work");
    expect_rows(run, "SELECT unrecorded_ns FROM idle_step", "400000000");
    expect_rows(run, "SELECT code FROM finding", "uncertain_replay");
}

Test(records, a_kernel_that_outlasts_later_ones_is_cut_but_a_brief_overlap_stays)
{
    add_launch("overflow", 100, 2000000);
    add_launch("early", 400, 110);
    add_launch("dependent", 500, 100);
    const struct run *run = run_of_events();
    expect_rows(run, "SELECT duration_ns / 1000 FROM kernel", "300", "110", "100");
    expect_rows(run, "SELECT code, count FROM warning", "overlong_slice,1");
}

Test(duty, follows_the_family_of_a_name_or_the_collectives_arg)
{
    static const char *const names[] = {
        "void deep_ep::intranode::dispatch<8, 768>(int4*)",
        "void vllm::cross_device_reduce_2stage<__nv_bfloat16, 8>(RankData*)",
        "mscclKernel_Sum_half_LL(ncclDevComm*)",
        "void at::native::vectorized_gather_kernel<16, long>(char*)",
        "void reduce_kernel<512>(ncclDataType_t)",
    };
    for (int i = 0; i < (int)COUNT_OF(names); i++) {
        add_launch(names[i], 100 * (i + 1), 100);
    }
    add_call("cudaLaunchKernel", 590, 5);
    add_kernel("in_house", 600, 100, ",'Collective name':'allgather'");
    const struct run *run = run_of_events();
    expect_rows(run, "SELECT type FROM communication", "alltoall", "allreduce", "other",
                "allgather");
    expect_rows(run, "SELECT computing_ns, exposed_communication_ns FROM step", "200000,400000");
}

#include "traces.h"

/* Pid 1 is Python, 2 CANN and 3 the device. Thread 1 runs operators, and thread 2 the queue. */
#define SLICE(name, pid, tid, ts, dur, rest)                                                       \
    "{'ph':'X','name':'" name "','pid':" #pid ",'tid':" #tid ",'ts':" #ts ",'dur':" #dur rest "}"
#define FLOW(phase, category, id, pid, tid, ts)                                                    \
    "{'ph':'" phase "','bp':'e','cat':'" category "','id':" id ",'pid':" #pid ",'tid':" #tid       \
    ",'ts':" #ts "}"
#define CALL(name, tid, ts, dur, id)                                                               \
    SLICE(name, 2, tid, ts, dur, ",'args':{'level':'node','connection_id':" #id "}")
#define TASK(name, type, ts, id)                                                                   \
    SLICE(name, 3, 9, ts, 5, ",'args':{'Task Type':'" type "','connection_id':" #id "}")
#define OPERATOR(name, ts, dur, sequence, thread)                                                  \
    SLICE(name, 1, 1, ts, dur,                                                                     \
          ",'cat':'cpu_op','args':{'Sequence number':" #sequence ",'Fwd thread id':" #thread "}")
#define QUEUE                                                                                      \
    OPERATOR("outer", 0, 30, -1, 0), OPERATOR("op", 5, 20, -1, 0),                                 \
        SLICE("in", 1, 1, 10, 2, ",'cat':'enqueue','args':{'correlation_id':8}"),                  \
        SLICE("out", 1, 2, 40, 30, ",'cat':'dequeue','args':{'correlation_id':8}")
#define WIDE_ID "'40004068119343529983'"

static void expect_links(const char *const *events, const char *expected)
{
    const char *links = list_links(read_events(events));
    cr_expect_str_eq(links, expected, "got: %s", links);
}

Test(linker, derives_the_chain_with_no_flow_event)
{
    expect_links(
        EVENTS(QUEUE, CALL("launch", 2, 50, 9, 7), TASK("MatMul", "AI_CORE", 80, 7),
               TASK("Notify Wait", "Notify Wait", 90, 7), TASK("Replayed", "AI_CORE", 99, -1)),
        "task_queue:in>out:derived torch_npu:op>MatMul:derived node_task:launch>MatMul:derived");
}

Test(linker, a_start_inside_a_runtime_call_binds_to_the_launch_by_key)
{
    expect_links(EVENTS(CALL("launch", 2, 50, 9, 7), CALL("runtime", 2, 52, 3, 6),
                        TASK("MatMul", "AI_CORE", 51, 7),
                        FLOW("s", "HostToDevice", WIDE_ID, 2, 2, 53),
                        FLOW("f", "HostToDevice", WIDE_ID, 3, 9, 51)),
                 "node_task:launch>MatMul:both");
}

Test(linker, at_level0_a_launch_starts_in_the_dequeue)
{
    expect_links(EVENTS(QUEUE, TASK("MEMCPY_ASYNC", "SDMA_SQE", 80, 7),
                        FLOW("s", "HostToDevice", "7", 2, 2, 53),
                        FLOW("f", "HostToDevice", "7", 3, 9, 80)),
                 "task_queue:in>out:derived torch_npu:op>MEMCPY_ASYNC:derived "
                 "memcpy_async:out>MEMCPY_ASYNC:recorded");
}

Test(linker, with_the_queue_off_the_operator_is_around_the_call)
{
    expect_links(EVENTS(OPERATOR("op", 5, 20, -1, 0), CALL("AscendCL@aclrtRecordEvent", 1, 9, 2, 7),
                        TASK("EVENT_RECORD", "EVENT_RECORD", 80, 7)),
                 "torch_npu:op>EVENT_RECORD:derived "
                 "event_record:AscendCL@aclrtRecordEvent>EVENT_RECORD:derived");
}

Test(linker, a_recorded_link_wins_over_a_derived_one)
{
    expect_links(EVENTS(CALL("by_id", 2, 10, 5, 7), CALL("by_flow", 2, 20, 5, 8),
                        TASK("Add", "AI_CORE", 80, 7), FLOW("s", "HostToDevice", "1", 2, 2, 20),
                        FLOW("f", "HostToDevice", "1", 3, 9, 80)),
                 "node_task:by_flow>Add:recorded");
}

Test(linker, a_repeated_id_means_the_latest_call_so_far_else_the_first)
{
    expect_links(EVENTS(CALL("one", 2, 10, 1, 7), CALL("two", 2, 30, 1, 7),
                        CALL("three", 2, 50, 1, 7), TASK("Early", "AI_CORE", 2, 7),
                        TASK("Late", "AI_CORE", 40, 7)),
                 "node_task:one>Early:derived node_task:two>Late:derived");
}

Test(linker, forward_and_backward_pair_their_innermost_operators)
{
    expect_links(EVENTS(OPERATOR("linear", 0, 20, 4, 0), OPERATOR("t", 2, 3, 4, 0),
                        OPERATOR("engine", 50, 20, 4, 1), OPERATOR("TBackward0", 52, 3, 4, 1)),
                 "fwdbwd:t>TBackward0:derived");
}

Test(linker, steps_chain_and_an_end_with_no_binding_point_takes_the_next_slice)
{
    expect_links(EVENTS(SLICE("a", 1, 1, 0, 9, ""), SLICE("b", 1, 2, 10, 9, ""),
                        SLICE("around", 1, 3, 0, 99, ""), SLICE("c", 1, 3, 40, 9, ""),
                        FLOW("s", "msg", "'x y'", 1, 1, 3), FLOW("t", "msg", "'x y'", 1, 2, 12),
                        "{'ph':'f','cat':'msg','id':'x y','pid':1,'tid':3,'ts':30}"),
                 "msg:a>b:recorded msg:b>c:recorded");
}

Test(linker, counts_flows_that_make_no_link)
{
    const struct capture *capture = read_events(EVENTS(
        SLICE("a", 1, 1, 0, 9, ""), FLOW("s", "c", "1", 1, 1, 1), FLOW("f", "c", "2", 1, 1, 1),
        FLOW("s", "c", "3", 1, 1, 1), FLOW("f", "c", "3", 1, 1, 50), FLOW("f", "c", "3", 1, 1, 5)));
    size_t rows;
    const struct flow_count *count = store_rows(capture->store, &flow_count_table, &rows);
    cr_assert(rows == 1 && count->starts == 2 && count->ends == 3 && count->pairs == 2);
    cr_assert(count->unpaired_starts == 1 && count->unpaired_ends == 1 && count->unbound == 1);
}

Test(linker, gpu_work_joins_on_correlation)
{
    expect_links(
        EVENTS(SLICE("launch", 1, 1, 0, 5, ",'cat':'cuda_runtime','args':{'correlation':3}"),
               SLICE("gemm", 0, 7, 9, 5, ",'cat':'kernel','args':{'correlation':3}"),
               SLICE("foreign", 0, 8, 20, 5, ",'cat':'xpu_op'"), FLOW("s", "ac2g", "3", 1, 1, 0),
               FLOW("f", "ac2g", "3", 0, 8, 20)),
        "gpu_kernel:launch>gemm:derived gpu_other:launch>foreign:recorded");
}

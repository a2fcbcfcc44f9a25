#include <stdio.h>

#include "fixture.h"
#include "npuscope/base/random.h"
#include "npuscope/model/warning.h"

TestSuite(communication, .fini = fixture_free);

#define ALL_REDUCE "hcom_allReduce__612_0_1"
#define WAIT(plane, us)                                                                            \
    {                                                                                              \
        plane, TASK_NOTIFY_WAIT, us                                                                \
    }
#define PAYLOAD(bytes, dst)                                                                        \
    {                                                                                              \
        0, TASK_RDMA_SEND, 1, bytes, NULL, dst, .is_payload = true                                 \
    }
#define NOTIFY                                                                                     \
    {                                                                                              \
        0, TASK_RDMA_SEND, 1, 4, NULL, 8                                                           \
    }

static void add_two_plane_operator(enum fixture_flags flags)
{
    fixture_operator(ALL_REDUCE, 0, 490000);
    FIXTURE_TASKS(flags, {0, TASK_MEMCPY, 10, 4000000, "ON_CHIP", NO_INDEX}, WAIT(0, 200),
                  {0, TASK_REDUCE_INLINE, 100, 2000000, "HCCS", 1}, WAIT(0, 50),
                  PAYLOAD(1000000, 8), PAYLOAD(1000000, 8), NOTIFY, WAIT(0, 90), NOTIFY, WAIT(0, 6),
                  WAIT(0, 30), {1, TASK_MEMCPY, 2000, 40000000, "HCCS_SW", 2});
}

Test(communication, an_operator_gets_the_vendors_figures_with_or_without_flags)
{
    static const struct {
        const char *path;
        double value;
    } figures[] = {
        {"Communication Time Info|Start Timestamp(us)", 1767225600000000},
        {"Communication Time Info|Elapse Time(ms)", 0.49},
        {"Communication Time Info|Transit Time(ms)", 0.2},
        {"Communication Time Info|Wait Time(ms)", 0.28},
        {"Communication Time Info|Synchronization Time(ms)", 0.2},
        {"Communication Time Info|Idle Time(ms)", 0.01},
        {"Communication Time Info|Wait Time Ratio", 0.5833},
        {"Communication Time Info|Synchronization Time Ratio", 0.5},
        {"Communication Bandwidth Info|RDMA|Transit Size(MB)", 2},
        {"Communication Bandwidth Info|RDMA|Bandwidth(GB/s)", 20},
        {"Communication Bandwidth Info|RDMA|Large Packet Ratio", 1},
        {"Communication Bandwidth Info|HCCS|Transit Time(ms)", 2.1},
        {"Communication Bandwidth Info|HCCS|Large Packet Ratio", 0.5},
        {"Communication Bandwidth Info|SDMA|Transit Size(MB)", 42},
        {"Communication Bandwidth Info|SDMA|Large Packet Ratio", 0},
        {"Communication Bandwidth Info|PCIE|Bandwidth(GB/s)", 0},
    };
    for (enum fixture_flags flags = WITH_FLAGS; flags <= AS_IN_A_TRACE; flags++) {
        fixture_new();
        add_two_plane_operator(flags);
        fixture_analyse("");
        const struct json_node *op =
            fixture_node(fixture_export(EXPORT_FLAT_FORM), ALL_REDUCE "@612");
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            cr_expect(fabs(fixture_number(op, figures[i].path) - figures[i].value) < 1e-12, "%s",
                      figures[i].path);
        }
        op = fixture_node(fixture_export_matrix(EXPORT_FLAT_FORM), ALL_REDUCE "@612");
        cr_expect_eq(json_tree_count(op), 4);
        expect_close(fixture_number(op, "0-0|Bandwidth(GB/s)"), 400);
        expect_close(fixture_number(op, "0-8|Bandwidth(GB/s)"), 20);
        cr_expect_str_eq(json_tree_string(fixture_node(op, "0-0|Transport Type"), ""), "LOCAL");
        cr_expect_str_eq(json_tree_string(fixture_node(op, "0-2|Transport Type"), ""), "HCCS");
    }
}

Test(communication, the_critical_plane_shows_what_the_master_plane_hides)
{
    fixture_new();
    fixture_operator(ALL_REDUCE, 0, 1000000);
    FIXTURE_TASKS(WITH_FLAGS, {0, TASK_MEMCPY, 1000, 64, "ON_CHIP"}, WAIT(5, 700),
                  {5, TASK_MEMCPY, 200, 4096, "HCCS", 1}, WAIT(3, 800),
                  {3, TASK_MEMCPY, 100, 4096, "HCCS", 2}, WAIT(7, 10));
    const struct communication_operator *op = fixture_analyse("").operators;
    expect_close(op->times.idle_ms, 1);
    cr_expect_eq(op->master_plane, 0);
    /* 0.7 + 0.2 is a little less than 0.8 + 0.1 in doubles, and plane 3 is the lower one anyway. */
    cr_expect_eq(op->critical_plane, 3);
    expect_close(op->critical.wait_ms, 0.8);
    expect_close(op->critical.transit_ms, 0.1);
    cr_expect_eq(op->transit_bytes, 8192);
}

Test(communication, with_no_master_the_lowest_plane_that_moves_data_stands_in)
{
    struct capture *capture = fixture_new();
    fixture_operator(ALL_REDUCE, 0, 900000);
    FIXTURE_TASKS(WITH_FLAGS, {1, TASK_MEMCPY, 5, 64, "ON_CHIP"},
                  {4, TASK_MEMCPY, 40, 64, "HCCS", 1}, {2, TASK_MEMCPY, 20, 64, "HCCS", 2});
    const struct communication_operator *op = fixture_analyse("").operators;
    cr_expect_eq(op->master_plane, 2);
    expect_close(op->times.elapse_ms, 0.9);
    expect_close(op->times.transit_ms, 0.02);
    cr_expect_eq(warning_count(capture->store, WARNING_NO_MASTER_TASK), 1);
}

Test(communication, bytes_that_the_vendor_drops_are_counted)
{
    fixture_new();
    fixture_operator(ALL_REDUCE, 0, 1000000);
    FIXTURE_TASKS(WITH_FLAGS, {0, TASK_MEMCPY, 1, 7000, "UB", 1, "UB"},
                  /* A run whose closing tasks swallow a copy. */
                  PAYLOAD(100, 8), NOTIFY, {0, TASK_MEMCPY, 1, 30, "HCCS", 1}, NOTIFY, WAIT(0, 1),
                  /* One to two peers. */
                  PAYLOAD(200, 8), PAYLOAD(400, 9), NOTIFY, WAIT(0, 1), NOTIFY, WAIT(0, 1),
                  /* An open one, after which the wait counts as usual. */
                  PAYLOAD(5000, 8), NOTIFY, WAIT(0, 3));
    const struct communication_operator *op = fixture_analyse("").operators;
    cr_expect_eq(op->transit_bytes, 700);
    cr_expect_eq(op->lost_bytes, 5030);
    cr_expect_eq(op->unclassified_bytes, 7000);
    cr_expect_eq(op->irregular_runs, 3);
    expect_close(op->times.wait_ms, 0.003);
}

Test(communication, a_send_closes_after_two_tasks_and_knows_its_peer)
{
    struct capture *capture = fixture_new();
    fixture_operator("hcom_send__909_0_1", 0, 20000);
    FIXTURE_TASKS(AS_IN_A_TRACE, PAYLOAD(4, 8), NOTIFY, WAIT(0, 8), WAIT(0, 5));
    fixture_operator("hcom_receive__909_1_1", 30000, 40000);
    FIXTURE_TASKS(AS_IN_A_TRACE, {0, TASK_NOTIFY_WAIT, 10, .dst = 3});
    const struct communication_operator *op = fixture_analyse("").operators;
    cr_expect_eq(op->transit_bytes, 4);
    expect_close(op->times.transit_ms, 0.01);
    expect_close(op->times.wait_ms, 0.005);
    cr_expect_eq(capture->collectives.items[0].peer, 8);
    cr_expect_eq(capture->collectives.items[1].peer, 3);
}

Test(communication, unaligned_copies_are_counted_above_512_bytes)
{
    fixture_new();
    fixture_operator(ALL_REDUCE, 0, 1000000);
    FIXTURE_TASKS(WITH_FLAGS, {0, TASK_MEMCPY, 1, 100, "HCCS", 1},
                  {0, TASK_MEMCPY, 2, 1024, "HCCS", 1}, {0, TASK_MEMCPY, 4, 1025, "PCIE", 1},
                  {0, TASK_MEMCPY, 8, 1025, "ON_CHIP"});
    const struct communication_operator *op = fixture_analyse("").operators;
    cr_expect_eq(op->unaligned_copies, 1);
    cr_expect_eq(op->unaligned_copy_ns, 4000);
    cr_expect_eq(op->copy_ns, 6000);
}

Test(communication, size_keys_are_spelled_as_python_does)
{
    static const struct {
        int64_t bytes;
        const char *key;
    } cases[] = {
        {0, "0.0"},      {4, "4e-06"},          {10, "1e-05"},      {99, "9.9e-05"},
        {100, "0.0001"}, {2064384, "2.064384"}, {40000000, "40.0"}, {5000000001, "5000.000001"}};
    fixture_new();
    fixture_operator(ALL_REDUCE, 0, 1000000);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FIXTURE_TASKS(WITH_FLAGS, {0, TASK_MEMCPY, 1, cases[i].bytes, "HCCS", 1});
    }
    fixture_analyse("");
    const struct json_node *sizes =
        fixture_node(fixture_export(EXPORT_FLAT_FORM),
                     "Total HCCL Operators|Communication Bandwidth Info|HCCS|Size Distribution");
    cr_assert_eq(json_tree_count(sizes), COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_str_eq(json_tree_at(sizes, i)->key, cases[i].key);
    }
}

Test(communication, the_step_matrix_ranks_the_operators_of_a_family)
{
    static const double times_us[] = {40, 10, 50, 20, 20};
    static const char *const picks[][2] = {{"top1", "_1_1"},
                                           {"middle", "_4_1"},
                                           {"bottom3", "_4_1"},
                                           {"bottom2", "_0_1"},
                                           {"bottom1", "_2_1"}};
    fixture_new();
    for (size_t i = 0; i < COUNT_OF(times_us); i++) {
        char name[64];
        snprintf(name, sizeof name, "hcom_reduceScatter__612_%zu_1", i);
        fixture_operator(name, 100000 * (int64_t)i, 100000 * (int64_t)i + 60000);
        FIXTURE_TASKS(WITH_FLAGS, {0, TASK_MEMCPY, times_us[i], 1400000, "HCCS", 1});
    }
    cr_expect_eq(fixture_analyse("").operators->type, OPERATOR_REDUCE_SCATTER);
    const struct json_node *side =
        fixture_node(fixture_export_matrix(EXPORT_STEP_FORM), "step|collective");
    for (size_t i = 0; i < COUNT_OF(picks); i++) {
        char path[64];
        snprintf(path, sizeof path, "reduce-%s@612|0-1|Op Name", picks[i][0]);
        cr_expect(text_ends_with(json_tree_text(fixture_node(side, path)), picks[i][1]), "%s",
                  path);
    }
    expect_close(fixture_number(side, "reduce-total@612|0-1|Bandwidth(GB/s)"), 50);
    cr_expect_null(fixture_node(side, "reduce-total@612|0-1|Op Name"));
}

Test(communication, operators_are_filed_by_step_in_whole_ns)
{
    fixture_new();
    fixture_slice("ProfilerStep#7", ROLE_OPERATOR, NO_INDEX, 1001, 2001);
    fixture_slice("ProfilerStep#8", ROLE_OPERATOR, NO_INDEX, 3001, 4001);
    fixture_slice("ProfilerStep#9", ROLE_OPERATOR, NO_INDEX, 5001, 6001);
    fixture_operator("hcom_send__612_0_1", 1001, 1100);
    fixture_operator("hcom_allGather__612_1_1", 2001, 2002);
    fixture_operator("hcom_allGather__612_2_1", 3000, 3001);
    fixture_operator("hcom_allGather__612_3_1", 5001, 5100);
    fixture_analyse("");
    const struct json_node *file = fixture_export(EXPORT_STEP_FORM);
    cr_expect_not_null(fixture_node(file, "step7|p2p|hcom_send__612_0_1@612"));
    cr_expect_not_null(fixture_node(file, "step7|collective|hcom_allGather__612_1_1@612"));
    cr_expect_eq(json_tree_kind(fixture_node(file, "step8|collective")), JSON_KIND_OBJECT);
    cr_expect_eq(json_tree_count(fixture_node(file, "step8|collective")), 0);
    cr_expect_eq(json_tree_count(fixture_node(file, "step9|collective")), 2);
    cr_expect_null(fixture_node(fixture_export_matrix(EXPORT_STEP_FORM), "step8"));
    cr_expect_eq(json_tree_count(fixture_export(EXPORT_FLAT_FORM)), 5);
}

Test(communication, a_repeated_name_keeps_its_own_key)
{
    fixture_new();
    fixture_operator(ALL_REDUCE, 0, 1000000);
    fixture_operator(ALL_REDUCE, 1000000, 3000000);
    fixture_analyse("");
    const struct json_node *side =
        fixture_node(fixture_export(EXPORT_STEP_FORM), "step|collective");
    expect_close(fixture_number(side, ALL_REDUCE "@612|Communication Time Info|Elapse Time(ms)"),
                 1);
    expect_close(fixture_number(side, ALL_REDUCE "#2@612|Communication Time Info|Elapse Time(ms)"),
                 2);
}

Test(communication, types_come_from_any_spelling)
{
    static const char *const cases[][2] = {
        {"hcom_reduceScatter__1_2_3", "reducescatter"},
        {"hcom_alltoallvc__1", "alltoallvc"},
        {"hcom_batchSendRecv__1", "batchsendrecv"},
        {"HcomSend_909_8_1", "send"},
        {"_allgather_base", "allgather"},
        {"_reduce_scatter_base", "reducescatter"},
        {"recv", "receive"},
        {"ncclKernel_Broadcast_RING_LL_Sum_int8_t(ncclDevComm*)", "broadcast"},
        {"hcom_invalid__1", "other"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_str_eq(operator_type_names[operator_type_of_name(text_of(cases[i][0]))],
                         cases[i][1]);
    }
}

Test(communication, a_size_is_the_count_times_the_width)
{
    static const struct {
        const char *type;
        int64_t bytes;
    } cases[] = {{"FP32", 40},    {"BFP16", 20},    {"FP8E4M3", 10},  {"HIF8", 10},
                 {"INT128", 160}, {"UINT64", 80},   {"BFloat16", 20}, {"Float", 40},
                 {"Long", 80},    {"N/A", NO_VALUE}};
    struct capture *capture = fixture_new();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct collective collective = {
            .element_count = 10, .data_type = store_intern_string(capture->store, cases[i].type)};
        cr_expect_eq(collective_size_bytes(capture->store, &collective), cases[i].bytes, "%s",
                     cases[i].type);
    }
}

Test(communication, ratios_round_as_printf_does_also_at_ties)
{
    struct random random = {1};
    for (int i = 0; i < 50000; i++) {
        double a = (double)random_between(&random, -1000, 3000000);
        double b = i % 2 ? 20000 : 1e-9 + random_fraction(&random) * (double)(1 << i % 30);
        char digits[64];
        snprintf(digits, sizeof digits, "%.4f", a / b);
        if (communication_ratio(a, b) != strtod(digits, NULL)) {
            cr_assert_fail("%.17g / %.17g", a, b);
        }
    }
    cr_expect_eq(communication_ratio(1, 0), 0);
}

/* From raw records to calls, tasks and kernels. */
#include "collector.h"
#include "npuscope/base/random.h"
#include "npuscope/model/builder.h"

TestSuite(tasks, .init = collector_start);

static void replace_file(const char *path, const char *content)
{
    collector_file(path)->size = 0;
    buffer_add_string(collector_file(path), content);
}

Test(tasks, have_the_names_and_args_of_an_export)
{
    add_call(ACL, "aclnnAdd", NULL, 80, 300);
    add_kernel_launch("OpType::Add", 100, 2, 5);
    add_run(2, 5, 400, 1000);
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_CALL), "AscendCL@aclnnAdd 80+220, Node@launch 100+100");
    cr_assert_str_eq(describe(capture, ROLE_KERNEL), "OpType::Add 400+600<100");
    cr_assert_str_eq(args_of(capture, "AscendCL@aclnnAdd"),
                     "{\"Thread Id\":77,\"Mode\":\"ACL_RTS\",\"level\":\"acl\",\"id\":\"aclnnAdd\","
                     "\"item_id\":\"0\",\"connection_id\":0}");
    cr_assert_str_eq(args_of(capture, "OpType::Add"),
                     "{\"Model Id\":4294967295,\"Task Type\":\"KERNEL_AICORE\","
                     "\"Physic Stream Id\":2,\"Task Id\":5,\"Batch Id\":0,"
                     "\"Subtask Id\":4294967295,\"connection_id\":1}");
    cr_assert_eq(capture->summary.rank, 3);
    cr_assert_str_eq(capture_property(capture, PROPERTY_CHIP), "Ascend910B");
    cr_assert_str_eq(capture_property(capture, PROPERTY_PROFILER_LEVEL), "Level1");
    cr_assert_str_eq(capture_property(capture, PROPERTY_VECTOR_CORES), "40");
    cr_assert_str_eq(capture_property(capture, PROPERTY_HOST_UID), "42");
    cr_assert_eq(store_find_string(capture->store, text_of("secret-host")), NO_INDEX);
}

Test(tasks, round_to_the_nearest_on_the_host_and_down_on_the_device)
{
    const char *info =
        "{\"CPU\":[{\"Frequency\":\"48\"}],\"DeviceInfo\":[{\"hwts_frequency\":\"48\"}]}";
    replace_file("host/info.json", info);
    replace_file("device_0/info.json.0", info);
    add_call(ACL, "f", NULL, -10, 10); /* From tick -1 to tick 1, of 20.83 ns. */
    add_run(1, 1, -40, 40);            /* From tick -2 to tick 2. */
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_CALL), "AscendCL@f -21+42");
    cr_assert_str_eq(describe(capture, ROLE_TASK), "AI_CORE -42+83");
}

Test(tasks, borrow_a_lost_clock_from_the_other_side)
{
    add_call(ACL, "f", NULL, 100, 200);
    collector_remove("host/host_start.log");
    replace_file("host/info.json", "{\"CPU\":");
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_CALL), "AscendCL@f 100+100");
    cr_assert_eq(warning_count(capture->store, WARNING_BORROWED_CLOCK), 1);
    cr_assert_eq(warning_count(capture->store, WARNING_DAMAGED_FILE), 1);
}

/* Checked against a scan of all calls, which cross and nest freely. */
Test(tasks, belong_to_the_innermost_node_call_else_the_outermost_acl_call)
{
    struct random random = {7};
    int64_t starts[120];
    int64_t ends[120];
    for (int i = 0; i < 120; i++) {
        starts[i] = 100 * (i * 37 % 120 + 1);
        ends[i] = starts[i] + 100 * random_between(&random, 0, i % 2 ? 6 : i % 10 ? 1 : 12);
        add_call(i % 2 ? ACL : NODE, "f", NULL, starts[i], ends[i]);
    }
    for (unsigned task = 0; task < 260; task++) {
        add_launch("EVENT_RECORD", 50 * task, 1, task);
        add_run(1, task, 20000 + 100 * task, 20020 + 100 * task);
    }
    struct capture *capture = collector_read();
    for (int task = 0; task < 260; task++) {
        int best[2] = {-1, -1};
        for (int i = 0; i < 120; i++) {
            int *known = &best[i % 2];
            if (starts[i] < 50 * task && 50 * task <= ends[i] &&
                (*known < 0 || (starts[i] < starts[*known]) == i % 2)) {
                *known = i;
            }
        }
        int call = best[0] >= 0 ? best[0] : best[1];
        cr_assert_eq(capture->keys.items[120 + task], call < 0 ? NO_VALUE : call, "task %d", task);
    }
}

static void add_flips(int64_t host_ns, int64_t device_ns, unsigned number, unsigned task)
{
    put(add_launch("FLIP_TASK", host_ns, 1, task), 30, 2, number);
    uint8_t *flip = add_record("device_0/data/ts_track.data.0.slice_0", 40);
    put(flip, 1, 3, 14 | 40 << 8);
    put(flip, 8, 8, device_count(device_ns));
    put(flip, 16, 4, 1 | number << 16);
    put(flip, 22, 2, task);
}

Test(tasks, with_one_id_are_told_apart_by_a_wrap_that_is_logged_late)
{
    add_kernel_launch("lost", 100, 1, 0); /* Its run is not in the log. */
    add_kernel_launch("last", 300, 1, 65535);
    add_kernel_launch("wrapped", 500, 1, 0);
    add_kernel_launch("after", 900, 1, 2);
    add_flips(700, 2300, 1, 1);
    add_run(1, 65535, 2000, 2020);
    add_run(1, 0, 2200, 2220);
    add_run(1, 2, 2400, 2420);
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_KERNEL),
                     "last 2000+20<300, wrapped 2200+20<500, after 2400+20<900");
    cr_assert(strstr(args_of(capture, "wrapped"), "\"Batch Id\":1"));
    cr_assert_eq(warning_count(capture->store, WARNING_HOST_ONLY_TASK), 1);
}

Test(tasks, on_a_stream_that_was_destroyed_start_a_new_batch)
{
    add_kernel_launch("old", 100, 1, 0);
    add_flips(300, 2100, 65535, 9);
    add_kernel_launch("new", 500, 1, 0);
    add_run(1, 0, 2200, 2220);
    cr_assert_str_eq(describe(collector_read(), ROLE_KERNEL), "new 2200+20<500");
}

Test(tasks, pair_in_time_order_without_flips_and_replay_when_launched_once)
{
    add_kernel_launch("first", 100, 1, 0);
    add_kernel_launch("second", 300, 1, 0);
    add_kernel_launch("graph", 500, 2, 0);
    add_run(1, 0, 1200, 1220);
    add_run(1, 0, 1000, 1020);
    add_run(2, 0, 1400, 1400);
    add_run(2, 0, 1600, 1620);
    add_run(3, 0, 1800, 1820);
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_KERNEL), "first 1000+20<100, second 1200+20<300, "
                                                     "graph 1400+0<500, graph 1600+20<500");
    cr_assert_str_eq(describe(capture, ROLE_TASK), "AI_CORE 1800+20");
    cr_assert_eq(warning_count(capture->store, WARNING_DEVICE_ONLY_TASK), 1);
}

Test(tasks, have_their_ids_packed_in_four_ways)
{
    add_kernel_launch("a", 100, 5, 0x6123);
    add_kernel_launch("b", 300, 6, 0x9456);
    add_run(0x7005, 0x0123, 1000, 1020);
    add_run(0x2456, 0x9006, 1200, 1220);
    cr_assert_str_eq(describe(collector_read(), ROLE_KERNEL), "a 1000+20<100, b 1200+20<300");

    add_host_record("compact.expand_stream_spec", 64, RUNTIME, 20)[24] = 1;
    collector_remove(TASK_LOG);
    add_run(5, 0x6123, 1000, 1020);
    add_run(0x9456, 0x8006, 1200, 1220);
    cr_assert_str_eq(describe(collector_read(), ROLE_KERNEL), "a 1000+20<100, b 1200+20<300");
}

static void add_operator(const char *name, unsigned core_type, int context)
{
    uint8_t *record = add_host_record("compact.node_basic_info", 64, NODE, 160);
    put(record, 24, 8, hash_of(name));
    put(record, 32, 4, core_type);
    put(record, 36, 8, hash_of("MatMul"));
    put(record, 44, 4, 30 | 2 << 16);
    if (context >= 0) {
        record = add_host_record("additional.context_id_info", 256, NODE, 160);
        put(record, 24, 8, hash_of(name));
        put(record, 32, 8, 1 | (uint64_t)context << 32);
    }
}

Test(tasks, of_a_graph_are_named_by_their_contexts_and_hide_their_parent)
{
    add_call(NODE, "launch", "graph", 100, 200);
    add_launch("FFTS_PLUS", 150, 1, 0);
    add_operator("graph", 6, -1);
    add_operator("cube", 0, 4);
    add_operator("vector", 2, 9);
    uint8_t *tensors = add_host_record("additional.tensor_info", 256, NODE, 160);
    put(tensors, 24, 8, hash_of("vector"));
    put(tensors, 32, 4, 2);
    put(tensors, 40, 8, (4 | 2 << 8) | UINT64_C(27) << 32);
    put(tensors, 48, 8, 8 | UINT64_C(16) << 32);
    put(tensors, 84, 8, 99 | UINT64_C(0xFFFFFFFF) << 32);
    add_run(1, 0, 1000, 2000);
    add_sub_run(1, 0, 4, 1020, 1500);
    add_sub_run(1, 0, 9, 1500, 1980);
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_KERNEL), "cube 1020+480<100, vector 1500+480<100");
    cr_assert_str_eq(describe(capture, ROLE_TASK), "");
    const struct kernel *kernel = &capture->kernels.items[1];
    cr_assert_eq(capture->kernels.items[0].input_types, 0);
    cr_assert_str_eq(capture_string(capture, kernel->core_type), "AI_VECTOR_CORE");
    cr_assert_str_eq(capture_string(capture, kernel->input_shapes), "8,16;");
    cr_assert_str_eq(capture_string(capture, kernel->input_types), "DT_BF16;UNDEFINED");
    cr_assert_str_eq(capture_string(capture, kernel->input_formats), "FRACTAL_Z:2;99");
    cr_assert_eq(kernel->mix_block_count, 60);
}

Test(tasks, are_not_made_by_the_million_from_a_few_records)
{
    add_call(NODE, "launch", "hcom_send_", 100, 300);
    add_call(COMMUNICATION, "master", "hcom_send_", 120, 280);
    uint8_t *contexts = add_host_record("additional.context_id_info", 256, COMMUNICATION, 160);
    put(contexts, 32, 4, 2);
    put(contexts, 40, 4, UINT16_MAX);
    for (unsigned task = 0; task < 200; task++) {
        add_launch("FFTS_PLUS", 140, 1, task);
    }
    add_sub_run(1, 0, UINT16_MAX, 1000, 1100);
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_COLLECTIVE), "hcom_send__0_0_1 1000+100<100");
    cr_assert_eq(warning_count(capture->store, WARNING_TOO_MANY_SUB_TASKS), 196);
    cr_assert_lt(warning_count(capture->store, WARNING_HOST_ONLY_TASK), 300000);
}

Test(tasks, launched_directly_take_the_name_of_their_record)
{
    add_call(ACL, "aclrtLaunchKernelWithHostArgs", NULL, 100, 200);
    uint8_t *launch = add_launch("KERNEL_AIVEC", 150, 1, 0);
    put(launch, 12, 4, 40);
    put(launch, 40, 8, hash_of("own_kernel"));
    put(launch, 48, 2, 8);
    add_run(1, 0, 1000, 2000);
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_KERNEL), "own_kernel 1000+1000<100");
    cr_assert_str_eq(capture_string(capture, capture->kernels.items[0].core_type),
                     "AI_VECTOR_CORE");
    cr_assert_eq(capture->kernels.items[0].block_count, 8);
}

Test(tasks, of_one_copy_share_its_bytes)
{
    uint8_t *copy = add_host_record("compact.memcpy_info", 64, RUNTIME, 150);
    put(copy, 24, 8, 1500);
    put(copy, 32, 8, 1000);
    put(copy, 40, 2, 2);
    add_launch("MEMCPY_ASYNC", 150, 1, 0);
    add_launch("MEMCPY_ASYNC", 150, 1, 1);
    add_run(1, 1, 1000, 1100);
    cr_assert(strstr(args_of(collector_read(), "MEMCPY_ASYNC"),
                     "\"size(B)\":500,\"bandwidth(GB/s)\":5,\"operation\":\"device to host\""));
}

Test(tasks, from_before_the_collection_go_unless_a_model_was_loading)
{
    put(add_call(ACL, "unstarted", NULL, 0, 100), 16, 8, 0);
    add_call(ACL, "early", NULL, -5000, -4900);
    for (int64_t ns = -1000; ns <= -500; ns += 500) {
        uint8_t *half = add_call(MODEL, "ModelLoad", NULL, ns, 0);
        put(half, 24, 8, UINT64_MAX);
        put(half, 32, 8, 7);
    }
    add_kernel_launch("loaded", -900, 1, 0);
    add_run(1, 0, -400, -300);
    add_run(1, 0, 400, 500);
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_CALL),
                     "Model@ModelLoad -1000+500, Node@launch -900+100");
    cr_assert_str_eq(describe(capture, ROLE_KERNEL), "loaded 400+100<-900");
    cr_assert_eq(capture->kernels.items[0].model_id, 7);
    cr_assert_eq(warning_count(capture->store, WARNING_BEFORE_COLLECTION), 3);
}

static void add_hang(void)
{
    add_kernel_launch("fine", 100, 1, 0);
    add_kernel_launch("hung", 300, 1, 1);
    add_call(ACL, "aclrtSynchronizeStream", NULL, 500, 9000);
    add_run(1, 0, 1000, 1100);
    add_log(0, 1200, 1, 1);
}

Test(tasks, that_never_end_reach_the_last_instant_and_are_no_kernel_rows)
{
    add_hang();
    add_log(1, 900, 4, 4);
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_KERNEL), "fine 1000+100<100, hung 1200+7800<300");
    cr_assert(array_last(&capture->slices)->is_unfinished);
    cr_assert_eq(capture->kernels.count, 1);
    cr_assert_eq(warning_count(capture->store, WARNING_UNFINISHED_KERNEL), 1);
    cr_assert_eq(warning_count(capture->store, WARNING_UNPAIRED_TASK_RECORD), 2);
}

Test(tasks, that_never_end_join_an_export_with_another_clock_and_other_ids)
{
    add_hang();
    collector_file(CALLS)->size = 0;
    add_call(NODE, "launch", "fine", 100, 220);
    add_call(NODE, "launch", "hung", 300, 400);
    struct capture *capture = capture_new();
    uint32_t cann = builder_named_process(capture, LAYER_CANN, "CANN", NO_INDEX);
    struct slice call = {BEGIN_NS + 320, 120, store_intern_string(capture->store, "Node@launch"),
                         .track = builder_numbered_track(capture, cann, "Thread", THREAD, NO_INDEX),
                         .role = ROLE_CALL};
    builder_add_slice(capture, &call, 500, text_of(""));
    call.start_ns += 200;
    call.duration_ns = 100;
    builder_add_slice(capture, &call, 501, text_of(""));
    prof_add_details(collector_finish(), capture);
    cr_assert_str_eq(describe(capture, ROLE_KERNEL), "hung 1200+0<520");
    cr_assert_eq(warning_count(capture->store, WARNING_UNFINISHED_KERNEL), 1);
    capture_free(capture);
}

Test(tasks, of_a_killed_run_are_missing_and_its_calls_show_as_numbers)
{
    put(add_call(ACL, "f", NULL, 100, 200), 4, 4, 196637);
    collector_remove("host/end_info");
    collector_remove("host/data/unaging.additional.type_info_dic.slice_0");
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_CALL), "AscendCL@196637 100+100");
    cr_assert_eq(warning_count(capture->store, WARNING_KILLED_RUN), 1);
}

Test(tasks, of_a_chip_with_another_format_are_not_guessed_at)
{
    replace_file("host/info.json",
                 "{\"platform_version\":\"15\",\"CPU\":[{\"Frequency\":\"100\"}]}");
    add_kernel_launch("k", 100, 1, 0);
    add_run(1, 0, 1000, 1100);
    struct capture *capture = collector_read();
    cr_assert_eq(capture->slices.count, 1);
    cr_assert_eq(warning_count(capture->store, WARNING_UNSUPPORTED_CHIP), 1);
}

static void add_counters(unsigned kind, uint64_t cycles, uint64_t first_counter)
{
    uint8_t *record = add_record("device_0/data/ffts_profile.data.0.slice_0", 128);
    put(record, 0, 8, kind | 0x6BD3 << 16 | UINT64_C(1) << 32);
    put(record, 16, 2, 6);
    put(record, 20, 2, 4 << 13);
    put(record, 32, 8, cycles);
    put(record, 48, 8, first_counter);
    put(record, 56, 8, first_counter);
}

static double metric(const struct capture *capture, const char *name)
{
    for (size_t i = 0; i < capture->kernel_metrics.count; i++) {
        if (text_is(capture_text(capture, capture->kernel_metrics.items[i].name), name)) {
            return capture->kernel_metrics.items[i].value;
        }
    }
    return -1;
}

Test(tasks, that_are_mixed_get_figures_for_both_cores_at_the_frequency_of_the_time)
{
    add_call(NODE, "launch", "mixed", 100, 200);
    add_launch("KERNEL_MIX_AIC", 150, 1, 0);
    add_operator("mixed", 4, -1);
    add_sub_run(1, 0, 0, 2000, 12000);
    add_counters(40, 60000, 15000);
    add_counters(41, 20000, 1000);
    add_counters(41, 10000, 2000);
    uint8_t *power = add_record("device_0/data/lpmInfoConv.data.0.slice_0", 888);
    put(power, 0, 4, 1);
    put(power, 8, 8, device_count(1000));
    put(power, 16, 4, 500);
    struct capture *capture = collector_read();
    /* 30 blocks on 20 cores, and 60 on 40, are two waves. */
    cr_assert_eq(metric(capture, "aicore_time(us)"), 8);
    cr_assert_eq(metric(capture, "aic_mac_ratio"), 0.5);
    cr_assert_eq(metric(capture, "aic_mac_time(us)"), 4);
    cr_assert_eq(metric(capture, "cube_utilization(%)"), 60);
    cr_assert_eq(metric(capture, "aiv_time(us)"), 2);
    cr_assert_eq(metric(capture, "aiv_vec_ratio"), 0.1);
    cr_assert_eq(warning_count(capture->store, WARNING_IMPLAUSIBLE_COUNTERS), 0);

    const struct sample *samples = capture->samples.items;
    cr_assert_eq(capture->samples.count, 3);
    cr_assert(samples[0].time_ns == BEGIN_NS && samples[0].value == 1000);
    cr_assert(samples[2].time_ns == BEGIN_NS + 1000000 && samples[2].value == 500);
}

#include "npuscope/analysis/idle.h"

#include "npuscope/base/random.h"
#include "support/query.h"

#define STACK(frames) "{\"Call stack\": \"" frames "\"}"

/* The device runs from 100 to 10,000 us. */
static struct scene busy_scene(void)
{
    struct scene scene = scene_new();
    scene_launch(&scene, "aten::first", 20, 30, 100, 9900);
    return scene;
}

/* It then waits 5,000 us for an operator that is issued at the last moment. */
static struct scene late_scene(void)
{
    struct scene scene = busy_scene();
    scene_launch(&scene, "aten::add", 14980, 14990, 15000, 100);
    return scene;
}

/* Each row is a cause, a name, a call site and a time in tenths of a ms. Slivers are left out. */
#define expect_culprits(scene, ...)                                                                \
    expect_rows(run_of_scene(scene),                                                               \
                "SELECT cause, name, call_site, (total_ns + 50000) / 100000 FROM idle_culprit "    \
                "WHERE total_ns > 50000",                                                          \
                __VA_ARGS__)

/* For a gap of some microseconds. */
#define expect_cause(scene, cause)                                                                 \
    expect_rows(run_of_scene(scene), "SELECT DISTINCT cause FROM idle_part", cause)

Test(idle, names_the_outer_operator_and_the_users_line)
{
    struct scene scene = late_scene();
    scene.args = STACK("/x/site-packages/torch/nn/linear.py(114): forward;\\r\\n"
                       "/x/site-packages/models/net.py(48): forward;\\r\\ntrain.py(9): main");
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::linear", 14900, 90);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "DistributedDataParallel.forward", 0, 16000);
    expect_culprits(&scene, "host,,,49", "host,aten::linear,models/net.py(48): forward,1");
}

Test(idle, blames_slow_work_that_launched_nothing)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.python, ROLE_PYTHON_FUNCTION, "train.py(3): main", 0, 16000);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::sort", 10500, 4000);
    expect_culprits(&scene, "host,aten::sort,train.py(3): main,40", "host,,train.py(3): main,10");
}

Test(idle, charges_each_piece_of_work_as_long_as_it_ran)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::to", 10000, 1900);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::cat", 12000, 1000);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::pad", 13100, 1500);
    expect_culprits(&scene, "host,aten::to,,19", "host,aten::pad,,15", "host,aten::cat,,10",
                    "host,,,6");
}

Test(idle, gives_a_backward_operator_the_site_of_its_forward_one)
{
    struct scene scene = late_scene();
    scene.args = STACK("net.py(7): forward");
    uint32_t forward = scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::mul", 50, 5);
    uint32_t backward =
        scene_slice(&scene, scene.python, ROLE_BACKWARD_OPERATOR, "MulBackward0", 14900, 90);
    scene.capture->keys.items[forward] = scene.capture->keys.items[backward] = 77;
    expect_rows(run_of_scene(&scene), "SELECT call_site FROM idle_culprit WHERE name = 'aten::add'",
                "net.py(7): forward");
}

Test(idle, tells_data_loading)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "enumerate(DataLoader)#next", 9000, 5500);
    expect_culprits(&scene, "data_loading,enumerate(DataLoader)#next,,45", "host,,,5");
}

Test(idle, ignores_a_loader_on_another_thread)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.bystander, ROLE_OPERATOR, "enumerate(DataLoader)#next", 9000, 5500);
    expect_culprits(&scene, "host,,,50");
}

Test(idle, puts_garbage_collection_on_any_thread_before_what_it_interrupts)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "enumerate(DataLoader)#next", 9000, 5500);
    scene_slice(&scene, scene.bystander, ROLE_OTHER, "GC", 10100, 4000);
    expect_culprits(&scene, "garbage_collection,GC,,40",
                    "data_loading,enumerate(DataLoader)#next,,5", "host,,,5");
}

Test(idle, tells_compilation_from_what_python_does_meanwhile)
{
    struct scene scene = busy_scene();
    scene_launch(&scene, "aten::conv2d", 9000, 14990, 15000, 100);
    scene_slice(&scene, scene.queue_calls, ROLE_CALL, "AscendCL@opCompile", 9010, 5900);
    scene_slice(&scene, scene.bystander, ROLE_OTHER, "GC", 10000, 5000);
    expect_culprits(&scene, "compilation,aten::conv2d,,49", "host,,,1");
}

Test(idle, does_not_call_a_cache_lookup_compilation)
{
    struct scene scene = busy_scene();
    scene_launch(&scene, "aten::conv2d", 10000, 10030, 10031, 100);
    scene_slice(&scene, scene.queue_calls, ROLE_CALL, "AscendCL@opCompile", 10002, 25);
    expect_cause(&scene, "host");
}

static void add_item(struct scene *scene, int64_t start_us)
{
    scene->args = STACK("train.py(41): log");
    scene_slice(scene, scene->python, ROLE_OPERATOR, "aten::item", start_us - 5, 10020 - start_us);
    scene_slice(scene, scene->python_calls, ROLE_CALL, "AscendCL@aclrtSynchronizeStream", start_us,
                10010 - start_us);
}

Test(idle, tells_a_synchronization_that_drained_the_device)
{
    struct scene scene = late_scene();
    add_item(&scene, 1000);
    expect_culprits(&scene, "synchronization,aten::item,train.py(41): log,50");
}

Test(idle, prefers_one_slow_operator_to_the_synchronization_before_it)
{
    struct scene scene = late_scene();
    add_item(&scene, 1000);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::tril", 10500, 4000);
    expect_culprits(&scene, "host,aten::tril,,40",
                    "synchronization,aten::item,train.py(41): log,10");
}

Test(idle, does_not_blame_a_short_synchronization_for_a_long_gap)
{
    struct scene scene = late_scene();
    add_item(&scene, 9800);
    expect_culprits(&scene, "host,,,48", "synchronization,aten::item,train.py(41): log,2");
}

Test(idle, takes_the_operator_for_the_call_where_calls_were_not_recorded)
{
    struct scene scene = scene_new();
    scene_kernel(&scene, "first", 100, 9900);
    scene_kernel(&scene, "second", 15000, 100);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::_local_scalar_dense", 1000, 9010);
    expect_culprits(&scene, "synchronization,aten::_local_scalar_dense,,50");
}

Test(idle, tells_a_copy)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.stream, ROLE_TASK, "MEMCPY_ASYNC", 10000, 4000);
    expect_culprits(&scene, "copy,MEMCPY_ASYNC,,40", "host,,,10");
}

Test(idle, tells_a_wait_only_when_the_work_was_ready)
{
    struct scene ready = busy_scene();
    scene_launch(&ready, "aten::add", 50, 60, 15000, 100);
    scene_slice(&ready, ready.stream, ROLE_TASK, "EVENT_WAIT", 10000, 4990);
    expect_culprits(&ready, "stream_wait,EVENT_WAIT,,50");

    struct scene late = late_scene();
    scene_slice(&late, late.stream, ROLE_TASK, "EVENT_WAIT", 10000, 4990);
    expect_culprits(&late, "host,,,50");
}

Test(idle, calls_only_short_gaps_before_ready_work_overhead)
{
    struct scene brief = busy_scene();
    scene_launch(&brief, "aten::add", 50, 60, 10005, 100);
    expect_cause(&brief, "launch_overhead");

    struct scene lengthy = busy_scene();
    scene_launch(&lengthy, "aten::add", 50, 60, 15000, 100);
    expect_cause(&lengthy, "unknown");

    struct scene unlinked = busy_scene();
    scene_kernel(&unlinked, "second", 10005, 100);
    expect_cause(&unlinked, "unknown");
}

Test(idle, does_not_blame_the_host_for_gaps_inside_a_graph)
{
    struct scene scene = scene_new();
    scene_slice(&scene, scene.python_calls, ROLE_CALL, "AscendCL@aclmdlExecute", 0, 500);
    scene_kernel(&scene, "first", 100, 100);
    scene_kernel(&scene, "second", 210, 100);
    for (size_t id = 0; id < 3; id++) {
        scene.capture->keys.items[id] = 1;
    }
    expect_cause(&scene, "launch_overhead");
}

Test(idle, blames_the_host_that_records_an_awaited_event_late)
{
    struct scene scene = busy_scene();
    scene_kernel(&scene, "replayed", 15000, 100);
    scene_slice(&scene, scene.stream, ROLE_TASK, "EVENT_WAIT", 10000, 4995);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "npu::update", 10000, 4970);
    uint32_t call =
        scene_slice(&scene, scene.python_calls, ROLE_CALL, "AscendCL@aclrtRecordEvent", 14975, 10);
    uint32_t task = scene_slice(&scene, scene.stream, ROLE_TASK, "EVENT_RECORD", 14990, 1);
    scene.capture->keys.items[call] = scene.capture->keys.items[task] = 900;
    expect_culprits(&scene, "host,npu::update,,50");
}

Test(idle, takes_the_skew_of_the_devices_clock_out)
{
    /* Each kernel seems to start 40 us before its launch call, which is in truth late. */
    struct scene scene = scene_new();
    for (int64_t at = 100; at < 1100; at += 100) {
        scene_launch(&scene, "aten::add", at, at + 11, at - 30, 50);
    }
    const struct run *run = run_of_scene(&scene);
    expect_rows(run, "SELECT behind_ns FROM device_skew", "40000");
    expect_rows(run, "SELECT host_ns, free_ns FROM idle_step", "450000,450000");
}

Test(idle, keeps_the_gap_between_steps_apart_from_free_time)
{
    struct scene scene = late_scene();
    scene_step(&scene, 1, 0, 9000);
    scene_step(&scene, 2, 9000, 7000);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "enumerate(DataLoader)#next", 9001, 5500);
    struct capture *capture = scene_analyse(&scene);
    size_t count;
    const struct idle_step *steps = store_rows(capture->store, &idle_step_table, &count);
    cr_assert_eq(count, 2);
    cr_assert_eq(steps[0].before_step_ns, 100 * US);
    cr_assert_eq(steps[1].before_step_ns, 5000 * US);
    cr_assert_eq(steps[1].free_ns, 0);

    struct idle_explanation explanation = idle_explain(capture, 12000 * US, 20000 * US);
    cr_assert_eq(explanation.cause_ns[IDLE_DATA_LOADING], 2501 * US);
    cr_assert(explanation.culprit->is_before_step);
    cr_assert_eq(explanation.part->start_ns, 10000 * US);
    cr_assert_null(idle_explain(capture, 100 * US, 10000 * US).culprit);
    capture_free(capture);
}

static const struct track *find_counter(const struct capture *capture, const char *prefix)
{
    for (size_t i = 0; i < capture->tracks.count; i++) {
        if (text_starts_with(capture_text(capture, capture->tracks.items[i].name), prefix)) {
            return &capture->tracks.items[i];
        }
    }
    cr_assert_fail("no track %s", prefix);
    return capture->tracks.items;
}

Test(idle, counts_launches_that_wait_to_start)
{
    struct scene scene = scene_new();
    scene_launch(&scene, "aten::a", 20, 31, 100, 100);
    scene_launch(&scene, "aten::b", 40, 51, 200, 100);
    scene_launch(&scene, "aten::c", 400, 411, 405, 100); /* The clocks disagree. */
    struct capture *capture = scene_analyse(&scene);
    const struct sample depths[] = {{30 * US, 1}, {50 * US, 2}, {100 * US, 1}, {200 * US, 0}};
    const struct sample latencies[] = {{100 * US, 70}, {200 * US, 150}, {405 * US, -5}};
    const struct track *depth = find_counter(capture, "Queue depth");
    const struct track *latency = find_counter(capture, "Launch latency");
    cr_assert_eq(depth->count, COUNT_OF(depths));
    cr_assert_arr_eq(capture->samples.items + depth->first, depths, sizeof depths);
    cr_assert_arr_eq(capture->samples.items + latency->first, latencies, sizeof latencies);
    cr_assert_eq(capture->summary.counter_samples, 0);
    capture_free(capture);
}

static int64_t add_random_work(struct scene *scene, struct random *random, int kernels)
{
    static const char *const names[] = {"GC", "enumerate(DataLoader)", "aten::equal", "aten::x"};
    int64_t host_us = 100;
    int64_t device_us = 0;
    int64_t idle_us = 0;
    for (int i = 0; i < kernels; i++) {
        int64_t busy_us = random_between(random, 20, 400);
        scene_slice(scene, scene->python, ROLE_OPERATOR, names[random_between(random, 0, 3)],
                    host_us + 5, busy_us - 16);
        host_us += busy_us;
        int64_t start_us = number_max(device_us, host_us + 4) + random_between(random, 0, 30);
        int64_t duration_us = random_between(random, 1, 350);
        scene->args = STACK("net.py(7): forward");
        scene_launch(scene, "aten::op", host_us, host_us + 4, start_us, duration_us);
        idle_us += i > 0 ? start_us - device_us : 0;
        device_us = start_us + duration_us;
    }
    return idle_us;
}

Test(idle, causes_culprits_and_gaps_each_add_up_to_the_idle_time)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        struct random random = {seed};
        struct scene scene = scene_new();
        int64_t idle_ns = add_random_work(&scene, &random, seed ? 100 : 5000) * US;
        struct capture *capture = scene_analyse(&scene);
        int64_t by_cause_ns = 0;
        for (size_t cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
            by_cause_ns += idle_total(capture).cause_ns[cause];
        }
        size_t count;
        const struct idle_culprit *culprits =
            store_rows(capture->store, &idle_culprit_table, &count);
        int64_t by_culprit_ns = 0;
        for (size_t i = 0; i < count; i++) {
            by_culprit_ns += culprits[i].total_ns;
            if (text_is(capture_text(capture, culprits[i].name), "aten::op")) {
                cr_assert_str_eq(capture_string(capture, culprits[i].call_site),
                                 "net.py(7): forward");
            }
        }
        cr_assert_eq(by_cause_ns, idle_ns);
        cr_assert_eq(by_culprit_ns, idle_ns);
        cr_assert_eq(idle_explain(capture, 0, MAX_TIME_NS).idle_ns, idle_ns);
        capture_free(capture);
    }
}

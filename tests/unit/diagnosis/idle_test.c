#include "npuscope/analysis/idle.h"

#include "npuscope/base/random.h"
#include "support/scene.h"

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

static void assert_only_culprit(struct scene *scene, enum idle_cause cause, const char *name,
                                const char *call_site)
{
    struct capture *capture = scene_analyse(scene);
    size_t count;
    const struct idle_culprit *culprit = store_rows(capture->store, &idle_culprit_table, &count);
    cr_assert_eq(count, 1);
    cr_assert_str_eq(idle_cause_names[culprit->cause], idle_cause_names[cause]);
    cr_assert_str_eq(capture_string(capture, culprit->name), name);
    cr_assert_str_eq(capture_string(capture, culprit->call_site), call_site);
    cr_assert_eq(idle_total(capture).cause_ns[cause], idle_total(capture).free_ns);
    capture_free(capture);
}

Test(idle, names_the_outer_operator_and_the_users_line)
{
    struct scene scene = late_scene();
    scene.args = STACK("/x/site-packages/torch/nn/linear.py(114): forward;\\r\\n"
                       "/x/site-packages/models/net.py(48): forward;\\r\\ntrain.py(9): main");
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::linear", 14900, 90);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "DistributedDataParallel.forward", 0, 16000);
    assert_only_culprit(&scene, IDLE_HOST, "aten::linear", "models/net.py(48): forward");
}

Test(idle, blames_slow_work_that_launched_nothing)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.python, ROLE_PYTHON_FUNCTION, "train.py(3): main", 0, 16000);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::sort", 10500, 4000);
    assert_only_culprit(&scene, IDLE_HOST, "aten::sort", "train.py(3): main");
}

Test(idle, blames_the_largest_of_many_pieces_of_work)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::to", 10000, 1900);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::cat", 12000, 1000);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::pad", 13100, 1500);
    assert_only_culprit(&scene, IDLE_HOST, "aten::to", "");
}

Test(idle, gives_a_backward_operator_the_site_of_its_forward_one)
{
    struct scene scene = late_scene();
    scene.args = STACK("net.py(7): forward");
    uint32_t forward = scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::mul", 50, 5);
    uint32_t backward =
        scene_slice(&scene, scene.python, ROLE_BACKWARD_OPERATOR, "MulBackward0", 14900, 90);
    scene.capture->keys.items[forward] = scene.capture->keys.items[backward] = 77;
    assert_only_culprit(&scene, IDLE_HOST, "aten::add", "net.py(7): forward");
}

Test(idle, tells_data_loading)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "enumerate(DataLoader)#next", 9000, 5500);
    assert_only_culprit(&scene, IDLE_DATA_LOADING, "enumerate(DataLoader)#next", "");
}

Test(idle, ignores_a_loader_on_another_thread)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.bystander, ROLE_OPERATOR, "enumerate(DataLoader)#next", 9000, 5500);
    assert_only_culprit(&scene, IDLE_HOST, "aten::add", "");
}

Test(idle, puts_garbage_collection_on_any_thread_before_what_it_interrupts)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "enumerate(DataLoader)#next", 9000, 5500);
    scene_slice(&scene, scene.bystander, ROLE_OTHER, "GC", 10100, 4000);
    assert_only_culprit(&scene, IDLE_GARBAGE_COLLECTION, "GC", "");
}

Test(idle, tells_compilation_from_what_python_does_meanwhile)
{
    struct scene scene = busy_scene();
    scene_launch(&scene, "aten::conv2d", 9000, 14990, 15000, 100);
    scene_slice(&scene, scene.queue_calls, ROLE_CALL, "AscendCL@opCompile", 9010, 5900);
    scene_slice(&scene, scene.bystander, ROLE_OTHER, "GC", 10000, 5000);
    assert_only_culprit(&scene, IDLE_COMPILATION, "aten::conv2d", "");
}

Test(idle, does_not_call_a_cache_lookup_compilation)
{
    struct scene scene = busy_scene();
    scene_launch(&scene, "aten::conv2d", 10000, 10030, 10031, 100);
    scene_slice(&scene, scene.queue_calls, ROLE_CALL, "AscendCL@opCompile", 10002, 25);
    assert_only_culprit(&scene, IDLE_HOST, "aten::conv2d", "");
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
    assert_only_culprit(&scene, IDLE_SYNCHRONIZATION, "aten::item", "train.py(41): log");
}

Test(idle, prefers_one_slow_operator_to_the_synchronization_before_it)
{
    struct scene scene = late_scene();
    add_item(&scene, 1000);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::tril", 10500, 4000);
    assert_only_culprit(&scene, IDLE_HOST, "aten::tril", "");
}

Test(idle, does_not_blame_a_short_synchronization_for_a_long_gap)
{
    struct scene scene = late_scene();
    add_item(&scene, 9800);
    assert_only_culprit(&scene, IDLE_HOST, "aten::add", "");
}

Test(idle, takes_the_operator_for_the_call_where_calls_were_not_recorded)
{
    struct scene scene = scene_new();
    scene_kernel(&scene, "first", 100, 9900);
    scene_kernel(&scene, "second", 15000, 100);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::_local_scalar_dense", 1000, 9010);
    assert_only_culprit(&scene, IDLE_SYNCHRONIZATION, "aten::_local_scalar_dense", "");
}

Test(idle, tells_a_copy)
{
    struct scene scene = late_scene();
    scene_slice(&scene, scene.stream, ROLE_TASK, "MEMCPY_ASYNC", 10000, 4000);
    assert_only_culprit(&scene, IDLE_COPY, "MEMCPY_ASYNC", "");
}

Test(idle, tells_a_wait_only_when_the_work_was_ready)
{
    struct scene ready = busy_scene();
    scene_launch(&ready, "aten::add", 50, 60, 15000, 100);
    scene_slice(&ready, ready.stream, ROLE_TASK, "EVENT_WAIT", 10000, 4990);
    assert_only_culprit(&ready, IDLE_STREAM_WAIT, "EVENT_WAIT", "");

    struct scene late = late_scene();
    scene_slice(&late, late.stream, ROLE_TASK, "EVENT_WAIT", 10000, 4990);
    assert_only_culprit(&late, IDLE_HOST, "aten::add", "");
}

Test(idle, calls_only_short_gaps_before_ready_work_overhead)
{
    struct scene brief = busy_scene();
    scene_launch(&brief, "aten::add", 50, 60, 10005, 100);
    assert_only_culprit(&brief, IDLE_LAUNCH_OVERHEAD, "", "");

    struct scene lengthy = busy_scene();
    scene_launch(&lengthy, "aten::add", 50, 60, 15000, 100);
    assert_only_culprit(&lengthy, IDLE_UNKNOWN, "", "");

    struct scene unlinked = busy_scene();
    scene_kernel(&unlinked, "second", 10005, 100);
    assert_only_culprit(&unlinked, IDLE_UNKNOWN, "", "");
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
    assert_only_culprit(&scene, IDLE_LAUNCH_OVERHEAD, "", "");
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
    cr_assert_eq(explanation.cause_ns[IDLE_DATA_LOADING], 3000 * US);
    cr_assert(explanation.culprit->is_before_step);
    cr_assert_eq(explanation.gap->start_ns, 10000 * US);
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

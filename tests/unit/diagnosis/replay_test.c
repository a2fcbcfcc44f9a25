#include "npuscope/analysis/replay.h"

#include "support/query.h"

/* Each step is 100 us of host, a kernel of 800 us for which it waits, and 100 us more. */
static struct scene waiting_steps(unsigned count)
{
    struct scene scene = scene_new();
    for (unsigned step = 0; step < count; step++) {
        int64_t at_us = 1000 * (int64_t)step;
        scene_step(&scene, step, at_us, 1000);
        scene_launch(&scene, "aten::mm", at_us + 80, at_us + 95, at_us + 100, 800);
        scene_slice(&scene, scene.python_calls, ROLE_CALL, "AscendCL@aclrtSynchronizeDevice",
                    at_us + 110, 790);
    }
    return scene;
}

Test(replay, follows_the_work_from_the_host_to_the_device_and_back)
{
    struct scene scene = waiting_steps(3);
    expect_rows(run_of_scene(&scene), "SELECT cause, duration_ns / 1000 FROM path_cause",
                "computing,2400", "host,585", "latency,15");
}

Test(replay, takes_steps_from_the_middle_of_a_large_run)
{
    struct scene scene = waiting_steps(100);
    struct replay *replay = replay_new(run_of_scene(&scene), 10);
    struct change halved = {TARGET_KERNELS, ACTION_FACTOR, 0.5};
    cr_expect_eq(replay_predict(replay, NULL, 0, NULL).length_ns, 10000 * US);
    cr_expect_eq(replay_predict(replay, &halved, 1, NULL).length_ns, 6000 * US);
    replay_free(replay);
}

Test(replay, gives_no_gains_when_much_time_is_unknown)
{
    struct scene scene = scene_new();
    scene_step(&scene, 1, 0, 3000);
    scene_launch(&scene, "aten::mm", 1000, 1020, 1025, 100);
    scene_launch(&scene, "aten::mm", 2000, 2020, 9000, 100);
    expect_rows(run_of_scene(&scene),
                "SELECT sum(code = 'uncertain_replay'), count(replayed_ns) FROM finding", "1,0");
}

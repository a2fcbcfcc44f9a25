#include "npuscope/analysis/operators.h"

#include "support/query.h"

static void add_matmul(struct scene *scene, const char *name, const char *inputs, int64_t start_us,
                       int64_t duration_us)
{
    struct kernel *kernel = scene_kernel(scene, name, start_us, duration_us);
    kernel->op_type = store_intern_string(scene->capture->store, "MatMul");
    kernel->input_shapes = store_intern_string(scene->capture->store, inputs);
    kernel->output_shapes = store_intern_string(scene->capture->store, "1000,1000");
}

Test(operators, sums_kernels_three_ways)
{
    struct scene scene = scene_new();
    add_matmul(&scene, "mm", "1000,1000;1000,1000", 0, 10);
    add_matmul(&scene, "addmm", "1000,1000;1000,1000", 10, 30);
    add_matmul(&scene, "mm", "1000,500;500,1000", 40, 10);
    scene_kernel(&scene, "untyped", 50, 25);
    const struct run *run = run_of_scene(&scene);

    /* 5e9 operations in 50 us are 100 TFLOPS. The longest is slice 1. */
    expect_rows(run,
                "SELECT name, count, total_ns, min_ns, max_ns, slice, round(ratio, 6), "
                "round(tflops, 6) FROM kernel_type",
                "MatMul,3,50000,10000,30000,1,0.666667,100",
                "untyped,1,25000,25000,25000,3,0.333333,");
    expect_rows(run, "SELECT name, count, total_ns FROM kernel_name", "addmm,1,30000",
                "untyped,1,25000", "mm,2,20000");
    expect_rows(run, "SELECT count, total_ns FROM kernel_shape", "2,40000", "1,25000", "1,10000");
}

static const char operator_times[] =
    "SELECT name, count, device_self_ns, device_total_ns, host_self_ns, host_total_ns "
    "FROM operator ORDER BY name";

Test(operators, credits_device_time_up_the_stack_once)
{
    struct scene scene = scene_new();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::linear", 0, 100);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::linear", 10, 60);
    scene_launch(&scene, "aten::mm", 30, 35, 500, 7);
    scene_launch(&scene, "aten::mm", 90, 95, 600, 4);
    scene_launch(&scene, "aten::relu", 110, 115, 700, 2);
    expect_rows(run_of_scene(&scene), operator_times, "aten::linear,2,0,11000,80000,100000",
                "aten::mm,2,11000,11000,20000,20000", "aten::relu,1,2000,2000,10000,10000");
}

Test(operators, credits_a_gpu_kernel_to_the_operator_around_its_launch)
{
    struct scene scene = scene_new();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::linear", 0, 100);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::mm", 10, 20);
    for (int64_t i = 0; i < 3; i++) { /* In aten::mm, after it, and after both. */
        uint32_t call =
            scene_slice(&scene, scene.python, ROLE_GPU_CALL, "cudaLaunchKernel", 15 + i * 50, 5);
        scene_slice(&scene, scene.stream, ROLE_GPU_KERNEL, "gemm", 200 + i * 50, 1 << i);
        scene.capture->keys.items[call] = scene.capture->keys.items[call + 1] = i + 1;
    }
    expect_rows(run_of_scene(&scene), operator_times, "aten::linear,1,2000,3000,80000,100000",
                "aten::mm,1,1000,1000,20000,20000");
}

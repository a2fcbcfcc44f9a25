#include "npuscope/analysis/operators.h"

#include <math.h>

#include "support/query.h"

Test(operators, counts_the_work_of_matrix_multiplications)
{
    static const struct {
        const char *type, *inputs, *input_formats, *output, *output_format;
        double multiplications;
    } cases[] = {
        {"MatMulV2", "3,5;5,7", "ND;ND", "3,7", "ND", 105},
        {"MatMulV2", "3,5;7,5;7", "ND;ND;ND", "3,7", "ND", 105},
        {"MatMulV3", "5,3;5,7", "", "3,7", "", 105},
        {"MatMulV3", "5,3;7,5", "", "3,7", "", 105},
        {"MatMulV3", "8,2;8,2", "", "8,8", "", 128},
        {"MatMulV3", "8,2;8,2", "", "2,2", "", 32},
        {"BatchMatMulV2", "2,4,3,5;2,4,5,7", "", "2,4,3,7", "", 840},
        {"BatchMatMulV2", "3,5;4,5,7", "", "4,3,7", "", 420},
        {"MatMul", "4,3,5;5,7", "", "12,7", "", 420},
        {"GroupedMatmul", "30,5;8,5,7;;8", "", "30,7", "", 1050},
        {"GroupedMatmul", "30,5;30,7", "", "8,5,7", "", 1050},
        {"MatMul", "4,2,16,16;3,4,16,16", "FRACTAL_NZ;FRACTAL_NZ", "3,2,16,16", "FRACTAL_NZ",
         32 * 64 * 48},
        {"MatMul", "10,60;3,4,16,16", "ND;FORMAT_FRACTAL_NZ", "10,40", "ND", 10 * 60 * 40},
        {"QuantBatchMatmulV3", "10,64;3,4,16,32", "ND;FRACTAL_NZ", "10,96", "ND", 10 * 64 * 96},
        {"MatMul", "3,5;5,7", "ND;FRACTAL_NZ", "3,7", "ND", 105},
        {"Add", "3,3;3,3", "", "3,3", "", NAN},
        {"MatMul", "3,5;6,7", "", "3,7", "", NAN},
        {"MatMul", "-1,5;5,7", "", "-1,7", "", NAN},
        {"MatMul", "3,5", "", "3,7", "", NAN},
        {"MatMul", "", "", "", "", NAN},
    };
    struct store *store = store_new();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct kernel kernel = kernel_unknown();
        kernel.op_type = store_intern_string(store, cases[i].type);
        kernel.input_shapes = store_intern_string(store, cases[i].inputs);
        kernel.input_formats = store_intern_string(store, cases[i].input_formats);
        kernel.output_shapes = store_intern_string(store, cases[i].output);
        kernel.output_formats = store_intern_string(store, cases[i].output_format);
        double flops = operators_matmul_flops(store, &kernel);
        cr_expect(isnan(cases[i].multiplications) ? isnan(flops)
                                                  : flops == 2 * cases[i].multiplications,
                  "case %zu gives %f", i, flops);
    }
    store_free(store);
}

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

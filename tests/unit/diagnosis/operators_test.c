#include "npuscope/analysis/operators.h"

#include <math.h>

#include "scene.h"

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

static uint32_t add_matmul(struct scene *scene, const char *name, const char *inputs,
                           int64_t start_us, int64_t duration_us)
{
    struct kernel *kernel = scene_kernel(scene, name, start_us, duration_us);
    kernel->op_type = store_intern_string(scene->capture->store, "MatMul");
    kernel->input_shapes = store_intern_string(scene->capture->store, inputs);
    kernel->output_shapes = store_intern_string(scene->capture->store, "1000,1000");
    return kernel->slice;
}

Test(operators, sums_kernels_three_ways)
{
    struct scene scene = scene_new();
    add_matmul(&scene, "mm", "1000,1000;1000,1000", 0, 10);
    uint32_t longest = add_matmul(&scene, "addmm", "1000,1000;1000,1000", 10, 30);
    add_matmul(&scene, "mm", "1000,500;500,1000", 40, 10);
    scene_kernel(&scene, "untyped", 50, 25);
    struct capture *capture = scene_analyse(&scene);

    size_t count;
    const struct kernel_total *rows =
        store_rows(capture->store, &kernel_total_tables[KERNELS_BY_TYPE], &count);
    cr_assert_eq(count, 2);
    cr_assert(rows->count == 3 && rows->total_ns == 50 * US && rows->slice == longest);
    cr_assert(rows->min_ns == 10 * US && rows->max_ns == 30 * US);
    cr_assert_float_eq(rows->ratio, 2.0 / 3, 1e-12);
    cr_assert_float_eq(rows->tflops, 100, 1e-9); /* 5e9 operations in 50 us. */
    cr_assert_str_eq(capture_string(capture, rows[1].name), "untyped");
    cr_assert(isnan(rows[1].tflops));

    rows = store_rows(capture->store, &kernel_total_tables[KERNELS_BY_NAME], &count);
    cr_assert(count == 3 && rows[2].count == 2 && rows[2].total_ns == 20 * US);
    rows = store_rows(capture->store, &kernel_total_tables[KERNELS_BY_SHAPE], &count);
    cr_assert(count == 3 && rows->count == 2 && rows->total_ns == 40 * US);
    capture_free(capture);
}

static void assert_operator(const struct capture *capture, const char *name, int64_t calls,
                            const int64_t times_us[4])
{
    size_t count;
    const struct operator_total *row = store_rows(capture->store, &operator_total_table, &count);
    for (; count > 0 && !text_is(capture_text(capture, row->name), name); count--) {
        row++;
    }
    cr_assert_gt(count, 0, "no %s", name);
    cr_expect_eq(row->count, calls, "%s", name);
    cr_expect_eq(row->device_self_ns, times_us[0] * US, "%s", name);
    cr_expect_eq(row->device_total_ns, times_us[1] * US, "%s", name);
    cr_expect_eq(row->host_self_ns, times_us[2] * US, "%s", name);
    cr_expect_eq(row->host_total_ns, times_us[3] * US, "%s", name);
}

Test(operators, credits_device_time_up_the_stack_once)
{
    struct scene scene = scene_new();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::linear", 0, 100);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::linear", 10, 60);
    scene_launch(&scene, "aten::mm", 30, 35, 500, 7);
    scene_launch(&scene, "aten::mm", 90, 95, 600, 4);
    scene_launch(&scene, "aten::relu", 110, 115, 700, 2);
    struct capture *capture = scene_analyse(&scene);
    assert_operator(capture, "aten::linear", 2, (int64_t[]){0, 11, 80, 100});
    assert_operator(capture, "aten::mm", 2, (int64_t[]){11, 11, 20, 20});
    assert_operator(capture, "aten::relu", 1, (int64_t[]){2, 2, 10, 10});
    capture_free(capture);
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
    struct capture *capture = scene_analyse(&scene);
    assert_operator(capture, "aten::linear", 1, (int64_t[]){2, 3, 80, 100});
    assert_operator(capture, "aten::mm", 1, (int64_t[]){1, 1, 20, 20});
    capture_free(capture);
}

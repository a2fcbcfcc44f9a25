#include <math.h>
#include <stdio.h>

#include "support/query.h"

struct shape {
    const char *type, *inputs, *types, *output;
};

/* Kernels follow each other with no gap. */
static struct kernel *add(struct scene *scene, struct shape shape, int64_t duration_us)
{
    const struct capture *capture = scene->capture;
    const struct kernel *last = capture->kernels.count ? array_last(&capture->kernels) : NULL;
    struct kernel *kernel = scene_kernel(
        scene, shape.type, last ? (last->start_ns + last->duration_ns) / US : 0, duration_us);
    kernel->op_type = kernel->name;
    kernel->input_shapes = store_intern_string(capture->store, shape.inputs);
    kernel->input_types = store_intern_string(capture->store, shape.types);
    kernel->output_shapes = store_intern_string(capture->store, shape.output);
    kernel->output_types = store_intern_string(capture->store, "BF16");
    return kernel;
}

/* 2 TFLOP, so 20 ms at the peak of use_round_chip(). */
static const struct shape square = {"MatMulV3", "10000,10240;10240,10240", "BF16;BF16",
                                    "10000,10240"};

static void use_round_chip(void)
{
    query_set("peak_tflops", "104.8576");
    query_set("memory_gb_per_s", "1000");
}

Test(efficiency, counts_the_work_of_matrix_multiplications)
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
        {"Add", "3,3;3,3", "", "3,3", "", 0},
        {"MatMul", "3,5;6,7", "", "3,7", "", NAN},
        {"MatMul", "-1,5;5,7", "", "-1,7", "", NAN},
        {"MatMul", "3,5", "", "3,7", "", NAN},
        {"MatMul", "", "", "", "", NAN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct scene scene = scene_new();
        struct kernel *kernel =
            add(&scene, (struct shape){cases[i].type, cases[i].inputs, "", cases[i].output}, 10);
        kernel->input_formats = store_intern_string(scene.capture->store, cases[i].input_formats);
        kernel->output_formats = store_intern_string(scene.capture->store, cases[i].output_format);
        char expected[32];
        snprintf(expected, sizeof expected, "%.0f",
                 isnan(cases[i].multiplications) ? -1 : 2 * cases[i].multiplications);
        expect_rows(run_of_scene(&scene), "SELECT CAST(ifnull(flops, -1) AS INTEGER) FROM work",
                    expected);
    }
}

Test(efficiency, holds_each_shape_against_its_roof_and_the_parts_add_up)
{
    use_round_chip();
    struct scene scene = scene_new();
    add(&scene, square, 25000);
    add(&scene, (struct shape){"Add", "1000,500000;1000,500000", "BF16;BF16", "1000,500000"}, 4000);
    add(&scene, (struct shape){"Mul", "4;4", "BF16;BF16", "4"}, 5);
    const struct run *run = run_of_scene(&scene);
    expect_rows(run, "SELECT type, bound, round(lost_ns / 1e3) FROM work", "MatMulV3,compute,5000",
                "Add,memory,1000", "Mul,launch,5");
    expect_rows(run,
                "SELECT part, round(duration_ns / 1e3) FROM waterfall_part WHERE duration_ns > 9",
                "other_work,4005", "below_roof,5000", "at_peak,20000");
    expect_rows(run, "SELECT round(utilization_ratio * 29005) FROM utilization", "20000");
}

Test(efficiency, has_no_roofs_for_an_unknown_chip)
{
    struct scene scene = scene_new();
    add(&scene, square, 25000);
    expect_rows(run_of_scene(&scene),
                "SELECT work.flops > 0, bound, roof_ratio, chip, utilization_ratio FROM work JOIN "
                "utilization USING (capture)",
                "1,,,,");
}

Test(efficiency, names_a_slow_shape_and_the_size_to_pad_it_to)
{
    use_round_chip();
    struct scene scene = scene_new();
    add(&scene, square, 25000);
    add(&scene, (struct shape){"MatMulV3", "10000,10241;10241,10240", "BF16;BF16", "10000,10240"},
        100010);
    expect_rows(run_of_scene(&scene),
                "SELECT code, round(impact_ns / 1e6), subject ->> 'unaligned', action FROM finding",
                "slow_kernel,75,1,Pad that dimension from 10241 to 10496.");
}

Test(efficiency, counts_the_members_of_a_pattern_in_no_other_finding)
{
    struct scene scene = scene_new();
    static const char *const norm[] = {"Cast",  "Pows", "ReduceMean", "Add",
                                       "Rsqrt", "Mul",  "Cast",       "Mul"};
    for (int layer = 0; layer < 6; layer++) {
        add(&scene, square, 100);
        for (size_t i = 0; i < COUNT_OF(norm); i++) {
            add(&scene, (struct shape){norm[i]}, i == 0 ? 50 : 10);
        }
    }
    expect_rows(run_of_scene(&scene),
                "SELECT code, impact_ns, action LIKE '%npu_rms_norm%' FROM finding",
                "unfused_chain,420000,1");
}

Test(efficiency, tells_a_loss_by_the_size_of_its_kernels)
{
    struct scene scene = scene_new();
    add(&scene, square, 100);
    static const char *const loss[] = {"Cast", "Sub", "Exp", "ReduceSum", "RealDiv"};
    for (size_t i = 0; i < COUNT_OF(loss); i++) {
        add(&scene, (struct shape){loss[i], "4096,151936", "FLOAT", "4096,151936"}, 100);
        add(&scene, (struct shape){"Less", "4096", "FLOAT", "4096"}, 1);
    }
    expect_rows(run_of_scene(&scene),
                "SELECT pattern, json_array_length(types), saving_ns FROM sequence",
                "cross_entropy,5,400000");
}

static const struct run *run_waiting_for_host(const char *environment)
{
    struct scene scene = scene_new();
    capture_set_property(scene.capture, PROPERTY_ENVIRONMENT, text_of(environment));
    for (int64_t i = 1; i <= 4; i++) {
        scene_launch(&scene, "aten::mm", 1000 * i, 1000 * i + 20, 1000 * i + 25, 100);
    }
    return run_of_scene(&scene);
}

Test(efficiency, never_advises_a_switch_that_is_on)
{
    const char *sql =
        "SELECT code, action LIKE '%QUEUE_ENABLE=2%', action LIKE '%AFFINITY%' FROM finding";
    expect_rows(run_waiting_for_host("{}"), sql, "host_bound,1,1");
    expect_rows(
        run_waiting_for_host("{\"TASK_QUEUE_ENABLE\": \"2\", \"CPU_AFFINITY_CONF\": \"1\"}"), sql,
        "host_bound,0,0");
    expect_rows(run_waiting_for_host("{\"ASCEND_LAUNCH_BLOCKING\": \"1\"}"), sql,
                "task_queue_off,0,0");
}

Test(efficiency, takes_many_short_gaps_for_a_slow_host)
{
    for (int64_t gap_us = 200; gap_us <= 20000; gap_us *= 100) {
        struct scene scene = scene_new();
        for (int64_t i = 0; i < 30; i++) {
            scene_kernel(&scene, "MatMul", i * (gap_us + 100), 100);
        }
        expect_rows(run_of_scene(&scene),
                    "SELECT title LIKE '%probably host-bound%', action LIKE '%another process%' "
                    "FROM finding WHERE severity != 'info'",
                    gap_us == 200 ? "1,0" : "0,0");
    }
}

Test(efficiency, calls_a_long_first_step_warm_up)
{
    for (int64_t first_us = 1500; first_us <= 3000; first_us += 1500) {
        struct scene scene = scene_new();
        for (int64_t i = 0, at_us = 0; i < 4; at_us += i++ ? 1000 : first_us) {
            scene_step(&scene, (unsigned)i, at_us, i ? 1000 : first_us);
            scene_launch(&scene, "aten::mm", at_us + 15, at_us + 20, at_us + 25,
                         (i ? 1000 : first_us) - 30);
        }
        expect_rows(run_of_scene(&scene), "SELECT severity FROM finding WHERE code = 'warm_up'",
                    first_us == 3000 ? "info" : NULL);
    }
}

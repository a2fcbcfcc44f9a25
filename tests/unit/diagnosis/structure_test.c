/* Iterations, layers and phases from the names and order of kernels alone. */
#include "support/query.h"

struct model {
    struct scene scene;
    int64_t now_us;
};

/* Each word is a kernel of 10 us, or with a leading + of 100 us. */
static void run_kernels(struct model *model, const char *words)
{
    struct text rest = text_of(words);
    for (struct text word; text_split(&rest, ' ', &word);) {
        bool is_long = word.data[0] == '+';
        char *name = memory_format("%.*s", TEXT_ARGS(text_skip(word, is_long)));
        scene_kernel(&model->scene, name, model->now_us, is_long ? 100 : 10);
        model->now_us += is_long ? 100 : 10;
        free(name);
    }
}

#define DENSE "RmsNorm MatMul PagedAttention MatMul RmsNorm MatMul SwiGlu MatMul"
#define SLOW "RmsNorm MatMul +PagedAttention MatMul RmsNorm MatMul SwiGlu MatMul"
#define EXPERTS "RmsNorm MatMul PagedAttention MatMul RmsNorm MoeGatingTopK GroupedMatmul"

static void decode(struct model *model, int layers, int slow_layer)
{
    run_kernels(model, "GatherV2");
    for (int i = 0; i < layers; i++) {
        run_kernels(model, i == slow_layer ? SLOW : DENSE);
    }
    run_kernels(model, "RmsNorm MatMul ArgMaxV2");
    model->now_us += 50;
}

Test(structure, passes_become_steps_where_none_is_marked)
{
    struct model model = {scene_new()};
    for (int i = 0; i < 3; i++) {
        decode(&model, 4, -1);
    }
    const struct run *run = run_of_scene(&model.scene);
    expect_rows(
        run, "SELECT source, kind, kernels, duration_ns, time_per_output_token_ns FROM iteration",
        "sequence,decode,36,360000,", "sequence,decode,36,360000,410000",
        "sequence,decode,36,360000,410000");
    expect_rows(run, "SELECT count(*), min(kernel_ns), max(kernel_ns) FROM layer",
                "12,80000,80000");
    expect_rows(run, "SELECT step, wall_ns FROM step_time", "0,360000", "1,410000", "2,410000");
    expect_rows(run, "SELECT step, duration_ns FROM step", ",1180000");
    expect_rows(run,
                "SELECT iteration, layer, category FROM kernel WHERE name = 'SwiGlu' LIMIT 2 "
                "OFFSET 3",
                "0,3,activation", "1,0,activation");
}

Test(structure, a_layer_with_an_expert_kernel_is_moe)
{
    struct model model = {scene_new()};
    run_kernels(&model, "GatherV2 " DENSE " " EXPERTS " " EXPERTS " RmsNorm MatMul ArgMaxV2");
    expect_rows(run_of_scene(&model.scene), "SELECT kind, kernel_ns FROM layer", "dense,80000",
                "moe,70000", "moe,70000");
}

Test(structure, a_convolutional_net_gets_iterations_and_no_layers)
{
    struct model model = {scene_new()};
    for (int i = 0; i < 4; i++) {
        run_kernels(&model, "TransData Conv2D Relu MaxPool Conv2D Relu MatMul Relu SoftmaxV2");
    }
    const struct run *run = run_of_scene(&model.scene);
    expect_rows(run, "SELECT count(*), min(kernels), max(kernels) FROM iteration", "4,9,9");
    expect_rows(run, "SELECT * FROM layer", NULL);
}

Test(structure, a_layer_is_slow_only_if_it_is_so_in_most_passes)
{
    struct model models[] = {{scene_new()}, {scene_new()}};
    for (int i = 0; i < 5; i++) {
        decode(&models[0], 12, 7);
        decode(&models[1], 12, i < 2 ? 7 : -1);
    }
    const char *sql =
        "SELECT subject ->> 'layer', subject ->> 'category', impact_ns FROM finding WHERE code = "
        "'slow_layer'";
    expect_rows(run_of_scene(&models[0].scene), sql, "7,attention,450000");
    expect_rows(run_of_scene(&models[1].scene), sql, NULL);
}

Test(structure, phases_are_inferred_from_gradient_kernels)
{
    struct model model = {scene_new()};
    run_kernels(&model, "GatherV2 RmsNorm MatMul MatMul MatMul RmsNormGrad +ApplyAdamW");
    expect_rows(run_of_scene(&model.scene), "SELECT phase, kernel_ns, is_inferred FROM phase",
                "forward,30000,1", "backward,30000,1", "optimizer,100000,1");
}

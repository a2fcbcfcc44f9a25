/* demo_command.c - npuscope demo: writes a synthetic job. */
#include <stdio.h>

#include "command.h"
#include "npuscope/demo/demo.h"

static int run_demo(char **argv);

const struct command demo_command = {
    .name = "demo",
    .operands = "DIR",
    .summary = "Write a synthetic job with planted faults",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_demo,
};

static int run_demo(char **argv)
{
    struct demo_options demo = demo_options_default();
    int64_t ranks = 0;
    int64_t steps = 0;
    int64_t layers = 0;
    int64_t micro_batches = 0;
    int64_t written_ranks = 0;
    int64_t seed = (int64_t)demo.seed;
    int64_t noise_seed = -1;
    int64_t slow_kernel_percent = demo.slow_kernel_percent;
    const char *faults = NULL;
    const struct option options[] = {
        {"ranks", "N", "Ranks in the job, 8 to a host: 16", .integer = &ranks, 1, DEMO_MAX_RANKS},
        {"steps", "N", "Profiled steps: 4, or 2 above 64 ranks", .integer = &steps, 1,
         DEMO_MAX_STEPS},
        {"seed", "N", "Places the faults and seeds the noise", .integer = &seed},
        {"noise-seed", "N", "Other noise for the same job; by default the seed",
         .integer = &noise_seed},
        {"fault", "KIND,...", "What to plant, or none; an unknown kind lists them all",
         .string = &faults},
        {"slow-kernel-percent", "N", "How much longer the kernel of slow_kernel takes",
         .integer = &slow_kernel_percent, 1, 1000},
        {"layers", "N", "Layers in each pipeline stage: 2, or 1 above 64 ranks", .integer = &layers,
         1, DEMO_MAX_LAYERS},
        {"micro-batches", "N", "Micro-batches in a step: 4, or 2 above 64 ranks",
         .integer = &micro_batches, 1, DEMO_MAX_MICRO_BATCHES},
        {"write-ranks", "N", "Write only the first N ranks", .integer = &written_ranks, 1,
         DEMO_MAX_RANKS},
        {"inference", NULL, "Serve a model on one rank, in place of training one",
         .flag = &demo.is_inference},
        {"dumps", NULL, "Add an allocator snapshot and a flight record for each rank",
         .flag = &demo.has_dumps},
        {"no-stacks", NULL, "Leave out Python functions and call stacks",
         .flag = &demo.omits_stacks},
        {0},
    };
    word_list operands = {0};
    command_parse(&demo_command, options, argv, &operands);
    const char *folder = operands.items[0];
    array_free(&operands);

    demo.ranks = (uint32_t)ranks;
    demo.steps = (uint32_t)steps;
    demo.layers = (uint32_t)layers;
    demo.micro_batches = (uint32_t)micro_batches;
    demo.written_ranks = (uint32_t)written_ranks;
    demo.slow_kernel_percent = (uint32_t)slow_kernel_percent;
    demo.seed = (uint64_t)seed;
    demo.noise_seed = (uint64_t)(noise_seed < 0 ? seed : noise_seed);
    demo.skips_unfit_faults = !faults;
    struct error error;
    if ((faults && !demo_parse_faults(text_of(faults), &demo.faults, &error)) ||
        !demo_write(folder, &demo, &error)) {
        int status = command_fail(&error);
        return error_is(&error, "bad_parameter") ? EXIT_USAGE : status;
    }
    printf("Wrote a synthetic job to %s. Its planted.json lists the faults.\n", folder);
    return EXIT_SUCCESS;
}

#include "npuscope/findings/findings.h"

#include <stdio.h>

#include "npuscope/base/file.h"
#include "npuscope/report/report.h"
#include "support/scene.h"
#include "support/scratch.h"

typedef void (*painter)(struct scene *scene);

/* A run whose ranks all look alike. */
static struct run *run_of(painter paint, uint32_t ranks, const char *setting, const char *value)
{
    struct error error;
    struct analysis_settings settings = analysis_settings_default();
    assert_ok(!setting || analysis_settings_set(&settings, setting, value, &error), error);
    assert_ok(file_make_folders(scratch_path("captures"), &error), error);
    struct run *run = run_new(scratch_folder());
    for (uint32_t rank = 0; rank < ranks; rank++) {
        char path[16];
        char id[RUN_ID_SIZE];
        snprintf(path, sizeof path, "rank%u", rank);
        run_id_of_path(NULL, path, id);
        struct scene scene = scene_new();
        scene.capture->summary.rank = rank;
        paint(&scene);
        char *store_path = run_capture_store_path(scratch_folder(), id);
        assert_ok(store_save(scene_analyse(&scene)->store, store_path, &error), error);
        free(store_path);
        capture_free(scene.capture);
        run_add_capture(run, NULL, path, NULL);
    }
    run_order_captures(run);
    analyses_of_run(run, &settings);
    return run;
}

static const struct finding_row *find(const struct run *run, const char *code,
                                      enum language language)
{
    size_t count;
    const struct finding_row *rows = store_rows(run->store, &finding_tables[language], &count);
    for (size_t i = 0; i < count; i++) {
        if (text_is(store_text(run->store, rows[i].code), code)) {
            return &rows[i];
        }
    }
    return NULL;
}

/* Asserts the code and impact of the run's only finding, or with no code that it has none. */
static void assert_finds(struct run *run, const char *code, int64_t impact_us)
{
    struct table_view view = run_view(run, &finding_tables[LANGUAGE_ENGLISH]);
    const struct finding_row *rows = view.rows;
    view.count -= find(run, "uncertain_replay", LANGUAGE_ENGLISH) != NULL; /* A note, and last. */
    cr_assert_eq(view.count, code != NULL, "the last is %s",
                 view.count ? store_string(run->store, rows[view.count - 1].code) : "missing");
    if (code) {
        cr_assert_str_eq(store_string(run->store, rows->code), code);
        cr_assert_float_eq((double)rows->impact_ns, (double)(impact_us * US), 10, "%s costs %lld",
                           code, (long long)rows->impact_ns);
    }
    run_free(run);
}

static void paint_stall(struct scene *scene)
{
    scene_launch(scene, "aten::mm", 20, 30, 100, 7500);
    scene_slice(scene, scene->python, ROLE_OPERATOR, "enumerate(DataLoader){impact}", 7000, 3000);
    scene_launch(scene, "aten::mm", 10080, 10090, 10100, 2500);
}

Test(findings, a_cause_on_every_rank_is_one_finding_with_the_cost_of_one)
{
    struct run *run = run_of(paint_stall, 4, NULL, NULL);
    const struct finding_row *english = find(run, "data_loading", LANGUAGE_ENGLISH);
    const struct finding_row *chinese = find(run, "data_loading", LANGUAGE_CHINESE);
    cr_assert(english && chinese);
    cr_assert_str_eq(store_string(run->store, english->detail),
                     "Rank 0 was idle for 2.4 ms (19% of the time) because the "
                     "host was waiting for the next batch.\nThe largest part, 2.4 ms, goes back to "
                     "enumerate(DataLoader){impact}.\nSeen on all 4 ranks.");
    cr_assert(text_contains(store_text(run->store, chinese->detail), "Rank 0 空闲了 2.4 ms"));
    cr_assert(text_contains(store_text(run->store, english->subject), "\"ranks\":[0,1,2,3]"));
    cr_assert_eq(english->severity, SEVERITY_HIGH);
    cr_assert_str_eq(findings_verdict(run, VERDICT_WHOLE, LANGUAGE_ENGLISH),
                     "The device waits for the data loader; fixing that should save about 20% of "
                     "the profiled 12.5 ms.");
    assert_finds(run, "data_loading", 2400);
    assert_finds(run_of(paint_stall, 1, "min_impact_ratio", "0.21"), NULL, 0);
}

static void paint_fallbacks(struct scene *scene)
{
    uint32_t ai_cpu = store_intern_string(scene->capture->store, "AI_CPU");
    scene_kernel(scene, "MatMul", 0, 1000);
    scene_kernel(scene, "Mask", 100, 500)->core_type = ai_cpu;
    scene_kernel(scene, "Sort", 900, 300)->core_type = ai_cpu;
    scene_kernel(scene, "allreduceAicpuKernel", 1200, 300)->core_type = ai_cpu;
}

Test(findings, a_fallback_costs_only_what_other_kernels_do_not_hide)
{
    assert_finds(run_of(paint_fallbacks, 1, NULL, NULL), "ai_cpu_fallback", 200);
}

static void paint_frequency(struct scene *scene, int64_t drop_us)
{
    uint32_t process = builder_named_process(scene->capture, LAYER_COUNTERS, "AI Core Freq", 0);
    uint32_t track = builder_counter(scene->capture, process, text_of("AI Core Freq (MHz)"));
    builder_add_sample(scene->capture, track, 0, 1800);
    builder_add_sample(scene->capture, track, drop_us * US, 1350);
    scene_kernel(scene, "MatMul", 0, 1000);
    scene_kernel(scene, "MatMul", 1000, 1000);
}

static void paint_drop_under_load(struct scene *scene)
{
    paint_frequency(scene, 1000);
}

static void paint_drop_at_rest(struct scene *scene)
{
    paint_frequency(scene, 2001);
}

Test(findings, a_frequency_drop_counts_only_under_load)
{
    assert_finds(run_of(paint_drop_under_load, 1, NULL, NULL), "frequency_drop", 250);
    assert_finds(run_of(paint_drop_at_rest, 1, NULL, NULL), NULL, 0);
}

static void paint_memory(struct scene *scene, const int64_t *ends)
{
    scene_memory(scene, 0, 1000);
    for (int64_t i = 0; i < 4; i++) {
        scene_step(scene, (unsigned)i, 1000 * i, 1000);
        scene_launch(scene, "aten::mm", 1000 * i + 11, 1000 * i + 12, 1000 * i + 12, 1000);
        scene_memory(scene, 1000 * i + 900, ends[i]);
    }
}

static void paint_leak(struct scene *scene)
{
    paint_memory(scene, (int64_t[]){1100, 1200, 1300, 1400});
}

static void paint_varying_memory(struct scene *scene)
{
    paint_memory(scene, (int64_t[]){1100, 1200, 1000, 1400});
}

Test(findings, memory_must_grow_steadily)
{
    assert_finds(run_of(paint_leak, 1, NULL, NULL), "memory_growth", 0);
    assert_finds(run_of(paint_varying_memory, 1, NULL, NULL), NULL, 0);
}

/* A collective of one copy over HCCS. */
static void add_collective(struct scene *scene, int64_t start_us, int64_t bytes, int64_t gb_per_s)
{
    struct capture *capture = scene->capture;
    int64_t duration_us = bytes / gb_per_s / US;
    uint32_t process = builder_named_process(capture, LAYER_COMMUNICATION, "HCCL", 0);
    uint32_t track = builder_numbered_track(capture, process, "Group", 0, 0);
    char name[64];
    snprintf(name, sizeof name, "hcom_allReduce__123_%zu_1", capture->collectives.count);
    struct collective collective = collective_unknown();
    collective.slice = scene_slice(scene, track, ROLE_COLLECTIVE, name, start_us, duration_us);
    collective.name = capture->slices.items[collective.slice].name;
    collective.start_ns = start_us * US;
    collective.duration_ns = duration_us * US;
    collective.device = 0;
    struct collective_task task = {start_us * US, (double)(duration_us * US),
                                   bytes,         (uint32_t)capture->collectives.count,
                                   .dst_rank = 1, .kind = TASK_MEMCPY};
    task.transport = store_intern_string(capture->store, "SDMA");
    task.link = store_intern_string(capture->store, "HCCS");
    array_add(&capture->collectives, collective);
    array_add(&capture->collective_tasks, task);
    capture_set_property(capture, PROPERTY_CHIP, text_of("Ascend910B3"));
}

enum {
    LARGE = 36864000, /* 2,048 us at 18 GB/s. */
    SMALL = 4608000
};

static void paint_healthy_transfer(struct scene *scene)
{
    scene_kernel(scene, "Add", 0, 30000);
    add_collective(scene, 30000, LARGE, 18);
}

static void paint_slow_transfer(struct scene *scene)
{
    paint_healthy_transfer(scene);
    add_collective(scene, 32048, LARGE, 9);
}

static void paint_unaligned_transfer(struct scene *scene)
{
    paint_healthy_transfer(scene);
    add_collective(scene, 32048, LARGE + 4, 9);
}

static void paint_small_transfers(struct scene *scene)
{
    paint_healthy_transfer(scene);
    add_collective(scene, 32048, SMALL, 3);
    add_collective(scene, 33584, SMALL, 3);
}

static void paint_contended_transfer(struct scene *scene)
{
    paint_slow_transfer(scene);
    scene_kernel(scene, "aclnnMatmul", 32048, 1536); /* Hides a quarter of all communication. */
}

static void paint_exposed_transfer(struct scene *scene)
{
    scene_kernel(scene, "Add", 0, 2000);
    add_collective(scene, 2000, LARGE, 18);
}

Test(findings, a_slow_transfer_has_one_reason)
{
    assert_finds(run_of(paint_healthy_transfer, 1, NULL, NULL), NULL, 0);
    assert_finds(run_of(paint_slow_transfer, 1, NULL, NULL), "low_bandwidth", 2048);
    assert_finds(run_of(paint_unaligned_transfer, 1, NULL, NULL), "unaligned_sizes", 2048);
    assert_finds(run_of(paint_small_transfers, 1, NULL, NULL), "small_collectives", 2560);
    assert_finds(run_of(paint_contended_transfer, 1, NULL, NULL), "bandwidth_contention", 1536);
    assert_finds(run_of(paint_exposed_transfer, 1, NULL, NULL), "exposed_communication", 2048);
}

Test(findings, a_nominal_speed_that_the_user_sets_is_taken_at_its_word)
{
    assert_finds(run_of(paint_healthy_transfer, 1, "nominal_hccs_gb_per_s", "36"), "low_bandwidth",
                 1024);
}

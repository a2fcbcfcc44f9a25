#include "npuscope/analysis/memory_use.h"
#include "npuscope/base/random.h"
#include "support/query.h"

static const struct memory_series *only_series(const struct capture *capture)
{
    size_t count;
    const struct memory_series *series = store_rows(capture->store, &memory_series_table, &count);
    cr_assert_eq(count, 1);
    return series;
}

Test(memory, lists_what_was_live_at_the_peak)
{
    struct scene scene = scene_new();
    scene_memory(&scene, 30, 900);
    scene_memory(&scene, 10, 500);
    scene_memory(&scene, 40, 900);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::empty", 0, 5);
    uint32_t asker = scene_slice(&scene, scene.python, ROLE_OPERATOR, "aten::empty", 25, 10);
    uint32_t name = scene.capture->slices.items[asker].name;
    const struct allocation blocks[] = {
        {NO_VALUE, 35 * US, 1, 0, 0},     {30 * US, NO_VALUE, 2, name, 0},
        {10 * US, 30 * US, 4, name, 0},   {31 * US, NO_VALUE, 8, name, 0},
        {10 * US, NO_VALUE, 16, name, 1},
    };
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        array_add(&scene.capture->allocations, blocks[i]);
    }
    struct capture *capture = scene_analyse(&scene);
    const struct memory_series *series = only_series(capture);
    cr_assert(series->peak_allocated_bytes == 900 && series->peak_ns == 30 * US);
    cr_assert(series->live_bytes == 3 && series->growth_per_step_bytes == NO_VALUE);
    size_t count;
    const struct live_block *live = store_rows(capture->store, &live_block_table, &count);
    cr_assert(count == 2 && live[0].slice == asker && live[1].slice == NO_INDEX);
    capture_free(capture);
}

Test(memory, growth_is_not_moved_by_a_first_step_that_allocates)
{
    struct scene scene = scene_new();
    static const int64_t ends[] = {5000, 5010, 5020, 5030};
    scene_memory(&scene, 0, 100);
    for (unsigned i = 0; i < COUNT_OF(ends); i++) {
        int64_t start_us = 100 + 100 * (int64_t)i;
        scene_step(&scene, i + 1, start_us, 100);
        scene_kernel(&scene, "kernel", start_us + 10, 10);
        scene_memory(&scene, start_us + 20, 9000 + i);
        scene_memory(&scene, start_us + 80, ends[i]);
    }
    const struct run *run = run_of_scene(&scene);
    expect_rows(run, "SELECT growth_per_step_bytes FROM memory", "10");
    expect_rows(run, "SELECT step, start_bytes, peak_bytes, growth_bytes FROM memory_step",
                "1,100,9000,4900", "2,5000,9001,10", "3,5010,9002,10", "4,5020,9003,10");
}

Test(memory, a_curve_of_any_width_keeps_its_extremes)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct random random = {seed};
        struct scene scene = scene_new();
        for (int i = 0; i < 500; i++) {
            scene_memory(&scene, random_between(&random, 0, 999), random_between(&random, 10, 99));
        }
        scene_memory(&scene, random_between(&random, 200, 799), 100);
        scene_memory(&scene, random_between(&random, 200, 799), 9);
        struct capture *capture = scene_analyse(&scene);
        size_t width = (size_t)random_between(&random, 1, 30);
        size_t count;
        uint32_t *picked =
            memory_use_curve(capture, only_series(capture), 200 * US, 800 * US, width, &count);
        const struct memory_record *records = capture->memory_records.items;
        int extremes = 0;
        for (size_t i = 0; i < count; i++) {
            int64_t bytes = records[picked[i]].allocated_bytes;
            extremes += bytes == 100 || bytes == 9;
            cr_assert(i == 0 || picked[i - 1] < picked[i]);
        }
        cr_assert(extremes == 2 && count <= 3 * width + 2);
        cr_assert_lt(records[picked[0]].time_ns, 200 * US);
        cr_assert_gt(records[picked[count - 1]].time_ns, 800 * US);
        bulk_free(picked);
        capture_free(capture);
    }
}

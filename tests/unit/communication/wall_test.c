/* The one length of a step. */
#include <stdio.h>

#include "fixture.h"
#include "npuscope/base/random.h"

#define SECOND INT64_C(1000000000)

TestSuite(wall, .fini = fixture_free);

static void mark(size_t number, int64_t start_ns, int64_t end_ns)
{
    char name[40];
    snprintf(name, sizeof name, "ProfilerStep#%zu", number);
    fixture_slice(name, ROLE_OPERATOR, NO_INDEX, start_ns, end_ns);
}

static void expect_walls(const int64_t *walls_ns, size_t count)
{
    struct step_finder finder = step_finder_of(fixture_analyse("").capture);
    cr_assert_eq(finder.step_count, count);
    for (size_t i = 0; i < count; i++) {
        cr_expect_eq(finder.steps[i].wall_ns, walls_ns[i], "step %zu takes %lld", i,
                     (long long)finder.steps[i].wall_ns);
    }
}

#define EXPECT_WALLS(...)                                                                          \
    expect_walls((int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

Test(wall, a_stall_belongs_to_the_step_that_it_holds_up_and_a_stub_takes_no_time)
{
    fixture_new();
    mark(1, 0, 100);
    mark(2, 100, 1000);
    mark(3, 1000, 1010);
    fixture_launch(10, fixture_kernel(20, 90));
    fixture_launch(900, fixture_kernel(910, 980));
    EXPECT_WALLS(90, 890, 0);
}

Test(wall, a_pause_between_two_marks_belongs_to_neither)
{
    fixture_new();
    mark(1, 0, 100);
    mark(2, SECOND, SECOND + 100);
    fixture_launch(10, fixture_kernel(20, 90));
    fixture_launch(SECOND + 10, fixture_kernel(SECOND + 20, SECOND + 80));
    EXPECT_WALLS(90, 80);
}

Test(wall, a_host_that_hangs_before_the_first_kernel_has_a_long_last_step)
{
    fixture_new();
    mark(1, 0, 100);
    mark(2, 100, 60 * SECOND);
    fixture_launch(10, fixture_kernel(20, 90));
    EXPECT_WALLS(90, 60 * SECOND - 90);
}

Test(wall, an_operator_that_never_ends_is_the_last_steps_wait)
{
    struct capture *capture = fixture_new();
    mark(1, 0, 100);
    fixture_launch(10, fixture_kernel(20, 50));
    uint32_t stuck = fixture_operator("hcom_allReduce__612_0_1", 60, 5000);
    capture->slices.items[stuck].is_unfinished = true;
    EXPECT_WALLS(5000);
}

/* Two streams run behind the host by any amount, so steps' work overlaps, and some steps launch
 * nothing. */
Test(wall, steps_tile_the_time_from_the_first_mark_to_the_last_work)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        struct random random = {seed};
        fixture_new();
        size_t count = (size_t)random_between(&random, 1, 8);
        int64_t streams_ns[2] = {0};
        for (size_t step = 0; step < count; step++) {
            int64_t call_ns = (int64_t)step * 100;
            mark(step, call_ns, call_ns + 95);
            bool is_outer = step == 0 || step + 1 == count;
            for (int64_t n = is_outer + random_between(&random, 0, 3); n > 0; n--) {
                call_ns += random_between(&random, 1, 20);
                int64_t *free_ns = &streams_ns[random_between(&random, 0, 1)];
                int64_t start_ns = number_max(*free_ns, call_ns) + random_between(&random, 0, 8);
                *free_ns = start_ns + random_between(&random, 1, 120);
                fixture_launch(call_ns, fixture_kernel(start_ns, *free_ns));
            }
        }
        struct step_finder finder = step_finder_of(fixture_analyse("").capture);
        int64_t reached_ns = FIXTURE_EPOCH_NS;
        for (const struct step *step = finder.steps; step < finder.steps + count; step++) {
            if (step->wall_ns > 0) {
                cr_assert_eq(step->wall_start_ns, reached_ns, "seed %d", (int)seed);
                reached_ns += step->wall_ns;
                cr_assert_eq(step->wall_end_ns, reached_ns, "seed %d", (int)seed);
            }
        }
        cr_assert_eq(reached_ns - FIXTURE_EPOCH_NS, number_max(streams_ns[0], streams_ns[1]),
                     "seed %d", (int)seed);
    }
}

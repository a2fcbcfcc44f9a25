#include <stdio.h>

#include "fixture.h"
#include "npuscope/base/random.h"
#include "npuscope/model/warning.h"

TestSuite(steps, .fini = fixture_free);

static void mark(const char *name, int64_t start_ns, int64_t end_ns)
{
    fixture_slice(name, ROLE_OPERATOR, NO_INDEX, start_ns, end_ns);
}

static struct step_finder analyse(const char *pattern)
{
    return step_finder_of(fixture_analyse(pattern).capture);
}

Test(steps, work_belongs_to_the_step_that_launched_it)
{
    fixture_new();
    mark("ProfilerStep#3", 0, 100);
    mark("ProfilerStep#4", 100, 200);
    fixture_launch(10, fixture_kernel(50, 120));
    fixture_launch(20, fixture_kernel(150, 260));
    fixture_launch(110, fixture_operator("hcom_receive__612_0_1", 300, 340));
    fixture_launch(120, fixture_kernel(330, 400));
    struct step_finder finder = analyse("");
    const struct step *steps = finder.steps;
    cr_assert_eq(finder.step_count, 2);
    cr_expect_eq(steps[0].step, 3);
    cr_expect_eq(steps[0].computing_ns, 180);
    cr_expect_eq(steps[0].free_ns, 30);
    cr_expect_eq(steps[0].preparing_ns, 50);
    cr_expect_eq(steps[1].preparing_ns, 200);
    cr_expect_eq(steps[1].bubble_ns, 40);
    cr_expect_eq(steps[1].stage_ns, 60);
    cr_expect_eq(steps[1].exposed_p2p_ns, 30);
    cr_expect_eq(step_exposed_without_receive_ns(&steps[1]), 0);
    cr_expect_eq(step_on_host(&finder, FIXTURE_EPOCH_NS + 150), &steps[1]);
    cr_expect_eq(step_on_device(&finder, 0, FIXTURE_EPOCH_NS + 150), &steps[0]);
    cr_expect_null(step_on_device(&finder, 0, FIXTURE_EPOCH_NS + 260));
    cr_expect_null(step_on_device(&finder, 1, FIXTURE_EPOCH_NS + 150));
}

Test(steps, with_no_marks_each_device_has_one_step)
{
    struct capture *capture = fixture_new();
    fixture_slice("Add", ROLE_KERNEL, 5, 0, 7);
    fixture_kernel(10, 20);
    fixture_slice("MEMCPY_ASYNC", ROLE_TASK, 0, 20, 25);
    struct kernel driver = kernel_unknown();
    driver.slice = fixture_slice("allreduceAicpuKernel", ROLE_KERNEL, 0, 30, 50);
    driver.name = capture->slices.items[driver.slice].name;
    array_add(&capture->kernels, driver);
    fixture_operator("hcom_allReduce__612_0_1", 30, 50);
    struct step_finder finder = analyse("");
    cr_assert_eq(finder.step_count, 2);
    cr_expect_eq(finder.steps[0].step, NO_INDEX);
    cr_expect_eq(finder.steps[0].free_ns, 10);
    cr_expect_eq(finder.steps[0].exposed_communication_ns, 20);
    cr_expect_eq(finder.steps[0].preparing_ns, NO_VALUE);
    cr_expect_eq(finder.steps[1].device, 5);
    cr_expect_eq(finder.steps[1].computing_ns, 7);
}

Test(steps, a_pattern_takes_the_outermost_ranges_and_counts_them)
{
    fixture_new();
    mark("ProfilerStep#1", 0, 1000);
    mark("decode", 100, 200);
    mark("decode layer", 110, 120);
    mark("decode", 300, 400);
    fixture_launch(310, fixture_kernel(500, 540));
    struct step_finder finder = analyse("decode*");
    cr_assert_eq(finder.step_count, 2);
    cr_expect_eq(finder.steps[0].duration_ns, 0);
    cr_expect_eq(finder.steps[0].preparing_ns, 0);
    cr_expect_eq(finder.steps[1].step, 2);
    cr_expect_eq(finder.steps[1].computing_ns, 40);
}

Test(steps, a_point_or_a_kernel_opens_a_step_that_lasts_until_the_next)
{
    static const char *const patterns[] = {"token *", "Embedding"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        fixture_new();
        fixture_slice("token 41", ROLE_MARK, NO_INDEX, 0, 0);
        fixture_slice("token 42", ROLE_MARK, NO_INDEX, 100, 100);
        fixture_slice("Embedding", ROLE_KERNEL, 0, 10, 20);
        fixture_kernel(30, 60);
        fixture_slice("Embedding", ROLE_KERNEL, 0, 110, 120);
        fixture_kernel(130, 190);
        struct step_finder finder = analyse(patterns[i]);
        cr_assert_eq(finder.step_count, 2);
        cr_expect_eq(finder.steps[1].step, i == 0 ? 42 : 2);
        cr_expect_eq(finder.steps[0].computing_ns, 40);
        cr_expect_eq(finder.steps[1].computing_ns, 70);
    }
}

Test(steps, a_pattern_that_matches_nothing_warns_and_falls_back)
{
    struct capture *capture = fixture_new();
    mark("ProfilerStep#6", 0, 100);
    fixture_kernel(10, 20);
    cr_expect_eq(analyse("decode").steps->step, 6);
    cr_expect_eq(warning_count(capture->store, WARNING_STEP_PATTERN_UNMATCHED), 1);
}

Test(steps, a_kernel_table_gives_the_steps_that_it_states)
{
    static const int64_t rows[][3] = {{9, 100, 10}, {8, 0, 30}, {8, 50, 10}};
    struct capture *capture = fixture_new();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct kernel kernel = kernel_unknown();
        kernel.step = (uint32_t)rows[i][0];
        kernel.start_ns = rows[i][1];
        kernel.duration_ns = rows[i][2];
        array_add(&capture->kernels, kernel);
    }
    cr_expect_eq(analyse("").steps->origin, STEP_FROM_KERNEL_TABLE);
    struct buffer csv = {0};
    export_step_trace_time(capture, &csv);
    cr_expect_str_eq(strchr(buffer_string(&csv), '\n'),
                     "\n0,8,0.040,0.000,0.000,0.000,0.020,0.060,0.000,0.000,\n"
                     "0,9,0.010,0.000,0.000,0.000,0.000,0.010,0.000,0.000,\n");
    buffer_free(&csv);
}

enum {
    LENGTH_NS = 400,
    STEPS = 4,
    COMPUTES = 1,
    COMMUNICATES = 2,
    SENDS = 4
};

/* What runs in each ns, for each step and (last) for the whole capture. */
struct painting {
    uint8_t runs[STEPS + 1][LENGTH_NS];
    int64_t starts[STEPS];
    int64_t ends[STEPS];
};

static int first_step_at(const struct painting *painting, int64_t ns)
{
    for (int step = 0; step < STEPS; step++) {
        if (painting->starts[step] <= ns && ns < painting->ends[step]) {
            return step;
        }
    }
    return -1;
}

/* Steps launch work anywhere, so their device ranges overlap and come in any order. */
static void add_random_work(struct random *random, struct painting *painting)
{
    struct {
        int64_t start, end;
        uint8_t kind;
    } work[24];
    for (int step = 0; step < STEPS; step++) {
        char name[32];
        snprintf(name, sizeof name, "ProfilerStep#%d", step);
        mark(name, step * 10, step * 10 + 10);
        painting->starts[step] = LENGTH_NS;
        painting->ends[step] = step * 10 + 10;
    }
    for (size_t i = 0; i < COUNT_OF(work); i++) {
        static const uint8_t kinds[] = {COMPUTES, COMPUTES, COMMUNICATES, COMMUNICATES | SENDS};
        int64_t start = work[i].start = random_between(random, 0, LENGTH_NS - 30);
        int64_t end = work[i].end = start + random_between(random, 1, 30);
        uint8_t kind = work[i].kind = kinds[random_between(random, 0, 3)];
        uint32_t slice = kind == COMPUTES ? fixture_kernel(start, end)
                                          : fixture_operator(kind & SENDS ? "hcom_batchSendRecv_"
                                                                          : "hcom_allReduce_",
                                                             start, end);
        if (i < (size_t)2 * STEPS) {
            fixture_launch((int64_t)(i % STEPS) * 10, slice);
            painting->starts[i % STEPS] = number_min(painting->starts[i % STEPS], start);
            painting->ends[i % STEPS] = number_max(painting->ends[i % STEPS], end);
        }
    }
    for (size_t i = 0; i < COUNT_OF(work); i++) {
        int step = first_step_at(painting, work[i].start);
        for (int64_t ns = work[i].start; ns < work[i].end; ns++) {
            painting->runs[step < 0 ? STEPS : step][ns] |= work[i].kind;
            painting->runs[STEPS][ns] |= work[i].kind;
        }
    }
}

/* Counts the ns, between the first and the last busy one, whose `mask` bits equal `value`. */
static int64_t count_ns(const uint8_t *runs, int mask, int value)
{
    int64_t count = 0;
    int64_t pending = 0;
    bool has_begun = false;
    for (size_t ns = 0; ns < LENGTH_NS; ns++) {
        has_begun |= runs[ns] != 0;
        pending += has_begun && (runs[ns] & mask) == value;
        count = runs[ns] ? pending : count;
    }
    return count;
}

static int64_t track_length_ns(const struct capture *capture, const char *name)
{
    int64_t length_ns = 0;
    for (size_t i = 0; i < capture->slices.count; i++) {
        const struct slice *slice = &capture->slices.items[i];
        if (slice->role == ROLE_SUMMARY && capture->tracks.items[slice->track].is_computed &&
            text_is(capture_text(capture, slice->name), name)) {
            length_ns += slice->duration_ns;
        }
    }
    return length_ns;
}

static bool gaps_are_free(const struct capture *capture, const struct step *steps)
{
    int64_t sums_ns[STEPS] = {0};
    bool agree = true;
    const struct step_gap *gaps = fixture_gaps()->items;
    for (size_t i = 0; i < fixture_gaps()->count && !gaps[i].is_before_step; i++) {
        sums_ns[gaps[i].step_row] += gaps[i].end_ns - gaps[i].start_ns;
        agree &= slice_end_ns(&capture->slices.items[gaps[i].before_slice]) == gaps[i].start_ns &&
                 capture->slices.items[gaps[i].after_slice].start_ns == gaps[i].end_ns;
    }
    for (size_t step = 0; step < STEPS; step++) {
        agree &= sums_ns[step] == steps[step].free_ns;
    }
    return agree;
}

Test(steps, parts_gaps_and_tracks_equal_a_count_of_every_ns)
{
    const int both = COMPUTES | COMMUNICATES;
    for (uint64_t seed = 0; seed < 150; seed++) {
        struct capture *capture = fixture_new();
        struct painting painting = {0};
        add_random_work(&(struct random){seed}, &painting);
        struct step_finder finder = analyse("");
        bool agree = finder.step_count == STEPS && gaps_are_free(capture, finder.steps);
        for (size_t i = 0; agree && i < STEPS; i++) {
            const struct step *step = &finder.steps[i];
            const uint8_t *runs = painting.runs[i];
            agree = step->computing_ns == count_ns(runs, COMPUTES, COMPUTES) &&
                    step->exposed_communication_ns == count_ns(runs, both, COMMUNICATES) &&
                    step->overlapped_communication_ns == count_ns(runs, both, both) &&
                    step->exposed_p2p_ns == count_ns(runs, COMPUTES | SENDS, SENDS) &&
                    step->free_ns == count_ns(runs, both, 0) &&
                    step->duration_ns == count_ns(runs, 0, 0);
        }
        for (int64_t ns = 0; agree && ns < LENGTH_NS; ns++) {
            const struct step *found = step_on_device(&finder, 0, FIXTURE_EPOCH_NS + ns);
            agree = (found ? found - finder.steps : -1) == first_step_at(&painting, ns);
        }
        const uint8_t *all = painting.runs[STEPS];
        agree &= track_length_ns(capture, "Computing") == count_ns(all, COMPUTES, COMPUTES) &&
                 track_length_ns(capture, "Communication(Not Overlapped)") ==
                     count_ns(all, both, COMMUNICATES) &&
                 track_length_ns(capture, "Free") == count_ns(all, both, 0);
        cr_assert(agree, "seed %d", (int)seed);
    }
}

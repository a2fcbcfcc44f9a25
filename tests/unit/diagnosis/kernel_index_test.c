#include "npuscope/analysis/kernel_index.h"

#include <criterion/criterion.h>

Test(kernel_index, finds_kernels_and_their_counters_in_any_order)
{
    static const uint32_t slices[] = {9, NO_INDEX, 2, 5};
    static const struct kernel_metric metrics[] = {{3, 0, 30}, {0, 0, 1}, {3, 0, 31}, {1, 0, 10}};
    struct capture *capture = capture_new();
    for (size_t i = 0; i < COUNT_OF(slices); i++) {
        struct kernel kernel = kernel_unknown();
        kernel.slice = slices[i];
        array_add(&capture->kernels, kernel);
        array_add(&capture->kernel_metrics, metrics[i]);
    }
    kernel_index_build(capture, NULL);

    cr_expect_eq(kernel_index_find(capture, 9), 0);
    cr_expect_eq(kernel_index_find(capture, 2), 2);
    cr_expect_eq(kernel_index_find(capture, 5), 3);
    cr_expect_eq(kernel_index_find(capture, 4), NO_INDEX);
    cr_expect_eq(kernel_index_find(capture, 10), NO_INDEX);
    cr_expect_eq(kernel_index_find(capture, NO_INDEX), NO_INDEX);

    size_t end;
    size_t first = kernel_index_metrics(capture, 3, &end);
    cr_assert_eq(end - first, 2);
    cr_expect_eq(capture->kernel_metrics.items[first].value, 30);
    cr_expect_eq(capture->kernel_metrics.items[first + 1].value, 31);
    first = kernel_index_metrics(capture, 2, &end);
    cr_expect_eq(first, end);
    capture_free(capture);
}

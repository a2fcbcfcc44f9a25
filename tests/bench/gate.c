/* How often the gate is wrong, on seeded pairs of synthetic runs. Prints the table of docs/ci.md.
 *
 *     bench_gate [PAIRS [SEED [PART OF A SHAPE'S NAME]]] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "noisy_pairs.h"
#include "npuscope/base/number.h"

static const uint32_t step_counts[] = {3, 5, 10, 30, 100};

static void print_heading(const char *title)
{
    printf("\n%s\n\n| Steps in the baseline |", title);
    for (size_t i = 0; i < COUNT_OF(step_counts); i++) {
        printf(" %u |", step_counts[i]);
    }
    printf("\n|---|--:|--:|--:|--:|--:|\n");
}

/* Each cell has the share of pairs with the `wrong` outcome, and in brackets of those in doubt. */
static void print_row(struct random *random, const struct job_shape *shape,
                      struct slowdown slowdown, int pairs)
{
    enum outcome wrong = slowdown.all + slowdown.one_rank > 0 ? OUTCOME_PASS : OUTCOME_REGRESSED;
    printf("| %s |", shape->name);
    for (size_t i = 0; i < COUNT_OF(step_counts); i++) {
        struct tally tally = judge_pairs(random, shape, step_counts[i], slowdown, pairs);
        printf(" %.1f (%.0f) |", 100.0 * tally.outcomes[wrong] / pairs,
               100.0 * tally.outcomes[OUTCOME_DOUBT] / pairs);
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *title;
        struct slowdown slowdown;
    } tables[] = {
        {"The same job twice: % with exit 1 (exit 3)"},
        {"Every step 10% slower: % with exit 0 (exit 3)", {.all = 0.1}},
        {"One rank 20% slower: % with exit 0 (exit 3)", {.one_rank = 0.2}},
    };
    int pairs = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2000;
    struct random random = {argc > 2 ? strtoull(argv[2], NULL, 10) : 1};
    for (size_t i = 0; pairs > 0 && i < COUNT_OF(tables); i++) {
        print_heading(tables[i].title);
        for (size_t j = 0; j < COUNT_OF(job_shapes); j++) {
            if (strstr(job_shapes[j].name, argc > 3 ? argv[3] : "") &&
                (tables[i].slowdown.one_rank == 0 || job_shapes[j].ranks > 1)) {
                print_row(&random, &job_shapes[j], tables[i].slowdown, pairs);
            }
        }
    }
    return pairs > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* query.h - tests an analysis as input, SQL and expected rows, with no server. Such a test survives
 * any change of structs, and takes a few milliseconds.
 *
 *     struct scene scene = scene_new();
 *     scene_kernel(&scene, "mm", 100, 30);
 *     expect_rows(run_of_scene(&scene), "SELECT name, total_ns FROM kernel_name", "mm,30000");
 *
 * Each run_of_...() runs every analysis. Its run lasts until the test ends. */
#ifndef NPUSCOPE_TESTS_QUERY_H
#define NPUSCOPE_TESTS_QUERY_H

#include "support/scene.h"

/* Holds for the runs that the test makes afterwards. */
void query_set(const char *setting, const char *value);

/* Scene i is rank i. They are used up. */
const struct run *run_of_scenes(struct scene *scenes, size_t count);
const struct run *run_of_scene(struct scene *scene);

/* As an upload of these files: run_of_files("trace.json", "[...]", "kernel_details.csv", "..."). In
 * a .json file, ' stands for ". */
#define run_of_files(...) run_of_file_list((const char *[]){__VA_ARGS__, NULL})
const struct run *run_of_file_list(const char *const *names_and_contents);

/* Each further argument is one row, as a line of CSV: null is empty, and times count from the run's
 * start. expect_rows(run, sql, NULL) expects none. A failure shows both sets of rows, and the test
 * goes on. */
#define expect_rows(run, sql, ...)                                                                 \
    expect_row_list(run, sql, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
void expect_row_list(const struct run *run, const char *sql, const char *const *rows,
                     const char *file, int line);

/* The rows, each ending with a line break; they last until the test ends. If `effort` is set, it
 * gets the number of rows that were looked at. */
const char *query_rows(const struct run *run, const char *sql, size_t *effort);

#endif

/* What a join costs is counted in rows that were looked at, so that no test depends on a clock. */
#include "support/query.h"

enum {
    RANKS = 2,
    STEPS = 1000,
    /* A scan for each row would look at a thousand times as many. */
    MAX_EFFORT = 20 * 6 * RANKS * STEPS
};

/* Each step has six slices: its mark, four of a launch, and a kernel with a time of its own. The
 * analysis of steps adds more after those. */
static const struct run *long_run(int64_t steps)
{
    struct scene scenes[RANKS];
    for (size_t rank = 0; rank < RANKS; rank++) {
        scenes[rank] = scene_new();
        for (int64_t step = 0; step < steps; step++) {
            int64_t start_us = step * 5000;
            scene_step(&scenes[rank], (unsigned)step, start_us, 5000);
            scene_launch(&scenes[rank], "aten::mm", start_us + 20, start_us + 30, start_us + 100,
                         1001 + step);
        }
    }
    return run_of_scenes(scenes, RANKS);
}

Test(joins, on_any_key_look_at_each_row_a_few_times)
{
    static const struct {
        const char *from;
        int rows;
    } cases[] = {
        {"slice s LEFT JOIN kernel k ON k.capture = s.capture AND k.slice = s.id WHERE s.id < 6000",
         6 * RANKS * STEPS},
        {"kernel k LEFT JOIN slice s ON k.capture = s.capture AND k.slice = s.id", RANKS * STEPS},
        {"step JOIN kernel USING (capture, step)", RANKS * STEPS},
        {"step LEFT JOIN idle_step USING (rank, step)", RANKS * STEPS},
        {"step a JOIN step b USING (step)", RANKS * RANKS * STEPS},
        {"kernel JOIN slice USING (duration_ns) WHERE role = 'kernel'", RANKS * RANKS * STEPS},
        {"kernel k JOIN step s ON s.computing_ns IS k.duration_ns", RANKS * RANKS * STEPS},
        {"step s LEFT JOIN kernel k ON k.step = s.step - 1 AND k.rank = s.rank", RANKS * STEPS},
        {"step s WHERE EXISTS (SELECT 1 FROM kernel WHERE step = s.step)", RANKS * STEPS},
    };
    const struct run *run = long_run(STEPS);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        /* Or SQLite could leave out a LEFT JOIN whose columns nothing reads. */
        char *sql = memory_format("SELECT count(*) FROM (SELECT * FROM %s LIMIT -1 OFFSET 0)",
                                  cases[i].from);
        size_t effort;
        cr_expect_eq(strtol(query_rows(run, sql, &effort), NULL, 10), cases[i].rows, "%s", sql);
        cr_expect(effort >= STEPS && effort < MAX_EFFORT, "%s looks at %zu rows", sql, effort);
        free(sql);
    }
}

Test(joins, give_what_a_scan_gives_for_keys_of_any_type)
{
    static const char *const conditions[] = {
        "@k.step = s.step * 1.0",
        "@k.step = s.step + 0.5",
        "@k.step IS nullif(s.step, 7)",
        "@k.name = 'kernel' AND @k.step = s.step",
        "@k.name = upper('kernel') COLLATE NOCASE AND @k.step = s.step",
        "@k.op_type IS s.preparing_ns / 0 AND @k.step = s.step",
        "@k.op_type = s.preparing_ns / 0",
        "@k.step = CAST(s.step AS TEXT)",
        "@k.step IN (s.step, s.step + 1)",
        "@k.step = s.step OR @k.slice = s.slice + 11",
    };
    const struct run *run = long_run(40);
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        const char *rows[2];
        /* A unary plus hides a column from the planner. */
        for (size_t form = 0; form < 2; form++) {
            char *sql = memory_format("SELECT count(k.slice), total(k.slice * s.step) "
                                      "FROM step s LEFT JOIN kernel k ON %s",
                                      conditions[i]);
            for (char *mark = sql; (mark = strchr(mark, '@'));) {
                *mark = form ? '+' : ' ';
            }
            rows[form] = query_rows(run, sql, NULL);
            free(sql);
        }
        cr_expect_str_eq(rows[0], rows[1], "%s", conditions[i]);
    }
}

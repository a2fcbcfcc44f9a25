#include "support/query.h"

Test(tables, hold_the_findings_of_a_run)
{
    struct scene scene = scene_new();
    scene_launch(&scene, "aten::mm", 20, 30, 100, 7500);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "enumerate(DataLoader)", 7000, 3000);
    scene_launch(&scene, "aten::mm", 10080, 10090, 10100, 2500);
    const struct run *run = run_of_scene(&scene);
    expect_rows(run, "SELECT code, impact_ns FROM finding", "data_loading,2400000");
    expect_rows(run, "SELECT rank, cause, duration_ns FROM idle_gap", "0,data_loading,2500000");
    expect_rows(run, "SELECT * FROM blame", NULL);
}

Test(tables, hold_the_warnings_and_health_of_an_upload)
{
    const struct run *run = run_of_files(
        "trace.json", "[{'ph':'X','name':'a','pid':1,'tid':1,'ts':5,'dur':2},{'ph':", "notes.txt",
        "Nothing of a profiler's.");
    expect_rows(run, "SELECT name, duration_ns FROM slice", "a,2000");
    expect_rows(run, "SELECT code, capture IS NOT NULL FROM warning", "truncated,1");
    expect_rows(run, "SELECT path FROM file WHERE use = 'ignored'", "notes.txt");
    expect_rows(run, "SELECT available, reason FROM health_analysis WHERE analysis = 'memory'",
                "0,unknown_device");
}

Test(tables, follow_the_settings)
{
    struct scene scene = scene_new();
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "decode", 0, 100);
    scene_launch(&scene, "aten::mm", 20, 30, 40, 10);
    scene_slice(&scene, scene.python, ROLE_OPERATOR, "decode", 100, 100);
    scene_launch(&scene, "aten::mm", 120, 130, 140, 30);
    query_set("step_pattern", "decode");
    expect_rows(run_of_scene(&scene), "SELECT computing_ns FROM step", "10000", "30000");
}

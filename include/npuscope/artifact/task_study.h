/* task_study.h - one task graph of a run, with its fusion and what a profile measured of it. */
#ifndef NPUSCOPE_ARTIFACT_TASK_STUDY_H
#define NPUSCOPE_ARTIFACT_TASK_STUDY_H

#include "npuscope/artifact/artifact.h"
#include "npuscope/artifact/fusion.h"

#define TASK_GRAPH_KIND "task_graph"
#define ACL_GRAPH_KIND "acl_graph"

/* The launches of one node. For a super kernel it is that of its launch. */
struct task_measure {
    int64_t total_ns;
    int64_t launches;
    uint32_t node;  /* A row of the origin graph. */
    uint32_t slice; /* The longest. */
    bool is_super_kernel;
};

/* A graph's join to the capture that matches it best. */
struct task_join {
    uint32_t artifact; /* Indexes into the run's captures. */
    uint32_t capture;
    uint32_t kernels; /* Of the graph that ran. */
    uint32_t first_measure;
    uint32_t measure_count;
};

/* It points into itself, so it stays where it was opened. */
struct task_study {
    const struct artifact *artifact;
    struct task_dump dump;
    struct fusion computed; /* Empty for an ACL dump. */
    struct fusion recorded;
    const struct fusion *shown; /* What was recorded, unless there is none or it is a what-if. */
    bool is_what_if;
    bool are_cores_guessed;
    const struct task_join *join;         /* NULL if no profile matches. */
    const struct task_measure **measures; /* By node; NULL where there is none. */
};

/* False unless the artifact at `place` is a task graph of either kind, and could be read. */
bool task_study_find(const struct run *run, size_t place, struct artifact *artifact);

/* The options are `soc`, `cube_cores`, `vector_cores`, `value_breaker_bypass` and
 * `task_breaker_bypass`. Fails with `bad_parameter`, and then needs no closing. */
MUST_CHECK bool task_study_open(const struct artifact *artifact, const struct artifact_query *query,
                                struct task_study *study, struct error *error);
void task_study_close(struct task_study *study);

/* NULL unless the node ran as a kernel of its own, and was found in the profile. */
static inline const struct task_measure *task_study_own_measure(const struct task_study *study,
                                                                size_t node)
{
    const struct task_measure *measure = study->measures[node];
    return measure && !measure->is_super_kernel ? measure : NULL;
}

/* None for a what-if, or where the optimiser split in a way that we do not follow. Release with
 * bulk_free(). */
struct fusion_difference *task_study_differences(const struct task_study *study, size_t *count);

/* The kernels that are launched on their own, by measured time and then id. Release with
 * bulk_free(). */
uint32_t *task_study_unfused(const struct task_study *study, size_t *count);

/* The names of a node's scopes, joined by `_`; `none` for none. */
void task_study_add_scope_names(const struct task_study *study, uint32_t node, struct buffer *out);

/* Writes the members that both the analysis and the drawing have: `options`, `approximate`,
 * `error`, `differences` and `profile`, as far as they apply. */
void task_study_write_context(const struct task_study *study, struct json_writer *json);

/* What a viewer draws: the graph before or after fusion, in columns. */
void task_study_write_drawing(const struct task_study *study, bool is_after,
                              struct json_writer *json);

/* Each reason in plain words, and what to change: in English, then in Chinese. */
extern const char *const fusion_explanations[2][REASON_COUNT];
extern const char *const fusion_remedies[2][REASON_COUNT];

#endif

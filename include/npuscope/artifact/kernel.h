/* kernel.h - what the rest of the program needs of the dumps about kernels: kernel_object,
 * kernel_companion, saved_launch, op_profile and simulation. */
#ifndef NPUSCOPE_ARTIFACT_KERNEL_H
#define NPUSCOPE_ARTIFACT_KERNEL_H

#include "npuscope/analysis/cores.h"
#include "npuscope/analysis/registry.h"
#include "npuscope/artifact/artifact.h"

/* Replaces `*cores` if the query has `soc`, or `cube_cores` with `vector_cores`. */
MUST_CHECK bool kernel_cores_option(const struct artifact_query *query, struct cores *cores,
                                    struct error *error);

/* Whether the artifact holds or measures the kernel of a registry entry. */
bool kernel_artifact_matches(const struct artifact *artifact, struct text name, struct text type);

enum kernel_flaw {
    FLAW_NONE,
    FLAW_SANITIZED,      /* An object with sanitizer checks. */
    FLAW_STALE,          /* A companion that describes another build of its object. */
    FLAW_LACKS_ARGUMENTS /* A saved launch with a file that is missing or of the wrong size. */
};

/* FLAW_NONE also for the artifacts of other families. */
enum kernel_flaw kernel_artifact_flaw(const struct artifact *artifact);

/* The cores of one side in one launch. */
struct op_side {
    int64_t rows; /* With none, the rest is 0. */
    int64_t starved;
    double min_us;
    double mean_us;
    double max_us;
    uint32_t slowest; /* A string id: <block>/<sub-block>. */
    struct pipe_times pipes;
};

/* One launch under `msprof op`. Unknown is NAN, NO_INDEX, -1 or string id 0. */
struct op_profile {
    uint32_t name;
    uint32_t soc;
    enum unit unit;
    uint32_t block_dim;
    uint32_t mix_block_dim;
    uint32_t device;
    double duration_us;
    double current_mhz;
    double rated_mhz;
    int8_t is_mc2;
    int8_t is_lccl;
    int8_t has_simt;
    struct cores cores;
    struct op_side sides[SIDE_CORE]; /* Cube and vector. */
};

/* NULL for an artifact of another kind. */
const struct op_profile *op_profile_of(const struct artifact *artifact);

/* False if it is not known. */
bool op_profile_is_throttled(const struct op_profile *profile);

extern const struct table op_block_table;
extern const struct table op_metric_table;
extern const struct table simulated_instruction_table;
extern const struct table simulated_line_table;

#endif

/* cores.h - how many cores a chip has, how well a launch fills them, and which pipe of a core
 * bounds it. Pure. */
#ifndef NPUSCOPE_ANALYSIS_CORES_H
#define NPUSCOPE_ANALYSIS_CORES_H

#include "npuscope/model/chip.h"

enum cores_origin {
    CORES_UNKNOWN,
    CORES_FROM_USER,
    CORES_FROM_INFO,
    CORES_FROM_SOC,
    CORES_INFERRED
};

/* Zeroed, they are unknown. */
struct cores {
    uint32_t cube;
    uint32_t vector; /* As in `struct soc`. */
    enum cores_origin origin;
};

/* Unknown if `soc` is NULL. */
struct cores cores_of_soc(const struct soc *soc, enum cores_origin origin);

/* From a run's `soc` setting, which may also name a family and then says nothing. */
static inline struct cores cores_of_setting(const char *setting)
{
    return cores_of_soc(soc_of_setting(setting), CORES_FROM_USER);
}

/* {cube, vector, from}, or null. */
void cores_write(struct cores cores, struct json_writer *json, const char *key);

/* What a kernel runs on. In the order of their names. */
enum unit {
    UNIT_AICPU,
    UNIT_COMM,
    UNIT_CUBE,
    UNIT_MIX,
    UNIT_OTHER,
    UNIT_VECTOR,
    UNIT_COUNT
};

extern const char *const unit_names[UNIT_COUNT];

enum fill {
    FILL_UNKNOWN,
    FILL_FULL,
    FILL_UNDERFILLED, /* Fewer blocks than cores. */
    FILL_TAIL,        /* The last of several waves leaves cores idle. */
    FILL_COUNT
};

extern const char *const fill_names[FILL_COUNT];

struct occupancy {
    enum fill verdict; /* The rest is 0 when this is unknown. */
    int64_t cores;
    int64_t waves;
    int64_t tail; /* Blocks in the last wave. */
    double efficiency;
    double slack_us; /* The most that perfect spreading could save. */
};

/* `block_dim` is 0 or NO_INDEX where unknown. */
struct occupancy occupancy_of(struct cores cores, enum unit unit, uint32_t block_dim,
                              double duration_us);
void occupancy_write(const struct occupancy *occupancy, struct json_writer *json, const char *key);

/* In the order of their names. `cube` and `mac` are one pipe under two tools' names. */
enum pipe {
    PIPE_CUBE,
    PIPE_FIXPIPE,
    PIPE_MAC,
    PIPE_MTE1,
    PIPE_MTE2,
    PIPE_MTE3,
    PIPE_SCALAR,
    PIPE_VEC,
    PIPE_COUNT
};

extern const char *const pipe_names[PIPE_COUNT];

/* Sums over cores or launches. Pipes overlap, so together they can exceed `core_us`. */
struct pipe_times {
    double core_us;
    double pipe_us[PIPE_COUNT];
    unsigned measured; /* A bit for each pipe. */
};

/* NAN adds nothing. */
void pipe_times_add(struct pipe_times *times, enum pipe pipe, double us);

bool pipe_times_are_known(const struct pipe_times *times);

/* The busiest pipe's name if it is busy enough, else "latency"; NULL if nothing is known. */
const char *pipe_times_bound(const struct pipe_times *times);

/* Writes `shares`, `top_pipe` and `bound` as members of an open object. */
void pipe_times_write(const struct pipe_times *times, struct json_writer *json);

#endif

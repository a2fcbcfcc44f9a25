#include "npuscope/analysis/cores.h"

#include <math.h>

#define BOUND_FROM_SHARE 0.8

const char *const unit_names[UNIT_COUNT] = {"aicpu", "comm", "cube", "mix", "other", "vector"};
const char *const fill_names[FILL_COUNT] = {NULL, "full", "underfilled", "tail"};
const char *const pipe_names[PIPE_COUNT] = {"cube", "fixpipe", "mac",    "mte1",
                                            "mte2", "mte3",    "scalar", "vec"};

struct cores cores_of_soc(const struct soc *soc, enum cores_origin origin)
{
    return soc ? (struct cores){soc->cube_cores, soc->vector_cores, origin} : (struct cores){0};
}

void cores_write(struct cores cores, struct json_writer *json, const char *key)
{
    static const char *const origins[] = {NULL, "user", "info.json", "soc", "inferred"};
    if (cores.origin == CORES_UNKNOWN) {
        json_write_null(json, key);
        return;
    }
    json_open_object(json, key);
    json_write_index(json, "cube", cores.cube);
    json_write_index(json, "vector", cores.vector);
    json_write_string(json, "from", origins[cores.origin]);
    json_close_object(json);
}

struct occupancy occupancy_of(struct cores cores, enum unit unit, uint32_t block_dim,
                              double duration_us)
{
    bool has_vector_cores = cores.vector != 0 && cores.vector != NO_INDEX;
    int64_t count = unit == UNIT_VECTOR && has_vector_cores ? cores.vector : cores.cube;
    bool uses_cores = unit == UNIT_CUBE || unit == UNIT_MIX || unit == UNIT_VECTOR;
    if (!uses_cores || count == 0 || block_dim == 0 || block_dim == NO_INDEX) {
        return (struct occupancy){FILL_UNKNOWN};
    }
    int64_t waves = (block_dim + count - 1) / count;
    int64_t tail = block_dim - (waves - 1) * count;
    double places = (double)(waves * count);
    return (struct occupancy){
        .verdict = tail == count ? FILL_FULL
                   : waves == 1  ? FILL_UNDERFILLED
                                 : FILL_TAIL,
        .cores = count,
        .waves = waves,
        .tail = tail,
        .efficiency = block_dim / places,
        .slack_us = duration_us * (double)(count - tail) / places,
    };
}

void occupancy_write(const struct occupancy *occupancy, struct json_writer *json, const char *key)
{
    if (occupancy->verdict == FILL_UNKNOWN) {
        json_write_null(json, key);
        return;
    }
    json_open_object(json, key);
    json_write_integer(json, "cores", occupancy->cores);
    json_write_integer(json, "waves", occupancy->waves);
    json_write_integer(json, "tail", occupancy->tail);
    json_write_integer(json, "idle", occupancy->cores - occupancy->tail);
    json_write_real(json, "efficiency", occupancy->efficiency);
    json_write_string(json, "verdict", fill_names[occupancy->verdict]);
    json_write_real(json, "slack_us", occupancy->slack_us);
    json_close_object(json);
}

void pipe_times_add(struct pipe_times *times, enum pipe pipe, double us)
{
    if (!isnan(us)) {
        times->pipe_us[pipe] += us;
        times->measured |= 1U << pipe;
    }
}

bool pipe_times_are_known(const struct pipe_times *times)
{
    return times->measured != 0 && times->core_us > 0;
}

/* The times are known. */
static enum pipe top_pipe(const struct pipe_times *times)
{
    enum pipe top = (enum pipe)__builtin_ctz(times->measured);
    for (enum pipe pipe = top; pipe < PIPE_COUNT; pipe++) {
        top =
            times->measured >> pipe & 1 && times->pipe_us[pipe] > times->pipe_us[top] ? pipe : top;
    }
    return top;
}

const char *pipe_times_bound(const struct pipe_times *times)
{
    if (!pipe_times_are_known(times)) {
        return NULL;
    }
    enum pipe top = top_pipe(times);
    return times->pipe_us[top] / times->core_us >= BOUND_FROM_SHARE ? pipe_names[top] : "latency";
}

void pipe_times_write(const struct pipe_times *times, struct json_writer *json)
{
    bool are_known = pipe_times_are_known(times);
    if (are_known) {
        json_open_object(json, "shares");
        for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
            if (times->measured >> pipe & 1) {
                json_write_real(json, pipe_names[pipe], times->pipe_us[pipe] / times->core_us);
            }
        }
        json_close_object(json);
    } else {
        json_write_null(json, "shares");
    }
    json_write_string(json, "top_pipe", are_known ? pipe_names[top_pipe(times)] : NULL);
    json_write_string(json, "bound", pipe_times_bound(times));
}

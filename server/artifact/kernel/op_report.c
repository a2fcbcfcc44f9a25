/* The tables and the analysis of an operator profile that has been read. */
#include <math.h>

#include "op_reader.h"

#define THROTTLED_AT_SHARE 0.95

#define PIPE_COLUMN(name, pipe, description)                                                       \
    COLUMN_AS(name, struct op_block, pipe_us[pipe], COLUMN_REAL | OR_NULL, description)

static const struct column block_columns[] = {
    COLUMN(struct op_block, block_id, COLUMN_INDEX | OR_NULL, "The block's number."),
    COLUMN(struct op_block, sub_block_id, COLUMN_STRING | OR_NULL, "cube0, vector0 or vector1."),
    COLUMN_NAMED(struct op_block, side, core_side_names, "The kind of core."),
    COLUMN(struct op_block, time_us, COLUMN_REAL, "How long the core worked."),
    COLUMN(struct op_block, is_starved, COLUMN_FLAG, "Under a tenth of the slowest of its side."),
    PIPE_COLUMN("cube_us", PIPE_CUBE, "In the cube pipe."),
    PIPE_COLUMN("vec_us", PIPE_VEC, "In the vector pipe."),
    PIPE_COLUMN("scalar_us", PIPE_SCALAR, "In the scalar pipe."),
    PIPE_COLUMN("mte1_us", PIPE_MTE1, "In the pipe MTE1."),
    PIPE_COLUMN("mte2_us", PIPE_MTE2, "In the pipe MTE2."),
    PIPE_COLUMN("mte3_us", PIPE_MTE3, "In the pipe MTE3."),
    PIPE_COLUMN("fixpipe_us", PIPE_FIXPIPE, "In the fixpipe."),
};

static const struct column metric_columns[] = {
    COLUMN(struct op_metric, file, COLUMN_STRING | OR_NULL, "Its table, such as Memory."),
    COLUMN(struct op_metric, name, COLUMN_STRING | OR_NULL, "Its column, which names its unit."),
    COLUMN(struct op_metric, rows, COLUMN_INTEGER, "How many have a number there."),
    COLUMN(struct op_metric, min, COLUMN_REAL, "The lowest."),
    COLUMN(struct op_metric, mean, COLUMN_REAL | OR_NULL, "Their mean."),
    COLUMN(struct op_metric, max, COLUMN_REAL, "The highest."),
    COLUMN(struct op_metric, sum, COLUMN_REAL | OR_NULL, "Their sum."),
};

const struct table op_block_table =
    TABLE("op_block", struct op_block, block_columns, "OpBlock", "One core's part in the launch.");
const struct table op_metric_table =
    TABLE("op_metric", struct op_metric, metric_columns, "OpMetric",
          "One counter of an operator profile, over its cores.");
const struct table op_profile_table = {"kernel.op_profile", sizeof(struct op_profile)};

const struct op_profile *op_profile_of(const struct artifact *artifact)
{
    size_t count;
    const struct op_profile *profile =
        store_rows(artifact->capture->store, &op_profile_table, &count);
    return count ? profile : NULL;
}

bool op_profile_is_throttled(const struct op_profile *profile)
{
    return profile->rated_mhz > 0 &&
           profile->current_mhz <= THROTTLED_AT_SHARE * profile->rated_mhz;
}

/* Over the columns of `file` whose names end so. Both are NAN if there is none. */
static struct op_metric combine(const struct capture *capture, const char *file, const char *ending)
{
    size_t count;
    const struct op_metric *metrics = store_rows(capture->store, &op_metric_table, &count);
    struct op_metric all = {.max = NAN, .sum = NAN};
    for (size_t i = 0; i < count; i++) {
        if (text_is(capture_text(capture, metrics[i].file), file) &&
            text_ends_with(capture_text(capture, metrics[i].name), ending)) {
            all.sum = metrics[i].sum + (isnan(all.sum) ? 0 : all.sum);
            all.max = fmax(all.max, metrics[i].max);
        }
    }
    return all;
}

static void write_counters(const struct capture *capture, double duration_us,
                           struct json_writer *json)
{
    double gm_kib = combine(capture, "Memory", "_main_memory_datas(KB)").sum;
    double hits = combine(capture, "L2Cache", "_cache_hit").sum;
    double misses = combine(capture, "L2Cache", "_cache_miss_allocate").sum;
    json_write_real(json, "gm_kib", gm_kib);
    json_write_real(json, "gm_gibps", gm_kib / (1 << 20) / (duration_us / 1e6));
    json_write_real(json, "l2_hit", hits / (hits + misses));
    json_write_real(json, "vector_ops",
                    combine(capture, "ArithmeticUtilization", "aiv_vec_fops").sum);
    json_write_real(json, "max_conflict",
                    combine(capture, "ResourceConflictRatio", "aiv_vec_total_cflt_ratio").max);
}

static void write_side(const struct capture *capture, const struct op_side *side,
                       struct json_writer *json, const char *key)
{
    if (side->rows == 0) {
        json_write_null(json, key);
        return;
    }
    json_open_object(json, key);
    json_write_integer(json, "rows", side->rows);
    json_write_real(json, "min_us", side->min_us);
    json_write_real(json, "mean_us", side->mean_us);
    json_write_real(json, "max_us", side->max_us);
    json_write_string(json, "slowest", capture_string(capture, side->slowest));
    json_write_real(json, "imbalance", side->max_us / side->mean_us);
    json_write_integer(json, "starved", side->starved);
    pipe_times_write(&side->pipes, json);
    json_close_object(json);
}

static void write_flag(struct json_writer *json, const char *key, int flag)
{
    json_write_raw(json, key, text_of(flag < 0 ? NULL : flag ? "true" : "false"));
}

static void write_facts(const struct capture *capture, const struct op_profile *profile,
                        struct json_writer *json)
{
    bool knows_clock = !isnan(profile->current_mhz) && profile->rated_mhz > 0;
    json_write_string(json, "name", capture_string(capture, profile->name));
    symbol_name_write_key(symbol_name_split(capture_text(capture, profile->name)), json,
                          "tiling_key");
    json_write_string(json, "unit", profile->unit == UNIT_OTHER ? NULL : unit_names[profile->unit]);
    json_write_real(json, "duration_us", profile->duration_us);
    json_write_index(json, "block_dim", profile->block_dim);
    json_write_index(json, "mix_block_dim", profile->mix_block_dim);
    json_write_index(json, "device_id", profile->device);
    json_write_string(json, "soc", profile->soc ? capture_string(capture, profile->soc) : NULL);
    json_write_real(json, "current_mhz", profile->current_mhz);
    json_write_real(json, "rated_mhz", profile->rated_mhz);
    write_flag(json, "throttled", knows_clock ? op_profile_is_throttled(profile) : -1);
    write_flag(json, "mc2", profile->is_mc2);
    write_flag(json, "lccl", profile->is_lccl);
    write_flag(json, "simt", profile->has_simt);
}

bool op_profile_write(const struct artifact *artifact, const struct artifact_query *query,
                      struct json_writer *json, struct error *error)
{
    const struct op_profile *profile = op_profile_of(artifact);
    struct cores cores = profile->cores;
    if (!kernel_cores_option(query, &cores, error)) {
        return false;
    }
    struct occupancy occupancy =
        occupancy_of(cores, profile->unit, profile->block_dim, profile->duration_us);
    write_facts(artifact->capture, profile, json);
    cores_write(cores, json, "cores");
    occupancy_write(&occupancy, json, "occupancy");

    double longest_us = NAN;
    for (int index = SIDE_CUBE; index <= SIDE_VECTOR; index++) {
        const struct op_side *side = &profile->sides[index];
        write_side(artifact->capture, side, json, core_side_names[index]);
        longest_us = side->rows ? fmax(longest_us, side->max_us) : longest_us;
    }
    /* Over several waves the cores' times do not tell how long the last of them worked. */
    json_write_real(json, "overhead_us",
                    occupancy.waves > 1 ? NAN : profile->duration_us - longest_us);
    write_counters(artifact->capture, profile->duration_us, json);
    return document_write(artifact, query, json, error);
}

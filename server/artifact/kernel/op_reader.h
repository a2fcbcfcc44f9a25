/* op_reader.h - one launch of an operator profile, while its files are read. */
#ifndef NPUSCOPE_ARTIFACT_KERNEL_OP_READER_H
#define NPUSCOPE_ARTIFACT_KERNEL_OP_READER_H

#include "npuscope/base/map.h"
#include "visual.h"

/* One core's part in the launch. */
struct op_block {
    double time_us;
    double pipe_us[PIPE_COUNT];
    uint32_t block_id;
    uint32_t sub_block_id; /* A string id: cube0, vector0, vector1. */
    uint8_t side;          /* enum core_side */
    bool is_starved;
};

/* One column of a table, over the rows that have a number there. */
struct op_metric {
    uint32_t file;
    uint32_t name;
    int64_t rows;
    double min;
    double mean;
    double max;
    double sum;
};

struct op_reader {
    const struct read_input *input;
    struct store *store;
    struct op_profile profile;
    struct document document;
    ARRAY(struct op_block) blocks;
    ARRAY(struct op_metric) metrics;
    struct map metric_places;
};

/* A block whose pipes are not known yet; NULL if `time_us` is no time. */
struct op_block *op_add_block(struct op_reader *reader, uint32_t block_id, struct text sub_block_id,
                              enum core_side side, double time_us);

/* `file` and `name` are string ids. NAN adds nothing. */
void op_add_metric(struct op_reader *reader, uint32_t file, uint32_t name, double value);

/* Takes what the first source to know it says. `name` is that of a column of OpBasicInfo.csv or a
 * key of op_basic_info.txt. */
void op_offer_fact(struct op_reader *reader, struct text name, struct text value);

/* Adds what the tables have not given, and writes `blocks`, `roofline`, `rooflines` and `advice`.
 * `file` is NULL if there is no visualize_data.bin; `visual` is then empty. */
MUST_CHECK bool op_take_visual(struct op_reader *reader, const char *file,
                               const struct visual *visual, struct error *error);

extern const struct table op_profile_table;

#endif

/* capture_private.h - the builder's state and the stored indexes, shared inside model/. */
#ifndef NPUSCOPE_MODEL_CAPTURE_PRIVATE_H
#define NPUSCOPE_MODEL_CAPTURE_PRIVATE_H

#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"

struct builder {
    struct map processes;          /* By pid. */
    struct map tracks;             /* By process and tid. */
    struct map counters;           /* By process and name. */
    ARRAY(uint32_t) sample_tracks; /* For each of the samples, which are in order of arrival. */
    ARRAY(uint32_t) order;
    struct args_writer *args;
};

void builder_free(struct builder *builder);

/* A block holds, for each slice before `end_slice`, a uint32_t size and that many bytes. */
struct args_block {
    uint64_t end_offset; /* In `args_bytes`. */
    uint32_t end_slice;
    uint32_t plain_size;
};

struct args_writer *args_writer_new(void);
void args_writer_free(struct args_writer *writer);

/* Records the args of the next slice. */
void args_append(struct args_writer *writer, struct text args);

/* Packs what is left, and moves all blocks into the capture. */
void args_pack(struct args_writer *writer);
void args_merge(struct args_writer *writer, const struct args_writer *packed);
void args_finish(struct args_writer *writer, struct capture *capture);

/* One row of one track. Its slices do not overlap, so they are in order of start and of end. */
struct lane {
    uint32_t first_entry;
    uint32_t count;
};

struct lane_entry {
    int64_t start_ns;
    uint32_t short_duration_ns; /* UINT32_MAX when it is that or longer. */
    uint32_t slice;
};

/* A parent that does not lie in the row above its child. In order of `slice`. */
struct stray_parent {
    int64_t slice;
    int64_t parent;
};

static inline int64_t lane_entry_duration_ns(const struct capture *capture,
                                             const struct lane_entry *entry)
{
    return entry->short_duration_ns < UINT32_MAX ? entry->short_duration_ns
                                                 : capture->slices.items[entry->slice].duration_ns;
}

/* The first of the lane's entries that starts at or after `time_ns`, among all entries. */
static inline size_t lane_first_from(const struct capture *capture, const struct lane *lane,
                                     int64_t time_ns)
{
    return lane->first_entry + sort_count_below(capture->lane_entries.items + lane->first_entry,
                                                lane->count, sizeof(struct lane_entry), time_ns);
}

/* The entry that starts before `time_ns` and ends after it, or NULL. */
static inline const struct lane_entry *lane_entry_across(const struct capture *capture,
                                                         const struct lane *lane, int64_t time_ns)
{
    size_t next = lane_first_from(capture, lane, time_ns);
    const struct lane_entry *entry =
        next > lane->first_entry ? &capture->lane_entries.items[next - 1] : NULL;
    return entry && entry->start_ns + lane_entry_duration_ns(capture, entry) > time_ns ? entry
                                                                                       : NULL;
}

static inline const struct lane *lane_at(const struct capture *capture, uint32_t track,
                                         uint32_t row)
{
    return &capture->lanes.items[capture->tracks.items[track].first + row];
}

/* Gives slices their rows, and fills the lanes, the stray parents, the samples, their levels of
 * detail and the name index. */
void layout_build(struct capture *capture);

void names_build(struct capture *capture);
void summary_build(struct capture *capture);

#endif

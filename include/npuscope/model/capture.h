/* capture.h - one profiled process: the model that every reader fills and every analysis reads.
 *
 * Its life: capture_new(), a reader fills it (builder.h), the linker and the analyses add to it,
 * capture_finish() lays it out, its store is saved. The server then reads it through
 * capture_open(), from any thread. Analyses keep their results as tables of `store`. */
#ifndef NPUSCOPE_MODEL_CAPTURE_H
#define NPUSCOPE_MODEL_CAPTURE_H

#include "npuscope/model/allocation.h"
#include "npuscope/model/collective.h"
#include "npuscope/model/kernel.h"
#include "npuscope/model/link.h"
#include "npuscope/model/slice.h"
#include "npuscope/model/store.h"

enum capture_source {
    SOURCE_DB,
    SOURCE_TRACE,
    SOURCE_SQLITE,
    SOURCE_RAW,
    SOURCE_SUMMARY, /* Only tables and vendor results: no timeline. */
    SOURCE_COUNT
};

extern const char *const capture_source_names[SOURCE_COUNT];

struct capture_summary {
    enum capture_source source;
    uint32_t rank;   /* NO_INDEX is normal: a single-card run has none. */
    uint32_t device; /* Stands in for tracks and rows that name none. May be NO_INDEX. */

    /* Filled by capture_finish(). Computed tracks and unfinished slices are left out. */
    int64_t slices;
    int64_t instants;
    int64_t counter_samples;
    int64_t tracks;
    int64_t kernels;
    int64_t kernel_total_ns;
    int64_t first_ns; /* Over slices, instants and counters; NO_VALUE with no timeline. */
    int64_t last_ns;
    int64_t first_slice_ns;
    int64_t last_slice_end_ns;
    int64_t least_latency_ns; /* Of the links, and at most 0. */
    int64_t most_latency_ns;  /* At least 0. */
};

/* A step's range on the host, where the input lists steps apart from its slices. */
struct step_mark {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t number;
};

struct capture {
    struct store *store;
    struct capture_summary summary;

    ARRAY(struct process) processes;
    ARRAY(struct track) tracks;
    ARRAY(struct slice) slices;
    ARRAY(struct sample) samples; /* Once it is finished: by track, then time. */
    ARRAY(struct kernel) kernels;
    ARRAY(struct kernel_metric) kernel_metrics;
    ARRAY(struct collective) collectives;
    ARRAY(struct group) groups;
    ARRAY(uint32_t) group_members;
    ARRAY(struct step_mark) step_marks;
    ARRAY(struct memory_record) memory_records;
    ARRAY(struct memory_record) module_memory;
    ARRAY(struct allocation) allocations;
    ARRAY(struct property) properties;

    /* Only until the capture is finished. */
    struct builder *builder;
    ARRAY(int64_t) keys; /* One per slice: see enum role. NO_VALUE for none. */
    ARRAY(struct flow_event) flow_events;
    ARRAY(struct collective_task) collective_tasks;

    /* Once it is linked. */
    ARRAY(struct link) links;
    ARRAY(uint32_t) links_by_source;
    ARRAY(uint32_t) links_by_destination;

    /* Once it is finished. */
    ARRAY(uint32_t) devices; /* Those that ran work, ascending. */
    ARRAY(struct link_count) link_counts;
    ARRAY(struct lane) lanes;
    ARRAY(struct lane_entry) lane_entries;
    ARRAY(struct stray_parent) stray_parents;
    ARRAY(struct bundle) lane_levels;
    ARRAY(struct bundle) sample_levels;
    ARRAY(struct name_run) name_runs;
    ARRAY(uint32_t) slices_by_name;
    ARRAY(struct args_block) args_blocks;
    ARRAY(char) args_bytes;
};

/* The slices with one name, track and role: a stretch of `slices_by_name`, in start order. The
 * runs are in order of `name`. */
struct name_run {
    uint32_t name;
    uint32_t track;
    uint32_t role;
    uint32_t first;
    uint32_t count;
};

struct link_count {
    uint32_t kind_name;
    int64_t count;
};

struct capture *capture_new(void);

/* Lays out rows, builds the indexes and fills the summary. Nothing is added to the timeline after.
 */
void capture_finish(struct capture *capture);

MUST_CHECK bool capture_open(const char *path, enum store_check check, struct capture **capture,
                             struct error *error);
void capture_free(struct capture *capture);

static inline struct text capture_text(const struct capture *capture, uint32_t id)
{
    return store_text(capture->store, id);
}

static inline const char *capture_string(const struct capture *capture, uint32_t id)
{
    return store_string(capture->store, id);
}

/* The capture's own arrays, such as the kernels, have views once it is finished. */
static inline struct table_view capture_view(const struct capture *capture,
                                             const struct table *table)
{
    return store_view(capture->store, table, capture);
}

/* The device of a slice's track, else the capture's. */
uint32_t capture_device_of(const struct capture *capture, uint32_t slice);

/* Writes the summary as members of an open object. */
void capture_write_summary(const struct capture *capture, struct json_writer *json);

/* Facts about the capture as a whole, as text. Readers add what they find. */
struct property {
    uint32_t name;
    uint32_t value;
};

#define PROPERTY_CHIP "chip"
#define PROPERTY_DEVICE_BYTES "device_memory_bytes"
#define PROPERTY_HOST_UID "host_uid"
#define PROPERTY_PROFILER_LEVEL "profiler_level" /* Level0, Level1 or Level2. */
#define PROPERTY_CUBE_CORES "cube_cores"
#define PROPERTY_VECTOR_CORES "vector_cores"
#define PROPERTY_EXTRACTED_FROM "extracted_from" /* Of an extract: the first source's name. */
/* Of an extract: the instant at which its first step began, with the end of one that it left out.
 */
#define PROPERTY_RESUMED "resumed_ns"
/* These hold JSON: profiler_info.json, two keys of profiler_metadata.json, and Kineto's object. */
#define PROPERTY_PROFILER_INFO "profiler_info"
#define PROPERTY_ENVIRONMENT "environment"
#define PROPERTY_DISTRIBUTED_ARGS "distributed_args"
#define PROPERTY_DISTRIBUTED_INFO "distributed_info"

/* Replaces an earlier value. An empty `value` changes nothing. */
void capture_set_property(struct capture *capture, const char *name, struct text value);

/* NULL if it is not set. */
const char *capture_property(const struct capture *capture, const char *name);

/* PROPERTY_RESUMED, or NO_VALUE. */
int64_t capture_resumed_ns(const struct capture *capture);

/* A variable of the job's environment; NO_VALUE unless it was recorded and is a number. */
int64_t capture_variable(const struct capture *capture, const char *name);

/* How many ranks its job has: as its metadata states, or at least as its rank and groups imply. */
int64_t capture_world_size(const struct capture *capture);

#endif

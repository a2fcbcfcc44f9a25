/* slice.h - the timeline's rows: processes, tracks, slices and counter samples.
 * Members that hold text are string ids of the capture's store. */
#ifndef NPUSCOPE_MODEL_SLICE_H
#define NPUSCOPE_MODEL_SLICE_H

#include "npuscope/model/table.h"

struct process {
    uint32_t pid; /* As text: traces also use words and numbers past 2^32. */
    uint32_t name;
    uint32_t labels;
    int64_t sort_index; /* NO_VALUE if the input gives none. */
};

/* A thread or stream with slices, or one counter series. Its index is its id. */
struct track {
    uint32_t process;
    uint32_t tid; /* As text. The same tid in two host processes is the same thread. */
    uint32_t name;
    uint32_t device; /* NO_INDEX on the host. */
    int64_t sort_index;
    bool is_counter;
    bool is_computed; /* Not part of the input's timeline: shown, but not counted. */

    /* Filled when the capture is finished. */
    bool is_summary; /* It restates other tracks, so totals leave it out. */
    uint8_t role;    /* enum role: that of most of its slices, if one has a majority. */
    uint32_t first;  /* Its first lane, or for a counter its first sample. */
    uint32_t row_count;
    uint32_t count; /* Slices or samples. A track with none is not shown. */
};

/* The owner is the capture. */
extern const struct table track_table;

/* What a slice is, whatever the input form, and what its key means. */
enum role {
    ROLE_OTHER,
    ROLE_PYTHON_FUNCTION,
    ROLE_OPERATOR,          /* A framework operator. Key: sequence number. */
    ROLE_BACKWARD_OPERATOR, /* The same, with a forward thread id. */
    ROLE_ENQUEUE,           /* Key: correlation id. */
    ROLE_DEQUEUE,
    ROLE_MARK,        /* A user's mstx mark or range on the host. Key: mark id. */
    ROLE_CALL,        /* A CANN call. Key, here and in the next three: connection id. */
    ROLE_KERNEL,      /* An Ascend kernel. */
    ROLE_TASK,        /* Any other task on an Ascend stream. */
    ROLE_COLLECTIVE,  /* A communication operator, send and receive included. */
    ROLE_PLANE_TASK,  /* A step of one, on its plane's track. */
    ROLE_DEVICE_MARK, /* Key: mark id. */
    ROLE_GPU_CALL,    /* Key, here and in the next five: Kineto's correlation. */
    ROLE_GPU_KERNEL,
    ROLE_GPU_MEMCPY,
    ROLE_GPU_MEMSET,
    ROLE_GPU_SYNC,
    ROLE_GPU_OTHER,
    ROLE_SUMMARY, /* Computed from other slices, by the exporter or by us: not real work. */
    ROLE_COUNT
};

extern const char *const role_names[ROLE_COUNT];

/* A set of roles: ROLE_BIT(ROLE_KERNEL) | ROLE_BIT(ROLE_TASK). */
#define ROLE_BIT(role) (1U << (role))
#define OPERATOR_ROLES (ROLE_BIT(ROLE_OPERATOR) | ROLE_BIT(ROLE_BACKWARD_OPERATOR))
#define CALL_ROLES (ROLE_BIT(ROLE_CALL) | ROLE_BIT(ROLE_GPU_CALL))
#define PYTHON_ROLES (OPERATOR_ROLES | ROLE_BIT(ROLE_PYTHON_FUNCTION))
#define HOST_ROLES (PYTHON_ROLES | CALL_ROLES | ROLE_BIT(ROLE_MARK) | ROLE_BIT(ROLE_OTHER))
#define DEVICE_ROLES                                                                               \
    (ROLE_BIT(ROLE_KERNEL) | ROLE_BIT(ROLE_TASK) | ROLE_BIT(ROLE_COLLECTIVE) |                     \
     ROLE_BIT(ROLE_PLANE_TASK) | ROLE_BIT(ROLE_DEVICE_MARK) | ROLE_BIT(ROLE_GPU_KERNEL) |          \
     ROLE_BIT(ROLE_GPU_MEMCPY) | ROLE_BIT(ROLE_GPU_MEMSET) | ROLE_BIT(ROLE_GPU_SYNC))

enum {
    MAX_ROWS = 1 << 24
};

/* Its index is its id, and is its place in the input. */
struct slice {
    int64_t start_ns;
    int64_t duration_ns; /* Never negative. */
    uint32_t name;
    uint32_t category;
    uint32_t track;
    uint32_t role : 6; /* enum role */
    uint32_t is_instant : 1;
    uint32_t is_unfinished : 1; /* It started and never ended: shown, but not counted. */
    uint32_t row : 24;          /* Filled when the capture is finished. */
};

/* The owner is the capture, which is finished. */
extern const struct table slice_table;

static inline int64_t slice_end_ns(const struct slice *slice)
{
    return slice->start_ns + slice->duration_ns;
}

/* Whether it lies partly in [start_ns, end_ns). One with no length must start there. */
static inline bool slice_overlaps(const struct slice *slice, int64_t start_ns, int64_t end_ns)
{
    return slice->start_ns < end_ns &&
           (slice->start_ns >= start_ns || slice_end_ns(slice) > start_ns);
}

static inline bool slice_has_role(const struct slice *slice, unsigned roles)
{
    return (roles & ROLE_BIT(slice->role)) != 0;
}

/* Of the names that operators have: ProfilerStep#3, which only marks a step; and aten::addmm or
 * npu::npu_rms_norm, as opposed to an annotation or to a backend's wrapper such as aclnnAddmm. */
bool operator_name_is_step(struct text name);
bool operator_name_is_dispatched(struct text name);

/* "nn.Module: Linear_12" is the thirteenth instance of Linear. Empty for any other name. */
struct text module_class_of(struct text name);

/* Of a runtime's call: it replays a CUDA, HIP or ACL graph. */
bool call_replays_graph(struct text name);

/* How the name of that counter starts. It is in MHz. */
#define CORE_FREQUENCY_COUNTER "AI Core Freq"

struct sample {
    int64_t time_ns;
    double value;
};

#endif

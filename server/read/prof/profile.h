/* profile.h - where the raw records and the sqlite/ folders meet: calls, tasks already joined to
 * them, communication and marks. Either reader fills it, and emit.h puts it on the timeline.
 *
 * Members that hold text are string ids of `store`, 0 where unknown. Other unknowns are NO_INDEX
 * (which is also the collector's "none") and NO_VALUE. */
#ifndef NPUSCOPE_READ_PROF_PROFILE_H
#define NPUSCOPE_READ_PROF_PROFILE_H

#include "folder.h"
#include "npuscope/base/map.h"

enum call_level {
    LEVEL_OTHER,
    LEVEL_RUNTIME,
    LEVEL_COMMUNICATION,
    LEVEL_NODE,
    LEVEL_MODEL,
    LEVEL_ACL,
    LEVEL_COUNT
};

struct call {
    uint64_t start; /* Host counter values. */
    uint64_t end;
    int64_t connection_id;
    uint32_t thread;
    enum call_level level;
    uint32_t level_name; /* These four are the args `level`, `Mode`, `id` and `item_id`. */
    uint32_t mode;
    uint32_t id;
    uint32_t item;
};

struct task_key {
    uint32_t device;
    uint32_t stream;
    uint32_t task_id;
    uint32_t context; /* Of a sub-task. */
    uint32_t batch;   /* Tells apart the rounds in which ids are used again. */
};

/* One run of a task on the device. */
struct task {
    int64_t start_ns;
    int64_t duration_ns;
    int64_t connection_id;
    int64_t copy_bytes;
    struct task_key key;
    uint32_t model_id;
    uint32_t host_type;
    uint32_t device_type;
    uint32_t copy_direction;
    uint32_t detail; /* In `details` if it is a kernel. */
    uint32_t kernel; /* In the capture's kernels, once it is emitted. */
    bool is_unfinished;
    bool is_hidden; /* It only wraps its sub-tasks. */
};

/* A communication operator. Its times come from its steps. */
struct operation {
    struct collective row;
    int64_t connection_id;
    uint32_t model_id;
};

/* A task seen as part of an operation. */
struct transfer {
    struct collective_task row; /* `collective` is its place in `operations`. */
    struct task_key key;
    double estimated_us;
    uint64_t notify_id;
    uint32_t name;
    uint32_t data_type;
    uint32_t iteration;
};

struct host_mark {
    uint64_t start; /* Host counter values. */
    uint64_t end;
    int64_t mark_id; /* NO_VALUE for an old-style mark, which has the last four members instead. */
    uint32_t thread;
    uint32_t message;
    uint32_t event_type;
    uint32_t domain;
    int64_t category;
    int64_t payload_type;
    int64_t payload;
    int64_t message_type;
};

enum {
    POINT_MARK = 11,
    POINT_RANGE = 12
};

/* Where a stream passed a mark, or one end of a range. */
struct mark_point {
    int64_t time_ns;
    int64_t mark_id;
    uint32_t device;
    uint32_t stream;
    uint32_t task_id;
    uint32_t kind; /* POINT_MARK or POINT_RANGE. */
};

struct profile {
    struct prof_folder *folder;
    struct store *store; /* Borrowed. It takes the warnings too. */

    ARRAY(struct call) calls;
    ARRAY(struct task) tasks;
    ARRAY(struct kernel) details; /* What the host knows of a kernel: no times, no ids. */
    ARRAY(struct operation) operations;
    ARRAY(struct transfer) transfers;
    ARRAY(struct host_mark) host_marks;
    ARRAY(struct mark_point) mark_points;

    /* Calls of which one half has been seen. */
    ARRAY(struct call) halves; /* One per key. `end` is all ones while it waits. */
    struct map half_by_key;
    int64_t open_halves;

    bool has_wide_ids; /* How raw device records pack their stream and task id. */

    int64_t calls_without_start;
    int64_t host_only_tasks;
    int64_t device_only_tasks;
    int64_t untimed; /* Events left out because their times cannot be right. */
};

void profile_free(struct profile *profile);

/* From the number in a record or the name in a database. */
enum call_level profile_level_of_number(uint32_t number);
enum call_level profile_level_of_name(struct text name);

/* The `level` arg; NULL for LEVEL_OTHER. */
const char *profile_level_name(enum call_level level);

/* Leaves out, and counts, a call that began before the collection or ends before it starts. */
void profile_add_call(struct profile *profile, const struct call *call);

/* Some calls are logged as two events, each with its time in `start`. */
void profile_add_half(struct profile *profile, const struct call *half, uint32_t request_id);

/* A task with nothing known: start every one from it. */
struct task profile_unknown_task(void);

/* Sorts the tasks by start and marks the hidden ones. */
void profile_settle_tasks(struct profile *profile);

/* The string id of a call's slice name. */
uint32_t profile_call_name(const struct profile *profile, const struct call *call);

/* Equal for equal keys, and in practice only for those. */
static inline uint64_t profile_hash(const void *key, size_t size)
{
    return text_hash((struct text){key, size});
}

static inline uint64_t task_key_hash(struct task_key key)
{
    return profile_hash(&key, sizeof key);
}

static inline struct text profile_text(const struct profile *profile, uint32_t id)
{
    return store_text(profile->store, id);
}

#endif

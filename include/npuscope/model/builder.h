/* builder.h - how readers and analyses put events on a capture's timeline. Typed rows (kernels,
 * collectives, memory) are added straight to the capture's arrays. */
#ifndef NPUSCOPE_MODEL_BUILDER_H
#define NPUSCOPE_MODEL_BUILDER_H

#include "npuscope/model/capture.h"

/* Each finds or adds, and returns the index. The caller sets the other members of the row. */
uint32_t builder_process(struct capture *capture, struct text pid);
uint32_t builder_track(struct capture *capture, uint32_t process, struct text tid);
uint32_t builder_counter(struct capture *capture, uint32_t process, struct text name);

/* The processes of an Ascend timeline, in the order in which they are shown. */
enum layer {
    LAYER_PYTHON,
    LAYER_MSTX,
    LAYER_CANN,
    LAYER_MODEL,
    LAYER_HARDWARE,
    LAYER_COMMUNICATION,
    LAYER_OVERLAP,
    LAYER_COUNTERS,
};

/* For inputs with no pids: finds or adds a process by its name and device (NO_INDEX on the host).
 */
uint32_t builder_named_process(struct capture *capture, enum layer layer, const char *name,
                               uint32_t device);

/* Finds or adds the track "<prefix> <tid>", such as "Thread 7" or "Stream 2", ordered by `tid`. */
uint32_t builder_numbered_track(struct capture *capture, uint32_t process, const char *prefix,
                                int64_t tid, uint32_t device);

/* Whether a slice can have these times. A reader counts and skips one that cannot. */
static inline bool builder_times_fit(int64_t start_ns, int64_t duration_ns)
{
    return start_ns >= -MAX_TIME_NS && start_ns <= MAX_TIME_NS && duration_ns >= 0 &&
           duration_ns <= MAX_TIME_NS - number_max(start_ns, 0);
}

/* Returns the slice's id. Its times must fit. `args` is a JSON object, or empty. */
uint32_t builder_add_slice(struct capture *capture, const struct slice *slice, int64_t key,
                           struct text args);

/* Samples may come in any order. `time_ns` is within MAX_TIME_NS and `value` is finite. */
void builder_add_sample(struct capture *capture, uint32_t track, int64_t time_ns, double value);

/* A part of a timeline can be built as a capture of its own, on any thread. Once that is packed,
 * the last adds its strings, tracks, slices, flows and samples as if they had been built in
 * place. It returns the new id of each string, for the typed rows; release with bulk_free(). */
void builder_start_part(struct capture *part);
void builder_pack(struct capture *part);
uint32_t *builder_merge(struct capture *capture, const struct capture *part);

/* Of the counters whose name starts so; 0 if there is none. O(samples). */
double builder_highest_sample(const struct capture *capture, const char *prefix);

struct json_node;

/* Adds `group` with the members that the JSON array `ranks` lists. If its `group_rank` is not
 * known, it becomes the place of the capture's rank among them. */
void builder_add_group(struct capture *capture, struct group group, const struct json_node *ranks);

/* All slice ids by start, longer first, then id. Valid until the next slice is added; a later
 * call sorts only what is new. Slices must not move in time once this has been called. */
const uint32_t *builder_order(struct capture *capture);

/* Whether work on all its slices is worth a second thread. */
static inline bool builder_is_large(const struct capture *capture)
{
    return capture->slices.count >= 20000;
}

/* Removes the slices for which `drop` is set, with their args, and so changes later ids.
 * Only before anything refers to a slice by id. */
void builder_drop_slices(struct capture *capture, const bool *drop);

#endif

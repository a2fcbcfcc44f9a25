/* emit.h - puts a profile on the timeline, with the tracks, names and args of the vendor's export.
 * Links are left to the linker, which derives them from the roles and keys given here. */
#ifndef NPUSCOPE_READ_PROF_EMIT_H
#define NPUSCOPE_READ_PROF_EMIT_H

#include "npuscope/base/json_writer.h"
#include "npuscope/model/builder.h"
#include "profile.h"

#define HARDWARE_PROCESS "Ascend Hardware"

/* Emits all but the unfinished tasks. The profile's store is the capture's. */
void emit_profile(struct profile *profile, struct capture *capture);

/* Adds the profile's unfinished tasks to a capture that any reader has filled, and warns of them.
 * The two may have different stores. */
void emit_unfinished(const struct profile *profile, struct capture *capture);

/* The rest is shared by the emit_*.c files. */

struct emitter {
    struct profile *profile;
    struct capture *capture;
    struct buffer args;
    struct json_writer json;
    struct map tracks; /* Streams and threads, by layer, device and number. */
    int64_t early;     /* Events from before the collection began. */
};

void emit_marks(struct emitter *emitter);
void emit_collectives(struct emitter *emitter);

/* The track of a thread (LAYER_CANN, LAYER_MSTX) or of a stream (LAYER_HARDWARE). */
uint32_t emit_track(struct emitter *emitter, enum layer layer, uint32_t device, uint32_t number);

/* Starts the args of the next slice. */
struct json_writer *emit_args(struct emitter *emitter);

/* Adds a slice with those args, and returns its id. Counts one whose times do not fit, and
 * returns NO_INDEX. */
uint32_t emit_slice(struct emitter *emitter, struct slice slice, int64_t key);

/* When the collection began on a device. NO_VALUE is before everything. */
int64_t emit_begin_ns(const struct profile *profile, uint32_t device);

/* The string id, in the profile's store, of a task's slice name. */
uint32_t emit_task_name(const struct profile *profile, const struct task *task);

/* Writes a task's args as members of an open object. */
void emit_task_args(const struct profile *profile, const struct task *task, int64_t connection_id,
                    struct json_writer *json);

#endif

/* emit_unfinished.c - tasks that started and never ended. The vendor drops them silently, though a
 * hang is often why the capture was taken. They are fitted into a timeline that may have come from
 * an export, whose tracks, connection ids and (by microseconds) clock are its own. */
#include <inttypes.h>

#include "emit.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"

enum {
    /* Exports of 2024-04 place calls up to 12 us from where the raw records do. */
    MAX_CLOCK_DIFFERENCE_NS = 50000,
    MAX_CALLS_COMPARED = 128
};

static int64_t last_instant_ns(struct capture *capture)
{
    int64_t last_ns = NO_VALUE;
    for (size_t i = 0; i < capture->slices.count; i++) {
        last_ns = number_max(last_ns, slice_end_ns(&capture->slices.items[i]));
    }
    for (size_t i = 0; i < capture->samples.count; i++) {
        last_ns = number_max(last_ns, capture->samples.items[i].time_ns);
    }
    return last_ns;
}

static uint32_t hardware_process(struct capture *capture, uint32_t device)
{
    for (size_t i = 0; i < capture->tracks.count; i++) {
        const struct track *track = &capture->tracks.items[i];
        uint32_t name = capture->processes.items[track->process].name;
        if ((track->device == device || track->device == NO_INDEX) &&
            text_is(capture_text(capture, name), HARDWARE_PROCESS)) {
            return track->process;
        }
    }
    return builder_named_process(capture, LAYER_HARDWARE, HARDWARE_PROCESS, device);
}

struct call_slice {
    int64_t start_ns;
    uint32_t id;
};

struct grafter {
    const struct profile *profile;
    struct capture *capture;
    struct call_slice *calls; /* By start. */
    size_t call_count;
    struct map processes; /* By device. */
};

static void list_calls(struct grafter *grafter)
{
    struct capture *capture = grafter->capture;
    const uint32_t *order = builder_order(capture);
    grafter->calls = bulk_new(capture->slices.count, sizeof *grafter->calls);
    for (size_t i = 0; i < capture->slices.count; i++) {
        const struct slice *slice = &capture->slices.items[order[i]];
        if (slice->role == ROLE_CALL) {
            grafter->calls[grafter->call_count++] = (struct call_slice){slice->start_ns, order[i]};
        }
    }
}

static bool is_on_thread(const struct capture *capture, const struct slice *slice, uint32_t thread)
{
    uint64_t tid;
    return number_parse_unsigned(capture_text(capture, capture->tracks.items[slice->track].tid),
                                 &tid) &&
           tid == thread;
}

/* The capture's own connection id for a call: that of the slice with its name and thread that is
 * most alike in time. Durations weigh more, since another calibration only shifts the starts. */
static int64_t find_connection_id(const struct grafter *grafter, const struct call *call)
{
    const struct profile *profile = grafter->profile;
    const struct capture *capture = grafter->capture;
    int64_t start_ns = counter_clock_ns(&profile->folder->host.clock, call->start);
    int64_t end_ns = counter_clock_ns(&profile->folder->host.clock, call->end);
    if (start_ns == NO_VALUE || end_ns == NO_VALUE) {
        return NO_VALUE;
    }
    struct text name = profile_text(profile, profile_call_name(profile, call));
    size_t middle =
        sort_count_below(grafter->calls, grafter->call_count, sizeof *grafter->calls, start_ns);
    size_t first = middle > MAX_CALLS_COMPARED / 2 ? middle - MAX_CALLS_COMPARED / 2 : 0;
    int64_t least = INT64_MAX;
    int64_t connection_id = NO_VALUE;
    for (size_t i = first; i < grafter->call_count && i < first + MAX_CALLS_COMPARED; i++) {
        const struct slice *slice = &capture->slices.items[grafter->calls[i].id];
        int64_t shift_ns = llabs(slice->start_ns - start_ns);
        int64_t stretch_ns = llabs(slice->duration_ns - (end_ns - start_ns));
        if (shift_ns <= MAX_CLOCK_DIFFERENCE_NS && stretch_ns <= MAX_CLOCK_DIFFERENCE_NS &&
            shift_ns + 100 * stretch_ns < least &&
            text_equals(capture_text(capture, slice->name), name) &&
            is_on_thread(capture, slice, call->thread)) {
            least = shift_ns + 100 * stretch_ns;
            connection_id = capture->keys.items[grafter->calls[i].id];
        }
    }
    return connection_id;
}

static uint32_t stream_track(struct grafter *grafter, const struct task_key *key)
{
    uint32_t process = map_get(&grafter->processes, key->device);
    if (process == NO_INDEX) {
        process = hardware_process(grafter->capture, key->device);
        map_put(&grafter->processes, key->device, process);
    }
    return builder_numbered_track(grafter->capture, process, "Stream", key->stream, key->device);
}

static void graft(struct grafter *grafter, const struct task *task, int64_t last_ns)
{
    const struct profile *profile = grafter->profile;
    struct capture *capture = grafter->capture;
    /* The raw decoder numbers calls by their place. */
    int64_t connection_id =
        task->connection_id == NO_VALUE
            ? NO_VALUE
            : find_connection_id(grafter, &profile->calls.items[task->connection_id]);
    bool is_kernel = task->detail != NO_INDEX;
    struct slice slice = {
        .start_ns = task->start_ns,
        .duration_ns = number_max(last_ns, task->start_ns) - task->start_ns,
        .name = store_intern(capture->store, profile_text(profile, emit_task_name(profile, task))),
        .track = stream_track(grafter, &task->key),
        .role = is_kernel ? ROLE_KERNEL : ROLE_TASK,
        .is_unfinished = true};

    struct buffer args = {0};
    struct json_writer json = {.out = &args};
    json_open_object(&json, NULL);
    emit_task_args(profile, task, connection_id, &json);
    json_close_object(&json);
    builder_add_slice(capture, &slice, connection_id, buffer_text(&args));
    buffer_free(&args);

    /* Copied, because adding a warning moves the store's strings. */
    char *name = memory_copy_string(capture_string(capture, slice.name));
    warning_add(capture->store, is_kernel ? WARNING_UNFINISHED_KERNEL : WARNING_UNFINISHED_TASK, 1,
                NULL, NO_VALUE,
                "The %s %.200s (device %" PRIu32 ", stream %" PRIu32 ", task %" PRIu32 ") started "
                "and never ended: it hung or failed, or the collection stopped first. It is drawn "
                "to the end of the capture and left out of all totals.",
                is_kernel ? "kernel" : "task", name, task->key.device, task->key.stream,
                task->key.task_id);
    free(name);
}

void emit_unfinished(const struct profile *profile, struct capture *capture)
{
    struct grafter grafter = {.profile = profile, .capture = capture};
    int64_t last_ns = NO_VALUE;
    for (size_t i = 0; i < profile->tasks.count; i++) {
        const struct task *task = &profile->tasks.items[i];
        if (!task->is_unfinished || task->is_hidden) {
            continue;
        }
        if (!grafter.calls) {
            last_ns = last_instant_ns(capture);
            list_calls(&grafter);
        }
        graft(&grafter, task, last_ns);
    }
    bulk_free(grafter.calls);
    map_free(&grafter.processes);
}

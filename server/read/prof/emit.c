/* emit.c - calls and tasks as slices and kernel rows. Linear in their number. */
#include "emit.h"

#include "enclosing.h"
#include "frequency.h"
#include "npuscope/model/warning.h"

uint32_t emit_track(struct emitter *emitter, enum layer layer, uint32_t device, uint32_t number)
{
    uint64_t key = map_pair((uint32_t)layer << 16 | (device & 0xFFFF), number);
    uint32_t track = map_get(&emitter->tracks, key);
    if (track == NO_INDEX) {
        const char *program = emitter->profile->folder->process_name;
        const char *name = layer == LAYER_HARDWARE ? HARDWARE_PROCESS
                           : layer == LAYER_CANN   ? "CANN"
                           : program[0]            ? program
                                                   : "MSTX";
        uint32_t process = builder_named_process(emitter->capture, layer, name, device);
        track =
            builder_numbered_track(emitter->capture, process,
                                   layer == LAYER_HARDWARE ? "Stream" : "Thread", number, device);
        map_put(&emitter->tracks, key, track);
    }
    return track;
}

struct json_writer *emit_args(struct emitter *emitter)
{
    emitter->args.size = 0;
    emitter->json = (struct json_writer){.out = &emitter->args};
    json_open_object(&emitter->json, NULL);
    return &emitter->json;
}

uint32_t emit_slice(struct emitter *emitter, struct slice slice, int64_t key)
{
    if (!builder_times_fit(slice.start_ns, slice.duration_ns)) {
        emitter->profile->untimed++;
        return NO_INDEX;
    }
    json_close_object(&emitter->json);
    return builder_add_slice(emitter->capture, &slice, key, buffer_text(&emitter->args));
}

static int order_device(const void *device, const void *side)
{
    return COMPARE(*(const uint32_t *)device, ((const struct side *)side)->device);
}

int64_t emit_begin_ns(const struct profile *profile, uint32_t device)
{
    const struct side *side = bsearch(&device, profile->folder->devices.items,
                                      profile->folder->devices.count, sizeof *side, order_device);
    return side ? side->begin_ns : NO_VALUE;
}

/* A graph can be loaded long before the collection, and its kernels still link to those calls. */
static bool is_in_model_load(const struct profile *profile, const struct enclosing *models,
                             const struct call *call)
{
    uint32_t model = enclosing_outermost(models, call->thread, call->end);
    return model != NO_INDEX &&
           text_is(profile_text(profile, profile->calls.items[model].mode), "ModelLoad");
}

static uint32_t call_name(const struct profile *profile, struct map *names, const struct call *call)
{
    const uint32_t parts[] = {call->level, call->mode, call->id,
                              call->level == LEVEL_COMMUNICATION ? call->item : 0};
    uint64_t key = profile_hash(parts, sizeof parts);
    uint32_t name = map_get(names, key);
    return name != NO_INDEX ? name : map_get_or_put(names, key, profile_call_name(profile, call));
}

static void write_call_args(const struct profile *profile, const struct call *call,
                            struct json_writer *json)
{
    json_write_integer(json, "Thread Id", call->thread);
    json_write_text(json, "Mode", profile_text(profile, call->mode));
    json_write_text(json, "level", profile_text(profile, call->level_name));
    json_write_text(json, "id", profile_text(profile, call->id));
    json_write_text(json, "item_id", profile_text(profile, call->item));
    json_write_integer(json, "connection_id", number_max(call->connection_id, -1));
}

static void emit_calls(struct emitter *emitter)
{
    struct profile *profile = emitter->profile;
    const struct side *host = &profile->folder->host;
    struct map names = {0};
    struct enclosing models;
    enclosing_build(&models, profile, 1U << LEVEL_MODEL);
    for (size_t i = 0; i < profile->calls.count; i++) {
        const struct call *call = &profile->calls.items[i];
        int64_t start_ns = counter_clock_ns(&host->clock, call->start);
        int64_t end_ns = counter_clock_ns(&host->clock, call->end);
        if (start_ns == NO_VALUE || end_ns == NO_VALUE) {
            profile->untimed++;
        } else if (end_ns < host->begin_ns && !is_in_model_load(profile, &models, call)) {
            emitter->early++;
        } else {
            struct slice slice = {.start_ns = start_ns,
                                  .duration_ns = end_ns - start_ns,
                                  .name = call_name(profile, &names, call),
                                  .track = emit_track(emitter, LAYER_CANN, NO_INDEX, call->thread),
                                  .role = ROLE_CALL};
            write_call_args(profile, call, emit_args(emitter));
            emit_slice(emitter, slice, call->connection_id);
        }
    }
    enclosing_free(&models);
    map_free(&names);
}

/* The host's type says more, unless it is missing or only says that the task has sub-tasks. */
static uint32_t task_type(const struct profile *profile, const struct task *task)
{
    struct text type = profile_text(profile, task->host_type);
    bool says_little = type.size == 0 || text_is(type, "UNKNOWN") || text_is(type, "FFTS_PLUS");
    return says_little ? task->device_type : task->host_type;
}

uint32_t emit_task_name(const struct profile *profile, const struct task *task)
{
    return task->detail != NO_INDEX ? profile->details.items[task->detail].name
                                    : task_type(profile, task);
}

void emit_task_args(const struct profile *profile, const struct task *task, int64_t connection_id,
                    struct json_writer *json)
{
    uint32_t core = task->detail != NO_INDEX ? profile->details.items[task->detail].core_type : 0;
    json_write_integer(json, "Model Id", task->model_id);
    json_write_text(json, "Task Type",
                    profile_text(profile, core ? core : task_type(profile, task)));
    json_write_integer(json, "Physic Stream Id", task->key.stream);
    json_write_integer(json, "Task Id", task->key.task_id);
    json_write_integer(json, "Batch Id", task->key.batch);
    json_write_integer(json, "Subtask Id", task->key.context);
    json_write_integer(json, "connection_id", number_max(connection_id, -1));
    if (task->copy_bytes != NO_VALUE) {
        json_write_integer(json, "size(B)", task->copy_bytes);
        json_write_real(json, "bandwidth(GB/s)",
                        task->duration_ns ? (double)task->copy_bytes / task->duration_ns : 0);
        json_write_text(json, "operation", profile_text(profile, task->copy_direction));
    }
}

static void add_kernel(struct emitter *emitter, struct task *task, uint32_t slice)
{
    struct kernel kernel = emitter->profile->details.items[task->detail];
    kernel.start_ns = task->start_ns;
    kernel.duration_ns = task->duration_ns;
    kernel.slice = slice;
    kernel.device = task->key.device;
    kernel.stream = task->key.stream;
    kernel.task_id = task->key.task_id;
    kernel.context_id = task->key.context;
    kernel.model_id = task->model_id;
    task->kernel = (uint32_t)emitter->capture->kernels.count;
    array_add(&emitter->capture->kernels, kernel);
}

static void emit_task(struct emitter *emitter, struct task *task)
{
    const struct profile *profile = emitter->profile;
    if (number_add(task->start_ns, task->duration_ns) < emit_begin_ns(profile, task->key.device)) {
        emitter->early++;
        return;
    }
    struct slice slice = {
        .start_ns = task->start_ns,
        .duration_ns = task->duration_ns,
        .name = emit_task_name(profile, task),
        .track = emit_track(emitter, LAYER_HARDWARE, task->key.device, task->key.stream),
        .role = task->detail != NO_INDEX ? ROLE_KERNEL : ROLE_TASK};
    emit_task_args(profile, task, task->connection_id, emit_args(emitter));
    uint32_t id = emit_slice(emitter, slice, task->connection_id);
    if (id != NO_INDEX && task->detail != NO_INDEX) {
        add_kernel(emitter, task, id);
    }
}

static void report_losses(const struct emitter *emitter)
{
    const struct profile *profile = emitter->profile;
    warning_add(profile->store, WARNING_BEFORE_COLLECTION,
                emitter->early + profile->calls_without_start, NULL, NO_VALUE,
                "Calls or tasks from before the collection began were left out, as the vendor's "
                "exporter does.");
    warning_add(profile->store, WARNING_HOST_ONLY_TASK, profile->host_only_tasks, NULL, NO_VALUE,
                "Tasks were handed to a device that logged no finished run of them. A few are "
                "normal: marks leave none, nor do tasks still queued when the collection stops.");
    warning_add(profile->store, WARNING_DEVICE_ONLY_TASK, profile->device_only_tasks, NULL,
                NO_VALUE,
                "Tasks ran that the host did not log, so they have no launching call. A few are "
                "normal: the driver's own, and those launched before the collection began.");
    warning_add(profile->store, WARNING_UNPAIRED_CALL_RECORD, profile->open_halves, NULL, NO_VALUE,
                "Calls that are logged as two events have only one, and were left out.");
    warning_add(profile->store, WARNING_UNUSABLE_TIME, profile->untimed, NULL, NO_VALUE,
                "Events whose times are missing, reversed or out of range were left out.");
}

void emit_profile(struct profile *profile, struct capture *capture)
{
    struct emitter emitter = {.profile = profile, .capture = capture};
    emit_calls(&emitter);
    for (size_t i = 0; i < profile->tasks.count; i++) {
        if (!profile->tasks.items[i].is_hidden && !profile->tasks.items[i].is_unfinished) {
            emit_task(&emitter, &profile->tasks.items[i]);
        }
    }
    emit_collectives(&emitter);
    emit_marks(&emitter);
    for (size_t i = 0; i < profile->folder->devices.count; i++) {
        frequency_emit(&profile->folder->devices.items[i], capture);
    }
    report_losses(&emitter);
    buffer_free(&emitter.args);
    map_free(&emitter.tracks);
}

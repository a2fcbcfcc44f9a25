/* recorder.c - the text export of torch_npu at Level1: its files, and the events of its trace. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "npuscope/base/file.h"
#include "npuscope/base/number.h"
#include "recorder_private.h"

enum {
    FLUSH_BYTES = 256 * 1024,
    FIRST_OS_PID = 41200
};

static const struct {
    const char *name;
    const char *opening;
} output_forms[OUTPUT_COUNT] = {
    {"trace_view.json", ""},
    {"kernel_details.csv",
     "Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,"
     "Start Time(us),Duration(us),Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,"
     "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats,"
     "Context ID\n"},
    {"memory_record.csv", "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),"
                          "Total Active(MB),Stream Ptr,Device Type\n"},
    {"operator_memory.csv",
     "Name,Size(KB),Allocation Time(us),Allocation Total Allocated(MB),"
     "Allocation Total Reserved(MB),Release Time(us),Duration(us),Release Total Allocated(MB),"
     "Release Total Reserved(MB),Device Type\n"},
};

static const struct {
    const char *name;
    const char *label;
    int sort_index;
} layers[LAYER_COUNT] = {
    [LAYER_PYTHON] = {"Python", "CPU", 0},
    [LAYER_GARBAGE_COLLECTOR] = {"Python GC", "CPU", 1},
    [LAYER_CANN] = {"CANN", "CPU", 7},
    [LAYER_HARDWARE] = {"Ascend Hardware", "NPU", 13},
    [LAYER_FREQUENCY] = {"AI Core Freq", "NPU", 14},
    [LAYER_COMMUNICATION] = {"Communication", "NPU", 15},
    [LAYER_BANDWIDTH] = {"HBM", "NPU", 17},
    [LAYER_MEMORY] = {"NPU MEM", "NPU", 19},
};

static void flush(struct recorder *recorder, struct output_file *file)
{
    recorder->has_failed =
        recorder->has_failed || !file_write_all(file->descriptor, file->pending.data,
                                                file->pending.size, file->path, &recorder->failure);
    file->pending.size = 0;
}

struct buffer *recorder_output(struct recorder *recorder, enum output which)
{
    struct output_file *file = &recorder->files[which];
    if (file->pending.size >= FLUSH_BYTES) {
        flush(recorder, file);
    }
    return &file->pending;
}

static int64_t pid_of(const struct recorder *recorder, enum layer layer)
{
    return layer == LAYER_PYTHON
               ? recorder->os_pid
               : recorder->os_pid << 10 | layers[layer].sort_index << 5 | recorder->device;
}

static int64_t tid_of(const struct recorder *recorder, enum layer layer, uint32_t track)
{
    return layer <= LAYER_CANN ? recorder->os_pid + 1000 * track : track;
}

static struct json_writer *open_event(struct recorder *recorder, const char *phase,
                                      const char *name, enum layer layer, int64_t tid)
{
    struct json_writer *json = &recorder->trace;
    recorder_output(recorder, OUTPUT_TRACE);
    json_open_object(json, NULL);
    json_write_string(json, "ph", phase);
    json_write_string(json, "name", name);
    json_write_integer(json, "pid", pid_of(recorder, layer));
    json_write_integer(json, "tid", tid);
    return json;
}

void record_slice_end(struct recorder *recorder)
{
    json_close_object(&recorder->trace);
    json_close_object(&recorder->trace);
}

static struct json_writer *open_metadata(struct recorder *recorder, const char *name,
                                         enum layer layer, int64_t tid)
{
    json_open_object(open_event(recorder, "M", name, layer, tid), "args");
    return &recorder->trace;
}

static void name_layer(struct recorder *recorder, enum layer layer)
{
    recorder->is_layer_named[layer] = true;
    json_write_string(open_metadata(recorder, "process_name", layer, 0), "name",
                      layers[layer].name);
    record_slice_end(recorder);
    json_write_string(open_metadata(recorder, "process_labels", layer, 0), "labels",
                      layers[layer].label);
    record_slice_end(recorder);
    json_write_integer(open_metadata(recorder, "process_sort_index", layer, 0), "sort_index",
                       layers[layer].sort_index);
    record_slice_end(recorder);
}

void record_track_name(struct recorder *recorder, enum layer layer, uint32_t track,
                       const char *name)
{
    if (!recorder) {
        return;
    }
    int64_t tid = tid_of(recorder, layer, track);
    json_write_string(open_metadata(recorder, "thread_name", layer, tid), "name", name);
    record_slice_end(recorder);
    json_write_integer(open_metadata(recorder, "thread_sort_index", layer, tid), "sort_index", tid);
    record_slice_end(recorder);
}

static void name_fixed_tracks(struct recorder *recorder)
{
    char name[32];
    for (uint32_t thread = 0; thread < THREAD_COUNT; thread++) {
        snprintf(name, sizeof name, "Thread %" PRId64, tid_of(recorder, LAYER_PYTHON, thread));
        record_track_name(recorder, LAYER_PYTHON, thread, name);
        record_track_name(recorder, LAYER_CANN, thread, name);
    }
    snprintf(name, sizeof name, "Stream %d", COMPUTE_STREAM);
    record_track_name(recorder, LAYER_HARDWARE, COMPUTE_STREAM, name);
}

struct recorder *recorder_new(const struct job *job, uint32_t rank, const char *folder)
{
    struct recorder *recorder = memory_new(1, sizeof *recorder);
    recorder->device = rank % RANKS_PER_HOST;
    recorder->os_pid = FIRST_OS_PID + recorder->device;
    recorder->graph = NO_INDEX;
    recorder->marks_steps = !job->options.is_inference;
    recorder->clock_offset_ns = job_clock_offset_ns(job, rank);
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        struct output_file *file = &recorder->files[i];
        file->path = path_join(folder, output_forms[i].name);
        file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor < 0 && !recorder->has_failed) {
            error_set_errno(&recorder->failure, "Cannot create %s", file->path);
            recorder->has_failed = true;
        }
        buffer_add_string(&file->pending, output_forms[i].opening);
    }
    recorder->trace.out = &recorder->files[OUTPUT_TRACE].pending;
    json_open_array(&recorder->trace, NULL);
    name_fixed_tracks(recorder);
    if (job->options.is_inference) {
        record_track_name(recorder, LAYER_HARDWARE, REPLAY_STREAM, "Stream 3");
    }
    return recorder;
}

bool recorder_finish(struct recorder *recorder, struct error *error)
{
    json_close_array(&recorder->trace);
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        struct output_file *file = &recorder->files[i];
        flush(recorder, file);
        if (file->descriptor >= 0) {
            close(file->descriptor);
        }
        buffer_free(&file->pending);
        free(file->path);
    }
    bool is_written = !recorder->has_failed;
    if (!is_written) {
        *error = recorder->failure;
    }
    free(recorder);
    return is_written;
}

static struct json_writer *open_timed_event(struct recorder *recorder, const char *phase,
                                            const char *name, struct place place)
{
    if (!recorder->is_layer_named[place.layer]) {
        name_layer(recorder, place.layer);
    }
    struct json_writer *json =
        open_event(recorder, phase, name, place.layer, tid_of(recorder, place.layer, place.track));
    json_start_value(json, "ts");
    buffer_add_char(json->out, '"');
    buffer_add_microseconds(json->out, place.time_ns + recorder->clock_offset_ns);
    buffer_add_char(json->out, '"');
    return json;
}

struct json_writer *record_slice(struct recorder *recorder, struct place start, int64_t end_ns,
                                 const char *name, const char *category)
{
    struct json_writer *json = open_timed_event(recorder, "X", name, start);
    json_write_microseconds(json, "dur", end_ns - start.time_ns);
    if (category) {
        json_write_string(json, "cat", category);
    }
    json_open_object(json, "args");
    return json;
}

void record_call(struct recorder *recorder, struct place start, int64_t end_ns, const char *api,
                 const char *item, int64_t connection)
{
    if (!recorder) {
        return;
    }
    char name[96] = "Node@launch";
    if (!item) {
        snprintf(name, sizeof name, "AscendCL@%s", api);
    }
    struct json_writer *args = record_slice(recorder, start, end_ns, name, NULL);
    json_write_integer(args, "Thread Id", tid_of(recorder, LAYER_CANN, start.track));
    json_write_string(args, "Mode", item ? "launch" : "ACL_OTHERS");
    json_write_string(args, "level", item ? "node" : "acl");
    json_write_string(args, "id", item ? "0" : api);
    json_write_string(args, "item_id", item ? item : "0");
    json_write_integer(args, "connection_id", connection);
    record_slice_end(recorder);
}

void record_task(struct recorder *recorder, struct place start, int64_t end_ns, const char *name,
                 const char *type, uint32_t task_id, int64_t connection)
{
    if (!recorder) {
        return;
    }
    struct json_writer *args = record_slice(recorder, start, end_ns, name, NULL);
    json_write_integer(args, "Model Id", recorder->graph);
    json_write_string(args, "Task Type", type);
    json_write_index(args, "Physic Stream Id", start.track);
    json_write_index(args, "Task Id", task_id & UINT16_MAX);
    json_write_index(args, "Batch Id", task_id >> 16);
    json_write_integer(args, "Subtask Id", UINT32_MAX);
    json_write_integer(args, "connection_id", connection);
    record_slice_end(recorder);
}

void record_graph(struct recorder *recorder, uint32_t graph)
{
    if (recorder) {
        recorder->graph = graph;
    }
}

void record_flow_end(struct recorder *recorder, enum flow_kind kind, int64_t id, struct place place,
                     bool is_start)
{
    static const char *const names[] = {"enqueue_to_dequeue", "torch_to_npu", "fwdbwd",
                                        "HostToDevice"};
    static const char *const categories[] = {"async_task_queue", "async_npu", "fwdbwd",
                                             "HostToDevice"};
    if (!recorder) {
        return;
    }
    struct json_writer *json = open_timed_event(recorder, is_start ? "s" : "f", names[kind], place);
    json_write_string(json, "cat", categories[kind]);
    if (kind == FLOW_LAUNCH) {
        json_write_hash(json, "id", (uint64_t)id << 32);
    } else {
        json_write_integer(json, "id", id);
    }
    json_write_string(json, "bp", "e");
    json_close_object(json);
}

void record_flow(struct recorder *recorder, enum flow_kind kind, int64_t id, struct place from,
                 struct place to)
{
    record_flow_end(recorder, kind, id, from, true);
    record_flow_end(recorder, kind, id, to, false);
}

void record_counter(struct recorder *recorder, enum layer layer, int64_t time_ns, const char *name,
                    const char *unit, int64_t value)
{
    if (recorder) {
        struct json_writer *json =
            open_timed_event(recorder, "C", name, (struct place){layer, 0, time_ns});
        json_open_object(json, "args");
        json_write_integer(json, unit, value);
        record_slice_end(recorder);
    }
}

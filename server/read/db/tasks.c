/* The streams of a unified database: tasks, the kernels among them and their hardware counters. */
#include <math.h>

#include "loader.h"
#include "npuscope/base/intern.h"

/* What other tables say of a global task id. */
struct copy {
    int64_t size_bytes;
    uint32_t operation;
};

struct task_details {
    struct map kernel_of;
    ARRAY(struct kernel) kernels;
    struct map copy_of;
    ARRAY(struct copy) copies;
};

static void read_task_rows(struct loader *loader)
{
    struct database_rows *rows =
        database_select(loader->database, "TASK",
                        "startNs, endNs, connectionId, globalTaskId, deviceId, streamId, taskId, "
                        "contextId, modelId, taskType");
    while (database_next_row(rows)) {
        struct slice times;
        if (loader_take_times(loader, database_integer(rows, 0), database_integer(rows, 1),
                              &times)) {
            array_add(&loader->tasks, (struct task_row){.start_ns = times.start_ns,
                                                        .duration_ns = times.duration_ns,
                                                        .connection = database_integer(rows, 2),
                                                        .global_id = database_integer(rows, 3),
                                                        .device = database_index(rows, 4),
                                                        .stream = database_index(rows, 5),
                                                        .task_id = database_index(rows, 6),
                                                        .context_id = database_index(rows, 7),
                                                        .model_id = database_index(rows, 8),
                                                        .type = loader_string(loader, rows, 9),
                                                        .next_run = NO_INDEX,
                                                        .kernel = NO_INDEX});
        }
    }
    database_end(rows);
    for (uint32_t i = (uint32_t)loader->tasks.count; i-- > 0;) {
        struct task_row *task = &loader->tasks.items[i];
        if (task->global_id != NO_VALUE) {
            task->next_run = map_get(&loader->first_runs, (uint64_t)task->global_id);
            map_put(&loader->first_runs, (uint64_t)task->global_id, i);
        }
    }
}

static void read_kernel_rows(struct loader *loader, const char *table, enum kernel_duty duty,
                             struct task_details *details)
{
    /* The newest schema has `blockDim` again, as a string id, beside `blockNum`. */
    struct database_rows *rows = database_select(
        loader->database, table,
        "globalTaskId, name, taskType, opType, blockNum|blockDim|block_dim, "
        "mixBlockNum|mixBlockDim, opState, hf32Eligible, inputShapes, inputDataTypes, "
        "inputFormats, outputShapes, outputDataTypes, outputFormats");
    while (database_next_row(rows)) {
        int64_t id = database_integer(rows, 0);
        uint32_t next = (uint32_t)details->kernels.count;
        if (id == NO_VALUE || map_get_or_put(&details->kernel_of, (uint64_t)id, next) != next) {
            continue;
        }
        struct kernel kernel = kernel_unknown();
        kernel.duty = duty;
        kernel.name = loader_string(loader, rows, 1);
        kernel.core_type = loader_attribute(loader, rows, 2);
        kernel.op_type = loader_attribute(loader, rows, 3);
        kernel.block_count = database_index(rows, 4);
        kernel.mix_block_count = database_index(rows, 5);
        kernel.op_state = loader_attribute(loader, rows, 6);
        kernel.hf32 = loader_attribute(loader, rows, 7);
        kernel.input_shapes = loader_attribute(loader, rows, 8);
        kernel.input_types = loader_attribute(loader, rows, 9);
        kernel.input_formats = loader_attribute(loader, rows, 10);
        kernel.output_shapes = loader_attribute(loader, rows, 11);
        kernel.output_types = loader_attribute(loader, rows, 12);
        kernel.output_formats = loader_attribute(loader, rows, 13);
        array_add(&details->kernels, kernel);
    }
    database_end(rows);
}

static void read_copy_rows(struct loader *loader, struct task_details *details)
{
    struct map operations = {0};
    loader_read_enum(loader, "ENUM_MEMCPY_OPERATION", &operations);
    struct database_rows *rows =
        database_select(loader->database, "MEMCPY_INFO", "globalTaskId, size, memcpyOperation");
    while (database_next_row(rows)) {
        map_put(&details->copy_of, (uint64_t)database_integer(rows, 0),
                (uint32_t)details->copies.count);
        array_add(&details->copies,
                  (struct copy){database_integer(rows, 1), loader_enum(&operations, rows, 2)});
    }
    database_end(rows);
    map_free(&operations);
}

/* A task with sub-tasks only wraps them, and would count their time twice. Release with
 * bulk_free(). */
static bool *find_parents(const struct loader *loader)
{
    struct intern_pool launches = {0};
    bool *is_parent = bulk_new(loader->tasks.count, sizeof *is_parent);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < loader->tasks.count; i++) {
            const struct task_row *task = &loader->tasks.items[i];
            const uint32_t parts[] = {task->device, task->stream, task->task_id,
                                      (uint32_t)task->connection,
                                      (uint32_t)((uint64_t)task->connection >> 32)};
            struct text launch = {(const char *)parts, sizeof parts};
            if (pass == 0 && task->context_id != NO_INDEX) {
                intern(&launches, launch);
            } else if (pass == 1 && task->context_id == NO_INDEX) {
                is_parent[i] = intern_find(&launches, launch) != NO_INDEX;
            }
        }
    }
    intern_free(&launches);
    return is_parent;
}

static uint32_t stream_track(struct capture *capture, struct map *tracks,
                             const struct task_row *task)
{
    uint32_t track = map_get(tracks, map_pair(task->device, task->stream));
    if (track == NO_INDEX) {
        uint32_t process =
            builder_named_process(capture, LAYER_HARDWARE, "Ascend Hardware", task->device);
        track = builder_numbered_track(capture, process, "Stream", task->stream, task->device);
        map_put(tracks, map_pair(task->device, task->stream), track);
    }
    return track;
}

static void add_kernel(struct capture *capture, struct task_row *task, struct kernel kernel)
{
    kernel.start_ns = task->start_ns;
    kernel.duration_ns = task->duration_ns;
    kernel.slice = (uint32_t)capture->slices.count;
    kernel.device = task->device;
    kernel.stream = task->stream;
    kernel.task_id = task->task_id;
    kernel.context_id = task->context_id;
    kernel.model_id = task->model_id;
    task->kernel = (uint32_t)capture->kernels.count;
    array_add(&capture->kernels, kernel);
}

static void add_task(struct loader *loader, const struct task_details *details,
                     struct task_row *task, uint32_t track)
{
    struct slice slice = {task->start_ns, task->duration_ns, .name = task->type, .track = track,
                          .role = ROLE_TASK};
    uint32_t type = task->type;
    uint32_t kernel = map_get(&details->kernel_of, (uint64_t)task->global_id);
    uint32_t copy = map_get(&details->copy_of, (uint64_t)task->global_id);
    uint32_t message = map_get(&loader->marks, (uint64_t)task->connection);
    if (kernel < details->kernels.count) {
        const struct kernel *known = &details->kernels.items[kernel];
        add_kernel(loader->capture, task, *known);
        slice.name = known->name;
        slice.role = ROLE_KERNEL;
        type = known->core_type ? known->core_type : type;
    } else if (message != NO_INDEX) {
        slice.name = message;
        slice.role = ROLE_DEVICE_MARK;
    }
    loader_start_args(loader);
    loader_add_integer(loader, "Model Id", task->model_id);
    loader_add_string(loader, "Task Type", type);
    loader_add_integer(loader, "Physic Stream Id", task->stream);
    loader_add_integer(loader, "Task Id", task->task_id);
    loader_add_integer(loader, "Subtask Id", task->context_id);
    loader_add_integer(loader, "connection_id", task->connection);
    if (copy < details->copies.count) {
        loader_add_integer(loader, "size(B)", details->copies.items[copy].size_bytes);
        loader_add_string(loader, "operation", details->copies.items[copy].operation);
    }
    loader_add_slice(loader, &slice, task->connection);
}

void unified_read_tasks(struct loader *loader)
{
    struct capture *capture = loader->capture;
    struct task_details details = {0};
    struct map tracks = {0};
    read_task_rows(loader);
    read_kernel_rows(loader, "COMPUTE_TASK_INFO", DUTY_COMPUTING, &details);
    read_kernel_rows(loader, "COMMUNICATION_SCHEDULE_TASK_INFO", DUTY_DRIVER, &details);
    read_copy_rows(loader, &details);
    bool *is_parent = find_parents(loader);
    for (size_t i = 0; i < loader->tasks.count; i++) {
        struct task_row *task = &loader->tasks.items[i];
        if (!is_parent[i]) {
            add_task(loader, &details, task, stream_track(capture, &tracks, task));
        }
    }
    if (loader->tasks.count > 0 && loader->tasks.items[0].device != NO_INDEX) {
        capture->summary.device = loader->tasks.items[0].device;
    }
    bulk_free(is_parent);
    map_free(&tracks);
    map_free(&details.kernel_of);
    map_free(&details.copy_of);
    array_free(&details.kernels);
    array_free(&details.copies);
}

/* The CSV's name for a metric. Its times are microseconds, where the database has nanoseconds. */
static uint32_t csv_metric_name(struct store *store, uint32_t name)
{
    struct text text = store_text(store, name);
    if (text_is(text, "aic_total_time") || text_is(text, "total_time")) {
        return store_intern_string(store, "aicore_time(us)");
    }
    if (text_is(text, "aiv_total_time")) {
        return store_intern_string(store, "aiv_time(us)");
    }
    return text_ends_with(text, "_time") ? store_intern_format(store, "%s(us)", text.data) : name;
}

void unified_read_metrics(struct loader *loader)
{
    struct capture *capture = loader->capture;
    struct map csv_names = {0};
    struct map next_runs = {0}; /* By first run and metric, for the tasks that run again. */
    struct database_rows *rows =
        database_select(loader->database, "TASK_PMU_INFO", "globalTaskId, name, value");
    while (database_next_row(rows)) {
        uint32_t run = map_get(&loader->first_runs, (uint64_t)database_integer(rows, 0));
        uint32_t name = loader_string(loader, rows, 1);
        double value = database_real(rows, 2);
        if (run != NO_INDEX && loader->tasks.items[run].next_run != NO_INDEX) {
            uint64_t key = map_pair(run, name);
            uint32_t last = map_get(&next_runs, key);
            run = last == NO_INDEX ? run : loader->tasks.items[last].next_run;
            map_put(&next_runs, key, run == NO_INDEX ? last : run);
        }
        if (run == NO_INDEX || loader->tasks.items[run].kernel == NO_INDEX || name == 0 ||
            isnan(value)) {
            continue;
        }
        uint32_t csv_name = map_get(&csv_names, name);
        if (csv_name == NO_INDEX) {
            csv_name = csv_metric_name(capture->store, name);
            map_put(&csv_names, name, csv_name);
        }
        array_add(&capture->kernel_metrics,
                  (struct kernel_metric){loader->tasks.items[run].kernel, csv_name,
                                         csv_name == name ? value : value / 1000});
    }
    database_end(rows);
    map_free(&csv_names);
    map_free(&next_runs);
}

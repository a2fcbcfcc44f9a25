/* What the database and the tables put in the model beyond the figures that the API shows. */
#include "npuscope/read/read.h"

#include <math.h>
#include <sqlite3.h>
#include <stdio.h>

#include "npuscope/model/args.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/warning.h"
#include "support/scratch.h"

static struct capture *read_files(const char *const *files, size_t count)
{
    struct read_input input = {scratch_folder(),    ".", files, count, scratch_path("scratch"),
                               DEFAULT_EVENT_LIMITS};
    struct capture *capture;
    struct error error;
    assert_ok(read_capture(&input, &capture, &error), error);
    return capture;
}

/* Rows name their strings through s('text'). */
static void string_id(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *text = (const char *)sqlite3_value_text(values[0]);
    int64_t id = (int64_t)(text_hash(text_of(text)) >> 34);
    buffer_format(sqlite3_user_data(context), "REPLACE INTO STRING_IDS VALUES (%lld, '%s');",
                  (long long)id, text);
    sqlite3_result_int64(context, id);
}

static struct capture *read_database(const char *sql)
{
    static const char *const file = "a.db";
    struct buffer strings = {0};
    buffer_add_string(&strings, "CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value);");
    sqlite3 *handle;
    cr_assert_eq(sqlite3_open(scratch_path(file), &handle), SQLITE_OK);
    sqlite3_create_function(handle, "s", 1, SQLITE_UTF8, &strings, string_id, NULL, NULL);
    int status = sqlite3_exec(handle, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
    status |= sqlite3_exec(handle, sql, NULL, NULL, NULL);
    status |= sqlite3_exec(handle, buffer_string(&strings), NULL, NULL, NULL);
    cr_assert_eq(status, SQLITE_OK, "%s", sql);
    sqlite3_close(handle);
    buffer_free(&strings);
    return read_files(&file, 1);
}

static void assert_args(const struct capture *capture, uint32_t slice, const char *expected)
{
    struct args_reader reader = {.capture = capture};
    struct text args = args_read(&reader, slice);
    cr_assert(text_contains(args, expected), "%.*s", TEXT_ARGS(args));
    args_reader_free(&reader);
}

static double metric_of(const struct capture *capture, uint32_t kernel, const char *name)
{
    for (size_t i = 0; i < capture->kernel_metrics.count; i++) {
        const struct kernel_metric *metric = &capture->kernel_metrics.items[i];
        if (metric->kernel == kernel && text_is(capture_text(capture, metric->name), name)) {
            return metric->value;
        }
    }
    return NAN;
}

#define TASK_TABLE                                                                                 \
    "CREATE TABLE TASK (startNs, endNs, globalTaskId, connectionId, contextId, taskId,"            \
    "  deviceId DEFAULT 3, streamId DEFAULT 2, taskType);"                                         \
    "INSERT INTO TASK (startNs, endNs, globalTaskId, connectionId, contextId, taskId) VALUES "

Test(database, block_counts_are_found_in_every_schema)
{
    static const char *const forms[] = {"20 AS block_dim", "20 AS blockDim",
                                        "s('1,1') AS blockDim, 20 AS blockNum"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        remove(scratch_path("a.db"));
        char *sql = memory_format(TASK_TABLE "(10, 15, 7, 1, 4294967295, 1);"
                                             "CREATE TABLE COMPUTE_TASK_INFO AS SELECT %s,"
                                             "  7 AS globalTaskId, s('Add') AS name,"
                                             "  s('N/A') AS opType, s('\"8,8\"') AS inputShapes",
                                  forms[i]);
        struct capture *capture = read_database(sql);
        const struct kernel *kernel = &capture->kernels.items[0];
        cr_assert_eq(kernel->block_count, 20);
        cr_assert_eq(kernel->op_type, 0);
        cr_assert_eq(kernel->device, 3);
        cr_assert_str_eq(capture_string(capture, kernel->input_shapes), "8,8");
        capture_free(capture);
        free(sql);
    }
}

Test(database, parents_are_hidden_and_replays_get_their_own_metrics)
{
    struct capture *capture = read_database(
        TASK_TABLE "(10, 30, 1, 5, 4294967295, 9), (11, 15, 2, 5, 0, 9), (41, 47, 2, 5, 0, 9);"
                   "CREATE TABLE COMPUTE_TASK_INFO AS SELECT 2 AS globalTaskId, s('Mm') AS name;"
                   "CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value);"
                   "INSERT INTO TASK_PMU_INFO VALUES (2, s('aic_total_time'), 1500),"
                   "  (2, s('aic_mac_ratio'), 0.5), (2, s('aic_total_time'), 2500)");
    cr_assert_eq(capture->slices.count, 2);
    cr_assert_eq(capture->kernels.count, 2);
    cr_assert_eq(metric_of(capture, 0, "aicore_time(us)"), 1.5);
    cr_assert_eq(metric_of(capture, 0, "aic_mac_ratio"), 0.5);
    cr_assert_eq(metric_of(capture, 1, "aicore_time(us)"), 2.5);
    capture_free(capture);
}

Test(database, marks_name_their_tasks_and_copies_have_sizes)
{
    struct capture *capture = read_database(
        TASK_TABLE "(20, 21, 1, 4000000008, 4294967295, 1), (30, 31, 2, 4294967295, 4294967295, 2);"
                   "CREATE TABLE MSTX_EVENTS (startNs, endNs, globalTid, message, connectionId);"
                   "INSERT INTO MSTX_EVENTS VALUES (10, NULL, 1, s('epoch'), 4000000008),"
                   "  (11, 12, 1, s('host only'), 4294967295);"
                   "CREATE TABLE MEMCPY_INFO AS SELECT 2 AS globalTaskId, 64 AS size");
    const struct slice *slices = capture->slices.items;
    cr_assert_eq(slices[0].duration_ns, 0);
    cr_assert_eq(slices[2].role, ROLE_DEVICE_MARK);
    cr_assert_str_eq(capture_string(capture, slices[2].name), "epoch");
    cr_assert_eq(capture->keys.items[2], capture->keys.items[0]);
    cr_assert_eq(slices[3].role, ROLE_TASK);
    assert_args(capture, 3, "\"size(B)\":64");
    capture_free(capture);
}

Test(database, operators_have_the_args_of_a_trace)
{
    struct capture *capture = read_database(
        "CREATE TABLE PYTORCH_API (startNs, endNs, name, type, fwdThreadId, inputDtypes,"
        "  inputShapes, callchainId);"
        "INSERT INTO PYTORCH_API VALUES ('1', '2', s('a'), 50001, 0, s('float'), s('8,8'), 4),"
        "  ('3', '4', s('b'), 50001, 1, s('8,8'), s('float'), NULL);"
        "CREATE TABLE PYTORCH_CALLCHAINS (id, stack, stackDepth);"
        "INSERT INTO PYTORCH_CALLCHAINS VALUES (4, s('outer'), 1), (4, s('inner'), 0)");
    assert_args(capture, 0, "\"Call stack\":\"inner;\\r\\nouter\"");
    assert_args(capture, 0, "\"Input Dims\":\"8,8\",\"Input type\":\"float\"");
    assert_args(capture, 1, "\"Input Dims\":\"8,8\",\"Input type\":\"float\"");
    cr_assert_eq(capture->slices.items[1].role, ROLE_BACKWARD_OPERATOR);
    capture_free(capture);
}

Test(database, early_communication_tasks_name_their_types_by_string)
{
    struct capture *capture = read_database(
        TASK_TABLE "(20, 29, 1, 5, 0, 1);"
                   "CREATE TABLE COMMUNICATION_TASK_INFO AS SELECT 1 AS globalTaskId, 0 AS planeId,"
                   "  s('hcom_send__612_0_1') AS name, s('group_name_0') AS groupName,"
                   "  s('RDMASend') AS taskType, s('RDMA') AS transportType, -1 AS size,"
                   "  s('RDMA_SEND_PAYLOAD') AS rdmaType");
    const struct collective_task *task = &capture->collective_tasks.items[0];
    cr_assert_eq(task->kind, TASK_RDMA_SEND);
    cr_assert_eq(task->payload, PAYLOAD_YES);
    cr_assert_eq(task->size_bytes, 0);
    cr_assert_str_eq(capture_string(capture, task->transport), "RDMA");
    const struct collective *collective = &capture->collectives.items[task->collective];
    cr_assert_eq(collective->start_ns, NO_VALUE);
    cr_assert_str_eq(capture_string(capture, collective->group_hash), "5862276093215481612");
    capture_free(capture);
}

Test(database, counters_memory_and_metadata_are_read)
{
    struct capture *capture = read_database(
        TASK_TABLE "(20, 29, 1, 5, 0, 1);"
                   "CREATE TABLE NPU_MEM AS SELECT s('app') AS type, 1024 AS ddr, 3072 AS hbm,"
                   "  5 AS timestampNs, 3 AS deviceId;"
                   "CREATE TABLE OP_MEMORY AS SELECT 512 AS size, 7 AS allocationTime;"
                   "CREATE TABLE RANK_DEVICE_MAP AS SELECT 11 AS rankId, 3 AS deviceId;"
                   "CREATE TABLE META_DATA AS SELECT 'parallel_group_info' AS name,"
                   "  '{\"g\": {\"group_name\": \"tp\", \"global_ranks\": [11, 10]}}' AS value");
    uint32_t track = (uint32_t)capture->tracks.count - 1;
    cr_assert_str_eq(capture_string(capture, capture->tracks.items[track].name), "APP/Memory (KB)");
    cr_assert_eq(array_last(&capture->samples)->value, 4);
    cr_assert_eq(capture->memory_records.items[0].reserved_bytes, 4096);
    cr_assert_eq(capture->allocations.items[0].release_ns, NO_VALUE);
    cr_assert_eq(capture->summary.rank, 11);
    cr_assert_str_eq(capture_string(capture, capture->groups.items[0].role), "tp");
    cr_assert_eq(capture->group_members.items[0], 10);
    capture_free(capture);
}

static const struct track *track_named(const struct capture *capture, const char *name)
{
    for (size_t i = 0; i < capture->tracks.count; i++) {
        if (text_is(capture_text(capture, capture->tracks.items[i].name), name)) {
            return &capture->tracks.items[i];
        }
    }
    return NULL;
}

Test(database, the_newest_tables_are_read)
{
    struct capture *capture = read_database(
        TASK_TABLE "(20, 29, 1, 5, 0, 1);"
                   "CREATE TABLE COMMUNICATION_SCHEDULE_TASK_INFO AS SELECT 1 AS globalTaskId,"
                   "  s('allreduceAicpuKernel') AS name, s('AI_CPU') AS taskType;"
                   "CREATE TABLE QOS AS SELECT 1 AS timestampNs, s('OTHERS') AS eventName,"
                   "  0 AS bandwidth;"
                   "CREATE TABLE AICORE_FREQ AS SELECT 1 AS timestampNs, 1 AS dieId, 1800 AS freq;"
                   "CREATE TABLE GC_RECORD AS SELECT 1 AS startNs, 2 AS endNs, 77 AS globalTid");
    cr_assert_str_eq(capture_string(capture, capture->kernels.items[0].core_type), "AI_CPU");
    cr_assert(track_named(capture, "QoS OTHERS"));
    cr_assert(track_named(capture, "AI Core Freq (MHz) #1"));
    cr_assert(track_named(capture, "Thread 77")->is_computed);
    capture_free(capture);
}

Test(database, an_operator_is_on_the_device_of_its_tasks_and_replays_are_shown)
{
    struct capture *capture = read_database(
        TASK_TABLE "(10, 11, 1, 1, 0, 1), (20, 21, 2, 5, 0, 2), (30, 31, 2, 5, 0, 2);"
                   "UPDATE TASK SET deviceId = 4 WHERE globalTaskId = 2;"
                   "CREATE TABLE COMMUNICATION_OP AS SELECT 20 AS startNs, 21 AS endNs, 1 AS opId,"
                   "  s('hcom_allReduce__612_0_1') AS opName, 5 AS connectionId;"
                   "CREATE TABLE COMMUNICATION_TASK_INFO AS SELECT 2 AS globalTaskId, 1 AS opId,"
                   "  s('hcom_allReduce__612_0_1') AS name, 0 AS planeId");
    cr_assert_eq(capture->collectives.count, 1);
    cr_assert_eq(capture->collectives.items[0].device, 4);
    cr_assert_eq(capture->collective_tasks.count, 1);
    cr_assert_eq(array_last(&capture->slices)->role, ROLE_PLANE_TASK);
    cr_assert_eq(array_last(&capture->slices)->start_ns, 30);
    capture_free(capture);
}

#define KERNEL(ts, task)                                                                           \
    "{\"ph\":\"X\",\"name\":\"Add\",\"pid\":1,\"tid\":2,\"ts\":\"" ts "\",\"dur\":2.5,\"args\":"   \
    "{\"Task Type\":\"AI_CORE\",\"connection_id\":1,\"Stream Id\":2,\"Task Id\":" task "}}"

static struct capture *read_joined(const char *rows)
{
    static const char *const files[] = {"trace_view.json", "kernel_details.csv", "l2_cache.csv"};
    char *table = memory_format("Op Name,Start Time(us),Task Duration(us),Input Shapes,"
                                "AIC_MAC_RATIO,Accelerator Core\n%s",
                                rows);
    scratch_write(files[0], text_of("[" KERNEL("1736408883704643.212",
                                               "8") "," KERNEL("1736408883704743.212", "9") "]"));
    scratch_write(files[1], text_of(table));
    scratch_write(files[2],
                  text_of("Stream Id,Task Id,Hit Rate,Victim Rate,Op Name\n2,9,0.75,,Add"));
    free(table);
    return read_files(files, COUNT_OF(files));
}

Test(tables, rows_find_their_kernels_within_a_nanosecond)
{
    struct capture *capture =
        read_joined("Add,1736408883704743.213\t,2.5,\"\"\"8,8\"\"\",0.2,MIX_AIV\n"
                    "Add,1736408883704643.211\t,2.5,N/A,0.1\n"
                    "Mul,1736408883704643.212\t,2.5,N/A,0.3\n"
                    "hcom_allReduce__1_0_1,1736408883704643.212,9,,\n");
    cr_assert_eq(capture->kernels.count, 2);
    cr_assert_eq(metric_of(capture, 0, "aic_mac_ratio"), 0.1);
    cr_assert_eq(metric_of(capture, 1, "l2_hit_rate"), 0.75);
    cr_assert_str_eq(capture_string(capture, capture->kernels.items[1].input_shapes), "8,8");
    cr_assert_str_eq(capture_string(capture, capture->kernels.items[0].core_type), "AI_CORE");
    cr_assert_str_eq(capture_string(capture, capture->kernels.items[1].core_type), "MIX_AIV");
    cr_assert_eq(warning_count(capture->store, WARNING_UNMATCHED_ROW), 1);
    capture_free(capture);
}

Test(tables, rows_whose_starts_lost_digits_join_in_order)
{
    struct capture *capture = read_joined("Add,1.73641E+15,2.5,,0.1\nAdd,1.73641E+15,2.5,,0.2\n");
    cr_assert_eq(metric_of(capture, 0, "aic_mac_ratio"), 0.1);
    cr_assert_eq(metric_of(capture, 1, "aic_mac_ratio"), 0.2);
    cr_assert_eq(warning_count(capture->store, WARNING_LOST_DIGITS), 2);
    capture_free(capture);
}

Test(tables, a_lone_table_that_lost_digits_fails_with_the_cause)
{
    static const char *const file = "k.csv";
    scratch_write(file, text_of("Name,Start Time(us),Duration(us)\nAdd,1.73641E+15,2.5\n"));
    struct read_input input = {scratch_folder(), ".", &file, 1, scratch_path("scratch")};
    struct capture *capture;
    struct error error;
    cr_assert_not(read_capture(&input, &capture, &error));
    cr_assert_str_eq(error.code, "lost_digits");
    cr_assert(strstr(error.message, "k.csv: Line 2") && strstr(error.message, "spreadsheet"));
}

Test(tables, memory_tables_are_read_in_bytes)
{
    static const char *const files[] = {"a.csv", "b.csv", "c.csv"};
    scratch_write(files[0],
                  text_of("Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),"
                          "Device Type\nPTA,1.5,954.3701171875,,NPU:6\n"));
    scratch_write(files[1], text_of("Component,Timestamp(us),Total Reserved(KB),Device\n"
                                    "HCCL,2,0.5,NPU:6\n"));
    scratch_write(files[2], text_of("Name,Size(KB),Allocation Time(us),Release Time(us)\n"
                                    "aten::empty,18816.5,3,\n"));
    struct capture *capture = read_files(files, COUNT_OF(files));
    cr_assert_eq(capture->summary.source, SOURCE_SUMMARY);
    cr_assert_eq(capture->summary.device, 6);
    cr_assert_eq(capture->memory_records.items[0].allocated_bytes, 1000729600);
    cr_assert_eq(capture->memory_records.items[0].reserved_bytes, NO_VALUE);
    cr_assert_eq(capture->module_memory.items[0].reserved_bytes, 512);
    cr_assert_eq(capture->allocations.items[0].size_bytes, 19268096);
    cr_assert_eq(capture->allocations.items[0].release_ns, NO_VALUE);
    capture_free(capture);
}

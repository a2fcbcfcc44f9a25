/* The databases that the vendor's parser leaves. */
#include <sqlite3.h>

#include "collector.h"

TestSuite(parsed, .init = collector_start);

static void add_database(const char *path, const char *sql)
{
    sqlite3 *database;
    sqlite3_open(":memory:", &database);
    cr_assert_eq(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK, "%s",
                 sqlite3_errmsg(database));
    sqlite3_int64 size;
    unsigned char *bytes = sqlite3_serialize(database, "main", &size, 0);
    buffer_add(collector_file(path), bytes, (size_t)size);
    sqlite3_free(bytes);
    sqlite3_close(database);
}

static struct capture *read_sqlite(void)
{
    const struct read_input *input = collector_finish();
    struct capture *capture = capture_new();
    struct error error;
    cr_assert(prof_has_sqlite(input));
    assert_ok(prof_read_sqlite(input, capture, &error), error);
    prof_add_details(input, capture);
    return capture;
}

Test(parsed, collectives_need_only_their_database_and_start_info)
{
    struct buffer start = {0};
    buffer_add_text(&start, buffer_text(collector_file("device_0/start_info.0")));
    static const char *const names[] = {"info.json", "start_info", "end_info", "host_start.log"};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        char path[64];
        snprintf(path, sizeof path, i % 2 ? "host/%s" : "device_0/%s.0", names[i / 2]);
        collector_remove(path);
    }
    *collector_file("device_0/start_info.0") = start;
    add_database("device_0/sqlite/hccl_single_device.db",
                 "CREATE TABLE HCCLTaskSingleDevice(op_name, hccl_name, timestamp, duration,"
                 " is_master, plane_id, iteration, remote_rank);"
                 "INSERT INTO HCCLTaskSingleDevice VALUES"
                 " ('warm', 'Memcpy', 6999999000, 10, 1, 0, 0, 1),"
                 " ('op', 'Memcpy', 7000000100, 10.25, 1, 0, 0, NULL),"
                 " ('op', 'Memcpy', '7000000200', 20.5, 1, 0, 1, 1);"
                 "CREATE TABLE KfcTask(timestamp, duration, op_name, is_master);"
                 "INSERT INTO KfcTask VALUES (7000000500, 5, 'side', 0)");
    struct capture *capture = read_sqlite();
    cr_assert_str_eq(describe(capture, ROLE_COLLECTIVE), "op 100+121");
    cr_assert_eq(capture->collectives.count, 2);
    cr_assert_eq(capture->collectives.items[0].exact_duration_ns, 120.5);
    cr_assert_eq(capture->collectives.items[1].start_ns, NO_VALUE);
    cr_assert(capture->collective_tasks.items[0].dst_is_null);
    cr_assert(capture->collective_tasks.items[1].is_other_iteration);
    cr_assert_eq(warning_count(capture->store, WARNING_KILLED_RUN), 0);
    capture_free(capture);
}

static void add_task_databases(void)
{
    add_database("host/sqlite/api_event.db",
                 "CREATE TABLE ApiData(struct_type, level, thread_id, start, end, connection_id);"
                 "INSERT INTO ApiData VALUES ('launch', 'node', 77, 900000010, 900000020, 5)");
    add_database("host/sqlite/ge_info.db",
                 "CREATE TABLE TaskInfo(op_name, device_id, stream_id, task_id, batch_id,"
                 " context_id, thread_id, timestamp, block_dim, input_shapes);"
                 "INSERT INTO TaskInfo VALUES"
                 " ('mixed', 0, 1, 0, 0, 4294967295, 77, 900000015, 4, '\"2,3\"')");
    add_database("device_0/sqlite/ascend_task.db",
                 "CREATE TABLE AscendTask(stream_id, task_id, batch_id, context_id, start_time,"
                 " duration, host_task_type, connection_id);"
                 "INSERT INTO AscendTask VALUES"
                 " (1, 0, 0, 4294967295, 7000000900, 500, 'KERNEL_MIX_AIC', -1),"
                 " (1, 0, 0, 0, 7000001000.75, 99.5, 'KERNEL_MIX_AIC', -1),"
                 " (1, 1, 0, 4294967295, -1, -1, 'EVENT_RECORD', -1)");
}

Test(parsed, a_kernel_with_no_connection_id_is_bound_by_time)
{
    add_task_databases();
    add_database("device_0/sqlite/metric_summary.db",
                 "CREATE TABLE MetricSummary(task_id, stream_id, subtask_id, aic_total_cycles,"
                 " aic_mac_ratio_extra, aiv_total_cycles, aiv_vec_ratio);"
                 "INSERT INTO MetricSummary VALUES (0, 1, 0, 800, 0.25, 0, 0)");
    struct capture *capture = read_sqlite();
    cr_assert_str_eq(describe(capture, ROLE_KERNEL), "mixed 1000+100<100");
    cr_assert_str_eq(capture_string(capture, capture->kernels.items[0].input_shapes), "2,3");
    cr_assert_eq(warning_count(capture->store, WARNING_HOST_ONLY_TASK), 1);
    cr_assert_eq(capture->kernel_metrics.count, 3);
    cr_assert_str_eq(capture_string(capture, capture->kernel_metrics.items[1].name),
                     "aic_mac_ratio");
    capture_free(capture);
}

Test(parsed, a_damaged_database_yields_to_raw_records_or_else_is_a_warning)
{
    add_task_databases();
    memset(collector_file("host/sqlite/ge_info.db")->data, 'x', 100);
    struct capture *capture = read_sqlite();
    cr_assert_str_eq(describe(capture, ROLE_TASK), "KERNEL_MIX_AIC 1000+100");
    cr_assert_eq(warning_count(capture->store, WARNING_DAMAGED_FILE), 1);
    capture_free(capture);

    add_kernel_launch("mixed", 100, 1, 0);
    capture = capture_new();
    struct error error;
    cr_assert_not(prof_read_sqlite(collector_finish(), capture, &error));
    cr_assert_str_eq(error.code, "damaged_file");
    capture_free(capture);
}

#include "npuscope/read/recognise.h"

#include <fnmatch.h>

#include "db/unified.h"
#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"
#include "npuscope/read/database.h"
#include "npuscope/read/trace.h"
#include "tables/tables.h"

enum {
    HEAD_BYTES = 4096,
    TIME_DIGITS = 14
};

/* The first pattern that matches decides. */
static const struct {
    const char *pattern;
    enum file_kind kind;
} names[] = {
    {"._*", FILE_HOUSEKEEPING},
    {".DS_Store", FILE_HOUSEKEEPING},
    {"Thumbs.db", FILE_HOUSEKEEPING},
    {"desktop.ini", FILE_HOUSEKEEPING},
    {"README.txt", FILE_HOUSEKEEPING},
    {"*.done", FILE_HOUSEKEEPING},
    {"*.complete", FILE_HOUSEKEEPING},
    {"*.log", FILE_HOUSEKEEPING},
    {"*.db-shm", FILE_HOUSEKEEPING},
    {"*.db-wal", FILE_HOUSEKEEPING},
    {"*.db-journal", FILE_HOUSEKEEPING},
    {"*mindstudio_insight_data*.db", FILE_HOUSEKEEPING},
    {"prof_rule_*.json", FILE_HOUSEKEEPING},
    {"msprof_tx_*", FILE_REDUNDANT},
    {"task_time_*", FILE_REDUNDANT},
    {"communication_statistic*.csv", FILE_REDUNDANT},
    {"cluster_communication*", FILE_CLUSTER_RESULT},
    {"cluster_step_trace_time.csv", FILE_CLUSTER_RESULT},
    {"cluster_analysis.db", FILE_CLUSTER_RESULT},
    {"communication_group.json", FILE_CLUSTER_RESULT},
    {"*.xls", FILE_WORKBOOK},
    {"*.xlsx", FILE_WORKBOOK},
    {"profiler_info.json", FILE_PROFILER_INFO},
    {"profiler_info_*.json", FILE_PROFILER_INFO},
    {"profiler_metadata.json", FILE_PROFILER_METADATA},
    {"ascend_*_profiler*.db", FILE_DATABASE},
    {"msprof_[0-9]*.db", FILE_DATABASE},
    {"trace_view.json", FILE_TRACE},
    {"trace_view.json.gz", FILE_TRACE},
    {"msprof_[0-9]*.json", FILE_TRACE},
    {"msprof_[0-9]*.json.gz", FILE_TRACE},
    {"msprof_slice_*.json", FILE_TRACE},
    {"msprof_slice_*.json.gz", FILE_TRACE},
    {"*.pt.trace.json", FILE_TRACE},
    {"*.pt.trace.json.gz", FILE_TRACE},
    {"communication.json", FILE_COMMUNICATION},
    {"communication_matrix.json", FILE_COMMUNICATION_MATRIX},
    {"analysis.db", FILE_ANALYSIS_DATABASE},
    {"communication_analyzer.db", FILE_ANALYSIS_DATABASE},
    {"kernel_details.csv", FILE_KERNEL_TABLE},
    {"op_summary_*.csv", FILE_KERNEL_TABLE},
    {"operator_details.csv", FILE_OPERATOR_TABLE},
    {"op_statistic*.csv", FILE_KERNEL_STATISTICS},
    {"api_statistic*.csv", FILE_CALL_STATISTICS},
    {"memory_record*.csv", FILE_MEMORY_RECORDS},
    {"operator_memory*.csv", FILE_ALLOCATIONS},
    {"npu_module_mem*.csv", FILE_MODULE_MEMORY},
    {"step_trace_time.csv", FILE_STEP_TABLE},
};

static const struct {
    const char *start;
    enum file_kind kind;
} signatures[] = {
    {"\x89PNG", FILE_IMAGE},
    {"\xFF\xD8\xFF", FILE_IMAGE},
    {"GIF8", FILE_IMAGE},
    {"7z\xBC\xAF", FILE_UNSUPPORTED_ARCHIVE},
    {"Rar!", FILE_UNSUPPORTED_ARCHIVE},
};

/* Keys near the start of a JSON file that is no trace. */
static const struct {
    const char *key;
    enum file_kind kind;
} json_keys[] = {
    {"\"Communication Time Info\"", FILE_COMMUNICATION},
    {"\"Transport Type\"", FILE_COMMUNICATION_MATRIX},
    {"\"common_config\"", FILE_PROFILER_INFO},
    {"\"parallel_group_info\"", FILE_PROFILER_METADATA},
    {"\"ENV_VARIABLES\"", FILE_PROFILER_METADATA},
};

enum file_kind recognise_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (fnmatch(names[i].pattern, name, FNM_CASEFOLD) == 0) {
            return names[i].kind;
        }
    }
    return FILE_UNKNOWN;
}

static enum file_kind recognise_database(const struct read_input *input, const char *file)
{
    struct database *database;
    struct error error;
    if (!database_open(input, file, NULL, &database, &error)) {
        return FILE_DATABASE; /* Its reader reports the damage. */
    }
    enum file_kind kind = FILE_UNKNOWN;
    if (database_has_table(database, "CommAnalyzerTime") ||
        database_has_table(database, "StepTraceTime")) {
        kind = FILE_ANALYSIS_DATABASE;
    }
    if (unified_recognise(database) || (kind == FILE_UNKNOWN && database_is_damaged(database))) {
        kind = FILE_DATABASE;
    }
    database_close(database);
    return kind;
}

static enum file_kind recognise_content(const char *path, struct text head)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (text_starts_with(head, signatures[i].start)) {
            return signatures[i].kind;
        }
    }
    if (trace_recognise(path)) {
        return FILE_TRACE;
    }
    for (size_t i = 0; i < COUNT_OF(json_keys); i++) {
        if (text_contains(head, "{") && text_contains(head, json_keys[i].key)) {
            return json_keys[i].kind;
        }
    }
    return tables_recognise(path);
}

enum file_kind recognise_file(const struct read_input *input, const char *file)
{
    enum file_kind kind = recognise_name(path_name(file));
    if (kind != FILE_UNKNOWN && kind != FILE_DATABASE && kind != FILE_ANALYSIS_DATABASE) {
        return kind;
    }
    char *path = path_join(input->root, file);
    char bytes[HEAD_BYTES];
    struct text head = {bytes, stream_peek_file(path, bytes, sizeof bytes)};
    kind = head.size == 0                           ? FILE_EMPTY
           : kind != FILE_UNKNOWN                   ? kind
           : text_starts_with(head, DATABASE_MAGIC) ? recognise_database(input, file)
                                                    : recognise_content(path, head);
    free(path);
    return kind;
}

bool recognise_msprof_part(struct text name)
{
    uint64_t device;
    return text_is(name, "host") ||
           (text_starts_with(name, "device_") &&
            number_parse_unsigned(text_skip(name, strlen("device_")), &device));
}

/* Takes a trailing _<digits> off `stem`, and returns how many digits it had. */
static size_t take_number(struct text *stem, uint64_t *value)
{
    const char *mark = stem->size ? memrchr(stem->data, '_', stem->size) : NULL;
    struct text digits = text_skip(*stem, mark ? (size_t)(mark + 1 - stem->data) : stem->size);
    if (!number_parse_unsigned(digits, value)) {
        return 0;
    }
    stem->size -= digits.size + 1;
    return digits.size;
}

struct export_name recognise_export_name(const char *path)
{
    const char *name = path_name(path);
    struct export_name parsed = {{name, strcspn(name, ".")}, 0, NO_INDEX, NO_INDEX};
    struct text stem = parsed.stem;
    uint64_t number;
    if (take_number(&stem, &number) == TIME_DIGITS) {
        parsed.time = (int64_t)number;
        parsed.stem = stem;
    }
    stem = parsed.stem;
    size_t numbers = 0;
    while (take_number(&stem, &number) > 0) {
        numbers++;
    }
    if (numbers == 1 && text_ends_with(stem, "_slice") && number < NO_INDEX) {
        parsed.part = (uint32_t)number;
        parsed.stem = (struct text){stem.data, stem.size - strlen("_slice")};
    } else if (numbers >= 2 && parsed.time == 0 && number < NO_INDEX &&
               recognise_name(name) != FILE_UNKNOWN) {
        parsed.device = (uint32_t)number;
        parsed.stem = stem;
    }
    return parsed;
}

#include "npuscope/model/input_file.h"

const char *const file_kind_names[FILE_KIND_COUNT] = {
    [FILE_DATABASE] = "database",
    [FILE_TRACE] = "trace",
    [FILE_PROF_SQLITE] = "prof_sqlite",
    [FILE_PROF_RAW] = "prof_raw",
    [FILE_KERNEL_TABLE] = "kernel_table",
    [FILE_OPERATOR_TABLE] = "operator_table",
    [FILE_KERNEL_STATISTICS] = "kernel_statistics",
    [FILE_CALL_STATISTICS] = "call_statistics",
    [FILE_MEMORY_RECORDS] = "memory_records",
    [FILE_ALLOCATIONS] = "allocations",
    [FILE_MODULE_MEMORY] = "module_memory",
    [FILE_STEP_TABLE] = "step_table",
    [FILE_COMMUNICATION] = "communication",
    [FILE_COMMUNICATION_MATRIX] = "communication_matrix",
    [FILE_ANALYSIS_DATABASE] = "analysis_database",
    [FILE_CACHE_TABLE] = "cache_table",
    [FILE_PROFILER_INFO] = "profiler_info",
    [FILE_PROFILER_METADATA] = "profiler_metadata",
    [FILE_PROF_DESCRIPTION] = "prof_description",
    [FILE_ARTIFACT] = "artifact",
    [FILE_FRAMEWORK_RAW] = "framework_raw",
    [FILE_CLUSTER_RESULT] = "cluster_result",
    [FILE_REDUNDANT] = "redundant",
    [FILE_HOUSEKEEPING] = "housekeeping",
    [FILE_ARCHIVE] = "archive",
    [FILE_UNSUPPORTED_ARCHIVE] = "unsupported_archive",
    [FILE_WORKBOOK] = "workbook",
    [FILE_IMAGE] = "image",
    [FILE_EMPTY] = "empty",
    [FILE_UNKNOWN] = "unknown",
};

const char *const file_kind_descriptions[FILE_KIND_COUNT] = {
    [FILE_DATABASE] = "a unified profiler database",
    [FILE_TRACE] = "a trace",
    [FILE_PROF_SQLITE] = "parsed msprof records",
    [FILE_PROF_RAW] = "raw msprof records",
    [FILE_KERNEL_TABLE] = "a kernel table",
    [FILE_OPERATOR_TABLE] = "an operator table",
    [FILE_KERNEL_STATISTICS] = "kernel statistics",
    [FILE_CALL_STATISTICS] = "CANN call statistics",
    [FILE_MEMORY_RECORDS] = "a table of memory totals",
    [FILE_ALLOCATIONS] = "a table of allocations",
    [FILE_MODULE_MEMORY] = "a table of memory by CANN module",
    [FILE_STEP_TABLE] = "a table of step times",
    [FILE_COMMUNICATION] = "the vendor's communication results",
    [FILE_COMMUNICATION_MATRIX] = "the vendor's link matrix",
    [FILE_ANALYSIS_DATABASE] = "the vendor's analysis database",
    [FILE_CACHE_TABLE] = "a table of L2 cache rates",
    [FILE_PROFILER_INFO] = "the profiler's settings",
    [FILE_PROFILER_METADATA] = "the profiler's metadata",
    [FILE_PROF_DESCRIPTION] = "an msprof description file",
    [FILE_ARTIFACT] = "part of a kernel or graph dump",
    [FILE_FRAMEWORK_RAW] = "raw framework data, which only torch_npu can export",
    [FILE_CLUSTER_RESULT] =
        "a result of msprof-analyze, which is computed from the ranks' own folders",
    [FILE_REDUNDANT] = "an export that repeats part of the timeline",
    [FILE_HOUSEKEEPING] = "a log, marker or cache",
    [FILE_ARCHIVE] = "an archive that was not unpacked",
    [FILE_UNSUPPORTED_ARCHIVE] = "a 7z or RAR archive: pack it as tar or zip",
    [FILE_WORKBOOK] = "a spreadsheet workbook: upload the CSV file that it came from",
    [FILE_IMAGE] = "an image",
    [FILE_EMPTY] = "an empty file",
    [FILE_UNKNOWN] = "not a profiler's file",
};

const char *const file_use_names[FILE_USE_COUNT] = {
    [USE_TIMELINE] = "timeline",     [USE_DETAIL] = "detail",       [USE_SUPERSEDED] = "superseded",
    [USE_UNREADABLE] = "unreadable", [USE_AMBIGUOUS] = "ambiguous", [USE_IGNORED] = "ignored",
};

static const struct column columns[] = {
    COLUMN(struct input_file, path, COLUMN_STRING, "In the upload."),
    COLUMN_NAMED(struct input_file, kind, file_kind_names, "What it was recognised as."),
    COLUMN_NAMED(struct input_file, use, file_use_names,
                 "A superseded file repeats a better or newer one. An ambiguous one lies beside "
                 "several captures."),
};

const struct table input_file_table =
    TABLE("input_file", struct input_file, columns, "InputFile", "An uploaded file.");

void input_file_add(struct store *store, const char *path, enum file_kind kind, enum file_use use)
{
    struct input_file row;
    memset(&row, 0, sizeof row); /* The padding is stored too. */
    row.path = store_intern_string(store, path);
    row.kind = kind;
    row.use = use;
    store_append(store, &input_file_table, &row);
}

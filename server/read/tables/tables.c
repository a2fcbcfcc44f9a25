#include "tables.h"

#include "npuscope/model/warning.h"

enum {
    MAX_SIGNATURE = 3
};

/* The first kind whose columns are all there decides. */
static const struct {
    enum file_kind kind;
    const char *columns[MAX_SIGNATURE];
} signatures[] = {
    {FILE_KERNEL_TABLE,
     {"Name|Op Name", "Start Time(us)|Task Start Time(us)", "Duration(us)|Task Duration(us)"}},
    {FILE_OPERATOR_TABLE, {"Name", "Host Self Duration(us)", "Host Total Duration(us)"}},
    {FILE_KERNEL_STATISTICS, {"OP Type", "Core Type", "Total Time(us)"}},
    {FILE_CALL_STATISTICS, {"API Name", "Time(us)", "Count"}},
    {FILE_MEMORY_RECORDS,
     {"Component", "Timestamp(us)", "Total Allocated(MB)|Total Allocated(KB)"}},
    {FILE_MODULE_MEMORY, {"Component", "Timestamp(us)", "Total Reserved(MB)|Total Reserved(KB)"}},
    {FILE_ALLOCATIONS, {"Name", "Size(KB)", "Allocation Time(us)"}},
    {FILE_STEP_TABLE, {"Step", "Computing", "Free"}},
    {FILE_CACHE_TABLE, {"Task Id", "Hit Rate", "Victim Rate"}},
};

enum file_kind tables_recognise(const char *path)
{
    const char *columns[COUNT_OF(signatures) * MAX_SIGNATURE];
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        columns[i] = signatures[i / MAX_SIGNATURE].columns[i % MAX_SIGNATURE];
    }
    struct csv_reader *csv;
    struct error error;
    if (!csv_open(path, columns, COUNT_OF(columns), &csv, &error)) {
        return FILE_UNKNOWN;
    }
    enum file_kind kind = FILE_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(signatures) && kind == FILE_UNKNOWN; i++) {
        size_t found = 0;
        while (found < MAX_SIGNATURE && csv_has_column(csv, i * MAX_SIGNATURE + found)) {
            found++;
        }
        kind = found == MAX_SIGNATURE ? signatures[i].kind : FILE_UNKNOWN;
    }
    csv_close(csv);
    return kind;
}

static bool has_required_columns(const struct csv_reader *csv, const struct table_form *form,
                                 const char *file, struct store *warnings)
{
    for (size_t i = 0; i < form->required_count; i++) {
        if (!csv_has_column(csv, i)) {
            warning_add(warnings, WARNING_DAMAGED_FILE, 1, file, NO_VALUE,
                        "The table was left out: it has no column \"%.*s\".",
                        (int)strcspn(form->columns[i], "|"), form->columns[i]);
            return false;
        }
    }
    return true;
}

bool tables_scan(const struct read_input *input, struct capture *capture,
                 const struct table_form *form, void *context)
{
    bool took_any = false;
    for (size_t i = 0; i < input->file_count; i++) {
        const char *file = input->files[i];
        struct csv_reader *csv =
            csv_file_open(input, file, form->columns, form->column_count, capture->store);
        if (!csv) {
            continue;
        }
        if (has_required_columns(csv, form, file, capture->store)) {
            if (form->start_file) {
                form->start_file(csv, context);
            }
            while (csv_next_row(csv)) {
                took_any |= form->take_row(csv, context);
            }
        }
        csv_file_close(csv, file, capture->store);
    }
    return took_any;
}

uint32_t tables_string(struct capture *capture, const struct csv_reader *csv, size_t column)
{
    return store_intern(capture->store, csv_text(csv, column));
}

uint32_t tables_device(const struct csv_reader *csv, size_t column)
{
    struct text text = csv_text(csv, column);
    int64_t device;
    text = text_skip(text, text_starts_with(text, "NPU:") ? strlen("NPU:") : 0);
    return number_parse_scaled(text, 0, &device) && device >= 0 && device < NO_INDEX
               ? (uint32_t)device
               : NO_INDEX;
}

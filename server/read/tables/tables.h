/* tables.h - the CSV tables that add detail to a capture, or stand in for its timeline. */
#ifndef NPUSCOPE_READ_TABLES_H
#define NPUSCOPE_READ_TABLES_H

#include "npuscope/model/input_file.h"
#include "npuscope/read/csv_file.h"

/* By its header. FILE_UNKNOWN if it is no table of ours. */
enum file_kind tables_recognise(const char *path);

/* Each reads all of `input->files` as the parts of one table, and returns whether it took a row.
 * Faults become warnings. */

/* Completes the kernels of the timeline. Without any, it makes them, and the collectives too. */
bool tables_read_kernels(const struct read_input *input, struct capture *capture);
bool tables_read_cache_rates(const struct read_input *input, struct capture *capture);

/* These leave alone what the timeline's source has given already. */
bool tables_read_memory_records(const struct read_input *input, struct capture *capture);
bool tables_read_module_memory(const struct read_input *input, struct capture *capture);
bool tables_read_allocations(const struct read_input *input, struct capture *capture);
bool tables_read_operators(const struct read_input *input, struct capture *capture);

bool tables_read_kernel_statistics(const struct read_input *input, struct capture *capture);
bool tables_read_call_statistics(const struct read_input *input, struct capture *capture);

/* For the readers above. */
struct table_form {
    const char *const *columns;
    size_t column_count;
    size_t required_count; /* The first columns, without which the file is left out. */
    void (*start_file)(struct csv_reader *csv, void *context); /* May be NULL. */
    bool (*take_row)(struct csv_reader *csv, void *context);
};

bool tables_scan(const struct read_input *input, struct capture *capture,
                 const struct table_form *form, void *context);

uint32_t tables_string(struct capture *capture, const struct csv_reader *csv, size_t column);

/* From `3` or `NPU:3`. NO_INDEX for anything else, such as `host`. */
uint32_t tables_device(const struct csv_reader *csv, size_t column);

#endif

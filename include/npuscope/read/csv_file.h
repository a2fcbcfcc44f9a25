/* csv_file.h - a CSV file of a capture, whose faults become the capture's warnings. */
#ifndef NPUSCOPE_READ_CSV_FILE_H
#define NPUSCOPE_READ_CSV_FILE_H

#include "npuscope/base/csv_reader.h"
#include "npuscope/model/warning.h"
#include "npuscope/read/read.h"

/* As csv_open(), for `file` below `input->root`. On failure it warns and returns NULL. */
struct csv_reader *csv_file_open(const struct read_input *input, const char *file,
                                 const char *const *columns, size_t column_count,
                                 struct store *warnings);

/* Warns of the reader's problems and closes it. */
void csv_file_close(struct csv_reader *csv, const char *file, struct store *warnings);

enum warning_code csv_file_warning(enum csv_problem_kind kind);

#endif

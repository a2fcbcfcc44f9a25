/* profiler_files.h - what profiler_info.json and profiler_metadata.json say of a capture. */
#ifndef NPUSCOPE_READ_PROFILER_FILES_H
#define NPUSCOPE_READ_PROFILER_FILES_H

#include "npuscope/base/json_tree.h"
#include "npuscope/read/read.h"

/* Each reads the first of `input->files`. A file that cannot be read gives a warning and false.
 * The rank of the first replaces any other; that of the second only fills a gap. */
bool profiler_read_info(const struct read_input *input, struct capture *capture);
bool profiler_read_metadata(const struct read_input *input, struct capture *capture);

/* One key of the metadata, which a unified database holds too. */
void profiler_add_metadata(struct capture *capture, struct text key, const struct json_node *value);

/* The number in profiler_info_<rank>.json or ascend_pytorch_profiler_<rank>.db, or NO_INDEX. */
uint32_t profiler_rank_of_name(const char *path);

#endif

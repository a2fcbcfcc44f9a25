/* read.h - turns the files of one capture into the model, whatever their form. */
#ifndef NPUSCOPE_READ_READ_H
#define NPUSCOPE_READ_READ_H

#include "npuscope/model/capture.h"

struct read_input {
    const char *root;         /* The upload's folder on disk. It is never written to. */
    const char *path;         /* The capture's folder below `root`, or its file if loose. */
    const char *const *files; /* Below `root`: the paths that messages show. */
    size_t file_count;
    const char *scratch;    /* A folder for private copies. */
    size_t max_event_bytes; /* Of one JSON event. */
};

enum {
    DEFAULT_MAX_EVENT_BYTES = 64 << 20
};

/* Properties beyond those of capture.h, by which two runs can be told apart. */
#define PROPERTY_HOST_NAME "host_name"
#define PROPERTY_SCHEMA_VERSION "schema_version"
#define PROPERTY_TORCH_NPU_VERSION "torch_npu_version"
#define PROPERTY_CANN_VERSION "cann_version"
#define PROPERTY_ENVIRONMENT "environment" /* A JSON object. */

/* Takes the best timeline source that can be read, and adds the detail of the other files. The
 * capture's store lists what became of each file (input_file.h). */
MUST_CHECK bool read_capture(const struct read_input *input, struct capture **capture,
                             struct error *error);

#endif

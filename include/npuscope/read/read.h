/* read.h - turns the files of one capture into the model, whatever their form. */
#ifndef NPUSCOPE_READ_READ_H
#define NPUSCOPE_READ_READ_H

#include "npuscope/model/capture.h"

/* Of one JSON event of a trace. */
struct event_limits {
    size_t max_bytes;
    int max_depth;
};

enum {
    DEFAULT_MAX_EVENT_BYTES = 64 << 20,
    DEFAULT_MAX_JSON_DEPTH = 256
};
#define DEFAULT_EVENT_LIMITS                                                                       \
    ((struct event_limits){DEFAULT_MAX_EVENT_BYTES, DEFAULT_MAX_JSON_DEPTH})

struct read_input {
    const char *root;         /* The upload's folder on disk. It is never written to. */
    const char *path;         /* The capture's folder below `root`, or its file if loose. */
    const char *const *files; /* Below `root`: the paths that messages show. */
    size_t file_count;
    const char *scratch;              /* A folder for private copies. */
    struct event_limits event_limits; /* Zeros stand for the defaults. */
};

/* Properties beyond those of capture.h, by which two runs can be told apart. */
#define PROPERTY_HOST_NAME "host_name"
#define PROPERTY_SCHEMA_VERSION "schema_version"
#define PROPERTY_TORCH_NPU_VERSION "torch_npu_version"
#define PROPERTY_CANN_VERSION "cann_version"
/* Arguments of the profiler that a trace shows to have been on. Each is "true", or not set. */
#define PROPERTY_WITH_STACK "with_stack"
#define PROPERTY_RECORD_SHAPES "record_shapes"
#define PROPERTY_PROFILE_MEMORY "profile_memory"

/* The profilers keep these properties, and a list of steps, only in databases and raw folders. An
 * extract has them under a key of its own in profiler_metadata.json. The list ends with NULL. */
#define EXTRACT_METADATA_KEY "npuscope"
extern const char *const extract_properties[];

/* Takes the best timeline source that can be read, and adds the detail of the other files. The
 * capture's store lists what became of each file (input_file.h). */
MUST_CHECK bool read_capture(const struct read_input *input, struct capture **capture,
                             struct error *error);

#endif

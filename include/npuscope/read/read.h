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

/* Takes the best timeline source that can be read, and adds the detail of the other files. */
MUST_CHECK bool read_capture(const struct read_input *input, struct capture **capture,
                             struct error *error);

#endif

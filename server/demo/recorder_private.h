/* recorder_private.h - the files of a recorder, for the code that writes events and rows. */
#ifndef NPUSCOPE_DEMO_RECORDER_PRIVATE_H
#define NPUSCOPE_DEMO_RECORDER_PRIVATE_H

#include "recorder.h"

enum output {
    OUTPUT_TRACE,
    OUTPUT_KERNELS,
    OUTPUT_MEMORY,
    OUTPUT_BLOCKS,
    OUTPUT_COUNT
};

struct output_file {
    char *path;
    int descriptor;
    struct buffer pending;
};

struct recorder {
    struct output_file files[OUTPUT_COUNT];
    struct json_writer trace;
    int64_t os_pid;
    uint32_t device;
    uint32_t graph;
    bool marks_steps;
    int64_t clock_offset_ns;
    int64_t last_kernel_end_ns;
    bool is_layer_named[LAYER_COUNT];
    bool has_failed;
    struct error failure;
};

/* Where to add the next event or row. What has gathered there may be written out first. */
struct buffer *recorder_output(struct recorder *recorder, enum output which);

#endif

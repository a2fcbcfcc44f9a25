/* args.h - reads the args of slices, which are kept as JSON text in zstd blocks. */
#ifndef NPUSCOPE_MODEL_ARGS_H
#define NPUSCOPE_MODEL_ARGS_H

#include "npuscope/model/capture.h"

/* Holds one unpacked block, so reading in order of id is cheap; a jump costs about 30 us.
 * One per thread: struct args_reader reader = {.capture = capture}; */
struct args_reader {
    const struct capture *capture;
    struct buffer block;
    uint32_t first_slice;
    uint32_t end_slice;
    uint32_t next_slice;
    size_t next_offset;
    void *zstd;
};

/* A JSON object, or empty. Valid until the next call. It works while the capture is built
 * too, but then on one thread only. */
struct text args_read(struct args_reader *reader, uint32_t slice);

void args_reader_free(struct args_reader *reader);

#endif

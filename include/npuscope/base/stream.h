/* stream.h - reads a file that may be plain, gzip or zstd, told apart by content.
 *
 * Large uploaded text files are kept compressed, so every reader opens its input through here. */
#ifndef NPUSCOPE_BASE_STREAM_H
#define NPUSCOPE_BASE_STREAM_H

#include <stdint.h>

#include "npuscope/base/buffer.h"
#include "npuscope/base/error.h"

struct stream;

/* Why a stream stopped giving bytes. All that could be decoded was delivered first. */
enum stream_end {
    STREAM_OPEN,
    STREAM_COMPLETE,
    STREAM_TRUNCATED, /* The compressed data stops in the middle. */
    STREAM_CORRUPT,   /* It cannot be decoded further, or its checksum is wrong. */
    STREAM_IO_ERROR,
};

MUST_CHECK bool stream_open(const char *path, struct stream **stream, struct error *error);

/* For a writer: until it closes `descriptor`, streams wait for more at the end of its file. This is
 * how a worker follows an upload as it arrives. False if the file system has no locks. */
MUST_CHECK bool stream_mark_growing(int descriptor);

bool stream_is_growing(const char *path);

/* Between these two, in this process, a compressed file ends as if cut once it has given more than
 * `max_bytes`. The second returns whether one did. No stream may be open during either. */
void stream_start_limit(int64_t max_bytes);
bool stream_end_limit(void);

/* Fills `data`; returns less than `size` only at the end. */
size_t stream_read(struct stream *stream, void *data, size_t size);

/* The same, but stops once it has `least`. With room to spare, small zstd frames need no copy. */
size_t stream_read_at_least(struct stream *stream, void *data, size_t least, size_t size);

enum stream_end stream_end(const struct stream *stream);

/* After the end: fails with `truncated`, `damaged_file` or `io_error` unless it was complete. */
MUST_CHECK bool stream_check(const struct stream *stream, struct error *error);

bool stream_is_compressed(const struct stream *stream);

/* The share of the file consumed, from 0 to 1. */
double stream_progress(const struct stream *stream);

void stream_close(struct stream *stream);

/* Appends the whole file to `content`. Fails as stream_check() does, or with `too_large` past
 * `max_bytes`; what was read stays in `content` either way. The message does not name the file. */
MUST_CHECK bool stream_read_file(const char *path, size_t max_bytes, struct buffer *content,
                                 struct error *error);

/* Reads up to `size` leading bytes, to recognise a file. Returns 0 if it cannot be read. */
size_t stream_peek_file(const char *path, void *data, size_t size);

#endif

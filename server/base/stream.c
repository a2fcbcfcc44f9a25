/* ISA-L inflates 2.6 times as fast as zlib, and checks each member's checksum. */
#include "npuscope/base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "npuscope/base/file.h"
#include "npuscope/base/memory.h"

enum {
    INPUT_BYTES = 128 << 10,
    FIRST_READ_BYTES = 4 << 10, /* Most opens only look at the start of a file. */
    MAGIC_BYTES = 4,
    FOLLOW_PAUSE_US = 2000
};

#define ZSTD_MAGIC "\x28\xB5\x2F\xFD"

struct stream {
    int descriptor;
    uint64_t file_offset;
    int64_t given_bytes;
    enum stream_end end;
    int error_number;
    struct inflate_state *gzip;
    ZSTD_DCtx *zstd;
    bool inside_frame;
    size_t input_at;
    size_t input_size;
    unsigned char *input;
};

static int64_t max_given_bytes = INT64_MAX;
static atomic_bool was_limit_passed;

void stream_start_limit(int64_t max_bytes)
{
    max_given_bytes = max_bytes;
}

bool stream_end_limit(void)
{
    max_given_bytes = INT64_MAX;
    return atomic_exchange(&was_limit_passed, false);
}

/* The mark of a growing file is a lock on one byte that no file reaches, so that the lock of any
 * other program is not taken for it. */
static struct flock growth_lock(short type)
{
    return (struct flock){
        .l_type = type, .l_whence = SEEK_SET, .l_start = INT64_MAX - 1, .l_len = 1};
}

bool stream_mark_growing(int descriptor)
{
    struct flock lock = growth_lock(F_WRLCK);
    return fcntl(descriptor, F_OFD_SETLK, &lock) == 0;
}

static bool is_growing(int descriptor)
{
    const struct flock mark = growth_lock(F_RDLCK);
    struct flock held = mark;
    return fcntl(descriptor, F_OFD_GETLK, &held) == 0 && held.l_type == F_WRLCK &&
           held.l_start == mark.l_start;
}

bool stream_is_growing(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    bool grows = is_growing(descriptor);
    close(descriptor);
    return grows;
}

static size_t read_file(struct stream *stream, void *data, size_t size)
{
    ssize_t got;
    for (bool may_grow = true;;) {
        got = read(stream->descriptor, data, size);
        if (got == 0 && may_grow) {
            /* Read again either way: the writer may have added its last bytes and left. */
            may_grow = is_growing(stream->descriptor);
            if (may_grow) {
                usleep(FOLLOW_PAUSE_US);
            }
        } else if (got >= 0 || errno != EINTR) {
            break;
        }
    }
    if (got < 0) {
        stream->error_number = errno;
        return 0;
    }
    stream->file_offset += (uint64_t)got;
    return (size_t)got;
}

/* False at the end of the file. */
static bool have_input(struct stream *stream)
{
    if (stream->input_at == stream->input_size) {
        stream->input_at = 0;
        stream->input_size =
            read_file(stream, stream->input, stream->file_offset ? INPUT_BYTES : FIRST_READ_BYTES);
    }
    return stream->input_at < stream->input_size;
}

static void reach_end(struct stream *stream)
{
    stream->end = stream->error_number   ? STREAM_IO_ERROR
                  : stream->inside_frame ? STREAM_TRUNCATED
                                         : STREAM_COMPLETE;
}

static size_t read_plain(struct stream *stream, char *data, size_t size)
{
    size_t held = stream->input_size - stream->input_at;
    if (held > 0) {
        size = held < size ? held : size;
        memcpy(data, stream->input + stream->input_at, size);
        stream->input_at += size;
        return size;
    }
    size = read_file(stream, data, size);
    if (size == 0) {
        reach_end(stream);
    }
    return size;
}

static size_t read_gzip(struct stream *stream, char *data, size_t size)
{
    struct inflate_state *gzip = stream->gzip;
    bool more = have_input(stream);
    if (more && !stream->inside_frame) {
        if (stream->input[stream->input_at] == 0) { /* Tape tools pad with zeros. */
            stream->input_at++;
            return 0;
        }
        isal_inflate_reset(gzip);
        gzip->crc_flag = ISAL_GZIP;
        stream->inside_frame = true;
    }
    size_t produced = 0;
    if (stream->inside_frame) {
        gzip->next_in = stream->input + stream->input_at;
        gzip->avail_in = (uint32_t)(stream->input_size - stream->input_at);
        gzip->next_out = (uint8_t *)data;
        gzip->avail_out = size < INT32_MAX ? (uint32_t)size : INT32_MAX;
        if (isal_inflate(gzip) < 0) {
            stream->end = STREAM_CORRUPT;
        }
        stream->input_at = stream->input_size - gzip->avail_in;
        stream->inside_frame = gzip->block_state != ISAL_BLOCK_FINISH;
        produced = (size_t)(gzip->next_out - (uint8_t *)data);
    }
    if (!more && produced == 0 && stream->end == STREAM_OPEN) {
        reach_end(stream);
    }
    return produced;
}

static size_t read_zstd(struct stream *stream, char *data, size_t size)
{
    bool more = have_input(stream);
    ZSTD_inBuffer in = {stream->input, stream->input_size, stream->input_at};
    ZSTD_outBuffer out = {data, size, 0};
    if (more || stream->inside_frame) {
        size_t wanted = ZSTD_decompressStream(stream->zstd, &out, &in);
        if (ZSTD_getErrorCode(wanted) == ZSTD_error_memory_allocation) {
            memory_exhausted();
        }
        if (ZSTD_isError(wanted)) {
            stream->end = STREAM_CORRUPT;
        }
        stream->input_at = in.pos;
        stream->inside_frame = wanted != 0;
    }
    if (!more && out.pos == 0 && stream->end == STREAM_OPEN) {
        reach_end(stream);
    }
    return out.pos;
}

static bool is_zstd(const unsigned char *magic)
{
    bool skippable = (magic[0] & 0xF0) == 0x50 && memcmp(magic + 1, "\x2A\x4D\x18", 3) == 0;
    return skippable || memcmp(magic, ZSTD_MAGIC, MAGIC_BYTES) == 0;
}

bool stream_open(const char *path, struct stream **stream, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return FAIL_ERRNO(error, "cannot open %s", path_name(path));
    }
    struct stream *opened = memory_new(1, sizeof *opened);
    opened->descriptor = descriptor;
    opened->input = malloc(INPUT_BYTES);
    if (!opened->input) {
        memory_exhausted();
    }
    if (have_input(opened) && opened->input_size >= MAGIC_BYTES) {
        if (memcmp(opened->input, "\x1F\x8B\x08", 3) == 0) {
            opened->gzip = memory_new(1, sizeof *opened->gzip);
            isal_inflate_init(opened->gzip);
        } else if (is_zstd(opened->input)) {
            opened->zstd = ZSTD_createDCtx();
            if (!opened->zstd) {
                memory_exhausted();
            }
            /* For `zstd --long`. Not after a skippable frame, as in a spool: the server reads
             * those. */
            if (memcmp(opened->input, ZSTD_MAGIC, MAGIC_BYTES) == 0) {
                ZSTD_DCtx_setParameter(opened->zstd, ZSTD_d_windowLogMax,
                                       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
            }
        }
    }
    *stream = opened;
    return true;
}

size_t stream_read(struct stream *stream, void *data, size_t size)
{
    return stream_read_at_least(stream, data, size, size);
}

size_t stream_read_at_least(struct stream *stream, void *data, size_t least, size_t size)
{
    size_t (*read_some)(struct stream *, char *, size_t) = stream->gzip   ? read_gzip
                                                           : stream->zstd ? read_zstd
                                                                          : read_plain;
    size_t done = 0;
    while (done < least && stream->end == STREAM_OPEN) {
        done += read_some(stream, (char *)data + done, size - done);
    }
    stream->given_bytes += (int64_t)done;
    if (stream->given_bytes > max_given_bytes && stream_is_compressed(stream)) {
        stream->end = STREAM_TRUNCATED;
        was_limit_passed = true;
    }
    return done;
}

enum stream_end stream_end(const struct stream *stream)
{
    return stream->end;
}

bool stream_check(const struct stream *stream, struct error *error)
{
    const char *format = stream->gzip ? "gzip" : "zstd";
    switch (stream->end) {
    case STREAM_TRUNCATED:
        return FAIL(error, "truncated", "the %s data ends early; copy the file again", format);
    case STREAM_CORRUPT:
        return FAIL(error, "damaged_file", "the %s data is corrupt; copy the file again", format);
    case STREAM_IO_ERROR:
        errno = stream->error_number;
        return FAIL_ERRNO(error, "cannot read the file");
    default:
        return true;
    }
}

bool stream_is_compressed(const struct stream *stream)
{
    return stream->gzip || stream->zstd;
}

double stream_progress(const struct stream *stream)
{
    struct stat status;
    return fstat(stream->descriptor, &status) == 0 && stream->file_offset < (uint64_t)status.st_size
               ? (double)stream->file_offset / (double)status.st_size
               : 1;
}

void stream_close(struct stream *stream)
{
    if (stream) {
        close(stream->descriptor);
        free(stream->input);
        free(stream->gzip);
        ZSTD_freeDCtx(stream->zstd);
        free(stream);
    }
}

bool stream_read_file(const char *path, size_t max_bytes, struct buffer *content,
                      struct error *error)
{
    struct stream *stream;
    if (!stream_open(path, &stream, error)) {
        return false;
    }
    size_t total = 0;
    while (stream->end == STREAM_OPEN && total <= max_bytes) {
        size_t got = stream_read(stream, buffer_room(content, INPUT_BYTES), INPUT_BYTES);
        content->size += got;
        total += got;
    }
    bool whole = total > max_bytes ? FAIL(error, "too_large",
                                          "the file is over the limit of %zu bytes", max_bytes)
                                   : stream_check(stream, error);
    stream_close(stream);
    return whole;
}

size_t stream_peek_file(const char *path, void *data, size_t size)
{
    struct stream *stream;
    struct error ignored;
    if (!stream_open(path, &stream, &ignored)) {
        return 0;
    }
    size = stream_read(stream, data, size);
    stream_close(stream);
    return size;
}

#include "npuscope/base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "npuscope/base/buffer.h"
#include "npuscope/base/file.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"
#include "npuscope/base/stream.h"
#include "npuscope/base/thread.h"

enum {
    HEAD_BYTES = 64 << 10, /* A smaller file is not worth compressing. */
    PIECE_BYTES = 256 << 10,
    /* On a trace, whole frames at level 1 are a seventh smaller than one stream at level -1, and a
     * little quicker. Larger ones gain nothing. */
    LEAST_FRAME_BYTES = 128 << 10,
    FRAME_BYTES = 256 << 10,
    LEVEL = 1,
    /* Traces repeat long stretches, so these two make them both smaller and quicker to pack. */
    MIN_MATCH_BYTES = 7,
    HASH_LOG = 12,
    JOB_BYTES = 2 << 20,
    MIN_HEAP_BYTES = 256 << 20, /* The stacks and buffers of the helpers take a quarter of that. */
    MAX_HELPERS = 4             /* No more can be fed by one inflater. */
};

/* A zstd skippable frame: its magic number, its size, and our name. */
static const char marker[] = "\x5E\x2A\x4D\x18\x08\0\0\0npuscope";

/* Compressed already, or opened by path. */
static const struct text kept_as_is[] = {
    {"\x1F\x8B", 2},         /* gzip */
    {"\x28\xB5\x2F\xFD", 4}, /* zstd */
    {"\xFD\x37zXZ", 5},      /* xz */
    {"BZh", 3},              /* bzip2 */
    {"PK", 2},               /* zip */
    {"SQLite format 3", 15}, /* A database */
    {"\x37\x7F\x06", 3},     /* Its write-ahead log */
};

struct spool {
    int descriptor;
    char *shown_path;
    struct spool_mark mark;
    int64_t sent_to_disk_bytes;
    bool is_decided;
    int helpers;        /* With any, the file is one frame. */
    struct buffer held; /* Until there is enough for a frame, or for the choice. */
    struct buffer packed;
    ZSTD_CCtx *zstd;
};

bool spool_resume(const char *path, const char *shown_path, struct spool_mark mark,
                  struct spool **spool, struct error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return FAIL_ERRNO(error, "cannot create %s", shown_path);
    }
    /* ext4 flushes a file on close once it has been truncated, so leave a new one alone. */
    if (lseek(descriptor, 0, SEEK_END) != mark.stored_bytes &&
        ftruncate(descriptor, mark.stored_bytes) != 0) {
        error_set_errno(error, "cannot write %s", shown_path);
        close(descriptor);
        return false;
    }
    *spool = memory_new(1, sizeof **spool);
    **spool = (struct spool){.descriptor = descriptor,
                             .shown_path = memory_copy_string(shown_path),
                             .mark = mark,
                             .sent_to_disk_bytes = mark.stored_bytes,
                             .is_decided = mark.size_bytes > 0};
    return true;
}

bool spool_create(const char *path, const char *shown_path, struct spool **spool,
                  struct error *error)
{
    return spool_resume(path, shown_path, (struct spool_mark){0}, spool, error);
}

bool spool_hold(struct spool *spool)
{
    return stream_mark_growing(spool->descriptor);
}

void spool_use_cores(struct spool *spool)
{
    size_t cores = thread_core_count();
    struct rlimit heap;
    bool has_room = getrlimit(RLIMIT_DATA, &heap) == 0 && heap.rlim_cur >= MIN_HEAP_BYTES;
    spool->helpers = cores > 1 && has_room ? (int)number_min((int64_t)cores, MAX_HELPERS) : 0;
}

static bool store_bytes(struct spool *spool, const void *data, size_t size, struct error *error)
{
    if (!file_write_all(spool->descriptor, data, size, spool->shown_path, error)) {
        return false;
    }
    spool->mark.stored_bytes += (int64_t)size;
    file_write_back(spool->descriptor, &spool->sent_to_disk_bytes, spool->mark.stored_bytes);
    return true;
}

static ZSTD_CCtx *new_packer(int helpers)
{
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (!zstd) {
        memory_exhausted();
    }
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, MIN_MATCH_BYTES);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, HASH_LOG);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_nbWorkers, helpers);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_jobSize, JOB_BYTES);
    return zstd;
}

static bool store_packed(struct spool *spool, struct text content, ZSTD_EndDirective directive,
                         struct error *error)
{
    spool->zstd = spool->zstd ? spool->zstd : new_packer(spool->helpers);
    size_t room = ZSTD_COMPRESSBOUND(FRAME_BYTES);
    ZSTD_inBuffer in = {content.data, content.size, 0};
    size_t unwritten;
    do {
        ZSTD_outBuffer out = {buffer_room(&spool->packed, room), room, 0};
        unwritten = ZSTD_compressStream2(spool->zstd, &out, &in, directive);
        if (ZSTD_isError(unwritten)) {
            memory_exhausted(); /* Nothing else can go wrong with valid parameters. */
        }
        if (!store_bytes(spool, out.dst, out.pos, error)) {
            return false;
        }
    } while (in.pos < in.size || (directive == ZSTD_e_end && unwritten > 0));
    return true;
}

static bool is_worth_packing(struct text head)
{
    if (head.size < HEAD_BYTES || memcmp(head.data + 1, marker + 1, 3) == 0) {
        return false; /* The second is zstd that opens with a skippable frame. */
    }
    for (size_t i = 0; i < COUNT_OF(kept_as_is); i++) {
        if (memcmp(head.data, kept_as_is[i].data, kept_as_is[i].size) == 0) {
            return false;
        }
    }
    return true;
}

static bool store(struct spool *spool, struct text content, struct error *error)
{
    bool stored = true;
    if (!spool->is_decided) {
        spool->is_decided = true;
        spool->mark.is_packed = is_worth_packing(content);
        stored = !spool->mark.is_packed || store_bytes(spool, marker, sizeof marker - 1, error);
    }
    if (!spool->mark.is_packed) {
        return store_bytes(spool, content.data, content.size, error);
    }
    for (; stored && content.size > 0; content = text_skip(content, FRAME_BYTES)) {
        size_t size = content.size < FRAME_BYTES ? content.size : FRAME_BYTES;
        stored = store_packed(spool, (struct text){content.data, size},
                              spool->helpers ? ZSTD_e_continue : ZSTD_e_end, error);
    }
    return stored;
}

static bool store_held(struct spool *spool, struct error *error)
{
    bool stored = store(spool, buffer_text(&spool->held), error);
    spool->held.size = 0;
    return stored;
}

bool spool_write(struct spool *spool, const void *data, size_t size, struct error *error)
{
    spool->mark.size_bytes += (int64_t)size;
    bool is_plain = spool->is_decided && !spool->mark.is_packed;
    if (is_plain || (spool->held.size == 0 && size >= LEAST_FRAME_BYTES)) {
        return store(spool, (struct text){data, size}, error);
    }
    buffer_add(&spool->held, data, size);
    return spool->held.size < LEAST_FRAME_BYTES || store_held(spool, error);
}

bool spool_finish(struct spool *spool, struct spool_mark *mark, struct error *error)
{
    spool->helpers = spool->is_decided ? spool->helpers : 0; /* One frame holds it all. */
    bool finished =
        store_held(spool, error) &&
        (!spool->helpers || !spool->zstd || store_packed(spool, text_of(""), ZSTD_e_end, error));
    if (mark) {
        *mark = spool->mark;
    }
    return finished;
}

void spool_free(struct spool *spool)
{
    if (spool) {
        close(spool->descriptor);
        ZSTD_freeCCtx(spool->zstd);
        buffer_free(&spool->held);
        buffer_free(&spool->packed);
        free(spool->shown_path);
        free(spool);
    }
}

bool spool_is_packed(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    char head[sizeof marker - 1];
    bool is_packed = read(descriptor, head, sizeof head) == sizeof head &&
                     memcmp(head, marker, sizeof head) == 0;
    close(descriptor);
    return is_packed;
}

typedef void (*piece_taker)(void *context, const void *data, size_t size);

static bool replay_packed(const char *path, char *piece, piece_taker take, void *context,
                          struct error *error)
{
    struct stream *stream;
    if (!stream_open(path, &stream, error)) {
        return false;
    }
    for (size_t size; (size = stream_read(stream, piece, PIECE_BYTES)) > 0;) {
        take(context, piece, size);
    }
    bool whole = stream_check(stream, error);
    stream_close(stream);
    return whole;
}

static bool replay_plain(const char *path, char *piece, piece_taker take, void *context,
                         struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return FAIL_ERRNO(error, "cannot open %s", path_name(path));
    }
    ssize_t size;
    while ((size = read(descriptor, piece, PIECE_BYTES)) > 0 || (size < 0 && errno == EINTR)) {
        if (size > 0) {
            take(context, piece, (size_t)size);
        }
    }
    bool whole = size == 0 || FAIL_ERRNO(error, "cannot read %s", path_name(path));
    close(descriptor);
    return whole;
}

bool spool_replay(const char *path, bool is_packed, piece_taker take, void *context,
                  struct error *error)
{
    char *piece = memory_new(PIECE_BYTES, 1);
    bool whole = (is_packed ? replay_packed : replay_plain)(path, piece, take, context, error);
    free(piece);
    return whole;
}

static void count_bytes(void *total, const void *data, size_t size)
{
    (void)data;
    *(int64_t *)total += (int64_t)size;
}

int64_t spool_original_bytes(const char *path)
{
    if (!spool_is_packed(path)) {
        struct stat status;
        return stat(path, &status) == 0 ? status.st_size : -1;
    }
    int64_t size_bytes = 0;
    struct error ignored;
    return spool_replay(path, true, count_bytes, &size_bytes, &ignored) ? size_bytes : -1;
}

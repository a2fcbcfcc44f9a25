#include "zstd_body.h"

#include <zstd.h>

enum {
    MAX_WINDOW_LOG = 23, /* 8 MiB, the most that HTTP allows (RFC 9659). */
    OUT_BYTES = 128 << 10
};

struct decoder {
    body_taker take;
    void *context;
    ZSTD_DCtx *zstd; /* NULL for a plain body. */
    char *out;
    bool is_in_frame;
};

bool zstd_body_is_encoded(const struct request *request)
{
    return text_is_any_case(text_of(request_header(request, "Content-Encoding")), "zstd");
}

static bool decode(void *context, struct text piece, struct error *error)
{
    struct decoder *decoder = context;
    if (!decoder->zstd) {
        return decoder->take(decoder->context, piece, error);
    }
    ZSTD_inBuffer in = {piece.data, piece.size, 0};
    for (bool may_hold_more = false; in.pos < in.size || may_hold_more;) {
        ZSTD_outBuffer out = {decoder->out, OUT_BYTES, 0};
        size_t wanted = ZSTD_decompressStream(decoder->zstd, &out, &in);
        if (ZSTD_isError(wanted)) {
            return FAIL(error, "bad_body",
                        "the body is not zstd with a window of at most 8 MiB: %s",
                        ZSTD_getErrorName(wanted));
        }
        if (out.pos > 0 &&
            !decoder->take(decoder->context, (struct text){decoder->out, out.pos}, error)) {
            return false;
        }
        decoder->is_in_frame = wanted != 0;
        may_hold_more = decoder->is_in_frame && out.pos == out.size;
    }
    return true;
}

static void release_zstd(void *zstd)
{
    ZSTD_freeDCtx(zstd);
}

void zstd_body_stream(struct request *request, body_taker take, void *context)
{
    struct decoder *decoder = arena_new(request_arena(request), 1, sizeof *decoder);
    *decoder = (struct decoder){take, context};
    if (zstd_body_is_encoded(request)) {
        decoder->zstd = ZSTD_createDCtx();
        if (!decoder->zstd) {
            memory_exhausted();
        }
        ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
        decoder->out = arena_new(request_arena(request), OUT_BYTES, 1);
        request_defer(request, release_zstd, decoder->zstd);
    }
    request_stream_body(request, decode, decoder);
}

bool zstd_body_finish(const struct request *request, void **context, struct error *error)
{
    const struct decoder *decoder = request_body_context(request);
    *context = decoder->context;
    return !decoder->is_in_frame ||
           FAIL(error, "bad_body", "the body ends in the middle of a zstd frame");
}

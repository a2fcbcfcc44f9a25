#include "npuscope/base/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include "npuscope/base/memory.h"

enum {
    SAMPLE_BYTES = 16 << 10,
    PIVOT_UNITS = 1024,
    MAX_GROWTH = 3,     /* One invalid byte becomes the three of U+FFFD. */
    MAX_HELD_BYTES = 16 /* What the converter may hold back of a character that a block cut. */
};

/* Those that ICU chooses from, the likelier first. A table is mostly ASCII, so left a free choice
 * it would take a few Chinese names for Latin-1. It gives any bytes 10 as UTF-16, and a mark 100.
 */
static const struct {
    const char *name;
    int32_t least_confidence;
} charsets[] = {{"UTF-8"}, {"GB18030"}, {"UTF-16LE", 100}, {"UTF-16BE", 100}};

struct decoder {
    UConverter *from;
    UConverter *to;
    UChar pivot[PIVOT_UNITS];
    UChar *pivot_start;
    UChar *pivot_end;
};

/* With these arguments, ICU fails only when it cannot allocate. */
static void require(UErrorCode status)
{
    if (U_FAILURE(status)) {
        memory_exhausted();
    }
}

static const char *charset_of(struct text sample)
{
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    int32_t count = 0;
    ucsdet_setText(detector, sample.data,
                   sample.size < SAMPLE_BYTES ? (int32_t)sample.size : SAMPLE_BYTES, &status);
    const UCharsetMatch **matches = ucsdet_detectAll(detector, &count, &status);
    size_t best = 0;
    int32_t best_confidence = 0;
    for (size_t i = 0; i < COUNT_OF(charsets); i++) {
        for (int32_t k = 0; k < count; k++) {
            int32_t confidence = ucsdet_getConfidence(matches[k], &status);
            if (confidence > best_confidence && confidence >= charsets[i].least_confidence &&
                strcmp(ucsdet_getName(matches[k], &status), charsets[i].name) == 0) {
                best = i;
                best_confidence = confidence;
            }
        }
    }
    ucsdet_close(detector);
    require(status == U_INVALID_CHAR_FOUND ? U_ZERO_ERROR : status); /* That means no match. */
    return charsets[best].name;
}

static struct decoder *decoder_new(struct text sample)
{
    UErrorCode status = U_ZERO_ERROR;
    struct decoder *decoder = memory_new(1, sizeof *decoder);
    decoder->from = ucnv_open(charset_of(sample), &status);
    decoder->to = ucnv_open("UTF-8", &status);
    decoder->pivot_start = decoder->pivot_end = decoder->pivot;
    require(status);
    return decoder;
}

/* Replaces the bytes of `text` from `start` on by their UTF-8. */
static void decode(struct decoder *decoder, struct buffer *text, size_t start, bool is_last)
{
    UErrorCode status = U_ZERO_ERROR;
    size_t room = MAX_GROWTH * (text->size - start + MAX_HELD_BYTES);
    char *decoded = buffer_room(text, room);
    char *end = decoded;
    const char *from = text->data + start;
    ucnv_convertEx(decoder->to, decoder->from, &end, decoded + room, &from, decoded, decoder->pivot,
                   &decoder->pivot_start, &decoder->pivot_end, decoder->pivot + PIVOT_UNITS, false,
                   is_last, &status);
    require(status);
    memmove(text->data + start, decoded, (size_t)(end - decoded));
    text->size = start + (size_t)(end - decoded);
}

/* ASCII needs no decoding and says nothing of the encoding, so the sample starts after it. */
static size_t skip_ascii(const struct buffer *text, size_t at)
{
    for (uint64_t word; at + sizeof word <= text->size; at += sizeof word) {
        memcpy(&word, text->data + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080)) {
            break;
        }
    }
    while (at < text->size && (unsigned char)text->data[at] < 0x80) {
        at++;
    }
    return at;
}

void encoding_add(struct buffer *out, struct text bytes)
{
    size_t start = out->size;
    buffer_add_text(out, bytes);
    start = skip_ascii(out, start);
    if (start < out->size) {
        struct text_reader reader = {decoder_new(text_skip(buffer_text(out), start))};
        decode(reader.decoder, out, start, true);
        text_reader_free(&reader);
    }
}

static void add_bytes(struct stream *stream, size_t size, struct buffer *out)
{
    size_t got = stream_read(stream, buffer_room(out, size), size);
    out->size += got;
}

void text_reader_add(struct text_reader *reader, struct stream *stream, size_t size,
                     struct buffer *out)
{
    size_t start = out->size;
    add_bytes(stream, size, out);
    if (!reader->decoder) {
        start = skip_ascii(out, start);
        if (start == out->size) {
            return;
        }
        add_bytes(stream, SAMPLE_BYTES, out);
        reader->decoder = decoder_new(text_skip(buffer_text(out), start));
    }
    decode(reader->decoder, out, start, stream_end(stream) != STREAM_OPEN);
}

void text_reader_free(struct text_reader *reader)
{
    if (reader->decoder) {
        ucnv_close(reader->decoder->from);
        ucnv_close(reader->decoder->to);
        free(reader->decoder);
    }
    *reader = (struct text_reader){0};
}

/* raw_marks.c - the user's marks and ranges on the host (msproftx). */
#include "decoder.h"

enum {
    STYLE_MSTX = 1,
    MESSAGE_OFFSET = 100
};

static struct text message_of(const uint8_t *record)
{
    const char *message = (const char *)record + MESSAGE_OFFSET;
    return (struct text){message, strnlen(message, ADDITIONAL_RECORD_BYTES - MESSAGE_OFFSET)};
}

static struct host_mark decode_mark(struct decoder *decoder, const uint8_t *record,
                                    struct text message)
{
    return (struct host_mark){
        .start = record_u64(record, 64),
        .end = record_u64(record, 72),
        .mark_id = NO_VALUE,
        .thread = record_u32(record, 40),
        .message = store_intern(decoder->store, message),
        .event_type = names_intern(decoder->store, NAMES_MARK_TYPE, record_u32(record, 48)),
        .category = record_u32(record, 44),
        .payload_type = (int32_t)record_u32(record, 52),
        .payload = (int64_t)record_u64(record, 56),
        .message_type = (int32_t)record_u32(record, 96)};
}

static void visit_mark(const uint8_t *record, void *context)
{
    struct decoder *decoder = context;
    if (record_u16(record, 24) != STYLE_MSTX) {
        array_add(&decoder->profile->host_marks, decode_mark(decoder, record, message_of(record)));
        return;
    }
    struct mark_piece piece = {.mark_id = record_u64(record, 80), .number = record_u16(record, 26)};
    memcpy(piece.record, record, sizeof piece.record);
    array_add(&decoder->mark_pieces, piece);
}

static int order_pieces(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct mark_piece *x = a;
    const struct mark_piece *y = b;
    return x->mark_id != y->mark_id ? COMPARE(x->mark_id, y->mark_id)
                                    : COMPARE(x->number, y->number);
}

void decoder_read_marks(struct decoder *decoder)
{
    decoder_read_host(decoder, "additional.msproftx", ADDITIONAL_RECORD_BYTES, visit_mark);
    struct mark_piece *pieces = decoder->mark_pieces.items;
    size_t count = decoder->mark_pieces.count;
    sort_items(pieces, count, sizeof *pieces, order_pieces, NULL);

    /* A long message comes in pieces, of which the first has the rest of the mark. */
    struct buffer *message = &decoder->scratch;
    for (size_t next = 0; next < count;) {
        const struct mark_piece *first = &pieces[next];
        for (message->size = 0; next < count && pieces[next].mark_id == first->mark_id; next++) {
            buffer_add_text(message, message_of(pieces[next].record));
        }
        struct host_mark mark = decode_mark(decoder, first->record, buffer_text(message));
        mark.mark_id = (int64_t)(first->mark_id & INT64_MAX);
        mark.domain = dictionary_hash(&decoder->dictionary, record_u64(first->record, 88));
        array_add(&decoder->profile->host_marks, mark);
    }
    array_free(&decoder->mark_pieces);
}

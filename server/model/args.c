#include "npuscope/model/args.h"

#include <zstd.h>

#include "capture_private.h"

enum {
    BLOCK_BYTES = 128 << 10,
    COMPRESSION_LEVEL = -1
};

void args_flush(struct capture *capture)
{
    struct builder *builder = capture->builder;
    struct buffer *plain = &builder->open_args;
    if (plain->size == 0) {
        return;
    }
    if (!builder->zstd && !(builder->zstd = ZSTD_createCCtx())) {
        memory_exhausted();
    }
    size_t room = ZSTD_compressBound(plain->size);
    array_reserve(&capture->args_bytes, capture->args_bytes.count + room);
    size_t size =
        ZSTD_compressCCtx(builder->zstd, capture->args_bytes.items + capture->args_bytes.count,
                          room, plain->data, plain->size, COMPRESSION_LEVEL);
    if (ZSTD_isError(size)) {
        memory_exhausted(); /* With room for the worst case, nothing else can fail. */
    }
    capture->args_bytes.count += size;
    builder->first_open_slice = (uint32_t)capture->slices.count;
    array_add(&capture->args_blocks,
              (struct args_block){capture->args_bytes.count, builder->first_open_slice,
                                  (uint32_t)plain->size});
    plain->size = 0;
}

void args_append(struct capture *capture, struct text args)
{
    struct buffer *plain = &capture->builder->open_args;
    uint32_t size = (uint32_t)args.size;
    buffer_add(plain, &size, sizeof size);
    buffer_add(plain, args.data, size);
    if (plain->size >= BLOCK_BYTES) {
        args_flush(capture);
    }
}

static void unpack_block(struct args_reader *reader, uint32_t slice)
{
    const struct capture *capture = reader->capture;
    const struct args_block *blocks = capture->args_blocks.items;
    size_t low = 0;
    for (size_t high = capture->args_blocks.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (blocks[middle].end_slice <= slice) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    uint64_t offset = low ? blocks[low - 1].end_offset : 0;
    size_t size = blocks[low].plain_size;
    if ((!reader->zstd && !(reader->zstd = ZSTD_createDCtx())) ||
        ZSTD_decompressDCtx(reader->zstd, buffer_room(&reader->block, size), size,
                            capture->args_bytes.items + offset,
                            blocks[low].end_offset - offset) != size) {
        memory_exhausted(); /* We wrote the block, and its store has a checksum. */
    }
    reader->block.size = size;
    reader->first_slice = low ? blocks[low - 1].end_slice : 0;
    reader->end_slice = blocks[low].end_slice;
}

static void load_block(struct args_reader *reader, uint32_t slice)
{
    const struct builder *builder = reader->capture->builder;
    reader->block.size = 0;
    if (builder && slice >= builder->first_open_slice) {
        buffer_add_text(&reader->block, buffer_text(&builder->open_args));
        reader->first_slice = builder->first_open_slice;
        reader->end_slice = (uint32_t)reader->capture->slices.count;
    } else {
        unpack_block(reader, slice);
    }
    reader->next_slice = reader->end_slice;
}

struct text args_read(struct args_reader *reader, uint32_t slice)
{
    if (slice < reader->first_slice || slice >= reader->end_slice) {
        load_block(reader, slice);
    }
    if (slice < reader->next_slice) {
        reader->next_slice = reader->first_slice;
        reader->next_offset = 0;
    }
    for (;;) {
        uint32_t size;
        const char *at = reader->block.data + reader->next_offset;
        memcpy(&size, at, sizeof size);
        reader->next_offset += sizeof size + size;
        if (reader->next_slice++ == slice) {
            return (struct text){at + sizeof size, size};
        }
    }
}

void args_reader_free(struct args_reader *reader)
{
    buffer_free(&reader->block);
    ZSTD_freeDCtx(reader->zstd);
    *reader = (struct args_reader){.capture = reader->capture};
}

/* Args are gathered in batches of blocks. A full batch is packed on a thread of its own while the
 * next one fills. */
#include "npuscope/model/args.h"

#include <zstd.h>

#include "capture_private.h"
#include "npuscope/base/thread.h"

enum {
    BLOCK_BYTES = 128 << 10,
    BATCH_BYTES = 2 << 20,
    COMPRESSION_LEVEL = -1
};

struct batch {
    struct buffer plain;
    ARRAY(struct args_block) blocks; /* Their offsets are in `plain`. */
};

struct args_writer {
    uint32_t slice_count;
    bool packs_at_once;
    struct batch open;
    size_t block_start; /* In the open batch. */

    /* These are the packer's while there is one. */
    struct thread *packer;
    struct batch full;
    ZSTD_CCtx *zstd;
    ARRAY(struct args_block) blocks;
    ARRAY(char) bytes;
};

struct args_writer *args_writer_new(void)
{
    return memory_new(1, sizeof(struct args_writer));
}

void args_writer_free(struct args_writer *writer)
{
    thread_join(writer->packer);
    buffer_free(&writer->open.plain);
    array_free(&writer->open.blocks);
    buffer_free(&writer->full.plain);
    array_free(&writer->full.blocks);
    ZSTD_freeCCtx(writer->zstd);
    array_free(&writer->blocks);
    array_free(&writer->bytes);
    free(writer);
}

static void pack_full_batch(void *context)
{
    struct args_writer *writer = context;
    if (!writer->zstd && !(writer->zstd = ZSTD_createCCtx())) {
        memory_exhausted();
    }
    for (size_t i = 0; i < writer->full.blocks.count; i++) {
        struct args_block block = writer->full.blocks.items[i];
        size_t room = ZSTD_compressBound(block.plain_size);
        array_reserve(&writer->bytes, writer->bytes.count + room);
        size_t size =
            ZSTD_compressCCtx(writer->zstd, writer->bytes.items + writer->bytes.count, room,
                              writer->full.plain.data + block.end_offset - block.plain_size,
                              block.plain_size, COMPRESSION_LEVEL);
        if (ZSTD_isError(size)) {
            memory_exhausted(); /* With room for the worst case, nothing else can fail. */
        }
        block.end_offset = writer->bytes.count += size;
        array_add(&writer->blocks, block);
    }
}

static void close_block(struct args_writer *writer)
{
    size_t end = writer->open.plain.size;
    array_add(&writer->open.blocks,
              (struct args_block){end, writer->slice_count, (uint32_t)(end - writer->block_start)});
    writer->block_start = end;
}

static void wait_for_packer(struct args_writer *writer)
{
    thread_join(writer->packer);
    writer->packer = NULL;
}

static void swap_batches(struct args_writer *writer)
{
    struct batch packed = writer->full;
    writer->full = writer->open;
    writer->open = packed;
    writer->open.plain.size = writer->open.blocks.count = writer->block_start = 0;
}

void builder_start_part(struct capture *part)
{
    struct args_writer *writer = part->builder->args;
    writer->packs_at_once = true; /* Its thread is one of many, and the block is still in cache. */
    buffer_room(&writer->open.plain, (size_t)2 * BLOCK_BYTES);
    buffer_room(&writer->full.plain, (size_t)2 * BLOCK_BYTES);
}

void args_append(struct args_writer *writer, struct text args)
{
    struct buffer *plain = &writer->open.plain;
    uint32_t size = (uint32_t)args.size;
    buffer_add(plain, &size, sizeof size);
    buffer_add(plain, args.data, size);
    writer->slice_count++;
    if (plain->size - writer->block_start < BLOCK_BYTES) {
        return;
    }
    close_block(writer);
    if (writer->packs_at_once) {
        args_pack(writer);
    } else if (plain->size >= BATCH_BYTES) {
        wait_for_packer(writer);
        swap_batches(writer);
        writer->packer = thread_start(pack_full_batch, writer);
    }
}

void args_pack(struct args_writer *writer)
{
    wait_for_packer(writer);
    if (writer->open.plain.size > writer->block_start) {
        close_block(writer);
    }
    if (writer->open.blocks.count > 0) {
        swap_batches(writer);
        pack_full_batch(writer);
    }
}

void args_merge(struct args_writer *writer, const struct args_writer *packed)
{
    if (packed->blocks.count == 0) {
        return;
    }
    args_pack(writer);
    for (size_t i = 0; i < packed->blocks.count; i++) {
        struct args_block block = packed->blocks.items[i];
        block.end_offset += writer->bytes.count;
        block.end_slice += writer->slice_count;
        array_add(&writer->blocks, block);
    }
    array_reserve(&writer->bytes, writer->bytes.count + packed->bytes.count);
    memcpy(writer->bytes.items + writer->bytes.count, packed->bytes.items, packed->bytes.count);
    writer->bytes.count += packed->bytes.count;
    writer->slice_count += packed->slice_count;
}

void args_finish(struct args_writer *writer, struct capture *capture)
{
    args_pack(writer);
    buffer_free(&writer->open.plain); /* Memory peaks in the layout, which comes next. */
    buffer_free(&writer->full.plain);
    if (writer->blocks.count > 0) {
        array_adopt(&capture->args_blocks, writer->blocks.items, writer->blocks.count);
        array_adopt(&capture->args_bytes, writer->bytes.items, writer->bytes.count);
        writer->blocks.capacity = writer->bytes.capacity = 0;
    }
}

static void load_block(struct args_reader *reader, uint32_t slice)
{
    const struct capture *capture = reader->capture;
    struct args_writer *writer = capture->builder ? capture->builder->args : NULL;
    if (writer) {
        args_pack(writer);
    }
    const struct args_block *blocks = writer ? writer->blocks.items : capture->args_blocks.items;
    const char *bytes = writer ? writer->bytes.items : capture->args_bytes.items;
    size_t low = 0;
    for (size_t high = (writer ? writer->blocks.count : capture->args_blocks.count) - 1;
         low < high;) {
        size_t middle = low + (high - low) / 2;
        if (blocks[middle].end_slice <= slice) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    uint64_t offset = low ? blocks[low - 1].end_offset : 0;
    size_t size = blocks[low].plain_size;
    reader->block.size = 0;
    if ((!reader->zstd && !(reader->zstd = ZSTD_createDCtx())) ||
        ZSTD_decompressDCtx(reader->zstd, buffer_room(&reader->block, size), size, bytes + offset,
                            blocks[low].end_offset - offset) != size) {
        memory_exhausted(); /* We wrote the block, and its store has a checksum. */
    }
    reader->block.size = size;
    reader->first_slice = low ? blocks[low - 1].end_slice : 0;
    reader->next_slice = reader->end_slice = blocks[low].end_slice;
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

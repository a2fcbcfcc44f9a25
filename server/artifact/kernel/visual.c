#include "visual.h"

#include "bytes.h"
#include "npuscope/base/file.h"
#include "npuscope/model/warning.h"

enum {
    HEADER_BYTES = 12,
    TYPE_AT = 8,
    PADDING_AT = 9,
    SOURCE_PATH_BYTES = 4096 /* Between the header and the payload, and counted in neither. */
};

static bool take_block(struct visual *visual)
{
    struct text rest = text_skip(buffer_text(&visual->bytes), visual->end);
    if (rest.size < HEADER_BYTES) {
        return false;
    }
    uint64_t size = bytes_little_endian(rest.data, 8);
    unsigned type = (unsigned char)rest.data[TYPE_AT];
    size_t padding = (unsigned char)rest.data[PADDING_AT];
    size_t start = HEADER_BYTES + (type == VISUAL_SOURCE ? SOURCE_PATH_BYTES : 0);
    if (start > rest.size || size > rest.size - start || padding > size) {
        return false;
    }
    array_add(&visual->blocks,
              (struct visual_block){visual->end, type, {rest.data + start, size - padding}});
    visual->end += start + size;
    return true;
}

bool visual_load(const struct read_input *input, const char *file, struct store *warnings,
                 struct visual *visual, struct error *error)
{
    if (!dump_read_file(input, file, &visual->bytes, error)) {
        return false;
    }
    while (take_block(visual)) {
    }
    if (warnings) {
        warning_add(warnings, WARNING_TRUNCATED, visual->end < visual->bytes.size, file,
                    (int64_t)visual->end,
                    "A block runs past the end of the file; the blocks before it were read.");
    }
    return true;
}

void visual_free(struct visual *visual)
{
    array_free(&visual->blocks);
    buffer_free(&visual->bytes);
}

const struct visual_block *visual_find(const struct visual *visual, enum visual_type type)
{
    for (size_t i = 0; i < visual->blocks.count; i++) {
        if (visual->blocks.items[i].type == type) {
            return &visual->blocks.items[i];
        }
    }
    return NULL;
}

bool visual_extract(const struct read_input *input, const struct visual_block *block,
                    struct read_input *copy, struct error *error)
{
    static const char *const files[] = {VISUAL_FILE};
    *copy = *input;
    copy->root = input->scratch;
    copy->files = files;
    copy->file_count = 1;
    char *path = path_join(copy->root, files[0]);
    bool written = file_write(path, block->payload, error);
    free(path);
    return written;
}

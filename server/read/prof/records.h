/* records.h - reads the fixed-size records of one stream: the files `<stem>.slice_<k>` joined in
 * order of k. It holds one window of bytes, however long the stream is. */
#ifndef NPUSCOPE_READ_PROF_RECORDS_H
#define NPUSCOPE_READ_PROF_RECORDS_H

#include <endian.h>

#include "folder.h"

struct record_format {
    size_t size;
    size_t magic_offset;
    uint16_t magic;       /* 0 if the records have none. */
    bool magic_is_a_hint; /* It finds where records start, but rejects none. */
};

struct record_source {
    const struct prof_folder *folder;
    const struct side *side;
    struct store *store; /* For warnings. */
};

/* `record` is valid during the call, and is not aligned. */
typedef void (*record_visitor)(const uint8_t *record, void *context);

/* Visits every whole record, and counts the rest in warnings. A missing stream is empty. */
void records_read(const struct record_source *source, const char *stem,
                  const struct record_format *format, record_visitor visit, void *context);

/* Appends a stream of text to `text`. */
void records_read_text(const struct record_source *source, const char *stem, struct buffer *text);

static inline uint16_t record_u16(const uint8_t *record, size_t offset)
{
    uint16_t value;
    memcpy(&value, record + offset, sizeof value);
    return le16toh(value);
}

static inline uint32_t record_u32(const uint8_t *record, size_t offset)
{
    uint32_t value;
    memcpy(&value, record + offset, sizeof value);
    return le32toh(value);
}

static inline uint64_t record_u64(const uint8_t *record, size_t offset)
{
    uint64_t value;
    memcpy(&value, record + offset, sizeof value);
    return le64toh(value);
}

static inline double record_f64(const uint8_t *record, size_t offset)
{
    uint64_t bits = record_u64(record, offset);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif

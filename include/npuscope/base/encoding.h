/* encoding.h - turns bytes into UTF-8, whether a profiler wrote them or Windows did: UTF-8, GB18030
 * (which includes GBK), or UTF-16 with its mark. ICU tells which, and converts. What is invalid
 * becomes U+FFFD. */
#ifndef NPUSCOPE_BASE_ENCODING_H
#define NPUSCOPE_BASE_ENCODING_H

#include "npuscope/base/buffer.h"
#include "npuscope/base/stream.h"

/* Adds a whole text, such as a file's name. */
void encoding_add(struct buffer *out, struct text bytes);

/* Reads a stream in one encoding. A zeroed one is at the start. ASCII costs a glance at each byte.
 */
struct text_reader {
    struct decoder *decoder; /* NULL while all has been ASCII. */
};

/* Adds the text of the next `size` bytes or more. It never ends inside a character. */
void text_reader_add(struct text_reader *reader, struct stream *stream, size_t size,
                     struct buffer *out);
void text_reader_free(struct text_reader *reader);

#endif

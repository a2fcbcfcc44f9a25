/* encoding.h - text that Chinese Windows wrote in its own code page. */
#ifndef NPUSCOPE_BASE_ENCODING_H
#define NPUSCOPE_BASE_ENCODING_H

#include "npuscope/base/buffer.h"

/* Adds `text` as UTF-8: unchanged if it is that already, else decoded as GBK, else with U+FFFD for
 * what is invalid. */
void encoding_add_as_utf8(struct buffer *out, struct text text);

#endif

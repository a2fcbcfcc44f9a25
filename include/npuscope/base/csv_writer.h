/* csv_writer.h - cells of RFC 4180 CSV. The caller writes the commas and line ends. */
#ifndef NPUSCOPE_BASE_CSV_WRITER_H
#define NPUSCOPE_BASE_CSV_WRITER_H

#include "npuscope/base/buffer.h"

/* Quotes where needed. Text that a spreadsheet would run as a formula gets a leading apostrophe,
 * so numbers do not go through here. */
void csv_add_text(struct buffer *out, struct text text);

#endif

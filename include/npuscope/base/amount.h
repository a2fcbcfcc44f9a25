/* amount.h - numbers for people: three significant digits, in a unit that suits the size. */
#ifndef NPUSCOPE_BASE_AMOUNT_H
#define NPUSCOPE_BASE_AMOUNT_H

#include "npuscope/base/buffer.h"

void amount_add_number(struct buffer *out, double value);
void amount_add_duration(struct buffer *out, int64_t ns); /* 4.2 ms */
void amount_add_bytes(struct buffer *out, int64_t bytes); /* 1.5 MiB */
void amount_add_percent(struct buffer *out, double ratio);

#endif

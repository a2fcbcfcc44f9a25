/* progress_bar.h - one line on standard error, which is a terminal, drawn over and over. */
#ifndef NPUSCOPE_CLI_PROGRESS_BAR_H
#define NPUSCOPE_CLI_PROGRESS_BAR_H

#include <stdint.h>

#define BYTES_PER_MIB 1048576.0

void progress_bar_draw(double fraction, const char *caption);

/* The speed is that of `sent_bytes`, which leaves out what had arrived before. */
void progress_bar_draw_transfer(int64_t arrived_bytes, int64_t total_bytes, int64_t sent_bytes,
                                int64_t elapsed_ns);

void progress_bar_clear(void);

#endif

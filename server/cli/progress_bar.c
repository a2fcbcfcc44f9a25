#include "progress_bar.h"

#include <stdio.h>

#include "npuscope/base/buffer.h"
#include "npuscope/base/clock.h"

void progress_bar_draw(double fraction, const char *caption)
{
    static const char full[] = "========================";
    const int width = sizeof full - 1;
    double shown = fraction > 1 ? 1 : (fraction > 0 ? fraction : 0);
    /* The cursor is left at the start, so that a log line takes the bar's place. */
    fprintf(stderr, "[%-*.*s] %3d%%  %s\033[K\r", width, (int)(shown * width), full,
            (int)(shown * 100), caption);
}

void progress_bar_draw_transfer(int64_t arrived_bytes, int64_t total_bytes, int64_t sent_bytes,
                                int64_t elapsed_ns)
{
    struct buffer caption = {0};
    buffer_format(&caption, "%.1f of %.1f MiB", (double)arrived_bytes / BYTES_PER_MIB,
                  (double)total_bytes / BYTES_PER_MIB);
    if (sent_bytes > 0 && elapsed_ns > 0) {
        double rate = (double)sent_bytes * (double)NS_PER_SECOND / (double)elapsed_ns;
        buffer_format(&caption, ", %.1f MiB/s, %.0f s left", rate / BYTES_PER_MIB,
                      (double)(total_bytes - arrived_bytes) / rate);
    }
    progress_bar_draw(total_bytes ? (double)arrived_bytes / (double)total_bytes : 1,
                      buffer_string(&caption));
    buffer_free(&caption);
}

void progress_bar_clear(void)
{
    fputs("\033[K", stderr);
}

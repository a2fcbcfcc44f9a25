/* timeline.h - what to draw of a finished capture. The cost follows the pixels, not the events. */
#ifndef NPUSCOPE_MODEL_TIMELINE_H
#define NPUSCOPE_MODEL_TIMELINE_H

#include "npuscope/model/capture.h"

/* [start_ns, end_ns) on the capture's clock, which is not empty, across `width` pixels. */
struct viewport {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t width;
};

/* The tracks that have something to show, in display order. Release with bulk_free(). */
uint32_t *timeline_shown_tracks(const struct capture *capture, size_t *count);

/* Writes the member `processes`: those tracks, grouped. */
void timeline_write_processes(const struct capture *capture, struct json_writer *json);

/* Writes the members `tracks` and `names`. Times are offsets from the viewport's start. */
void timeline_write_tracks(const struct capture *capture, const struct viewport *viewport,
                           const uint32_t *tracks, size_t track_count, struct json_writer *json);

/* Writes one object: how busy a process is at each pixel, or with NO_INDEX the whole capture. */
void timeline_write_activity(const struct capture *capture, const struct viewport *viewport,
                             uint32_t process, struct json_writer *json);

#endif

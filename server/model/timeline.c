/* A slice that is a pixel wide is drawn as itself. The narrower ones that start in one pixel become
 * one block, which stands for the longest of them. */
#include "npuscope/model/timeline.h"

#include <math.h>

#include "capture_private.h"

enum block_column {
    BLOCK_START,
    BLOCK_DURATION,
    BLOCK_NAME,
    BLOCK_SLICE,
    BLOCK_COUNT,
    BLOCK_BUSY,
    BLOCK_COLUMN_COUNT
};

struct block {
    int64_t values[BLOCK_COLUMN_COUNT];
};

struct point {
    int64_t time_ns;
    double values[3]; /* The last, the lowest and the highest. */
};

enum {
    WRITTEN_BITS = 9
};

/* Where the digits of a counter value already stand in the reply. */
struct written {
    double value;
    size_t offset;
    size_t size;
};

struct painter {
    const struct capture *capture;
    const struct viewport *viewport;
    int64_t pixel_ns;
    ARRAY(struct block) blocks;
    ARRAY(struct point) points;
    struct map name_places;
    ARRAY(uint32_t) names;
    struct written written[1 << WRITTEN_BITS];
};

static struct painter painter_new(const struct capture *capture, const struct viewport *viewport)
{
    int64_t span_ns = viewport->end_ns - viewport->start_ns;
    return (struct painter){capture, viewport, (span_ns - 1) / viewport->width + 1};
}

static void painter_free(struct painter *painter)
{
    array_free(&painter->blocks);
    array_free(&painter->points);
    array_free(&painter->names);
    map_free(&painter->name_places);
}

/* Of items sorted by a leading time, the index after those from `first` that share its pixel. */
static inline size_t pixel_end(const struct painter *painter, const void *items, size_t item_size,
                               size_t first, size_t end)
{
    const char *base = (const char *)items + first * item_size;
    int64_t time_ns = *(const int64_t *)base;
    int64_t left_ns =
        painter->pixel_ns - (time_ns - painter->viewport->start_ns) % painter->pixel_ns;
    int64_t limit_ns = number_add(time_ns, left_ns);
    size_t step = 1;
    while (step < end - first && *(const int64_t *)(base + step * item_size) < limit_ns) {
        step *= 2;
    }
    size_t known = step / 2;
    size_t unknown = (step < end - first ? step : end - first) - known;
    return first + known + sort_count_below(base + known * item_size, unknown, item_size, limit_ns);
}

static void add_block(struct painter *painter, size_t first, size_t end)
{
    const struct capture *capture = painter->capture;
    const struct lane_entry *entries = capture->lane_entries.items;
    int64_t duration_ns = entries[end - 1].start_ns - entries[first].start_ns +
                          lane_entry_duration_ns(capture, &entries[end - 1]);
    struct block block = {{[BLOCK_START] = entries[first].start_ns - painter->viewport->start_ns,
                           [BLOCK_DURATION] = duration_ns,
                           [BLOCK_SLICE] = entries[first].slice,
                           [BLOCK_COUNT] = (int64_t)(end - first),
                           [BLOCK_BUSY] = duration_ns}};
    if (end - first > 1) {
        struct peak peak = peaks_of_entries(capture, first, end);
        block.values[BLOCK_SLICE] = entries[peak.high_at].slice;
        block.values[BLOCK_BUSY] = (int64_t)peak.sum;
    }
    array_add(&painter->blocks, block);
}

static void gather_blocks(struct painter *painter, const struct lane *lane)
{
    const struct capture *capture = painter->capture;
    const struct lane_entry *entries = capture->lane_entries.items;
    size_t first = lane_first_from(capture, lane, painter->viewport->start_ns);
    size_t end = lane_first_from(capture, lane, painter->viewport->end_ns);
    painter->blocks.count = 0;
    if (lane_entry_across(capture, lane, painter->viewport->start_ns)) {
        add_block(painter, first - 1, first);
    }
    while (first < end) {
        size_t next = pixel_end(painter, entries, sizeof *entries, first, end);
        /* Only the last one that starts in a pixel can be wide. */
        next -= next - first > 1 &&
                lane_entry_duration_ns(capture, &entries[next - 1]) >= painter->pixel_ns;
        add_block(painter, first, next);
        first = next;
    }
}

static void name_blocks(struct painter *painter)
{
    struct block *blocks = painter->blocks.items;
    /* In a loop of its own, so that these scattered reads overlap. */
    for (size_t i = 0; i < painter->blocks.count; i++) {
        blocks[i].values[BLOCK_NAME] =
            painter->capture->slices.items[blocks[i].values[BLOCK_SLICE]].name;
    }
    for (size_t i = 0; i < painter->blocks.count; i++) {
        uint32_t name = (uint32_t)blocks[i].values[BLOCK_NAME];
        uint32_t next = (uint32_t)painter->names.count;
        if ((blocks[i].values[BLOCK_NAME] = map_get_or_put(&painter->name_places, name, next)) ==
            next) {
            array_add(&painter->names, name);
        }
    }
}

static void write_rows(struct painter *painter, uint32_t track, struct json_writer *json)
{
    static const char *const keys[BLOCK_COLUMN_COUNT] = {"start_ns", "duration_ns", "name",
                                                         "slice",    "count",       "busy_ns"};
    json_open_array(json, "rows");
    for (uint32_t row = 0; row < painter->capture->tracks.items[track].row_count; row++) {
        gather_blocks(painter, lane_at(painter->capture, track, row));
        if (painter->blocks.count == 0) {
            continue;
        }
        name_blocks(painter);
        json_open_object(json, NULL);
        json_write_index(json, "row", row);
        for (size_t column = 0; column < BLOCK_COLUMN_COUNT; column++) {
            json_open_array(json, keys[column]);
            for (size_t i = 0; i < painter->blocks.count; i++) {
                buffer_add_integer(json->out, painter->blocks.items[i].values[column]);
                buffer_add_char(json->out, ',');
            }
            json->out->size--;
            json_close_array(json);
        }
        json_close_object(json);
    }
    json_close_array(json);
}

static void add_point(struct painter *painter, size_t first, size_t end, bool is_last)
{
    const struct sample *samples = painter->capture->samples.items;
    struct peak peak = peaks_of_samples(painter->capture, first, end);
    /* A value holds until the next point, so a flat stretch needs only its first. */
    if (is_last || painter->points.count == 0 || peak.low != peak.high ||
        peak.low != array_last(&painter->points)->values[0]) {
        array_add(&painter->points,
                  (struct point){samples[first].time_ns - painter->viewport->start_ns,
                                 {samples[end - 1].value, peak.low, peak.high}});
    }
}

static void gather_points(struct painter *painter, const struct track *track)
{
    const struct sample *samples = painter->capture->samples.items;
    const struct sample *own = samples + track->first;
    size_t first = track->first +
                   sort_count_below(own, track->count, sizeof *own, painter->viewport->start_ns);
    size_t end =
        track->first + sort_count_below(own, track->count, sizeof *own, painter->viewport->end_ns);
    painter->points.count = 0;
    if (first > track->first) {
        add_point(painter, first - 1, first, false);
    }
    while (first < end) {
        size_t next = pixel_end(painter, samples, sizeof *samples, first, end);
        add_point(painter, first, next, next == end);
        first = next;
    }
}

/* A point's three values are mostly equal, and counters come back to few levels. Copying the digits
 * from earlier in the reply is several times as fast as finding them again. */
static void write_value(struct painter *painter, double value, struct json_writer *json)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    struct written *written =
        &painter->written[bits * UINT64_C(0x9E3779B97F4A7C15) >> (64 - WRITTEN_BITS)];
    struct buffer *out = json->out;
    json_start_value(json, NULL);
    if (written->size > 0 && written->value == value) {
        char *room = buffer_room(out, written->size);
        memcpy(room, out->data + written->offset, written->size);
        out->size += written->size;
    } else {
        size_t offset = out->size;
        buffer_add_real(out, value);
        *written = (struct written){value, offset, out->size - offset};
    }
}

static void write_points(struct painter *painter, const struct track *track,
                         struct json_writer *json)
{
    static const char *const keys[] = {"value", "min", "max"};
    gather_points(painter, track);
    json_open_array(json, "time_ns");
    for (size_t i = 0; i < painter->points.count; i++) {
        json_write_integer(json, NULL, painter->points.items[i].time_ns);
    }
    json_close_array(json);
    for (size_t column = 0; column < COUNT_OF(keys); column++) {
        json_open_array(json, keys[column]);
        for (size_t i = 0; i < painter->points.count; i++) {
            write_value(painter, painter->points.items[i].values[column], json);
        }
        json_close_array(json);
    }
}

void timeline_write_tracks(const struct capture *capture, const struct viewport *viewport,
                           const uint32_t *tracks, size_t track_count, struct json_writer *json)
{
    struct painter painter = painter_new(capture, viewport);
    json_open_array(json, "tracks");
    for (size_t i = 0; i < track_count; i++) {
        const struct track *track = &capture->tracks.items[tracks[i]];
        json_open_object(json, NULL);
        json_write_index(json, "track", tracks[i]);
        if (track->is_counter) {
            write_points(&painter, track, json);
        } else {
            write_rows(&painter, tracks[i], json);
        }
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "names");
    for (size_t i = 0; i < painter.names.count; i++) {
        json_write_text(json, NULL, capture_text(capture, painter.names.items[i]));
    }
    json_close_array(json);
    painter_free(&painter);
}

/* Raises each of `busiest` to the share of its pixel that the track's top row fills. */
static void measure_track(struct painter *painter, uint32_t track, double *busiest)
{
    const struct viewport *viewport = painter->viewport;
    double pixels_per_ns = viewport->width / (double)(viewport->end_ns - viewport->start_ns);
    double *shares = memory_new(viewport->width, sizeof *shares);
    gather_blocks(painter, lane_at(painter->capture, track, 0));
    for (size_t i = 0; i < painter->blocks.count; i++) {
        const int64_t *block = painter->blocks.items[i].values;
        double left = fmax((double)block[BLOCK_START] * pixels_per_ns, 0);
        double right = fmin((double)(block[BLOCK_START] + block[BLOCK_DURATION]) * pixels_per_ns,
                            viewport->width);
        for (size_t pixel = (size_t)left; block[BLOCK_BUSY] > 0 && (double)pixel < right; pixel++) {
            shares[pixel] += (fmin(right, (double)pixel + 1) - fmax(left, (double)pixel)) *
                             (double)block[BLOCK_BUSY] / (double)block[BLOCK_DURATION];
        }
    }
    for (size_t pixel = 0; pixel < viewport->width; pixel++) {
        busiest[pixel] = fmax(busiest[pixel], shares[pixel]);
    }
    free(shares);
}

static void write_percentages(const double *shares, size_t width, const char *key,
                              struct json_writer *json)
{
    json_open_array(json, key);
    for (size_t pixel = 0; pixel < width; pixel++) {
        /* Rounded up, so that the least activity still shows. */
        json_write_integer(json, NULL, number_min((int64_t)ceil(shares[pixel] * 100 - 1e-6), 100));
    }
    json_close_array(json);
}

/* Measures the overlap tracks with this name. False if there is none. */
static bool measure_summary(struct painter *painter, uint32_t process, const char *name,
                            double *shares)
{
    const struct capture *capture = painter->capture;
    bool found = false;
    for (uint32_t i = 0; i < capture->tracks.count; i++) {
        const struct track *track = &capture->tracks.items[i];
        if (track->is_summary && (process == NO_INDEX || track->process == process) &&
            text_is(capture_text(capture, track->name), name)) {
            measure_track(painter, i, shares);
            found = true;
        }
    }
    return found;
}

void timeline_write_activity(const struct capture *capture, const struct viewport *viewport,
                             uint32_t process, struct json_writer *json)
{
    struct painter painter = painter_new(capture, viewport);
    size_t width = viewport->width;
    double *busy = memory_new(3 * width, sizeof *busy);
    double *computing = busy + width;
    double *communication = computing + width;
    bool has_overlap = measure_summary(&painter, process, "Computing", computing);
    has_overlap |= measure_summary(&painter, process, "Communication", communication);
    measure_summary(&painter, process, "Communication(Not Overlapped)", busy);
    for (size_t pixel = 0; pixel < width; pixel++) {
        busy[pixel] += computing[pixel];
    }
    for (uint32_t i = 0; !has_overlap && i < capture->tracks.count; i++) {
        const struct track *track = &capture->tracks.items[i];
        if (track->row_count > 0 && (process == NO_INDEX || track->process == process)) {
            measure_track(&painter, i, busy);
        }
    }
    json_open_object(json, NULL);
    json_write_index(json, "process", process);
    write_percentages(busy, width, "busy", json);
    if (process == NO_INDEX) {
        write_percentages(computing, width, "computing", json);
        write_percentages(communication, width, "communication", json);
    }
    json_close_object(json);
    free(busy);
    painter_free(&painter);
}

/* A slice that is a pixel wide is drawn as itself. The narrower ones that start in one pixel become
 * one block, which stands for the longest of them. A bundle (levels.h) counts as one narrow slice,
 * so a block may take in some that start in the next pixel. */
#include "npuscope/model/timeline.h"

#include <math.h>

#include "levels.h"
#include "npuscope/base/thread.h"
#include "store_private.h"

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
    LARGE_SHARE_BYTES = 8 << 20,
    THREAD_FROM_POINTS = 50000,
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
    struct levels entries;
    struct levels samples;
    ARRAY(struct block) blocks;
    ARRAY(struct point) points;
    struct map name_places;
    ARRAY(uint32_t) names;
    struct written written[1 << WRITTEN_BITS];
};

static struct painter painter_new(const struct capture *capture, const struct viewport *viewport)
{
    int64_t span_ns = viewport->end_ns - viewport->start_ns;
    return (struct painter){capture, viewport, (span_ns - 1) / viewport->width + 1,
                            levels_of_entries(capture), levels_of_samples(capture)};
}

static void painter_free(struct painter *painter)
{
    array_free(&painter->blocks);
    array_free(&painter->points);
    array_free(&painter->names);
    map_free(&painter->name_places);
}

/* Where the pixel ends that holds `time_ns`, which is in the viewport. */
static int64_t pixel_end_ns(const struct painter *painter, int64_t time_ns)
{
    return number_add(time_ns, painter->pixel_ns -
                                   (time_ns - painter->viewport->start_ns) % painter->pixel_ns);
}

static inline void add_block(struct painter *painter, struct bundle bundle, size_t count)
{
    array_add(&painter->blocks,
              (struct block){{[BLOCK_START] = bundle.start_ns - painter->viewport->start_ns,
                              [BLOCK_DURATION] = bundle.end_ns - bundle.start_ns,
                              [BLOCK_NAME] = bundle.name,
                              [BLOCK_SLICE] = bundle.slice,
                              [BLOCK_COUNT] = (int64_t)count,
                              [BLOCK_BUSY] = bundle.busy_ns}});
    if (bundle.name == NO_INDEX) {
        __builtin_prefetch(&painter->capture->slices.items[bundle.slice].name);
    }
}

static inline struct bundle take_entries(const struct painter *painter, size_t *first, size_t end)
{
    const struct bundle *bundle =
        *first % BUNDLE_ITEMS ? NULL
                              : levels_take(&painter->entries, first, end, painter->pixel_ns);
    return bundle ? *bundle : bundle_of_entry(painter->capture, (*first)++);
}

static void gather_blocks(struct painter *painter, const struct lane *lane)
{
    const struct capture *capture = painter->capture;
    size_t at = lane_first_from(capture, lane, painter->viewport->start_ns);
    size_t end = lane_first_from(capture, lane, painter->viewport->end_ns);
    painter->blocks.count = 0;
    if (lane_entry_across(capture, lane, painter->viewport->start_ns)) {
        add_block(painter, bundle_of_entry(capture, at - 1), 1);
    }
    struct bundle block = {0};
    size_t block_first = at;
    int64_t limit_ns = INT64_MIN;
    while (at < end) {
        size_t first = at;
        struct bundle next = take_entries(painter, &at, end);
        if (next.start_ns < limit_ns && next.longest_ns < painter->pixel_ns) {
            bundle_add_entries(&block, &next);
            continue;
        }
        if (first > block_first) {
            add_block(painter, block, first - block_first);
        }
        block = next;
        block_first = first;
        limit_ns = pixel_end_ns(painter, next.start_ns);
    }
    if (end > block_first) {
        add_block(painter, block, end - block_first);
    }
}

static void name_blocks(struct painter *painter)
{
    struct block *blocks = painter->blocks.items;
    for (size_t i = 0; i < painter->blocks.count; i++) {
        uint32_t name = (uint32_t)blocks[i].values[BLOCK_NAME];
        if (name == NO_INDEX) {
            name = painter->capture->slices.items[blocks[i].values[BLOCK_SLICE]].name;
        }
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
            buffer_add_integers(json->out, &painter->blocks.items->values[column],
                                painter->blocks.count, sizeof(struct block));
            json_close_array(json);
        }
        json_close_object(json);
    }
    json_close_array(json);
}

static inline void add_point(struct painter *painter, struct bundle bundle, bool is_last)
{
    /* A value holds until the next point, so a flat stretch needs only its first. */
    if (is_last || painter->points.count == 0 || bundle.low != bundle.high ||
        bundle.low != array_last(&painter->points)->values[0]) {
        /* The sample before the viewport can lie any distance from it. */
        int64_t time_ns = number_add(bundle.start_ns, -painter->viewport->start_ns);
        array_add(&painter->points,
                  (struct point){time_ns, {bundle.last, bundle.low, bundle.high}});
    }
}

static inline struct bundle take_samples(const struct painter *painter, size_t *first, size_t end)
{
    const struct bundle *bundle =
        *first % BUNDLE_ITEMS ? NULL
                              : levels_take(&painter->samples, first, end, painter->pixel_ns);
    return bundle ? *bundle : bundle_of_sample(painter->capture, (*first)++);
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
        add_point(painter, bundle_of_sample(painter->capture, first - 1), false);
    }
    if (first == end) {
        return;
    }
    struct bundle point = take_samples(painter, &first, end);
    for (int64_t limit_ns = pixel_end_ns(painter, point.start_ns); first < end;) {
        struct bundle next = take_samples(painter, &first, end);
        if (next.start_ns < limit_ns) {
            bundle_add_samples(&point, &next);
        } else {
            add_point(painter, point, false);
            point = next;
            limit_ns = pixel_end_ns(painter, next.start_ns);
        }
    }
    add_point(painter, point, true);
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
    buffer_add_integers(json->out, painter->points.items, painter->points.count,
                        sizeof(struct point));
    json_close_array(json);
    for (size_t column = 0; column < COUNT_OF(keys); column++) {
        json_open_array(json, keys[column]);
        for (size_t i = 0; i < painter->points.count; i++) {
            write_value(painter, painter->points.items[i].values[column], json);
        }
        json_close_array(json);
    }
}

/* The counters among some tracks, or the others, so that each kind can have a thread. */
struct share {
    struct painter painter;
    const uint32_t *tracks;
    size_t track_count;
    bool has_counters;
    struct buffer text;
    ARRAY(size_t) ends; /* Of each track's object in `text`; one of the other kind is empty. */
    bool is_written;
    struct error error;
};

static bool write_tracks_of_share(void *context, struct error *error)
{
    (void)error;
    struct share *share = context;
    for (size_t i = 0; i < share->track_count; i++) {
        const struct track *track = &share->painter.capture->tracks.items[share->tracks[i]];
        if (track->is_counter == share->has_counters) {
            struct json_writer json = {&share->text};
            json_open_object(&json, NULL);
            json_write_index(&json, "track", share->tracks[i]);
            if (track->is_counter) {
                write_points(&share->painter, track, &json);
            } else {
                write_rows(&share->painter, share->tracks[i], &json);
            }
            json_close_object(&json);
        }
        array_add(&share->ends, share->text.size);
    }
    return true;
}

/* Each thread has its own guard, so that neither leaves the other behind. */
static void write_share(void *context)
{
    struct share *share = context;
    share->is_written = store_guard(write_tracks_of_share, share, &share->error);
}

static void add_from_share(const struct share *share, size_t index, struct buffer *out)
{
    struct text so_far = {share->text.data, share->ends.items[index]};
    buffer_add_text(out, text_skip(so_far, index ? share->ends.items[index - 1] : 0));
}

static void share_free(struct share *share)
{
    painter_free(&share->painter);
    buffer_free(&share->text);
    array_free(&share->ends);
}

void timeline_write_tracks(const struct capture *capture, const struct viewport *viewport,
                           const uint32_t *tracks, size_t track_count, struct json_writer *json)
{
    struct share slices = {painter_new(capture, viewport), tracks, track_count, false};
    struct share counters = {painter_new(capture, viewport), tracks, track_count, true};
    bool is_large = capture->samples.count >= THREAD_FROM_POINTS &&
                    track_count * viewport->width >= THREAD_FROM_POINTS;
    if (is_large) { /* Room at once comes in huge pages, and what is not used costs nothing. */
        buffer_room(&slices.text, LARGE_SHARE_BYTES);
        buffer_room(&counters.text, LARGE_SHARE_BYTES);
    }
    struct thread *helper = thread_start_if(is_large, write_share, &counters);
    write_share(&slices);
    thread_join(helper);
    if (!slices.is_written || !counters.is_written) {
        share_free(&slices);
        share_free(&counters);
        store_abandon_read(slices.is_written ? &counters.error : &slices.error);
    }

    buffer_room(json->out, slices.text.size + counters.text.size + track_count);
    json_open_array(json, "tracks");
    for (size_t i = 0; i < track_count; i++) {
        json_start_value(json, NULL);
        add_from_share(&slices, i, json->out);
        add_from_share(&counters, i, json->out);
    }
    json_close_array(json);
    json_open_array(json, "names");
    for (size_t i = 0; i < slices.painter.names.count; i++) {
        json_write_text(json, NULL, capture_text(capture, slices.painter.names.items[i]));
    }
    json_close_array(json);
    share_free(&slices);
    share_free(&counters);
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

/* Each query of the model against the obvious loop over all slices, on seeded random captures. */
#include <jansson.h>
#include <math.h>

#include "npuscope/base/random.h"
#include "npuscope/base/stream.h"
#include "npuscope/model/args.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/cover.h"
#include "npuscope/model/search.h"
#include "npuscope/model/selection.h"
#include "npuscope/model/timeline.h"
#include "support/scratch.h"

enum {
    SEEDS = 20,
    SLICES = 1500,
    SPAN_NS = 60000,
    COUNTER_TRACK = 2
};

static const int64_t epoch_ns = 1750000000000000000;
static struct random dice;

#define check(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            cr_assert_fail("%s", #condition);                                                      \
        }                                                                                          \
    } while (0)

static int64_t random_instant(void)
{
    return epoch_ns + random_between(&dice, 0, SPAN_NS / 10) * 10;
}

/* Two tracks of slices that nest, cross, tie and have no length, and one counter. */
static struct capture *random_capture_of(uint64_t seed, int count)
{
    dice = (struct random){seed};
    struct capture *capture = capture_new();
    uint32_t process = builder_named_process(capture, LAYER_PYTHON, "Python", NO_INDEX);
    builder_numbered_track(capture, process, "Thread", 1, NO_INDEX);
    builder_numbered_track(capture, process, "Thread", 2, NO_INDEX);
    builder_counter(capture, process, text_of("load"));
    for (int i = 0; i < count; i++) {
        struct slice slice = {
            .start_ns = random_instant(),
            .duration_ns = random_between(&dice, 0, i % 50 ? 4 : 900) * 10,
            .name = store_intern_format(capture->store, "Op%d", (int)random_between(&dice, 0, 30)),
            .track = (uint32_t)random_between(&dice, 0, 1),
            .role = i % 3 ? ROLE_OTHER : ROLE_OPERATOR,
        };
        char args[256];
        snprintf(args, sizeof args, "{\"i\":%200d}", i);
        builder_add_slice(capture, &slice, NO_VALUE, text_of(args));
        if (i == count / 3) {
            builder_order(capture); /* As the linker does, before analyses add their tracks. */
        }
        builder_add_sample(capture, COUNTER_TRACK, random_instant(),
                           (double)random_between(&dice, -9999, 9999));
    }
    return capture;
}

static struct capture *random_capture(uint64_t seed)
{
    return random_capture_of(seed, SLICES);
}

/* Through a file, as the server gets it. */
static struct capture *stored_capture(uint64_t seed)
{
    struct capture *capture = random_capture(seed);
    struct error error;
    capture_finish(capture);
    assert_ok(store_save(capture->store, scratch_path("store"), &error), error);
    capture_free(capture);
    assert_ok(capture_open(scratch_path("store"), STORE_CHECK_ALWAYS, &capture, &error), error);
    return capture;
}

static bool comes_before(const struct slice *a, const struct slice *b)
{
    if (a->start_ns != b->start_ns) {
        return a->start_ns < b->start_ns;
    }
    return a->duration_ns != b->duration_ns ? a->duration_ns > b->duration_ns : a < b;
}

Test(model, cover_finds_the_innermost)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct capture *capture = random_capture(seed);
        const struct slice *slices = capture->slices.items;
        struct cover *cover = cover_new(capture, COVER_TRACK, ROLE_BIT(ROLE_OTHER));
        for (int round = 0; round < 100; round++) {
            int64_t time_ns = random_instant();
            uint32_t expected = NO_INDEX;
            for (uint32_t id = 0; id < SLICES; id++) {
                if (slices[id].track == 1 && slices[id].role == ROLE_OTHER &&
                    slices[id].start_ns <= time_ns && time_ns <= slice_end_ns(&slices[id]) &&
                    (expected == NO_INDEX || comes_before(&slices[expected], &slices[id]))) {
                    expected = id;
                }
            }
            check(cover_innermost(cover, 1, time_ns) == expected);
        }
        cover_free(cover);
        capture_free(capture);
    }
}

static void check_rows(const struct capture *capture)
{
    const struct slice *slices = capture->slices.items;
    for (const struct slice *own = slices; own < slices + SLICES; own++) {
        bool taken[SLICES] = {0};
        for (const struct slice *other = slices; other < slices + SLICES; other++) {
            taken[other->row] |= other->track == own->track && comes_before(other, own) &&
                                 slice_end_ns(other) > own->start_ns;
        }
        check(&taken[own->row] == memchr(taken, false, SLICES));
    }
}

Test(model, each_slice_takes_the_lowest_free_row)
{
    for (int64_t stretch = 1; stretch <= 1000; stretch *= 10) {
        struct capture *capture = random_capture((uint64_t)stretch);
        for (size_t id = 0; id < SLICES; id++) { /* This keeps their order. */
            capture->slices.items[id].duration_ns *= stretch;
        }
        capture_finish(capture);
        check_rows(capture);
        check(stretch < 1000 || capture->tracks.items[0].row_count > 128);
        capture_free(capture);
    }
}

static void check_args(const struct capture *capture)
{
    struct args_reader reader = {.capture = capture};
    for (int round = 0; round < 300; round++) {
        int last = (int)capture->slices.count - 1;
        int id = round == 0 ? last : (int)random_between(&dice, 0, last);
        char expected[256];
        snprintf(expected, sizeof expected, "{\"i\":%200d}", id);
        check(text_is(args_read(&reader, (uint32_t)id), expected));
    }
    args_reader_free(&reader);
}

Test(model, args_come_back_in_any_order)
{
    /* The larger one is packed, and laid out, on two threads. */
    for (int count = SLICES; count <= 30 * SLICES; count *= 30) {
        struct capture *capture = random_capture_of(1, count);
        check_args(capture);
        capture_finish(capture);
        check_args(capture);
        cr_assert_eq(capture->tracks.items[0].count + capture->tracks.items[1].count, count);
        cr_assert_eq(capture->tracks.items[COUNTER_TRACK].count, count);
        capture_free(capture);
    }
}

static bool starts_in_span(const struct capture *capture, uint32_t slice, const void *context)
{
    const struct span *span = context;
    int64_t start_ns = capture->slices.items[slice].start_ns;
    return start_ns >= span->start_ns && start_ns < span->end_ns && slice % 5 > 0;
}

Test(model, search_gives_every_match_in_order)
{
    for (uint64_t seed = 0; seed < 64; seed++) {
        struct capture *capture = stored_capture(seed);
        const struct slice *slices = capture->slices.items;
        bool descending = seed & 1;
        uint32_t track = 1;
        struct slice_filter filter = search_everything();
        filter.name_part = seed & 2 ? "oP1" : NULL;
        filter.tracks = &track;
        filter.track_count = seed & 4 ? 1 : 0;
        filter.start_ns = random_instant();
        filter.end_ns = filter.start_ns + SPAN_NS / 2;
        filter.from_ns = seed & 8 ? filter.start_ns + 500 : NO_VALUE;
        filter.roles = seed & 16 ? ROLE_BIT(ROLE_OPERATOR) : filter.roles;
        if (seed & 32) {
            filter.keep = starts_in_span;
            filter.context = &filter.kept_starts;
            filter.kept_starts.start_ns = filter.start_ns + random_between(&dice, -90, 90) * 10;
            filter.kept_starts.end_ns = filter.kept_starts.start_ns + SPAN_NS / 4;
        }

        bool wanted[SLICES];
        size_t total = 0;
        size_t left = 0;
        for (size_t id = 0; id < SLICES; id++) {
            const struct slice *slice = &slices[id];
            bool matches =
                slice_overlaps(slice, filter.start_ns, filter.end_ns) &&
                slice_has_role(slice, filter.roles) &&
                (!filter.keep || filter.keep(capture, (uint32_t)id, filter.context)) &&
                (!filter.track_count || slice->track == 1) &&
                (!filter.name_part || text_starts_with(capture_text(capture, slice->name), "Op1"));
            wanted[id] = matches && (filter.from_ns == NO_VALUE ||
                                     (descending ? slice->start_ns <= filter.from_ns
                                                 : slice->start_ns >= filter.from_ns));
            total += matches;
            left += wanted[id];
        }
        struct search *search = search_new(descending);
        search_add(search, capture, 0, 0, &filter);
        cr_assert_eq(search_total(search), total);
        cr_assert_eq(search_skipped(search), total - left);
        const struct slice *previous = NULL;
        for (struct search_hit hit; search_next(search, &hit); left--) {
            check(wanted[hit.slice]);
            check(!previous || comes_before(previous, &slices[hit.slice]) != descending);
            wanted[hit.slice] = false;
            previous = &slices[hit.slice];
        }
        cr_assert_eq(left, 0);
        search_free(search);
        capture_free(capture);
    }
}

static json_t *draw_tracks(const struct capture *capture, const struct viewport *viewport,
                           const uint32_t *tracks, size_t count)
{
    struct buffer out = {0};
    struct json_writer json = {&out};
    json_open_object(&json, NULL);
    timeline_write_tracks(capture, viewport, tracks, count, &json);
    json_close_object(&json);
    json_t *reply = json_loads(buffer_string(&out), 0, NULL);
    json_t *drawn = json_incref(json_object_get(reply, "tracks"));
    json_decref(reply);
    buffer_free(&out);
    return drawn;
}

static json_t *draw(const struct capture *capture, const struct viewport *viewport, uint32_t track)
{
    json_t *tracks = draw_tracks(capture, viewport, &track, 1);
    json_t *drawn = json_incref(json_array_get(tracks, 0));
    json_decref(tracks);
    return drawn;
}

Test(model, a_picture_from_two_threads_has_each_track_as_it_is_alone)
{
    static const uint32_t tracks[] = {COUNTER_TRACK, 0, 0, COUNTER_TRACK};
    struct capture *capture = random_capture_of(1, 50000);
    capture_finish(capture);
    struct viewport viewport = {epoch_ns, epoch_ns + SPAN_NS / 10, 16000};
    json_t *drawn = draw_tracks(capture, &viewport, tracks, COUNT_OF(tracks));
    cr_assert_eq(json_array_size(drawn), COUNT_OF(tracks));
    for (size_t i = 0; i < COUNT_OF(tracks); i++) {
        json_t *alone = draw(capture, &viewport, tracks[i]);
        check(json_equal(alone, json_array_get(drawn, i)));
        json_decref(alone);
    }
    json_decref(drawn);
    capture_free(capture);
}

static double column_value(const json_t *object, const char *key, size_t index)
{
    return json_number_value(json_array_get(json_object_get(object, key), index));
}

static void check_block(const struct capture *capture, const struct viewport *viewport,
                        const json_t *row, size_t block)
{
    const struct slice *slices = capture->slices.items;
    const struct slice *longest = &slices[(size_t)column_value(row, "slice", block)];
    int64_t start_ns = viewport->start_ns + (int64_t)column_value(row, "start_ns", block);
    int64_t end_ns = start_ns + (int64_t)column_value(row, "duration_ns", block);
    int64_t pixel_ns = (viewport->end_ns - viewport->start_ns - 1) / viewport->width + 1;
    check(longest->start_ns >= start_ns && slice_end_ns(longest) <= end_ns);
    check(column_value(row, "count", block) == 1 ||
          (longest->duration_ns < pixel_ns && end_ns - start_ns < 2 * pixel_ns));
    int64_t busy_ns = 0;
    for (const struct slice *slice = slices; slice < slices + SLICES; slice++) {
        if (slice->track == 0 && slice->row == longest->row && slice->start_ns >= start_ns &&
            slice_end_ns(slice) <= end_ns) {
            check(slice->duration_ns <= longest->duration_ns);
            busy_ns += slice->duration_ns;
        }
    }
    check(column_value(row, "busy_ns", block) == (double)busy_ns);
}

Test(model, blocks_account_for_every_slice_in_few_pixels)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct capture *capture = stored_capture(seed);
        struct viewport viewport = {random_instant(), 0,
                                    (uint32_t)random_between(&dice, 1, seed % 2 ? 60 : 4)};
        viewport.end_ns = viewport.start_ns + random_between(&dice, 1, SPAN_NS);
        double count = 0;
        double busy_ns = 0;
        for (size_t id = 0; id < SLICES; id++) {
            const struct slice *slice = &capture->slices.items[id];
            if (slice->track == 0 && slice_overlaps(slice, viewport.start_ns, viewport.end_ns)) {
                count++;
                busy_ns += (double)slice->duration_ns;
            }
        }
        json_t *drawn = draw(capture, &viewport, 0);
        size_t index;
        json_t *row;
        json_array_foreach(json_object_get(drawn, "rows"), index, row) {
            size_t blocks = json_array_size(json_object_get(row, "count"));
            check(blocks <= 2 * viewport.width + 1);
            for (size_t i = 0; i < blocks; i++) {
                check_block(capture, &viewport, row, i);
                count -= column_value(row, "count", i);
                busy_ns -= column_value(row, "busy_ns", i);
            }
        }
        cr_assert(count == 0 && busy_ns == 0, "seed %d", (int)seed);
        json_decref(drawn);
        capture_free(capture);
    }
}

Test(model, counters_keep_their_peaks)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct capture *capture = stored_capture(seed);
        struct viewport viewport = {epoch_ns, random_instant() + 1000, 1 + seed % 3};
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t i = 0; i < SLICES && capture->samples.items[i].time_ns < viewport.end_ns; i++) {
            low = fmin(low, capture->samples.items[i].value);
            high = fmax(high, capture->samples.items[i].value);
        }
        json_t *drawn = draw(capture, &viewport, COUNTER_TRACK);
        size_t points = json_array_size(json_object_get(drawn, "time_ns"));
        double drawn_low = INFINITY;
        double drawn_high = -INFINITY;
        for (size_t i = 0; i < points; i++) {
            drawn_low = fmin(drawn_low, column_value(drawn, "min", i));
            drawn_high = fmax(drawn_high, column_value(drawn, "max", i));
        }
        cr_assert(points <= viewport.width && drawn_low == low && drawn_high == high);
        json_decref(drawn);
        capture_free(capture);
    }
}

Test(model, a_selection_clips_and_counts_crossing_children_once)
{
    static const struct {
        const char *name;
        int64_t start_ns;
        int64_t duration_ns;
    } slices[] = {{"step", 0, 100}, {"a", 5, 35}, {"b", 30, 30}, {"a", 70, 10}, {"b", 72, 3}};
    struct capture *capture = capture_new();
    uint32_t track = builder_track(capture, builder_process(capture, text_of("1")), text_of("1"));
    for (size_t i = 0; i < COUNT_OF(slices); i++) {
        builder_add_slice(capture,
                          &(struct slice){slices[i].start_ns, slices[i].duration_ns,
                                          store_intern_string(capture->store, slices[i].name)},
                          NO_VALUE, text_of(NULL));
    }
    capture_finish(capture);
    struct selection selection = {0};
    struct selection flame = {.is_flame = true};
    selection_build(capture, &track, 1, 10, 90, &selection);
    selection_build(capture, &track, 1, 10, 90, &flame);
    const struct selection_row *rows = selection.rows.items;
    cr_assert(selection.rows.count == 3 && flame.rows.count == 4);
    selection_free(&flame);
    cr_assert(rows[0].total_ns == 80 && rows[0].self_ns == 20);
    cr_assert(rows[1].count == 2 && rows[1].total_ns == 40 && rows[1].self_ns == 37);
    cr_assert(rows[2].count == 2 && rows[2].total_ns == 33 && rows[2].slice == 2);
    cr_assert_eq(selection_self_ns(capture, 0), 35);
    selection_free(&selection);
    capture_free(capture);
}

Test(model, a_changed_or_cut_store_is_refused)
{
    capture_free(stored_capture(1));
    struct buffer bytes = {0};
    struct error error;
    assert_ok(stream_read_file(scratch_path("store"), SIZE_MAX / 2, &bytes, &error), error);
    for (int round = 0; round < 40; round++) {
        size_t at = round == 0 ? 8 : (size_t)random_between(&dice, 16, (int64_t)bytes.size - 1);
        bytes.data[at] ^= 4;
        struct capture *capture;
        const char *path =
            scratch_write("bad", (struct text){bytes.data, round % 2 ? at : bytes.size});
        cr_assert_not(capture_open(path, STORE_CHECK_ALWAYS, &capture, &error));
        cr_assert_str_eq(error.code, round == 0 ? "store_outdated" : "store_damaged");
        bytes.data[at] ^= 4;
    }
    buffer_free(&bytes);
}

Test(model, sums_of_stretches_change_no_selection)
{
    struct random random = {7};
    struct capture *captures[2] = {capture_new(), capture_new()};
    uint32_t track = 0;
    for (int64_t i = 0; i < 3000; i++) {
        struct slice slice = {i / 10 * 100 + random_between(&random, 0, 5) * 10,
                              random_between(&random, 0, 6) * 10};
        const char *name = random_between(&random, 0, 1) ? "a" : "b";
        for (size_t each = 0; each < 2; each++) {
            struct capture *capture = captures[each];
            slice.track = track =
                builder_track(capture, builder_process(capture, text_of("1")), text_of("1"));
            slice.name = store_intern_string(capture->store, name);
            builder_add_slice(capture, &slice, NO_VALUE, text_of(NULL));
        }
    }
    capture_finish(captures[0]);
    capture_finish(captures[1]);
    selection_prepare(captures[1], 400);
    cr_assert_gt(
        store_view(captures[1]->store, &(struct table){"selection.stretches", 40}, NULL).count, 2);
    for (int round = 0; round < 300; round++) {
        int64_t start_ns = random_between(&random, -10, 1500) * 10;
        int64_t end_ns = start_ns + random_between(&random, 1, 3000) * 10;
        struct selection plain = {0};
        struct selection summed = {0};
        selection_build(captures[0], &track, 1, start_ns, end_ns, &plain);
        selection_build(captures[1], &track, 1, start_ns, end_ns, &summed);
        cr_assert_eq(plain.rows.count, summed.rows.count);
        cr_assert(plain.rows.count == 0 ||
                  memcmp(plain.rows.items, summed.rows.items,
                         plain.rows.count * sizeof *plain.rows.items) == 0);
        selection_free(&plain);
        selection_free(&summed);
    }
    capture_free(captures[0]);
    capture_free(captures[1]);
}

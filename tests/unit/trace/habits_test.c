/* The reader guesses an event's keys and series from earlier events. No result may depend on that.
 */
#include <jansson.h>

#include "npuscope/base/random.h"
#include "npuscope/model/warning.h"
#include "traces.h"

static struct capture *read_buffer(const struct buffer *json)
{
    struct error error;
    struct capture *capture = try_trace(buffer_text(json), 0, &error);
    assert_ok(capture, error);
    return capture;
}

static const char *random_space(struct random *random)
{
    static const char *const spaces[] = {"", " ", "  ", "\n                                  "};
    return spaces[random_between(random, 0, 9) ? 1 : random_between(random, 0, 3)];
}

static void add_key(struct buffer *json, bool is_first, const char *key, struct random *random)
{
    buffer_format(json, "%s%s", is_first ? "" : random_space(random), is_first ? "{" : ",");
    buffer_format(json, "%s\"%s\"", random_space(random), key);
    buffer_format(json, "%s:", random_space(random));
    buffer_add_string(json, random_space(random));
}

/* Among many keys that only look like the one that counts. */
static void add_args(struct buffer *json, int number, struct random *random)
{
    int64_t place = random_between(random, 0, 3);
    for (int i = 0; i < 4; i++) {
        char key[32];
        snprintf(key, sizeof key, "stream%d", (int)random_between(random, 0, 400));
        add_key(json, i == 0, i == place ? "stream" : key, random);
        buffer_format(json, "%d", i == place ? number : -1);
    }
    buffer_add_char(json, '}');
}

Test(habits, keys_can_come_in_any_order_and_spacing)
{
    enum {
        COUNT = 3000
    };
    static const char *const keys[] = {"ph", "cat", "name", "ts", "dur", "args", "tsc", "names"};
    struct random random = {1};
    struct buffer json = {0};
    size_t order[COUNT_OF(keys)] = {0, 1, 2, 3, 4, 5, 6, 7};
    for (int i = 0; i < COUNT; i++) {
        size_t other = (size_t)random_between(&random, 0, COUNT_OF(keys) - 1);
        size_t first = order[0];
        order[0] = order[other];
        order[other] = first;
        buffer_add_char(&json, i ? ',' : '[');
        for (size_t at = 0; at < COUNT_OF(keys); at++) {
            static const char *const values[] = {"\"X\"", "\"kernel\"", "\"op%d\"", "%d",
                                                 "0.%d5", NULL,         "-1",       "\"no\""};
            add_key(&json, at == 0, keys[order[at]], &random);
            if (values[order[at]]) {
                buffer_format(&json, values[order[at]], i % 100);
            } else {
                add_args(&json, i, &random);
            }
        }
        buffer_add_char(&json, '}');
    }
    buffer_add_char(&json, ']');

    struct capture *capture = read_buffer(&json);
    cr_assert_str_eq(list_warnings(capture), "");
    cr_assert_eq(capture->slices.count, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const struct slice *slice = &capture->slices.items[i];
        int small = i % 100;
        char name[16];
        snprintf(name, sizeof name, "op%d", small);
        if (!text_is(capture_text(capture, slice->name), name) ||
            slice->start_ns != small * 1000L ||
            slice->duration_ns != (small < 10 ? small * 100 + 50 : small * 10 + 5) ||
            capture->kernels.items[i].stream != (uint32_t)i) {
            cr_assert_fail("event %d", i);
        }
    }
    capture_free(capture);
    buffer_free(&json);
}

/* jansson is the second opinion on what is JSON. */
Test(habits, a_fault_is_seen_where_the_keys_are_as_expected)
{
    static const char event[] = "{\"ph\": \"X\", \"ts\": 10.25, \"dur\": 0, \"args\": "
                                "{\"a\": -105, \"b\": \"x\\r\\ny\"}, \"tid\": 0.5}";
    for (size_t at = 0; at < sizeof event - 1; at++) {
        for (const char *byte = "{},:\" 0.-"; *byte; byte++) {
            struct buffer json = {0};
            buffer_format(&json, "[%s,%s,%.*s%c%s]", event, event, (int)at, event, *byte,
                          event + at + 1);
            struct capture *capture = read_buffer(&json);
            json_t *parsed = json_loads(buffer_string(&json), 0, NULL);
            int64_t faults = warning_count(capture->store, WARNING_DAMAGED_JSON) +
                             warning_count(capture->store, WARNING_TRUNCATED) +
                             warning_count(capture->store, WARNING_BAD_TEXT);
            if ((faults == 0) != (parsed != NULL)) {
                cr_assert_fail("%s gave \"%s\"", buffer_string(&json), list_warnings(capture));
            }
            json_decref(parsed);
            capture_free(capture);
            buffer_free(&json);
        }
    }
}

Test(habits, series_that_differ_in_any_part_stay_apart)
{
    enum {
        SERIES = 2 * 3 * 3 * 200,
        ROUNDS = 3
    };
    static const char *const names[] = {"the same A at both ends", "the same B at both ends",
                                        "a name that is too long to be kept at hand"};
    struct buffer json = {0};
    for (int i = 0; i < SERIES * ROUNDS; i++) {
        int series = i % SERIES;
        buffer_format(&json,
                      "%c{\"ph\":\"C\",\"pid\":%d,\"name\":\"%s\",\"ts\":%d,"
                      "\"args\":{\"k%d\":%d,\"acc_id\":%d}}",
                      i ? ',' : '[', series % 2, names[series / 2 % 3], -i, series / 6 % 3, series,
                      series / 18);
    }
    buffer_add_char(&json, ']');
    struct capture *capture = read_buffer(&json);
    capture_finish(capture);
    cr_assert_eq(capture->tracks.count, SERIES);
    for (size_t series = 0; series < SERIES; series++) {
        const struct track *track = &capture->tracks.items[series];
        const struct sample *samples = capture->samples.items + track->first;
        if (track->count != ROUNDS || samples[0].value != (double)series ||
            samples[2].value != (double)series || samples[0].time_ns >= samples[1].time_ns) {
            cr_assert_fail("series %zu", series);
        }
    }
    capture_free(capture);
    buffer_free(&json);
}

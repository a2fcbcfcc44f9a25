/* Traces of shapes that no profiler means to write. The large ones would take minutes if the cost
 * of reading or linking them were quadratic. */
#include "npuscope/base/random.h"
#include "npuscope/model/args.h"
#include "traces.h"

static const struct capture *read_and_free(struct buffer *json)
{
    const struct capture *capture = read_trace(buffer_string(json));
    buffer_free(json);
    return capture;
}

static void add_flow(struct buffer *json, const char *category, int id, int from_us, int to_us)
{
    buffer_format(json,
                  ",{'ph':'s','cat':'%s','id':%d,'tid':1,'ts':%d}"
                  ",{'ph':'f','bp':'e','cat':'%s','id':%d,'tid':1,'ts':%d}",
                  category, id, from_us, category, id, to_us);
}

Test(extremes, the_last_of_two_args_counts_even_if_it_is_no_object)
{
    const struct capture *capture = read_events(
        EVENTS("{'ph':'B','ts':1,'args':{'x':1},'args':''}", "{'ph':'E','ts':2,'args':{'y':2}}",
               "{'ph':'B','ts':3,'args':{'x':3}}", "{'ph':'E','ts':4,'args':{'y':4},'args':5}",
               "{'ph':'X','ts':5,'dur':1,'args':{'Task Type':'AI_CORE'},'args':null}"));
    struct args_reader args = {.capture = capture};
    cr_assert(text_is(args_read(&args, 0), "{\"y\":2}"));
    cr_assert(text_is(args_read(&args, 1), "{\"x\":3}"));
    cr_assert_eq(capture->slices.items[2].role, ROLE_OTHER);
    args_reader_free(&args);
}

Test(extremes, a_null_category_is_not_the_word_null)
{
    const struct capture *capture =
        read_events(EVENTS("{'ph':'i','ts':1,'cat':'null'}", "{'ph':'i','ts':2,'cat':null}"));
    cr_assert_str_eq(capture_string(capture, capture->slices.items[0].category), "null");
    cr_assert_eq(capture->slices.items[1].category, 0);
}

Test(extremes, begins_and_ends_pair_however_their_threads_interleave)
{
    enum {
        THREADS = 5,
        EVENT_COUNT = 20000
    };
    static int stacks[THREADS][EVENT_COUNT];
    static int ends[EVENT_COUNT]; /* By start. 0 for a slice that stays open. */
    int depths[THREADS] = {0};
    size_t begins = 0;
    struct random random = {1};
    struct buffer json = {0};
    for (int time = 1; time < EVENT_COUNT; time++) {
        int thread = (int)random_between(&random, 0, THREADS - 1);
        bool is_end = depths[thread] > 0 && random_between(&random, 0, 1);
        buffer_format(&json, "%c{'ph':'%c','tid':%d,'ts':%d,'name':'%d'}", time > 1 ? ',' : '[',
                      is_end ? 'E' : 'B', thread, time, time);
        if (is_end) {
            ends[stacks[thread][--depths[thread]]] = time;
        } else {
            stacks[thread][depths[thread]++] = time;
            begins++;
        }
    }
    buffer_add_char(&json, ']');
    const struct capture *capture = read_and_free(&json);
    cr_assert_eq(capture->slices.count, begins);
    for (size_t id = 0; id < begins; id++) {
        const struct slice *slice = &capture->slices.items[id];
        int64_t name;
        if (!number_parse_integer(capture_text(capture, slice->name), &name) ||
            slice->start_ns != name * 1000 ||
            (slice->is_unfinished ? 0 : slice_end_ns(slice)) != ends[name] * 1000L) {
            cr_assert_fail("slice %zu", id);
        }
    }
}

Test(extremes, damage_full_of_brackets_is_skipped_once)
{
    struct buffer json = {0};
    buffer_add_string(&json, "{'traceEvents':[{'ph':'i','name':'a','ts':1},{'ph':oops");
    for (int i = 0; i < 200000; i++) {
        buffer_add_string(&json, ",'a':[]");
    }
    buffer_add_string(&json, "}],'other':[1],'baseTimeNanoseconds':5}");
    const struct capture *capture = read_and_free(&json);
    cr_assert_str_eq(list_warnings(capture), "damaged_json=1");
    cr_assert_eq(capture->slices.items[0].start_ns, 1005);
}

Test(extremes, a_counter_cannot_multiply_a_long_name_by_its_args)
{
    static const int name_sizes[] = {100, 10000};
    struct buffer json = {0};
    for (size_t event = 0; event < COUNT_OF(name_sizes); event++) {
        buffer_format(&json, "%c{'ph':'C','ts':1,'name':'%0*d','args':", event ? ',' : '[',
                      name_sizes[event], 0);
        for (int i = 0; i < 1000; i++) {
            buffer_format(&json, "%c'k%d':1", i ? ',' : '{', i);
        }
        buffer_add_string(&json, "}}");
    }
    buffer_add_char(&json, ']');
    const struct capture *capture = read_and_free(&json);
    cr_assert_str_eq(list_warnings(capture), "invalid_event=1");
    cr_assert_eq(capture->samples.count, 1000);
}

Test(extremes, a_slice_with_very_many_recorded_links_keeps_them_and_gets_no_other)
{
    enum {
        COUNT = 20000
    };
    struct buffer json = {0};
    buffer_add_string(&json, "[{'ph':'X','cat':'cpu_op','tid':1,'ts':1,'dur':9},"
                             "{'ph':'X','tid':1,'ts':20,'dur':9}");
    for (int i = 0; i < COUNT; i++) {
        add_flow(&json, "HostToDevice", i, 2, 21);
    }
    buffer_add_char(&json, ']');
    cr_assert_eq(read_and_free(&json)->links.count, COUNT);
}

/* Slice i runs from i + 1 to 2 * DEPTH - i, so it is the innermost one at its own end. */
Test(extremes, flows_bind_at_every_level_of_a_very_deep_stack)
{
    enum {
        DEPTH = 50000
    };
    struct buffer json = {0};
    for (int i = 0; i < DEPTH; i++) {
        buffer_format(&json, "%c{'ph':'X','tid':1,'ts':%d,'dur':%d}", i ? ',' : '[', i + 1,
                      2 * (DEPTH - i) - 1);
    }
    for (int i = -1; i < DEPTH; i++) { /* The first ends after every slice. */
        add_flow(&json, "any", i + 1, i + 1, 2 * DEPTH - i);
    }
    buffer_add_char(&json, ']');
    const struct capture *capture = read_and_free(&json);
    cr_assert_eq(capture->links.count, DEPTH);
    for (uint32_t i = 0; i < DEPTH; i++) {
        if (capture->links.items[i].source != i || capture->links.items[i].destination != i) {
            cr_assert_fail("link %u", i);
        }
    }
}

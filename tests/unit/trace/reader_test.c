#include "npuscope/base/random.h"
#include "npuscope/model/args.h"
#include "npuscope/model/warning.h"
#include "traces.h"

#define X(name) "{'ph':'X','name':'" name "','pid':1,'tid':1,'ts':1,'dur':1}"

Test(trace, keeps_what_can_be_read_and_counts_the_rest)
{
    static const struct {
        const char *json;
        const char *names;
        const char *warnings;
    } cases[] = {
        {"\xEF\xBB\xBF\n[" X("a") "]\n", "a", ""},
        {"[" X("a") ", ]", "a", "stray_comma=1"},
        {"[" X("a") ",", "a", "truncated=1"},
        {"[" X("a") ",{'ph':'X','args':{'dims':[1]", "a", "truncated=1"},
        {"{'traceEvents':[" X("a") "],'other':{", "a", "truncated=1"},
        {"[" X("a") X("b") "]", "a b", "damaged_json=1"},
        {"[" X("a") ",," X("b") "]", "a b", "damaged_json=1"},
        {"[" X("a") "][" X("b") "]", "a b", "damaged_json=1"},
        {"[" X("a") ",{'ph':'X',oops}]", "a", "damaged_json=1"},
        {"[" X("a") ",{'ph':'X','args':[" X("b") "," X("c"), "a b c", "damaged_json=1 truncated=1"},
        {"[" X("a") ",[" X("b") "]", "a b", "damaged_json=1"},
        {"{'head':oops,'traceEvents':[" X("a") "]}", "a", "damaged_json=1"},
        {"[" X("\\ud800|\\u0000") "]", UTF8_REPLACEMENT "|" UTF8_REPLACEMENT, "bad_text=1"},
        {"[" X("a") ",{'ph':'X','ts':NaN,'dur':1},{'ph':'C','ts':1,'args':{'v':-Infinity}}]", "a",
         "non_finite=2"},
        {"[{'ph':'X','name':'a','ts':5,'dur':-2}]", "a", "negative_duration=1"},
        {"[" X("a") ",null,{'name':'b'},{'ph':'X','ts':'soon'},{'ph':'X','ts':1e30}]", "a",
         "invalid_event=4"},
        {"[" X("a") ",{'ph':'b','ts':1},{'ph':'N','ts':1}]", "a", "unsupported_event=2"},
        {"[{'ph':'X','name':'a','ts':0,'dur':1}," X("b") "]", "a b", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct capture *capture = read_trace(cases[i].json);
        cr_expect_str_eq(list_names(capture), cases[i].names, "%s", cases[i].json);
        cr_expect_str_eq(list_warnings(capture), cases[i].warnings, "%s", cases[i].json);
    }
}

Test(trace, finds_the_time_base_after_a_broken_last_event)
{
    const struct capture *capture =
        read_trace("{'traceEvents':[{'ph':'X','ts':4203669603018.756,'dur':1},{'ph':oops}],"
                   "'baseTimeNanoseconds':1735632360000000000,'distributedInfo':{'rank':3}}");
    cr_assert_eq(capture->slices.items[0].start_ns, 1739836029603018756);
    cr_assert_eq(capture->summary.rank, 3);
    cr_assert_str_eq(list_warnings(capture), "damaged_json=1");
}

Test(trace, pairs_begin_and_end_events_with_the_args_of_both)
{
    const struct capture *capture =
        read_trace("[{'ph':'B','name':'open','tid':1,'ts':1},{'ph':'B','name':'a','tid':1,'ts':2,'"
                   "args':{'x':1}},"
                   "{'ph':'E','tid':2,'ts':3},{'ph':'E','tid':1,'ts':9,'args':{'y':2}}]");
    const struct slice *slices = capture->slices.items;
    struct args_reader args = {.capture = capture};
    cr_assert_str_eq(list_names(capture), "a open");
    cr_assert_str_eq(list_warnings(capture), "unpaired_end=1 unpaired_begin=1");
    cr_assert(slices[0].duration_ns == 7000 && slices[1].duration_ns == 8000 &&
              slices[1].is_unfinished);
    cr_assert(text_is(args_read(&args, 0), "{\"x\":1,\"y\":2}"));
    args_reader_free(&args);
}

Test(trace, a_dropped_zero_stamp_leaves_kernels_and_args_with_their_slices)
{
    const struct capture *capture = read_trace(
        "[{'ph':'X','cat':'kernel','name':'lost','ts':0,'dur':1,'args':{'n':1}},"
        "{'ph':'X','cat':'kernel','name':'kept','ts':1750000000000000,'dur':1,'args':{'n':2}}]");
    struct args_reader args = {.capture = capture};
    cr_assert(capture->kernels.count == 1 && capture->kernels.items[0].slice == 0);
    cr_assert(text_is(args_read(&args, 0), "{\"n\":2}"));
    args_reader_free(&args);
}

/* Events of many sizes, some needing repair, so that reads end at every kind of place in them. */
static void write_long_trace(struct buffer *json, size_t *ends, size_t count, struct random *random)
{
    buffer_add_char(json, '[');
    for (size_t i = 0; i < count; i++) {
        buffer_format(
            json,
            "%s{\"ph\": \"X\", \"ts\": %zu.5, \"dur\": 1e0, \"name\": \"\\u524d\xE5\x90\x91%s\", "
            "\"args\": {\"pad\": \"%*s\", \"ok\": true}}",
            i ? ", " : "", i, i % 10 ? "" : "\xFF",
            (int)random_between(random, 0, i == 100 ? 900000 : 60), "");
        ends[i] = json->size;
    }
    buffer_add_char(json, ']');
}

Test(trace, a_long_trace_gives_every_whole_event_wherever_it_is_cut)
{
    enum {
        COUNT = 8000
    };
    static size_t ends[COUNT];
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct random random = {seed};
        struct buffer json = {0};
        write_long_trace(&json, ends, COUNT, &random);
        size_t size =
            seed < 2 ? json.size : (size_t)random_between(&random, 1000, (int64_t)json.size - 1);
        size_t whole = 0;
        while (whole < COUNT && ends[whole] <= size) {
            whole++;
        }
        struct error error;
        struct capture *capture = try_trace((struct text){json.data, size}, 0, &error);
        assert_ok(capture, error);
        cr_assert_eq(capture->slices.count, whole);
        cr_assert_eq(array_last(&capture->slices)->start_ns, (int64_t)whole * 1000 - 500);
        cr_assert_eq(warning_count(capture->store, WARNING_BAD_TEXT), ((int64_t)whole + 9) / 10);
        cr_assert_eq(warning_count(capture->store, WARNING_TRUNCATED), size < json.size);
        cr_assert_eq(warning_count(capture->store, WARNING_DAMAGED_JSON), 0);
        capture_free(capture);
        buffer_free(&json);
    }
}

Test(trace, one_wrong_byte_costs_at_most_one_event)
{
    enum {
        COUNT = 30
    };
    static const char alphabet[] = "{}[],:\"\\ x0\x80";
    for (uint64_t seed = 0; seed < 400; seed++) {
        struct random random = {seed};
        struct buffer json = {0};
        size_t ends[COUNT];
        write_long_trace(&json, ends, COUNT, &random);
        json.data[random_between(&random, 1, (int64_t)json.size - 1)] =
            alphabet[random_between(&random, 0, sizeof alphabet - 1)];
        struct error error;
        struct capture *capture = try_trace(buffer_text(&json), 0, &error);
        assert_ok(capture, error);
        cr_assert_geq(capture->slices.count, COUNT - 1, "%s", buffer_string(&json));
        cr_assert(capture->slices.count == COUNT ||
                  warning_count(capture->store, WARNING_DAMAGED_JSON) +
                          warning_count(capture->store, WARNING_INVALID_EVENT) +
                          warning_count(capture->store, WARNING_UNSUPPORTED_EVENT) +
                          warning_count(capture->store, WARNING_TRUNCATED) >
                      0);
        capture_free(capture);
        buffer_free(&json);
    }
}

Test(trace, an_event_just_over_the_limit_is_skipped)
{
    const char *json =
        "[{\"ph\":\"i\",\"ts\":1,\"name\":\"ab\"},{\"ph\":\"i\",\"ts\":1,\"name\":\"a\"}]";
    struct error error;
    struct capture *capture = try_trace(text_of(json), 28, &error);
    assert_ok(capture, error);
    cr_assert_str_eq(list_names(capture), "a");
    cr_assert_str_eq(list_warnings(capture), "event_too_large=1");
    capture_free(capture);
}

Test(trace, one_with_no_event_is_an_error)
{
    struct error error;
    cr_assert_null(try_trace(text_of("{\"traceEvents\": []}"), 0, &error));
    cr_assert_str_eq(error.code, "no_events");
}

Test(trace, tasks_go_to_the_operators_of_their_own_group)
{
#define TRACK(tid, name)                                                                           \
    "{'ph':'M','name':'thread_name','pid':5,'tid':" #tid ",'args':{'name':'" name "'}}"
#define TASK(tid, ts)                                                                              \
    "{'ph':'X','name':'Memcpy','pid':5,'tid':" #tid ",'ts':" #ts                                   \
    ",'dur':0.0005,'args':{'size(Byte)':8}}"
#define OPERATOR(tid, ts) "{'ph':'X','name':'hcom','pid':5,'tid':" #tid ",'ts':" #ts ",'dur':5}"
    const struct capture *capture =
        read_events(EVENTS(TASK(1, 5), TASK(1, 20), TASK(3, 25), OPERATOR(0, 10), OPERATOR(0, 20),
                           OPERATOR(2, 15), TRACK(0, "Group 0 Communication"), TRACK(1, "Plane 0"),
                           TRACK(2, "Group group_name_0 Communication"), TRACK(3, "Plane 7"),
                           "{'ph':'M','name':'process_name','pid':5,'args':{'name':'HCCL'}}"));
    const struct collective_task *tasks = capture->collective_tasks.items;
    cr_assert_eq(capture->collective_tasks.count, 3);
    cr_assert(tasks[0].collective == 0 && tasks[1].collective == 1 && tasks[2].collective == 2);
    cr_assert(tasks[2].plane == 7 && tasks[2].duration_ns == 0.5 && tasks[2].size_bytes == 8);
    cr_assert_eq(capture->collectives.items[0].group_hash, 0);
    cr_assert_str_eq(capture_string(capture, capture->collectives.items[2].group_hash),
                     "5862276093215481612");
}

Test(trace, an_nccl_kernel_takes_its_args_from_the_host_call)
{
    const struct capture *capture = read_trace(
        "[{'ph':'X','cat':'kernel','name':'ncclDevKernel','ts':9,'dur':1,'args':{'External id':4}},"
        "{'ph':'X','cat':'cpu_op','name':'record_param_comms','ts':1,'dur':1,'args':{'External "
        "id':4,"
        "'Collective name':'allreduce','In msg nelems':5,'Out msg nelems':10,'Group size':2,"
        "'Process Group Name':'3','Process Group Ranks':'[6, 2]'}}]");
    const struct collective *collective = capture->collectives.items;
    cr_assert(collective->is_nccl && collective->element_count == 10 &&
              collective->rank_count == 2);
    cr_assert(capture->group_members.count == 2 && capture->group_members.items[0] == 2);
}

Test(trace, kineto_memory_instants_of_a_device_become_records)
{
    const struct capture *capture =
        read_events(EVENTS("{'ph':'i','name':'[memory]','ts':1,'args':{'Device Id':-1,'Total "
                           "Allocated':1,'Total Reserved':0}}",
                           "{'ph':'i','name':'[memory]','ts':2,'args':{'Device Id':3,'Total "
                           "Allocated':5,'Total Reserved':8}}"));
    const struct memory_record *record = capture->memory_records.items;
    cr_assert_eq(capture->memory_records.count, 1);
    cr_assert(record->time_ns == 2000 && record->device == 3 && record->allocated_bytes == 5 &&
              record->reserved_bytes == 8);
}

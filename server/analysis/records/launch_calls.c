/* Launch calls with no kernel. Inside the capture of a graph that is as it should be. Elsewhere the
 * profiler has dropped the kernel's record, of which Kineto gives no other sign. */
#include "checks.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/warning.h"

enum {
    /* Work that was launched, or still queued, this close to the end may have run after it. */
    END_MARGIN_NS = 1000000
};

enum call_kind {
    CALL_NOT_YET_NAMED,
    CALL_OTHER,
    CALL_LAUNCH,
    CALL_BEGIN_CAPTURE,
    CALL_END_CAPTURE
};

/* Parts of names, which take the prefixes cuda, cu and hip and suffixes such as ExC and _v2. */
static const struct {
    const char *part;
    enum call_kind kind;
} call_names[] = {
    {"LaunchKernel", CALL_LAUNCH},
    {"LaunchCooperativeKernel", CALL_LAUNCH},
    {"Node@launch", CALL_LAUNCH},
    {"StreamBeginCapture", CALL_BEGIN_CAPTURE},
    {"StreamEndCapture", CALL_END_CAPTURE},
    {"aclmdlRICaptureBegin", CALL_BEGIN_CAPTURE},
    {"aclmdlRICaptureEnd", CALL_END_CAPTURE},
};

static enum call_kind kind_of_name(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(call_names); i++) {
        if (text_contains(name, call_names[i].part)) {
            return call_names[i].kind;
        }
    }
    return CALL_OTHER;
}

struct survey {
    struct capture *capture;
    uint8_t *kinds;  /* enum call_kind, by the string id of a name. */
    bool *is_linked; /* By slice: it is an end of a link from the host to a device. */

    struct record_spans captures;
    size_t open_captures;
    struct record_spans barren; /* Launches with no kernel, outside those. */
    int64_t launches;
    const struct slice *last_linked; /* Of the launches. */

    bool has_linked_work;
    size_t orphans; /* Kernels with no launch, after the first that has one. */
    int64_t work_end_ns;
    int64_t last_start_ns;
};

static void begin_capture(struct survey *survey, int64_t start_ns, uint32_t call)
{
    if (survey->open_captures++ == 0) {
        array_add(&survey->captures, (struct record_span){start_ns, MAX_TIME_NS, call});
    }
}

static void end_capture(struct survey *survey, uint32_t call)
{
    if (survey->captures.count == 0) {
        /* It began before the profile, and so was open since the last launch that ran. */
        int64_t start_ns = survey->last_linked ? slice_end_ns(survey->last_linked) : -MAX_TIME_NS;
        while (survey->barren.count > 0 && array_last(&survey->barren)->start_ns >= start_ns) {
            survey->barren.count--;
        }
        begin_capture(survey, start_ns, call);
    }
    if (survey->open_captures > 0 && --survey->open_captures == 0) {
        array_last(&survey->captures)->end_ns = slice_end_ns(&survey->capture->slices.items[call]);
    }
}

/* A runtime's call and the driver's call inside it are one launch. */
static bool is_inside(const struct slice *inner, const struct slice *outer)
{
    return outer && outer->track == inner->track && inner->start_ns < slice_end_ns(outer);
}

static void add_launch(struct survey *survey, uint32_t id)
{
    const struct slice *slices = survey->capture->slices.items;
    const struct slice *call = &slices[id];
    bool is_in_barren =
        survey->barren.count > 0 && is_inside(call, &slices[array_last(&survey->barren)->slice]);
    bool is_in_linked = is_inside(call, survey->last_linked);
    survey->launches += !is_in_barren && !is_in_linked;
    if (survey->is_linked[id]) {
        survey->barren.count -= is_in_barren;
        survey->last_linked = call;
    } else if (!is_in_barren && !is_in_linked && survey->open_captures == 0) {
        array_add(&survey->barren, (struct record_span){call->start_ns, slice_end_ns(call), id});
    }
}

static void add_call(struct survey *survey, uint32_t id)
{
    const struct slice *call = &survey->capture->slices.items[id];
    uint8_t *kind = &survey->kinds[call->name];
    if (*kind == CALL_NOT_YET_NAMED) {
        *kind = (uint8_t)kind_of_name(capture_text(survey->capture, call->name));
    }
    if (*kind == CALL_LAUNCH) {
        add_launch(survey, id);
    } else if (*kind == CALL_BEGIN_CAPTURE) {
        begin_capture(survey, call->start_ns, id);
    } else if (*kind == CALL_END_CAPTURE) {
        end_capture(survey, id);
    }
}

static void take_survey(struct survey *survey)
{
    struct capture *capture = survey->capture;
    for (size_t i = 0; i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        if (LINK_BIT(link->kind) & HOST_TO_DEVICE_LINKS) {
            survey->is_linked[link->source] = survey->is_linked[link->destination] = true;
        }
    }
    const uint32_t *order = builder_order(capture);
    for (size_t i = 0; i < capture->slices.count; i++) {
        const struct slice *slice = &capture->slices.items[order[i]];
        if (slice_has_role(slice, ROLE_BIT(ROLE_CALL) | ROLE_BIT(ROLE_GPU_CALL))) {
            add_call(survey, order[i]);
            survey->last_start_ns = slice->start_ns;
        } else if (slice_has_role(slice, WORK_ROLES)) {
            survey->has_linked_work |= survey->is_linked[order[i]];
            survey->orphans += survey->has_linked_work && !survey->is_linked[order[i]];
            survey->work_end_ns = number_max(survey->work_end_ns, slice_end_ns(slice));
        }
    }
}

/* Leaves the barren launches whose kernels must have run while the profiler was recording. */
static void keep_lost(struct survey *survey)
{
    struct record_spans *barren = &survey->barren;
    /* Where kernels lack their launches too, it may be only the links that are missing. */
    if (!survey->last_linked || survey->orphans >= barren->count ||
        warning_count(survey->capture->store, WARNING_MERGED_RANKS) > 0) {
        barren->count = 0;
    }
    while (barren->count > 0 && array_last(barren)->start_ns > survey->last_linked->start_ns &&
           number_max(array_last(barren)->end_ns, survey->work_end_ns) >
               survey->last_start_ns - END_MARGIN_NS) {
        barren->count--;
    }
}

void launch_calls_check(struct capture *capture)
{
    struct survey survey = {.capture = capture,
                            .kinds = bulk_new(store_string_count(capture->store), 1),
                            .is_linked = bulk_new(capture->slices.count, sizeof(bool)),
                            .work_end_ns = NO_VALUE};
    take_survey(&survey);
    keep_lost(&survey);
    warning_add(capture->store, WARNING_LOST_RECORDS, (int64_t)survey.barren.count, NULL, NO_VALUE,
                "%zu of %lld launches have no kernel: the profiler lost their records. Kernel "
                "times are too low, and the gaps that this leaves are not blamed on the host.",
                survey.barren.count, (long long)survey.launches);
    store_take_array(capture->store, &graph_capture_table, &survey.captures);
    store_take_array(capture->store, &lost_launch_table, &survey.barren);
    bulk_free(survey.kinds);
    bulk_free(survey.is_linked);
}

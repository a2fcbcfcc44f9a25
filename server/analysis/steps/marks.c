/* marks.c - finds what marks the steps: slices that match the user's pattern, else the input's own
 * list, else ProfilerStep#N, else the iterations of a graph on the device. A name is judged once,
 * however many slices have it. */
#include <ctype.h>
#include <fnmatch.h>

#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"
#include "parts.h"

/* The number that a name ends in, or NO_INDEX. */
static uint32_t trailing_number(struct text name)
{
    size_t start = name.size;
    while (start > 0 && isdigit((unsigned char)name.data[start - 1])) {
        start--;
    }
    uint64_t number;
    bool valid = number_parse_unsigned(text_skip(name, start), &number) && number < NO_INDEX;
    return valid ? (uint32_t)number : NO_INDEX;
}

static bool is_on_device(const struct capture *capture, const struct slice *slice)
{
    return slice_has_role(slice, DEVICE_ROLES | ROLE_BIT(ROLE_GPU_OTHER)) ||
           capture->tracks.items[slice->track].device != NO_INDEX;
}

static int order_marks(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct step *x = a;
    const struct step *y = b;
    return x->host_start_ns != y->host_start_ns ? COMPARE(x->host_start_ns, y->host_start_ns)
                                                : COMPARE(y->host_end_ns, x->host_end_ns);
}

/* The slices that match, in time order, with their times as the host range. */
static struct step_list find_slices(const struct capture *capture, const char *pattern,
                                    bool on_device)
{
    enum {
        UNJUDGED,
        MATCHES,
        DIFFERS
    };
    uint8_t *verdicts = bulk_new(store_string_count(capture->store), sizeof *verdicts);
    struct step_list marks = {0};
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        if (verdicts[slice->name] == UNJUDGED) {
            bool matches = fnmatch(pattern, capture_string(capture, slice->name), 0) == 0;
            verdicts[slice->name] = matches ? MATCHES : DIFFERS;
        }
        if (verdicts[slice->name] == MATCHES && slice->role != ROLE_SUMMARY &&
            is_on_device(capture, slice) == on_device) {
            struct step mark = step_unknown();
            mark.host_start_ns = slice->start_ns;
            mark.host_end_ns = slice_end_ns(slice);
            mark.step = trailing_number(capture_text(capture, slice->name));
            mark.slice = id;
            array_add(&marks, mark);
        }
    }
    bulk_free(verdicts);
    sort_items(marks.items, marks.count, sizeof *marks.items, order_marks, NULL);
    return marks;
}

static void drop_nested(struct step_list *marks)
{
    size_t kept = 0;
    for (size_t i = 0; i < marks->count; i++) {
        if (kept == 0 || marks->items[i].host_end_ns > marks->items[kept - 1].host_end_ns) {
            marks->items[kept++] = marks->items[i];
        }
    }
    marks->count = kept;
}

/* Steps are told apart by number, so unless each has its own they are counted from 1. */
static void number_marks(struct step_list *marks)
{
    struct map seen = {0};
    for (size_t i = 0; i < marks->count; i++) {
        if (marks->items[i].step != NO_INDEX) {
            map_put(&seen, marks->items[i].step, 0);
        }
    }
    for (size_t i = 0; seen.count < marks->count && i < marks->count; i++) {
        marks->items[i].step = (uint32_t)i + 1;
    }
    map_free(&seen);
}

static int64_t last_end_ns(const struct capture *capture)
{
    int64_t end_ns = -MAX_TIME_NS;
    for (size_t i = 0; i < capture->slices.count; i++) {
        end_ns = number_max(end_ns, slice_end_ns(&capture->slices.items[i]));
    }
    return end_ns;
}

/* A point in time or a kernel only says where a step begins: it lasts until the next one. */
static void stretch_openers(const struct capture *capture, struct step_list *marks)
{
    for (size_t i = 0; i < marks->count; i++) {
        struct step *mark = &marks->items[i];
        const struct slice *slice = &capture->slices.items[mark->slice];
        if (slice->duration_ns == 0 ||
            slice_has_role(slice, DEVICE_ROLES & ~ROLE_BIT(ROLE_DEVICE_MARK))) {
            mark->host_end_ns = i + 1 < marks->count ? mark[1].host_start_ns : last_end_ns(capture);
        }
    }
}

static void move_to_device(struct step_list *marks)
{
    for (size_t i = 0; i < marks->count; i++) {
        struct step *mark = &marks->items[i];
        mark->start_ns = mark->host_start_ns;
        mark->end_ns = mark->host_end_ns;
        mark->host_start_ns = mark->host_end_ns = NO_VALUE;
    }
}

static struct step_list find_by_pattern(const struct capture *capture, const char *pattern)
{
    struct step_list marks = find_slices(capture, pattern, false);
    bool on_device = marks.count == 0;
    if (on_device) {
        marks = find_slices(capture, pattern, true);
    }
    drop_nested(&marks);
    stretch_openers(capture, &marks);
    if (on_device) {
        move_to_device(&marks);
    }
    return marks;
}

/* msprof's slices leave out the wait for the next batch, which is part of the next iteration. */
static struct step_list find_iterations(const struct capture *capture)
{
    struct step_list marks = find_slices(capture, "Iteration [0-9]*", true);
    drop_nested(&marks);
    move_to_device(&marks);
    for (size_t i = 1; i < marks.count; i++) {
        struct step *mark = &marks.items[i];
        if (mark[-1].step + 1 == mark->step) {
            mark->start_ns = number_min(mark->start_ns, mark[-1].end_ns);
        }
    }
    return marks;
}

static struct step_list find_profiler_steps(const struct capture *capture)
{
    struct step_list slices = find_slices(capture, "ProfilerStep#[0-9]*", false);
    drop_nested(&slices);
    if (capture->step_marks.count == 0) {
        return slices;
    }
    struct map slice_of_step = {0};
    for (size_t i = 0; i < slices.count; i++) {
        map_put(&slice_of_step, slices.items[i].step, slices.items[i].slice);
    }
    struct step_list marks = {0};
    for (size_t i = 0; i < capture->step_marks.count; i++) {
        const struct step_mark *listed = &capture->step_marks.items[i];
        struct step mark = step_unknown();
        mark.host_start_ns = listed->start_ns;
        mark.host_end_ns = number_max(listed->start_ns, listed->end_ns);
        mark.step = listed->number;
        mark.slice = map_get(&slice_of_step, listed->number);
        array_add(&marks, mark);
    }
    map_free(&slice_of_step);
    array_free(&slices);
    sort_items(marks.items, marks.count, sizeof *marks.items, order_marks, NULL);
    return marks;
}

struct step_list marks_find(struct capture *capture, const char *pattern)
{
    struct step_list marks = {0};
    if (pattern[0]) {
        marks = find_by_pattern(capture, pattern);
        warning_add(capture->store, WARNING_STEP_PATTERN_UNMATCHED, marks.count == 0, NULL,
                    NO_VALUE,
                    "no slice is named like the step pattern '%s', so the profiler's steps are "
                    "used; the pattern must match a whole name, with * for any text",
                    pattern);
    }
    if (marks.count == 0) {
        marks = find_profiler_steps(capture);
    }
    if (marks.count == 0) {
        marks = find_iterations(capture);
    }
    number_marks(&marks);
    return marks;
}

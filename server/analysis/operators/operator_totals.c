/* One pass over the slices in time order keeps each thread's open operators on a stack. Device work
 * goes to the operator that its link names, or on a GPU to the innermost one around its launch
 * call, and from there up the stack. A call inside one of the same name adds nothing to the
 * totals, which would otherwise count that time twice. */
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"
#include "npuscope/model/nesting.h"
#include "npuscope/model/statistics.h"
#include "totals.h"

#define GPU_LINKS                                                                                  \
    (LINK_BIT(LINK_GPU_KERNEL) | LINK_BIT(LINK_GPU_MEMCPY) | LINK_BIT(LINK_GPU_MEMSET))

enum {
    PREFETCH_SLICES = 32, /* In time order the slices lie far apart. */
    MAX_RECURSION = 256   /* How many levels out a call of the same name is looked for. */
};

static const struct column columns[] = {
    COLUMN(struct operator_total, name, COLUMN_STRING | OR_NULL, "The operator."),
    COLUMN(struct operator_total, count, COLUMN_INTEGER | OR_NULL, "Its calls."),
    COLUMN(struct operator_total, device_self_ns, COLUMN_INTEGER | OR_NULL,
           "Of the work that it launched itself."),
    COLUMN(struct operator_total, device_total_ns, COLUMN_INTEGER | OR_NULL,
           "With that of the operators that it called."),
    COLUMN(struct operator_total, host_self_ns, COLUMN_INTEGER | OR_NULL,
           "On the host, without the operators that it called."),
    COLUMN(struct operator_total, host_total_ns, COLUMN_INTEGER | OR_NULL, "On the host."),
    COLUMN(struct operator_total, slice, COLUMN_INDEX | OR_NULL,
           "The call with the most device time, else the longest."),
};

const struct table operator_total_table =
    TABLE("operator", struct operator_total, columns, "OperatorTotal",
          "All calls of one framework operator.");

struct frame {
    int64_t duration_ns;
    int64_t inner_host_ns;
    int64_t device_self_ns;
    int64_t device_total_ns;
    uint32_t slice;
    uint32_t row;
    bool is_recursive;
};

struct thread {
    struct nesting_walk open;
    ARRAY(struct frame) frames; /* One for each open operator. */
};

struct row {
    struct operator_total total;
    int64_t best_device_ns; /* Those of `total.slice`. */
    int64_t best_host_ns;
};

struct walk {
    const struct capture *capture;
    struct step_sums *by_step;
    uint64_t *is_launcher; /* A bit for each slice: few are, and the map is slow to say so. */
    struct map launchers;  /* From a slice to its place in `launched_ns`. */
    ARRAY(int64_t) launched_ns;
    uint32_t *row_of_name; /* One more than the row; NO_INDEX for a name that is left out. */
    ARRAY(struct row) rows;
};

/* Events and waits take time on a stream, but are no work. */
static bool is_work(const struct capture *capture, const struct link *link)
{
    const struct slice *slice = &capture->slices.items[link->destination];
    if (slice->is_unfinished || link->kind != LINK_TORCH_NPU) {
        return !slice->is_unfinished && (LINK_BIT(link->kind) & GPU_LINKS);
    }
    return slice_has_role(slice, ROLE_BIT(ROLE_KERNEL) | ROLE_BIT(ROLE_COLLECTIVE)) ||
           text_starts_with(capture_text(capture, slice->name), "MEMCPY");
}

static void sum_launched_work(struct walk *walk)
{
    const struct capture *capture = walk->capture;
    for (size_t i = 0; i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        if (!is_work(capture, link)) {
            continue;
        }
        walk->is_launcher[link->source / 64] |= UINT64_C(1) << link->source % 64;
        uint32_t place =
            map_get_or_put(&walk->launchers, link->source, (uint32_t)walk->launched_ns.count);
        if (place >= walk->launched_ns.count) {
            array_add(&walk->launched_ns, 0);
        }
        walk->launched_ns.items[place] = number_add(
            walk->launched_ns.items[place], capture->slices.items[link->destination].duration_ns);
    }
}

static void credit(const struct walk *walk, struct frame *frame, uint32_t launcher)
{
    if (walk->is_launcher[launcher / 64] >> launcher % 64 & 1) {
        int64_t launched_ns = walk->launched_ns.items[map_get(&walk->launchers, launcher)];
        frame->device_self_ns = number_add(frame->device_self_ns, launched_ns);
        frame->device_total_ns = number_add(frame->device_total_ns, launched_ns);
    }
}

static uint32_t row_of(struct walk *walk, uint32_t name)
{
    uint32_t *known = &walk->row_of_name[name];
    if (*known == 0 && operator_name_is_step(capture_text(walk->capture, name))) {
        *known = NO_INDEX;
    } else if (*known == 0) {
        array_add(&walk->rows, (struct row){{.name = name}, -1, -1});
        *known = (uint32_t)walk->rows.count;
    }
    return *known == NO_INDEX ? NO_INDEX : *known - 1;
}

static void close_frame(struct walk *walk, struct thread *thread)
{
    struct frame frame = thread->frames.items[--thread->frames.count];
    struct row *row = &walk->rows.items[frame.row];
    struct operator_total *total = &row->total;
    total->count++;
    total->device_self_ns = number_add(total->device_self_ns, frame.device_self_ns);
    total->host_self_ns =
        number_add(total->host_self_ns, number_max(frame.duration_ns - frame.inner_host_ns, 0));
    if (!frame.is_recursive) {
        total->device_total_ns = number_add(total->device_total_ns, frame.device_total_ns);
        total->host_total_ns = number_add(total->host_total_ns, frame.duration_ns);
        step_sums_add_call(walk->by_step, &walk->capture->slices.items[frame.slice],
                           frame.device_total_ns);
    }
    if (frame.device_total_ns != row->best_device_ns ? frame.device_total_ns > row->best_device_ns
                                                     : frame.duration_ns > row->best_host_ns) {
        row->best_device_ns = frame.device_total_ns;
        row->best_host_ns = frame.duration_ns;
        total->slice = frame.slice;
    }
    if (thread->frames.count > 0) {
        struct frame *outer = array_last(&thread->frames);
        outer->device_total_ns = number_add(outer->device_total_ns, frame.device_total_ns);
        outer->inner_host_ns = number_add(outer->inner_host_ns, frame.duration_ns);
    }
}

static void close_frames(struct walk *walk, struct thread *thread, size_t kept)
{
    assert(kept <= thread->frames.count);
    while (thread->frames.count > kept) {
        close_frame(walk, thread);
    }
}

static void visit_operator(struct walk *walk, struct thread *thread, uint32_t id)
{
    const struct slice *slices = walk->capture->slices.items;
    struct frame frame = {
        .duration_ns = slices[id].duration_ns, .slice = id, .row = row_of(walk, slices[id].name)};
    if (frame.row == NO_INDEX) {
        return;
    }
    nesting_walk_enter(&thread->open, slices, id);
    size_t depth = thread->open.count - 1;
    close_frames(walk, thread, depth);
    for (size_t i = depth > MAX_RECURSION ? depth - MAX_RECURSION : 0; i < depth; i++) {
        frame.is_recursive |= thread->frames.items[i].row == frame.row;
    }
    credit(walk, &frame, id);
    array_add(&thread->frames, frame);
}

static void visit_gpu_call(struct walk *walk, struct thread *thread, uint32_t id)
{
    nesting_walk_to(&thread->open, nesting_beginning(&walk->capture->slices.items[id]));
    close_frames(walk, thread, thread->open.count);
    if (thread->frames.count > 0) {
        credit(walk, array_last(&thread->frames), id);
    }
}

static int order_by_time(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct operator_total *x = a;
    const struct operator_total *y = b;
    int order = COMPARE(y->device_total_ns, x->device_total_ns);
    return order ? order : COMPARE(y->host_total_ns, x->host_total_ns);
}

static void walk_slices(struct walk *walk, struct capture *capture)
{
    struct thread *threads = bulk_new(capture->tracks.count, sizeof *threads);
    const uint32_t *order = builder_order(capture);
    for (size_t i = 0; i < capture->slices.count; i++) {
        if (i + PREFETCH_SLICES < capture->slices.count) {
            __builtin_prefetch(&capture->slices.items[order[i + PREFETCH_SLICES]]);
        }
        const struct slice *slice = &capture->slices.items[order[i]];
        if (slice_has_role(slice, OPERATOR_ROLES) && !slice->is_instant) {
            visit_operator(walk, &threads[slice->track], order[i]);
        } else if (slice->role == ROLE_GPU_CALL && !slice->is_instant) {
            visit_gpu_call(walk, &threads[slice->track], order[i]);
        }
    }
    for (size_t i = 0; i < capture->tracks.count; i++) {
        close_frames(walk, &threads[i], 0);
        array_free(&threads[i].open);
        array_free(&threads[i].frames);
    }
    bulk_free(threads);
}

/* With no operators on the timeline, the profiler's own totals stand in. */
static void add_statistics(struct walk *walk)
{
    size_t count;
    const struct operator_statistic *rows =
        store_rows(walk->capture->store, &operator_statistic_table, &count);
    for (size_t i = 0; i < count; i++) {
        const struct operator_statistic *row = &rows[i];
        uint32_t place = row_of(walk, row->name);
        if (place < walk->rows.count) {
            walk->rows.items[place].total = (struct operator_total){row->device_self_ns,
                                                                    row->device_total_ns,
                                                                    row->host_self_ns,
                                                                    row->host_total_ns,
                                                                    row->count,
                                                                    row->name,
                                                                    NO_INDEX};
        }
    }
}

void operator_totals_build(struct capture *capture, struct step_sums *by_step)
{
    struct walk walk = {.capture = capture, .by_step = by_step};
    walk.row_of_name = bulk_new(store_string_count(capture->store), sizeof *walk.row_of_name);
    walk.is_launcher = bulk_new(capture->slices.count / 64 + 1, sizeof *walk.is_launcher);
    sum_launched_work(&walk);
    walk_slices(&walk, capture);
    if (walk.rows.count == 0) {
        add_statistics(&walk);
    }

    struct operator_total *totals = bulk_new(walk.rows.count, sizeof *totals);
    for (size_t i = 0; i < walk.rows.count; i++) {
        totals[i] = walk.rows.items[i].total;
    }
    sort_items(totals, walk.rows.count, sizeof *totals, order_by_time, NULL);
    store_take(capture->store, &operator_total_table, totals, walk.rows.count);
    bulk_free(walk.is_launcher);
    map_free(&walk.launchers);
    array_free(&walk.launched_ns);
    array_free(&walk.rows);
    bulk_free(walk.row_of_name);
}

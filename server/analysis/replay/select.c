/* select.c - which tasks and collectives a change is about. */
#include "npuscope/analysis/efficiency.h"
#include "npuscope/base/sort.h"
#include "scenario.h"

enum verdict {
    UNJUDGED,
    MATCHES,
    DIFFERS
};

struct sieve {
    const struct capture *capture;
    const struct change *change;
    const struct work_row *works;
    const struct sequence_row *sequences;
    uint8_t *verdicts[SELECT_SEQUENCE + 1]; /* By string id. */
    struct span_union modules;
};

static bool matches(struct sieve *sieve, enum selector selector, uint32_t text)
{
    if (!sieve->change->selectors[selector].is_set) {
        return true;
    }
    if (!sieve->verdicts[selector]) {
        sieve->verdicts[selector] = bulk_new(store_string_count(sieve->capture->store), 1);
    }
    uint8_t *verdict = &sieve->verdicts[selector][text];
    if (*verdict == UNJUDGED) {
        *verdict =
            change_matches_text(sieve->change, selector, capture_string(sieve->capture, text))
                ? MATCHES
                : DIFFERS;
    }
    return *verdict == MATCHES;
}

/* A kernel with no type has one in its name, and on a GPU its operator stands for one too. */
static bool matches_type(struct sieve *sieve, const struct kernel *kernel,
                         const struct work_row *work)
{
    return matches(sieve, SELECT_TYPE, kernel->op_type ? kernel->op_type : kernel->name) ||
           (work && matches(sieve, SELECT_TYPE, work->type));
}

static bool is_within(const struct span_union *spans, int64_t time_ns)
{
    size_t begun = sort_count_below(spans->items, spans->count, sizeof *spans->items, time_ns + 1);
    return begun > 0 && time_ns < spans->items[begun - 1].end_ns;
}

static struct span_union union_of(struct span *spans, size_t count)
{
    struct span_union all = {0};
    sort_items(spans, count, sizeof *spans, sort_by_leading_int64, NULL);
    for (size_t i = 0; i < count; i++) {
        span_union_add(&all, spans[i]);
    }
    return all;
}

/* The calls of the modules, and the backward operators of what they ran. */
static struct span_union module_spans(const struct capture *capture, const struct change *change)
{
    ARRAY(struct span) spans = {0};
    for (size_t i = 0; i < capture->name_runs.count; i++) {
        const struct name_run *run = &capture->name_runs.items[i];
        char *class =
            memory_format("%.*s", TEXT_ARGS(module_class_of(capture_text(capture, run->name))));
        for (size_t k = 0, count = *class && change_matches_text(change, SELECT_MODULE, class)
                                       ? run->count
                                       : 0;
             k < count; k++) {
            array_add(&spans,
                      nesting_whole(
                          &capture->slices.items[capture->slices_by_name.items[run->first + k]]));
        }
        free(class);
    }
    struct span_union forward = union_of(spans.items, spans.count);
    for (size_t i = 0; forward.count > 0 && i < capture->links.count; i++) {
        const struct link *link = &capture->links.items[i];
        if (link->kind == LINK_FWDBWD &&
            is_within(&forward, capture->slices.items[link->source].start_ns)) {
            array_add(&spans, nesting_whole(&capture->slices.items[link->destination]));
        }
    }
    struct span_union all = union_of(spans.items, spans.count);
    array_free(&forward);
    array_free(&spans);
    return all;
}

static bool matches_kernel(struct sieve *sieve, const struct task *task)
{
    const struct change *change = sieve->change;
    const struct kernel *kernel = &sieve->capture->kernels.items[task->row];
    const struct work_row *work = kernel->work == NO_INDEX ? NULL : &sieve->works[kernel->work];
    const struct sequence_row *sequence =
        kernel->sequence == NO_INDEX ? NULL : &sieve->sequences[kernel->sequence];
    return change_matches_number(change, SELECT_CATEGORY, kernel->category) &&
           change_matches_number(change, SELECT_PHASE, kernel->phase) &&
           change_matches_number(change, SELECT_LAYER, kernel->layer) &&
           change_matches_number(change, SELECT_PATTERN,
                                 sequence ? sequence->pattern : PATTERN_NONE) &&
           change_matches_number(change, SELECT_PRECISION,
                                 work && work->family != FAMILY_OTHER ? work->precision
                                                                      : PRECISION_UNKNOWN) &&
           (sequence || change->action != ACTION_FUSE) && matches_type(sieve, kernel, work) &&
           matches(sieve, SELECT_CORE_TYPE, kernel->core_type) &&
           matches(sieve, SELECT_INPUT_SHAPES, work ? work->input_shapes : kernel->input_shapes) &&
           matches(sieve, SELECT_SEQUENCE, sequence ? sequence->types : 0) &&
           (!change->selectors[SELECT_MODULE].is_set ||
            (task->launch != NO_INDEX && is_within(&sieve->modules, task->issue_ns)));
}

static bool has_kernel_selector(const struct change *change)
{
    bool has_any = change->action == ACTION_FUSE;
    for (enum selector selector = SELECT_NAME + 1; selector < SELECTOR_COUNT; selector++) {
        has_any |= change->selectors[selector].is_set;
    }
    return has_any;
}

void select_tasks(const struct replay *replay, const struct part *part, const struct change *change,
                  struct id_list *tasks)
{
    const struct capture *capture = part->capture;
    size_t count;
    struct sieve sieve = {capture, change, store_rows(capture->store, &work_row_table, &count),
                          store_rows(capture->store, &sequence_row_table, &count)};
    if (change->selectors[SELECT_MODULE].is_set) {
        sieve.modules = module_spans(capture, change);
    }
    enum path_cause cause = change->target == TARGET_KERNELS ? CAUSE_COMPUTING : CAUSE_COPY;
    bool is_narrowed = has_kernel_selector(change);
    tasks->count = 0;
    for (uint32_t i = part->first_task; i < part->end_task; i++) {
        const struct task *task = &replay->tasks.items[i];
        if (task->cause == cause && matches(&sieve, SELECT_NAME, task->name) &&
            task_edge(replay, task) != NO_INDEX && (!is_narrowed || matches_kernel(&sieve, task))) {
            array_add(tasks, i);
        }
    }
    for (size_t i = 0; i < COUNT_OF(sieve.verdicts); i++) {
        bulk_free(sieve.verdicts[i]);
    }
    array_free(&sieve.modules);
}

static bool holds_ranks(const struct replay *replay, const struct meeting *meeting,
                        const struct change *change)
{
    size_t held = 0;
    size_t wanted = 0;
    for (size_t i = 0; i < change->rank_count; i++) {
        wanted += i == 0 || change->ranks[i] != change->ranks[i - 1];
    }
    for (size_t i = 0; wanted > 0 && i < meeting->member_count; i++) {
        held += change_has_rank(
            change,
            replay->parts
                .items[replay->tasks.items[replay->members.items[meeting->first_member + i]].part]
                .rank);
    }
    return held >= wanted;
}

bool select_meeting(const struct replay *replay, const struct meeting *meeting,
                    const struct change *change)
{
    const struct cluster *cluster = &replay->cluster;
    uint32_t role =
        meeting->collective == NO_INDEX
            ? 0
            : cluster->groups.items[cluster->collectives.items[meeting->collective].group].role;
    if (!change_matches_number(change, SELECT_COLLECTIVE, meeting->collective) ||
        !change_matches_text(change, SELECT_GROUP, store_string(replay->run->store, role)) ||
        !holds_ranks(replay, meeting, change)) {
        return false;
    }
    for (size_t i = 0; i < meeting->member_count; i++) {
        const struct task *task =
            &replay->tasks.items[replay->members.items[meeting->first_member + i]];
        const struct capture *capture = replay->parts.items[task->part].capture;
        const struct collective *call = &capture->collectives.items[task->row];
        if (change_matches_text(change, SELECT_NAME, capture_string(capture, call->name)) &&
            (!change->selectors[SELECT_TYPE].is_set ||
             change_matches_text(change, SELECT_TYPE,
                                 operator_type_names[operator_type_of(capture->store, call)]))) {
            return true;
        }
    }
    return false;
}

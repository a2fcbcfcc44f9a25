#include "host_stack.h"

#include "npuscope/base/json_tree.h"
#include "npuscope/base/map.h"
#include "npuscope/model/args.h"
#include "npuscope/model/cover.h"

enum {
    MAX_EXACT_READS = 65536 /* One gap can hold any number of operators. */
};

enum name_trait {
    NAME_IS_JUDGED = 1,
    NAME_IS_OPERATOR = 2,
    NAME_IS_USER_FRAME = 4
};

struct host_stacks {
    struct capture *capture;
    struct cover *cover; /* Made on first use: a device that never waits needs none. */
    struct cover *work;  /* Likewise, of the operators and calls alone. */
    struct args_reader args;
    uint8_t *traits; /* By the string id of a slice's name. */
    struct map sites;
    size_t exact_reads_left;
};

struct host_stacks *host_stacks_new(struct capture *capture, bool reads_every_stack)
{
    struct host_stacks *stacks = memory_new(1, sizeof *stacks);
    stacks->capture = capture;
    stacks->args.capture = capture;
    stacks->traits = bulk_new(store_string_count(capture->store), 1);
    stacks->exact_reads_left = reads_every_stack ? MAX_EXACT_READS : 0;
    return stacks;
}

void host_stacks_free(struct host_stacks *stacks)
{
    cover_free(stacks->cover);
    cover_free(stacks->work);
    args_reader_free(&stacks->args);
    bulk_free(stacks->traits);
    map_free(&stacks->sites);
    free(stacks);
}

void host_stack_at(struct host_stacks *stacks, uint32_t track, int64_t time_ns,
                   struct host_stack *stack)
{
    if (!stacks->cover) {
        stacks->cover = cover_new(stacks->capture, COVER_THREAD, HOST_ROLES);
    }
    stack->depth = cover_holders(stacks->cover, track, nesting_instant(time_ns), stack->slices,
                                 MAX_STACK_DEPTH);
}

/* From "/usr/lib/python3.9/site-packages/torch/x.py(3): f" to "torch/x.py(3): f". */
static struct text without_install_path(struct text frame)
{
    struct text within = text_after(frame, "-packages/");
    return within.data ? within : frame;
}

static bool is_user_frame(struct text frame)
{
    static const char *const libraries[] = {"torch/",       "torch_npu/",       "contextlib.py",
                                            "threading.py", "multiprocessing/", "queue.py",
                                            "selectors.py", "runpy.py"};
    frame = without_install_path(frame);
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (text_starts_with(frame, libraries[i])) {
            return false;
        }
    }
    return text_contains(frame, ".py(") && !text_contains(frame, "/lib/python3");
}

static bool has_trait(struct host_stacks *stacks, uint32_t slice, unsigned roles,
                      enum name_trait trait)
{
    const struct slice *row = &stacks->capture->slices.items[slice];
    if (!slice_has_role(row, roles)) {
        return false;
    }
    uint8_t *traits = &stacks->traits[row->name];
    if (!*traits) {
        struct text name = capture_text(stacks->capture, row->name);
        *traits = NAME_IS_JUDGED | (operator_name_is_dispatched(name) ? NAME_IS_OPERATOR : 0) |
                  (is_user_frame(name) ? NAME_IS_USER_FRAME : 0);
    }
    return (*traits & trait) != 0;
}

uint32_t host_stack_operator(struct host_stacks *stacks, const struct host_stack *stack)
{
    uint32_t outermost = NO_INDEX;
    for (size_t i = 0; i < stack->depth; i++) {
        if (has_trait(stacks, stack->slices[i], OPERATOR_ROLES, NAME_IS_OPERATOR)) {
            outermost = stack->slices[i];
        }
    }
    return outermost;
}

static bool is_work(struct host_stacks *stacks, uint32_t slice)
{
    return slice_has_role(&stacks->capture->slices.items[slice], CALL_ROLES) ||
           has_trait(stacks, slice, OPERATOR_ROLES, NAME_IS_OPERATOR);
}

uint32_t host_stacks_first_work(struct host_stacks *stacks, uint32_t track, struct span span)
{
    if (!stacks->work) {
        stacks->work = cover_new(stacks->capture, COVER_THREAD, OPERATOR_ROLES | CALL_ROLES);
    }
    for (int64_t at_ns = span.start_ns; at_ns < span.end_ns;) {
        uint32_t holders[MAX_STACK_DEPTH];
        size_t depth = cover_holders(stacks->work, track, (struct span){at_ns, at_ns + 1}, holders,
                                     MAX_STACK_DEPTH);
        while (depth-- > 0) {
            if (is_work(stacks, holders[depth])) {
                return holders[depth];
            }
        }
        uint32_t next = cover_next(stacks->work, track, at_ns + 1);
        at_ns = next == NO_INDEX ? span.end_ns : stacks->capture->slices.items[next].start_ns;
    }
    return NO_INDEX;
}

/* A `Call stack` arg lists its frames innermost first, with a semicolon between them. */
static uint32_t recorded_site(struct host_stacks *stacks, uint32_t slice)
{
    struct text args = args_read(&stacks->args, slice);
    struct json_tree tree = {0};
    struct error ignored;
    uint32_t site = 0;
    if (text_contains(args, "\"Call stack\"") && json_tree_parse(args, &tree, &ignored)) {
        struct text frames = json_tree_text(json_tree_get(tree.root, "Call stack"));
        for (struct text frame; site == 0 && text_split(&frames, ';', &frame);) {
            if (is_user_frame(text_trim(frame))) {
                site = store_intern(stacks->capture->store, without_install_path(text_trim(frame)));
            }
        }
    }
    json_tree_free(&tree);
    return site;
}

/* The arg has the line of the call. A Python function's slice has only the line of its `def`. */
static uint32_t site_of(struct host_stacks *stacks, const struct host_stack *stack)
{
    const struct slice *slices = stacks->capture->slices.items;
    uint32_t op = host_stack_operator(stacks, stack);
    for (size_t i = 0; op == NO_INDEX && i < stack->depth; i++) {
        /* A step's mark has the line that opened it, which says nothing of what ran inside. */
        const struct slice *around = &slices[stack->slices[i]];
        if (slice_has_role(around, OPERATOR_ROLES) &&
            !operator_name_is_step(capture_text(stacks->capture, around->name))) {
            op = stack->slices[i];
        }
    }
    uint32_t site = op == NO_INDEX ? 0 : recorded_site(stacks, op);
    for (size_t i = 0; site == 0 && i < stack->depth; i++) {
        if (has_trait(stacks, stack->slices[i], ROLE_BIT(ROLE_PYTHON_FUNCTION),
                      NAME_IS_USER_FRAME)) {
            site = slices[stack->slices[i]].name;
        }
    }
    return site;
}

static uint32_t forward_operator(const struct capture *capture, const struct host_stack *stack)
{
    uint32_t forward = NO_INDEX;
    for (size_t i = 0; forward == NO_INDEX && i < stack->depth; i++) {
        if (slice_has_role(&capture->slices.items[stack->slices[i]], OPERATOR_ROLES)) {
            forward = link_source_of(capture, stack->slices[i], LINK_BIT(LINK_FWDBWD));
        }
    }
    return forward;
}

/* Only operators and the user's frames count: ProfilerStep#N would make every step a new place. */
static uint64_t place_of(struct host_stacks *stacks, const struct host_stack *stack,
                         uint64_t context)
{
    uint64_t names[MAX_STACK_DEPTH + 1] = {context};
    size_t count = 1;
    for (size_t i = 0; i < stack->depth; i++) {
        if (has_trait(stacks, stack->slices[i], ~0U, NAME_IS_OPERATOR | NAME_IS_USER_FRAME)) {
            names[count++] = stacks->capture->slices.items[stack->slices[i]].name;
        }
    }
    return text_hash((struct text){(const char *)names, count * sizeof *names});
}

uint32_t host_stack_call_site(struct host_stacks *stacks, const struct host_stack *stack,
                              uint64_t context)
{
    uint64_t place = place_of(stacks, stack, context);
    uint32_t site = stacks->exact_reads_left > 0 ? NO_INDEX : map_get(&stacks->sites, place);
    stacks->exact_reads_left -= stacks->exact_reads_left > 0;
    if (site != NO_INDEX) {
        return site;
    }
    uint32_t forward = forward_operator(stacks->capture, stack);
    struct host_stack forward_stack;
    if (forward != NO_INDEX) {
        const struct slice *slice = &stacks->capture->slices.items[forward];
        host_stack_at(stacks, slice->track, slice->start_ns, &forward_stack);
    }
    site = site_of(stacks, forward == NO_INDEX ? stack : &forward_stack);
    map_put(&stacks->sites, place, site);
    return site;
}

/* host.c - what the host's slices say of each kernel: its phase and its modules. One sweep by start
 * keeps, for each thread, only the open slices that matter. */
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/builder.h"
#include "sequence.h"

#define RANGE_ROLES                                                                                \
    (OPERATOR_ROLES | ROLE_BIT(ROLE_PYTHON_FUNCTION) | ROLE_BIT(ROLE_MARK) | ROLE_BIT(ROLE_OTHER))

enum {
    MAX_MODULE_DEPTH = 64,
    IS_ORIGIN = 1 /* In `places`, until the sweep gets there. */
};

enum sign {
    SIGN_UNREAD,
    SIGN_NONE,
    SIGN_MODULE,
    SIGN_LOADER,
    SIGN_OPTIMIZER,
    SIGN_OPTIMIZER_STEP,
    SIGN_AUTOGRAD,
    SIGN_BACKWARD_CHUNK, /* As DualPipe's, which holds for every thread. */
    SIGN_ENGINE
};

/* A path of module classes. Node 0 is outside all. */
struct node {
    int64_t phase_ns[PHASE_COUNT];
    uint32_t parent;
    uint32_t module; /* A row of the totals. */
    uint32_t depth;
};

struct frame {
    int64_t end_ns;
    uint32_t node; /* In backward work, that of its forward operator. */
    uint8_t phase;
};

struct thread_frames {
    ARRAY(struct frame) open;
};

struct sweep {
    struct structure *structure;
    uint8_t *signs;      /* By the string id of a name, as is the next. */
    uint32_t *classes;   /* One more than a module's row. */
    uint32_t *places;    /* By slice: its node * PHASE_COUNT + its phase. */
    uint32_t *thread_of; /* By track. */
    struct thread_frames *threads;
    int64_t backward_until_ns;
    uint32_t device_annotation; /* That category, whose slices repeat the host's. */

    ARRAY(struct node) nodes;
    ARRAY(struct module_total) modules;
    struct map module_rows; /* By class. */
    struct map children;    /* By node and module. */
    struct map forward;     /* By sequence number: the node of the latest forward operator. */
};

static enum sign sign_of(struct text name)
{
    struct annotation ignored;
    return module_class_of(name).size > 0                                  ? SIGN_MODULE
           : text_starts_with(name, "enumerate(DataLoader)")               ? SIGN_LOADER
           : text_starts_with(name, "Optimizer.step#")                     ? SIGN_OPTIMIZER_STEP
           : text_starts_with(name, "Optimizer.")                          ? SIGN_OPTIMIZER
           : text_starts_with(name, "autograd::engine::evaluate_function") ? SIGN_AUTOGRAD
           : text_starts_with(name, "backward") || text_ends_with(name, "(B)") ||
                   text_ends_with(name, "(W)")
               ? SIGN_BACKWARD_CHUNK
           : name.size > 0 && annotation_parse(name.data, &ignored) ? SIGN_ENGINE
                                                                    : SIGN_NONE;
}

static uint32_t module_of(struct sweep *sweep, uint32_t name)
{
    if (!sweep->classes[name]) {
        struct store *store = sweep->structure->capture->store;
        uint32_t class = store_intern(store, module_class_of(store_text(store, name)));
        uint32_t row = map_get_or_put(&sweep->module_rows, class, (uint32_t)sweep->modules.count);
        if (row == sweep->modules.count) {
            array_add(&sweep->modules, (struct module_total){.name = class});
        }
        sweep->classes[name] = row + 1;
    }
    return sweep->classes[name] - 1;
}

static uint32_t child_of(struct sweep *sweep, uint32_t parent, uint32_t module)
{
    uint32_t depth = sweep->nodes.items[parent].depth + 1;
    if (depth > MAX_MODULE_DEPTH || sweep->nodes.count == NO_INDEX / PHASE_COUNT) {
        return parent;
    }
    uint32_t node =
        map_get_or_put(&sweep->children, map_pair(parent, module), (uint32_t)sweep->nodes.count);
    if (node == sweep->nodes.count) {
        array_add(&sweep->nodes, (struct node){.parent = parent, .module = module, .depth = depth});
    }
    return node;
}

/* Forward work inside backward work is recomputation, and starts from no module. */
static void go_forward(struct frame *frame)
{
    if (frame->phase == PHASE_BACKWARD) {
        frame->phase = PHASE_RECOMPUTATION;
        frame->node = 0;
    }
}

static void go_backward(struct sweep *sweep, const struct slice *slice, int64_t sequence,
                        struct frame *frame)
{
    sweep->structure->has_recorded_phases = true;
    if (frame->phase == PHASE_FORWARD || frame->phase == PHASE_BACKWARD) {
        uint32_t node = slice->role == ROLE_BACKWARD_OPERATOR && sequence >= 0
                            ? map_get(&sweep->forward, (uint64_t)sequence)
                            : NO_INDEX;
        frame->node = node != NO_INDEX ? node : frame->phase == PHASE_BACKWARD ? frame->node : 0;
        frame->phase = PHASE_BACKWARD;
    }
}

static void note_annotation(struct structure *structure, const struct slice *slice)
{
    struct annotation annotation = {slice->start_ns, slice_end_ns(slice)};
    /* Of two that are nested, the outer counts. */
    if ((structure->annotations.count == 0 ||
         array_last(&structure->annotations)->end_ns <= slice->start_ns) &&
        annotation_parse(capture_string(structure->capture, slice->name), &annotation)) {
        array_add(&structure->annotations, annotation);
    }
}

/* Changes the frame that the slice inherits. */
static void enter(struct sweep *sweep, uint32_t id, enum sign sign, struct frame *frame)
{
    struct structure *structure = sweep->structure;
    const struct slice *slice = &structure->capture->slices.items[id];
    struct span span = {slice->start_ns, slice_end_ns(slice)};
    int64_t sequence =
        slice_has_role(slice, OPERATOR_ROLES) ? structure->capture->keys.items[id] : NO_VALUE;
    if (sign == SIGN_AUTOGRAD || slice->role == ROLE_BACKWARD_OPERATOR) {
        go_backward(sweep, slice, sequence, frame);
    } else if (sign == SIGN_MODULE) {
        go_forward(frame);
        uint32_t module = module_of(sweep, slice->name);
        sweep->modules.items[module].calls += frame->phase != PHASE_RECOMPUTATION;
        frame->node = child_of(sweep, frame->node, module);
    } else if (sign == SIGN_LOADER && frame->phase != PHASE_DATA_LOADING) {
        frame->phase = PHASE_DATA_LOADING;
        array_add(&structure->loaders, span);
    } else if ((sign == SIGN_OPTIMIZER || sign == SIGN_OPTIMIZER_STEP) &&
               frame->phase != PHASE_DATA_LOADING) {
        if (sign == SIGN_OPTIMIZER_STEP && frame->phase != PHASE_OPTIMIZER) {
            array_add(&structure->optimizer_steps, span);
        }
        frame->phase = PHASE_OPTIMIZER;
    } else if (sign == SIGN_BACKWARD_CHUNK && slice->role != ROLE_PYTHON_FUNCTION) {
        sweep->backward_until_ns = number_max(sweep->backward_until_ns, span.end_ns);
    } else if (sign == SIGN_ENGINE) {
        note_annotation(structure, slice);
    } else if (sequence >= 0) {
        go_forward(frame);
        map_put(&sweep->forward, (uint64_t)sequence, frame->node);
    }
}

static void visit(struct sweep *sweep, uint32_t id)
{
    const struct capture *capture = sweep->structure->capture;
    const struct slice *slice = &capture->slices.items[id];
    bool matters = slice_has_role(slice, RANGE_ROLES) &&
                   slice->category != sweep->device_annotation && !slice->is_instant;
    uint8_t *sign = &sweep->signs[slice->name];
    if (matters && *sign == SIGN_UNREAD) {
        *sign = sign_of(capture_text(capture, slice->name));
    }
    matters &= *sign != SIGN_NONE || slice_has_role(slice, OPERATOR_ROLES);
    if (!matters && sweep->places[id] != IS_ORIGIN) {
        return;
    }
    struct thread_frames *thread = &sweep->threads[sweep->thread_of[slice->track]];
    while (thread->open.count > 0 && array_last(&thread->open)->end_ns <= slice->start_ns) {
        thread->open.count--;
    }
    struct frame outer = thread->open.count > 0 ? *array_last(&thread->open)
                                                : (struct frame){.phase = PHASE_FORWARD};
    struct frame frame = {slice_end_ns(slice), outer.node, outer.phase};
    if (matters) {
        enter(sweep, id, *sign, &frame);
    }
    if (frame.node != outer.node || frame.phase != outer.phase) {
        array_add(&thread->open, frame);
    }
    bool is_in_chunk = frame.phase == PHASE_FORWARD && slice->start_ns < sweep->backward_until_ns;
    sweep->places[id] = frame.node * PHASE_COUNT + (is_in_chunk ? PHASE_BACKWARD : frame.phase);
}

static void label_items(struct sweep *sweep)
{
    struct structure *structure = sweep->structure;
    for (struct item *item = structure->items.items;
         item != items_end(structure->items.items, structure->items.count); item++) {
        if (item->origin == NO_INDEX) {
            continue;
        }
        uint32_t place = sweep->places[item->origin];
        item->phase = structure->has_recorded_phases ? place % PHASE_COUNT : PHASE_NONE;
        if (item->category != CATEGORY_COMMUNICATION) {
            int64_t *sum_ns =
                &sweep->nodes.items[place / PHASE_COUNT].phase_ns[place % PHASE_COUNT];
            *sum_ns = number_add(*sum_ns, item->duration_ns);
        }
    }
}

static int order_modules(const void *a, const void *b, const void *context)
{
    const struct module_total *x = a;
    const struct module_total *y = b;
    return text_compare(store_text(context, x->name), store_text(context, y->name));
}

/* A class counts once for a kernel, however often it lies on the path. */
static void store_modules(struct sweep *sweep)
{
    const struct node *nodes = sweep->nodes.items;
    uint32_t *counted_for = bulk_new(sweep->modules.count, sizeof *counted_for);
    for (uint32_t i = 1; i < sweep->nodes.count; i++) {
        const int64_t *phase_ns = nodes[i].phase_ns;
        for (uint32_t at = i; at != 0; at = nodes[at].parent) {
            struct module_total *total = &sweep->modules.items[nodes[at].module];
            if (counted_for[nodes[at].module] != i) {
                counted_for[nodes[at].module] = i;
                total->forward_ns = number_add(total->forward_ns, phase_ns[PHASE_FORWARD]);
                total->recomputation_ns =
                    number_add(total->recomputation_ns, phase_ns[PHASE_RECOMPUTATION]);
                total->backward_ns = number_add(total->backward_ns, phase_ns[PHASE_BACKWARD]);
            }
        }
    }
    bulk_free(counted_for);
    struct store *store = sweep->structure->capture->store;
    sort_items(sweep->modules.items, sweep->modules.count, sizeof(struct module_total),
               order_modules, store);
    store_take_array(store, &module_total_table, &sweep->modules);
}

void host_read(struct structure *structure)
{
    struct capture *capture = structure->capture;
    size_t string_count = store_string_count(capture->store);
    struct sweep sweep = {
        .structure = structure,
        .signs = bulk_new(string_count, sizeof(uint8_t)),
        .classes = bulk_new(string_count, sizeof(uint32_t)),
        .places = bulk_new(capture->slices.count, sizeof(uint32_t)),
        .thread_of = bulk_new(capture->tracks.count, sizeof(uint32_t)),
        .threads = bulk_new(capture->tracks.count, sizeof(struct thread_frames)),
        .backward_until_ns = NO_VALUE,
        .device_annotation = store_find_string(capture->store, text_of("gpu_user_annotation")),
    };
    struct map threads = {0};
    for (uint32_t i = 0; i < capture->tracks.count; i++) {
        sweep.thread_of[i] = map_get_or_put(&threads, capture->tracks.items[i].tid, i);
    }
    for (size_t i = 0; i < structure->items.count; i++) {
        if (structure->items.items[i].origin != NO_INDEX) {
            sweep.places[structure->items.items[i].origin] = IS_ORIGIN;
        }
    }
    array_add(&sweep.nodes, (struct node){0});
    const uint32_t *order = builder_order(capture);
    for (size_t i = 0; i < capture->slices.count; i++) {
        visit(&sweep, order[i]);
    }
    label_items(&sweep);
    store_modules(&sweep);

    for (size_t i = 0; i < capture->tracks.count; i++) {
        array_free(&sweep.threads[i].open);
    }
    map_free(&threads);
    map_free(&sweep.module_rows);
    map_free(&sweep.children);
    map_free(&sweep.forward);
    array_free(&sweep.nodes);
    bulk_free(sweep.threads);
    bulk_free(sweep.thread_of);
    bulk_free(sweep.places);
    bulk_free(sweep.classes);
    bulk_free(sweep.signs);
}

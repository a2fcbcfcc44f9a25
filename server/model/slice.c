#include "npuscope/model/slice.h"

#include "npuscope/model/nesting.h"
#include "npuscope/model/store.h"

const char *const role_names[ROLE_COUNT] = {
    [ROLE_OTHER] = "other",
    [ROLE_PYTHON_FUNCTION] = "python_function",
    [ROLE_OPERATOR] = "operator",
    [ROLE_BACKWARD_OPERATOR] = "backward_operator",
    [ROLE_ENQUEUE] = "enqueue",
    [ROLE_DEQUEUE] = "dequeue",
    [ROLE_MARK] = "mark",
    [ROLE_CALL] = "call",
    [ROLE_KERNEL] = "kernel",
    [ROLE_TASK] = "task",
    [ROLE_COLLECTIVE] = "collective",
    [ROLE_PLANE_TASK] = "plane_task",
    [ROLE_DEVICE_MARK] = "device_mark",
    [ROLE_GPU_CALL] = "gpu_call",
    [ROLE_GPU_KERNEL] = "gpu_kernel",
    [ROLE_GPU_MEMCPY] = "gpu_memcpy",
    [ROLE_GPU_MEMSET] = "gpu_memset",
    [ROLE_GPU_SYNC] = "gpu_sync",
    [ROLE_GPU_OTHER] = "gpu_other",
    [ROLE_SUMMARY] = "summary",
};

bool operator_name_is_step(struct text name)
{
    return text_starts_with(name, "ProfilerStep#");
}

bool operator_name_is_dispatched(struct text name)
{
    return text_contains(name, "::") && !text_starts_with(name, "autograd::engine");
}

/* A slice with no name has the empty one, not none. */
static struct cell name(const struct table_view *view, const void *row)
{
    return (struct cell){.text = store_text(view->store, ((const struct slice *)row)->name)};
}

static struct cell role(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_text(text_of(role_names[((const struct slice *)row)->role]));
}

static struct cell layout_row(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_index(((const struct slice *)row)->row);
}

static struct cell is_instant(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_integer(((const struct slice *)row)->is_instant);
}

static struct cell is_unfinished(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_integer(((const struct slice *)row)->is_unfinished);
}

static struct cell parent(const struct table_view *view, const void *row)
{
    const struct capture *capture = view->owner;
    return cell_index(
        nesting_parent(capture, (uint32_t)((const struct slice *)row - capture->slices.items)));
}

static const struct column columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its place in the input."),
    COLUMN_COMPUTED("name", COLUMN_STRING, name, "Empty if it has none."),
    COLUMN(struct slice, category, COLUMN_STRING | OR_NULL, "As the input has it."),
    COLUMN_COMPUTED("role", COLUMN_STRING, role, "What it is, whatever the form of the input.",
                    ONE_OF(role_names)),
    COLUMN(struct slice, track, COLUMN_INDEX, "The `id` of its track."),
    COLUMN_COMPUTED("row", COLUMN_INDEX, layout_row, "Its row within the track, from 0."),
    COLUMN(struct slice, start_ns, COLUMN_INSTANT, "When it started."),
    COLUMN(struct slice, duration_ns, COLUMN_INTEGER, "Never negative."),
    COLUMN_COMPUTED("instant", COLUMN_FLAG, is_instant, "It is a moment, not a span."),
    COLUMN_COMPUTED("unfinished", COLUMN_FLAG, is_unfinished,
                    "It started and never ended: shown, but not counted."),
    COLUMN_COMPUTED("parent", COLUMN_INDEX | OR_NULL, parent,
                    "The `id` of the innermost slice of its track that holds it whole."),
};

const struct table slice_table =
    TABLE("slice", struct slice, columns, "Slice", "One span or moment on a track.");

bool call_replays_graph(struct text name)
{
    return text_contains(name, "GraphLaunch") || text_contains(name, "aclmdlRIExecute");
}

struct text module_class_of(struct text name)
{
    static const char prefix[] = "nn.Module: ";
    if (!text_starts_with(name, prefix)) {
        return (struct text){0};
    }
    name = text_skip(name, strlen(prefix));
    size_t end = name.size;
    while (end > 0 && name.data[end - 1] >= '0' && name.data[end - 1] <= '9') {
        end--;
    }
    name.size = end > 1 && end < name.size && name.data[end - 1] == '_' ? end - 1 : name.size;
    return name;
}

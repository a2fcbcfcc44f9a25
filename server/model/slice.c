#include "npuscope/model/slice.h"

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

static const struct column columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id),
    COLUMN_COMPUTED("name", COLUMN_STRING, name),
    COLUMN(struct slice, category, COLUMN_STRING),
    COLUMN_COMPUTED("role", COLUMN_STRING, role),
    COLUMN(struct slice, track, COLUMN_INDEX),
    COLUMN_COMPUTED("row", COLUMN_INDEX, layout_row),
    COLUMN(struct slice, start_ns, COLUMN_INSTANT),
    COLUMN(struct slice, duration_ns, COLUMN_INTEGER),
    COLUMN_COMPUTED("instant", COLUMN_FLAG, is_instant),
    COLUMN_COMPUTED("unfinished", COLUMN_FLAG, is_unfinished),
};

const struct table slice_table = TABLE("slice", struct slice, columns);

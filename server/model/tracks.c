/* The list of a capture's tracks, in the order in which they are shown. */
#include "npuscope/base/sort.h"
#include "npuscope/model/timeline.h"

/* What has no sort index comes last. */
static int order_sort_indexes(int64_t a, int64_t b)
{
    return COMPARE(a == NO_VALUE ? INT64_MAX : a, b == NO_VALUE ? INT64_MAX : b);
}

static int order_texts(const struct capture *capture, uint32_t a, uint32_t b)
{
    return strverscmp(capture_string(capture, a), capture_string(capture, b));
}

struct ordering {
    const struct capture *capture;
    const bool *has_slices; /* By process. */
};

static int order_processes(const struct ordering *ordering, uint32_t a, uint32_t b)
{
    const struct process *x = &ordering->capture->processes.items[a];
    const struct process *y = &ordering->capture->processes.items[b];
    int order = COMPARE(ordering->has_slices[b], ordering->has_slices[a]);
    order = order ? order : order_sort_indexes(x->sort_index, y->sort_index);
    return order ? order : order_texts(ordering->capture, x->pid, y->pid);
}

static int order_tracks(uint32_t a, uint32_t b, const void *context)
{
    const struct ordering *ordering = context;
    const struct track *x = &ordering->capture->tracks.items[a];
    const struct track *y = &ordering->capture->tracks.items[b];
    if (x->process != y->process) {
        return order_processes(ordering, x->process, y->process);
    }
    int order = COMPARE(x->is_counter, y->is_counter);
    order = order ? order : order_sort_indexes(x->sort_index, y->sort_index);
    order = order ? order : order_texts(ordering->capture, x->tid, y->tid);
    return order ? order : order_texts(ordering->capture, x->name, y->name);
}

uint32_t *timeline_shown_tracks(const struct capture *capture, size_t *count)
{
    uint32_t *tracks = bulk_new(capture->tracks.count, sizeof *tracks);
    bool *has_slices = bulk_new(capture->processes.count, sizeof *has_slices);
    *count = 0;
    for (uint32_t i = 0; i < capture->tracks.count; i++) {
        if (capture->tracks.items[i].count > 0) {
            tracks[(*count)++] = i;
            has_slices[capture->tracks.items[i].process] |= !capture->tracks.items[i].is_counter;
        }
    }
    sort_indexes(tracks, *count, order_tracks, &(struct ordering){capture, has_slices});
    bulk_free(has_slices);
    return tracks;
}

static const struct process *process_of(const struct table_view *view, const void *row)
{
    return &((const struct capture *)view->owner)
                ->processes.items[((const struct track *)row)->process];
}

static struct cell name_or(const struct table_view *view, uint32_t name, uint32_t fallback)
{
    return (struct cell){.text = store_text(view->store, name ? name : fallback)};
}

static struct cell track_name(const struct table_view *view, const void *row)
{
    return name_or(view, ((const struct track *)row)->name, ((const struct track *)row)->tid);
}

static struct cell process_name(const struct table_view *view, const void *row)
{
    return name_or(view, process_of(view, row)->name, process_of(view, row)->pid);
}

static struct cell pid(const struct table_view *view, const void *row)
{
    return name_or(view, process_of(view, row)->pid, 0);
}

static struct cell role(const struct table_view *view, const void *row)
{
    const struct track *track = row;
    (void)view;
    return cell_text(text_of(track->is_counter ? NULL : role_names[track->role]));
}

static const char *const kind_names[] = {"slices", "counter"};

static const struct column columns[] = {
    COLUMN_COMPUTED("id", COLUMN_INDEX, table_row_id, "Its number in the capture."),
    COLUMN_COMPUTED("name", COLUMN_STRING, track_name, "As it is shown."),
    COLUMN(struct track, tid, COLUMN_STRING | OR_NULL,
           "The thread or stream, as the input has it."),
    COLUMN(struct track, process, COLUMN_INDEX, "The number of its process."),
    COLUMN_COMPUTED("process_name", COLUMN_STRING, process_name, "The name of its process."),
    COLUMN_COMPUTED("pid", COLUMN_STRING, pid, "As the input has it."),
    COLUMN_AS("kind", struct track, is_counter, COLUMN_ENUM, "What it holds.", ONE_OF(kind_names)),
    COLUMN_COMPUTED("role", COLUMN_STRING | OR_NULL, role, "That of most of its slices.",
                    ONE_OF(role_names)),
    COLUMN(struct track, device, COLUMN_INDEX | OR_NULL, "Null on the host."),
    COLUMN_AS("rows", struct track, row_count, COLUMN_INDEX, "How many rows its slices take."),
    COLUMN(struct track, count, COLUMN_INDEX, "Slices or samples."),
    COLUMN_AS("computed", struct track, is_computed, COLUMN_FLAG,
              "Made by npuscope, and left out of the capture's counts."),
    COLUMN_AS("summary", struct track, is_summary, COLUMN_FLAG,
              "It restates other tracks, so totals leave it out."),
};

const struct table track_table = TABLE("track", struct track, columns, "Track",
                                       "A thread or stream with slices, or one counter series.");

void timeline_write_processes(const struct capture *capture, struct json_writer *json)
{
    size_t count;
    uint32_t *tracks = timeline_shown_tracks(capture, &count);
    struct table_view view = capture_view(capture, &track_table);
    json_open_array(json, "processes");
    for (size_t i = 0; i < count;) {
        uint32_t id = capture->tracks.items[tracks[i]].process;
        const struct process *process = &capture->processes.items[id];
        json_open_object(json, NULL);
        json_write_index(json, "id", id);
        json_write_string(json, "pid", capture_string(capture, process->pid));
        json_write_string(json, "name",
                          capture_string(capture, process->name ? process->name : process->pid));
        json_write_string(json, "labels",
                          process->labels ? capture_string(capture, process->labels) : NULL);
        json_open_array(json, "tracks");
        for (; i < count && capture->tracks.items[tracks[i]].process == id; i++) {
            json_open_object(json, NULL);
            table_write_members(&view, tracks[i], json);
            json_close_object(json);
        }
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
    bulk_free(tracks);
}

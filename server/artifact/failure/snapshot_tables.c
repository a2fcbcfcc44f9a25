/* snapshot_tables.c - what a snapshot's store holds, and how it is told. */
#include "family.h"
#include "npuscope/artifact/snapshot.h"
#include "npuscope/base/amount.h"

static const char *const history_names[HISTORY_COUNT] = {"none", "partial", "complete"};
const char *const oom_cause_names[OOM_CAUSE_COUNT] = {"limit", "fragmentation", "demand"};
const char *const moment_names[MOMENT_COUNT] = {"peak", "out_of_memory", "end"};

#define DEVICE_COLUMN(row_type) COLUMN(row_type, device, COLUMN_INDEX, "The device's number.")
#define EVENT_COLUMN(row_type)                                                                     \
    COLUMN(row_type, event, COLUMN_INDEX, "How many of the device's events have happened by then.")
#define SITE_COLUMN(row_type)                                                                      \
    COLUMN(row_type, call_site, COLUMN_STRING | OR_NULL,                                           \
           "The innermost Python frame outside PyTorch. Null in a backward pass, and before the "  \
           "recording began.")

/* The figures come first in both row types. */
#define FIGURE_COLUMNS                                                                             \
    DEVICE_COLUMN(struct snapshot_device),                                                         \
        COLUMN(struct snapshot_device, event_count, COLUMN_INTEGER, "Its events in the file."),    \
        COLUMN_NAMED(struct snapshot_device, history, history_names,                               \
                     "Unless it is complete, an earlier peak may have been higher."),              \
        COLUMN(struct snapshot_device, reserved_bytes, COLUMN_INTEGER,                             \
               "Taken from the driver, at the end."),                                              \
        COLUMN(struct snapshot_device, live_bytes, COLUMN_INTEGER,                                 \
               "Requested by the blocks in use, at the end."),                                     \
        COLUMN(struct snapshot_device, stranded_bytes, COLUMN_INTEGER,                             \
               "Free at the end, but in segments that are in use."),                               \
        COLUMN(struct snapshot_device, peak_live_bytes, COLUMN_INTEGER,                            \
               "The most that was live."),                                                         \
        COLUMN(struct snapshot_device, peak_reserved_bytes, COLUMN_INTEGER,                        \
               "The most that was reserved."),                                                     \
        COLUMN(struct snapshot_device, peak_event, COLUMN_INDEX,                                   \
               "How many events come before the first state with most live."),                     \
        COLUMN(struct snapshot_device, growth_per_step_bytes, COLUMN_INTEGER | OR_NULL,            \
               "The median rise from one call of the model to the next."),                         \
        COLUMN_AS("out_of_memory_count", struct snapshot_device, oom_count, COLUMN_INDEX,          \
                  "Requests that failed."),                                                        \
        COLUMN(struct snapshot_device, is_expandable, COLUMN_FLAG,                                 \
               "Whether it uses expandable segments.")

static const struct column device_columns[] = {FIGURE_COLUMNS};

RUN_CAPTURE_CELL(artifact_cell, struct run_snapshot)

static const struct column run_columns[] = {
    COLUMN_COMPUTED("artifact", COLUMN_STRING, artifact_cell, "The snapshot's id."),
    COLUMN(struct run_snapshot, path, COLUMN_STRING, "Its file."),
    FIGURE_COLUMNS,
    COLUMN(struct run_snapshot, top_call_site, COLUMN_STRING | OR_NULL,
           "The line that holds most at the peak."),
    COLUMN(struct run_snapshot, excess_call_site, COLUMN_STRING | OR_NULL,
           "The line that holds most beyond what it holds on the median device."),
    COLUMN(struct run_snapshot, excess_bytes, COLUMN_INTEGER | OR_NULL,
           "How much more that is. Null unless the device is fuller than the median."),
};

static const struct column oom_columns[] = {
    DEVICE_COLUMN(struct snapshot_oom),
    EVENT_COLUMN(struct snapshot_oom),
    COLUMN(struct snapshot_oom, request_bytes, COLUMN_INTEGER, "What was asked for."),
    COLUMN(struct snapshot_oom, device_free_bytes, COLUMN_INTEGER, "What the driver had left."),
    COLUMN(struct snapshot_oom, live_bytes, COLUMN_INTEGER, "In use at that moment."),
    COLUMN(struct snapshot_oom, reserved_bytes, COLUMN_INTEGER, "Reserved at that moment."),
    COLUMN_NAMED(struct snapshot_oom, cause, oom_cause_names, "Why it failed."),
    SITE_COLUMN(struct snapshot_oom),
};

static const struct column site_columns[] = {
    SITE_COLUMN(struct snapshot_site),
    COLUMN(struct snapshot_site, live_bytes, COLUMN_INTEGER, "What its live blocks requested."),
    COLUMN(struct snapshot_site, block_count, COLUMN_INTEGER, "How many they are."),
    COLUMN(struct snapshot_site, frames, COLUMN_JSON, "Its Python frames, outermost first.",
           .schema = "string[]"),
};

static const struct column segment_columns[] = {
    COLUMN(struct snapshot_segment, size_bytes, COLUMN_INTEGER, "What is reserved."),
    COLUMN(struct snapshot_segment, live_bytes, COLUMN_INTEGER, "What its live blocks requested."),
    COLUMN(struct snapshot_segment, largest_gap_bytes, COLUMN_INTEGER, "Its largest free stretch."),
    COLUMN(struct snapshot_segment, pieces, COLUMN_JSON,
           "Bytes by address: live, free, live and so on.", .schema = "integer[]"),
};

static const struct column leak_columns[] = {
    SITE_COLUMN(struct snapshot_leak),
    COLUMN(struct snapshot_leak, growth_per_step_bytes, COLUMN_INTEGER, "Its mean rise."),
    COLUMN(struct snapshot_leak, first_bytes, COLUMN_INTEGER, "Live as the second step began."),
    COLUMN(struct snapshot_leak, last_bytes, COLUMN_INTEGER, "Live as the last began."),
};

static const struct column point_columns[] = {
    DEVICE_COLUMN(struct snapshot_point),
    EVENT_COLUMN(struct snapshot_point),
    COLUMN(struct snapshot_point, live_bytes, COLUMN_INTEGER, "In use."),
    COLUMN(struct snapshot_point, reserved_bytes, COLUMN_INTEGER, "Taken from the driver."),
};

static const struct column step_columns[] = {
    DEVICE_COLUMN(struct snapshot_step),
    COLUMN(struct snapshot_step, step, COLUMN_INDEX, "From 0, which sets things up."),
    EVENT_COLUMN(struct snapshot_step),
    COLUMN(struct snapshot_step, start_bytes, COLUMN_INTEGER, "Live as it began."),
    COLUMN(struct snapshot_step, growth_bytes, COLUMN_INTEGER | OR_NULL,
           "The rise until the next began."),
};

static struct cell changed_site(const struct table_view *view, const void *row)
{
    (void)view;
    return cell_text(((const struct site_change *)row)->call_site);
}

static const struct column change_columns[] = {
    COLUMN_COMPUTED("call_site", COLUMN_STRING | OR_NULL, changed_site, "The line."),
    COLUMN(struct site_change, baseline_bytes, COLUMN_INTEGER, "Live in the baseline."),
    COLUMN(struct site_change, live_bytes, COLUMN_INTEGER, "Live in this snapshot."),
    COLUMN(struct site_change, change_bytes, COLUMN_INTEGER, "The second less the first."),
};

const struct table snapshot_device_table =
    TABLE("snapshot.devices", struct snapshot_device, device_columns, "SnapshotDevice",
          "One device of an allocator snapshot.");
const struct table run_snapshot_table =
    TABLE("snapshots", struct run_snapshot, run_columns, "RunSnapshot",
          "One device of one allocator snapshot. The fullest is first.");
const struct table snapshot_oom_table = TABLE("snapshot.failures", struct snapshot_oom, oom_columns,
                                              "SnapshotFailure", "A request that failed.");
const struct table snapshot_site_table =
    TABLE_OF_SOME("snapshot.sites", struct snapshot_site, site_columns, COUNT_OF(site_columns) - 1,
                  "SnapshotSite", "The live blocks of one line.");
const struct table snapshot_stack_table =
    TABLE("snapshot.stacks", struct snapshot_site, site_columns, "SnapshotStack",
          "The live blocks of one whole stack.");
const struct table snapshot_segment_table =
    TABLE("snapshot.segments", struct snapshot_segment, segment_columns, "SnapshotSegment",
          "A stretch of reserved memory.");
const struct table snapshot_leak_table =
    TABLE("snapshot.leaks", struct snapshot_leak, leak_columns, "SnapshotLeak",
          "A line that holds more from step to step.");
const struct table snapshot_point_table =
    TABLE("snapshot.curve", struct snapshot_point, point_columns, "SnapshotPoint", "One state.");
const struct table snapshot_step_table = TABLE("snapshot.steps", struct snapshot_step, step_columns,
                                               "SnapshotStep", "One call of the model.");
const struct table site_change_table = TABLE("snapshot.changes", struct site_change, change_columns,
                                             "SiteChange", "One line in two snapshots.");

static size_t count_before(const struct table_view *view, struct snapshot_place place)
{
    size_t low = 0;
    for (size_t high = view->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct snapshot_place *at = table_row(view, middle);
        if (at->device != place.device ? at->device < place.device : at->moment < place.moment) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct table_view snapshot_rows_at(const struct store *store, const struct table *table,
                                   struct snapshot_place place)
{
    struct table_view view = store_view(store, table, NULL);
    size_t first = count_before(&view, place);
    view.count =
        count_before(&view, (struct snapshot_place){place.device, place.moment + 1}) - first;
    view.rows = view.count ? table_row(&view, first) : NULL;
    return view;
}

bool snapshot_write(const struct artifact *artifact, const struct artifact_query *query,
                    struct json_writer *json, struct error *error)
{
    (void)query;
    (void)error;
    struct table_view devices = capture_view(artifact->capture, &snapshot_device_table);
    struct table_view ooms = capture_view(artifact->capture, &snapshot_oom_table);
    json_open_array(json, "devices");
    for (size_t i = 0, next = 0; i < devices.count; i++) {
        const struct snapshot_device *device = table_row(&devices, i);
        json_open_object(json, NULL);
        table_write_members(&devices, i, json);
        json_open_array(json, "out_of_memory");
        for (; device->oom_count > 0 && next <= device->last_oom; next++) {
            json_open_object(json, NULL);
            table_write_members(&ooms, next, json);
            json_close_object(json);
        }
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
    return true;
}

void snapshot_describe(const struct artifact *artifact, struct buffer *out)
{
    size_t count;
    const struct snapshot_device *devices =
        store_rows(artifact->capture->store, &snapshot_device_table, &count);
    if (count == 0) {
        buffer_add_string(out, "No device had any memory.");
        return;
    }
    const struct snapshot_device *worst = devices;
    for (size_t i = 1; i < count; i++) {
        int order = COMPARE(devices[i].oom_count > 0, worst->oom_count > 0);
        worst = (order ? order : COMPARE(devices[i].peak_live_bytes, worst->peak_live_bytes)) > 0
                    ? &devices[i]
                    : worst;
    }
    buffer_format(out, "Device %u %s ", worst->device,
                  worst->oom_count ? "ran out of memory. It peaks at" : "peaks at");
    amount_add_bytes(out, worst->peak_live_bytes);
    buffer_add_string(out, " allocated and ");
    amount_add_bytes(out, worst->peak_reserved_bytes);
    buffer_add_string(out, " reserved.");
}

/* One capture of a run: where it came from, its headline figures, and what went wrong. */
#include "npuscope/analysis/clock.h"
#include "npuscope/model/warning.h"
#include "npuscope/report/report.h"

static void write_failure(const struct error *error, struct json_writer *json)
{
    static const char *const unknown[] = {"source",  "rank",           "first_ns",
                                          "last_ns", "first_slice_ns", "last_slice_end_ns"};
    static const char *const counts[] = {"slices",  "instants",        "counter_samples", "tracks",
                                         "kernels", "kernel_total_ns", "clock_offset_ns"};
    json_open_object(json, "error");
    json_write_string(json, "code", error->code);
    json_write_string(json, "detail", error->message);
    json_close_object(json);
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        json_write_null(json, unknown[i]);
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        json_write_integer(json, counts[i], 0);
    }
    json_write_raw(json, "warnings", text_of("[]"));
    json_write_raw(json, "devices", text_of("[]"));
    json_write_raw(json, "links_by_kind", text_of("{}"));
}

void report_write_capture_members(const struct run *run, size_t index, struct json_writer *json)
{
    const struct run_capture *row = &run->captures.items[index];
    const struct capture *capture;
    struct error error;
    json_write_string(json, "id", store_string(run->store, row->id));
    json_write_string(json, "path", store_string(run->store, row->path));
    if (!run_open_capture(run, index, &capture, &error)) {
        write_failure(&error, json);
        return;
    }
    struct table_view warnings = capture_view(capture, &warning_table);
    json_write_null(json, "error");
    table_write_array(&warnings, json, "warnings");
    capture_write_summary(capture, json);
    json_write_integer(json, "clock_offset_ns", clock_offset_ns(run, index));
}

void report_write_capture(const struct run *run, size_t index, struct json_writer *json)
{
    json_open_object(json, NULL);
    report_write_capture_members(run, index, json);
    json_close_object(json);
}

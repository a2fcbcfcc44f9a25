/* step_times.c - step_trace_time.csv, in the vendor's columns. Times are microseconds. */
#include "pieces.h"

static const char *const time_names[STEP_TIME_COLUMNS] = {
    "Computing",  "Communication(Not Overlapped)",
    "Overlapped", "Communication",
    "Free",       "Stage",
    "Bubble",     "Communication(Not Overlapped and Exclude Receive)",
    "Preparing",
};

void export_step_times(const struct step *step, int64_t times_ns[STEP_TIME_COLUMNS])
{
    const int64_t values[STEP_TIME_COLUMNS] = {
        step->computing_ns,
        step->exposed_communication_ns,
        step->overlapped_communication_ns,
        step->communication_ns,
        step->free_ns,
        step->stage_ns,
        step->bubble_ns,
        step_exposed_without_receive_ns(step),
        step->preparing_ns,
    };
    memcpy(times_ns, values, sizeof values);
}

void export_add_time_names(struct buffer *out)
{
    for (size_t column = 0; column < STEP_TIME_COLUMNS; column++) {
        buffer_format(out, ",%s", time_names[column]);
    }
}

void export_add_times(struct buffer *out, const int64_t times_ns[STEP_TIME_COLUMNS])
{
    for (size_t column = 0; column < STEP_TIME_COLUMNS; column++) {
        buffer_add_char(out, ',');
        if (times_ns[column] != NO_VALUE) {
            buffer_add_microseconds(out, times_ns[column]);
        }
    }
}

void export_add_index(struct buffer *out, uint32_t value)
{
    if (value != NO_INDEX) {
        buffer_add_integer(out, value);
    }
}

void export_step_trace_time(const struct capture *capture, struct buffer *out)
{
    buffer_add_string(out, "Device_id,Step");
    export_add_time_names(out);
    buffer_add_char(out, '\n');

    size_t count;
    const struct step *steps = store_rows(capture->store, &marked_step_table, &count);
    for (size_t i = 0; i < count; i++) {
        int64_t times_ns[STEP_TIME_COLUMNS];
        export_step_times(&steps[i], times_ns);
        export_add_index(out, steps[i].device);
        buffer_add_char(out, ',');
        export_add_index(out, steps[i].step);
        export_add_times(out, times_ns);
        buffer_add_char(out, '\n');
    }
}

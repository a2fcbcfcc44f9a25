#include "loader.h"

#define DAY_NS INT64_C(86400000000000)

uint32_t loader_enum(const struct map *names, const struct database_rows *rows, int column)
{
    uint32_t id = map_get(names, (uint64_t)database_integer(rows, column));
    return id == NO_INDEX ? 0 : id;
}

uint32_t loader_string(const struct loader *loader, const struct database_rows *rows, int column)
{
    return loader_enum(&loader->strings, rows, column);
}

uint32_t loader_attribute(struct loader *loader, const struct database_rows *rows, int column)
{
    uint32_t id = loader_string(loader, rows, column);
    struct text text = capture_text(loader->capture, id);
    if (text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"') {
        id = store_intern(loader->capture->store, (struct text){text.data + 1, text.size - 2});
    }
    return id == loader->not_applicable ? 0 : id;
}

void loader_read_enum(struct loader *loader, const char *table, struct map *names)
{
    struct database_rows *rows = database_select(loader->database, table, "id, name|value");
    while (database_next_row(rows)) {
        int64_t id = database_integer(rows, 0);
        if (id != NO_VALUE) {
            map_put(names, (uint64_t)id,
                    store_intern(loader->capture->store, database_text(rows, 1)));
        }
    }
    database_end(rows);
}

int64_t loader_instant(const struct database_rows *rows, int column)
{
    int64_t ns = database_integer(rows, column);
    return builder_times_fit(ns, 0) ? ns : NO_VALUE;
}

bool loader_take_times(struct loader *loader, int64_t start_ns, int64_t end_ns, struct slice *slice)
{
    if (start_ns == 0 && loader->session_start_ns > DAY_NS) {
        loader->zero_timestamps++;
        return false;
    }
    if (!builder_times_fit(start_ns, 0) || !builder_times_fit(end_ns, 0) ||
        !builder_times_fit(start_ns, number_max(end_ns - start_ns, 0))) {
        loader->invalid_rows++;
        return false;
    }
    loader->negative_durations += end_ns < start_ns;
    slice->start_ns = start_ns;
    slice->duration_ns = number_max(end_ns - start_ns, 0);
    return true;
}

void loader_start_args(struct loader *loader)
{
    loader->args_text.size = 0;
    loader->args = (struct json_writer){.out = &loader->args_text};
    json_open_object(&loader->args, NULL);
}

void loader_add_integer(struct loader *loader, const char *key, int64_t value)
{
    if (value != NO_VALUE) {
        json_write_integer(&loader->args, key, value);
    }
}

void loader_add_string(struct loader *loader, const char *key, uint32_t id)
{
    if (id != 0) {
        json_write_text(&loader->args, key, capture_text(loader->capture, id));
    }
}

uint32_t loader_add_slice(struct loader *loader, const struct slice *slice, int64_t key)
{
    json_close_object(&loader->args);
    struct text args = buffer_text(&loader->args_text);
    return builder_add_slice(loader->capture, slice, key,
                             text_is(args, "{}") ? (struct text){0} : args);
}

#include "npuscope/report/communication_report.h"

#include "npuscope/analysis/communication.h"

static void write_stretch(struct table_view view, size_t first, size_t count,
                          struct json_writer *json, const char *key)
{
    view.rows = count > 0 ? table_row(&view, first) : NULL;
    view.count = count;
    table_write_array(&view, json, key);
}

void communication_write_operator(const struct capture *capture, size_t row,
                                  struct json_writer *json, const char *key)
{
    struct table_view operators = capture_view(capture, &communication_operator_table);
    struct table_view channels = capture_view(capture, &communication_channel_table);
    const struct communication_operator *op = table_row(&operators, row);
    json_open_object(json, key);
    table_write_members(&operators, row, json);
    json_open_array(json, "channels");
    for (size_t i = op->first_channel; i < op->first_channel + op->channel_count; i++) {
        const struct communication_channel *channel = table_row(&channels, i);
        json_open_object(json, NULL);
        table_write_members(&channels, i, json);
        write_stretch(capture_view(capture, &communication_size_table), channel->first_size,
                      channel->size_count, json, "sizes");
        json_close_object(json);
    }
    json_close_array(json);
    write_stretch(capture_view(capture, &communication_link_table), op->first_link, op->link_count,
                  json, "links");
    json_close_object(json);
}

/* The frame of a list reply. A cursor is the decimal `first` of its page. */
#include <stdio.h>

#include "kit.h"

enum {
    DEFAULT_LIMIT = 1000,
    MAX_LIMIT = 10000
};

bool page_read(const struct request *request, struct page *page, struct error *error)
{
    static const char *const formats[] = {"json", "csv"};
    int format = 0;
    int64_t first = 0;
    int64_t limit = DEFAULT_LIMIT;
    if (!query_choice(request, "format", formats, COUNT_OF(formats), &format, error) ||
        !query_integer(request, "limit", 1, MAX_LIMIT, &limit, error)) {
        return false;
    }
    if (!query_integer(request, "cursor", 0, INT64_MAX, &first, error)) {
        return FAIL(error, "bad_parameter", "`cursor` must be the `next` of an earlier page");
    }
    *page = format == 1 ? (struct page){0, SIZE_MAX, true}
                        : (struct page){(size_t)first, (size_t)limit, false};
    return true;
}

size_t page_end(struct page page, size_t total)
{
    return page.first + page.limit < total ? page.first + page.limit : total;
}

size_t page_next(struct page page, size_t total)
{
    return page_end(page, total) < total ? page_end(page, total) : PAGE_NONE;
}

bool reply_items(struct request *request, size_t (*write_items)(struct json_writer *),
                 struct error *error)
{
    struct page page;
    if (!page_read(request, &page, error)) {
        return false;
    }
    struct buffer all = {0};
    size_t count = write_items(&(struct json_writer){.out = &all});
    json_pad(&all);
    struct json_writer *json = page_open(request);
    const char *at = all.data;
    struct json_token item;
    for (size_t i = 0; i < page_end(page, count) && json_scan_value(&at, JSON_MAX_DEPTH, &item);
         i++, at++) {
        if (i >= page.first) {
            json_write_raw(json, NULL, item.text);
        }
    }
    buffer_free(&all);
    page_close(request, page_next(page, count), count);
    return true;
}

struct json_writer *list_members(struct request *request)
{
    struct json_writer *json = reply_json(request);
    if (json->out->size == 0) {
        json_open_object(json, NULL);
    }
    return json;
}

struct json_writer *page_open(struct request *request)
{
    struct json_writer *json = list_members(request);
    json_open_array(json, "items");
    return json;
}

void page_close(struct request *request, size_t next, size_t total)
{
    struct json_writer *json = reply_json(request);
    char cursor[24];
    snprintf(cursor, sizeof cursor, "%zu", next);
    json_close_array(json);
    json_write_string(json, "next", next == PAGE_NONE ? NULL : cursor);
    json_write_integer(json, "total", total == PAGE_NONE ? NO_VALUE : (int64_t)total);
    json_close_object(json);
}

/* list.h - replies of the form {"items": [...], "next": cursor or null, "total": count}. */
#ifndef NPUSCOPE_API_LIST_H
#define NPUSCOPE_API_LIST_H

#include "npuscope/model/table_query.h"

struct request;

typedef void (*row_writer)(const struct table_view *view, size_t index, struct json_writer *json,
                           const void *context);

/* Defines `function`, a computed column for a member that is a C string. */
#define STRING_CELL(function, row_type, member)                                                    \
    static struct cell function(const struct table_view *view, const void *row)                    \
    {                                                                                              \
        (void)view;                                                                                \
        return cell_text(text_of(((const row_type *)row)->member));                                \
    }

struct row_range {
    size_t first;
    size_t end;
};

/* Every member is optional. */
struct list_options {
    const char *const *own_parameters; /* Names that are no column filters here, ended by NULL. */
    const char *file_name;             /* Of the CSV; by default from the table's name. */

    const uint32_t *rows; /* Only these rows, in this order. */
    size_t row_count;
    const struct row_range *range; /* Or only these, which then count from 0. */
    table_predicate keep;
    row_writer write_more; /* Adds members to an item, after its columns. Not in CSV. */
    row_writer write_item; /* Writes the whole item, in place of its columns. Not in CSV. */
    const void *context;   /* For these functions, which run before reply_list() returns. */
};

/* Serves any table, reading from the query:
 *
 *     limit, cursor      the page
 *     sort=COLUMN        or -COLUMN to descend
 *     q=TEXT             part of any text column, in any case
 *     COLUMN=A,B         equal to one of them; `null` matches an unknown number
 *     start_ns, end_ns   overlap, if the table has `start_ns` (and `duration_ns` or `end_ns`)
 *     format=csv         every row, streamed
 *
 * CSV is written after the handler has returned, so rows and an owner that the handler made must
 * last as long as the request (request_arena(), request_defer()). `options` may be NULL. */
MUST_CHECK bool reply_list(struct request *request, struct table_view view,
                           const struct list_options *options, struct error *error);

/* Whether the query asks for an order or has a filter, by any column but `own_parameters`. */
bool list_is_queried(const struct request *request, const struct table *table,
                     const char *const *own_parameters);

/* Answers with one record that has no store, as its list would show it. */
void reply_row(struct request *request, const struct table *table, const void *row);

/* Before reply_list() or page_open(): the open reply object, for members beside `items`. */
struct json_writer *list_members(struct request *request);

/* For lists that are written by hand. */
struct page {
    size_t first; /* How many items to skip. A list may give it a meaning of its own. */
    size_t limit;
    bool is_csv; /* Then `first` is 0 and `limit` SIZE_MAX: answer with reply_stream(). */
};

#define PAGE_NONE SIZE_MAX

MUST_CHECK bool page_read(const struct request *request, struct page *page, struct error *error);

/* Opens `items`. */
struct json_writer *page_open(struct request *request);

/* Closes the reply. `next` is the `first` of the following page. It and `total` may be PAGE_NONE,
 * which is written as null. */
void page_close(struct request *request, size_t next, size_t total);

/* Answers with a page of a short list, all of whose items `write_items` writes. */
MUST_CHECK bool reply_items(struct request *request, size_t (*write_items)(struct json_writer *),
                            struct error *error);

/* The index after this page's last item, and the `next` that goes with it. */
size_t page_end(struct page page, size_t total);
size_t page_next(struct page page, size_t total);

#endif

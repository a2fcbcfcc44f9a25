/* capture_list.h - the commonest handler: one table of the capture in the path, as a list. */
#ifndef NPUSCOPE_API_CAPTURE_LIST_H
#define NPUSCOPE_API_CAPTURE_LIST_H

#include "kit.h"

/* `sort` is the order when the request gives none, or NULL for the table's own. */
MUST_CHECK static inline bool reply_capture_list(struct request *request, const struct table *table,
                                                 const char *sort, struct error *error)
{
    const struct capture *capture;
    return request_capture(request, &capture, error) &&
           reply_list(request, capture_view(capture, table), &(struct list_options){.sort = sort},
                      error);
}

#endif

/* The report as one page that needs no server: the viewer's components, and the data for them. */
#include "npuscope/report/report.h"

#include "kit/kit.h"
#include "npuscope/api/api.h"
#include "npuscope/jobs/service.h"

extern const struct static_file api_report_files[]; /* One: the page, with this in place of data. */
static const char data_mark[] = "\"REPORT_DATA\"";

void api_write_report(const struct run *run, const char *name, struct buffer *out)
{
    const struct static_file *page = api_report_files;
    const char *mark =
        memmem(page->data, (size_t)(page->data_end - page->data), data_mark, strlen(data_mark));
    struct buffer data = {0};
    report_write_page_data(run, name, &(struct json_writer){.out = &data});
    buffer_add(out, page->data, (size_t)(mark - page->data));
    for (size_t i = 0; i < data.size; i++) { /* No name may end the element that holds it. */
        if (data.data[i] == '<') {
            buffer_add_string(out, "\\u003c");
        } else {
            buffer_add_char(out, data.data[i]);
        }
    }
    buffer_add(out, mark + strlen(data_mark), (size_t)(page->data_end - mark) - strlen(data_mark));
    buffer_free(&data);
}

static bool get_report(struct request *request, struct error *error)
{
    const char *id;
    const struct run *run;
    struct run_record record;
    if (!request_run_id(request, &id, error) || !request_run_by_id(request, id, &run, error) ||
        !runs_find(request_context(request), id, request_arena(request), &record, error)) {
        return false;
    }
    api_write_report(run, record.draft.name, reply_body(request, "text/html; charset=utf-8"));
    reply_download(request, arena_format(request_arena(request), "%s.html", record.draft.name));
    return true;
}

const struct route report_routes[] = {
    {"GET", RUN_PATH "/report.html", ACCESS_VIEWER, get_report},
    {0},
};

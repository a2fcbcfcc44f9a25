/* PLACEHOLDER */
#include "npuscope/report/report.h"

void report_write_json(const struct run *run, struct json_writer *json)
{
    (void)run;
    (void)json;
}

void report_write_text(const struct run *run, struct buffer *out)
{
    (void)run;
    (void)out;
}

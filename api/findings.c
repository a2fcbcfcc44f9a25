/* The conclusions about a run, and the settings that they depend on. */
#include "npuscope/report/findings.h"

#include "kit/kit.h"
#include "npuscope/analysis/settings.h"

static bool get_findings(struct request *request, struct error *error)
{
    const struct run *run;
    int language = LANGUAGE_ENGLISH;
    if (!request_run(request, &run, error) ||
        !query_choice(request, "lang", language_names, LANGUAGE_COUNT, &language, error)) {
        return false;
    }
    struct json_writer *json = list_members(request);
    json_write_string(json, "verdict", findings_verdict(run, language));
    json_write_integer(json, "profiled_ns", findings_profiled_ns(run));
    struct list_options options = {.file_name = "findings.csv"};
    return reply_list(request, run_view(run, &finding_tables[language]), &options, error);
}

static bool get_settings(struct request *request, struct error *error)
{
    (void)error;
    size_t count = analysis_settings_describe(page_open(request));
    page_close(request, PAGE_NONE, count);
    return true;
}

const struct route findings_routes[] = {
    {"GET", RUN_PATH "/findings", ACCESS_VIEWER, get_findings},
    {"GET", "/settings", ACCESS_VIEWER, get_settings},
    {0},
};

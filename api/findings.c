/* The conclusions about a run, and the settings that they depend on. */
#include "npuscope/findings/findings.h"

#include "kit/kit.h"
#include "npuscope/analysis/settings.h"

static bool get_findings(struct request *request, struct error *error)
{
    const struct run *run;
    enum language language;
    if (!request_run(request, &run, error) || !request_language(request, &language, error)) {
        return false;
    }
    struct json_writer *json = list_members(request);
    json_write_string(json, "verdict", findings_verdict(run, VERDICT_WHOLE, language));
    json_write_string(json, "diagnosis", findings_verdict(run, VERDICT_DIAGNOSIS, language));
    const char *job = findings_verdict(run, VERDICT_JOB, language);
    json_write_string(json, "job", job[0] ? job : NULL);
    json_write_integer(json, "profiled_ns", findings_profiled_ns(run));
    struct list_options options = {.file_name = "findings.csv"};
    return reply_list(request, run_view(run, &finding_tables[language]), &options, error);
}

static bool get_settings(struct request *request, struct error *error)
{
    return reply_items(request, analysis_settings_describe, error);
}

const struct route findings_routes[] = {
    LIST_ROUTE(RUN_PATH "/findings", get_findings, "findings", &finding_tables[LANGUAGE_ENGLISH],
               "List what slows the job, largest gain first", .parameters = "lang",
               .members = "Verdict"),
    LIST_ROUTE("/settings", get_settings, "findings", NULL,
               "List the settings that an analysis takes", .item = "Setting"),
    {0},
};

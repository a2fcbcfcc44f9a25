/* PLACEHOLDER */
#include "npuscope/analysis/settings.h"

struct analysis_settings analysis_settings_default(void)
{
    return (struct analysis_settings){0};
}

bool analysis_settings_set(struct analysis_settings *settings, const char *name, const char *value,
                           struct error *error)
{
    (void)settings;
    (void)name;
    (void)value;
    (void)error;
    return FAIL(error, "unsupported", "this form cannot be read yet");
}

void analysis_settings_write(const struct analysis_settings *settings, struct json_writer *json)
{
    (void)settings;
    (void)json;
}

/* settings.h - what a user can change about the analysis of a run. */
#ifndef NPUSCOPE_ANALYSIS_SETTINGS_H
#define NPUSCOPE_ANALYSIS_SETTINGS_H

#include "npuscope/base/error.h"
#include "npuscope/base/json_writer.h"

struct analysis_settings {
    char step_pattern[256]; /* Slices whose name matches it mark the steps. Empty: ProfilerStep. */
    char soc[64];           /* The chip, where the capture does not say. */
};

struct analysis_settings analysis_settings_default(void);

/* Sets one by name from its text. Fails with `bad_setting`, naming what is allowed. */
MUST_CHECK bool analysis_settings_set(struct analysis_settings *settings, const char *name,
                                      const char *value, struct error *error);

/* Writes every setting as a member of an open object. */
void analysis_settings_write(const struct analysis_settings *settings, struct json_writer *json);

#endif

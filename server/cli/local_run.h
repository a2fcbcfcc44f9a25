/* local_run.h - the whole pipeline in this process, for commands that need no server. The results
 * lie in one temporary folder, which SIGINT and SIGTERM also remove. */
#ifndef NPUSCOPE_CLI_LOCAL_RUN_H
#define NPUSCOPE_CLI_LOCAL_RUN_H

#include "npuscope/analysis/settings.h"
#include "npuscope/model/run.h"

/* `path` is a folder, an archive or one file. */
MUST_CHECK bool local_run_build(const char *path, const struct analysis_settings *settings,
                                struct run **run, struct error *error);

/* Only makes the folder, for a command that has its own use for it and handles signals itself. */
MUST_CHECK bool local_run_make_folder(const char **path, struct error *error);

/* Removes the folder, once every run has been freed. Call it also after a failure. */
void local_run_clean_up(void);

#endif

/* data_folder.h - what must hold of a data folder before its catalogue is opened. */
#ifndef NPUSCOPE_JOBS_DATA_FOLDER_H
#define NPUSCOPE_JOBS_DATA_FOLDER_H

#include "npuscope/base/error.h"

/* Makes a data folder or a shared folder if need be, and closes it to every other account. So is
 * all that this process and its children create from now on. */
MUST_CHECK bool data_folder_make_private(const char *folder, struct error *error);

/* Fails with `network_folder` unless this machine can safely open a catalogue there. */
MUST_CHECK bool data_folder_check_locks(const char *folder, struct error *error);

/* Fails with `data_in_use` if a server has it. Closing `*lock_file`, unless it is -1, lets go. */
MUST_CHECK bool data_folder_lock(const char *folder, int *lock_file, struct error *error);

#endif

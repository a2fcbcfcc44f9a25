/* log.h - lines for whoever runs the program, on standard error. Thread-safe. */
#ifndef NPUSCOPE_BASE_LOG_H
#define NPUSCOPE_BASE_LOG_H

#include "npuscope/base/error.h"

/* The text may quote uploads: it cannot steer the terminal or forge another line. */
void log_line(const char *format, ...) PRINTF_LIKE(1, 2);

#endif

#include "npuscope/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "npuscope/base/text.h"

/* Messages quote file names, which can hold any bytes, and can be cut inside a character. */
static void keep_valid(char *message)
{
    size_t size = strlen(message);
    for (size_t at = 0; at < size;) {
        bool valid;
        size_t length = utf8_measure(message + at, size - at, &valid);
        if (!valid) {
            memset(message + at, '?', length);
        }
        at += length;
    }
}

/* Sets the message to the formatted text, then ": " and `cause` if there is one. */
static void compose(struct error *error, const char *cause, const char *format, va_list values)
{
    char message[sizeof error->message];
    vsnprintf(message, sizeof message, format, values);
    if (cause) {
        size_t used = strlen(message);
        snprintf(message + used, sizeof message - used, ": %s", cause);
    }
    keep_valid(message);
    memcpy(error->message, message, strlen(message) + 1);
}

void error_set(struct error *error, const char *code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    compose(error, NULL, format, values);
    va_end(values);
    if (code != error->code) {
        snprintf(error->code, sizeof error->code, "%s", code);
    }
}

void error_set_errno(struct error *error, const char *format, ...)
{
    int number = errno;
    char cause[128];
    va_list values;
    va_start(values, format);
    compose(error, strerror_r(number, cause, sizeof cause), format, values);
    va_end(values);
    snprintf(error->code, sizeof error->code, "%s",
             number == ENOSPC || number == EDQUOT ? "disk_full" : "io_error");
}

void error_add_context(struct error *error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    compose(error, error->message, format, values);
    va_end(values);
}

bool error_is(const struct error *error, const char *code)
{
    return strcmp(error->code, code) == 0;
}

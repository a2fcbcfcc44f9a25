#include "npuscope/base/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "npuscope/base/buffer.h"

void log_line(const char *format, ...)
{
    char text[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);

    struct buffer line = {0};
    buffer_add_printable(&line, text_of(text));
    fprintf(stderr, "npuscope: %s\n", buffer_string(&line));
    buffer_free(&line);
}

#include "npuscope/base/memory.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void memory_exhausted(void)
{
    fputs("npuscope: out of memory\n", stderr);
    _exit(MEMORY_EXIT_STATUS);
}

void *memory_new(size_t count, size_t item_size)
{
    void *block = calloc(count ? count : 1, item_size ? item_size : 1);
    if (!block) {
        memory_exhausted();
    }
    return block;
}

char *memory_copy_string(const char *string)
{
    size_t size = strlen(string) + 1;
    return memcpy(memory_new(size, 1), string, size);
}

char *memory_format_values(const char *format, va_list values)
{
    char *string;
    if (vasprintf(&string, format, values) < 0) {
        memory_exhausted();
    }
    return string;
}

char *memory_format(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *string = memory_format_values(format, values);
    va_end(values);
    return string;
}

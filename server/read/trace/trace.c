/* PLACEHOLDER */
#include "npuscope/read/trace.h"

bool trace_recognise(const char *path)
{
    (void)path;
    return true;
}

bool trace_read(const struct read_input *input, struct capture *capture, struct error *error)
{
    (void)input;
    (void)capture;
    (void)error;
    return FAIL(error, "unsupported", "this form cannot be read yet");
}

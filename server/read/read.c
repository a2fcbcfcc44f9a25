/* PLACEHOLDER */
#include "npuscope/read/read.h"

bool read_capture(const struct read_input *input, struct capture **capture, struct error *error)
{
    (void)input;
    (void)capture;
    (void)error;
    return FAIL(error, "unsupported", "this form cannot be read yet");
}

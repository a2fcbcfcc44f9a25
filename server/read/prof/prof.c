/* PLACEHOLDER */
#include "npuscope/read/prof.h"

bool prof_has_sqlite(const struct read_input *input)
{
    (void)input;
    return false;
}

bool prof_has_raw(const struct read_input *input)
{
    (void)input;
    return false;
}

bool prof_read_sqlite(const struct read_input *input, struct capture *capture, struct error *error)
{
    (void)input;
    (void)capture;
    (void)error;
    return FAIL(error, "unsupported", "this form cannot be read yet");
}

bool prof_read_raw(const struct read_input *input, struct capture *capture, struct error *error)
{
    (void)input;
    (void)capture;
    (void)error;
    return FAIL(error, "unsupported", "this form cannot be read yet");
}

void prof_add_details(const struct read_input *input, struct capture *capture)
{
    (void)input;
    (void)capture;
}
